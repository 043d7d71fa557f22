//! Browser edits into files, by a three-way merge. Writes files and nothing else.

mod merge;

use schemars::JsonSchema;
use serde::Serialize;

use self::merge::{Merge, merged_text};
use super::{
    gather::{BaseError, State, Tracked},
    session::Session,
};
use crate::{
    Problem, Result, Status,
    content::{ArticleId, Live, Part},
    ledger::{FileState, Folder, Kind, Mismatch, Seen},
    plan::{Base, Comparison, Difference, Identity, Note, has_moved_since_pull, live_changes},
    source::{ArticleFile, Document, Handle, Selection, Selector, conflict},
    text::Labels,
};

#[derive(Clone, Debug, Default)]
pub struct PullOptions {
    /// Empty for every article.
    pub only: Vec<Selector>,
    /// Mark the live article as seen, and take nothing from it.
    pub keep_file: bool,
    /// Leave out drafts and scheduled posts, because the files are about to be shown in public.
    pub skip_drafts: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pulled {
    pub files: Vec<PulledFile>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug)]
pub struct PulledFile {
    pub path: String,
    pub id: ArticleId,
    /// Whether anyone can read the live article.
    pub is_public: bool,
    pub result: PullResult,
    /// What the file gained.
    pub difference: Difference,
    pub conflicts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullResult {
    Merged,
    Conflict,
    Kept,
}

pub fn pull(session: &Session, options: &PullOptions) -> Result<Pulled> {
    let _lock = session.workspace.repo.lock()?;
    let mut state = State::take(session, None)?;
    state.ensure_matched(&options.only)?;
    let only = Selection::new(&options.only);
    let changed = state.choose_bases(&only)?;
    let is_selected = |path: &str| only.selects(Handle::of_file(path));
    let problems = state.unreadable().iter().filter(|problem| is_selected(&problem.path)).cloned().collect();
    let notes = Vec::from_iter(state.skipped_note(&only));
    let mut pulled = Pulled { problems, notes, ..Pulled::default() };
    for tracked in state.tracked().filter(|tracked| only.selects(tracked.handles())) {
        match (tracked.identity, tracked.live) {
            (Identity::Unknown(problem) | Identity::Doubtful(_, problem), _) => {
                pulled.problems.push(Problem::clone(problem))
            }
            (_, Some(live)) if options.skip_drafts && !live.meta.is_public(session.now()) => {
                let base = state.bases.get(&live.id());
                if base.is_some_and(|base| !state.describes(base, live)) {
                    let message =
                        "edited on DEV and left out, since it is not public; run `byline pull` yourself";
                    pulled.notes.push(Note::new(&tracked.file.path, message));
                }
            }
            (_, Some(live)) if changed.contains(&live.id()) => {
                state.pull_article(tracked, live, options.keep_file, &mut pulled)?;
            }
            _ => {}
        }
    }
    Ok(pulled)
}

impl Pulled {
    pub fn status(&self) -> Status {
        let conflicts =
            self.files.iter().filter(|file| file.result == PullResult::Conflict).map(|_| Status::Drift);
        conflicts.chain(self.problems.iter().map(Problem::status)).max().unwrap_or(Status::Done)
    }
}

impl State<'_> {
    fn pull_article(
        &self,
        tracked: Tracked,
        live: &Live,
        keep_file: bool,
        pulled: &mut Pulled,
    ) -> Result<()> {
        let (file, now) = (tracked.file, self.session.now());
        if let Some(conflict) = file.problems.iter().find(|problem| problem.rule == Problem::CONFLICT) {
            pulled.problems.push(conflict.clone().in_file(&file.path));
            return Ok(());
        }
        let stamp = self.stamp(live);
        let baseline = match self.baseline(tracked) {
            Ok(baseline) => baseline,
            Err(BaseError::Other(error)) => return Err(error),
            Err(BaseError::Damaged(damage)) => {
                pulled.problems.push(damage.problem(Some(&file.path)));
                return Ok(());
            }
        };
        let comparison = Comparison::new(&file.content, live, baseline.as_ref(), now);
        let is_unseen = match self.bases.get(&live.id()) {
            Some(base) if comparison.file_changed && !comparison.edit.is_empty() => {
                self.ledger().seen(base, &file.path, file.text())? != Seen::Yes
            }
            _ => false,
        };
        let last_pull = self.last_pull(file);
        let was_taken_back = comparison.live_changed.is_empty()
            && !comparison.edit.is_empty()
            && has_moved_since_pull(file, live, self.bases.get(&live.id()));
        let has_drift = match &baseline {
            _ if last_pull.as_ref().is_some_and(|pulled| !live_changes(pulled, live).is_empty()) => true,
            Some(_) => {
                // A browser edit that the file has too is no news, yet it blocks the file's other edits.
                let blocks = !comparison.live_changed.is_empty() && !comparison.edit.is_empty();
                is_unseen
                    || was_taken_back
                    || blocks
                    || comparison.has_news(&file.content)
                    || (comparison.was_tagged && !keep_file)
            }
            None => !comparison.edit.is_empty(),
        };
        if !has_drift || file.stamp.as_ref() == Some(&stamp) {
            return Ok(());
        }

        let (ours, theirs) = conflict::labels(&stamp);
        let labels = Labels { ours: &ours, theirs: &theirs };
        let ancestor = match last_pull {
            Some(pulled) => Some(self.pulled_baseline(file, pulled, baseline)),
            // Merged against a base that it never had, this file's age would pass for an edit.
            None if is_unseen => self.seen_baseline(file, live.id())?,
            // Only the clone that pulled knows which of the file's edits came from DEV.
            None if was_taken_back => None,
            None => baseline,
        };
        let mut merge =
            if keep_file { Merge::default() } else { self.merge(file, live, ancestor.as_ref(), labels) };
        if let Some(base) = self.bases.get(&live.id()).filter(|_| is_unseen && !keep_file) {
            merge.taken.fields.extend(self.fields_new_to(file, live, base, ancestor.as_ref()));
        }
        // Only a later pull wants this, and can do without.
        let _ = self.session.workspace.remember_pulled(&stamp, live);
        let written = merged_text(file, &merge, &stamp, labels).and_then(|text| {
            self.session.workspace.project.rewrite(&file.path, file.text(), &text)?;
            // Conflict markers can leave the front matter unreadable; no diff is shown then.
            Ok(Document::parse(&text).ok().flatten())
        });
        if merge.dropped_description {
            let message =
                "DEV's editor dropped the description; the file keeps it, and the next apply puts it back";
            pulled.notes.push(Note::new(&file.path, message));
        }
        let conflicts: Vec<_> =
            merge.disputed.parts().into_iter().chain(merge.has_body_conflict.then_some(Part::Body)).collect();
        let result = match conflicts.is_empty() {
            _ if keep_file => PullResult::Kept,
            true => PullResult::Merged,
            false => PullResult::Conflict,
        };
        let difference = Difference::of_patch(&file.typed(), &merge.taken);
        let (path, id, is_public) = (file.path.clone(), live.id(), live.meta.is_public(now));
        match written {
            Ok(merged) => {
                let difference = difference.in_file(merged.as_ref().unwrap_or(&file.document));
                pulled.files.push(PulledFile { path, id, is_public, result, difference, conflicts });
            }
            Err(problem) => pulled.problems.push(problem.in_file(&path)),
        }
        Ok(())
    }

    /// The live state that the file's stamp names, unless a record has spent the stamp since.
    fn last_pull(&self, file: &ArticleFile) -> Option<Live> {
        let stamp = file.stamp.as_ref()?;
        self.session.workspace.pulled(stamp).filter(|live| self.stamp(live) == *stamp)
    }

    /// `baseline` as it would be had the file agreed with `pulled`.
    fn pulled_baseline(&self, file: &ArticleFile, pulled: Live, baseline: Option<Base>) -> Base {
        let (mut content, file_text) = (pulled.content(), file.text().to_owned());
        if let Some(baseline) = baseline {
            let moved = live_changes(&baseline.live, &pulled);
            let taken = content.pick(&moved);
            content.fields = baseline.file.fields;
            content.apply(taken);
        }
        let file =
            FileState { body_sha256: content.body_digest(), fields: content.fields, ..FileState::new(file) };
        Base { file, file_text, live: pulled, replaced: None, mismatch: Mismatch::default() }
    }

    /// The newest base that this checkout has seen.
    fn seen_baseline(&self, file: &ArticleFile, id: ArticleId) -> Result<Option<Base>> {
        let names = self.ledger().names(Folder::Article(id)).rev();
        for name in names.filter(|name| matches!(name.kind, Kind::Base | Kind::Written)) {
            if let Some(base) = self.ledger().agreement(name)?
                && self.ledger().seen(&base, &file.path, file.text())? == Seen::Yes
            {
                return Ok(Some(self.recorded_baseline(&base)?));
            }
        }
        Ok(None)
    }
}
