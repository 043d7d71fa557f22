//! Which live article a file stands for.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use byline::testing::sandbox::Options;
use insta::assert_snapshot;
use jiff::Timestamp;
use serde_json::json;

use crate::{
    blog::{Blog, KNOTS, Style, article},
    essays::*,
};

/// DEV refuses a title that it has seen in the last five minutes, so here an hour passes between requests.
fn unhurried() -> Blog {
    let hours = AtomicI64::new(0);
    let clock = move || Timestamp::from_second(1_700_000_000 + 3600 * hours.fetch_add(1, Relaxed)).unwrap();
    Blog::with_options(Options { clock: Some(Arc::new(clock)), ..Options::default() })
}

/// One article that byline created, so that its file has no `id`.
fn created() -> Blog {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.commit();
    blog.apply();
    blog
}

#[test]
fn a_file_keeps_its_article_through_a_rewrite_and_then_a_move() {
    let blog = created();
    blog.write(KNOTS, article("title: Hitches", "All new."));
    blog.commit();
    blog.apply();
    blog.git("mv articles/knots.md articles/hitches.md");
    blog.apply().says("was at articles/knots.md before");
    blog.write("articles/hitches.md", article("title: Bends", "Newer."));
    blog.apply();
    assert_eq!(blog.only_article().title, "Bends");
}

#[test]
fn a_rename_with_an_edit_keeps_the_article() {
    for (published, title) in [(true, "a0"), (true, "Retitled"), (false, "Retitled")] {
        let blog = essays(&["a0", "a1"], published);
        blog.git("mv articles/a0.md articles/moved.md");
        blog.replace("articles/moved.md", "title: a0", &format!("title: {title}"));
        blog.replace("articles/moved.md", "The end of a0.", "The very end of a0, and some more.");
        blog.apply().says("1 updated");
        assert_live(&blog, &[(title, "a0"), ("a1", "a1")]);
    }
    let blog = created();
    blog.remove(KNOTS);
    blog.write("articles/rope/knots.md", article("title: Knots", "Tie it well."));
    blog.apply();
    assert!(blog.only_article().body_markdown.ends_with("Tie it well.\n"));
}

#[test]
fn renumbering_and_swapping_files_moves_no_text_between_articles() {
    let renumber =
        ["rm -q articles/a0.md", "mv articles/a1.md articles/a0.md", "mv articles/a2.md articles/a1.md"];
    let swap = ["mv articles/a0.md x", "mv articles/a1.md articles/a0.md", "mv x articles/a1.md"];
    for steps in [renumber, swap] {
        for is_edited in [false, true] {
            let blog = essays(&["a0", "a1", "a2"], true);
            steps.iter().for_each(|step| _ = blog.git(step));
            for path in ["articles/a0.md", "articles/a1.md"].iter().filter(|_| is_edited) {
                blog.replace(path, "The end", "The very end");
            }
            blog.commit();
            blog.apply();
            assert_eq!(blog.writes().len(), if is_edited { 2 } else { 0 });
            assert_live(&blog, &[("a0", "a0"), ("a1", "a1"), ("a2", "a2")]);
        }
    }
}

#[test]
fn a_part_that_moves_up_leaves_its_path_and_its_title_to_a_new_one() {
    let blog = Blog::new();
    blog.write("articles/part-2.md", post("Part 2", true, "old"));
    blog.apply();
    blog.write("articles/part-3.md", post("Part 3", true, "old"));
    blog.write("articles/part-2.md", post("Part 2", false, "new"));
    blog.apply().says("1 created, 1 updated");
    assert_live(&blog, &[("Part 3", "old"), ("Part 2", "new")]);
    assert!(blog.stored(1).published);
}

#[test]
fn a_new_file_does_not_take_over_a_deleted_one_by_its_title() {
    for published in [true, false] {
        let blog = unhurried();
        blog.write("articles/notes.md", post("notes", published, "notes"));
        blog.commit();
        blog.apply();
        blog.site.clear_requests();
        blog.remove("articles/notes.md");
        blog.byline("new notes").exits(0).says("articles/notes-2.md");
        insta::allow_duplicates! { assert_snapshot!(blog.byline("apply --yes"), @"
        exit 1
        error[identity]: it has the title of article 1 (last at articles/notes.md), but too little else to replace it
        --> articles/notes-2.md
         = help: If it is that article, add `id: 1` to it. If it is new, run `byline forget 1`.

        Plan: 1 blocked by errors.

        blocked    articles/notes-2.md (error)
        Nothing was written: 1 blocked.
        "); }
        blog.byline("pull").exits(1).says("too little else");
        blog.byline("forget 1").exits(0);
        blog.write("articles/notes-2.md", post("notes", false, "new"));
        assert!(blog.writes().is_empty());
        blog.apply().says("1 created");
        assert_live(&blog, &[("notes", "notes"), ("notes", "new")]);
    }
}

#[test]
fn new_avoids_a_path_that_only_git_remembers() {
    let blog = Blog::new();
    blog.write("articles/notes.md", post("notes", true, "notes"));
    blog.live(json!({ "body_markdown": blog.read("articles/notes.md") }));
    blog.commit();
    blog.remove("articles/notes.md");
    blog.byline("new notes").exits(0).says("articles/notes-2.md");
    blog.byline("apply --yes").exits(3).says("If it is new, run `byline forget 1`");
    assert!(blog.writes().is_empty());
}

#[test]
fn another_post_at_the_path_of_a_published_one_is_refused_until_the_writer_says_which() {
    let ways_on = ["forget articles/a0.md", "apply --yes --overwrite articles/a0.md", ""];
    for way_on in ways_on {
        let blog = essays(&["a0"], true);
        blog.write("articles/a0.md", post("Other", true, "other"));
        insta::allow_duplicates! { assert_snapshot!(blog.byline("apply --yes"), @"
        exit 1
        error[identity]: it has the path of article 1, but too little else to replace it
        --> articles/a0.md
         = help: If it is that article, add `id: 1` to it. If it is new, run `byline forget 1`.

        Plan: 1 blocked by errors.

        blocked    articles/a0.md (error)
        Nothing was written: 1 blocked.
        "); }
        match way_on {
            "" => blog.replace("articles/a0.md", "title:", "id: 1\ntitle:"),
            _ => _ = blog.byline(way_on).exits(0),
        }
        blog.apply();
        let both = [("a0", "a0"), ("Other", "other")];
        assert_live(&blog, if way_on.starts_with("forget") { &both } else { &both[1..] });
    }
}

#[test]
fn an_id_that_was_copied_into_a_new_post_replaces_nothing() {
    for published in [true, false] {
        let blog = essays(&["old"], published);
        blog.remove("articles/old.md");
        blog.write("articles/new.md", post("New", published, "new").replace("title:", "id: 1\ntitle:"));
        insta::allow_duplicates! { assert_snapshot!(blog.byline("apply --yes"), @"
        exit 1
        error[identity]: it has the id of article 1 (last at articles/old.md), but too little else to replace it
         --> articles/new.md:2:1
          |
        2 | id: 1
          | ^^^^^
          |
          = help: If it is a new article, remove its `id:` line; `byline forget 1` lets the old one go. If it is that article, run `byline apply --overwrite articles/new.md`.

        Plan: 1 blocked by errors.

        blocked    articles/new.md (error)
        Nothing was written: 1 blocked.
        "); }
        blog.replace("articles/new.md", "id: 1\n", "");
        blog.apply();
        assert_live(&blog, &[("old", "old"), ("New", "new")]);
    }
}

#[test]
fn swapped_files_with_ids_keep_their_bases() {
    let blog = Blog::new();
    let [a, b] = ["a", "b"].map(|name| blog.managed(Style::Rich, name, &format!("About {name}.")));
    for step in ["mv articles/a.md x", "mv articles/b.md articles/a.md", "mv x articles/b.md"] {
        blog.git(step);
    }
    blog.replace("articles/a.md", "About b.", "All new.");
    assert_eq!(blog.planned(), ["update articles/a.md"]);
    blog.apply();
    assert_eq!([a, b].map(|id| blog.stored(id).body_markdown), ["About a.\n", "All new.\n"]);
}

#[test]
fn a_draft_that_moved_is_not_replaced_by_what_takes_its_path() {
    let blog = essays(&["a0"], false);
    blog.write("articles/moved.md", post("Moved", false, "a0"));
    blog.write("articles/a0.md", post("Other", false, "other"));
    blog.apply();
    assert_live(&blog, &[("Moved", "a0"), ("Other", "other")]);
}

#[test]
fn a_deleted_file_is_in_no_other_articles_way() {
    let blog = created();
    blog.remove(KNOTS);
    blog.write("articles/hitches.md", article("title: Hitches", "All new."));
    blog.apply().says("the file is gone and article 1 stays on DEV");
    assert_eq!(titles(&blog), ["Knots", "Hitches"]);
}

#[test]
fn a_footer_that_every_post_has_makes_no_two_alike() {
    let footer = [essay("footer"), essay("more footer"), essay("yet more")].join("\n\n");
    let with_footer = |name: &str| format!("{}\n{footer}\n", post(name, true, name));
    for others in [2, 3] {
        let blog = Blog::new();
        (0..others).for_each(|n| blog.write(&format!("articles/a{n}.md"), with_footer(&format!("a{n}"))));
        blog.apply();
        blog.write("articles/b.md", with_footer("b"));
        assert_eq!(blog.planned(), ["create articles/b.md"]);

        blog.remove("articles/b.md");
        blog.write("articles/a0.md", with_footer("b"));
        blog.byline("apply --yes").exits(1).says("too little else");

        // Two articles that are mostly alike may as well be two copies of one.
        blog.remove("articles/a0.md");
        blog.write("articles/b.md", with_footer("b"));
        if others == 2 {
            blog.byline("apply --yes").exits(1).says("run `byline forget 1`");
            blog.byline("forget 1").exits(0);
        }
        blog.apply().says("1 created");
        assert_eq!(blog.stored(1).title, "a0");
    }
}

/// A post whose footer is three times as long as its own text.
fn newsletter(title: &str, name: &str) -> String {
    format!("{}\n{}\n", post(title, true, name), ["x", "y", "z"].map(essay).join("\n\n"))
}

#[test]
fn a_footer_that_one_deleted_post_has_is_no_licence_to_replace_it() {
    for (path, title) in [("articles/week2.md", "Week 2"), ("articles/week1.md", "Week 1")] {
        let blog = unhurried();
        blog.write("articles/week1.md", newsletter("Week 1", "first"));
        blog.commit();
        blog.apply();
        blog.remove("articles/week1.md");
        if title == "Week 2" {
            blog.write(path, newsletter(title, "second"));
            blog.byline("apply --yes").exits(1).says("it has much of the text of article 1");
        }
        blog.byline("forget 1").exits(0);
        blog.write(path, newsletter(title, "second"));
        blog.apply().says("1 created");
        assert_live(&blog, &[("Week 1", "first"), (title, "second")]);
    }
}

#[test]
fn a_short_post_that_moves_up_is_neither_replaced_nor_made_twice() {
    let tip = "Coil the rope clockwise, give each turn half a twist, and hang it up where it can dry.";
    let blog = Blog::new();
    blog.write("articles/part-2.md", article("title: Part 2\npublished: true", tip));
    blog.apply();
    blog.write("articles/part-3.md", article("title: Part 3\npublished: true", tip));
    blog.write("articles/part-2.md", post("Part 2", false, "new"));
    blog.byline("apply --yes").exits(1).says("add `id: 1`").says("2 blocked");
    blog.replace("articles/part-3.md", "title:", "id: 1\ntitle:");
    blog.apply();
    assert_eq!(titles(&blog), ["Part 3", "Part 2"]);
}

#[test]
fn a_post_that_is_split_or_grows_past_recognition_waits_for_its_id() {
    let text = |names: &[&str]| Vec::from_iter(names.iter().map(|name| essay(name))).join("\n\n");
    let guide =
        |title: &str, names: &[&str]| article(&format!("title: {title}\npublished: true"), &text(names));
    let blog = Blog::new();
    blog.write("articles/guide.md", guide("Guide", &["a", "b", "c"]));
    blog.apply();
    blog.write("articles/guide.md", guide("Guide", &["a"]));
    blog.write("articles/more.md", guide("More", &["b", "c"]));
    blog.byline("apply --yes").exits(1).says("2 blocked");
    blog.replace("articles/guide.md", "title:", "id: 1\ntitle:");
    blog.apply();
    assert_live(&blog, &[("Guide", "a"), ("More", "b")]);

    blog.remove("articles/more.md");
    blog.write("articles/all.md", guide("All", &["b", "c", "d", "e", "f"]));
    blog.byline("apply --yes").exits(1).says("add `id: 2`");
    blog.replace("articles/all.md", "title:", "id: 2\ntitle:");
    blog.apply();
    assert_eq!(titles(&blog), ["Guide", "All"]);
}

#[test]
fn a_folder_neither_forgets_a_renamed_file_nor_vouches_for_a_stranger() {
    let blog = essays(&["a", "b", "c"], true);
    blog.git("mv articles/a.md articles/z.md");
    blog.replace("articles/z.md", "title: a", "title: z");
    blog.remove("articles/b.md");
    assert_eq!(blog.byline("forget articles --format json").json()["forgotten"].as_array().unwrap().len(), 1);
    blog.write("articles/c.md", post("Other", false, "other"));
    blog.byline("apply --yes --overwrite articles").exits(1).says("too little else");
    blog.git("restore articles/c.md");
    blog.apply();
    assert_live(&blog, &[("z", "a"), ("b", "b"), ("c", "c")]);
}

#[test]
fn an_old_checkout_of_a_post_that_was_rewritten_elsewhere_can_pull_it() {
    let blog = essays(&["a"], true);
    blog.git("switch -qc topic");
    for name in ["a", "other"] {
        blog.write("articles/a.md", post("Retitled", true, name));
        blog.commit();
        blog.apply();
    }
    blog.git("switch -q main");
    blog.byline("apply --yes").exits(3).says("byline pull");
    blog.byline("pull").exits(0);
    assert!(blog.read("articles/a.md").contains("The end of other."));
    blog.apply();
}

#[test]
fn a_file_that_cannot_be_read_keeps_its_article() {
    let blog = essays(&["a0"], true);
    blog.write("articles/copy.md", post("Copy", true, "a0"));
    blog.replace("articles/a0.md", "published: true", "published: perhaps");
    blog.byline("apply --yes").exits(1).says("articles/a0.md may be that article too");
    assert!(blog.writes().is_empty());
}

#[test]
fn a_unique_canonical_url_or_title_finds_the_article_even_among_drafts() {
    let blog = Blog::new();
    let by_url = blog.live(json!({ "title": "Old name", "canonical_url": "https://blog.example/a/" }));
    blog.live(json!({ "title": "New name" }));
    let by_title = blog.live(json!({ "title": "A → B" }));
    blog.write("articles/a.md", article("title: New name\ncanonical_url: https://blog.example/a", "Text."));
    blog.write("articles/b.md", article("title: A → B", "Text."));
    let plan = blog.byline("plan --format json").exits(3).json();
    assert_eq!([&plan["changes"][0]["id"], &plan["changes"][1]["id"]], [by_url, by_title]);
}

#[test]
fn whatever_is_ambiguous_is_an_error() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.write("articles/copy.md", blog.read(KNOTS).replace("Tie", "Untie"));
    for id in [11, 12] {
        blog.live(json!({ "id": id, "title": "Twins" }));
    }
    blog.write("articles/twins.md", article("title: Twins", "Which?"));
    for name in ["new-1", "new-2"] {
        blog.write(&format!("articles/{name}.md"), article("title: New", name));
    }
    assert_snapshot!(blog.byline("apply --yes").exits(1), @r#"
    exit 1
    error[duplicate-id]: articles/knots.md is article 1 too
     --> articles/copy.md:5:1
      |
    5 | id: 1
      | ^^^^^
      |
      = help: Remove one of the files. If one is a new article, take out its `id` instead.

    error[duplicate-id]: articles/copy.md is article 1 too
     --> articles/knots.md:5:1
      |
    5 | id: 1
      | ^^^^^
      |
      = help: Remove one of the files. If one is a new article, take out its `id` instead.

    error[identity]: articles/new-2.md is new too, and also has the title "New"
     --> articles/new-1.md:2:1
      |
    2 | title: New
      | ^^^^^^^^^^
      |
      = help: Change it in one of them, or add `byline: false` to the one that is not an article.

    error[identity]: articles/new-1.md is new too, and also has the title "New"
     --> articles/new-2.md:2:1
      |
    2 | title: New
      | ^^^^^^^^^^
      |
      = help: Change it in one of them, or add `byline: false` to the one that is not an article.

    error[identity]: it has the title of several articles: 11, 12
    --> articles/twins.md
     = help: Add the `id` of the right one to the front matter. If it is new, run `byline forget` on each.

    Plan: 5 blocked by errors.

    blocked    articles/copy.md (error)
    blocked    articles/knots.md (error)
    blocked    articles/new-1.md (error)
    blocked    articles/new-2.md (error)
    blocked    articles/twins.md (error)
    Nothing was written: 5 blocked.
    "#);
    assert!(blog.writes().is_empty());
}

#[test]
fn a_copy_of_a_file_without_an_id_neither_takes_its_article_nor_makes_another() {
    let blog = created();
    blog.write("articles/copy.md", blog.read(KNOTS));
    blog.byline("apply --yes").exits(1).says("articles/copy.md");
    assert_eq!(blog.writes().len(), 1);
}

#[test]
fn a_new_article_can_take_the_path_of_one_that_moved() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.apply();
    blog.write("articles/moved.md", article("title: Knots\nid: 1", "Tie it."));
    blog.write(KNOTS, article("title: More knots", "Tie another."));
    blog.apply().says("1 created");
    assert_eq!(blog.stored(1).title, "Knots");
}
