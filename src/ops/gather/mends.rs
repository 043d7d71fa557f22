//! Mends in a plan: those of old blocks, which only `--mend` makes, and a diff that leaves mends out.

use super::{State, Tracked, urls::Mending};
use crate::{
    Result,
    forem::same_but_for_labels,
    plan::{Change, Comparison},
};

impl State<'_> {
    pub(super) fn mend_all(&mut self) -> Result<()> {
        (self.mending, self.rendered) = (Mending::All, Vec::new());
        self.rendered = self.render_all()?;
        Ok(())
    }

    /// How many articles `--mend` would change.
    pub fn count_unmended(&self) -> Result<usize> {
        let mut renderer = self.renderer();
        renderer.mending = Mending::All;
        let mut count = 0;
        for Tracked { file, live, .. } in self.tracked().filter(|tracked| tracked.live.is_some()) {
            let mended = renderer.render(&file.source, live, &file.images)?;
            count += usize::from(mended.mended != file.mended);
        }
        Ok(count)
    }

    /// Shows the change from the base's file to this one, where mends are all else that the write does to the body.
    pub(super) fn show_own_edit(&self, change: &mut Change, comparison: &Comparison) -> Result<()> {
        let Comparison { file, live, base, .. } = comparison;
        let is_mended = self.mending == Mending::New && !file.mended.is_empty();
        let edits_body = change.write().is_some_and(|write| write.edits_body);
        let Some(base) = base.as_ref().filter(|_| is_mended && edits_body) else { return Ok(()) };
        let mut renderer = self.renderer();
        let sent = renderer.render_text(file.path(), &base.source_text, live, &base.sent.images)?;
        let Some(sent) = sent.filter(|sent| same_but_for_labels(&sent.content.body, &live.content().body))
        else {
            return Ok(());
        };
        renderer.mending = Mending::Nothing;
        let before = renderer.render(&sent.source, Some(live), &sent.images)?;
        let after = renderer.render(&file.source, Some(live), &file.images)?;
        if before.content.body_digest() != after.content.body_digest() {
            change.show_bodies(&before.content.body, &after);
        }
        Ok(())
    }
}
