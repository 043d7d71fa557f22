//! What a reader and a writer share: the transport, the clock, and someone watching.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde::Deserialize;

use super::{
    clock::Clock,
    key::ApiKey,
    transport::{Failure, MAX_RESPONSE_BYTES, Response, Transport},
};
use crate::{Error, Result, content::Host};

/// The longest `Retry-After` that is worth waiting for. Forem's own longest is 300 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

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
