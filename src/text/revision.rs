//! Whether one text carries on the work of another.

use std::ops::Range;

use super::{
    align::{Aligner, Hunk},
    merge::{Labels, Merged, merge},
    split,
};

/// Whether `text` has over half of the words that were added between `before` and `after`.
pub(crate) fn keeps_most_additions(text: &str, before: &str, after: &str) -> bool {
    let [text, before, after] = [text, before, after]
        .map(|text| Vec::from_iter(split::words(text).filter(|word| split::is_word(word))));
    let words_in = |changes: Vec<Hunk>, side: fn(Hunk) -> Range<usize>| changes.into_iter().flat_map(side);
    let mut is_added = vec![false; after.len()];
    words_in(Aligner::new().changes(&before, &after), |change| change.new).for_each(|at| is_added[at] = true);
    let lost =
        words_in(Aligner::new().changes(&after, &text), |change| change.old).filter(|&at| is_added[at]);
    2 * lost.count() < is_added.iter().filter(|&&is_added| is_added).count()
}

/// Whether `text` has every change that was made between `before` and `after`.
pub(crate) fn has_merged(text: &str, before: &str, after: &str) -> bool {
    let labels = Labels { ours: "", theirs: "" };
    text == after || matches!(merge(before, text, after, labels), Merged::Clean(merged) if merged == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_added_words_count() {
        let (before, after) = ("A long opening that stays.", "A long opening that stays. Tie the knot well.");
        assert!(keeps_most_additions("New start. Tie the knot fast.", before, after));
        assert!(!keeps_most_additions("A long opening that stays. Tie the boat up.", before, after));
        assert!(!keeps_most_additions("Well, the knot. Tie. A long opening that stays.", before, after));
        assert!(!keeps_most_additions(before, after, before), "a deletion adds nothing");
    }

    #[test]
    fn a_merged_change_may_have_others_beside_it() {
        let (before, after) = ("One.\n\nTwo.\n", "First.\n\nTwo.\n");
        assert!(has_merged("First.\n\nSecond.\n", before, after));
        assert!(!has_merged("One.\n\nSecond.\n", before, after));
        assert!(!has_merged("Start.\n\nTwo.\n", before, after));
    }
}
