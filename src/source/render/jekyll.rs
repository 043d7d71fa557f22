//! Jekyll's Liquid, which DEV would refuse or take for its own.

use std::{collections::HashSet, ops::Range};

use regex::{Captures, Regex};

use super::{
    highlight::{HIGHLIGHT, fenced},
    layer::ConversionKind,
    rewriter::{Rewriter, unsupported},
};
use crate::{
    Problem, Result,
    content::markdown,
    source::site::Page,
    text::{Closings, pattern, spliced},
};

/// Tags that need the site's data.
const TEMPLATE_TAGS: [&str; 7] = ["assign", "capture", "if", "unless", "for", "case", "set"];

/// Whether this pass converts the tag, or reports it or the block that it is a part of.
pub(crate) fn is_built_in(name: &str) -> bool {
    TEMPLATE_TAGS.contains(&name)
        || ["raw", "comment", "highlight", "post_url", "link", "gist", "else", "elsif", "when"]
            .contains(&name)
}

pub(crate) fn convert(page: &Page, body: &mut Rewriter) {
    let text = body.text;
    if !text.contains('{') {
        return;
    }
    let openings = pattern!(concat!(
        r"\{%|(?:\{\{-?\s*site\.(?:base)?url\s*-?\}\})+/?|\{\{",
        r"|\{:(?:[^{}\n]|\{\{[^{}\n]*\}\})*\}",
    ));
    let (mut closings, mut from) = (Closings::new(text), 0);
    while let Some(opening) = openings.find_at(text, from) {
        from = opening.start() + 1;
        let closing = match opening.as_str() {
            "{%" => closings.find(pattern!(r"%\}"), opening.end()),
            "{{" => closings.find(pattern!(r"\}\}"), opening.end()),
            _ => Some(opening.range()),
        };
        let Some(span) = closing.map(|closing| opening.start()..closing.end) else { continue };
        let typed = &text[span.clone()];
        if body.is_done(span.start) || (body.is_code(span.start) && !is_raw_tag(typed)) {
            continue;
        }
        from = span.end;
        let inside = typed.trim_matches(['{', '}']).trim_matches(['%', '-']).trim();
        let (name, argument) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        let end = end_tag(name).and_then(|tag| closings.find(tag, span.end));
        match name {
            "raw"
                if typed.starts_with("{%")
                    && let Some(end) = end =>
            {
                from = end.end;
                // DEV protects code by itself, and would print these tags in it.
                let mut protected = text[span.end..end.start].match_indices('{').map(|(at, _)| span.end + at);
                if protected.all(|at| body.is_code(at) || !text[at + 1..].starts_with(['{', '%'])) {
                    body.remove(span);
                    body.remove(end);
                }
            }
            // kramdown's attributes only style the site.
            _ if typed.starts_with("{:") => body.remove_attribute(span),
            _ if typed.starts_with("{{") => match output(page, inside, &text[span.end..]) {
                Ok(address) if address.is_empty() => {
                    body.put_as(ConversionKind::Attribute, span, Ok(address))
                }
                address => body.put(span, address),
            },
            "comment" if let Some(end) = end => body.remove(span.start..end.end),
            "highlight" if let Some(end) = end => {
                let code =
                    pattern!(r"\{%-?\s*(?:end)?raw\s*-?%\}").replace_all(&text[span.end..end.start], "");
                let language = argument.split_whitespace().next().unwrap_or_default();
                body.put_as(HIGHLIGHT, span.start..end.end, Ok(fenced(language, &code)));
            }
            "post_url" | "link" if !argument.contains("://") => body.put(span, link(page, argument.trim())),
            "gist" if !argument.contains("://") => {
                let gist = argument.split_whitespace().collect::<Vec<_>>().join(" file=");
                let tag = format!("{{% gist https://gist.github.com/{gist} %}}");
                body.put_as(ConversionKind::Construct(None), span, Ok(tag));
            }
            _ if TEMPLATE_TAGS.contains(&name) => {
                body.put(span, Err(unsupported(&format!("the site's `{name}` tag"))))
            }
            _ => {}
        }
    }
}

pub(crate) fn is_raw_tag(text: &str) -> bool {
    pattern!(r"^\s*\{%-?\s*(?:end)?raw\s*-?%\}\s*$").is_match(text)
}

/// `body` with `raw` tags around the Liquid in its new code, which Jekyll would run, and without those that an edit
/// has left nothing to protect. `before` is the body that was edited.
pub(crate) fn with_raw_tags(body: &str, before: &str) -> String {
    let old: HashSet<&str> = raw_blocks().find_iter(before).map(|block| block.as_str()).collect();
    let body = raw_blocks().replace_all(body, |block: &Captures| {
        let is_idle = !block[1].contains('{') && !old.contains(&block[0]);
        if is_idle { &block[1] } else { &block[0] }.to_owned()
    });
    let known: HashSet<&str> = exposed_liquid(before).map(|span| &before[span]).collect();
    let exposed = exposed_liquid(&body).filter(|span| !known.contains(&body[span.clone()]));
    spliced(&body, exposed.map(|span| (span.clone(), format!("{{% raw %}}{}{{% endraw %}}", &body[span]))))
}

/// A tag that has a line to itself comes with it.
fn raw_blocks() -> &'static Regex {
    pattern!(
        r"(?ms)(?:^\{%-?\s*raw\s*-?%\}\n|\{%-?\s*raw\s*-?%\})(.*?)(?:^\{%-?\s*endraw\s*-?%\}\n|\{%-?\s*endraw\s*-?%\})"
    )
}

/// In each piece of code outside `raw` tags, the span from its first Liquid to its last.
fn exposed_liquid(body: &str) -> impl Iterator<Item = Range<usize>> {
    let raw: Vec<_> = raw_blocks().find_iter(body).map(|found| found.range()).collect();
    markdown::code(body).into_iter().filter_map(move |code| {
        let liquid = pattern!(r"(?s)\{[{%](?:.*\})?").find(&body[code.clone()])?;
        let span = code.start + liquid.start()..code.start + liquid.end();
        let next = raw.get(raw.partition_point(|raw| raw.end <= span.start));
        next.is_none_or(|raw| raw.start >= span.end).then_some(span)
    })
}

/// The tag that ends the block `name`, if this pass converts such blocks.
fn end_tag(name: &str) -> Option<&'static Regex> {
    match name {
        "raw" => Some(pattern!(r"\{%-?\s*endraw\s*-?%\}")),
        "comment" => Some(pattern!(r"\{%-?\s*endcomment\s*-?%\}")),
        "highlight" => Some(pattern!(r"\{%-?\s*endhighlight\s*-?%\}")),
        _ => None,
    }
}

fn link(page: &Page, name: &str) -> Result<String, Problem> {
    let name = name.trim_matches(['"', '\'']);
    let is_page = [".md", ".markdown", ".html"].iter().any(|extension| name.ends_with(extension));
    let file = name.trim_start_matches('/');
    match !is_page && page.project.contained(file).is_ok_and(|file| file.is_file()) {
        true => Ok(page.base.join(file).into()),
        false => Ok(page.find(file)?.address.to_string()),
    }
}

/// `{{ expression }}`, if it makes an address. `rest` is the text that follows.
fn output(page: &Page, expression: &str, rest: &str) -> Result<String, Problem> {
    let filtered = pattern!(
        r#"^["']([^"']*)["'](?:\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.(?:base)?url))+$"#
    );
    if let Some(path) = filtered.captures(expression) {
        Ok(page.base.join(&path[1]).into())
    } else if !pattern!(r"^site\.(?:base)?url(?:\s*-?\}|$)").is_match(expression) {
        Err(unsupported(&format!("the value of `{expression}`")))
    } else if rest.starts_with("{%") {
        // `post_url` and `link` give a whole address.
        Ok(String::new())
    } else {
        let base = &page.base.0;
        let is_path_typed = rest.starts_with(&base.path()[1..]);
        Ok(if is_path_typed { format!("{}/", &base[..url::Position::BeforePath]) } else { base.to_string() })
    }
}
