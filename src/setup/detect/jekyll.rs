//! A Jekyll site.

use super::{Layout, setting};
use crate::{
    Result,
    content::Node,
    source::{Project, folder},
};

pub(crate) fn layout(project: &Project) -> Result<Option<Layout>> {
    let (home, config) = project.jekyll_settings().map_or(("", None), |(home, config)| (home, Some(config)));
    let mut layout = Layout::default();
    if config.is_none() {
        layout.guess(None, "There is no _config.yml, so `canonical` in byline.toml is Jekyll's default.");
    }
    let config = config.unwrap_or(Node::Map(Vec::new()));
    let named = ["source", "collections_dir"].into_iter().filter_map(|name| setting(&config, name));
    let folders = [home].into_iter().chain(named).map(folder);
    let root: String = folders.filter(|name| !name.is_empty()).map(|name| format!("{name}/")).collect();
    // A `source` that a build step makes is a copy of the folder of that name.
    let mut suffixes = root.match_indices('/').map(|(at, _)| &root[at + 1..]);
    let root = if project.exists(&root) {
        &root
    } else {
        suffixes.find(|rest| project.exists(rest)).unwrap_or_default()
    };
    let posts = |place: &str| format!("{root}{place}_posts/**/*.{{md,markdown}}");
    layout.articles.extend(project.exists(&format!("{root}_posts")).then(|| posts("")));
    if !project.find(&[posts("*/")], &[])?.is_empty() {
        layout.articles.push(posts("*/"));
    }
    if layout.articles.is_empty() {
        return Ok(None);
    }
    layout.content = Some(folder(root).to_owned());

    layout.breaks_lines =
        config.get("kramdown").and_then(|options| options.get("hard_wrap")?.flag()) == Some(true);

    let custom_domain = || Some(format!("https://{}", project.read(&format!("{home}CNAME")).ok()?.trim()));
    let url = setting(&config, "url").map(str::to_owned).or_else(custom_domain);
    let path = setting(&config, "baseurl").unwrap_or_default().trim_matches('/');
    layout.url = url.map(|url| format!("{}/{path}", url.trim_end_matches('/')));

    let of_collection = || setting(config.get("collections")?.get("posts")?, "permalink");
    let permalink = default_for_posts(&config).or_else(of_collection).or(setting(&config, "permalink"));
    layout.canonical = permalink.filter(|&style| style != "date").map(|style| {
        match style {
            "pretty" => "/:categories/:year/:month/:day/:title/",
            "ordinal" => "/:categories/:year/:y_day/:title.html",
            "none" => "/:categories/:title.html",
            template => template,
        }
        .to_owned()
    });
    Ok(Some(layout))
}

/// The permalink that the config's `defaults` give to every post.
fn default_for_posts(config: &Node) -> Option<&str> {
    let Node::List(defaults) = config.get("defaults")? else { return None };
    defaults.iter().rev().find_map(|default| {
        let scope = default.get("scope")?;
        let is_for_posts = setting(scope, "type").is_none_or(|kind| kind == "posts")
            && setting(scope, "path").is_none_or(|path| folder(path) == "_posts");
        setting(default.get("values")?, "permalink").filter(|_| is_for_posts)
    })
}
