//! Markdown to HTML, and what Forem learns about a body on the way.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream, html};

use super::liquid::{self, Problem};
use super::{Behaviour, pattern, store::Store};

#[derive(Default)]
pub(super) struct Rendered {
    pub html: String,
    pub plain_text: String,
    /// The names after an `@` outside code and links.
    pub mentions: BTreeSet<String>,
}

/// Renders a body without its front matter. The error is the message of a 422.
pub(super) fn render(content: &str, store: &Store) -> Result<Rendered, String> {
    pattern!(SCRIPT_INJECTION = r#"(?i-u)src=["'](data|&)|data:text/html[,;]"#);
    let prose = liquid::without_code(content);
    if SCRIPT_INJECTION.is_match(&prose) {
        return Err("Invalid markdown detected!".into());
    }
    match liquid::check(&prose, &store.dead_links) {
        Ok(()) if !store.has(Behaviour::Markdown) => {
            Ok(Rendered { html: content.replace('<', "&lt;"), ..markdown(content) })
        }
        Ok(()) => Ok(markdown(&with_tags_as_html(content))),
        Err(Problem::Syntax(_)) if !store.has(Behaviour::LiquidErrorPage) => Ok(markdown(content)),
        Err(Problem::Syntax(text)) => {
            Ok(Rendered { html: text.clone(), plain_text: text, ..Rendered::default() })
        }
        Err(Problem::Refused(message)) => Err(message),
    }
}

/// The two Liquid tags that stand for something that markdown lacks.
fn with_tags_as_html(content: &str) -> String {
    pattern!(DETAILS = r"(?s)\{% details (.*?) %\}(.*?)\{% enddetails %\}");
    pattern!(FORMULA = r"(?s)\{% katex (?:inline )?%\}(.*?)\{% endkatex %\}");
    let content = DETAILS.replace_all(content, "<details><summary>$1</summary>$2</details>");
    FORMULA.replace_all(&content, r#"<span class="katex-element">$1</span>"#).into_owned()
}

fn markdown(content: &str) -> Rendered {
    pattern!(MENTION = r"(?:^|[^0-9A-Za-z_])@([0-9A-Za-z_-]+)");
    let mut rendered = Rendered::default();
    let mut in_code_or_link = false;
    let parser = Parser::new_ext(content, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let events = TextMergeStream::new(parser).inspect(|event| match event {
        Event::Start(Tag::CodeBlock(_) | Tag::Link { .. }) => in_code_or_link = true,
        Event::End(TagEnd::CodeBlock | TagEnd::Link) => in_code_or_link = false,
        Event::Text(text) => {
            rendered.plain_text.push_str(text);
            if !in_code_or_link && text.contains('@') {
                rendered.mentions.extend(MENTION.captures_iter(text).map(|found| found[1].to_lowercase()));
            }
        }
        Event::Code(text) => rendered.plain_text.push_str(text),
        Event::SoftBreak
        | Event::HardBreak
        | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => {
            rendered.plain_text.push('\n');
        }
        _ => {}
    });
    html::push_html(&mut rendered.html, events);
    rendered
}
