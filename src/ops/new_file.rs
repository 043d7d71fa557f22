//! The text of an article file that byline makes.

use jiff::Timestamp;

use crate::{
    Result,
    content::{ArticleId, Content, Key, Live, Value, yaml},
    source::{Document, Project, Source},
};

/// `live` without the values that the server made up.
pub(crate) fn clean_content(live: &Live, now: Timestamp) -> Content {
    let mut content = live.content();
    if live.meta.published_at.is_none_or(|time| time <= now) {
        content.fields.remove(&Key::PublishedAt);
    }
    content
}

/// A new file's text. Only a site's page holds the `date`.
pub(crate) fn file_text(
    project: &Project,
    id: Option<ArticleId>,
    author: Option<&str>,
    content: &Content,
    date: Timestamp,
) -> Result<String> {
    let text = match &project.config.site {
        Some(site) => site.compose(id, content, date)?,
        None => yaml::compose(&content.fields, id.map(|id| ("id", id.to_string())).as_slice(), &content.body),
    };
    with_keys(text, author.map(|author| (Source::AUTHOR_KEY, Value::text(author))))
}

pub(crate) fn with_keys<'k>(
    text: String,
    keys: impl IntoIterator<Item = (&'k str, Value)>,
) -> Result<String> {
    keys.into_iter().try_fold(text, |text, (name, value)| match Document::parse(&text)? {
        Some(document) => Ok(document.with(name, Some(&value))?.text().to_owned()),
        None => Ok(text),
    })
}
