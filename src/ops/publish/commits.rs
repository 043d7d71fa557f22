//! The commits of `publish`. Their trailers name what they hold, so that a later run knows which are still its own.
//!
//! One that holds text or an image that the writer has since changed is not: it may hold just what they took out.

use std::{collections::BTreeSet, fmt};

use crate::{
    Error, Result,
    git::{Repo, Upstream},
    ledger::{DIR, Image},
    ops::{State, apply::FileEdit, gather::Tracked},
    source::Document,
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
    /// With the post's path.
    Scheduled(String),
    NoBranch,
    EarlierTry,
    /// One of its own commits has been given other files.
    Amended,
    /// With how many.
    OtherCommits(usize),
}

pub(super) struct Commits<'w> {
    repo: &'w Repo,
    /// All that this run's commits may change.
    paths: Vec<String>,
    /// The trailers of this run's commits.
    images: BTreeSet<String>,
    texts: BTreeSet<String>,
    /// Those of settings that an earlier try may have committed.
    settings: BTreeSet<String>,
    /// One of this run's posts that is scheduled.
    scheduled: Option<String>,
    /// A scheduled post that any push would show.
    embargoed: Option<String>,
    no_push: bool,
}

impl State<'_> {
    /// The first of the scheduled `posts` whose text may lie in a commit that waits for a push.
    pub(super) fn first_unpushed<'t>(
        &self,
        posts: impl Iterator<Item = Tracked<'t>>,
    ) -> Result<Option<String>> {
        let workspace = &self.session.workspace;
        let Some(target) = workspace.repo.push_target() else { return Ok(None) };
        let mut head = workspace.files_at_head()?;
        for Tracked { file, identity, .. } in posts {
            let mut paths = vec![workspace.git_path(file.path())];
            // A snapshot may hold text that no commit of the file does.
            if head.text(file.path())?.as_deref() != Some(file.text()) {
                paths.extend(identity.id().map(|id| workspace.project.repo_path(&format!("{DIR}/{id}"))));
            }
            if !workspace.repo.unpushed(&target, &paths)?.is_empty() {
                return Ok(Some(file.path().to_owned()));
            }
        }
        Ok(None)
    }
}

impl<'w> Commits<'w> {
    pub(super) fn new<'b>(
        state: &State<'w>,
        images: impl Iterator<Item = (&'b String, &'b Image)>,
        edits: &[FileEdit],
        scheduled: Option<String>,
        embargoed: Option<String>,
        no_push: bool,
    ) -> Self {
        // The id is written later, and changes nothing that was agreed to.
        let digest = |edit: &FileEdit| {
            let head = Document::parse(&edit.new).ok().flatten().map_or(0, |document| document.head().len());
            let (head, body) = edit.new.split_at(head);
            Digest::of_parts([&*pattern!(r"(?m)^(?:devto_)?id ?[:=].*\n").replace_all(head, ""), body])
        };
        let trailers = |is_committed| {
            let edits = edits.iter().filter(|edit| edit.is_committed == is_committed);
            edits.map(|edit| format!("{TEXT} {}", digest(edit).prefix(16))).collect()
        };
        let workspace = &state.session.workspace;
        let (mut paths, images): (Vec<_>, _) =
            images.map(|(path, image)| (path.clone(), format!("{IMAGE} {}", image.blob))).unzip();
        paths.extend(
            edits.iter().map(|edit| workspace.git_path(&edit.path)).chain([workspace.project.repo_path(DIR)]),
        );
        Self {
            repo: &workspace.repo,
            paths,
            images,
            texts: trailers(true),
            settings: trailers(false),
            scheduled,
            embargoed,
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
            &format!("{}{subject}\n\n{}", Repo::SUBJECT_PREFIX, self.trailers(step)),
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
            .map_or(Ok(true), |target| self.repo.unpushed(&target, &[]).map(|all| !all.is_empty()))?)
    }

    fn target(&self, step: Step) -> Result<Option<Result<Upstream, Hold>>> {
        if self.repo.default_remote().is_none() {
            return Ok(None);
        }
        let Some(target) = self.repo.push_target() else { return Ok(Some(Err(Hold::NoBranch))) };
        let (mut others, mut is_outdated) = (0, false);
        for message in self.repo.unpushed(&target, &[])? {
            let trailers = Vec::from_iter(
                message.lines().filter(|line| line.starts_with(IMAGE) || line.starts_with(TEXT)),
            );
            let is_own = |line: &&str| {
                [&self.images, &self.texts, &self.settings].iter().any(|own| own.contains(*line))
            };
            others += usize::from(trailers.is_empty());
            is_outdated |= !trailers.iter().all(is_own);
        }
        let early = self.embargoed.as_ref().or(self.scheduled.as_ref().filter(|_| step != Step::Images));
        Ok(Some(match others {
            _ if let Some(path) = early => Err(Hold::Scheduled(path.clone())),
            _ if is_outdated => Err(Hold::EarlierTry),
            _ if self.no_push => Err(Hold::Unwanted),
            0 if self.repo.unpushed_beyond(&target, &self.paths)?.is_empty() => Ok(target),
            0 => Err(Hold::Amended),
            others => Err(Hold::OtherCommits(others)),
        }))
    }
}

impl Hold {
    /// What to do so that the commits are pushed.
    pub(super) fn remedy(&self) -> &'static str {
        match self {
            Self::NoBranch => "Run `git switch BRANCH`",
            Self::EarlierTry | Self::Amended => {
                "If `git log --patch` shows nothing that is to stay private, run `git push`"
            }
            Self::Scheduled(_) => "Once that post is out, run `git push`",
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
            Self::Scheduled(path) => write!(f, "a push could show a scheduled post before its time ({path})"),
            Self::NoBranch => f.write_str("no branch is checked out"),
            Self::EarlierTry => {
                f.write_str("an earlier `publish` committed other text or images, which would go along")
            }
            Self::Amended => f.write_str("its commit now holds other files too, which would go along"),
            Self::OtherCommits(1) => f.write_str("1 other commit would go along"),
            Self::OtherCommits(count) => write!(f, "{count} other commits would go along"),
        }
    }
}
