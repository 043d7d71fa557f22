//! An edit, made in an article's file.

use super::earlier::Earlier;
use crate::{
    Error, Result,
    content::{Key, Live, Patch, Value, body_meaning},
    ops::gather::State,
    plan::Note,
    source::Rendered,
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
        file: &Rendered,
        live: &Live,
        mut wanted: Patch,
        restores: Option<Earlier>,
        notes: &mut Vec<Note>,
    ) -> Result<Rewrite> {
        let (source, typed) = (&file.source, &file.source.typed);
        let current = self.fields_in_file_terms(file, live.content().fields);
        let is_scheduled = live.meta.published_at.is_none_or(|time| time > self.session.now());
        // The same description may pass for generated beside one body, and for the writer's beside another.
        if typed.get(Key::Description).is_none_or(Value::is_unset)
            && restores.as_ref().is_some_and(|earlier| earlier.live.meta.description == live.meta.description)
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
            let differs = typed.get(key).or(current.get(&key)).is_none_or(|now| !key.same(now, value));
            let is_fixed = match key {
                Key::Organization | Key::AiDisclosureLevel => value.is_unset(),
                Key::PublishedAt => !is_scheduled,
                _ => false,
            };
            if differs && is_fixed && key != Key::PublishedAt {
                notes.push(Note::new(
                    file.path(),
                    format!("`{key}` stays as it is, since the API cannot remove it"),
                ));
            }
            differs && !is_fixed
        });
        if let Some((earlier, body)) = restores.as_ref().zip(wanted.body.as_mut()) {
            *body = self.reverted(file, &earlier.live, wanted.fields.get(&Key::Title), body)?;
            let message =
                "an edit from DEV is written as DEV had it, since the site's own syntax cannot say it";
            notes.extend(earlier.loses_syntax.then(|| Note::new(file.path(), message)));
        }
        wanted.body = wanted.body.filter(|body| body_meaning(body) != body_meaning(&typed.body));

        // Dropping a key that the base has clears the field, and leaves the file as it once was.
        let base = self.bases.get(&live.id()).map(|base| &base.agreement.file.fields);
        let is_dropped = |key: &Key, value: &mut Value| {
            value.is_unset() && base.and_then(|fields| fields.get(key)).is_some_and(|had| !had.is_unset())
        };
        let dropped: Vec<Key> = wanted.fields.extract_if(.., is_dropped).map(|(key, _)| key).collect();
        let footer = restores.as_ref().and_then(|earlier| earlier.has_footer);
        if footer == Some(false) && source.takes_footer {
            let message = "it gets `footer: false`, since the earlier text has another footer or none; later footers will not reach it";
            notes.push(Note::new(file.path(), message));
        }
        let document = file
            .edit(source.document.clone(), &wanted)
            .and_then(|document| source.with_footer(document, footer))
            .and_then(|document| source.drop_keys(document, &dropped));
        let text = document.map_err(|problem| problem.in_file(file.path()))?.text().to_owned();
        Ok(Rewrite {
            restores: restores.map(|earlier| earlier.live),
            ..Rewrite::new(file.path().to_owned(), text)
        })
    }

    /// `earlier`, a body that `file` once had, with what `file` has gained since and DEV was never sent.
    fn reverted(&self, file: &Rendered, live: &Live, title: Option<&Value>, earlier: &str) -> Result<String> {
        let then = Patch {
            fields: title.map(|title| (Key::Title, title.clone())).into_iter().collect(),
            body: Some(earlier.to_owned()),
        };
        let document = file
            .source
            .edit(file.source.document.clone(), &then)
            .map_err(|problem| problem.in_file(file.path()))?;
        let Some(version) = self.renderer().render_text(file.path(), document.text(), live, &file.images)?
        else {
            return Ok(earlier.to_owned());
        };
        self.session.workspace.project.revert(file, &version).ok_or_else(|| {
            Error::new(format!("{} has a comment that does not fit into the earlier text", file.path()))
                .hint("Move it out of the passage that is to be taken back, and commit.")
        })
    }
}
