//! Keeps untrusted text from steering a terminal.

use std::borrow::Cow;

/// `text` on one line, with control characters and bidirectional overrides as visible escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_unprintable)
}

/// Like [`printable`], but keeps line feeds and tabs.
pub(crate) fn printable_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_unprintable(c) && !matches!(c, '\n' | '\t'))
}

fn is_unprintable(c: char) -> bool {
    let separates_lines = matches!(c, '\u{2028}' | '\u{2029}');
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || separates_lines || reorders_text
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// `text` as one word of a command that the user may paste.
pub(crate) fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+=:,@".contains(c);
    match printable(text) {
        word if word.chars().all(is_plain) && !word.is_empty() => word,
        word => format!("'{}'", word.replace('\'', r"'\''")).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_overrides_become_escapes() {
        let text = "a\n\tb\r\x1b[2J\u{9b}\u{202e}\u{2066}\u{2028}";
        assert_eq!(printable(text), r"a\n\tb\r\u{1b}[2J\u{9b}\u{202e}\u{2066}\u{2028}");
    }

    #[test]
    fn lines_keep_only_line_feeds_and_tabs() {
        assert_eq!(printable_lines("a\r\n\tb\x07"), "a\\r\n\tb\\u{7}");
    }

    #[test]
    fn ordinary_text_is_not_copied() {
        assert!(matches!(printable("Café \"日本語\" \\ 👩‍💻"), Cow::Borrowed(_)));
    }
}
