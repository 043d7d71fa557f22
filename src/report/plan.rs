//! A plan in the terminal.

use super::groups::alike;
use super::{
    terminal::{ADDED, BOLD, DIM, GREEN, PLAIN, RED, REMOVED, Terminal, YELLOW, indent},
    words::count,
};
use crate::plan::{Abandoned, Action, Caution, Change, Difference, Note, Plan};

const INDENT: usize = 4;

impl Terminal {
    pub(crate) fn plan(self, plan: &Plan) -> String {
        let shared = shared_cautions(plan);
        let changes = alike(&plan.changes).into_iter().map(|group| self.group(&group, &shared));
        let cautions = shared.iter().map(|(caution, articles)| {
            self.paint(YELLOW, format!("Cannot be undone, for {articles} new articles: {caution}.")) + "\n"
        });
        let cautions = (!shared.is_empty()).then(|| cautions.collect());
        let abandoned = plan.abandoned.iter().map(|article| {
            let line =
                format!("{} is deleted, and its article stays on DEV. {}", article.path, Abandoned::REMEDY);
            self.paint(YELLOW, line) + "\n"
        });
        let problems = plan.problems.iter().map(|problem| self.problem(problem));
        let notes = (!plan.notes.is_empty()).then(|| self.notes(&plan.notes));
        let summary = self.heading(&format!("{}.", plan.summary()));
        changes
            .chain(cautions)
            .chain(abandoned)
            .chain(problems)
            .chain(notes)
            .chain([summary])
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(crate) fn notes(self, notes: &[Note]) -> String {
        let line = |Note { path, message }: &Note| match path {
            Some(path) => self.note(&format!("{path}: {message}")),
            None => self.note(message),
        };
        notes.iter().map(line).collect()
    }

    fn group(self, changes: &[&Change], shared: &[(Caution, usize)]) -> String {
        let headings: String = changes.iter().map(|change| self.change_heading(change)).collect();
        let same = format!("The same change in all {}, as it stands in the first:", changes.len());
        let same = if changes.len() > 1 { self.paint(PLAIN, same) + "\n" } else { String::new() };
        headings + &indent(&(same + &self.details(changes[0], shared)), INDENT)
    }

    fn change_heading(self, change: &Change) -> String {
        let (style, sign) = match (change.drift(), &change.live) {
            (Some(drift), _) => (if drift.blocks() { RED } else { YELLOW }, '!'),
            (None, Some(_)) => (YELLOW, '~'),
            (None, None) => (GREEN, '+'),
        };
        let identity = change.id().map(|id| format!("id {id}, {}", change.state()));
        format!(
            "{} {} {}\n",
            self.paint(style, format!("{sign} {}", change.verb())),
            self.paint(BOLD, &change.path),
            self.paint(DIM, format!("({})", identity.unwrap_or_else(|| change.state()))),
        )
    }

    fn details(self, change: &Change, shared: &[(Caution, usize)]) -> String {
        let line = |style, text: String| self.paint(style, text) + "\n";
        let difference = self.difference(&change.difference, change.live.is_none());
        match &change.action {
            Action::Drift(drift) => {
                let title = change.live.as_ref().map_or(&change.title, |(live, _)| &live.title);
                line(PLAIN, format!("\"{title}\" {}:", drift.cause()))
                    + &difference
                    + &line(PLAIN, drift.remedy(&change.path))
            }
            Action::Write { cautions, overwrites_drift, .. } => {
                let warning = change.live.as_ref().filter(|_| *overwrites_drift).map(|(_, fingerprint)| {
                    let limit = format!(
                        "Any further edit there alters its fingerprint {} and stops the write.",
                        fingerprint.prefix(8)
                    );
                    line(RED, "Overwrites changes made on DEV. The snapshot keeps them.".into())
                        + &line(DIM, limit)
                });
                let is_shared =
                    |caution| change.live.is_none() && shared.iter().any(|(said, _)| said == caution);
                let cautions = cautions
                    .iter()
                    .filter(|caution| !is_shared(*caution))
                    .map(|caution| line(YELLOW, format!("Cannot be undone: {caution}.")));
                let mended = change.mends().map(|mends| line(DIM, format!("mended: {mends}")));
                [difference].into_iter().chain(mended).chain(warning).chain(cautions).collect()
            }
        }
    }

    /// The body of a new article is only counted: all of it is in the file.
    pub(crate) fn difference(self, difference: &Difference, is_new: bool) -> String {
        let mut text = difference.withheld_notice().map(|notice| notice + "\n").unwrap_or_default();
        for change in &difference.fields {
            let from = match &change.from {
                _ if is_new => String::new(),
                Some(from) => format!("{} -> ", self.paint(REMOVED, change.show(from))),
                None => "(not shown by DEV) -> ".to_owned(),
            };
            text += &format!("{}: {from}{}\n", change.field, self.paint(ADDED, change.show(&change.to)));
        }
        match &difference.body {
            Some(diff) if is_new => text + &format!("body: {}\n", count(diff.words_added(), "word")),
            Some(diff) => {
                let lines = diff.for_terminal(self.width.saturating_sub(INDENT + 2), self.colour);
                format!(
                    "{text}body: +{} -{} words\n{}",
                    diff.words_added(),
                    diff.words_removed(),
                    indent(&lines, 2)
                )
            }
            None => text,
        }
    }
}

/// The cautions that several creates have in common, and how many. Each is said once, below them all.
fn shared_cautions(plan: &Plan) -> Vec<(Caution, usize)> {
    let creates_with = |caution: &Caution| {
        let creates = plan.changes.iter().filter(|change| change.live.is_none());
        creates.filter(|change| matches!(&change.action, Action::Write { cautions, .. } if cautions.contains(caution))).count()
    };
    [Caution::Creation, Caution::FirstPublication]
        .into_iter()
        .map(|caution| (caution.clone(), creates_with(&caution)))
        .filter(|&(_, articles)| articles > 1)
        .collect()
}
