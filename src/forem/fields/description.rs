//! The description that Forem makes up when it is given none.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Whether `description` is the excerpt that Forem makes when it is given none: the start of the body's text.
/// The API does not say. One that has outlived its body counts as the writer's, so it is never overwritten unseen.
pub(crate) fn is_generated(description: &str, body: &str) -> bool {
    const OPENING_BYTES: usize = 4096;
    let opening = visible_letters(&body[..body.floor_char_boundary(OPENING_BYTES)]);
    if opening.is_empty() && description.starts_with("A post by ") {
        return true;
    }
    let described: String = description.chars().filter(|c| c.is_alphanumeric()).collect();
    if description.ends_with("...") { opening.starts_with(&described) } else { opening == described }
}

fn visible_letters(markdown: &str) -> String {
    let mut letters = String::new();
    let mut in_image = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Image { .. }) => in_image = true,
            Event::End(TagEnd::Image) => in_image = false,
            Event::Text(text) | Event::Code(text) if !in_image => {
                letters.extend(text.chars().filter(|c| c.is_alphanumeric()));
            }
            _ => {}
        }
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_told_from_a_description() {
        let body = "# Knots\n\n![rope](a.png) Start with a **bowline**, then learn the rest.";
        assert!(is_generated("Knots  Start with a bowline, then...", body));
        assert!(is_generated("Knots Start with a bowline, then learn the rest.", body));
        assert!(!is_generated("Knots", body));
        assert!(!is_generated("Everything about rope...", body));
        assert!(!is_generated(&format!("{}...", "A long teaser ".repeat(7)), body));
        assert!(!is_generated("A post by a sailor", body) && is_generated("A post by Ann", "![a](a.png)"));
    }
}
