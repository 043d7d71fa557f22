//! `byline apply`.

use std::{fs, path::Path};

use super::{Exit, args::ApplyArgs, context::Context, plan};
use crate::{
    Error, Result,
    ops::{self, Run, Survey},
    plan::{Plan, SavedPlan},
    report::{Redact, count},
    text::shell_word,
};

pub fn run(context: &Context, args: &ApplyArgs) -> Result<Exit> {
    let saved = args.plan_file.as_deref().map(|file| read_plan(context, file)).transpose()?;
    let session = context.session()?;
    let options = plan::options(context, &session, &args.only, &args.permissions)?;
    let mut recorder = session.workspace.recorder(args.writing.push)?;
    let run = if let Some(saved) = saved {
        context.catch_interrupts();
        ops::apply_saved(&session, &mut recorder, &saved)?
    } else {
        let mut survey = Survey::take(&session, Some(&recorder))?;
        let plan = survey.plan(&options)?;
        approve(context, &plan, args.permissions.allow_bulk, args.writing.yes)?;
        let saved = survey.save(&plan, "apply")?;
        ops::apply(&mut recorder, survey, &saved)?
    };
    Ok(finish(context, &run))
}

/// Shows the plan, and fails unless it may go ahead.
pub fn approve(context: &Context, plan: &Plan, allow_bulk: bool, yes: bool) -> Result<()> {
    let redacted = context.console.is_public().then(|| plan.redacted());
    context.console.show(|terminal| terminal.plan(redacted.as_ref().unwrap_or(plan)));
    if !allow_bulk {
        plan.ensure_not_bulk()?;
    }
    let writes = plan.writes().count();
    if writes > 0 && !yes {
        context.console.confirm(&format!("Write {} to {}?", count(writes, "article"), plan.host))?;
    }
    if writes > 0 || !plan.blocked().is_empty() {
        context.console.show(|_| "\n".to_owned());
    }
    context.catch_interrupts();
    Ok(())
}

pub fn finish(context: &Context, run: &Run) -> Exit {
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
