//! The anchor that Forem gives a heading.

use pulldown_cmark::{Event, Options, Parser};

use crate::text::pattern;

/// `heading` is markdown, with its `#` marks or its underline.
pub(crate) fn anchor_on_dev(heading: &str) -> String {
    let entities = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let (mut text, mut is_alt) = (String::new(), false);
    for event in Parser::new_ext(heading, Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(pulldown_cmark::Tag::Image { .. }) => is_alt = true,
            Event::End(pulldown_cmark::TagEnd::Image) => is_alt = false,
            Event::Text(words) if !is_alt => text += &entities(&words),
            Event::Code(code) if !is_alt => text += &format!("{{% raw %}}{}{{% endraw %}}", entities(&code)),
            _ => {}
        }
    }
    anchor_of_text(text)
}

/// `text` is the heading's HTML without its tags.
pub(super) fn anchor_of_text(mut text: String) -> String {
    if !text.is_ascii() {
        let emoji =
            pattern!(r"\p{Emoji}\x{FE0F}\x{20E3}?|[\p{Emoji_Presentation}\p{Emoji_Modifier}\x{200D}]");
        text = emoji.replace_all(&text, "").into_owned();
    }
    let mut text = text.trim_ascii().to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "");
    if !text.is_ascii() {
        text = pattern!(r"\p{P}").replace_all(&text, "").into_owned();
    }
    pattern!(r"(?-u:\s)+").replace_all(&text, "-").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_are_those_that_forem_makes() {
        for (heading, anchor) in [
            ("## Set-up for a two-master", "setup-for-a-twomaster"),
            ("## Part 1 - Rope", "part-1-rope"),
            ("## Q & A", "q-amp-a"),
            ("## Cost = $5 + tax | tip ~ ^", "cost-5-tax-tip-"),
            ("## The `hoist()` call", "the-raw-hoist-endraw-call"),
            ("## `hoist`", "-raw-hoist-endraw-"),
            ("## See [the chart](https://a.example)", "see-the-chart"),
            ("## 🚀 Launch ⚠️ day", "launch-day"),
            ("Café’s Über\n---", "cafés-über"),
        ] {
            assert_eq!(anchor_on_dev(heading), anchor);
        }
    }
}
