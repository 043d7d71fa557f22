//! The HTML tags and comments in a body.

use std::{collections::HashMap, ops::Range};

use super::{
    references::comments,
    tree::{Element, Form, Tree},
};
use crate::text::pattern;

#[derive(Clone, Debug)]
pub struct HtmlTag<'t> {
    /// As it is typed.
    pub name: &'t str,
    pub span: Range<usize>,
    /// `None` if nothing closes it.
    pub closing: Option<Range<usize>>,
    attributes: &'t str,
}

const ELEMENTS: &str = "a abbr address area article aside audio b base bdi bdo big blockquote body br button canvas \
    caption center cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset \
    figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label \
    legend li link main map mark math menu meta meter nav noscript object ol optgroup option output p picture pre \
    progress q rp rt ruby s samp script section select slot small source span strike strong style sub summary sup svg \
    table tbody td template textarea tfoot th thead time title tr track tt u ul var video wbr";

impl Tree {
    /// The opening tags outside code and comments, in order.
    pub fn html_tags(&self) -> Vec<HtmlTag<'_>> {
        let (mut tags, mut open) = (Vec::<HtmlTag>::new(), HashMap::<String, Vec<usize>>::new());
        for html in self.html() {
            let tag = pattern!(
                r#"(?s)<!--.*?-->|<(/?)([A-Za-z][A-Za-z0-9-]*)([\s/](?:"[^"<]*"|'[^'<]*'|[^<>])*)?>"#
            );
            for found in tag.captures_iter(html.text()) {
                let (Some(name), whole, start) = (found.get(2), found.get_match(), html.span().start) else {
                    continue;
                };
                let (span, open) = (
                    start + whole.start()..start + whole.end(),
                    open.entry(name.as_str().to_lowercase()).or_default(),
                );
                if found[1].is_empty() {
                    open.push(tags.len());
                    let attributes = found.get(3).map_or("", |attributes| attributes.as_str());
                    tags.push(HtmlTag { name: name.as_str(), span, closing: None, attributes });
                } else if let Some(opening) = open.pop() {
                    tags[opening].closing = Some(span);
                }
            }
        }
        tags
    }

    /// The code, be it markdown's or between HTML tags, in order.
    pub fn verbatim(&self) -> Vec<Range<usize>> {
        let is_code = |tag: &&HtmlTag| ["code", "kbd", "pre", "samp", "tt"].iter().any(|name| tag.is(name));
        let mut spans = self.code();
        spans.extend(self.html_tags().iter().filter(is_code).map(HtmlTag::whole));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|inner, outer| inner.end <= outer.end);
        spans
    }

    /// Each comment outside code, with the block or the inline element that holds it.
    pub fn html_comments(&self) -> impl Iterator<Item = (Range<usize>, Element<'_>)> {
        self.html().flat_map(|html| {
            let start = html.span().start;
            comments(html.text(), &[])
                .into_iter()
                .map(move |span| (start + span.start..start + span.end, html))
        })
    }

    fn html(&self) -> impl Iterator<Item = Element<'_>> {
        self.elements().filter(|element| matches!(element.form(), Form::Html | Form::HtmlBlock))
    }
}

impl<'t> HtmlTag<'t> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Whether HTML has an element of this name.
    pub fn is_element(&self) -> bool {
        ELEMENTS.split(' ').any(|name| self.is(name))
    }

    pub fn is_self_closing(&self) -> bool {
        self.attributes.ends_with('/')
    }

    pub fn attribute(&self, name: &str) -> Option<&'t str> {
        let mut attributes =
            pattern!(r#"([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#).captures_iter(self.attributes);
        let found = attributes.find(|found| found[1].eq_ignore_ascii_case(name))?;
        Some(found.iter().skip(2).flatten().next()?.as_str())
    }

    /// To the end of its closing tag.
    pub fn whole(&self) -> Range<usize> {
        self.span.start..self.closing.as_ref().unwrap_or(&self.span).end
    }
}
