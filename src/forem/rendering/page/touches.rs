//! What Forem changes in the finished HTML.

use std::borrow::Cow;

use dom_query::{Document, NodeRef};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::Captures;

use super::LINE;
use crate::text::pattern;

/// In an address or an anchor, beside all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'[')
    .add(b']')
    .add(b'{')
    .add(b'}')
    .add(b'|')
    .add(b'^')
    .add(b'`')
    .add(b'\\');

pub(super) fn apply(html: &Document) {
    html.select("ul > br, ol > br, li > br").remove();
    for mark in html.select(&format!("li > span[{LINE}]:empty")).nodes() {
        mark.parent().inspect(|item| item.set_attr(LINE, &mark.attr_or(LINE, "")));
        mark.remove_from_parent();
    }
    html.select("blockquote").nodes().iter().for_each(|quote| _ = make_callout(quote));
    for image in html.select("p img:not(a img)").nodes() {
        wrap(image, "a").set_attr("href", &image.attr_or("src", ""));
    }
    for table in html.select("table").nodes() {
        wrap(table, "div").set_attr("class", "table");
    }
    html.select("figcaption").nodes().iter().for_each(|caption| _ = make_figure(caption));
    for paragraph in
        html.select("p").nodes().iter().filter(|p| p.children_it(false).all(|child| is_blank(&child)))
    {
        paragraph.remove_from_parent();
    }
    for text in html.root().descendants().iter().filter(|node| node.is_text()) {
        if let Cow::Owned(replaced) = with_emoji(&text.text())
            && !text.ancestors_it(None).any(|above| above.has_name("code"))
        {
            text.set_text(replaced);
        }
    }
    for (selector, name) in [("a[href]", "href"), ("a[name]", "name"), ("img[src]", "src")] {
        for node in html.select(selector).nodes() {
            node.set_attr(
                name,
                &utf8_percent_encode(&with_emoji(&node.attr_or(name, "")), ESCAPED).to_string(),
            );
        }
    }
}

/// From a caption and the element before it.
fn make_figure(caption: &NodeRef) -> Option<()> {
    // A caption ends a paragraph for a browser, and lies inside it for Forem.
    let ended = caption.prev_sibling().filter(|before| before.has_name("p"));
    let captioned =
        ended.map_or_else(|| caption.prev_element_sibling(), |inside| inside.element_children().pop())?;
    let figure = wrap(caption, "figure");
    figure.prepend_child(&captioned);
    Some(())
}

/// From a quote that starts with `[!NOTE]` or the like.
fn make_callout(quote: &NodeRef) -> Option<()> {
    let paragraph = quote.first_element_child().filter(|first| first.has_name("p"))?;
    let first = paragraph.first_child().filter(NodeRef::is_text)?;
    let text = first.text();
    let (kind, rest) = text.strip_prefix("[!")?.split_once(']')?;
    let label = ["Note", "Tip", "Important", "Warning", "Caution"]
        .into_iter()
        .find(|label| label.eq_ignore_ascii_case(kind))?;
    first.set_text(rest);
    paragraph.children().iter().take_while(|child| is_blank(child)).for_each(NodeRef::remove_from_parent);
    quote.set_attr("data-alert", &label.to_lowercase());
    quote.prepend_html(format!("<p>{label}</p>"));
    Some(())
}

fn with_emoji(text: &str) -> Cow<'_, str> {
    let emoji = |code: &Captures| {
        emojis::get_by_shortcode(&code[1]).map_or(&code[0], |found| found.as_str()).to_owned()
    };
    pattern!(r":([A-Za-z0-9_+-]+):").replace_all(text, emoji)
}

fn wrap<'d>(node: &NodeRef<'d>, tag: &str) -> NodeRef<'d> {
    let wrapper = node.tree.new_element(tag);
    node.wrap_node(&wrapper);
    wrapper
}

fn is_blank(node: &NodeRef) -> bool {
    node.has_name("br") || (node.is_text() && node.text().trim_ascii().is_empty())
}
