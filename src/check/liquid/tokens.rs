//! Liquid as Forem's parser meets it, after Forem has wrapped each shielded span in a `raw` block.

use std::ops::Range;

use crate::{forem::shields, text::pattern};

#[derive(Debug)]
pub(crate) enum Markup<'a> {
    Tag {
        name: &'a str,
        argument: &'a str,
    },
    Variable,
    /// `{%` or `{{` without its closing pair, which this holds.
    Unclosed(&'static str),
    /// A variable that a single `}` ends, as in `{{a} }}`.
    HalfClosed,
    /// A tag that is cut in two by the `raw` of code inside it.
    HoldsCode,
    /// A `{` that makes `{{` with the `{% raw %}` of the code after it.
    BraceBeforeCode,
    Nameless,
    UnclosedRaw,
    /// An `endraw` whose block was already ended by the `endraw` of code inside it.
    SpentEndraw,
    /// An `endraw` in code, in a spelling that Forem does not disarm.
    EndrawInCode,
}

/// The tokens outside code and `raw` blocks, with their bytes.
pub(crate) fn tokens(body: &str) -> Vec<(Markup<'_>, Range<usize>)> {
    let mut found = Vec::new();
    if next_opening(body, 0).is_none() && !body.contains("{`") {
        return found;
    }
    // Where the last `raw` stands, while it lasts and after code has ended it.
    let (mut raw, mut is_raw_spent): (Option<Range<usize>>, _) = (None, false);
    let mut from = 0;
    for code in shields(body).into_iter().chain(std::iter::once(body.len()..body.len())) {
        let prose = &body[..code.start];
        while let Some(start) = next_opening(prose, from) {
            if raw.is_some() {
                let Some(end) = after_endraw(prose, start) else { break };
                (raw, from) = (None, end);
                continue;
            }
            let (token, end) = read(prose, start, &body[code.end..]);
            match token {
                Markup::Tag { name: "raw", .. } => raw = Some(start..end),
                Markup::Tag { name: "endraw", .. } if std::mem::take(&mut is_raw_spent) => {
                    found.push((Markup::SpentEndraw, start..end));
                }
                // Nothing in the rest of this stretch can close either, so looking further is wasted.
                Markup::Unclosed("%}") | Markup::HoldsCode => {
                    found.push((token, start..end));
                    break;
                }
                token => found.push((token, start..end)),
            }
            from = end;
        }
        if raw.is_none() && from < code.start && prose.ends_with('{') && !code.is_empty() {
            found.push((Markup::BraceBeforeCode, code.start - 1..code.start));
        }
        let ends = || {
            pattern!(r"\{%\s*endraw\s*%\}")
                .find_iter(&body[code.clone()])
                .filter(|end| end.as_str() != "{% endraw %}")
        };
        let ends = body[code.clone()].contains("endraw").then(ends).into_iter().flatten();
        found
            .extend(ends.map(|end| (Markup::EndrawInCode, code.start + end.start()..code.start + end.end())));
        is_raw_spent |= !code.is_empty() && raw.take().is_some();
        from = code.end;
    }
    found.extend(raw.map(|span| (Markup::UnclosedRaw, span)));
    found
}

/// The next `{%` or `{{`.
fn next_opening(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut braces = memchr::memchr_iter(b'{', &bytes[from..]).map(|found| from + found);
    braces.find(|at| matches!(bytes.get(at + 1), Some(b'%' | b'{')))
}

/// The token that opens at `start`, and its end. `beyond` follows the code that ends `prose`.
fn read<'a>(prose: &'a str, start: usize, beyond: &str) -> (Markup<'a>, usize) {
    let (opened, rest) = (start + 2, &prose[start + 2..]);
    if prose[start..].starts_with("{{") {
        // The first brace ends a variable, whether or not a second follows.
        return match rest.find('}') {
            Some(brace) if rest[brace..].starts_with("}}") => (Markup::Variable, opened + brace + 2),
            Some(brace) => (Markup::HalfClosed, opened + brace + 1),
            None => (Markup::Unclosed("}}"), prose.len()),
        };
    }
    let Some(length) = rest.find("%}") else {
        let closes_later =
            beyond[..beyond.floor_char_boundary(200)].lines().next().is_some_and(|line| line.contains("%}"));
        return (if closes_later { Markup::HoldsCode } else { Markup::Unclosed("%}") }, opened);
    };
    let (name, argument) = split_name(&rest[..length]);
    let argument = argument.strip_suffix('-').unwrap_or(argument).trim();
    (if name.is_empty() { Markup::Nameless } else { Markup::Tag { name, argument } }, opened + length + 2)
}

/// From what follows `{%`. A `#` names the comment tag of newer Liquid.
fn split_name(inside: &str) -> (&str, &str) {
    let inside = inside.strip_prefix('-').unwrap_or(inside).trim_ascii_start();
    let word = inside.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    inside.split_at(if inside.starts_with('#') { 1 } else { word })
}

fn after_endraw(prose: &str, from: usize) -> Option<usize> {
    // Forem's Liquid does not know the end with a dash.
    let insides = prose[from..].match_indices("{%").map(|(at, _)| &prose[from + at + 2..]);
    let mut insides = insides.filter(|inside| !inside.starts_with('-')).map(split_name);
    let (_, rest) = insides.find(|(name, _)| *name == "endraw")?;
    Some(prose.len() - rest.len() + rest.find("%}")? + 2)
}
