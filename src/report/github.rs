//! Workflow commands: writing ours, and keeping an article's text from being read as one.

use std::fmt::Write;

use crate::{
    Error, Problem, Severity,
    ops::{Outcome, WriteReport},
    plan::Change,
    text::{printable, printable_lines},
};

/// A remark that GitHub shows beside a file.
#[derive(Clone, Debug)]
pub(crate) struct Annotation(Problem);

impl Annotation {
    pub(crate) fn of_problems(problems: &[Problem]) -> Vec<Self> {
        problems.iter().cloned().map(Self).collect()
    }

    pub(crate) fn of_drift(change: &Change) -> Option<Self> {
        let drift = change.drift()?;
        let problem = Problem::warning("drift", format!("it {}", drift.cause()), drift.remedy(&change.path));
        let severity = if drift.blocks() { Severity::Error } else { Severity::Warning };
        Some(Self(Problem { severity, ..problem.in_file(&change.path) }))
    }

    pub(crate) fn of_failure(write: &WriteReport) -> Option<Self> {
        let has_failed = matches!(write.outcome, Outcome::Rejected { .. } | Outcome::Unverified { .. });
        let problem =
            Problem::error("apply", write.outcome.to_string(), "The job's summary has the details.");
        has_failed.then(|| Self(problem.in_file(&write.path)))
    }

    /// `prefix` leads from the repository's root, where GitHub's paths start, to the project's.
    pub(crate) fn command(&self, prefix: &str) -> String {
        let Self(problem) = self;
        let mut command = if problem.is_error() { "::error" } else { "::warning" }.to_owned();
        let _ = write!(command, " file={}", property(&format!("{prefix}{}", problem.path)));
        if let Some(location) = &problem.location {
            let _ = write!(command, ",line={},col={}", location.line, location.column);
        }
        let message = data(&format!("{}\n{}", printable(&problem.message), printable(&problem.hint)));
        format!("{command},title={}::{message}\n", property(problem.rule))
    }
}

/// Shows `error` on the page of the workflow's run.
pub(crate) fn error_command(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
    format!("::error title=byline::{}\n", data(&format!("{}{hint}", error.message)))
}

fn data(text: &str) -> String {
    defuse(&printable_lines(text)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// The runner obeys `::` at the start of a line, even after blanks, and `##[` anywhere.
pub(crate) fn defuse(text: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", r"\::", 1),
        false => line.to_owned(),
    };
    text.split_inclusive(['\n', '\r']).map(line).collect::<String>().replace("##[", r"##\[")
}

/// Like [`defuse`], with an escape that parsers do not notice. No line of JSON starts with `::`.
pub(crate) fn defuse_json(json: &str) -> String {
    json.replace("##[", r"##\u005b")
}
