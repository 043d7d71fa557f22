//! The characters that Forem drops from a title.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// Runs of the characters that Forem replaces with a space in a title.
static LOST_IN_TITLES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"[^ -~\p{Alphabetic}\p{M}\p{Nd}\s\p{P}\p{Sc}\u00A9\u00AE\u061C\u180E\u200C-\u200F\u202C-\u202E",
        r"\u2066-\u2069\u20E3\u2122\u2139\u2194-\u2199\u21A9\u21AA\u231A\u231B\u2328\u23CF\u23E9-\u23F3",
        r"\u23F8-\u23FA\u24C2\u25AA\u25AB\u25B6\u25C0\u25FB-\u25FE\u2600-\u273F\u2744\u2747\u274C\u274E",
        r"\u2753-\u2755\u2757\u2763\u2764\u2795-\u2797\u27A1\u27B0\u27BF\u2934\u2935\u2B00-\u2BFF\u3030",
        r"\u303D\u3297\u3299\x{1F000}-\x{1FFFF}]+",
    ))
    .expect("the pattern is valid")
});

/// The title that Forem stores for `title`.
pub fn stored_title(title: &str) -> String {
    let kept = if is_plain(title) { Cow::Borrowed(title) } else { LOST_IN_TITLES.replace_all(title, " ") };
    kept.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The runs of characters that [`stored_title`] drops.
pub(crate) fn lost_from_title(title: &str) -> Vec<&str> {
    if is_plain(title) {
        Vec::new()
    } else {
        LOST_IN_TITLES.find_iter(title).map(|lost| lost.as_str()).collect()
    }
}

/// Spares most runs the cost of compiling the pattern.
fn is_plain(title: &str) -> bool {
    title.chars().all(|c| matches!(c, ' '..='~') || c.is_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_lose_what_forem_drops() {
        assert_eq!(stored_title("  A → B  ≠ C² "), "A B C");
        assert_eq!(stored_title("Café — ✅ 🚀 §1…"), "Café — ✅ 🚀 §1…");
    }
}
