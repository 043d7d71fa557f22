//! The states of a repository in which a commit would do harm.

use std::collections::BTreeSet;

use gix::{bstr::ByteSlice, index::entry::Mode, objs::tree::EntryKind, state::InProgress};

use super::{
    error::{Cause, Result},
    lock,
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
        let index = self.ensure_can_commit_files((!dir.is_empty()).then_some(inside.as_str()))?;
        let below = index.prefixed_entries(inside.as_str().into()).unwrap_or_default();
        if below.iter().any(|entry| entry.mode.is_sparse()) {
            return Err(Cause::Sparse(dir.into()).into());
        }
        self.ensure_dir_in_head(dir)
    }

    /// Checks the repository's state and the directories that lead to `paths`. Returns the index.
    pub fn ensure_can_commit_files<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<gix::index::File> {
        self.ensure_readable_refs()?;
        if let Some(operation) = self.gix.state() {
            return Err(Cause::InProgress(command_of(&operation)).into());
        }
        lock::ensure_free(&self.gix.index_path())?;
        let index = self.read_index()?;
        if let Some(entry) = index.entries().iter().find(|entry| entry.stage_raw() != 0) {
            return Err(Cause::Unmerged(entry.path(&index).to_str_lossy().into_owned()).into());
        }
        for dir in paths.into_iter().flat_map(parents).collect::<BTreeSet<_>>() {
            if let Some(entry) = index.entry_by_path(dir.into()) {
                let kind = entry.mode.to_tree_entry_mode().map_or(EntryKind::Blob, |mode| mode.kind());
                return Err(Cause::in_the_way(dir, noun(kind)));
            }
            if index.entry_by_path(format!("{dir}/").as_str().into()).is_some_and(|e| e.mode == Mode::DIR) {
                return Err(Cause::Sparse(dir.into()).into());
            }
            self.ensure_on_disk_is(dir, EntryKind::Tree)?;
        }
        Ok(index)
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
pub fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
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
