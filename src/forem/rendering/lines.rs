//! The lines that Redcarpet is given, and what each of them may start.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    /// Counted from 0. `None` for a line that Forem has added.
    pub number: Option<usize>,
    pub text: &'a str,
}

/// A text without tabs, by line.
#[derive(Default)]
pub(super) struct Lines {
    lines: Vec<(Option<usize>, String)>,
    line_feeds: usize,
}

/// How Forem spells a `raw` tag inside code until Liquid has run.
pub(super) const DISARMED: [(&str, &str); 2] =
    [("{% raw %}", "{----% raw %----}"), ("{% endraw %}", "{----% endraw %----}")];

impl Lines {
    /// For a text that is not the writer's, and so has no line numbers.
    pub(super) fn unnumbered(text: &str) -> Self {
        let mut lines = Self::default();
        lines.push(text, false);
        lines.without_tabs()
    }

    /// With Liquid's `raw` tags around the code. They get lines of their own where the code has three backticks. The
    /// first goes above the white space before the code, at the margin, and so continues the text above it.
    pub(super) fn shielded(text: &str, shields: Vec<Range<usize>>) -> Self {
        let (mut lines, mut done) = (Self::default(), 0);
        for code in shields {
            let has_fence = text[code.clone()].contains("```");
            let takes_space = has_fence || text[code.start..].starts_with('~');
            let start = if takes_space { done + text[done..code.start].trim_end().len() } else { code.start };
            let inside = text[start..code.end].to_owned();
            lines.push(&text[done..start], true);
            lines.push(if has_fence { "\n{% raw %}\n" } else { "{% raw %}" }, false);
            lines.push(
                &DISARMED.iter().fold(inside, |code, (tag, disarmed)| code.replace(tag, disarmed)),
                true,
            );
            lines.push(if has_fence { "\n{% endraw %}\n" } else { "{% endraw %}" }, false);
            done = code.end;
        }
        lines.push(&text[done..], true);
        lines.without_tabs()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|(number, text)| Line { number: *number, text })
    }

    fn push(&mut self, text: &str, is_original: bool) {
        for (nth, piece) in text.split('\n').enumerate() {
            self.line_feeds += usize::from(is_original && nth > 0);
            let number = is_original.then_some(self.line_feeds);
            match self.lines.last_mut().filter(|_| nth == 0) {
                Some((known, line)) => {
                    *known = known.or(number);
                    line.push_str(piece);
                }
                None => self.lines.push((number, piece.to_owned())),
            }
        }
    }

    fn without_tabs(mut self) -> Self {
        for (_, line) in self.lines.iter_mut().filter(|(_, line)| line.contains('\t')) {
            let (mut expanded, mut column) = (String::with_capacity(line.len()), 0);
            for character in line.chars() {
                let (shown, width) = if character == '\t' { (' ', 4 - column % 4) } else { (character, 1) };
                expanded.extend(std::iter::repeat_n(shown, width));
                column += width;
            }
            *line = expanded;
        }
        self
    }
}

impl<'a> Line<'a> {
    pub(super) fn indent(self) -> usize {
        self.text.len() - self.text.trim_start_matches(' ').len()
    }

    pub(super) fn is_blank(self) -> bool {
        self.indent() == self.text.len()
    }

    pub(super) fn after(self, bytes: usize) -> Self {
        Self { text: &self.text[bytes..], ..self }
    }

    /// `None` with four spaces or more.
    pub(super) fn unindented(self) -> Option<Self> {
        (self.indent() < 4).then(|| self.after(self.indent()))
    }

    pub(super) fn is_heading(self) -> bool {
        self.text.starts_with('#')
    }

    pub(super) fn is_underline(self) -> bool {
        ['=', '-']
            .iter()
            .any(|&mark| self.text.starts_with(mark) && self.text.trim_start_matches(mark).trim().is_empty())
    }

    pub(super) fn is_rule(self) -> bool {
        let is_of = |mark: char| {
            self.text.chars().all(|c| c == mark || c == ' ') && self.text.matches(mark).count() >= 3
        };
        self.indent() < 4 && ['-', '*', '_'].into_iter().any(is_of)
    }

    pub(super) fn quoted(self) -> Option<Self> {
        let text = self.unindented()?.text.strip_prefix('>')?;
        Some(Self { text: text.strip_prefix(' ').unwrap_or(text), ..self })
    }

    /// Its run of backticks or tildes. A second word after it makes the line text.
    pub(super) fn opens_fence(self) -> Option<&'a str> {
        let text = self.unindented()?.text;
        let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = text.trim_start_matches(mark);
        let is_one_word =
            !info.trim().contains(' ') || (info.trim().starts_with('{') && info.trim().ends_with('}'));
        Some(&text[..text.len() - info.len()]).filter(|fence| fence.len() >= 3 && is_one_word)
    }

    /// The fence that is open below this line, given the one that is `open` above it.
    pub(super) fn fence_below(self, open: Option<&'a str>) -> Option<&'a str> {
        open.map_or_else(|| self.opens_fence(), |open| (!self.closes_fence(open)).then_some(open))
    }

    pub(super) fn closes_fence(self, opening: &str) -> bool {
        self.opens_fence().is_some_and(|fence| fence.starts_with(opening) && fence == self.text.trim())
    }
}
