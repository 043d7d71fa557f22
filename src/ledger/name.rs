//! Where a record lies: `<article>/<number>-<rev>.<kind>.json`, with its texts beside it.
//!
//! Names tell enough to find an article's base and the intents without an outcome, without opening a file.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{Origin, Unreadable};
use crate::{Result, content::ArticleId, text::Digest};

pub(crate) const RECORD: &str = ".json";
pub(crate) const STUB: &str = ".stub";
/// Starts the name of a subfolder whose files git keeps through the filter that the rest of the name gives.
pub(crate) const FILTERED: &str = "filter.";

/// Where the file at `path` within the ledger lies when it goes through `filter`.
pub(crate) fn filtered_path(path: &str, filter: Option<&str>) -> String {
    filter.map_or_else(|| path.to_owned(), |filter| path.replacen('/', &format!("/{FILTERED}{filter}/"), 1))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Folder {
    /// Intents to create, whose article has no id yet.
    New,
    Article(ArticleId),
}

/// The name of one write or agreement, shared by an intent and its outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Rev(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Intent,
    Missing,
    Failed,
    Written,
    Base,
    Forgotten,
}

/// The texts that a record refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The article's file.
    File,
    /// The live `body_markdown` that a write replaced.
    Before,
    /// The live `body_markdown` that a write or an agreement left.
    After,
}

/// Sorts from oldest to newest within a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub folder: Folder,
    /// One more than the highest in the folder when it was made. Two branches may use the same.
    pub number: u32,
    pub rev: Rev,
    pub kind: Kind,
    /// Set on an outcome that a later run worked out, since several checkouts may each do that.
    pub recovery: Option<String>,
}

impl Rev {
    /// Starts with [`Self::prefix`], so that a plan can find its earlier attempts; `salt` tells those apart.
    pub fn new(run: &str, path: &str, salt: &str) -> Self {
        Self(Self::prefix(run, path).0 + Digest::of_parts([run, path, salt]).prefix(4))
    }

    pub fn prefix(run: &str, path: &str) -> Self {
        Self(Digest::of_parts([run, path]).prefix(6).to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Kind {
    const ALL: [Self; 6] =
        [Self::Intent, Self::Missing, Self::Failed, Self::Written, Self::Base, Self::Forgotten];

    fn name(self) -> &'static str {
        match self {
            Self::Intent => "intent",
            Self::Missing => "missing",
            Self::Failed => "failed",
            Self::Written => "written",
            Self::Base => "base",
            Self::Forgotten => "forgotten",
        }
    }

    /// Whether such a record says how a file and its live article stand to each other.
    pub fn decides_base(self) -> bool {
        matches!(self, Self::Written | Self::Base | Self::Forgotten)
    }
}

impl Folder {
    pub fn parse(name: &str) -> Option<Self> {
        if name == "new" { Some(Self::New) } else { name.parse().ok().map(Self::Article) }
    }

    pub fn id(self) -> Option<ArticleId> {
        if let Self::Article(id) = self { Some(id) } else { None }
    }
}

impl Name {
    /// For the first record of a new revision.
    pub fn new(folder: Folder, number: u32, origin: &Origin, kind: Kind) -> Self {
        let rev = Rev::new(&origin.run, &origin.path, &format!("{} {number}", origin.time));
        Self { folder, number, rev, kind, recovery: None }
    }

    /// `None` for a file that is no record, such as one of the user's. An error for a kind from a later release.
    pub fn parse(folder: Folder, file_name: &str, extension: &str) -> Option<Result<Self, Unreadable>> {
        let (stem, kind) = file_name.strip_suffix(extension)?.split_once('.')?;
        let mut parts = stem.splitn(3, '-');
        let (number, rev) = (parts.next()?.parse().ok()?, parts.next()?);
        if rev.len() != 10 || !rev.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let (rev, recovery) = (Rev(rev.to_owned()), parts.next().map(str::to_owned));
        let kind = Kind::ALL.into_iter().find(|known| known.name() == kind).ok_or(Unreadable::Newer);
        Some(kind.map(|kind| Self { folder, number, rev, kind, recovery }))
    }

    fn stem(&self) -> String {
        let recovery = self.recovery.as_ref().map(|tag| format!("-{tag}")).unwrap_or_default();
        format!("{}/{:04}-{}{recovery}", self.folder, self.number, self.rev)
    }

    /// The record's path within the ledger.
    pub fn path(&self) -> String {
        format!("{}.{}{RECORD}", self.stem(), self.kind.name())
    }

    pub fn stub_path(&self) -> String {
        format!("{}.{}{STUB}", self.stem(), self.kind.name())
    }

    /// Texts end in `.txt`, so that formatters and site generators leave them alone.
    pub fn text_path(&self, role: Role) -> String {
        let role = match role {
            Role::File => "file",
            Role::Before => "before",
            Role::After => "after",
        };
        format!("{}.{role}.txt", self.stem())
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => f.write_str("new"),
            Self::Article(id) => id.fmt(f),
        }
    }
}

impl fmt::Display for Rev {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
