//! The files besides an article that shape what it sends: the config and what that names.

use super::{Project, Workspace, paths::without_dots};
use crate::text::Digest;

impl Project {
    /// The footer's path from the project's root, as git would spell it.
    pub fn footer_path(&self) -> Option<String> {
        without_dots(self.config.footer.as_ref()?)
    }
}

impl Workspace {
    /// Keeps the footer that `run` sent, since no commit may hold it when the next run is undone.
    pub fn remember_footer(&self, run: &str, footer: &str) {
        // Without it, an undo still has git's versions.
        let _ = self.repo.remember(&footer_name(run), footer.as_bytes());
    }

    pub fn footer_of(&self, run: &str) -> Option<String> {
        String::from_utf8(self.repo.remembered(&footer_name(run))?).ok()
    }
}

/// A run's id comes from a file that anyone may have edited, and must not name a path.
fn footer_name(run: &str) -> String {
    format!("footer-{}", Digest::of(run).prefix(16))
}
