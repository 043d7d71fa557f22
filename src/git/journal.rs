//! The note that lets the next run clean up after a commit that failed or was killed.

use std::{collections::HashMap, path::PathBuf};

use gix::index::entry::Stat;
use serde::{Deserialize, Serialize};

use super::{
    disk,
    error::{GixResult, IoResult, Result},
    index::{Edits, staged},
    lock,
    oid::Oid,
    repo::Repo,
};

const JOURNAL: &str = "journal.json";

#[derive(Deserialize, Serialize)]
struct Journal {
    /// The next run may start in another linked worktree.
    git_dir: PathBuf,
    /// The files whose git locks may be held.
    locked: Vec<PathBuf>,
    files: Vec<FileChange>,
}

/// The blob that a path is about to hold, and the ones that it held before.
#[derive(Deserialize, Serialize)]
pub struct FileChange {
    pub path: String,
    pub new: Oid,
    pub in_work_tree: Option<Oid>,
    pub in_index: Option<Oid>,
}

impl Repo {
    /// Runs `write`, which may lock `locked` and change `files`. If it fails, or dies, whatever it
    /// did not commit is taken back. The caller holds the writing lock.
    pub fn journaled(
        &self,
        locked: Vec<PathBuf>,
        files: Vec<FileChange>,
        write: impl FnOnce(&[PathBuf]) -> Result<()>,
    ) -> Result<()> {
        // Relative paths stay right when the repository is moved.
        let relative =
            |path: &std::path::Path| path.strip_prefix(self.common_dir()).unwrap_or(path).to_owned();
        let journal = Journal {
            git_dir: relative(self.gix.git_dir()),
            locked: locked.iter().map(|file| relative(file)).collect(),
            files,
        };
        let path = self.own_file(JOURNAL);
        self.disk.write(&path, &serde_json::to_vec(&journal).map_err(std::io::Error::from).at(&path)?)?;
        self.disk.sync(self.common_dir(), std::slice::from_ref(&path))?;

        if let Err(error) = write(&locked) {
            // If this fails too, the journal stays and the next run tries again.
            let _ = self.recover();
            return Err(error);
        }
        disk::remove(&path)
    }

    /// Acts on a journal that was left behind. Safe to interrupt and repeat.
    pub fn recover(&self) -> Result<()> {
        let path = self.own_file(JOURNAL);
        let Some(bytes) = disk::read(&path)? else { return Ok(()) };
        // A journal that does not parse was cut short, before anything else was touched.
        if let Ok(journal) = serde_json::from_slice::<Journal>(&bytes) {
            for file in &journal.locked {
                lock::remove_abandoned(&self.common_dir().join(file))?;
            }
            let git_dir = self.common_dir().join(&journal.git_dir);
            if git_dir == self.gix.git_dir() {
                self.take_back(&journal.files)?;
            } else if git_dir.exists() {
                let worktree = gix::open(git_dir).git()?;
                if worktree.workdir().is_some_and(|dir| dir.exists()) {
                    Self::new(worktree)?.take_back(&journal.files)?;
                }
            }
        }
        disk::remove(&path)
    }

    /// Restores each file and index entry that never reached HEAD, unless it has been changed since.
    fn take_back(&self, files: &[FileChange]) -> Result<()> {
        let index = self.read_index()?;
        let mut listings = HashMap::new();
        let mut edits = Edits::new();
        for file in files {
            let (dir, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
            if !listings.contains_key(dir) {
                listings.insert(dir, self.listing_in_head(dir)?);
            }
            let is_committed = listings[dir].get(name) == Some(&file.new);
            self.take_back_work_file(file, is_committed)?;
            if !is_committed && staged(&index, &file.path) == Some(file.new) {
                edits.insert(&file.path, file.in_index.map(|id| (id, Stat::default())));
            }
        }
        if edits.is_empty() {
            return Ok(());
        }
        let prepared = self.prepare_index(edits)?;
        let _locks = self.lock_git_files(&[self.gix.index_path()])?;
        prepared.install()
    }

    fn take_back_work_file(&self, file: &FileChange, is_committed: bool) -> Result<()> {
        // What cannot be read as a plain file is not the one that byline wrote.
        let Ok(content) = self.read_work_file(&file.path) else { return Ok(()) };
        if !is_committed && content.map(|bytes| self.blob_id(&bytes)).transpose()? == Some(file.new) {
            match file.in_work_tree {
                None => disk::remove(&self.on_disk(&file.path))?,
                // `git gc` may have pruned the old content by now.
                Some(old) if self.gix.has_object(old.0) => {
                    self.write_work_file(&file.path, &self.blob(old)?)?
                }
                Some(_) => {}
            }
        }
        self.tidy_around(&file.path)
    }

    fn listing_in_head(&self, dir: &str) -> Result<HashMap<String, Oid>> {
        let Some(head) = self.head()? else { return Ok(HashMap::new()) };
        match self.entry_at(head, dir)? {
            Some(id) if self.try_object(id)?.is_none_or(|object| object.kind.is_tree()) => {
                Ok(self.entries(id)?.into_iter().map(|entry| (entry.name, entry.id)).collect())
            }
            _ => Ok(HashMap::new()),
        }
    }
}
