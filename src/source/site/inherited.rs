//! What a site's own files say about its pages: Hugo's `cascade`, Jekyll's `defaults`, and the time zone.
//!
//! They are read on each run, so that a change to the site needs none in `byline.toml`.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use globset::{GlobBuilder, GlobMatcher};
use jiff::tz::TimeZone;

use super::{Generator, Site, below, folder};
use crate::{
    content::{Entry, Node},
    source::{front_matter::Document, project::Project},
    text::pattern,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    settings: OnceLock<Option<Node>>,
    /// What each `_index.md` says about the pages below it, by its path.
    sections: Arc<Mutex<HashMap<String, Option<Node>>>>,
    /// By pattern. `None` for one that is not valid.
    globs: Arc<Mutex<HashMap<String, Option<GlobMatcher>>>>,
}

impl Project {
    /// The settings in the first of `paths` that is there. A file that cannot be read has none.
    pub(crate) fn first_settings(&self, paths: impl IntoIterator<Item = String>) -> Option<Node> {
        let path = paths.into_iter().find(|path| self.exists(path))?;
        let node = self.read(&path).ok().and_then(|text| Node::of_settings(&path, &text));
        Some(node.unwrap_or(Node::Map(Vec::new())))
    }

    /// All of Hugo's config files as one.
    pub(crate) fn hugo_settings(&self) -> Option<Node> {
        let read = |stems: &[&str]| {
            let formats =
                |stem: &&str| ["toml", "yaml", "yml", "json"].map(|format| format!("{stem}.{format}"));
            self.first_settings(stems.iter().flat_map(formats))
        };
        let files = [
            read(&["config/production/hugo", "config/production/config"]),
            read(&["config/_default/hugo", "config/_default/config"]),
            read(&["hugo"]).or_else(|| read(&["config"]).filter(|config| config.get("baseURL").is_some())),
        ];
        let mut entries: Vec<_> = files.iter().flatten().flat_map(Node::entries).cloned().collect();
        for key in ["permalinks", "languages"] {
            let own_file = read(&[&format!("config/_default/{key}")]);
            entries.extend(own_file.map(|value| Entry { key: key.to_owned(), line: 0, value }));
        }
        files.iter().any(Option::is_some).then_some(Node::Map(entries))
    }

    /// Jekyll's config, and its folder with a final `/`. GitHub Pages also builds from `docs`.
    pub(crate) fn jekyll_settings(&self) -> Option<(&'static str, Node)> {
        ["", "docs/"].into_iter().find_map(|home| {
            Some((
                home,
                self.first_settings(["yml", "yaml", "toml"].map(|format| format!("{home}_config.{format}")))?,
            ))
        })
    }
}

impl Site {
    fn setting(&self, project: &Project, name: &str) -> Option<&Node> {
        let settings = self.cache.settings.get_or_init(|| match self.generator {
            Generator::Hugo => project.hugo_settings(),
            Generator::Jekyll => project.jekyll_settings().map(|(_, settings)| settings),
            _ => None,
        });
        settings.as_ref()?.get(name)
    }

    pub(super) fn zone(&self, project: &Project) -> TimeZone {
        let name =
            self.setting(project, "timezone").and_then(Node::text).unwrap_or(self.generator.traits().zone);
        // Naming UTC would open the database of zones.
        Some(name)
            .filter(|&name| name != "UTC")
            .and_then(|name| TimeZone::get(name).ok())
            .unwrap_or(TimeZone::UTC)
    }

    pub(super) fn time_keys(&self, project: &Project) -> Vec<&str> {
        let configured = |name| items(self.setting(project, "frontmatter").and_then(|keys| keys.get(name)));
        let own = ["publishDate", "date"].into_iter().flat_map(configured).filter_map(Node::text);
        own.chain(self.generator.traits().time_keys.iter().copied()).collect()
    }

    /// Whether the generator passes over the file at `path`, whatever it says.
    pub(super) fn excludes(&self, project: &Project, path: &str) -> bool {
        let (root, _) = self.root_of(path);
        let inside = below(root, path).unwrap_or(path);
        let name = path.rsplit('/').next().unwrap_or(path);
        match self.generator {
            // Whatever lies beside or below an `index.md` is only a file of that page.
            Generator::Hugo => folders_above(root, path)
                .skip(usize::from(name.starts_with("index.")))
                .any(|folder| folder != root && project.exists(&format!("{folder}/index.md"))),
            Generator::Jekyll => {
                let is_undated = path.contains("_posts/")
                    && !pattern!(r"^[0-9]{2,4}-[0-9]{1,2}-[0-9]{1,2}-").is_match(name);
                is_undated
                    || items(self.setting(project, "exclude"))
                        .iter()
                        .filter_map(Node::text)
                        .any(|scope| self.cache.is_within(folder(scope), inside))
            }
            Generator::Docusaurus | Generator::Astro => inside.split('/').any(|name| name.starts_with('_')),
            Generator::Zola => folders_above(root, path).any(|folder| {
                self.of_section(project, format!("{folder}/_index.md"), "draft")
                    .and_then(|draft| draft.flag())
                    == Some(true)
            }),
            _ => false,
        }
    }

    /// The tables of keys that the page at `path` gets unless it has them itself. The first with a key counts.
    pub(super) fn inherited(&self, project: &Project, path: &str, language: Option<&str>) -> Vec<Node> {
        let (root, _) = self.root_of(path);
        let inside = below(root, path).unwrap_or(path);
        match self.generator {
            Generator::Jekyll => self.cache.defaults(items(self.setting(project, "defaults")), inside),
            Generator::Hugo => {
                let default = self.setting(project, "defaultContentLanguage").and_then(Node::text);
                let code = language.or(default).unwrap_or("en");
                let sections = folders_above(root, path).filter_map(|folder| {
                    let mut indexes =
                        [format!("{folder}/_index.{code}.md"), format!("{folder}/_index.md")].into_iter();
                    indexes.find_map(|index| self.of_section(project, index, "cascade"))
                });
                let cascades = Vec::from_iter(sections.chain(self.setting(project, "cascade").cloned()));
                let tables = cascades.iter().flat_map(Node::items);
                tables.filter(|table| self.cache.targets(table, inside)).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The value of `key` in the section page `index`. It is cached by path, since each generator reads just one key.
    fn of_section(&self, project: &Project, index: String, key: &str) -> Option<Node> {
        let read = |index: &String| {
            let text = project.read(index).ok()?;
            match text.find("\n}").filter(|_| text.starts_with('{')) {
                Some(end) => Node::of_settings(index, &text[..end + 2])?.get(key).cloned(),
                None => Document::parse(&text).ok()??.get(key).cloned(),
            }
        };
        let mut known = self.cache.sections.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(index).or_insert_with_key(read).clone()
    }
}

/// From the folder of `path` up to `root`.
fn folders_above<'p>(root: &str, path: &'p str) -> impl Iterator<Item = &'p str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).take_while(move |folder| folder.len() >= root.len())
}

fn items(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], Node::items)
}

impl Cache {
    /// `scope` is a file, a folder or a pattern, as Jekyll's config names them.
    fn is_within(&self, scope: &str, path: &str) -> bool {
        match scope.contains('*') {
            true => self.matches(scope, path) || self.matches(&format!("{scope}/**"), path),
            false => scope == path || below(scope, path).is_some(),
        }
    }

    fn matches(&self, pattern: &str, text: &str) -> bool {
        let mut known = self.globs.lock().unwrap_or_else(PoisonError::into_inner);
        let glob = known.entry(pattern.to_owned()).or_insert_with(|| {
            let glob = GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
            glob.ok().map(|glob| glob.compile_matcher())
        });
        glob.as_ref().is_some_and(|glob| glob.is_match(text))
    }

    /// Whether a table of Hugo's `cascade` is meant for the page at `path`, from the content folder.
    fn targets(&self, table: &Node, path: &str) -> bool {
        let target = table.get("target").or(table.get("_target"));
        let page = path.rsplit_once('.').map_or(path, |(stem, _)| stem).trim_end_matches("/index");
        // To Hugo, `**` spans folders wherever it stands.
        let holds = |name, texts: &[&str]| {
            let pattern = target.and_then(|target| target.get(name)?.text());
            pattern.is_none_or(|pattern| {
                let patterns = [pattern.to_owned(), pattern.replace("**", "*/**")];
                texts.iter().any(|text| patterns.iter().any(|pattern| self.matches(pattern, text)))
            })
        };
        holds("path", &[&format!("/{page}"), &format!("/{path}")])
            && holds("kind", &["page"])
            && holds("environment", &["production"])
    }

    /// The values of Jekyll's `defaults` for the file at `path`: the longest path first, then one with a type, then the last.
    fn defaults(&self, all: &[Node], path: &str) -> Vec<Node> {
        let kind = if path.split('/').any(|name| name == "_posts") { "posts" } else { "pages" };
        let mut found = Vec::from_iter(all.iter().filter_map(|default| {
            let scope = |name| default.get("scope")?.get(name).filter(|node| !node.is_empty())?.text();
            let within = folder(scope("path").unwrap_or_default());
            // The permalink of all posts is `canonical`, which the user may have corrected.
            let is_canonical = |entry: &Entry| {
                entry.key == "permalink" && kind == "posts" && matches!(within, "" | "_posts")
            };
            let values = default.get("values")?.entries().iter().filter(|entry| !is_canonical(entry));
            (self.is_within(within, path) && scope("type").is_none_or(|wanted| wanted == kind))
                .then(|| ((within.len(), scope("type").is_some()), Node::Map(values.cloned().collect())))
        }));
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().rev().map(|(_, values)| values).collect()
    }
}
