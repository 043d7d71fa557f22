//! When the next request may go out without being refused. Pure: times in, times out.

use std::{collections::VecDeque, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Forem counts arrivals and byline counts departures; this absorbs the difference. It also keeps
/// one write a second under the other limit of 30 updates in 30 seconds.
const MARGIN: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quota {
    Read,
    /// An update or an upload.
    Write,
    Create {
        published: bool,
    },
}

/// At most `count` requests in any `seconds`, which also satisfies a server that uses fixed windows.
struct Limit {
    count: usize,
    seconds: u64,
}

const READS_PER_SECOND: Limit = Limit { count: 3, seconds: 1 };
const READS_PER_MINUTE: Limit = Limit { count: 30, seconds: 60 };
const WRITES: Limit = Limit { count: 1, seconds: 1 };
/// Only published creates count, but once they reach the limit every create is refused.
const PUBLISHED_CREATES: Limit = Limit { count: 10, seconds: 30 };

/// When the last requests went out, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pacer {
    reads: VecDeque<Timestamp>,
    writes: VecDeque<Timestamp>,
    published_creates: VecDeque<Timestamp>,
}

impl Pacer {
    pub(crate) fn delay(&self, kind: Quota, now: Timestamp) -> Duration {
        match kind {
            Quota::Read => {
                READS_PER_SECOND.delay(&self.reads, now).max(READS_PER_MINUTE.delay(&self.reads, now))
            }
            Quota::Write => WRITES.delay(&self.writes, now),
            Quota::Create { .. } => {
                WRITES.delay(&self.writes, now).max(PUBLISHED_CREATES.delay(&self.published_creates, now))
            }
        }
    }

    pub(crate) fn count(&mut self, kind: Quota, now: Timestamp) {
        match kind {
            Quota::Read => READS_PER_MINUTE.count(&mut self.reads, now),
            _ => WRITES.count(&mut self.writes, now),
        }
        if kind == (Quota::Create { published: true }) {
            PUBLISHED_CREATES.count(&mut self.published_creates, now);
        }
    }
}

impl Limit {
    fn delay(&self, recent: &VecDeque<Timestamp>, now: Timestamp) -> Duration {
        let Some(&oldest) = recent.iter().nth_back(self.count - 1) else { return Duration::ZERO };
        (Duration::from_secs(self.seconds) + MARGIN).saturating_sub(now.duration_since(oldest).unsigned_abs())
    }

    fn count(&self, recent: &mut VecDeque<Timestamp>, now: Timestamp) {
        recent.push_back(now);
        recent.drain(..recent.len().saturating_sub(self.count));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The millisecond at which the last of `requests` goes out, each as early as allowed.
    fn last_departure(kind: Quota, requests: usize) -> i64 {
        let (mut pacer, mut now) = (Pacer::default(), Timestamp::UNIX_EPOCH);
        for _ in 0..requests {
            now += pacer.delay(kind, now);
            pacer.count(kind, now);
        }
        now.as_millisecond()
    }

    #[test]
    fn each_limit_holds_back_the_request_that_would_break_it() {
        assert_eq!(last_departure(Quota::Read, 3), 0);
        assert_eq!(last_departure(Quota::Read, 4), 1_050);
        assert_eq!(last_departure(Quota::Read, 31), 60_050);
        assert_eq!(last_departure(Quota::Write, 31), 31_500);
        assert_eq!(last_departure(Quota::Create { published: false }, 11), 10_500);
        assert_eq!(last_departure(Quota::Create { published: true }, 11), 30_050);
    }
}
