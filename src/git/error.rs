use std::{
    io,
    path::{Path, PathBuf},
};

use super::oid::Oid;
use crate::ErrorKind;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a git operation failed. `Display` gives the cause, and [`Error::hint`] the next step.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] Cause);

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0} is not in a git repository")]
    NotARepository(PathBuf),
    #[error("{0} is a bare git repository")]
    Bare(PathBuf),
    #[error("a git {0} is in progress")]
    InProgress(&'static str),
    #[error("{0} has an unresolved merge conflict")]
    Unmerged(String),
    #[error("cannot commit to {path}: it is {found}")]
    InTheWay { path: String, found: &'static str },
    #[error("{value:?} is not a valid git {what}")]
    Invalid { what: &'static str, value: String },
    #[error("another git process holds {0}")]
    GitIsBusy(PathBuf),
    #[error("another byline is running in this repository")]
    BylineIsBusy,
    #[error("git object {0} is missing from this clone")]
    Missing(Oid),
    #[error("could not sign the commit: {0}")]
    Signing(String),
    #[error("git's filter `{name}` failed: {cause}")]
    Filter { name: String, cause: String },
    #[error("could not run git: {0}")]
    NoGit(io::Error),
    #[error("git {command} failed: {message}")]
    Command { command: String, message: String },
    #[error("could not access {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("could not use the git repository: {0}")]
    Library(String),
}

impl Error {
    /// What to do next, when that is known.
    pub fn hint(&self) -> Option<String> {
        Some(match &self.0 {
            Cause::NotARepository(_) => "run `byline init` to start one".into(),
            Cause::Bare(_) => "clone it, and run byline in the clone".into(),
            Cause::InProgress("bisect") => "end it with `git bisect reset`".into(),
            Cause::InProgress(command) => format!("finish it, or run `git {command} --abort`"),
            Cause::Unmerged(_) => "resolve the conflict and `git add` the file".into(),
            Cause::InTheWay { .. } => "move it out of the way, or use another folder".into(),
            Cause::GitIsBusy(_) => "wait for it to finish; if no git is running, delete that file".into(),
            Cause::BylineIsBusy => "wait for it to finish".into(),
            Cause::Missing(_) => "run `git fetch`, or `git fsck` to look for damage".into(),
            Cause::Signing(_) => "check that `git commit -S` works, or turn off commit.gpgsign".into(),
            Cause::Filter { .. } => {
                "check that `git add` and `git checkout` work; git-crypt must be unlocked".into()
            }
            Cause::NoGit(_) => "install git and put it on the PATH".into(),
            Cause::Invalid { .. } | Cause::Command { .. } | Cause::Io { .. } | Cause::Library(_) => {
                return None;
            }
        })
    }

    pub fn is_failure_of_git(&self) -> bool {
        matches!(self.0, Cause::Command { .. })
    }

    pub fn is_not_a_repository(&self) -> bool {
        matches!(self.0, Cause::NotARepository(_))
    }
}

impl Cause {
    pub fn invalid(what: &'static str, value: &str) -> Error {
        Self::Invalid { what, value: value.into() }.into()
    }

    pub fn in_the_way(path: &str, found: &'static str) -> Error {
        Self::InTheWay { path: path.into(), found }.into()
    }
}

/// An error and its causes, on one line.
pub(crate) fn describe(error: &gix::Error) -> String {
    let mut causes: Vec<_> = error.iter_errors().map(ToString::to_string).collect();
    causes.dedup();
    causes.join(": ")
}

/// Converts gix's errors. A `From` impl would put a gix type in the public interface.
pub(crate) trait GixResult<T> {
    fn git(self) -> Result<T>;
}

impl<T> GixResult<T> for gix::Result<T> {
    fn git(self) -> Result<T> {
        self.map_err(|error| Cause::Library(describe(&error)).into())
    }
}

pub(crate) trait IoResult<T> {
    /// Names the file that the error is about.
    fn at(self, path: &Path) -> Result<T>;

    /// Like `at`, but a file that is not there is `None`.
    fn if_present(self, path: &Path) -> Result<Option<T>>;
}

impl<T> IoResult<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Cause::Io { path: path.into(), cause }.into())
    }

    fn if_present(self, path: &Path) -> Result<Option<T>> {
        match self {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(None)
            }
            other => other.map(Some).at(path),
        }
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        let kind = if matches!(error.0, Cause::BylineIsBusy) { ErrorKind::Locked } else { ErrorKind::Other };
        Self { kind, hint: error.hint(), ..Self::new(error.to_string()) }
    }
}
