//! Recognising a site, and writing down how it is laid out.

mod astro;
mod hugo;
mod infer;
mod jekyll;
mod others;
mod rules;

use std::{collections::BTreeMap, fmt::Write};

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::infer::Guess;
use self::rules::Usage;
use super::config::{URL_TO_FILL_IN, list, quoted};
use crate::{
    Result,
    content::Node,
    source::{BaseUrl, Config, Document, Generator, Project, Site},
};

/// How many pages are looked at to learn the site's keys.
const SAMPLE: usize = 200;

type Detector = fn(&Project) -> Result<Option<Layout>>;

/// Those that can go by a folder's name alone come last.
const DETECTORS: [(Generator, Detector); 8] = [
    (Generator::Docusaurus, others::docusaurus),
    (Generator::Eleventy, others::eleventy),
    (Generator::Next, others::next),
    (Generator::Zola, others::zola),
    (Generator::Zenn, others::zenn),
    (Generator::Astro, astro::layout),
    (Generator::Jekyll, jekyll::layout),
    (Generator::Hugo, hugo::layout),
];

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct SiteProposal {
    pub generator: Generator,
    /// The whole of `byline.toml`: the `articles` patterns and the `[site]` table.
    #[serde(skip)]
    pub config: String,
    /// How many pages opt in, and how many there are.
    pub cross_posted: usize,
    pub pages: usize,
    /// One page's path and the canonical URL that it would get.
    pub example: Option<(String, String)>,
    /// The site's own shortcodes, includes and components, the most used first.
    pub calls: Vec<Usage>,
    /// What could not be found out.
    pub doubts: Vec<String>,
    #[serde(skip)]
    guesses: Vec<Guess>,
}

/// What a generator's own files say.
#[derive(Default)]
struct Layout {
    articles: Vec<String>,
    url: Option<String>,
    content: Option<String>,
    canonical: Option<String>,
    folders: BTreeMap<String, String>,
    languages: Vec<String>,
    translations: BTreeMap<String, String>,
    /// The site is set to show every line break, as DEV does.
    breaks_lines: bool,
    doubts: Vec<String>,
    guesses: Vec<Guess>,
}

/// `None` if the project is no site. `url` replaces the base address that the site's config gives.
pub(crate) fn propose(project: &Project, url: Option<&BaseUrl>) -> Result<Option<SiteProposal>> {
    let mut found = DETECTORS.iter().filter_map(|(generator, detect)| {
        Some(detect(project).transpose()?.map(|layout| (*generator, layout)))
    });
    let Some((generator, mut layout)) = found.next().transpose()? else { return Ok(None) };
    let url = url.cloned().or_else(|| layout.url.as_ref()?.parse().ok().filter(is_real));
    if url.is_none() {
        let doubt = "The site's address is not known, and nothing is sent until it is: run `byline init --site-url URL`.";
        layout.doubts.insert(0, doubt.to_owned());
    }
    let paths = project.find(&layout.articles, &[])?;
    let pages = sample(project, &paths);
    // Articles that another tool has sent would all change.
    layout.breaks_lines |= pages.iter().any(|(_, page)| page.get("devtoId").is_some());
    let config = layout.to_toml(generator, url.as_ref()) + &keys_table(&pages);

    let site = Config::parse(&config)?.site;
    let calls = site.as_ref().map(|site| rules::usages(project, site, &paths)).unwrap_or_default();
    let is_in = |path: &&String| {
        site.as_ref()
            .zip(project.read(path).ok())
            .is_some_and(|(site, text)| !matches!(site.opted_in(path, &text), Ok(None)))
    };
    let cross_posted: Vec<_> = paths.iter().filter(is_in).collect();
    let example = cross_posted
        .first()
        .copied()
        .or(paths.last())
        .and_then(|path| example(project, site.as_ref()?, path));
    Ok(Some(SiteProposal {
        generator,
        config: config + &rules::convert_table(&calls),
        calls,
        cross_posted: cross_posted.len(),
        pages: paths.len(),
        example,
        doubts: layout.doubts,
        guesses: layout.guesses,
    }))
}

fn example(project: &Project, site: &Site, path: &str) -> Option<(String, String)> {
    let document = Document::parse(&project.read(path).ok()?).ok()?;
    Some((path.to_owned(), site.address(project, path, document.as_ref()).ok()?.into()))
}

/// Not the stand-in that a starter's config comes with.
fn is_real(url: &BaseUrl) -> bool {
    let host = url.0.host_str().unwrap_or_default().trim_start_matches("www.");
    !["example.com", "example.org", "localhost", "127.0.0.1"].contains(&host)
}

impl Layout {
    /// Marks the template of `folder`, or else `canonical`, as a guess.
    fn guess(&mut self, folder: Option<&str>, doubt: &str) {
        self.doubts.push(doubt.to_owned());
        self.guesses.push(Guess { folder: folder.map(str::to_owned), doubt: doubt.to_owned() });
    }

    fn to_toml(&self, generator: Generator, url: Option<&BaseUrl>) -> String {
        let mut text = format!(
            "# The site's pages. One goes to DEV only if it has `devto: true` or a DEV id.\narticles = {}\n\n\
             # DEV shows every line break. This joins the lines of a paragraph that is wrapped by hand.\nunwrap = {}\n\n\
             [site]\ngenerator = {}\n# Where the site is served.\n{}",
            list(&self.articles),
            generator.traits().joins_lines && !self.breaks_lines,
            quoted(&generator.to_string().to_lowercase()),
            url.map_or(URL_TO_FILL_IN.to_owned(), |url| format!("url = {}\n", quoted(&url.to_string()))),
        );
        if let Some(content) =
            self.content.as_deref().filter(|&content| content != generator.traits().content)
        {
            let _ = writeln!(text, "content = {}", quoted(content));
        }
        if !self.languages.is_empty() {
            let _ = writeln!(text, "languages = {}", list(&self.languages));
        }
        let canonical = quoted(self.canonical.as_deref().unwrap_or(generator.traits().canonical));
        let _ = writeln!(
            text,
            "# A page's address below that, which DEV is given as the canonical URL.\ncanonical = {canonical}"
        );
        for (heading, table) in [
            ("Folders whose pages have other addresses.\n[site.folders]", &self.folders),
            ("Languages with a folder of their own.\n[site.translations]", &self.translations),
        ] {
            text.extend((!table.is_empty()).then(|| format!("\n# {heading}\n")));
            text.extend(table.iter().map(|(name, value)| format!("{} = {}\n", quoted(name), quoted(value))));
        }
        text
    }
}

/// The mapping of the keys that the pages use, the commonest first.
fn keys_table(pages: &[(String, Document)]) -> String {
    let uses = |name: &str| {
        pages.iter().filter(|(_, page)| page.get(name).is_some_and(|node| !node.is_empty())).count()
    };
    let mut text = "\n# Which front matter gives DEV's fields. A page's `devto` table overrides any of them.\n[site.keys]\n".to_owned();
    if uses("devtoId") > 0 {
        return text
            + "# As hudevto sent them.\ndescription = \"description\"\ntags = \"keywords\"\ncover_image = \"images\"\nseries = []\n";
    }
    for (field, names) in [
        ("draft", "draft isDraft"),
        ("description", "description summary excerpt spoiler"),
        ("tags", "tags keywords topics taxonomies.tags"),
        (
            "cover_image",
            "cover_image heroImage cover coverImage image images featured_image featuredImage ogImage",
        ),
    ] {
        let mut used: Vec<_> = names.split(' ').filter(|name| uses(name) > 0).collect();
        used.sort_by_key(|name| std::cmp::Reverse(uses(name)));
        let _ = match used[..] {
            [] => Ok(()),
            [name] => writeln!(text, "{field} = {}", quoted(name)),
            _ => writeln!(text, "{field} = {}", list(&used)),
        };
    }
    text
}

fn sample(project: &Project, paths: &[String]) -> Vec<(String, Document)> {
    let paths = paths.iter().step_by(paths.len() / SAMPLE + 1);
    paths.filter_map(|path| Some((path.clone(), Document::parse(&project.read(path).ok()?).ok()??))).collect()
}

fn setting<'n>(settings: &'n Node, name: &str) -> Option<&'n str> {
    settings.get(name).filter(|node| !node.is_empty())?.text()
}
