//! What several keys did, as one report.

use super::{
    formats::Report, github::Annotation, markdown, page::Markdown, redact::Redact, terminal::Terminal,
};
use crate::{
    Error, Problem, Status,
    ops::{Pulled, Run},
    plan::{Note, Plan},
};

#[derive(Clone, Debug)]
pub(crate) struct Combined<R> {
    pub report: R,
    /// About files that no key covers.
    pub warnings: Vec<Problem>,
    /// Why some keys are missing from the report, or stopped early.
    pub failures: Vec<Error>,
}

/// A report of one key, which can take in another key's.
pub(crate) trait Join: Report {
    fn join(&mut self, other: Self);
    fn outcome(&self) -> Status;

    /// Names the account in whatever names no file.
    fn attribute_to(&mut self, _account: &str) {}

    fn take_failure(&mut self) -> Option<Error> {
        None
    }
}

impl<R: Join> Combined<R> {
    pub(crate) fn of(report: R) -> Self {
        Self { report, warnings: Vec::new(), failures: Vec::new() }
    }

    pub(crate) fn status(&self) -> Status {
        self.failures.iter().map(|error| error.status).fold(self.report.outcome(), Status::max)
    }
}

impl<R: Redact> Redact for Combined<R> {
    fn redact(&mut self) {
        self.report.redact();
        self.failures.iter_mut().for_each(Error::redact);
    }
}

impl<R: Report> Report for Combined<R> {
    fn text(&self, terminal: Terminal) -> String {
        let warnings = self.warnings.iter().map(|warning| terminal.problem(warning) + "\n");
        warnings.chain([self.report.text(terminal)]).collect()
    }

    fn json(&self) -> String {
        self.report.json()
    }

    fn page(&self) -> Markdown {
        markdown::combined(self.report.page(), &self.warnings, &self.failures)
    }

    fn annotations(&self) -> Vec<Annotation> {
        [Annotation::of_problems(&self.warnings), self.report.annotations()].concat()
    }
}

impl Join for Plan {
    fn join(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.changes.sort_by(|a, b| a.path.cmp(&b.path));
        self.abandoned.extend(other.abandoned);
        unite(&mut self.problems, other.problems);
        self.problems.sort_by(|a, b| a.path.cmp(&b.path));
        unite(&mut self.notes, other.notes);
        self.unchanged += other.unchanged;
    }

    fn outcome(&self) -> Status {
        self.status()
    }

    fn attribute_to(&mut self, account: &str) {
        attribute(&mut self.notes, account);
    }
}

impl Join for Run {
    fn join(&mut self, other: Self) {
        match (self.writes.is_empty(), other.writes.is_empty()) {
            (_, true) => {}
            (true, false) => self.id = other.id,
            (false, false) => self.id = format!("{}, {}", self.id, other.id),
        }
        self.writes.extend(other.writes);
        self.writes.sort_by(|a, b| a.path.cmp(&b.path));
        self.agreements += other.agreements;
        self.recovered += other.recovered;
        unite(&mut self.blocked, other.blocked);
    }

    fn outcome(&self) -> Status {
        self.status()
    }

    fn take_failure(&mut self) -> Option<Error> {
        self.stopped.take()
    }
}

impl Join for Pulled {
    fn join(&mut self, other: Self) {
        self.files.extend(other.files);
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        unite(&mut self.problems, other.problems);
        unite(&mut self.notes, other.notes);
    }

    fn outcome(&self) -> Status {
        self.status()
    }

    fn attribute_to(&mut self, account: &str) {
        attribute(&mut self.notes, account);
    }
}

/// Every key reports a file that cannot be read, and once is enough.
fn unite<T: PartialEq>(ours: &mut Vec<T>, mut theirs: Vec<T>) {
    theirs.retain(|item| !ours.contains(item));
    ours.extend(theirs);
}

fn attribute(notes: &mut [Note], account: &str) {
    for note in notes.iter_mut().filter(|note| note.path.is_none()) {
        note.message = format!("{account}: {}", note.message);
    }
}
