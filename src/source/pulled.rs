//! The live states that `pull` has merged, so that a second pull starts where the first one ended.
//!
//! They lie in the git directory, named by their stamp. Losing one costs at worst a needless conflict.

use std::{fs, io, path::PathBuf};

use super::{Workspace, project::write_atomically};
use crate::content::{Live, Stamp};

impl Workspace {
    pub fn remember_pulled(&self, stamp: &Stamp, live: &Live) -> io::Result<()> {
        fs::create_dir_all(self.pulled_dir())?;
        let bytes = serde_json::to_vec(&(&live.meta, &live.body_markdown))?;
        write_atomically(&self.pulled_dir().join(stamp.to_string()), &bytes)
    }

    pub fn pulled(&self, stamp: &Stamp) -> Option<Live> {
        // A stamp comes from a file that anyone may have edited, and must not name a path.
        let name = Some(stamp.to_string())
            .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))?;
        let (meta, body_markdown) =
            serde_json::from_slice(&fs::read(self.pulled_dir().join(name)).ok()?).ok()?;
        Some(Live { meta, body_markdown })
    }

    fn pulled_dir(&self) -> PathBuf {
        self.repo.common_dir().join("byline/pulled")
    }
}
