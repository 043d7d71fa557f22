//! Each article as this client last saw it, so that it cannot replace what it has not seen.

use std::collections::HashMap;

use crate::{
    Result,
    content::{ArticleId, Content, Key, Live, Part},
    forem::same,
    ledger::Ledger,
    ops::Run,
};

#[derive(Default)]
pub(crate) struct Known {
    read: HashMap<ArticleId, Content>,
    /// Only the [`LISTED`] parts.
    listed: HashMap<ArticleId, Content>,
}

/// What a list shows of an article, and a call can replace.
const LISTED: [Part; 2] = [Part::Field(Key::Title), Part::Field(Key::Tags)];

/// Why a write needs a preview, although it may be a draft's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unseen {
    /// It replaces text that the client has not read.
    Unread,
    /// It replaces something that has changed since the client read it.
    Changed,
}

impl Known {
    pub(crate) fn read(&mut self, live: &Live) {
        self.read.insert(live.id(), live.content());
    }

    pub(crate) fn listed(&mut self, live: &Live) {
        self.listed.entry(live.id()).or_default().apply(live.content().pick(&LISTED));
    }

    pub(crate) fn unseen(&self, live: &Live, replaced: &[Part]) -> Option<Unseen> {
        let (read, current) = (self.read.get(&live.id()), live.content());
        let has_changed = |&part: &Part| {
            let listed = self.listed.get(&live.id()).filter(|_| LISTED.contains(&part));
            read.or(listed).is_some_and(|known| !same(part, known, &current))
        };
        match replaced.iter().any(has_changed) {
            true => Some(Unseen::Changed),
            false => (read.is_none() && replaced.contains(&Part::Body)).then_some(Unseen::Unread),
        }
    }

    /// The client knows what its own `run` did to the parts that it knew before, or has `replaced`.
    pub(crate) fn wrote(&mut self, ledger: &Ledger, run: &Run, replaced: &[Part]) -> Result<()> {
        for write in &run.writes {
            let Some(id) = write.id else { continue };
            let base = ledger.base(id)?.filter(|base| Some(&base.name.rev) == write.rev.as_ref());
            let Some(base) = base else { continue };
            let after = ledger.live_at(&base)?;
            let before = ledger.intent_behind(&base)?.and_then(|intent| intent.before);
            if !self.read.contains_key(&id) && (write.is_create || replaced.contains(&Part::Body)) {
                self.read(&after);
            } else if let (Some(known), Some(before)) =
                (self.read.get_mut(&id).or(self.listed.get_mut(&id)), before)
            {
                let before = before.content();
                let is_known = |part: &Part| replaced.contains(part) || same(*part, known, &before);
                let parts = Vec::from_iter(Part::all().filter(is_known));
                known.apply(after.content().pick(&parts));
            }
        }
        Ok(())
    }
}
