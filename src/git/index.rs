//! Reading the index, and having git update it and the work tree.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use gix::index::{
    self,
    entry::{Stat, stat},
};

use super::{
    FileChange,
    command::run,
    error::{Cause, GixResult, IoResult, Result},
    oid::Oid,
    repo::Repo,
};

/// An editor's background `git status` holds the index for a moment, so a lock gets a second to clear.
const ATTEMPTS: u32 = 50;
const PAUSE: Duration = Duration::from_millis(20);

/// The index as it was when it was read.
pub struct GitIndex<'r> {
    repo: &'r Repo,
    pub(super) file: Arc<index::File>,
}

/// The index as it was last parsed.
pub struct CachedIndex {
    modified_and_length: Option<(SystemTime, u64)>,
    file: Arc<index::File>,
}

impl GitIndex<'_> {
    /// `None` for a file that git does not track, or has only been told of by `git add -N`.
    pub fn staged(&self, path: &str) -> Option<Oid> {
        let entry = self.file.entry_by_path(path.into())?;
        (!entry.flags.contains(index::entry::Flags::INTENT_TO_ADD)).then_some(Oid(entry.id))
    }

    /// The blob id of the file in the work tree, without reading it where the index vouches for it.
    pub fn work_tree_id(&self, path: &str) -> Result<Oid> {
        let (file, options) =
            (self.repo.on_disk(path), stat::Options { use_nsec: true, ..Default::default() });
        let metadata = index::fs::Metadata::from_path_no_follow(&file).at(&file)?;
        let is_current = |entry: &&index::Entry| {
            Stat::from_fs(&metadata).is_ok_and(|now| entry.stat.matches(&now, options))
                && !entry.stat.is_racy(self.file.timestamp(), options)
        };
        match self.file.entry_by_path(path.into()).filter(is_current) {
            Some(entry) => Ok(Oid(entry.id)),
            // The index has what the filter makes of the file, such as a pointer of Git LFS.
            None if self.repo.filter_of(path)?.is_some() => {
                self.repo.run("hash-object", &["--", path])?.trim().parse()
            }
            None => self.repo.blob_id(&fs::read(&file).at(&file)?),
        }
    }
}

impl Repo {
    /// Parses it again only if its file has changed, or if byline has run git since.
    pub fn index(&self) -> Result<GitIndex<'_>> {
        let path = self.index_path();
        let state = path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        let file = match self.parsed_index.take() {
            Some(cached) if cached.modified_and_length == state => cached.file,
            _ => index::File::at_or_default(path, self.gix.object_hash(), false, Default::default())
                .git()?
                .into(),
        };
        self.parsed_index.set(Some(CachedIndex { modified_and_length: state, file: Arc::clone(&file) }));
        Ok(GitIndex { repo: self, file })
    }

    /// In a hook of `git commit`, the index that the commit is made from.
    pub fn index_path(&self) -> PathBuf {
        self.hook_index.clone().unwrap_or_else(|| self.gix.git_dir().join("index"))
    }

    /// The tracked files that have staged or unstaged changes.
    pub fn modified_files(&self) -> Result<HashSet<String>> {
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", self.index_path()).env("GIT_OPTIONAL_LOCKS", "0");
        let args = ["--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules"];
        Ok(run(git, "status", &args, "")?
            .split('\0')
            .filter_map(|row| Some(row.get(3..)?.to_owned()))
            .collect())
    }

    /// As `git add` does. A file that is gone leaves the index.
    pub fn stage(&self, paths: &[String]) -> Result<Vec<FileChange>> {
        let input: String = paths.iter().map(|path| format!("{path}\0")).collect();
        self.run_on_index("update-index", &["--add", "--remove", "-z", "--stdin"], &input)?;
        let index = self.index()?;
        Ok(paths.iter().map(|path| FileChange { path: path.clone(), blob: index.staged(path) }).collect())
    }

    /// Stores a file of the work tree as `git add` would, and stages nothing.
    pub fn write_file(&self, path: &str) -> Result<FileChange> {
        let blob = self.run("hash-object", &["-w", "--", path])?.trim().parse()?;
        Ok(FileChange { path: path.to_owned(), blob: Some(blob) })
    }

    /// Puts the files that `changes` add into the index and the work tree, whatever was there.
    pub fn check_out(&self, changes: &[FileChange]) -> Result<()> {
        let (index, mut entries, mut paths) = (self.index()?, String::new(), String::new());
        for FileChange { path, blob } in changes {
            if let Some(blob) =
                blob.filter(|&blob| index.staged(path) != Some(blob) || !self.on_disk(path).exists())
            {
                entries += &format!("100644 {blob}\t{path}\0");
                paths += &format!("{path}\0");
            }
        }
        if !paths.is_empty() {
            self.run_on_index("update-index", &["-z", "--index-info"], &entries)?;
            self.run_on_index("checkout-index", &["--force", "--index", "-z", "--stdin"], &paths)?;
        }
        Ok(())
    }

    pub fn run_on_index(&self, command: &str, args: &[&str], input: &str) -> Result<()> {
        // `git commit PATH` commits from one index, and then puts a second one in place.
        let is_partial =
            self.hook_index.as_ref().is_some_and(|index| index.to_string_lossy().contains("next-index"));
        let second = is_partial.then(|| self.gix.git_dir().join("index.lock"));
        for index in [self.index_path()].into_iter().chain(second) {
            let attempt = || {
                wait_for_lock(&index)?;
                let mut git = self.git_to_completion();
                // `update-index` crashes on a path in a folder that a sparse index has folded.
                git.env("GIT_INDEX_FILE", &index).args(["-c", "index.sparse=false"]);
                run(git, command, args, input)
            };
            // Another git may have taken the lock in between.
            attempt().or_else(|error| if error.is_failure_of_git() { attempt() } else { Err(error) })?;
        }
        Ok(())
    }
}

/// Fails if some other program goes on holding the lock on `index`.
pub(crate) fn wait_for_lock(index: &Path) -> Result<()> {
    let lock = index.with_added_extension("lock");
    for _ in 0..ATTEMPTS {
        if !lock.exists() {
            return Ok(());
        }
        thread::sleep(PAUSE);
    }
    Err(Cause::GitIsBusy(lock).into())
}
