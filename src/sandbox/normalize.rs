//! The ways in which what is read back differs from what was sent.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

use super::pattern;

pub(super) fn title(title: &str) -> String {
    pattern!(
        LOST = r"(?x)[^\x20-\x7E \p{Alphabetic} \p{M} \p{Nd} \p{White_Space} \p{P} \p{Sc}
            \u00A9 \u00AE \u061C \u180E \u200C-\u200F \u202C-\u202E \u2066-\u2069 \u20E3 \u2122 \u2139
            \u2194-\u2199 \u21A9-\u21AA \u231A-\u231B \u2328 \u23CF \u23E9-\u23F3 \u23F8-\u23FA \u24C2
            \u25AA-\u25AB \u25B6 \u25C0 \u25FB-\u25FE \u2600-\u273F \u2744 \u2747 \u274C \u274E \u2753-\u2755
            \u2757 \u2763-\u2764 \u2795-\u2797 \u27A1 \u27B0 \u27BF \u2934-\u2935 \u2B00-\u2BFF \u3030 \u303D
            \u3297 \u3299 \U0001F000-\U0001FFFF]+"
    );
    let kept = LOST.replace_all(title, " ");
    let words = kept.split(|c| matches!(c, ' ' | '\t'..='\r')).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Splits on commas, trims, lower-cases, and drops blanks and repeats.
pub(super) fn tags<'a>(lists: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut tags = Vec::new();
    for tag in lists.into_iter().flat_map(|list| list.split(',')).map(|tag| tag.trim().to_lowercase()) {
        if !tag.is_empty() && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    tags
}

/// The description of an article that was given none.
pub(super) fn description(plain_text: &str, author: &str) -> String {
    const LIMIT: usize = 104;
    const ELLIPSIS: &str = "...";
    let text: Vec<char> = plain_text.trim().chars().take(LIMIT + 1).map(line_break_to_space).collect();
    if text.is_empty() {
        return format!("A post by {author}");
    }
    if text.len() <= LIMIT {
        return text.into_iter().collect();
    }
    let room = LIMIT - ELLIPSIS.len();
    let end = text[..=room].iter().rposition(|&c| c == ' ').unwrap_or(room);
    text[..end].iter().copied().chain(ELLIPSIS.chars()).collect()
}

fn line_break_to_space(c: char) -> char {
    if c == '\n' { ' ' } else { c }
}

/// The proxy address that the API shows in place of a stored cover.
pub(super) fn proxied_cover(stored: &str) -> String {
    const PROXY: &str = "https://media2.dev.to/dynamic/image/";
    const OPTIONS: &str = "width=1000,height=420,fit=cover,gravity=auto,format=auto";
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let wrapped = match stored.strip_prefix(PROXY) {
        Some(rest) => rest.split_once('/'),
        None => {
            stored.strip_prefix("https://res.cloudinary.com/").and_then(|rest| rest.split_once("w_1000/"))
        }
    };
    let source = wrapped.map_or(stored.into(), |(_, source)| percent_decode_str(source).decode_utf8_lossy());
    format!("{PROXY}{OPTIONS}/{}", utf8_percent_encode(&source.nfc().collect::<String>(), RESERVED))
}

/// The words of a slug: the title in lower-case ASCII.
pub(super) fn slug_words(title: &str) -> String {
    let ascii: String = title.nfkd().filter(|&c| c.is_ascii() && c != '\'').collect();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// The disclosure level that a name or one of its synonyms stands for.
pub(super) fn ai_disclosure_level(name: &str) -> Option<&'static str> {
    match name.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
        "not_disclosed" | "undisclosed" => Some("not_disclosed"),
        "no_ai" | "none" | "human" => Some("no_ai"),
        "some_ai" | "assisted" | "ai_assisted" => Some("some_ai"),
        "fully_autonomous" | "autonomous" | "ai_generated" => Some("fully_autonomous"),
        _ => None,
    }
}
