//! Liquid, which Forem runs on the sanitized HTML. What is shown from elsewhere becomes a card that names it.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{super::liquid_tags::TagKind, escaped, sanitizer::text_of};
use crate::text::pattern;

/// Liquid's own limit.
const DEEPEST: usize = 100;

struct OpenBlock<'t> {
    name: &'t str,
    argument: &'t str,
    /// Where its content starts in the output.
    start: usize,
}

#[derive(Default)]
struct Output<'t> {
    html: String,
    open: Vec<OpenBlock<'t>>,
    error: Option<String>,
}

/// Returns the page, and the first error. Markup that is at fault stays as text, so that the writer can find it.
pub(super) fn run(mut rest: &str, kind_of: &dyn Fn(&str) -> Option<TagKind>) -> (String, Option<String>) {
    let mut output = Output::default();
    while let Some(opening) = pattern!(r"\{[%{]").find(rest) {
        output.html += &rest[..opening.start()];
        rest = &rest[opening.start()..];
        let length = match opening.as_str() {
            "{{" => output.variable(rest),
            _ => output.tag(rest, kind_of),
        };
        rest = &rest[length..];
    }
    output.html += rest;
    if let Some(block) = output.open.last() {
        output.fail("", format!("'{}' tag was never closed", block.name));
    }
    (output.html, output.error)
}

/// Each step returns how many bytes it has read.
impl<'t> Output<'t> {
    /// A variable is shown as it was typed.
    fn variable(&mut self, text: &str) -> usize {
        let unclosed =
            |shown| format!(r"Variable '{shown}' was not properly terminated with regexp: /\}}\}}/");
        match text.find('}') {
            Some(brace) if text[brace..].starts_with("}}") => self.keep(&text[..brace + 2]),
            Some(brace) => self.fail(&text[..=brace], unclosed(&text[..=brace])),
            None => self.fail(text, unclosed("{{")),
        }
    }

    fn tag(&mut self, text: &'t str, kind_of: &dyn Fn(&str) -> Option<TagKind>) -> usize {
        let Some((inside, after)) = text[2..].split_once("%}") else {
            return self.fail(text, r"Tag '{%' was not properly terminated with regexp: /\%\}/".to_owned());
        };
        let (whole, inside) = (&text[..text.len() - after.len()], inside.trim_matches('-').trim());
        let word = inside.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let (name, argument) = inside.split_at(if inside.starts_with('#') { 1 } else { word });
        let argument = argument.trim();
        if let Some(block) = self.open.pop_if(|block| name.strip_prefix("end") == Some(block.name)) {
            self.close(&block);
            return whole.len();
        }
        match (name, kind_of(name)) {
            ("raw", _) => {
                let Some(end) = pattern!(r"\{%\s*endraw\s*-?%\}").find(after) else {
                    return self.fail(text, "'raw' tag was never closed".to_owned());
                };
                self.keep(&after[..end.start()]);
                return whole.len() + end.end();
            }
            ("#", _) => {}
            (_, Some(TagKind::Block)) if self.open.len() == DEEPEST => {
                _ = self.fail(whole, "Nesting too deep".into())
            }
            (_, Some(TagKind::Block)) => self.open.push(OpenBlock { name, argument, start: self.html.len() }),
            (_, Some(TagKind::Embed | TagKind::Inline)) => self.html += &embed(name, argument),
            // DEV refuses to save it, so there is no page to imitate.
            (_, Some(TagKind::Disabled)) => _ = self.keep(whole),
            (_, None) => {
                let message = match self.open.last().filter(|_| name.starts_with("end")) {
                    Some(OpenBlock { name: open, .. }) => {
                        format!("'{name}' is not a valid delimiter for {open} tags. use end{open}")
                    }
                    None => format!("Unknown tag '{name}'"),
                };
                self.fail(whole, message);
            }
        }
        whole.len()
    }

    fn close(&mut self, &OpenBlock { name, argument, start }: &OpenBlock) {
        let is_details = |name: &str| matches!(name, "details" | "spoiler" | "collapsible");
        let content = self.html.split_off(start);
        self.html += &match name {
            // The outer block's sanitizer takes the tags of the inner one.
            _ if is_details(name) && self.open.iter().any(|outer| is_details(outer.name)) => {
                format!("{argument}{content}")
            }
            _ if is_details(name) => format!("<details><summary>{argument}</summary>{content}</details>"),
            "katex" => formula(&plain_text(&content), argument.contains("inline")),
            "cta" => format!(
                "<a class=\"cta\" href=\"{}\">{}</a>",
                escaped(&plain_text(argument)),
                text_of(&content).trim()
            ),
            _ => format!("<div class=\"card\">{content}</div>"),
        };
    }

    fn keep(&mut self, text: &str) -> usize {
        self.html += text;
        text.len()
    }

    fn fail(&mut self, text: &str, message: String) -> usize {
        self.error.get_or_insert_with(|| format!("Liquid syntax error: {}", plain_text(&message)));
        self.keep(text)
    }
}

fn embed(name: &str, argument: &str) -> String {
    let shown = plain_text(argument);
    let address = shown.split(' ').next().filter(|address| address.starts_with("http"));
    let card = maud::html! { div .embed { b { (name) } " " a href=[address] { (shown) } } };
    card.into_string()
}

/// The encoding keeps the second pass of markdown out of the TeX.
fn formula(tex: &str, is_inline: bool) -> String {
    match (utf8_percent_encode(tex.trim(), NON_ALPHANUMERIC), if is_inline { "span" } else { "div" }) {
        _ if tex.trim().is_empty() => String::new(),
        (tex, tag) => format!("<{tag} class=\"formula\" data-tex=\"{tex}\"></{tag}>"),
    }
}

/// The sanitizer writes no other entities than these.
fn plain_text(html: &str) -> String {
    text_of(html).replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", " ").replace("&amp;", "&")
}
