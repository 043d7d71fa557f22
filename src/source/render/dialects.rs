//! The little that Zola and Zenn add to markdown, beside calls.

use std::ops::Range;

use super::{
    layer::ConversionKind,
    rewriter::{Rewriter, unsupported},
};
use crate::text::pattern;

/// Zola's way to show a shortcode, in code too.
pub(crate) fn unescape_tera(body: &mut Rewriter) {
    for found in pattern!(r"(?s)(\{[{%])/\*(.*?)\*/([%}]\})").captures_iter(body.text) {
        body.put(found.get_match().range(), Ok(found.extract::<3>().1.concat()));
    }
}

/// Each call in `text`, spelt so that Zola shows it and does not run it.
pub(crate) fn escaped_tera(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let calls = pattern!(r"(\{[{%])(\s*[A-Za-z_][A-Za-z0-9_]*\(.*?\)\s*)([%}]\})").captures_iter(text);
    calls.map(|found| (found.get_match().range(), [&found[1], "/*", &found[2], "*/", &found[3]].concat()))
}

/// `@[youtube](id)` and `@[card](address)`.
pub(crate) fn convert_zenn_embeds(body: &mut Rewriter) {
    for found in pattern!(r"(?m)^@\[([a-z]+)\]\((\S+)\)").captures_iter(body.text) {
        let (span, (_, [kind, target])) = (found.get_match().range(), found.extract());
        let tag = match kind {
            _ if body.is_code(span.start) => continue,
            _ if target.starts_with("http") => Ok(format!("{{% embed {target} %}}")),
            "youtube" | "speakerdeck" | "slideshare" => Ok(format!("{{% {kind} {target} %}}")),
            _ => Err(unsupported(&format!("Zenn's `{kind}` embed"))),
        };
        body.put_as(ConversionKind::Construct(None), span, tag);
    }
}
