//! No article is made twice, whichever records a checkout has.

use std::sync::{Arc, OnceLock};

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;
use serde_json::json;

use crate::{
    blog::{Blog, KNOTS, Style, article},
    essays::*,
    trouble::*,
};

fn committed(published: bool) -> Blog {
    let blog = Blog::new();
    blog.write(A, post("a", published, "a"));
    blog.commit();
    blog
}

#[test]
fn a_clone_without_the_records_retitles_the_article() {
    let blog = committed(true);
    let clone = blog.clone_to("clone", "");
    blog.apply();
    clone.replace(A, "title: a", "title: Retitled");
    clone.apply().says("1 updated");
    assert_live(&blog, &[("Retitled", "a")]);
}

#[test]
fn a_clone_without_the_records_is_stopped_by_the_token_where_no_text_is_left_to_go_by() {
    for is_new in [true, false] {
        let blog = Blog::new();
        let clone = blog.clone_to("clone", "");
        blog.write(KNOTS, article("title: Knots", "Tie it."));
        blog.apply();
        clone.write(KNOTS, article("title: Hitches", "All new."));
        insta::allow_duplicates! { assert_snapshot!(clone.byline("apply --yes"), @"
        exit 1
        error[identity]: it has the original path of article 1, but too little else to replace it
        --> articles/knots.md
         = help: If it is that article, add `id: 1` to it. If it is new, run `byline forget 1`.

        Plan: 1 blocked by errors.

        blocked    articles/knots.md (error)
        Nothing was written: 1 blocked.
        "); }
        if is_new {
            clone.byline("forget 1").exits(0).says("Forgot article 1.");
            clone.byline("forget 1").exits(1).says("has no record of it");
        } else {
            clone.replace(KNOTS, "title:", "id: 1\ntitle:");
            clone.byline("apply --yes").exits(3);
            clone.byline("apply --yes --overwrite articles/knots.md").exits(0);
        }
        let plan = clone.apply();
        assert_eq!(titles(&blog), if is_new { &["Knots", "Hitches"][..] } else { &["Hitches"] });
        assert!(!plan.stdout.contains("twice"), "{plan}");
    }
}

#[test]
fn a_draft_from_a_laptop_is_not_created_again_after_a_reviewer_has_retitled_it() {
    let laptop = Blog::new();
    let origin = origin_of(&laptop);
    let reviewer = origin.clone_to("reviewer", "");
    laptop.write(A, post("a", false, "a"));
    laptop.apply();
    reviewer.write(A, post("Retitled", true, "a"));
    reviewer.commit();
    reviewer.git("push -q origin main");

    let job = job(&origin, "job", "main");
    job.byline("apply --yes --push").exits(3).says("--overwrite articles/a.md");
    job.byline("apply --yes --push --overwrite articles/a.md").exits(0);
    job.assert_settled();
    assert_live(&laptop, &[("Retitled", "a")]);
}

#[test]
fn a_file_that_was_retitled_before_init_finds_its_article() {
    let blog = committed(true);
    blog.live(Style::Rich.fields("a", &essay("a")));
    blog.replace(A, "title: a", "title: Retitled");
    blog.byline("init").exits(0).says("would update article 1: title");
    blog.apply();
    assert_live(&blog, &[("Retitled", "a")]);
}

#[test]
fn a_project_that_moves_into_a_subfolder_finds_its_articles_without_its_ledger_branch() {
    let blog = committed(true);
    origin_of(&blog);
    blog.byline("apply --yes --push").exits(0);
    let project = blog.beside("blog/site");
    blog.git("mv articles site/articles");
    blog.commit();
    project.replace(A, "title: a", "title: Retitled");
    project.byline("apply --yes --push").exits(0).says("1 updated");
    project.assert_settled();
    assert_live(&blog, &[("Retitled", "a")]);
}

#[test]
fn an_old_plan_does_not_create_what_was_renamed_and_created_since() {
    let blog = committed(true);
    blog.byline("plan --out .git/old.plan").exits(0);
    blog.remove(A);
    blog.write("articles/moved.md", post("Retitled", true, "a"));
    blog.apply();
    blog.byline("apply .git/old.plan").exits(3).says("articles/a.md has been created on DEV since");
    assert_live(&blog, &[("Retitled", "a")]);
}

#[test]
fn one_plan_may_create_a_post_and_its_copy() {
    let blog = committed(false);
    blog.write("articles/b.md", post("b", false, "a"));
    blog.apply().says("2 created");
}

#[test]
fn a_forgotten_file_that_is_still_there_finds_its_article_again() {
    let blog = essays(&["a"], true);
    blog.byline("forget articles/a.md").exits(0);
    blog.apply().says("Took a snapshot of 1 ");
    assert_live(&blog, &[("a", "a")]);
}

#[test]
fn a_refused_create_does_not_claim_a_post_that_was_then_written_in_the_browser() {
    let blog = committed(false);
    blog.site.queue_fault("POST", Fault::error(422, "No"));
    blog.byline("apply --yes").exits(1);
    let id = blog.live(json!({ "title": "a", "body_markdown": "Typed in the browser." }));
    blog.byline("apply --yes").exits(3).says("no record says which side is newer");
    assert_eq!(blog.byline("history --format json").json()["revisions"][0]["outcome"], "not_written");
    assert_eq!(blog.stored(id).body_markdown, "Typed in the browser.");
}

#[test]
fn a_lost_create_is_found_by_its_token_whatever_became_of_its_text() {
    let blog = committed(false);
    let site = blog.site.clone();
    blog.site.intercept(move |_| (!site.articles().is_empty()).then(Fault::server_error));
    blog.byline("apply --yes").exits(4);
    blog.site.intercept(|_| None);
    blog.replace_in_browser(1, &essay("a"), &essay("b"));
    blog.replace_in_browser(1, "title: a", "title: b");
    blog.byline("apply --yes").exits(0).says("a write that was cut off did reach DEV");
    assert_eq!(blog.byline("history --format json").json()["revisions"][0]["outcome"], "unverified");
    blog.byline("pull").exits(0);
    blog.apply();
    assert_live(&blog, &[("b", "b")]);
}

#[test]
fn a_create_that_lands_after_it_was_repeated_is_reported() {
    let (blog, delayed) = (committed(false), Arc::new(OnceLock::new()));
    let held = Arc::clone(&delayed);
    at_request(&blog, 0, is_write, move |request| {
        held.get_or_init(|| request.clone());
        Some(Fault::html(504))
    });
    blog.byline("apply --yes").exits(4);
    blog.replace(A, "title: a", "title: Retitled");
    blog.apply();
    blog.site.handle(delayed.wait().clone());
    assert_snapshot!(blog.byline("plan"), @"
    exit 0
    warning[duplicate-article]: DEV has this article twice, as 1 and as 2
    --> articles/a.md
     = help: Delete article 2 on the website, or keep both with `byline forget 2`.

    note: articles/a.md: a write that was cut off did reach DEV

    No changes: 1 article up to date.
    ");

    blog.replace(A, "The end", "The very end");
    blog.apply().says("as 1 and as 2");
    assert!(blog.stored(1).body_markdown.contains("The very end"));
    blog.site.delete_in_browser(2);
    blog.replace(A, "very end", "last end");
    assert!(!blog.apply().stdout.contains("twice"));
}
