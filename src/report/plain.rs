//! A plan as plain text with unified diffs, for a model to read and for a client's dialog to show.

use jiff::Timestamp;

use crate::{
    content::local_time,
    plan::{Action, Effect, Plan},
    text::{printable, printable_lines},
};

impl Plan {
    pub fn as_diff(&self) -> String {
        // A person approves this text, so a line break in a title or a field must not start a line of it.
        let line = |text: String| format!("{}\n", printable(&text));
        // A long diff is read from the top and may be cut short, so the summary comes first.
        let mut text = if self.changes.len() > 1 { format!("{}.\n", self.summary()) } else { String::new() };
        for change in &self.changes {
            let id = change.id().map(|id| format!("id {id}, ")).unwrap_or_default();
            let (verb, title, state, path) = (change.verb(), &change.title, change.state(), &change.path);
            text += &line(format!("{verb} \"{title}\" ({id}{state}, {path})"));
            for field in &change.difference.fields {
                let from = field.from.as_ref().map(|from| format!("{from} -> ")).unwrap_or_default();
                text += &line(format!("{}: {from}{}", field.field, field.to));
            }
            // For an update, the first line has the time.
            let live =
                change.live.as_ref().filter(|(live, _)| live.published && change.effect != Effect::Update);
            let time = live.and_then(|(live, _)| live.published_at).filter(|&time| time > Timestamp::now());
            text.extend(time.map(|time| format!("It was scheduled for {}.\n", local_time(time))));
            match &change.action {
                Action::Drift(drift) => text += &format!("Not written: it {}.\n", drift.cause()),
                Action::Write { cautions, .. } => {
                    text.extend(cautions.iter().map(|caution| line(format!("Cannot be undone: {caution}."))))
                }
            }
            text.extend(
                change.difference.body.as_ref().map(|diff| printable_lines(&diff.unified()).into_owned()),
            );
        }
        for problem in &self.problems {
            let severity = if problem.is_error() { "Error" } else { "Warning" };
            text += &line(format!("{severity} in {}: {}. {}", problem.path, problem.message, problem.hint));
        }
        text.extend(self.notes.iter().map(|note| line(format!("Note: {}.", note.message))));
        text
    }
}
