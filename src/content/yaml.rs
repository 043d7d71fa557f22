//! The little of YAML that front matter needs: scalars as they were typed, the line of each key, and
//! edits that leave every other line alone.

use std::{collections::HashMap, fmt::Write, ops::Range};

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{
    field::{Fields, Value},
    parts::skip_blank_lines,
};
use crate::Result;

const MAX_BYTES: usize = 64 * 1024;
pub(crate) const MAX_DEPTH: usize = 32;
/// What front matter may weigh once its aliases are expanded.
const MAX_EXPANDED_BYTES: usize = 16 * MAX_BYTES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Scalar { text: String, quoted: bool },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, Eq)]
pub struct Entry {
    pub key: String,
    /// Counted from 0, within the front matter.
    pub line: usize,
    pub value: Node,
}

/// An entry says the same on whichever line it stands.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub line: usize,
    pub message: String,
    /// The text may be valid, but is more than byline reads.
    pub is_limit: bool,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }

    /// Reads a whole file of settings. `None` if it is not valid.
    pub fn of_settings(path: &str, text: &str) -> Option<Self> {
        if path.ends_with(".toml") { super::toml::parse(text) } else { parse(text) }.ok()
    }

    pub fn entries(&self) -> &[Entry] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// A list's items. Any other node stands for a list of one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The value of the key `name`, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case(name)).map(|entry| &entry.value)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Scalar { text, quoted } => text.trim().is_empty() || (!quoted && is_null(text)),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
        }
    }

    pub fn flag(&self) -> Option<bool> {
        flag(self.text()?.trim())
    }
}

pub(crate) fn is_null(text: &str) -> bool {
    text == "~" || text.eq_ignore_ascii_case("null")
}

fn flag(text: &str) -> Option<bool> {
    let is_one_of = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let (yes, no) = (is_one_of(["true", "yes", "on"]), is_one_of(["false", "no", "off"]));
    (yes || no).then_some(yes)
}

pub(crate) fn ensure_size(text: &str) -> Result<(), SyntaxError> {
    if text.len() > MAX_BYTES {
        let message = format!("it is larger than {} KiB", MAX_BYTES / 1024);
        return Err(SyntaxError { line: 0, message, is_limit: true });
    }
    Ok(())
}

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    ensure_size(text)?;
    let mut builder =
        Builder { events: Parser::new_from_str(text), anchors: HashMap::new(), weight: 0, line: 0 };
    let root = builder.node(0)?.unwrap_or(Node::Map(Vec::new()));
    match builder.node(0)? {
        None => Ok(root),
        Some(_) => Err(builder.error("it holds more than one document")),
    }
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    weight: usize,
    line: usize,
}

struct Anchored {
    node: Node,
    weight: usize,
}

impl Builder<'_> {
    /// The next node, or `None` at the end of the enclosing collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(self.limit(&format!("it is nested more than {MAX_DEPTH} levels deep")));
        }
        let weight_before = self.weight;
        let (anchor, node) = loop {
            let Some(next) = self.events.next() else { return Ok(None) };
            let (event, span) = next.map_err(|error| SyntaxError {
                line: error.marker().line().saturating_sub(1),
                message: error.info(),
                is_limit: false,
            })?;
            self.line = span.start.line().saturating_sub(1);
            match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    self.weigh(value.len())?;
                    let quoted = !matches!(style, ScalarStyle::Plain { .. });
                    break (anchor_id, Node::Scalar { text: value.into_owned(), quoted });
                }
                Event::SequenceStart { anchor_id, .. } => break (anchor_id, self.list(depth + 1)?),
                Event::MappingStart { anchor_id, .. } => break (anchor_id, self.map(depth + 1)?),
                Event::Alias { anchor_id, .. } => return self.alias(anchor_id).map(Some),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => {}
            }
        };
        self.weigh(size_of::<Node>())?;
        if anchor != 0 {
            self.anchors.insert(anchor, Anchored { node: node.clone(), weight: self.weight - weight_before });
        }
        Ok(Some(node))
    }

    fn list(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        std::iter::from_fn(|| self.node(depth).transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn map(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let mut entries = Vec::new();
        while let Some(key) = self.node(depth)? {
            let line = self.line;
            let Some(value) = self.node(depth)? else { break };
            entries.push(Entry { key: key.text().unwrap_or_default().to_owned(), line, value });
        }
        Ok(Node::Map(entries))
    }

    fn alias(&mut self, anchor: usize) -> Result<Node, SyntaxError> {
        let anchored = self.anchors.get(&anchor).ok_or_else(|| self.error("an alias refers to itself"))?;
        let (node, weight) = (anchored.node.clone(), anchored.weight);
        self.weigh(weight).map(|()| node)
    }

    fn weigh(&mut self, bytes: usize) -> Result<(), SyntaxError> {
        self.weight += bytes;
        if self.weight > MAX_EXPANDED_BYTES {
            return Err(self.limit("its values and aliases expand to more than 1 MiB"));
        }
        Ok(())
    }

    fn error(&self, message: &str) -> SyntaxError {
        SyntaxError { line: self.line, message: message.to_owned(), is_limit: false }
    }

    fn limit(&self, message: &str) -> SyntaxError {
        SyntaxError { is_limit: true, ..self.error(message) }
    }
}

/// A value as YAML on one line, which any parser and Forem's rewriting passes read back as it is.
pub(crate) fn render(value: &Value) -> String {
    match value {
        Value::Empty | Value::Generated(_) => String::new(),
        Value::Flag(flag) => flag.to_string(),
        Value::Text(text) => scalar(text),
        Value::List(items) => scalar(&items.join(", ")),
    }
}

/// A node as YAML on one line.
pub(crate) fn flow(node: &Node) -> String {
    match node {
        Node::Scalar { text, quoted: false } => text.clone(),
        Node::Scalar { text, .. } => quote(text),
        Node::List(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Node::Map(entries) => {
            let pairs = entries.iter().map(|entry| format!("{}: {}", entry.key, flow(&entry.value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}

fn scalar(text: &str) -> String {
    let is_harmless = |c: char| c.is_alphanumeric() || " ,.-_/()?!'+=&%~".contains(c);
    let unschemed = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")).unwrap_or(text);
    let is_plain =
        (text.starts_with(char::is_alphabetic) || text.starts_with("./") || text.starts_with("../"))
            && !text.ends_with(' ')
            && !text.contains("---")
            && unschemed.chars().all(is_harmless)
            && flag(text).is_none()
            && !is_null(text);
    if is_plain { text.to_owned() } else { quote(text) }
}

/// A double-quoted scalar. Forem searches raw front matter for `---`, `title:`, `description:` and `@_`,
/// even between quotes, so those are broken up with escapes.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let must_escape = match c {
            '-' => before.ends_with('-') && after.starts_with('-'),
            ':' => before.ends_with("title") || before.ends_with("description"),
            '@' => after.starts_with('_'),
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
            _ => c.is_control(),
        };
        if must_escape {
            let _ = write!(quoted, "\\u{:04X}", u32::from(c));
        } else {
            quoted.extend(matches!(c, '"' | '\\').then_some('\\'));
            quoted.push(c);
        }
    }
    quoted + "\""
}

/// The lines that `entries[index]` fills: up to the next key, less the blank lines and comments before it.
pub(crate) fn lines_of(lines: &[&str], entries: &[Entry], index: usize) -> Range<usize> {
    let start = entries[index].line.min(lines.len());
    let next = entries.get(index + 1).map_or(lines.len(), |next| next.line.clamp(start, lines.len()));
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    start..start + lines[start..next].iter().rposition(is_content).map_or(0, |last| last + 1)
}

/// Replaces the entries at `targets` in `block` with `line`, or appends it if there are none.
pub(crate) fn replace_entries(
    block: &str,
    entries: &[Entry],
    targets: &[usize],
    line: Option<&str>,
) -> String {
    let mut lines: Vec<&str> = block.split_inclusive('\n').collect();
    let spans: Vec<_> = targets.iter().map(|&index| lines_of(&lines, entries, index)).collect();
    let position = spans.first().map_or(lines.len(), |span| span.start);
    for span in spans.into_iter().rev() {
        lines.drain(span);
    }
    lines.splice(position..position, line);
    lines.concat()
}

/// A new text with front matter.
pub fn compose(fields: &Fields, extra: &[(&str, String)], body: &str) -> String {
    let fields = fields.iter().filter(|(_, value)| !value.is_unset());
    let lines = fields.map(|(key, value)| (key.name(), render(value))).chain(extra.iter().cloned());
    let block: String = lines.map(|(name, value)| format!("{name}: {value}\n")).collect();
    let body = skip_blank_lines(body);
    let newline = if body.is_empty() || body.ends_with('\n') { "" } else { "\n" };
    format!("---\n{block}---\n\n{body}{newline}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_bomb_is_refused() {
        let mut text = String::from("a0: &a0 [x, x, x, x, x, x, x, x]\n");
        for level in 1..20 {
            text += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 8].join(", "));
        }
        assert_eq!(parse(&text).unwrap_err().message, "its values and aliases expand to more than 1 MiB");
    }

    #[test]
    fn deep_nesting_is_refused() {
        let text = format!("a: {}{}", "[".repeat(100), "]".repeat(100));
        assert_eq!(parse(&text).unwrap_err().message, "it is nested more than 32 levels deep");
    }

    #[test]
    fn replacing_an_entry_keeps_the_comment_of_the_next() {
        let block = "tags:\n  - a\n  - b\n\n# why\nseries: S\n";
        let Node::Map(entries) = parse(block).unwrap() else { panic!("not a map") };
        assert_eq!(
            replace_entries(block, &entries, &[0], Some("tags: c\n")),
            "tags: c\n\n# why\nseries: S\n"
        );
    }
}
