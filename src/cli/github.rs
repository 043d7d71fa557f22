//! `byline github`: what the Action runs. Its inputs arrive as `INPUT_*` variables.

use std::path::{Path, PathBuf};

use super::{
    Exit, apply,
    args::{CheckArgs, Mode, PreviewArgs},
    check,
    context::Context,
    plan, preview,
    team::Team,
};
use crate::{
    Error, Result,
    github::{self, Api, Job, Scope},
    ops::{self, ApplyOptions, PlanOptions, PullOptions, Session, State},
    plan::{Plan, SavedPlan},
    report::{Combined, Join},
};

pub(crate) fn run(context: &Context, mode: Mode) -> Result<Exit> {
    let job = Job::read(|name| context.variable(name))?;
    let plan_file = context.variable("INPUT_PLAN_FILE").map(PathBuf::from);
    let allow_bulk = switch(context, "allow-bulk")?;
    match mode {
        Mode::Check => check::run(context, &CheckArgs { only: Vec::new() }),
        Mode::Preview => {
            // The bases that the changes are shown against are on the ledger's branch.
            context.workspace()?.fetch_ledger()?;
            let temp = context.variable("RUNNER_TEMP").ok_or_else(|| Error::new("RUNNER_TEMP is not set"))?;
            preview::export(context, &PreviewArgs::default(), &Path::new(&temp).join("byline-preview"))
        }
        Mode::Plan => plan(context, &job, plan_file.as_deref(), allow_bulk),
        Mode::Apply | Mode::Pull if job.pull_request.is_some() => {
            Err(Error::new("this mode does not run for a pull request, whose text nobody has merged")
                .hint("Run `apply` on `push`, and `pull` on `schedule`."))
        }
        Mode::Apply => apply(context, plan_file.as_deref(), allow_bulk),
        Mode::Pull => pull(context),
    }
}

fn plan(context: &Context, job: &Job, out: Option<&Path>, allow_bulk: bool) -> Result<Exit> {
    let workspace = context.workspace()?;
    let since = job.pull_request.as_ref().map(|request| request.start(&workspace.repo)).transpose()?;
    let (options, mut files) = (PlanOptions { since, ..PlanOptions::default() }, Vec::new());
    // Dependabot's pull requests get no secrets either. On a push, a missing key is a mistake.
    let (scope, planned) = if job.is_for_fork() || (!Team::has_keys(context) && job.pull_request.is_some()) {
        let session = Session::offline(workspace, context.host()?);
        (Scope::Everyone, Combined::of(State::take(&session, None)?.plan(&options)?))
    } else {
        let team = Team::connect(context)?;
        let scope = team.scope()?;
        let planned = team.gather(since, |session, _| {
            let mut state = State::take(session, None)?;
            let plan = state.plan(&options)?;
            files.extend(out.map(|_| state.plan_file(&plan)).transpose()?);
            Ok(Some(plan))
        });
        (scope, planned?)
    };
    let exit = publish(context, &planned);
    announce(context, job, &scope, &planned)?;
    if !allow_bulk {
        planned.report.ensure_not_bulk()?;
    }
    if let Some(out) = out.filter(|_| !files.is_empty()) {
        plan::save(context, &SavedPlan::bundle(files), out)?;
    }
    Ok(exit)
}

fn announce(context: &Context, job: &Job, scope: &Scope, planned: &Combined<Plan>) -> Result<()> {
    let plan = &planned.report;
    if let Some(outputs) = context.variable("GITHUB_OUTPUT") {
        github::append(Path::new(&outputs), &format!("changes={}\n", plan.writes().next().is_some()))?;
    }
    let Some(request) = job.pull_request.as_ref().filter(|_| !job.is_for_fork()) else { return Ok(()) };
    let project = context.workspace()?.project;
    let posted = api(context).and_then(|api| github::post_plan(&api, request, &project, scope, planned));
    match posted.map_err(|error| error.context("the plan was not posted")) {
        // A job that gets no secrets has no right to comment either. Its summary has the plan.
        Err(error) if !plan.is_live => context.console.show(|terminal| terminal.note(&error.message)),
        posted => posted?,
    }
    Ok(())
}

fn apply(context: &Context, plan_file: Option<&Path>, allow_bulk: bool) -> Result<Exit> {
    let saved =
        plan_file.map(|file| apply::read_plan(context, file, SavedPlan::decode_bundle)).transpose()?;
    let (host, mut team) = (context.host()?, Team::connect(context)?);
    for plan in saved.iter().flatten() {
        plan.ensure_host(&host)?;
        let planned = &plan.steps().account;
        if team.accounts().all(|account| account.id != planned.id) {
            let message =
                format!("the plan for {} was not applied, since no working key is theirs", planned.username);
            team.failures.push(Error::new(message).hint("Give this job the keys that made the plan."));
        }
    }
    // Once for all keys: a second handler would take the first signal for a repeated one.
    context.catch_interrupts();
    let scope = team.scope()?;
    let applied = team.gather(None, |session, account| {
        let is_theirs = |plan: &&SavedPlan| plan.steps().account.id == account.id;
        let saved = match saved.as_ref().map(|plans| plans.iter().find(is_theirs)) {
            Some(None) => return Ok(None),
            saved => saved.flatten(),
        };
        let propose = |state: &mut State| match saved {
            Some(saved) => state.propose_saved(saved),
            None => state
                .propose_files(&PlanOptions::default())
                .inspect(|proposal| apply::show(context, proposal)),
        };
        let options = ApplyOptions { push: true, allow_bulk, ..ApplyOptions::default() };
        ops::apply(session, options, propose, |_, _| context.ensure_not_interrupted()).map(Some)
    })?;
    let exit = publish(context, &applied);

    // The exit code is about the articles, so a job that may not comment does not fail.
    let posted = context
        .workspace()
        .and_then(|workspace| github::post_run(&api(context)?, &workspace, &scope, &applied));
    if let Err(Error { message, hint, .. }) = posted {
        let note = format!("the addresses were not posted: {message}. {}", hint.unwrap_or_default());
        context.console.show(|terminal| terminal.note(&note));
    }
    Ok(exit)
}

fn pull(context: &Context) -> Result<Exit> {
    let options = PullOptions { skip_drafts: !switch(context, "drafts")?, ..PullOptions::default() };
    let (api, team) = (api(context)?, Team::connect(context)?);
    let scope = team.scope()?;
    let pulled = team.gather(None, |session, _| ops::pull(session, &options).map(Some))?;
    let exit = publish(context, &pulled);
    if let Some(news) = github::propose(&api, &context.workspace()?, &scope, &pulled)? {
        context.console.show(|terminal| terminal.note(&news));
    }
    Ok(exit)
}

fn publish(context: &Context, combined: &Combined<impl Join>) -> Exit {
    context.publish(combined);
    combined.failures.iter().for_each(|error| context.console.fail(error));
    combined.status().into()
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
