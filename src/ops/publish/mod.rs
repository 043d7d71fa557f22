//! `publish`: from finished files to live posts. It is an ordinary apply, with the work in git around it.
//!
//! Each step looks at what is there and does only what is left, so the same command finishes a run that was cut off.

mod commits;
mod edits;

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

pub(crate) use self::commits::Hold;
use self::commits::{Commits, Step};
use super::{
    apply::{ApplyOptions, FileEdit, Outcome, Run, WriteReport, apply},
    gather::{Consent, PlanOptions, State, Tracked, public_from},
    proposal::Proposal,
    session::Session,
};
use crate::{
    Error, ErrorKind, Result, Status,
    ledger::Reason,
    plan::{Plan, Write},
    source::Selector,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct PublishOptions {
    pub articles: Vec<Selector>,
    /// `None` for now, or for the time that the file gives.
    pub at: Option<Timestamp>,
    pub no_push: bool,
    pub allow_bulk: bool,
}

/// What the writer is asked to agree to.
pub(crate) struct Publication {
    pub plan: Plan,
    /// What will be committed, by path from the repository's root.
    pub commits: Vec<String>,
    /// The images whose addresses can be asked only after a push. One that does not answer is uploaded.
    pub unpushed_images: BTreeSet<String>,
    /// Why those will not be pushed.
    pub image_hold: Option<Hold>,
    /// Whether anything at all is left to do.
    pub is_needed: bool,
    /// Where the commits are pushed, or why they are not. `None` without a remote.
    pub push: Option<Result<String, Hold>>,
    images_to_commit: Vec<String>,
    /// The blobs that may be uploaded.
    listed: HashSet<String>,
    edits: Vec<FileEdit>,
}

pub(crate) struct Published {
    pub run: Run,
    /// The files that are scheduled though no time was asked for, with their times.
    pub still_scheduled: Vec<(String, Timestamp)>,
    /// Where the commits were pushed, or why they were not.
    pub push: Option<Result<String, Hold>>,
}

/// `approve` is asked once, before anything changes. It is shown a plan that is blocked too, which then goes no further.
pub(crate) fn publish(
    session: &Session,
    options: &PublishOptions,
    approve: impl FnOnce(&Publication) -> Result<()>,
) -> Result<Published> {
    let workspace = &session.workspace;
    let lock = workspace.recorder(false)?;
    let mut state = State::take(session, Some(&lock))?;
    let paths = state.paths_to_publish(&options.articles)?;
    let (asked, commits) = state.publication(&paths, options)?;
    approve(&asked)?;
    if !asked.plan.blocked().is_empty() {
        return Err(Error {
            status: asked.plan.status(),
            ..Error::new("nothing was published, and no file was changed")
        });
    }

    commits.commit(&asked.images_to_commit, Step::Images)?;
    if !asked.unpushed_images.is_empty() {
        commits.push(Step::Images)?;
    }
    drop(lock);

    let is_embargoed = state.is_embargoed;
    let propose = |state: &mut State| {
        (state.consent, state.is_embargoed) = (Consent::Listed(asked.listed.clone()), is_embargoed);
        let (plan, edits) = state.plan_publication(&paths, options.at)?;
        asked.ensure_covers(&plan, &edits)?;
        let proposal = state.propose_edits(plan, edits, Reason::Publish)?;
        Ok::<_, Error>(Proposal { trailer: Some(commits.trailers(Step::Articles)), ..proposal })
    };
    let apply_options = ApplyOptions { allow_bulk: options.allow_bulk, ..ApplyOptions::default() };
    let mut run = apply(session, apply_options, propose, |_, _| Ok(()))?;

    // An article that needed no write still has an address to print, and may lack its id.
    let written: HashSet<String> = run.writes.iter().map(|write| write.path.clone()).collect();
    for tracked in
        paths.iter().filter(|path| !written.contains(*path)).filter_map(|path| state.tracked_at(path))
    {
        let report = WriteReport::new(tracked.file.path(), false, Outcome::AlreadyDone);
        run.writes.push(WriteReport {
            id: tracked.identity.id(),
            live: tracked.live.map(|live| live.meta.clone()),
            ..report
        });
    }
    let finish = || {
        let _lock = workspace.repo.lock()?;
        commits.commit(&edits::write_ids(workspace, &run.writes)?, Step::Ids)?;
        if run.status() == Status::Done { commits.push(Step::Ids) } else { Ok(None) }
    };
    let push = finish().unwrap_or_else(|error| {
        run.stop(error.hint("Fix that, and run the same command again to finish."));
        None
    });
    let waiting = |write: &WriteReport| {
        let time = write.live.as_ref().filter(|live| live.published)?.published_at?;
        (options.at.is_none() && time > session.now()).then(|| (write.path.clone(), time))
    };
    Ok(Published { still_scheduled: run.writes.iter().filter_map(waiting).collect(), run, push })
}

impl<'s> State<'s> {
    fn publication(
        &mut self,
        paths: &[String],
        options: &PublishOptions,
    ) -> Result<(Publication, Commits<'s>)> {
        let (workspace, now) = (&self.session.workspace, self.session.now());
        let is_scheduled = |tracked: &Tracked| {
            public_from(&tracked.file.source, tracked.live, now).is_some_and(|time| time > now)
        };
        let is_to_be =
            |tracked: &Tracked| options.at.is_some() && paths.iter().any(|path| path == tracked.file.path());
        let embargoed =
            self.first_unpushed(self.tracked().filter(|tracked| is_scheduled(tracked) || is_to_be(tracked)))?;
        self.is_embargoed = embargoed.is_some();
        self.consent = Consent::Asking;
        let (plan, edits) = self.plan_publication(paths, options.at)?;
        if !options.allow_bulk {
            plan.ensure_not_bulk()?;
        }
        let files = Vec::from_iter(paths.iter().filter_map(|path| self.tracked_at(path)));
        let images = files.iter().flat_map(|tracked| &tracked.file.images);
        let scheduled =
            files.iter().copied().find(is_scheduled).map(|tracked| tracked.file.path().to_owned());
        let commits = Commits::new(self, images.clone(), &edits, scheduled, embargoed, options.no_push);
        let image_hold = commits.destination(Step::Images)?.and_then(Result::err);
        let (mut head, mut images_to_commit) = (workspace.files_at_head()?, BTreeSet::new());
        for (path, image) in images {
            if head.blob_in_repo(path)?.is_none_or(|blob| blob.to_string() != image.blob)
                && !workspace.repo.ignores(path)
            {
                images_to_commit.insert(path.clone());
            }
        }
        let mut listed: HashSet<_> =
            plan.writes().flat_map(Write::uploads).map(|(_, image)| image.blob.clone()).collect();
        let mut unpushed_images = BTreeSet::new();
        for (path, image) in plan.writes().flat_map(|write| self.new_images(write)) {
            if self.will_push(path, image)? {
                // Without the push, an address that does not answer says nothing about the repository.
                listed.extend(image_hold.is_none().then(|| image.blob.clone()));
                unpushed_images.insert(path.clone());
            }
        }
        let mut to_commit = Vec::from_iter(images_to_commit.iter().cloned());
        for (tracked, edit) in files.iter().zip(&edits) {
            // A file without an id is committed again once it has one.
            if head.text(&edit.path)?.as_ref() != Some(&edit.new) || workspace.lacks_id(&edit.path, &edit.new)
            {
                to_commit.push(workspace.git_path(tracked.file.path()));
            }
        }
        let settings = edits[paths.len()..].iter().filter(|edit| edit.is_committed);
        to_commit.extend(settings.map(|edit| workspace.git_path(&edit.path)));
        let push = commits.destination(Step::Ids)?;
        let is_needed = !plan.changes.is_empty()
            || !to_commit.is_empty()
            || (matches!(push, Some(Ok(_))) && commits.are_waiting()?);
        let images_to_commit = Vec::from_iter(images_to_commit);
        let publication = Publication {
            plan,
            commits: to_commit,
            unpushed_images,
            is_needed,
            push,
            images_to_commit,
            listed,
            edits,
            image_hold,
        };
        Ok((publication, commits))
    }

    /// The plan for the files at `paths` as `publish` will leave them, and the edits that make them so. Those of the
    /// settings follow.
    fn plan_publication(&mut self, paths: &[String], at: Option<Timestamp>) -> Result<(Plan, Vec<FileEdit>)> {
        let mut edits = self.publishing_edits(paths, at)?;
        self.assume(&edits)?;
        edits.extend(self.session.workspace.settings_edits()?);
        let only = paths.iter().cloned().map(Selector::Path).collect();
        Ok((self.plan(&PlanOptions { only, ..PlanOptions::default() })?, edits))
    }
}

impl Publication {
    /// Fails unless `plan`, which was made after the images were pushed, is still the one that was shown.
    fn ensure_covers(&self, plan: &Plan, edits: &[FileEdit]) -> Result<()> {
        if let Some(problem) = plan.problems.iter().find(|problem| problem.is_error()) {
            let error = Error::from(problem.clone()).context("nothing was published");
            return Err(match self.image_hold.as_ref().filter(|_| !self.unpushed_images.is_empty()) {
                Some(hold) => error.hint(format!("The images are committed, and not pushed, since {hold}. {}, and then this command again.", hold.remedy())),
                None => error,
            });
        }
        let binding = |write: &Write| {
            let blobs = Vec::from_iter(write.file.state.images.values().map(|image| image.blob.clone()));
            (write.file.path.clone(), write.target.as_ref().map(|target| target.fingerprint.clone()), blobs)
        };
        if plan.blocked().is_empty()
            && plan.writes().map(binding).eq(self.plan.writes().map(binding))
            && edits.iter().map(|edit| &edit.new).eq(self.edits.iter().map(|edit| &edit.new))
        {
            return Ok(());
        }
        Err(Error::drift(
            "nothing was published, since a file, an image or an article on DEV changed after the plan",
        )
        .of_kind(ErrorKind::Stale)
        .hint("Run the command again."))
    }
}
