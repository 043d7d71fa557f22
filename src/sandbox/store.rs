//! The database: accounts, organizations, articles and series.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Article, Behaviour, jobs::Job, uploads::Gallery};

#[derive(Clone)]
pub(super) struct Account {
    pub id: u64,
    pub username: String,
    pub key: String,
    pub joined_at: Timestamp,
}

pub(super) struct Organization {
    pub id: u64,
    pub username: String,
    pub members: Vec<String>,
}

/// A moderator's standing changes to one article's tags.
#[derive(Default)]
pub(super) struct TagAdjustment {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl TagAdjustment {
    pub(crate) fn apply(&self, tags: &mut Vec<String>) {
        tags.retain(|tag| !self.removed.contains(tag));
        for tag in &self.added {
            if !tags.contains(tag) {
                tags.push(tag.clone());
            }
        }
    }
}

struct Collection {
    owner: String,
    name: String,
    members: usize,
}

/// The ids of the articles that have ever had a value. Entries are never removed, so look-ups check them.
type Index = HashMap<String, BTreeSet<u64>>;

#[derive(Default)]
pub(super) struct Store {
    pub accounts: Vec<Account>,
    pub gallery: Gallery,
    pub organizations: Vec<Organization>,
    pub tag_aliases: HashMap<String, String>,
    pub tag_adjustments: HashMap<u64, TagAdjustment>,
    pub dead_links: BTreeSet<String>,
    pub jobs: Vec<Job>,
    /// What the CDN holds for the public reads, and since when.
    pub edge_cache: HashMap<u64, (Timestamp, Arc<Article>)>,
    pub purges_are_lost: bool,
    pub switched_off: HashSet<Behaviour>,
    origin: String,
    articles: BTreeMap<u64, Arc<Article>>,
    collections: BTreeMap<u64, Collection>,
    by_title: Index,
    by_canonical_url: Index,
    last_article_id: u64,
    last_collection_id: u64,
    draws: u64,
}

impl Store {
    pub(crate) fn has(&self, behaviour: Behaviour) -> bool {
        !self.switched_off.contains(&behaviour)
    }

    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    pub(crate) fn set_origin(&mut self, origin: &str) {
        self.origin = origin.into();
        self.edge_cache.clear();
        for article in self.articles.values_mut() {
            Arc::make_mut(article).url = format!("{origin}{}", article.path());
        }
    }

    pub(crate) fn account(&self, username: &str) -> Option<&Account> {
        self.accounts.iter().find(|account| account.username == username)
    }

    pub(crate) fn organization(&self, username: &str) -> Option<&Organization> {
        // Ruby's `to_i` reads the digits that the name starts with.
        let id = username.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
        let by_id = self.organizations.iter().find(|organization| Some(organization.id) == id);
        by_id.or_else(|| self.organizations.iter().find(|organization| organization.username == username))
    }

    pub(crate) fn get(&self, id: u64) -> Option<Arc<Article>> {
        self.articles.get(&id).cloned()
    }

    /// Every article, by ascending id.
    pub(crate) fn articles(&self) -> impl DoubleEndedIterator<Item = &Arc<Article>> {
        self.articles.values()
    }

    pub(crate) fn titled<'a>(&'a self, title: &'a str) -> impl Iterator<Item = &'a Article> {
        self.candidates(&self.by_title, title).filter(move |article| article.title == title)
    }

    pub(crate) fn with_canonical_url<'a>(&'a self, url: &'a str) -> impl Iterator<Item = &'a Article> {
        self.candidates(&self.by_canonical_url, url)
            .filter(move |article| article.canonical_url.as_deref() == Some(url))
    }

    fn candidates<'a>(&'a self, index: &'a Index, value: &str) -> impl Iterator<Item = &'a Article> {
        index.get(value).into_iter().flatten().filter_map(|id| self.articles.get(id)).map(Arc::as_ref)
    }

    /// An id that no article has had.
    pub(crate) fn next_article_id(&self) -> u64 {
        self.last_article_id.saturating_add(1)
    }

    /// The id that a series of this name has, or would get.
    pub(crate) fn collection_id(&self, owner: &str, name: &str) -> u64 {
        let existing =
            self.collections.iter().find(|(_, series)| series.owner == owner && series.name == name);
        existing.map_or(self.last_collection_id + 1, |(&id, _)| id)
    }

    /// The next number of a fixed sequence that looks random.
    pub(crate) fn draw(&mut self) -> u64 {
        self.draws += 1;
        self.draws.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32
    }

    /// Stores an article as it is, in place of any with its id.
    pub(crate) fn put(&mut self, article: Article) -> Arc<Article> {
        let id = article.id;
        self.last_article_id = self.last_article_id.max(id);
        self.by_title.entry(article.title.clone()).or_default().insert(id);
        if let Some(url) = &article.canonical_url {
            self.by_canonical_url.entry(url.clone()).or_default().insert(id);
        }
        if let (Some(collection_id), Some(name)) = (article.collection_id, &article.series) {
            let new = || Collection { owner: article.owner().into(), name: name.clone(), members: 0 };
            self.collections.entry(collection_id).or_insert_with(new).members += 1;
            self.last_collection_id = self.last_collection_id.max(collection_id);
        }
        self.remove(id);
        let article = Arc::new(article);
        self.articles.insert(id, Arc::clone(&article));
        article
    }

    /// Changes columns directly, with no front matter, validation or background job.
    pub(crate) fn update(&mut self, id: u64, change: impl FnOnce(&mut Article)) {
        if let Some(mut article) = self.get(id).map(Arc::unwrap_or_clone) {
            change(&mut article);
            self.put(article);
        }
    }

    /// Removes an article, and its series if it was the last one there.
    pub(crate) fn remove(&mut self, id: u64) {
        if !self.purges_are_lost {
            self.edge_cache.remove(&id);
        }
        if let Some(collection_id) = self.articles.remove(&id).and_then(|article| article.collection_id)
            && let Some(collection) = self.collections.get_mut(&collection_id)
        {
            collection.members -= 1;
            if collection.members == 0 {
                self.collections.remove(&collection_id);
            }
        }
    }
}
