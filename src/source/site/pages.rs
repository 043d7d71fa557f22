//! The site's pages as targets of links, whether or not they are cross-posted. Read only when one is named.

use std::{collections::HashMap, sync::OnceLock};

use url::Url;

use super::{Page, below};
use crate::{Problem, Result, source::front_matter::Document};

#[derive(Clone, Debug, Default)]
pub(crate) struct Pages(OnceLock<Index>);

#[derive(Clone, Debug, Default)]
struct Index {
    /// By [`key`].
    pages: HashMap<String, Vec<Listed>>,
    /// The keys that end in each name.
    by_name: HashMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
struct Listed {
    path: String,
    target: OnceLock<Result<LinkTarget, Problem>>,
}

#[derive(Clone, Debug)]
pub(crate) struct LinkTarget {
    pub address: Url,
    pub is_cross_posted: bool,
}

impl Page<'_> {
    /// The page that `name` stands for: from this page's folder, from the content folder, or by its name alone.
    pub(crate) fn find(&self, name: &str) -> Result<&LinkTarget, Problem> {
        let index = self.project.pages.0.get_or_init(|| self.index());
        let (here, content) = (self.path, self.site.root_of(self.path).0);
        let beside = [format!("{here}/../{name}"), format!("{}/../{name}", key(here, &self.site.languages))];
        let paths =
            beside.into_iter().filter(|_| !name.starts_with('/')).chain([format!("{content}/{name}")]);
        let mut keys = paths.map(|path| key(&path, &self.site.languages));
        let suffix = format!("/{}", key(name, &self.site.languages));
        let named = || {
            let keys =
                suffix.rsplit('/').next().and_then(|name| index.by_name.get(name)).into_iter().flatten();
            keys.filter(|key| key.ends_with(&suffix)).map(|key| &index.pages[key]).collect()
        };
        let found: Vec<_> =
            keys.find_map(|key| index.pages.get(&key)).map_or_else(named, |found| vec![found]);
        let refuse = |cause: &str, hint| Problem::error("link", format!("`{name}` names {cause}"), hint);
        let translations = match found[..] {
            [translations] => translations,
            [] => return Err(refuse("no page of the site", "Correct it, or link to the page's address.")),
            _ => return Err(refuse("several pages", "Give its path from the content folder.")),
        };
        let language = |path| language_of(path, &self.site.languages).or(self.site.languages.first());
        let listed = translations.iter().find(|listed| language(&listed.path) == language(here));
        let listed = listed.unwrap_or(&translations[0]);
        listed.target.get_or_init(|| self.read(&listed.path)).as_ref().map_err(|cause| {
            refuse(
                &format!("{}, whose address is not known: {}", listed.path, cause.message),
                "Correct that page.",
            )
        })
    }

    fn index(&self) -> Index {
        let roots =
            self.site.translations.values().map(|root| super::folder(root)).chain([self.site.content()]);
        let patterns = Vec::from_iter(roots.map(|root| format!("{root}/**/*.{{md,mdx,markdown,html}}")));
        let built = ["_site", "node_modules", "vendor"].map(str::to_owned);
        let mut index = Index::default();
        for path in self.project.find(&patterns, &built).unwrap_or_default() {
            let key = key(&path, &self.site.languages);
            if !index.pages.contains_key(&key) && below(self.site.root_of(&path).0, &path).is_some() {
                let name = key.rsplit('/').next().unwrap_or_default();
                index.by_name.entry(name.to_owned()).or_default().push(key.clone());
            }
            index.pages.entry(key).or_default().push(Listed { path, target: OnceLock::new() });
        }
        index
    }

    fn read(&self, path: &str) -> Result<LinkTarget, Problem> {
        let text = self.project.read(path)?;
        let address = self.site.address(self.project, path, Document::parse(&text)?.as_ref())?;
        Ok(LinkTarget { address, is_cross_posted: !matches!(self.site.opted_in(path, &text), Ok(None)) })
    }
}

/// What every way to name one page has in common: no case, dots, extension, language or `index`.
fn key(path: &str, languages: &[String]) -> String {
    let path = path.to_lowercase();
    let extensions = [".md", ".mdx", ".markdown", ".html"];
    let stem = extensions.iter().find_map(|extension| path.strip_suffix(extension)).unwrap_or(&path);
    let stem =
        &stem[..stem.len() - language_of(&path, languages).map_or(0, |code| code.len() + 1).min(stem.len())];
    let mut names = Vec::new();
    for name in stem.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.pop_if(|name| matches!(*name, "index" | "_index"));
    names.join("/")
}

fn language_of<'l>(path: &str, languages: &'l [String]) -> Option<&'l String> {
    let (_, code) = path.strip_suffix(".md")?.rsplit_once('.')?;
    languages.iter().find(|language| *language == code)
}
