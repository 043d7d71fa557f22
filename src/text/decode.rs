//! From a file's bytes to the text that byline works with.

use std::{borrow::Cow, ops::Range};

/// UTF-8, or what a byte order mark says, with LF line ends. `None` if the bytes are not text.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return None;
    }
    Some(if text.contains('\r') { to_lf(&text).into_owned().into() } else { text })
}

pub(crate) fn to_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Each line from `start` on: its bytes with the line end, and its text without trailing space.
pub(crate) fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[start..].split_inclusive('\n').scan(start, |offset, line| {
        let span = *offset..*offset + line.len();
        *offset = span.end;
        Some((span, line.trim_end()))
    })
}
