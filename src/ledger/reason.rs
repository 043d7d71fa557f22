//! The two values that records hold as words. They are words only here, where the stored format is read.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a record was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Reason {
    Apply,
    Publish,
    Init,
    Import,
    Forget,
    /// The second write of an apply, once the addresses of new articles are known.
    FillInLinks,
    /// An agent's.
    Create,
    Update,
    RollBack(String),
    RollBackTo(String),
    Undo(String),
    /// From a later release.
    Other(String),
}

/// Why a write was not seen on the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Absence {
    /// DEV answered a change of tags alone with the tags as they were.
    TagsUnchanged,
    Other(String),
}

impl Reason {
    /// Whether byline itself made the change to the file.
    pub fn is_edit(&self) -> bool {
        matches!(
            self,
            Self::Publish
                | Self::Create
                | Self::Update
                | Self::RollBack(_)
                | Self::RollBackTo(_)
                | Self::Undo(_)
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Apply => f.write_str("apply"),
            Self::Publish => f.write_str("publish"),
            Self::Init => f.write_str("init"),
            Self::Import => f.write_str("import"),
            Self::Forget => f.write_str("forget"),
            Self::FillInLinks => f.write_str("fill in links"),
            Self::Create => f.write_str("create"),
            Self::Update => f.write_str("update"),
            Self::RollBack(rev) => write!(f, "roll back {rev}"),
            Self::RollBackTo(rev) => write!(f, "roll back to {rev}"),
            Self::Undo(name) => write!(f, "undo {name}"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        let name = || text.rsplit(' ').next().unwrap_or_default().to_owned();
        let plain = [
            Self::Apply,
            Self::Publish,
            Self::Init,
            Self::Import,
            Self::Forget,
            Self::FillInLinks,
            Self::Create,
            Self::Update,
        ];
        let named = [Self::RollBack, Self::RollBackTo, Self::Undo].into_iter().map(|reason| reason(name()));
        let known = plain.into_iter().chain(named).find(|reason| reason.to_string() == text);
        known.unwrap_or(Self::Other(text))
    }
}

impl From<Reason> for String {
    fn from(reason: Reason) -> Self {
        reason.to_string()
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            // Ledgers hold this very text, so it cannot be reworded.
            Self::TagsUnchanged => {
                "the tags on DEV are as they were: either the write was lost, or an alias or a moderator \
                 undid it. If another apply gets the same answer, it is accepted"
            }
            Self::Other(text) => text,
        })
    }
}

impl From<String> for Absence {
    fn from(text: String) -> Self {
        if text == Self::TagsUnchanged.to_string() { Self::TagsUnchanged } else { Self::Other(text) }
    }
}

impl From<Absence> for String {
    fn from(absence: Absence) -> Self {
        absence.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_words_are_read_and_written_back_unchanged() {
        for (text, reason) in [
            ("import", Reason::Import),
            ("fill in links", Reason::FillInLinks),
            ("roll back 1a2b", Reason::RollBack("1a2b".into())),
            ("roll back to 1a2b", Reason::RollBackTo("1a2b".into())),
            ("undo run-1a2b", Reason::Undo("run-1a2b".into())),
            ("mend", Reason::Other("mend".into())),
        ] {
            assert_eq!((Reason::from(text.to_owned()), reason.to_string()), (reason, text.to_owned()));
        }
    }
}
