//! What speaks for a file being an article.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    Known,
    similarity::{Shared, Similarity},
};
use crate::{
    content::{ArticleId, Fields, Key, Live, Metadata},
    forem::{Listing, Stored, Token, stored_title},
    ledger::BaseRecord,
    source::Source,
    text::Digest,
};

/// The fields are in order of strength, which is how two pairs compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Evidence {
    pub id: bool,
    /// The ledger recorded this very text for the article.
    pub same_file: bool,
    pub most_of_body: bool,
    pub canonical_url: bool,
    pub title: bool,
    /// The ledger has the article at this path.
    pub path: bool,
    /// With `most_of_body`: no passage of the article is missing.
    pub nearly_all_of_body: bool,
    pub same_body: bool,
    /// The article is listed, and is not a second copy. This only breaks ties.
    pub is_original: bool,
    /// Most of the body is shared, but with a second article too.
    pub similar_body: bool,
    /// The article was created from this path.
    pub token: bool,
}

/// What two copies of one article would share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    CanonicalUrl(String),
    Title(String),
}

/// An article that is listed, recorded or both.
#[derive(Clone, Copy)]
pub(crate) struct Article<'a> {
    pub id: ArticleId,
    pub live: Option<&'a Live>,
    pub base: Option<&'a BaseRecord>,
}

/// A file, by its position, and an article that it may be.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub file: usize,
    pub article: Article<'a>,
    pub evidence: Evidence,
}

impl Evidence {
    pub(crate) fn has_name(self) -> bool {
        self.canonical_url || self.title
    }

    /// Whether the file is recognisably a revision of the article.
    pub(crate) fn is_revision(self) -> bool {
        let pieces = [self.id, self.most_of_body, self.has_name(), self.path];
        self.same_file || self.nearly_all_of_body || pieces.into_iter().filter(|&holds| holds).count() >= 2
    }

    /// Whether creating the file would put the same post on DEV a second time.
    pub(crate) fn is_copy(self) -> bool {
        self.same_file || (self.most_of_body && self.has_name())
    }

    /// The strongest piece, as in "it has the title of article 7". `None` if nothing speaks for the pair.
    pub(crate) fn describe(self) -> Option<&'static str> {
        let pieces = [
            (self.id, "the id"),
            (self.same_file || self.same_body && self.most_of_body, "the text"),
            (self.most_of_body, "much of the text"),
            (self.canonical_url, "the canonical URL"),
            (self.title, "the title"),
            (self.path, "the path"),
            (self.similar_body, "much of the text"),
            (self.token, "the original path"),
        ];
        pieces.into_iter().find_map(|(holds, piece)| holds.then_some(piece))
    }

    fn with_body(self, similarity: &Similarity, file: usize, article: usize) -> Self {
        let shared = similarity.shared(file, article, !(self.id || self.path || self.has_name()));
        let same_body = similarity.is_identical(file, article);
        Self {
            most_of_body: shared >= Shared::Most || (same_body && self.path),
            nearly_all_of_body: shared == Shared::NearlyAll,
            similar_body: shared >= Shared::WithAnother,
            same_body,
            ..self
        }
    }
}

impl Name {
    pub(crate) fn in_fields(fields: &Fields) -> impl Iterator<Item = Self> + use<> {
        let text = |key| fields.get(&key).and_then(|value| value.as_text());
        Self::both(text(Key::CanonicalUrl), text(Key::Title))
    }

    pub(crate) fn of_live(live: &Metadata) -> impl Iterator<Item = Self> + use<> {
        Self::both(live.canonical_url.as_deref(), Some(&live.title))
    }

    fn both(canonical_url: Option<&str>, title: Option<&str>) -> impl Iterator<Item = Self> + use<> {
        let canonical_url =
            canonical_url.map(|url| Self::CanonicalUrl(url.trim().trim_end_matches('/').into()));
        canonical_url.into_iter().chain(title.map(|title| Self::Title(stored_title(title))))
    }
}

impl<'a> Article<'a> {
    pub(crate) fn new(id: ArticleId, known: &Known<'a>, listing: &'a Listing) -> Self {
        Self { id, live: listing.get(id), base: known.bases.get(&id) }
    }

    pub(crate) fn path(self) -> Option<&'a str> {
        self.base.map(|base| base.origin.path.as_str())
    }

    /// It goes by its recorded names too, since it may have been retitled in the browser.
    fn names(self) -> impl Iterator<Item = Name> {
        let recorded = self.base.map(|base| &base.agreement.live.article);
        self.live.map(|live| &live.meta).into_iter().chain(recorded).flat_map(Name::of_live)
    }

    fn bodies(self, known: &Known<'a>) -> Vec<&'a str> {
        let recorded = known.recorded_bodies.get(&self.id).into_iter().flatten().map(String::as_str);
        self.live.map(body_of).into_iter().chain(recorded).collect()
    }
}

pub(crate) fn body_of(live: &Live) -> &str {
    Stored::body_unparsed(&live.body_markdown)
}

/// Every pair of one of the `open` files with an article that something speaks for. A file that has an `id` pairs
/// with that article alone. The `taken` articles are compared by text only with files that have their name.
pub(crate) fn pairs<'a>(
    files: &[Arc<Source>],
    open: &[usize],
    taken: impl Fn(ArticleId) -> bool,
    known: &Known<'a>,
    listing: &'a Listing,
) -> Vec<Pair<'a>> {
    let ids: BTreeSet<_> = listing.iter().map(Live::id).chain(known.bases.keys().copied()).collect();
    let articles: Vec<_> = ids.into_iter().map(|id| Article::new(id, known, listing)).collect();
    let index = Index::new(&articles);
    let account = listing.account().id;
    let mut found: Vec<_> = open.iter().map(|&file| index.look_up(&files[file], account)).collect();

    let named: BTreeSet<_> = found.iter().flat_map(HashMap::keys).copied().collect();
    let (compared, others): (Vec<&Article>, Vec<_>) =
        articles.iter().partition(|article| !taken(article.id) || named.contains(&article.id));
    let similarity = Similarity::new(
        open.iter().map(|&file| &*files[file].typed.body),
        compared.iter().map(|article| article.bodies(known)),
        // What three articles have is left out.
        others
            .iter()
            .filter_map(|article| article.live.map(body_of))
            .chain([known.template; 3].into_iter().flatten()),
    );
    let copies = super::duplicates::second_copies(listing);

    let mut pairs = Vec::new();
    for (nth, (&file, found)) in open.iter().zip(&mut found).enumerate() {
        for candidate in similarity.candidates(nth) {
            found.entry(compared[candidate].id).or_default();
        }
        for (&id, &evidence) in found.iter().filter(|(id, _)| files[file].id.is_none_or(|own| own == **id)) {
            let Ok(position) = compared.binary_search_by_key(&id, |article| article.id) else { continue };
            let article = *compared[position];
            let is_original = article.live.is_some() && !copies.contains_key(&id);
            let evidence = Evidence { is_original, ..evidence.with_body(&similarity, nth, position) };
            pairs.extend(evidence.describe().map(|_| Pair { file, article, evidence }));
        }
    }
    pairs
}

/// The articles, by each exact piece of evidence.
#[derive(Default)]
struct Index<'a>(HashMap<Clue<'a>, Vec<ArticleId>>);

#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    Id(ArticleId),
    File(Digest),
    Name(Name),
    Path(&'a str),
    Token(String),
}

impl<'a> Index<'a> {
    fn new(articles: &[Article<'a>]) -> Self {
        let mut index = Self::default();
        for article in articles {
            let file = article.base.map(|base| Clue::File(base.agreement.file.text_sha256.clone()));
            // The title of an article that was deleted on DEV is free again.
            let names = article.names().filter(|_| article.live.is_some()).map(Clue::Name);
            let token =
                article.live.and_then(Live::token).map(|token| Clue::Token(token.origin().to_owned()));
            let clues = [Some(Clue::Id(article.id)), file, article.path().map(Clue::Path), token];
            for clue in clues.into_iter().flatten().chain(names) {
                index.0.entry(clue).or_default().push(article.id);
            }
        }
        index
    }

    fn look_up(&self, file: &'a Source, account: u64) -> HashMap<ArticleId, Evidence> {
        let (text, token) = (Digest::of(file.text()), Token::origin_of(account, &file.path));
        let clues = [Clue::File(text), Clue::Path(&file.path), Clue::Token(token)].into_iter();
        let names = Name::in_fields(&file.typed.fields).map(Clue::Name);
        let mut found: HashMap<ArticleId, Evidence> = HashMap::new();
        for clue in clues.chain(file.id.map(Clue::Id)).chain(names) {
            for &id in self.0.get(&clue).into_iter().flatten() {
                let evidence = found.entry(id).or_default();
                *match clue {
                    Clue::Id(_) => &mut evidence.id,
                    Clue::File(_) => &mut evidence.same_file,
                    Clue::Name(Name::CanonicalUrl(_)) => &mut evidence.canonical_url,
                    Clue::Name(Name::Title(_)) => &mut evidence.title,
                    Clue::Path(_) => &mut evidence.path,
                    Clue::Token(_) => &mut evidence.token,
                } = true;
            }
        }
        found
    }
}
