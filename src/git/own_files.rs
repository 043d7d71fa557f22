//! The files that byline keeps for itself inside the git directory.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use gix::config::tree::Core;

use super::{
    error::{GixResult, IoResult, Result},
    repo::Repo,
};

impl Repo {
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
    pub(super) fn create_own_file(&self, path: &Path) -> Result<File> {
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
