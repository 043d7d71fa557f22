//! The commits of `publish`. Their trailers name what they hold, so that a later run knows which are still its own.
//!
//! One that holds text or an image that the writer has since changed is not: it may hold just what they took out.

use std::{collections::BTreeSet, fmt};

use crate::{
    Error, Result,
    git::{Repo, Upstream},
    ops::{State, apply::FileEdit},
    source::Workspace,
    text::{Digest, pattern},
};

const IMAGE: &str = "Byline-Publish: image";
const TEXT: &str = "Byline-Publish: text";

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
    EarlierTry,
    /// With how many.
    OtherCommits(usize),
}

pub(super) struct Commits<'w> {
    repo: &'w Repo,
    /// The trailers of this run's commits.
    images: BTreeSet<String>,
    texts: BTreeSet<String>,
    /// Those of settings that an earlier try may have committed.
    settings: BTreeSet<String>,
    /// Whether one of this run's posts is scheduled.
    is_scheduled: bool,
    is_embargoed: bool,
    no_push: bool,
}

impl Workspace {
    /// Whether any commit is waiting for a push, other than those of images.
    pub(super) fn has_unpushed_text(&self) -> Result<bool> {
        let Some(target) = self.repo.push_target() else { return Ok(false) };
        Ok(self.repo.unpushed(&target)?.iter().any(|message| !message.contains(IMAGE)))
    }
}

impl<'w> Commits<'w> {
    pub(super) fn new<'b>(
        state: &State<'w>,
        blobs: impl Iterator<Item = &'b str>,
        edits: &[FileEdit],
        is_scheduled: bool,
        no_push: bool,
    ) -> Self {
        // The id is written later, and changes nothing that was agreed to.
        let digest = |edit: &FileEdit| {
            Digest::of(&*pattern!(r"(?m)^(?:devto_)?id ?[:=].*\n").replace_all(&edit.new, ""))
        };
        let trailers = |is_committed| {
            let edits = edits.iter().filter(|edit| edit.is_committed == is_committed);
            edits.map(|edit| format!("{TEXT} {}", digest(edit).prefix(16))).collect()
        };
        Self {
            repo: &state.session.workspace.repo,
            images: blobs.map(|blob| format!("{IMAGE} {blob}")).collect(),
            texts: trailers(true),
            settings: trailers(false),
            is_scheduled,
            is_embargoed: state.is_embargoed,
            no_push,
        }
    }

    pub(super) fn trailers(&self, step: Step) -> String {
        let lines = if step == Step::Images { &self.images } else { &self.texts };
        Vec::from_iter(lines.iter().map(String::as_str)).join("\n")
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
            &format!("byline: {subject}\n\n{}", self.trailers(step)),
            None,
        )?;
        Ok(())
    }

    /// The branch that a push after `step` would go to, or why there will be none. `None` without a remote.
    pub(super) fn destination(&self, step: Step) -> Result<Option<Result<String, Hold>>> {
        Ok(self.target(step)?.map(|target| target.map(|target| name(&target))))
    }

    /// Like [`Self::destination`], and pushes there.
    pub(super) fn push(&self, step: Step) -> Result<Option<Result<String, Hold>>> {
        if !self.are_waiting()? {
            return Ok(None);
        }
        let (head, target) = (self.repo.head()?, self.target(step)?);
        if let (Some(head), Some(Ok(target))) = (head, &target) {
            let failed = |error| Error::from(error).context(&format!("cannot push to {}", name(target)));
            self.repo.push(target, head).map_err(|error| {
                failed(error)
                    .hint("Push with git, after a pull if the remote has moved. Then run this command again.")
            })?;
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

    fn target(&self, step: Step) -> Result<Option<Result<Upstream, Hold>>> {
        if self.repo.default_remote().is_none() {
            return Ok(None);
        }
        let Some(target) = self.repo.push_target() else { return Ok(Some(Err(Hold::NoBranch))) };
        let (mut others, mut is_outdated) = (0, false);
        for message in self.repo.unpushed(&target)? {
            let trailers = Vec::from_iter(
                message.lines().filter(|line| line.starts_with(IMAGE) || line.starts_with(TEXT)),
            );
            let is_own = |line: &&str| {
                [&self.images, &self.texts, &self.settings].iter().any(|own| own.contains(*line))
            };
            others += usize::from(trailers.is_empty());
            is_outdated |= !trailers.iter().all(is_own);
        }
        Ok(Some(match others {
            _ if self.is_embargoed || (self.is_scheduled && step != Step::Images) => Err(Hold::Scheduled),
            _ if is_outdated => Err(Hold::EarlierTry),
            _ if self.no_push => Err(Hold::Unwanted),
            0 => Ok(target),
            others => Err(Hold::OtherCommits(others)),
        }))
    }
}

impl Hold {
    /// What to do so that the commits are pushed.
    pub(super) fn remedy(&self) -> &'static str {
        match self {
            Self::NoBranch => "Run `git switch BRANCH`",
            Self::EarlierTry => "If `git log --patch` shows nothing that is to stay private, run `git push`",
            Self::Scheduled => "Once that post is out, run `git push`",
            Self::Unwanted | Self::OtherCommits(_) => "Run `git push`",
        }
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
            Self::Scheduled => f.write_str("a push could show a scheduled post before its time"),
            Self::NoBranch => f.write_str("no branch is checked out"),
            Self::EarlierTry => {
                f.write_str("an earlier `publish` committed other text or images, which would go along")
            }
            Self::OtherCommits(1) => f.write_str("1 other commit would go along"),
            Self::OtherCommits(count) => write!(f, "{count} other commits would go along"),
        }
    }
}
