//! `new`: the file of a draft. Needs neither a key nor a repository.

use jiff::{Timestamp, tz::TimeZone};
use schemars::JsonSchema;
use serde::Serialize;

use super::new_file::{file_text, with_keys};
use crate::{
    Error, Result,
    content::{Content, Fields, Key, Value},
    forem::stored_title,
    git::Repo,
    source::{Project, Workspace},
};
use crate::{
    Problem,
    content::Stamp,
    source::{Document, ID_KEYS},
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Drafted {
    pub path: String,
    pub title: String,
}

/// `author` is a DEV username, for a repository that several accounts share.
pub(crate) fn new_article(project: &Project, title: &str, author: Option<&str>) -> Result<Drafted> {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    let wanted = stored_title(&title);
    if wanted.is_empty() {
        return Err(Error::new("the title is empty").hint("Give one, as in `byline new \"Tying knots\"`."));
    }
    // A title is one of the ways in which a file finds its article.
    let articles = project.load()?.articles;
    if let Some(file) = articles.iter().find(|file| stored_title(file.typed.title()) == wanted) {
        return Err(Error::new(format!("{} has this title already", file.path)).hint("Choose another."));
    }
    let fields = Fields::from([(Key::Title, Value::text(&title)), (Key::Published, Value::Flag(false))]);
    let now = Timestamp::now();
    let text = file_text(project, None, author, &Content { fields, ..Content::default() }, now)?;
    let text = match &project.template {
        Some(template) => from_template(project, template, &text, &title, now)?,
        // A site has keys of its own for these.
        None if project.config.site.is_some() => text,
        None => with_keys(text, [Key::Description, Key::Tags].map(|key| (key.name(), Value::Empty)))?,
    };
    let path = match Repo::discover(&project.root) {
        Err(error) if error.is_not_a_repository() => project.namer()?.free_path(&title, now)?,
        repo => Workspace::new(repo?, project.clone()).unused_path(&title, now)?,
    };
    project.create(&path, text.as_bytes())?;
    Ok(Drafted { path, title })
}

/// The template, with the keys of `plain`, which is the file that there would be without one.
fn from_template(
    project: &Project,
    template: &str,
    plain: &str,
    title: &str,
    now: Timestamp,
) -> Result<String> {
    let name = project.config.template.as_deref().unwrap_or_default();
    let located = |problem: Problem| problem.in_file(name);
    let template =
        template.replace("{date}", &now.to_zoned_datetime(TimeZone::system()).strftime("%F").to_string());
    let Some(own) = Document::parse(plain)? else { return Ok(plain.to_owned()) };
    let Some(mut document) = Document::parse(&template).map_err(located)? else {
        return Ok(own.with_body(&template.replace("{title}", title))?.text().to_owned());
    };
    // A template that was copied from a post must not make each new file that post.
    let of_one_post = ["id", Stamp::KEY, Key::PublishedAt.name(), "canonical_url", "devto.canonical_url"];
    for key in ID_KEYS.into_iter().chain(of_one_post) {
        if document.entry(key).map_err(located)?.is_some_and(|entry| !entry.value.is_empty()) {
            document = document.with(key, None).map_err(located)?;
        }
    }
    for entry in own.entries() {
        let flag = entry.value.flag().filter(|_| entry.key != Key::Title.name()).map(Value::Flag);
        let value = flag.or_else(|| entry.value.text().map(Value::text));
        if value.is_some() && (entry.key != "date" || document.get("date").is_none()) {
            document = document.with(&entry.key, value.as_ref()).map_err(located)?;
        }
    }
    Ok(document.with_body(&document.body().replace("{title}", title)).map_err(located)?.text().to_owned())
}
