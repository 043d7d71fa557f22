//! Text that DEV shows otherwise than its writer expects.

use pulldown_cmark::{Event, Parser};

use super::{Subject, findings::Findings};
use crate::{Problem, content::markdown, forem::Stored, text::pattern};

const MOST_MENTIONS: usize = 7;
/// The widths, in bytes, at which people and editors wrap.
const WRAPPED_WIDTHS: std::ops::RangeInclusive<usize> = 50..=125;
/// One break in mid-sentence may be meant.
const FEWEST_WRAPS: usize = 2;

pub(crate) fn check(Subject { file, .. }: &Subject, findings: &mut Findings) {
    let body = &file.content.body;
    if Stored::new(body).has_front_matter() {
        let message = "the body opens with a second block of front matter, which byline does not read";
        findings.in_body(0..3, Problem::warning("leading-rule", message, "Merge it into the first block."));
    }
    if !findings.is_silenced("mentions") {
        mentions(body, findings);
    }
    if !findings.is_silenced("hard-wrap") {
        hard_wraps(body, findings);
    }
}

/// Only users who exist count, and that cannot be known here.
fn mentions(body: &str, findings: &mut Findings) {
    if memchr::memchr_iter(b'@', body.as_bytes()).nth(MOST_MENTIONS).is_none() {
        return;
    }
    let mentions = markdown::mentions(body);
    if let Some((_, span)) = mentions.get(MOST_MENTIONS) {
        let message =
            format!("{} names are mentioned, and DEV takes {MOST_MENTIONS} of its users", mentions.len());
        let hint = "Link to their profiles instead, or put the names between backticks.";
        findings.in_body(span.clone(), Problem::warning("mentions", message, hint));
    }
}

fn hard_wraps(body: &str, findings: &mut Findings) {
    let mut wraps = breaks_in_sentences(body);
    if wraps.len() < FEWEST_WRAPS {
        return;
    }
    let events = Parser::new(body).into_offset_iter();
    let in_prose: Vec<_> =
        events.filter(|(event, _)| *event == Event::SoftBreak).map(|(_, span)| span).collect();
    wraps.retain(|&at| markdown::covers(&in_prose, at));
    if wraps.len() >= FEWEST_WRAPS {
        let message = format!("{} lines end in mid-sentence, and DEV shows a break at each", wraps.len());
        let last_word = body[..wraps[0]].trim_end().rfind([' ', '\n']).map_or(0, |space| space + 1);
        let problem = Problem::warning(
            "hard-wrap",
            message,
            "Write each paragraph on one line, or set `unwrap = true` in byline.toml.",
        );
        findings.in_body(last_word..wraps[0], problem);
    }
}

/// The line ends that look like wrapping. Skipping fenced code spares most articles a parse.
fn breaks_in_sentences(body: &str) -> Vec<usize> {
    let (mut found, mut start, mut in_fence) = (Vec::new(), 0, false);
    for end in memchr::memchr_iter(b'\n', body.as_bytes()) {
        let line = &body[start..end];
        in_fence ^= line.trim_ascii_start().starts_with("```");
        if !in_fence
            && WRAPPED_WIDTHS.contains(&line.len())
            && line.trim_ascii_end().ends_with(|c: char| c.is_alphanumeric() || c == ',')
            && body[end + 1..].trim_start_matches([' ', '>']).starts_with(char::is_lowercase)
            && !pattern!(r"^[ >]*(?:[a-z]|[ivx]+)[.)] ").is_match(&body[end + 1..])
        {
            found.push(end);
        }
        start = end + 1;
    }
    found
}
