//! The Forem API: HTTP, pacing and paging. [`Reader`] cannot write; [`Writer`] needs proof of a snapshot.

mod budget;
mod clock;
mod connection;
pub(crate) mod fields;
mod key;
mod listing;
mod pace;
mod payload;
mod reader;
mod rendering;
mod token;
mod transport;
mod upload;
mod web;
mod wire;
mod writer;

pub(crate) use self::{
    clock::SystemClock,
    connection::Progress,
    fields::{AI_LEVELS, is_level_stored, live_changes, lost_from_title, same, was_tagged},
    listing::{WINDOW, WRITES_PER_READ},
    rendering::{
        LINE, PageBody, Readings, TagKind, anchor_on_dev, escaped, is_plain_block, link_on_dev,
        minutes_to_read, shields,
    },
    upload::{Uploaded, why_no_upload},
    web::{Download, Probe, Web},
    wire::{Receipt, Stats},
    writer::{Delivery, Sent},
};
pub use self::{
    clock::{Clock, SkippingClock},
    connection::{Connection, Watch},
    fields::{Stored, carry_labels, drop_labels, original_cover, same_but_for_labels, stored_title},
    key::ApiKey,
    listing::{Cleared, Listing},
    reader::Reader,
    token::Token,
    transport::{Failure, Http, Request, Response, Transport},
    writer::Writer,
};
