//! A file, its live article and their base, and whether they have drifted. It works like `git push`:
//!
//! | File since base | Live since base | Result |
//! |---|---|---|
//! | any | equal to the file | nothing to write |
//! | changed | same | update |
//! | same | changed | drift, a warning |
//! | changed | changed | drift, blocking |

use super::{
    change::Drift,
    reconcile::{Base, Reconciliation},
};
use crate::{
    content::{Live, Stamp},
    ledger::{BaseRecord, Seen},
    source::Rendered,
};

pub struct Comparison<'a> {
    pub file: &'a Rendered,
    pub live: &'a Live,
    /// The ledger's record of `base`. A base that was found in a commit has none.
    pub record: Option<&'a BaseRecord>,
    pub base: Option<Base>,
    pub parts: Reconciliation,
    /// False where the record stands in for the server.
    pub is_live: bool,
}

impl Comparison<'_> {
    pub fn drift(&self) -> Option<Drift> {
        let parts = &self.parts;
        match &self.base {
            _ if parts.patch.is_empty() => parts.has_news.then_some(Drift::LiveChanged),
            None => Some(Drift::NoBase),
            Some(base) if !parts.has_file_changed() || base.seen == Seen::Replaced => {
                Some(Drift::LiveChanged)
            }
            Some(_) if !self.has_seen_base() && !self.revises_unseen_draft() => Some(Drift::UnseenBase),
            Some(_) => (!parts.live_changes().is_empty() || self.has_moved_since_pull())
                .then_some(Drift::BothChanged),
        }
    }

    pub fn has_seen_base(&self) -> bool {
        self.base.as_ref().is_none_or(|base| base.seen == Seen::Yes)
    }

    /// Whether the file may replace a draft that came from another branch, and that nobody has edited on DEV.
    pub fn revises_unseen_draft(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.seen == Seen::Revised)
            && !self.live.meta.published
            && self.parts.live_changes().is_empty()
    }

    /// The stamp of a file that has seen `live`, which is a state of this article.
    pub fn stamp(&self, live: &Live) -> Stamp {
        Stamp::new(self.record.map_or(0, |record| record.name.number), &live.fingerprint())
    }

    /// Whether `pull` has shown the file's writer the live article as it is now.
    pub fn is_pulled(&self) -> bool {
        self.file.source.stamp.as_ref().is_some_and(|stamp| *stamp == self.stamp(self.live))
    }

    /// Whether the file holds a pulled edit, and the live article is no longer what was pulled. An edit that was
    /// taken back in the browser shows in no other way.
    pub fn has_moved_since_pull(&self) -> bool {
        let (Some(stamp), Some(record)) = (&self.file.source.stamp, self.record) else { return false };
        let then = Stamp::new(record.name.number, &record.agreement.live.fingerprint());
        self.is_live && stamp.shares_base_with(&then) && *stamp != then && !self.is_pulled()
    }
}
