//! The plan as one comment on a pull request, updated in place.

use reqwest::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::{api::Api, job::PullRequest, marker};
use crate::{Result, plan::Plan, report::Report, source::Project};

#[derive(Deserialize)]
struct Comment {
    id: u64,
    #[serde(default)]
    body: String,
    /// `None` for an account that was deleted.
    user: Option<Author>,
}

#[derive(Deserialize)]
struct Author {
    login: String,
    r#type: String,
}

/// A pull request that has nothing to do with articles gets no comment.
pub(crate) fn post_plan(api: &Api, request: &PullRequest, project: &Project, plan: &Plan) -> Result<()> {
    let (marker, person) = (marker("plan", project), api.person()?);
    // Anyone can paste the marker, so the author counts too.
    let is_us =
        |author: &Author| person.as_ref().map_or(author.r#type == "Bot", |us| us.login == author.login);
    let is_ours =
        |comment: &Comment| comment.body.starts_with(&marker) && comment.user.as_ref().is_some_and(is_us);
    let comments = format!("issues/{}/comments", request.number);
    let (method, path) = match api.find(&comments, &[], is_ours)? {
        Some(ours) => (Method::PATCH, format!("issues/comments/{}", ours.id)),
        None if plan.changes.is_empty() && plan.problems.is_empty() => return Ok(()),
        None => (Method::POST, comments),
    };
    let body = format!("{marker}-->\n{}\nPlanned by byline for {}.\n", plan.markdown(), request.head.sha);
    api.write(method, &path, &json!({ "body": body })).map(|IgnoredAny| ())
}
