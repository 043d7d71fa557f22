//! When the next request may go out without being refused. Pure: times in, times out.

use std::{collections::VecDeque, time::Duration};

use jiff::Timestamp;

/// Forem counts arrivals and byline counts departures; this absorbs the difference. It also keeps
/// one write a second under the other limit of 30 updates in 30 seconds.
const MARGIN: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quota {
    Read,
    Update,
    Upload,
    Create { published: bool },
}

#[derive(Debug)]
pub(crate) struct Pacer {
    reads_per_second: Limit,
    reads_per_minute: Limit,
    writes: Limit,
    /// Only published creates count, but once they reach the limit every create is refused.
    published_creates: Limit,
}

/// At most `count` requests in any `period`, which also satisfies a server that uses fixed windows.
#[derive(Debug)]
struct Limit {
    count: usize,
    period: Duration,
    recent: VecDeque<Timestamp>,
}

impl Default for Pacer {
    fn default() -> Self {
        let limit = |count, seconds| Limit {
            count,
            period: Duration::from_secs(seconds) + MARGIN,
            recent: [].into(),
        };
        Self {
            reads_per_second: limit(3, 1),
            reads_per_minute: limit(30, 60),
            writes: limit(1, 1),
            published_creates: limit(10, 30),
        }
    }
}

impl Pacer {
    pub(crate) fn delay(&self, kind: Quota, now: Timestamp) -> Duration {
        match kind {
            Quota::Read => self.reads_per_second.delay(now).max(self.reads_per_minute.delay(now)),
            Quota::Update | Quota::Upload => self.writes.delay(now),
            Quota::Create { .. } => self.writes.delay(now).max(self.published_creates.delay(now)),
        }
    }

    pub(crate) fn count(&mut self, kind: Quota, now: Timestamp) {
        if kind == Quota::Read {
            self.reads_per_second.count(now);
            self.reads_per_minute.count(now);
        } else {
            self.writes.count(now);
        }
        if kind == (Quota::Create { published: true }) {
            self.published_creates.count(now);
        }
    }
}

impl Limit {
    fn delay(&self, now: Timestamp) -> Duration {
        let Some(&oldest) = self.recent.front().filter(|_| self.recent.len() == self.count) else {
            return Duration::ZERO;
        };
        self.period.saturating_sub(now.duration_since(oldest).unsigned_abs())
    }

    fn count(&mut self, now: Timestamp) {
        if self.recent.len() == self.count {
            self.recent.pop_front();
        }
        self.recent.push_back(now);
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
        assert_eq!(last_departure(Quota::Update, 31), 31_500);
        assert_eq!(last_departure(Quota::Create { published: false }, 11), 10_500);
        assert_eq!(last_departure(Quota::Create { published: true }, 11), 30_050);
    }
}
