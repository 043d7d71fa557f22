//! Time, behind a trait so that tests need not wait out rate limits.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use jiff::Timestamp;

/// Wall-clock time, because a monotonic clock stands still while a laptop sleeps and a check goes stale.
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    fn sleep(&self, duration: Duration);

    /// The time since `earlier`. If the clock was set back, that is unknown, and counts as very long.
    fn since(&self, earlier: Timestamp) -> Duration {
        self.now().duration_since(earlier).try_into().unwrap_or(Duration::MAX)
    }
}

#[derive(Debug)]
pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, duration: Duration) {
        thread::sleep(duration);
    }
}

/// Runs like the system's clock, but jumps over every wait.
#[derive(Debug, Default)]
pub struct SkippingClock {
    skipped_micros: AtomicU64,
}

impl Clock for SkippingClock {
    fn now(&self) -> Timestamp {
        Timestamp::now() + Duration::from_micros(self.skipped_micros.load(Ordering::SeqCst))
    }

    fn sleep(&self, duration: Duration) {
        self.skipped_micros.fetch_add(duration.as_micros() as u64 + 1, Ordering::SeqCst);
    }
}
