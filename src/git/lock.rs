//! The lock that keeps two runs out of one repository.

use std::{
    fs::{File, TryLockError},
    path::PathBuf,
};

use super::{
    error::{Cause, IoResult, Result},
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
}
