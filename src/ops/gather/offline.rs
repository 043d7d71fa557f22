//! Planning without the server: each article's base stands in for its live state.

use super::{State, Tracked, refresh::Refresh};
use crate::{content::Account, forem::Listing, ledger::Ledger, plan::Note};

const NOT_LIVE: &str = "this plan is not live and cannot be applied: it compares the files with the snapshots, \
                        which know nothing of later edits on DEV";

impl<'s> Refresh<'s> {
    /// Open intents stay open, since only the server can settle them.
    pub fn recorded(ledger: Ledger<'s>, note: Option<Note>) -> Self {
        let (bases, _) = ledger.bases();
        let newest = bases.values().max_by_key(|base| base.origin.time);
        let nobody = || Account { id: 0, username: String::new() };
        let account = newest.map_or_else(nobody, |base| base.origin.account.clone());
        let (mut articles, mut damage) = (Vec::new(), Vec::new());
        for base in bases.values() {
            match ledger.live_at(base) {
                Ok(live) => articles.push(live),
                Err(found) => damage.push(found),
            }
        }
        let notes = note.into_iter().chain([Note { path: None, message: NOT_LIVE.to_owned() }]).collect();
        let listing = Listing::recorded(account, articles);
        Self { reader: None, ledger, listing, recovered: Vec::new(), in_flight: Vec::new(), damage, notes }
    }
}

impl State<'_> {
    /// An `id` that the ledger lacks is no error offline: the server may well have it.
    pub fn unrecorded(&self, Tracked { file, .. }: Tracked) -> Option<Note> {
        let id = file.source.id.filter(|id| !self.session.is_online() && !self.bases.contains_key(id))?;
        Some(Note::new(file.path(), format!("not compared, since there is no snapshot of article {id}")))
    }
}
