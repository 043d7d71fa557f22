//! The live states that `pull` has merged, so that a second pull starts where the first one ended.
//!
//! They lie in the git directory, named by their stamp. Losing one costs at worst a needless conflict.

use super::Workspace;
use crate::{
    Result,
    content::{Live, Stamp},
};

impl Workspace {
    pub fn remember_pulled(&self, stamp: &Stamp, live: &Live) -> Result<()> {
        let bytes = serde_json::to_vec(&(&live.meta, &live.body_markdown)).expect("it has only string keys");
        Ok(self.repo.remember(&stamp.to_string(), &bytes)?)
    }

    pub fn pulled(&self, stamp: &Stamp) -> Option<Live> {
        // A stamp comes from a file that anyone may have edited, and must not name a path.
        let name = Some(stamp.to_string())
            .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))?;
        let (meta, body_markdown) = serde_json::from_slice(&self.repo.remembered(&name)?).ok()?;
        Some(Live { meta, body_markdown })
    }
}
