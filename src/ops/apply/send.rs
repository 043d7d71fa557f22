//! Sending the writes, each within the window of a read that found its article as planned.

use std::{collections::HashSet, time::Duration};

use jiff::Timestamp;

use crate::{
    Error, ErrorKind, Result,
    content::ArticleId,
    forem::{Cleared, Delivery, Progress, Reader, Sent, WINDOW, WRITES_PER_READ, Writer},
    ledger::{IntentRecord, LEASE, Recorder, Snapshotted},
    ops::gather::Refresh,
    plan::{Newcomers, Steps},
};

/// Reads in a row that may come back too late to vouch for a write.
const SLOW_READS: u32 = 4;
/// Unanswered writes in a row after which the server is taken to be down.
const LOST_WRITES: usize = 3;
/// Added to a read's expected time, so that its answer is in when the write's turn comes.
const READ_MARGIN: Duration = Duration::from_millis(30);

pub(crate) struct Sender<'a, 'r, 's> {
    reader: &'a Reader,
    writer: Writer<'a>,
    recorder: &'a mut Recorder<'r>,
    refresh: &'a mut Refresh<'s>,
    newcomers: Newcomers,
    /// The paths of the parts of a series that another part has to follow.
    awaited: HashSet<String>,
    leased_at: Timestamp,
}

impl<'a, 'r, 's> Sender<'a, 'r, 's> {
    pub(crate) fn new(
        reader: &'a Reader,
        recorder: &'a mut Recorder<'r>,
        refresh: &'a mut Refresh<'s>,
        steps: &Steps,
        leased_at: Timestamp,
    ) -> Self {
        let awaited = steps.writes.iter().filter_map(|(write, _)| write.after.clone()).collect();
        Self {
            reader,
            writer: Writer::new(reader),
            recorder,
            refresh,
            newcomers: steps.newcomers(),
            awaited,
            leased_at,
        }
    }

    /// The answers to the first of `snapshots`, and why the others were not sent. `writes` are their records.
    pub(crate) fn send_all(
        mut self,
        snapshots: Vec<Snapshotted>,
        writes: &[IntentRecord],
    ) -> (Vec<Sent>, Option<Error>) {
        let mut answers = Vec::new();
        let sent = self.wait_for_other_jobs(writes).and_then(|()| {
            snapshots.into_iter().enumerate().try_for_each(|(index, snapshot)| {
                let lost = answers.iter().rev().take_while(|answer| matches!(answer, Sent::Lost(_))).count();
                if lost == LOST_WRITES {
                    return Err(Error::new(format!("{lost} writes in a row went unanswered"))
                        .hint("Try again later."));
                }
                let path = &writes[index].origin.path;
                self.reader.watch().tell(Progress::Writing { index, total: writes.len(), path });
                let mut answer = self.send(snapshot, &writes[index..])?;
                if let Sent::Answered(receipt) = &mut answer {
                    receipt.shorten_page();
                    self.refresh.listing.expect(&receipt.live);
                }
                let leaves_a_gap = answer.receipt().is_none() && self.awaited.contains(path);
                answers.push(answer);
                if leaves_a_gap {
                    return Err(Error::new(format!(
                        "the run stopped at {path}, so that no later part of its series overtakes it"
                    ))
                    .hint("Run the command again."));
                }
                Ok(())
            })
        });
        (answers, sent.err())
    }

    /// A job that announced the same write may be slow rather than dead. It looks at the ledger again within
    /// its lease, and then finds this run's intent and stops.
    fn wait_for_other_jobs(&self, writes: &[IntentRecord]) -> Result<()> {
        let Refresh { ledger, in_flight, .. } = &*self.refresh;
        let is_contested = |ours: &IntentRecord| {
            // The lock shows that this clone's own earlier runs are over.
            let mut theirs = in_flight
                .iter()
                .filter(|open| open.name.folder == ours.name.folder && !ledger.is_own(&open.name));
            ledger.has_open_stub(ours)
                || theirs.any(|open| ours.before.is_some() || open.origin.path == ours.origin.path)
        };
        if !self.recorder.is_shared() || !writes.iter().any(is_contested) {
            return Ok(());
        }
        let duration = LEASE + WINDOW;
        self.reader.watch().tell(Progress::Waiting { duration, reason: "a job that may still be running" });
        self.reader.wait(duration)
    }

    /// `pending` starts with the record of `write`.
    fn send(&mut self, mut write: Snapshotted, pending: &[IntentRecord]) -> Result<Sent> {
        let mut slow_reads = 0;
        loop {
            let (cleared, delay) = (self.check(write, &pending[0])?, self.writer.delay(&pending[0]));
            if self.writer.is_fresh(&cleared, delay) && self.holds_lease(delay) {
                match self.writer.send(cleared)? {
                    Delivery::Sent(answer) => return Ok(answer),
                    Delivery::Expired(unsent) => (write, slow_reads) = (*unsent, 0),
                }
            } else if slow_reads == SLOW_READS {
                return Err(Error::new(format!(
                    "{} answers too slowly to be written to safely",
                    self.reader.host()
                ))
                .hint("A write must follow its check within 3 seconds. Try again later."));
            } else {
                write = cleared.expire();
            }
            // The later the read, the more writes it vouches for.
            self.reader.wait(
                self.writer
                    .delay(&pending[0])
                    .saturating_sub(self.refresh.listing.latency().saturating_add(READ_MARGIN)),
            )?;
            self.reader.wait_to_read()?;
            self.renew_lease(pending)?;
            let upcoming = pending.iter().take(if slow_reads == 0 { WRITES_PER_READ } else { 1 });
            match &upcoming.map_while(|write| write.name.folder.id()).collect::<Vec<ArticleId>>()[..] {
                [] => self.refresh.listing.recheck_newest(self.reader)?,
                ids => self.refresh.listing.recheck(self.reader, ids)?,
            }
            slow_reads += 1;
        }
    }

    fn check(
        &self,
        write: Snapshotted,
        IntentRecord { intent, origin, .. }: &IntentRecord,
    ) -> Result<Cleared> {
        let (listing, is_create) = (&self.refresh.listing, intent.before.is_none());
        let has_lookalike =
            is_create && self.newcomers.have(&[(&intent.fields, &intent.payload)], listing) == [true];
        listing.clear(write).filter(|_| !has_lookalike).ok_or_else(|| {
            let event = if is_create { "was created" } else { "changed" };
            Error::drift(format!("{} {event} on DEV during the run, which stopped there", origin.path))
                .of_kind(ErrorKind::Stale)
                .hint("Run `byline plan` to see what changed.")
        })
    }

    fn holds_lease(&self, delay: Duration) -> bool {
        !self.recorder.is_shared() || self.reader.clock().since(self.leased_at).saturating_add(delay) <= LEASE
    }

    /// Renews early enough to last through the writes that the coming read vouches for.
    fn renew_lease(&mut self, pending: &[IntentRecord]) -> Result<()> {
        if !self.holds_lease(WINDOW) {
            self.leased_at = self.reader.clock().now();
            self.recorder.ensure_still_ours(&Vec::from_iter(pending))?;
        }
        Ok(())
    }
}
