//! `byline pull`: browser edits merged into files.

use std::fs;

use byline::testing::decode;
use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use crate::{
    blog::{Blog, STYLES, Style, article},
    history::KNOTS,
};

const BODY: &str = "First one here. Second one here. Third one here.\n\n```sh\nls\n```";

/// The file without its stamp, which differs between runs.
fn unstamped(text: &str) -> String {
    Regex::new("byline_seen: .*\n| r[0-9]+-[0-9a-f]{16}").unwrap().replace_all(text, "").into_owned()
}

/// Settles each conflict for the file's side.
fn keep_ours(blog: &Blog) {
    let theirs = Regex::new("(?m)^<<<<<<< .*\n|^=======\n(?s:.*?)^>>>>>>> .*\n").unwrap();
    blog.write(KNOTS, &*theirs.replace_all(&blog.read(KNOTS), ""));
}

#[test]
fn edits_to_one_paragraph_merge_with_uncommitted_work_and_can_be_edited_and_applied() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        blog.replace_in_browser(id, "First one", "Browser one");
        blog.edit_in_browser(id, |editor| editor.title = "Hitches".into());
        blog.replace(KNOTS, "Third one", "Local one");
        blog.replace(KNOTS, "tags: rust", "tags: rope");
        let expected = blog.read(KNOTS).replace("First", "Browser").replace("title: knots", "title: Hitches");
        let head = blog.git("rev-parse HEAD");

        insta::allow_duplicates! { assert_snapshot!(blog.byline("pull"), @r#"
        exit 0
        merged articles/knots.md
            title: "knots" -> "Hitches"
            body: +1 -1 words
              9 ~ [-First-]{+Browser+} one here. Second one here. Local one here.

        Pulled 1 article: 1 merged.
        Next: git diff
        "#); }
        let pulled = blog.read(KNOTS);
        assert_eq!(unstamped(&pulled), expected);
        blog.byline("pull").exits(0).says("Nothing to pull.");
        assert_eq!((blog.read(KNOTS), blog.git("rev-parse HEAD"), blog.writes().len()), (pulled, head, 0));

        blog.replace(KNOTS, "Browser one", "Better one");
        blog.apply();
        let live = blog.stored(id);
        assert!(live.body_markdown.contains("Better one here. Second one here. Local one here."));
        assert!(!live.body_markdown.contains("byline_seen"));
        assert_eq!((&*live.title, live.tags), ("Hitches", vec!["rope".to_owned()]));
    }
}

#[test]
fn a_second_pull_builds_on_the_first() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        let original = blog.read(KNOTS);
        for (from, to) in [("First", "Early"), ("Early", "Earlier"), ("Earlier", "First")] {
            blog.replace_in_browser(id, from, to);
            blog.edit_in_browser(id, |editor| editor.title = to.into());
            blog.byline("pull").exits(0);
            let expected = original.replace("First", to).replace("title: knots", &format!("title: {to}"));
            assert_eq!(unstamped(&blog.read(KNOTS)), expected);
            blog.assert_settled();
        }
    }
}

#[test]
fn the_same_edit_on_both_sides_does_not_block_for_ever() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        blog.edit_in_browser(id, |editor| editor.title = "Hitches".into());
        blog.replace(KNOTS, "title: knots", "title: Hitches");
        blog.replace(KNOTS, "Third", "Local");
        blog.byline("pull").exits(0);
        blog.apply();
        assert!(blog.stored(id).body_markdown.contains("Local"));
    }
}

#[test]
fn conflicts_leave_markers_that_block_until_they_are_settled() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        let mut marked = String::new();
        for (text, ours, theirs) in
            [("ls", "ls -l", "ls -a"), ("Second", "Local", "Browser"), ("knots", "Bends", "Hitches")]
        {
            blog.replace(KNOTS, text, ours);
            let mine = unstamped(&blog.read(KNOTS));
            blog.edit_in_browser(id, |editor| {
                (editor.body, editor.title) =
                    (editor.body.replace(text, theirs), editor.title.replace(text, theirs));
            });
            blog.byline("pull").exits(3).says("conflict articles/knots.md");
            marked += &unstamped(&blog.read(KNOTS));
            for command in ["plan", "apply --yes", "pull"] {
                blog.refuses(command, 3).says("merge conflict");
            }
            keep_ours(&blog);
            assert_eq!(unstamped(&blog.read(KNOTS)), mine);
            blog.apply();
            let live = blog.stored(id);
            assert!((live.title + &live.body_markdown).contains(ours));
        }
        insta::allow_duplicates! { assert_snapshot!(marked, @"
        ---
        title: knots
        published: true
        tags: rust
        id: 1
        ---

        First one here. Second one here. Third one here.

        ```sh
        <<<<<<< file
        ls -l
        =======
        ls -a
        >>>>>>> DEV
        ```
        ---
        title: knots
        published: true
        tags: rust
        id: 1
        ---

        <<<<<<< file
        First one here. Local one here. Third one here.
        =======
        First one here. Browser one here. Third one here.
        >>>>>>> DEV

        ```sh
        ls -l
        ```
        ---
        <<<<<<< file
        title: Bends
        =======
        title: Hitches
        >>>>>>> DEV
        published: true
        tags: rust
        id: 1
        ---

        First one here. Local one here. Third one here.

        ```sh
        ls -l
        ```
        "); }
    }
}

#[test]
fn an_article_about_git_may_show_markers_in_code() {
    let blog = Blog::new();
    let id = blog.managed(
        Style::Rich,
        "knots",
        "Look.\n\n```text\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```",
    );
    blog.replace_in_browser(id, "Look.", "See.");
    blog.byline("pull").exits(0);
    blog.revise(KNOTS, "See.", "See here.");
}

#[test]
fn discarding_a_pull_brings_the_drift_back_and_keep_file_wins_once() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        blog.replace_in_browser(id, "First", "Browser");
        blog.replace(KNOTS, "Third", "Local");
        blog.commit();
        let mine = blog.read(KNOTS);
        for pull in ["pull", "pull --keep-file"] {
            blog.byline(pull).exits(0);
            assert_eq!(blog.planned(), ["update articles/knots.md"]);
            blog.git("restore .");
            blog.refuses("apply --yes", 3);
        }

        blog.byline("pull --keep-file").exits(0).says("kept articles/knots.md");
        assert_eq!(unstamped(&blog.read(KNOTS)), mine);
        blog.commit();
        let ci = blog.clone_to("ci", "--depth 1");
        ci.apply();
        assert!(blog.stored(id).body_markdown.contains("First one here. Second one here. Local"));
        blog.replace_in_browser(
            id,
            "First one here. Second one here. Local",
            "Browser one here. Second one here. Third",
        );
        ci.replace(KNOTS, "Second", "Next");
        ci.refuses("apply --yes", 3);
    }
}

#[test]
fn only_what_changed_is_changed_in_any_encoding() {
    let text =
        "---\n# Mine\nTitle: 'knots' # short\nlayout: post\ntags:\n  - rust\nid: ID\n---\nTie ü.\n\nPull.\n";
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (encode, style) in encodings.into_iter().zip(STYLES.into_iter().cycle()) {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie ü.\n\nPull.");
        let text = text.replace("ID", &id.to_string());
        blog.write(KNOTS, encode(&text));
        blog.edit_in_browser(id, |editor| {
            editor.body = editor.body.replace("Pull.", "Pull.\n\nRest.");
            (editor.title, editor.tags) = ("Hitches".into(), vec!["rust".into(), "rope".into()]);
        });
        blog.byline("pull").exits(0);
        let read = || fs::read(blog.dir.join(KNOTS)).unwrap();
        let decoded = decode(&read()).unwrap().into_owned();
        let expected = text.replace("knots", "Hitches").replace("rust\n", "rust\n  - rope\n") + "\nRest.\n";
        assert_eq!(unstamped(&decoded), expected);
        assert_eq!(read(), encode(&decoded));

        blog.apply();
        blog.write(KNOTS, encode(&decoded.replace("Rest.", "Stop.")));
        blog.commit();
        blog.apply();
        blog.take_back("rollback articles/knots.md --yes");
        assert_eq!(read(), encode(&decoded));
    }
}

#[test]
fn labels_that_dev_added_stay_out_of_the_file_and_the_writers_come_in() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Run.\n\n```\nfn main() {}\n```");
        blog.site.run_jobs();
        assert!(!blog.stored(id).body_markdown.contains("```\nfn"));
        blog.byline("pull").says("Nothing to pull.");
        let expected = blog.read(KNOTS).replace("Run.", "```sh\ncargo run\n```").replace("main", "start");
        blog.replace_in_browser(id, "Run.", "```sh\ncargo run\n```");
        blog.byline("pull").exits(0);
        blog.replace_in_browser(id, "main", "start");
        blog.byline("pull").exits(0);
        assert_eq!(unstamped(&blog.read(KNOTS)), expected);
        blog.apply();
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn a_checkout_that_has_not_seen_the_base_gains_the_newer_text() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        blog.git("branch old");
        blog.revise(KNOTS, "First", "Newer");
        blog.git("switch -q old");
        blog.replace(KNOTS, "Third", "Local");
        blog.refuses("apply --yes", 3);
        blog.byline("pull").exits(0);
        blog.apply();
        assert!(blog.stored(id).body_markdown.contains("Newer one here. Second one here. Local"));
    }
}

#[test]
fn with_no_base_a_committed_version_serves_or_every_difference_is_a_conflict() {
    let blog = Blog::new();
    blog.live(json!({ "title": "Knots", "body_markdown": "Same.\n\nBrowser.", "tags": ["rope"] }));
    blog.write(KNOTS, article("title: Knots\ntags: rust", "Same.\n\nLocal."));
    blog.live(json!({ "title": "Tides", "body_markdown": "Wait." }));
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    blog.commit();
    blog.replace("articles/tides.md", "Wait.", "Wait long.");
    assert_snapshot!(blog.byline("pull"), @"
    exit 3
    conflict articles/knots.md
        Both sides changed: tags, body.
        Keep the text that you want between the <<<<<<< and >>>>>>> lines, and delete the markers.

    Pulled 1 article: 1 in conflict.
    ");
    assert_snapshot!(unstamped(&blog.read(KNOTS)), @"
    ---
    title: Knots
    <<<<<<< file
    tags: rust
    =======
    tags: rope
    >>>>>>> DEV
    ---

    Same.

    <<<<<<< file
    Local.
    =======
    Browser.
    >>>>>>> DEV
    ");
    keep_ours(&blog);
    blog.apply();
    assert_eq!(blog.writes().len(), 2);
}

#[test]
fn fields_set_in_the_browser_come_in_and_a_dropped_description_does_not() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", BODY);
        blog.revise(KNOTS, "tags: rust", "description: Mine\ntags: rust");
        blog.edit_in_browser(id, |editor| {
            (editor.published, editor.cover) = (false, Some("https://example.com/a.png".into()));
        });
        blog.byline(&format!("pull {id} --format json")).exits(0).json();
        blog.apply();
        let file = blog.read(KNOTS);
        assert!(file.contains("published: false\n") && file.contains("https://example.com/a.png"), "{file}");
        assert_eq!((&*blog.stored(id).description, blog.stored(id).published), ("Mine", false));
    }
}

#[test]
fn a_pulled_edit_that_was_taken_back_in_the_browser_is_not_written_again() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace_in_browser(id, "Tie it.", "Tie it twice.");
        blog.byline("pull").exits(0);
        blog.commit();
        blog.replace_in_browser(id, "Tie it twice.", "Tie it.");

        let clone = blog.clone_to("clone", "");
        clone.byline("apply --yes").exits(3).says("twice");
        clone.byline("pull").exits(0);
        assert!(!clone.read(KNOTS).contains("twice"));
        blog.byline("apply --yes").exits(3);
        blog.byline("pull").exits(0);
        blog.assert_settled();
        assert!(!blog.read(KNOTS).contains("twice") && blog.writes().is_empty(), "{style:?}");
    }
}

#[test]
fn diffs_number_lines_as_an_editor_does() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "One knot.\n\nTwo knots.");
    let line_of =
        |word| blog.read("articles/knots.md").lines().position(|line| line.contains(word)).unwrap() + 1;

    blog.replace("articles/knots.md", "Two knots", "Two bends");
    blog.byline("plan").says(&format!(" {} ~ Two", line_of("bends")));

    blog.replace_in_browser(id, "One knot", "One hitch");
    blog.byline("pull").exits(0).says(&format!(" {} ~ One", line_of("hitch")));
}

#[test]
fn tags_that_dev_added_are_noted_only_until_they_are_pulled() {
    let blog = Blog::new();
    blog.write("articles/knots.md", article("title: Knots\npublished: true", "Tie it."));
    blog.apply();
    blog.replace("articles/knots.md", "Tie it.", "Tie it well.");
    blog.byline("plan").says("DEV added the tags");
    blog.byline("pull").exits(0).says("tags:");
    assert!(!blog.apply().stdout.contains("DEV added the tags"));
}

#[test]
fn a_plan_numbers_lines_as_the_file_does_below_an_unwrapped_passage() {
    let blog = Blog::new();
    blog.write("byline.toml", "unwrap = true\n");
    blog.write(
        "articles/knots.md",
        article("title: Knots", "<!-- A\nnote. -->\n\nOne\nlong\nrope.\n\nTwo knots.\n\nThree knots."),
    );
    blog.apply();
    blog.replace("articles/knots.md", "knots.", "bends.");
    blog.byline("plan").says(" 12 ~ Two").says(" 14 ~ Three");
}

#[test]
fn a_second_pull_builds_on_the_first_in_another_clone() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "One knot.\n\nTwo knots.");
        let original = blog.read(KNOTS);
        let edit = |from, to: &str| {
            blog.replace_in_browser(id, from, to);
            blog.edit_in_browser(id, |editor| editor.title = to.into());
        };
        edit("One", "First");
        blog.byline("pull").exits(0);
        blog.commit();
        blog.replace(KNOTS, "Two knots", "Two bends");
        blog.commit();
        edit("First", "Earliest");

        let clone = blog.clone_to("clone", "");
        clone.byline("pull").exits(0);
        let expected = original.replace("One", "Earliest").replace("title: knots", "title: Earliest");
        assert_eq!(unstamped(&clone.read(KNOTS)), expected.replace("Two knots", "Two bends"));
        clone.apply();
    }
}

#[test]
fn another_clone_does_not_take_the_writers_own_edit_for_a_pulled_one() {
    for is_before_the_pull in [true, false] {
        let blog = Blog::new();
        let id = blog.managed(Style::FrontMatter, "knots", "One knot.\n\nTwo knots.\n\nThree knots.");
        let edit = || blog.replace(KNOTS, "Two knots", "Two bends");
        blog.replace_in_browser(id, "One", "First");
        is_before_the_pull.then(edit);
        blog.byline("pull").exits(0);
        (!is_before_the_pull).then(edit);
        blog.commit();
        blog.replace_in_browser(id, "Three", "Last");

        let clone = blog.clone_to("clone", "");
        clone.byline("pull").exits(3);
        assert!(["Two bends.", "Last knots."].iter().all(|text| clone.read(KNOTS).contains(text)));
    }
}

#[test]
fn another_clone_does_not_send_back_a_pulled_edit_that_dev_has_taken_back() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "One knot.\n\nTwo knots.\n\nThree knots.");
    blog.replace_in_browser(id, "One", "First");
    blog.byline("pull").exits(0);
    blog.replace(KNOTS, "Two knots", "Two bends");
    blog.commit();
    blog.replace_in_browser(id, "First", "One");
    blog.replace_in_browser(id, "Three", "Last");

    let clone = blog.clone_to("clone", "");
    clone.byline("pull").exits(3);
    clone.byline("apply --yes").exits(3);
    assert!(blog.writes().is_empty());
}

#[test]
fn another_clone_builds_on_a_pull_that_brought_a_publication() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\npublished: false\ntags: rope", "One knot."));
    blog.commit();
    blog.apply();
    blog.replace_in_browser(1, "published: false", "published: true");
    blog.byline("pull").exits(0);
    blog.commit();
    blog.replace_in_browser(1, "One", "First");

    let clone = blog.clone_to("clone", "");
    clone.byline("pull").exits(0);
    assert_eq!(
        unstamped(&clone.read(KNOTS)),
        article("title: Knots\npublished: true\ntags: rope", "First knot.")
    );
    clone.apply();
}
