//! Where the parts of a text are after an edit.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{
    align::{Aligner, join_across_blanks},
    split,
};

pub(crate) struct EditMap<'t> {
    old: &'t str,
    new: &'t str,
    /// What the edit left alone, in order.
    kept: Vec<Kept>,
    line_starts: Vec<usize>,
    /// By the start of the old line.
    copies: BTreeMap<usize, Copies>,
    new_lines: Vec<usize>,
}

/// The lines that the edit has written, and that equal one old line.
struct Copies {
    length: usize,
    starts: Vec<usize>,
    /// The old line is gone from its place.
    has_moved: bool,
}

/// The bytes `old` of the old text are the bytes `new` of the new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Kept {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl<'t> EditMap<'t> {
    /// Compares by line, and by word where lines differ.
    pub(crate) fn new(old: &'t str, new: &'t str) -> Self {
        let (old_lines, new_lines) = (telling_lines(old), telling_lines(new));
        let (old_starts, new_starts) = (starts(&old_lines, 0), starts(&new_lines, 0));
        let mut aligner = Aligner::new();
        let hunks = join_across_blanks(aligner.changes(&old_lines, &new_lines), &old_lines);

        let (mut kept, mut done) = (Vec::new(), (0, 0));
        for lines in &hunks {
            let [old_words, new_words] = [(old, &old_starts, &lines.old), (new, &new_starts, &lines.new)]
                .map(|(text, starts, lines)| {
                    Vec::from_iter(split::words(&text[starts[lines.start]..starts[lines.end]]))
                });
            let old_at = starts(&old_words, old_starts[lines.old.start]);
            let new_at = starts(&new_words, new_starts[lines.new.start]);
            for words in aligner.changes(&old_words, &new_words) {
                kept.push(Kept {
                    old: done.0..old_at[words.old.start],
                    new: done.1..new_at[words.new.start],
                });
                done = (old_at[words.old.end], new_at[words.new.end]);
            }
        }
        kept.push(Kept { old: done.0..old.len(), new: done.1..new.len() });
        kept.retain(|run| !run.old.is_empty());

        // Of several equal lines, one that has left its place is the likeliest to have moved.
        let mut originals = HashMap::new();
        let replaced = hunks.iter().flat_map(|hunk| hunk.old.clone()).map(|line| (line, true));
        for (line, has_moved) in replaced.chain((0..old_lines.len()).map(|line| (line, false))) {
            originals.entry(old_lines[line].trim_end()).or_insert((line, has_moved));
        }
        let mut copies = BTreeMap::new();
        for line in hunks.iter().flat_map(|hunk| hunk.new.clone()) {
            let text = new_lines[line].trim_end();
            if let Some(&(original, has_moved)) = originals.get(text).filter(|_| !text.is_empty()) {
                let first = Copies { length: text.len(), starts: Vec::new(), has_moved };
                copies.entry(old_starts[original]).or_insert(first).starts.push(new_starts[line]);
            }
        }
        let new_lines = hunks.iter().flat_map(|hunk| &new_starts[hunk.new.clone()]).copied().collect();
        Self { old, new, kept, new_lines, line_starts: starts(&split::lines(old), 0), copies }
    }

    /// Where the bytes `span` are now, if the edit has not touched them.
    pub(crate) fn untouched(&self, span: Range<usize>) -> Option<Range<usize>> {
        // One end may have been matched with an equal line elsewhere, such as the fence of another block.
        let mut runs = self.remains(span.clone());
        let starts = [runs.next(), runs.next_back()].into_iter().flatten();
        let starts = starts.filter_map(|run| (run.new.start + span.start).checked_sub(run.old.start));
        starts
            .map(|at| at..at + span.len())
            .find(|new| self.new.get(new.clone()) == Some(&self.old[span.clone()]))
    }

    /// The parts of `span` that the edit has kept, other than white space.
    pub(crate) fn remaining_text(&self, span: Range<usize>) -> impl DoubleEndedIterator<Item = Kept> {
        self.remains(span).filter(|run| !split::is_blank(&self.old[run.old.clone()]))
    }

    fn remains(&self, span: Range<usize>) -> impl DoubleEndedIterator<Item = Kept> {
        let first = self.kept.partition_point(|run| run.old.end <= span.start);
        let last = self.kept.partition_point(|run| run.old.start < span.end).max(first);
        self.kept[first..last].iter().map(move |run| {
            let old = run.old.start.max(span.start)..run.old.end.min(span.end);
            let start = run.new.start + old.start - run.old.start;
            Kept { new: start..start + old.len(), old }
        })
    }

    /// The new position of `at`, in front of whatever was inserted there.
    pub(crate) fn position(&self, at: usize) -> usize {
        self.remains(0..at).next_back().map_or(0, |run| run.new.end)
    }

    /// The positions that correspond to `at` in the copies of its line. A line that has moved has one.
    pub(crate) fn copies(&self, at: usize) -> impl Iterator<Item = usize> {
        let copies = self.copied_line(at).into_iter();
        copies.flat_map(move |(start, copies)| copies.starts.iter().map(move |copy| copy + at - start))
    }

    /// Whether the line that holds `at` stands somewhere else now.
    pub(crate) fn has_moved(&self, at: usize) -> bool {
        self.copied_line(at).is_some_and(|(_, copies)| copies.has_moved)
    }

    fn copied_line(&self, at: usize) -> Option<(&usize, &Copies)> {
        self.copies.range(..=at).next_back().filter(|(start, copies)| at <= *start + copies.length)
    }

    /// Where the lines start that the edit has written or changed.
    pub(crate) fn new_lines(&self) -> impl Iterator<Item = usize> {
        self.new_lines.iter().copied()
    }

    /// The old line that holds `at`, without its line feed.
    pub(crate) fn line(&self, at: usize) -> Range<usize> {
        let next = self.line_starts.partition_point(|&start| start <= at).min(self.line_starts.len() - 1);
        let (start, end) = (self.line_starts[next.saturating_sub(1)], self.line_starts[next]);
        start..start + self.old[start..end].trim_end_matches('\n').len()
    }

    /// Whether the edit has a hand in the bytes `span` of the new text.
    pub(crate) fn is_edited(&self, span: &Range<usize>) -> bool {
        let run = self.kept.get(self.kept.partition_point(|run| run.new.end < span.end));
        run.is_none_or(|run| run.new.start > span.start)
    }
}

/// Where each token starts, and where the last one ends.
fn starts(tokens: &[&str], first: usize) -> Vec<usize> {
    let ends = tokens.iter().scan(first, |end, token| {
        *end += token.len();
        Some(*end)
    });
    [first].into_iter().chain(ends).collect()
}

/// Lines, but a line that opens a code block counts as one with the next. By itself it tells no two blocks apart.
fn telling_lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for line in split::lines(text) {
        let info = ["```", "~~~"].iter().find_map(|fence| line.trim().strip_prefix(fence));
        end += line.len();
        if end == text.len() || info.is_none_or(|info| info.trim_matches(['`', '~']).is_empty()) {
            lines.push(&text[start..end]);
            start = end;
        }
    }
    lines
}
