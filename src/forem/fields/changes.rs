//! What counts as a change between two states of an article on the server.

use super::{labels::same_but_for_labels, tags::was_tagged};
use crate::content::{Content, Key, Live, Part, Value};

/// The parts in which `later` differs from `earlier`, other than by the server's own additions.
pub(crate) fn live_changes(earlier: &Live, later: &Live) -> Vec<Part> {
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
pub(crate) fn same(part: Part, earlier: &Content, later: &Content) -> bool {
    match part {
        Part::Body => same_but_for_labels(&earlier.body, &later.body),
        Part::Field(key) => {
            later.get(key).is_none_or(|later| key.same(earlier.get(key).unwrap_or(&Value::Empty), later))
        }
    }
}
