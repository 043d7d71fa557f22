//! Divides three versions of a text into regions that are settled and regions in dispute.

use std::collections::HashSet;
use std::ops::Range;

use crate::text::{
    align::{Aligner, join_across_blanks},
    split,
};

/// How many of the other side's edits can border on one edit: a token, a gap and an insertion.
const NEIGHBOURS: usize = 3;

/// The smallest piece of text that only one side may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Line,
    Sentence,
}

pub(crate) enum Region {
    Settled(String),
    Disputed { base: String, ours: String, theirs: String },
}

impl Region {
    pub(crate) fn settled(self) -> Option<String> {
        match self {
            Self::Settled(text) => Some(text),
            Self::Disputed { .. } => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Theirs,
}

/// One side replaced the base's tokens `old` with `new`.
struct Edit<'a> {
    side: Side,
    old: Range<usize>,
    new: &'a [&'a str],
}

struct Base<'a> {
    unit: Unit,
    tokens: &'a [&'a str],
    /// For each position, how many tokens before it are more than white space.
    ink_before: Vec<usize>,
}

pub(crate) fn regions(
    aligner: &mut Aligner,
    unit: Unit,
    base: &str,
    ours: &str,
    theirs: &str,
) -> Vec<Region> {
    let [base, ours, theirs] = [base, ours, theirs].map(match unit {
        Unit::Line => split::lines,
        Unit::Sentence => split::sentences,
    });
    let base = Base::new(unit, &base);
    let mut edits = base.edits(aligner, Side::Ours, &ours);
    edits.extend(base.edits(aligner, Side::Theirs, &theirs));
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));

    let mut regions = Vec::new();
    let mut at = 0;
    for group in base.groups(&edits) {
        let group = &edits[group];
        let start = group[0].old.start;
        regions.push(Region::Settled(base.tokens[at..start].concat()));
        at = group.iter().fold(start, |end, edit| end.max(edit.old.end));
        regions.push(base.resolve(start..at, group));
    }
    regions.push(Region::Settled(base.tokens[at..].concat()));
    regions
}

impl<'a> Base<'a> {
    fn new(unit: Unit, tokens: &'a [&'a str]) -> Self {
        let mut ink_before = vec![0];
        for (at, token) in tokens.iter().enumerate() {
            ink_before.push(ink_before[at] + usize::from(!split::is_blank(token)));
        }
        Self { unit, tokens, ink_before }
    }

    fn edits(&self, aligner: &mut Aligner, side: Side, new: &'a [&'a str]) -> Vec<Edit<'a>> {
        join_across_blanks(aligner.changes(self.tokens, new), self.tokens)
            .into_iter()
            .flat_map(|change| match self.unit {
                // A paragraph that was split or joined must reach the sentence level in one piece.
                Unit::Line => change.split_evenly(self.tokens, new),
                Unit::Sentence => change.split_by_likeness(self.tokens, new),
            })
            .map(|change| Edit { side, old: change.old, new: &new[change.new] })
            .collect()
    }

    /// Partitions sorted edits into runs that must be resolved together.
    fn groups(&self, edits: &[Edit<'_>]) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for (index, edit) in edits.iter().enumerate() {
            let (own, others) = match edit.side {
                Side::Ours => (&mut ours, &theirs),
                Side::Theirs => (&mut theirs, &ours),
            };
            own.push(index);
            let mut recent = others[others.len().saturating_sub(NEIGHBOURS)..].iter().copied();
            let mut start = recent.find(|&other| self.collide(&edits[other], edit)).unwrap_or(index);
            while let Some(group) = groups.pop_if(|group| group.end > start) {
                start = start.min(group.start);
            }
            groups.push(start..index + 1);
        }
        groups
    }

    fn collide(&self, first: &Edit<'_>, second: &Edit<'_>) -> bool {
        if second.old.start < first.old.end {
            return true;
        }
        let are_neighbours = self.ink_before[first.old.end] == self.ink_before[second.old.start];
        are_neighbours
            && (first.inserts() && second.inserts()
                || first.repeats(second)
                || self.strands(first, second)
                || self.strands(second, first))
    }

    /// Whether `other` adds to a line that `deletion` takes away, or joins that line to the next.
    fn strands(&self, deletion: &Edit<'_>, other: &Edit<'_>) -> bool {
        let line_feeds = |tokens: &[&str]| tokens.iter().filter(|token| token.ends_with('\n')).count();
        let takes_lines = |edit: &Edit<'_>| line_feeds(edit.new) < line_feeds(&self.tokens[edit.old.clone()]);
        let joins = takes_lines(other) && self.ink_before[other.old.start] == self.ink_before[other.old.end];
        takes_lines(deletion) && (joins || (self.unit == Unit::Sentence && other.inserts()))
    }

    fn resolve(&self, range: Range<usize>, group: &[Edit<'_>]) -> Region {
        let base = self.tokens[range.clone()].concat();
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| {
            let mut text = String::new();
            let mut at = range.start;
            for edit in group.iter().filter(|edit| edit.side == side) {
                text.extend(self.tokens[at..edit.old.start].iter().chain(edit.new).copied());
                at = edit.old.end;
            }
            text + &self.tokens[at..range.end].concat()
        });
        if ours == base {
            Region::Settled(theirs)
        } else if theirs == base || theirs == ours {
            Region::Settled(ours)
        } else {
            Region::Disputed { base, ours, theirs }
        }
    }
}

impl Edit<'_> {
    fn inserts(&self) -> bool {
        self.new.len() > self.old.len()
    }

    /// Whether applying both edits would write the same text twice.
    fn repeats(&self, other: &Self) -> bool {
        !self.sentences().is_disjoint(&other.sentences())
    }

    fn sentences(&self) -> HashSet<&str> {
        self.new.iter().copied().flat_map(split::sentences).filter(|token| !split::is_blank(token)).collect()
    }
}
