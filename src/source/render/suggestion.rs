//! A rule for `[site.convert]` that would suit some calls of one name.

use super::{arguments::argument, calls::Call};
use crate::{source::site::Syntax, text::pattern};

pub(crate) struct Suggestion {
    rule: String,
    /// The name and the arguments leave no doubt, and nothing that a reader sees is lost.
    pub is_plain: bool,
}

/// `calls` is not empty.
pub(crate) fn suggest(calls: &[&Call]) -> Suggestion {
    let (name, syntax) = (calls[0].name.to_lowercase(), calls[0].syntax);
    let arguments = Vec::from_iter(calls.iter().map(|call| call.parse_arguments()));
    let has = |call: usize, wanted: &str| match wanted {
        "inner" => calls[call].closing.is_some(),
        _ => argument(&arguments[call], wanted).is_some(),
    };
    let used = |names: &'static str| {
        Vec::from_iter(names.split(' ').filter(|name| (0..calls.len()).any(|call| has(call, name))))
    };
    let needed = |names| {
        let used = used(names);
        (0..calls.len())
            .all(|call| used.iter().any(|name| has(call, name)))
            .then(|| format!("{{{}}}", used.join("|")))
    };
    let optional = |before: &str, names, after: &str| match used(names) {
        used if used.is_empty() => String::new(),
        used => format!("{before}{{{}|}}{after}", used.join("|")),
    };
    let is_image = pattern!("img|image|figure|picture|photo").is_match(&name);
    let is_note =
        pattern!(r"^(?:(?:side)?note|notice|admonition|callout|alert|aside|warning|tip|info|hint)(?:\.|$)")
            .is_match(&name);
    let caption = || optional("\n<figcaption>", "caption title", "</figcaption>");
    let plain = match (needed("inner"), needed("src url path image image_path light_src")) {
        (Some(_), _) if name.contains("mermaid") => Some("```mermaid\n{inner}\n```".to_owned()),
        (Some(_), _) if name == "details" && syntax == Syntax::Directive => {
            Some("{% details {args} %}\n{inner}\n{% enddetails %}".to_owned())
        }
        (None, Some(source)) if is_image && used("inner").is_empty() => {
            Some(format!("![{}]({source}){}", optional("", "alt", ""), caption()))
        }
        (Some(_), None) if is_image && used("0").is_empty() => Some(format!("{{inner}}{}", caption())),
        _ if is_note => needed("inner text content")
            .map(|text| format!("{}> {text}", optional("> **", "title 1 0 type", "**\n>\n"))),
        _ => None,
    };
    let other = || match needed("0") {
        _ if is_image && !used("inner").is_empty() => format!("{{inner}}{}", caption()),
        _ if !used("inner").is_empty() => "unwrap".to_owned(),
        Some(source) if is_image => format!("![{}]({source})", optional("", "1", "")),
        _ => "drop".to_owned(),
    };
    Suggestion { is_plain: plain.is_some(), rule: plain.unwrap_or_else(other) }
}

impl Suggestion {
    /// As it stands in `byline.toml`.
    pub(crate) fn line(&self, name: &str) -> String {
        // JSON's strings are TOML's too, and keep to one line.
        format!("{} = {}", toml_edit::Key::new(name), serde_json::json!(self.rule))
    }
}
