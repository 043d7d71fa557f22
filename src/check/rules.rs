//! The rules' names, and which of them a user has silenced.

use std::collections::HashSet;

use crate::{
    Problem,
    content::Node,
    source::{CheckConfig, Source},
};

/// The front matter key that silences rules for one file.
pub const ALLOW_KEY: &str = "byline_allow";

pub const SILENCEABLE: &[&str] = &[
    "ai-disclosure",
    "body-size",
    "canonical-url",
    "cover",
    "draft-address",
    "duplicate-canonical-url",
    "duplicate-title",
    "hard-wrap",
    "image",
    "image-address",
    "leading-rule",
    "link",
    "liquid-argument",
    "liquid-disabled",
    "liquid-syntax",
    "liquid-unknown",
    "liquid-variable",
    "mentions",
    "misspelt-key",
    "published-at",
    "site",
    "tags",
    "title-characters",
    "title-length",
    "unsafe-markup",
];

/// These guard against losing text or a secret, or leave no article to check.
pub const UNSILENCEABLE: &[&str] =
    &["allow", "api-key", Problem::CONFLICT, "duplicate-id", "file", "front-matter", "title"];

/// The rules that the config and the file's own front matter silence.
pub fn silenced<'a>(file: &'a Source, config: &'a CheckConfig) -> HashSet<&'a str> {
    let named = config.allow.iter().map(String::as_str).chain(named_in(file));
    named.filter(|rule| !UNSILENCEABLE.contains(rule)).collect()
}

/// The names under [`ALLOW_KEY`], as a list or with commas between them.
pub fn named_in(file: &Source) -> impl Iterator<Item = &str> {
    let entries = file.document.entries().iter().filter(|entry| entry.key.eq_ignore_ascii_case(ALLOW_KEY));
    let items = entries.flat_map(|entry| match &entry.value {
        Node::List(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    });
    let texts = items.filter(|item| !item.is_empty()).filter_map(Node::text);
    texts.flat_map(|text| text.split([',', ' '])).filter(|name| !name.is_empty())
}

/// A warning if silencing `name` has no effect.
pub fn unknown_rule(name: &str) -> Option<Problem> {
    if UNSILENCEABLE.contains(&name) {
        let message = format!("the rule `{name}` cannot be silenced");
        return Some(Problem::warning("allow", message, "Remove it from the list."));
    }
    let nearest = SILENCEABLE.iter().min_by_key(|rule| strsim::damerau_levenshtein(rule, name))?;
    (*nearest != name).then(|| {
        Problem::warning(
            "allow",
            format!("there is no rule `{name}`"),
            format!("The nearest is `{nearest}`."),
        )
    })
}
