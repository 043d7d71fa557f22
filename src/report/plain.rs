//! A plan as plain text with unified diffs, for a model to read and for a client's dialog to show.

use std::fmt::Write;

use jiff::Timestamp;

use crate::{
    content::local_time,
    plan::{Action, Effect, Plan},
    text::printable_lines,
};

impl Plan {
    pub fn as_diff(&self) -> String {
        // A long diff is read from the top and may be cut short, so what weighs most comes first.
        let mut text = if self.changes.len() > 1 { format!("{}.\n", self.summary()) } else { String::new() };
        for change in &self.changes {
            let id = change.id().map(|id| format!("id {id}, ")).unwrap_or_default();
            let _ = writeln!(
                text,
                "{} \"{}\" ({id}{}, {})",
                change.verb(),
                change.title,
                change.state(),
                change.path
            );
            for field in &change.difference.fields {
                let from = field.from.as_ref().map(|from| format!("{from} -> ")).unwrap_or_default();
                let _ = writeln!(text, "{}: {from}{}", field.field, field.to);
            }
            // For an update, the first line has the time.
            let live =
                change.live.as_ref().filter(|(live, _)| live.published && change.effect != Effect::Update);
            let time = live.and_then(|(live, _)| live.published_at).filter(|&time| time > Timestamp::now());
            text.extend(time.map(|time| format!("It was scheduled for {}.\n", local_time(time))));
            match &change.action {
                Action::Drift(drift) => text += &format!("Not written: it {}.\n", drift.cause()),
                Action::Write { cautions, .. } => {
                    text.extend(cautions.iter().map(|caution| format!("Cannot be undone: {caution}.\n")))
                }
            }
            text.extend(change.difference.body.as_ref().map(|diff| diff.unified()));
        }
        for problem in &self.problems {
            let severity = if problem.is_error() { "Error" } else { "Warning" };
            let _ = writeln!(text, "{severity} in {}: {}. {}", problem.path, problem.message, problem.hint);
        }
        text.extend(self.notes.iter().map(|note| format!("Note: {}.\n", note.message)));
        printable_lines(&text).into_owned()
    }
}
