//! Keeping a create from being made twice, and finding the copy where DEV stored it twice all the same.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    evidence::{Name, body_of},
    similarity::{Shared, Similarity},
};
use crate::{
    content::{ArticleId, Fields, Live, Payload},
    forem::{Listing, Stored, Token},
    source::Rendered,
};

/// Gives each new article a token that no listed article has.
pub(crate) struct Tokens {
    account: u64,
    used: HashMap<String, HashSet<u32>>,
}

impl Tokens {
    pub(crate) fn new(listing: &Listing) -> Self {
        let mut used: HashMap<String, HashSet<u32>> = HashMap::new();
        for token in listing.iter().filter_map(Live::token) {
            let (origin, counter) = token.slot();
            used.entry(origin.to_owned()).or_default().insert(counter);
        }
        Self { account: listing.account().id, used }
    }

    pub(crate) fn for_file(&self, file: &Rendered) -> Token {
        let origin = Token::origin_of(self.account, file.path());
        let is_free = |counter: &u32| self.used.get(&origin).is_none_or(|used| !used.contains(counter));
        let counter = (1..).find(is_free).unwrap_or_default();
        Token::new(origin, counter, &file.content)
    }
}

/// Each article that came from the same create as an older one, with that older one.
pub(crate) fn second_copies(listing: &Listing) -> BTreeMap<ArticleId, ArticleId> {
    let tokens: Vec<_> = listing.iter().filter_map(|live| Some((live.id(), live.token()?))).collect();
    let mut first = HashMap::new();
    let originals = tokens.iter().map(|(id, token)| (*id, *first.entry(token.slot()).or_insert(*id)));
    originals.filter(|(id, original)| id != original).collect()
}

/// Whether an article with these fields would have the title or the canonical URL of `live`.
pub(crate) fn has_name_of(fields: &Fields, live: &Live) -> bool {
    Name::in_fields(fields).any(|name| Name::of_live(&live.meta).any(|theirs| theirs == name))
}

/// Looks for a plan's creates among the articles that have appeared since. The plan has judged the older ones.
pub struct Newcomers {
    highest_id: Option<ArticleId>,
    /// The tokens of the plan's own creates.
    planned: HashSet<Token>,
}

impl Newcomers {
    pub fn new<'p>(highest_id: Option<ArticleId>, creates: impl Iterator<Item = &'p Payload>) -> Self {
        Self { highest_id, planned: creates.filter_map(Payload::token).collect() }
    }

    /// For each of `creates`, whether one of those articles has its token, its name or most of its body.
    pub fn have(&self, creates: &[(&Fields, &Payload)], listing: &Listing) -> Vec<bool> {
        let newer = Vec::from_iter(listing.newer_than(self.highest_id));
        // What this plan has created is none of its other articles, however alike they are.
        let foreign =
            newer.iter().filter(|(_, token)| token.is_none_or(|token| !self.planned.contains(token)));
        let foreign: Vec<&Live> = foreign.map(|(live, _)| *live).collect();
        let slots: HashSet<_> = newer.iter().filter_map(|(_, token)| token.map(Token::slot)).collect();
        let names: HashSet<_> = foreign.iter().flat_map(|live| Name::of_live(&live.meta)).collect();

        let similarity = (!foreign.is_empty()).then(|| {
            let ids: HashSet<_> = foreign.iter().map(|live| live.id()).collect();
            Similarity::new(
                creates
                    .iter()
                    .map(|(_, payload)| Stored::body_unparsed(payload.body_markdown().unwrap_or_default())),
                foreign.iter().map(|live| vec![body_of(live)]),
                listing.iter().filter(|live| !ids.contains(&live.id())).map(body_of),
            )
        });
        let has_body = |create: usize, similarity: &Similarity| {
            similarity
                .candidates(create)
                .into_iter()
                .any(|live| similarity.shared(create, live, true) > Shared::Little)
        };
        let is_there = |(nth, (fields, payload)): (usize, &(&Fields, &Payload))| {
            payload.token().is_some_and(|token| slots.contains(&token.slot()))
                || Name::in_fields(fields).any(|name| names.contains(&name))
                || similarity.as_ref().is_some_and(|similarity| has_body(nth, similarity))
        };
        creates.iter().enumerate().map(is_there).collect()
    }
}
