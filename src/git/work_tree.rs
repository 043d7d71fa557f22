//! Reading and writing files in the work tree, never through a symbolic link.

use std::{fs, path::PathBuf};

use gix::objs::tree::EntryKind;

use super::{
    checks::parents,
    disk::{self, Disk},
    error::{Cause, IoResult, Result},
    objects::noun,
    repo::Repo,
};

impl Repo {
    pub fn on_disk(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.work_dir().into(), |dir: PathBuf, name| dir.join(name))
    }

    /// Fails if something other than `expected` is at `path`. Nothing at all is fine.
    pub fn ensure_on_disk_is(&self, path: &str, expected: EntryKind) -> Result<()> {
        let file = self.on_disk(path);
        let found = match file.symlink_metadata().if_present(&file)? {
            None => return Ok(()),
            Some(found) if found.is_symlink() => EntryKind::Link,
            Some(found) if !found.is_dir() => EntryKind::Blob,
            Some(_) if file.join(".git").exists() => EntryKind::Commit,
            Some(_) => EntryKind::Tree,
        };
        if found == expected { Ok(()) } else { Err(Cause::in_the_way(path, noun(found))) }
    }

    pub fn read_work_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        parents(path).try_for_each(|dir| self.ensure_on_disk_is(dir, EntryKind::Tree))?;
        self.ensure_on_disk_is(path, EntryKind::Blob)?;
        disk::read(&self.on_disk(path))
    }

    /// Replaces a file in one step, keeping its permissions. The caller has read it, which checks
    /// the path, and syncs afterwards.
    pub fn write_work_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let (file, draft) = (self.on_disk(path), self.draft_of(path));
        disk::create_parent(&file)?;
        Disk::Volatile.write(&draft, bytes)?;
        if let Ok(old) = file.metadata() {
            fs::set_permissions(&draft, old.permissions()).at(&draft)?;
        }
        disk::rename(&draft, &file)
    }

    /// Removes what an unfinished write to `path` left: its draft and any empty directories.
    pub fn tidy_around(&self, path: &str) -> Result<()> {
        disk::remove(&self.draft_of(path))?;
        for dir in parents(path).rev() {
            // Only an empty directory can be removed.
            let _ = fs::remove_dir(self.on_disk(dir));
        }
        Ok(())
    }

    /// The name is fixed so that recovery can find it.
    fn draft_of(&self, path: &str) -> PathBuf {
        self.on_disk(path).with_file_name(".byline-draft")
    }
}
