//! The description that Forem makes up when it is given none.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Whether `description` is the excerpt that Forem makes when it is given none. The API does not say, so
/// this is a judgement, and nothing is ever overwritten on the strength of it alone.
pub fn is_generated(description: &str, body: &str) -> bool {
    const EXCERPT_LENGTHS: std::ops::RangeInclusive<usize> = 80..=104;
    const OPENING_BYTES: usize = 4096;

    if description.starts_with("A post by ") {
        return true;
    }
    let is_cut = description.ends_with("...");
    // An excerpt outlives the body that it was cut from.
    if is_cut && EXCERPT_LENGTHS.contains(&description.chars().count()) {
        return true;
    }
    let described: String = description.chars().filter(|c| c.is_alphanumeric()).collect();
    let opening = visible_letters(&body[..body.floor_char_boundary(OPENING_BYTES)]);
    if is_cut { opening.starts_with(&described) } else { opening == described }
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
    }
}
