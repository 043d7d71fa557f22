//! An edit, made in an article's file.

use crate::{
    Result,
    content::{Key, Live, Patch, Value, body_meaning},
    ops::gather::{Moment, State},
    plan::Note,
    source::ArticleFile,
};

/// A file's next text.
pub struct Rewrite {
    pub path: String,
    pub text: String,
    /// The earlier live state that it brings back.
    pub restores: Option<Live>,
    /// The text was worked out from the live article as it is now, so drift is no objection.
    pub has_seen_live: bool,
    /// For a new file of an existing article: what it should hold if the write is refused.
    pub unwritten: Option<String>,
    /// It must become a new article, and not be taken for a revision of one.
    pub is_create: bool,
}

impl Rewrite {
    pub fn new(path: String, text: String) -> Self {
        Self { path, text, restores: None, has_seen_live: false, unwritten: None, is_create: false }
    }
}

impl State<'_> {
    /// `file` with those parts of `wanted` that it does not have yet, and that the API can still set.
    pub fn rewrite(
        &self,
        file: &ArticleFile,
        live: &Live,
        mut wanted: Patch,
        restores: Option<Moment>,
        notes: &mut Vec<Note>,
    ) -> Result<Rewrite> {
        let (typed, current) = (file.typed(), self.in_file_terms(file, live.content()));
        let is_scheduled = live.meta.published_at.is_none_or(|time| time > self.session.now());
        // The same description may pass for generated beside one body, and for the writer's beside another.
        if typed.get(Key::Description).is_none_or(Value::is_unset)
            && restores.as_ref().is_some_and(|moment| moment.live.meta.description == live.meta.description)
        {
            wanted.fields.remove(&Key::Description);
        }
        // Tags that DEV added by itself are no part of any write, and clearing them would count as drift.
        if self.bases.get(&live.id()).is_some_and(|base| base.agreement.live.article.tags.is_empty())
            && typed.get(Key::Tags).is_none_or(Value::is_unset)
        {
            wanted.fields.retain(|&key, value| key != Key::Tags || !value.is_unset());
        }
        wanted.fields.retain(|&key, value| {
            let differs = typed.get(key).or(current.get(key)).is_none_or(|now| !key.same(now, value));
            let is_fixed = match key {
                Key::Organization | Key::AiDisclosureLevel => value.is_unset(),
                Key::PublishedAt => !is_scheduled,
                _ => false,
            };
            if differs && is_fixed && key != Key::PublishedAt {
                notes.push(Note::new(
                    &file.path,
                    format!("`{key}` stays as it is, since the API cannot remove it"),
                ));
            }
            differs && !is_fixed
        });
        wanted.body = wanted.body.filter(|body| body_meaning(body) != body_meaning(&typed.body));

        // Dropping a key that the base has clears the field, and leaves the file as it once was.
        let base = self.bases.get(&live.id()).map(|base| &base.agreement.file.fields);
        let is_dropped = |key: &Key, value: &mut Value| {
            value.is_unset() && base.and_then(|fields| fields.get(key)).is_some_and(|had| !had.is_unset())
        };
        let dropped: Vec<Key> = wanted.fields.extract_if(.., is_dropped).map(|(key, _)| key).collect();
        let document =
            file.edit(file.document.clone(), &wanted).and_then(|document| file.drop_keys(document, &dropped));
        let text = document.map_err(|problem| problem.in_file(&file.path))?.text().to_owned();
        Ok(Rewrite { restores: restores.map(|moment| moment.live), ..Rewrite::new(file.path.clone(), text) })
    }
}
