//! The terminal that a report is laid out for.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter, core::display_width};

use crate::{
    Error,
    text::{printable, printable_lines},
};

pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();
pub(crate) const ADDED: Style = AnsiColor::Green.on_default();
pub(crate) const REMOVED: Style = AnsiColor::Red.on_default();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const PLAIN: Style = Style::new();

/// Every report reads as well without colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terminal {
    pub colour: bool,
    pub width: usize,
}

impl Terminal {
    /// `text` on one line, in `style`. All of users' and the server's text passes through here or through
    /// [`printable_lines`], so that none of it acts as an escape sequence.
    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        let text = text.to_string();
        if self.colour {
            format!("{style}{}{style:#}", printable(&text))
        } else {
            printable(&text).into_owned()
        }
    }

    /// `text` with its long lines broken between words, for a screen. Paths and addresses stay whole.
    pub(crate) fn wrapped(self, text: &str) -> String {
        let wrap = |line: &str| {
            let (margin, words) = line.split_at(line.len() - line.trim_start_matches(' ').len());
            let hanging = format!("{margin}  ");
            let options =
                Options::new(self.width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
            textwrap::fill(words, options.initial_indent(margin).subsequent_indent(&hanging))
        };
        let fit = |line: &str| if display_width(line) > self.width { wrap(line) } else { line.to_owned() };
        text.split('\n').map(fit).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn error(self, error: &Error) -> String {
        let message = printable_lines(&error.message).replace('\n', "\n  ");
        let hint = error.hint.as_ref().map(|hint| self.labelled(CYAN, "hint", hint)).unwrap_or_default();
        format!("{} {message}\n{hint}", self.paint(RED, "error:"))
    }

    pub(crate) fn note(self, text: &str) -> String {
        self.labelled(CYAN, "note", text)
    }

    pub(crate) fn next(self, command: &str) -> String {
        format!("Next: {}\n", self.paint(BOLD, command))
    }

    pub(crate) fn heading(self, text: &str) -> String {
        format!("{}\n", self.paint(BOLD, text))
    }

    fn labelled(self, style: Style, label: &str, text: &str) -> String {
        format!("{} {}\n", self.paint(style, format!("{label}:")), printable(text))
    }
}

pub(crate) fn indent(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}\n", "")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lines_break_between_words_under_their_indent() {
        let text = "short\n    see articles/a-long-file-name.md for more\n";
        let wrapped = Terminal { colour: false, width: 20 }.wrapped(text);
        assert_eq!(wrapped, "short\n    see\n      articles/a-long-file-name.md\n      for more\n");
    }

    #[test]
    fn an_address_that_is_too_long_stays_on_its_line() {
        let text = "  https://dev.to/writer/a-long-address\n";
        assert_eq!(Terminal { colour: false, width: 20 }.wrapped(text), text);
    }
}
