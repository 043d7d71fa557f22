//! The fields of an article other than its body, and when two values mean the same.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{time::parse_time, yaml::Node};
use crate::Result;

/// A key that is missing from the map is *absent*: a file leaves it alone, a listing does not show it.
pub type Fields = BTreeMap<Key, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Title,
    Published,
    Description,
    Tags,
    Series,
    CoverImage,
    CanonicalUrl,
    PublishedAt,
    Organization,
    AiDisclosureLevel,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    /// An empty or `null` key: "none".
    Empty,
    Flag(bool),
    Text(String),
    List(Vec<String>),
    /// A description that the server made up because none was given.
    #[serde(skip_deserializing)]
    Generated(String),
}

impl Key {
    pub const ALL: [Self; 10] = [
        Self::Title,
        Self::Published,
        Self::Description,
        Self::Tags,
        Self::Series,
        Self::CoverImage,
        Self::CanonicalUrl,
        Self::PublishedAt,
        Self::Organization,
        Self::AiDisclosureLevel,
    ];

    /// The key's spelling in front matter.
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Published => "published",
            Self::Description => "description",
            Self::Tags => "tags",
            Self::Series => "series",
            Self::CoverImage => "cover_image",
            Self::CanonicalUrl => "canonical_url",
            Self::PublishedAt => "published_at",
            Self::Organization => "organization",
            Self::AiDisclosureLevel => "ai_disclosure_level",
        }
    }

    /// Reads a front matter value, in any spelling that has one meaning.
    pub fn read(self, node: &Node) -> Result<Value, Misread> {
        let text = match (self, node) {
            (_, node) if node.is_empty() => return Ok(Value::Empty),
            (Self::Tags, node) => return read_tags(node),
            (_, Node::Scalar { text, .. }) => text.trim(),
            (_, Node::List(items)) if items.len() == 1 => return self.read(&items[0]),
            _ => {
                return Err(Misread("holds several values", "Give one value, in quotes if it has brackets."));
            }
        };
        match self {
            Self::Published => node.flag().map(Value::Flag).ok_or(Misread::NOT_A_FLAG),
            Self::PublishedAt => parse_time(text).map(Value::time).ok_or(Misread(
                "is not a date with a time and a time zone",
                "Write it like `2030-01-31 09:00 +0100` or `2030-01-31T08:00:00Z`.",
            )),
            Self::Organization if text == "<none>" => Ok(Value::Empty),
            Self::Organization => Ok(Value::text(username(text))),
            Self::AiDisclosureLevel => Ok(Value::Text(text.to_lowercase().replace(['-', ' '], "_"))),
            _ => Ok(Value::text(text)),
        }
    }
}

/// Why a value cannot be read, and how to write it.
#[derive(Debug, PartialEq, Eq)]
pub struct Misread(pub &'static str, pub &'static str);

impl Misread {
    pub const NOT_A_FLAG: Self = Self("is neither true nor false", "Write `true` or `false`.");
}

/// An account, spelt as an organization is.
pub(crate) fn read_username(node: &Node) -> Result<Option<String>, Misread> {
    let name = Key::Organization.read(node)?.as_text().map(str::to_owned);
    if name.as_ref().is_some_and(|name| name.contains([' ', ','])) {
        return Err(Misread("is not a username", "Give the name that stands in the address of the profile."));
    }
    Ok(name)
}

/// From `name`, `@name` or the address of a profile.
fn username(text: &str) -> &str {
    text.trim_end_matches('/').rsplit(['/', '@']).next().unwrap_or(text)
}

fn read_tags(node: &Node) -> Result<Value, Misread> {
    let mut tags = Vec::new();
    for item in node.items().iter().filter(|item| !item.is_empty()) {
        let text =
            item.text().ok_or(Misread("is not a list of words", "Write it like `tags: rust, cli`."))?;
        for tag in text.split(',').flat_map(|part| part.split(" #")) {
            let tag = tag.trim().trim_start_matches('#').to_lowercase();
            if !tag.is_empty() && !tags.contains(&tag) {
                tags.push(tag);
            }
        }
    }
    Ok(Value::list(tags))
}

impl Value {
    /// Blank text is [`Value::Empty`].
    pub fn text(text: &str) -> Self {
        if text.trim().is_empty() { Self::Empty } else { Self::Text(text.to_owned()) }
    }

    /// An empty list is [`Value::Empty`].
    pub fn list(items: Vec<String>) -> Self {
        if items.is_empty() { Self::Empty } else { Self::List(items) }
    }

    pub fn time(time: jiff::Timestamp) -> Self {
        Self::Text(format!("{time:.0}"))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_time(&self) -> Option<jiff::Timestamp> {
        self.as_text()?.parse().ok()
    }

    pub fn as_list(&self) -> &[String] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Nobody has given a value.
    pub fn is_unset(&self) -> bool {
        matches!(self, Self::Empty | Self::Generated(_))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("(none)"),
            Self::Generated(_) => f.write_str("(generated)"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::List(items) => f.write_str(&items.join(", ")),
        }
    }
}
