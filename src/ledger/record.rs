//! The ledger's format. What is written here must open in every later release.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    name::{Folder, Kind, Name, Rev, Role},
    reason::{Absence, Reason},
};
use crate::{
    Result,
    content::{Account, ArticleId, Fields, Host, Key, Live, Metadata, Part, Payload, Value},
    git::Oid,
    text::{Digest, SharedText},
};

pub(super) const VERSION: u32 = 1;
const CHECKSUM_KEY: &str = ",\n  \"checksum\": ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub origin: Origin,
    pub event: Event,
}

/// Who made a record, where and when. An outcome repeats its intent's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// For people to read. Records are ordered by number, since clocks differ.
    pub time: Timestamp,
    pub host: Host,
    pub account: Account,
    pub actor: String,
    /// The id of the plan that was applied.
    pub run: String,
    pub reason: Reason,
    /// The fingerprint of the MCP call that asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    pub path: String,
    pub source: Checkout,
    /// The base that this record replaces.
    pub follows: Option<Rev>,
}

/// Where in git the file's text came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkout {
    /// HEAD at the time of planning.
    pub commit: Option<Oid>,
    pub branch: Option<String>,
    #[serde(rename = "custody")]
    pub status: GitStatus,
    /// The digest of the text that the file had before this one, if known.
    pub replaces: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitStatus {
    /// The source commit holds the text.
    Committed,
    /// It does, but the plan was applied from a checkout that lacks that commit.
    CommittedElsewhere,
    Uncommitted,
    /// The work tree did not have the text when it was planned, or the plan was applied from one that never had it.
    UncommittedElsewhere,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A file and a live article were found to agree.
    Base(Agreement),
    /// A write is about to be sent.
    Intent(Intent),
    /// The intent was stored.
    Written(Agreement),
    /// The intent was not seen on the server. Provisional: a request can land late.
    Missing { cause: Absence },
    /// The intent was never sent, was refused, or can no longer be told from later edits.
    Failed { cause: String },
    /// The article is no longer tied to its path.
    Forgotten,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreement {
    pub file: FileState,
    pub live: LiveState,
    pub mismatch: Mismatch,
    /// What verification found wrong, in words.
    pub fault: Option<String>,
}

/// Where a write left the server different from what was meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    /// Sent but not stored: still to be written.
    pub unmet: Vec<Part>,
    /// Changed by someone else, perhaps: drift.
    pub disputed: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub file: FileState,
    /// The whole live article; `None` for a create.
    pub before: Option<LiveState>,
    /// A create whose answer is lost has a higher id than this.
    pub highest_id: Option<ArticleId>,
    /// The fields that the payload changes.
    pub fields: Fields,
    /// Front matter aside.
    pub edits_body: bool,
    pub payload: Payload,
}

/// What a file asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileState {
    /// Of the `file` text.
    pub text_sha256: Digest,
    pub fields: Fields,
    /// Of the body as it is sent, by meaning.
    pub body_sha256: Digest,
    /// The local images, by path from the repository's root.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, Image>,
}

/// The address that some bytes were given. It lasts as long as they do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Their git blob id.
    pub blob: String,
    pub address: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LiveState {
    pub article: Metadata,
    /// Of the `before` or `after` text.
    pub body_sha256: Digest,
}

/// A record that is not in git yet, with its texts.
#[derive(Clone, Debug)]
pub struct NewRecord {
    pub name: Name,
    pub record: Record,
    pub texts: Vec<(Role, SharedText)>,
}

impl Record {
    pub fn encode(&self) -> Vec<u8> {
        sealed(self)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        match intact(bytes).map(serde_json::from_str::<Self>) {
            Some(Ok(record)) if record.version == VERSION => Ok(record),
            _ => Err(match serde_json::from_slice::<Versioned>(bytes) {
                Ok(Versioned { version }) if version > VERSION.into() => Unreadable::Newer,
                _ => Unreadable::Damaged,
            }),
        }
    }

    pub fn new(origin: Origin, event: Event) -> Self {
        Self { version: VERSION, origin, event }
    }

    /// The texts that lie beside it, with their digests.
    pub fn texts(&self) -> Vec<(Role, &Digest)> {
        match &self.event {
            Event::Base(agreement) | Event::Written(agreement) => {
                vec![(Role::File, &agreement.file.text_sha256), (Role::After, &agreement.live.body_sha256)]
            }
            Event::Intent(Intent { file, before, .. }) => {
                let before = before.iter().map(|before| (Role::Before, &before.body_sha256));
                [(Role::File, &file.text_sha256)].into_iter().chain(before).collect()
            }
            Event::Missing { .. } | Event::Failed { .. } | Event::Forgotten => Vec::new(),
        }
    }

    pub fn agreement(&self) -> Option<&Agreement> {
        if let Event::Base(agreement) | Event::Written(agreement) = &self.event {
            Some(agreement)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// Its filter is missing or fails.
    Filtered,
    Damaged,
    Absent,
    Newer,
}

/// Pretty JSON, closed by a checksum of all that precedes it.
pub(super) fn sealed(record: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_string_pretty(record).expect("records have only string keys");
    let open = json.trim_end_matches('}').trim_end();
    format!("{open}{CHECKSUM_KEY}\"{}\"\n}}\n", checksum(open)).into_bytes()
}

/// `None` unless the checksum is right.
pub(super) fn intact(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| {
        let sealed = text.rsplit_once("\"checksum\"");
        sealed.is_some_and(|(open, sum)| sum.contains(&checksum(open.trim_end().trim_end_matches(','))))
    })
}

/// White space is left out, so that a JSON formatter does no harm.
fn checksum(json: &str) -> String {
    let mut bytes = json.as_bytes().to_vec();
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    Digest::of(bytes).prefix(16).to_owned()
}

impl Event {
    fn kind(&self) -> Kind {
        match self {
            Self::Base(_) => Kind::Base,
            Self::Intent(_) => Kind::Intent,
            Self::Written(_) => Kind::Written,
            Self::Missing { .. } => Kind::Missing,
            Self::Failed { .. } => Kind::Failed,
            Self::Forgotten => Kind::Forgotten,
        }
    }
}

impl Origin {
    /// Whether a commit holds the text: the one that it was planned at, or the one that byline made of its own edit.
    pub fn is_committed(&self) -> bool {
        self.source.is_committed()
            || (self.reason.is_edit() && self.source.status == GitStatus::UncommittedElsewhere)
    }
}

impl Checkout {
    pub fn is_committed(&self) -> bool {
        matches!(self.status, GitStatus::Committed | GitStatus::CommittedElsewhere)
    }
}

impl Mismatch {
    pub fn is_empty(&self) -> bool {
        self.unmet.is_empty() && self.disputed.is_empty()
    }
}

impl Intent {
    pub fn parts(&self) -> Vec<Part> {
        self.fields.keys().copied().map(Part::Field).chain(self.edits_body.then_some(Part::Body)).collect()
    }

    pub fn publishes(&self) -> bool {
        self.fields.get(&Key::Published) == Some(&Value::Flag(true))
    }
}

impl LiveState {
    pub fn new(live: &Live) -> Self {
        Self { article: live.meta.clone(), body_sha256: Digest::of(&live.body_markdown) }
    }

    pub fn fingerprint(&self) -> Digest {
        self.article.fingerprint(&self.body_sha256)
    }
}

impl NewRecord {
    /// The first record of a new revision.
    pub fn new(folder: Folder, number: u32, origin: Origin, event: Event) -> Self {
        let name = Name::new(folder, number, &origin, event.kind());
        Self { name, record: Record::new(origin, event), texts: Vec::new() }
    }

    /// The outcome of the intent `intent`. That of a create moves to the article's own folder.
    pub fn outcome(intent: &Name, origin: &Origin, event: Event) -> Self {
        let record = Record::new(origin.clone(), event);
        let folder =
            record.agreement().map_or(intent.folder, |agreement| Folder::Article(agreement.live.article.id));
        Self { name: Name { folder, kind: record.event.kind(), ..intent.clone() }, record, texts: Vec::new() }
    }

    /// Names the record after its content, so that two checkouts that recover one intent do not conflict.
    #[must_use]
    pub fn recovered(mut self) -> Self {
        self.name.recovery = Some(Digest::of(self.record.encode()).prefix(6).to_owned());
        self
    }

    #[must_use]
    pub fn with_text(mut self, role: Role, text: &SharedText) -> Self {
        self.texts.push((role, text.clone()));
        self
    }

    /// Each by its path within the ledger.
    pub fn files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let texts =
            self.texts.iter().map(|(role, text)| (self.name.text_path(*role), text.as_bytes().to_vec()));
        texts.chain([(self.name.path(), self.record.encode())])
    }
}
