//! Something wrong with one article: where, why, and what to do.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    /// The name of the rule that found it.
    pub rule: &'static str,
    pub severity: Severity,
    /// The file, relative to the project's root.
    pub path: String,
    #[serde(flatten)]
    pub location: Option<Box<Location>>,
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The line, or the part of a long line around the problem.
    pub excerpt: String,
    /// The bytes of `excerpt` that are at fault.
    #[serde(skip)]
    pub marked: Range<usize>,
}

impl Problem {
    /// The rule for conflict markers, which count as drift rather than as an error in the file.
    pub const CONFLICT: &str = "conflict";

    pub fn error(rule: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { rule, severity: Severity::Error, path: String::new(), location: None, message, hint }
    }

    pub fn warning(rule: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::error(rule, message, hint).into_warning()
    }

    #[must_use]
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    #[must_use]
    pub fn in_file(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    /// Points at the bytes `span` of the file's `text`.
    #[must_use]
    pub fn at(self, text: &str, span: Range<usize>) -> Self {
        Self { location: Some(Box::new(Location::new(text, span))), ..self }
    }

    pub fn status(&self) -> Status {
        match self.severity {
            Severity::Warning => Status::Done,
            Severity::Error if self.rule == Self::CONFLICT => Status::Drift,
            Severity::Error => Status::Failed,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Location {
    /// Bytes of a long line that are kept on each side of the problem's start.
    const CONTEXT: usize = 120;

    fn new(text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |newline| start + newline);
        let from = text.ceil_char_boundary(line_start.max(start.saturating_sub(Self::CONTEXT)));
        let to = text.floor_char_boundary(line_end.min(start + Self::CONTEXT));
        let end = text.floor_char_boundary(span.end.clamp(start, to));
        Self {
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: text[from..to].to_owned(),
            marked: start - from..end - from,
        }
    }
}

/// How a command ended, from best to worst, so that the worst of several is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// Blocking drift, a stale plan or a merge conflict.
    Drift,
    Failed,
    /// A write was sent and could not be verified.
    Unverified,
}
