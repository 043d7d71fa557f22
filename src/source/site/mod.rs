//! Cross-posting: the pages of a static site as DEV articles.

mod address;
mod compose;
mod facts;
mod generator;
mod inherited;
mod pages;
pub(super) mod rules;

use std::{collections::BTreeMap, fmt, fs, io::Read};

use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

pub(crate) use self::generator::Generator;
pub(crate) use self::{compose::escaped_shortcodes, generator::Syntax, pages::Pages};
use self::{facts::Facts, rules::Rule};
use super::{
    file::Source,
    files::MAX_FILE_BYTES,
    front_matter::{ID_KEYS, SiteKeys},
    project::Project,
};
use crate::{
    Problem, Result,
    content::{Key, Value, is_local},
};

/// Where Jekyll's Chirpy theme has a page name the folder of its images.
const MEDIA_KEYS: [&str; 2] = ["media_subpath", "img_path"];

/// The `[site]` table of `byline.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    #[serde(default)]
    pub generator: Generator,
    /// Where the site is served. `init` cannot always find it, and no page is sent without it.
    pub url: Option<BaseUrl>,
    /// The folder that the generator reads pages from, relative to the project's root.
    content: Option<String>,
    /// The template for a page's address below `url`.
    pub canonical: Option<String>,
    /// Templates for the pages in particular folders.
    #[serde(default)]
    pub folders: BTreeMap<String, String>,
    /// The codes that Hugo finds in names like `post.fr.md`, the default language first.
    #[serde(default)]
    languages: Vec<String>,
    /// By language, the folder of its pages, where it has one of its own.
    #[serde(default)]
    translations: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) keys: SiteKeys,
    /// By the name of a shortcode, an include or a component.
    #[serde(default)]
    pub(super) convert: BTreeMap<String, Rule>,
    #[serde(skip)]
    cache: inherited::Cache,
}

/// An http or https address that ends in `/`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl(pub Url);

impl Site {
    /// Reads `text` as the page at `path`; `Ok(None)` unless it opts in.
    pub(crate) fn parse(
        &self,
        project: &Project,
        path: &str,
        text: &str,
    ) -> Result<Option<Source>, Vec<Problem>> {
        let Some(mut page) = self.opted_in(path, text)? else { return Ok(None) };
        let base = self.base().map_err(|problem| vec![problem.in_file(path)])?;
        if let Some(own) = page.typed.text(Key::CanonicalUrl).filter(|own| is_local(own)) {
            page.typed.fields.insert(Key::CanonicalUrl, Value::Text(base.absolute(own).into()));
        }
        let (facts, now) = (Facts::new(self, project, path, Some(&page.document)), Timestamp::now());
        let (address, time, withheld) =
            (facts.address(), facts.publication(), facts.withheld(project, path, now));
        page.withheld = withheld;
        if let Some(time) = time.filter(|&time| time > now && page.typed.is_published()) {
            page.hold_until(time);
        }
        match address {
            Ok(address) => Ok(Some(page.served_at(address.as_str()))),
            Err(_) if page.typed.get(Key::CanonicalUrl).is_some() => Ok(Some(page)),
            Err(problem) => Err(vec![problem.in_file(path)]),
        }
    }

    pub fn opted_in(&self, path: &str, text: &str) -> Result<Option<Source>, Vec<Problem>> {
        if self.may_opt_in(text) { Source::parse_page(path, text, self) } else { Ok(None) }
    }

    /// Judges without parsing, so that the site's other pages cost nothing and may be broken.
    fn may_opt_in(&self, text: &str) -> bool {
        let mut lines = text.trim_start().lines().map(str::trim_end);
        let Some(fence @ ("---" | "+++")) = lines.next() else { return false };
        lines.take_while(|line| *line != fence).any(|line| {
            let line = line.trim_start_matches([' ', '[', '"', '\'']);
            let (key, value) = line.split_once([':', '=', '.', ']']).unwrap_or_default();
            let key = key.trim_end_matches([' ', '"', '\'']);
            // `devto.id` is among them, so the `devto` key itself counts.
            let mut names =
                ID_KEYS.into_iter().chain(self.keys.id.iter()).filter_map(|name| name.split('.').next());
            value.trim() != "false" && names.any(|name| name.eq_ignore_ascii_case(key))
        })
    }

    /// Whether a file that cannot be read or parsed shows no sign of opting in, and so is skipped without an error.
    pub(crate) fn leaves_out(&self, project: &Project, path: &str) -> bool {
        let mut bytes = Vec::new();
        let file = project.contained(path).ok().and_then(|file| fs::File::open(file).ok());
        file.is_none_or(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).is_err())
            || !self.may_opt_in(&encoding_rs::UTF_8.decode(&bytes).0)
    }

    fn base(&self) -> Result<&BaseUrl, Problem> {
        self.url.as_ref().ok_or_else(|| {
            let message = "the site's address is not known, so neither is this page's canonical URL";
            Problem::error(
                "site",
                message,
                "Set `url` under [site] in byline.toml, or run `byline init --site-url URL`.",
            )
        })
    }

    /// Without a final `/`; empty for the project's root.
    pub fn content(&self) -> &str {
        self.content.as_deref().map_or(self.generator.traits().content, folder)
    }

    /// The content folder that has `path`, and its language if it is a translation's.
    fn root_of(&self, path: &str) -> (&str, Option<&str>) {
        let translated = self.translations.iter().map(|(code, root)| (folder(root), Some(code.as_str())));
        let roots =
            translated.chain([(self.content(), None)]).filter(|(root, _)| below(root, path).is_some());
        roots.max_by_key(|(root, _)| root.len()).unwrap_or((self.content(), None))
    }
}

/// A page on its way to DEV.
pub(crate) struct Page<'a> {
    pub site: &'a Site,
    pub project: &'a Project,
    pub base: &'a BaseUrl,
    pub path: &'a str,
    pub address: Option<Url>,
    /// What the theme puts before the path of each image.
    pub media: Option<&'a str>,
}

impl<'a> Page<'a> {
    /// `None` unless the project is a site.
    pub(crate) fn new(project: &'a Project, source: &'a Source) -> Option<Self> {
        let (site, Source { path, document, .. }) = (project.config.site.as_ref()?, source);
        let media =
            MEDIA_KEYS.iter().find_map(|key| document.get(key).filter(|node| !node.is_empty())?.text());
        let address = site.address(project, path, Some(document)).ok();
        Some(Self { site, project, base: site.url.as_ref()?, path, address, media })
    }

    pub(crate) fn is_mdx(&self) -> bool {
        self.path.ends_with(".mdx") || self.site.generator.traits().is_mdx
    }

    pub(crate) fn has(&self, syntax: Syntax) -> bool {
        self.site.generator.traits().syntaxes.contains(&syntax)
    }
}

impl BaseUrl {
    /// The address of `path` on the site. Its query and anchor are kept.
    pub fn join(&self, path: &str) -> Url {
        self.0.join(&format!("./{}", path.trim_start_matches('/'))).unwrap_or_else(|_| self.0.clone())
    }

    /// Like [`Self::join`], for a path that may start with the base address's own.
    pub fn absolute(&self, path: &str) -> Url {
        let own = self.0.path().trim_end_matches('/');
        let below =
            path.strip_prefix(own).filter(|rest| rest.is_empty() || rest.starts_with(['/', '#', '?']));
        self.join(below.unwrap_or(path))
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl std::str::FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/'))).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none())
            .map(Self)
            .ok_or("expected the site's address, like https://example.com/blog/")
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A folder as a config spells it, without `./` and a final `/`.
pub(crate) fn folder(typed: &str) -> &str {
    let folder = typed.trim_start_matches("./").trim_matches('/');
    if folder == "." { "" } else { folder }
}

/// `path` relative to `folder`, if it lies there.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}
