//! What the operations return, rendered for people and for programs. Nothing here prints.

mod doctor;
mod formats;
pub(crate) mod github;
mod groups;
mod history;
pub(crate) mod json;
mod markdown;
mod page;
mod plain;
mod plan;
mod problem;
mod project;
mod publication;
mod redact;
mod run;
mod site;
mod status;
mod team;
mod terminal;
mod words;

pub(crate) use self::{
    formats::Report,
    github::{defuse, defuse_json, error_command},
    json::{OutcomeReport, ShownReport},
    redact::Redact,
    team::{Combined, Join},
    terminal::Terminal,
};
pub use self::{
    json::{FailureReport, PlanReport, PullReport, RunReport, render},
    words::count,
};
