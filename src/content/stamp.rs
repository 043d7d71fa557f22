//! The mark that `pull` leaves in a file.

use std::{fmt, str::FromStr};

use super::{Content, Value};
use crate::{Result, text::Digest};

/// `byline_seen`: the writer of this file has seen one live state, on top of one base.
#[derive(Clone, Debug)]
pub struct Stamp {
    base_number: u32,
    fingerprint: String,
    /// Names what the file asked for, if the pull left it saying just what DEV had. No part of the stamp's identity.
    agreed: Option<String>,
}

const AGREED_DIGITS: usize = 12;

impl Stamp {
    /// Whether both were made against one base, so that no record lies between them.
    pub fn shares_base_with(&self, other: &Self) -> bool {
        self.base_number == other.base_number
    }

    pub const KEY: &str = "byline_seen";

    /// `base_number` is 0 for an article that has no base.
    pub fn new(base_number: u32, fingerprint: &Digest) -> Self {
        Self { base_number, fingerprint: fingerprint.prefix(16).to_owned(), agreed: None }
    }

    #[must_use]
    pub fn agreeing_with(self, content: &Content) -> Self {
        Self { agreed: Some(digest(content)), ..self }
    }

    /// Whether `content` says what DEV had when the stamp was made.
    pub fn agrees_with(&self, content: &Content) -> bool {
        self.agreed.as_ref().is_some_and(|agreed| *agreed == digest(content))
    }

    /// As the front matter holds it.
    pub fn value(&self) -> Value {
        Value::Text(self.agreed.as_ref().map_or(self.to_string(), |agreed| format!("{self}-{agreed}")))
    }
}

fn digest(content: &Content) -> String {
    let fields = serde_json::to_string(&content.fields).expect("it has only string keys");
    Digest::of_parts([fields, content.body_digest().to_string()]).prefix(AGREED_DIGITS).to_owned()
}

impl PartialEq for Stamp {
    fn eq(&self, other: &Self) -> bool {
        self.shares_base_with(other) && self.fingerprint == other.fingerprint
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}-{}", self.base_number, self.fingerprint)
    }
}

impl FromStr for Stamp {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut parts = text.strip_prefix('r').ok_or(())?.splitn(3, '-').map(str::to_owned);
        let (number, fingerprint) = parts.next().zip(parts.next()).ok_or(())?;
        Ok(Self { base_number: number.parse().map_err(drop)?, fingerprint, agreed: parts.next() })
    }
}
