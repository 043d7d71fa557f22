//! Mends: small rewrites that make DEV show a body as CommonMark and the writer's editor do.
//!
//! They run in three passes, since each reads the structure that the one before has left.

mod blocks;
mod comments;
mod containers;
mod fences;
mod fields;
mod formulas;
mod found;
mod held;
mod html;
mod layout;
mod links;
mod prose;
mod spans;
#[cfg(test)]
mod tests;
mod wikilinks;

use std::collections::BTreeMap;

pub(crate) use self::{
    comments::percent_pairs, containers::as_markdown, containers::is_admonition, fences::FencedBlock,
    fields::encoded_address, formulas::dollars, held::Held, wikilinks::wikilinks,
};
use self::{found::Mends, held::Comparing};
use super::{pass::Setting, rewriter::Changes};
use crate::content::{Element, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mend {
    List,
    Quote,
    Table,
    Fence,
    Code,
    Formula,
    Heading,
    Title,
    Break,
    Task,
    Callout,
    Details,
    Html,
    Comment,
    Emphasis,
    Character,
    Link,
    Anchor,
    Wikilink,
    Image,
    Address,
}

impl Mend {
    pub const ALL: [Self; 21] = [
        Self::List,
        Self::Quote,
        Self::Table,
        Self::Fence,
        Self::Code,
        Self::Formula,
        Self::Heading,
        Self::Title,
        Self::Break,
        Self::Task,
        Self::Callout,
        Self::Details,
        Self::Html,
        Self::Comment,
        Self::Emphasis,
        Self::Character,
        Self::Link,
        Self::Anchor,
        Self::Wikilink,
        Self::Image,
        Self::Address,
    ];

    /// The name that switches it off.
    pub fn rule(self) -> &'static str {
        self.names().0
    }

    /// What a plan counts.
    pub fn noun(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::List => ("mend-list", "list"),
            Self::Quote => ("mend-quote", "quote"),
            Self::Table => ("mend-table", "table"),
            Self::Fence => ("mend-fence", "code block"),
            Self::Code => ("mend-code", "code span"),
            Self::Formula => ("mend-formula", "formula"),
            Self::Heading => ("mend-heading", "heading"),
            Self::Title => ("mend-title", "repeated title"),
            Self::Break => ("mend-break", "line break"),
            Self::Task => ("mend-task", "task"),
            Self::Callout => ("mend-callout", "callout"),
            Self::Details => ("mend-details", "details block"),
            Self::Html => ("mend-html", "HTML tag"),
            Self::Comment => ("mend-comment", "comment"),
            Self::Emphasis => ("mend-emphasis", "emphasis mark"),
            Self::Character => ("mend-character", "character"),
            Self::Link => ("mend-link", "link"),
            Self::Anchor => ("mend-anchor", "heading link"),
            Self::Wikilink => ("mend-wikilink", "wikilink"),
            Self::Image => ("mend-image", "image"),
            Self::Address => ("mend-address", "URL"),
        }
    }

    /// The mend that lays `block` out.
    pub fn of_block(block: Element) -> Self {
        match block.form() {
            Form::List(_) => Self::List,
            Form::Quote => Self::Quote,
            Form::Table => Self::Table,
            Form::Fence | Form::IndentedCode => Self::Fence,
            Form::Heading => Self::Heading,
            _ => Self::Break,
        }
    }
}

/// How often each mend was made.
pub(crate) type Mended = BTreeMap<Mend, usize>;

/// Turns an editor's own syntax into markdown. It runs before paths get their addresses.
pub(crate) fn mend_syntax(setting: &Setting, text: &str) -> Changes {
    let may_have_title =
        text.starts_with(['#', '\n']) || text.lines().nth(1).is_some_and(|line| line.starts_with(['=', '-']));
    if !may_have_title
        && !["<!--", "%%", "[[", ":::", "[//]:", "[comment]:"].iter().any(|mark| text.contains(mark))
    {
        return Changes::default();
    }
    Mends::run(setting, text, Comparing::WithoutAddresses, |mends| {
        comments::leave_out(mends);
        containers::leave_out_title(mends);
        containers::quote_admonitions(mends);
        wikilinks::convert(mends);
    })
}

/// Mends what lies within a block.
pub(crate) fn mend_spans(setting: &Setting, text: &str) -> Changes {
    Mends::run(setting, text, Comparing::Exactly, |mends| {
        formulas::convert(mends);
        fences::respell(mends);
        html::replace_tags(mends);
        spans::respell_code(mends);
        containers::label_callouts(mends);
        links::repair(mends);
        spans::respell_marks(mends);
        prose::escape(mends);
    })
}

/// Lays the blocks out so that DEV nests them as CommonMark does.
pub(crate) fn mend_blocks(setting: &Setting, text: &str) -> Changes {
    Mends::run(setting, text, Comparing::Exactly, blocks::lay_out)
}
