//! `byline github`: what the Action runs. Its inputs arrive as `INPUT_*` variables.

use std::path::{Path, PathBuf};

use super::{
    Exit, apply,
    args::{ApplyArgs, CheckArgs, Mode, Permissions, PlanArgs, PreviewArgs, Writing},
    check,
    context::Context,
    plan, preview,
};
use crate::{
    Error, Result,
    github::{self, Api, Job},
    ops::{self, PullOptions},
    plan::Plan,
};

pub(crate) fn run(context: &Context, mode: Mode) -> Result<Exit> {
    let job = Job::read(|name| context.variable(name))?;
    let plan_file = context.variable("INPUT_PLAN_FILE").map(PathBuf::from);
    let permissions = Permissions { allow_bulk: switch(context, "allow-bulk")?, ..Permissions::default() };
    match mode {
        Mode::Check => check::run(context, &CheckArgs { only: Vec::new() }),
        Mode::Preview => {
            // The bases that the changes are shown against are on the ledger's branch.
            context.workspace()?.fetch_ledger()?;
            let temp = context.variable("RUNNER_TEMP").ok_or_else(|| Error::new("RUNNER_TEMP is not set"))?;
            preview::export(context, &PreviewArgs::default(), &Path::new(&temp).join("byline-preview"))
        }
        Mode::Plan => {
            let lacks_key = context.variable("DEVTO_API_KEY").is_none();
            // Dependabot's pull requests get no secrets either. On a push, a missing key is a mistake.
            let offline = job.is_for_fork() || (lacks_key && job.pull_request.is_some());
            let out = plan_file.filter(|_| !offline);
            let repo = context.workspace()?.repo;
            let since = job.pull_request.as_ref().map(|request| request.start(&repo)).transpose()?;
            let args = PlanArgs { out, permissions, offline, since, ..PlanArgs::default() };
            plan::run_and(context, &args, |plan| announce(context, &job, plan))
        }
        Mode::Apply | Mode::Pull if job.pull_request.is_some() => {
            Err(Error::new("this mode does not run for a pull request, whose text nobody has merged")
                .hint("Run `apply` on `push`, and `pull` on `schedule`."))
        }
        Mode::Apply => {
            let writing = Writing { yes: true, push: true };
            let args = ApplyArgs { targets: Vec::new(), only: Vec::new(), permissions, writing };
            apply::run_with(context, plan_file.as_deref(), &[], &args)
        }
        Mode::Pull => pull(context),
    }
}

fn announce(context: &Context, job: &Job, plan: &Plan) -> Result<()> {
    if let Some(outputs) = context.variable("GITHUB_OUTPUT") {
        github::append(Path::new(&outputs), &format!("changes={}\n", plan.writes().next().is_some()))?;
    }
    let Some(request) = job.pull_request.as_ref().filter(|_| !job.is_for_fork()) else { return Ok(()) };
    let project = context.workspace()?.project;
    let posted = api(context).and_then(|api| github::post_plan(&api, request, &project, plan));
    match posted.map_err(|error| error.context("the plan was not posted")) {
        // A job that gets no secrets has no right to comment either. Its summary has the plan.
        Err(error) if !plan.is_live => context.console.show(|terminal| terminal.note(&error.message)),
        posted => posted?,
    }
    Ok(())
}

fn pull(context: &Context) -> Result<Exit> {
    let (api, session) = (api(context)?, context.session()?);
    let options = PullOptions { skip_drafts: !switch(context, "drafts")?, ..PullOptions::default() };
    let pulled = ops::pull(&session, &options)?;
    context.publish(&pulled);
    if let Some(news) = github::propose(&api, &session.workspace, &pulled)? {
        context.console.show(|terminal| terminal.note(&news));
    }
    Ok(pulled.status().into())
}

fn api(context: &Context) -> Result<Api> {
    Api::new(|name| context.variable(name))
}

fn switch(context: &Context, input: &str) -> Result<bool> {
    let value = context.variable(&format!("INPUT_{}", input.to_uppercase().replace('-', "_")));
    value.map_or(Ok(false), |value| {
        value.parse().map_err(|_| {
            Error::new(format!("the input `{input}` is `{value}`")).hint("Give `true` or `false`.")
        })
    })
}
