//! `byline undo`: one write or one run taken back, with later edits kept.

use insta::assert_snapshot;

use crate::{
    blog::{Blog, STYLES, Style, article},
    history::KNOTS,
};

const BODY: &str = "First. Second.\n\nThird.";

#[test]
fn later_edits_stay_and_an_undo_can_be_undone() {
    for style in STYLES {
        for (undone, kept) in [
            (("title: knots", "title: Hitches"), ("Third.", "Last.")),
            (("Third.", "Last."), ("title: knots", "title: Hitches")),
            (("First.", "Opening."), ("Third.", "Last.")),
            (("tags: rust", "tags: rust\nseries: Sailing"), ("tags: rust", "tags: rope")),
            (("tags: rust", "tags: rust\ndescription: Short"), ("Second.", "Next.")),
        ] {
            // Only front matter shows which series an article was in.
            if matches!(style, Style::Rich) && undone.1.contains("series") {
                continue;
            }
            let blog = Blog::new();
            let id = blog.managed(style, "knots", BODY);
            let expected = blog.read(KNOTS).replace(kept.0, kept.1);
            let rev = blog.revise(KNOTS, undone.0, undone.1);
            blog.revise(KNOTS, kept.0, kept.1);
            let both = blog.restorable(id);

            blog.take_back(&format!("undo {rev} --yes"));
            assert_eq!(blog.read(KNOTS), expected, "{style:?}");
            assert_ne!(blog.restorable(id), both);
            blog.take_back(&format!("undo {} --yes", blog.newest("rev")));
            assert_eq!(blog.restorable(id), both);
        }
    }
}

#[test]
fn overlapping_edits_are_shown_and_nothing_is_written() {
    for style in STYLES {
        let blog = Blog::new();
        blog.managed(style, "knots", BODY);
        blog.replace(KNOTS, "title: knots", "title: Hitches");
        let rev = blog.revise(KNOTS, "Third.", "Last.");
        blog.replace(KNOTS, "title: Hitches", "title: Bends");
        blog.revise(KNOTS, "Last.", "Final.");
        insta::allow_duplicates! { assert_snapshot!(blog.refuses(&format!("undo {rev} --yes"), 3), @r#"
        exit 3
        --- stderr
        error: later edits overlap [rev], so nothing was written:
          articles/knots.md: title went from "knots" to "Hitches", and is now "Bends"; the body
          <<<<<<< now
          Final.
          =======
          Third.
          >>>>>>> before
        hint: Edit the file by hand, or drop the later edits too with `byline rollback PATH --to REV`.
        "#); }
    }
}

#[test]
fn a_whole_run_is_taken_back_in_one_plan() {
    let blog = Blog::new();
    let ids = [blog.managed(Style::Rich, "knots", BODY), blog.managed(Style::FrontMatter, "tides", BODY)];
    blog.write("articles/new.md", article("title: New\npublished: true", "Too soon."));
    blog.replace("articles/tides.md", "First.", "Frist.");
    blog.revise(KNOTS, "First.", "Frist.");
    let run = blog.newest("run");
    blog.revise(KNOTS, "Third.", "Last.");

    assert_snapshot!(blog.take_back(&format!("undo {run} --yes")), @"
    exit 0
    ~ update articles/knots.md (id 1, published)
        body: +1 -1 words
          8 ~ [-Frist-]{+First+}. Second.

    ~ update articles/new.md (id 3, to be unpublished)
        published: true -> false
        Cannot be undone: unpublishing deletes the notifications about the post.

    ~ update articles/tides.md (id 2, published)
        body: +1 -1 words
          8 ~ [-Frist-]{+First+}. Second.

    note: articles/new.md: DEV added the tags beginners; they are kept
    note: articles/new.md: DEV's API cannot delete an article, so it stays as a draft; only the website can delete it

    Plan: 2 to update, 1 to unpublish.

    updated    articles/knots.md (rev [rev])
               [server]/writer/knots-79b9
    updated    articles/new.md (rev [rev])
               [server]/writer/new-6d2c/edit
    updated    articles/tides.md (rev [rev])
               [server]/writer/tides-f372
    Applied [run]: 3 updated.
    note: committed articles/knots.md
    note: committed articles/new.md
    note: committed articles/tides.md
    ");
    assert_eq!(blog.stored(ids[0]).body_markdown, "First. Second.\n\nLast.\n");
    assert!(blog.stored(ids[1]).body_markdown.ends_with("First. Second.\n\nThird.\n"));
    assert!(!blog.site.articles()[2].published);

    let writes = blog.writes().len();
    blog.take_back(&format!("undo {run} --yes"));
    assert_eq!(blog.writes().len(), writes);
}

#[test]
fn an_edit_that_is_committed_but_not_applied_does_not_go_out_with_an_undo() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", BODY);
    let rev = blog.revise(KNOTS, "First.", "Opening.");
    blog.replace(KNOTS, "Third.", "Unreviewed.");
    blog.commit();
    blog.refuses(&format!("undo {rev} --yes"), 1).says("Apply its edits first");
    blog.take_back("rollback articles/knots.md --yes").says("never applied are dropped too");
}

#[test]
fn an_undo_follows_a_renamed_file_and_leaves_other_work_alone() {
    let blog = Blog::new();
    let id = blog.managed(Style::FrontMatter, "knots", BODY);
    let rev = blog.revise(KNOTS, "First.", "Opening.");
    blog.git("mv articles/knots.md articles/rope.md");
    blog.commit();
    blog.write("staged.txt", "Staged.");
    blog.git("add staged.txt");
    blog.write("README.md", "Unstaged.");
    blog.byline(&format!("undo {rev} --yes")).exits(0);
    assert!(blog.stored(id).body_markdown.contains("First."));
    assert_eq!(blog.git("status --porcelain"), " M README.md\nA  staged.txt\n");
    blog.assert_settled();
}
