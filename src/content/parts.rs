//! An article by meaning, whether it came from a file or from the server.

use std::{borrow::Cow, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::field::{Fields, Key, Value};
use crate::text::{self, Digest, Labels, Merged, SharedText, line_start, to_lf};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content {
    pub fields: Fields,
    /// Markdown without front matter, with LF line ends.
    pub body: SharedText,
}

/// The parts of an article that a write changes, with their new values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    pub fields: Fields,
    pub body: Option<String>,
}

/// A field or the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Body,
    #[serde(untagged)]
    Field(Key),
}

impl Content {
    pub fn get(&self, key: Key) -> Option<&Value> {
        self.fields.get(&key)
    }

    pub fn text(&self, key: Key) -> Option<&str> {
        self.get(key)?.as_text()
    }

    pub fn title(&self) -> &str {
        self.text(Key::Title).unwrap_or_default()
    }

    pub fn is_published(&self) -> bool {
        self.get(Key::Published) == Some(&Value::Flag(true))
    }

    /// The edit that would give `parts` the values that they have here.
    pub fn pick(&self, parts: &[Part]) -> Patch {
        let fields = self.fields.iter().filter(|(key, _)| parts.contains(&Part::Field(**key)));
        let body = parts.contains(&Part::Body).then(|| self.body.to_string());
        Patch { fields: fields.map(|(key, value)| (*key, value.clone())).collect(), body }
    }

    /// The edit that would give every part the value that it has here.
    pub fn to_patch(&self) -> Patch {
        Patch { fields: self.fields.clone(), body: Some(self.body.to_string()) }
    }

    pub fn apply(&mut self, edit: Patch) {
        self.fields.extend(edit.fields);
        if let Some(body) = edit.body {
            self.body = body.into();
        }
    }

    pub fn body_digest(&self) -> Digest {
        Digest::of(body_meaning(&self.body).as_bytes())
    }
}

impl Part {
    /// As in "title, body".
    pub fn list(parts: &[Self]) -> String {
        parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Key::ALL.into_iter().map(Self::Field).chain([Self::Body])
    }
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.body.is_none()
    }

    pub fn parts(&self) -> Vec<Part> {
        self.fields
            .keys()
            .copied()
            .map(Part::Field)
            .chain(self.body.is_some().then_some(Part::Body))
            .collect()
    }
}

/// A body without what no reader sees: the kind of line end, and blank space around the text.
pub fn body_meaning(body: &str) -> Cow<'_, str> {
    match to_lf(body) {
        Cow::Borrowed(body) => skip_blank_lines(body).trim_ascii_end().into(),
        Cow::Owned(body) => skip_blank_lines(&body).trim_ascii_end().to_owned().into(),
    }
}

/// A three-way merge by meaning, which ends as `ours` does. Without a `base`, whatever differs is a conflict.
pub(crate) fn merge_bodies(base: Option<&str>, ours: &str, theirs: &str, labels: Labels) -> Merged {
    let ending = &ours[ours.trim_ascii_end().len()..];
    let [ours, theirs] = [ours, theirs].map(body_lines);
    match base.map(|base| text::merge(&body_lines(base), &ours, &theirs, labels)) {
        Some(Merged::Clean(merged)) => Merged::Clean(merged.trim_ascii_end().to_owned() + ending),
        Some(conflicted) => conflicted,
        None => Merged::Conflicted(text::conflict(&ours, &theirs, labels)),
    }
}

/// [`body_meaning`] as whole lines.
pub(crate) fn body_lines(body: &str) -> String {
    let body = body_meaning(body);
    if body.is_empty() { String::new() } else { format!("{body}\n") }
}

/// Keeps the first line's indent, which can make it code.
pub(crate) fn skip_blank_lines(text: &str) -> &str {
    let blank = text.len() - text.trim_ascii_start().len();
    &text[line_start(text, blank)..]
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body => f.pad("body"),
            Self::Field(key) => key.fmt(f),
        }
    }
}
