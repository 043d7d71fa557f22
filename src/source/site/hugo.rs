//! Hugo's shortcodes and attributes, as markdown and DEV's Liquid tags.

use super::{
    Page,
    rewriter::{Rewriter, fenced, unsupported},
};
use crate::{Problem, Result, text::pattern};

pub fn convert(page: &Page, body: &mut Rewriter) {
    let text = body.text;
    if !text.contains("{{") {
        return;
    }
    for found in pattern!(r"(?s)\{\{[<%]/\*.*?\*/[>%]\}\}|\{\{<.*?>\}\}|\{\{%.*?%\}\}").find_iter(text) {
        let (span, typed) = (found.range(), found.as_str());
        let (opening, inside, closing) = (&typed[..3], &typed[3..typed.len() - 3], &typed[typed.len() - 3..]);
        // The way to show a shortcode, in code too.
        if let Some(shown) = inside.strip_prefix("/*").and_then(|inside| inside.strip_suffix("*/")) {
            body.put(span, Ok(format!("{opening}{shown}{closing}")));
            continue;
        }
        if body.is_done(span.start) || body.is_code(span.start) {
            continue;
        }
        let shortcode = Shortcode::parse(inside);
        if shortcode.name == "highlight"
            && let Some(end) = pattern!(r"\{\{[<%]\s*/\s*highlight\s*[>%]\}\}").find_at(text, span.end)
        {
            let language = shortcode.argument("lang", 0).unwrap_or_default();
            let code = &text[span.end..end.start()];
            let is_inline = !code.contains(['\n', '`']);
            body.put(
                span.start..end.end(),
                Ok(if is_inline { format!("`{code}`") } else { fenced(language, code) }),
            );
        // A closing shortcode's opening has been reported.
        } else if !shortcode.name.starts_with('/') {
            body.put(span, shortcode.convert(page));
        }
    }
}

/// DEV knows neither a heading's `{#id}` nor a fence's `{linenos=true}`.
pub fn remove_attributes(body: &mut Rewriter) {
    let attributed =
        pattern!(r"(?m)^ *(#{1,6} .*?)( +\{[#.][\w .#-]+\}) *$|^ *((?:```|~~~)[`~]* ?[\w+#-]+)( *\{.*\}) *$");
    for found in attributed.captures_iter(body.text) {
        let mut groups = found.iter().skip(1).flatten();
        let (Some(owner), Some(attributes)) = (groups.next(), groups.next()) else { continue };
        if !owner.start().checked_sub(1).is_some_and(|before| body.is_code(before)) {
            body.remove(attributes.range());
        }
    }
}

struct Shortcode<'a> {
    name: &'a str,
    /// Each with its name, if it has one.
    arguments: Vec<(Option<&'a str>, &'a str)>,
}

impl<'a> Shortcode<'a> {
    fn parse(inside: &'a str) -> Self {
        let inside = inside.trim().trim_end_matches(" /");
        let (name, rest) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        let argument = pattern!(r#"(?:([a-zA-Z_-]+)\s*=\s*)?(?:"((?:[^"\\]|\\.)*)"|`([^`]*)`|(\S+))"#);
        let arguments = argument.captures_iter(rest).filter_map(|found| {
            Some((found.get(1).map(|name| name.as_str()), found.iter().skip(2).flatten().next()?.as_str()))
        });
        Self { name, arguments: arguments.collect() }
    }

    fn named(&self, name: &str) -> Option<&'a str> {
        self.arguments.iter().find(|(given, _)| *given == Some(name)).map(|(_, value)| *value)
    }

    fn argument(&self, name: &str, position: usize) -> Option<&'a str> {
        self.named(name).or_else(|| Some(self.arguments.get(position).filter(|(name, _)| name.is_none())?.1))
    }

    fn convert(&self, page: &Page) -> Result<String, Problem> {
        let needed = |name, position| {
            self.argument(name, position)
                .ok_or_else(|| unsupported(&format!("`{}` without its {name}", self.name)))
        };
        Ok(match self.name {
            "ref" | "relref" => {
                let target = needed("path", 0)?;
                match target.split_at(target.find('#').unwrap_or(target.len())) {
                    ("", anchor) => anchor.to_owned(),
                    (name, anchor) => format!("{}{anchor}", page.find(name)?.address),
                }
            }
            "figure" => self.figure(needed("src", 0)?),
            "youtube" | "vimeo" => format!("{{% {} {} %}}", self.name, needed("id", 0)?),
            "gist" => {
                let file = self.argument("file", 2).map(|file| format!(" file={file}")).unwrap_or_default();
                format!(
                    "{{% gist https://gist.github.com/{}/{}{file} %}}",
                    needed("user", 0)?,
                    needed("id", 1)?
                )
            }
            "tweet" | "twitter" | "x" => format!("{{% twitter {} %}}", needed("id", 1).or(needed("id", 0))?),
            name => return Err(unsupported(&format!("the Hugo shortcode `{name}`"))),
        })
    }

    fn figure(&self, source: &str) -> String {
        let text =
            |name| self.named(name).filter(|text| !text.is_empty()).map(|text| text.replace("\\\"", "\""));
        let caption = text("caption").or_else(|| text("title"));
        let alt = text("alt").or_else(|| caption.clone()).unwrap_or_default().replace(['[', ']'], "");
        let image = format!("![{alt}]({source})");
        let image = text("link").map_or(image.clone(), |link| format!("[{image}]({link})"));
        caption.map_or(image.clone(), |caption| format!("{image}\n<figcaption>{caption}</figcaption>"))
    }
}
