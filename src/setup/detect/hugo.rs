//! A Hugo site, or just its content folder.

use super::{Layout, sample, setting};
use crate::{
    Result,
    content::{Entry, Node},
    source::{Document, Generator, Project, folder},
};

pub(crate) fn layout(project: &Project) -> Result<Option<Layout>> {
    let found = project.hugo_settings();
    let (has_config, config) = (found.is_some(), found.unwrap_or(Node::Map(Vec::new())));
    let is_on = |name| config.get(name).and_then(Node::flag) == Some(true);

    let language = setting(&config, "defaultContentLanguage").unwrap_or("en");
    let languages = config.get("languages");
    let own = |name| languages.and_then(|all| setting(all.get(language)?, name)).or(setting(&config, name));
    let content = folder(own("contentDir").unwrap_or(Generator::Hugo.traits().content));
    let mut layout = Layout {
        articles: vec![format!("{content}/**/*.md")],
        url: own("baseURL").map(str::to_owned),
        content: Some(content.to_owned()),
        ..Layout::default()
    };
    // New pages go where the first pattern starts.
    let posts = ["posts", "post", "blog"].map(|name| format!("{content}/{name}"));
    layout.articles.splice(
        0..0,
        posts.iter().find(|posts| project.exists(posts)).map(|posts| format!("{posts}/**/*.md")),
    );

    if !has_config {
        let pages = sample(project, &project.find(&layout.articles, &[])?);
        let is_hugos = |page: &Document| {
            let has = |key| page.get(key).is_some();
            // With `published` it is written for DEV, whatever else reads it.
            has("devto")
                || has("devtoId")
                || (has("draft") && !has("published"))
                || page.text().starts_with("+++")
        };
        if !pages.iter().any(|(_, page)| is_hugos(page)) {
            return Ok(None);
        }
        layout.guess(
 None, "There is no Hugo config, so `canonical` in byline.toml is Hugo's default. If the site sets permalinks, copy its pattern there, such as \"/:slug/\".",
        );
    }

    let others: Vec<_> =
        languages.iter().flat_map(|all| all.entries()).filter(|other| other.key != language).collect();
    for other in &others {
        if let Some(root) = setting(&other.value, "contentDir").map(folder).filter(|&root| root != content) {
            layout.articles.push(format!("{root}/**/*.md"));
            layout.translations.insert(other.key.clone(), root.to_owned());
        }
    }
    let renderer = config.get("markup").and_then(|markup| markup.get("goldmark")?.get("renderer"));
    layout.breaks_lines = renderer.and_then(|renderer| renderer.get("hardWraps")?.flag()) == Some(true);
    let prefix = match others.is_empty() {
        _ if is_on("defaultContentLanguageInSubdir") => "/:language",
        true => "",
        false => "/:lang",
    };
    if !prefix.is_empty() {
        layout.languages =
            [language].into_iter().chain(others.iter().map(|other| &*other.key)).map(str::to_owned).collect();
    }
    let template = |pattern: &str| {
        let ending = if is_on("uglyURLs") { ".html" } else { "/" };
        let pattern = pattern.trim_matches('/');
        format!("{prefix}/{pattern}{}", if pattern.ends_with(".html") { "" } else { ending })
    };
    layout.canonical = Some(template(Generator::Hugo.traits().canonical));
    let permalinks =
        config.get("permalinks").into_iter().flat_map(|all| [Some(all), all.get("page")]).flatten();
    for Entry { key, value, .. } in permalinks.flat_map(Node::entries) {
        layout.folders.extend(
            value
                .text()
                .filter(|_| key != "/")
                .map(|pattern| (format!("{content}/{key}"), template(pattern))),
        );
    }
    let dates = config.get("frontmatter").and_then(|keys| keys.get("date"));
    let unread = [
        ("disablePathToLower", is_on("disablePathToLower")),
        ("removePathAccents", is_on("removePathAccents")),
        ("frontmatter.date", dates.is_some()),
        ("permalinks", matches!(config.get("permalinks"), Some(Node::List(_)))),
    ];
    layout.doubts.extend(unread.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| {
        format!("byline does not follow this site's `{name}`, so check the canonical URLs in the first plan.")
    }));
    Ok(Some(layout))
}
