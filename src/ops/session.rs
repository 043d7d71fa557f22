//! One project and one server, for the length of a command.

use jiff::Timestamp;

use crate::{
    Error, Problem, Result,
    content::{Host, Live, Metadata},
    forem::Reader,
    source::Workspace,
};

pub struct Session {
    pub workspace: Workspace,
    pub host: Host,
    /// `None` offline, where `host` only says whose records to read.
    pub reader: Option<Reader>,
    /// Who the history names.
    pub actor: String,
    pub seat: Seat,
}

/// Where a key stands among the keys of one command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    Alone,
    /// It takes the files that name no author.
    First,
    Later,
}

impl Session {
    pub fn new(workspace: Workspace, reader: Reader) -> Self {
        let host = reader.host().clone();
        Self { reader: Some(reader), ..Self::offline(workspace, host) }
    }

    pub fn offline(workspace: Workspace, host: Host) -> Self {
        Self { actor: workspace.actor(), workspace, host, reader: None, seat: Seat::Alone }
    }

    pub fn is_online(&self) -> bool {
        self.reader.is_some()
    }

    /// For whatever ends in a write.
    pub fn online(&self) -> Result<&Reader> {
        let offline =
            || Error::new("an offline plan cannot be saved or applied").hint("Plan without --offline.");
        self.reader.as_ref().ok_or_else(offline)
    }

    pub fn now(&self) -> Timestamp {
        self.reader.as_ref().map_or_else(Timestamp::now, |reader| reader.clock().now())
    }

    pub fn finds_key_in(&self, text: &str) -> bool {
        self.reader.as_ref().is_some_and(|reader| reader.finds_key_in(text))
    }

    /// The problem with `live`, if someone has pasted the key into it.
    pub fn leaked_key(&self, live: &Live) -> Option<Problem> {
        let Metadata { id, title, description, cover_image, canonical_url, .. } = &live.meta;
        let mut texts = [title, description]
            .into_iter()
            .chain(cover_image)
            .chain(canonical_url)
            .map(String::as_str)
            .chain([&*live.body_markdown]);
        texts.any(|text| self.finds_key_in(text)).then(|| {
            let hint = "Revoke that key, make a new one and run the command again.";
            Problem::error("api-key", format!("article {id} on DEV holds your API key"), hint)
        })
    }
}
