//! Planning: a pure function of three states. The file is *desired*, the server is *live*, and the newest
//! record of the two agreeing is the *base*.

mod caution;
mod change;
mod compare;
mod difference;
mod identity;
mod other_tools;
mod planner;
mod reconcile;
mod saved;
mod sequence;
mod series;
mod settle;
mod verify;

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

pub use self::saved::SavedPlan;
pub(crate) use self::{
    caution::Caution,
    change::{Action, Change, Drift, Effect},
    compare::Comparison,
    difference::{Difference, FieldChange},
    identity::{Identity, Known, Newcomers, has_name_of, identify, is_in_place, is_it_or_not, second_copies},
    other_tools::is_rewrite_of,
    planner::{Planner, Wishes},
    reconcile::{Base, Changed, reconcile},
    saved::{Agreed, Blocked, Blocker, FileVersion, Steps, Target, Write},
    series::sort_parts,
    settle::{Lookup, look_up, written},
    verify::{liquid_error, mismatch, receipt_faults},
};
use crate::{
    Error, ErrorKind, Problem, Result, Status,
    content::{Account, Host, Key, Metadata},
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
    /// Known only to a plan that is told where its pull request starts.
    pub abandoned: Vec<Abandoned>,
    pub unchanged: usize,
    /// How many files belong to other authors.
    pub skipped: usize,
    /// False where the ledger stood in for the server.
    pub is_live: bool,
}

/// A published or scheduled article whose file was deleted.
#[derive(Clone, Debug)]
pub struct Abandoned {
    pub path: String,
    pub author: String,
    /// `None` for a scheduled post, whose title may be on DEV alone.
    pub public: Option<Metadata>,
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
            abandoned: vec![],
            unchanged: 0,
            skipped: 0,
            is_live: true,
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.changes.iter().filter_map(Change::write)
    }

    /// `None` offline for a file that names nobody.
    pub fn author_of<'p>(&'p self, change: &'p Change) -> Option<&'p str> {
        change.author.as_deref().or(self.is_live.then_some(&self.account.username))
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

    /// Takes out the writes that wait for the address of an article that the plan does not write.
    pub fn drop_unfulfilled(&mut self) {
        loop {
            let written: HashSet<String> = self.writes().map(|write| write.file.path.clone()).collect();
            let awaited = |change: &Change| {
                change
                    .write()?
                    .links
                    .as_ref()?
                    .pending
                    .values()
                    .find(|path| !written.contains(*path))
                    .cloned()
            };
            let problems: Vec<_> = self
                .changes
                .iter()
                .filter_map(|change| {
                    let message = format!(
                        "it links to {}, whose address is not known until that is applied",
                        awaited(change)?
                    );
                    Some(Problem::error("link", message, "Apply the two together.").in_file(&change.path))
                })
                .collect();
            if problems.is_empty() {
                return;
            }
            self.changes.retain(|change| awaited(change).is_none());
            self.problems.extend(problems);
        }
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
        // Each account is applied by itself.
        let mut counts = HashMap::<_, usize>::new();
        for change in self.changes.iter().filter(is_drastic) {
            *counts.entry(self.author_of(change).map(str::to_lowercase)).or_default() += 1;
        }
        match counts.into_values().max().unwrap_or(0) {
            ..=BULK_LIMIT => Ok(()),
            count => Err(Error::new(format!(
                "this plan creates, publishes or unpublishes {count} articles, and the limit is {BULK_LIMIT}"
            ))
            .of_kind(ErrorKind::Bulk)
            .hint("DEV's API cannot delete. If this is what you mean, add --allow-bulk.")),
        }
    }
}

impl Note {
    pub fn new(path: &str, message: impl Into<String>) -> Self {
        Self { path: Some(path.to_owned()), message: message.into() }
    }
}
