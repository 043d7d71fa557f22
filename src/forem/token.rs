//! The line of front matter by which byline recognises an article that it created. Forem stores and ignores it.

use std::fmt;

use super::fields::{same_but_for_labels, stored};
use crate::{
    content::{Content, Live},
    ledger::Intent,
    text::Digest,
};

/// `ORIGIN-COUNTER-TEXT`. Two attempts to create one file share the first two parts, even from two checkouts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    origin: String,
    /// Tells apart the articles that were created from one path over the years.
    counter: u32,
    /// A digest of the title and the body, which tells attempts with different texts apart.
    text: String,
}

impl Token {
    pub const KEY: &str = "byline_token";

    pub fn new(origin: String, counter: u32, content: &Content) -> Self {
        Self {
            origin,
            counter,
            text: Digest::of_parts([content.title(), &content.body]).prefix(6).to_owned(),
        }
    }

    /// The start of every token that the account's file at `path` gets.
    pub fn origin_of(account: u64, path: &str) -> String {
        Digest::of_parts([&account.to_string(), path]).prefix(12).to_owned()
    }

    /// Scans lines, since every plan asks this of every article and parsing YAML costs far more.
    pub fn find(body_markdown: &str) -> Option<Self> {
        let mut lines = stored::front_matter_block(body_markdown)?.lines();
        let value = lines.find_map(|line| line.strip_prefix(Self::KEY)?.strip_prefix(':'))?;
        let mut parts = value.trim().trim_matches(['"', '\'']).splitn(3, '-');
        let (origin, counter, text) = (parts.next()?, parts.next()?, parts.next()?);
        Some(Self { origin: origin.to_owned(), counter: counter.parse().ok()?, text: text.to_owned() })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// What all attempts at one create have in common.
    pub fn slot(&self) -> (&str, u32) {
        (&self.origin, self.counter)
    }
}

impl Intent {
    /// Whether `live` holds the very text that was sent.
    pub fn is_text_of(&self, live: &Live) -> bool {
        self.payload.body_markdown().is_some_and(|sent| same_but_for_labels(sent, &live.body_markdown))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.origin, self.counter, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_counts_in_the_front_matter_only() {
        let token = Token::new(Token::origin_of(7, "a.md"), 2, &Content::default());
        let found = |text: &str| Token::find(&text.replace("TOKEN", &token.to_string()));
        assert_eq!(found("---\ntitle: A\nbyline_token: TOKEN\n---\n"), Some(token.clone()));
        assert_eq!(found("---\r\nbyline_token: \"TOKEN\"\r\n---\r\n"), Some(token.clone()));
        assert_eq!(found("---\ntitle: A\n---\nbyline_token: TOKEN\n"), None);
        assert_eq!(found("---\nbyline_token: none\n---\n"), None);
    }
}
