//! Working on one article without reading the whole account. It falls back to the whole listing where another article matters.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use jiff::Timestamp;

use super::State;
use crate::{
    Problem, Result,
    content::{ArticleId, Key, TEMPORARY_SLUG},
    forem::{Listing, Reader},
    ledger::BaseRecord,
    plan::{Identity, Plan, has_name_of},
    source::{Selection, Selector},
};

/// Up to here, the whole list takes about as long as a guess that misses.
const SMALL_ACCOUNT: usize = 3 * Listing::NEIGHBOURS;
/// A change of these is judged against the other articles: their order in a series, or their addresses.
const SHARED_KEYS: [Key; 5] =
    [Key::Published, Key::PublishedAt, Key::Series, Key::CanonicalUrl, Key::Organization];

/// The one recorded article that `selector` names, and a small page that has it.
pub(super) fn locate(
    reader: &Reader,
    bases: &BTreeMap<ArticleId, BaseRecord>,
    selector: &Selector,
) -> Result<Option<(ArticleId, Listing)>> {
    let mut named = bases.values().filter(|base| selector.names(base.handles()));
    let (Some(base), None) = (named.next(), named.next()) else { return Ok(None) };
    let of_account = bases.values().filter(|other| other.origin.account.id == base.origin.account.id);
    let mut articles = Vec::from_iter(of_account.map(|base| &base.agreement.live.article));
    if articles.len() <= SMALL_ACCOUNT {
        return Ok(None);
    }
    // The server lists drafts first, and then the newest. Ids rise with the time of creation.
    articles.sort_by_key(|live| Reverse((live.published_at.unwrap_or(Timestamp::MAX), live.id)));
    let expected = Vec::from_iter(articles.iter().map(|live| live.id));
    Ok(Listing::around(reader, base.id(), &expected)?.map(|listing| (base.id(), listing)))
}

impl State<'_> {
    /// Goes on with every file and its article.
    pub(super) fn widen(&mut self) -> Result<()> {
        if self.focus.take().is_some() {
            self.rendered.clear();
            self.identify()?;
        }
        Ok(())
    }

    /// Whether the article `id` is paired without any comparison of texts, which takes the other articles.
    pub(super) fn is_plainly_paired(
        &self,
        id: ArticleId,
        identities: &[Identity],
        in_place: &HashMap<usize, ArticleId>,
    ) -> bool {
        let position = self.bases.get(&id).and_then(|base| self.position_of(&base.origin.path));
        let (Some(position), Some(live)) = (position, self.listing().get(id)) else { return false };
        let files = &self.loaded.articles;
        let others_are_in_place =
            || (0..files.len()).all(|other| other == position || in_place.contains_key(&other));
        matches!(identities[position], Identity::Existing(found) if found == id)
            && (in_place.contains_key(&position)
                || (others_are_in_place() && has_name_of(&files[position].typed.fields, live)))
    }

    /// Whether the article links to one whose recorded address may be out of date, or has a problem that might be that.
    pub(super) fn needs_other_addresses(&self, id: ArticleId) -> bool {
        self.claimant(id).is_none_or(|tracked| {
            let file = tracked.file;
            !file.pending.is_empty()
                || file.problems.iter().any(Problem::is_error)
                || file.content.body.contains(TEMPORARY_SLUG)
        })
    }

    /// Whether `plan`, which is for the files in `only`, might be another if it were made from the whole account.
    pub(super) fn needs_other_articles(&self, id: ArticleId, only: &Selection, plan: &Plan) -> bool {
        self.tracked().any(|tracked| only.selects(tracked.handles()) && tracked.identity.id() != Some(id))
            || plan.problems.iter().any(Problem::is_error)
            || plan.writes().any(|write| SHARED_KEYS.iter().any(|key| write.fields.contains_key(key)))
    }
}
