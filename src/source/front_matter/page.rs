//! A site's page as an article: which of the site's keys give DEV's fields, and where changes go.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{document::Document, reader::KeyReader};
use crate::{
    Problem, Result,
    content::{Fields, Key, Misread, Node, Value},
    source::site::{Generator, Site},
};

/// The key by which a page opts in. As a table, it overrides the site's values.
pub(crate) const TABLE: &str = "devto";
/// hudevto's key, which speaks of DEV alone.
const DEV_PUBLISHED: &str = "devtoPublished";
const MOST_TAGS: usize = 4;

/// For each field, the site's keys that may hold it. The first that has a value counts.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SiteKeys {
    pub id: Names,
    pub title: Names,
    /// The opposite of `published`.
    pub draft: Names,
    pub published: Names,
    pub description: Names,
    pub tags: Names,
    pub series: Names,
    pub cover_image: Names,
    pub canonical_url: Names,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a key's name, or a list of names")]
pub(crate) enum Names {
    One(String),
    Several(Vec<String>),
}

/// What a page says before its `devto` table overrides it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PageFields {
    pub own: Fields,
    /// The keys that `own` was read from.
    sources: BTreeMap<Key, String>,
    /// Whether the source of `published` has the opposite sense.
    is_by_draft: bool,
}

impl Default for SiteKeys {
    fn default() -> Self {
        let names = |names: &str| Names::Several(names.split_whitespace().map(str::to_owned).collect());
        Self {
            id: names(""),
            title: names("title"),
            draft: names("draft"),
            published: names("published"),
            description: names("description summary excerpt"),
            tags: names("tags"),
            series: names("series"),
            cover_image: names("cover_image heroImage cover image images featured_image featuredImage"),
            canonical_url: names("canonical_url canonicalURL"),
        }
    }
}

impl Names {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        };
        names.iter().map(String::as_str)
    }
}

impl PageFields {
    pub(crate) fn read(reader: &mut KeyReader, site: &Site) -> Self {
        let (mut page, keys) = (Self::default(), &site.keys);
        let mut first = |key, names: &mut dyn Iterator<Item = &str>| {
            let mut values =
                names.filter_map(|name| Some((name, reader.read(name, |n| read_own(site, key, n))?)));
            values.find(|(_, value)| !value.is_unset()).map(|(name, value)| (name.to_owned(), value))
        };
        let draft = first(Key::Published, &mut keys.draft.iter());
        let draft = draft.map(|(name, flag)| (name, opposite(&flag)));
        let published = first(Key::Published, &mut [DEV_PUBLISHED].into_iter().chain(keys.published.iter()));
        // What the site holds back never goes out by another of its keys.
        page.is_by_draft =
            draft.as_ref().is_some_and(|(_, is)| published.is_none() || *is == Value::Flag(false));
        let published = (Key::Published, if page.is_by_draft { draft } else { published });
        let others = [
            (Key::Title, &keys.title),
            (Key::Description, &keys.description),
            (Key::Tags, &keys.tags),
            (Key::Series, &keys.series),
            (Key::CoverImage, &keys.cover_image),
            (Key::CanonicalUrl, &keys.canonical_url),
        ];
        let others = others.map(|(key, names)| (key, first(key, &mut names.iter())));
        for (key, (name, value)) in [published].into_iter().chain(others).filter_map(|(k, v)| Some((k, v?))) {
            page.own.insert(key, value);
            page.sources.insert(key, name);
        }
        page
    }

    /// The key that gives `key` its value in `document`.
    pub(crate) fn source(&self, document: &Document, key: Key) -> String {
        let name = override_of(key);
        self.sources.get(&key).filter(|_| document.get(&name).is_none()).cloned().unwrap_or(name)
    }

    /// `document`, with `value` for DEV. Only a summary and going public reach the site's own keys: its title,
    /// tags and series make its addresses, and taking an article off DEV must not take the page down.
    pub(crate) fn with(
        &self,
        document: &Document,
        key: Key,
        value: Option<&Value>,
    ) -> Result<Document, Problem> {
        let (name, own) = (override_of(key), self.own.get(&key));
        if own == value {
            return without_override(document, &name);
        }
        let (source, value) = (self.source(document, key), value.unwrap_or(&Value::Empty));
        match (key, value) {
            (Key::Published, Value::Flag(true)) if self.is_by_draft && source != name => {
                document.with(&source, Some(&opposite(value)))
            }
            (Key::Published, _) if source == DEV_PUBLISHED => document.with(&source, Some(value)),
            (Key::Published, Value::Flag(true)) | (Key::Description, Value::Text(_)) => {
                document.with(&source, Some(value))
            }
            _ => document.with(&name, Some(value)),
        }
    }
}

pub(crate) fn override_of(key: Key) -> String {
    format!("{TABLE}.{key}")
}

/// The page stays opted in when its last override goes.
fn without_override(document: &Document, name: &str) -> Result<Document, Problem> {
    if document.get(name).is_none() {
        return Ok(document.clone());
    }
    let document = document.with(name, None)?;
    match document.get(TABLE).is_none_or(Node::is_empty) {
        true => document.with(TABLE, Some(&Value::Flag(true))),
        false => Ok(document),
    }
}

fn opposite(flag: &Value) -> Value {
    Value::Flag(*flag == Value::Flag(false))
}

/// A site's value, which was not written with DEV's rules in mind.
fn read_own(site: &Site, key: Key, node: &Node) -> Result<Value, Misread> {
    match (key, node) {
        (Key::Tags, Node::Scalar { text, quoted }) if site.generator == Generator::Jekyll => {
            let words = Node::Scalar { text: text.replace(char::is_whitespace, ","), quoted: *quoted };
            key.read(&words).map(|tags| cut_tags(tags.as_list()))
        }
        (Key::Tags, _) => key.read(node).map(|tags| cut_tags(tags.as_list())),
        (_, Node::List(items)) => items.first().map_or(Ok(Value::Empty), |first| read_own(site, key, first)),
        (_, Node::Map(_)) => {
            let inner = ["image", "src", "path", "url", "name"].into_iter().find_map(|name| node.get(name));
            inner.map_or(Ok(Value::Empty), |inner| read_own(site, key, inner))
        }
        // Themes switch covers off with `image: false`.
        (Key::CoverImage, _) if node.flag().is_some() => Ok(Value::Empty),
        _ => key.read(node),
    }
}

fn cut_tags(tags: &[String]) -> Value {
    let mut kept = Vec::new();
    for tag in tags {
        let tag = tag.replace("c#", "csharp").replace("f#", "fsharp").replace("c++", "cpp");
        let tag: String = tag.chars().filter(|c| c.is_alphanumeric()).collect();
        if kept.len() < MOST_TAGS && !tag.is_empty() && !kept.contains(&tag) {
            kept.push(tag);
        }
    }
    Value::list(kept)
}
