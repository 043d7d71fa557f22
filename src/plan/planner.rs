//! Deciding for one article after another: a create, an update, drift or nothing.

use jiff::Timestamp;

use super::{
    Note, Plan,
    change::{Action, Change},
    compare::Comparison,
    identity::Tokens,
    reconcile::Base,
    saved::{Agreed, FileVersion, Target, Write},
};
use crate::{
    Problem, Result,
    check::{self, Occasion, Sending, Subject, Taken},
    content::{Content, Key, Live, Patch, Payload, Value, body_meaning},
    forem::{Listing, Stored, same_but_for_labels},
    ledger::BaseRecord,
    source::{CheckConfig, Rendered, Source},
};

pub(crate) struct Planner<'a> {
    pub plan: Plan,
    config: &'a CheckConfig,
    tokens: Tokens,
    taken: Taken,
    now: Timestamp,
}

/// What the command line asks for one article, besides what its file says.
#[derive(Clone, Copy)]
pub(crate) struct Wishes<'a> {
    /// The file wins over drift.
    pub overwrite: bool,
    /// An earlier state that the file restores: sent byte for byte, if it still says what the file says.
    pub restores: Option<&'a Live>,
    /// The article leaves its series, even if it is not known to have one.
    pub clears_series: bool,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(plan: Plan, listing: &Listing, config: &'a CheckConfig, now: Timestamp) -> Self {
        Self { plan, config, tokens: Tokens::new(listing), taken: Taken::by(listing.iter(), now), now }
    }

    pub(crate) fn create(&mut self, file: &Rendered) {
        let mut patch = file.content.to_patch();
        patch.fields.retain(|_, value| !value.is_unset());
        let payload = Payload::create(&file.content, &self.tokens.for_file(file));
        self.note(file, ignored_organization(&file.source));
        self.admit(file, None, Change::writing(file, None, &patch, payload, self.now));
    }

    pub(crate) fn update(&mut self, comparison: &Comparison, target: Target, wishes: Wishes) {
        let Comparison { file, live, record, ref parts, .. } = *comparison;
        let (drift, is_acknowledged) = (comparison.drift(), wishes.overwrite || comparison.is_pulled());
        let mut patch = patch_to_send(comparison, is_acknowledged, wishes.restores);
        patch.fields.extend(wishes.clears_series.then_some((Key::Series, Value::Empty)));
        self.note(file, notes(comparison, &patch));
        let mut change = match drift {
            Some(drift) if !is_acknowledged => Change::drifted(comparison, &patch, drift),
            _ if patch.is_empty() => {
                let is_recorded = record.is_some_and(|record| record.is_record_of(file));
                let is_news = !is_recorded || !parts.live_changes().is_empty();
                self.plan.agreements.extend(is_news.then(|| Agreed { file: FileVersion::new(file), target }));
                self.plan.unchanged += 1;
                return;
            }
            _ => match payload(&file.content, live, patch, wishes.restores) {
                Ok((patch, payload)) => {
                    Change::writing(file, Some((live, target)), &patch, payload, self.now)
                }
                Err(problem) => return self.refuse(file, problem),
            },
        };
        if let Action::Write { overwrites_drift, .. } = &mut change.action {
            *overwrites_drift = drift.is_some() && wishes.overwrite;
            self.note(file, record.filter(|_| comparison.revises_unseen_draft()).map(whose_text));
        }
        let is_draft = |live: &Live| !live.meta.is_public(self.now);
        change.quotes_draft = match wishes.restores {
            Some(earlier) => is_draft(earlier) || is_draft(live),
            None => {
                is_draft(live)
                    && (drift.is_some()
                        || comparison.revises_unseen_draft()
                        || takes_over_a_field(&change, comparison.base.as_ref()))
            }
        };
        self.admit(file, Some(live), change);
    }

    pub(crate) fn note(&mut self, file: &Rendered, messages: impl IntoIterator<Item = String>) {
        self.plan.notes.extend(messages.into_iter().map(|message| Note::new(file.path(), message)));
    }

    /// Adds `change` to the plan, unless it is a write that the checks find an error in.
    fn admit(&mut self, file: &Rendered, live: Option<&Live>, change: Change) {
        if let Some(Write { fields, edits_body, payload, .. }) = change.write() {
            let write = &Sending { path: file.path(), fields, edits_body: *edits_body, payload };
            let mut findings = check::file(&self.subject(file, Occasion::of(write, live)));
            self.taken.check(write, live, &mut findings);
            let problems = findings.into_problems();
            let has_error = problems.iter().any(Problem::is_error);
            self.plan.problems.extend(problems);
            if has_error {
                return;
            }
            self.taken.admit(write, live);
        }
        self.plan.changes.push(change);
    }

    /// Prefers the checks' errors to `problem`, since a rule usually knows the cause and its line.
    fn refuse(&mut self, file: &Rendered, problem: Problem) {
        let mut errors = check::file(&self.subject(file, Occasion::Offline)).into_problems();
        errors.retain(Problem::is_error);
        self.plan.problems.extend(if errors.is_empty() {
            vec![problem.in_file(file.path())]
        } else {
            errors
        });
    }

    fn subject<'s>(&self, file: &'s Rendered, occasion: Occasion<'s>) -> Subject<'s>
    where
        'a: 's,
    {
        Subject { file, config: self.config, occasion, now: self.now }
    }
}

/// What differs, and what has to be written although it cannot be seen to differ.
fn patch_to_send(comparison: &Comparison, is_acknowledged: bool, restores: Option<&Live>) -> Patch {
    let Comparison { file, live, base, parts, .. } = comparison;
    let mut patch = parts.patch.clone();
    // Fields that the server hides cannot be compared, and "mine wins" includes them.
    if is_acknowledged && base.is_none() {
        let (current, mut hidden) = (live.content(), file.content.fields.clone());
        hidden.retain(|&key, value| current.get(key).is_none() && !value.is_unset());
        patch.fields.extend(hidden);
    }
    // Blank space around the body is no change, except to a rollback, which restores every byte.
    if let Some(earlier) = restores.filter(|earlier| differs_in_spacing(earlier, live)) {
        patch.body.get_or_insert_with(|| earlier.content().body.to_string());
    }
    // A stand-in that an earlier run left is filled in only after a write of its article.
    if comparison.drift().is_none() && !file.pending.is_empty() {
        patch.body.get_or_insert_with(|| live.content().body.to_string());
    }
    patch
}

/// The request, and the patch that it amounts to.
fn payload(
    file: &Content,
    live: &Live,
    patch: Patch,
    restores: Option<&Live>,
) -> Result<(Patch, Payload), Problem> {
    let exact = restores.filter(|earlier| same_but_for_labels(&file.body, &earlier.content().body));
    if let Some(payload) = exact.and_then(|earlier| Payload::restore(live, &patch, earlier)) {
        return Ok((patch, payload));
    }
    let patch = keeping_description(patch, file, live);
    Payload::update(live, &patch).map(|payload| (patch, payload))
}

/// Front matter with a title and no description has one generated on every save. If the present one is
/// what the file asks for, it lasts only by being written too.
fn keeping_description(mut patch: Patch, file: &Content, live: &Live) -> Patch {
    if Stored::new(&live.body_markdown).has_title()
        && !live.declares(Key::Description)
        && let Some(wanted) = file.get(Key::Description)
        && wanted.as_text() == Some(live.meta.description.trim())
    {
        patch.fields.insert(Key::Description, wanted.clone());
    }
    patch
}

fn differs_in_spacing(earlier: &Live, live: &Live) -> bool {
    let [earlier, live] = [earlier, live].map(|live| Stored::new(&live.body_markdown).body());
    earlier != live && body_meaning(earlier) == body_meaning(live)
}

/// Whether the file now sets a field that only the browser had filled in.
fn takes_over_a_field(change: &Change, base: Option<&Base>) -> bool {
    change.difference.fields.iter().any(|change| {
        matches!(change.from, Some(Value::Text(_) | Value::List(_)))
            && base.is_none_or(|base| !base.sent.fields.contains_key(&change.field))
    })
}

fn notes(Comparison { file, live, record, parts, .. }: &Comparison, patch: &Patch) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(record) = record.filter(|record| record.origin.path != file.path()) {
        notes.push(format!("article {} was at {} before", live.id(), record.origin.path));
    }
    let has_own_tags = file.content.get(Key::Tags).is_some_and(|tags| !tags.is_unset());
    if parts.was_tagged && !has_own_tags && !patch.fields.contains_key(&Key::Tags) {
        notes.push(format!("DEV added the tags {}; they are kept", live.meta.tags.join(", ")));
    }
    if parts.was_reverted {
        notes.push("DEV's code labelling put the previous text back over the last write".to_owned());
    }
    notes.extend(
        parts.impossible.iter().map(|key| format!("`{key}` is ignored: DEV no longer lets it change")),
    );
    notes
}

fn whose_text(BaseRecord { origin, .. }: &BaseRecord) -> String {
    let branch =
        origin.source.branch.as_ref().map(|branch| format!(" from the branch {branch}")).unwrap_or_default();
    format!("this revision replaces the draft that {} applied{branch}; the snapshot keeps it", origin.actor)
}

/// devpub's key, which would otherwise put a new article under the author's own name without a word.
fn ignored_organization(file: &Source) -> Option<String> {
    let entry = file.document.entry("organization_id").ok()??;
    (!entry.value.is_empty() && file.typed.text(Key::Organization).is_none())
        .then(|| "`organization_id` is ignored; write `organization: NAME` instead".to_owned())
}
