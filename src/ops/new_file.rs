//! The text of an article file that byline makes.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::gather::State;
use crate::{
    Result,
    content::{ArticleId, Content, Key, Live, Value, body_meaning, yaml},
    forem::same_but_for_labels,
    source::{Document, Project, Source},
};

impl State<'_> {
    /// What a new file of `live` at `path` is to say: not the values that the server made up, nor the project's footer.
    pub(crate) fn imported_content(&self, live: &Live, path: &str, date: Timestamp) -> Result<Content> {
        let (project, mut content) = (self.project(), live.content());
        if live.meta.published_at.is_none_or(|time| time <= self.session.now()) {
            content.fields.remove(&Key::PublishedAt);
        }
        if project.footer.is_none() {
            return Ok(content);
        }
        let with_body = |body: String| Content { body: body.into(), ..content.clone() };
        let sent = |content: &Content| -> Result<String> {
            let text = file_text(project, Some(live.id()), self.author(), content, date)?;
            let file = self.renderer().render_text(path, &text, live, &BTreeMap::new())?;
            Ok(file.map(|file| body_meaning(&file.content.body).into_owned()).unwrap_or_default())
        };
        // The last lines are the footer if the rest is sent as the whole body again.
        let footer_lines = sent(&with_body(String::new()))?.lines().count();
        let lines = Vec::from_iter(content.body.trim_ascii_end().split_inclusive('\n'));
        let rest = lines[..lines.len().saturating_sub(footer_lines)].concat();
        let own = with_body(format!("{}\n", rest.trim_ascii_end()));
        Ok(if footer_lines > 0 && same_but_for_labels(&sent(&own)?, &content.body) { own } else { content })
    }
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
