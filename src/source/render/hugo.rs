//! Hugo's shortcodes and attributes, as markdown and DEV's Liquid tags.

use super::{
    highlight::{HIGHLIGHT, fenced},
    layer::ConversionKind,
    rewriter::{Rewriter, unsupported},
    shortcode::Shortcode,
};
use crate::{
    Problem, Result,
    source::site::Page,
    text::{Closings, pattern},
};

pub(crate) const BUILT_IN: [&str; 10] =
    ["ref", "relref", "figure", "highlight", "youtube", "vimeo", "gist", "tweet", "twitter", "x"];

pub(crate) fn convert(page: &Page, body: &mut Rewriter) {
    let text = body.text;
    if !text.contains("{{") {
        return;
    }
    let (mut closings, mut from) = (Closings::new(text), 0);
    while let Some(found) = pattern!(r"\{\{[<%]").find_at(text, from) {
        from = found.end();
        let is_escaped = text[from..].starts_with("/*");
        let escaped = is_escaped.then(|| closings.find(pattern!(r"\*/[>%]\}\}"), from + 2)).flatten();
        let plain = if found.as_str() == "{{<" { pattern!(r">\}\}") } else { pattern!(r"%\}\}") };
        let Some(end) = escaped.or_else(|| closings.find(plain, from)) else { continue };
        from = end.end;
        let (span, typed) = (found.start()..from, &text[found.start()..from]);
        let (opening, inside, closing) = (&typed[..3], &typed[3..typed.len() - 3], &typed[typed.len() - 3..]);
        // The way to show a shortcode, in code too.
        if let Some(shown) = inside.strip_prefix("/*").and_then(|inside| inside.strip_suffix("*/")) {
            body.put(span, Ok(format!("{opening}{shown}{closing}")));
            continue;
        }
        if body.is_done(span.start) || body.is_code(span.start) {
            continue;
        }
        let shortcode = Shortcode::parse(typed);
        if shortcode.name == "highlight"
            && let Some(end) = closings.find(pattern!(r"\{\{[<%]\s*/\s*highlight\s*[>%]\}\}"), span.end)
        {
            let language = shortcode.argument("lang", 0).unwrap_or_default();
            let code = &text[span.end..end.start];
            let is_inline = !code.contains(['\n', '`']);
            body.put_as(
                HIGHLIGHT,
                span.start..end.end,
                Ok(if is_inline { format!("`{code}`") } else { fenced(language, code) }),
            );
        } else if BUILT_IN.contains(&shortcode.name) {
            // An earlier pass has reported the shortcodes that are not built in.
            body.put_as(shortcode.kind(), span, shortcode.convert(page));
        }
    }
}

/// DEV knows neither a heading's `{#id}` nor a fence's `{linenos=true}`.
pub(crate) fn remove_attributes(body: &mut Rewriter) {
    let attributed = pattern!(
        r"(?m)^ *(#{1,6} .*?)( +\{ ?[#.][\w .#-]+\}) *$|^ *((?:```|~~~)[`~]* ?[\w+#-]+)( *\{.*\}) *$"
    );
    for found in attributed.captures_iter(body.text) {
        let mut groups = found.iter().skip(1).flatten();
        let (Some(owner), Some(attributes)) = (groups.next(), groups.next()) else { continue };
        if !owner.start().checked_sub(1).is_some_and(|before| body.is_code(before)) {
            body.remove_attribute(attributes.range());
        }
    }
}

impl Shortcode<'_> {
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
            name => return Err(unsupported(&format!("`{name}` without its end"))),
        })
    }

    fn kind(&self) -> ConversionKind {
        match self.name {
            "ref" | "relref" => ConversionKind::Spelling,
            "figure" => ConversionKind::Construct(Some(edited_figure)),
            _ => ConversionKind::Construct(Some(edited_embed)),
        }
    }

    fn figure(&self, source: &str) -> String {
        let image = format!("![{}]({source})", self.alt());
        let image = self.text("link").map_or(image.clone(), |link| format!("[{image}]({link})"));
        let caption = self.text(self.caption_key());
        caption.map_or(image.clone(), |caption| format!("{image}\n<figcaption>{caption}</figcaption>"))
    }

    fn caption_key(&self) -> &'static str {
        if self.text("caption").is_none() && self.text("title").is_some() { "title" } else { "caption" }
    }

    fn alt(&self) -> String {
        self.text("alt").or_else(|| self.text(self.caption_key())).unwrap_or_default().replace(['[', ']'], "")
    }
}

fn edited_figure(typed: &str, edited: &str) -> Option<(usize, String)> {
    let found = pattern!(concat!(
        r"^\[?!\[(?<alt>[^\]\n]*)\]\((?<src>[^)\n]*)\)(?:\]\((?<link>[^)\n]*)\))?",
        r"(?:\n<figcaption>(?<caption>.*?)</figcaption>)?",
    ))
    .captures(edited)?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let mut figure = Shortcode::parse(typed).with("src", Some(0), part("src"))?;
    for (key, value) in [("link", part("link")), (Shortcode::parse(typed).caption_key(), part("caption"))] {
        figure = Shortcode::parse(&figure).with(key, None, value)?;
    }
    if Shortcode::parse(&figure).alt() != part("alt") {
        figure = Shortcode::parse(&figure).with("alt", None, part("alt"))?;
    }
    Some((found[0].len(), figure))
}

fn edited_embed(typed: &str, edited: &str) -> Option<(usize, String)> {
    let (found, embed) = (pattern!(r"^\{% \w+ (\S+) %\}").captures(edited)?, Shortcode::parse(typed));
    let position =
        usize::from(embed.argument("id", 1).is_some() && !matches!(embed.name, "youtube" | "vimeo"));
    Some((found[0].len(), embed.with("id", Some(position), &found[1])?))
}
