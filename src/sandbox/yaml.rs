//! YAML 1.1 as Ruby's `safe_load` reads it.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::pattern;

#[derive(Debug)]
pub(super) enum Yaml {
    Null,
    Bool(bool),
    /// A string, or a number as Ruby prints it.
    Text(String),
    List(Vec<Yaml>),
    Map(HashMap<String, Yaml>),
}

impl Yaml {
    /// The value as text, unless Rails would call it blank. A list is joined with commas.
    pub(crate) fn presence(&self) -> Option<String> {
        let text = match self {
            Self::Null | Self::Bool(false) | Self::Map(_) => return None,
            Self::Bool(true) => "true".into(),
            Self::Text(text) => text.clone(),
            Self::List(items) => items.iter().filter_map(Self::presence).collect::<Vec<_>>().join(", "),
        };
        (!text.trim().is_empty()).then_some(text)
    }
}

/// Loads the first document. The error is the message that the API would give.
pub(super) fn load(source: &str) -> Result<Yaml, String> {
    if source.chars().any(|c| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) {
        return Err(syntax_error("control characters are not allowed"));
    }
    // YAML 1.1 counts NEL as a line break; the parser follows 1.2, which does not.
    let source = source.replace('\u{85}', "\n");
    let mut document = Vec::new();
    let mut open: Vec<Vec<Yaml>> = Vec::new();
    for event in Parser::new_from_str(&source) {
        let value = match event.map_err(syntax_error)?.0 {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } => resolve(&value)?,
            Event::Scalar { value, .. } => Yaml::Text(value.into_owned()),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(syntax_error("nesting is too deep"));
                }
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd { .. } => Yaml::List(open.pop().unwrap_or_default()),
            Event::MappingEnd { .. } => mapping(open.pop().unwrap_or_default()),
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                return Err("Alias parsing was not enabled.".into());
            }
            Event::DocumentEnd { .. } => break,
            _ => continue,
        };
        open.last_mut().unwrap_or(&mut document).push(value);
    }
    Ok(document.pop().unwrap_or(Yaml::Null))
}

const MAX_DEPTH: usize = 100;

fn syntax_error(detail: impl std::fmt::Display) -> String {
    format!("There was a problem parsing the front-matter YAML. {detail}")
}

/// Pairs up alternating keys and values. The last of two equal keys wins.
fn mapping(items: Vec<Yaml>) -> Yaml {
    let mut items = items.into_iter();
    let pairs = std::iter::from_fn(|| Some((items.next()?.presence().unwrap_or_default(), items.next()?)));
    Yaml::Map(pairs.collect())
}

/// Gives an unquoted scalar its type.
fn resolve(plain: &str) -> Result<Yaml, String> {
    pattern!(DATE = r"(?-u)^\d{4}-(1[012]|0?\d)-([12]\d|3[01]|0?\d)$");
    pattern!(
        TIME = r"(?-u)^-?\d{4}-\d\d?-\d\d?([Tt]|\s+)\d\d?:\d\d:\d\d(\.\d*)?(\s*(Z|[-+]\d\d?:?(\d\d)?))?$"
    );
    let forbidden = |class| Err(format!("Tried to load unspecified class: {class}"));
    match plain.to_ascii_lowercase().as_str() {
        "" | "~" | "null" => Ok(Yaml::Null),
        "yes" | "true" | "on" => Ok(Yaml::Bool(true)),
        "no" | "false" | "off" => Ok(Yaml::Bool(false)),
        _ if DATE.is_match(plain) => forbidden("Date"),
        _ if TIME.is_match(plain) => forbidden("Time"),
        _ if plain.len() > 1 && plain.starts_with(':') => forbidden("Symbol"),
        _ => Ok(Yaml::Text(number(plain).unwrap_or_else(|| plain.into()))),
    }
}

/// A number as Ruby prints it, which is not always as it was written: `010` is 8 and `1.10` is 1.1.
fn number(plain: &str) -> Option<String> {
    pattern!(INTEGER = r"^([-+]?)(?:0b([01_,]+)|0x([0-9a-fA-F_,]+)|0([0-7_,]+)|([1-9](?:[_,]?[0-9])*))$");
    pattern!(FLOAT = r"^[-+]?([0-9][0-9_,]*)?\.[0-9]*([eE][-+][0-9]+)?$");
    let digits = |text: &str| text.replace(['_', ','], "");
    if FLOAT.is_match(plain) {
        return digits(plain).parse::<f64>().ok().map(|float| format!("{float:?}"));
    }
    let parts = INTEGER.captures(plain)?;
    let (text, radix) =
        (2..).zip([2, 16, 8, 10]).find_map(|(group, radix)| Some((parts.get(group)?, radix)))?;
    let signed = format!("{}{}", &parts[1], digits(text.as_str()));
    i128::from_str_radix(&signed, radix).ok().map(|integer| integer.to_string())
}
