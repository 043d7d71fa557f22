//! The answer to a writing call.

use schemars::JsonSchema;
use serde::Serialize;

use super::{advice::explain, tools::Reply};
use crate::{
    Status,
    content::ArticleId,
    ledger::{BaseRecord, Rev},
    ops::{Outcome, Proposal, Run, State},
    report::{OutcomeReport, RunReport},
};

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct WriteResult {
    /// Whether the change is on DEV, and verified.
    applied: bool,
    /// Why this call wrote nothing, or not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Refusal>,
    /// What happened, and what to do next.
    message: String,
    diff: String,
    /// Binds the live state and this change. Pass it back as `expected_fingerprint`.
    fingerprint: String,
    article_id: Option<ArticleId>,
    url: Option<String>,
    /// The article's file.
    path: Option<String>,
    /// Names the write, for undo.
    #[serde(skip_serializing_if = "Option::is_none")]
    rev: Option<Rev>,
    /// Names all of this call's writes, for undo.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    /// Each write, where there were several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<OutcomeReport>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Refusal {
    ConfirmationRequired,
    Stale,
    Declined,
    NoChanges,
    AlreadyApplied,
    Blocked,
    Failed,
    Unverified,
}

impl Refusal {
    fn advice(self) -> &'static str {
        match self {
            Self::ConfirmationRequired => {
                "Nothing was written. Show the diff to the user. If they agree, repeat this call unchanged, with \
                 confirm: true and this fingerprint as expected_fingerprint."
            }
            Self::Stale => {
                "Nothing was written: the article has changed since you read or previewed it, or this is not the \
                 change that was previewed. If the diff takes out someone's edit, read the article again and keep \
                 that. Otherwise show the diff to the user, and confirm with this fingerprint only if they agree."
            }
            Self::Declined => "Nothing was written: the user did not approve. Ask what they want instead.",
            Self::NoChanges => {
                "Nothing was written: there is nothing to change, or a note in `diff` says why not."
            }
            Self::AlreadyApplied => {
                "An earlier call made this very change, so nothing was written again. To take it back, pass \
                 its `run` to undo."
            }
            Self::Blocked => {
                "Nothing was written: the diff says what blocks each article. Correct errors in the files. Ask the \
                 user to merge edits made on DEV with `byline pull`."
            }
            Self::Failed => {
                "Correct the cause and call again. After a change on DEV, read the article again first."
            }
            Self::Unverified => {
                "Read the article with get_article to see where it stands. A `rev` can be undone."
            }
        }
    }
}

impl WriteResult {
    pub(crate) fn withheld(state: &State, proposal: &Proposal, fingerprint: String, reason: Refusal) -> Self {
        let subject = proposal.subject.as_ref().and_then(|path| state.tracked_at(path));
        let live = subject.and_then(|subject| subject.live);
        Self {
            reason: Some(reason),
            message: reason.advice().to_owned(),
            diff: proposal.plan.as_diff(),
            fingerprint,
            article_id: live.map(|live| live.id()),
            url: live.map(|live| live.meta.link()),
            path: subject.map(|subject| subject.file.path().to_owned()),
            ..Self::default()
        }
    }

    /// `None` if the call has made no `earlier` writes.
    pub(crate) fn repeated(earlier: &[&BaseRecord]) -> Option<Self> {
        let last = earlier.iter().max_by_key(|write| write.origin.time)?;
        // One `rev` of several would take back only a part.
        let only = (earlier.len() == 1).then_some(last);
        Some(Self {
            applied: true,
            reason: Some(Refusal::AlreadyApplied),
            message: Refusal::AlreadyApplied.advice().to_owned(),
            fingerprint: last.origin.request.clone().unwrap_or_default(),
            article_id: only.map(|write| write.id()),
            url: only.map(|write| write.agreement.live.article.link()),
            path: only.map(|write| write.origin.path.clone()),
            rev: only.map(|write| write.name.rev.clone()),
            run: Some(last.origin.run.clone()),
            ..Self::default()
        })
    }

    /// This preview, once `run` has carried it out.
    pub(crate) fn after(mut self, run: &Run) -> Self {
        if run.writes.is_empty() {
            return self;
        }
        self.applied = run.writes.iter().all(|write| write.outcome == Outcome::Verified);
        self.reason = match run.status() {
            _ if self.applied && run.stopped.is_none() => None,
            Status::Unverified => Some(Refusal::Unverified),
            Status::Drift => Some(Refusal::Stale),
            _ => Some(Refusal::Failed),
        };
        let details = run.writes.iter().flat_map(|write| {
            let fault = (write.outcome != Outcome::Verified).then(|| write.outcome.to_string());
            fault.into_iter().chain(write.notes.clone()).map(|detail| format!("{}: {detail}.", write.path))
        });
        let stopped = run.stopped.as_ref().map(explain);
        // The diff and the fingerprint are those of a state that has passed.
        let advice = self.reason.map(|reason| {
            if reason == Refusal::Stale { Refusal::Failed } else { reason }.advice().to_owned()
        });
        let summary = if self.applied { run.summary() } else { "The change is not complete.".to_owned() };
        self.message =
            [summary].into_iter().chain(details).chain(stopped).chain(advice).collect::<Vec<_>>().join("\n");
        self.run = run.writes.iter().any(|write| write.rev.is_some()).then(|| run.id.clone());
        match &run.writes[..] {
            [write] => {
                (self.rev, self.article_id, self.path) =
                    (write.rev.clone(), write.id, Some(write.path.clone()));
                self.url = write.live.as_ref().map(|live| live.link()).or(self.url);
            }
            _ => self.changes = RunReport::from(run).changes,
        }
        self
    }
}

impl From<WriteResult> for Reply {
    fn from(result: WriteResult) -> Self {
        let is_error =
            matches!(result.reason, Some(Refusal::Blocked | Refusal::Failed | Refusal::Unverified));
        Self::Answer { json: serde_json::json!(result), is_error, article: None }
    }
}
