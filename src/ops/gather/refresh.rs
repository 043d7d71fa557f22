//! The ledger and the live articles, read together and reconciled: every open intent is settled.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    thread,
};

use super::focus::locate;
use crate::{
    Error, Result,
    content::ArticleId,
    forem::{Listing, Reader},
    ledger::{Absence, BaseRecord, Damage, Event, Folder, IntentRecord, Ledger, NewRecord, Recorder},
    ops::{join, session::Session},
    plan::{Lookup, Note, look_up, written},
    source::{Selector, Source},
    text::Digest,
};

/// With the damage that hides some.
type Bases = (BTreeMap<ArticleId, BaseRecord>, Vec<Damage>);

pub struct Refresh<'s> {
    /// `None` offline, where the listing is made from the ledger.
    pub(super) reader: Option<&'s Reader>,
    /// Includes `recovered`.
    pub ledger: Ledger<'s>,
    pub listing: Listing,
    /// Outcomes that were worked out just now. The next apply commits them.
    pub recovered: Vec<NewRecord>,
    /// Intents that have not arrived, and still may: as a late request, or from a job that is only slow.
    pub in_flight: Vec<IntentRecord>,
    pub damage: Vec<Damage>,
    pub notes: Vec<Note>,
}

impl<'s> Refresh<'s> {
    /// Also returns the bases of all accounts, and the article that `only` names if the listing is a page around it.
    /// A `recorder` that pushes has fetched already.
    pub fn take(
        session: &'s Session,
        recorder: Option<&Recorder>,
        only: Option<&Selector>,
    ) -> Result<(Self, Bases, Option<ArticleId>)> {
        let Session { workspace, host, reader, .. } = session;
        let fetch_note =
            if recorder.is_some_and(Recorder::is_shared) { None } else { workspace.fetch_ledger()? };
        let read_ledger = || workspace.ledger(host).map(|ledger| (ledger.bases(), ledger));
        let Some(reader) = reader else {
            let (bases, ledger) = read_ledger()?;
            return Ok((Self::recorded(ledger, fetch_note), bases, None));
        };
        let ((bases, mut ledger), focus, listing) = if let Some(selector) = only {
            let local = read_ledger()?;
            let (focus, listing) = locate(reader, &local.0.0, selector)?.unzip();
            (local, focus, listing.map_or_else(|| Listing::open(reader), Ok)?)
        } else {
            thread::scope(|scope| {
                let listing = scope.spawn(|| Listing::open(reader));
                let (local, listing) = (read_ledger(), join(listing));
                Ok::<_, Error>((local?, None, listing?))
            })?
        };
        ledger.restrict_to(listing.account());
        let (unsettled, damage) = ledger.unsettled();
        let notes = Vec::from_iter(fetch_note);
        let mut refresh = Self {
            reader: Some(reader),
            ledger,
            listing,
            recovered: Vec::new(),
            in_flight: Vec::new(),
            damage,
            notes,
        };
        refresh.settle(unsettled)?;
        Ok((refresh, bases, focus))
    }

    /// Reads on in the listing until it has `ids`, or ends.
    pub fn find(&mut self, ids: impl IntoIterator<Item = ArticleId>) -> Result<()> {
        self.reader.map_or(Ok(()), |reader| self.listing.find(reader, ids))
    }

    /// Reads the rest of the listing.
    pub fn complete(&mut self) -> Result<()> {
        self.reader.map_or(Ok(()), |reader| self.listing.complete(reader))
    }

    fn settle(&mut self, unsettled: Vec<IntentRecord>) -> Result<()> {
        self.find(unsettled.iter().filter_map(|open| open.name.folder.id()))?;
        let (mut written_now, managed) = (HashSet::new(), OnceCell::new());
        let is_awaited = |open: &IntentRecord| {
            open.name.folder == Folder::New
                && !(open.was_missed
                    && managed.get_or_init(|| self.managed_paths()).contains(&open.origin.path))
        };
        if unsettled.iter().any(is_awaited) {
            self.complete()?;
        }
        for open in &unsettled {
            let is_superseded = open.name.folder.id().is_some_and(|id| {
                written_now.contains(&id) || self.ledger.has_written_since(id, open.name.number)
            });
            let lookup = match is_superseded {
                true => Lookup::Unknown,
                false => look_up(open, &self.listing, |id| self.ledger.is_created(id)),
            };
            let outcome = |event| NewRecord::outcome(&open.name, &open.origin, event);
            let (record, news) = match lookup {
                Lookup::Found(live, mismatch) => {
                    written_now.insert(live.id());
                    (Some(written(open, live, mismatch, None)), "did reach DEV")
                }
                _ if open.was_missed => (None, ""),
                Lookup::Absent => (
                    Some(outcome(Event::Missing { cause: Absence::Other(CUT_OFF.into()) })),
                    "did not reach DEV",
                ),
                Lookup::Unknown => {
                    let cause = format!("{CUT_OFF}, and the article has changed since");
                    (Some(outcome(Event::Failed { cause })), "cannot be told from later changes")
                }
            };
            if let Some(record) = record.map(NewRecord::recovered) {
                self.notes.push(Note::new(&open.origin.path, format!("a write that was cut off {news}")));
                self.ledger.assume(&record);
                self.recovered.push(record);
            }
            if self.ledger.is_missing(&open.name.rev) {
                self.in_flight.push(open.clone());
            }
        }
        Ok(())
    }

    /// Reads on as if the private records of other clones were here, where DEV still holds what they describe.
    /// Returns whether there were any.
    pub fn fill_in_stubs(&mut self, files: &[Arc<Source>]) -> Result<bool> {
        let stubs = if self.reader.is_none() { Vec::new() } else { self.ledger.stubbed_bases() };
        if stubs.is_empty() {
            return Ok(false);
        }
        self.find(stubs.iter().map(|(id, ..)| *id))?;
        let paths: HashMap<_, _> = files.iter().map(|file| (Digest::of(&file.path), &*file.path)).collect();
        for (id, name, stub) in stubs {
            let (Some(live), path) = (self.listing.get(id), paths.get(&stub.path_sha256).copied()) else {
                continue;
            };
            stub.fill_in(name, live, live.content().fields, path)
                .inspect(|record| self.ledger.assume(record));
        }
        Ok(true)
    }

    fn managed_paths(&self) -> HashSet<String> {
        self.ledger.bases().0.into_values().map(|base| base.origin.path).collect()
    }
}

const CUT_OFF: &str = "the run was cut off";
