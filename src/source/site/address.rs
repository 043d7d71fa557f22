//! Where the site serves a page. Each generator's placeholders mean what they mean to that generator.

use jiff::civil::Date;
use url::Url;

use super::{Generator, Site, below, facts::Facts};
use crate::{
    Problem, Result,
    content::{DATE_KEYS, Node, day_of, split_path},
    source::{file::Source, front_matter::Document, paths::encode_path, project::Project, without_dots},
    text::pattern,
};

impl Site {
    pub fn address(
        &self,
        project: &Project,
        path: &str,
        document: Option<&Document>,
    ) -> Result<Url, Problem> {
        Facts::new(self, project, path, document).address()
    }
}

impl Project {
    /// The file that the site serves at `address` as it is, from the repository's root.
    pub(crate) fn served_at(&self, address: &str) -> Option<String> {
        let site = self.config.site.as_ref()?;
        let bundles = matches!(site.generator, Generator::Hugo | Generator::Zola).then(|| site.content());
        let folders = site.generator.traits().served.iter().copied().chain(bundles);
        let (path, _) = split_path(address.strip_prefix(&site.url.as_ref()?.to_string())?);
        let path = folders.map(|folder| format!("{folder}/{path}")).find(|path| self.exists(path))?;
        without_dots(&self.repo_path(&path))
    }

    /// Where Hugo serves the file at `image`, from the repository's root, if it is in the bundle of `file`.
    pub(crate) fn address_on_site(&self, file: &Source, image: &str) -> Option<String> {
        let (site, (bundle, name)) = (self.config.site.as_ref()?, file.path.rsplit_once('/')?);
        let is_bundle = site.generator == Generator::Hugo && name.starts_with("index.");
        let inside = below(&self.repo_path(bundle), image).filter(|_| is_bundle)?;
        let page = site.address(self, &file.path, Some(&file.document)).ok()?;
        Some(format!(
            "{}/{}",
            page.as_str().trim_end_matches(".html").trim_end_matches('/'),
            encode_path(inside)
        ))
    }
}

impl Facts<'_> {
    pub(super) fn address(&self) -> Result<Url, Problem> {
        let template = self.choose_template();
        let path = self.expand(&template).map_err(|cause| {
            let hint =
                "Correct the template in byline.toml, or give the page a `canonical_url` under `devto`.";
            Problem::error(
                "site",
                format!("the page's address cannot be made from `{template}`: {cause}"),
                hint,
            )
        })?;
        Ok(self.site.base()?.join(&path))
    }

    fn choose_template(&self) -> String {
        let (site, traits) = (self.site, self.site.generator.traits());
        // The page's own word comes before `[site.folders]`, and that before the site's defaults.
        let own = traits.address_key.filter(|key| {
            self.own(key).is_some() || self.template.is_none() || site.generator == Generator::Hugo
        });
        match (site.generator, own.and_then(|key| self.text(key)), self.template) {
            (Generator::Hugo, Some(own), _) if !own.starts_with('/') => return format!("/:lang/{own}"),
            (Generator::Eleventy, Some(own), _) => own.strip_suffix("index.html").unwrap_or(own),
            (_, Some(own), _) => own,
            (Generator::Hugo | Generator::Zola, ..) if self.is_section => "/:lang/:folders/",
            (_, _, Some(template)) => template,
            (Generator::Jekyll, ..) if !self.folders.iter().any(|name| is_for_posts(name)) => {
                let is_pretty = site.canonical.as_ref().is_some_and(|template| template.ends_with('/'));
                match self.name {
                    "index" => "/:folders/",
                    _ if is_pretty => "/:folders/:filename/",
                    _ => "/:folders/:filename.html",
                }
            }
            _ => site.canonical.as_deref().unwrap_or(traits.canonical),
        }
        .to_owned()
    }

    fn expand(&self, template: &str) -> Result<String, String> {
        if template.contains(['{', '}']) {
            return Err("byline does not run templates".to_owned());
        }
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
        if self.site.generator == Generator::Jekyll {
            path = path.replace("./", "");
        }
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let is_folder = path.ends_with('/')
            || (matches!(self.site.generator, Generator::Hugo | Generator::Zola)
                && !path.ends_with(".html")
                && !path.ends_with(".htm"));
        Ok(names.join("/") + if is_folder && !names.is_empty() { "/" } else { "" })
    }

    fn value(&self, placeholder: &str) -> Result<String, String> {
        use Generator::{Astro, Docusaurus, Hugo, Jekyll, Zola};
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
            (Docusaurus, "slug") => slug.map_or_else(|| self.docusaurus_slug(), str::to_owned),
            (Zola, "slug") => zola_slug(slug.unwrap_or(self.undated_name())),
            (_, "slug") => slug.unwrap_or(self.name).to_owned(),
            (_, "title") => jekyll_slug(title()?, "").to_lowercase(),
            _ => return Err(format!("byline does not know `:{placeholder}`")),
        };
        Ok(if generator == Hugo { hugo_path(&value) } else { value })
    }

    fn date(&self) -> Result<Date, &'static str> {
        if let Some(time) = self.publication().filter(|_| self.site.generator == Generator::Jekyll) {
            return Ok(time.to_zoned_datetime(self.zone.clone()).date());
        }
        let typed = DATE_KEYS.into_iter().find_map(|key| self.text(key));
        day_of(typed.unwrap_or(self.name))
            .or_else(|| day_of(self.name))
            .ok_or("it has no date like 2030-01-31")
    }

    fn undated_name(&self) -> &str {
        &self.name[pattern!(r"^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:T[0-9:]+(?:Z|[+-][0-9:]{5}))?[-_]")
            .find(self.name)
            .map_or(0, |date| date.end())..]
    }

    /// The folders above `_posts`, then those that the front matter names.
    fn categories(&self) -> Vec<String> {
        let mut names: Vec<&str> =
            self.folders.iter().copied().take_while(|name| !is_for_posts(name)).collect();
        match self.get("categories") {
            Some(Node::List(items)) => names.extend(items.iter().filter_map(Node::text)),
            _ => names.extend(self.text("categories").unwrap_or_default().split_whitespace()),
        }
        names.extend(self.text("category"));
        let mut categories = Vec::new();
        for name in names.into_iter().map(|name| encode_path(&name.to_lowercase())) {
            if !categories.contains(&name) {
                categories.push(name);
            }
        }
        categories
    }

    /// A date in the path becomes the first three folders.
    fn docusaurus_slug(&self) -> String {
        let path = [&self.folders[..], &[self.name]].concat().join("/");
        pattern!(r"^(.*)([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})[-/]?")
            .replace(&path, "$2/$3/$4/$1")
            .into_owned()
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

fn zola_slug(text: &str) -> String {
    jekyll_slug(&deunicode::deunicode(text), "").to_lowercase()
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
        let (eleventy, docusaurus) = ("generator = 'eleventy'\ncontent = 'src'", "generator = 'docusaurus'");
        let zola = "generator = 'zola'\nlanguages = ['en', 'es']";
        let dir = tempfile::tempdir().unwrap();
        let project = Project::open(dir.path(), dir.path()).unwrap();
        for (config, path, front_matter, address) in [
            (eleventy, "src/blog/a/a.md", "", "blog/a/"),
            (eleventy, "src/blog/a.md", "permalink: /b/index.html", "b/"),
            (docusaurus, "blog/2021-02-03-1.0.0/index.md", "", "blog/2021/02/03/1.0.0"),
            (docusaurus, "blog/2021-02-03-a.md", "slug: /b", "blog/b"),
            (zola, "content/blog/2021-02-03_Café au lait/index.es.md", "", "es/blog/cafe-au-lait/"),
            (zola, "content/blog/a.md", "path: b", "b/"),
            ("generator = 'zenn'", "articles/a.md", "", "articles/a"),
            ("canonical = '/p/:year/:slug'", "posts/a.md", "date: 3 Feb 2021", "p/2021/a"),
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
            let found = site.address(&project, path, document.as_ref()).unwrap();
            assert_eq!(found.as_str(), format!("https://s.example/b/{address}"));
        }
    }
}
