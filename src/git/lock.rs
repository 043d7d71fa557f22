//! Two kinds of lock: byline's own, which die with the process, and git's, which are files that a
//! kill leaves behind.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use super::{
    disk,
    error::{Cause, IoResult, Result},
    repo::Repo,
};

/// The content of each git lock file that byline takes. No lock of git's own ever holds it.
const MARK: &[u8] = b"Locked by byline. If byline was killed, run it again and it will remove this file.\n";

/// An editor's background `git status` holds the index for a moment, so a lock gets a second to clear.
const ATTEMPTS: u32 = 50;
const PAUSE: Duration = Duration::from_millis(20);

/// A lock that is held until it is dropped or the process dies.
#[derive(Debug)]
#[must_use = "dropping the lock releases it"]
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Repo {
    /// Takes the lock that lets one byline run at a time, across all linked worktrees, and cleans up
    /// after a run that was killed inside a commit.
    pub fn lock(&self) -> Result<Lock> {
        let path = self.own_file("lock");
        let file = open(&path)?;
        let lock = match file.try_lock() {
            Ok(()) => Lock(file),
            Err(TryLockError::WouldBlock) => return Err(Cause::BylineIsBusy.into()),
            Err(TryLockError::Error(error)) => return Err(error).at(&path),
        };
        drop(self.lock_for_writing()?);
        Ok(lock)
    }

    /// Waits for sole use of the journal and the scratch files, then recovers from any earlier kill.
    pub fn lock_for_writing(&self) -> Result<Lock> {
        let path = self.own_file("writing");
        let file = open(&path)?;
        file.lock().at(&path)?;
        let lock = Lock(file);
        self.recover()?;
        Ok(lock)
    }

    /// A file in byline's corner of the git directory.
    pub fn own_file(&self, name: &str) -> PathBuf {
        self.common_dir().join("byline").join(name)
    }

    /// Locks each of `files` the way git does, by creating `FILE.lock`. The caller holds the writing lock.
    pub fn lock_git_files(&self, files: &[PathBuf]) -> Result<GitLocks> {
        let mark = self.own_file("mark");
        if !is_ours(&mark) {
            self.disk.write(&mark, MARK)?;
        }
        let mut locks = GitLocks(Vec::new());
        for file in files {
            // A power cut can bring a lock back without its journal.
            remove_abandoned(file)?;
            let lock = lock_path(file);
            disk::create_parent(&lock)?;
            wait_for(&lock, || match create_marked(&mark, &lock) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                created => created.map(|()| true).at(&lock),
            })?;
            locks.0.push(lock);
        }
        Ok(locks)
    }
}

/// Git lock files, removed on drop.
pub struct GitLocks(Vec<PathBuf>);

impl Drop for GitLocks {
    fn drop(&mut self) {
        for lock in self.0.iter().filter(|lock| is_ours(lock)) {
            let _ = fs::remove_file(lock);
        }
    }
}

/// Removes the lock on `file` if byline left it there.
pub fn remove_abandoned(file: &Path) -> Result<()> {
    let lock = lock_path(file);
    if is_ours(&lock) { disk::remove(&lock) } else { Ok(()) }
}

/// Fails if some other program holds the lock on `file`.
pub fn ensure_free(file: &Path) -> Result<()> {
    let lock = lock_path(file);
    wait_for(&lock, || Ok(!lock.exists() || is_ours(&lock)))
}

fn wait_for(lock: &Path, mut attempt: impl FnMut() -> Result<bool>) -> Result<()> {
    for _ in 0..ATTEMPTS {
        if attempt()? {
            return Ok(());
        }
        thread::sleep(PAUSE);
    }
    Err(Cause::GitIsBusy(lock.into()).into())
}

/// A hard link appears together with its content, so no kill can leave a lock that is not
/// recognisably ours. File systems without links get the next best thing.
fn create_marked(mark: &Path, lock: &Path) -> io::Result<()> {
    fs::hard_link(mark, lock).or_else(|_| File::create_new(lock)?.write_all(MARK))
}

fn is_ours(lock: &Path) -> bool {
    fs::read(lock).is_ok_and(|content| content == MARK)
}

fn lock_path(file: &Path) -> PathBuf {
    file.with_added_extension("lock")
}

fn open(path: &Path) -> Result<File> {
    disk::create_parent(path)?;
    File::options().write(true).create(true).truncate(false).open(path).at(path)
}
