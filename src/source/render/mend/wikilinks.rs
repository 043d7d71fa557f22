//! Obsidian's `[[Note|text]]` and `![[image.png]]`, as markdown's links and images.

use regex::Captures;

use super::{Mend, found::Mends};
use crate::{
    content::markdown,
    source::{
        anchors::github_anchor,
        paths::is_image_file,
        render::{layer::ConversionKind, pass::Setting},
    },
    text::pattern,
};

/// Each wikilink outside code. `a[[0]]` is none.
pub(crate) fn wikilinks<'t>(text: &'t str, code: &[std::ops::Range<usize>]) -> Vec<Captures<'t>> {
    if !text.contains("[[") {
        return Vec::new();
    }
    let link = pattern!(
        r"(?<image>!)?\[\[(?<name>[^\[\]|#\n\\]*)(?:#(?<heading>[^\[\]|\n\\]*))?(?:\\?\|(?<text>[^\[\]\n]*))?\]\]"
    );
    let is_meant = |found: &Captures| {
        let span = found.get_match().range();
        !markdown::covers(code, span.start)
            && !text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric() || "_])\\".contains(c))
            && !text[span.end..].starts_with('(')
    };
    link.captures_iter(text).filter(is_meant).collect()
}

pub(crate) fn convert(mends: &mut Mends) {
    for found in wikilinks(mends.text, &mends.code) {
        if let Some(markdown) = as_link(mends.setting, &found) {
            mends.put_as(
                Mend::Wikilink,
                ConversionKind::Notation(relabelled),
                found.get_match().range(),
                markdown,
            );
        }
    }
}

/// `None` unless the target exists.
fn as_link(Setting { project, source, .. }: &Setting, found: &Captures) -> Option<String> {
    let part = |name| found.name(name).map(|part| part.as_str().trim()).filter(|part| !part.is_empty());
    let file = match part("name") {
        Some(name) => Some(project.file_named(&source.path, name)?),
        None => None,
    };
    let address =
        file.map(|file| project.relative_address(&source.path, &project.repo_path(file))).unwrap_or_default();
    if part("image").is_some() {
        let is_size = |text: &&str| pattern!(r"^\d+(x\d+)?$").is_match(text);
        let name = part("name")?.rsplit('/').next()?;
        let alt = part("text").filter(|text| !is_size(text)).unwrap_or(name.rsplit_once('.')?.0);
        return is_image_file(name).then(|| format!("![{alt}]({address})"));
    }
    let heading = part("heading").filter(|heading| !heading.starts_with('^'));
    let anchor = heading.map(|heading| format!("#{}", github_anchor(heading))).unwrap_or_default();
    let names: Vec<_> = part("name").into_iter().chain(heading).collect();
    let text = part("text").map_or(names.join(" > "), str::to_owned);
    (!names.is_empty()).then(|| format!("[{text}]({address}{anchor})"))
}

fn relabelled(typed: &str, edited: &str) -> Option<(usize, String)> {
    let found = pattern!(r"^!?\[([^\[\]\n]*)\]\([^)\n]*\)").captures(edited)?;
    let target = typed.trim_end_matches(']').split('|').next()?;
    Some((found[0].len(), format!("{target}|{}]]", &found[1])))
}
