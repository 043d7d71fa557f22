//! What Forem makes of the values that it is sent. Each of its quirks is known here, and nowhere else.

mod changes;
mod cover;
mod description;
mod disclosure;
pub(crate) mod labels;
pub(crate) mod stored;
mod tags;
mod title;

use std::borrow::Cow;

use self::description::is_generated;
pub(crate) use self::{
    changes::{live_changes, same},
    disclosure::{AI_LEVELS, is_level_stored},
    tags::was_tagged,
    title::lost_from_title,
};
pub use self::{
    cover::original_cover,
    labels::{carry_labels, drop_labels, same_but_for_labels},
    stored::Stored,
    title::stored_title,
};
use super::token::Token;
use crate::{
    content::{Content, Fields, Key, Live, Value},
    text::to_lf,
};

impl Key {
    /// Whether the server holds the same thing once either value is saved.
    pub fn same(self, a: &Value, b: &Value) -> bool {
        use Value::{Empty, Generated, Text};
        match (a, b) {
            _ if a == b => true,
            (Empty | Generated(_), Empty | Generated(_)) => true,
            (Text(a) | Generated(a), Text(b) | Generated(b)) => match self {
                Self::Title => stored_title(a) == stored_title(b),
                Self::CoverImage => original_cover(a) == original_cover(b),
                Self::Organization => a.eq_ignore_ascii_case(b),
                _ => a.trim() == b.trim(),
            },
            _ => false,
        }
    }
}

impl Live {
    pub fn token(&self) -> Option<Token> {
        Token::find(&self.body_markdown)
    }

    /// Whether front matter in the body gives `key` a value.
    pub fn declares(&self, key: Key) -> bool {
        Stored::new(&self.body_markdown).get(key).is_some_and(|value| !value.is_unset())
    }

    /// The article by meaning. A field that the server does not show is absent.
    ///
    /// Where front matter gives the tags or the cover, it is believed over the server's own fields, which
    /// hold the same after aliases, moderators and the image proxy.
    pub fn content(&self) -> Content {
        let (meta, stored) = (&self.meta, Stored::new(&self.body_markdown));
        let optional = |text: &Option<String>| text.as_deref().map_or(Value::Empty, Value::text);
        let declared = |key| stored.get(key).filter(|value| !value.is_unset());
        let description = declared(Key::Description).unwrap_or_else(|| {
            if stored.has_title() || is_generated(&meta.description, stored.body()) {
                Value::Generated(meta.description.clone())
            } else {
                Value::text(&meta.description)
            }
        });
        let mut fields = Fields::from([
            (Key::Title, Value::text(&meta.title)),
            (Key::Published, Value::Flag(meta.published)),
            (Key::Description, description),
            (Key::Tags, declared(Key::Tags).unwrap_or_else(|| Value::list(meta.tags.clone()))),
            (Key::CoverImage, declared(Key::CoverImage).unwrap_or_else(|| optional(&meta.cover_image))),
            (Key::CanonicalUrl, optional(&meta.canonical_url)),
            (Key::PublishedAt, meta.published_at.map_or(Value::Empty, Value::time)),
            (Key::Organization, optional(&meta.organization)),
        ]);
        let series = declared(Key::Series).or(stored.has_title().then_some(Value::Empty));
        fields.extend(series.map(|series| (Key::Series, series)));
        fields.extend(declared(Key::AiDisclosureLevel).map(|level| (Key::AiDisclosureLevel, level)));
        let body = match to_lf(stored.body()) {
            Cow::Borrowed(_) => self.body_markdown.tail(stored.head().len()),
            Cow::Owned(body) => body.into(),
        };
        Content { fields, body }
    }
}
