//! Lays out the rows of a diff for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use super::rows::{Cells, Row, Span, Treatment};
use crate::text::{printable::printable, split};

/// Columns of unchanged text kept on each side of a change.
const CONTEXT: usize = 40;
/// Narrower text is harder to read than text that overflows.
const MIN_TEXT_WIDTH: usize = 10;

const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

type Cell = (char, Treatment);

pub(crate) fn render(rows: &[Row], width: usize, colour: bool) -> String {
    let digits = rows.iter().map(|row| row.line + 1).max().unwrap_or(0).to_string().len();
    let text_width = width.saturating_sub(digits + " ~ ".len()).max(MIN_TEXT_WIDTH);
    let paint = |style| if colour { style } else { Style::new() };
    let mut out = String::new();
    for row in rows {
        let (sign, sign_style) = sign(&row.content);
        let cells = cells(&row.content, text_width, colour);
        for (index, line) in wrap(&cells, text_width).into_iter().enumerate() {
            let number = if index == 0 { (row.line + 1).to_string() } else { String::new() };
            push_styled(&mut out, paint(DIM), &format!("{number:>digits$} "));
            push_styled(&mut out, paint(sign_style), sign);
            if !line.is_empty() {
                out.push(' ');
            }
            for run in line.chunk_by(|a, b| a.1 == b.1) {
                let style = match (&row.content, run[0].1) {
                    (Cells::Whole(_), _) => sign_style,
                    (_, Treatment::Kept) => Style::new(),
                    (_, Treatment::Removed) => RED.strikethrough(),
                    (_, Treatment::Added) => GREEN.bold(),
                };
                push_styled(&mut out, paint(style), &run.iter().map(|cell| cell.0).collect::<String>());
            }
            out.push('\n');
        }
    }
    out
}

pub(crate) fn render_for_code_block(rows: &[Row], width: usize) -> String {
    let mut out = String::new();
    for row in rows {
        let sign = sign(&row.content).0.replace('~', "!");
        for line in wrap(&cells(&row.content, width, false), width) {
            out += &format!("{sign} {}\n", String::from_iter(line.iter().map(|cell| cell.0)));
        }
    }
    out
}

fn push_styled(out: &mut String, style: Style, text: &str) {
    // Writing to a String cannot fail.
    let _ = write!(out, "{style}{text}{style:#}");
}

fn sign(content: &Cells) -> (&'static str, Style) {
    match content {
        Cells::Edited(_) => ("~", YELLOW),
        Cells::Whole(Span { treatment, .. }) | Cells::Rewrapped(treatment, _) => match treatment {
            Treatment::Kept => (" ", DIM),
            Treatment::Removed => ("-", RED),
            Treatment::Added => ("+", GREEN),
        },
    }
}

fn cells(content: &Cells, width: usize, colour: bool) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut push = |treatment, text: &str| cells.extend(text.chars().map(|c| (c, treatment)));
    match content {
        Cells::Whole(Span { treatment: Treatment::Kept, text }) => {
            let text = unchanged(text);
            let start = head(&text, width - 2);
            push(Treatment::Kept, start);
            push(Treatment::Kept, if start.len() < text.len() { " …" } else { "" });
        }
        Cells::Whole(Span { treatment, text }) => push(*treatment, &changed(text, true)),
        Cells::Edited(spans) | Cells::Rewrapped(_, spans) => {
            for (index, Span { treatment, text }) in spans.iter().enumerate() {
                let (open, close) = match treatment {
                    Treatment::Kept => {
                        let follows_change = index > 0 || matches!(content, Cells::Rewrapped(..));
                        push(*treatment, &elide(&unchanged(text), follows_change, index + 1 < spans.len()));
                        continue;
                    }
                    _ if colour => ("", ""),
                    Treatment::Removed => ("[-", "-]"),
                    Treatment::Added => ("{+", "+}"),
                };
                let ends_line = spans[index + 1..]
                    .iter()
                    .all(|next| next.treatment != Treatment::Kept || next.text == "\n");
                push(*treatment, &format!("{open}{}{close}", changed(text, ends_line)));
            }
        }
    }
    cells
}

fn unchanged(text: &str) -> String {
    printable(&text.trim_end_matches('\n').replace('\t', "    ")).into_owned()
}

/// Spells out what would otherwise be invisible.
fn changed(text: &str, ends_line: bool) -> String {
    let inked = text.trim_end_matches(|c: char| c.is_whitespace() || c.width() == Some(0)).len();
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '\n' => shown.push('↵'),
            '\t' => shown.push('→'),
            ' ' if inked == 0 || (ends_line && at >= inked) => shown.push('·'),
            ' ' => shown.push(' '),
            _ if is_invisible(c) || (inked == 0 && !split::is_blank(text)) => {
                shown.extend(c.escape_default())
            }
            _ => shown.push(c),
        }
    }
    printable(&shown).into_owned()
}

fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Keeps the ends of unchanged text that border on a change, and its start if neither does.
fn elide(text: &str, follows_change: bool, precedes_change: bool) -> String {
    let start = if follows_change || !precedes_change { head(text, CONTEXT) } else { "" };
    let end = if precedes_change { tail(text, CONTEXT) } else { "" };
    if start.len() + end.len() + CONTEXT / 2 >= text.len() {
        return text.to_owned();
    }
    let gap = |kept: &str| if kept.is_empty() { "" } else { " " };
    format!("{start}{}…{}{end}", gap(start), gap(end))
}

/// The start of `text` that fits in `width`, in whole words unless that loses most of it.
fn head(text: &str, width: usize) -> &str {
    let Some((cut, _)) = text.char_indices().find(overflows(width)) else { return text };
    &text[..text[..cut].rfind(' ').filter(|&space| space > cut / 2).unwrap_or(cut)]
}

/// The mirror image of [`head`].
fn tail(text: &str, width: usize) -> &str {
    let Some((at, c)) = text.char_indices().rev().find(overflows(width)) else { return text };
    let fitting = &text[at + c.len_utf8()..];
    fitting.split_once(' ').filter(|(part, rest)| part.len() < rest.len()).map_or(fitting, |(_, rest)| rest)
}

/// A predicate that turns true once the characters it has seen exceed `width` columns.
fn overflows(width: usize) -> impl FnMut(&(usize, char)) -> bool {
    let mut used = 0;
    move |&(_, c)| {
        // The emoji selector widens the character before it.
        used += if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) };
        used > width
    }
}

/// Breaks at spaces where it can. Yields at least one line.
fn wrap(mut cells: &[Cell], width: usize) -> Vec<&[Cell]> {
    let mut lines = Vec::new();
    while let Some((cut, _)) = cells.iter().map(|cell| cell.0).enumerate().find(overflows(width)) {
        let space = cells[..=cut].iter().rposition(|cell| cell.0 == ' ').filter(|&space| space > cut / 2);
        lines.push(&cells[..space.unwrap_or(cut)]);
        cells = &cells[space.map_or(cut, |space| space + 1)..];
    }
    if lines.is_empty() || !cells.is_empty() {
        lines.push(cells);
    }
    lines
}
