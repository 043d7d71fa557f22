//! `new`: the file of a draft. Needs neither a key nor a repository.

use jiff::Timestamp;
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
    // A site has keys of its own for these.
    let blanks = if project.config.site.is_some() { &[][..] } else { &[Key::Description, Key::Tags] };
    let text = with_keys(text, blanks.iter().map(|key| (key.name(), Value::Empty)))?;
    let path = match Repo::discover(&project.root) {
        Err(error) if error.is_not_a_repository() => project.namer()?.free_path(&title, now)?,
        repo => Workspace { repo: repo?, project: project.clone() }.unused_path(&title, now)?,
    };
    project.create(&path, text.as_bytes())?;
    Ok(Drafted { path, title })
}
