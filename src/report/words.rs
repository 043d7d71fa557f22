//! Wording that every format shares.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::content::local_time;
use crate::plan::{Effect, FieldChange};
use crate::{
    content::{Key, Part, Value},
    plan::{Abandoned, Blocker, Change, Difference, Drift, Plan},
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
    pub fn state(&self) -> String {
        let live = self.live.as_ref().map(|(live, _)| live).filter(|live| live.published);
        let waits_until = live.and_then(|live| live.published_at).filter(|&time| time > Timestamp::now());
        match (self.effect, waits_until) {
            (Effect::Publish, _) => "to be published".to_owned(),
            (Effect::Unpublish, _) => "to be unpublished".to_owned(),
            (Effect::Schedule(time), _) | (_, Some(time)) => format!("scheduled for {}", local_time(time)),
            (Effect::Draft | Effect::Update, None) => {
                if live.is_some() { "published" } else { "draft" }.to_owned()
            }
        }
    }
}

impl FieldChange {
    /// A value of this field, for people.
    pub fn show(&self, value: &Value) -> String {
        value
            .as_time()
            .filter(|_| self.field == Key::PublishedAt)
            .map_or_else(|| value.to_string(), local_time)
    }
}

impl Difference {
    pub fn withheld_notice(&self) -> Option<String> {
        let parts = (!self.withheld.is_empty()).then(|| Part::list(&self.withheld))?;
        Some(format!("{parts}: not shown, since the article is not public and this output may be"))
    }
}

impl Abandoned {
    pub const REMEDY: &str = "To take it down, keep the file and set published: false.";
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
        let blocked = self.blocked();
        let blocked_by = |by| blocked.iter().filter(|blocked| blocked.by == by).count();
        if self.changes.is_empty() && blocked.is_empty() && self.abandoned.is_empty() {
            return format!("No changes: {} up to date", count(self.unchanged, "article"));
        }
        let counts = tally([
            (self.drifts().filter(|(_, drift)| !drift.blocks()).count(), "changed on DEV"),
            (blocked_by(Blocker::Drift), "blocked by drift"),
            (blocked_by(Blocker::Conflict), "blocked by conflict markers"),
            (blocked_by(Blocker::Error), "blocked by errors"),
            (self.abandoned.len(), "left on DEV without a file"),
            (self.unchanged, "unchanged"),
        ]);
        let parts = [self.effects(), counts].into_iter().filter(|part| !part.is_empty());
        format!("Plan: {}", Vec::from_iter(parts).join(", "))
    }

    /// `None` if it writes nothing.
    pub fn question(&self) -> Option<String> {
        self.writes().next().map(|_| format!("{} on {}. Go ahead?", self.effects(), self.host))
    }

    /// The writes, counted by what readers will notice.
    fn effects(&self) -> String {
        let written = || self.changes.iter().filter(|change| change.write().is_some());
        let with = |effect| written().filter(|change| change.effect == effect).count();
        let uploads = self.writes().flat_map(|write| write.uploads()).map(|(_, image)| &image.blob);
        let uploads = uploads.collect::<HashSet<_>>().len();
        tally([
            (with(Effect::Draft), "to create"),
            (with(Effect::Update), "to update"),
            (with(Effect::Publish), "to publish"),
            (written().filter(|change| matches!(change.effect, Effect::Schedule(_))).count(), "to schedule"),
            (with(Effect::Unpublish), "to unpublish"),
            (uploads, if uploads == 1 { "image to upload" } else { "images to upload" }),
        ])
    }
}
