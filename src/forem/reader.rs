//! The client that cannot write. Reads change nothing, so they are retried.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::de::DeserializeOwned;

use super::{
    clock::Clock,
    connection::{Connection, Paced, Progress, Watch},
    pace::Quota,
    transport::{Failure, Request, Response},
    wire,
};
use crate::{
    Error, ErrorKind, Result,
    content::{Account, Host},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const RETRIES: u32 = 3;
pub(crate) const THROTTLED_RETRIES: u32 = 8;

#[derive(Clone)]
pub struct Reader {
    pub(super) paced: Arc<Paced>,
}

pub struct ListingPage {
    pub articles: Vec<wire::Article>,
    /// When the request went out. The server looked at some moment after that.
    pub asked_at: Timestamp,
}

impl Reader {
    pub fn new(connection: Connection) -> Self {
        Self { paced: Arc::new(Paced::new(connection)) }
    }

    pub fn host(&self) -> &Host {
        &self.paced.connection.host
    }

    pub fn finds_key_in(&self, text: &str) -> bool {
        self.paced.connection.key.occurs_in(text)
    }

    pub fn redact_key(&self, text: &str) -> String {
        self.paced.connection.key.redact(text)
    }

    pub fn clock(&self) -> &dyn Clock {
        &*self.paced.connection.clock
    }

    pub fn watch(&self) -> &Watch {
        &self.paced.connection.watch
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

    /// Waits as long as a 429 says.
    pub fn back_off(&self, response: &Response) -> Result<()> {
        let duration = self.paced.connection.retry_after(response)?;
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

    /// `/me/all` is the one read that shows drafts and scheduled posts and is never cached.
    pub fn page(&self, number: usize, size: usize) -> Result<ListingPage> {
        let (response, asked_at) =
            self.get(&format!("/api/articles/me/all?page={number}&per_page={size}"))?;
        Ok(ListingPage { articles: self.json(&response)?, asked_at })
    }

    fn json<T: DeserializeOwned>(&self, response: &Response) -> Result<T> {
        let connection = &self.paced.connection;
        if response.status != 200 {
            return Err(connection.refusal(response));
        }
        serde_json::from_slice(&response.body).map_err(|cause| connection.unreadable(response, &cause))
    }

    fn get(&self, target: &str) -> Result<(Response, Timestamp)> {
        let connection = &self.paced.connection;
        let (mut failures, mut throttled) = (0, 0);
        loop {
            let asked_at = self.paced.take_turn(Quota::Read);
            let request = Request::new(Method::GET, target.to_owned(), Vec::new());
            match connection.transport.send(request) {
                Ok(response) if response.status == 429 && throttled < THROTTLED_RETRIES => {
                    throttled += 1;
                    self.back_off(&response)?;
                    continue;
                }
                // DEV's CDN has served a cached 401 to valid keys, so the key gets a second chance.
                Ok(Response { status: 401, .. }) if failures == 0 => {}
                Ok(Response { status: 500.., .. }) | Err(Failure::NotSent(_) | Failure::Unanswered(_))
                    if failures < RETRIES => {}
                Ok(response) => return Ok((response, asked_at)),
                Err(failure) => return Err(connection.failure(&failure)),
            }
            self.wait(FIRST_BACKOFF * 2u32.pow(failures))?;
            failures += 1;
        }
    }
}
