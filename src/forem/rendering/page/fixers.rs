//! What Forem rewrites in a body before it reads it as markdown. Most of it reaches into code. No line is added or lost.

use regex::Captures;

use super::super::shields::newest_shields;
use crate::{
    content::markdown::covers,
    text::{pattern, spliced},
};

pub(super) fn apply(body: &str) -> String {
    let fixers = [quote_title, split_tags, code_tags_to_fences, deep_links_to_html, escape_in_prose];
    let body = fixers.into_iter().fold(body.to_owned(), |body, fix| fix(&body));
    pattern!(r"(?i-u)!\[Image Description\]").replace_all(&body, "![ ]").into_owned()
}

/// Forem takes whatever stands between the first two runs of three dashes for front matter.
fn quote_title(body: &str) -> String {
    let [before, between, after] = body.splitn(3, "---").collect::<Vec<_>>()[..] else {
        return body.to_owned();
    };
    let quote = |field: &Captures| match pattern!(r#"^(?:".*"|'.*')$"#).is_match(&field[2]) {
        true => field[0].to_owned(),
        false => format!("{}: \"{}\"\n", &field[1], field[2].replace('"', "\\\"")),
    };
    [before, &pattern!(r"(title|description): ?(.*)\n").replace_all(between, quote), after].join("---")
}

fn split_tags(body: &str) -> String {
    let split = |line: &Captures| line[0].replace(" #", ",").replace('#', "").replace(":,", ": ");
    pattern!(r"\ntags:.*\n").replace_all(body, split).into_owned()
}

fn code_tags_to_fences(body: &str) -> String {
    match body.lines().any(|line| line == "<code>") && !body.contains("<pre>") {
        true => pattern!(r"(?m)^</?code>$").replace_all(body, "```").into_owned(),
        false => body.to_owned(),
    }
}

fn deep_links_to_html(body: &str) -> String {
    let to_html = |line: &Captures| {
        pattern!(r"\[([^\]]*)\]\(([^)]*)\)").replace_all(&line[0], r#"<a href="$2">$1</a>"#).into_owned()
    };
    pattern!(r"(?m)^(?: {16,}|\t{4,})[-*+ 0-9.]* .*$").replace_all(body, to_html).into_owned()
}

/// A pipe after a backslash then ends no cell, and the underscores of `@_name_` are no emphasis.
fn escape_in_prose(body: &str) -> String {
    let code = newest_shields(body);
    let found =
        pattern!(r"\\\||@_[A-Za-z0-9_]+_").find_iter(body).filter(|found| !covers(&code, found.start()));
    spliced(
        body,
        found.map(|found| (found.range(), found.as_str().replace("\\|", "&#124;").replace('_', "\\_"))),
    )
}
