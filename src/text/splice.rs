//! Replacing passages of a text.

use std::ops::Range;

/// `text` with each of the spans, which are in order and do not overlap, replaced.
pub fn spliced(text: &str, changes: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
    let (mut new, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in changes {
        new.extend([&text[copied..span.start], replacement.as_ref()]);
        copied = span.end;
    }
    new + &text[copied..]
}
