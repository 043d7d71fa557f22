//! Sending the writes, each within the window of a read that found its article as planned.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    Error, Result,
    content::ArticleId,
    forem::{Checked, Listing, Progress, Reader, Sent, WINDOW, WRITES_PER_READ, Writer},
    ledger::{LEASE, Recorder, Snapshotted},
    plan::Newcomers,
};

/// Reads in a row that may come back too late to vouch for a write.
const SLOW_READS: u32 = 4;
/// Unanswered writes in a row after which the server is taken to be down.
const LOST_WRITES: usize = 3;
/// Added to a read's expected time, so that its answer is in when the write's turn comes.
const READ_MARGIN: Duration = Duration::from_millis(30);

pub struct Sender<'a, 'r> {
    reader: &'a Reader,
    writer: Writer<'a>,
    recorder: &'a mut Recorder<'r>,
    listing: &'a mut Listing,
    newcomers: Newcomers,
    leased_at: Timestamp,
}

impl<'a, 'r> Sender<'a, 'r> {
    pub fn new(
        reader: &'a Reader,
        recorder: &'a mut Recorder<'r>,
        listing: &'a mut Listing,
        newcomers: Newcomers,
        leased_at: Timestamp,
    ) -> Self {
        Self { reader, writer: Writer::new(reader), recorder, listing, newcomers, leased_at }
    }

    /// The answers to the first of `writes`, and why the others were not sent.
    pub fn deliver_all(&mut self, writes: &[Snapshotted]) -> (Vec<Sent>, Option<Error>) {
        let mut answers = Vec::new();
        for (index, write) in writes.iter().enumerate() {
            let lost = answers.iter().rev().take_while(|answer| matches!(answer, Sent::Lost(_))).count();
            if lost == LOST_WRITES {
                let error =
                    Error::new(format!("{lost} writes in a row went unanswered")).hint("Try again later.");
                return (answers, Some(error));
            }
            self.reader.watch().tell(Progress::Writing {
                index,
                total: writes.len(),
                path: &write.origin().path,
            });
            match self.deliver(write, &writes[index..]) {
                Ok(answer) => answers.push(answer),
                Err(error) => return (answers, Some(error)),
            }
        }
        (answers, None)
    }

    /// `pending` starts with `write`.
    fn deliver(&mut self, write: &Snapshotted, pending: &[Snapshotted]) -> Result<Sent> {
        let mut slow_reads = 0;
        loop {
            let (checked, delay) = (self.check(write)?, self.writer.delay(write));
            if self.writer.is_fresh(checked, delay) && self.holds_lease(delay) {
                match self.writer.send(write, checked)? {
                    Some(answer) => return Ok(answer),
                    None => slow_reads = 0,
                }
            } else if slow_reads == SLOW_READS {
                return Err(Error::new(format!(
                    "{} answers too slowly to be written to safely",
                    self.reader.host()
                ))
                .hint("A write must follow its check within 3 seconds. Try again later."));
            }
            // The later the read, the more writes it vouches for.
            self.reader.wait(
                self.writer.delay(write).saturating_sub(self.listing.latency().saturating_add(READ_MARGIN)),
            )?;
            self.renew_lease(pending)?;
            let upcoming = pending.iter().take(if slow_reads == 0 { WRITES_PER_READ } else { 1 });
            match &upcoming.map_while(Snapshotted::id).collect::<Vec<ArticleId>>()[..] {
                [] => self.listing.recheck_newest(self.reader)?,
                ids => self.listing.recheck(self.reader, ids)?,
            }
            slow_reads += 1;
        }
    }

    fn check(&self, write: &Snapshotted) -> Result<Checked> {
        let intent = write.intent();
        let is_listed =
            |listing: &Listing| self.newcomers.have(&[(&intent.fields, &intent.payload)], listing) == [true];
        let (checked, event) = match &intent.before {
            Some(before) => (self.listing.check(before.article.id, &before.fingerprint()), "changed"),
            None => (self.listing.check_absent(is_listed), "was created"),
        };
        checked.ok_or_else(|| {
            Error::drift(format!(
                "{} {event} on DEV during the run, which stopped there",
                write.origin().path
            ))
            .hint("Run `byline plan` to see what changed.")
        })
    }

    fn holds_lease(&self, delay: Duration) -> bool {
        !self.recorder.is_shared() || self.reader.clock().since(self.leased_at).saturating_add(delay) <= LEASE
    }

    /// Renews early enough to last through the writes that the coming read vouches for.
    fn renew_lease(&mut self, pending: &[Snapshotted]) -> Result<()> {
        if !self.holds_lease(WINDOW) {
            self.leased_at = self.reader.clock().now();
            self.recorder.ensure_still_ours(pending)?;
        }
        Ok(())
    }
}
