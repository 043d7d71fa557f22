//! `byline plan`.

use std::{fs, path::Path};

use super::{
    Exit,
    args::{Permissions, PlanArgs},
    context::Context,
};
use crate::{
    Error, Result, Status,
    ops::{PlanOptions, Session, State},
    plan::SavedPlan,
    source::write_atomically,
    text::shell_word,
};

pub(crate) fn run(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let session = if args.offline {
        Session::offline(context.workspace()?, context.host()?)
    } else {
        context.session()?
    };
    let since = args.since.as_deref().map(|name| session.workspace.repo.commit_named(name)).transpose()?;
    let options = PlanOptions { since, ..options(context, &session, &args.only, &args.permissions)? };
    let mut state = State::take_for(&session, None, options.focus())?;
    let plan = state.plan(&options)?;

    context.publish(&plan);
    if !args.permissions.allow_bulk {
        plan.ensure_not_bulk()?;
    }
    if let Some(out) = &args.out {
        save(context, &state.plan_file(&plan)?, out)?;
    }
    if plan.is_live && plan.writes().next().is_some() {
        context.console.next(&next_command(args));
    }
    Ok(match plan.status() {
        Status::Done if args.detailed_exitcode && plan.drifts().next().is_some() => Exit::Drift,
        Status::Done if args.detailed_exitcode && plan.writes().next().is_some() => Exit::ChangesPending,
        status => status.into(),
    })
}

pub(crate) fn options(
    context: &Context,
    session: &Session,
    only: &[String],
    permissions: &Permissions,
) -> Result<PlanOptions> {
    let select = |texts| context.selectors(&session.workspace, texts);
    Ok(PlanOptions {
        only: select(only)?,
        overwrite: select(&permissions.overwrite)?,
        mend: permissions.mend,
        since: None,
    })
}

pub(super) fn save(context: &Context, bytes: &[u8], out: &Path) -> Result<()> {
    let file = context.dir.join(out);
    // `byline plan --out articles/a.md` is an easy slip for `byline plan articles/a.md`.
    if file.is_file() && fs::read(&file).is_ok_and(|old| !old.is_empty() && !SavedPlan::is_file(&old)) {
        let message = format!("--out would replace {} with the plan", out.display());
        return Err(Error::new(message).hint("Name a file such as `next.plan`."));
    }
    write_atomically(&file, bytes).map_err(|cause| Error::io("write", out, &cause))
}

fn next_command(args: &PlanArgs) -> String {
    if let Some(out) = &args.out {
        return format!("byline apply {}", shell_word(&out.to_string_lossy()));
    }
    let each = |flag: &str, values: &[String]| -> String {
        values.iter().map(|value| format!(" {flag} {}", shell_word(value))).collect()
    };
    let bulk = if args.permissions.allow_bulk { " --allow-bulk" } else { "" };
    let mend = if args.permissions.mend { " --mend" } else { "" };
    format!(
        "byline apply{}{}{mend}{bulk}",
        args.only.iter().map(|path| format!(" {}", shell_word(path))).collect::<String>(),
        each("--overwrite", &args.permissions.overwrite)
    )
}
