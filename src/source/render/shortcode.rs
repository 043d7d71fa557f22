//! The name and the arguments of a Hugo shortcode.

use std::ops::Range;

use crate::text::{pattern, spliced};

pub(crate) struct Shortcode<'a> {
    /// With its delimiters.
    typed: &'a str,
    pub name: &'a str,
    arguments: Vec<Argument<'a>>,
    /// Where a further argument goes.
    end: usize,
}

struct Argument<'a> {
    name: Option<&'a str>,
    value: &'a str,
    /// Of the value, with its quotes.
    span: Range<usize>,
}

impl<'a> Shortcode<'a> {
    /// `typed` starts and ends with three bytes of delimiters.
    pub(crate) fn parse(typed: &'a str) -> Self {
        let open = typed[..typed.len() - 3].trim_end().trim_end_matches(" /");
        let inside = open[3..].trim_start();
        let name = inside.split(char::is_whitespace).next().unwrap_or_default();
        let (start, rest) = (open.len() - inside.len() + name.len(), &inside[name.len()..]);
        let argument = pattern!(r#"(?:([a-zA-Z_-]+)\s*=\s*)?("((?:[^"\\]|\\.)*)"|`([^`]*)`|(\S+))"#);
        let arguments = argument.captures_iter(rest).filter_map(|found| {
            let (spelt, value) = (found.get(2)?, found.iter().skip(3).flatten().next()?.as_str());
            let name = found.get(1).map(|name| name.as_str());
            Some(Argument { name, value, span: start + spelt.start()..start + spelt.end() })
        });
        Self { typed, name, arguments: arguments.collect(), end: open.len() }
    }

    pub(crate) fn argument(&self, name: &str, position: usize) -> Option<&'a str> {
        Some(self.find(name, Some(position))?.value)
    }

    /// A named argument that is not empty, without its escapes.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        Some(self.find(name, None)?.value.replace("\\\"", "\"")).filter(|text| !text.is_empty())
    }

    /// The shortcode with `value` for one argument. `None` if that would mix names with positions, as Hugo forbids.
    pub(crate) fn with(&self, name: &str, position: Option<usize>, value: &str) -> Option<String> {
        let (found, escaped) = (self.find(name, position), value.replace('"', "\\\""));
        let change = match found {
            _ if [value, &escaped].contains(&found.map_or("", |found| found.value)) => None,
            Some(found) if found.span.len() == found.value.len() && pattern!(r"^[\w-]+$").is_match(value) => {
                Some((found.span.clone(), escaped))
            }
            Some(found) => Some((found.span.clone(), format!("\"{escaped}\""))),
            None if self.arguments.iter().any(|argument| argument.name.is_none()) => return None,
            None => Some((self.end..self.end, format!(" {name}=\"{escaped}\""))),
        };
        Some(spliced(self.typed, change))
    }

    fn find(&self, name: &str, position: Option<usize>) -> Option<&Argument<'a>> {
        let named = self.arguments.iter().find(|argument| argument.name == Some(name));
        named.or_else(|| self.arguments.get(position?).filter(|argument| argument.name.is_none()))
    }
}
