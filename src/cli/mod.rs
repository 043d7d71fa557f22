//! The command-line front end: arguments in, an operation, a report and an exit code out.

mod apply;
mod args;
mod check;
mod console;
mod context;
mod demo;
mod doctor;
mod everyday;
mod github;
mod manual;
mod mcp;
mod plan;
mod preview;
mod progress;
mod project;
mod publish;
mod sandbox;
mod team;
mod undo;

use std::process::ExitCode;

use clap::Parser;

use self::{
    args::{Cli, Command},
    context::{Context, Environment},
};
use crate::{Error, Result, Status};

/// The documented exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    ChangesPending = 2,
    Drift = 3,
    Unverified = 4,
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(cli) => execute(cli, Environment::of_process()),
        Err(usage) => {
            let _ = usage.print();
            // clap's own code for a usage error is 2, which here means "changes pending".
            if usage.use_stderr() { Exit::Failed } else { Exit::Done }
        }
    };
    ExitCode::from(exit as u8)
}

fn execute(cli: Cli, environment: Environment) -> Exit {
    let context = Context::new(&cli, environment);
    let failed = |error: Error| {
        context.console.fail(&error);
        Exit::from(error.status)
    };
    let exit = dispatch(&context, cli.command).unwrap_or_else(failed);
    match context.console.flush().map_err(failed) {
        Err(failure) if exit != Exit::Unverified => failure,
        _ => exit,
    }
}

fn dispatch(context: &Context, command: Command) -> Result<Exit> {
    if !command.supports(context.console.format) {
        return Err(Error::new("only plan, check, apply and pull have this format")
            .hint("Use --format text or --format json."));
    }
    match command {
        Command::Init(args) => project::init(context, &args),
        Command::Demo => demo::run(context),
        Command::New(args) => everyday::new(context, &args),
        Command::Check(args) => check::run(context, &args),
        Command::Preview(args) => preview::run(context, &args),
        Command::Plan(args) => plan::run(context, &args),
        Command::Apply(args) => apply::run(context, &args),
        Command::Publish(args) => publish::run(context, &args),
        Command::Status(args) => everyday::status(context, &args),
        Command::Import(args) => project::import(context, &args),
        Command::Pull(args) => undo::pull(context, &args),
        Command::History(args) => undo::history(context, &args),
        Command::Rollback(args) => undo::rollback(context, &args),
        Command::Undo(args) => undo::undo(context, &args),
        Command::Forget { article } => project::forget(context, &article),
        Command::Doctor(args) => doctor::run(context, &args),
        Command::Mcp(args) => mcp::run(context.clone(), &args),
        Command::Completions { shell } => manual::completions(context, shell),
        Command::Man { dir } => manual::man(context, dir.as_deref()),
        Command::Sandbox(args) => sandbox::run(context, &args),
        Command::Github { mode } => github::run(context, mode),
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Done => Self::Done,
            Status::Failed => Self::Failed,
            Status::Drift => Self::Drift,
            Status::Unverified => Self::Unverified,
        }
    }
}
