//! The history, and what a pull did, in the terminal.

use super::{
    terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, indent},
    words::{count, tally},
};
use crate::{
    content::Part,
    ops::{History, PullResult, Pulled, PulledFile, Revision, Shown, WriteStatus},
};

impl Terminal {
    pub(crate) fn history(self, history: &History) -> String {
        let runs = history.revisions.chunk_by(|a, b| a.run == b.run).map(|revisions| {
            let lines: String = revisions.iter().map(|revision| self.revision(revision)).collect();
            self.run_heading(&revisions[0]) + &indent(&lines, 2)
        });
        let problems = history.problems.iter().map(|problem| self.problem(problem));
        let text = runs.chain(problems).collect::<Vec<_>>().join("\n");
        if text.is_empty() { "byline has written nothing here yet.\n".to_owned() } else { text }
    }

    pub(crate) fn shown(self, writes: &[Shown]) -> String {
        let write = |Shown { revision, difference, before, .. }: &Shown| {
            self.revision(revision) + &indent(&self.difference(difference, before.is_none()), 2)
        };
        let heading = writes.first().map(|first| self.run_heading(&first.revision)).unwrap_or_default();
        heading + &indent(&writes.iter().map(write).collect::<String>(), 2)
    }

    fn run_heading(self, revision: &Revision) -> String {
        let commit = revision
            .source_commit
            .as_ref()
            .map(|commit| format!(", at commit {commit:.7}"))
            .unwrap_or_default();
        let time = revision.time.strftime("%Y-%m-%d %H:%M:%SZ");
        let details = format!("{time}  {} by {}{commit}", revision.reason, revision.actor);
        format!("{}  {}\n", self.paint(YELLOW, &revision.run), self.paint(PLAIN, details))
    }

    fn revision(self, revision: &Revision) -> String {
        let what =
            if revision.action == "create" { "created".to_owned() } else { Part::list(&revision.changed) };
        let uncommitted = if revision.committed { "" } else { ", from uncommitted text" };
        let (style, outcome) = match revision.outcome {
            WriteStatus::Verified => (GREEN, "verified"),
            WriteStatus::Unverified => (RED, "not verified"),
            WriteStatus::NotWritten => (DIM, "not written"),
            WriteStatus::Unknown => (RED, "cut off"),
        };
        let cause =
            revision.cause.as_ref().map(|cause| self.paint(PLAIN, format!(": {cause}"))).unwrap_or_default();
        let (rev, path) = (self.paint(CYAN, &revision.rev), self.paint(BOLD, &revision.path));
        format!("{rev}  {path}  {what}{uncommitted}  {}{cause}\n", self.paint(style, outcome))
    }

    pub(crate) fn pulled(self, pulled: &Pulled) -> String {
        let files = pulled.files.iter().map(|file| self.pulled_file(file));
        let problems = pulled.problems.iter().map(|problem| self.problem(problem));
        let notes = (!pulled.notes.is_empty()).then(|| self.notes(&pulled.notes));
        let summary = self.heading(&pulled.summary());
        files.chain(problems).chain(notes).chain([summary]).collect::<Vec<_>>().join("\n")
    }

    fn pulled_file(self, file: &PulledFile) -> String {
        let (style, label, details) = match file.result {
            PullResult::Merged => (GREEN, "merged", self.difference(&file.difference, false)),
            PullResult::Kept => {
                (YELLOW, "kept", "The next apply replaces the changes made on DEV.".to_owned())
            }
            PullResult::Conflict => {
                let advice = "Keep the text that you want between the <<<<<<< and >>>>>>> lines, and delete the markers.";
                (RED, "conflict", format!("Both sides changed: {}.\n{advice}", Part::list(&file.conflicts)))
            }
        };
        format!("{} {}\n{}", self.paint(style, label), self.paint(BOLD, &file.path), indent(&details, 4))
    }
}

impl Pulled {
    pub fn summary(&self) -> String {
        let with = |result| self.files.iter().filter(|file| file.result == result).count();
        let (merged, conflicts, kept) =
            (with(PullResult::Merged), with(PullResult::Conflict), with(PullResult::Kept));
        match self.files.len() {
            0 => "Nothing to pull.".to_owned(),
            files => format!(
                "Pulled {}: {}.",
                count(files, "article"),
                tally([(merged, "merged"), (conflicts, "in conflict"), (kept, "kept")])
            ),
        }
    }
}
