//! What was reviewed is what is written, and nothing is lost on the way.

use std::sync::{Arc, Mutex};

use byline::testing::sandbox::Editor;
use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, KNOTS, Output, STYLES, Style, article};

#[test]
fn any_edit_between_plan_and_apply_makes_the_plan_stale() {
    let edits: [fn(&mut Editor); 6] = [
        |editor| editor.body += "More.",
        |editor| editor.title += "!",
        |editor| editor.tags.push("boats".into()),
        |editor| editor.cover = Some("https://img.example/a.png".into()),
        |editor| editor.canonical_url = Some("https://blog.example/a".into()),
        |editor| editor.published = false,
    ];
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        for edit in edits {
            blog.byline("plan --out next.plan --overwrite articles/knots.md").exits(0);
            blog.edit_in_browser(id, edit);
            blog.byline("apply next.plan").exits(3).says("articles/knots.md has changed on DEV");
        }
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn a_stale_plan_is_refused_whole() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    blog.byline("plan --out next.plan").exits(0);
    blog.replace_in_browser(id, "Tie", "Untie");
    assert_snapshot!(blog.byline("apply next.plan").exits(3), @"
    exit 3
    --- stderr
    error: the plan is stale, so nothing was written:
        articles/knots.md has changed on DEV
    hint: Run `byline plan` to see what changed.
    ");
    assert!(blog.writes().is_empty());
}

#[test]
fn a_planned_create_is_stale_once_the_article_exists() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.byline("plan --out next.plan").exits(0);
    blog.live(json!({ "title": "Knots", "body_markdown": "By hand." }));
    blog.byline("apply next.plan").exits(3).says("has been created on DEV since");
    assert!(blog.writes().is_empty());
}

#[test]
fn a_saved_plan_sends_the_reviewed_text_once_whatever_readers_and_the_writer_do() {
    let (blog, id) = Blog::with_pending_edit(Style::FrontMatter);
    blog.byline("plan --out next.plan").exits(0);
    blog.replace(KNOTS, "well", "unreviewed");
    blog.site.add_readers(id, 40, 2);
    blog.byline("apply next.plan").exits(0);
    blog.byline("apply next.plan").exits(0).says("1 already done");
    assert!(blog.stored(id).body_markdown.ends_with("Tie it well.\n"));
    assert_eq!(blog.writes().len(), 1);
    assert!(blog.read(KNOTS).contains("unreviewed"));
    blog.apply();
}

#[test]
fn a_wrong_id_harms_nothing() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.site.add_account("other", "other-key");
    let foreign = blog.live(json!({ "title": "Theirs", "published": true, "author": "other" }));
    let unmanaged = blog.live(json!({ "title": "Mine", "body_markdown": "Precious." }));
    for (id, code, message) in [
        (unmanaged, 3, "drift"),
        (foreign, 1, "is not among the articles of writer"),
        (999, 1, "is not among the articles of writer"),
    ] {
        blog.write(KNOTS, article(&format!("title: knots\nid: {id}"), "Tie it."));
        blog.commit();
        blog.byline("apply --yes").exits(code).says(message);
    }
    assert!(blog.writes().is_empty());
}

#[test]
fn the_snapshot_is_in_a_commit_when_the_write_arrives() {
    let blog = Blog::new();
    let original = "Tie it.  \r\n\r\nNo final line break";
    let id = blog.live(json!({ "title": "Knots", "body_markdown": original }));
    blog.write(KNOTS, article(&format!("title: Knots\nid: {id}"), "Something else."));
    blog.git("add articles");

    let (found, checkout) = (Arc::new(Mutex::new(Vec::new())), blog.beside("blog"));
    let seen = found.clone();
    blog.site.intercept(move |request| {
        if request.is_write() {
            let paths = checkout.git("ls-tree -r --name-only HEAD snapshots");
            seen.lock().unwrap().extend(paths.lines().map(|path| checkout.git(&format!("show HEAD:{path}"))));
        }
        None
    });
    blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
    // The hook holds the scratch folder and the server, which holds the hook.
    blog.site.intercept(|_| None);
    assert!(found.lock().unwrap().iter().any(|text| text == original));
    blog.assert_settled();
}

#[test]
fn nothing_is_written_if_the_snapshot_cannot_be_committed() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.write(".git/refs/heads/main.lock", "");
    blog.byline("apply --yes").exits(1).says("nothing was written");
    assert!(blog.writes().is_empty());

    blog.remove(".git/refs/heads/main.lock");
    blog.apply();
    assert_eq!(blog.writes().len(), 1);
}

#[test]
fn staged_and_unstaged_work_is_untouched() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.write("README.md", "Staged.\n");
    blog.write("added.txt", "Staged.\n");
    blog.git("add README.md added.txt");
    blog.write("README.md", "Unstaged.\n");
    blog.write("untracked.txt", "Untracked.\n");
    let work = || ["status --porcelain", "diff", "diff --cached"].map(|args| blog.git(args));
    let (before, start) = (work(), blog.git("rev-parse HEAD"));

    blog.apply();
    assert_eq!(work(), before);
    let committed = blog.git(&format!("diff --name-only {start} HEAD"));
    assert!(!committed.is_empty() && committed.lines().all(|path| path.starts_with("snapshots/")));
    let fsck = Output::of(blog.program("git").args(["fsck", "--strict", "--no-dangling"])).exits(0);
    assert_eq!(fsck.stdout + &fsck.stderr, "");
}

#[test]
fn planning_and_an_unconfirmed_apply_change_nothing() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    let state = || ["for-each-ref", "status --porcelain --ignored"].map(|args| blog.git(args));
    let before = state();
    blog.byline("plan").exits(0);
    blog.byline("plan --detailed-exitcode").exits(2);
    blog.byline("apply").exits(1).says("--yes");
    assert_eq!(state(), before);
    assert!(blog.writes().is_empty());
}
