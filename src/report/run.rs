//! What an apply did, in the terminal.

use super::{
    terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, indent},
    words::{count, tally},
};
use crate::{
    content::Metadata,
    ops::{Outcome, Run, WriteReport},
    plan::Blocker,
    text::shell_word,
};

impl Terminal {
    pub(crate) fn run(self, run: &Run) -> String {
        let outcomes = run.writes.iter().map(|write| self.outcome(write));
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

    fn outcome(self, write: &WriteReport) -> String {
        let (style, label) = match write.outcome {
            Outcome::Verified if write.is_create => (GREEN, "created"),
            Outcome::Verified => (GREEN, "updated"),
            Outcome::AlreadyDone => (DIM, "done"),
            Outcome::Rejected { .. } => (RED, "refused"),
            Outcome::Unverified { .. } => (RED, "unverified"),
            Outcome::Stopped { .. } => (RED, "stopped"),
            Outcome::NotSent => (YELLOW, "not sent"),
        };
        let mut details = Vec::from_iter(write.live.as_ref().map(Metadata::link));
        match (&write.outcome, &write.rev) {
            (Outcome::Unverified { .. }, Some(_)) => {
                let path = shell_word(&write.path);
                details.push(write.outcome.to_string());
                details.push(format!(
                    "To go back, run `byline rollback {path}`. Or correct the file and apply again."
                ));
            }
            (Outcome::Unverified { .. }, None) => {
                details.extend([
                    write.outcome.to_string(),
                    "Run `byline plan` to see where it stands.".to_owned(),
                ]);
            }
            (Outcome::Rejected { .. } | Outcome::Stopped { .. }, _) => {
                details.push(write.outcome.to_string())
            }
            _ => {}
        }
        let details: String =
            details.iter().chain(&write.notes).map(|line| self.paint(PLAIN, line) + "\n").collect();
        let rev = write
            .rev
            .as_ref()
            .map(|rev| format!(" {}", self.paint(DIM, format!("(rev {rev})"))))
            .unwrap_or_default();
        format!(
            "{} {}{rev}\n{}",
            self.paint(style, format!("{label:10}")),
            self.paint(BOLD, &write.path),
            indent(&details, 11)
        )
    }
}

impl Run {
    pub fn summary(&self) -> String {
        let with = |test: fn(&WriteReport) -> bool| self.writes.iter().filter(|write| test(write)).count();
        let counts = tally([
            (with(|write| write.outcome == Outcome::Verified && write.is_create), "created"),
            (with(|write| write.outcome == Outcome::Verified && !write.is_create), "updated"),
            (with(|write| write.outcome == Outcome::AlreadyDone), "already done"),
            (with(|write| matches!(write.outcome, Outcome::Rejected { .. })), "refused"),
            (with(|write| matches!(write.outcome, Outcome::Unverified { .. })), "not verified"),
            (with(|write| matches!(write.outcome, Outcome::Stopped { .. })), "stopped"),
            (with(|write| write.outcome == Outcome::NotSent), "not sent"),
            (self.blocked.len(), "blocked"),
        ]);
        let is_unwritten =
            |write: &WriteReport| matches!(write.outcome, Outcome::AlreadyDone | Outcome::Stopped { .. });
        let mut summary = match self.writes.iter().all(is_unwritten) {
            true if counts.is_empty() => "Nothing to write.".to_owned(),
            true => format!("Nothing was written: {counts}."),
            false => format!("Applied {}: {counts}.", self.id),
        };
        if self.agreements > 0 {
            summary += &format!(" Took a snapshot of {}.", count(self.agreements, "unchanged article"));
        }
        if self.recovered > 0 {
            summary += &format!(" Found out how {} ended.", count(self.recovered, "earlier write"));
        }
        summary
    }
}
