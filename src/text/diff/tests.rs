use insta::assert_snapshot;
use unicode_width::UnicodeWidthStr;

use super::Diff;

const PARAGRAPH: &str = "Terraform keeps servers in step with files, and it shows a plan before it touches \
    anything at all. Articles deserve the same care, because the site keeps no history and has no undo, so that \
    a careless write is a permanent loss. That is why every write starts with a snapshot, which plain git can \
    read back long after the tool itself is gone.\n";

fn plain(old: &str, new: &str) -> String {
    Diff::new(old, new).for_terminal(72, false)
}

#[test]
fn equal_texts_show_nothing() {
    let diff = Diff::new(PARAGRAPH, PARAGRAPH);
    assert!(diff.is_empty());
    assert_eq!(diff.unified() + &diff.for_terminal(80, true), "");
}

#[test]
fn long_lines_show_their_changes_in_context() {
    let edited = PARAGRAPH.replace("a plan", "the whole diff").replace("snapshot", "backup");
    let diff = Diff::new(
        &format!("# Why\n\n{PARAGRAPH}\n## Next\n\nOld ending.\n"),
        &format!("# Why\n\n{edited}\nA new paragraph.\n\n## Next\n\nGoodbye!\n"),
    );
    assert_eq!((diff.words_added(), diff.words_removed()), (8, 5));
    assert_snapshot!(diff.for_terminal(72, false), @r"
    3 ~ … in step with files, and it shows [-a plan-]{+the whole diff+}
      ~ before it touches anything at all. … That is why every write starts
      ~ with a [-snapshot-]{+backup+}, which plain git can read back long …
    4 +
    5 + A new paragraph.
    7   ## Next
    7 - Old ending.
    9 + Goodbye!
    ");
}

#[test]
fn a_split_paragraph_shows_the_new_break() {
    assert_snapshot!(plain(PARAGRAPH, &PARAGRAPH.replace("all. ", "all.\n\n").replace("loss. ", "loss.\n\n")), @r"
    1 - Terraform keeps servers in step with … plan before it touches
      - anything at all.[-·-]Articles deserve the same care, because … a
      - careless write is a permanent loss.[-·-]That is why every write
      - starts with a …
    1 + Terraform keeps servers in step with … plan before it touches
      + anything at all.{+↵+}
    2 + {+↵+}
    3 + Articles deserve the same care, because … a careless write is a
      + permanent loss.{+↵+}
    4 + {+↵+}
    5 + That is why every write starts with a …
    ");
}

#[test]
fn white_space_changes_are_visible() {
    assert_snapshot!(plain("a b\nbreak\n\tcode\nno gap\nend", "a  b\nbreak  \n  code\nno\u{a0}gap\nend\n"), @r"
    1 ~ a[-·-]{+··+}b
    2 ~ break{+··+}
    3 ~ [-→-]{+··+}code
    4 ~ no[-·-]{+\u{a0}+}gap
    5 ~ end{+↵+}
    ");
}

#[test]
fn colour_replaces_the_marks_and_text_cannot_add_its_own() {
    let shown = Diff::new("one two three\n", "one 2 three\n\x1b[2J\n").for_terminal(72, true);
    assert_snapshot!(shown.replace('\x1b', "␛"), @r"
    ␛[2m1 ␛[0m␛[33m~␛[0m one ␛[9m␛[31mtwo␛[0m␛[1m␛[32m2␛[0m three
    ␛[2m2 ␛[0m␛[32m+␛[0m ␛[32m\u{1b}[2J␛[0m
    ");
}

#[test]
fn added_text_is_wrapped_and_never_elided() {
    let added = format!("{}{}", "日本語".repeat(40), PARAGRAPH.replace("plan", &"x".repeat(90)));
    let shown = Diff::new("", &added).for_terminal(31, false);
    assert!(shown.lines().all(|line| line.width() <= 31), "{shown}");
    let text: String = shown.lines().map(|line| &line[4..]).collect();
    assert_eq!(text.replace(' ', ""), added.replace([' ', '\n'], ""));
}

#[test]
fn unified_diffs_follow_the_standard_format() {
    let diff = Diff::new("a\nb\nc\nd\ne\nf\ng\nh\ni\nj", "A\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\n");
    assert_snapshot!(diff.unified(), @r"
    @@ -1,4 +1,4 @@
    -a
    +A
     b
     c
     d
    @@ -7,4 +7,5 @@
     g
     h
     i
    -j
    \ No newline at end of file
    +j
    +k
    ");
    assert_eq!(Diff::new("", "a\n").unified(), "@@ -0,0 +1 @@\n+a\n");
}

#[test]
fn texts_too_large_to_search_still_show_every_change() {
    let middle = "a\n".repeat(80_000);
    let unified = Diff::new(&format!("one\n{middle}two\n"), &format!("1\n{middle}2\n")).unified();
    for line in ["\n-one\n", "\n-two\n", "\n+1\n", "\n+2\n"] {
        assert!(unified.contains(line), "{line}");
    }
}
