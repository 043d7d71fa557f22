//! What the operations return, rendered for people and for programs. Nothing here prints.

mod formats;
pub mod github;
mod history;
pub mod json;
mod markdown;
mod page;
mod plain;
mod plan;
mod problem;
mod project;
mod redact;
mod run;
mod site;
mod status;
mod terminal;
mod words;

pub use self::{
    formats::Report,
    github::{defuse, defuse_json, error_command},
    json::{FailureReport, OutcomeReport, PlanReport, PullReport, RunReport, ShownReport, render},
    redact::{Redact, mask_addresses},
    terminal::Terminal,
    words::count,
};
