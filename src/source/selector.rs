//! An article as the user names it: by path, id or address.

use std::{
    collections::HashSet,
    fmt,
    path::{Component, Path, PathBuf},
};

use url::Url;

use super::{
    files::globs,
    project::{Project, slash_path},
};
use crate::{
    Error, Result,
    content::{ArticleId, Metadata},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// A file or a folder, relative to the project's root. Empty for the root itself.
    Path(String),
    Id(ArticleId),
    /// The slug of an address, which stays when an article moves to an organization.
    Slug(String),
}

/// One of the things that an article goes by. A selector names the articles that have its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle<'a> {
    Path(&'a Path),
    Id(ArticleId),
    Slug(&'a str),
}

/// Selectors as a set, since a hook or an undo may name every article.
#[derive(Default)]
pub struct Selection<'a>(HashSet<Handle<'a>>);

impl Project {
    /// `dir` is the folder that a relative path starts from.
    pub fn selector(&self, dir: &Path, text: &str) -> Result<Selector> {
        if let Some(url) = Url::parse(text).ok().filter(|url| url.scheme().starts_with("http")) {
            // On an organization's own domain the slug comes first, and elsewhere after a name.
            let path = url.path().trim_matches('/');
            let slug = path.strip_suffix("/edit").unwrap_or(path).split('/').take(2).last();
            return Ok(Selector::Slug(slug.unwrap_or(text).to_owned()));
        }
        let typed = dir.canonicalize().unwrap_or_else(|_| dir.into()).join(text);
        if let Ok(id) = text.parse()
            && !typed.exists()
        {
            return Ok(Selector::Id(id));
        }
        // byline prints paths from the root, and they should work when pasted in any folder.
        let is_from_root =
            !typed.exists() && text.starts_with(self.config.article_folder()) && text.contains('/');
        let path = without_dots(&if is_from_root { self.root.join(text) } else { typed });
        let inside = |path: &Path| path.strip_prefix(&self.root).ok().and_then(slash_path);
        let relative = inside(&path).or_else(|| inside(&path.canonicalize().ok()?));
        let relative = relative.ok_or_else(|| {
            Error::new(format!("{text} is outside the project at {}", self.root.display()))
                .hint("Name an article by its path, its id or its address.")
        })?;
        // A path where an article could be is meant as it stands, since the file may have been deleted.
        let is_literal = self.exists(&relative) || globs(&self.config.articles)?.is_match(&relative);
        Ok(Selector::Path(if is_literal { relative } else { self.article_named(text)?.unwrap_or(relative) }))
    }

    /// The article whose path ends in `name`, with or without its extension, or whose own folder does.
    fn article_named(&self, name: &str) -> Result<Option<String>> {
        let name = format!("/{}", name.trim_start_matches("./").trim_end_matches('/').to_lowercase());
        let is_named = |path: &&String| {
            let path = format!("/{}", path.to_lowercase());
            short_forms(&path).any(|known| known.ends_with(&name))
        };
        match Vec::from_iter(self.known_articles().iter().filter(is_named).take(2))[..] {
            [first, second] => Err(Error::new(format!("`{}` names both {first} and {second}", &name[1..]))
                .hint("Give more of the path.")),
            ref found => Ok(found.first().map(|&path| path.clone())),
        }
    }

    fn known_articles(&self) -> &[String] {
        self.article_paths.get_or_init(|| self.find_articles().unwrap_or_default())
    }

    pub fn unmatched(&self, selector: &Selector) -> Error {
        let nearest = if let Selector::Path(path) = selector { self.nearest_name(path) } else { None };
        let guess = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        Error::new(format!("no article matches {selector}{guess}"))
            .hint("Give its name, path, id or address. `articles` in byline.toml says which files count.")
    }

    /// The name of an article that a few slips would turn into that of `path`.
    fn nearest_name(&self, path: &str) -> Option<String> {
        let name_of =
            |path: &str| Some(short_forms(&path.to_lowercase()).last()?.rsplit('/').next()?.to_owned());
        let typed = name_of(path)?;
        let names = self.known_articles().iter().filter_map(|path| name_of(path));
        let (slips, name) = names.map(|name| (strsim::osa_distance(&name, &typed), name)).min()?;
        ((slips > 0 || !self.exists(path)) && name != path && 3 * slips <= typed.chars().count())
            .then_some(name)
    }
}

/// `path`, which is in lower case; then without its extension; then its folder, if that is the article's own.
fn short_forms(path: &str) -> impl Iterator<Item = &str> {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    [path, stem].into_iter().chain(stem.strip_suffix("/index").or(stem.strip_suffix("/readme")))
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut clean, component| {
        if component == Component::ParentDir {
            _ = clean.pop()
        } else {
            clean.push(component)
        }
        clean
    })
}

impl<'a> Handle<'a> {
    /// The file at `path` goes by that path, and by each folder above it.
    pub fn of_file(path: &'a str) -> impl Iterator<Item = Self> {
        Path::new(path).ancestors().map(Self::Path)
    }

    pub fn is_folder_of(self, file: &str) -> bool {
        matches!(self, Self::Path(path) if path != Path::new(file))
    }

    pub fn of_live(live: &'a Metadata) -> impl Iterator<Item = Self> {
        [Self::Id(live.id)].into_iter().chain(live.url.rsplit('/').next().map(Self::Slug))
    }

    pub fn of_article(path: &'a str, live: Option<&'a Metadata>) -> impl Iterator<Item = Self> {
        Self::of_file(path).chain(live.into_iter().flat_map(Self::of_live))
    }
}

impl<'a> Selection<'a> {
    pub fn new(selectors: &'a [Selector]) -> Self {
        Self(selectors.iter().map(Selector::handle).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some selector names the article with these `handles`.
    pub fn names<'h>(&self, mut handles: impl Iterator<Item = Handle<'h>>) -> bool {
        handles.any(|handle| self.0.contains(&handle))
    }

    /// Like [`Self::names`], except that no selectors select everything.
    pub fn selects<'h>(&self, handles: impl Iterator<Item = Handle<'h>>) -> bool {
        self.is_empty() || self.names(handles)
    }
}

impl Selector {
    pub fn handle(&self) -> Handle<'_> {
        match self {
            Self::Path(path) => Handle::Path(Path::new(path)),
            Self::Id(id) => Handle::Id(*id),
            Self::Slug(slug) => Handle::Slug(slug),
        }
    }

    pub fn names<'h>(&self, mut handles: impl Iterator<Item = Handle<'h>>) -> bool {
        handles.any(|handle| handle == self.handle())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) if path.is_empty() => f.write_str("."),
            Self::Path(text) | Self::Slug(text) => f.write_str(text),
            Self::Id(id) => write!(f, "id {id}"),
        }
    }
}
