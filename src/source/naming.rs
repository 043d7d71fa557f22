//! Paths for new article files.

use globset::GlobSet;
use jiff::Timestamp;

use super::{files::globs, project::Project};
use crate::{Error, Result};

const LONGEST_SLUG: usize = 60;
/// Names that Windows keeps for devices, with any extension.
const RESERVED: [&str; 4] = ["con", "prn", "aux", "nul"];

pub struct Namer<'p> {
    project: &'p Project,
    included: GlobSet,
    /// The name that most articles have, each in a folder of its own, such as `index.md`.
    name_in_folder: Option<String>,
}

impl Project {
    pub fn namer(&self) -> Result<Namer<'_>> {
        let paths = self.find_articles()?;
        let names = Vec::from_iter(paths.iter().filter_map(|path| path.rsplit('/').next()));
        let is_usual = |name: &&str| 2 * names.iter().filter(|other| *other == name).count() > names.len();
        let name_in_folder =
            ["index.md", "index.mdx", "readme.md", "README.md"].into_iter().find(is_usual).map(str::to_owned);
        Ok(Namer { project: self, included: globs(&self.config.articles)?, name_in_folder })
    }
}

impl Namer<'_> {
    /// A path that the config counts as an article, and that no file has. Jekyll wants the `date` in it.
    pub fn free_path(&self, title: &str, date: Timestamp) -> Result<String> {
        self.free_path_except(title, date, |_| Ok(false))
    }

    pub fn free_path_except(
        &self,
        title: &str,
        date: Timestamp,
        is_taken: impl Fn(&str) -> Result<bool>,
    ) -> Result<String> {
        let config = &self.project.config;
        let slug =
            config.site.as_ref().map_or_else(|| slug(title), |site| slug(&site.file_name(title, date)));
        let folder = config.article_folder();
        let fixed_name = config.articles.first().and_then(|pattern| pattern.rsplit('/').next());
        let fixed_name = fixed_name.filter(|name| !name.contains(['*', '?', '[', '{'])).unwrap_or("index.md");
        let path = |slug: &str| {
            let layouts = [
                format!("{folder}{slug}.md"),
                format!("{folder}{slug}/{fixed_name}"),
                format!("{folder}{slug}.mdx"),
            ];
            let usual = self.name_in_folder.iter().map(|name| format!("{folder}{slug}/{name}"));
            usual.chain(layouts).find(|path| self.included.is_match(path))
        };
        let slugs = std::iter::once(slug.clone()).chain((2..).map(|number| format!("{slug}-{number}")));
        for path in slugs.map_while(|slug| path(&slug)) {
            if !self.project.exists(&path) && !is_taken(&path)? {
                return Ok(path);
            }
        }
        Err(Error::new("no new file would match `articles` in byline.toml")
            .hint("Put a pattern such as `articles/**/*.md` first in that list."))
    }
}

/// Only letters, digits and hyphens, so that a title can never choose a folder.
pub(crate) fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-");
    let slug = match slug.floor_char_boundary(LONGEST_SLUG) {
        end if end == slug.len() => &slug,
        end => slug[..end].rsplit_once('-').map_or(&slug[..end], |(whole_words, _)| whole_words),
    };
    let is_port = slug.len() == 4
        && (slug.starts_with("com") || slug.starts_with("lpt"))
        && slug.ends_with(char::is_numeric);
    match slug {
        "" => "article".to_owned(),
        _ if is_port || RESERVED.contains(&slug) => format!("{slug}-article"),
        _ => slug.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_leave_its_folder_or_name_a_device() {
        assert_eq!(slug("../../.git/What's C#?"), "git-whats-c");
        assert_eq!(slug("CON"), "con-article");
        assert_eq!(slug("🚀"), "article");
        assert_eq!(slug(&"word ".repeat(30)).len(), 59);
    }
}
