//! What a reviewer is shown of a change.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    content::{Content, Key, Part, Patch, Value, body_lines},
    source::Document,
    text::Diff,
};

#[derive(Clone, Debug, Default)]
pub struct Difference {
    pub fields: Vec<FieldChange>,
    pub body: Option<Diff>,
    /// Parts that differ too, and that this audience may not see.
    pub withheld: Vec<Part>,
    /// How many lines of the file stand above the body.
    lines_above: usize,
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
            lines_above: 0,
        }
    }

    pub fn between(from: &Content, to: &Content, parts: &[Part]) -> Self {
        Self::of_patch(from, &to.pick(parts))
    }

    /// Numbers the body's lines as an editor does in `document`.
    #[must_use]
    pub fn in_file(self, document: &Document) -> Self {
        let lines_above = document.head().matches('\n').count();
        Self { body: self.body.map(|diff| diff.moved_down(lines_above)), lines_above, ..self }
    }

    pub fn compare_bodies(&mut self, bodies: [String; 2]) {
        self.body = Some(Diff::new(&bodies[0], &bodies[1]).moved_down(self.lines_above));
    }

    pub fn parts(&self) -> Vec<Part> {
        let fields = self.fields.iter().map(|change| Part::Field(change.field));
        fields.chain(self.body.is_some().then_some(Part::Body)).collect()
    }
}
