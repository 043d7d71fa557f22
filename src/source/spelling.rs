//! Writing changed text back the way its file was saved: the same encoding, the same line ends.

use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// `text`, which has LF line ends, as bytes in the manner of `original`.
pub(crate) fn spelt_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let text = with_line_ends_of(&encoding.decode_without_bom_handling(&original[mark..]).0, text);
    let bytes = match encoding {
        // encoding_rs decodes UTF-16, but does not encode it.
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    };
    [&original[..mark], &bytes].concat()
}

/// A line that was there keeps its end, and a new one takes the end of the line before it.
fn with_line_ends_of(original: &str, text: &str) -> String {
    if !original.contains('\n') && original.contains('\r') {
        return text.replace('\n', "\r");
    }
    let mut ends: HashMap<&str, Vec<&str>> = HashMap::new();
    for line in original.split_inclusive('\n').rev().filter(|line| line.ends_with('\n')) {
        let content = line.trim_end_matches(['\r', '\n']);
        ends.entry(content).or_default().push(if line.ends_with("\r\n") { "\r\n" } else { "\n" });
    }
    let mut end = "\n";
    let mut spelt = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches('\n');
        end = ends.get_mut(content).and_then(Vec::pop).unwrap_or(end);
        spelt.extend([content, if line.ends_with('\n') { end } else { "" }]);
    }
    spelt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_encodings_and_line_ends_are_kept() {
        assert_eq!(spelt_like(b"\xef\xbb\xbfa\r\nb\r\n", "a\nc\nb\n"), b"\xef\xbb\xbfa\r\nc\r\nb\r\n");
        assert_eq!(spelt_like(b"a\nb\r\nc", "a\nx\nb\ny\nc"), b"a\nx\nb\r\ny\r\nc");
        assert_eq!(spelt_like(b"\xff\xfea\0\r\0\n\0", "a\nb"), b"\xff\xfea\0\r\0\n\0b\0");
    }
}
