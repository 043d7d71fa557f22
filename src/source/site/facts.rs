//! What a page's path, its front matter and the site's defaults say about it, and whether the site serves it.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use super::{Generator, Site, below};
use crate::{
    content::{Node, parse_date_in, parse_site_time},
    source::{front_matter::Document, project::Project},
    text::pattern,
};

pub(super) struct Facts<'a> {
    pub site: &'a Site,
    document: Option<&'a Document>,
    inherited: Vec<Node>,
    pub zone: TimeZone,
    time_keys: Vec<&'a str>,
    /// The template that `[site.folders]` has for it.
    pub template: Option<&'a str>,
    /// The folders between the content folder and the page, without a bundle's own.
    pub folders: Vec<&'a str>,
    /// The file's name without its extension, or its bundle's.
    pub name: &'a str,
    pub language: Option<&'a str>,
    /// An `_index.md`, which stands for its folder.
    pub is_section: bool,
}

impl<'a> Facts<'a> {
    pub(super) fn new(
        site: &'a Site,
        project: &Project,
        path: &'a str,
        document: Option<&'a Document>,
    ) -> Self {
        let (root, by_folder) = site.root_of(path);
        // A translation has the template of the page that it translates.
        let original = by_folder.and(below(root, path)).map(|inside| format!("{}/{inside}", site.content()));
        let configured = site.folders.iter().map(|(name, template)| (super::folder(name), template.as_str()));
        let configured =
            configured.filter(|(name, _)| below(name, original.as_deref().unwrap_or(path)).is_some());
        let configured = configured.max_by_key(|(name, _)| name.len());
        let root = match (site.generator, configured) {
            (Generator::Astro | Generator::Next, Some((name, _))) => name,
            _ => root,
        };
        let mut folders: Vec<_> = below(root, path).unwrap_or(path).split('/').collect();
        let file = folders.pop().unwrap_or_default();
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let translated = stem.rsplit_once('.').filter(|(_, code)| site.languages.iter().any(|l| l == code));
        let (stem, language) = translated.map_or((stem, by_folder), |(stem, code)| (stem, Some(code)));
        let is_bundle = match site.generator {
            Generator::Jekyll => false,
            Generator::Eleventy if folders.last() == Some(&stem) => true,
            Generator::Next if stem == "page" => true,
            _ => stem == "index",
        };
        Self {
            site,
            document,
            inherited: site.inherited(project, path, language),
            zone: site.zone(project),
            time_keys: site.time_keys(project),
            template: configured.map(|(_, template)| template),
            name: if is_bundle { folders.pop().unwrap_or_default() } else { stem },
            folders,
            language,
            is_section: stem == "_index",
        }
    }

    pub(super) fn own(&self, key: &str) -> Option<&Node> {
        self.document?.get(key).filter(|node| !node.is_empty())
    }

    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.own(key).or_else(|| self.inherited.iter().find_map(|table| table.get(key)))
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|node| !node.is_empty())?.text().map(str::trim)
    }

    fn time(&self, key: &str) -> Option<Timestamp> {
        let text = self.text(key)?;
        // Ruby's YAML reads a time that has seconds and no zone as UTC.
        let is_utc = self.site.generator == Generator::Jekyll
            && matches!(self.get(key), Some(Node::Scalar { quoted: false, .. }))
            && pattern!(r"^[0-9-]+[ Tt]+[0-9]+:[0-9]+:[0-9.]+$").is_match(text);
        parse_date_in(text, &if is_utc { TimeZone::UTC } else { self.zone.clone() })
    }

    /// When the page comes out on the site.
    pub(super) fn publication(&self) -> Option<Timestamp> {
        let in_path = || {
            let folders = if self.site.generator == Generator::Docusaurus { &self.folders[..] } else { &[] };
            let path = [folders, &[self.name]].concat().join("/");
            let date =
                pattern!(r"(?:^|/)([0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}(?:T[0-9:]+(?:Z|[+-][0-9:]{5}))?)")
                    .captures(&path)?;
            parse_date_in(&date[1], &self.zone)
        };
        self.time_keys.iter().find_map(|key| self.time(key)).or_else(in_path)
    }

    /// Whether only the day of [`Self::publication`] could be read, and that has not passed in every zone.
    fn has_unread_hour(&self, now: Timestamp) -> bool {
        let text = self.time_keys.iter().find_map(|key| self.text(key));
        text.is_some_and(|text| text.contains(':') && parse_site_time(text, &self.zone).is_none())
            && self.publication().is_some_and(|day| now.duration_since(day) < SignedDuration::from_hours(48))
    }

    /// Why the site will not serve the page, however long one waits.
    pub(super) fn withheld(&self, project: &Project, path: &str, now: Timestamp) -> Option<&'static str> {
        let flag = |key| self.get(key).and_then(Node::flag);
        let is_never_rendered = |key| {
            let render = self.get(key).and_then(|options| options.get("render")?.text());
            matches!(render, Some("never" | "link" | "false"))
        };
        let is_expired = ["expiryDate", "unpublishDate"]
            .iter()
            .find_map(|key| self.time(key))
            .is_some_and(|time| time <= now.max(self.publication().unwrap_or(now)));
        match self.site.generator {
            _ if flag("draft") == Some(true) => Some("it is a draft"),
            _ if flag("published") == Some(false) => Some("it is not published"),
            _ if self.site.excludes(project, path) => Some("it is not built as a page"),
            _ if self.has_unread_hour(now) => {
                Some("byline cannot read its time; write it like 2030-01-31T09:00:00+01:00")
            }
            Generator::Zola if flag("render") == Some(false) => Some("it is not rendered"),
            _ if is_expired => Some("it has expired"),
            Generator::Jekyll if self.folders.contains(&"_drafts") => Some("it is in `_drafts`"),
            Generator::Hugo
                if flag("headless") == Some(true)
                    || is_never_rendered("build")
                    || is_never_rendered("_build") =>
            {
                Some("it is not rendered")
            }
            Generator::Eleventy if flag("permalink") == Some(false) => Some("it has no permalink"),
            _ => None,
        }
    }
}
