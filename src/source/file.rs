//! What an article's file asks for.

use std::sync::OnceLock;

use jiff::Timestamp;

use super::{
    anchors::Anchors,
    conflict,
    front_matter::{Document, KeyReader, PageFields, page},
    site::Site,
};
use crate::{
    Problem, Result,
    content::{ArticleId, Content, Fields, Key, Misread, Node, Patch, Stamp, Tree, Value, read_username},
};

/// An article's file, as it was typed. Rendering it changes nothing here.
#[derive(Clone, Debug)]
pub struct Source {
    /// Relative to the project's root, with `/` between folders.
    pub path: String,
    pub document: Document,
    pub id: Option<ArticleId>,
    /// The username of the one account that may manage it.
    pub author: Option<String>,
    pub stamp: Option<Stamp>,
    /// The fields and the body as the file spells them.
    pub typed: Content,
    /// Conflict markers that no `pull` left. They block a write, but not a comparison.
    pub conflict: Option<Problem>,
    /// `None` for a file that is written for DEV.
    page: Option<PageFields>,
    /// Read once a link names one.
    anchors: OnceLock<Anchors>,
    /// The file has not turned the project's footer down.
    pub takes_footer: bool,
    /// Why the page's own site does not serve it.
    pub withheld: Option<&'static str>,
}

impl Source {
    /// The front matter key that silences rules for one file.
    pub const ALLOW_KEY: &str = "byline_allow";
    pub const AUTHOR_KEY: &str = "devto_author";

    /// `Ok(None)` if the text is not an article: it has no front matter, or opts out.
    pub fn parse(path: &str, text: &str) -> Result<Option<Self>, Vec<Problem>> {
        Self::read(path, text, None)
    }

    /// Reads a site's page through its keys; `Ok(None)` unless it opts in.
    pub fn parse_page(path: &str, text: &str, site: &Site) -> Result<Option<Self>, Vec<Problem>> {
        Self::read(path, text, Some(site))
    }

    fn read(path: &str, text: &str, site: Option<&Site>) -> Result<Option<Self>, Vec<Problem>> {
        let located =
            |problems: Vec<Problem>| problems.into_iter().map(|p| p.in_file(path)).collect::<Vec<_>>();
        let Some(document) = Document::parse(text).map_err(|problem| located(vec![problem]))? else {
            return Ok(None);
        };
        let mut reader = KeyReader { document: &document, problems: Vec::new() };
        if reader.opts_out() {
            return Ok(None);
        }
        let (fields, id, page) = match site {
            None => {
                (reader.fields(Fields::new(), |key| key.to_string()), reader.id(["id"].into_iter()), None)
            }
            Some(site) => {
                let opts_in = |node: &Node| match node {
                    Node::Map(_) => Ok(true),
                    _ if node.is_empty() => Ok(false),
                    _ => node.flag().ok_or(Misread("is not true, false or a table", "Write `devto: true`.")),
                };
                let (is_in, id) = (reader.read(page::TABLE, opts_in), reader.id(site.keys.id.iter()));
                if is_in != Some(true) && id.is_none() && reader.problems.is_empty() {
                    return Ok(None);
                }
                let page = PageFields::read(&mut reader, site);
                (reader.fields(page.own.clone(), page::override_of), id, Some(page))
            }
        };
        let author = reader.read(Self::AUTHOR_KEY, read_username).flatten();
        let stamp =
            reader.read(Stamp::KEY, |node| Ok(node.text().and_then(|text| text.parse().ok()))).flatten();
        let flag =
            |node: &Node| if node.is_empty() { Ok(true) } else { node.flag().ok_or(Misread::NOT_A_FLAG) };
        // A site's theme may have a `footer` key of its own, with any value.
        let takes_footer = match page {
            None => reader.read("footer", flag),
            Some(_) => reader.read("devto.footer", flag).or(document.get("footer").and_then(Node::flag)),
        } != Some(false);
        // Markers that no `pull` left may have been live for years, so they block a write and no more.
        let mut conflict = conflict::in_body(document.text(), document.body_start(), stamp.as_ref());
        reader.problems.extend(conflict.take_if(|_| stamp.is_some()));
        if !reader.problems.is_empty() {
            return Err(located(reader.problems));
        }
        let typed = Content { fields, body: document.shared_body() };
        let conflict = conflict.map(|problem| problem.in_file(path));
        Ok(Some(Self {
            path: path.to_owned(),
            document,
            id,
            author,
            stamp,
            typed,
            conflict,
            page,
            anchors: OnceLock::new(),
            takes_footer,
            withheld: None,
        }))
    }

    /// Whether the front matter is a site's, rather than DEV's.
    pub fn is_page(&self) -> bool {
        self.page.is_some()
    }

    /// The page at the address that its site implies, unless one of its keys has another.
    pub(super) fn served_at(mut self, address: &str) -> Self {
        for fields in self.page.iter_mut().map(|page| &mut page.own).chain([&mut self.typed.fields]) {
            fields.entry(Key::CanonicalUrl).or_insert_with(|| Value::text(address));
        }
        self
    }

    /// Schedules the page for when its site brings it out, unless it asks for a later time itself.
    pub(super) fn hold_until(&mut self, time: Timestamp) {
        for fields in self.page.iter_mut().map(|page| &mut page.own).chain([&mut self.typed.fields]) {
            if fields.get(&Key::PublishedAt).and_then(Value::as_time).is_none_or(|own| own < time) {
                fields.insert(Key::PublishedAt, Value::time(time));
            }
        }
    }

    pub fn anchors(&self) -> &Anchors {
        self.anchors.get_or_init(|| Anchors::new(&Tree::new(self.typed.body.clone())))
    }

    /// The names under [`Self::ALLOW_KEY`], as a list or with commas between them.
    pub fn allowed(&self) -> impl Iterator<Item = &str> {
        let entries =
            self.document.entries().iter().filter(|entry| entry.key.eq_ignore_ascii_case(Self::ALLOW_KEY));
        let items = entries.flat_map(|entry| entry.value.items());
        let texts = items.filter(|item| !item.is_empty()).filter_map(Node::text);
        texts.flat_map(|text| text.split([',', ' '])).filter(|name| !name.is_empty())
    }

    pub fn text(&self) -> &str {
        self.document.text()
    }

    /// `document`, a version of this file, with `edit` made in the file's own terms.
    pub fn edit(&self, document: Document, edit: &Patch) -> Result<Document, Problem> {
        let document = edit
            .fields
            .iter()
            .try_fold(document, |document, (&key, value)| self.with(&document, key, Some(value)))?;
        edit.body.as_ref().map_or(Ok(document.clone()), |body| document.with_body(body))
    }

    /// The file's text with its article's `id`. A site, or the writer, may have a use of their own for that key.
    pub fn with_id(&self, id: ArticleId) -> Result<String, Problem> {
        let is_taken = self.is_page() || self.document.get("id").is_some_and(|node| !node.is_empty());
        Ok(self.document.with_number(if is_taken { "devto_id" } else { "id" }, id.0)?.text().to_owned())
    }

    /// `document` with the project's footer turned on or off, if `wanted` says which.
    pub fn with_footer(&self, document: Document, wanted: Option<bool>) -> Result<Document, Problem> {
        match wanted.filter(|&wanted| wanted != self.takes_footer) {
            Some(wanted) => document.with("footer", (!wanted).then_some(&Value::Flag(false))),
            None => Ok(document),
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn field(line: &str, key: Key) -> Option<Value> {
        let title = if key == Key::Title { "" } else { "title: T\n" };
        let file = Source::parse("a.md", &format!("---\n{title}{line}\n---\nBody")).unwrap().unwrap();
        file.typed.get(key).cloned()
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
        let parse = |lines: &str| Source::parse("a.md", &format!("---\ntitle: T\n{lines}\n---\n")).unwrap();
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
        let problems = Source::parse("a.md", "---\ntitle: T\npublished: maybe\nid: x\n---\n").unwrap_err();
        let found: Vec<_> =
            problems.iter().map(|p| (p.location.as_ref().unwrap().line, &*p.message)).collect();
        assert_eq!(found, [(3, "`published` is neither true nor false"), (4, "`id` is not a number")]);
    }
}
