//! Committing files.
//!
//! A commit on HEAD changes four things, in this order: objects, work tree, index, ref. The ref
//! comes last so that HEAD never has a file that the index or the work tree lacks. Wherever a kill
//! lands, the user's next `git commit`, even with `-a`, cannot delete what was committed, and the
//! journal lets the next run take back what was not.

use super::{
    NewFile,
    error::{Cause, Result},
    index::staged,
    journal::FileChange,
    objects::ensure_valid_path,
    oid::Oid,
    refs::RefMove,
    repo::Repo,
};

impl Repo {
    /// Commits `files` on top of HEAD and puts them in the index and the work tree. All other staged
    /// and unstaged work stays as it is. No hooks and no filters run.
    ///
    /// If HEAD has the files already, no commit is made, but the index and work tree are still put
    /// right. On return the commit is on disk.
    pub fn commit_on_head(&self, files: &[NewFile], message: &str) -> Result<Oid> {
        let _writing = self.lock_for_writing()?;
        files.iter().try_for_each(|file| ensure_valid_path(&file.path))?;
        let index = self.ensure_can_commit_files(files.iter().map(|file| file.path.as_str()))?;
        let changes: Vec<_> =
            files.iter().map(|file| self.change_for(file, &index)).collect::<Result<_>>()?;
        self.sync_objects(changes.iter().filter_map(|change| change.in_work_tree))?;

        let (name, from) = (self.head_ref()?, self.head()?);
        let to = self.write_commit(from, files, message)?;
        let step = RefMove { name: &name, from, to, is_head: true, message };

        let blobs: Vec<_> = changes.iter().map(|change| (change.new, change.in_work_tree)).collect();
        let locked = [self.gix.index_path()].into_iter().chain(self.ref_files(&step)).collect();
        self.journaled(locked, changes, |locked| {
            let mut written = Vec::new();
            for (file, _) in files.iter().zip(&blobs).filter(|(_, (new, old))| Some(*new) != *old) {
                self.write_work_file(&file.path, &file.bytes)?;
                written.push(self.on_disk(&file.path));
            }
            let edits = files
                .iter()
                .zip(&blobs)
                .map(|(file, &(new, _))| (file.path.as_str(), Some((new, self.stat(&file.path)))))
                .collect();
            self.disk.sync(self.work_dir(), &written)?;
            let index = self.prepare_index(edits)?;
            self.swap_ref(&step, locked, || index.install())
        })?;
        Ok(to)
    }

    /// Commits `files` on the tip of a ref that is not checked out, or starts it with no parent.
    /// If the tip has the files already, no commit is made.
    pub fn commit_on_ref(&self, full_name: &str, files: &[NewFile], message: &str) -> Result<Oid> {
        let _writing = self.lock_for_writing()?;
        self.ensure_not_checked_out(full_name)?;
        let tip = self.reference(full_name)?;
        let commit = self.write_commit(tip, files, message)?;
        self.move_ref(full_name, tip, commit, message)?;
        Ok(commit)
    }

    /// Notes what `file` will replace, and keeps the old content as a blob in case it must be put back.
    fn change_for(&self, file: &NewFile, index: &gix::index::State) -> Result<FileChange> {
        let inside = format!("{}/", file.path);
        if index.prefixed_entries(inside.as_str().into()).is_some_and(|entries| !entries.is_empty()) {
            return Err(Cause::in_the_way(&file.path, "a directory"));
        }
        Ok(FileChange {
            path: file.path.clone(),
            new: self.blob_id(&file.bytes)?,
            in_work_tree: self.read_work_file(&file.path)?.map(|old| self.write_blob(&old)).transpose()?,
            in_index: staged(index, &file.path),
        })
    }
}
