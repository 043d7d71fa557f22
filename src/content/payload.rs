//! What a write sends.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// The `article` object of a POST or PUT.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Payload(pub Map<String, Json>);

impl Payload {
    /// `None` if the stored text stays as it is.
    pub fn body_markdown(&self) -> Option<&str> {
        self.0.get("body_markdown")?.as_str()
    }
}
