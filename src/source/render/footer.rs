//! The project's footer, below each article that does not have it already.

use super::{
    mend::{FencedBlock, as_markdown},
    pass::Setting,
    rewriter::Rewriter,
};
use crate::{
    content::{Content, Form, Key, body_meaning, is_local, references, split_path},
    source::project::Project,
    text::{pattern, spliced},
};

pub(crate) fn append(setting @ Setting { project, source, .. }: &Setting, body: &mut Rewriter) {
    let Some((path, footer)) = project.config.footer.as_ref().zip(project.footer.as_ref()) else { return };
    let footer = filled_in(&with_paths_from(project, path, footer, &source.path), &source.typed);
    if !is_in(body.text, &footer) {
        let end = body.text.trim_ascii_end().len();
        let tree = setting.tree(body.text);
        // A fence that is never closed would take the footer in.
        let fence = tree
            .blocks()
            .last()
            .filter(|last| last.form() == Form::Fence)
            .map(|last| FencedBlock::new(body.text, last));
        let closing = fence
            .filter(|fence| fence.closing.is_none())
            .map(|fence| format!("\n{}", &body.text[fence.opening]));
        let gap = if end == 0 { String::new() } else { closing.unwrap_or_default() + "\n\n" };
        body.put(end..end, Ok(format!("{gap}{}", body_meaning(&footer))));
    }
}

/// However its lines are wrapped.
pub(crate) fn is_in(body: &str, footer: &str) -> bool {
    let words =
        |text: &str| text.split_whitespace().fold(String::from(" "), |words, word| words + word + " ");
    words(body).contains(&words(footer))
}

/// `footer`, which lies at `path`, with its own images and links as the article at `article` would name them.
fn with_paths_from(project: &Project, path: &str, footer: &str, article: &str) -> String {
    let local = references(footer, |found| is_local(found.address) && !found.address.starts_with('/'));
    let moved = local.into_iter().filter_map(|found| {
        let target = project.target_of(path, found.address)?;
        Some((found.span, project.relative_address(article, &target) + split_path(found.address).1))
    });
    spliced(footer, moved)
}

/// A line that needs the canonical URL is left out of an article that has none.
fn filled_in(footer: &str, content: &Content) -> String {
    let canonical = content.text(Key::CanonicalUrl);
    let lines =
        footer.split_inclusive('\n').filter(|line| canonical.is_some() || !line.contains("{canonical_url}"));
    let footer = String::from_iter(lines);
    let values =
        pattern!(r"\{title\}|\{canonical_url\}").find_iter(&footer).map(|found| match found.as_str() {
            "{title}" => (found.range(), as_markdown(content.title())),
            _ => (found.range(), canonical.unwrap_or_default().to_owned()),
        });
    spliced(&footer, values)
}
