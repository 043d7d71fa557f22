//! The places in a body that a link can name: by GitHub's anchor, Hugo's `{#id}`, DEV's anchor or an HTML `id`.

use std::{collections::HashMap, ops::Range};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser};

use crate::{
    content::{Element, Form, Tree},
    forem::anchor_on_dev,
    text::{pattern, spliced},
};

/// The page around an article has these, and so do its footnotes with a number after them.
const ALWAYS_THERE: [&str; 5] = ["", "top", "comments", "fn", "fnref"];

#[derive(Clone, Debug, Default)]
pub struct Anchors {
    /// By each name in lower case.
    places: HashMap<String, Place>,
}

#[derive(Clone, Debug)]
pub struct Place {
    /// The anchor that leads there on DEV, or nearest to it.
    pub on_dev: String,
    /// For a heading that DEV's anchor does not lead to, such as the second of two equal ones: where an anchor of its
    /// own can go, and a name for it.
    pub own: Option<(usize, String)>,
    /// An earlier heading has the same anchor on DEV.
    pub is_repeat: bool,
}

impl Anchors {
    pub fn new(tree: &Tree) -> Self {
        let (mut places, mut on_dev, mut uses) = (HashMap::new(), HashMap::new(), HashMap::new());
        for heading in tree.all(Form::Heading) {
            let id = custom_id(heading);
            let (start, end) = (
                heading.span().start,
                heading.children().last().map_or(heading.span().end, |last| last.span().end),
            );
            let text = spliced(
                heading.text(),
                id.clone().map(|(span, _)| (span.start - start..span.end - start, "")),
            );
            let (anchor, slug) = (anchor_on_dev(&text), github_anchor(&text));
            let earlier = *uses.entry(slug.clone()).and_modify(|uses| *uses += 1).or_insert(0);
            let slug = if earlier == 0 { slug } else { format!("{slug}-{earlier}") };
            let is_repeat = on_dev.contains_key(&anchor);
            // A formula, an angle bracket or code after a brace is yet to be mended, which changes DEV's anchor.
            let is_unsure =
                anchor.is_empty() || is_repeat || text.contains(['$', '<']) || text.contains("{`");
            let own = is_unsure.then(|| (id.as_ref().map_or(end, |(span, _)| span.start), slug.clone()));
            let place = Place { on_dev: anchor.clone(), own, is_repeat };
            for name in id.map(|(_, id)| id.to_lowercase()).into_iter().chain([slug]) {
                places.entry(name).or_insert_with(|| place.clone());
            }
            on_dev.entry(anchor).or_insert(Place { own: None, ..place });
        }
        on_dev.into_iter().for_each(|(name, place)| _ = places.entry(name).or_insert(place));
        for name in
            tree.html_tags().iter().flat_map(|tag| [tag.attribute("name"), tag.attribute("id")]).flatten()
        {
            places
                .insert(name.to_lowercase(), Place { on_dev: name.to_owned(), own: None, is_repeat: false });
        }
        Self { places }
    }

    /// `anchor` is as it stands in a link, after the `#`.
    pub fn find(&self, anchor: &str) -> Option<&Place> {
        self.places.get(&decoded(anchor).to_lowercase())
    }

    /// Whether `anchor` leads somewhere on DEV as it is.
    pub fn works_on_dev(&self, anchor: &str) -> bool {
        is_always_there(anchor)
            || self.find(anchor).is_some_and(|place| place.on_dev == decoded(anchor) && place.own.is_none())
    }
}

pub(crate) fn is_always_there(anchor: &str) -> bool {
    ALWAYS_THERE.contains(&anchor.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// The `{#id}` that ends `heading`, with the space before it.
pub(crate) fn custom_id<'t>(heading: Element<'t>) -> Option<(Range<usize>, &'t str)> {
    let last =
        heading.children().last().filter(|last| last.form() == Form::Text && last.text().ends_with('}'))?;
    let found = pattern!(r" *\{ ?#([\w.:-]+) ?\}$").captures(last.text())?;
    Some((last.span().start + found.get_match().start()..last.span().end, found.get(1)?.as_str()))
}

/// `heading` is markdown. Hugo makes the same anchors.
pub(crate) fn github_anchor(heading: &str) -> String {
    let words = plain_text(heading).trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&c| c.is_alphanumeric() || "-_\u{fe0f}".contains(c)).collect()
}

/// What a reader sees of `markdown`.
pub(crate) fn plain_text(markdown: &str) -> String {
    let words = Parser::new(markdown).filter_map(|event| match event {
        Event::Text(words) | Event::Code(words) => Some(words.into_string()),
        _ => None,
    });
    words.collect()
}

fn decoded(anchor: &str) -> String {
    percent_decode_str(anchor).decode_utf8_lossy().into_owned()
}
