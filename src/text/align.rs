//! Finds where two token sequences differ, in bounded time.

use std::collections::HashSet;
use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

use super::split;

/// About how many steps the search spends on a token before it settles for a good alignment.
const MAX_STEPS_PER_TOKEN: usize = 256;
/// What even the smallest search costs.
const SETUP_STEPS: usize = 500;
/// Enough to search about 100,000 tokens that have nothing in common.
const STEP_BUDGET: usize = 100_000 * MAX_STEPS_PER_TOKEN;

/// The tokens `old` of one sequence became the tokens `new` of the other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Shares one budget among all the comparisons of a diff or a merge. Counting steps rather than
/// seconds gives the same result on every machine. Past the budget, changes are coarse but true.
pub(crate) struct Aligner {
    steps_left: usize,
}

impl Aligner {
    pub(crate) fn new() -> Self {
        Self { steps_left: STEP_BUDGET }
    }

    pub(crate) fn changes(&mut self, old: &[&str], new: &[&str]) -> Vec<Hunk> {
        let whole = Hunk::trimmed(old, new);
        if whole.is_empty() {
            return Vec::new();
        }
        if whole.old.len().max(whole.new.len()) == 1 {
            return vec![whole];
        }
        let size = whole.old.len() + whole.new.len();
        let steps = SETUP_STEPS + size * size.min(MAX_STEPS_PER_TOKEN);
        let Some(steps_left) = self.steps_left.checked_sub(steps) else {
            return vec![whole];
        };
        self.steps_left = steps_left;

        let mut input = InternedInput::default();
        input.update_before(old[whole.old.clone()].iter().copied());
        input.update_after(new[whole.new.clone()].iter().copied());
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_no_heuristic(&input);
        let shift =
            |range: Range<u32>| whole.old.start + range.start as usize..whole.old.start + range.end as usize;
        diff.hunks().map(|hunk| Hunk { old: shift(hunk.before), new: shift(hunk.after) }).collect()
    }
}

impl Hunk {
    /// Everything between the common start and the common end.
    pub(crate) fn trimmed(old: &[&str], new: &[&str]) -> Self {
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let end =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self { old: start..old.len() - end, new: start..new.len() - end }
    }

    fn is_empty(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }

    /// One change per token if both sides have as many tokens, else the change as it is.
    pub(crate) fn split_evenly(self, old: &[&str], new: &[&str]) -> Vec<Self> {
        if self.old.len() != self.new.len() {
            return vec![self];
        }
        let differing = self.old.zip(self.new).filter(|&(a, b)| old[a] != new[b]);
        differing.map(|(a, b)| Self { old: a..a + 1, new: b..b + 1 }).collect()
    }

    /// Tells the tokens at either end that were merely edited from what was inserted or deleted.
    pub(crate) fn split_by_likeness(self, old: &[&str], new: &[&str]) -> Vec<Self> {
        let alike = |&(a, b): &(usize, usize)| resembles(old[a], new[b]);
        let head = self.old.clone().zip(self.new.clone()).take_while(alike).count();
        let (old_start, new_start) = (self.old.start + head, self.new.start + head);
        let backwards = (old_start..self.old.end).rev().zip((new_start..self.new.end).rev());
        let tail = backwards.take_while(alike).count();
        let (old_end, new_end) = (self.old.end - tail, self.new.end - tail);
        // A line that was joined to its neighbour has not been deleted.
        let edited = [&old[self.old.start..old_start], &old[old_end..self.old.end]].concat();
        if new_start == new_end && has_joined(&old[old_start..old_end], &edited, &new[self.new.clone()]) {
            return vec![self];
        }
        [
            Self { old: self.old.start..old_start, new: self.new.start..new_start },
            Self { old: old_start..old_end, new: new_start..new_end },
            Self { old: old_end..self.old.end, new: new_end..self.new.end },
        ]
        .into_iter()
        .flat_map(|part| part.split_evenly(old, new))
        .collect()
    }
}

/// Joins changes that only white space separates: one gap matches another by accident.
pub(crate) fn join_across_blanks(changes: Vec<Hunk>, old: &[&str]) -> Vec<Hunk> {
    let mut joined: Vec<Hunk> = Vec::new();
    for change in changes {
        match joined.last_mut() {
            Some(last) if old[last.old.end..change.old.start].iter().all(|gap| split::is_blank(gap)) => {
                last.old.end = change.old.end;
                last.new.end = change.new.end;
            }
            _ => joined.push(change),
        }
    }
    joined
}

/// Whether two texts share at least half of their vocabulary, so that one reads as an edit of the other.
pub(crate) fn resembles(a: &str, b: &str) -> bool {
    if a.trim() == b.trim() {
        return true;
    }
    let [a, b] = [a, b].map(|text| vocabulary(&[text]));
    let shared = a.intersection(&b).count();
    shared > 0 && 4 * shared >= a.len() + b.len()
}

/// Whether `new` has gained over half of the words that `gone` had and its `neighbours` lacked.
fn has_joined(gone: &[&str], neighbours: &[&str], new: &[&str]) -> bool {
    let own = &vocabulary(gone) - &vocabulary(neighbours);
    2 * own.intersection(&vocabulary(new)).count() > own.len()
}

fn vocabulary<'t>(texts: &[&'t str]) -> HashSet<&'t str> {
    texts.iter().flat_map(|text| split::words(text)).filter(|token| split::is_word(token)).collect()
}
