//! The account's articles, read in as few requests as the question allows, and how fresh each one is.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
    time::Duration,
};

use jiff::Timestamp;

use super::{
    reader::{ListingPage, Reader},
    token::Token,
    wire::Stats,
};
use crate::{
    Error, Result,
    content::{Account, ArticleId, Live},
    ledger::{Intent, IntentRecord, Snapshotted},
    text::{Digest, SharedText},
};

/// How long a read vouches for a write. The promise is 3 seconds; the rest is for the request to leave.
pub(crate) const WINDOW: Duration = Duration::from_millis(2750);

/// The sizes of a full page. Where the server fails on one, the next is tried.
const FULL_PAGES: [usize; 3] = [1000, 200, 50];
/// The largest page that is asked for only to re-check a few articles.
const SMALL_PAGE: usize = 100;
/// Writes go out a second apart, so one read can vouch for this many.
pub(crate) const WRITES_PER_READ: usize = 3;

#[derive(Debug)]
pub struct Listing {
    account: Account,
    rows: BTreeMap<ArticleId, Row>,
    /// The body that each write was answered with.
    answered: BTreeMap<ArticleId, SharedText>,
    /// `None` once the end has been seen.
    cursor: Option<Cursor>,
    /// What a full page asks for: one of [`FULL_PAGES`].
    page_size: usize,
    /// The length of the first full page: no more than the server's own limit, which it does not announce.
    page_limit: usize,
    /// When the start of the list, where new articles appear, was last read.
    top_read_at: Timestamp,
    last_latency: Duration,
    last_answered_at: Timestamp,
}

#[derive(Debug)]
struct Row {
    live: Live,
    stats: Stats,
    position: usize,
    read_at: Timestamp,
    fingerprint: OnceLock<Digest>,
    token: OnceLock<Option<Token>>,
}

impl Row {
    fn new(live: Live, stats: Stats, position: usize, read_at: Timestamp) -> Self {
        Self { live, stats, position, read_at, fingerprint: OnceLock::new(), token: OnceLock::new() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    pages: usize,
    rows: usize,
}

/// Proof that a write's article was read, and was as its snapshot has it. Only a [`Listing`] makes one, and
/// sending the write uses it up.
#[derive(Debug)]
pub struct Cleared {
    write: Snapshotted,
    read_at: Timestamp,
}

impl Cleared {
    pub fn record(&self) -> &IntentRecord {
        self.write.record()
    }

    pub fn read_at(&self) -> Timestamp {
        self.read_at
    }

    /// Gives the check up, as too old.
    pub fn expire(self) -> Snapshotted {
        self.write
    }
}

impl Listing {
    /// The largest page that is read to find one article.
    pub const NEIGHBOURS: usize = 20;

    /// Reads the first page, which for most accounts is everything.
    pub fn open(reader: &Reader) -> Result<Self> {
        let mut page_size = FULL_PAGES[0];
        let page = loop {
            if let Some(page) = full_page(reader, 1, &mut page_size)? {
                break page;
            }
        };
        let rows = page.articles.len();
        let cursor = (rows > 0).then_some(Cursor { pages: 1, rows });
        Ok(Self { cursor, page_size, top_read_at: page.asked_at, ..Self::of_page(reader, page, 0)? })
    }

    /// Reads one small page that has the article `id`, or two if the first shows how far off `expected` is.
    /// That is the account's articles in order, as far as they are known. `None` if neither has it.
    pub fn around(reader: &Reader, id: ArticleId, expected: &[ArticleId]) -> Result<Option<Self>> {
        let Some(rank) = expected.iter().position(|&other| other == id) else { return Ok(None) };
        let mut guess = rank;
        for _ in 0..2 {
            // Unknown articles push the others down the list, so the guess is put a quarter of the way down its page.
            let room = |size: &usize| (3 * (guess % size)).min(size - 1 - guess % size);
            let size = (Self::NEIGHBOURS / 2..=Self::NEIGHBOURS).max_by_key(room).unwrap_or(Self::NEIGHBOURS);
            let (page, start) = (reader.page(guess / size + 1, size)?, guess - guess % size);
            if page.articles.is_empty() {
                break;
            }
            let listing = Self::of_page(reader, page, start)?;
            if listing.get(id).is_some() {
                return Ok(Some(listing));
            }
            let known =
                expected.iter().enumerate().filter_map(|(its, &other)| Some((its, listing.position(other)?)));
            guess = match known.min_by_key(|(its, _)| its.abs_diff(rank)) {
                Some((its, position)) => (rank + position).saturating_sub(its),
                None => start + size + size / 4,
            };
        }
        Ok(None)
    }

    /// `page` starts at the row `offset`, and says nothing of the rest of the list.
    fn of_page(reader: &Reader, mut page: ListingPage, offset: usize) -> Result<Self> {
        let listed = page.articles.first_mut().and_then(|article| article.user.take()?.into_account());
        let mut listing = Self {
            cursor: Some(Cursor::default()),
            page_size: FULL_PAGES[0],
            page_limit: page.articles.len(),
            ..Self::recorded(listed.map_or_else(|| reader.account(), Ok)?, Vec::new())
        };
        listing.absorb(reader, page, offset);
        Ok(listing)
    }

    /// A complete listing that no server was asked for. It is too old to vouch for any write.
    pub fn recorded(account: Account, articles: Vec<Live>) -> Self {
        let read_at = Timestamp::UNIX_EPOCH;
        let row = |(position, live): (usize, Live)| {
            (live.id(), Row::new(live, Stats::default(), position, read_at))
        };
        Self {
            account,
            rows: articles.into_iter().enumerate().map(row).collect(),
            answered: BTreeMap::new(),
            cursor: None,
            page_size: 0,
            page_limit: 0,
            top_read_at: read_at,
            last_latency: Duration::ZERO,
            last_answered_at: read_at,
        }
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn get(&self, id: ArticleId) -> Option<&Live> {
        self.rows.get(&id).map(|row| &row.live)
    }

    pub fn stats(&self, id: ArticleId) -> Stats {
        self.rows.get(&id).map(|row| row.stats).unwrap_or_default()
    }

    /// In order of id.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Live> {
        self.rows.values().map(|row| &row.live)
    }

    /// The articles above `id` with their tokens, newest first.
    pub fn newer_than(&self, id: Option<ArticleId>) -> impl Iterator<Item = (&Live, Option<&Token>)> {
        let rows = self.rows.values().rev().take_while(move |row| Some(row.live.id()) > id);
        rows.map(|row| (&row.live, row.token.get_or_init(|| row.live.token()).as_ref()))
    }

    /// Those that the create `intent` may have made, newest first. One without a token goes by its whole text.
    pub fn created_by(&self, intent: &Intent) -> impl Iterator<Item = &Live> {
        let sent = intent.payload.token();
        let newer = self.newer_than(intent.highest_id);
        newer
            .filter(
                move |(live, token)| {
                    if sent.is_some() { *token == sent.as_ref() } else { intent.is_text_of(live) }
                },
            )
            .map(|(live, _)| live)
    }

    /// [`Live::fingerprint`], worked out once for an article that is this listing's.
    pub fn fingerprint(&self, live: &Live) -> Digest {
        match self.rows.get(&live.id()).filter(|row| std::ptr::eq(&row.live, live)) {
            Some(row) => row.fingerprint.get_or_init(|| live.fingerprint()).clone(),
            None => live.fingerprint(),
        }
    }

    /// Lets the article's next row share the text of `answer`, so that a long run holds it once.
    pub fn expect(&mut self, answer: &Live) {
        self.answered.insert(answer.id(), answer.body_markdown.clone());
    }

    pub fn highest_id(&self) -> Option<ArticleId> {
        self.rows.keys().next_back().copied()
    }

    /// Where the server lists the article: drafts first, then the newest.
    pub fn position(&self, id: ArticleId) -> Option<usize> {
        self.rows.get(&id).map(|row| row.position)
    }

    /// `None` if the article had changed when it was last read, or if a new one had been created by then.
    pub fn clear(&self, write: Snapshotted) -> Option<Cleared> {
        let intent = &write.record().intent;
        let read_at = match &intent.before {
            Some(before) => {
                let row = self.rows.get(&before.article.id)?;
                (row.live.fingerprint() == before.fingerprint()).then_some(row.read_at)?
            }
            None => self.created_by(intent).next().is_none().then_some(self.top_read_at)?,
        };
        Some(Cleared { write, read_at })
    }

    pub fn last_answered_at(&self) -> Timestamp {
        self.last_answered_at
    }

    /// How long the last read took.
    pub fn latency(&self) -> Duration {
        self.last_latency
    }

    /// Reads on until all of `ids` are listed, or are certain not to be.
    pub fn find(&mut self, reader: &Reader, ids: impl IntoIterator<Item = ArticleId>) -> Result<()> {
        let missing: BTreeSet<_> = ids.into_iter().filter(|id| !self.rows.contains_key(id)).collect();
        self.seek(reader, self.cursor, Some(missing)).map(drop)
    }

    /// Reads to the end, so that what is absent from the listing is absent from the account.
    pub fn complete(&mut self, reader: &Reader) -> Result<()> {
        self.seek(reader, self.cursor, None).map(drop)
    }

    /// Reads everything anew. Articles that are gone leave the listing.
    pub fn reread_all(&mut self, reader: &Reader) -> Result<()> {
        let started = reader.clock().now();
        self.seek(reader, Some(Cursor::default()), None)?;
        self.rows.retain(|_, row| row.read_at >= started);
        Ok(())
    }

    /// Reads `ids` anew. Those that are gone leave the listing.
    pub fn reread(&mut self, reader: &Reader, ids: &[ArticleId]) -> Result<()> {
        self.reread_with(reader, ids, self.page_covering(ids))
    }

    /// Reads the first of `upcoming` anew, and as many of the next as one small page holds.
    pub fn recheck(&mut self, reader: &Reader, upcoming: &[ArticleId]) -> Result<()> {
        let mut counts = (1..=upcoming.len().min(WRITES_PER_READ)).rev();
        let page = counts.find_map(|count| self.page_covering(&upcoming[..count]));
        self.reread_with(reader, upcoming.get(..1).unwrap_or_default(), page)
    }

    /// Reads the start of the list anew: the drafts, and the posts published last.
    pub fn recheck_newest(&mut self, reader: &Reader) -> Result<()> {
        const SPARE_ROWS: usize = 10;
        let drafts = self.iter().filter(|live| live.meta.published_at.is_none()).count();
        let page = reader.page(1, (drafts + SPARE_ROWS).min(SMALL_PAGE))?;
        self.top_read_at = page.asked_at;
        self.absorb(reader, page, 0);
        Ok(())
    }

    fn reread_with(
        &mut self,
        reader: &Reader,
        ids: &[ArticleId],
        page: Option<(usize, usize)>,
    ) -> Result<()> {
        let mut missing = BTreeSet::from_iter(ids.iter().copied());
        if let Some((index, size)) = page {
            let page = reader.page(index + 1, size)?;
            for id in self.absorb(reader, page, index * size) {
                missing.remove(&id);
            }
        }
        for gone in self.seek(reader, Some(Cursor::default()), Some(missing))? {
            self.rows.remove(&gone);
        }
        Ok(())
    }

    /// The smallest page, as index and size, on which all of `ids` stood when last seen.
    fn page_covering(&self, ids: &[ArticleId]) -> Option<(usize, usize)> {
        let positions: Vec<usize> = ids.iter().map(|&id| self.position(id)).collect::<Option<_>>()?;
        let (first, last) = (*positions.iter().min()?, *positions.iter().max()?);
        let size = (1..=SMALL_PAGE.min(self.page_limit)).find(|size| first / size == last / size)?;
        Some((first / size, size))
    }

    /// Reads full pages until `wanted` is found or, given none, to the end. Returns what was not found.
    fn seek(
        &mut self,
        reader: &Reader,
        from: Option<Cursor>,
        mut wanted: Option<BTreeSet<ArticleId>>,
    ) -> Result<BTreeSet<ArticleId>> {
        if let Some(from) = from
            && self.read_pages(reader, from, &mut wanted)?.is_some_and(|pages| pages > 1)
        {
            // A row that moves between two page reads is skipped, so absence needs a second look.
            self.read_pages(reader, Cursor::default(), &mut wanted)?;
        }
        Ok(wanted.unwrap_or_default())
    }

    /// Returns the number of pages in the list, if its end was reached. Only an empty page proves that.
    fn read_pages(
        &mut self,
        reader: &Reader,
        mut cursor: Cursor,
        wanted: &mut Option<BTreeSet<ArticleId>>,
    ) -> Result<Option<usize>> {
        let mut previous = Vec::new();
        while wanted.as_ref().is_none_or(|wanted| !wanted.is_empty()) {
            let Some(page) = full_page(reader, cursor.pages + 1, &mut self.page_size)? else {
                // The pages that were counted are of another size.
                (cursor, previous) = Default::default();
                self.cursor = self.cursor.map(|_| cursor);
                continue;
            };
            let ids = self.absorb(reader, page, cursor.rows);
            if ids.is_empty() {
                self.cursor = None;
                return Ok(Some(cursor.pages));
            }
            if ids == previous && ids.len() > 1 {
                return Err(Error::new(format!("{} sends the same page again and again", reader.host()))
                    .hint("Check for a cache or proxy in between that ignores `page`."));
            }
            cursor = Cursor { pages: cursor.pages + 1, rows: cursor.rows + ids.len() };
            self.page_limit = self.page_limit.max(ids.len());
            self.cursor =
                self.cursor.map(|furthest| if furthest.pages > cursor.pages { furthest } else { cursor });
            if let Some(wanted) = wanted {
                ids.iter().for_each(|id| _ = wanted.remove(id));
            }
            previous = ids;
        }
        Ok(None)
    }

    fn absorb(&mut self, reader: &Reader, page: ListingPage, offset: usize) -> Vec<ArticleId> {
        self.last_answered_at = reader.clock().now();
        self.last_latency = reader.clock().since(page.asked_at);
        let rows = page.articles.into_iter().enumerate().map(|(index, article)| {
            let (stats, mut live) = (article.stats(), article.into_live());
            let id = live.id();
            let mut known = self
                .answered
                .get(&id)
                .into_iter()
                .chain(self.rows.get(&id).map(|row| &row.live.body_markdown));
            if let Some(same) = known.find(|known| **known == live.body_markdown) {
                live.body_markdown = same.clone();
            }
            self.rows.insert(id, Row::new(live, stats, offset + index, page.asked_at));
            id
        });
        rows.collect()
    }
}

/// `None` if the server failed, and `size` has been made smaller.
fn full_page(reader: &Reader, number: usize, size: &mut usize) -> Result<Option<ListingPage>> {
    let Some(smaller) = FULL_PAGES.into_iter().find(|smaller| smaller < size) else {
        return reader.page(number, *size).map(Some);
    };
    let page = reader.try_page(number, *size)?;
    if page.is_none() {
        *size = smaller;
    }
    Ok(page)
}
