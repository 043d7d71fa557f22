//! An Astro site. Its config and routes are code, so only their plainest forms are understood.

use std::collections::BTreeSet;

use regex::Regex;

use super::Layout;
use crate::{Result, source::Project, text::pattern};

pub(crate) fn layout(project: &Project) -> Result<Option<Layout>> {
    let find = |pattern: &str| project.find(&[pattern.to_owned()], &[]);
    let pages = find("src/{content,data}/*/**/*.{md,mdx}")?;
    let config = find("astro.config.*")?.first().map(|path| project.read(path).unwrap_or_default());
    if config.is_none() && !pages.iter().any(|page| page.starts_with("src/content/")) {
        return Ok(None);
    }
    let config = config.unwrap_or_default();
    let config = without_comments(&config);
    let constants = find("src/{config,consts,constants,site.config}.{ts,js,mjs}")?;
    let constants: String = constants.iter().filter_map(|path| project.read(path).ok()).collect();
    let setting = |name: &str| {
        let constant = || assigned(&config, name, r"[\w.]*?(\w+)\s*[,\n}]");
        let literal = |code, name: &str| assigned(code, name, r#"["'`]([^"'`$]*)["'`]"#);
        literal(&config, name)
            .or_else(|| constant().and_then(|name| literal(&config, &name).or(literal(&constants, &name))))
    };
    let base = setting("base").unwrap_or_default();
    let ending = match setting("trailingSlash").as_deref() {
        Some("never") => "",
        _ if setting("format").as_deref() == Some("file") => ".html",
        _ => "/",
    };
    let mut layout = Layout {
        url: setting("site").map(|site| format!("{}/{}", site.trim_end_matches('/'), base.trim_matches('/'))),
        content: Some("src".to_owned()),
        canonical: Some(format!("/:slug{ending}")),
        ..Layout::default()
    };

    let routes = find("src/pages/**/*.astro")?;
    let collections: BTreeSet<_> =
        pages.iter().map(|page| page.splitn(4, '/').take(3).collect::<Vec<_>>()).collect();
    for names in collections {
        let (folder, name) = (names.join("/"), names[2]);
        let route = route_of(project, &routes, name).unwrap_or_else(|| {
            layout.guess(
                Some(&folder),
                &format!("The route of {folder} is not known, so its address in byline.toml is a guess."),
            );
            format!("/{name}/:slug")
        });
        let is_blog = matches!(name, "blog" | "posts" | "post");
        layout
            .articles
            .insert(if is_blog { 0 } else { layout.articles.len() }, format!("{folder}/**/*.{{md,mdx}}"));
        layout.folders.insert(folder, route + ending);
    }
    if layout.articles.is_empty() || !find("src/pages/**/*.{md,mdx}")?.is_empty() {
        layout.articles.push("src/pages/**/*.{md,mdx}".to_owned());
        layout.folders.insert("src/pages".to_owned(), format!("/:folders/:filename{ending}"));
    }
    Ok(Some(layout))
}

/// `code` without the lines that are comments.
pub(super) fn without_comments(code: &str) -> String {
    pattern!(r"(?m)^\s*//.*$").replace_all(code, "").into_owned()
}

/// The first group of `value`, where `code` gives `name` a value of that form.
pub(super) fn assigned(code: &str, name: &str, value: &str) -> Option<String> {
    let assignment = Regex::new(&format!(r"\b{name}\s*[:=]\s*{value}")).ok()?;
    Some(assignment.captures(code)?[1].to_owned())
}

/// The template of the one route that has a page for each entry of `collection`.
fn route_of(project: &Project, routes: &[String], collection: &str) -> Option<String> {
    let mut templates = routes.iter().filter_map(|path| {
        let route = path.strip_prefix("src/pages")?.trim_end_matches(".astro").trim_end_matches("/index");
        let template = pattern!(r"\[(?:\.\.\.)?(?:slug|id|post)\]$").replace(route, ":slug");
        let code = project.read(path).ok().filter(|_| template != route && !template.contains('['))?;
        let mut named =
            pattern!(r#"(?:getCollection\(|CollectionEntry<)\s*["']([^"']+)"#).captures_iter(&code);
        (named.any(|found| &found[1] == collection) && !template.contains("/tags/"))
            .then(|| template.into_owned())
    });
    templates.next().filter(|_| templates.next().is_none())
}
