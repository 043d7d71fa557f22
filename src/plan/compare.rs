//! Comparison by meaning. This is the one place that decides what counts as a change.

use jiff::Timestamp;

use crate::{
    content::{Content, Key, Live, Part, Patch, Value, body_meaning},
    forem::{carry_labels, same_but_for_labels, was_tagged},
    ledger::{FileState, Mismatch},
};

/// A base, with its texts.
#[derive(Clone, Debug)]
pub struct Base {
    pub file: FileState,
    pub file_text: String,
    pub live: Live,
    /// The article that the base's write replaced, if it was a write.
    pub replaced: Option<Live>,
    pub mismatch: Mismatch,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// What a write would have to change for the live article to say what the file says.
    pub edit: Patch,
    pub file_changed: bool,
    /// What someone has changed on the server since the base.
    pub live_changed: Vec<Part>,
    /// Tags appeared on an untagged post, as DEV adds them by itself.
    pub was_tagged: bool,
    /// DEV's labelling job put the previous body back over the last write.
    pub was_reverted: bool,
    /// What the file asks for and the API cannot do.
    pub impossible: Vec<Key>,
}

impl Comparison {
    pub fn new(file: &Content, live: &Live, base: Option<&Base>, now: Timestamp) -> Self {
        let current = live.content();
        let mut comparison = Self::default();
        let unmet = base.map(|base| comparison.compare_live(base, live, &current)).unwrap_or_default();

        for key in Key::ALL {
            let part = Part::Field(key);
            let had = base.and_then(|base| base.file.fields.get(&key));
            let is_unmet = unmet.contains(&part);
            // A key that the file has dropped is cleared, but only an explicit `false` unpublishes.
            let is_dropped = key != Key::Published && (is_unmet || had.is_some_and(|had| !had.is_unset()));
            let Some(wanted) = file.get(key).or(is_dropped.then_some(&Value::Empty)) else { continue };
            let changed = base.is_some() && (is_unmet || had.is_none_or(|had| !key.same(had, wanted)));
            let differs = match current.get(key) {
                Some(value) => !key.same(wanted, value) && !is_own_address(key, wanted, value, live),
                None => changed,
            };
            if differs && !can_change(key, wanted, live, now) {
                let is_asked_for =
                    !wanted.is_unset() || (key == Key::Organization && file.get(key).is_some());
                comparison.impossible.extend((changed && is_asked_for).then_some(key));
                continue;
            }
            if key == Key::Tags && comparison.was_tagged && changed && differs {
                // They may as well be the writer's, so they are kept quietly but never replaced quietly.
                comparison.live_changed.push(part);
            }
            comparison.file_changed |= changed;
            // A difference that was there at the base is the server's own doing, such as a tag's alias.
            if differs && (base.is_none() || changed || comparison.live_changed.contains(&part)) {
                comparison.edit.fields.insert(key, wanted.clone());
            }
        }

        let changed = base
            .is_none_or(|base| unmet.contains(&Part::Body) || base.file.body_sha256 != file.body_digest());
        comparison.file_changed |= changed;
        if changed || comparison.live_changed.contains(&Part::Body) {
            let body = carry_labels(&file.body, &current.body, base.map_or("", |base| &base.file_text));
            comparison.edit.body = (body_meaning(&body) != body_meaning(&current.body)).then_some(body);
        }
        comparison
    }

    /// Whether the server has changed in a way that `file` does not reflect yet. A change to a field that
    /// the file does not mention is in nobody's way, but is there to be pulled.
    pub fn has_news(&self, file: &Content) -> bool {
        let differing = self.edit.parts();
        let is_unmentioned = |part: &Part| matches!(part, Part::Field(key) if file.get(*key).is_none());
        self.live_changed.iter().any(|part| differing.contains(part) || is_unmentioned(part))
    }

    /// Finds what moved on the server. Returns the parts of the base's write that still have to be made.
    fn compare_live(&mut self, base: &Base, live: &Live, current: &Content) -> Vec<Part> {
        let previous = base.live.content();
        self.was_tagged = was_tagged(&previous, live);
        self.live_changed = live_changes(&base.live, live);
        let mut unmet = base.mismatch.unmet.clone();
        if let Some(replaced) = base.replaced.as_ref().filter(|replaced| is_labelled_copy(replaced, live)) {
            let (replaced, changed) = (replaced.content(), std::mem::take(&mut self.live_changed));
            let (reverted, others): (Vec<_>, _) =
                changed.iter().partition(|&&part| same(part, &replaced, current));
            self.was_reverted = !reverted.is_empty();
            self.live_changed = others;
            unmet.extend(reverted);
        }
        self.live_changed.extend(&base.mismatch.disputed);
        self.live_changed.sort();
        self.live_changed.dedup();
        unmet
    }
}

/// The parts in which `later` differs from `earlier`, other than by the server's own additions.
pub fn live_changes(earlier: &Live, later: &Live) -> Vec<Part> {
    let (before, after) = (earlier.content(), later.content());
    let is_servers_doing = |part| match part {
        Part::Field(Key::Tags) => was_tagged(&before, later),
        Part::Field(Key::PublishedAt) => {
            earlier.meta.published_at.is_none() && later.meta.published && !earlier.meta.published
        }
        _ => false,
    };
    Part::all().filter(|&part| !same(part, &before, &after) && !is_servers_doing(part)).collect()
}

/// A field that the server no longer shows cannot be seen to change.
pub fn same(part: Part, earlier: &Content, later: &Content) -> bool {
    match part {
        Part::Body => same_but_for_labels(&earlier.body, &later.body),
        Part::Field(key) => {
            later.get(key).is_none_or(|later| key.same(earlier.get(key).unwrap_or(&Value::Empty), later))
        }
    }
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
