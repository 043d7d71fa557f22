//! `byline apply`.

use std::{fs, path::Path};

use super::{
    Exit,
    args::{ApplyArgs, Writing},
    context::Context,
    plan,
};
use crate::{
    Error, Result,
    ops::{self, ApplyOptions, Proposal, Run, Session, State},
    plan::SavedPlan,
    report::count,
    text::{printable, shell_word},
};

pub(crate) fn run(context: &Context, args: &ApplyArgs) -> Result<Exit> {
    let saved = args.plan_file.as_deref().map(|file| read_plan(context, file)).transpose()?;
    let session = context.session()?;
    let options = plan::options(context, &session, &args.only, &args.permissions)?;
    saved.iter().try_for_each(|saved| saved.ensure_host(&session.host))?;
    let propose = |state: &mut State| match &saved {
        Some(saved) => state.propose_saved(saved),
        None => state.propose_files(&options).inspect(|proposal| show(context, proposal)),
    };
    carry_out(context, &session, &args.writing, args.permissions.allow_bulk, propose)
}

pub(crate) fn show(context: &Context, proposal: &Proposal) {
    context.console.show(|terminal| terminal.plan(&context.console.fit_for_audience(&proposal.plan)));
}

/// Applies what `propose` gives, unless the user declines.
pub(crate) fn carry_out<'s>(
    context: &Context,
    session: &'s Session,
    writing: &Writing,
    allow_bulk: bool,
    propose: impl FnMut(&mut State<'s>) -> Result<Proposal>,
) -> Result<Exit> {
    let (console, mut edited) = (&context.console, Vec::new());
    let approve = |_: &State, Proposal { plan, edits, .. }: &Proposal| {
        match (plan.writes().count(), edits.first()) {
            _ if writing.yes => {}
            (0, None) => {}
            (0, Some(edit)) => console
                .confirm(&format!("DEV needs no change. Rewrite {} to match?", printable(&edit.path)))?,
            (writes, _) => {
                console.confirm(&format!("Write {} to {}?", count(writes, "article"), plan.host))?
            }
        }
        if plan.writes().next().is_some() || !plan.blocked().is_empty() {
            console.show(|_| "\n".to_owned());
        }
        edited = edits.iter().map(|edit| (edit.path.clone(), edit.is_committed)).collect();
        context.catch_interrupts();
        Ok(())
    };
    let run = ops::apply(
        session,
        ApplyOptions { push: writing.push, allow_bulk, locks_late: false },
        propose,
        approve,
    )?;
    let exit = finish(context, &run);
    edited.retain(|(path, _)| {
        !run.writes.iter().any(|outcome| outcome.path == *path && outcome.stored_nothing())
    });
    for (path, is_committed) in edited {
        let note = if is_committed {
            format!("committed {path}")
        } else {
            format!("changed {path}, and left it uncommitted")
        };
        console.show(|terminal| terminal.note(&note));
    }
    Ok(exit)
}

fn finish(context: &Context, run: &Run) -> Exit {
    context.publish(run);
    if let Some(error) = &run.stopped {
        context.console.fail(error);
    }
    run.status().into()
}

fn read_plan(context: &Context, file: &Path) -> Result<SavedPlan> {
    let bytes = fs::read(context.dir.join(file)).map_err(|cause| {
        Error::io("read", file, &cause).hint("Make a plan with `byline plan --out FILE`.")
    })?;
    SavedPlan::decode(&bytes).map_err(|error| {
        let error = error.context(&format!("cannot apply {}", file.display()));
        let is_article = file.extension().is_some_and(|extension| extension == "md");
        let hint = format!(
            "To apply one article, run `byline apply --only {}`.",
            shell_word(&file.to_string_lossy())
        );
        if is_article { error.hint(hint) } else { error }
    })
}
