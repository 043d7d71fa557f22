//! Refines changed lines into rows of kept, removed and added words.

use crate::text::{
    align::{Aligner, Hunk, join_across_blanks, resembles},
    split,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    Kept,
    Removed,
    Added,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub treatment: Treatment,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cells {
    /// A line with one treatment, without its line feed. A kept one is there for orientation.
    Whole(Span),
    /// A line that was edited in place.
    Edited(Vec<Span>),
    /// An old or a new line of a passage whose line breaks moved.
    Rewrapped(Treatment, Vec<Span>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Row {
    /// Counted from 0: in the old text for a removed line, else in the new text.
    pub line: usize,
    pub content: Cells,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Rows {
    pub rows: Vec<Row>,
    pub words_added: usize,
    pub words_removed: usize,
}

impl Rows {
    pub(crate) fn new(changes: Vec<Hunk>, old: &[&str], new: &[&str]) -> Self {
        let mut rows = Self::default();
        let mut aligner = Aligner::new();
        let mut shown = 0;
        for change in changes.into_iter().flat_map(|change| passages(change, old, new)) {
            let (before, after) = (old[change.old.clone()].concat(), new[change.new.clone()].concat());
            let is_edit = !before.is_empty() && !after.is_empty() && resembles(&before, &after);
            if is_edit {
                let spans = rows.compare_words(&mut aligner, &before, &after);
                rows.push_edit(&change, spans);
            } else {
                if let Some(line) = (shown..change.new.start).rfind(|&line| !split::is_blank(new[line])) {
                    rows.push_whole(Treatment::Kept, line, new[line]);
                }
                change.old.for_each(|line| rows.push_whole(Treatment::Removed, line, old[line]));
                change.new.clone().for_each(|line| rows.push_whole(Treatment::Added, line, new[line]));
                rows.words_removed += count_words(split::words(&before));
                rows.words_added += count_words(split::words(&after));
            }
            shown = change.new.end;
        }
        // A plan holds thousands of these.
        rows.rows.shrink_to_fit();
        rows
    }

    fn push_whole(&mut self, treatment: Treatment, line: usize, text: &str) {
        let text = text.trim_end_matches('\n').to_owned();
        self.rows.push(Row { line, content: Cells::Whole(Span { treatment, text }) });
    }

    fn push_edit(&mut self, change: &Hunk, spans: Vec<Span>) {
        if change.old.len() == 1 && change.new.len() == 1 {
            self.rows.push(Row { line: change.new.start, content: Cells::Edited(spans) });
            return;
        }
        for (side, first_line) in
            [(Treatment::Removed, change.old.start), (Treatment::Added, change.new.start)]
        {
            let pieces: Vec<Span> = spans
                .iter()
                .filter(|span| span.treatment == side || span.treatment == Treatment::Kept)
                .flat_map(|span| {
                    span.text
                        .split_inclusive('\n')
                        .map(|text| Span { treatment: span.treatment, text: text.into() })
                })
                .collect();
            let lines = pieces.split_inclusive(|span| span.text.ends_with('\n')).zip(first_line..);
            self.rows.extend(
                lines.map(|(spans, line)| Row { line, content: Cells::Rewrapped(side, spans.to_vec()) }),
            );
        }
    }

    /// Sentences are aligned first, which keeps the search for words short and local.
    fn compare_words(&mut self, aligner: &mut Aligner, before: &str, after: &str) -> Vec<Span> {
        let (old, new) = (split::sentences(before), split::sentences(after));
        let mut spans = Vec::new();
        let mut at = 0;
        for change in join_across_blanks(aligner.changes(&old, &new), &old) {
            push_span(&mut spans, Treatment::Kept, &old[at..change.old.start]);
            at = change.old.end;
            let [old, new] = [&old[change.old], &new[change.new]]
                .map(|sentences| sentences.iter().copied().flat_map(split::words).collect::<Vec<_>>());
            self.push_words(&mut spans, aligner.changes(&old, &new), &old, &new);
        }
        push_span(&mut spans, Treatment::Kept, &old[at..]);
        spans
    }

    fn push_words(&mut self, spans: &mut Vec<Span>, changes: Vec<Hunk>, old: &[&str], new: &[&str]) {
        let mut at = 0;
        for change in join_across_blanks(changes, old) {
            push_span(spans, Treatment::Kept, &old[at..change.old.start]);
            at = change.old.end;
            let (removed, added) = (&old[change.old], &new[change.new]);
            push_span(spans, Treatment::Removed, removed);
            push_span(spans, Treatment::Added, added);
            self.words_removed += count_words(removed.iter().copied());
            self.words_added += count_words(added.iter().copied());
        }
        push_span(spans, Treatment::Kept, &old[at..]);
    }
}

/// Pairs edited lines, unless much the same text was only broken into lines differently.
fn passages(change: Hunk, old: &[&str], new: &[&str]) -> Vec<Hunk> {
    if change.old.is_empty() || change.new.is_empty() || change.old.len() == change.new.len() {
        return change.split_by_likeness(old, new);
    }
    let (before, after) = (old[change.old.clone()].concat(), new[change.new.clone()].concat());
    let growth = before.len().abs_diff(after.len());
    let pairs_badly = |a: usize, b: usize| old[a].len().abs_diff(new[b].len()) > 2 * growth;
    let is_rewrapped = before.split_whitespace().eq(after.split_whitespace())
        || pairs_badly(change.old.start, change.new.start)
            && pairs_badly(change.old.end - 1, change.new.end - 1)
            && resembles(&before, &after);
    if is_rewrapped { vec![change] } else { change.split_by_likeness(old, new) }
}

fn push_span(spans: &mut Vec<Span>, treatment: Treatment, tokens: &[&str]) {
    match spans.last_mut() {
        _ if tokens.is_empty() => {}
        Some(last) if last.treatment == treatment => last.text.extend(tokens.iter().copied()),
        _ => spans.push(Span { treatment, text: tokens.concat() }),
    }
}

fn count_words<'a>(tokens: impl Iterator<Item = &'a str>) -> usize {
    tokens.filter(|token| split::is_word(token)).count()
}
