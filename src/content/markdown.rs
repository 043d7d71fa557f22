//! Where things are in a body. Offsets only: markdown is never written back from a parse.

use std::{collections::HashSet, ops::Range};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The first mention of each `@user` outside code and links, by lower-case name.
pub fn mentions(body: &str) -> Vec<(String, Range<usize>)> {
    let mut found = Vec::new();
    if !body.contains('@') {
        return found;
    }
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let (mut depth, mut named) = (0usize, HashSet::new());
    for (event, span) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Link { .. } | Tag::Image { .. }) => depth += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Link | TagEnd::Image) => depth = depth.saturating_sub(1),
            Event::Text(_) if depth == 0 => {
                for at in body[span.clone()].match_indices('@').map(|(at, _)| span.start + at) {
                    let rest = &body[at + 1..];
                    let name = &rest[..rest.find(|c| !is_name(c)).unwrap_or(rest.len())];
                    let is_address =
                        body[..at].ends_with(|c: char| c.is_alphanumeric() || c == '/' || c == '\\');
                    let is_package = rest[name.len()..].starts_with('/');
                    if !name.is_empty() && !is_address && !is_package && named.insert(name.to_lowercase()) {
                        found.push((name.to_lowercase(), at..at + 1 + name.len()));
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// The code blocks and code spans, in order.
pub(crate) fn code(body: &str) -> Vec<Range<usize>> {
    let events = Parser::new(body).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_)) | Event::Code(_)))
        .map(|(_, span)| span)
        .collect()
}

/// Whether one of `spans`, which are in order, holds the byte `at`.
pub(crate) fn covers(spans: &[Range<usize>], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_found_in_prose_only() {
        let body =
            "Thanks @One and @one, a@b.example, `@two`, [@three](x), @scope/pkg.\n\n```\n@four\n```\n(@five)";
        assert_eq!(mentions(body).into_iter().map(|(name, _)| name).collect::<Vec<_>>(), ["one", "five"]);
    }
}
