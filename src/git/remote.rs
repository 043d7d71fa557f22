//! Fetching and pushing, through the user's own `git` so that their credentials and proxies apply.

use std::{
    hash::{BuildHasher, RandomState},
    process::Command,
};

use super::{
    FileChange,
    command::{run, without_credentials},
    error::{Cause, Result},
    oid::Oid,
    refs::ensure_valid_name,
    repo::Repo,
};

const PLAIN_PUSH: [&str; 4] = ["--porcelain", "--no-verify", "--no-follow-tags", "--no-recurse-submodules"];

/// How a push ended, short of an error.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use]
pub enum Pushed {
    /// The remote branch and its tracking ref hold this commit.
    Done(Oid),
    /// The remote branch has moved, or was created, meanwhile.
    Outrun,
}

/// A branch on a remote, under names that are safe to hand to git.
struct RemoteBranch<'a> {
    remote: &'a str,
    theirs: String,
    tracking: String,
}

impl<'a> RemoteBranch<'a> {
    fn new(remote: &'a str, branch: &str) -> Result<Self> {
        ensure_valid_remote(remote)?;
        let theirs = format!("refs/heads/{branch}");
        ensure_valid_name(&theirs).map_err(|_| Cause::invalid("branch name", branch))?;
        Ok(Self { remote, theirs, tracking: format!("refs/remotes/{remote}/{branch}") })
    }
}

impl Repo {
    /// Brings `refs/remotes/REMOTE/BRANCH` up to date, with all the files of its tip. If the remote
    /// has no such branch, removes that ref and returns `None`.
    pub fn fetch_branch(&self, remote: &str, branch: &str) -> Result<Option<Oid>> {
        let branch = RemoteBranch::new(remote, branch)?;
        let known = self.reference(&branch.tracking)?;
        let Some(tip) = self.remote_tip(&branch)? else {
            self.move_ref(&branch.tracking, known, None, "update from the remote")?;
            return Ok(None);
        };
        if known != Some(tip) {
            fetch(self.git(), remote, &[], &[tip])?;
        }
        if self.is_partial() {
            self.fetch_files_of(remote, tip)?;
        }
        self.track(&branch, tip)?;
        Ok(Some(tip))
    }

    /// Commits `files` on `parent`, or with no parent, and pushes that commit without force.
    pub fn push_files(
        &self,
        remote: &str,
        name: &str,
        parent: Option<Oid>,
        files: &[FileChange],
        message: &str,
    ) -> Result<Pushed> {
        let branch = RemoteBranch::new(remote, name)?;
        // Twin jobs could otherwise make the very same commit, and each take the other's push for its own.
        let nonce = RandomState::new().hash_one(());
        let commit =
            self.write_commit(parent, parent, files, &format!("{message}\nByline-Push: {nonce:016x}"))?;
        let refspec = format!("{commit}:{}", branch.theirs);
        let args = [&PLAIN_PUSH[..], &["--", remote, &refspec]].concat();
        let Err(error) = self.run("push", &args) else {
            return self.track(&branch, commit).map(|()| Pushed::Done(commit));
        };
        // Servers word a lost race in many ways, and a push can land though its answer is lost. So look at
        // the branch and not at the message.
        match self.fetch_branch(remote, name) {
            Ok(tip) if tip == parent => Err(error),
            Ok(Some(tip)) if self.is_ancestor(commit, tip) => Ok(Pushed::Done(commit)),
            Ok(_) => Ok(Pushed::Outrun),
            Err(_) => Err(error),
        }
    }

    /// Commits `files` on `parent`, and forces the remote's branch there if it is still at `tip`.
    pub fn replace_branch(
        &self,
        remote: &str,
        branch: &str,
        tip: Option<Oid>,
        parent: Oid,
        files: &[FileChange],
        message: &str,
    ) -> Result<Oid> {
        let RemoteBranch { theirs, .. } = RemoteBranch::new(remote, branch)?;
        let commit = self.write_commit(Some(parent), Some(parent), files, message)?;
        let lease =
            format!("--force-with-lease={theirs}:{}", tip.map(|tip| tip.to_string()).unwrap_or_default());
        let refspec = format!("{commit}:{theirs}");
        self.run("push", &[&PLAIN_PUSH[..], &[&lease, "--", remote, &refspec]].concat())?;
        Ok(commit)
    }

    /// Returns whether there is more history to look at now. Failing is safe, since less then counts as known.
    pub fn deepen_if_possible(&self) -> bool {
        self.is_shallow() && self.default_remote().is_some_and(|remote| self.deepen(&remote).is_ok())
    }

    /// Fetches the history that a shallow clone lacks.
    pub fn deepen(&self, remote: &str) -> Result<()> {
        ensure_valid_remote(remote)?;
        let boundary = self.shallow_boundary()?;
        if boundary.is_empty() {
            return Ok(());
        }
        self.history.take();
        // HEAD may be a local commit, but the boundary came from the remote. A server that refuses
        // requests by id is asked for the configured branches.
        fetch(self.git(), remote, &["--unshallow"], &boundary)
            .or_else(|_| fetch(self.git(), remote, &["--unshallow"], &[]))
    }

    /// Fetches one commit and its history, without moving any ref.
    pub fn fetch_commit(&self, remote: &str, commit: Oid) -> Result<()> {
        ensure_valid_remote(remote)?;
        fetch(self.git(), remote, &[], &[commit])
    }

    /// Fetches the heads of the newest pull requests, which forges keep after a merge, without moving any ref.
    pub fn fetch_pull_requests(&self, remote: &str) -> Result<Vec<Oid>> {
        const MOST: usize = 200;
        ensure_valid_remote(remote)?;
        let listing =
            self.run("ls-remote", &["--", remote, "refs/pull/*/head", "refs/merge-requests/*/head"])?;
        let numbered = |line: &str| {
            let (id, name) = line.split_once('\t')?;
            Some((name.split('/').nth(2)?.parse::<u64>().ok()?, id.parse::<Oid>().ok()?))
        };
        let mut heads: Vec<_> = listing.lines().filter_map(numbered).collect();
        heads.sort_unstable();
        let heads: Vec<_> = heads.into_iter().rev().take(MOST).map(|(_, head)| head).collect();
        let lacking: Vec<_> = heads.iter().copied().filter(|&head| !self.has_commit(head)).collect();
        if !lacking.is_empty() {
            fetch(self.git(), remote, &[], &lacking)?;
        }
        Ok(heads)
    }

    /// The commit that `revision` names. A full id need not be in this clone yet.
    pub fn commit_named(&self, revision: &str) -> Result<Oid> {
        revision.parse().or_else(|_| {
            let args = ["--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")];
            self.run("rev-parse", &args).map_err(|_| Cause::invalid("commit", revision))?.trim().parse()
        })
    }

    /// Whether a plain `git fetch` brings every branch of `remote`, unlike in a single-branch clone.
    pub fn fetches_all_branches(&self, remote: &str) -> bool {
        self.setting(&format!("remote.{remote}.fetch")).is_none_or(|refspec| refspec.contains('*'))
    }

    /// Whether the clone was made with a filter, so that objects may still be on the remote.
    pub fn is_partial(&self) -> bool {
        let config = self.gix.config_snapshot();
        let is_promisor = |remote| config.boolean(format!("remote.{remote}.promisor").as_str()) == Some(true);
        self.setting("extensions.partialClone").is_some()
            || self.gix.remote_names().into_iter().any(is_promisor)
    }

    /// Git fetches a promised object as soon as it is asked about it.
    pub fn fetch_promised(&self, id: Oid) -> Result<()> {
        self.run("cat-file", &["-t", &id.to_string()]).map(drop)
    }

    /// Fetches, in one request, whatever a filter left out of a commit's tree.
    fn fetch_files_of(&self, remote: &str, commit: Oid) -> Result<()> {
        let args = ["--objects", "--no-walk", "--missing=print", &commit.to_string()];
        let listing = self.run("rev-list", &args)?;
        let missing: Vec<Oid> =
            listing.lines().filter_map(|line| line.strip_prefix('?')?.parse().ok()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        // Without this, the remote leaves out what the commits that we have should contain.
        let mut git = self.git();
        git.args(["-c", "fetch.negotiationAlgorithm=noop"]);
        fetch(git, remote, &["--no-filter"], &missing)
    }

    fn is_ancestor(&self, commit: Oid, of: Oid) -> bool {
        self.run("merge-base", &["--is-ancestor", &commit.to_string(), &of.to_string()]).is_ok()
    }

    fn remote_tip(&self, branch: &RemoteBranch<'_>) -> Result<Option<Oid>> {
        let listing = self.run("ls-remote", &["--", branch.remote, &branch.theirs])?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        refs.find(|(_, name)| *name == branch.theirs).map(|(id, _)| id.parse()).transpose()
    }

    fn track(&self, branch: &RemoteBranch<'_>, tip: Oid) -> Result<()> {
        self.move_ref(
            &branch.tracking,
            self.reference(&branch.tracking)?,
            Some(tip),
            "update from the remote",
        )
    }
}

/// Fetches by id, so that git moves no ref and a kill leaves no ref locked.
fn fetch(git: Command, remote: &str, options: &[&str], ids: &[Oid]) -> Result<()> {
    let only_objects = ["--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];
    let args = [&only_objects, options, &["--quiet", "--stdin", "--", remote]].concat();
    run(git, "fetch", &args, &ids.iter().map(|id| format!("{id}\n")).collect::<String>()).map(drop)
}

fn ensure_valid_remote(remote: &str) -> Result<()> {
    if remote.starts_with('-') || ensure_valid_name(&format!("refs/remotes/{remote}/HEAD")).is_err() {
        return Err(Cause::invalid("remote name", &without_credentials(remote)));
    }
    Ok(())
}
