//! The tags and attributes that Forem lets through. Any other tag goes, and its text stays.

use std::{collections::HashMap, sync::LazyLock};

use ammonia::Builder;

use super::LINE;
use crate::{Error, Result, text::pattern};

const TAGS: &str = "a abbr b blockquote br center cite code col colgroup dd del dl dt em figcaption h1 h2 h3 h4 h5 h6 \
    hr img kbd li mark ol p pre q rp rt ruby small source span strong sub sup table tbody td tfoot th thead time tr u \
    ul video svg circle ellipse g line path polygon polyline rect";
const ATTRIBUTES: &str = "alt colspan controls data-align data-lang height href id loop muted name poster rowspan span \
    src start title type value width cx cy d fill points r rx ry stroke stroke-width x1 x2 y1 y2";

/// The HTML parser's time grows with the square of the depth.
const MOST_OPEN_TAGS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) enum Allowed {
    /// What a writer may type.
    Writers,
    /// Also what Liquid tags become.
    Liquids,
}

pub(super) fn clean(html: &str, allowed: Allowed) -> Result<String> {
    static WRITERS: LazyLock<Builder> = LazyLock::new(for_writers);
    static LIQUIDS: LazyLock<Builder> = LazyLock::new(|| {
        let mut builder = for_writers();
        builder.add_tags(["details", "div", "summary"]).add_generic_attributes(["class", "data-tex"]);
        builder
    });
    if is_too_deep(html) {
        let message = format!("the article leaves more than {MOST_OPEN_TAGS} HTML tags open");
        return Err(Error::new(message).hint("Close them, or put them in a code block."));
    }
    let builder = match allowed {
        Allowed::Writers => &WRITERS,
        Allowed::Liquids => &LIQUIDS,
    };
    Ok(builder.clean(html).to_string())
}

/// `html` without its tags. `&`, `<` and `>` stay entities.
pub(super) fn text_of(html: &str) -> String {
    static NO_TAGS: LazyLock<Builder> = LazyLock::new(Builder::empty);
    match html.contains(['<', '&']) && !is_too_deep(html) {
        true => NO_TAGS.clean(html).to_string(),
        false => html.to_owned(),
    }
}

fn for_writers() -> Builder<'static> {
    let mut builder = Builder::empty();
    builder
        .add_tags(TAGS.split(' '))
        .tag_attributes(HashMap::new())
        .generic_attributes(ATTRIBUTES.split(' ').chain([LINE]).collect())
        .rm_clean_content_tags(["script", "style"])
        .link_rel(None)
        .attribute_filter(|_, _, value| Some(value.replace("{%", "").replace("%}", "").into()));
    builder
}

fn is_too_deep(html: &str) -> bool {
    let (mut open, mut depth) = (HashMap::<String, usize>::new(), 0);
    pattern!("</?([A-Za-z][A-Za-z0-9-]*)(?:[^<>]*/>)?").captures_iter(html).any(|found| {
        let (tag, name) = (found.get_match(), found[1].to_ascii_lowercase());
        let is_closed = tag.as_str().ends_with("/>") && open.get("svg").is_some_and(|&count| count > 0);
        // These hold nothing, or end where the next begins.
        if !is_closed
            && !["br", "col", "dd", "dt", "hr", "img", "li", "p", "source", "td", "th", "tr"]
                .contains(&&*name)
        {
            let count = open.entry(name).or_default();
            depth -= *count;
            *count = if tag.as_str().starts_with("</") { count.saturating_sub(1) } else { *count + 1 };
            depth += *count;
        }
        depth > MOST_OPEN_TAGS
    })
}
