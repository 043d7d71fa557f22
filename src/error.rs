//! The error that stops a whole command. What blocks a single article is a [`crate::Problem`].

use std::{io, path::Path};

use crate::{Problem, Status};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause in plain words, and what to do next.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub status: Status,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { status: Status::Failed, message: message.into(), hint: None }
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

    /// Puts what was being attempted in front of the cause.
    #[must_use]
    pub fn context(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let status = problem.status().max(Status::Drift);
        let line = problem.location.map(|location| format!(":{}", location.line)).unwrap_or_default();
        Self {
            status,
            message: format!("{}{line}: {}", problem.path, problem.message),
            hint: Some(problem.hint),
        }
    }
}
