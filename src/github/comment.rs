//! One comment on a pull request: its plan, updated in place, and after the merge what was written.

use reqwest::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::{Scope, api::Api, job::PullRequest, marker};
use crate::{
    Result,
    ops::{Outcome, Run},
    plan::Plan,
    report::{Combined, Report},
    source::{Project, Workspace},
};

/// In characters.
const LONGEST: usize = 65_536;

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

/// The place of byline's comment on one pull request.
struct Slot<'a> {
    api: &'a Api,
    comments: String,
    first_line: String,
    ours: Option<Comment>,
}

/// A pull request that has nothing to do with articles gets no comment.
pub(crate) fn post_plan(
    api: &Api,
    request: &PullRequest,
    project: &Project,
    scope: &Scope,
    planned: &Combined<Plan>,
) -> Result<()> {
    let (slot, Combined { report: plan, warnings, failures }) =
        (Slot::find(api, request.number, project, scope)?, planned);
    let has_news = !(plan.changes.is_empty() && plan.problems.is_empty() && plan.abandoned.is_empty());
    if slot.ours.is_none() && !has_news && warnings.is_empty() && failures.is_empty() {
        return Ok(());
    }
    slot.write(&format!(
        "{}\n{}\nPlanned by byline for {}.\n",
        slot.first_line,
        planned.markdown(),
        request.head.sha
    ))
}

/// Adds what was written to the comment of the pull request that brought the checked-out commit, if one did.
pub(crate) fn post_run(
    api: &Api,
    workspace: &Workspace,
    scope: &Scope,
    applied: &Combined<Run>,
) -> Result<()> {
    #[derive(Deserialize)]
    struct Request {
        number: u64,
        merged_at: Option<String>,
    }
    let Combined { report: run, failures, .. } = applied;
    let has_written = run.writes.iter().any(|write| write.outcome != Outcome::AlreadyDone);
    let has_news = has_written || !run.blocked.is_empty() || !failures.is_empty();
    let Some(head) = workspace.repo.head()?.filter(|_| has_news) else { return Ok(()) };
    let is_merged = |request: &Request| request.merged_at.is_some();
    let Some(request) = api.find(&format!("commits/{head}/pulls"), &[], is_merged)? else { return Ok(()) };
    let (slot, page) = (Slot::find(api, request.number, &workspace.project, scope)?, applied.markdown());
    // Where the two do not fit, the plan gives way. GitHub keeps it among the comment's edits.
    let both = slot.ours.as_ref().map(|ours| format!("{}\n{page}", ours.body));
    let both = both.filter(|body| body.chars().count() <= LONGEST);
    slot.write(&both.unwrap_or_else(|| format!("{}\n{page}", slot.first_line)))
}

impl<'a> Slot<'a> {
    fn find(api: &'a Api, number: u64, project: &Project, scope: &Scope) -> Result<Self> {
        let account = match scope {
            Scope::Everyone => String::new(),
            Scope::One(account) => format!("account {} ", account.id),
        };
        let (first_line, person) = (format!("{}{account}-->", marker("plan", project)), api.person()?);
        // Anyone can paste the marker, so the author counts too.
        let is_us =
            |author: &Author| person.as_ref().map_or(author.r#type == "Bot", |us| us.login == author.login);
        let is_ours = |comment: &Comment| {
            comment.body.starts_with(&first_line) && comment.user.as_ref().is_some_and(is_us)
        };
        let comments = format!("issues/{number}/comments");
        Ok(Self { api, ours: api.find(&comments, &[], is_ours)?, comments, first_line })
    }

    fn write(&self, body: &str) -> Result<()> {
        let (method, path) = match &self.ours {
            Some(ours) => (Method::PATCH, format!("issues/comments/{}", ours.id)),
            None => (Method::POST, self.comments.clone()),
        };
        self.api.write(method, &path, &json!({ "body": body })).map(|IgnoredAny| ())
    }
}
