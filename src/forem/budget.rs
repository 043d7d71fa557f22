//! The rate budget, which all processes that talk to one server share through a file. The server counts them together.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufReader, Seek, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use jiff::Timestamp;

use super::{
    clock::Clock,
    pace::{Pacer, Quota},
};

/// The lock is held for microseconds, unless its process has been stopped.
const LOCK_ATTEMPTS: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(1);

pub(super) struct Budget(Mutex<Shared>);

struct Shared {
    pacer: Pacer,
    /// `None` once it has failed. This process then paces alone, and at worst waits out a 429.
    file: Option<PathBuf>,
}

impl Budget {
    pub(super) fn new(file: Option<PathBuf>) -> Self {
        Self(Mutex::new(Shared { pacer: Pacer::default(), file }))
    }

    pub(super) fn delay(&self, kind: Quota, clock: &dyn Clock) -> Duration {
        self.with_pacer(|pacer| pacer.delay(kind, clock.now()))
    }

    /// Counts a request of `kind` and returns the time, or says how long it has to wait.
    pub(super) fn try_turn(&self, kind: Quota, clock: &dyn Clock) -> Result<Timestamp, Duration> {
        self.with_pacer(|pacer| {
            let now = clock.now();
            match pacer.delay(kind, now) {
                Duration::ZERO => {
                    pacer.count(kind, now);
                    Ok(now)
                }
                delay => Err(delay),
            }
        })
    }

    fn with_pacer<T>(&self, work: impl FnOnce(&mut Pacer) -> T) -> T {
        let Shared { pacer, file } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let locked = file.as_deref().and_then(|path| lock(path).ok());
        if let Some(shared) =
            locked.as_ref().and_then(|file| serde_json::from_reader(BufReader::new(file)).ok())
        {
            *pacer = shared;
        }
        let result = work(pacer);
        if locked.is_none_or(|locked| overwrite(locked, pacer).is_err()) {
            *file = None;
        }
        result
    }
}

fn lock(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    for _ in 0..LOCK_ATTEMPTS {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
    Err(io::ErrorKind::WouldBlock.into())
}

fn overwrite(mut file: File, pacer: &Pacer) -> io::Result<()> {
    let json = serde_json::to_vec(pacer)?;
    file.rewind()?;
    file.write_all(&json)?;
    file.set_len(json.len() as u64)
}
