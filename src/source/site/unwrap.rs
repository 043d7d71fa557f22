//! Joining the lines of hand-wrapped prose, since DEV shows every line break.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

/// Each run of wrapped lines, with the one line that replaces it.
pub fn unwrapped(body: &str) -> Vec<(Range<usize>, String)> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_MATH;
    let mut runs: Vec<(Range<usize>, String)> = Vec::new();
    for (event, span) in Parser::new_ext(body, options).into_offset_iter() {
        if event != Event::SoftBreak {
            continue;
        }
        let start = body[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let end = body[span.end..].find('\n').map_or(body.len(), |newline| span.end + newline);
        let (line, next) = (body[start..span.start].trim_end(), unindented(&body[span.end..end]));
        if stands_alone(unindented(line)) || stands_alone(next) {
            continue;
        }
        match runs.last_mut().filter(|(run, _)| run.end >= span.start) {
            Some((run, joined)) => {
                run.end = end;
                joined.truncate(joined.trim_end().len());
                joined.extend([" ", next]);
            }
            None => runs.push((start..end, format!("{line} {next}"))),
        }
    }
    runs
}

fn unindented(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

/// Liquid, an image or its caption, and a table that only DEV's parser sees.
fn stands_alone(line: &str) -> bool {
    ["{%", "![", "[![", "<figcaption", "|"].iter().any(|opening| line.starts_with(opening))
}
