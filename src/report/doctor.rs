//! What `doctor` found, as a table that reads in a terminal and pastes as Markdown.

use super::terminal::{DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::{
    content::Live,
    forem::Listing,
    ops::{Check, Diagnosis, Verdict},
};

impl Terminal {
    pub(crate) fn diagnosis(self, Diagnosis { version, os, host, checks, .. }: &Diagnosis) -> String {
        let row = |Check { name, verdict, detail }: &Check| {
            let (style, word) = match verdict {
                Verdict::Ok => (GREEN, "ok"),
                Verdict::Absent => (YELLOW, "absent"),
                Verdict::Skipped => (DIM, "skipped"),
                Verdict::Failed => (RED, "FAILED"),
            };
            let (word, detail) = (self.paint(style, format!("{word:7}")), self.paint(PLAIN, detail));
            format!("| {name:13} | {word} | {}\n", detail.replace('|', "\\|"))
        };
        let head = "| Check         | Result  | Detail\n|---------------|---------|-------\n";
        format!(
            "byline {version} on {os}, against {host}\n\n{head}{}",
            String::from_iter(checks.iter().map(row))
        )
    }

    pub(crate) fn doctors_writes(self, listing: &Listing) -> String {
        let draft = match listing.iter().find(|live| live.is_doctors_draft()).map(Live::id) {
            Some(id) => format!("overwrites its own draft, article {id}"),
            None => "creates a draft of its own, which only the website can delete".to_owned(),
        };
        let account = self.paint(PLAIN, &listing.account().username);
        format!(
            "In the account of {account}, byline {draft}. It never publishes that, and it uploads one tiny image.\n"
        )
    }
}
