//! The addresses of a body's images and links, and where they stand.
//!
//! This scans rather than parses, because DEV also takes a path with spaces, which CommonMark does not.

use std::{collections::HashSet, ops::Range};

use percent_encoding::percent_decode_str;

use super::{
    field::{Key, Value},
    markdown,
    parts::Content,
};
use crate::text::{lines_from, pattern, spliced};

/// No address or tag is looked for further than this, which keeps the scan linear.
const LONGEST: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub is_image: bool,
    /// As it is typed, without angle brackets or quotes.
    pub address: &'a str,
    pub span: Range<usize>,
}

/// The references outside code and comments that are `wanted`, in order.
pub fn references<'a>(body: &'a str, wanted: impl Fn(&Reference) -> bool) -> Vec<Reference<'a>> {
    let (mut found, image_labels) = inline(body);
    found.extend(definitions(body, &image_labels).chain(in_html(body)));
    found.retain(|reference| !reference.address.is_empty() && wanted(reference));
    if !found.is_empty() {
        found.sort_by_key(|reference| reference.span.start);
        found.dedup_by(|next, previous| next.span.start < previous.span.end);
        let code = markdown::code(body);
        for hidden in [html_code(body, &code), comments(body, &code), code] {
            found.retain(|reference| !markdown::covers(&hidden, reference.span.start));
        }
    }
    found
}

impl Content {
    /// The cover, which has no span, then the `wanted` references of the body.
    pub fn references(&self, wanted: impl Fn(&Reference) -> bool) -> Vec<Reference<'_>> {
        let cover =
            self.text(Key::CoverImage).map(|address| Reference { is_image: true, address, span: 0..0 });
        cover.filter(&wanted).into_iter().chain(references(&self.body, wanted)).collect()
    }

    /// A copy in which each of `found` that `readdress` answers for has its new address.
    pub fn readdressed(
        &self,
        found: Vec<Reference>,
        mut readdress: impl FnMut(&Reference) -> Option<String>,
    ) -> Self {
        let (mut fields, mut in_body) = (self.fields.clone(), Vec::new());
        for reference in found {
            match readdress(&reference) {
                Some(address) if reference.is_cover() => {
                    _ = fields.insert(Key::CoverImage, Value::Text(address))
                }
                Some(address) => in_body.push((reference.span, address)),
                None => {}
            }
        }
        Self { fields, body: spliced(&self.body, in_body).into() }
    }
}

impl Reference<'_> {
    pub fn is_cover(&self) -> bool {
        self.span.is_empty()
    }
}

/// Whether `address` names a file rather than a place on the web or on the page.
pub(crate) fn is_local(address: &str) -> bool {
    let has_scheme = address.split_once(':').is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte))
    });
    !has_scheme && !address.starts_with("//") && !address.starts_with(['#', '?', '{'])
}

/// The path in a local address, unescaped, and the query and anchor that follow it.
pub fn split_path(address: &str) -> (String, &str) {
    let (path, rest) = address.split_at(address.find(['?', '#']).unwrap_or(address.len()));
    let path = ["\\(", "\\)", "\\_", "\\ "]
        .iter()
        .fold(path.replace("&amp;", "&"), |path, escape| path.replace(escape, &escape[1..]));
    (percent_decode_str(&path.replace('\\', "/")).decode_utf8_lossy().into_owned(), rest)
}

/// `[text](address)` and `![text](address)`; also the labels that images refer to.
fn inline(body: &str) -> (Vec<Reference<'_>>, HashSet<String>) {
    let (mut found, mut image_labels, mut open) = (Vec::new(), HashSet::new(), Vec::new());
    let bytes = body.as_bytes();
    let is_escaped = |at: usize| at > 0 && bytes[at - 1] == b'\\';
    for at in memchr::memchr2_iter(b'[', b']', bytes).filter(|&at| !is_escaped(at)) {
        if bytes[at] == b'[' {
            open.push(at);
            continue;
        }
        let Some(start) = open.pop().filter(|start| at - start < LONGEST) else { continue };
        let is_image = start > 0 && bytes[start - 1] == b'!' && !is_escaped(start - 1);
        let rest = line_from(body, at + 1);
        if rest.starts_with('(') {
            found.extend(
                closing_parenthesis(rest).map(|end| destination(body, at + 2..at + 1 + end, is_image)),
            );
        } else if is_image {
            let label = rest.strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.0));
            image_labels.insert(
                label.filter(|label| !label.is_empty()).unwrap_or(&body[start + 1..at]).to_lowercase(),
            );
        }
    }
    (found, image_labels)
}

/// `[label]: address`, other than a footnote.
fn definitions<'a>(body: &'a str, image_labels: &HashSet<String>) -> impl Iterator<Item = Reference<'a>> {
    lines_from(body, 0).filter_map(move |(span, line)| {
        let (label, rest) = line.trim_start().strip_prefix('[')?.split_once("]:")?;
        let (start, mut end) = (span.start + line.len() - rest.len(), span.start + line.len());
        if rest.trim().is_empty() {
            // The address may stand alone on the next line.
            let next = pattern!(r#"^\n[ \t]*(?:<[^>\n]*>|[^\s\[]\S*)(?: +["'(].*)?[ \t]*(?:\n|$)"#)
                .find(&body[end..]);
            end += next.map_or(0, |next| next.as_str().trim_end().len());
        }
        let is_image = image_labels.contains(&label.to_lowercase());
        (!label.starts_with('^') && !label.contains(']')).then(|| destination(body, start..end, is_image))
    })
}

/// `<img src=...>` and `<a href=...>`.
fn in_html(body: &str) -> impl Iterator<Item = Reference<'_>> {
    memchr::memchr_iter(b'<', body.as_bytes()).filter_map(|start| {
        let opens = |name: &str| {
            let rest = &body.as_bytes()[start + 1..];
            rest.get(..name.len()).is_some_and(|typed| typed.eq_ignore_ascii_case(name.as_bytes()))
                && rest.get(name.len()).is_some_and(u8::is_ascii_whitespace)
        };
        let (is_image, attribute) =
            if opens("img") { (true, "src") } else { opens("a").then_some((false, "href"))? };
        let tag = tag_at(&body[start..body.floor_char_boundary(start + LONGEST)])?;
        let lower = tag.to_ascii_lowercase();
        let value = lower.match_indices(attribute).find_map(|(at, _)| {
            let value = tag[at + attribute.len()..].trim_start().strip_prefix('=')?.trim_start();
            tag[..at].ends_with(char::is_whitespace).then_some(value)
        })?;
        let (offset, address) = match value.chars().next()? {
            quote @ ('"' | '\'') => (1, value[1..].split_once(quote)?.0),
            _ => (0, value.split_whitespace().next()?),
        };
        let at = start + tag.len() - value.len() + offset;
        Some(Reference { is_image, address, span: at..at + address.len() })
    })
}

/// The tag that `text` starts with, up to the first `>` outside an attribute's value.
fn tag_at(text: &str) -> Option<&str> {
    let (mut quote, mut previous) = (None, b' ');
    let end = text.bytes().position(|byte| {
        match quote {
            Some(open) => quote = (byte != open).then_some(open),
            None => quote = (previous == b'=' && matches!(byte, b'"' | b'\'')).then_some(byte),
        }
        previous = byte;
        quote.is_none() && byte == b'>'
    });
    Some(&text[..end.or_else(|| text.find('>'))?])
}

/// What `<pre>` and `<code>` enclose. A tag that stands in markdown's own `code` opens nothing.
fn html_code(body: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), None);
    for at in memchr::memchr_iter(b'<', body.as_bytes()).filter(|&at| !markdown::covers(code, at)) {
        let is_named =
            |text: &str, name: &str| text.strip_prefix(name).is_some_and(|rest| rest.starts_with(['>', ' ']));
        let rest = &body[at + 1..];
        if let Some(name) = ["pre", "code"].into_iter().find(|&name| is_named(rest, name)) {
            open = open.filter(|&(outer, _)| outer != name).or(Some((name, at)));
        } else if let Some(rest) = rest.strip_prefix('/') {
            found.extend(open.take_if(|(name, _)| is_named(rest, name)).map(|(_, start)| start..at));
        }
    }
    found
}

fn line_from(body: &str, start: usize) -> &str {
    let rest = &body[start..body.floor_char_boundary(start + LONGEST)];
    rest.split('\n').next().unwrap_or(rest)
}

/// Where the parenthesis that `text` starts with is closed.
fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })
}

/// The address within `span`, which may also hold angle brackets and a title.
fn destination(body: &str, span: Range<usize>, is_image: bool) -> Reference<'_> {
    let text = body[span.clone()].trim_start();
    let start = span.end - text.len();
    let (start, address) = match text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((address, _)) => (start + 1, address),
        None => {
            let title = [" \"", " '", " ="].iter().filter_map(|opening| text.find(opening)).min();
            (start, text[..title.unwrap_or(text.len())].trim_end())
        }
    };
    Reference { is_image, address, span: start..start + address.len() }
}

/// The HTML comments. A `<!--` that stands in `code` opens none.
pub(crate) fn comments(body: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(start) = body[from..].find("<!--").map(|at| from + at) {
        if markdown::covers(code, start) {
            from = start + 1;
            continue;
        }
        let Some(end) = body[start..].find("-->").map(|at| start + at + 3) else { break };
        found.push(start..end);
        from = end;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(body: &str) -> Vec<(bool, &str)> {
        references(body, |_| true).into_iter().map(|found| (found.is_image, &body[found.span])).collect()
    }

    #[test]
    fn every_form_of_image_is_found() {
        let body = "![a](x (1).png \"T\") [![b](<my y.png>)](page.md#top)\n![c][Logo] <IMG data-src=no src='z.png'>\n\n\
                    [logo]: ./l.png 'T'\n[other]: b.md\n[^1]: a note";
        let expected = [
            (true, "x (1).png"),
            (true, "my y.png"),
            (false, "page.md#top"),
            (true, "z.png"),
            (true, "./l.png"),
            (false, "b.md"),
        ];
        assert_eq!(found(body), expected);
    }

    #[test]
    fn code_comments_and_escapes_hide_a_reference() {
        assert_eq!(
            found(
                "`![a](a.png)` \\[b](b.md) <!-- ![c](c.png) -->\n\n```\n![d](d.png)\n```\n\n    ![e](e.png)"
            ),
            []
        );
    }

    #[test]
    fn html_code_hides_a_reference_and_a_mention_of_its_tags_does_not() {
        let body = "<code>![a](a.png)</code>\n\n<pre>\n![b](b.png)\n</pre>\n\n`<code>` ![c](c.png) `</code>` <pre> ![d](d.png)";
        assert_eq!(found(body), [(true, "c.png"), (true, "d.png")]);
    }

    #[test]
    fn a_mention_of_a_comment_hides_nothing() {
        assert_eq!(found("Open with `<!--`.\n\n![a](a.png) <!-- ![b](b.png) -->"), [(true, "a.png")]);
    }

    #[test]
    fn an_html_tag_is_read_as_a_browser_reads_it() {
        assert_eq!(
            found(r#"<img alt="File > Open" src="a.png"> <img alt=it's src=b.png>"#),
            [(true, "a.png"), (true, "b.png")]
        );
        assert_eq!(split_path("q&amp;a.png").0, "q&a.png");
    }

    #[test]
    fn a_path_is_unescaped_and_keeps_its_anchor() {
        assert_eq!(split_path(".\\my%20dir/a\\_b.md#top"), ("./my dir/a_b.md".to_owned(), "#top"));
        assert!(is_local("../a.png") && is_local("/a.png") && is_local("a b.png"));
        assert!(
            !is_local("https://x.example/a.png")
                && !is_local("//x.example")
                && !is_local("#top")
                && !is_local("data:x")
        );
    }
}
