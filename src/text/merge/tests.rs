use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Labels, Merged};

fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    super::merge(base, ours, theirs, Labels { ours: "file", theirs: "live" })
}

#[track_caller]
fn assert_merges(base: &str, ours: &str, theirs: &str, expected: &str) {
    assert_eq!(merge(base, ours, theirs), Merged::Clean(expected.into()));
    assert_eq!(merge(base, theirs, ours), Merged::Clean(expected.into()));
}

#[track_caller]
fn assert_conflicts(base: &str, ours: &str, theirs: &str) {
    for merged in [merge(base, ours, theirs), merge(base, theirs, ours)] {
        assert!(matches!(merged, Merged::Conflicted(_)), "{merged:?}");
    }
}

#[test]
fn edits_to_neighbouring_sentences_lines_and_items_merge() {
    assert_merges("One. Two.\n", "Uno. Two.\n", "One. Dos.\n", "Uno. Dos.\n");
    assert_merges("- a\n- b\n", "- A\n- b\n", "- a\n- B\n", "- A\n- B\n");
    assert_merges(
        "今日は晴れ。明日は雨。",
        "今日は雪。明日は雨。",
        "今日は晴れ。明日は曇り。",
        "今日は雪。明日は曇り。",
    );
}

#[test]
fn an_insertion_or_deletion_merges_with_an_edit_beside_it() {
    assert_merges("- a\n", "- a\n- b\n", "- A\n", "- A\n- b\n");
    assert_merges("One.\n", "One. Two.\n", "Uno.\n", "Uno. Two.\n");
    assert_merges("One. Two. Three.\n", "One. Three.\n", "One. Two. Tres.\n", "One. Tres.\n");
    assert_merges("One. Two.\n", "One.\n\nTwo.\n", "One. Dos.\n", "One.\n\nDos.\n");
}

#[test]
fn a_change_made_on_both_sides_appears_once() {
    assert_merges("One. Two.\n", "Uno. Two.\n", "Uno. Dos.\n", "Uno. Dos.\n");
    assert_merges("A cat.\n", "A cat.\n\nNew.\n", "A big cat.\n\nNew.\n", "A big cat.\n\nNew.\n");
}

#[test]
fn a_missing_last_line_feed_joins_no_lines() {
    assert_merges("a\n", "a", "a\nb\n", "a\nb");
}

#[test]
fn edits_to_one_sentence_leave_markers_around_whole_lines() {
    assert_eq!(
        merge("Top\nOne. A red cat.", "Top!\nOne. A big cat.", "Top\nOne. A red dog."),
        Merged::Conflicted(
            "Top!\n<<<<<<< file\nOne. A big cat.\n=======\nOne. A red dog.\n>>>>>>> live\n".into()
        )
    );
}

#[test]
fn different_insertions_at_one_place_conflict() {
    assert_conflicts("a\nb\n", "a\nx\nb\n", "a\ny\nb\n");
    assert_conflicts("One. Two.\n", "Uno. Ours. Two.\n", "One. Theirs. Two.\n");
    assert_conflicts("", "x", "y");
}

#[test]
fn an_edit_inside_deleted_text_conflicts() {
    for edited in ["One. Dos.", "New. One. Two.", "One. New. Two.", "One. Two. New."] {
        assert_conflicts("a\n\nOne. Two.\n\nb\n", "a\n\nb\n", &format!("a\n\n{edited}\n\nb\n"));
    }
}

#[test]
fn a_paragraph_that_one_side_joins_and_the_other_deletes_conflicts() {
    for (first, second) in
        [("Tie the rope to the post", "and pull"), ("Tie it", "and then pull it very hard")]
    {
        let base = format!("Top.\n\n{first}\n\n{second}\n\nEnd.\n");
        let joined = format!("Top.\n\n{first} {second}\n\nEnd.\n");
        assert_conflicts(&base, &joined, &format!("Top.\n\n{first}\n\nEnd.\n"));
        assert_conflicts(&base, &joined, &format!("Top.\n\n{second}\n\nEnd.\n"));
    }
    for gap in [" ", "\n"] {
        assert_conflicts("One.\n\nTwo.\n\nEnd.\n", &format!("One.{gap}Two.\n\nEnd.\n"), "One.\n\nEnd.\n");
        assert_conflicts("One.\n\nTwo.\n", &format!("One.{gap}Two.\n"), "One.\n");
    }
}

#[test]
fn a_line_moved_to_two_places_conflicts() {
    assert_conflicts("x\na\nb\nc\nd\n", "a\nb\nx\nc\nd\n", "a\nb\nc\nd\nx\n");
}

const TEXT: &str = "(One\\.|Two!|三。|- a|[ \n]|\n\n){0,16}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_lone_or_shared_change_is_the_result(base in TEXT, changed in TEXT) {
        assert_merges(&base, &changed, &base, &changed);
        assert_merges(&base, &changed, &changed, &changed);
    }

    #[test]
    fn edits_to_different_sentences_all_survive(sentences in prop::collection::vec((0..3, " |\n|\n\n|\n- "), 1..20)) {
        let edited_by = |editors: &[i32]| -> String {
            let version = |editor| if editors.contains(editor) { "new" } else { "old" };
            sentences.iter().enumerate().map(|(n, (editor, gap))| format!("Point {n} is {}.{gap}", version(editor))).collect()
        };
        assert_merges(&edited_by(&[]), &edited_by(&[1]), &edited_by(&[2]), &edited_by(&[1, 2]));
    }

    #[test]
    fn no_sentence_is_lost_repeated_or_revived(sentences in prop::collection::vec((1..8, " |\n|\n\n"), 1..10)) {
        // Each sentence is in the versions whose bits it has: 1 base, 2 ours, 4 theirs.
        let [base, ours, theirs] = [1, 2, 4].map(|version| -> String {
            let present = sentences.iter().enumerate().filter(|(_, (bits, _))| bits & version != 0);
            present.map(|(n, (_, gap))| format!("S{n}.{gap}")).collect()
        });
        let merged = merge(&base, &ours, &theirs);
        for (n, (bits, _)) in sentences.iter().enumerate() {
            let survives = bits & 1 == 0 || *bits == 7;
            let sentence = format!("S{n}.");
            match &merged {
                Merged::Clean(text) => prop_assert_eq!(text.matches(&sentence).count(), usize::from(survives), "{:?}", text),
                Merged::Conflicted(text) => prop_assert!(!survives || text.contains(&sentence)),
            }
        }
    }
}
