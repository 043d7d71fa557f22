//! Front matter keys that do not do what their writer meant.

use super::{Subject, findings::Findings, rules};
use crate::{Problem, content::Key, forem::AI_LEVELS, source::Source};

/// Names that DEV's API or other tools have for a field, without punctuation.
const SYNONYMS: [(&str, Key); 5] = [
    ("mainimage", Key::CoverImage),
    ("taglist", Key::Tags),
    ("canonical", Key::CanonicalUrl),
    ("publish", Key::Published),
    ("org", Key::Organization),
];
/// Words of their own that are one slip away from a key.
const NEIGHBOURS: [&str; 3] = ["publisher", "publishedon", "publishedin"];

pub(crate) fn check(Subject { file, .. }: &Subject, findings: &mut Findings) {
    let has = |name: &str| !matches!(file.source.document.entry(name), Ok(None));
    for entry in file
        .source
        .document
        .entries()
        .iter()
        .filter(|entry| !entry.value.is_empty() && !file.source.is_page())
    {
        if let Some(meant) = meant_by(&entry.key).filter(|meant| !has(meant)) {
            let message = format!("`{}` is not a key that byline reads", entry.key);
            let hint = format!("Write `{meant}` if that is what you mean.");
            findings.at_key(&entry.key, Problem::warning("misspelt-key", message, hint));
        }
    }
    for problem in file.source.allowed().filter_map(rules::unknown_rule) {
        findings.at_key(Source::ALLOW_KEY, problem);
    }
    // Forem also takes synonyms, which differ between its versions.
    if let Some(level) = file.content.text(Key::AiDisclosureLevel).filter(|level| !AI_LEVELS.contains(level))
    {
        let message = format!("DEV may not know the level `{level}`");
        let hint = format!("Write one of {}.", AI_LEVELS.join(", "));
        findings.in_field(Key::AiDisclosureLevel, Problem::warning("ai-disclosure", message, hint));
    }
}

/// The key that `typed` is probably a slip for.
fn meant_by(typed: &str) -> Option<&'static str> {
    let known = || Key::ALL.into_iter().map(Key::name).chain([Source::ALLOW_KEY]);
    if known().any(|name| name.eq_ignore_ascii_case(typed)) {
        return None;
    }
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let typed = letters(typed);
    if let Some((_, key)) = SYNONYMS.iter().find(|(synonym, _)| *synonym == typed) {
        return Some(key.name());
    }
    let is_near = |name: &&str| {
        name.len().abs_diff(typed.len()) <= 3 && strsim::osa_distance(&letters(name), &typed) <= 1
    };
    known().find(is_near).filter(|_| !NEIGHBOURS.contains(&&*typed))
}
