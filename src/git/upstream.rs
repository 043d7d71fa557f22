//! The current branch, and what a push of it would take to the remote.

use super::{command::run, error::Result, oid::Oid, repo::Repo};

/// Where `git push` takes the current branch.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub remote: String,
    pub branch: String,
}

impl Repo {
    /// `None` without a remote, and on a detached HEAD.
    pub fn push_target(&self) -> Option<Upstream> {
        // A branch that was started from `origin/main` follows it, and is still not to be pushed there.
        let branch = self.branch()?;
        let for_pushes = self
            .setting(&format!("branch.{branch}.pushRemote"))
            .or_else(|| self.setting("remote.pushDefault"));
        Some(Upstream { remote: for_pushes.or_else(|| self.default_remote())?, branch })
    }

    /// The message of each commit that a push would add to the remote's branch, as far as this clone knows.
    /// With `paths`, only of those that change one of them.
    pub fn unpushed(&self, target: &Upstream, paths: &[String]) -> Result<Vec<String>> {
        self.unpushed_matching(target, "top,literal", paths)
    }

    /// Of those that change anything but `paths`.
    pub fn unpushed_beyond(&self, target: &Upstream, paths: &[String]) -> Result<Vec<String>> {
        self.unpushed_matching(target, "top,literal,exclude", paths)
    }

    fn unpushed_matching(
        &self,
        Upstream { remote, branch }: &Upstream,
        magic: &str,
        paths: &[String],
    ) -> Result<Vec<String>> {
        let Some(head) = self.head()? else { return Ok(Vec::new()) };
        let tip = self.reference(&format!("refs/remotes/{remote}/{branch}"))?;
        let known = tip.map_or_else(|| format!("--remotes={remote}"), |tip| tip.to_string());
        let (head, paths) =
            (head.to_string(), Vec::from_iter(paths.iter().map(|path| format!(":({magic}){path}"))));
        let mut args =
            vec!["--no-commit-header", "--format=%B%x00", "--full-history", &head, "--not", &known, "--"];
        args.extend(paths.iter().map(String::as_str));
        let messages = self.run("rev-list", &args)?;
        Ok(messages.split_terminator("\0\n").map(str::to_owned).collect())
    }

    /// Never by force. The user's hooks run, since one may guard against secrets or upload what Git LFS holds.
    pub fn push(&self, Upstream { remote, branch }: &Upstream, commit: Oid) -> Result<()> {
        let refspec = format!("{commit}:refs/heads/{branch}");
        let args = ["--porcelain", "--no-follow-tags", "--no-recurse-submodules", "--", remote, &refspec];
        run(self.git_with_hooks(), "push", &args, "")?;
        // A clone of one branch has no rule that would make git note where another stands.
        let tracking = format!("refs/remotes/{remote}/{branch}");
        self.move_ref(&tracking, self.reference(&tracking)?, Some(commit), "update by push")
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.run("check-ignore", &["--quiet", "--", path]).is_ok()
    }
}
