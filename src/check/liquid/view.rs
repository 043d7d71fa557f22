//! The braces that Liquid meets. It runs on the rendered page, where escapes are gone and some text never arrives.

use std::{cell::LazyCell, collections::HashMap, ops::Range};

use crate::{
    content::{Element, Form, HtmlTag, Tree, markdown},
    text::{pattern, spliced},
};

/// The body with every byte in its place: escaped delimiters are bare, and those that Liquid never sees are blank.
pub(crate) fn seen_by_liquid(tree: &Tree) -> String {
    let (text, code) = (&*tree.text, tree.code());
    let delimiters = pattern!(concat!(
        r"(?i-u)(?<opening>(?:\\?\{|&#123;|&#x7b;|&lbrace;|&lcub;)(?:(?<brace>\\?\{|&#123;|&#x7b;|&lbrace;|&lcub;)|%|&#37;|&percnt;))",
        r"|(?:(?<percent>%|&#37;|&percnt;)|\\?\}|&#125;|&#x7d;|&rbrace;|&rcub;)(?:\\?\}|&#125;|&#x7d;|&rbrace;|&rcub;)",
    ));
    let tags = tree.html_tags();
    let (unread, attributes) = (unread(tree, &tags), attributes(tree, &tags));
    let scripts = Vec::from_iter(tags.iter().filter(|tag| tag.is("script")).map(HtmlTag::whole));
    let changes = delimiters.captures_iter(text).filter_map(|found| {
        let (span, has) = (found.get_match().range(), |name| found.name(name).is_some());
        let lies_in =
            |lists: &[Vec<Range<usize>>]| lists.iter().any(|spans| markdown::covers(spans, span.start));
        let width = span.len();
        let seen = match has("opening") {
            _ if lies_in(&unread) => " ".repeat(width),
            true if (width > 2 || !has("brace")) && lies_in(&attributes) => " ".repeat(width),
            _ if width == 2
                || markdown::covers(&code, span.start)
                || markdown::covers(&scripts, span.start) =>
            {
                return None;
            }
            true => format!("{:>width$}", if has("brace") { "{{" } else { "{%" }),
            false => format!("{:<width$}", if has("percent") { "%}" } else { "}}" }),
        };
        Some((span, seen))
    });
    spliced(text, changes)
}

/// What becomes an attribute, where Forem deletes the delimiters of a tag. Each list is in order.
fn attributes(tree: &Tree, tags: &[HtmlTag]) -> [Vec<Range<usize>>; 2] {
    let description =
        |image: Element| Some(image.children().next()?.span().start..image.children().last()?.span().end);
    [
        tree.all(Form::Image).filter_map(description).collect(),
        tags.iter().map(|tag| tag.span.clone()).collect(),
    ]
}

/// What is shielded, or never reaches the page. Each list is in order.
fn unread(tree: &Tree, tags: &[HtmlTag]) -> [Vec<Range<usize>>; 3] {
    let text = &*tree.text;
    // Forem makes a fence of these.
    let is_fence = |tag: &&HtmlTag| {
        tag.is("code") && text[tag.span.end..].starts_with('\n') && !text[..tag.span.start].ends_with("<pre>")
    };
    let label = || pattern!(r"\[\^[^\[\]]*\]");
    let uses = LazyCell::new(|| {
        let mut uses = HashMap::<&str, usize>::new();
        label().find_iter(text).for_each(|found| *uses.entry(found.as_str()).or_default() += 1);
        uses
    });
    // The definition itself is one use of its label.
    let is_unused =
        |note: &Element| label().find(note.text()).is_some_and(|own| uses.get(own.as_str()) == Some(&1));
    // Only link definitions lie between the blocks.
    let ends = [0].into_iter().chain(tree.blocks().map(|block| block.span().end));
    let starts = tree.blocks().map(|block| block.span().start).chain([text.len()]);
    [
        tags.iter().filter(is_fence).map(HtmlTag::whole).collect(),
        tree.all(Form::Footnote)
            .filter(|note| note.text().contains(['{', '&']))
            .filter(is_unused)
            .map(Element::span)
            .collect(),
        ends.zip(starts).map(|(start, end)| start..end).collect(),
    ]
}
