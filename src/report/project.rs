//! What `init`, `import` and `forget` did, in the terminal.

use super::{
    terminal::{DIM, GREEN, PLAIN, Terminal},
    words::count,
};
use crate::{
    content::Part,
    ops::Forgotten,
    plan::{Change, Plan},
    setup::{Adoption, Imported, Initialized, LeftOut},
};

/// Of the files that are left out for one reason, the text names this many. JSON has them all.
const MOST_NAMED: usize = 10;

impl Terminal {
    pub(crate) fn initialized(self, report: &Initialized) -> String {
        let repository = report.started_repository.then_some("a git repository");
        let made = repository.into_iter().chain(report.created.iter().map(String::as_str));
        let lines: String = made
            .map(|what| format!("{} {}\n", self.paint(GREEN, "set up"), self.paint(PLAIN, what)))
            .collect();
        let found = report.adoption.as_ref().map(|adoption| self.adoption(adoption)).unwrap_or_default();
        let lines = if lines.is_empty() { "Already set up.\n".to_owned() } else { lines };
        let site = report.site.as_ref().map(|site| self.site(site)).unwrap_or_default();
        lines + &found + &site + &report.notes.iter().map(|note| self.note(note)).collect::<String>()
    }

    fn adoption(self, adoption: &Adoption) -> String {
        let Adoption { tool, patterns, articles, left_out, notes } = adoption;
        let tool = tool.map(|tool| format!(", in the layout of {}", tool.name())).unwrap_or_default();
        let found = format!("Found {} in {}{tool}.", count(*articles, "article"), patterns.join(" and "));
        let mut text = format!("\n{}", self.heading(&found));
        let mut left_out = Vec::from_iter(left_out);
        left_out.sort_by_key(|file| file.reason);
        for files in left_out.chunk_by(|a, b| a.reason == b.reason) {
            for LeftOut { path, reason } in files.iter().take(MOST_NAMED) {
                text += &self.sentence(format!("Left out {path}, because {}.", reason.cause()));
            }
            if files.len() > MOST_NAMED {
                let more = count(files.len() - MOST_NAMED, "more file");
                text += &self.sentence(format!("Left out {more} for the same reason."));
            }
        }
        if left_out.iter().any(|file| file.reason.is_excluded()) {
            text += "To bring a file in, remove it from `exclude` in byline.toml. New files need no entry anywhere.\n";
        }
        text + &self.notes(notes) + "\n"
    }

    /// How the files stand to the account once `init` has recorded the bases of `plan`.
    pub(crate) fn first_comparison(self, plan: &Plan) -> String {
        let describe = |change: &Change| {
            let (path, parts) = (&change.path, change.difference.parts());
            self.sentence(match (change.id(), change.drift()) {
                (None, _) => format!("{path} is not on DEV yet, so an apply would create it."),
                (Some(id), None) => format!("{path} would update article {id}: {}.", Part::list(&parts)),
                (Some(_), Some(drift)) => format!("{path} {}: {}.", drift.cause(), Part::list(&parts)),
            })
        };
        let errors = plan.problems.iter().filter(|problem| problem.is_error());
        let errors =
            errors.map(|error| self.sentence(format!("{} is blocked: {}.", error.path, error.message)));
        let summary = match plan.agreements.len() {
            0 => format!("{}.", plan.summary()),
            taken => format!("Took a snapshot of {}. {}.", count(taken, "article"), plan.summary()),
        };
        plan.changes.iter().map(describe).chain(errors).chain([self.heading(&summary)]).collect()
    }

    fn sentence(self, text: String) -> String {
        self.paint(PLAIN, text) + "\n"
    }

    pub(crate) fn imported(self, report: &Imported) -> String {
        let lines = report.imported.iter().map(|file| {
            let id = self.paint(DIM, format!("(id {})", file.id));
            format!("{} {} {id}\n", self.paint(GREEN, "imported"), self.paint(PLAIN, &file.path))
        });
        let images =
            if report.images > 0 { format!(" and {}", count(report.images, "image")) } else { String::new() };
        let mut summary = format!("Imported {}{images}.", count(report.imported.len(), "article"));
        if report.already_managed > 0 {
            summary += &format!(" {} had a file already.", report.already_managed);
        }
        if report.drafts_skipped > 0 {
            summary +=
                &format!(" Left out {}; --drafts takes those too.", count(report.drafts_skipped, "draft"));
        }
        lines.chain([self.notes(&report.notes), self.heading(&summary)]).collect()
    }

    pub(crate) fn forgotten(self, articles: &[Forgotten]) -> String {
        let line = |Forgotten { path, id, file_exists }: &Forgotten| {
            let rest = if *file_exists {
                " The file is still there, so the next plan looks for its article anew."
            } else {
                ""
            };
            let line = match path {
                Some(path) => format!(
                    "Forgot {path}. Nothing changed on DEV, and the records of article {id} stay.{rest}"
                ),
                None => format!("Forgot article {id}. Nothing changed on DEV."),
            };
            self.sentence(line)
        };
        articles.iter().map(line).collect()
    }
}
