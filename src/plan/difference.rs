//! What a reviewer is shown of a change.

use std::borrow::Cow;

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
    /// What `body` compares.
    bodies: Option<[String; 2]>,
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
        let bodies =
            edit.body.as_ref().map(|body| [&*from.body, body].map(|body| body_lines(body).to_string()));
        Self {
            fields: edit.fields.iter().map(change).collect(),
            body: bodies.as_ref().map(|[old, new]| Diff::new(old, new)),
            withheld: Vec::new(),
            bodies,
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

    /// Compares the bodies anew, if `rewrite` changes either.
    pub fn rewrite_bodies(&mut self, rewrite: impl Fn(&str) -> Cow<'_, str>) {
        let Some(bodies) = &self.bodies else { return };
        let rewritten = bodies.each_ref().map(|body| rewrite(body).into_owned());
        if rewritten != *bodies {
            self.compare_bodies(rewritten);
        }
    }

    pub fn compare_bodies(&mut self, bodies: [String; 2]) {
        self.body = Some(Diff::new(&bodies[0], &bodies[1]).moved_down(self.lines_above));
        self.bodies = Some(bodies);
    }

    pub fn take_body(&mut self) -> Option<Diff> {
        self.bodies = None;
        self.body.take()
    }

    pub fn parts(&self) -> Vec<Part> {
        let fields = self.fields.iter().map(|change| Part::Field(change.field));
        fields.chain(self.body.is_some().then_some(Part::Body)).collect()
    }
}
