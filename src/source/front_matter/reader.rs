//! Front matter's keys as values.

use super::document::Document;
use crate::{
    Problem, Result,
    content::{ArticleId, Entry, Fields, Key, Misread, Node, Value},
};

/// Where tools keep an article's number. The first that has one counts.
pub(crate) const ID_KEYS: [&str; 3] = ["devto.id", "devto_id", "devtoId"];

/// Reads keys, and collects every problem instead of stopping at the first.
pub(crate) struct KeyReader<'a> {
    pub document: &'a Document,
    pub problems: Vec<Problem>,
}

impl KeyReader<'_> {
    /// By byline's own key, or by that of the tool which managed the file before.
    pub(crate) fn opts_out(&mut self) -> bool {
        let is_off =
            |node: &Node| Ok(node.is_empty() || node.flag() == Some(false) || node.text() == Some("0"));
        self.read("byline", read_flag) == Some(Some(false))
            || self.read("devto", |node| Ok(node.flag())) == Some(Some(false))
            || self.read("devto_sync", is_off) == Some(true)
            || self.read("devtoSkip", read_flag) == Some(Some(true))
    }

    pub(crate) fn id<'n>(&mut self, own_keys: impl Iterator<Item = &'n str>) -> Option<ArticleId> {
        ID_KEYS.into_iter().chain(own_keys).find_map(|name| self.read(name, read_id).flatten())
    }

    /// `fields`, overridden by those that the file has under the names that `name_of` gives.
    pub(crate) fn fields(&mut self, mut fields: Fields, name_of: impl Fn(Key) -> String) -> Fields {
        let mut is_title_misread = false;
        for key in Key::ALL {
            let known_problems = self.problems.len();
            let value = self.read(&name_of(key), |node| key.read(node));
            is_title_misread |= key == Key::Title && self.problems.len() > known_problems;
            // Only an explicit `false` unpublishes.
            fields.extend(value.filter(|value| key != Key::Published || !value.is_unset()).map(|v| (key, v)));
        }
        if self.document.has_series_number() && self.document.get("devto.series").is_none() {
            fields.remove(&Key::Series);
        }
        if fields.get(&Key::Title).is_none_or(Value::is_unset) && !is_title_misread {
            let hint = "Add a `title`. If this file is not an article, add `byline: false`.";
            let problem = Problem::error("title", "the article has no title", hint);
            let problem = match self.document.entry(Key::Title.name()) {
                Ok(Some(entry)) => self.document.point_at(entry, problem),
                _ => problem.at(self.document.text(), 0..3),
            };
            self.problems.insert(0, problem);
        }
        fields
    }

    pub(crate) fn read<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&Node) -> Result<T, Misread>,
    ) -> Option<T> {
        let misread = |entry: &Entry, Misread(cause, hint)| {
            self.document.point_at(entry, Problem::error("front-matter", format!("`{name}` {cause}"), hint))
        };
        let entry = self.document.entry(name).transpose()?;
        let value = entry.and_then(|entry| read(&entry.value).map_err(|cause| misread(entry, cause)));
        value.map_err(|problem| self.problems.push(problem)).ok()
    }
}

fn read_flag(node: &Node) -> Result<Option<bool>, Misread> {
    if node.is_empty() { Ok(None) } else { node.flag().map(Some).ok_or(Misread::NOT_A_FLAG) }
}

fn read_id(node: &Node) -> Result<Option<ArticleId>, Misread> {
    let not_an_id = Misread("is not a number", "Give the article's number on DEV, or remove the key.");
    match node.text().map(|text| text.trim().parse()) {
        _ if node.is_empty() => Ok(None),
        Some(Ok(ArticleId(0))) => Ok(None),
        Some(Ok(id)) => Ok(Some(id)),
        _ => Err(not_an_id),
    }
}
