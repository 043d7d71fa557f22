//! Who changed what since the base, part by part. Plan, status, pull, rollback and MCP all read this one answer.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{
    content::{Content, Key, Live, Part, Patch, Value, body_meaning},
    forem::{carry_labels, live_changes, same, same_but_for_labels, was_tagged},
    ledger::{FileState, Mismatch, Seen},
};

/// A file and a live article that agreed. It comes from the ledger, from a commit or from a pull.
#[derive(Clone, Debug)]
pub struct Base {
    pub source_text: String,
    /// What that file asked for.
    pub sent: FileState,
    pub live: Live,
    /// The article that the base's write replaced, if it was a write.
    pub replaced: Option<Live>,
    pub mismatch: Mismatch,
    /// Git is asked only where the file has something to write.
    pub seen: Seen,
}

/// Who has changed one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    Nobody,
    File,
    Live,
    /// Also any difference for which there is no base.
    Both,
    /// Forem itself, as when it tags a post or renames a tag. That is kept, and is no drift.
    Server,
}

#[derive(Clone, Debug, Default)]
pub struct Reconciliation {
    changed: BTreeMap<Part, Changed>,
    /// What a write would have to change for the live article to say what the file says.
    pub patch: Patch,
    /// The server has an edit that the file does not reflect. One to a field that the file does not mention is in
    /// nobody's way, but is there to be pulled.
    pub has_news: bool,
    /// Tags appeared on an untagged post, as DEV adds them by itself.
    pub was_tagged: bool,
    /// DEV's labelling job put the previous body back over the last write.
    pub was_reverted: bool,
    /// What the file asks for and the API cannot do.
    pub impossible: Vec<Key>,
}

pub(crate) fn reconcile(file: &Content, live: &Live, base: Option<&Base>, now: Timestamp) -> Reconciliation {
    let current = live.content();
    let server = base.map(|base| OnServer::since(base, live, &current)).unwrap_or_default();
    let mut answer = Reconciliation {
        was_tagged: server.was_tagged,
        was_reverted: server.was_reverted,
        ..Default::default()
    };
    for part in Part::all() {
        let (is_unmet, in_live) = (server.unmet.contains(&part), server.edited.contains(&part));
        let (mut in_file, mut patch) = match part {
            Part::Field(key) => wanted_field(key, file, base, is_unmet, live, &current),
            Part::Body => wanted_body(file, base, is_unmet, in_live, &current),
        };
        if let Some((key, wanted)) =
            patch.fields.extract_if(.., |&key, wanted| !can_change(key, wanted, live, now)).next()
        {
            let is_asked_for = !wanted.is_unset() || (key == Key::Organization && file.get(key).is_some());
            answer.impossible.extend((in_file && is_asked_for).then_some(key));
            in_file = false;
        }
        let (differs, is_tagged) = (!patch.is_empty(), server.was_tagged && part == Part::Field(Key::Tags));
        let changed = match (in_file, in_live) {
            _ if base.is_none() && differs => Changed::Both,
            (true, true) => Changed::Both,
            // The tags may as well be the writer's, so they are kept quietly but never replaced quietly.
            (true, false) if is_tagged && differs => Changed::Both,
            (true, false) => Changed::File,
            (false, true) => Changed::Live,
            // A difference that was there at the base is the server's own doing, such as a tag's alias.
            (false, false) if differs || is_tagged => Changed::Server,
            (false, false) => Changed::Nobody,
        };
        let is_unmentioned = matches!(part, Part::Field(key) if file.get(key).is_none());
        answer.has_news |= matches!(changed, Changed::Live | Changed::Both) && (differs || is_unmentioned);
        if changed != Changed::Server {
            answer.patch.fields.extend(patch.fields);
            answer.patch.body = patch.body.or(answer.patch.body);
        }
        answer.changed.insert(part, changed);
    }
    answer
}

impl Reconciliation {
    pub fn changed(&self, part: Part) -> Changed {
        self.changed[&part]
    }

    pub fn has_file_changed(&self) -> bool {
        self.changed.values().any(|changed| matches!(changed, Changed::File | Changed::Both))
    }

    /// What someone has edited on the server.
    pub fn live_changes(&self) -> Vec<Part> {
        let edited =
            self.changed.iter().filter(|(_, changed)| matches!(changed, Changed::Live | Changed::Both));
        edited.map(|(&part, _)| part).collect()
    }
}

/// What has happened on the server since the base.
#[derive(Default)]
struct OnServer {
    edited: Vec<Part>,
    /// The parts of the base's write that still have to be made.
    unmet: Vec<Part>,
    was_tagged: bool,
    was_reverted: bool,
}

impl OnServer {
    fn since(base: &Base, live: &Live, current: &Content) -> Self {
        let replaced =
            base.replaced.as_ref().filter(|replaced| is_labelled_copy(replaced, live)).map(Live::content);
        let is_reverted =
            |&part: &Part| replaced.as_ref().is_some_and(|replaced| same(part, replaced, current));
        let (reverted, edited): (Vec<_>, Vec<_>) =
            live_changes(&base.live, live).into_iter().partition(is_reverted);
        Self {
            was_tagged: was_tagged(&base.live.content(), live),
            was_reverted: !reverted.is_empty(),
            edited: [&edited[..], &base.mismatch.disputed].concat(),
            unmet: [&reverted[..], &base.mismatch.unmet].concat(),
        }
    }
}

/// Whether the file has changed the field, and the value to write if the live article has another.
fn wanted_field(
    key: Key,
    file: &Content,
    base: Option<&Base>,
    is_unmet: bool,
    live: &Live,
    current: &Content,
) -> (bool, Patch) {
    let had = base.and_then(|base| base.sent.fields.get(&key));
    // A key that the file has dropped is cleared, but only an explicit `false` unpublishes.
    let is_dropped = key != Key::Published && (is_unmet || had.is_some_and(|had| !had.is_unset()));
    let Some(wanted) = file.get(key).or(is_dropped.then_some(&Value::Empty)) else {
        return Default::default();
    };
    let has_changed = base.is_some() && (is_unmet || had.is_none_or(|had| !key.same(had, wanted)));
    let differs = match current.get(key) {
        Some(value) => !key.same(wanted, value) && !is_own_address(key, wanted, value, live),
        None => has_changed,
    };
    (has_changed, Patch { fields: differs.then(|| (key, wanted.clone())).into_iter().collect(), body: None })
}

/// The same for the body, which keeps the labels that DEV has put on its bare fences.
fn wanted_body(
    file: &Content,
    base: Option<&Base>,
    is_unmet: bool,
    is_edited: bool,
    current: &Content,
) -> (bool, Patch) {
    let has_changed = base.is_some_and(|base| is_unmet || base.sent.body_sha256 != file.body_digest());
    let body = (has_changed || is_edited || base.is_none())
        .then(|| carry_labels(&file.body, &current.body, base.map_or("", |base| &base.source_text)))
        .filter(|body| body_meaning(body) != body_meaning(&current.body));
    (has_changed, Patch { body, ..Patch::default() })
}

fn is_labelled_copy(original: &Live, live: &Live) -> bool {
    let (original, live) = (&original.body_markdown, &live.body_markdown);
    body_meaning(original) != body_meaning(live) && same_but_for_labels(original, live)
}

/// Some tools save the address that the API reports for "no canonical URL".
fn is_own_address(key: Key, wanted: &Value, value: &Value, live: &Live) -> bool {
    key == Key::CanonicalUrl && value.is_unset() && wanted.as_text() == Some(&live.meta.url)
}

fn can_change(key: Key, wanted: &Value, live: &Live, now: Timestamp) -> bool {
    match key {
        Key::PublishedAt => live.meta.published_at.is_none_or(|time| time > now),
        Key::Organization | Key::AiDisclosureLevel => !wanted.is_unset(),
        _ => true,
    }
}
