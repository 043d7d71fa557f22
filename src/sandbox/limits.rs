//! The request throttle and the per-user limits on writes.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{Reply, Request, store::Account};

/// A counter that starts again at each multiple of its period.
#[derive(Default)]
struct Window {
    number: i64,
    count: u32,
}

impl Window {
    /// Counts a request, and refuses it if it is one too many.
    fn count(&mut self, now: Timestamp, limit: u32, period: i64) -> Result<(), Reply> {
        let number = now.as_second().div_euclid(period);
        if number != self.number {
            *self = Self { number, count: 0 };
        }
        self.count += 1;
        if self.count > limit {
            Err(Reply::throttled(period - now.as_second().rem_euclid(period)))
        } else {
            Ok(())
        }
    }
}

/// What one user has done through the API.
#[derive(Default)]
pub(super) struct History {
    pub updates: Vec<Timestamp>,
    pub live_creations: Vec<Timestamp>,
}

/// Forem throttles by address and by key. All clients here share one address, whose counters always fill first,
/// so keys need none of their own.
#[derive(Default)]
pub(super) struct Limits {
    pub enforced: bool,
    reads_per_second: Window,
    reads_per_minute: Window,
    writes_per_second: Window,
    histories: HashMap<u64, History>,
}

impl Limits {
    pub(crate) fn throttle(&mut self, request: &Request, now: Timestamp) -> Result<(), Reply> {
        if !self.enforced {
            Ok(())
        } else if request.is_write() {
            self.writes_per_second.count(now, 1, 1)
        } else {
            self.reads_per_second.count(now, 3, 1)?;
            self.reads_per_minute.count(now, 30, 60)
        }
    }

    pub(crate) fn history(&mut self, account: &Account) -> &mut History {
        self.histories.entry(account.id).or_default()
    }

    pub(crate) fn allow_update(&mut self, account: &Account, now: Timestamp) -> Result<(), Reply> {
        if self.enforced { at_most(30, 30, &self.history(account).updates, now) } else { Ok(()) }
    }

    pub(crate) fn allow_creation(&mut self, account: &Account, now: Timestamp) -> Result<(), Reply> {
        let is_new = now.duration_since(account.joined_at) < SignedDuration::from_hours(3 * 24);
        let (limit, seconds) = if is_new { (1, 300) } else { (9, 30) };
        if self.enforced {
            at_most(limit, seconds, &self.history(account).live_creations, now)
        } else {
            Ok(())
        }
    }
}

fn at_most(limit: usize, seconds: i64, events: &[Timestamp], now: Timestamp) -> Result<(), Reply> {
    let recent = events.iter().rev().take_while(|&&time| now.duration_since(time).as_secs() < seconds);
    if recent.count() <= limit {
        return Ok(());
    }
    let message = format!("Rate limit reached, try again in {seconds} seconds");
    Err(Reply::error(429, &message).with_header("retry-after", &seconds.to_string()))
}
