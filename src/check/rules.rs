//! The rules' names, and which of them a user has silenced.

use std::collections::HashSet;

use crate::{
    Problem,
    source::{CheckConfig, Mend, Source},
};

pub(crate) const SILENCEABLE: &[&str] = &[
    "ai-disclosure",
    "anchor",
    "body-size",
    "canonical-url",
    "comment",
    "cover",
    "draft-address",
    "duplicate-canonical-url",
    "duplicate-title",
    "early",
    "formula",
    "hard-wrap",
    "heading",
    "html",
    "image",
    "image-address",
    "image-format",
    "layout",
    "leading-rule",
    "link",
    "liquid-argument",
    "liquid-disabled",
    "liquid-syntax",
    "liquid-unknown",
    "liquid-variable",
    "mentions",
    "misspelt-key",
    "placeholder",
    "published-at",
    "series",
    "site",
    "site-address",
    "tags",
    "title-characters",
    "title-length",
    "unsafe-markup",
    "wikilink",
];

/// These guard against losing text or a secret, or leave no article to check.
pub(crate) const UNSILENCEABLE: &[&str] =
    &["allow", "api-key", Problem::CONFLICT, "duplicate-id", "file", "front-matter", "title"];

/// The rules that the config and the file's own front matter silence.
pub(crate) fn silenced<'a>(file: &'a Source, config: &'a CheckConfig) -> HashSet<&'a str> {
    let named = config.allow.iter().map(String::as_str).chain(file.allowed());
    named.filter(|rule| !UNSILENCEABLE.contains(rule)).collect()
}

/// A warning if silencing `name` has no effect.
pub(crate) fn unknown_rule(name: &str) -> Option<Problem> {
    if UNSILENCEABLE.contains(&name) {
        let message = format!("the rule `{name}` cannot be silenced");
        return Some(Problem::warning("allow", message, "Remove it from the list."));
    }
    let rules = SILENCEABLE.iter().copied().chain(Mend::ALL.map(Mend::rule));
    let nearest = rules.min_by_key(|rule| strsim::damerau_levenshtein(rule, name))?;
    (nearest != name).then(|| {
        Problem::warning(
            "allow",
            format!("there is no rule `{name}`"),
            format!("The nearest is `{nearest}`."),
        )
    })
}
