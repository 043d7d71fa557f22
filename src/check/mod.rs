//! What can be known to be wrong with an article before the server is asked to save it.
//!
//! A false error is worse than a missed warning, so a problem is an error only where Forem certainly
//! rejects the article or breaks its page.

mod addresses;
mod duplicates;
mod early;
mod findings;
mod html;
mod keys;
mod layout;
mod links;
mod liquid;
mod markup;
mod prose;
mod rules;
mod schedule;
mod tags;
mod title;

use jiff::Timestamp;

pub(crate) use self::{
    duplicates::{Duplicates, Taken, duplicate_id},
    findings::Findings,
    links::is_placeholder,
    rules::{silenced, unknown_rule},
};
use crate::{
    content::{Fields, Key, Live, Payload},
    forem::Stored,
    source::{CheckConfig, Rendered},
};

/// The file that the rules check, and the write that is planned for it, if one is known.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub file: &'a Rendered,
    pub config: &'a CheckConfig,
    pub occasion: Occasion<'a>,
    pub now: Timestamp,
}

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    /// The file may be new, changed or long since applied.
    Offline,
    Create(&'a Sending<'a>),
    Update(&'a Sending<'a>, &'a Live),
}

/// What a write sends.
pub struct Sending<'a> {
    pub path: &'a str,
    /// The fields that it changes.
    pub fields: &'a Fields,
    pub edits_body: bool,
    pub payload: &'a Payload,
}

/// Runs every rule that needs only the one article.
pub fn file<'a>(subject: &Subject<'a>) -> Findings<'a> {
    let mut findings = Findings::new(subject);
    let topics = [
        keys::check,
        title::check,
        tags::check,
        addresses::check,
        schedule::check,
        early::check,
        markup::check,
        prose::check,
    ];
    for check in topics {
        check(subject, &mut findings);
    }
    let tree = &subject.file.tree();
    liquid::check(subject, tree, &mut findings);
    layout::check(subject, tree, &mut findings);
    links::check(subject, tree, &mut findings);
    html::check(tree, &mut findings);
    findings
}

impl<'a> Occasion<'a> {
    pub fn of(write: &'a Sending<'a>, live: Option<&'a Live>) -> Self {
        live.map_or(Self::Create(write), |live| Self::Update(write, live))
    }

    /// Whether the write is known to leave `key` as DEV already holds it.
    fn keeps(self, key: Key) -> bool {
        matches!(self, Self::Update(write, _) if !write.fields.contains_key(&key))
    }

    /// The `body_markdown` that the write leaves, front matter included.
    fn markdown(self) -> Option<&'a str> {
        match self {
            Self::Offline => None,
            Self::Create(write) => write.payload.body_markdown(),
            Self::Update(write, live) => write.payload.body_markdown().or(Some(&live.body_markdown)),
        }
    }

    /// Whether `key` is known to travel as a JSON field alone.
    fn bypasses_front_matter(self, key: Key) -> bool {
        self.markdown().is_some_and(|markdown| Stored::new(markdown).get(key).is_none())
    }
}
