//! byline's corner of the git directory, and the lock in it.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use gix::config::tree::Core;

use super::{
    error::{Cause, GixResult, IoResult, Result},
    repo::Repo,
};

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
    /// Takes the lock that lets one byline run at a time, across all linked worktrees.
    pub fn lock(&self) -> Result<Lock> {
        let path = self.lock_file();
        let file = self.create_own_file(&path)?;
        match file.try_lock() {
            Ok(()) => self.forget_refs(),
            Err(TryLockError::WouldBlock) => return Err(Cause::BylineIsBusy.into()),
            Err(TryLockError::Error(error)) => return Err(error).at(&path),
        }
        Ok(Lock(file))
    }

    /// Whether some byline holds the lock. Asking makes no file.
    pub fn is_locked(&self) -> bool {
        self.forget_refs();
        let Ok(file) = File::open(self.lock_file()) else { return false };
        matches!(file.try_lock_shared().map(|()| Lock(file)), Err(TryLockError::WouldBlock))
    }

    fn lock_file(&self) -> PathBuf {
        self.common_dir().join("byline/lock")
    }

    /// Keeps `bytes` for this worktree alone. No fetch or clone carries them along.
    pub fn remember(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.remembered_file(name);
        self.create_own_file(&path)?;
        fs::write(&path, bytes).at(&path)
    }

    pub fn remembered(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.remembered_file(name)).ok()
    }

    fn remembered_file(&self, name: &str) -> PathBuf {
        self.gix.git_dir().join("byline/remembered").join(name)
    }

    /// With the permissions that `core.sharedRepository` asks for.
    fn create_own_file(&self, path: &Path) -> Result<File> {
        let policy = self.setting("core.sharedRepository").unwrap_or_else(|| "umask".to_owned());
        let policy = Core::SHARED_REPOSITORY.try_into_shared_repository(Some(policy.as_str())).git()?;
        let folder = path.parent().unwrap_or(path);
        gix_fs::dir::create::all(folder, Default::default(), policy).at(folder)?;
        let is_new = !path.exists();
        let file = File::options().write(true).create(true).truncate(false).open(path).at(path)?;
        if is_new {
            gix_fs::set_shared_repository_permissions(path, policy).at(path)?;
        }
        Ok(file)
    }
}
