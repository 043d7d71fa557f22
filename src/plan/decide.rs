//! The decision for one article. It works like `git push`:
//!
//! | File since base | Live since base | Result |
//! |---|---|---|
//! | any | equal to the file | nothing to write |
//! | changed | same | update |
//! | same | changed | drift, a warning |
//! | changed | changed | drift, blocking |

use jiff::Timestamp;

use super::{
    Action, Change, Drift,
    caution::cautions,
    compare::{Base, Comparison},
    difference::Difference,
    identity::Tokens,
    saved::{FileVersion, PendingLinks, Target, Write},
};
use crate::{
    Problem,
    content::{Content, Key, Live, Patch, Payload, Stamp, Value, body_meaning},
    forem::{Stored, same_but_for_labels},
    ledger::{BaseRecord, Seen},
    source::ArticleFile,
};

pub struct Situation<'a> {
    pub file: &'a ArticleFile,
    /// `None` for a new article.
    pub live: Option<&'a Live>,
    pub baseline: Option<&'a Base>,
    /// The ledger's newest record for the article, even where it is not this file's baseline.
    pub base: Option<&'a BaseRecord>,
    /// The number of the article's next record.
    pub next_number: u32,
    pub tokens: &'a Tokens,
    pub seen: Seen,
    pub has_moved_since_pull: bool,
    pub overwrite: bool,
    /// An earlier state that the file restores: sent byte for byte, if it still says what the file says.
    pub restores: Option<&'a Live>,
    pub now: Timestamp,
}

pub struct Decision {
    pub verdict: Verdict,
    pub notes: Vec<String>,
}

pub enum Verdict {
    /// `is_news` if the base does not record this agreement yet.
    Agrees {
        is_news: bool,
    },
    Differs(Box<Change>),
    Refused(Problem),
}

pub fn decide(situation: &Situation) -> Decision {
    let Some(live) = situation.live else {
        return Decision {
            verdict: create(situation),
            notes: ignored_organization(situation.file).into_iter().collect(),
        };
    };
    let Situation { file, baseline, base, now, .. } = *situation;
    let mut comparison = Comparison::new(&file.content, live, baseline, now);
    let is_acknowledged = situation.overwrite || file.stamp == Some(stamp(base, live));
    let is_untouched_draft = !live.meta.published && comparison.live_changed.is_empty();
    let revises_unseen_draft = situation.seen == Seen::Revised && is_untouched_draft;

    let drift = match baseline {
        _ if comparison.edit.is_empty() => comparison.has_news(&file.content).then_some(Drift::LiveChanged),
        None => Some(Drift::NoBase),
        Some(_) if !comparison.file_changed || situation.seen == Seen::Replaced => Some(Drift::LiveChanged),
        Some(_) if situation.seen != Seen::Yes && !revises_unseen_draft => Some(Drift::UnseenBase),
        Some(_) => (!comparison.live_changed.is_empty() || situation.has_moved_since_pull)
            .then_some(Drift::BothChanged),
    };
    if is_acknowledged && baseline.is_none() {
        // Fields that the server hides cannot be compared, and "mine wins" includes them.
        let current = live.content();
        let hidden = file
            .content
            .fields
            .iter()
            .filter(|(key, value)| current.get(**key).is_none() && !value.is_unset());
        comparison.edit.fields.extend(hidden.map(|(key, value)| (*key, value.clone())));
    }
    // Blank space around the body is no change, except to a rollback, which restores every byte.
    if let Some(earlier) = situation.restores.filter(|earlier| differs_in_spacing(earlier, live)) {
        comparison.edit.body.get_or_insert_with(|| earlier.content().body.to_string());
    }
    // A stand-in that an earlier run left is filled in only after a write of its article.
    if drift.is_none() && !file.addresses.pending.is_empty() {
        comparison.edit.body.get_or_insert_with(|| live.content().body.to_string());
    }
    let mut verdict = match drift {
        Some(drift) if !is_acknowledged => {
            Verdict::Differs(drifted(situation, live, &comparison, drift).into())
        }
        _ if comparison.edit.is_empty() => {
            let is_recorded = base.is_some_and(|base| base.is_record_of(file));
            Verdict::Agrees { is_news: !is_recorded || !comparison.live_changed.is_empty() }
        }
        _ => update(situation, live, &comparison.edit, drift.is_some() && situation.overwrite),
    };
    let mut notes = notes(situation, live, &comparison);
    if let Verdict::Differs(change) = &mut verdict {
        change.quotes_draft = !live.meta.is_public(now)
            && (drift.is_some() || revises_unseen_draft || takes_over_a_field(change, baseline));
        notes.extend(base.filter(|_| revises_unseen_draft && change.write().is_some()).map(whose_text));
    }
    Decision { verdict, notes }
}

fn whose_text(BaseRecord { origin, .. }: &BaseRecord) -> String {
    let branch =
        origin.source.branch.as_ref().map(|branch| format!(" from the branch {branch}")).unwrap_or_default();
    format!("this revision replaces the draft that {} applied{branch}; the snapshot keeps it", origin.actor)
}

/// The stamp of a file that has seen `live`.
pub fn stamp(base: Option<&BaseRecord>, live: &Live) -> Stamp {
    Stamp::new(base.map_or(0, |base| base.name.number), &live.fingerprint())
}

/// Whether the file holds a pulled edit, and the live article is no longer what was pulled. An edit that was
/// taken back in the browser shows in no other way.
pub fn has_moved_since_pull(file: &ArticleFile, live: &Live, base: Option<&BaseRecord>) -> bool {
    let (Some(stamp), Some(base)) = (&file.stamp, base) else { return false };
    let [then, now] = [base.agreement.live.fingerprint(), live.fingerprint()]
        .map(|fingerprint| Stamp::new(base.name.number, &fingerprint));
    stamp.shares_base_with(&now) && *stamp != then && *stamp != now
}

/// Whether the file now sets a field that only the browser had filled in.
fn takes_over_a_field(change: &Change, baseline: Option<&Base>) -> bool {
    change.difference.fields.iter().any(|change| {
        matches!(change.from, Some(Value::Text(_) | Value::List(_)))
            && baseline.is_none_or(|baseline| !baseline.file.fields.contains_key(&change.field))
    })
}

/// devpub's key, which would otherwise put a new article under the author's own name without a word.
fn ignored_organization(file: &ArticleFile) -> Option<String> {
    let entry = file.document.entry("organization_id").ok()??;
    (!entry.value.is_empty() && file.content.text(Key::Organization).is_none())
        .then(|| "`organization_id` is ignored; write `organization: NAME` instead".to_owned())
}

fn differs_in_spacing(earlier: &Live, live: &Live) -> bool {
    let [earlier, live] = [earlier, live].map(|live| Stored::new(&live.body_markdown).body());
    earlier != live && body_meaning(earlier) == body_meaning(live)
}

fn create(situation: &Situation) -> Verdict {
    let file = situation.file;
    let mut fields = file.content.fields.clone();
    fields.retain(|_, value| !value.is_unset());
    let edit = Patch { fields, body: Some(file.content.body.to_string()) };
    Verdict::Differs(
        write(
            situation,
            None,
            &edit,
            Payload::create(&file.content, &situation.tokens.for_file(file)),
            false,
        )
        .into(),
    )
}

fn update(situation: &Situation, live: &Live, edit: &Patch, overwrites_drift: bool) -> Verdict {
    let Situation { file, base, .. } = *situation;
    let exact =
        situation.restores.filter(|earlier| same_but_for_labels(&file.content.body, &earlier.content().body));
    let edit = &if exact.is_some() { edit.clone() } else { keeping_description(edit, &file.content, live) };
    let payload = exact.and_then(|earlier| Payload::restore(live, edit, earlier));
    match payload.map_or_else(|| Payload::update(live, edit), Ok) {
        Ok(payload) => {
            let existing = (live, Target::new(live, base, situation.next_number));
            Verdict::Differs(write(situation, Some(existing), edit, payload, overwrites_drift).into())
        }
        Err(problem) => Verdict::Refused(problem.in_file(&file.path)),
    }
}

/// Front matter with a title and no description has one generated on every save. If the present one is
/// what the file asks for, it lasts only by being written too.
fn keeping_description(edit: &Patch, file: &Content, live: &Live) -> Patch {
    let mut edit = edit.clone();
    if Stored::new(&live.body_markdown).has_title()
        && !live.declares(Key::Description)
        && let Some(wanted) = file.get(Key::Description)
        && wanted.as_text() == Some(live.meta.description.trim())
    {
        edit.fields.insert(Key::Description, wanted.clone());
    }
    edit
}

fn write(
    situation: &Situation,
    existing: Option<(&Live, Target)>,
    edit: &Patch,
    payload: Payload,
    overwrites_drift: bool,
) -> Change {
    let Situation { file, now, .. } = *situation;
    let (live, target) = existing.unzip();
    let current = live.map_or_else(Content::default, Live::content);
    let pending = &file.addresses.pending;
    let links = (!pending.is_empty())
        .then(|| PendingLinks { pending: pending.clone(), body: file.content.body.to_string() });
    let announce = |body: &String| {
        pending.keys().fold(body.clone(), |body, stand_in| body.replace(stand_in, "<known after apply>"))
    };
    let shown = Patch { fields: edit.fields.clone(), body: edit.body.as_ref().map(announce) };
    let write = Write {
        links,
        file: FileVersion::new(file),
        target,
        fields: edit.fields.clone(),
        edits_body: edit.body.is_some(),
        payload,
    };
    let action = Action::Write {
        write: write.into(),
        cautions: cautions(live, &current, edit, now),
        overwrites_drift,
    };
    change(file, live, Difference::of_patch(&current, &shown), action)
}

fn drifted(situation: &Situation, live: &Live, comparison: &Comparison, drift: Drift) -> Change {
    let current = live.content();
    let difference = match situation.baseline {
        Some(base)
            if drift != Drift::UnseenBase
                && !comparison.live_changed.is_empty()
                && base.mismatch.disputed.is_empty() =>
        {
            Difference::between(&base.live.content(), &current, &comparison.live_changed)
        }
        _ => Difference::between(&situation.file.content, &current, &comparison.edit.parts()),
    };
    change(situation.file, Some(live), difference, Action::Drift(drift))
}

fn change(file: &ArticleFile, live: Option<&Live>, difference: Difference, action: Action) -> Change {
    let live = live.map(|live| (live.meta.clone(), live.fingerprint()));
    Change {
        path: file.path.clone(),
        title: file.content.title().to_owned(),
        live,
        difference: difference.in_file(&file.document),
        action,
        quotes_draft: false,
    }
}

fn notes(situation: &Situation, live: &Live, comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(base) = situation.base.filter(|base| base.origin.path != situation.file.path) {
        notes.push(format!("article {} was at {} before", live.id(), base.origin.path));
    }
    if comparison.was_tagged && !comparison.edit.fields.contains_key(&Key::Tags) {
        notes.push(format!("DEV added the tags {}; they are kept", live.meta.tags.join(", ")));
    }
    if comparison.was_reverted {
        notes.push("DEV's code labelling put the previous text back over the last write".to_owned());
    }
    let frozen =
        comparison.impossible.iter().map(|key| format!("`{key}` is ignored: DEV no longer lets it change"));
    notes.extend(frozen);
    notes
}
