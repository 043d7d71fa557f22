//! An article as the server holds it.

use std::{fmt, num::ParseIntError, str::FromStr};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    text::{Digest, SharedText},
};

/// What Forem puts in an article's address until it is published.
pub(crate) const TEMPORARY_SLUG: &str = "-temp-slug-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ArticleId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Live {
    pub meta: Metadata,
    /// Byte for byte, front matter included.
    pub body_markdown: SharedText,
}

/// What the server shows of an article beside its body. No counters: readers change those.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metadata {
    pub id: ArticleId,
    /// Where readers find it. Until it is public this is a 404, so people are shown [`Self::link`].
    pub url: String,
    pub title: String,
    pub published: bool,
    pub published_at: Option<Timestamp>,
    pub description: String,
    pub tags: Vec<String>,
    /// The original address, not the proxy's.
    pub cover_image: Option<String>,
    /// `None` where the server only repeats `url`.
    pub canonical_url: Option<String>,
    pub organization: Option<String>,
}

impl Metadata {
    /// Covers everything that a write can change. Stored in ledgers and plans, so its form is fixed.
    pub fn fingerprint(&self, body_markdown: &Digest) -> Digest {
        let optional = |text: &Option<String>| text.clone().unwrap_or_default();
        Digest::of_parts([
            self.id.to_string(),
            self.title.clone(),
            self.published.to_string(),
            self.published_at.map(|time| time.as_second().to_string()).unwrap_or_default(),
            self.description.clone(),
            self.tags.join(","),
            optional(&self.cover_image),
            optional(&self.canonical_url),
            optional(&self.organization),
            body_markdown.to_string(),
        ])
    }

    /// An article gets its final address when it is first published or scheduled.
    pub fn has_temporary_address(&self) -> bool {
        self.url.contains(TEMPORARY_SLUG)
    }

    /// Whether its address has no word that `title` lacks. An address keeps the words of an earlier title.
    pub fn has_address_from(&self, title: &str) -> bool {
        let slug = self.url.rsplit('/').next().unwrap_or_default();
        let slug = slug.split_once(TEMPORARY_SLUG).map_or(slug, |(start, _)| start);
        let (words, _random) = slug.rsplit_once('-').unwrap_or_default();
        let title = deunicode::deunicode(title).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        words.split(['-', '_']).all(|word| title.contains(word))
    }

    /// Whether anyone can read it now, as opposed to a draft or a scheduled post.
    pub fn is_public(&self, now: Timestamp) -> bool {
        self.published && self.published_at.is_none_or(|time| time <= now)
    }

    /// The address that opens for the author: the page if it is public, and else the editor.
    pub fn link(&self) -> String {
        if self.is_public(Timestamp::now()) { self.url.clone() } else { format!("{}/edit", self.url) }
    }
}

impl Live {
    pub fn id(&self) -> ArticleId {
        self.meta.id
    }

    pub fn fingerprint(&self) -> Digest {
        self.meta.fingerprint(&Digest::of(&self.body_markdown))
    }
}

impl fmt::Display for ArticleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ArticleId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}
