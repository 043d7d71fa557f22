//! The rules of `[site.convert]`: what is sent for each of a site's own shortcodes, includes and components.

use serde::Deserialize;

use crate::text::pattern;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Rule {
    /// Nothing is sent, not even what it holds.
    Drop,
    /// Only what it holds is sent.
    Unwrap,
    Template(String),
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "drop" | "" => Ok(Self::Drop),
            "unwrap" | "{inner}" => Ok(Self::Unwrap),
            typo if ["drop", "unwrap"].iter().any(|word| strsim::osa_distance(word, typo) == 1) => {
                Err(format!("`{text}` would be sent as text. Did you mean \"drop\" or \"unwrap\"?"))
            }
            _ => Ok(Self::Template(text.replace("\r\n", "\n"))),
        }
    }
}

/// `template` with its placeholders filled. `value` gives `None` for a name that the call lacks, and that placeholder
/// is the error. A line is left out if all of its placeholders are empty, unless it is the only one.
pub(crate) fn fill<E>(
    template: &str,
    value: impl Fn(&str) -> Result<Option<String>, E>,
    missing: impl Fn(&str) -> E,
) -> Result<String, E> {
    let mut lines = Vec::new();
    for line in template.split('\n') {
        let (mut filled, mut end, mut values) = (String::new(), 0, Vec::new());
        for found in pattern!(r"\{[A-Za-z0-9_][A-Za-z0-9_|-]*\}").find_iter(line) {
            let names = &found.as_str()[1..found.len() - 1];
            let mut given = names.split_terminator('|').filter_map(|name| value(name).transpose());
            let text = given.next().or_else(|| names.ends_with('|').then(|| Ok(String::new())));
            let text = text.ok_or_else(|| missing(names))??;
            filled += &line[end..found.start()];
            let text = match filled.as_bytes() {
                [.., b']', b'('] => text.replace(' ', "%20"),
                [.., b'!', b'['] => text.replace(['[', ']'], ""),
                _ => text,
            };
            push_lines(&mut filled, &text, margin(line));
            values.push(text);
            end = found.end();
        }
        if values.is_empty() || values.iter().any(|text| !text.is_empty()) || line == template {
            lines.push(filled + &line[end..]);
        }
    }
    Ok(lines.join("\n"))
}

/// The indent and the marks of quotes that `line` starts with.
pub(crate) fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()]
}

/// Appends `text`, each further line of which starts with `margin`. A block does not join the words before it.
pub(crate) fn push_lines(line: &mut String, text: &str, margin: &str) {
    let is_block = pattern!(r"^(?:#{1,6} |[-*+] |[0-9]+\. |```|~~~|\||>)").is_match(text);
    let breaks = if is_block && line.len() > margin.len() && margin.contains('>') { "\n\n" } else { "" };
    for (index, piece) in format!("{breaks}{text}").split('\n').enumerate() {
        if index > 0 {
            line.push('\n');
            line.push_str(if piece.is_empty() { margin.trim_end() } else { margin });
        }
        line.push_str(piece);
    }
}
