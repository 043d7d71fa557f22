//! Wording that every format shares.

use crate::{
    content::{Key, Part, Value},
    plan::{Blocker, Change, Difference, Drift, Plan},
    text::shell_word,
};

/// "1 article", "2 articles".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The non-zero counts, as in "1 to create, 2 to update".
pub(crate) fn tally<const N: usize>(counts: [(usize, &str); N]) -> String {
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    parts.join(", ")
}

impl Change {
    /// `None` if nothing is mended.
    pub fn mends(&self) -> Option<String> {
        let counts: Vec<_> = self.mended.iter().map(|(mend, &times)| count(times, mend.noun())).collect();
        (!counts.is_empty()).then(|| counts.join(", "))
    }

    /// `create`, `update` or `drift`.
    pub fn verb(&self) -> &'static str {
        match (self.write(), &self.live) {
            (None, _) => "drift",
            (Some(_), None) => "create",
            (Some(_), Some(_)) => "update",
        }
    }

    /// "draft" or "published", or what the write makes of it.
    pub fn state(&self) -> &'static str {
        let was_published = self.live.as_ref().is_some_and(|(live, _)| live.published);
        let published = self.write().and_then(|write| write.fields.get(&Key::Published));
        match (was_published, published.map(|value| *value == Value::Flag(true))) {
            (_, Some(true)) => "to be published",
            (true, Some(false)) => "to be unpublished",
            (true, None) => "published",
            (false, _) => "draft",
        }
    }
}

impl Difference {
    pub fn withheld_notice(&self) -> Option<String> {
        let parts = (!self.withheld.is_empty()).then(|| Part::list(&self.withheld))?;
        Some(format!("{parts}: not shown, since the article is not public and this output may be"))
    }
}

impl Drift {
    pub fn remedy(self, path: &str) -> String {
        let path = shell_word(path);
        let (pull, overwrite) =
            (format!("`byline pull {path}`"), format!("`byline apply --overwrite {path}`"));
        match self {
            Self::LiveChanged => format!("Nothing is blocked. {pull} brings the change into the file."),
            Self::BothChanged => format!("{pull} merges the two; {overwrite} lets the file win."),
            Self::NoBase => format!(
                "Check that this is the right article. Then {pull} merges, or {overwrite} lets the file win."
            ),
            Self::UnseenBase => {
                format!("Update this checkout with git. Or {pull} merges, or {overwrite} lets the file win.")
            }
        }
    }
}

impl Plan {
    /// One line, without a full stop.
    pub fn summary(&self) -> String {
        let with_verb = |verb| self.changes.iter().filter(|change| change.verb() == verb).count();
        let blocked = self.blocked();
        let blocked_by = |by| blocked.iter().filter(|blocked| blocked.by == by).count();
        if self.changes.is_empty() && blocked.is_empty() {
            return format!("No changes: {} up to date", count(self.unchanged, "article"));
        }
        let counts = tally([
            (with_verb("create"), "to create"),
            (with_verb("update"), "to update"),
            (self.drifts().filter(|(_, drift)| !drift.blocks()).count(), "changed on DEV"),
            (blocked_by(Blocker::Drift), "blocked by drift"),
            (blocked_by(Blocker::Conflict), "blocked by conflict markers"),
            (blocked_by(Blocker::Error), "blocked by errors"),
            (self.unchanged, "unchanged"),
        ]);
        format!("Plan: {counts}")
    }
}
