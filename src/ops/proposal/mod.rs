//! What an apply is asked to do. Changes that byline makes to files itself are planned before the files are touched,
//! and applied like any other: there is no second way to the server.

mod earlier;
mod footer;
mod revise;
mod rewrite;
mod rollback;
mod save;

use std::collections::HashSet;

use self::rewrite::Rewrite;
use super::{
    apply::FileEdit,
    gather::{PlanOptions, State},
};
use crate::{
    Error, ErrorKind, Result,
    content::{ArticleId, Live},
    ledger::{GitStatus, Reason},
    plan::{Comparison, Drift, Note, Plan, SavedPlan},
    source::{Rendered, Selector},
    text::{Digest, shell_word},
};

pub struct Proposal {
    /// What a reviewer is shown. Empty for a plan from a file, which has been reviewed.
    pub plan: Plan,
    pub steps: SavedPlan,
    pub edits: Vec<FileEdit>,
    /// The one file that the proposal is about, even if it needs no change.
    pub subject: Option<String>,
    pub was_planned_here: bool,
    /// Marks the commit as one that `publish` may push.
    pub trailer: Option<String>,
}

impl Proposal {
    /// Marks the records, so that a repeat of the request can be recognised.
    #[must_use]
    pub fn for_request(self, request: String) -> Self {
        Self { steps: self.steps.edited(|steps| steps.request = Some(request)), ..self }
    }
}

impl State<'_> {
    /// Proposes what `plan` says, and no change to any file.
    pub fn propose_plan(&self, plan: Plan, reason: Reason) -> Result<Proposal> {
        let subject = if let [change] = &plan.changes[..] { Some(change.path.clone()) } else { None };
        Ok(Proposal {
            steps: self.save(&plan, reason)?,
            plan,
            edits: Vec::new(),
            subject,
            was_planned_here: true,
            trailer: None,
        })
    }

    /// Proposes what the files say.
    pub fn propose_files(&mut self, options: &PlanOptions) -> Result<Proposal> {
        let plan = self.plan(options)?;
        self.propose_plan(plan, Reason::Apply)
    }

    /// Proposes a plan from a file.
    pub fn propose_saved(&mut self, saved: &SavedPlan) -> Result<Proposal> {
        saved.ensure_account(self.listing().account())?;
        let steps = saved.steps();
        let targets = steps.writes.iter().flat_map(|(write, _)| &write.target);
        let targets = targets.chain(steps.agreements.iter().map(|(agreed, _)| &agreed.target));
        self.refresh.find(targets.map(|target| target.id))?;
        if steps.creates().next().is_some() {
            self.complete()?;
        }
        let was_planned_here = self.session.workspace.repo.remembered(saved.id()).is_some();
        Ok(Proposal {
            plan: self.empty_plan(),
            steps: saved.clone(),
            edits: Vec::new(),
            subject: None,
            was_planned_here,
            trailer: None,
        })
    }

    fn propose(&mut self, rewrites: Vec<Rewrite>, notes: Vec<Note>, reason: Reason) -> Result<Proposal> {
        let session = self.session;
        let workspace = &session.workspace;
        let (index, modified) = (workspace.repo.index()?, workspace.repo.modified_files()?);
        let is_clean = |path: &str| {
            let in_git = workspace.git_path(path);
            index.staged(&in_git).is_some() && !modified.contains(&in_git)
        };
        let (mut options, mut edits, mut new_paths) = (PlanOptions::default(), Vec::new(), Vec::new());
        for Rewrite { path, text, restores, has_seen_live, unwritten, is_create } in rewrites {
            new_paths.extend(is_create.then(|| path.clone()));
            options.overwrite.extend(has_seen_live.then(|| Selector::Path(path.clone())));
            options.only.push(Selector::Path(path.clone()));
            self.restores.extend(restores.map(|live| (live.id(), live)));
            let tracked = self.tracked_at(&path);
            let old = tracked.map(|tracked| tracked.file.text().to_owned());
            // A file that has the text already may be from this very proposal, which was cut off.
            let is_repeat = old.as_ref() == Some(&text);
            let doubt = tracked.and_then(|tracked| tracked.identity.problem());
            if let Some(doubt) = doubt.filter(|_| !(is_repeat && has_seen_live)) {
                return Err(doubt.clone().into());
            }
            if let Some(tracked) = tracked.filter(|_| !is_repeat && !has_seen_live) {
                self.ensure_nothing_is_lost(tracked.file, tracked.live)?;
            }
            let is_committed = is_clean(&path) || is_create || old.is_none();
            edits.push(FileEdit {
                path,
                if_refused: unwritten.or(old.clone()),
                old,
                new: text,
                is_committed,
            });
        }
        self.assume(&edits)?;
        if let Some(id) = new_paths.iter().find_map(|path| self.tracked_at(path)?.identity.id()) {
            return Err(Error::new(format!("this would be a second copy of article {id}")).hint(format!(
                "Change that article with update_article. For a new one, run `byline forget {id}` first."
            )));
        }
        let mut plan = self.plan(&options)?;
        if let Some(problem) = plan.problems.iter().find(|problem| problem.is_error()) {
            return Err(Error::from(problem.clone()).context("nothing was changed"));
        }
        if let Some((change, drift)) = plan.drifts().find(|(_, drift)| drift.blocks()) {
            return Err(pull_first(&change.path, drift.cause()));
        }
        plan.notes.extend(notes);
        let subject = if let [edit] = &edits[..] { Some(edit.path.clone()) } else { None };
        edits.retain(|edit| edit.old.as_ref() != Some(&edit.new) || new_paths.contains(&edit.path));
        let (old, new) = (&workspace.project.footer, &self.project().footer);
        if let Some((path, new)) = workspace.project.footer_path().zip(new.clone()).filter(|_| old != new) {
            let message = if new.is_empty() {
                "it is emptied, since there was no footer"
            } else {
                "it gets its earlier text back"
            };
            plan.notes.push(Note::new(&path, message));
            // A text that git has never had may hold a private comment.
            let is_committed =
                is_clean(&path) && (new.is_empty() || workspace.versions(&path)?.any(|had| had == new));
            edits.push(FileEdit { path, old: old.clone(), new, if_refused: old.clone(), is_committed });
        }
        Ok(Proposal { subject, ..self.propose_edits(plan, edits, reason)? })
    }

    /// `plan` was made as if the files had their `edits`.
    pub fn propose_edits(&self, plan: Plan, edits: Vec<FileEdit>, reason: Reason) -> Result<Proposal> {
        // Until byline's own commit holds such a text, no checkout has seen it, not even this one.
        let committed: HashSet<_> =
            edits.iter().filter(|edit| edit.is_committed).map(|edit| &edit.path).collect();
        let steps = self.save(&plan, reason)?.edited(|steps| {
            let writes = steps.writes.iter_mut().map(|(write, source)| (&write.file, source));
            for (file, source) in
                writes.chain(steps.agreements.iter_mut().map(|(agreed, source)| (&agreed.file, source)))
            {
                if committed.contains(&file.path) && source.status == GitStatus::Uncommitted {
                    source.status = GitStatus::UncommittedElsewhere;
                }
            }
        });
        Ok(Proposal { plan, steps, edits, subject: None, was_planned_here: true, trailer: None })
    }

    /// Fails if the file holds text that neither git nor the ledger has.
    fn ensure_nothing_is_lost(&self, file: &Rendered, live: Option<&Live>) -> Result<()> {
        let base = live.and_then(|live| self.bases.get(&live.id()));
        let is_recorded = base.is_some_and(|base| base.agreement.file.text_sha256 == Digest::of(file.text()));
        if is_recorded
            || self.session.workspace.files_at_head()?.text(file.path())?.as_deref() == Some(file.text())
        {
            return Ok(());
        }
        Err(Error::new(format!("{} has uncommitted edits", file.path()))
            .of_kind(ErrorKind::UncommittedEdits)
            .hint("Commit or stash them first."))
    }

    /// An article that byline may rewrite: no edit made on DEV would be lost.
    fn rewritable(&self, id: ArticleId) -> Result<Comparison<'_>> {
        let tracked = self.claimant(id).ok_or_else(|| self.lacks_file(id))?;
        let comparison = self.compare(tracked.file, tracked.existing()?)?;
        if comparison.parts.has_news && !comparison.is_pulled() {
            return Err(pull_first(
                tracked.file.path(),
                "has changed on DEV since byline's last record of it",
            ));
        }
        // The rewritten text could pass for a revision of a draft that this checkout has never had.
        if comparison.drift() == Some(Drift::UnseenBase) && !comparison.is_pulled() {
            return Err(pull_first(tracked.file.path(), Drift::UnseenBase.cause()));
        }
        Ok(comparison)
    }

    /// Whether all that applying `proposal` does is to record what became of writes that were cut off.
    pub fn only_settles(&self, proposal: &Proposal) -> bool {
        proposal.plan.changes.is_empty() && !self.refresh.recovered.is_empty()
    }

    fn lacks_file(&self, id: ArticleId) -> Error {
        let path = self.bases.get(&id).map(|base| &base.origin.path);
        let unknown = path.and_then(|path| self.tracked_at(path)?.existing().err());
        let unreadable = self.unreadable().iter().find(|problem| Some(&problem.path) == path).cloned();
        unknown.or(unreadable.map(Error::from)).unwrap_or_else(|| {
            Error::new(format!("article {id} has no file here"))
                .hint(format!("Get one with `byline import {id}`, and commit it."))
        })
    }
}

fn pull_first(path: &str, cause: &str) -> Error {
    Error::drift(format!("{path} {cause}")).of_kind(ErrorKind::Unpulled).hint(format!(
        "Run `byline pull {}` and commit the result, so that nothing is lost.",
        shell_word(path)
    ))
}
