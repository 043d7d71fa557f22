//! `--format json`. Programs depend on these shapes: add to them, and never rename.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Error, Problem,
    content::{ArticleId, Host, Metadata, Part},
    ops::{PullResult, Pulled, PulledFile, Revision, Run, Shown, WriteReport},
    plan::{Action, Blocked, Caution, Change, Difference, Drift, FieldChange, Note, Plan},
    text::Digest,
};

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanReport {
    pub host: Host,
    /// The username of the key's account.
    pub account: String,
    /// False for `--offline`.
    pub live: bool,
    pub summary: String,
    /// Unchanged articles are left out.
    pub changes: Vec<ChangeReport>,
    /// With `--since`, the deleted files whose articles stay published or scheduled.
    pub deleted: Vec<String>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
    pub unchanged: usize,
    /// How many files belong to other authors.
    pub skipped: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeReport {
    /// `create`, `update` or `drift`.
    pub action: &'static str,
    pub path: String,
    /// Null for a create.
    pub id: Option<ArticleId>,
    pub title: String,
    pub url: Option<String>,
    /// Of the live article.
    pub fingerprint: Option<Digest>,
    /// The kind of drift.
    pub drift: Option<Drift>,
    /// Whether drift keeps the file's change from being applied.
    pub blocking: bool,
    #[serde(flatten)]
    pub difference: DifferenceReport,
    /// How often each rule has mended what the write sends.
    pub mended: BTreeMap<&'static str, usize>,
    /// What the write does that cannot be undone.
    pub irreversible: Vec<Caution>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct DifferenceReport {
    pub fields: Vec<FieldChange>,
    /// A unified diff; null if the body does not change.
    pub body_diff: Option<String>,
    /// Parts of a draft that differ too, and are not shown because the output may be public.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Part>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunReport {
    pub run: String,
    pub summary: String,
    pub changes: Vec<OutcomeReport>,
    pub blocked: Vec<Blocked>,
    /// Why the run ended early.
    pub error: Option<ErrorReport>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OutcomeReport {
    /// `create` or `update`.
    pub action: &'static str,
    pub url: Option<String>,
    #[serde(flatten)]
    pub outcome: WriteReport,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PullReport {
    pub summary: String,
    pub changes: Vec<PulledReport>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PulledReport {
    pub action: PullResult,
    pub path: String,
    pub id: ArticleId,
    /// What the file gained.
    #[serde(flatten)]
    pub difference: DifferenceReport,
    pub conflicts: Vec<Part>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ShownReport {
    #[serde(flatten)]
    pub revision: Revision,
    #[serde(flatten)]
    pub difference: DifferenceReport,
}

/// What a command prints when it fails before it has anything to report.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureReport {
    pub error: ErrorReport,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ErrorReport {
    pub message: String,
    pub hint: Option<String>,
}

impl From<&Plan> for PlanReport {
    fn from(plan: &Plan) -> Self {
        Self {
            host: plan.host.clone(),
            account: plan.account.username.clone(),
            live: plan.is_live,
            summary: plan.summary(),
            changes: plan.changes.iter().map(ChangeReport::from).collect(),
            deleted: plan.abandoned.iter().map(|abandoned| abandoned.path.clone()).collect(),
            problems: plan.problems.clone(),
            notes: plan.notes.clone(),
            unchanged: plan.unchanged,
            skipped: plan.skipped,
        }
    }
}

impl From<&Change> for ChangeReport {
    fn from(change: &Change) -> Self {
        Self {
            action: change.verb(),
            path: change.path.clone(),
            id: change.id(),
            title: change.title.clone(),
            url: change.link(),
            fingerprint: change.live.as_ref().map(|(_, fingerprint)| fingerprint.clone()),
            drift: change.drift(),
            blocking: change.drift().is_some_and(Drift::blocks),
            difference: (&change.difference).into(),
            mended: change.mended.iter().map(|(mend, &times)| (mend.rule(), times)).collect(),
            irreversible: if let Action::Write { cautions, .. } = &change.action {
                cautions.clone()
            } else {
                Vec::new()
            },
        }
    }
}

impl From<&Difference> for DifferenceReport {
    fn from(difference: &Difference) -> Self {
        Self {
            fields: difference.fields.clone(),
            body_diff: difference.body.as_ref().map(|diff| diff.unified()),
            withheld: difference.withheld.clone(),
        }
    }
}

impl From<&Run> for RunReport {
    fn from(run: &Run) -> Self {
        let report = |outcome: &WriteReport| OutcomeReport {
            action: if outcome.is_create { "create" } else { "update" },
            url: outcome.live.as_ref().map(Metadata::link),
            outcome: outcome.clone(),
        };
        Self {
            run: run.id.clone(),
            summary: run.summary(),
            changes: run.writes.iter().map(report).collect(),
            blocked: run.blocked.clone(),
            error: run.stopped.as_ref().map(ErrorReport::from),
        }
    }
}

impl From<&Pulled> for PullReport {
    fn from(pulled: &Pulled) -> Self {
        let report = |file: &PulledFile| PulledReport {
            action: file.result,
            path: file.path.clone(),
            id: file.id,
            difference: (&file.difference).into(),
            conflicts: file.conflicts.clone(),
        };
        let changes = pulled.files.iter().map(report).collect();
        Self {
            summary: pulled.summary(),
            changes,
            problems: pulled.problems.clone(),
            notes: pulled.notes.clone(),
        }
    }
}

impl From<&Shown> for ShownReport {
    fn from(shown: &Shown) -> Self {
        Self { revision: shown.revision.clone(), difference: (&shown.difference).into() }
    }
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        Self { message: error.message.clone(), hint: error.hint.clone() }
    }
}

/// Pretty JSON. Characters that a terminal would act on are escaped, which parsers do not notice.
pub fn render(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                safe += &format!("\\u{:04x}", u32::from(c))
            }
            _ => safe.push(c),
        }
    }
    safe + "\n"
}
