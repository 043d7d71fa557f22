//! Front matter as people type it. DEV accepts an unquoted colon or `#` in a title and hashtags as tags,
//! which YAML rejects or cuts short, so those values are quoted before parsing. Lines keep their numbers.

use std::{borrow::Cow, collections::HashSet};

use crate::content::yaml;

/// The words that may be anchors or aliases.
type Anchors<'a> = HashSet<&'a str>;

pub(crate) fn quote_prose(block: &str) -> String {
    let lines: Vec<&str> = block.lines().collect();
    let mut quoted = String::with_capacity(block.len() + 8);
    let words = block.split([' ', '\t', '\n', ',', '[', ']', '{', '}']);
    let anchors: Anchors = words.filter(|word| word.starts_with(['&', '*'])).collect();
    let mut is_under_tags = false;
    for (index, line) in lines.iter().enumerate() {
        if line.starts_with(char::is_alphabetic) {
            is_under_tags = line.split(':').next().is_some_and(|key| key.trim().eq_ignore_ascii_case("tags"));
        }
        let is_text = |line: &&&str| !line.trim().is_empty();
        let next = if is_text(&line) { lines[index + 1..].iter().find(is_text) } else { None };
        let is_continued =
            next.is_some_and(|next| next.starts_with([' ', '\t', '-']) && !is_comment(next.trim()));
        let rewritten =
            listed_tag(line).filter(|_| is_under_tags).or_else(|| rewrite(line, is_continued, &anchors));
        quoted += &rewritten.map_or(Cow::Borrowed(*line), Cow::Owned);
        quoted.push('\n');
    }
    quoted
}

/// An item of a list of tags. YAML refuses a tab before it, and takes `- #rust` for a comment.
fn listed_tag(line: &str) -> Option<String> {
    let (indent, tag) = line.split_once("- ").filter(|(indent, _)| indent.trim().is_empty())?;
    let is_hashtag = tag.starts_with('#') && !is_comment(tag);
    let tag = if is_hashtag { yaml::quote(without_comment(tag)) } else { tag.to_owned() };
    Some(format!("{}- {tag}", " ".repeat(indent.chars().count())))
}

fn rewrite(line: &str, is_continued: bool, anchors: &Anchors) -> Option<String> {
    let (key, value) = line.split_once(':')?;
    let name = key.trim_end().to_ascii_lowercase();
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if !is_name {
        return None;
    }
    let value = value.trim();
    if name == "tags" && !is_continued && is_quoted_list(without_comment(value)) {
        return Some(format!("{key}: [{}]", without_comment(value)));
    }
    let literal = match name.as_str() {
        _ if is_continued || is_yaml(value, anchors) => None,
        name if is_prose(name) => Some(value),
        "organization" | "devto_author" if value.starts_with('@') => Some(without_comment(value)),
        "series" if !value.starts_with('[') => Some(without_comment(value)),
        "tags" if value.contains('#') && !value.contains(['"', '\'']) => {
            Some(without_comment(value).trim_start_matches('[').trim_end_matches(']'))
        }
        _ => None,
    };
    // Rebuilt either way, since people also leave out the space after the colon.
    Some(format!("{key}: {}", literal.map_or(Cow::Borrowed(value), |text| yaml::quote(text).into())))
}

/// Whether an unquoted value of `key` runs to the end of its line, through what looks like a comment.
pub(crate) fn is_prose(key: &str) -> bool {
    ["title", "description", "summary"].iter().any(|name| key.eq_ignore_ascii_case(name))
}

/// `"a", "b"`, without brackets.
fn is_quoted_list(value: &str) -> bool {
    let is_quoted = |item: &str| {
        ['"', '\''].iter().any(|&quote| item.matches(quote).count() == 2 && item.starts_with(quote))
    };
    value.contains(',') && value.split(',').map(str::trim).all(is_quoted)
}

/// Whether the value is plainly meant as YAML syntax, rather than as the text that it spells.
fn is_yaml(value: &str, anchors: &Anchors) -> bool {
    let bare = without_comment(value);
    match value.chars().next() {
        None => true,
        Some(quote @ ('"' | '\'')) => {
            let is_closed = value[1..].contains(quote);
            let mut ends = value.match_indices(" # ").map(|(comment, _)| comment).chain([value.len()]);
            !is_closed || ends.any(|end| value[..end].trim_end().ends_with(quote))
        }
        Some('|' | '>') => bare.len() <= 3,
        Some('*') => anchors.contains(&*format!("&{}", &bare[1..])),
        Some('&') => {
            value[1..].split_once(' ').is_some_and(|(name, _)| anchors.contains(&*format!("*{name}")))
        }
        _ => is_comment(value) || yaml::is_null(bare) || bare == "[]",
    }
}

/// `# note` is a comment; `#1` and `#rust` are text.
fn is_comment(text: &str) -> bool {
    text == "#" || text.starts_with("# ")
}

/// The comment that ends a line of front matter, with the space before it.
pub(crate) fn trailing_comment(line: &str) -> &str {
    &line[without_comment(line).len()..]
}

fn without_comment(value: &str) -> &str {
    value.find(" # ").map_or(value, |comment| value[..comment].trim_end())
}
