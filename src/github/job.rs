//! What the runner tells a job, and the files through which the job answers.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    path::Path,
};

use serde::Deserialize;

use crate::{
    Error, Result,
    git::{Oid, Repo},
};

#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The pull request that started the job, if one did.
    pub pull_request: Option<PullRequest>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct PullRequest {
    pub number: u64,
    pub head: Side,
    base: Side,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Side {
    pub sha: String,
    /// `None` for a fork that was deleted.
    repo: Option<Repository>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct Repository {
    full_name: String,
}

impl PullRequest {
    /// The commit that it is compared with. The event's may be older than the one that GitHub has merged it into.
    pub(crate) fn start(&self, repo: &Repo) -> Result<Oid> {
        let parents = repo.head()?.map(|head| repo.parents(head)).transpose()?.unwrap_or_default();
        Ok(match parents[..] {
            [target, offered] if offered.to_string() == self.head.sha => target,
            _ => repo.commit_named(&self.base.sha)?,
        })
    }
}

impl Job {
    pub(crate) fn read(environment: impl Fn(&str) -> Option<String>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Event {
            pull_request: Option<PullRequest>,
        }
        let file = required(&environment, "GITHUB_EVENT_PATH")?;
        let bytes = fs::read(&file).map_err(|cause| Error::io("read", Path::new(&file), &cause))?;
        let Event { pull_request } = serde_json::from_slice(&bytes)
            .map_err(|cause| Error::new(format!("{file} is not a GitHub event: {cause}")))?;
        Ok(Self { pull_request })
    }

    /// Such a job has no secrets, and its token cannot write.
    pub(crate) fn is_for_fork(&self) -> bool {
        self.pull_request.as_ref().is_some_and(|request| request.head.repo != request.base.repo)
    }
}

pub(crate) fn required(environment: impl Fn(&str) -> Option<String>, name: &str) -> Result<String> {
    environment(name).ok_or_else(|| {
        Error::new(format!("{name} is not set")).hint("This command is for byline's GitHub Action to run.")
    })
}

/// Adds to a file such as `GITHUB_OUTPUT` or `GITHUB_STEP_SUMMARY`.
pub(crate) fn append(file: &Path, text: &str) -> Result<()> {
    let opened = OpenOptions::new().create(true).append(true).open(file);
    opened
        .and_then(|mut opened| opened.write_all(text.as_bytes()))
        .map_err(|cause| Error::io("write", file, &cause))
}
