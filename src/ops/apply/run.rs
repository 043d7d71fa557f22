//! What an apply did.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Error, Status,
    content::{ArticleId, Metadata},
    ledger::Rev,
    plan::{Blocked, SavedPlan},
};

#[derive(Clone, Debug)]
pub struct Run {
    /// The plan's id, which names the run in the history.
    pub id: String,
    /// One for each write of the plan, in order of path.
    pub writes: Vec<WriteReport>,
    /// How many agreements were recorded.
    pub agreements: usize,
    /// How many outcomes of earlier runs were recorded.
    pub recovered: usize,
    /// What the plan left out.
    pub blocked: Vec<Blocked>,
    /// Why the run ended early.
    pub stopped: Option<Error>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WriteReport {
    pub path: String,
    #[serde(skip)]
    pub is_create: bool,
    pub id: Option<ArticleId>,
    /// Set if the server stored anything.
    pub rev: Option<Rev>,
    #[serde(skip)]
    pub live: Option<Metadata>,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "outcome")]
pub enum Outcome {
    Verified,
    /// An earlier run of the same plan wrote it.
    AlreadyDone,
    /// In the server's own words.
    Rejected {
        cause: String,
    },
    Unverified {
        cause: String,
    },
    /// One of its images did not go up.
    Stopped {
        cause: String,
    },
    NotSent,
}

impl Run {
    pub fn new(plan: &SavedPlan, writes: Vec<WriteReport>, agreements: usize, recovered: usize) -> Self {
        let (id, blocked) = (plan.id().to_owned(), plan.steps().blocked.clone());
        Self { id, writes, agreements, recovered, blocked, stopped: None }
    }

    pub fn status(&self) -> Status {
        let outcomes = self.writes.iter().map(|report| match report.outcome {
            Outcome::Verified | Outcome::AlreadyDone | Outcome::NotSent => Status::Done,
            Outcome::Rejected { .. } | Outcome::Stopped { .. } => Status::Failed,
            Outcome::Unverified { .. } => Status::Unverified,
        });
        let others =
            self.blocked.iter().map(Blocked::status).chain(self.stopped.as_ref().map(|error| error.status));
        outcomes.chain(others).max().unwrap_or(Status::Done)
    }

    /// Whether DEV stored nothing of the file at `path`. One without a write, such as the footer, goes by all of them.
    pub fn has_refused(&self, path: &str) -> bool {
        match self.writes.iter().find(|write| write.path == path) {
            Some(write) => write.stored_nothing(),
            None => !self.writes.is_empty() && self.writes.iter().all(WriteReport::stored_nothing),
        }
    }

    /// Adds to the reason for stopping.
    pub fn stop(&mut self, error: Error) {
        self.stopped = Some(match self.stopped.take() {
            Some(first) => Error { message: format!("{}; and {}", first.message, error.message), ..error },
            None => error,
        });
    }
}

impl WriteReport {
    /// For certain, unlike a write that was lost and may still land.
    pub fn stored_nothing(&self) -> bool {
        self.rev.is_none()
            && matches!(self.outcome, Outcome::Rejected { .. } | Outcome::Stopped { .. } | Outcome::NotSent)
    }

    pub fn new(path: &str, is_create: bool, outcome: Outcome) -> Self {
        Self { path: path.to_owned(), is_create, id: None, rev: None, live: None, outcome, notes: Vec::new() }
    }

    pub fn stored(self, rev: &Rev, live: &Metadata) -> Self {
        Self { id: Some(live.id), rev: Some(rev.clone()), live: Some(live.clone()), ..self }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verified => f.write_str("verified"),
            Self::AlreadyDone => f.write_str("already done"),
            Self::Rejected { cause } => write!(f, "DEV refused it: {cause}"),
            Self::Unverified { cause } | Self::Stopped { cause } => f.write_str(cause),
            Self::NotSent => f.write_str("not sent"),
        }
    }
}
