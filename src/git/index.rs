//! Changing some entries of git's index and leaving the others as they are.

use std::{collections::BTreeMap, path::PathBuf};

use gix::{
    bstr::ByteSlice,
    index::{
        self,
        entry::{Flags, Mode, Stat, stat},
    },
};

use super::{
    disk,
    error::{GixResult, Result},
    oid::Oid,
    repo::Repo,
};

/// What to stage at each path; `None` removes the entry.
pub type Edits<'a> = BTreeMap<&'a str, Option<(Oid, Stat)>>;

/// A new index, written and synced, that waits for the lock.
pub struct PreparedIndex<'a> {
    repo: &'a Repo,
    edits: Edits<'a>,
    based_on: Option<Vec<u8>>,
    file: PathBuf,
}

impl PreparedIndex<'_> {
    /// Replaces the index. The caller holds `index.lock`.
    pub fn install(self) -> Result<()> {
        let path = self.repo.gix.index_path();
        if disk::read(&path)? != self.based_on {
            // Someone staged something before the lock was taken.
            self.repo.prepare_index(self.edits)?;
        }
        disk::rename(&self.file, &path)
    }
}

impl Repo {
    pub fn read_index(&self) -> Result<index::File> {
        let path = self.gix.index_path();
        if path.exists() {
            self.gix.open_index().git()
        } else {
            Ok(index::File::from_state(index::State::new(self.gix.object_hash()), path))
        }
    }

    /// The file's present size and times. Without them git compares its content, which is only slower.
    pub fn stat(&self, path: &str) -> Stat {
        let metadata = index::fs::Metadata::from_path_no_follow(&self.on_disk(path));
        metadata.ok().and_then(|metadata| Stat::from_fs(&metadata).ok()).unwrap_or_default()
    }

    pub fn prepare_index<'a>(&'a self, edits: Edits<'a>) -> Result<PreparedIndex<'a>> {
        let based_on = disk::read(&self.gix.index_path())?;
        let mut index = self.read_index()?;
        distrust_racy_entries(&mut index);
        apply(&mut index, &edits);

        let mut bytes = Vec::new();
        index.write_to(&mut bytes, index::write::Options::default()).git()?;
        let file = self.own_file("index.new");
        self.disk.write(&file, &bytes)?;
        Ok(PreparedIndex { repo: self, edits, based_on, file })
    }
}

pub fn staged(index: &index::State, path: &str) -> Option<Oid> {
    index.entry_by_path(path.into()).map(|entry| Oid(entry.id))
}

/// Git rereads a file that is as new as the index, since an edit may not have changed its size or
/// time. A newer index would hide such an edit, unless the recorded size is made to differ.
fn distrust_racy_entries(index: &mut index::State) {
    let written = index.timestamp();
    let whole_seconds = stat::Options { use_nsec: false, ..stat::Options::default() };
    for entry in index.entries_mut().iter_mut().filter(|entry| entry.stat.is_racy(written, whole_seconds)) {
        entry.stat.size = 0;
    }
}

fn apply(index: &mut index::State, edits: &Edits<'_>) {
    let mode_of = |path: &str| match index.entry_by_path(path.into()) {
        Some(entry) if entry.mode == Mode::FILE_EXECUTABLE => Mode::FILE_EXECUTABLE,
        _ => Mode::FILE,
    };
    let added: Vec<_> =
        edits.iter().filter_map(|(&path, &edit)| Some((path, edit?, mode_of(path)))).collect();
    index.remove_entries(|_, path, _| path.to_str().is_ok_and(|path| edits.contains_key(path)));
    for (path, (id, stat), mode) in added {
        index.dangerously_push_entry(stat, id.0, Flags::empty(), mode, path.into());
    }
    index.sort_entries();
    // Git would build its next commit from these cached trees, which lack the new entries.
    index.remove_tree();
}
