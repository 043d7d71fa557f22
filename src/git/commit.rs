//! Committing files.
//!
//! A commit on HEAD changes objects, then the index and the work tree, then the ref. So HEAD never has a file that
//! the index lacks, and wherever a kill lands, the user's next `git commit` cannot delete what was committed.

use super::{FileChange, command::run, error::Result, oid::Oid, refs::HEAD, repo::Repo};

impl Repo {
    /// Commits `changes` on HEAD and checks them out. All other staged and unstaged work stays as it is, and no hook
    /// runs. `own` is what an earlier call returned, and is amended as long as nothing else has built on it.
    ///
    /// While `git commit` waits for a hook, moving HEAD would make it fail. The changes then join that commit.
    pub fn commit_on_head(
        &self,
        changes: &[FileChange],
        message: &str,
        own: Option<Oid>,
    ) -> Result<Option<Oid>> {
        self.forget_refs();
        self.ensure_can_commit_files(changes.iter().map(|change| change.path.as_str()))?;
        if self.is_before_a_commit() {
            return self.check_out(changes).map(|()| None);
        }
        let head = self.head()?;
        let parent = match own {
            Some(own) if head == Some(own) && self.has_no_other_ref(own)? => self.parents(own)?.pop(),
            _ => head,
        };
        let commit = self.write_commit(head, parent, changes, message)?;
        self.check_out(changes)?;
        if let Err(error) = self.move_ref(HEAD, head, Some(commit), message) {
            let before = head.map_or_else(|| self.gix.empty_tree().id.to_string(), |head| head.to_string());
            // If this fails too, the files stay staged, which loses nothing.
            let _ = self.run_on_index("read-tree", &["-m", "-u", &commit.to_string(), &before], "");
            return Err(error);
        }
        Ok((parent != Some(commit)).then_some(commit))
    }

    /// Commits `changes` on the tip of a ref that is no branch, or starts it. Returns the old tip and the new.
    pub fn commit_on_ref(
        &self,
        name: &str,
        changes: &[FileChange],
        message: &str,
    ) -> Result<[Option<Oid>; 2]> {
        let tip = self.reference(name)?;
        let commit = Some(self.write_commit(tip, tip, changes, message)?);
        self.move_ref(name, tip, commit, message).map(|()| [tip, commit])
    }

    /// A push leaves a second ref at the commit, and so does a new branch or tag.
    fn has_no_other_ref(&self, commit: Oid) -> Result<bool> {
        let refs = self.references("refs/")?.into_iter().filter(|&target| target == commit).count();
        Ok(refs <= usize::from(self.branch().is_some()))
    }

    /// A hook after the commit is told of the index too, but by then nothing is staged.
    fn is_before_a_commit(&self) -> bool {
        let has_staged = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", self.index_path());
            run(git, "diff-index", &["--cached", "--quiet", HEAD, "--"], "").is_err()
        };
        self.hook_index.is_some() && has_staged()
    }
}
