//! Links, images and footnote marks. Forem writes their attributes unescaped, and leaves the rest to its sanitizer.

use std::borrow::Cow;

use super::inline::{Inline, Span};
use crate::text::pattern;

/// Where a link in markdown leads on the server at `origin`, which takes a relative address for a host or a path.
pub(crate) fn link_on_dev<'a>(address: &'a str, origin: &str) -> Cow<'a, str> {
    match address {
        _ if address.is_empty() || pattern!(r"(?-u:\w):").is_match(address) => address.into(),
        _ if address.contains('.') => format!("//{address}").into(),
        _ if address.starts_with('#') => address.into(),
        _ => format!("{origin}{address}").into(),
    }
}

impl Inline<'_> {
    pub(super) fn link(&mut self, text: &str, bracket: usize) -> Option<Span> {
        let mut depth = 1;
        let label_end = self.find(text, bracket + 1, |at, byte| {
            if text.as_bytes()[at - 1] != b'\\' {
                depth += i32::from(byte == b'[') - i32::from(byte == b']');
            }
            depth == 0
        })?;
        let label = &text[bracket + 1..label_end];
        if let Some(label) = label.strip_prefix('^') {
            return Some(Span { start: bracket, end: label_end + 1, html: self.cite(label.to_lowercase())? });
        }
        let links = &self.definitions.links;
        let defined =
            |label: &str| links.get(&label.replace(" \n", " ").replace('\n', " ").to_lowercase()).copied();
        let next = self.find(text, label_end + 1, |_, byte| !byte.is_ascii_whitespace());
        let ((address, title), last) = match next.map(|next| (next, text.as_bytes()[next])) {
            Some((next, b'(')) => self.target(text, next + 1)?,
            Some((next, b'[')) => {
                let last = self.find(text, next, |_, byte| byte == b']')?;
                (defined(if last == next + 1 { label } else { &text[next + 1..last] })?, last)
            }
            _ => (defined(label)?, label_end),
        };
        let (address, is_image) = (unescaped(address), text[..bracket].ends_with('!'));
        let html = match is_image {
            true if title.is_empty() => format!("<img src=\"{address}\" alt=\"{label}\"/>"),
            true => format!("<img src=\"{address}\" title=\"{title}\" alt=\"{label}\"/>"),
            false => self.anchor(&address, label)?,
        };
        Some(Span { start: bracket - usize::from(is_image), end: last + 1, html })
    }

    fn anchor(&mut self, address: &str, label: &str) -> Option<String> {
        let was_in_link = std::mem::replace(&mut self.is_in_link, true);
        let content = self.render(label);
        self.is_in_link = was_in_link;
        // Of a link with an image, only the image is kept.
        match pattern!(r#"<img(?:"[^"]*"|[^>])*>"#).find(&content) {
            Some(image) => Some(format!("<a href=\"{address}\">{}</a>", image.as_str())),
            None if content.contains("<a ") => None,
            None => Some(format!("<a href=\"{}\">{content}</a>", link_on_dev(address, self.origin))),
        }
    }

    /// The address and the title that start at `from`, and the position of the `)` after them.
    fn target<'t>(&mut self, text: &'t str, from: usize) -> Option<((&'t str, &'t str), usize)> {
        let (bytes, mut depth) = (text.as_bytes(), 1);
        let is_quote = |byte: u8| byte == b'"' || byte == b'\'';
        let stop = self.find(text, from, |at, byte| {
            if bytes[at - 1] != b'\\' {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
            }
            depth == 0 || (is_quote(byte) && bytes[at - 1].is_ascii_whitespace())
        })?;
        let mut last = stop;
        if is_quote(bytes[stop]) {
            let title_end =
                self.find(text, stop + 1, |at, byte| byte == bytes[stop] && bytes[at - 1] != b'\\')?;
            last = self.find(text, title_end, |_, byte| byte == b')')?;
        }
        let title = text.get(stop + 1..last).and_then(|title| title.trim_end().strip_suffix(['"', '\'']));
        let address = text[from..if title.is_some() { stop } else { last }].trim_ascii();
        let address = address.strip_prefix('<').unwrap_or(address);
        Some(((address.strip_suffix('>').unwrap_or(address), title.unwrap_or_default()), last))
    }

    fn cite(&mut self, label: String) -> Option<String> {
        self.definitions.footnotes.get(&label)?;
        let number = *self.numbers.entry(label).or_insert_with_key(|label| {
            self.cited.push(label.clone());
            self.cited.len()
        });
        Some(format!("<sup id=\"fnref{number}\"><a href=\"#fn{number}\">{number}</a></sup>"))
    }
}

/// A backslash in an address escapes any character.
pub(super) fn unescaped(address: &str) -> Cow<'_, str> {
    if address.contains('\\') { pattern!(r"(?s)\\(.?)").replace_all(address, "$1") } else { address.into() }
}
