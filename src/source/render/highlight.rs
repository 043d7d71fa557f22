//! Code between the `highlight` tags of Hugo and Jekyll, as a fenced block.

use super::layer::ConversionKind;
use crate::text::{pattern, spliced};

pub(crate) const HIGHLIGHT: ConversionKind = ConversionKind::Construct(Some(highlighted));

/// `code` between fences that are longer than any inside it.
pub(crate) fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_start_matches('\n').trim_end())
}

/// The inverse of [`fenced`]: the tags as they are typed, around the edited code.
fn highlighted(typed: &str, edited: &str) -> Option<(usize, String)> {
    let opening = pattern!(r"^(`{3,})(\S*)\n").captures(edited)?;
    let (fence, language, start) = (&opening[1], &opening[2], opening[0].len());
    let code = &edited[start..start + edited[start..].find(&format!("\n{fence}"))?];
    let parts = pattern!(concat!(
        r#"(?s)^\{[{%][<%-]?\s*highlight\s+"?(?<language>[^\s"]+).*?[}%]\}\n*(?:\{%-?\s*raw\s*-?%\}\n*)?"#,
        r"(?<code>.*?)\s*(?:\{%-?\s*endraw\s*-?%\}\s*)?\{[{%][^{]*$",
    ))
    .captures(typed)?;
    let changes = [(parts.name("language")?.range(), language), (parts.name("code")?.range(), code)];
    Some((start + code.len() + 1 + fence.len(), spliced(typed, changes)))
}
