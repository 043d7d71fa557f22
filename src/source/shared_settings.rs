//! The files besides an article that shape what it sends: the config and what that names.

use super::{Config, Project, Workspace, paths::without_dots};
use crate::Result;

/// One of the files that another clone needs to plan the same.
pub struct SharedSetting {
    pub path: String,
    pub text: String,
    /// HEAD lacks it, or something of it that counts.
    pub needs_commit: bool,
}

impl Project {
    pub const GITIGNORE: &str = ".gitignore";
    /// What `init` puts there: the key, and plan files, which hold the text of drafts.
    pub const IGNORED: [&str; 2] = [".env", "*.plan"];

    /// The footer's path from the project's root, as git would spell it.
    pub fn footer_path(&self) -> Option<String> {
        without_dots(self.config.footer.as_ref()?)
    }
}

impl Workspace {
    /// Leaves out those that git ignores.
    pub fn shared_settings(&self) -> Result<Vec<SharedSetting>> {
        let (project, mut head, mut settings) = (&self.project, self.files_at_head()?, Vec::new());
        // Given HEAD's text and the work tree's, whether the change counts.
        type Counts = fn(&str, &str) -> bool;
        let added_by_init: Counts = |old, new| {
            new.strip_prefix(old)
                .is_some_and(|added| added.split_whitespace().all(|line| Project::IGNORED.contains(&line)))
        };
        let files: [(Option<String>, Counts); 5] = [
            (Some(Config::FILE.to_owned()), |_, _| true),
            (project.footer_path(), |_, _| true),
            (Some(Project::GITIGNORE.to_owned()), added_by_init),
            // The config does not open without these.
            (project.config.template.as_deref().and_then(without_dots), |_, _| false),
            (project.config.ids.as_deref().and_then(without_dots), |_, _| false),
        ];
        for (path, counts) in files.into_iter().filter_map(|(path, counts)| Some((path?, counts))) {
            let Ok(text) = project.read(&path) else { continue };
            let needs_commit = head.text(&path)?.is_none_or(|old| old != text && counts(&old, &text));
            if !(needs_commit && self.repo.ignores(&self.git_path(&path))) {
                settings.push(SharedSetting { path, text, needs_commit });
            }
        }
        Ok(settings)
    }

    /// The paths of the settings that need a commit.
    pub fn uncommitted_settings(&self) -> Result<Vec<String>> {
        let settings = self.shared_settings()?.into_iter();
        Ok(settings.filter(|setting| setting.needs_commit).map(|setting| setting.path).collect())
    }
}
