//! The three-way merge of one file with its live article.

use crate::{
    Problem, Result,
    content::{Content, Fields, Key, Live, Part, Patch, Stamp, Value, merge_bodies},
    forem::drop_labels,
    ledger::BaseRecord,
    ops::gather::State,
    plan::{Base, Changed, reconcile},
    source::Rendered,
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
    /// False if the live side has changed or removed the project's footer.
    has_footer: Option<bool>,
}

impl State<'_> {
    /// Without an ancestor, every difference is a conflict.
    pub fn merge(
        &self,
        file: &Rendered,
        live: &Live,
        ancestor: Option<&Base>,
        labels: Labels,
    ) -> Result<Merge> {
        let (parts, actual) = (reconcile(&file.content, live, ancestor, self.session.now()), live.content());
        let mut edited = parts.live_changes();
        edited.extend(parts.was_tagged.then_some(Part::Field(Key::Tags)));

        let mut merge = Merge::default();
        if ancestor.is_none() {
            // The stamp is about to say that these were seen, so they must be in the file.
            let mut unmentioned = self.fields_in_file_terms(file, actual.fields.clone());
            unmentioned.retain(|&key, value| {
                key != Key::Published && !value.is_unset() && file.content.get(key).is_none()
            });
            merge.taken.fields = unmentioned;
        }
        for (key, value) in self.fields_in_file_terms(file, actual.pick(&edited).fields) {
            let is_ours_too = match file.content.get(key) {
                Some(wanted) => key.same(wanted, &actual.fields[&key]),
                None => value.is_unset(),
            };
            let had = |ancestor: &Base| ancestor.sent.fields.get(&key).is_some_and(|had| !had.is_unset());
            // A blank key that the file has gained asks for no other value than it had.
            let is_blank =
                file.content.get(key).is_none_or(Value::is_unset) && ancestor.is_some_and(|base| !had(base));
            let is_untouched =
                matches!(parts.changed(Part::Field(key)), Changed::Live | Changed::Server) || is_blank;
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
        if edited.contains(&Part::Body) {
            let merged = self.merge_body(file, live, ancestor, labels)?;
            let keeps_footer =
                |live: &Live| self.session.workspace.project.keeps_footer(file, &live.content().body);
            merge.has_footer = keeps_footer(live)
                .filter(|&has| !has && ancestor.is_some_and(|base| keeps_footer(&base.live) == Some(true)));
            merge.has_body_conflict = matches!(merged, Merged::Conflicted(_));
            merge.taken.body = (*merged.text() != *file.source.typed.body).then(|| merged.text().to_owned());
        }
        Ok(merge)
    }

    /// Merges what DEV has with what the file renders as, and carries the result back into the file.
    fn merge_body(
        &self,
        file: &Rendered,
        live: &Live,
        ancestor: Option<&Base>,
        labels: Labels,
    ) -> Result<Merged> {
        let reference = ancestor.map_or(file.text(), |ancestor| &ancestor.source_text);
        let as_rendered = |body: &str| self.body_as_rendered(file, &drop_labels(body, reference));
        let base = match ancestor {
            // The recorded body already holds the edit in question.
            Some(ancestor) if ancestor.mismatch.disputed.contains(&Part::Body) => {
                let version =
                    self.renderer().render_text(file.path(), &ancestor.source_text, live, &file.images)?;
                version.map(|version| version.content.body.to_string())
            }
            _ => ancestor.map(|ancestor| as_rendered(&ancestor.live.content().body)),
        };
        let merged =
            merge_bodies(base.as_deref(), &file.content.body, &as_rendered(&live.content().body), labels);
        Ok(
            match (self.session.workspace.project.unrender(file, merged.text()).with_markers(labels), merged)
            {
                (Merged::Clean(body), Merged::Conflicted(_)) => Merged::Conflicted(body),
                (unrendered, _) => unrendered,
            },
        )
    }

    /// The fields that `unseen` gave the article and `file` has never had. Once the file has seen that base,
    /// lacking them would clear them.
    pub fn fields_new_to(
        &self,
        file: &Rendered,
        live: &Live,
        unseen: &BaseRecord,
        ancestor: Option<&Base>,
    ) -> Fields {
        let mut content = Content { fields: unseen.agreement.file.fields.clone(), ..Content::default() };
        content.fields.retain(|key, value| {
            !value.is_unset()
                && file.content.get(*key).is_none()
                && ancestor.is_none_or(|ancestor| !ancestor.sent.fields.contains_key(key))
        });
        let parts = content.fields.keys().copied().map(Part::Field).collect::<Vec<_>>();
        content.apply(live.content().pick(&parts));
        let mut fields = self.fields_in_file_terms(file, content.fields);
        fields.retain(|_, value| !value.is_unset());
        fields
    }
}

/// The stamp moves with the text, so that discarding the merge also discards having seen it.
pub(crate) fn merged_text(
    file: &Rendered,
    merge: &Merge,
    stamp: &Stamp,
    labels: Labels,
) -> Result<String, Problem> {
    let stamped = file.source.document.with(Stamp::KEY, Some(&stamp.value()))?;
    let ours = file.edit(file.source.with_footer(stamped, merge.has_footer)?, &merge.taken)?;
    if merge.disputed.is_empty() {
        return Ok(ours.text().to_owned());
    }
    let theirs = file.source.edit(ours.clone(), &merge.disputed)?;
    Ok(text::conflict(ours.head(), theirs.head(), labels) + ours.body())
}
