//! What a plan makes of the file, the live article and their base.

use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, KNOTS, STYLES, Style, article};

#[test]
fn the_same_edit_on_both_sides_is_recorded_and_not_written() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        blog.replace_in_browser(id, "Tie it.", "Tie it well.");
        blog.apply().says("Took a snapshot of 1 ");
        assert!(blog.writes().is_empty());

        blog.replace(KNOTS, "well", "tight");
        assert_eq!(blog.planned(), ["update articles/knots.md"]);
    }
}

#[test]
fn a_browser_edit_warns_until_the_file_changes_too_and_is_never_overwritten() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace_in_browser(id, "Tie it.", "Tie it twice.");
        assert_eq!(blog.planned(), ["drift articles/knots.md"]);
        blog.byline("plan --detailed-exitcode").exits(3);
        blog.byline("apply --yes").exits(0);

        blog.replace(KNOTS, "rust", "rope");
        blog.byline("plan --out next.plan").exits(3);
        blog.byline("apply next.plan").exits(3);
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn without_a_base_a_committed_version_serves_as_one() {
    let blog = Blog::new();
    let id = blog.live(json!({ "title": "Knots", "body_markdown": "First." }));
    for body in ["First.", "Second.", "Third."] {
        blog.write(KNOTS, article(&format!("title: Knots\nid: {id}"), body));
        blog.commit();
    }
    blog.replace_in_browser(id, "First.", "Never committed.");
    assert_snapshot!(blog.byline("apply --yes").exits(3), @r#"
    exit 3
    ! drift articles/knots.md (id 1, draft)
        "Knots" differs on DEV, and no record says which side is newer:
        body: +2 -1 words
          6 - Third.
          6 + Never committed.
        Check that this is the right article. Then `byline pull articles/knots.md` merges, or `byline apply --overwrite articles/knots.md` lets the file win.

    Plan: 1 blocked by drift.

    blocked    articles/knots.md (drift)
    Nothing was written: 1 blocked.
    "#);

    blog.replace_in_browser(id, "Never committed.", "Second.");
    blog.apply();
    assert_eq!(blog.stored(id).body_markdown, "Third.\n");
}

#[test]
fn an_article_deleted_on_the_server_is_not_created_again_until_forgotten() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.apply();
    blog.site.delete_in_browser(blog.only_article().id);
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    assert_snapshot!(blog.byline("apply --yes").exits(1), @"
    exit 1
    error[identity]: DEV no longer lists article 1: it was deleted, or moved to another subforem
    --> articles/knots.md
     = help: Look for it at [server]/dashboard. If it is there, it was moved: edit it on DEV, or move it back in DEV's editor. If it is gone, delete the file, or run `byline forget articles/knots.md` to create it again.

    Plan: 1 blocked by errors.

    blocked    articles/knots.md (error)
    Nothing was written: 1 blocked.
    ");
    assert_eq!(blog.writes().len(), 1);

    blog.byline("forget articles/knots.md").exits(0);
    blog.apply();
    assert!(!blog.only_article().published);
}

#[test]
fn a_post_in_another_subforem_fails_only_a_plan_that_would_write_it() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.site.move_to_other_subforem(id, true);
    blog.write("articles/tides.md", article("title: Tides\npublished: true", "See [knots](knots.md)."));
    blog.apply();
    assert!(blog.stored(id + 1).body_markdown.contains(&blog.stored(id).url));
    assert_snapshot!(blog.byline("plan"), @"
    exit 0
    warning[identity]: DEV no longer lists article 1: it was deleted, or moved to another subforem
     --> articles/knots.md:5:1
      |
    5 | id: 1
      | ^^^^^
      |
      = help: Open [server]/writer/knots-79b9. If it is there, it was moved: edit it on DEV, or move it back in DEV's editor. If it is gone, delete the file, or remove the `id` and run `byline forget articles/knots.md` to create it again.

    note: articles/tides.md: DEV added the tags programming; they are kept

    No changes: 1 article up to date.
    ");
    blog.byline("pull").exits(0).says("another subforem");
    blog.byline("status knots").exits(0).says("error");

    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    blog.byline("apply --yes").exits(1).says("another subforem");
    assert_eq!(blog.writes().len(), 1);
    blog.site.move_to_other_subforem(id, false);
    blog.apply();
    assert_eq!(blog.stored(id).body_markdown, "Tie it well.\n");
}

#[test]
fn a_path_an_id_or_an_address_selects_one_article() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    for name in [KNOTS.to_owned(), id.to_string(), blog.stored(id).url] {
        let plan = blog.byline(&format!("plan {name} --format json")).exits(0).json();
        assert_eq!((&plan["changes"][0]["id"], plan["changes"].get(1)), (&json!(id), None), "{name}");
    }
    blog.byline("plan articles/knot.md").exits(1);
    blog.byline("apply --yes --only articles/knots.md").exits(0);
    assert_eq!(blog.planned(), ["create articles/tides.md"]);
    blog.apply();
}

#[test]
fn creating_publishing_or_unpublishing_more_than_ten_needs_consent() {
    let blog = Blog::new();
    let write = |count: usize, published: bool, body: &str| {
        for n in 0..count {
            let fields = format!("title: Part {n}\ntags: rope\npublished: {published}");
            blog.write(&format!("articles/{n}.md"), article(&fields, body));
        }
    };
    write(10, false, "Text.");
    blog.byline("plan").exits(0);
    for published in [false, true, false] {
        blog.site.clear_requests();
        write(11, published, "Text.");
        blog.byline("plan --out next.plan").exits(1).says("--allow-bulk");
        blog.byline("apply --yes").exits(1).says("--allow-bulk");
        assert!(blog.writes().is_empty() && !blog.dir.join("next.plan").exists());
        blog.byline("apply --yes --allow-bulk").exits(0);
        blog.assert_settled();
    }
    write(11, false, "Edits are not counted.");
    blog.byline("plan").exits(0);
}

#[test]
fn conflict_markers_are_not_reported_as_drift() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.replace(KNOTS, "Tie it well.", "<<<<<<< HEAD\nTie it well.\n=======\nTie it fast.\n>>>>>>> topic");
    blog.commit();
    blog.byline("apply --yes")
        .exits(3)
        .says("Plan: 1 blocked by conflict markers.")
        .says("knots.md (conflict markers)");
}

#[test]
fn a_create_beside_a_forgotten_article_of_the_same_title_says_so() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.apply();
    blog.byline("forget knots").exits(0);
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    blog.byline("plan").exits(0).says("1 to create").says("a second article like the forgotten 1");
}
