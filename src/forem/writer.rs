//! The one function that writes an article.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::{
    listing::{Cleared, WINDOW},
    pace::Quota,
    reader::{Reader, THROTTLED_RETRIES},
    transport::{Failure, Request},
    wire::{self, Receipt},
};
use crate::{
    Result,
    ledger::{IntentRecord, Snapshotted},
};

pub struct Writer<'a> {
    pub(super) reader: &'a Reader,
    /// Refusals for rate since the last write that got through.
    throttled: u32,
}

#[derive(Debug)]
pub enum Sent {
    Answered(Box<Receipt>),
    /// The server refused this article, in these words.
    Rejected(String),
    /// The server may or may not have stored it. It must be looked up, never just repeated.
    Lost(String),
}

pub enum Delivery {
    Sent(Sent),
    /// Nothing was stored and time has passed, so the article has to be checked again.
    Expired(Box<Snapshotted>),
}

impl Sent {
    pub fn receipt(&self) -> Option<&Receipt> {
        if let Self::Answered(receipt) = self { Some(receipt) } else { None }
    }
}

impl<'a> Writer<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self { reader, throttled: 0 }
    }

    /// How long `write` has to wait for its turn.
    pub fn delay(&self, write: &IntentRecord) -> Duration {
        self.reader.delay(quota(write))
    }

    /// Whether the check will still vouch for `write` after `delay`.
    pub fn is_fresh(&self, write: &Cleared, delay: Duration) -> bool {
        self.reader.clock().since(write.read_at()).saturating_add(delay) <= WINDOW
    }

    /// An error means that nothing was stored, and that further writes would fail too.
    ///
    /// A write needs its own snapshot and its own check, and uses both up:
    ///
    /// ```
    /// # use byline::testing::{Cleared, Listing, NewIntent, Recorder, Result, Snapshotted, Writer};
    /// fn write(intent: NewIntent, recorder: &mut Recorder, listing: &Listing, writer: &mut Writer) -> Result<()> {
    ///     let snapshotted: Snapshotted = recorder.snapshot(vec![intent], &[])?.remove(0);
    ///     let cleared: Option<Cleared> = listing.clear(snapshotted);
    ///     cleared.map(|cleared| writer.send(cleared)).transpose().map(drop)
    /// }
    /// ```
    ///
    /// It cannot be sent twice:
    ///
    /// ```compile_fail,E0382
    /// # use byline::testing::*;
    /// fn write(cleared: Cleared, writer: &mut Writer) {
    ///     let _ = (writer.send(cleared), writer.send(cleared));
    /// }
    /// ```
    ///
    /// One snapshot cannot serve two writes:
    ///
    /// ```compile_fail,E0382
    /// # use byline::testing::*;
    /// fn write(snapshotted: Snapshotted, listing: &Listing) {
    ///     let _ = (listing.clear(snapshotted), listing.clear(snapshotted));
    /// }
    /// ```
    ///
    /// A snapshot cannot be copied, and so neither can the check that holds it:
    ///
    /// ```compile_fail,E0599
    /// # use byline::testing::*;
    /// fn copy(snapshotted: Snapshotted) -> Snapshotted {
    ///     snapshotted.clone()
    /// }
    /// ```
    ///
    /// The check cannot be left out:
    ///
    /// ```compile_fail,E0308
    /// # use byline::testing::*;
    /// fn write(snapshotted: Snapshotted, writer: &mut Writer) {
    ///     let _ = writer.send(snapshotted);
    /// }
    /// ```
    ///
    /// Nor can the snapshot:
    ///
    /// ```compile_fail,E0308
    /// # use byline::testing::*;
    /// fn write(intent: NewIntent, listing: &Listing) {
    ///     let _ = listing.clear(intent);
    /// }
    /// ```
    ///
    /// And neither can be made up:
    ///
    /// ```compile_fail,E0423
    /// # use byline::testing::*;
    /// fn forge(intent: NewIntent) -> Snapshotted {
    ///     Snapshotted(intent.record().clone())
    /// }
    /// ```
    ///
    /// ```compile_fail,E0451
    /// # use byline::testing::*;
    /// fn forge(write: Snapshotted) -> Cleared {
    ///     Cleared { write, read_at: jiff::Timestamp::now() }
    /// }
    /// ```
    pub fn send(&mut self, cleared: Cleared) -> Result<Delivery> {
        let (write, id) = (cleared.record(), cleared.record().name.folder.id());
        let connection = &self.reader.connection;
        let (method, target) = match id {
            Some(id) => (Method::PUT, format!("/api/articles/{id}")),
            None => (Method::POST, "/api/articles".to_owned()),
        };
        let body = json!({ "article": write.intent.payload }).to_string().into_bytes();

        // Another process may take the turn that this one has waited for. Nothing waits after the last check.
        let mut has_turn = false;
        while !has_turn {
            self.reader.wait(self.delay(write))?;
            has_turn = self.is_fresh(&cleared, Duration::ZERO) && self.reader.try_turn(quota(write)).is_ok();
            if !self.is_fresh(&cleared, Duration::ZERO) {
                return Ok(Delivery::Expired(cleared.expire().into()));
            }
        }
        let response = match connection.transport.send(Request::new(method, target, body)) {
            Ok(response) => response,
            Err(failure @ Failure::NotSent(_)) => return Err(connection.failure(&failure)),
            Err(failure) => return Ok(Delivery::Sent(Sent::Lost(connection.failure(&failure).message))),
        };
        self.throttled = if response.status == 429 { self.throttled + 1 } else { 0 };
        let refusal = || connection.refusal(&response);
        Ok(Delivery::Sent(match response.status {
            200..300 => match serde_json::from_slice(&response.body).map(wire::Article::into_receipt) {
                Ok(receipt) if id.is_none_or(|id| id == receipt.live.id()) => Sent::Answered(receipt.into()),
                Ok(_) => Sent::Lost("the server answered about another article".to_owned()),
                Err(cause) => Sent::Lost(connection.unreadable(&response, &cause).message),
            },
            429 if self.throttled <= THROTTLED_RETRIES => {
                return self
                    .reader
                    .back_off(&response, self.throttled)
                    .map(|()| Delivery::Expired(cleared.expire().into()));
            }
            401 | 403 | 429 => return Err(refusal()),
            422 => Sent::Rejected(connection.message(&response).unwrap_or_else(|| refusal().message)),
            400..500 if response.status != 408 => Sent::Rejected(refusal().message),
            _ => Sent::Lost(refusal().message),
        }))
    }
}

fn quota(write: &IntentRecord) -> Quota {
    match write.before {
        Some(_) => Quota::Write,
        None => Quota::Create { published: write.intent.publishes() },
    }
}
