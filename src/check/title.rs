//! A title's length, and the characters that Forem drops from it.

use super::{Occasion, Subject, findings::Findings};
use crate::{
    Problem,
    content::Key,
    forem::{lost_from_title, stored_title},
};

const LONGEST: usize = 128;
const LONGEST_STATUS: usize = 256;

pub(crate) fn check(subject: &Subject, findings: &mut Findings) {
    let typed = subject.file.content.title();
    let stored = stored_title(typed);
    let mut report = |problem| findings.in_field(Key::Title, problem);
    if stored.trim().is_empty() {
        return report(Problem::error("title", "DEV drops every character of this title", "Add a word."));
    }
    let lost = lost_from_title(typed);
    if !lost.is_empty() {
        let shown = |c: char| format!("`{c}` (U+{:04X})", u32::from(c));
        let mut lost: Vec<char> = lost.concat().chars().collect();
        lost.sort_unstable();
        lost.dedup();
        let lost: Vec<_> = lost.into_iter().map(shown).collect();
        let message = format!("DEV drops {} from the title", lost.join(", "));
        report(Problem::warning(
            "title-characters",
            message,
            format!("Reword it, or it will read \"{stored}\"."),
        ));
    }
    let length = stored.chars().filter(|c| !c.is_whitespace()).count();
    let longest = if may_be_status(subject) { LONGEST_STATUS } else { LONGEST };
    if length > longest {
        let message = format!("the title has {length} characters besides spaces, and DEV takes {longest}");
        report(Problem::error("title-length", message, "Shorten it."));
    }
}

/// The API lists status posts as articles. They are all title, and only the website makes them.
fn may_be_status(Subject { file, occasion, .. }: &Subject) -> bool {
    let exists = matches!(occasion, Occasion::Update(..)) || file.source.id.is_some();
    exists && file.content.body.lines().all(|line| line.trim().is_empty() || line.starts_with("{% embed"))
}
