//! Conflict markers that a merge left in a file.

use std::ops::Range;

use crate::{
    Problem,
    content::{Stamp, markdown},
    text::lines_from,
};

/// The names of the two sides. They carry the file's stamp, which tells byline's own markers from those
/// that an article about git shows in its code.
pub(crate) fn side_names(stamp: &Stamp) -> (String, String) {
    (format!("file {stamp}"), format!("DEV {stamp}"))
}

/// The first marker in front matter, which has no code to show one in.
pub(crate) fn in_block(text: &str, block: Range<usize>) -> Option<Problem> {
    markers(&text[..block.end], block.start).next().map(|line| problem(text, line))
}

pub(crate) fn in_body(text: &str, body_start: usize, stamp: Option<&Stamp>) -> Option<Problem> {
    let body = &text[body_start..];
    if !body.contains("<<<<<<<") && !body.contains(">>>>>>>") {
        return None;
    }
    let (code, stamp) = (markdown::code(body), stamp.map(Stamp::to_string));
    let is_real = |line: &Range<usize>| {
        let is_code = markdown::covers(&code, line.start - body_start);
        !is_code || stamp.as_ref().is_some_and(|stamp| text[line.clone()].trim_end().ends_with(stamp))
    };
    markers(text, body_start).find(is_real).map(|line| problem(text, line))
}

fn markers(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let is_marker = |line: &str| {
        let rest = line.strip_prefix("<<<<<<<").or_else(|| line.strip_prefix(">>>>>>>"));
        rest.is_some_and(|rest| rest.starts_with(' ') || rest.trim().is_empty())
    };
    lines_from(text, start).filter(move |(_, line)| is_marker(line)).map(|(span, _)| span)
}

fn problem(text: &str, line: Range<usize>) -> Problem {
    let hint = "Keep the text that you want, and delete the lines with <<<<<<<, ======= and >>>>>>>.";
    Problem::error(Problem::CONFLICT, "the file holds a merge conflict", hint).at(text, line)
}
