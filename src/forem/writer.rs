//! The one function that writes to the server.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::{
    listing::{Checked, WINDOW},
    pace::Quota,
    reader::{Reader, THROTTLED_RETRIES},
    transport::{Failure, Request},
    wire::{self, Receipt},
};
use crate::{Result, ledger::Snapshotted};

pub struct Writer<'a> {
    reader: &'a Reader,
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
    pub fn delay(&self, write: &Snapshotted) -> Duration {
        self.reader.paced.delay(kind(write))
    }

    /// Whether `checked` will still vouch for a write after `delay`.
    pub fn is_fresh(&self, checked: Checked, delay: Duration) -> bool {
        self.reader.clock().since(checked.at).saturating_add(delay) <= WINDOW
    }

    /// `None` means that nothing was stored and time has passed: check the article again, then send again.
    /// An error means that nothing was stored, and that further writes would fail too.
    pub fn send(&mut self, write: &Snapshotted, checked: Checked) -> Result<Option<Sent>> {
        let connection = &self.reader.paced.connection;
        let (method, target) = match write.id() {
            Some(id) => (Method::PUT, format!("/api/articles/{id}")),
            None => (Method::POST, "/api/articles".to_owned()),
        };
        let body = json!({ "article": write.intent().payload }).to_string().into_bytes();

        self.reader.wait(self.delay(write))?;
        if checked.id != write.id() || !self.is_fresh(checked, Duration::ZERO) {
            return Ok(None);
        }
        self.reader.paced.take_turn(kind(write));
        let response = match connection.transport.send(Request { method, target, body }) {
            Ok(response) => response,
            Err(failure @ Failure::NotSent(_)) => return Err(connection.failure(&failure)),
            Err(failure) => return Ok(Some(Sent::Lost(connection.failure(&failure).message))),
        };
        self.throttled = if response.status == 429 { self.throttled + 1 } else { 0 };
        let refusal = || connection.refusal(&response);
        Ok(Some(match response.status {
            200..300 => match serde_json::from_slice(&response.body).map(wire::Article::into_receipt) {
                Ok(receipt) if write.id().is_none_or(|id| id == receipt.live.id()) => {
                    Sent::Answered(receipt.into())
                }
                Ok(_) => Sent::Lost("the server answered about another article".to_owned()),
                Err(cause) => Sent::Lost(connection.unreadable(&response, &cause).message),
            },
            429 if self.throttled <= THROTTLED_RETRIES => {
                return self.reader.back_off(&response).map(|()| None);
            }
            401 | 403 | 429 => return Err(refusal()),
            422 => Sent::Rejected(connection.message(&response).unwrap_or_else(|| refusal().message)),
            400..500 if response.status != 408 => Sent::Rejected(refusal().message),
            _ => Sent::Lost(refusal().message),
        }))
    }
}

fn kind(write: &Snapshotted) -> Quota {
    match write.id() {
        Some(_) => Quota::Update,
        None => Quota::Create { published: write.intent().publishes() },
    }
}
