//! The commits of `publish`. Each has a trailer, by which a later run of the same command knows it for its own.

use std::fmt;

use crate::{
    Error, Result,
    git::{Repo, Upstream},
    source::Workspace,
    text::Digest,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Images,
    Articles,
    Ids,
}

/// Why commits are not pushed.
#[derive(Clone, Debug)]
pub(crate) enum Hold {
    Unwanted,
    Scheduled,
    NoBranch,
    /// With how many.
    OtherCommits(usize),
}

pub(super) struct Commits<'w> {
    repo: &'w Repo,
    /// The same for each run over the same files.
    key: Digest,
    no_push: bool,
}

impl<'w> Commits<'w> {
    pub(super) fn new(workspace: &'w Workspace, paths: &[String], no_push: bool) -> Self {
        let key = Digest::of_parts(paths.iter().map(|path| workspace.project.repo_path(path)));
        Self { repo: &workspace.repo, key, no_push }
    }

    pub(super) fn trailer(&self, step: Step) -> String {
        format!(
            "Byline-Publish: {} {}",
            self.key.prefix(10),
            if step == Step::Images { "images" } else { "text" }
        )
    }

    /// Commits the files at `paths` as the work tree has them, and nothing else that is staged.
    pub(super) fn commit(&self, paths: &[String], step: Step) -> Result<()> {
        let subject = match (step, paths.len()) {
            (_, 0) => return Ok(()),
            (Step::Images, 1) => "Add an image".to_owned(),
            (Step::Images, count) => format!("Add {count} images"),
            (_, 1) => "Add the article's id".to_owned(),
            (_, _) => "Add the articles' ids".to_owned(),
        };
        self.repo.commit_on_head(
            &self.repo.stage(paths)?,
            &format!("byline: {subject}\n\n{}", self.trailer(step)),
            None,
        )?;
        Ok(())
    }

    /// The branch that a push after `step` would go to, or why there will be none. `None` without a remote.
    pub(super) fn destination(&self, step: Step, is_scheduled: bool) -> Result<Option<Result<String, Hold>>> {
        Ok(self.target(step, is_scheduled)?.map(|target| target.map(|target| name(&target))))
    }

    /// Like [`Self::destination`], and pushes there.
    pub(super) fn push(&self, step: Step, is_scheduled: bool) -> Result<Option<Result<String, Hold>>> {
        if !self.are_waiting()? {
            return Ok(None);
        }
        let (head, target) = (self.repo.head()?, self.target(step, is_scheduled)?);
        if let (Some(head), Some(Ok(target))) = (head, &target) {
            let failed = |error| Error::from(error).context(&format!("cannot push to {}", name(target)));
            self.repo
                .push(target, head)
                .map_err(|error| failed(error).hint("Push with git, and run this command again."))?;
        }
        Ok(target.map(|target| target.map(|target| name(&target))))
    }

    /// Whether the remote's branch lacks any commit.
    pub(super) fn are_waiting(&self) -> Result<bool> {
        Ok(self
            .repo
            .push_target()
            .map_or(Ok(true), |target| self.repo.unpushed(&target).map(|all| !all.is_empty()))?)
    }

    fn target(&self, step: Step, is_scheduled: bool) -> Result<Option<Result<Upstream, Hold>>> {
        if self.repo.default_remote().is_none() {
            return Ok(None);
        }
        let Some(target) = self.repo.push_target() else { return Ok(Some(Err(Hold::NoBranch))) };
        let messages = self.repo.unpushed(&target)?;
        let count = |step| {
            messages.iter().filter(|message| message.lines().any(|line| line == self.trailer(step))).count()
        };
        let (with_text, others) = (
            count(Step::Articles),
            messages.len().saturating_sub(count(Step::Articles) + count(Step::Images)),
        );
        Ok(Some(match others {
            _ if self.no_push => Err(Hold::Unwanted),
            _ if is_scheduled && (step != Step::Images || with_text > 0) => Err(Hold::Scheduled),
            0 => Ok(target),
            others => Err(Hold::OtherCommits(others)),
        }))
    }
}

fn name(Upstream { remote, branch }: &Upstream) -> String {
    format!("{remote}/{branch}")
}

/// Completes "It is not pushed, since".
impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unwanted => f.write_str("you said --no-push"),
            Self::Scheduled => f.write_str("a push would show a scheduled post before its time"),
            Self::NoBranch => f.write_str("no branch is checked out"),
            Self::OtherCommits(1) => f.write_str("1 other commit would go along"),
            Self::OtherCommits(count) => write!(f, "{count} other commits would go along"),
        }
    }
}
