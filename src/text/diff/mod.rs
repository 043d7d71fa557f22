//! What changed between two texts, by line and by word.

mod rows;
mod terminal;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::rows::Rows;
use super::{
    align::{Aligner, Hunk},
    split,
};

const UNIFIED_CONTEXT: usize = 3;

/// The difference between two texts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diff {
    unified: Box<str>,
    rows: Rows,
}

impl Diff {
    /// Compares two texts with LF line ends.
    pub fn new(old: &str, new: &str) -> Self {
        let (old, new) = (split::lines(old), split::lines(new));
        let changes = Aligner::new().changes(&old, &new);
        Self { unified: unified(&changes, &old, &new).into(), rows: Rows::new(changes, &old, &new) }
    }

    /// Gives the terminal's rows other numbers. Both count from 0.
    #[must_use]
    pub fn renumbered(mut self, number: impl Fn(usize) -> usize) -> Self {
        self.rows.rows.iter_mut().for_each(|row| row.line = number(row.line));
        self
    }

    /// Whether the texts are equal.
    pub fn is_empty(&self) -> bool {
        self.unified.is_empty()
    }

    /// How many words were added. In scripts without spaces, each character counts.
    pub fn words_added(&self) -> usize {
        self.rows.words_added
    }

    /// How many words were removed.
    pub fn words_removed(&self) -> usize {
        self.rows.words_removed
    }

    /// A unified diff without file headers. The text is exact, control characters included.
    pub fn unified(&self) -> String {
        self.unified.to_string()
    }

    /// A word-level diff in lines of at most `width` columns, safe to print.
    ///
    /// Each line has a sign (`-` removed, `+` added, `~` edited) and its number, which is the old
    /// one for a removed line. Without colour, words are marked `[-removed-]{+added+}`.
    /// Only unchanged text is ever shortened.
    pub fn for_terminal(&self, width: usize, colour: bool) -> String {
        terminal::render(&self.rows.rows, width, colour)
    }

    /// The same without colour, for a `diff` code block: the sign comes first, and is `!` for an edited line.
    pub fn for_code_block(&self, width: usize) -> String {
        terminal::render_for_code_block(&self.rows.rows, width)
    }
}

fn unified(changes: &[Hunk], old: &[&str], new: &[&str]) -> String {
    let mut out = String::new();
    for hunk in changes.chunk_by(|a, b| b.old.start - a.old.end <= 2 * UNIFIED_CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let before = first.old.start.min(UNIFIED_CONTEXT);
        let after = (old.len() - last.old.end).min(UNIFIED_CONTEXT);
        out += &format!(
            "@@ -{} +{} @@\n",
            hunk_range(first.old.start - before..last.old.end + after),
            hunk_range(first.new.start - before..last.new.end + after),
        );
        let mut at = first.old.start - before;
        for change in hunk {
            push_lines(&mut out, ' ', &old[at..change.old.start]);
            push_lines(&mut out, '-', &old[change.old.clone()]);
            push_lines(&mut out, '+', &new[change.new.clone()]);
            at = change.old.end;
        }
        push_lines(&mut out, ' ', &old[at..at + after]);
    }
    out
}

fn hunk_range(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        len => format!("{},{len}", lines.start + 1),
    }
}

fn push_lines(out: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}
