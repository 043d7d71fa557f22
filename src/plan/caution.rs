//! What a write does that no rollback can take back.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::content::{Content, Key, Live, Patch, Value, markdown};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Caution {
    Creation,
    FirstPublication,
    Unpublication,
    Mentions {
        users: Vec<String>,
    },
    Organization,
    UnreadableField {
        field: Key,
    },
    /// With their paths from the repository's root.
    Upload {
        images: Vec<String>,
    },
}

pub(crate) fn cautions(live: Option<&Live>, current: &Content, edit: &Patch, now: Timestamp) -> Vec<Caution> {
    let published = edit.fields.get(&Key::Published).map(|value| *value == Value::Flag(true));
    let mut cautions = Vec::from_iter(live.is_none().then_some(Caution::Creation));
    match published {
        Some(true)
            if live
                .is_none_or(|live| live.meta.has_temporary_address() || live.meta.published_at.is_none()) =>
        {
            cautions.push(Caution::FirstPublication);
        }
        Some(false) if live.is_some() => cautions.push(Caution::Unpublication),
        _ if published.unwrap_or(current.is_published()) && ends_the_wait(live, edit, now) => {
            cautions.push(Caution::FirstPublication);
        }
        _ => {}
    }
    if published.unwrap_or(current.is_published()) {
        let names = |body| markdown::mentions(body).into_iter().map(|(name, _)| name);
        let notified: Vec<_> =
            if current.is_published() { names(&current.body).collect() } else { Vec::new() };
        let users: Vec<_> = names(edit.body.as_deref().unwrap_or(&current.body))
            .filter(|name| !notified.contains(name))
            .collect();
        cautions.extend((!users.is_empty()).then_some(Caution::Mentions { users }));
    }
    if edit.fields.get(&Key::Organization).is_some_and(|name| !name.is_unset()) {
        cautions.push(Caution::Organization);
    }
    let unreadable = edit.fields.keys().filter(|&&key| live.is_some() && current.get(key).is_none());
    cautions.extend(unreadable.map(|&field| Caution::UnreadableField { field }));
    cautions
}

/// A scheduled post goes out at once if it loses its time.
fn ends_the_wait(live: Option<&Live>, edit: &Patch, now: Timestamp) -> bool {
    let is_ahead = |time: Option<Timestamp>| time.is_some_and(|time| time > now);
    is_ahead(live.and_then(|live| live.meta.published_at))
        && edit.fields.get(&Key::PublishedAt).is_some_and(|time| !is_ahead(time.as_time()))
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Creation => f.write_str("the API cannot delete an article; only the website can"),
            Self::FirstPublication => {
                f.write_str("publishing notifies followers and fixes the address and the date")
            }
            Self::Unpublication => f.write_str("unpublishing deletes the notifications about the post"),
            Self::Mentions { users } => write!(f, "mentioned users are notified: {}", users.join(", ")),
            Self::Organization => f.write_str("the API cannot take an article out of an organization"),
            Self::Upload { images } => {
                write!(f, "DEV keeps an upload for good, at a public address: {}", images.join(", "))
            }
            Self::UnreadableField { field } => {
                write!(f, "DEV does not show this article's current {field}, so the snapshot cannot hold it")
            }
        }
    }
}
