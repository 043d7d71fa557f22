//! What a write sends.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// The `article` object of a POST or PUT. A plan and its records share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Payload(Arc<Map<String, Json>>);

impl Payload {
    pub fn new(fields: Map<String, Json>) -> Self {
        Self(fields.into())
    }

    pub fn fields_mut(&mut self) -> &mut Map<String, Json> {
        Arc::make_mut(&mut self.0)
    }

    /// `None` if the stored text stays as it is.
    pub fn body_markdown(&self) -> Option<&str> {
        self.0.get("body_markdown")?.as_str()
    }
}
