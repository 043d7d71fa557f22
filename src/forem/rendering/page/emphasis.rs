//! Emphasis as Redcarpet pairs it: never from inside a word, and with the first mark that can close it.

use super::inline::{Inline, Span};

impl Inline<'_> {
    pub(super) fn emphasis(&mut self, text: &str, start: usize) -> Option<Span> {
        let (bytes, mark) = (text.as_bytes(), text.as_bytes()[start]);
        let run =
            |at: usize, most: usize| bytes[at..].iter().take(most).take_while(|&&byte| byte == mark).count();
        let opening = run(start, 4);
        let is_possible = if mark == b'~' { opening == 2 } else { opening <= 3 };
        if !is_possible
            || bytes[..start].last().is_some_and(u8::is_ascii_alphanumeric)
            || bytes.get(start + opening)?.is_ascii_whitespace()
        {
            return None;
        }
        let follows_text = |at: usize| !bytes[at - 1].is_ascii_whitespace();
        // Three marks may close in two steps. The marks that close last are then the outer ones.
        let width = match opening {
            3 => [2, 1, 3][run(self.closing(text, start + 3, mark, follows_text)?, 3) - 1],
            width => width,
        };
        let inside = start + width;
        let from = inside + usize::from(opening == 3 && width == 1);
        let end = self.closing(text, from, mark, |at| {
            let is_in_word = width == 1 && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
            follows_text(at) && run(at, width) == width && !is_in_word
        })?;
        let html = self.render(&text[inside..end]);
        let html = match (mark, width) {
            (b'~', _) => format!("<del>{html}</del>"),
            (_, 1) => format!("<em>{html}</em>"),
            (_, 2) => format!("<strong>{html}</strong>"),
            _ => format!("<strong><em>{html}</em></strong>"),
        };
        Some(Span { start, end: end + width, html })
    }

    /// The first `mark` after `from` that `closes` takes, and that is neither escaped nor inside a link.
    fn closing(
        &mut self,
        text: &str,
        mut from: usize,
        mark: u8,
        closes: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let bytes = text.as_bytes();
        loop {
            from =
                self.find(text, from + 1, |at, byte| [mark, b'['].contains(&byte) && bytes[at - 1] != b'\\')?;
            if bytes[from] == b'[' {
                from = self.end_of_brackets(text, from).unwrap_or(from);
            } else if closes(from) {
                return Some(from);
            }
        }
    }

    /// The last byte of `[…](…)` or `[…][…]`.
    fn end_of_brackets(&mut self, text: &str, start: usize) -> Option<usize> {
        let label_end = self.find(text, start, |_, byte| byte == b']')?;
        let next = self.find(text, label_end + 1, |_, byte| !byte.is_ascii_whitespace())?;
        let closing = match text.as_bytes()[next] {
            b'(' => b')',
            b'[' => b']',
            _ => return None,
        };
        self.find(text, next, |_, byte| byte == closing)
    }
}
