//! Where the site serves a page. Each generator's placeholders mean what they mean to that generator.

use jiff::civil::Date;
use url::Url;

use super::{Generator, Site, below, folder};
use crate::content::{DATE_KEYS, day_of, split_path};
use crate::source::without_dots;
use crate::{
    Problem, Result,
    content::Node,
    source::{file::Source, front_matter::Document, paths::encode_path, project::Project},
};

/// What a page's path and front matter say about its address.
struct Facts<'a> {
    site: &'a Site,
    document: Option<&'a Document>,
    /// The folders between the content folder and the page, without a bundle's own.
    folders: Vec<&'a str>,
    /// The file's name without its extension, or its bundle's.
    name: &'a str,
    language: Option<&'a str>,
    /// Hugo's `_index.md`, which stands for its folder.
    is_section: bool,
}

impl Site {
    pub fn address(&self, path: &str, document: Option<&Document>) -> Result<Url, Problem> {
        let configured = self.folders.iter().filter(|(name, _)| below(folder(name), path).is_some());
        let configured = configured.max_by_key(|(name, _)| folder(name).len());
        let root = match configured {
            Some((name, _)) if self.generator == Generator::Astro => folder(name),
            _ => self.content(),
        };
        let facts = Facts::new(self, below(root, path).unwrap_or(path), document);
        let template = match (self.generator, configured) {
            (Generator::Hugo, _) if let Some(own) = facts.text("url") => own,
            (Generator::Hugo, _) if facts.is_section => "/:lang/:folders/",
            (Generator::Jekyll, _) if let Some(own) = facts.text("permalink") => own,
            (_, Some((_, template))) => template,
            (Generator::Jekyll, None) if !facts.folders.iter().any(|name| is_for_posts(name)) => {
                let is_pretty = self.canonical.as_ref().is_some_and(|template| template.ends_with('/'));
                match facts.name {
                    "index" => "/:folders/",
                    _ if is_pretty => "/:folders/:filename/",
                    _ => "/:folders/:filename.html",
                }
            }
            _ => self.canonical.as_deref().unwrap_or(self.generator.canonical()),
        };
        let path = facts.expand(template).map_err(|cause| {
            let hint =
                "Correct the template in byline.toml, or give the page a `canonical_url` under `devto`.";
            Problem::error(
                "site",
                format!("the page's address cannot be made from `{template}`: {cause}"),
                hint,
            )
        })?;
        Ok(self.base()?.join(&path))
    }
}

impl Project {
    /// The file that the site serves at `address` as it is, from the repository's root.
    pub(crate) fn served_at(&self, address: &str) -> Option<String> {
        let site = self.config.site.as_ref()?;
        let folders = match site.generator {
            Generator::Hugo => &["static", site.content()][..],
            Generator::Jekyll => &[".", "docs"],
            Generator::Astro => &["public"],
        };
        let (path, _) = split_path(address.strip_prefix(&site.url.as_ref()?.to_string())?);
        let path = folders.iter().map(|folder| format!("{folder}/{path}")).find(|path| self.exists(path))?;
        without_dots(&self.repo_path(&path))
    }

    /// Where Hugo serves the file at `image`, from the repository's root, if it is in the bundle of `file`.
    pub(crate) fn address_on_site(&self, file: &Source, image: &str) -> Option<String> {
        let (site, (bundle, name)) = (self.config.site.as_ref()?, file.path.rsplit_once('/')?);
        let is_bundle = site.generator == Generator::Hugo && name.starts_with("index.");
        let inside = below(&self.repo_path(bundle), image).filter(|_| is_bundle)?;
        let page = site.address(&file.path, Some(&file.document)).ok()?;
        Some(format!(
            "{}/{}",
            page.as_str().trim_end_matches(".html").trim_end_matches('/'),
            encode_path(inside)
        ))
    }
}

impl<'a> Facts<'a> {
    fn new(site: &'a Site, path: &'a str, document: Option<&'a Document>) -> Self {
        let mut folders: Vec<_> = path.split('/').collect();
        let file = folders.pop().unwrap_or_default();
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let translated = stem.rsplit_once('.').filter(|(_, code)| site.languages.iter().any(|l| l == code));
        let (stem, language) = translated.map_or((stem, None), |(stem, code)| (stem, Some(code)));
        let is_bundle = stem == "index" && site.generator != Generator::Jekyll;
        let name = if is_bundle { folders.pop().unwrap_or_default() } else { stem };
        Self { site, document, folders, name, language, is_section: stem == "_index" }
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.document?.get(key).filter(|node| !node.is_empty())?.text().map(str::trim)
    }

    fn expand(&self, template: &str) -> Result<String, String> {
        let mut pieces = template.split(':');
        let mut path = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let length = piece.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(piece.len());
            let (name, rest) = piece.split_at(length);
            if rest.starts_with('[') {
                return Err(format!("byline does not know slices of `:{name}`"));
            }
            path.extend([&self.value(name)?, rest]);
        }
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let is_folder = path.ends_with('/')
            || (self.site.generator == Generator::Hugo
                && !path.ends_with(".html")
                && !path.ends_with(".htm"));
        Ok(names.join("/") + if is_folder && !names.is_empty() { "/" } else { "" })
    }

    fn value(&self, placeholder: &str) -> Result<String, String> {
        use Generator::{Astro, Hugo, Jekyll};
        let (generator, slug) = (self.site.generator, self.text("slug"));
        let title = || self.text("title").ok_or("it has no title");
        let date = |format: &str| Ok::<_, String>(self.date()?.strftime(format).to_string());
        let default_language = self.site.languages.first().map(String::as_str);
        let value = match (generator, placeholder) {
            (_, "year") => date("%Y")?,
            (_, "month") => date("%m")?,
            (_, "day") => date("%d")?,
            (_, "short_year") => date("%y")?,
            (_, "i_month") => date("%-m")?,
            (_, "i_day") => date("%-d")?,
            (_, "monthname" | "long_month") => date("%B")?,
            (_, "short_month") => date("%b")?,
            (_, "y_day") => date("%j")?,
            (_, "folders" | "sections") => self.folders.join("/"),
            (_, "section") => self.folders.first().copied().unwrap_or_default().to_owned(),
            (_, "filename" | "contentbasename" | "basename") => self.name.to_owned(),
            (_, "slugorfilename" | "slugorcontentbasename") => slug.unwrap_or(self.name).to_owned(),
            (_, "language") => self.language.or(default_language).unwrap_or_default().to_owned(),
            (_, "lang") => {
                self.language.filter(|&code| Some(code) != default_language).unwrap_or_default().to_owned()
            }
            (Hugo, "slug") => slug.map_or_else(title, Ok)?.to_owned(),
            (Hugo, "title") => title()?.to_owned(),
            (Astro, "slug" | "id") => slug.map_or_else(|| self.astro_id(), str::to_owned),
            (Jekyll, "title") => jekyll_slug(slug.unwrap_or(self.undated_name()), "._~!$&'()+,;=@"),
            (Jekyll, "slug") => jekyll_slug(slug.unwrap_or(self.undated_name()), "").to_lowercase(),
            (Jekyll, "name") => jekyll_slug(self.name, "").to_lowercase(),
            (Jekyll, "categories") => self.categories().join("/"),
            (Jekyll, "output_ext") => ".html".to_owned(),
            _ => return Err(format!("byline does not know `:{placeholder}`")),
        };
        Ok(if generator == Hugo { hugo_path(&value) } else { value })
    }

    fn date(&self) -> Result<Date, &'static str> {
        let typed = DATE_KEYS.into_iter().find_map(|key| self.text(key));
        day_of(typed.unwrap_or(self.name))
            .or_else(|| day_of(self.name))
            .ok_or("it has no date like 2030-01-31")
    }

    fn undated_name(&self) -> &str {
        day_of(self.name).and_then(|_| self.name.splitn(4, '-').nth(3)).unwrap_or(self.name)
    }

    /// The folders above `_posts`, then those that the front matter names.
    fn categories(&self) -> Vec<String> {
        let mut names: Vec<&str> =
            self.folders.iter().copied().take_while(|name| !is_for_posts(name)).collect();
        names.extend(self.text("category"));
        match self.document.and_then(|document| document.get("categories")) {
            Some(Node::List(items)) => names.extend(items.iter().filter_map(Node::text)),
            _ => names.extend(self.text("categories").unwrap_or_default().split_whitespace()),
        }
        let mut categories = Vec::new();
        for name in names.into_iter().map(|name| encode_path(&name.to_lowercase())) {
            if !categories.contains(&name) {
                categories.push(name);
            }
        }
        categories
    }

    fn astro_id(&self) -> String {
        let path = [&self.folders[..], &[self.name]].concat().join("/").to_lowercase().replace(' ', "-");
        path.chars().filter(|&c| c.is_alphanumeric() || "/-_".contains(c)).collect()
    }
}

fn is_for_posts(folder: &str) -> bool {
    matches!(folder, "_posts" | "_drafts")
}

/// Lower case, a hyphen for spaces, and no punctuation but what a path may hold.
fn hugo_path(text: &str) -> String {
    let (mut path, mut is_spaced) = (String::new(), false);
    for c in text.to_lowercase().chars() {
        if c.is_alphanumeric() || "./_#+~-@".contains(c) {
            if is_spaced && c != '-' && !path.is_empty() && !path.ends_with('-') {
                path.push('-');
            }
            path.push(c);
            is_spaced = false;
        }
        is_spaced |= c.is_whitespace();
    }
    path.replace('#', "%23")
}

fn jekyll_slug(text: &str, kept: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !kept.contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_generator_has_its_own_addresses() {
        let hugo =
            "generator = 'hugo'\nlanguages = ['en', 'fr']\nfolders.'content/news' = '/:lang/:year/:slug'";
        let (jekyll, astro) =
            ("generator = 'jekyll'", "generator = 'astro'\nfolders.'src/content/blog' = '/p/:slug'");
        for (config, path, front_matter, address) in [
            (hugo, "content/posts/Go/My Post/index.md", "", "posts/go/my-post/"),
            (hugo, "content/posts/node.js.md", "", "posts/node.js/"),
            (hugo, "content/posts/a.md", "slug: b", "posts/b/"),
            (hugo, "content/posts/a.md", "url: /elsewhere", "elsewhere/"),
            (hugo, "content/news/_index.md", "", "news/"),
            (
                hugo,
                "content/news/a.fr.md",
                "title: What's up - doc?\ndate: 2021-02-03",
                "fr/2021/whats-up-doc/",
            ),
            (
                jekyll,
                "_posts/2021-02-03-My-Post.md",
                "categories: Web dev",
                "web/dev/2021/02/03/My-Post.html",
            ),
            (jekyll, "go/_posts/2021-02-03-a.md", "date: 2022-01-05 10:00 +0100", "go/2022/01/05/a.html"),
            (jekyll, "_posts/2021-02-03-a.md", "permalink: /:year/b/", "2021/b/"),
            (jekyll, "about.md", "", "about.html"),
            (astro, "src/content/blog/2021/V1.2 Notes/index.mdx", "", "p/2021/v12-notes"),
        ] {
            let site: Site = toml::from_str(&format!("url = 'https://s.example/b'\n{config}")).unwrap();
            let document = Document::parse(&format!("---\n{front_matter}\n---\n")).unwrap();
            let found = site.address(path, document.as_ref()).unwrap();
            assert_eq!(found.as_str(), format!("https://s.example/b/{address}"));
        }
    }
}
