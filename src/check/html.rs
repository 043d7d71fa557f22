//! HTML that DEV removes, or ends elsewhere than CommonMark does.

use super::findings::Findings;
use crate::{
    Problem,
    content::{Form, Tree, is_local},
    text::pattern,
};

/// Without one of these, something is missing from the page. Others, such as `div`, only lose their styling.
const REMOVED: &str =
    "audio button canvas details embed form iframe input math object script select style svg textarea";

pub(crate) fn check(tree: &Tree, findings: &mut Findings) {
    for html in tree
        .all(Form::HtmlBlock)
        .filter(|html| !pattern!(r"(?i)^ *<(?:!--|pre|script|style|textarea)").is_match(html.text()))
    {
        if let Some(heading) = pattern!(r"(?m)^#+ ").find(html.text()) {
            let message = "your editor takes this heading for part of the HTML above it, and DEV may not";
            let at = html.span().start + heading.start();
            findings.in_block(
                tree,
                at..at + heading.len(),
                Problem::warning("layout", message, "Put a blank line above it."),
            );
        }
    }
    local_media(tree, findings);
    let mut done = 0;
    for tag in tree.html_tags().into_iter().filter(|tag| !["img", "td", "th"].iter().any(|name| tag.is(name)))
    {
        let problem = |what: String, hint| Problem::warning("html", format!("DEV removes {what}"), hint);
        if tag.span.start < done {
            continue;
        } else if REMOVED.split(' ').any(|name| tag.is(name)) {
            let hint = "Use an image or `{% embed URL %}`. To show it as code, put it between backticks.";
            findings.in_block(tree, tag.span.clone(), problem(format!("this `<{}>`", tag.name), hint));
            done = tag.whole().end;
        } else if let Some(name) = ["style", "align"].into_iter().find(|name| tag.attribute(name).is_some()) {
            let hint = "Only `<center>` moves text there, and nothing colours it.";
            findings.in_block(tree, tag.span.clone(), problem(format!("the `{name}` of this tag"), hint));
        }
    }
}

/// Only an image's `src` gets a public address.
fn local_media(tree: &Tree, findings: &mut Findings) {
    for tag in tree.html_tags() {
        let is_video = tag.is("video") || tag.is("source");
        let path = ["src", "poster"]
            .into_iter()
            .find_map(|name| tag.attribute(name).filter(|path| is_video && is_local(path)));
        let problem = match (path, tag.attribute("srcset")) {
            (Some(path), _) => {
                let hint =
                    "Give its https:// address, or put the video on a site that `{% embed URL %}` knows.";
                Problem::error(
                    "image",
                    format!("DEV could not load `{path}`, since byline publishes no video's files"),
                    hint,
                )
            }
            (None, Some(_)) => {
                Problem::warning("html", "DEV removes `srcset`", "Readers get the `src` of the `<img>`.")
            }
            (None, None) => continue,
        };
        findings.in_block(tree, tag.span.clone(), problem);
    }
}
