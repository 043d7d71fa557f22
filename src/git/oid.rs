use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::error::{Cause, Error, Result};

/// The id of a commit, tree or blob.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct Oid(pub(super) gix::ObjectId);

impl Oid {
    /// The first seven hex digits.
    pub fn short(&self) -> String {
        self.0.to_hex_with_len(7).to_string()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Oid {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self, Error> {
        gix::ObjectId::from_hex(hex.as_bytes()).map(Self).map_err(|_| Cause::invalid("object id", hex))
    }
}

impl TryFrom<String> for Oid {
    type Error = Error;

    fn try_from(hex: String) -> Result<Self, Error> {
        hex.parse()
    }
}

impl From<Oid> for String {
    fn from(id: Oid) -> Self {
        id.to_string()
    }
}
