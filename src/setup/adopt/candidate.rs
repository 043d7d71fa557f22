//! A markdown file, and the signs of whether it is an article.

use super::{Exclusion, NODE_MODULES};
use crate::{
    Result,
    content::{ArticleId, Node},
    plan::Note,
    source::{Document, Project, Source},
};

/// Keys that little else than an article for DEV has.
const DEV_ONLY_KEYS: [&str; 4] = ["published", "cover_image", "canonical_url", "devto_id"];
const TEMPLATE_NAMES: [&str; 5] = ["template", "templates", "archetypes", "skeleton", "boilerplate"];
/// What the starter kits of devto-cli and dev-to-git call their samples, and what people type in their own.
const STAND_INS: [&str; 7] = [
    "name of your blog post",
    "my article title",
    "title",
    "your title",
    "your title here",
    "article title",
    "template",
];

pub(crate) struct Candidate {
    pub path: String,
    /// `None` without front matter that can be read.
    pub document: Option<Document>,
    pub id: Option<ArticleId>,
    /// Why byline would pass over it in any case.
    pub skipped: Option<Exclusion>,
}

impl Candidate {
    pub(crate) fn all(project: &Project) -> Result<Vec<Self>> {
        let paths = project.find(&["**/*.{md,markdown,mdx}".to_owned()], &[NODE_MODULES.to_owned()])?;
        Ok(paths.into_iter().map(|path| Self::read(project, path)).collect())
    }

    fn read(project: &Project, path: String) -> Self {
        let Ok(text) = project.read(&path) else {
            return Self { path, document: None, id: None, skipped: None };
        };
        let document = Document::parse(&text).ok().flatten();
        let (id, skipped) = match Source::parse(&path, &text) {
            Ok(Some(file)) => (file.id, None),
            Ok(None) if document.is_some() => (None, Some(Exclusion::OptsOut)),
            Ok(None) => (None, Some(Exclusion::NoFrontMatter)),
            Err(_) => (None, None),
        };
        Self { path, document, id, skipped }
    }

    fn value(&self, key: &str) -> Option<&Node> {
        Some(&self.document.as_ref()?.entry(key).ok()??.value)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    pub(crate) fn title(&self) -> Option<&Node> {
        self.value("title").filter(|title| !title.is_empty())
    }

    pub(crate) fn is_for_dev(&self) -> bool {
        self.skipped.is_none()
            && self.title().is_some()
            && (self.id.is_some() || DEV_ONLY_KEYS.iter().any(|key| self.has(key)))
            && !self.is_template(false)
    }

    pub(crate) fn has_dev_keys(&self) -> bool {
        DEV_ONLY_KEYS.iter().chain(&["tags", "series", "description"]).any(|key| self.has(key))
    }

    /// An id of its own proves an article, whatever it is called.
    pub(crate) fn is_template(&self, shares_id: bool) -> bool {
        let is_made_up = |id: ArticleId| id.0 > 99 && "1234567890".starts_with(&id.to_string());
        if !shares_id && self.id.is_some_and(|id| !is_made_up(id)) {
            return false;
        }
        let stem = self.path.rsplit_once('.').map_or(&*self.path, |(stem, _)| stem);
        let names: Vec<String> = stem.split('/').map(words).collect();
        let title = self.title().and_then(Node::text).unwrap_or_default();
        let is_blank_form = (title.starts_with("{{") && title.ends_with("}}"))
            || names.last().into_iter().chain([&words(title)]).any(|name| STAND_INS.contains(&name.as_str()));
        let is_named_so = names.iter().any(|name| {
            let name = ["article ", "post ", "blog ", "blog post "]
                .iter()
                .rev()
                .find_map(|kind| name.strip_prefix(kind))
                .unwrap_or(name);
            TEMPLATE_NAMES.contains(&name)
        });
        is_blank_form || (is_named_so && self.value("published").and_then(Node::flag) != Some(true))
    }

    /// What byline reads differently from how it looks.
    pub(crate) fn oddities(&self) -> Vec<Note> {
        let Some(document) = &self.document else { return Vec::new() };
        let found = [
            (
                document.has_series_number(),
                "Its `series` is DEV's number for the series, not a name, so the series is left as it is.",
            ),
            (
                document.has_second_block(),
                "It has a second block of front matter, which is ignored. Edit the first.",
            ),
            (
                self.value("organization_id").is_some_and(|id| !id.is_empty()),
                "Its `organization_id` is ignored. A live article stays where it is; a new one needs `organization: NAME`.",
            ),
        ];
        found
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, text)| Note::new(&self.path, text))
            .collect()
    }
}

/// In lower case, with one space for whatever stands between them.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
