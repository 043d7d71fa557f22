//! The client that cannot write. Reads change nothing, so they are retried.

use std::{path::Path, sync::Arc, time::Duration};

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::de::DeserializeOwned;

use super::{
    budget::Budget,
    clock::Clock,
    connection::{Connection, Progress, Watch},
    pace::Quota,
    transport::{Failure, Request, Response},
    wire,
};
use crate::{
    Error, ErrorKind, Result,
    content::{Account, Host},
    text::Digest,
};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A longer wait for a turn is announced.
const USUAL_WAIT: Duration = Duration::from_secs(2);
const RETRIES: u32 = 3;
pub(crate) const THROTTLED_RETRIES: u32 = 8;
/// The CDN keeps a refusal for 30 seconds, which these waits outlast.
const CACHED_REFUSAL_RETRIES: u32 = 7;
const CACHED_REFUSAL_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Reader {
    pub(super) connection: Arc<Connection>,
    budget: Arc<Budget>,
}

pub struct ListingPage {
    pub articles: Vec<wire::Article>,
    /// When the request went out. The server looked at some moment after that.
    pub asked_at: Timestamp,
}

impl Reader {
    pub fn new(connection: Connection) -> Self {
        Self { connection: connection.into(), budget: Budget::new(None).into() }
    }

    /// One that shares its rate budget, through a file in `dir`, with the other processes that talk to its server.
    pub fn pacing_in(dir: &Path, connection: Connection) -> Self {
        let name = format!("requests-{}.json", Digest::of(connection.host.to_string()).prefix(12));
        Self { connection: connection.into(), budget: Budget::new(Some(dir.join(name))).into() }
    }

    pub fn host(&self) -> &Host {
        &self.connection.host
    }

    pub fn finds_key_in(&self, text: &str) -> bool {
        self.connection.key.occurs_in(text)
    }

    pub fn redact_key(&self, text: &str) -> String {
        self.connection.key.redact(text)
    }

    pub fn clock(&self) -> &dyn Clock {
        &*self.connection.clock
    }

    pub fn watch(&self) -> &Watch {
        &self.connection.watch
    }

    /// Sleeps, unless the run is interrupted.
    pub fn wait(&self, duration: Duration) -> Result<()> {
        const SLICE: Duration = Duration::from_millis(100);
        let mut left = duration;
        while !self.watch().is_interrupted() {
            if left.is_zero() {
                return Ok(());
            }
            self.clock().sleep(left.min(SLICE));
            left = left.saturating_sub(SLICE);
        }
        Err(Error::new("interrupted")
            .of_kind(ErrorKind::Interrupted)
            .hint("Run the command again to finish."))
    }

    /// Waits until a read may go out, unless the run is interrupted.
    pub fn wait_to_read(&self) -> Result<()> {
        self.wait(self.announced(self.delay(Quota::Read)))
    }

    pub(super) fn delay(&self, kind: Quota) -> Duration {
        self.budget.delay(kind, self.clock())
    }

    /// Counts a request of `kind` and returns the time, or says how long it has to wait.
    pub(super) fn try_turn(&self, kind: Quota) -> Result<Timestamp, Duration> {
        self.budget.try_turn(kind, self.clock())
    }

    fn announced(&self, duration: Duration) -> Duration {
        if duration > USUAL_WAIT {
            self.watch().tell(Progress::Waiting { duration, reason: "the server's rate limit" });
        }
        duration
    }

    /// Waits out the `nth` 429 in a row.
    pub fn back_off(&self, response: &Response, nth: u32) -> Result<()> {
        let duration = self.connection.retry_after(response, nth)?;
        self.watch().tell(Progress::Waiting { duration, reason: "the server's rate limit" });
        self.wait(duration)
    }

    pub fn account(&self) -> Result<Account> {
        self.json(&self.get("/api/users/me")?.0)
    }

    /// `None` if there is no such organization.
    pub fn organization_id(&self, name: &str) -> Result<Option<u64>> {
        let encoded = utf8_percent_encode(&name.to_lowercase(), NON_ALPHANUMERIC)
            .to_string()
            .replace("%2D", "-")
            .replace("%5F", "_");
        match self.get(&format!("/api/organizations/{encoded}"))?.0 {
            Response { status: 404, .. } => Ok(None),
            response => {
                // Forem tries the digits that a name starts with as an id, and so may answer with another.
                let found: wire::Organization = self.json(&response)?;
                Ok(found.id.filter(|_| found.username.eq_ignore_ascii_case(name)))
            }
        }
    }

    /// `/me/all` is the one read that shows drafts and scheduled posts, and whose articles are never cached.
    pub fn page(&self, number: usize, size: usize) -> Result<ListingPage> {
        self.listed(self.get(&page_target(number, size))?)
    }

    /// `None` if the server fails, which may be because the page is too large for it.
    pub fn try_page(&self, number: usize, size: usize) -> Result<Option<ListingPage>> {
        match self.ask(&page_target(number, size))? {
            Ok((Response { status: 500.., .. }, _)) | Err(Failure::Unanswered(_)) => Ok(None),
            Err(Failure::NotSent(_)) => self.page(number, size).map(Some),
            Err(failure) => Err(self.connection.failure(&failure)),
            Ok(answer) => self.listed(answer).map(Some),
        }
    }

    fn listed(&self, (response, asked_at): (Response, Timestamp)) -> Result<ListingPage> {
        Ok(ListingPage { articles: self.json(&response)?, asked_at })
    }

    fn json<T: DeserializeOwned>(&self, response: &Response) -> Result<T> {
        let connection = &self.connection;
        if response.status != 200 {
            return Err(connection.refusal(response));
        }
        serde_json::from_slice(&response.body).map_err(|cause| connection.unreadable(response, &cause))
    }

    /// Asks again where the server or the network fails.
    fn get(&self, target: &str) -> Result<(Response, Timestamp)> {
        let mut failures = 0;
        loop {
            match self.ask(target)? {
                Ok((Response { status: 500.., .. }, _))
                | Err(Failure::NotSent(_) | Failure::Unanswered(_))
                    if failures < RETRIES => {}
                answer => return answer.map_err(|failure| self.connection.failure(&failure)),
            }
            self.wait(FIRST_BACKOFF * 2u32.pow(failures))?;
            failures += 1;
        }
    }

    /// Waits out rate limits, and refusals that were meant for someone else.
    fn ask(&self, target: &str) -> Result<Result<(Response, Timestamp), Failure>> {
        let (mut throttled, mut refused) = (0, 0);
        loop {
            match self.send(target) {
                Ok((response, _)) if response.status == 429 && throttled < THROTTLED_RETRIES => {
                    throttled += 1;
                    self.back_off(&response, throttled)?;
                }
                Ok((Response { status: 401, .. }, _))
                    if refused < CACHED_REFUSAL_RETRIES && (refused > 0 || !self.is_key_refused()) =>
                {
                    refused += 1;
                    let reason = "a refusal that DEV's cache has kept";
                    self.watch().tell(Progress::Waiting { duration: CACHED_REFUSAL_WAIT, reason });
                    self.wait(CACHED_REFUSAL_WAIT)?;
                }
                answer => return Ok(answer),
            }
        }
    }

    /// DEV's CDN has served one caller's 401 to others. It cannot have one for a page that nobody asks for.
    fn is_key_refused(&self) -> bool {
        let unusual = 1_000_000 + self.clock().now().subsec_microsecond().unsigned_abs() as usize;
        matches!(self.send(&page_target(unusual, 1)), Ok((Response { status: 401, .. }, _)))
    }

    fn send(&self, target: &str) -> Result<(Response, Timestamp), Failure> {
        // An interrupted run still reads back what it has written, so this wait goes on.
        let asked_at = loop {
            match self.try_turn(Quota::Read) {
                Ok(now) => break now,
                Err(delay) => self.clock().sleep(self.announced(delay)),
            }
        };
        let request = Request::new(Method::GET, target.to_owned(), Vec::new());
        Ok((self.connection.transport.send(request)?, asked_at))
    }
}

fn page_target(number: usize, size: usize) -> String {
    format!("/api/articles/me/all?page={number}&per_page={size}")
}
