//! Front matter as Forem reads it: a series of text fixes, a split, then YAML.

use std::collections::HashMap;

use regex::Captures;

use super::pattern;
use super::yaml::{self, Yaml};

/// A body taken apart. The stored body is never changed by this.
pub(super) struct Document {
    /// Empty when the body has no front matter, or front matter that is not a mapping.
    pub front_matter: HashMap<String, Yaml>,
    /// The Markdown that is rendered.
    pub content: String,
}

impl Document {
    pub(crate) fn parse(body: &str) -> Result<Self, String> {
        pattern!(FRONT_MATTER = r"\A[ \t-\r]*---((?s).*?)---[ \t-\r]*\n");
        let text = quote_values(&quote_values(body, "title:"), "description:");
        let text = lower_case_published(&text).replace("\r\n", "\n");
        let text = escape_usernames(&split_hash_tags(&text));
        let Some(parts) = FRONT_MATTER.captures(&text) else {
            return Ok(Self { front_matter: HashMap::new(), content: text });
        };
        let front_matter = match yaml::load(&parts[1])? {
            Yaml::Map(entries) => entries,
            _ => HashMap::new(),
        };
        Ok(Self { front_matter, content: text[parts[0].len()..].into() })
    }

    pub(crate) fn has_front_matter(&self) -> bool {
        !self.front_matter.is_empty()
    }

    /// The value of a key, unless it is absent or blank.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.front_matter.get(key)?.presence()
    }

    pub(crate) fn published(&self) -> Option<bool> {
        match self.front_matter.get("published")? {
            Yaml::Bool(published) => Some(*published),
            Yaml::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// Whether a body has front matter with a title, which decides the editor that it opens in.
pub(super) fn has_title(body: &str) -> bool {
    Document::parse(body).is_ok_and(|document| document.text("title").is_some())
}

/// Quotes the rest of the line after each `word` between the first two `---`, wherever those stand.
fn quote_values(body: &str, word: &str) -> String {
    let mut pieces = body.splitn(3, "---");
    let (Some(before), Some(region), Some(after)) = (pieces.next(), pieces.next(), pieces.next()) else {
        return body.into();
    };
    let region: String = region.split_inclusive('\n').map(|line| quote_line(line, word)).collect();
    format!("{before}---{region}---{after}")
}

fn quote_line(line: &str, word: &str) -> String {
    let Some((start, rest)) = line.strip_suffix('\n').and_then(|line| line.split_once(word)) else {
        return line.into();
    };
    let rest = rest.strip_suffix('\r').unwrap_or(rest);
    let value = rest.strip_prefix(' ').unwrap_or(rest);
    if ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote)) {
        return line.into();
    }
    let escaped = value.replace("\\\"", "\"").replace('"', "\\\"");
    format!("{start}{word} \"{escaped}\"\n")
}

fn lower_case_published(text: &str) -> String {
    pattern!(BETWEEN_RULES = r"(?s)---.*?---");
    pattern!(PUBLISHED = r"(?im-u)^published: ");
    BETWEEN_RULES
        .replace_all(text, |region: &Captures| PUBLISHED.replace_all(&region[0], "published: ").into_owned())
        .into_owned()
}

fn split_hash_tags(text: &str) -> String {
    pattern!(TAGS_LINE = r"\ntags:.*");
    TAGS_LINE
        .replace_all(text, |line: &Captures| line[0].replace(" #", ",").replace('#', "").replace(":,", ": "))
        .into_owned()
}

fn escape_usernames(text: &str) -> String {
    pattern!(FENCE_OR_USERNAME = r"(?s)```.*?```|(@_[0-9A-Za-z_]+_)");
    if !text.contains("@_") {
        return text.into();
    }
    FENCE_OR_USERNAME
        .replace_all(text, |found: &Captures| match found.get(1) {
            Some(username) => username.as_str().replace('_', "\\_"),
            None => found[0].into(),
        })
        .into_owned()
}
