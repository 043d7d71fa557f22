//! Front matter inside a stored `body_markdown`, read the way Forem reads it.

use std::ops::Range;

use crate::{
    content::{Entry, Key, Node, Value, skip_blank_lines, yaml},
    text::to_lf,
};

/// A `body_markdown`, split.
#[derive(Debug)]
pub struct Stored<'a> {
    text: &'a str,
    /// What lies between the delimiters, from the line after the first.
    block: Range<usize>,
    body_start: usize,
    entries: Vec<Entry>,
}

impl<'a> Stored<'a> {
    /// Text that only looks like front matter, such as prose between two rules, counts as body.
    pub fn new(text: &'a str) -> Self {
        let with_front_matter = delimit(text).and_then(|(block, body_start)| {
            let Ok(Node::Map(entries)) = yaml::parse(&as_forem_parses(&text[block.clone()])) else {
                return None;
            };
            (!entries.is_empty()).then_some(Self { text, block, body_start, entries })
        });
        with_front_matter.unwrap_or(Self { text, block: 0..0, body_start: 0, entries: Vec::new() })
    }

    /// The body, without asking whether what stands before it is valid front matter.
    pub fn body_unparsed(text: &str) -> &str {
        delimit(text).map_or(text, |(_, body_start)| &text[body_start..])
    }

    pub fn has_front_matter(&self) -> bool {
        !self.entries.is_empty()
    }

    /// With a title, front matter also decides the description and the series, given or not.
    pub fn has_title(&self) -> bool {
        self.get(Key::Title).is_some_and(|title| !title.is_unset())
    }

    /// Everything before the body.
    pub fn head(&self) -> &'a str {
        &self.text[..self.body_start]
    }

    pub fn body(&self) -> &'a str {
        &self.text[self.body_start..]
    }

    /// What the front matter says for `key`, if it has the key.
    pub fn get(&self, key: Key) -> Option<Value> {
        let node = &self.entries.iter().rfind(|entry| is_entry_for(entry, key))?.value;
        let is_false = matches!(node, Node::Scalar { quoted: false, .. }) && node.flag() == Some(false);
        if is_false && key != Key::Published { Some(Value::Empty) } else { key.read(node).ok() }
    }

    /// The lines of front matter that set no field, such as comments and other tools' keys.
    pub fn other_lines(&self) -> Vec<&'a str> {
        let lines: Vec<&str> = self.text[self.block.clone()].split_inclusive('\n').collect();
        let mut is_field = vec![false; lines.len()];
        for (index, entry) in self.entries.iter().enumerate() {
            if Key::ALL.into_iter().any(|key| is_entry_for(entry, key)) {
                is_field[yaml::lines_of(&lines, &self.entries, index)].fill(true);
            }
        }
        let lines = lines.into_iter().map(str::trim).zip(is_field);
        let others =
            lines.filter(|(line, is_field)| !line.is_empty() && (!is_field || line.starts_with('#')));
        others.map(|(line, _)| line).collect()
    }

    /// The whole text with `key` set in the front matter; an empty value removes its line.
    pub fn with(&self, key: Key, value: &Value) -> String {
        let block = &self.text[self.block.clone()];
        let newline = if block.contains("\r\n") { "\r\n" } else { "\n" };
        let targets: Vec<_> =
            (0..self.entries.len()).filter(|&at| is_entry_for(&self.entries[at], key)).collect();
        let line = (!value.is_unset()).then(|| format!("{key}: {}{newline}", yaml::render(value)));
        let block = yaml::replace_entries(block, &self.entries, &targets, line.as_deref());
        [&self.text[..self.block.start], &block, &self.text[self.block.end..]].concat()
    }
}

fn is_entry_for(entry: &Entry, key: Key) -> bool {
    entry.key == key.name() || (key == Key::Published && entry.key.eq_ignore_ascii_case(key.name()))
}

/// Whether Forem would cut the start of `text` off as front matter, whatever it holds.
pub(crate) fn opens_like_front_matter(text: &str) -> bool {
    delimit(text).is_some()
}

pub(crate) fn front_matter_block(text: &str) -> Option<&str> {
    delimit(text).map(|(block, _)| &text[block])
}

/// The block between the delimiters, and where the body starts. The closing `---` need not start its line.
fn delimit(text: &str) -> Option<(Range<usize>, usize)> {
    let line_break_after = |at: usize| {
        let rest = text[at..].trim_start_matches([' ', '\t', '\r']);
        rest.starts_with('\n').then(|| text.len() - rest.len() + 1)
    };
    let opened = text.len() - text.trim_ascii_start().strip_prefix("---")?.len();
    let start = line_break_after(opened).unwrap_or(opened);
    let mut dashes = text[start..].match_indices('-').map(|(at, _)| start + at);
    dashes.find_map(|at| {
        let closed = text[at..].starts_with("---").then(|| line_break_after(at + 3))??;
        Some((start..at, text.len() - skip_blank_lines(&text[closed..]).len()))
    })
}

/// The block after the passes that Forem runs before it parses.
fn as_forem_parses(block: &str) -> String {
    let block = quote_values(&quote_values(&to_lf(block), "title:"), "description:");
    let unhash = |line: &str| match line.starts_with("tags:") {
        true => line.replace(" #", ",").replace('#', "").replace(":,", ": "),
        false => line.to_owned(),
    };
    block.split_inclusive('\n').map(unhash).collect()
}

/// Quotes the rest of each line that holds `word`, up to the first `---`.
fn quote_values(block: &str, word: &str) -> String {
    let (region, rest) = block.split_at(block.find("---").unwrap_or(block.len()));
    let quote_line = |line: &str| {
        let (before, value) = line.strip_suffix('\n')?.split_once(word)?;
        let value = value.strip_prefix(' ').unwrap_or(value);
        let is_quoted = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
        let escaped = value.replace("\\\"", "\"").replace('"', "\\\"");
        (!is_quoted).then(|| format!("{before}{word} \"{escaped}\"\n"))
    };
    let quoted: String =
        region.split_inclusive('\n').map(|line| quote_line(line).unwrap_or(line.into())).collect();
    quoted + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, key: Key) -> Option<Value> {
        Stored::new(&format!("---\nx: 1\n{line}\n---\nBody")).get(key)
    }

    #[test]
    fn values_are_read_as_forem_reads_them() {
        let tags = |tags: [&str; 2]| Some(Value::List(tags.map(str::to_owned).to_vec()));
        assert_eq!(read("title: C# is #1: \"yes\"", Key::Title), Some(Value::text("C# is #1: \"yes\"")));
        assert_eq!(read("title: \"Foo\" # note", Key::Title), Some(Value::text("\"Foo\" # note")));
        assert_eq!(read("title: A\ntitle: B", Key::Title), Some(Value::text("B")));
        assert_eq!(read("Title: A", Key::Title), None);
        assert_eq!(
            read("description: the title: y", Key::Description),
            Some(Value::text("the title: \"y\""))
        );
        assert_eq!(read("tags: c#, f#", Key::Tags), tags(["c", "f"]));
        assert_eq!(read("tags: a # note", Key::Tags), tags(["a", "note"]));
        assert_eq!(read("tags: #a #b", Key::Tags), tags(["a", "b"]));
        assert_eq!(read("series: no", Key::Series), Some(Value::Empty));
        assert_eq!(read("Published: yes", Key::Published), Some(Value::Flag(true)));
    }

    #[test]
    fn front_matter_ends_where_forem_ends_it() {
        assert_eq!(Stored::new("\n---\r\ntitle: A\r\n---  \r\n\r\nBody").body(), "Body");
        assert_eq!(Stored::new("---\ntitle: foo ---\nseries: S\n---\n").body(), "series: S\n---\n");
        for bare in ["\u{feff}---\ntitle: A\n---\n", "---\ntitle: A\n---", "---\nProse.\n---\nMore"] {
            assert_eq!(Stored::new(bare).body(), bare);
        }
    }
}
