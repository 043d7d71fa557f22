//! New pages, for articles that the site does not have yet.

use std::ops::Range;

use jiff::Timestamp;

use super::{Generator, Site};
use crate::{
    Problem, Result,
    content::{ArticleId, Content, Key, Value, yaml},
    source::front_matter::Document,
    text::{pattern, spliced},
};

impl Site {
    /// What a new page's file is named after.
    pub fn file_name(&self, title: &str, date: Timestamp) -> String {
        match self.generator {
            Generator::Jekyll => format!("{} {title}", date.strftime("%F")),
            _ => title.to_owned(),
        }
    }

    /// The text of a page that opts in, and asks DEV for just `content`.
    pub fn compose(
        &self,
        id: Option<ArticleId>,
        content: &Content,
        date: Timestamp,
    ) -> Result<String, Problem> {
        let (keys, has_drafts) = (&self.keys, self.generator.traits().has_drafts);
        let (mut own, mut overrides) = (Vec::new(), Vec::new());
        for (&key, value) in &content.fields {
            let name = match key {
                Key::Title => keys.title.iter().next(),
                Key::Published if !has_drafts => keys.published.iter().next(),
                Key::Published => keys.draft.iter().next(),
                Key::Description => keys.description.iter().next(),
                Key::Tags => keys.tags.iter().next(),
                _ => None,
            };
            match (name.filter(|name| !name.contains('.')), value) {
                // Without this override, the page's own address would replace DEV's.
                (None, Value::Empty) if key == Key::CanonicalUrl => overrides.push((key, value)),
                _ if value.is_unset() => {}
                (None, _) => overrides.push((key, value)),
                (Some(name), Value::Flag(published)) => {
                    own.push((name, (*published != has_drafts).to_string()))
                }
                // JSON is YAML, and makes the list that generators expect.
                (Some(name), _) => own.push((name, serde_json::json!(value).to_string())),
            }
        }
        own.push((
            if self.generator == Generator::Astro { "pubDate" } else { "date" },
            date.strftime("%F").to_string(),
        ));
        own.push(id.map_or(("devto", "true".to_owned()), |id| ("devto_id", id.to_string())));
        let mut text = yaml::compose(&[].into(), &own, &self.escaped(&content.body));
        for (key, value) in overrides {
            if let Some(document) = Document::parse(&text)? {
                text = document.with(&format!("devto.{key}"), Some(value))?.text().to_owned();
            }
        }
        Ok(text)
    }

    fn escaped(&self, body: &str) -> String {
        match self.generator {
            Generator::Hugo => spliced(body, escaped_shortcodes(body)),
            _ => body.to_owned(),
        }
    }
}

/// Each shortcode in `body`, spelt so that Hugo shows it and does not run it.
pub(crate) fn escaped_shortcodes(body: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let shortcodes = pattern!(r"\{\{([<%])([^/].*?|/[^*].*?)([>%])\}\}").captures_iter(body);
    shortcodes.map(|found| {
        (found.get_match().range(), ["{{", &found[1], "/*", &found[2], "*/", &found[3], "}}"].concat())
    })
}
