//! Browser edits into files, by a three-way merge. Writes files and nothing else.

mod last_pull;
mod merge;

use schemars::JsonSchema;
use serde::Serialize;

use self::merge::{Merge, merged_text};
use super::{gather::State, session::Session};
use crate::{
    Problem, Result, Status,
    content::{ArticleId, Live, Part},
    forem::live_changes,
    ledger::{FileState, Folder, Kind, Mismatch, Seen},
    plan::{Base, Comparison, Difference, Identity, Note},
    source::{Document, Handle, Rendered, Selection, Selector, Source, conflict},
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
    let notes = state.skipped_note(&only).into_iter().chain(state.fileless_note(&only)).collect();
    let mut pulled = Pulled { problems, notes, ..Pulled::default() };
    for tracked in state.tracked().filter(|tracked| only.selects(tracked.handles())) {
        match (tracked.identity, tracked.live) {
            (Identity::Unlisted(_, problem), _) => pulled.problems.push(problem.clone().into_warning()),
            (Identity::Unknown(problem) | Identity::Doubtful(_, problem), _) => {
                pulled.problems.push(Problem::clone(problem))
            }
            (_, Some(live)) if options.skip_drafts && !live.meta.is_public(session.now()) => {
                let base = state.bases.get(&live.id());
                if base.is_some_and(|base| !state.describes(base, live)) {
                    let message =
                        "edited on DEV and left out, since it is not public; run `byline pull` yourself";
                    pulled.notes.push(Note::new(tracked.file.path(), message));
                }
            }
            (_, Some(live)) if changed.contains(&live.id()) => match state.compare(tracked.file, live) {
                Ok(comparison) => state.pull_article(&comparison, options.keep_file, &mut pulled)?,
                Err(error) => pulled.problems.push(error.in_file(tracked.file)?),
            },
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
    fn pull_article(&self, comparison: &Comparison, keep_file: bool, pulled: &mut Pulled) -> Result<()> {
        let (&Comparison { file, live, record, ref parts, .. }, now) = (comparison, self.session.now());
        let Source { path, document, typed, conflict, .. } = &*file.source;
        if let Some(conflict) = conflict {
            pulled.problems.push(conflict.clone());
            return Ok(());
        }
        let (stamp, last_pull) = (comparison.stamp(live), self.last_pull(comparison)?);
        let has_more = comparison.drift().is_some()
            || !comparison.has_seen_base()
            || (parts.was_tagged && !keep_file)
            || last_pull.as_ref().is_some_and(|pulled| !live_changes(pulled, live).is_empty());
        if !has_more || comparison.is_pulled() {
            return Ok(());
        }

        let (ours, theirs) = conflict::side_names(&stamp);
        let labels = Labels { ours: &ours, theirs: &theirs };
        let ancestor = match last_pull {
            Some(pulled) => Some(pulled_base(comparison, pulled)),
            // Merged against a base that it never had, this file's age would pass for an edit.
            None if !comparison.has_seen_base() => self.seen_base(file, live.id())?,
            // The browser may have taken a pulled edit back, which this clone could not tell from the writer's own.
            None if !parts.patch.is_empty() && comparison.has_moved_since_pull() => None,
            None => comparison.base.clone(),
        };
        let mut merge =
            if keep_file { Merge::default() } else { self.merge(file, live, ancestor.as_ref(), labels)? };
        if let Some(unseen) = record.filter(|_| !comparison.has_seen_base() && !keep_file) {
            merge.taken.fields.extend(self.fields_new_to(file, live, unseen, ancestor.as_ref()));
        }
        // Only a later pull wants this, and can do without.
        let _ = self.session.workspace.remember_pulled(&stamp, live);
        let written = merged_text(file, &merge, &stamp, labels).and_then(|text| {
            let text = merged_text(file, &merge, &self.stamp_for(&stamp, file, &text, live), labels)?;
            self.session.workspace.project.rewrite(path, file.text(), &text)?;
            // Conflict markers can leave the front matter unreadable; no diff is shown then.
            Ok(Document::parse(&text).ok().flatten())
        });
        if merge.dropped_description {
            let message =
                "DEV's editor dropped the description; the file keeps it, and the next apply puts it back";
            pulled.notes.push(Note::new(path, message));
        }
        let conflicts: Vec<_> =
            merge.disputed.parts().into_iter().chain(merge.has_body_conflict.then_some(Part::Body)).collect();
        let result = match conflicts.is_empty() {
            _ if keep_file => PullResult::Kept,
            true => PullResult::Merged,
            false => PullResult::Conflict,
        };
        let difference = Difference::of_patch(typed, &merge.taken);
        let (path, id, is_public) = (path.clone(), live.id(), live.meta.is_public(now));
        match written {
            Ok(merged) => {
                let difference = difference.in_file(merged.as_ref().unwrap_or(document));
                pulled.files.push(PulledFile { path, id, is_public, result, difference, conflicts });
            }
            Err(problem) => pulled.problems.push(problem.in_file(&path)),
        }
        Ok(())
    }

    /// The newest base that this checkout has seen.
    fn seen_base(&self, file: &Rendered, id: ArticleId) -> Result<Option<Base>> {
        let names = self.ledger().names(Folder::Article(id)).rev();
        for name in names.filter(|name| matches!(name.kind, Kind::Base | Kind::Written)) {
            if let Some(record) = self.ledger().agreement(name)?
                && self.ledger().seen(&record, file.path(), file.text())? == Seen::Yes
            {
                return Ok(Some(self.recorded_base(&record)?));
            }
        }
        Ok(None)
    }
}

/// The base as it would be had the file agreed with `pulled`.
fn pulled_base(Comparison { file, base, .. }: &Comparison, pulled: Live) -> Base {
    let mut content = pulled.content();
    if let Some(base) = base {
        let taken = content.pick(&live_changes(&base.live, &pulled));
        content.fields = base.sent.fields.clone();
        content.apply(taken);
    }
    let sent =
        FileState { body_sha256: content.body_digest(), fields: content.fields, ..FileState::new(file) };
    let (source_text, mismatch) = (file.text().to_owned(), Mismatch::default());
    Base { source_text, sent, live: pulled, replaced: None, mismatch, seen: Seen::Yes }
}
