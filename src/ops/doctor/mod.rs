//! `doctor`: whether this setup works, and whether the server behaves as byline assumes.

mod assumptions;
mod draft;
mod mends;
mod setup;

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Error, Result, Status,
    content::Host,
    forem::{Listing, Reader},
};

/// Holds nothing private, so that it can go into a bug report.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub version: &'static str,
    pub os: &'static str,
    pub host: Host,
    pub checks: Vec<Check>,
    /// Why checks failed, in words that may name files and remotes.
    #[serde(skip)]
    pub causes: Vec<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub name: &'static str,
    pub verdict: Verdict,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// It is not there, and byline works without it.
    Absent,
    /// It could not be tried.
    Skipped,
    Failed,
}

/// With `scratch`, the folder that keeps the draft's snapshots, it also writes, once `approve` has agreed.
pub(crate) fn doctor(
    dir: &Path,
    host: Host,
    reader: Result<Reader>,
    scratch: Option<&Path>,
    approve: impl FnOnce(&Listing) -> Result<()>,
) -> Result<Diagnosis> {
    let (version, os) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    let mut diagnosis = Diagnosis { version, os, host, checks: Vec::new(), causes: Vec::new() };
    let server = diagnosis.check_server(reader);
    diagnosis.check_repository(dir);
    if let Some((scratch, (reader, listing))) = scratch.zip(server) {
        approve(&listing)?;
        let tried = draft::with(scratch, &reader, listing, |draft| diagnosis.check_assumptions(draft));
        diagnosis.attempt("writing", "the remaining assumptions were not tried", tried);
    }
    Ok(diagnosis)
}

impl Diagnosis {
    pub fn status(&self) -> Status {
        let has_failed = self.checks.iter().any(|check| check.verdict == Verdict::Failed);
        if has_failed { Status::Failed } else { Status::Done }
    }

    fn add(&mut self, name: &'static str, verdict: Verdict, detail: impl Into<String>) {
        self.checks.push(Check { name, verdict, detail: detail.into() });
    }

    /// On an error, fails the check with `detail` and keeps the cause apart.
    fn attempt<T>(&mut self, name: &'static str, detail: &str, result: Result<T>) -> Option<T> {
        let fail = |cause| {
            self.add(name, Verdict::Failed, detail);
            self.causes.push(cause);
        };
        result.map_err(fail).ok()
    }

    /// `claim` holds if each of the named `parts` does.
    fn assume<'p>(
        &mut self,
        name: &'static str,
        claim: &str,
        parts: impl IntoIterator<Item = (&'p str, bool)>,
    ) {
        let unmet = Vec::from_iter(parts.into_iter().filter(|(_, holds)| !holds).map(|(part, _)| part));
        match unmet.is_empty() {
            true => self.add(name, Verdict::Ok, claim),
            false => self.add(name, Verdict::Failed, format!("{claim}; untrue of {}", unmet.join(", "))),
        }
    }
}
