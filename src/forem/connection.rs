//! What a reader and a writer share: the transport, one rate budget, and someone watching.

use std::{
    fs::{self, File},
    io::{self, BufReader, Seek, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use serde::Deserialize;

use super::{
    clock::Clock,
    key::ApiKey,
    pace::{Pacer, Quota},
    transport::{Failure, MAX_RESPONSE_BYTES, Response, Transport},
};
use crate::{Error, Result, content::Host};

/// The longest `Retry-After` that is worth waiting for. Forem's own longest is 300 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// A longer wait for a turn is announced.
const USUAL_WAIT: Duration = Duration::from_secs(2);

pub struct Connection {
    pub host: Host,
    pub key: ApiKey,
    pub transport: Box<dyn Transport>,
    pub clock: Arc<dyn Clock>,
    pub watch: Watch,
}

/// How a front end follows a run, and stops it.
#[derive(Clone)]
pub struct Watch {
    /// Once set, no further write starts.
    pub interrupted: Arc<AtomicBool>,
    pub on_event: Arc<dyn Fn(Progress<'_>) + Send + Sync>,
}

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// The write at `index` of `total`, counted from 0, is next.
    Writing { index: usize, total: usize, path: &'a str },
    /// Every write has been sent, and is being read back.
    Verifying,
    /// A wait beyond the usual pacing.
    Waiting { duration: Duration, reason: &'a str },
}

impl Default for Watch {
    fn default() -> Self {
        Self { interrupted: Arc::default(), on_event: Arc::new(|_| {}) }
    }
}

impl Watch {
    pub fn tell(&self, event: Progress<'_>) {
        (self.on_event)(event);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }
}

pub(crate) struct Paced {
    pub connection: Connection,
    pacer: Mutex<Pacer>,
    /// Holds the pacer for all processes that talk to this server, which counts their requests together.
    shared: Option<PathBuf>,
}

impl Paced {
    pub(crate) fn new(connection: Connection, shared: Option<PathBuf>) -> Self {
        Self { connection, pacer: Mutex::default(), shared }
    }

    pub(crate) fn delay(&self, kind: Quota) -> Duration {
        self.with_pacer(|pacer, now| pacer.delay(kind, now))
    }

    /// Counts a request of `kind` and returns the time, or says how long it has to wait.
    pub(crate) fn try_turn(&self, kind: Quota) -> Result<Timestamp, Duration> {
        self.with_pacer(|pacer, now| match pacer.delay(kind, now) {
            Duration::ZERO => {
                pacer.count(kind, now);
                Ok(now)
            }
            delay => Err(delay),
        })
    }

    /// Waits until a request of `kind` may go out, and counts it. Returns the time.
    pub(crate) fn take_turn(&self, kind: Quota) -> Timestamp {
        loop {
            let duration = match self.try_turn(kind) {
                Ok(now) => return now,
                Err(delay) => delay,
            };
            if duration > USUAL_WAIT {
                self.connection.watch.tell(Progress::Waiting { duration, reason: "the server's rate limit" });
            }
            self.connection.clock.sleep(duration);
        }
    }

    /// Without the shared file this process paces alone, and at worst waits out a 429.
    fn with_pacer<T>(&self, work: impl FnOnce(&mut Pacer, Timestamp) -> T) -> T {
        let mut pacer = self.pacer.lock().unwrap_or_else(PoisonError::into_inner);
        let file = self.shared.as_deref().and_then(|path| locked(path).ok());
        if let Some(shared) =
            file.as_ref().and_then(|file| serde_json::from_reader(BufReader::new(file)).ok())
        {
            *pacer = shared;
        }
        let result = work(&mut pacer, self.connection.clock.now());
        let _ = file.map(|file| overwrite(file, &pacer));
        result
    }
}

fn locked(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock().map(|()| file)
}

fn overwrite(mut file: File, pacer: &Pacer) -> io::Result<()> {
    let json = serde_json::to_vec(pacer)?;
    file.rewind()?;
    file.write_all(&json)?;
    file.set_len(json.len() as u64)
}

impl Connection {
    /// How long to wait after a 429, which is the `nth` in a row. One that the CDN replays does not say, so
    /// the waits double until they have outlasted the longest window, a minute.
    pub fn retry_after(&self, response: &Response, nth: u32) -> Result<Duration> {
        match response.retry_after.unwrap_or(Duration::from_secs(2u64.pow(nth).min(60))) {
            wait if wait > LONGEST_WAIT => {
                let message = format!("{} asks to wait {} seconds", self.host, wait.as_secs());
                Err(Error::new(message).hint("Run the command again after that."))
            }
            wait => Ok(wait.max(Duration::from_secs(1))),
        }
    }

    /// The server's own words in an error response, if it is JSON or plain text.
    pub fn message(&self, response: &Response) -> Option<String> {
        #[derive(Deserialize)]
        struct Body {
            error: String,
        }
        let message =
            serde_json::from_slice::<Body>(&response.body).map(|body| body.error).ok().or_else(|| {
                let text = str::from_utf8(&response.body).ok()?.trim();
                (!text.is_empty() && !text.starts_with('<')).then(|| text.to_owned())
            })?;
        Some(self.key.redact(&message).chars().take(2000).collect())
    }

    pub fn refusal(&self, response: &Response) -> Error {
        let (host, status) = (&self.host, response.status);
        let said = self.message(response).map(|message| format!(": {message}")).unwrap_or_default();
        match status {
            401 => Error::new(format!("{host} refused the API key (HTTP 401)"))
                .hint(format!("Check DEVTO_API_KEY. Keys are made at {host}/settings/extensions.")),
            300..=399 => Error::new(format!("{host} answered with a redirect (HTTP {status})"))
                .hint("The key is never sent on. Set BYLINE_URL to the server's final address."),
            429 | 500.. => {
                Error::new(format!("{host} answered HTTP {status}{said}")).hint("Try again later.")
            }
            _ => Error::new(format!("{host} answered HTTP {status}{said}"))
                .hint("Check that BYLINE_URL names a Forem server and that nothing in between blocks it."),
        }
    }

    pub fn failure(&self, failure: &Failure) -> Error {
        match failure {
            Failure::NotSent(cause) | Failure::Unanswered(cause) => {
                Error::new(format!("cannot reach {}: {cause}", self.host))
                    .hint("Check the connection and BYLINE_URL, then try again.")
            }
            Failure::TooLarge => Error::new(format!(
                "{} sent more than {} MiB in one answer",
                self.host,
                MAX_RESPONSE_BYTES >> 20
            ))
            .hint("Check that BYLINE_URL names a Forem server."),
        }
    }

    pub fn unreadable(&self, response: &Response, cause: &serde_json::Error) -> Error {
        let what = match response.body.trim_ascii_start().first() {
            Some(b'<') => "a web page instead of JSON".to_owned(),
            _ => format!("JSON that byline cannot read ({})", self.key.redact(&cause.to_string())),
        };
        Error::new(format!("{} answered with {what}", self.host))
            .hint("Check that BYLINE_URL names a Forem server and that no login page or proxy is in the way.")
    }
}
