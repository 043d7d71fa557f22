//! The states of a repository in which a commit would do harm.

use std::collections::BTreeSet;

use gix::{bstr::ByteSlice, objs::tree::EntryKind, state::InProgress};

use super::{
    error::{Cause, IoResult, Result},
    index::wait_for_lock,
    objects::{ensure_valid_path, noun},
    oid::Oid,
    repo::Repo,
};

impl Repo {
    /// Fails if [`Repo::commit_on_head`] could not commit files in and below `dir`. Writes nothing.
    pub fn ensure_can_commit(&self, dir: &str) -> Result<()> {
        let dir = dir.trim_end_matches('/');
        let inside = format!("{dir}/");
        if !dir.is_empty() {
            ensure_valid_path(dir)?;
        }
        self.ensure_can_commit_files((!dir.is_empty()).then_some(inside.as_str()))?;
        self.ensure_dir_in_head(dir)
    }

    /// Checks the repository's state and the directories that lead to `paths`.
    pub fn ensure_can_commit_files<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
        if let Some(operation) = self.gix.state() {
            return Err(Cause::InProgress(command_of(&operation)).into());
        }
        wait_for_lock(&self.index_path())?;
        let index = self.index()?.file;
        if let Some(entry) = index.entries().iter().find(|entry| entry.stage_raw() != 0) {
            return Err(Cause::Unmerged(entry.path(&index).to_str_lossy().into_owned()).into());
        }
        for dir in paths.into_iter().flat_map(parents).collect::<BTreeSet<_>>() {
            if let Some(entry) = index.entry_by_path(dir.into()) {
                let kind = entry.mode.to_tree_entry_mode().map_or(EntryKind::Blob, |mode| mode.kind());
                return Err(Cause::in_the_way(dir, noun(kind)));
            }
            self.ensure_plain_dir(dir)?;
        }
        Ok(())
    }

    /// A checkout would replace anything else. Nothing at all is fine.
    fn ensure_plain_dir(&self, path: &str) -> Result<()> {
        let file = self.on_disk(path);
        let found = match file.symlink_metadata().if_present(&file)? {
            Some(found) if found.is_symlink() => EntryKind::Link,
            Some(found) if !found.is_dir() => EntryKind::Blob,
            Some(_) if file.join(".git").exists() => EntryKind::Commit,
            _ => return Ok(()),
        };
        Err(Cause::in_the_way(path, noun(found)))
    }

    /// A file that is deleted but not yet committed is still in the way.
    fn ensure_dir_in_head(&self, dir: &str) -> Result<()> {
        let Some(head) = self.head()? else { return Ok(()) };
        let mut tree = self.entry_at(head, "")?;
        for name in dir.split('/') {
            let Some(id) = tree else { break };
            tree = match self.tree(id)?.entries.iter().find(|entry| entry.filename == name) {
                Some(entry) if !entry.mode.is_tree() => {
                    return Err(Cause::in_the_way(dir, noun(entry.mode.kind())));
                }
                entry => entry.map(|entry| Oid(entry.oid)),
            };
        }
        Ok(())
    }
}

/// `a` and `a/b` for `a/b/c`.
fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn command_of(operation: &InProgress) -> &'static str {
    match operation {
        InProgress::ApplyMailbox => "am",
        InProgress::ApplyMailboxRebase | InProgress::Rebase | InProgress::RebaseInteractive => "rebase",
        InProgress::Bisect => "bisect",
        InProgress::CherryPick | InProgress::CherryPickSequence => "cherry-pick",
        InProgress::Merge => "merge",
        InProgress::Revert | InProgress::RevertSequence => "revert",
    }
}
