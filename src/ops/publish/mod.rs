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
    gather::{Consent, PlanOptions, State, public_from},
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
    /// Whether anything at all is left to do.
    pub is_needed: bool,
    /// Where the commits are pushed, or why they are not. `None` without a remote.
    pub push: Option<Result<String, Hold>>,
    images_to_commit: Vec<String>,
    /// The blobs that may be uploaded.
    listed: HashSet<String>,
    edits: Vec<FileEdit>,
    is_scheduled: bool,
}

pub(crate) struct Published {
    pub run: Run,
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
    let commits = Commits::new(workspace, &paths, options.no_push);
    let asked = state.publication(&paths, options, &commits)?;
    approve(&asked)?;
    if !asked.plan.blocked().is_empty() {
        return Err(Error {
            status: asked.plan.status(),
            ..Error::new("nothing was published, and no file was changed")
        });
    }

    commits.commit(&asked.images_to_commit, Step::Images)?;
    let mut hold = None;
    if !asked.unpushed_images.is_empty() {
        hold = commits.push(Step::Images, asked.is_scheduled)?.and_then(Result::err);
    }
    drop(lock);

    let propose = |state: &mut State| {
        state.consent = Consent::Listed(asked.listed.clone());
        let (plan, edits) = state.plan_publication(&paths, options.at)?;
        asked.ensure_covers(&plan, &edits, hold.as_ref())?;
        let proposal = state.propose_edits(plan, edits, Reason::Publish)?;
        Ok::<_, Error>(Proposal { trailer: Some(commits.trailer(Step::Articles)), ..proposal })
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
        if run.status() == Status::Done { commits.push(Step::Ids, asked.is_scheduled) } else { Ok(None) }
    };
    let push = finish().unwrap_or_else(|error| {
        run.stop(error.hint("Fix that, and run the same command again to finish."));
        None
    });
    Ok(Published { run, push })
}

impl State<'_> {
    fn publication(
        &mut self,
        paths: &[String],
        options: &PublishOptions,
        commits: &Commits,
    ) -> Result<Publication> {
        self.consent = Consent::Asking;
        let (plan, edits) = self.plan_publication(paths, options.at)?;
        if !options.allow_bulk {
            plan.ensure_not_bulk()?;
        }
        let (workspace, now) = (&self.session.workspace, self.session.now());
        let files = Vec::from_iter(paths.iter().filter_map(|path| self.tracked_at(path)));
        let (mut head, mut images_to_commit) = (workspace.files_at_head()?, BTreeSet::new());
        for (path, image) in files.iter().flat_map(|tracked| &tracked.file.images) {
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
                listed.insert(image.blob.clone());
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
        let is_scheduled = files.iter().any(|tracked| {
            public_from(&tracked.file.source, tracked.live, now).is_some_and(|time| time > now)
        });
        let push = commits.destination(Step::Ids, is_scheduled)?;
        let is_needed = !plan.changes.is_empty()
            || !to_commit.is_empty()
            || (matches!(push, Some(Ok(_))) && commits.are_waiting()?);
        let images_to_commit = Vec::from_iter(images_to_commit);
        Ok(Publication {
            plan,
            commits: to_commit,
            unpushed_images,
            is_needed,
            push,
            images_to_commit,
            listed,
            edits,
            is_scheduled,
        })
    }

    /// The plan for the files at `paths` as `publish` will leave them, and the edits that make them so.
    fn plan_publication(&mut self, paths: &[String], at: Option<Timestamp>) -> Result<(Plan, Vec<FileEdit>)> {
        let edits = self.publishing_edits(paths, at)?;
        self.assume(&edits)?;
        let only = paths.iter().cloned().map(Selector::Path).collect();
        Ok((self.plan(&PlanOptions { only, ..PlanOptions::default() })?, edits))
    }
}

impl Publication {
    /// Fails unless `plan`, which was made after the images were pushed, is still the one that was shown.
    fn ensure_covers(&self, plan: &Plan, edits: &[FileEdit], hold: Option<&Hold>) -> Result<()> {
        if let Some(problem) = plan.problems.iter().find(|problem| problem.is_error()) {
            let error = Error::from(problem.clone()).context("nothing was published");
            return Err(match hold {
                Some(hold) => error.hint(format!("The images are committed, and not pushed, since {hold}. Run `git push`, and then this command again.")),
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
