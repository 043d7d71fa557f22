//! Joining the lines of hand-wrapped prose, since DEV shows every line break.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

use super::rewriter::Rewriter;
use crate::text::{line_end, line_start};

pub(crate) fn join_lines(body: &mut Rewriter) {
    for span in soft_breaks(body.text) {
        body.put(span, Ok(" ".to_owned()));
    }
}

/// Each line break that would be joined, spelt so that it is not. One that was typed on DEV is meant.
pub(crate) fn hard_breaks(body: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    soft_breaks(body).map(|span| (span.clone(), format!("  {}", body[span].trim_start_matches([' ', '\t']))))
}

/// Each from the last word of a line to the first word of the next.
fn soft_breaks(body: &str) -> impl Iterator<Item = Range<usize>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_MATH;
    let events = Parser::new_ext(body, options).into_offset_iter();
    events.filter(|(event, _)| *event == Event::SoftBreak).filter_map(|(_, span)| {
        let (start, end) = (line_start(body, span.start), line_end(body, span.end));
        let (line, next) = (body[start..span.start].trim_end(), unindented(&body[span.end..end]));
        let is_kept = stands_alone(unindented(line)) || stands_alone(next);
        (!is_kept).then(|| start + line.len()..end - next.len())
    })
}

fn unindented(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

/// Liquid, an image or its caption, a table that only DEV's parser sees, and a conflict marker.
fn stands_alone(line: &str) -> bool {
    ["{%", "![", "[![", "<figcaption", "|", "<<<<<<<"].iter().any(|opening| line.starts_with(opening))
}
