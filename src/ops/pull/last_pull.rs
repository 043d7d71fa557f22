//! The live state that the last pull merged, so that the next starts from there in any clone.

use crate::{
    Result,
    content::{Content, Key, Live, Payload, Stamp},
    ops::gather::State,
    plan::{Comparison, reconcile},
    source::Rendered,
};

impl State<'_> {
    /// The live state that the file's stamp names, unless a record has spent the stamp since.
    pub(super) fn last_pull(&self, comparison: &Comparison) -> Result<Option<Live>> {
        let (Comparison { file, live, base, record, .. }, workspace) = (comparison, &self.session.workspace);
        let Some(stamp) =
            file.source.stamp.as_ref().filter(|own| own.shares_base_with(&comparison.stamp(live)))
        else {
            return Ok(None);
        };
        if let Some(pulled) = workspace.pulled(stamp).filter(|pulled| comparison.stamp(pulled) == *stamp) {
            return Ok(Some(pulled));
        }
        // Another clone pulled it. Any other version of the file may hold edits that DEV never had.
        let Some(base) = base.as_ref().filter(|_| record.is_some() && !comparison.is_pulled()) else {
            return Ok(None);
        };
        let (name, mut renderer) = (stamp.to_string(), self.renderer());
        let texts = [file.text().to_owned()].into_iter().chain(workspace.versions(file.path())?);
        for text in texts.filter(|text| text.contains(&name)) {
            let version = renderer.render_text(file.path(), &text, live, &file.images)?;
            if let Some(version) = version.filter(|version| stamp.agrees_with(&version.content)) {
                return Ok(self.edited_to(&base.live, &version.content, live));
            }
        }
        Ok(None)
    }

    /// `stamp`, which also tells other clones if `merged`, the next text of `file`, says just what `live` says.
    pub(super) fn stamp_for(&self, stamp: &Stamp, file: &Rendered, merged: &str, live: &Live) -> Stamp {
        let version = self.renderer().render_text(file.path(), merged, live, &file.images).ok().flatten();
        match version.filter(|version| self.differences(&version.content, live).is_empty()) {
            Some(version) => stamp.clone().agreeing_with(&version.content),
            None => stamp.clone(),
        }
    }

    /// `earlier`, once it is edited to say `content`; `None` if that takes more than DEV's editor usually changes.
    fn edited_to(&self, earlier: &Live, content: &Content, present: &Live) -> Option<Live> {
        let (edit, mut live) = (reconcile(content, earlier, None, self.session.now()).patch, earlier.clone());
        if let Some(markdown) = Payload::update(earlier, &edit).ok()?.body_markdown() {
            live.body_markdown = markdown.into();
        }
        // An excerpt of the earlier body would pass for the writer's description.
        if earlier.content().get(Key::Description).is_some_and(|value| value.is_unset()) {
            live.meta.description.clear();
        }
        for (key, value) in &edit.fields {
            let text = value.as_text().map(str::to_owned);
            match key {
                Key::Title => live.meta.title = text?,
                Key::Published => {
                    live.meta.published = content.is_published();
                    // The first publication fixes the time for good.
                    live.meta.published_at = live.meta.published_at.or(present.meta.published_at);
                }
                Key::Description => live.meta.description = text.unwrap_or_default(),
                Key::Tags => live.meta.tags = value.as_list().to_vec(),
                Key::CoverImage => live.meta.cover_image = text,
                Key::CanonicalUrl => live.meta.canonical_url = text,
                _ => {}
            }
        }
        self.differences(content, &live).is_empty().then_some(live)
    }
}
