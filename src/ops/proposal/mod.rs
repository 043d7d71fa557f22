//! Changes that byline makes to files itself. They are planned before the files are touched, then committed
//! and applied like any other: there is no second way to the server.

mod revise;
mod rewrite;
mod rollback;

use std::collections::{HashMap, HashSet};

use self::rewrite::Rewrite;
use super::{
    apply::{Run, apply, ensure_fresh},
    survey::{PlanOptions, Survey, Tracked},
};
use crate::{
    Error, Result,
    content::{ArticleId, Live},
    ledger::{Base, Folder, Kind, Recorder, Rev},
    plan::{Note, Plan},
    source::{ArticleFile, Committed, Replacement, Selector, Workspace},
    text::shell_word,
};

pub struct Proposal<'s> {
    pub plan: Plan,
    survey: Survey<'s>,
    files: Vec<Replacement>,
    /// By path: see [`Rewrite::unwritten`].
    unwritten: HashMap<String, String>,
    /// The one file that the proposal is about, even if it needs no change.
    subject: Option<String>,
    reason: String,
    request: Option<String>,
}

impl<'s> Survey<'s> {
    /// `reason` is for the history and the commit message, so it holds none of the user's text.
    fn propose(mut self, rewrites: Vec<Rewrite>, notes: Vec<Note>, reason: String) -> Result<Proposal<'s>> {
        let (mut options, mut files) = (PlanOptions::default(), Vec::new());
        let (mut fallbacks, mut new_paths) = (HashMap::new(), Vec::new());
        for Rewrite { path, text, restores, has_seen_live, unwritten, is_create } in rewrites {
            new_paths.extend(is_create.then(|| path.clone()));
            options.overwrite.extend(has_seen_live.then(|| Selector::Path(path.clone())));
            fallbacks.extend(unwritten.map(|text| (path.clone(), text)));
            options.only.push(Selector::Path(path.clone()));
            options.restores.extend(restores.map(|live| (live.id(), live)));
            let tracked = self.tracked_at(&path);
            let old = tracked.map_or("", |tracked| tracked.file.text()).to_owned();
            // A file that has the text already is from this very proposal, which was cut off.
            if let Some(doubt) =
                tracked.and_then(|tracked| tracked.identity.problem()).filter(|_| old != text)
            {
                return Err(doubt.clone().into());
            }
            files.push(Replacement { path, old, new: text });
        }
        self.assume(&files)?;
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
            return Err(
                Error::drift(format!("{} {}", change.path, drift.cause())).hint(pull_first(&change.path))
            );
        }
        plan.notes.extend(notes);
        let subject = if let [file] = &files[..] { Some(file.path.clone()) } else { None };
        // The file of a create that was cut off has its text already, and is still to be committed.
        let creates: HashSet<_> =
            plan.changes.iter().filter(|change| change.live.is_none()).map(|change| &change.path).collect();
        files.retain(|file| file.old != file.new || creates.contains(&file.path));
        Ok(Proposal { files, subject, unwritten: fallbacks, reason, ..Proposal::of_plan(self, plan) })
    }

    /// Proposes no write: only to record what became of the `earlier` one, and to commit the file of a
    /// create that was cut off.
    pub fn propose_records(self, earlier: &Base) -> Result<Proposal<'s>> {
        let (workspace, path) = (&self.session.workspace, &earlier.origin.path);
        let is_committed = workspace.files_at_head()?.text(path)?.is_some();
        let mut files = Vec::new();
        if let Some(Tracked { file, .. }) = self.tracked_at(path)
            && !is_committed
            && earlier.agreement.file.asks_for(file)
        {
            files.push(Replacement { path: path.clone(), old: file.text().into(), new: file.text().into() });
        }
        let plan = self.empty_plan();
        Ok(Proposal { files, ..Proposal::of_plan(self, plan) })
    }

    /// The file and live state of an article that byline may rewrite: nothing in either would be lost.
    fn rewritable(&self, id: ArticleId, head: &mut Committed) -> Result<(&ArticleFile, &Live)> {
        let tracked = self.claimant(id).ok_or_else(|| self.lacks_file(id))?;
        let (file, live) = (tracked.file, tracked.existing()?);
        if head.text(&file.path)?.as_deref() != Some(file.text()) {
            return Err(Error::new(format!("{} has uncommitted edits", file.path))
                .hint("Commit or stash them first."));
        }
        let comparison = self.compare(tracked)?;
        let is_pulled = file.stamp.as_ref() == Some(&self.stamp(live));
        if !comparison.live_changed.is_empty() && comparison.has_news(&file.content) && !is_pulled {
            let message = format!("{} has changed on DEV since byline's last record of it", file.path);
            return Err(Error::drift(message).hint(pull_first(&file.path)));
        }
        Ok((file, live))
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

fn pull_first(path: &str) -> String {
    format!("Run `byline pull {}` and commit the result, so that nothing is lost.", shell_word(path))
}

impl<'s> Proposal<'s> {
    fn of_plan(survey: Survey<'s>, plan: Plan) -> Self {
        Self {
            subject: if let [change] = &plan.changes[..] { Some(change.path.clone()) } else { None },
            plan,
            survey,
            files: Vec::new(),
            unwritten: HashMap::new(),
            reason: "apply".to_owned(),
            request: None,
        }
    }

    /// Marks the records, so that a repeat of the request can be recognised.
    #[must_use]
    pub fn for_request(self, request: String) -> Self {
        Self { request: Some(request), ..self }
    }

    /// The article that the proposal is about, if it is one.
    pub fn only_subject(&self) -> Option<Tracked<'_>> {
        self.survey.tracked_at(self.subject.as_ref()?)
    }

    pub fn last_write(&self, id: ArticleId) -> Option<&Rev> {
        self.survey
            .ledger()
            .names(Folder::Article(id))
            .rfind(|name| name.kind == Kind::Written)
            .map(|name| &name.rev)
    }

    /// Whether all that applying does is to record what became of writes that were cut off.
    pub fn only_settles(&self) -> bool {
        self.plan.changes.is_empty() && !self.survey.observed.recovered.is_empty()
    }

    /// The files that would change.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// Commits the files, then applies the plan. A plan that has gone stale meanwhile changes no file, and a
    /// file whose write is refused is put back, so that it does not go out with some later apply.
    pub fn apply(self, recorder: &mut Recorder) -> Result<Run> {
        let Self { plan, mut survey, files, unwritten, reason, request, .. } = self;
        let workspace = &survey.session.workspace;
        let unbound = survey.save(&plan, &reason)?;
        ensure_fresh(&mut survey, &unbound)?;

        // A commit cannot be made to forget a file, so a new article's is committed once it exists on DEV.
        let (new, known): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
            file.old == file.new || (is_made_here(file) && !unwritten.contains_key(&file.path))
        });
        workspace.commit_rewrites(&known, &format!("byline: {}", capitalized(&reason)))?;
        for file in new.iter().filter(|file| is_made_here(file)) {
            workspace.project.create(&file.path, file.new.as_bytes())?;
        }

        let saved = survey.save(&plan, &reason)?.for_request(request);
        let run = apply(recorder, survey, &saved);
        let refused: HashSet<&str> = match &run {
            Ok(run) => run
                .outcomes
                .iter()
                .filter(|outcome| outcome.stored_nothing())
                .map(|outcome| &*outcome.path)
                .collect(),
            Err(_) => known.iter().chain(&new).map(|file| &*file.path).collect(),
        };
        let tidied = put_back(workspace, &known, &refused, &unwritten)
            .and_then(|()| keep_or_discard(workspace, &new, &refused));
        let mut run = run?;
        if let Err(error) = tidied {
            run.stop(error.context("the files were not brought in step"));
        }
        Ok(run)
    }
}

fn is_made_here(file: &Replacement) -> bool {
    file.old.is_empty()
}

/// Takes the `refused` ones among these committed `files` back.
fn put_back(
    workspace: &Workspace,
    files: &[Replacement],
    refused: &HashSet<&str>,
    unwritten: &HashMap<String, String>,
) -> Result<()> {
    let reverse = |Replacement { path, old, new }: &Replacement| Replacement {
        path: path.clone(),
        old: new.clone(),
        new: unwritten.get(path).unwrap_or(old).clone(),
    };
    let reversed: Vec<_> = files.iter().filter(|file| refused.contains(&*file.path)).map(reverse).collect();
    workspace.commit_rewrites(&reversed, "byline: Put back what was not written")
}

/// Commits the `files` of new articles, and removes those that were made for a `refused` one.
fn keep_or_discard(workspace: &Workspace, files: &[Replacement], refused: &HashSet<&str>) -> Result<()> {
    let (unwanted, kept): (Vec<_>, Vec<_>) = files.iter().partition(|file| refused.contains(&*file.path));
    let kept: Vec<_> =
        kept.into_iter().map(|file| Replacement { old: file.new.clone(), ..file.clone() }).collect();
    workspace.commit_rewrites(&kept, "byline: Add a new article")?;
    unwanted
        .into_iter()
        .filter(|file| is_made_here(file))
        .try_for_each(|file| workspace.project.discard(file))
}

fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}
