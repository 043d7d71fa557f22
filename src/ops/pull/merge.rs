//! The three-way merge of one file with its live article.

use crate::{
    Problem, Result,
    content::{Content, Fields, Key, Live, Part, Patch, Stamp, Value, merge_bodies},
    forem::fields::labels,
    ledger::BaseRecord,
    ops::gather::State,
    plan::{Base, Comparison},
    source::{ArticleFile, Document},
    text::{self, Labels, Merged},
};

/// What the two sides have made of their common ancestor.
#[derive(Default)]
pub struct Merge {
    pub taken: Patch,
    /// The live side's values for the fields that both changed.
    pub disputed: Patch,
    pub has_body_conflict: bool,
    pub dropped_description: bool,
}

impl State<'_> {
    /// Without an ancestor, every difference is a conflict.
    pub fn merge(&self, file: &ArticleFile, live: &Live, ancestor: Option<&Base>, labels: Labels) -> Merge {
        let comparison = Comparison::new(&file.content, live, ancestor, self.session.now());
        let mut parts = match ancestor {
            Some(_) => comparison.live_changed.clone(),
            None => comparison.edit.parts(),
        };
        parts.extend(comparison.was_tagged.then_some(Part::Field(Key::Tags)));

        let (ours, actual) = (file.typed(), live.content());
        let reference = ancestor.map_or(file.text(), |ancestor| &ancestor.file_text);
        let in_file_terms = |content: Content| {
            self.in_file_terms(
                file,
                Content { body: labels::drop_labels(&content.body, reference).into(), ..content },
            )
        };
        let theirs = in_file_terms(actual.clone());
        let mut merge = Merge::default();
        for (key, value) in theirs.pick(&parts).fields {
            let is_ours_too = match file.content.get(key) {
                Some(wanted) => key.same(wanted, &actual.fields[&key]),
                None => value.is_unset(),
            };
            let had = |ancestor: &Base| ancestor.file.fields.get(&key).cloned().unwrap_or(Value::Empty);
            let is_untouched = ancestor.is_some_and(|ancestor| {
                key.same(&had(ancestor), file.content.get(key).unwrap_or(&Value::Empty))
            });
            match key {
                _ if is_ours_too => {}
                // The rich editor sends an empty description with every save, which nobody has asked for.
                Key::Description if value.is_unset() && !live.declares(Key::Title) => {
                    merge.dropped_description = true
                }
                _ if is_untouched => _ = merge.taken.fields.insert(key, value),
                _ => _ = merge.disputed.fields.insert(key, value),
            }
        }
        if parts.contains(&Part::Body) {
            let base = ancestor.and_then(|ancestor| match ancestor.mismatch.disputed.contains(&Part::Body) {
                // The recorded body already holds the edit in question.
                true => Some(Document::parse(&ancestor.file_text).ok()??.body().to_owned()),
                false => Some(in_file_terms(ancestor.live.content()).body.to_string()),
            });
            let merged = merge_bodies(base.as_deref(), &ours.body, &theirs.body, labels);
            merge.has_body_conflict = matches!(merged, Merged::Conflicted(_));
            let (Merged::Clean(body) | Merged::Conflicted(body)) = merged;
            merge.taken.body = (body != *ours.body).then_some(body);
        }
        merge
    }

    /// The fields that `unseen` gave the article and `file` has never had. Once the file has seen that base,
    /// lacking them would clear them.
    pub fn fields_new_to(
        &self,
        file: &ArticleFile,
        live: &Live,
        unseen: &BaseRecord,
        ancestor: Option<&Base>,
    ) -> Fields {
        let mut content = Content { fields: unseen.agreement.file.fields.clone(), ..Content::default() };
        content.fields.retain(|key, value| {
            !value.is_unset()
                && file.content.get(*key).is_none()
                && ancestor.is_none_or(|ancestor| !ancestor.file.fields.contains_key(key))
        });
        let parts = content.fields.keys().copied().map(Part::Field).collect::<Vec<_>>();
        content.apply(live.content().pick(&parts));
        let mut fields = self.in_file_terms(file, content).fields;
        fields.retain(|_, value| !value.is_unset());
        fields
    }
}

/// The stamp moves with the text, so that discarding the merge also discards having seen it.
pub fn merged_text(
    file: &ArticleFile,
    merge: &Merge,
    stamp: &Stamp,
    labels: Labels,
) -> Result<String, Problem> {
    let stamped = file.document.with(Stamp::KEY, Some(&Value::text(&stamp.to_string())))?;
    let ours = file.edit(stamped, &merge.taken)?;
    if merge.disputed.is_empty() {
        return Ok(ours.text().to_owned());
    }
    let theirs = file.edit(ours.clone(), &merge.disputed)?;
    Ok(text::conflict(ours.head(), theirs.head(), labels) + ours.body())
}
