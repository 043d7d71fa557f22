//! `byline.toml`. A pull request can edit it, so nothing here chooses where the key is sent.

use serde::Deserialize;
use url::Url;

use super::{settings, site::Site};
use crate::{Problem, Result, forem::TagKind, text::lines_from};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Patterns for the files that are articles, relative to the project's root.
    #[serde(deserialize_with = "settings::patterns")]
    pub articles: Vec<String>,
    #[serde(deserialize_with = "settings::patterns")]
    pub exclude: Vec<String>,
    /// A file in which another tool keeps the articles' ids.
    pub ids: Option<String>,
    /// Where the project's root is served, for images. By default they come from the git remote.
    pub image_base: Option<Url>,
    /// The organization for new articles whose file has no `organization` key.
    pub organization: Option<String>,
    pub check: CheckConfig,
    /// Join the lines of hand-wrapped paragraphs, which DEV would show broken.
    pub unwrap: bool,
    /// A markdown file whose text goes below each article.
    pub footer: Option<String>,
    /// A markdown file that `byline new` starts each article from.
    pub template: Option<String>,
    /// Present if the articles are pages of a site, which are cross-posted.
    pub site: Option<Site>,
    pub ledger: LedgerConfig,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LedgerConfig {
    /// The remote's branch that `apply --push` writes to.
    pub branch: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckConfig {
    /// Rules to silence in every file.
    #[serde(deserialize_with = "settings::list")]
    pub allow: Vec<String>,
    /// Liquid tags that the server has and byline does not know.
    #[serde(deserialize_with = "settings::list")]
    pub liquid_tags: Vec<String>,
    /// The same, for those that need an `end` tag.
    #[serde(deserialize_with = "settings::list")]
    pub liquid_blocks: Vec<String>,
}

impl CheckConfig {
    /// The config comes first, since it describes the user's own instance.
    pub(crate) fn tag_kind(&self, name: &str) -> Option<TagKind> {
        let configured = [(&self.liquid_blocks, TagKind::Block), (&self.liquid_tags, TagKind::Inline)];
        let configured =
            configured.into_iter().find_map(|(names, kind)| names.iter().any(|n| n == name).then_some(kind));
        configured.or_else(|| TagKind::of(name))
    }
}

impl Config {
    pub const FILE: &str = "byline.toml";

    pub fn why_no_articles(&self) -> String {
        let patterns = self.articles.join(", ");
        match self.site {
            Some(_) => format!("no page in {patterns} opts in; add `devto: true` to cross-post one"),
            None => format!("no file with front matter matches {patterns}"),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        settings::from_toml(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line =
                lines_from(text, 0).find(|(line, _)| line.end > span.start).map_or("", |(_, line)| line);
            let hint = match line.contains('\\') {
                true => "Write `/` between folders, also on Windows.",
                false => "Correct it, or remove the line to get the default.",
            };
            let problem = Problem::error("config", error.message(), hint).in_file(Self::FILE);
            problem.at(text, span).into()
        })
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            articles: vec!["articles/**/*.md".to_owned()],
            exclude: Vec::new(),
            ids: None,
            image_base: None,
            unwrap: false,
            footer: None,
            template: None,
            site: None,
            organization: None,
            check: CheckConfig::default(),
            ledger: LedgerConfig::default(),
        }
    }
}

impl Default for LedgerConfig {
    fn default() -> Self {
        Self { branch: "byline-ledger".to_owned() }
    }
}
