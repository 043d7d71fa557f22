//! The exact request that makes an edit. Front matter in a body beats the JSON fields beside it, so the
//! two are always sent in agreement.

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use super::{
    fields::{Stored, stored},
    token::Token,
};
use crate::{
    Problem, Result,
    content::{Content, Fields, Key, Live, Patch, Payload, Value, yaml},
};

impl Payload {
    /// A new article has front matter, the only place where its series can be read back.
    pub fn create(content: &Content, token: &Token) -> Self {
        let mut fields = content.fields.clone();
        fields.retain(|_, value| !value.is_unset());
        fields.entry(Key::Published).or_insert(Value::Flag(false));
        let mut payload = Self::from_fields(&fields);
        fields.retain(|&key, _| belongs_in_front_matter(key));
        payload.set_body(yaml::compose(&fields, &[(Token::KEY, token.to_string())], "") + &content.body);
        payload
    }

    /// An update keeps the live article's style, and every line of its front matter that `edit` does not name.
    pub fn update(live: &Live, edit: &Patch) -> Result<Self, Problem> {
        let stored = Stored::new(&live.body_markdown);
        let body = edit.body.as_deref().unwrap_or(stored.body());
        let markdown = if stored.has_front_matter() {
            edited_head(&stored, &with_corrections(live, &stored, &edit.fields))? + body
        } else if edit.body.is_some() && stored::opens_like_front_matter(body) {
            let message = "DEV would take the text between the body's first two `---` for front matter";
            return Err(Problem::error(
                "leading-rule",
                message,
                "Write the first rule as `***`, or remove it.",
            ));
        } else {
            body.to_owned()
        };
        Ok(Self::replace(live, &edit.fields, markdown))
    }

    /// An update that sends the text of `earlier` byte for byte; `None` if its front matter would set
    /// anything but what `edit` leaves, or lacks a line that someone has added since.
    pub fn restore(live: &Live, edit: &Patch, earlier: &Live) -> Option<Self> {
        let stored = Stored::new(&earlier.body_markdown);
        let mut target = live.content().fields;
        target.extend(edit.fields.clone());
        let agrees = |key: Key| {
            let resets = (key == Key::Series || key == Key::Description) && stored.has_title();
            let declared =
                stored.get(key).filter(|value| !value.is_unset()).or(resets.then_some(Value::Empty));
            declared.is_none_or(|declared| target.get(&key).is_some_and(|value| key.same(value, &declared)))
        };
        // Front matter without a cover can clear one, by a flag that the API does not show.
        let risks_cover = stored.has_front_matter()
            && stored.get(Key::CoverImage).is_none()
            && target.get(&Key::CoverImage).is_some_and(|cover| !cover.is_unset());
        let others = HashSet::<_>::from_iter(stored.other_lines());
        let keeps_others =
            Stored::new(&live.body_markdown).other_lines().iter().all(|line| others.contains(line));
        let is_safe = keeps_others && !risks_cover && Key::ALL.into_iter().all(agrees);
        let mut payload =
            is_safe.then(|| Self::replace(live, &edit.fields, earlier.body_markdown.to_string()))?;
        // DEV keeps a generated description when the body changes, so it could go on quoting the undone text.
        if let Some(Value::Generated(excerpt)) = earlier.content().get(Key::Description)
            && target.get(&Key::Description).is_some_and(Value::is_unset)
            && *excerpt != live.meta.description
            && !stored.has_title()
        {
            payload.fields_mut().insert(Key::Description.name().to_owned(), json!(excerpt));
        }
        Some(payload)
    }

    fn replace(live: &Live, fields: &Fields, markdown: String) -> Self {
        let mut payload = Self::from_fields(fields);
        // Older servers clear the tags when a request leaves them out.
        payload.fields_mut().entry("tags").or_insert_with(|| json!(live.meta.tags));
        if markdown != *live.body_markdown {
            payload.set_body(markdown);
        }
        payload
    }

    fn from_fields(fields: &Fields) -> Self {
        let entries = fields.iter().filter_map(|(&key, value)| {
            let (name, value) = match key {
                Key::Tags => ("tags", json!(value.as_list())),
                Key::CoverImage => ("main_image", json!(value)),
                // Sent by number, which takes a request to find: see `set_organization`.
                Key::Organization => return None,
                _ if value.is_unset() => (key.name(), Json::Null),
                _ => (key.name(), json!(value)),
            };
            Some((name.to_owned(), value))
        });
        Self::new(entries.collect())
    }

    fn set_body(&mut self, mut markdown: String) {
        markdown.shrink_to_fit();
        self.fields_mut().insert("body_markdown".to_owned(), markdown.into());
    }

    pub fn set_organization(&mut self, id: u64) {
        self.fields_mut().insert("organization_id".to_owned(), id.into());
    }

    pub fn token(&self) -> Option<Token> {
        Token::find(self.body_markdown()?)
    }
}

/// A time in front matter is validated again on every later save, so it travels as JSON.
fn belongs_in_front_matter(key: Key) -> bool {
    !matches!(key, Key::PublishedAt | Key::Organization)
}

/// `fields`, and the live values that stale front matter would otherwise put back on this save, such as
/// `published` on an article that a moderator took down.
fn with_corrections(live: &Live, stored: &Stored, fields: &Fields) -> Fields {
    let mut corrected = live.content().fields;
    corrected.retain(|&key, value| {
        matches!(key, Key::Title | Key::Published | Key::CanonicalUrl)
            && !value.is_unset()
            && stored.get(key).is_some_and(|declared| !declared.is_unset() && !key.same(&declared, value))
    });
    corrected.extend(fields.clone());
    corrected
}

/// The live front matter with `fields` changed, once it is known to read back as meant.
fn edited_head(live: &Stored, fields: &Fields) -> Result<String, Problem> {
    // A title there would reset the description and the series, so front matter without one gains no keys.
    // The exception is the cover, which such front matter can clear by not naming it.
    let is_written = |key: Key| match key {
        Key::Organization => false,
        Key::CoverImage => true,
        Key::Title => live.has_title(),
        _ => live.get(key).is_some() || (live.has_title() && belongs_in_front_matter(key)),
    };
    let mut wanted: Fields = Key::ALL.into_iter().filter_map(|key| Some((key, live.get(key)?))).collect();
    let mut head = live.head().to_owned();
    for (&key, value) in fields.iter().filter(|(key, _)| is_written(**key)) {
        let stored = Stored::new(&head);
        if stored.has_front_matter() {
            head = stored.with(key, value);
        }
        wanted.insert(key, value.clone());
    }
    wanted.retain(|_, value| !value.is_unset());

    let reads_back = |head: &str| {
        let stored = Stored::new(head);
        let read = |key| stored.get(key).filter(|value| !value.is_unset());
        stored.body().is_empty() && Key::ALL.into_iter().all(|key| read(key).as_ref() == wanted.get(&key))
    };
    let rewritten = || {
        let lines: String =
            wanted.iter().map(|(key, value)| format!("{key}: {}\n", yaml::render(value))).collect();
        if lines.is_empty() { lines } else { format!("---\n{lines}---\n\n") }
    };
    [head, rewritten()].into_iter().find(|head| reads_back(head)).ok_or_else(|| {
        let message = "DEV would misread the front matter that this update needs";
        Problem::error("front-matter", message, "Simplify the article's front matter in the browser.")
    })
}
