//! Finding out from the live articles what became of a write that was never answered.

use super::verify::{mismatch, sent_parts};
use crate::{
    content::{ArticleId, Key, Live, Part},
    forem::{Listing, live_changes},
    ledger::{Agreement, Event, Intent, IntentRecord, LiveState, Mismatch, NewRecord, Role},
};

#[derive(Debug)]
pub(crate) enum Lookup<'l> {
    /// Parts that are not as sent may have been edited since, so they are disputed.
    Found(&'l Live, Mismatch),
    /// Not there. It could still land.
    Absent,
    /// The article is gone, or has changed in other ways.
    Unknown,
}

/// `is_taken` says whether an id belongs to another record, and so cannot be this create.
pub(crate) fn look_up<'l>(
    open: &IntentRecord,
    listing: &'l Listing,
    is_taken: impl Fn(ArticleId) -> bool,
) -> Lookup<'l> {
    let (intent, before) = (&open.intent, open.before.as_ref());
    let live = match before {
        None => match created(intent, listing, is_taken) {
            Some(live) => live,
            None => return Lookup::Absent,
        },
        Some(before) => match listing.get(before.id()) {
            Some(live) if is_untouched(intent, before, live) => return Lookup::Absent,
            Some(live) => live,
            None => return Lookup::Unknown,
        },
    };
    let Mismatch { mut unmet, mut disputed } = mismatch(intent, before, live);
    // Without an answer, other tags than were sent may be a browser edit as well as the server's aliases.
    let (tags, sent_tags) =
        (Part::Field(Key::Tags), intent.fields.get(&Key::Tags).filter(|sent| !sent.is_unset()));
    let has_other_tags = sent_tags
        .zip(live.content().get(Key::Tags))
        .is_some_and(|(sent, found)| !Key::Tags.same(sent, found));
    if has_other_tags && !unmet.contains(&tags) {
        unmet.push(tags);
    }
    let shows_write = before.is_none_or(|before| {
        let (changed, sent) = (live_changes(before, live), sent_parts(intent));
        unmet.is_empty() || changed.iter().any(|part| sent.contains(part) && !unmet.contains(part))
    });
    disputed.extend(unmet);
    if shows_write { Lookup::Found(live, Mismatch { unmet: Vec::new(), disputed }) } else { Lookup::Unknown }
}

fn is_untouched(intent: &Intent, before: &Live, live: &Live) -> bool {
    // Tags on an untagged post are no drift, but they may be this very write.
    let has_sent_tags = intent.fields.contains_key(&Key::Tags) && before.meta.tags != live.meta.tags;
    live_changes(before, live).is_empty() && !has_sent_tags
}

/// The oldest article made since the intent that it has created.
fn created<'l>(
    intent: &Intent,
    listing: &'l Listing,
    is_taken: impl Fn(ArticleId) -> bool,
) -> Option<&'l Live> {
    listing.created_by(intent).filter(|live| !is_taken(live.id())).last()
}

/// The record of `open` having been stored as `live`.
pub(crate) fn written(
    open: &IntentRecord,
    live: &Live,
    mismatch: Mismatch,
    fault: Option<String>,
) -> NewRecord {
    let agreement = Agreement { file: open.intent.file.clone(), live: LiveState::new(live), mismatch, fault };
    NewRecord::outcome(&open.name, &open.origin, Event::Written(agreement))
        .with_text(Role::File, &open.file_text)
        .with_text(Role::After, &live.body_markdown)
}
