//! A markdown file with front matter, as text: where its keys are, and edits that touch one key.

use std::ops::Range;

use super::lenient;
use crate::{
    Problem, Result,
    content::{Entry, Node, Value, skip_blank_lines, toml, yaml},
    forem::Stored,
    source::conflict,
    text::{SharedText, lines_from, to_lf},
};

#[derive(Clone, Debug)]
pub struct Document {
    text: SharedText,
    /// Between `+++`, rather than YAML between `---`.
    is_toml: bool,
    /// The lines between the delimiters.
    block: Range<usize>,
    body_start: usize,
    entries: Vec<Entry>,
}

impl Document {
    /// `Ok(None)` if the text has no front matter.
    pub fn parse(text: &str) -> Result<Option<Self>, Problem> {
        let text = SharedText::from(to_lf(text));
        let opening = text.len() - text.trim_start().len();
        let mut lines = lines_from(&text, opening);
        let Some((first, fence @ ("---" | "+++"))) = lines.next() else { return Ok(None) };
        let is_toml = fence == "+++";
        let Some((closing, _)) = lines.find(|(_, line)| *line == fence || (!is_toml && *line == "..."))
        else {
            let hint = format!("End it with a line that holds only `{fence}`.");
            return Err(
                Problem::error("front-matter", "the front matter is never closed", hint).at(&text, first)
            );
        };
        drop(lines);
        let block = first.end..closing.start;
        let body_start = text.len() - skip_blank_lines(&text[closing.end..]).len();
        let mut document = Self { text, is_toml, block, body_start, entries: Vec::new() };
        document.entries = document.parse_entries()?;
        if document.is_from_devpub() {
            document.body_start += Stored::new(document.body()).head().len();
        }
        Ok(Some(document))
    }

    /// devpub saves what the API returns: a series by its number, and a body with DEV's own front matter.
    fn is_from_devpub(&self) -> bool {
        self.entries.iter().any(|entry| entry.key == "devto_id")
    }

    pub fn has_second_block(&self) -> bool {
        self.text[self.block.end..self.body_start].trim().contains('\n')
    }

    /// In quotes, a number is a name.
    pub fn has_series_number(&self) -> bool {
        let is_number = |value: &str| value.trim().parse::<u64>().is_ok();
        self.is_from_devpub()
            && self.block().lines().filter_map(|line| line.strip_prefix("series:")).any(is_number)
    }

    fn parse_entries(&self) -> Result<Vec<Entry>, Problem> {
        if let Some(conflict) = conflict::in_block(&self.text, self.block.clone()) {
            return Err(conflict);
        }
        let past_limit = |error: yaml::SyntaxError| {
            let message = format!("the front matter is past a limit: {}", error.message);
            let hint = "Check that it ends where it should, and move what DEV does not need out of it.";
            Problem::error("front-matter", message, hint).at(&self.text, self.line_span(error.line))
        };
        yaml::ensure_size(self.block()).map_err(past_limit)?;
        let (language, parsed, hint) = match self.is_toml {
            true => (
                "TOML",
                toml::parse(self.block()),
                "Write one `key = value` a line, with text in double quotes.",
            ),
            false => (
                "YAML",
                yaml::parse(&lenient::quote_prose(self.block())),
                "Write one `key: value` a line, and put double quotes around a value with punctuation.",
            ),
        };
        let invalid = |line, cause: &str| {
            Problem::error("front-matter", format!("the front matter is not valid {language}: {cause}"), hint)
                .at(&self.text, self.line_span(line))
        };
        match parsed {
            Ok(Node::Map(entries)) => Ok(entries),
            Ok(node) if node.is_empty() => Ok(Vec::new()),
            Ok(_) => Err(invalid(0, "it has no keys")),
            Err(error) if error.is_limit => Err(past_limit(error)),
            Err(error) => Err(invalid(error.line, &error.message)),
        }
    }

    /// The whole file, with LF line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Everything before the body.
    pub fn head(&self) -> &str {
        &self.text[..self.body_start]
    }

    pub fn shared_text(&self) -> SharedText {
        self.text.clone()
    }

    pub fn shared_body(&self) -> SharedText {
        self.text.tail(self.body_start)
    }

    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// Where the body starts in [`Self::text`].
    pub fn body_start(&self) -> usize {
        self.body_start
    }

    fn block(&self) -> &str {
        &self.text[self.block.clone()]
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry for `name`, in any letter case; `a.b` is `b` in the table `a`. Two that disagree are an error.
    pub fn entry(&self, name: &str) -> Result<Option<&Entry>, Problem> {
        let (entries, key) = match name.rsplit_once('.') {
            None => (&self.entries, name),
            Some((table, key)) => match self.entry(table)? {
                Some(Entry { value: Node::Map(entries), .. }) => (entries, key),
                _ => return Ok(None),
            },
        };
        let mut matching = entries.iter().filter(|entry| entry.key.eq_ignore_ascii_case(key));
        let first = matching.next();
        match matching.find(|other| first.is_some_and(|first| first.value != other.value)) {
            None => Ok(first),
            Some(repeat) => {
                let message = format!("`{name}` is given twice, with different values");
                Err(self.point_at(repeat, Problem::error("front-matter", message, "Remove one of them.")))
            }
        }
    }

    /// The value of [`Self::entry`], if it has just one.
    pub fn get(&self, name: &str) -> Option<&Node> {
        Some(&self.entry(name).ok()??.value)
    }

    pub fn point_at(&self, entry: &Entry, problem: Problem) -> Problem {
        problem.at(&self.text, self.line_span(entry.line))
    }

    /// The bytes of a line of front matter, or of its last line if there are fewer.
    fn line_span(&self, line: usize) -> Range<usize> {
        let lines = lines_from(&self.text[..self.block.end], self.block.start);
        lines.take(line + 1).last().map_or(self.block.clone(), |(span, _)| span)
    }

    /// The document with `name` set to `value`, or removed. Every other line stays as it is, and so do the
    /// key's spelling, its comment and, where it can, its style of quoting.
    pub fn with(&self, name: &str, value: Option<&Value>) -> Result<Self, Problem> {
        if self.is_toml {
            return self
                .spliced(self.block.clone(), &toml::with(self.block(), name, value).ok_or_else(uneditable)?);
        }
        let (name, inner) = name.split_once('.').map_or((name, None), |(table, key)| (table, Some(key)));
        let targets: Vec<usize> = (0..self.entries.len())
            .filter(|&index| self.entries[index].key.eq_ignore_ascii_case(name))
            .collect();
        let line = value.map(|value| match targets.first() {
            Some(&index) => self.restyled(index, value),
            None => format!("{name}: {}", yaml::render(value)).trim_end().to_owned() + "\n",
        });
        let line = match inner {
            Some(key) => Some(self.table_with(name, targets.first().copied(), key, value)?),
            None => line,
        };
        let block = yaml::replace_entries(self.block(), &self.entries, &targets, line.as_deref());
        let edited = self.spliced(self.block.clone(), &block).ok();
        // Whole lines are replaced, which can take along a key on the same line, or an anchor that another key uses.
        edited
            .filter(|edited| edited.entries_except(name).eq(self.entries_except(name)))
            .ok_or_else(uneditable)
    }

    fn entries_except(&self, name: &str) -> impl Iterator<Item = (&str, &Node)> {
        let others = self.entries.iter().filter(move |entry| !entry.key.eq_ignore_ascii_case(name));
        others.map(|entry| (&*entry.key, &entry.value))
    }

    /// The document with `name` set to a number, on a new line.
    pub fn with_number(&self, name: &str, number: u64) -> Result<Self, Problem> {
        let document = self.with(name, None)?;
        let Range { start, end } = document.block;
        match self.is_toml {
            // Below a table's heading it would belong to that table.
            true => document.spliced(start..start, &format!("{name} = {number}\n")),
            false => document.spliced(end..end, &format!("{name}: {number}\n")),
        }
    }

    /// The lines of the table `name`, which is the entry at `index` if there is one, with `key` edited.
    fn table_with(
        &self,
        name: &str,
        index: Option<usize>,
        key: &str,
        value: Option<&Value>,
    ) -> Result<String, Problem> {
        let lines = index.map(|index| self.lines_of(index)).unwrap_or_default();
        let entries = index.map_or(&[][..], |index| self.entries[index].value.entries());
        let first = lines.first().map_or("", |line| line.trim_end());
        let (indent, block): (_, String) = match lines.iter().skip(1).find(|line| !line.trim().is_empty()) {
            Some(line) if !entries.is_empty() && !first.contains('{') => {
                let indent = &line[..line.len() - line.trim_start().len()];
                (indent, lines[1..].iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect())
            }
            _ => ("  ", entries.iter().map(|e| format!("{}: {}\n", e.key, yaml::flow(&e.value))).collect()),
        };
        let table = Self::parse(&format!("---\n{block}---\n"))?.ok_or_else(uneditable)?.with(key, value)?;
        let indented = |line: &str| format!("{indent}{line}").trim_end().to_owned() + "\n";
        let block: String = table.block().lines().map(indented).collect();
        Ok(format!("{name}:{}\n{block}", lenient::trailing_comment(first)))
    }

    fn lines_of(&self, index: usize) -> Vec<&str> {
        let lines: Vec<&str> = self.block().split_inclusive('\n').collect();
        lines[yaml::lines_of(&lines, &self.entries, index)].to_vec()
    }

    pub fn with_body(&self, body: &str) -> Result<Self, Problem> {
        let newline = if self.text[..self.body_start].ends_with('\n') { "" } else { "\n" };
        self.spliced(self.body_start..self.text.len(), &format!("{newline}{body}"))
    }

    fn spliced(&self, span: Range<usize>, replacement: &str) -> Result<Self, Problem> {
        let text = [&self.text[..span.start], replacement, &self.text[span.end..]].concat();
        Self::parse(&text)?.ok_or_else(uneditable)
    }

    /// The lines that give `value` to the entry at `index`, in the style that it has now.
    fn restyled(&self, index: usize, value: &Value) -> String {
        let lines = self.lines_of(index);
        let entry = &self.entries[index];
        let first = lines.first().map_or("", |line| line.trim_end());
        let comment = lenient::trailing_comment(first);
        let comment = if entry.value.text().is_some_and(|text| text.contains(" # ")) { "" } else { comment };
        let typed = first.split_once(':').map_or("", |(_, typed)| typed.trim_start());
        let text = match value {
            Value::List(items) => Some(items.join(", ")),
            other => other.as_text().map(str::to_owned),
        };
        let items = || value.as_list().iter().map(|item| yaml::render(&Value::text(item)));
        let dash = lines.iter().skip(1).find(|line| line.trim_start().starts_with('-'));
        let rendered = match (text, &entry.value, dash) {
            (Some(_), Node::List(_), Some(dash)) if !value.as_list().is_empty() => {
                let indent = &dash[..dash.len() - dash.trim_start().len()];
                let items: String = items().map(|item| format!("{indent}- {item}\n")).collect();
                return format!("{}:{comment}\n{items}", entry.key);
            }
            (Some(_), Node::List(_), _) if !value.as_list().is_empty() => {
                format!("[{}]", items().collect::<Vec<_>>().join(", "))
            }
            (Some(text), ..) if typed.starts_with('"') => yaml::quote(&text),
            (Some(text), ..) if typed.starts_with('\'') && !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            (Some(text), ..) if !comment.is_empty() && lenient::is_prose(&entry.key) => yaml::quote(&text),
            _ => yaml::render(value),
        };
        format!("{}{comment}\n", format!("{}: {rendered}", entry.key).trim_end())
    }
}

fn uneditable() -> Problem {
    Problem::error("front-matter", "the front matter cannot be edited", "Edit it by hand.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(block: &str, name: &str, value: Option<Value>) -> String {
        let document = Document::parse(&format!("---\n{block}---\nBody\n")).unwrap().unwrap();
        document.with(name, value.as_ref()).unwrap().block().to_owned()
    }

    #[test]
    fn an_edit_may_move_a_table_below_it() {
        assert_eq!(edited("a: 1\ncover:\n  alt: Rope\n", "a", None), "cover:\n  alt: Rope\n");
    }

    #[test]
    fn an_edit_keeps_spelling_quotes_and_comments() {
        let text = |text| Some(Value::text(text));
        assert_eq!(
            edited("Title: 'Old' # keep\nx: 1\n", "title", text("It's")),
            "Title: 'It''s' # keep\nx: 1\n"
        );
        assert_eq!(edited("title: \"Old\"\n", "title", text("New")), "title: \"New\"\n");
        assert_eq!(edited("title: A # B\n", "title", text("New: one")), "title: \"New: one\"\n");
        assert_eq!(edited("a: 1\nseries: S\nb: 2\n", "series", None), "a: 1\nb: 2\n");
        assert_eq!(edited("a: 1\n", "series", Some(Value::Empty)), "a: 1\nseries:\n");
    }

    #[test]
    fn a_key_in_a_table_is_edited_in_place() {
        let titled = |block| edited(block, "devto.title", Some(Value::text("New")));
        assert_eq!(titled("devto: true # go\nz: 1\n"), "devto: # go\n  title: New\nz: 1\n");
        assert_eq!(titled("devto:\n    # why\n    title: 'Old'\n"), "devto:\n    # why\n    title: 'New'\n");
        assert_eq!(titled("devto: {id: 7, tags: [a]}\n"), "devto:\n  id: 7\n  tags: [a]\n  title: New\n");
        assert_eq!(titled("title: Own\n"), "title: Own\ndevto:\n  title: New\n");
    }

    #[test]
    fn a_comment_does_not_become_part_of_a_new_value() {
        for title in ["Knots", "A # B"] {
            let document = Document::parse("---\ntitle: # later\n---\n").unwrap().unwrap();
            let edited = document.with("title", Some(&Value::text(title))).unwrap();
            assert_eq!(edited.entries()[0].value.text(), Some(title));
            assert!(edited.block().ends_with(" # later\n"));
        }
    }

    #[test]
    fn an_edit_that_would_change_another_key_is_refused() {
        for block in ["{layout: post, title: Old}", "title: &t Old\nsummary: *t", "title: &t Old\nog: *t"] {
            let document = Document::parse(&format!("---\n{block}\n---\n")).unwrap().unwrap();
            assert_eq!(
                document.with("title", Some(&Value::text("New"))).err(),
                Some(uneditable()),
                "{block}"
            );
        }
    }

    #[test]
    fn a_list_keeps_its_style() {
        let tags = || Some(Value::List(vec!["x".into(), "y".into()]));
        assert_eq!(edited("tags:\n    - a\nz: 1\n", "tags", tags()), "tags:\n    - x\n    - y\nz: 1\n");
        assert_eq!(edited("tags: [a]\n", "tags", tags()), "tags: [x, y]\n");
        assert_eq!(edited("tags: 'a, b'\n", "tags", tags()), "tags: 'x, y'\n");
    }
}
