//! Planning: a pure function of three states. The file is *desired*, the server is *live*, and the newest
//! record of the two agreeing is the *base*.

mod caution;
mod compare;
mod decide;
mod difference;
mod identity;
mod other_tools;
mod saved;
mod settle;
mod verify;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::{
    caution::Caution,
    compare::{Base, Comparison, live_changes, same},
    decide::{Situation, Verdict, decide, has_moved_since_pull, stamp},
    difference::{Difference, FieldChange},
    identity::{
        Identity, Known, Newcomers, Tokens, has_name_of, identify, is_in_place, is_it_or_not, second_copies,
    },
    other_tools::is_rewrite_of,
    saved::{Agreed, Blocked, Blocker, FileVersion, SavedPlan, Steps, Target, Write},
    settle::{Lookup, look_up, written},
    verify::{mismatch, receipt_faults},
};
use crate::{
    Error, Problem, Result, Status,
    content::{Account, ArticleId, Host, Key, Metadata},
    text::Digest,
};

/// More creations, publications and unpublications than this need `--allow-bulk`.
const BULK_LIMIT: usize = 10;

#[derive(Clone, Debug)]
pub struct Plan {
    pub host: Host,
    pub account: Account,
    /// In order of path. Unchanged articles are left out.
    pub changes: Vec<Change>,
    /// Articles that agree with their files, and whose base is missing or outdated.
    pub agreements: Vec<Agreed>,
    /// An error blocks its own article and no other.
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
    pub unchanged: usize,
    /// How many files belong to other authors.
    pub skipped: usize,
    /// False where the ledger stood in for the server.
    pub is_live: bool,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    pub title: String,
    /// The live article and its fingerprint; `None` for a create.
    pub live: Option<(Metadata, Digest)>,
    /// For a write, from live to file. For drift, what changed on the server, or else how the file differs.
    pub difference: Difference,
    pub action: Action,
    /// Whether the difference may show text of a draft or a scheduled post that the file never had.
    pub quotes_draft: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    Write { write: Box<Write>, cautions: Vec<Caution>, overwrites_drift: bool },
    Drift(Drift),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Drift {
    /// Only the live article changed. Nothing is blocked.
    LiveChanged,
    BothChanged,
    /// The two differ, and no record says which is newer.
    NoBase,
    /// The base comes from text that this checkout has never had.
    UnseenBase,
}

/// Worth knowing, and no reason to stop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Note {
    pub path: Option<String>,
    pub message: String,
}

impl Plan {
    pub fn empty(host: &Host, account: &Account) -> Self {
        let (host, account) = (host.clone(), account.clone());
        Self {
            host,
            account,
            changes: vec![],
            agreements: vec![],
            problems: vec![],
            notes: vec![],
            unchanged: 0,
            skipped: 0,
            is_live: true,
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.changes.iter().filter_map(Change::write)
    }

    pub fn drifts(&self) -> impl Iterator<Item = (&Change, Drift)> {
        self.changes.iter().filter_map(|change| Some((change, change.drift()?)))
    }

    /// The articles that will be left out, and why.
    pub fn blocked(&self) -> Vec<Blocked> {
        let drifted = self
            .drifts()
            .filter(|(_, drift)| drift.blocks())
            .map(|(change, _)| (&change.path, Blocker::Drift));
        let failed = self.problems.iter().filter(|problem| problem.is_error()).map(|problem| {
            (
                &problem.path,
                if problem.rule == Problem::CONFLICT { Blocker::Conflict } else { Blocker::Error },
            )
        });
        let mut blocked: Vec<_> =
            drifted.chain(failed).map(|(path, by)| Blocked { path: path.clone(), by }).collect();
        blocked.dedup();
        blocked
    }

    pub fn status(&self) -> Status {
        self.blocked().iter().map(Blocked::status).max().unwrap_or(Status::Done)
    }

    /// The API cannot delete, and notifications cannot be called back, so doing a lot of either takes a flag.
    pub fn ensure_not_bulk(&self) -> Result<()> {
        let is_drastic = |change: &&Change| match &change.action {
            Action::Write { write, cautions, .. } => {
                write.target.is_none()
                    || write.fields.contains_key(&Key::Published)
                    || cautions.contains(&Caution::FirstPublication)
            }
            Action::Drift(_) => false,
        };
        match self.changes.iter().filter(is_drastic).count() {
            ..=BULK_LIMIT => Ok(()),
            count => Err(Error::new(format!(
                "this plan creates, publishes or unpublishes {count} articles, and the limit is {BULK_LIMIT}"
            ))
            .hint("DEV's API cannot delete. If this is what you mean, add --allow-bulk.")),
        }
    }
}

impl Change {
    pub fn id(&self) -> Option<ArticleId> {
        self.live.as_ref().map(|(live, _)| live.id)
    }

    pub fn write(&self) -> Option<&Write> {
        if let Action::Write { write, .. } = &self.action { Some(write) } else { None }
    }

    pub fn drift(&self) -> Option<Drift> {
        if let Action::Drift(drift) = self.action { Some(drift) } else { None }
    }
}

impl Drift {
    /// Completes a sentence that starts with the article.
    pub fn cause(self) -> &'static str {
        match self {
            Self::LiveChanged => "changed on DEV, while the file did not",
            Self::BothChanged => "changed on DEV, and the file changed too",
            Self::NoBase => "differs on DEV, and no record says which side is newer",
            Self::UnseenBase => "was last written from text that this checkout has never had",
        }
    }

    pub fn blocks(self) -> bool {
        self != Self::LiveChanged
    }
}

impl Note {
    pub fn new(path: &str, message: impl Into<String>) -> Self {
        Self { path: Some(path.to_owned()), message: message.into() }
    }
}
