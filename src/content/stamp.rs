//! The mark that `pull` leaves in a file.

use std::{fmt, str::FromStr};

use crate::{Result, text::Digest};

/// `byline_seen`: the writer of this file has seen one live state, on top of one base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    base_number: u32,
    fingerprint: String,
}

impl Stamp {
    /// Whether both were made against one base, so that no record lies between them.
    pub fn shares_base_with(&self, other: &Self) -> bool {
        self.base_number == other.base_number
    }

    pub const KEY: &str = "byline_seen";

    /// `base_number` is 0 for an article that has no base.
    pub fn new(base_number: u32, fingerprint: &Digest) -> Self {
        Self { base_number, fingerprint: fingerprint.prefix(16).to_owned() }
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
        let (number, fingerprint) = text.strip_prefix('r').and_then(|text| text.split_once('-')).ok_or(())?;
        Ok(Self { base_number: number.parse().map_err(drop)?, fingerprint: fingerprint.to_owned() })
    }
}
