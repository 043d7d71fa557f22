//! Each article as this client last saw it, so that it cannot replace what it has not seen.

use std::collections::HashMap;

use crate::{
    Result,
    content::{ArticleId, Content, Live, Part},
    forem::same,
    ledger::Ledger,
    ops::Run,
};

#[derive(Default)]
pub(crate) struct Known(HashMap<ArticleId, Content>);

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
        self.0.insert(live.id(), live.content());
    }

    pub(crate) fn unseen(&self, live: &Live, replaced: &[Part]) -> Option<Unseen> {
        let Some(known) = self.0.get(&live.id()) else {
            return replaced.contains(&Part::Body).then_some(Unseen::Unread);
        };
        let current = live.content();
        replaced.iter().any(|&part| !same(part, known, &current)).then_some(Unseen::Changed)
    }

    /// The client knows what its own `run` did to the parts that it knew before, or has `replaced`.
    pub(crate) fn wrote(&mut self, ledger: &Ledger, run: &Run, replaced: &[Part]) -> Result<()> {
        for write in &run.writes {
            let Some(id) = write.id else { continue };
            let base = ledger.base(id)?.filter(|base| Some(&base.name.rev) == write.rev.as_ref());
            let Some(base) = base else { continue };
            let after = ledger.live_at(&base)?;
            match (self.0.get_mut(&id), ledger.intent_behind(&base)?.and_then(|intent| intent.before)) {
                (Some(known), Some(before)) => {
                    let before = before.content();
                    let is_known = |part: &Part| replaced.contains(part) || same(*part, known, &before);
                    let parts = Vec::from_iter(Part::all().filter(is_known));
                    known.apply(after.content().pick(&parts));
                }
                _ if write.is_create || replaced.contains(&Part::Body) => self.read(&after),
                _ => {}
            }
        }
        Ok(())
    }
}
