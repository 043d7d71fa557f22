//! The GitHub Action's side of things: the job that it runs in, its comment and its pull request.

mod api;
mod comment;
mod job;
mod pull_request;
mod workflows;

pub(crate) use self::{
    api::Api,
    comment::{post_plan, post_run},
    job::{Job, append},
    pull_request::propose,
    workflows::{ActionRef, write_workflows},
};
use crate::{
    content::Account,
    source::{Project, encode_path},
};

/// Whose articles a comment or a pull request covers. Jobs of different scopes leave each other's alone.
#[derive(Clone, Debug)]
pub(crate) enum Scope {
    Everyone,
    One(Account),
}

/// The start of a hidden first line, by which a later run knows what it posted for this project.
fn marker(kind: &str, project: &Project) -> String {
    format!("<!-- byline {kind} /{} ", encode_path(&project.prefix).replace('>', "%3E"))
}
