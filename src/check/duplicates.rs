//! What only one article can have: an id, a canonical URL among published posts, a title among new ones.

use std::{collections::HashMap, hash::Hash};

use jiff::Timestamp;

use super::{Sending, findings::Findings};
use crate::{
    Problem,
    content::{ArticleId, Key, Live, Value},
    forem::stored_title,
    source::Rendered,
};

/// The claims that a project's files make.
pub(crate) struct Duplicates<'a> {
    ids: Claims<'a, ArticleId>,
    canonical_urls: Claims<'a, &'a str>,
    new_titles: Claims<'a, String>,
}

struct Claims<'a, T> {
    claim_of: fn(&'a Rendered) -> Option<T>,
    paths: HashMap<T, Vec<&'a str>>,
}

impl<'a> Duplicates<'a> {
    pub(crate) fn among(files: &'a [Rendered]) -> Self {
        Self {
            ids: Claims::new(files, |file| file.source.id),
            canonical_urls: Claims::new(files, |file| {
                file.content.text(Key::CanonicalUrl).filter(|_| file.content.is_published())
            }),
            new_titles: Claims::new(files, |file| {
                file.source.id.is_none().then(|| stored_title(file.content.title()))
            }),
        }
    }

    pub(crate) fn check(&self, file: &'a Rendered, findings: &mut Findings) {
        if let Some((id, other)) = self.ids.duplicate(file) {
            findings.at_key("id", duplicate_id(other, id));
        } else if let Some((_, other)) = self.canonical_urls.duplicate(file) {
            findings.in_field(Key::CanonicalUrl, canonical_url_taken(other));
        }
        // The ledger may know both files, and an existing article can take any title.
        if let Some((_, other)) = self.new_titles.duplicate(file) {
            let hint =
                "DEV refuses to create both within five minutes. Give each its own title, or its `id`.";
            let message = format!("{other} has this title too");
            findings.in_field(Key::Title, Problem::warning("duplicate-title", message, hint));
        }
    }
}

impl<'a, T: Eq + Hash> Claims<'a, T> {
    fn new(files: &'a [Rendered], claim_of: fn(&'a Rendered) -> Option<T>) -> Self {
        let mut paths: HashMap<T, Vec<&str>> = HashMap::new();
        for (claim, file) in files.iter().filter_map(|file| Some((claim_of(file)?, file))) {
            paths.entry(claim).or_default().push(file.path());
        }
        Self { claim_of, paths }
    }

    /// What `file` claims, and another file that claims it.
    fn duplicate(&self, file: &'a Rendered) -> Option<(T, &'a str)> {
        let claim = (self.claim_of)(file)?;
        let other = self.paths.get(&claim)?.iter().find(|&&path| path != file.path())?;
        Some((claim, other))
    }
}

/// The canonical URLs that the account's published posts hold, as the writes of a plan change it one after another.
pub(crate) struct Taken {
    canonical_urls: HashMap<String, Holder>,
}

enum Holder {
    File(String),
    /// Often a forgotten import from a feed, which the file was meant to manage.
    Article {
        id: ArticleId,
        /// `None` for a scheduled post, since a problem may end up in a public log.
        title: Option<String>,
    },
}

impl Holder {
    fn problem(&self) -> Problem {
        match self {
            Self::File(path) => canonical_url_taken(path),
            Self::Article { id, title } => {
                let title = title.as_ref().map(|title| format!(", \"{title}\",")).unwrap_or_default();
                let taken = canonical_url_taken(&format!("article {id}{title}"));
                let hint = format!("{} If it is this file's article, adopt it with `id: {id}`.", taken.hint);
                Problem { hint, ..taken }
            }
        }
    }
}

impl Taken {
    pub(crate) fn by<'a>(articles: impl IntoIterator<Item = &'a Live>, now: Timestamp) -> Self {
        let held = |live: &Live| {
            let title = || live.meta.is_public(now).then(|| live.meta.title.clone());
            Some((held_by(live)?.to_owned(), Holder::Article { id: live.id(), title: title() }))
        };
        Self { canonical_urls: articles.into_iter().filter_map(held).collect() }
    }

    pub(crate) fn check(&self, write: &Sending, live: Option<&Live>, findings: &mut Findings) {
        let wanted = held_after(write, live).filter(|&url| live.and_then(held_by) != Some(url));
        if let Some(holder) = wanted.and_then(|url| self.canonical_urls.get(url)) {
            findings.at_key(Key::CanonicalUrl.name(), holder.problem());
        }
    }

    /// Takes in a write that is going to be made.
    pub(crate) fn admit(&mut self, write: &Sending, live: Option<&Live>) {
        if let Some(released) = live.and_then(held_by) {
            self.canonical_urls.remove(released);
        }
        self.canonical_urls
            .extend(held_after(write, live).map(|url| (url.to_owned(), Holder::File(write.path.to_owned()))));
    }
}

fn held_by(live: &Live) -> Option<&str> {
    live.meta.canonical_url.as_deref().filter(|_| live.meta.published)
}

fn held_after<'a>(write: &'a Sending, live: Option<&'a Live>) -> Option<&'a str> {
    let published = write.fields.get(&Key::Published).map(|value| *value == Value::Flag(true));
    let url = match write.fields.get(&Key::CanonicalUrl) {
        Some(sent) => sent.as_text(),
        None => live?.meta.canonical_url.as_deref(),
    };
    url.filter(|_| published.unwrap_or(live.is_some_and(|live| live.meta.published)))
}

fn canonical_url_taken(holder: &str) -> Problem {
    let message = format!("{holder} is published with this canonical URL too");
    let hint = "DEV allows one published post for each. Correct the address, or make one of them a draft.";
    Problem::error("duplicate-canonical-url", message, hint)
}

/// The problem of a file that has the same `id` as `other`.
pub(crate) fn duplicate_id(other: &str, id: ArticleId) -> Problem {
    let hint = "Remove one of the files. If one is a new article, take out its `id` instead.";
    Problem::error("duplicate-id", format!("{other} is article {id} too"), hint)
}
