//! What a reviewer is shown of a change.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    content::{Content, Key, Part, Patch, Value, body_lines, skip_blank_lines},
    source::{Document, Rendered},
    text::Diff,
};

#[derive(Clone, Debug, Default)]
pub struct Difference {
    pub fields: Vec<FieldChange>,
    pub body: Option<Diff>,
    /// Parts that differ too, and that this audience may not see.
    pub withheld: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FieldChange {
    pub field: Key,
    /// Left out where the server does not show the field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Value>,
    pub to: Value,
}

impl Difference {
    pub fn of_patch(from: &Content, edit: &Patch) -> Self {
        let change = |(&field, to): (&Key, &Value)| FieldChange {
            field,
            from: from.get(field).cloned(),
            to: to.clone(),
        };
        Self {
            fields: edit.fields.iter().map(change).collect(),
            body: edit.body.as_ref().map(|body| Diff::new(&body_lines(&from.body), &body_lines(body))),
            withheld: Vec::new(),
        }
    }

    pub fn between(from: &Content, to: &Content, parts: &[Part]) -> Self {
        Self::of_patch(from, &to.pick(parts))
    }

    /// Numbers the body's lines as an editor does in `document`.
    #[must_use]
    pub fn in_file(self, document: &Document) -> Self {
        let lines_above = document.head().matches('\n').count();
        Self { body: self.body.map(|diff| diff.renumbered(|line| line + lines_above)), ..self }
    }

    /// Numbers each line of a rendered body as the line of `file` that it starts on. The footer's count on from there.
    #[must_use]
    pub fn in_source_of(self, file: &Rendered) -> Self {
        let Some(diff) = self.body else { return self };
        let body: &str = &file.content.body;
        let blank = body[..body.len() - skip_blank_lines(body).len()].matches('\n').count();
        let mut lines = Vec::from_iter(file.source_lines().into_iter().skip(blank).map(|line| line - 1));
        let last = lines.last().copied().unwrap_or_else(|| file.source.document.head().matches('\n').count());
        lines.retain(|&line| line < last);
        let number = |line: usize| lines.get(line).copied().unwrap_or_else(|| last + line - lines.len());
        Self { body: Some(diff.renumbered(number)), ..self }
    }

    pub fn parts(&self) -> Vec<Part> {
        let fields = self.fields.iter().map(|change| Part::Field(change.field));
        fields.chain(self.body.is_some().then_some(Part::Body)).collect()
    }
}
