//! What Forem takes for code. It pairs delimiters from left to right and does not parse markdown, so
//! indented code is not shielded, and one stray backtick turns code and prose inside out.

use std::ops::Range;

use memchr::memmem;

/// In the order in which Forem tries them, each with the fewest bytes that it must enclose.
const DELIMITERS: [(&str, usize); 4] = [("~~~", 0), ("```", 0), ("``", 1), ("`", 1)];
const LONGEST_FENCE: usize = 16;

/// The shielded spans, delimiters included, in order.
pub(crate) fn shields(body: &str) -> Vec<Range<usize>> {
    paired(body, false)
}

/// As Forem pairs them since mid 2026, where a longer fence holds a shorter one.
pub(super) fn newest_shields(body: &str) -> Vec<Range<usize>> {
    paired(body, true)
}

fn paired(body: &str, knows_long_fences: bool) -> Vec<Range<usize>> {
    let bytes = body.as_bytes();
    let (mut spans, mut from) = (Vec::new(), 0);
    while let Some(start) = memchr::memchr2(b'`', b'~', &bytes[from..]).map(|found| from + found) {
        let run = bytes[start..].iter().take(LONGEST_FENCE).take_while(|&&byte| byte == b'`').count();
        let long = (knows_long_fences && run > 3).then(|| (&body[start..start + run], 0));
        let end = long.into_iter().chain(DELIMITERS).find_map(|(delimiter, fewest)| {
            let inside = bytes[start..].strip_prefix(delimiter.as_bytes())?.get(fewest..)?;
            Some(bytes.len() - inside.len() + memmem::find(inside, delimiter.as_bytes())? + delimiter.len())
        });
        spans.extend(end.map(|end| start..end));
        from = end.unwrap_or(start + 1);
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shielded(body: &str) -> Vec<&str> {
        shields(body).into_iter().map(|span| &body[span]).collect()
    }

    #[test]
    fn delimiters_pair_up_without_regard_to_markdown() {
        assert_eq!(shielded("`a` ``b`c`` ~~~d~~~ ~e~"), ["`a`", "``b`c``", "~~~d~~~"]);
        assert_eq!(shielded("it`s\n\nlater `x`"), ["`s\n\nlater `"]);
        assert_eq!(shielded("````\n```\nbare\n```\n````"), ["````\n```", "```\n```"]);
        assert!(shielded("    indented `").is_empty());
    }
}
