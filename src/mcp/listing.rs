//! `list_articles`: filters, search and order.

use std::{cmp::Reverse, ops::Range};

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    arguments::{Order, Search},
    lock,
    reading::{Summary, series, summary},
    tools::{Call, Reply},
};
use crate::{Error, Result, content::Live, ops::State};

const PAGE: usize = 30;
const LARGEST_PAGE: usize = 200;
const PASSAGES: usize = 3;
/// Bytes on each side of a match.
const CONTEXT: usize = 60;

#[derive(Serialize, JsonSchema)]
pub(crate) struct ArticleList {
    articles: Vec<Found>,
    /// How many match, on all pages.
    total: usize,
    /// Null on the last page.
    next_page: Option<usize>,
    /// The folder that every `path` is relative to.
    project: String,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    #[serde(flatten)]
    summary: Summary,
    /// How often the words of `search` occur in the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<usize>,
    /// Up to three of those places, quoted exactly.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passages: Vec<String>,
}

pub(crate) fn list_articles(call: &Call) -> Result<Reply> {
    let Search { search, published, tag, series: in_series, sort, page, per_page } = call.arguments()?;
    let words = search.unwrap_or_default().split_whitespace().map(finder).collect::<Result<Vec<_>>>()?;
    let [tag, in_series] = [tag, in_series].map(|name| name.unwrap_or_default().trim().to_lowercase());
    let session = call.session()?;
    let mut state = State::take(&session, None)?;
    state.complete()?;
    let is_match = |live: &&Live| {
        let meta = &live.meta;
        let texts = || {
            [&meta.title, &meta.description]
                .into_iter()
                .chain(&meta.tags)
                .map(String::as_str)
                .chain([&*live.body_markdown])
        };
        published.is_none_or(|wanted| wanted == meta.published)
            && (tag.is_empty()
                || meta.tags.iter().any(|its| its.to_lowercase() == tag.trim_start_matches('#')))
            && (in_series.is_empty()
                || series(&state, live).is_some_and(|its| its.to_lowercase() == in_series))
            && words.iter().all(|word| texts().any(|text| word.is_match(text)))
    };
    let listing = state.listing();
    let mut found: Vec<_> = listing.iter().filter(is_match).collect();
    found.sort_by_key(|live| {
        let views = (sort == Some(Order::Views)).then(|| listing.stats(live.id()).views);
        (Reverse(views), listing.position(live.id()))
    });

    let (page, size) = (page.unwrap_or(1).max(1), per_page.unwrap_or(PAGE).clamp(1, LARGEST_PAGE));
    let row = |live: &&Live| {
        // A passage could end in the middle of a pasted key, which would then not be recognised.
        let body = (!words.is_empty()).then(|| call.engine.redact(&live.content().body));
        Found {
            summary: summary(&state, live),
            matches: body.as_ref().map(|body| words.iter().map(|word| word.find_iter(body).count()).sum()),
            passages: body.map(|body| passages(&body, &words)).unwrap_or_default(),
        }
    };
    let shown = found.chunks(size).nth(page - 1).unwrap_or_default();
    shown.iter().for_each(|live| lock(&call.engine.known).listed(live));
    let articles = shown.iter().map(row).collect();
    let next_page = (page.saturating_mul(size) < found.len()).then(|| page + 1);
    let project = session.workspace.project.root.display().to_string();
    Ok(Reply::of(&ArticleList { articles, total: found.len(), next_page, project }))
}

fn finder(word: &str) -> Result<Regex> {
    RegexBuilder::new(&regex::escape(word))
        .case_insensitive(true)
        .build()
        .map_err(|_| Error::new("a word in `search` is too long").hint("Search for a part of it."))
}

/// The rarest word says most about why the article was found, so its places are chosen first.
fn passages(body: &str, words: &[Regex]) -> Vec<String> {
    let mut places: Vec<Vec<_>> = words.iter().map(|word| word.find_iter(body).collect()).collect();
    places.sort_by_key(Vec::len);
    let mut chosen: Vec<Range<usize>> = Vec::new();
    for place in places.iter().flatten() {
        if chosen.len() < PASSAGES && !chosen.iter().any(|passage| passage.contains(&place.start())) {
            chosen.push(around(body, place.range()));
        }
    }
    chosen.sort_by_key(|passage| passage.start);
    chosen.into_iter().map(|passage| body[passage].trim().to_owned()).collect()
}

/// `place` with the whole words beside it in its line.
fn around(body: &str, place: Range<usize>) -> Range<usize> {
    let before = &body[body.ceil_char_boundary(place.start.saturating_sub(CONTEXT))..place.start];
    let after = &body[place.end..body.floor_char_boundary(place.end + CONTEXT)];
    let start = before.rfind('\n').or_else(|| before.find(' ').filter(|_| before.len() < place.start));
    let end = after.find('\n').or_else(|| after.rfind(' ').filter(|_| place.end + after.len() < body.len()));
    place.start - before.len() + start.unwrap_or(0)..place.end + end.unwrap_or(after.len())
}
