//! The Forem API: HTTP, pacing and paging. [`Reader`] cannot write; [`Writer`] needs proof of a snapshot.

mod clock;
mod connection;
mod download;
pub(crate) mod fields;
mod key;
mod listing;
mod pace;
mod payload;
mod reader;
mod rendering;
mod token;
mod transport;
mod wire;
mod writer;

pub use self::{
    clock::{Clock, SkippingClock, SystemClock},
    connection::{Connection, Progress, Watch},
    download::{Download, Downloader},
    fields::{
        Stored, carry_labels, drop_labels, live_changes, lost_from_title, original_cover, same,
        same_but_for_labels, stored_title, was_tagged,
    },
    key::ApiKey,
    listing::{Cleared, Listing, WINDOW, WRITES_PER_READ},
    reader::Reader,
    rendering::{Readings, anchor_on_dev, is_plain_block, shields},
    token::Token,
    transport::{Failure, Http, Request, Response, Transport},
    wire::{Receipt, Stats},
    writer::{Delivery, Sent, Writer},
};
