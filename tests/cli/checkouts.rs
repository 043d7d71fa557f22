//! A checkout must have seen the base: no checkout reverts newer text, and ordinary git raises no false alarm.

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;

use crate::{
    blog::{Blog, Style, article},
    trouble::*,
};

const PUSH: &str = "apply --yes --push";

#[track_caller]
fn assert_blocked(checkout: &Blog, apply: &str) {
    let writes = checkout.writes().len();
    checkout.byline(apply).exits(3);
    assert_eq!(checkout.writes().len(), writes);
}

#[track_caller]
fn assert_can_go_on(checkout: &Blog, apply: &str) {
    commit_text(checkout, &["a"], "Next.");
    checkout.byline(apply).exits(0);
    assert_eq!(live_texts(checkout)[0], "Next.");
    checkout.assert_settled();
}

fn publish(blog: &Blog, text: &str) {
    commit_text(blog, &["a"], text);
    blog.git("push -q origin HEAD");
    blog.byline(PUSH).exits(0);
}

#[test]
fn an_old_clone_cannot_revert_newer_text_until_it_has_pulled() {
    let blog = blog_of(&["a"]);
    let old = blog.clone_to("old", "");
    commit_text(&blog, &["a"], "Second.");
    blog.apply();

    old.byline("apply --yes").exits(0);
    old.replace(A, "First.", "First, edited.");
    assert_blocked(&old, "apply --yes");
    assert_eq!(live_texts(&blog), ["Second."]);

    old.git("restore articles");
    old.git("pull -q --ff-only");
    assert_can_go_on(&old, "apply --yes");
}

#[test]
fn a_rerun_job_cannot_revert_newer_text() {
    let blog = blog_of(&["a"]);
    let origin = origin_of(&blog);
    publish(&blog, "Second.");
    publish(&blog, "Third.");
    assert_snapshot!(job(&origin, "rerun", "main~1").byline(PUSH), @r#"
    exit 3
    ! drift articles/a.md (id 1, published)
        "a" was last written from text that this checkout has never had:
        body: +1 -1 words
          7 - Second.
          7 + Third.
        Update this checkout with git. Or `byline pull articles/a.md` merges, or `byline apply --overwrite articles/a.md` lets the file win.

    Plan: 1 blocked by drift.

    blocked    articles/a.md (drift)
    Nothing was written: 1 blocked.
    "#);
    assert_eq!(live_texts(&blog), ["Third."]);
}

#[test]
fn text_that_came_back_is_not_taken_as_seen_by_a_clone_from_in_between() {
    let blog = blog_of(&["a"]);
    let origin = origin_of(&blog);
    publish(&blog, "Second.");
    let old = origin.clone_to("old", "");
    publish(&blog, "Third.");
    publish(&blog, "First.");
    assert_blocked(&old, PUSH);
    assert_blocked(&job(&origin, "rerun", "main~2"), PUSH);
}

#[test]
fn text_that_came_back_from_an_unpushed_commit_is_not_taken_as_seen() {
    let blog = blog_of(&["a"]);
    let origin = origin_of(&blog);
    publish(&blog, "Second.");
    for text in ["Third.", "First."] {
        commit_text(&blog, &["a"], text);
        blog.byline(PUSH).exits(0);
    }
    assert_blocked(&job(&origin, "job", "main"), PUSH);
}

#[test]
fn another_branch_cannot_revert_newer_text_until_it_is_merged() {
    let blog = blog_of(&["a"]);
    blog.git("switch -qc topic");
    commit_text(&blog, &["a"], "Second.");
    blog.apply();
    blog.git("switch -q main");
    assert_blocked(&blog, "apply --yes");
    blog.git("merge -q topic");
    assert_can_go_on(&blog, "apply --yes");
}

#[test]
fn recovering_the_write_of_another_branch_does_not_make_it_seen() {
    let blog = blog_of(&["a"]);
    blog.git("switch -qc topic");
    commit_text(&blog, &["a"], "Second.");
    let site = blog.site.clone();
    blog.site.intercept(move |_| {
        site.requests().iter().any(|sent| sent.after.is_some()).then(Fault::server_error)
    });
    blog.byline("apply --yes").exits(4);
    blog.site.intercept(|_| None);

    blog.git("switch -q main");
    blog.byline("apply --yes").exits(3).says("Found out how 1 earlier write ended");
    assert_blocked(&blog.clone_to("clone", ""), "apply --yes");
}

#[test]
fn text_applied_uncommitted_is_seen_only_by_its_clone_until_it_is_committed() {
    for apply in ["apply --yes", PUSH] {
        let laptop = blog_of(&["a"]);
        let origin = origin_of(&laptop);
        for (from, to) in [("First.", "Second."), ("Second.", "Third.")] {
            laptop.replace(A, from, to);
            laptop.byline(apply).exits(0);
        }
        laptop.git("push -q origin main");
        assert_blocked(&job(&origin, "early", "main"), PUSH);

        laptop.commit();
        laptop.git("push -q origin main");
        assert_can_go_on(&job(&origin, "late", "main"), PUSH);
    }
}

#[test]
fn squashes_rebases_and_shallow_clones_cause_no_false_drift() {
    let squash = ["switch -q main", "merge -q --squash topic", "commit -qm Squash"];
    let rebase = ["rebase -q main", "switch -q main", "merge -q --ff-only topic"];
    for (steps, apply) in [(squash, "apply --yes"), (squash, PUSH), (rebase, "apply --yes"), (rebase, PUSH)] {
        let blog = blog_of(&["a"]);
        let origin = origin_of(&blog);
        blog.git("branch topic");
        blog.write("README.md", "Main has moved on.\n");
        blog.commit();
        blog.git("switch -q topic");
        commit_text(&blog, &["a"], "Second.");
        blog.byline(apply).exits(0);
        for step in steps {
            blog.git(step);
        }
        blog.assert_settled();

        commit_text(&blog, &["a"], "Third.");
        assert_eq!(blog.planned(), ["update articles/a.md"]);
        blog.git("push -q origin main");
        assert_can_go_on(&job(&origin, "job", "main"), PUSH);
    }
}

#[test]
fn ledgers_from_two_clones_merge_without_conflict() {
    let blog = blog_of(&["a", "b"]);
    let other = blog.clone_to("other", "");
    commit_text(&blog, &["a", "c"], "Second.");
    blog.apply();
    // Both record article a, under the same number.
    commit_text(&other, &["a", "b", "d"], "Second.");
    other.apply();

    other.git("pull -q --no-rebase --no-edit");
    other.assert_settled();
    assert_eq!(live_texts(&other), ["Second."; 4]);
    assert_can_go_on(&other, "apply --yes");
}

#[test]
fn records_survive_a_hard_reset_and_a_deleted_branch() {
    let reset = ["reset -q --hard main", "switch -q main"];
    let delete = ["switch -q main", "branch -qD topic"];
    for steps in [reset, delete] {
        let blog = Blog::new();
        commit_text(&blog, &["a"], "First.");
        blog.git("switch -qc topic");
        blog.apply();
        blog.replace(A, "First.", "Second.");
        blog.commit();
        blog.apply();
        for step in steps.into_iter().chain(["reflog expire --expire=now --all", "gc -q --prune=now"]) {
            blog.git(step);
        }
        assert!(!blog.dir.join("snapshots").exists());

        let snapshot = records(&blog, "refs/byline/ledger", ".before.txt").remove(0);
        assert!(blog.git(&format!("show refs/byline/ledger:{snapshot}")).contains("First."));
        blog.replace(A, "title: a", "title: Retitled");
        assert_eq!(blog.planned(), ["drift articles/a.md"]);
        blog.byline("apply --yes --overwrite articles/a.md").exits(0);
        assert_eq!(live_texts(&blog), ["First."]);
        blog.assert_settled();
    }
}

fn live_article() -> Blog {
    let blog = Blog::new();
    blog.live(Style::Rich.fields("a", "First."));
    blog
}

#[test]
fn an_import_that_was_edited_before_its_first_commit_can_be_applied_anywhere() {
    for in_clone in [true, false] {
        let blog = live_article();
        blog.byline("import").exits(0);
        blog.git("switch -qc topic");
        blog.replace(A, "First.", "Second.");
        blog.commit();
        if in_clone {
            blog.clone_to("clone", "").apply()
        } else {
            blog.apply()
        };
        assert_eq!(live_texts(&blog), ["Second."]);
    }
}

#[test]
fn a_later_import_does_not_vouch_for_the_file_of_an_earlier_one() {
    let blog = live_article();
    blog.write("README.md", "A blog.\n");
    blog.commit();
    let later = blog.clone_to("later", "");
    blog.byline("import").exits(0);
    blog.commit();
    blog.replace_in_browser(id_of(&blog, "a"), "First.", "Second.");
    later.byline("import").exits(0);

    blog.git(&format!("pull -q --no-rebase --no-edit {}", later.dir.display()));
    assert_blocked(&blog, "apply --yes");
}

#[test]
fn a_post_from_another_clone_is_to_be_pulled_with_git_and_not_imported() {
    let blog = Blog::new();
    let clone = blog.clone_to("clone", "");
    blog.write("articles/knots.md", article("title: Knots\npublished: true", "Tie it."));
    blog.apply().says("note: commit and push articles/knots.md, since other clones lack");
    blog.live(Style::Rich.fields("Sails", "Hoist them."));
    clone
        .byline("plan")
        .says("2 posts on DEV have no file here; byline made 1 from a file, so run `git pull` first");

    blog.replace("articles/knots.md", "Tie it.", "Tie it well.");
    blog.byline("plan --out ../next.plan").exits(0);
    blog.commit();
    assert!(!blog.byline("apply ../next.plan").exits(0).stdout.contains("commit and push"));
    blog.write("byline.toml", "footer = \"footer.md\"\n");
    blog.write("footer.md", "Follow me.\n");
    blog.apply().says("commit and push footer.md, since");
}
