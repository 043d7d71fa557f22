//! The error that stops a whole command. What blocks a single article is a [`crate::Problem`].

use std::{io, path::Path};

use crate::{Problem, Status};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause in plain words, and what to do next.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub status: Status,
    pub message: String,
    /// For a person at the command line.
    pub hint: Option<String>,
    /// The message for a public log, where `message` quotes a draft.
    pub public_message: Option<Box<str>>,
}

/// The errors that a front end has its own advice for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// More creations and publications than one run may make unasked.
    Bulk,
    /// An article has changed on the server since the plan.
    Stale,
    /// An edit made on DEV would be lost.
    Unpulled,
    /// Later edits overlap the write that is to be undone.
    Overlap,
    UncommittedEdits,
    UnappliedEdits,
    NotCreated,
    NeverWritten,
    UnknownRevision,
    /// The writes were made, and their outcomes are not in the ledger.
    Unrecorded,
    /// The run stopped early, and running it again finishes the work.
    Interrupted,
    /// Another byline holds the lock.
    Locked,
    Other,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Other,
            status: Status::Failed,
            message: message.into(),
            hint: None,
            public_message: None,
        }
    }

    pub fn drift(message: impl Into<String>) -> Self {
        Self { status: Status::Drift, ..Self::new(message) }
    }

    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(format!("cannot {verb} {}: {cause}", path.display()))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    #[must_use]
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Puts what was being attempted in front of the cause.
    #[must_use]
    pub fn context(self, context: &str) -> Self {
        let public_message = self.public_message.map(|message| format!("{context}: {message}").into());
        Self { message: format!("{context}: {}", self.message), public_message, ..self }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let status = problem.status().max(Status::Drift);
        let line = problem.location.map(|location| format!(":{}", location.line)).unwrap_or_default();
        Self {
            status,
            ..Self::new(format!("{}{line}: {}", problem.path, problem.message)).hint(problem.hint)
        }
    }
}
