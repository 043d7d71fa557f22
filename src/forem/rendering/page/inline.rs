//! The spans of one block as HTML. Redcarpet goes from left to right, and each span looks ahead for its own end.

use std::collections::HashMap;

use super::{
    super::{blocks::NESTING, definitions::Definitions},
    autolinks,
    entities::is_entity,
    escaped,
};
use crate::text::pattern;

/// How many times over a block may be searched in vain. Past that, what is left of it is text.
const MOST_SEARCHES: usize = 256;

pub(super) struct Inline<'a> {
    pub definitions: &'a Definitions<'a>,
    pub origin: &'a str,
    /// The labels of the footnotes that were cited, in order.
    pub cited: Vec<String>,
    pub numbers: HashMap<String, usize>,
    pub is_in_link: bool,
    depth: usize,
    bytes_left: usize,
}

/// What some bytes of the text become.
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
    pub html: String,
}

impl<'a> Inline<'a> {
    pub(super) fn new(definitions: &'a Definitions<'a>, origin: &'a str) -> Self {
        let (cited, numbers) = Default::default();
        Self { definitions, origin, cited, numbers, is_in_link: false, depth: 0, bytes_left: 0 }
    }

    pub(super) fn render(&mut self, text: &str) -> String {
        if self.depth == 0 {
            self.bytes_left = MOST_SEARCHES * text.len();
        }
        let (mut html, mut done, mut at) = (String::with_capacity(text.len()), 0, 0);
        self.depth += 1;
        while at < text.len() && self.depth <= NESTING && self.bytes_left > 0 {
            // A span sees nothing of the span before it.
            match self.span_at(&text[done..], at - done) {
                Some(span) => {
                    html += &escaped(&text[done..done + span.start]);
                    html += &span.html;
                    done += span.end;
                    at = done;
                }
                None => at += 1,
            }
        }
        self.depth -= 1;
        html + &escaped(&text[done..])
    }

    /// The first position from `from` on that `is_wanted` takes. Every search goes through here, to be counted.
    pub(super) fn find(
        &mut self,
        text: &str,
        from: usize,
        mut is_wanted: impl FnMut(usize, u8) -> bool,
    ) -> Option<usize> {
        let end = text.len().min(from + self.bytes_left);
        let found = (from..end).find(|&at| is_wanted(at, text.as_bytes()[at]));
        self.bytes_left -= found.unwrap_or(end).saturating_sub(from);
        found
    }

    fn span_at(&mut self, text: &str, at: usize) -> Option<Span> {
        let span = |length: usize, html: String| Span { start: at, end: at + length, html };
        match text.as_bytes()[at] {
            b'*' | b'_' | b'~' => self.emphasis(text, at),
            b'`' => self.code(text, at),
            b'[' => self.link(text, at),
            b'<' => self.tag(text, at),
            b'\\' => {
                let next =
                    text.get(at + 1..at + 2).filter(|next| r"\`*_{}[]()#+-.!:|&<>^~=".contains(next))?;
                Some(span(2, escaped(next)))
            }
            b'&' => {
                let name = text[at + 1..].strip_prefix('#').unwrap_or(&text[at + 1..]);
                let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).strip_prefix(';')?;
                let entity = &text[at..text.len() - rest.len()];
                is_entity(&entity[1..entity.len() - 1]).then(|| span(entity.len(), entity.to_owned()))
            }
            b'\n' if text[..at].ends_with("  ") => {
                Some(Span { start: text[..at].trim_end_matches(' ').len(), ..span(1, "<br>\n".to_owned()) })
            }
            b':' | b'@' | b'w' if !self.is_in_link => autolinks::bare(text, at),
            _ => None,
        }
    }

    fn code(&mut self, text: &str, start: usize) -> Option<Span> {
        let (inside, mut run) = (self.find(text, start, |_, byte| byte != b'`')?, 0);
        let last = self.find(text, inside, |_, byte| {
            run = if byte == b'`' { run + 1 } else { 0 };
            run == inside - start
        })?;
        let code = text[inside..last + 1 - run].trim_matches(' ');
        Some(Span { start, end: last + 1, html: format!("<code>{}</code>", escaped(code)) })
    }

    /// Whatever starts with a letter or a digit and reaches a `>` is a tag, or else an address.
    fn tag(&mut self, text: &str, start: usize) -> Option<Span> {
        pattern!("^</?[A-Za-z0-9]").find(&text[start..])?;
        let end = self.find(text, start, |_, byte| byte == b'>')? + 1;
        let html =
            autolinks::bracketed(&text[start + 1..end - 1]).unwrap_or_else(|| text[start..end].to_owned());
        Some(Span { start, end, html })
    }
}
