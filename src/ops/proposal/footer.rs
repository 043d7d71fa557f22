//! The footer that a run replaced. Putting it back undoes that change for every article, and detaches none.

use std::collections::HashSet;

use crate::{
    Result,
    content::{comments, markdown},
    ledger::BaseRecord,
    ops::gather::{State, Tracked},
    source::{Project, Workspace},
    text::Digest,
};

impl State<'_> {
    /// The project with the footer that `writes` replaced. `None` unless they brought the present footer, and no
    /// other article has it.
    pub(super) fn before_the_footer_of(&self, writes: &[BaseRecord]) -> Result<Option<Project>> {
        let workspace = &self.session.workspace;
        let (present, mut replaced) = (&workspace.project, Vec::new());
        let Some(path) = present.footer_path() else { return Ok(None) };
        let mut footer_writes = Vec::new();
        for write in writes {
            let Some(base) = self.followed_by(write)? else { continue };
            if !self.were_sent_by(present, [&base])? && self.were_sent_by(present, [write])? {
                footer_writes.push(write);
            }
            replaced.push(base);
        }
        let Some(first) = footer_writes.first() else { return Ok(None) };
        // A footer whose text neither HEAD nor that run holds is kept, since it is nowhere else.
        if ![workspace.footer_of(&first.origin.run), workspace.files_at_head()?.text(&path)?]
            .contains(&present.footer)
        {
            return Ok(None);
        }
        let remembered = replaced.iter().filter_map(|base| workspace.footer_of(&base.origin.run));
        // An empty footer is none, as before the first was set.
        let candidates = workspace.versions(&path)?.chain(remembered).chain([String::new()]);
        let mut tried = HashSet::new();
        // Where comments are sent after all, they are taken back like any text.
        let text = present.footer.as_deref().unwrap_or_default();
        let candidates = candidates.flat_map(|footer| [with_comments_of(text, footer.clone()), footer]);
        for footer in candidates.filter(|footer| tried.insert(footer.clone())) {
            let earlier = Project { footer: Some(footer), ..present.clone() };
            if self.were_sent_by(&earlier, &replaced)? {
                let is_right = !self.were_sent_by(&earlier, footer_writes)?
                    && self.leaves_others_alone(&earlier, writes)?;
                return Ok(is_right.then_some(earlier));
            }
        }
        Ok(None)
    }

    /// Whether no article outside `writes` would lose the footer that it has to that of `earlier`.
    fn leaves_others_alone(&self, earlier: &Project, writes: &[BaseRecord]) -> Result<bool> {
        let written: HashSet<_> = writes.iter().map(BaseRecord::id).collect();
        let other = |tracked: Tracked| tracked.identity.id().filter(|id| !written.contains(id));
        for base in self.tracked().filter_map(other).filter_map(|id| self.bases.get(&id)) {
            if !self.were_sent_by(earlier, [base])? && self.were_sent_by(self.project(), [base])? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `project` makes of each record's text the very body that the record asked for.
    fn were_sent_by<'r>(
        &self,
        project: &Project,
        records: impl IntoIterator<Item = &'r BaseRecord>,
    ) -> Result<bool> {
        let (ledger, mut renderer) = (self.ledger(), self.renderer());
        renderer.project = project;
        for record in records {
            let (text, live, sent) =
                (ledger.file_at(record)?, ledger.live_at(record)?, &record.agreement.file);
            let version = renderer.render_text(&record.origin.path, &text, &live, &sent.images)?;
            if version.is_none_or(|version| version.content.body_digest() != sent.body_sha256) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// `earlier`, followed by the comments with text that only `present` has. They were never sent, so no undo takes them back.
fn with_comments_of(present: &str, mut earlier: String) -> String {
    for comment in comments(present, &markdown::code(present)).into_iter().map(|span| &present[span]) {
        if comment.contains(char::is_alphanumeric) && !earlier.contains(comment) {
            earlier = format!("{}\n\n{comment}\n", earlier.trim_end());
        }
    }
    earlier
}

impl Workspace {
    /// Keeps the footer that `run` sent, since no commit may hold it when the next run is undone.
    pub fn remember_footer(&self, run: &str, footer: &str) {
        // Without it, an undo still has git's versions.
        let _ = self.repo.remember(&footer_name(run), footer.as_bytes());
    }

    fn footer_of(&self, run: &str) -> Option<String> {
        String::from_utf8(self.repo.remembered(&footer_name(run))?).ok()
    }
}

/// A run's id comes from a file that anyone may have edited, and must not name a path.
fn footer_name(run: &str) -> String {
    format!("footer-{}", Digest::of(run).prefix(16))
}
