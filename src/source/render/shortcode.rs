//! The name and the arguments of a Hugo shortcode.

use std::ops::Range;

use super::arguments::{self, Argument};
use crate::{
    source::site::Syntax,
    text::{pattern, spliced},
};

pub(crate) struct Shortcode<'a> {
    /// With its delimiters.
    typed: &'a str,
    pub name: &'a str,
    arguments: Vec<Argument<'a>>,
    /// The bytes of `typed` that hold the arguments.
    span: Range<usize>,
}

impl<'a> Shortcode<'a> {
    /// `typed` starts and ends with three bytes of delimiters.
    pub(crate) fn parse(typed: &'a str) -> Self {
        let open = typed[..typed.len() - 3].trim_end().trim_end_matches(" /");
        let inside = open[3..].trim_start();
        let name = inside.split(char::is_whitespace).next().unwrap_or_default();
        let span = open.len() - inside.len() + name.len()..open.len();
        Self {
            typed,
            name,
            arguments: arguments::parse(&typed[span.clone()], Syntax::Shortcode, false),
            span,
        }
    }

    pub(crate) fn argument(&self, name: &str, position: usize) -> Option<&str> {
        self.find(name, Some(position))?.value.text()
    }

    /// A named argument that is not empty.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.find(name, None)?.value.text().filter(|text| !text.is_empty())
    }

    /// The shortcode with `value` for one argument. `None` if that would mix names with positions, as Hugo forbids.
    pub(crate) fn with(&self, name: &str, position: Option<usize>, value: &str) -> Option<String> {
        let (found, quoted) = (self.find(name, position), format!("\"{}\"", value.replace('"', "\\\"")));
        let old = found.and_then(|found| found.value.text()).unwrap_or_default();
        let change =
            match found.map(|found| self.span.start + found.span.start..self.span.start + found.span.end) {
                _ if value == old => None,
                Some(span) if span.len() == old.len() && pattern!(r"^[\w-]+$").is_match(value) => {
                    Some((span, value.to_owned()))
                }
                Some(span) => Some((span, quoted)),
                None if self.arguments.iter().any(|argument| argument.name.is_none()) => return None,
                None => Some((self.span.end..self.span.end, format!(" {name}={quoted}"))),
            };
        Some(spliced(self.typed, change))
    }

    fn find(&self, name: &str, position: Option<usize>) -> Option<&Argument<'a>> {
        let named = arguments::argument(&self.arguments, name);
        named.or_else(|| self.arguments.get(position?).filter(|argument| argument.name.is_none()))
    }
}
