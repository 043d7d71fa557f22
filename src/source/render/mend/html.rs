//! HTML that DEV's sanitizer would strip, in the forms that it keeps.

use std::ops::Range;

use super::{Mend, found::Mends};
use crate::{
    content::{Form, HtmlTag},
    source::render::layer::ConversionKind,
    text::{line_start, pattern},
};

const KEPT_INSTEAD: [(&str, &str); 5] =
    [("i", "em"), ("s", "del"), ("strike", "del"), ("ins", "u"), ("tt", "code")];

const WRAPPERS: [&str; 6] = ["div", "p", "center", "figure", "section", "blockquote"];

pub(crate) fn replace_tags(mends: &mut Mends) {
    let (tags, text) = (mends.tree.html_tags(), mends.text);
    let markdown: Vec<_> = mends
        .tree
        .blocks()
        .filter(|block| block.form() != Form::HtmlBlock)
        .map(|block| block.span().start)
        .collect();
    let holds_markdown = |tag: &HtmlTag| {
        markdown
            .get(markdown.partition_point(|&at| at <= tag.span.start))
            .is_some_and(|&at| at < tag.whole().end)
    };
    let (mut details_end, mut foreign_end) = (0, 0);
    for (nth, tag) in tags.iter().enumerate() {
        let (span, name) = (tag.span.clone(), tag.name.to_lowercase());
        let renamed = KEPT_INSTEAD.iter().find(|(stripped, _)| *stripped == name);
        match (&*name, &tag.closing) {
            _ if span.start < foreign_end => {}
            ("iframe" | "script", Some(_))
                if let Some(address) = tag.attribute("src").and_then(|src| embedded(&name, src)) =>
            {
                mends.put_as(
                    Mend::Html,
                    ConversionKind::Construct(None),
                    tag.whole(),
                    format!("{{% embed {address} %}}"),
                );
            }
            ("svg" | "math" | "script" | "style" | "pre", Some(closing)) => foreign_end = closing.end,
            // DEV strips a `details` block inside another, however it is written.
            ("details", Some(closing)) if span.start >= details_end => {
                details_end = closing.end;
                let summary = tags
                    .get(nth + 1)
                    .filter(|next| next.is("summary") && text[span.end..next.span.start].trim().is_empty());
                mends.put_all(Mend::Details, details(text, &span, summary, closing));
            }
            (_, Some(closing)) if let Some((_, kept)) = renamed.filter(|_| span.end < closing.start) => {
                mends.put_all(
                    Mend::Html,
                    [(span, format!("<{kept}>")), (closing.clone(), format!("</{kept}>"))],
                );
            }
            // Between these tags DEV reads no markdown, unless a space stands before them.
            (_, Some(closing)) if holds_markdown(tag) && WRAPPERS.contains(&&*name) => {
                let with_space = |span: &Range<usize>, centred: &str| {
                    let space = if line_start(text, span.start) == span.start { " " } else { "" };
                    (
                        span.clone(),
                        [space, if is_centred(tag) { centred } else { &text[span.clone()] }].concat(),
                    )
                };
                let changes = [with_space(&span, "<center>"), with_space(closing, "</center>")];
                if changes[0].1 != text[span] {
                    mends.put_all(Mend::Html, changes);
                }
            }
            (_, Some(closing)) if is_centred(tag) => {
                let is_heading = name.starts_with('h');
                let [opening, end] =
                    if is_heading { [format!("<{name}>"), format!("</{name}>")] } else { Default::default() };
                mends.put_all(
                    Mend::Html,
                    [(span, format!("<center>{opening}")), (closing.clone(), format!("{end}</center>"))],
                );
            }
            (_, None) if is_placeholder(text, tag) => {
                mends.put_all(
                    Mend::Character,
                    [(span.start..span.start + 1, "&lt;".into()), (span.end - 1..span.end, "&gt;".into())],
                );
            }
            _ => {}
        }
    }
}

fn is_centred(tag: &HtmlTag) -> bool {
    let is_block = ["p", "div", "h1", "h2", "h3", "h4", "h5", "h6"].iter().any(|name| tag.is(name));
    let by_style =
        || tag.attribute("style").is_some_and(|style| style.replace(' ', "").contains("text-align:center"));
    is_block
        && (tag.attribute("align").is_some_and(|align| align.eq_ignore_ascii_case("center")) || by_style())
}

/// As in `<name>`, `List<Object>` or "the <title> tag": it is never closed, and is no element, or is used as none is.
fn is_placeholder(text: &str, tag: &HtmlTag) -> bool {
    let is_any = |names: &str| names.split(' ').any(|name| tag.is(name));
    let (before, is_bare) = (&text[..tag.span.start], tag.span.len() == tag.name.len() + 2);
    let is_capitalized = tag.name.starts_with(char::is_uppercase);
    if tag.is_self_closing() {
        return is_capitalized && !tag.is_element();
    }
    let is_parameter = is_bare && before.ends_with(char::is_alphanumeric);
    let is_named =
        is_bare && before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_alphabetic));
    let needs_no_end = is_any("br hr img wbr p li td tr th dd dt col") && !(is_parameter && tag.name == "P");
    !tag.is_element() || (!needs_no_end && (is_capitalized || is_parameter || is_named))
}

/// The address of the page that a frame or a script shows.
fn embedded(element: &str, source: &str) -> Option<String> {
    let source = source.replace("&amp;", "&");
    let address = if source.starts_with("//") { format!("https:{source}") } else { source };
    if element == "script" {
        return Some(pattern!(r"^(https://gist\.github\.com/[\w/-]+)\.js").captures(&address)?[1].to_owned());
    }
    // DEV refuses an article whose embed it cannot resolve, so only the players that it knows are offered.
    let players = [
        (
            pattern!(r"^https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]{11})\b.*"),
            "https://www.youtube.com/watch?v=$1",
        ),
        (pattern!(r"^https?://player\.vimeo\.com/video/(\d+).*"), "https://vimeo.com/$1"),
        (
            pattern!(r"^https?://codepen\.io/([\w-]+)/embed/(?:preview/)?(\w+).*"),
            "https://codepen.io/$1/pen/$2",
        ),
        (pattern!(r"^https://open\.spotify\.com/embed/(\w+/\w+).*"), "https://open.spotify.com/$1"),
    ];
    let known = players.iter().find(|(player, _)| player.is_match(&address));
    let address =
        known.map_or(address.clone(), |(player, page)| player.replace(&address, *page).into_owned());
    pattern!(r"^https?://[^\s{}<>]+$").is_match(&address).then_some(address)
}

fn details(
    text: &str,
    opening: &Range<usize>,
    summary: Option<&HtmlTag>,
    closing: &Range<usize>,
) -> Vec<(Range<usize>, String)> {
    let lead = &text[line_start(text, opening.start)..opening.start];
    let prefix: String =
        lead.chars().take_while(|c| !c.is_alphabetic()).map(|c| if c == '>' { c } else { ' ' }).collect();
    // A blank line on each side keeps the tags out of the blocks between them.
    let gap = format!("\n{}\n{prefix}", prefix.trim_end());
    let is_room = |c: char| c.is_whitespace() || (c == '>' && prefix.contains('>'));
    let room_after = |at: usize| text[at..].len() - text[at..].trim_start_matches(is_room).len();
    let with_gap = |span: Range<usize>, tag: &str| match text[span.end..span.end + room_after(span.end)]
        .matches('\n')
        .count()
    {
        2.. => (span, tag.to_owned()),
        _ => (span.start..span.end + room_after(span.end), format!("{tag}{gap}")),
    };

    let mut changes = Vec::new();
    match summary
        .and_then(|summary| Some((summary.span.end, summary.closing.clone()?)))
        .filter(|(_, end)| end.end <= closing.start)
    {
        Some((start, end)) if !text[start..end.start].trim().is_empty() => {
            let title = start + room_after(start)..start + text[start..end.start].trim_end().len();
            changes.push((opening.start..title.start, "{% details ".to_owned()));
            for found in pattern!(r"`([^`\n]+)`|\s*\n\s*|%\}").captures_iter(&text[title.clone()]) {
                let span = title.start + found.get_match().start()..title.start + found.get_match().end();
                let other = if found[0].starts_with('%') { "% }" } else { " " };
                changes.push((
                    span,
                    found.get(1).map_or(other.to_owned(), |code| format!("<code>{}</code>", code.as_str())),
                ));
            }
            changes.push(with_gap(title.end..end.end, " %}"));
        }
        empty => changes.push(with_gap(
            opening.start..empty.map_or(opening.end, |(_, end)| end.end),
            "{% details Details %}",
        )),
    }
    let content_start = changes.last().map_or(0, |(span, _)| span.end);
    let content_end = content_start.max(text[..closing.start].trim_end().len());
    let is_apart =
        text[content_end..closing.start].matches('\n').count() >= 2 || content_end == content_start;
    let (start, gap) = if is_apart { (closing.start, "") } else { (content_end, &*gap) };
    let end_tag = format!("{gap}{{% enddetails %}}");
    let is_last = text[closing.end..].trim().is_empty() || !prefix.is_empty();
    changes.push(if is_last {
        (start..closing.end, end_tag)
    } else {
        with_gap(start..closing.end, &end_tag)
    });
    changes
}
