//! Forem's JSON. A listed article and the answer to a write differ in shape, and both become a [`Live`].

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fields::original_cover;
use crate::{
    content::{Account, ArticleId, Live, Metadata},
    text::SharedText,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Stats {
    pub views: i64,
    pub reactions: i64,
    pub comments: i64,
}

/// The answer to a write: the only fresh source of what a listing leaves out.
#[derive(Clone, Debug)]
pub struct Receipt {
    pub live: Live,
    pub body_html: String,
    pub in_series: bool,
    /// `None` from a server that has no such field.
    pub ai_disclosure_level: Option<String>,
}

impl Receipt {
    /// Keeps as much of the page as shows whether it is an error, since a run holds every receipt until its end.
    pub fn shorten_page(&mut self) {
        const KEPT: usize = 1024;
        self.body_html = self.body_html[..self.body_html.floor_char_boundary(KEPT)].to_owned();
    }
}

#[derive(Deserialize)]
pub struct Article {
    id: ArticleId,
    url: String,
    title: Option<String>,
    description: Option<String>,
    // Required, though it may be null: a snapshot without the body would be no snapshot.
    #[serde(deserialize_with = "Option::deserialize")]
    body_markdown: Option<SharedText>,
    published: Option<bool>,
    published_timestamp: Option<String>,
    published_at: Option<Timestamp>,
    tag_list: Option<TagList>,
    cover_image: Option<String>,
    canonical_url: Option<String>,
    organization: Option<Organization>,
    pub user: Option<User>,
    page_views_count: Option<i64>,
    public_reactions_count: Option<i64>,
    comments_count: Option<i64>,
    collection_id: Option<u64>,
    body_html: Option<String>,
    ai_disclosure_level: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TagList {
    Listed(Vec<String>),
    Joined(String),
}

#[derive(Deserialize)]
pub(crate) struct Organization {
    pub id: Option<u64>,
    pub username: String,
}

/// Older servers leave out the id.
#[derive(Deserialize)]
pub struct User {
    user_id: Option<u64>,
    username: String,
}

impl User {
    pub fn into_account(self) -> Option<Account> {
        Some(Account { id: self.user_id?, username: self.username })
    }
}

impl Article {
    pub fn stats(&self) -> Stats {
        Stats {
            views: self.page_views_count.unwrap_or_default(),
            reactions: self.public_reactions_count.unwrap_or_default(),
            comments: self.comments_count.unwrap_or_default(),
        }
    }

    pub fn into_receipt(mut self) -> Receipt {
        Receipt {
            body_html: self.body_html.take().unwrap_or_default(),
            in_series: self.collection_id.is_some(),
            ai_disclosure_level: self.ai_disclosure_level.take(),
            live: self.into_live(),
        }
    }

    pub fn into_live(self) -> Live {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let meta = Metadata {
            id: self.id,
            title: self.title.unwrap_or_default(),
            published: self.published.unwrap_or(given(self.published_timestamp).is_some()),
            // Milliseconds appear in one shape only.
            published_at: self.published_at.and_then(|time| Timestamp::from_second(time.as_second()).ok()),
            description: self.description.unwrap_or_default(),
            tags: match self.tag_list {
                Some(TagList::Listed(tags)) => tags,
                Some(TagList::Joined(tags)) if !tags.is_empty() => {
                    tags.split(',').map(|t| t.trim().into()).collect()
                }
                _ => Vec::new(),
            },
            cover_image: given(self.cover_image).map(|address| original_cover(&address)),
            canonical_url: given(self.canonical_url).filter(|address| *address != self.url),
            organization: self.organization.map(|organization| organization.username),
            url: self.url,
        };
        Live { meta, body_markdown: self.body_markdown.unwrap_or_default() }
    }
}
