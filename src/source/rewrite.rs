//! Changing a user's file, only while it still holds the text that the change was worked out from.

use std::{fs, path::Path};

use super::{
    Workspace,
    files::read_bytes,
    project::{Project, write_atomically},
    spelling::spelt_like,
};
use crate::{Error, Problem, Result, git::NewFile};

/// A file's text before and after. Both have LF line ends.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub path: String,
    /// Empty for a file that does not exist.
    pub old: String,
    pub new: String,
}

impl Project {
    pub fn rewrite(&self, path: &str, old: &str, new: &str) -> Result<(), Problem> {
        let failed = |cause: String| {
            Problem::error("file", format!("cannot write the file: {cause}"), "Check its permissions.")
                .in_file(path)
        };
        self.ensure_unchanged(path, old)?;
        let file = self.contained(path).map_err(|error| failed(error.message))?;
        let written =
            read_bytes(&file).and_then(|original| write_atomically(&file, &spelt_like(&original, new)));
        written.map_err(|cause| failed(cause.to_string()))
    }

    /// Removes a file that byline has just made.
    pub fn discard(&self, Replacement { path, new, .. }: &Replacement) -> Result<()> {
        self.ensure_unchanged(path, new)?;
        fs::remove_file(self.contained(path)?).map_err(|cause| Error::io("remove", Path::new(path), &cause))
    }

    fn ensure_unchanged(&self, path: &str, old: &str) -> Result<(), Problem> {
        let now = if self.exists(path) { self.read(path)? } else { String::new() };
        if now == old {
            return Ok(());
        }
        Err(Problem::error(
            "file",
            "the file was edited while byline was working on it",
            "Run the command again.",
        )
        .in_file(path))
    }
}

impl Workspace {
    /// Commits each path's new text in place of its old, and nothing else.
    pub fn commit_rewrites(&self, rewrites: &[Replacement], message: &str) -> Result<()> {
        let mut committed = self.files_at_head()?;
        let mut files = Vec::new();
        for Replacement { path, old, new } in rewrites {
            self.project.ensure_unchanged(path, old)?;
            // As git has it, which under `core.autocrlf` is not as the work tree has it.
            let original =
                committed.blob(path)?.map(|blob| self.repo.blob(blob)).transpose()?.unwrap_or_default();
            files.push(NewFile { path: self.project.repo_path(path), bytes: spelt_like(&original, new) });
        }
        if !files.is_empty() {
            self.repo.commit_on_head(&files, message)?;
        }
        Ok(())
    }
}
