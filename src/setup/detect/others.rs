//! Eleventy, Docusaurus, Next, Zola and Zenn. Where a config is code, only its plainest forms are understood.

use super::{
    Layout,
    astro::{assigned, without_comments},
    sample, setting,
};
use crate::{
    Result,
    content::Node,
    source::{Generator, Project, folder},
    text::pattern,
};

const GUESSED: &str = "The site's routes are code, so `canonical` in byline.toml is a guess.";

/// The text of the files that match `pattern`, without lines of comments. `None` if there is none.
fn code(project: &Project, pattern: &str) -> Result<Option<String>> {
    let paths = project.find(&[pattern.to_owned()], &[])?;
    Ok(code_of(project, paths.iter().map(String::as_str)))
}

fn code_of<'p>(project: &Project, paths: impl Iterator<Item = &'p str>) -> Option<String> {
    let text = paths.filter_map(|path| project.read(path).ok()).reduce(|all, text| all + &text)?;
    Some(without_comments(&text))
}

fn literal(code: &str, name: &str) -> Option<String> {
    assigned(code, &format!(r#"{name}["']?"#), r#"["'`]([^"'`$]*)["'`]"#)
}

/// Where a site's code names its own address.
fn address_in(project: &Project, code: &str, name: &str) -> Option<String> {
    let domain = ["CNAME", "static/CNAME", "public/CNAME"].iter().find_map(|path| project.read(path).ok());
    // The site's own `url` is indented less than those of its menus and authors.
    let mut lines = Vec::from_iter(code.lines().filter(|line| line.contains("://")));
    lines.sort_by_key(|line| line.len() - line.trim_start().len());
    let outermost = lines.into_iter().find_map(|line| literal(line, name));
    domain.map(|domain| format!("https://{}", domain.trim())).or(outermost)
}

impl Layout {
    /// Pages in `content`, where those in the first of `posts` that is there come first.
    fn of_pages(project: &Project, content: &str, posts: &[&str]) -> Self {
        let inside = |name: &str| format!("{content}/{name}").trim_start_matches('/').to_owned();
        let posts = posts.iter().map(|name| inside(name)).find(|posts| project.exists(posts));
        // At the root, anything else would be a README or a dependency.
        let all = (!content.is_empty() || posts.is_none()).then(|| inside("**/*.{md,mdx}"));
        let articles = posts.map(|posts| format!("{posts}/**/*.{{md,mdx}}")).into_iter().chain(all).collect();
        Self { articles, content: Some(content.to_owned()), ..Self::default() }
    }
}

pub(crate) fn eleventy(project: &Project) -> Result<Option<Layout>> {
    let names =
        [".eleventy.js", ".eleventy.cjs", "eleventy.config.js", "eleventy.config.mjs", "eleventy.config.cjs"];
    let Some(config) = code_of(project, names.into_iter()) else { return Ok(None) };
    let input = literal(&config, "input")
        .or_else(|| assigned(&config.replace("setInputDirectory(", "input="), "input", r#"["']([^"']*)"#));
    let content = folder(input.as_deref().unwrap_or_default());
    let data = code(project, "{_data,*/_data}/{metadata,meta,site}.*")?.unwrap_or_default();
    let mut layout = Layout {
        url: address_in(project, &data, "url"),
        breaks_lines: assigned(&config, "breaks", "(true)").is_some(),
        ..Layout::of_pages(project, content, &["posts", "blog"])
    };
    let defaults = code(project, &format!("{content}/*/*.{{json,11tydata.*}}"))?.unwrap_or_default();
    if defaults.contains("permalink") {
        layout
            .guess(None, "A folder's data file sets a permalink, so `canonical` in byline.toml is a guess.");
    }
    Ok(Some(layout))
}

pub(crate) fn docusaurus(project: &Project) -> Result<Option<Layout>> {
    let Some(config) = code(project, "docusaurus.config.*")? else { return Ok(None) };
    let blog = pattern!(r"\bblog:\s*\{[^{}]*").find(&config).map_or("", |options| options.as_str());
    let (base, route) = (literal(&config, "baseUrl").unwrap_or_default(), literal(blog, "routeBasePath"));
    let ending = if assigned(&config, "trailingSlash", "(true)").is_some() { "/" } else { "" };
    Ok(Some(Layout {
        url: address_in(project, &config, "url")
            .map(|url| format!("{}/{}", url.trim_end_matches('/'), base.trim_matches('/'))),
        canonical: Some(
            format!("/{}/:slug{ending}", route.as_deref().unwrap_or("blog").trim_matches('/'))
                .replace("//", "/"),
        ),
        ..Layout::of_pages(project, folder(literal(blog, "path").as_deref().unwrap_or("blog")), &[])
    }))
}

pub(crate) fn next(project: &Project) -> Result<Option<Layout>> {
    let Some(config) = code(project, "next.config.*")? else { return Ok(None) };
    let find = |pattern: &str| project.find(&[pattern.to_owned()], &[]);
    let homes = "data/blog content/blog content/posts src/content/blog src/content/posts _posts posts src/posts app/blog/posts blog content src/content public app src/app pages src/pages";
    let has_pages =
        |home: &&str| find(&format!("{home}/**/*.{{md,mdx}}")).is_ok_and(|pages| !pages.is_empty());
    let Some(content) = homes.split(' ').find(has_pages) else { return Ok(None) };
    let routes = find("{app,pages,src/app,src/pages}/**/*.{js,jsx,ts,tsx}")?;
    let route = routes.iter().find_map(|path| {
        let found = pattern!(
            r"^(?:src/)?(?:app|pages)((?:/[^\[/]+)*)/\[(?:\.\.\.)?(?:slug|id)\](?:/page|/index)?\.[a-z]+$"
        )
        .captures(path)?;
        // A folder in brackets groups routes, and is no part of their addresses.
        Some(pattern!(r"/\([^/]*\)").replace_all(&found[1], "").into_owned())
            .filter(|route| !route.contains("tag"))
    });
    let ending = if assigned(&config, "trailingSlash", "(true)").is_some() { "/" } else { "" };
    let is_routed = matches!(content.trim_start_matches("src/"), "app" | "pages");
    let data = code(project, "{data/siteMetadata,next-sitemap.config}.*")?.unwrap_or_default();
    let mut layout = Layout {
        url: address_in(project, &data, "siteUrl"),
        canonical: route
            .filter(|_| !is_routed)
            .or(is_routed.then(String::new))
            .map(|route| format!("{route}/:folders/:filename{ending}")),
        ..Layout::of_pages(project, content, &[])
    };
    layout.guess(None, GUESSED);
    Ok(Some(layout))
}

pub(crate) fn zola(project: &Project) -> Result<Option<Layout>> {
    let config = project.first_settings(["zola.toml", "config.toml"].map(str::to_owned));
    let Some(config) = config.filter(|config| config.get("base_url").is_some()) else { return Ok(None) };
    let default = setting(&config, "default_language").unwrap_or("en");
    let others = config.get("languages").into_iter().flat_map(Node::entries).map(|language| &*language.key);
    let mut layout = Layout {
        url: setting(&config, "base_url").map(str::to_owned),
        languages: [default]
            .into_iter()
            .chain(others.filter(|&code| code != default))
            .map(str::to_owned)
            .collect(),
        ..Layout::of_pages(project, Generator::Zola.traits().content, &["blog", "posts"])
    };
    if config.get("slugify").and_then(|slugify| setting(slugify, "paths")).is_some_and(|paths| paths != "on")
    {
        layout.guess(
            None,
            "byline does not follow this site's `slugify`, so check the canonical URLs in the first plan.",
        );
    }
    Ok(Some(layout))
}

pub(crate) fn zenn(project: &Project) -> Result<Option<Layout>> {
    let articles = vec![format!("{}/*.md", Generator::Zenn.traits().content)];
    let pages = sample(project, &project.find(&articles, &[])?);
    let written_for_zenn =
        pages.iter().filter(|(_, page)| ["emoji", "topics"].iter().all(|key| page.get(key).is_some()));
    let is_zenn = written_for_zenn.count() * 2 > pages.len()
        || project.read("package.json").is_ok_and(|text| text.contains("\"zenn-cli\""));
    Ok(is_zenn.then(|| Layout { articles, ..Layout::default() }))
}
