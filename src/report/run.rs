//! What an apply did, in the terminal.

use super::{
    terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, indent},
    words::{count, tally},
};
use crate::{
    ops::{Outcome, Run, WriteReport},
    plan::Blocker,
    text::shell_word,
};

impl Terminal {
    pub fn run(self, run: &Run) -> String {
        let outcomes = run.outcomes.iter().map(|outcome| self.outcome(outcome));
        let blocked = run.blocked.iter().map(|blocked| {
            let cause = match blocked.by {
                Blocker::Drift => "(drift)",
                Blocker::Conflict => "(conflict markers)",
                Blocker::Error => "(error)",
            };
            format!(
                "{} {} {}\n",
                self.paint(RED, "blocked   "),
                self.paint(BOLD, &blocked.path),
                self.paint(DIM, cause)
            )
        });
        outcomes.chain(blocked).chain([self.heading(&run.summary())]).collect()
    }

    fn outcome(self, outcome: &WriteReport) -> String {
        let (style, label) = match outcome.fate {
            Outcome::Verified if outcome.is_create => (GREEN, "created"),
            Outcome::Verified => (GREEN, "updated"),
            Outcome::AlreadyDone => (DIM, "done"),
            Outcome::Rejected { .. } => (RED, "refused"),
            Outcome::Unverified { .. } => (RED, "unverified"),
            Outcome::NotSent => (YELLOW, "not sent"),
        };
        let mut details =
            Vec::from_iter(outcome.live.as_ref().map(|live| live.url.clone()).filter(|url| !url.is_empty()));
        match (&outcome.fate, &outcome.rev) {
            (Outcome::Unverified { .. }, Some(_)) => {
                let path = shell_word(&outcome.path);
                details.push(outcome.fate.to_string());
                details.push(format!(
                    "To go back, run `byline rollback {path}`. Or correct the file and apply again."
                ));
            }
            (Outcome::Unverified { .. }, None) => {
                details.extend([
                    outcome.fate.to_string(),
                    "Run `byline plan` to see where it stands.".to_owned(),
                ]);
            }
            (Outcome::Rejected { .. }, _) => details.push(outcome.fate.to_string()),
            _ => {}
        }
        let details: String =
            details.iter().chain(&outcome.notes).map(|line| self.paint(PLAIN, line) + "\n").collect();
        let rev = outcome
            .rev
            .as_ref()
            .map(|rev| format!(" {}", self.paint(DIM, format!("(rev {rev})"))))
            .unwrap_or_default();
        format!(
            "{} {}{rev}\n{}",
            self.paint(style, format!("{label:10}")),
            self.paint(BOLD, &outcome.path),
            indent(&details, 11)
        )
    }
}

impl Run {
    pub fn summary(&self) -> String {
        let with =
            |test: fn(&WriteReport) -> bool| self.outcomes.iter().filter(|outcome| test(outcome)).count();
        let counts = tally([
            (with(|outcome| outcome.fate == Outcome::Verified && outcome.is_create), "created"),
            (with(|outcome| outcome.fate == Outcome::Verified && !outcome.is_create), "updated"),
            (with(|outcome| outcome.fate == Outcome::AlreadyDone), "already done"),
            (with(|outcome| matches!(outcome.fate, Outcome::Rejected { .. })), "refused"),
            (with(|outcome| matches!(outcome.fate, Outcome::Unverified { .. })), "not verified"),
            (with(|outcome| outcome.fate == Outcome::NotSent), "not sent"),
            (self.blocked.len(), "blocked"),
        ]);
        let mut summary = match self.outcomes.is_empty() {
            true if counts.is_empty() => "Nothing to write.".to_owned(),
            true => format!("Nothing was written: {counts}."),
            false if self.outcomes.iter().all(|outcome| outcome.fate == Outcome::AlreadyDone) => {
                format!("Nothing was written: {counts}.")
            }
            false => format!("Applied {}: {counts}.", self.id),
        };
        for (number, noun) in [(self.agreements, "base"), (self.recovered, "earlier outcome")] {
            summary.extend((number > 0).then(|| format!(" Recorded {}.", count(number, noun))));
        }
        summary
    }
}
