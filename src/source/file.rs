//! What an article's file asks for.

use std::ops::Range;

use super::{
    addresses::Addresses,
    conflict,
    front_matter::{Document, KeyReader, PageFields, SiteKeys, page},
};
use crate::{
    Problem, Result,
    content::{ArticleId, Content, Fields, Key, Misread, Node, Patch, Stamp, Value, read_username},
    ledger::{BaseRecord, FileState},
    text::Digest,
};

#[derive(Clone, Debug)]
pub struct ArticleFile {
    /// Relative to the project's root, with `/` between folders.
    pub path: String,
    pub document: Document,
    pub id: Option<ArticleId>,
    /// The username of the one account that may manage it.
    pub author: Option<String>,
    pub stamp: Option<Stamp>,
    /// What DEV is to hold.
    pub content: Content,
    /// The fields as the file spells them.
    typed_fields: Fields,
    /// `None` for a file that is written for DEV.
    page: Option<PageFields>,
    /// The passages that [`Self::convert`] has replaced, in order.
    conversions: Vec<Conversion>,
    pub addresses: Addresses,
    /// What came up while `content` was worked out. An error blocks a write, but not a comparison.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
struct Conversion {
    from: String,
    to: String,
}

impl ArticleFile {
    pub const AUTHOR_KEY: &str = "devto_author";

    /// `Ok(None)` if the text is not an article: it has no front matter, or opts out.
    pub fn parse(path: &str, text: &str) -> Result<Option<Self>, Vec<Problem>> {
        Self::read(path, text, None)
    }

    /// Reads a site's page through `keys`; `Ok(None)` unless it opts in.
    pub fn parse_page(path: &str, text: &str, keys: &SiteKeys) -> Result<Option<Self>, Vec<Problem>> {
        Self::read(path, text, Some(keys))
    }

    fn read(path: &str, text: &str, keys: Option<&SiteKeys>) -> Result<Option<Self>, Vec<Problem>> {
        let located =
            |problems: Vec<Problem>| problems.into_iter().map(|p| p.in_file(path)).collect::<Vec<_>>();
        let Some(document) = Document::parse(text).map_err(|problem| located(vec![problem]))? else {
            return Ok(None);
        };
        let mut reader = KeyReader { document: &document, problems: Vec::new() };
        if reader.opts_out() {
            return Ok(None);
        }
        let (fields, id, page) = match keys {
            None => {
                (reader.fields(Fields::new(), |key| key.to_string()), reader.id(["id"].into_iter()), None)
            }
            Some(keys) => {
                let opts_in = |node: &Node| match node {
                    Node::Map(_) => Ok(true),
                    _ if node.is_empty() => Ok(false),
                    _ => node.flag().ok_or(Misread("is not true, false or a table", "Write `devto: true`.")),
                };
                let (is_in, id) = (reader.read(page::TABLE, opts_in), reader.id(keys.id.iter()));
                if is_in != Some(true) && id.is_none() && reader.problems.is_empty() {
                    return Ok(None);
                }
                let page = PageFields::read(&mut reader, keys);
                (reader.fields(page.own.clone(), page::override_of), id, Some(page))
            }
        };
        let author = reader.read(Self::AUTHOR_KEY, read_username).flatten();
        let stamp =
            reader.read(Stamp::KEY, |node| Ok(node.text().and_then(|text| text.parse().ok()))).flatten();
        // Markers that no `pull` left may have been live for years, so they block a write and no more.
        let mut conflict = conflict::in_body(document.text(), document.body_start(), stamp.as_ref());
        reader.problems.extend(conflict.take_if(|_| stamp.is_some()));
        if !reader.problems.is_empty() {
            return Err(located(reader.problems));
        }
        let content = Content { fields: fields.clone(), body: document.shared_body() };
        Ok(Some(Self {
            path: path.to_owned(),
            document,
            id,
            author,
            stamp,
            content,
            typed_fields: fields,
            page,
            conversions: Vec::new(),
            addresses: Addresses::default(),
            problems: located(conflict.into_iter().collect()),
        }))
    }

    /// Whether the front matter is a site's, rather than DEV's.
    pub fn is_page(&self) -> bool {
        self.page.is_some()
    }

    /// Gives a page the value that its site implies, unless one of its keys has another.
    pub fn imply(&mut self, key: Key, value: Value) {
        let own = self.page.iter_mut().map(|page| &mut page.own);
        for fields in own.chain([&mut self.typed_fields, &mut self.content.fields]) {
            fields.entry(key).or_insert_with(|| value.clone());
        }
    }

    /// Replaces passages of `content.body`, which are in order and do not overlap.
    pub fn convert(&mut self, changes: Vec<(Range<usize>, String)>) {
        if changes.is_empty() {
            return;
        }
        let (old, mut new, mut copied) = (std::mem::take(&mut self.content.body), String::new(), 0);
        for (span, replacement) in changes {
            new.extend([&old[copied..span.start], &replacement]);
            copied = span.end;
            // Its brackets tell an address from a longer one that starts the same.
            let is_bracket = |c: &char| "()<>\"'".contains(*c);
            let before: String = old[..span.start].chars().last().filter(is_bracket).into_iter().collect();
            let after: String = old[span.end..].chars().next().filter(is_bracket).into_iter().collect();
            if !replacement.trim().is_empty() {
                let [from, to] = [&old[span], &replacement].map(|text| format!("{before}{text}{after}"));
                self.conversions.push(Conversion { from, to });
            }
        }
        self.content.body = (new + &old[copied..]).into();
    }

    /// `body`, which is in DEV's terms, with each passage that [`Self::convert`] made as the file spells it.
    pub fn unconverted(&self, body: String) -> String {
        let is_ours = |found: &&Conversion| !self.document.body().contains(&found.to);
        self.conversions
            .iter()
            .rev()
            .filter(is_ours)
            .fold(body, |body, made| body.replace(&made.to, &made.from))
    }

    pub fn text(&self) -> &str {
        self.document.text()
    }

    /// The content as the file spells it.
    pub fn typed(&self) -> Content {
        Content { fields: self.typed_fields.clone(), body: self.document.shared_body() }
    }

    /// `document`, a version of this file, with `edit` made in the file's own terms.
    pub fn edit(&self, document: Document, edit: &Patch) -> Result<Document, Problem> {
        let document = edit
            .fields
            .iter()
            .try_fold(document, |document, (&key, value)| self.with(&document, key, Some(value)))?;
        edit.body.as_ref().map_or(Ok(document.clone()), |body| document.with_body(body))
    }

    pub fn drop_keys(&self, document: Document, keys: &[Key]) -> Result<Document, Problem> {
        keys.iter().try_fold(document, |document, &key| self.with(&document, key, None))
    }

    fn with(&self, document: &Document, key: Key, value: Option<&Value>) -> Result<Document, Problem> {
        match &self.page {
            Some(page) => page.with(document, key, value),
            None => document.with(key.name(), value),
        }
    }

    /// Places `problem` at the bytes `span` of `content.body`, which may not be spelt as the file is.
    pub fn problem_in_body(&self, span: Range<usize>, problem: Problem) -> Problem {
        let (body, typed) = (&*self.content.body, self.document.body());
        let marked = body.get(span.clone()).unwrap_or_default();
        let start = match body == typed {
            true => span.start,
            false => {
                let earlier = body.get(..span.start).map_or(0, |before| before.matches(marked).count());
                typed
                    .match_indices(marked)
                    .nth(earlier)
                    .map(|(at, _)| at)
                    .or_else(|| typed.find(marked))
                    .unwrap_or(0)
            }
        } + self.document.body_start();
        problem.at(self.text(), start..start + marked.len()).in_file(&self.path)
    }

    /// Places `problem` in this file, on the line of the key `name` if it has one.
    pub fn problem_at(&self, name: &str, problem: Problem) -> Problem {
        let field = self.page.as_ref().zip(Key::ALL.into_iter().find(|key| key.name() == name));
        let source = field.map(|(page, key)| page.source(&self.document, key));
        match self.document.entry(source.as_deref().unwrap_or(name)) {
            Ok(Some(entry)) => self.document.point_at(entry, problem),
            _ => problem,
        }
        .in_file(&self.path)
    }
}

impl BaseRecord {
    /// Whether this records `file` as it is now, with nothing unmet or disputed.
    pub fn is_record_of(&self, file: &ArticleFile) -> bool {
        self.origin.path == file.path
            && self.agreement.mismatch.is_empty()
            && self.agreement.file.asks_for(file)
    }
}

impl FileState {
    pub fn new(file: &ArticleFile) -> Self {
        Self {
            text_sha256: Digest::of(file.text()),
            fields: file.content.fields.clone(),
            body_sha256: file.content.body_digest(),
            images: file.addresses.images.clone(),
        }
    }

    /// Whether `file` asks for the same, however it is spelt.
    pub fn asks_for(&self, file: &ArticleFile) -> bool {
        self.fields == file.content.fields
            && self.images == file.addresses.images
            && self.body_sha256 == file.content.body_digest()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(line: &str, key: Key) -> Option<Value> {
        let title = if key == Key::Title { "" } else { "title: T\n" };
        let file = ArticleFile::parse("a.md", &format!("---\n{title}{line}\n---\nBody")).unwrap().unwrap();
        file.content.get(key).cloned()
    }

    #[test]
    fn titles_are_read_as_typed() {
        for (line, title) in [
            ("title: Foo: bar", "Foo: bar"),
            ("title: C# is #1", "C# is #1"),
            ("Title:Foo", "Foo"),
            ("title: 1.10", "1.10"),
            ("title: [Guide] Knots", "[Guide] Knots"),
            ("title: \"Knots\" explained", "\"Knots\" explained"),
            ("title: \"Knots\" # note", "Knots"),
            ("title: 'It''s'", "It's"),
            ("title: C:\\dir", "C:\\dir"),
            ("title: *args in Python", "*args in Python"),
            ("title: >-\n  Two\n  lines", "Two lines"),
            ("title:\n  Next line", "Next line"),
            ("title: \"\\U0001F680\"", "🚀"),
        ] {
            assert_eq!(field(line, Key::Title), Some(Value::text(title)), "{line}");
        }
    }

    #[test]
    fn every_spelling_of_tags_is_one_list() {
        for line in [
            "tags: a, b",
            "tags: 'A,b,'",
            "tags: [a, \"b\"]",
            "tags:\n  - a\n  - b",
            "tags:\n- a\n- b",
            "tags: #a #b",
            "tags: #a, #b",
            "tags: [#a, #b]",
            "tags: a, b # note",
        ] {
            assert_eq!(field(line, Key::Tags), Some(Value::List(vec!["a".into(), "b".into()])), "{line}");
        }
    }

    #[test]
    fn empty_and_null_mean_none_and_absent_means_nothing() {
        for line in ["series:", "series: null", "series: ~", "series: ''", "series: []", "series: # later"] {
            assert_eq!(field(line, Key::Series), Some(Value::Empty), "{line}");
        }
        assert_eq!(field("x: 1", Key::Series), None);
        assert_eq!(field("published:", Key::Published), None);
        assert_eq!(field("Published: Yes", Key::Published), Some(Value::Flag(true)));
    }

    #[test]
    fn other_tools_ids_and_opt_outs_are_read() {
        let parse =
            |lines: &str| ArticleFile::parse("a.md", &format!("---\ntitle: T\n{lines}\n---\n")).unwrap();
        for lines in
            ["devto_id: 7", "devtoId: 7", "devto:\n  id: 7", "id: intro\ndevto_id: 7", "devto_id:\nid: 7"]
        {
            assert_eq!(parse(lines).unwrap().id, Some(ArticleId(7)), "{lines}");
        }
        for line in ["devto: false", "devto_sync: false", "devto_sync:", "devto_sync: 0", "devtoSkip: true"] {
            assert!(parse(line).is_none(), "{line}");
        }
        assert!(parse("devto_sync: true\ndevtoSkip: false").is_some());
    }

    #[test]
    fn every_problem_is_reported_with_its_line() {
        let problems =
            ArticleFile::parse("a.md", "---\ntitle: T\npublished: maybe\nid: x\n---\n").unwrap_err();
        let found: Vec<_> =
            problems.iter().map(|p| (p.location.as_ref().unwrap().line, &*p.message)).collect();
        assert_eq!(found, [(3, "`published` is neither true nor false"), (4, "`id` is not a number")]);
    }
}
