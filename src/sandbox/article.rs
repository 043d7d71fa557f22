//! An article as the server stores it.

use jiff::Timestamp;
use serde::Serialize;

/// The stored truth about an article, much of which the API does not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Article {
    pub id: u64,
    /// The author's username.
    pub author: String,
    /// Empty for null, which only rows from before a title was required have.
    pub title: String,
    /// The text as it was sent, front matter included.
    pub body_markdown: String,
    pub body_html: String,
    /// Also true for a scheduled post.
    pub published: bool,
    /// A write sent `published: null`, which is stored and listed as null.
    pub published_is_null: bool,
    pub description: String,
    pub tags: Vec<String>,
    /// The cover's own address. The API shows a proxy address instead.
    pub main_image: Option<String>,
    /// Front matter has had a `cover_image` key, so from now on front matter without one clears the cover.
    pub cover_from_front_matter: bool,
    pub canonical_url: Option<String>,
    /// The name of the series.
    pub series: Option<String>,
    pub collection_id: Option<u64>,
    /// The organization's username.
    pub organization: Option<String>,
    pub ai_disclosure_level: String,
    /// A status post, whose body cannot change.
    pub is_status: bool,
    /// It is left out of lists and public reads, and can still be written to.
    pub is_in_other_subforem: bool,
    pub published_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub edited_at: Option<Timestamp>,
    pub slug: String,
    pub url: String,
    pub page_views_count: u64,
    pub reactions_count: u64,
}

impl Article {
    /// Whether readers can see it: published, and not scheduled for later.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.published && self.published_at.is_some_and(|time| time <= now)
    }

    /// The path of its page, under the organization if it has one.
    pub fn path(&self) -> String {
        format!("/{}/{}", self.owner(), self.slug)
    }

    pub(super) fn owner(&self) -> &str {
        self.organization.as_deref().unwrap_or(&self.author)
    }
}
