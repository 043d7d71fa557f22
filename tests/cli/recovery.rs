//! Kill it anywhere and run it again: no duplicate, no second write, no missing record.
#![cfg(unix)]

use std::{
    fs,
    sync::{Arc, OnceLock},
};

use byline::testing::sandbox::{Fault, Request};
use insta::assert_snapshot;
use serde_json::json;

use crate::{
    blog::{Blog, Output},
    trouble::*,
};

const SAME_PLAN: &str = "apply .git/saved.plan";
const NEW_PLAN: &str = "apply --yes";

/// A saved plan that creates `names`, with the text "Second.".
fn creates(names: &[&str]) -> Blog {
    planned(Blog::new(), names)
}

/// A saved plan that updates `names` to the text "Second.".
fn updates(names: &[&str]) -> Blog {
    planned(blog_of(names), names)
}

fn planned(blog: Blog, names: &[&str]) -> Blog {
    commit_text(&blog, names, "Second.");
    blog.byline("plan --out .git/saved.plan").exits(0);
    blog
}

/// Applies the saved plan, and calls `hook` with its process id at one of its requests.
fn apply_until(
    blog: &Blog,
    index: usize,
    counts: fn(&Request) -> bool,
    hook: impl Fn(&Request, u32) -> Option<Fault> + Send + Sync + 'static,
) -> Output {
    let process = Arc::new(OnceLock::new());
    let known = Arc::clone(&process);
    at_request(blog, index, counts, move |request| hook(request, *known.wait()));
    let output = run_while(&mut blog.command(SAME_PLAN), |id| process.set(id).unwrap());
    blog.site.intercept(|_| None);
    output
}

fn kill_at(blog: &Blog, index: usize, counts: fn(&Request) -> bool, is_stored: bool) -> Output {
    let site = blog.site.clone();
    apply_until(blog, index, counts, move |request, process| {
        if is_stored {
            site.handle(request.clone());
        }
        signal("KILL", process);
        Some(Fault::DropBefore)
    })
}

/// The next plan holds what is left, and `finish` writes just that.
#[track_caller]
fn assert_recovers(blog: &Blog, articles: usize, finish: &str) {
    let left = blog.planned();
    assert_eq!(left.len(), articles - stored_writes(blog), "{left:?}");
    assert!(left.iter().all(|change| !change.starts_with("drift")), "{left:?}");

    blog.byline(finish).exits(0);
    assert_eq!(live_texts(blog), vec!["Second."; articles]);
    assert_eq!(stored_writes(blog), articles);
    assert_every_intent_has_an_outcome(blog, "HEAD");
    assert_eq!(blog.git("status --porcelain"), "");
    blog.assert_settled();
}

fn survives_a_kill_at_every_request(stage: fn(&[&str]) -> Blog, finish: &str) {
    let kills = (0..).map_while(|index| {
        let blog = stage(&NAMES);
        let was_killed = kill_at(&blog, index, |_| true, false).code.is_none();
        was_killed.then(|| assert_recovers(&blog, 3, finish))
    });
    assert!(kills.count() >= 5, "a read, three writes and a read back");

    for index in 0..3 {
        let blog = stage(&NAMES);
        assert_eq!(kill_at(&blog, index, is_write, true).code, None);
        assert_eq!(stored_writes(&blog), index + 1);
        assert_recovers(&blog, 3, finish);
    }
}

#[test]
fn killed_creates_are_finished_by_the_same_plan() {
    survives_a_kill_at_every_request(creates, SAME_PLAN);
}

#[test]
fn killed_creates_are_finished_by_a_new_plan() {
    survives_a_kill_at_every_request(creates, NEW_PLAN);
}

#[test]
fn killed_updates_are_finished_by_the_same_plan() {
    survives_a_kill_at_every_request(updates, SAME_PLAN);
}

#[test]
fn killed_updates_are_finished_by_a_new_plan() {
    survives_a_kill_at_every_request(updates, NEW_PLAN);
}

#[test]
fn a_stray_lock_loses_no_record() {
    for lock in ["index.lock", "refs/heads/main.lock"] {
        let blog = updates(&["a"]);
        let lock = blog.dir.join(".git").join(lock);
        fs::write(&lock, "").unwrap();
        blog.byline(SAME_PLAN).exits(1).says(".lock");
        assert!(blog.writes().is_empty());
        assert_eq!(blog.git("--no-optional-locks status --porcelain"), "");
        fs::remove_file(&lock).unwrap();

        let stray = lock.clone();
        at_request(&blog, 0, is_write, move |_| fs::write(&stray, "").map(|()| None).unwrap());
        blog.byline(SAME_PLAN).exits(1).says("the outcomes were not stored");
        assert_every_intent_has_an_outcome(&blog, "refs/byline/ledger");
        fs::remove_file(&lock).unwrap();
        assert_recovers(&blog, 1, NEW_PLAN);
    }
}

#[test]
fn ctrl_c_finishes_the_write_in_hand_and_records_the_rest_as_not_sent() {
    let blog = updates(&NAMES);
    let output = apply_until(&blog, 0, is_write, |_, process| {
        signal("INT", process);
        None
    });
    assert_snapshot!(output, @"
    exit 1
    updated    articles/a.md (rev [rev])
               [server]/writer/a-79b9
    not sent   articles/b.md
    not sent   articles/c.md
    Applied [run]: 1 updated, 2 not sent.
    --- stderr
    error: interrupted
    hint: Run the command again to finish.
    ");
    assert_every_intent_has_an_outcome(&blog, "HEAD");
    assert_recovers(&blog, 3, SAME_PLAN);
}

#[test]
fn a_write_without_a_usable_answer_is_looked_up_and_never_repeated() {
    let faults = [
        (Fault::DropAfter, 0),
        (Fault::HangAfter, 0),
        (Fault::ErrorAfter(502), 0),
        (Fault::DropBefore, 4),
        (Fault::server_error(), 4),
    ];
    for (fault, code) in faults {
        for (blog, method) in [(creates(&["a"]), "POST"), (updates(&["a"]), "PUT")] {
            blog.site.queue_fault(method, fault.clone());
            let timeout = if matches!(fault, Fault::HangAfter) { "1" } else { "60" };
            Output::of(blog.command(SAME_PLAN).env("BYLINE_TIMEOUT", timeout)).exits(code);
            assert_eq!(blog.writes().len(), 1, "{method} {fault:?}");
            assert_recovers(&blog, 1, SAME_PLAN);
        }
    }
}

#[test]
fn a_server_that_goes_down_after_a_write_leaves_it_to_the_next_run() {
    let blog = updates(&["a"]);
    let site = blog.site.clone();
    blog.site.intercept(move |_| {
        site.requests().iter().any(|sent| sent.after.is_some()).then(|| Fault::html(503))
    });
    assert_snapshot!(blog.byline(SAME_PLAN), @"
    exit 4
    unverified articles/a.md
               it was sent, but could not be read back: [server] answered HTTP 503
               Run `byline plan` to see where it stands.
    Applied [run]: 1 not verified.
    ");
    blog.site.intercept(|_| None);
    assert_snapshot!(blog.byline("plan"), @"
    exit 0
    note: articles/a.md: a write that was cut off did reach DEV

    No changes: 1 article up to date.
    ");
    assert_recovers(&blog, 1, NEW_PLAN);
}

#[test]
fn a_write_that_lands_after_it_was_given_up_is_recognised() {
    for blog in [creates(&["a"]), updates(&["a"])] {
        let delayed = Arc::new(OnceLock::new());
        let held = Arc::clone(&delayed);
        at_request(&blog, 0, is_write, move |request| {
            held.get_or_init(|| request.clone());
            Some(Fault::html(504))
        });
        blog.byline(SAME_PLAN).exits(4);
        blog.site.handle(delayed.wait().clone());
        assert_recovers(&blog, 1, SAME_PLAN);
    }
}

#[test]
fn a_lost_create_is_found_after_its_file_was_retitled() {
    let blog = creates(&["a"]);
    kill_at(&blog, 0, is_write, true);
    blog.replace(A, "title: a", "title: A better title");
    assert_eq!(blog.planned(), ["update articles/a.md"]);
    blog.apply();
    assert_eq!(blog.site.articles().iter().map(|live| &live.title).collect::<Vec<_>>(), ["A better title"]);
}

#[test]
fn a_create_that_never_arrived_does_not_claim_a_later_article_with_its_title() {
    let blog = creates(&["a"]);
    kill_at(&blog, 0, is_write, false);
    blog.apply();
    let id = id_of(&blog, "a");
    let sequel = blog.live(json!({ "title": "a", "body_markdown": "Notes for a sequel." }));
    blog.replace(A, "Second.", "Third.");
    blog.apply();
    assert!(blog.stored(id).body_markdown.contains("Third."));
    assert_eq!(blog.stored(sequel).body_markdown, "Notes for a sequel.");
}

#[test]
fn a_refused_create_that_left_an_article_is_not_created_again() {
    let blog = Blog::new();
    blog.write(A, crate::blog::article("title: a", "A draft."));
    blog.site.queue_fault("POST", Fault::ErrorAfter(422));
    assert_snapshot!(blog.byline(NEW_PLAN), @r#"
    exit 1
    + create articles/a.md (draft)
        title: "a"
        body: 2 words
        Cannot be undone: the API cannot delete an article; only the website can.

    Plan: 1 to create.

    refused    articles/a.md (rev [rev])
               [server]/writer/a-79b9-temp-slug-3904242/edit
               DEV refused it: Something went wrong
               DEV made article 1 all the same; the next apply carries on with it
    Applied [run]: 1 refused.
    note: commit and push articles/a.md, since other clones lack the text that was sent
    "#);
    blog.replace(A, "title: a", "title: Corrected");
    blog.apply();
    assert_eq!(blog.site.articles().iter().map(|live| &live.title).collect::<Vec<_>>(), ["Corrected"]);
}

#[test]
fn a_finished_plan_writes_nothing_again_even_once_the_article_is_put_back() {
    let blog = updates(&["a"]);
    blog.byline(SAME_PLAN).exits(0);
    assert_snapshot!(blog.byline(SAME_PLAN), @"
    exit 0
    done       articles/a.md (rev [rev])
               [server]/writer/a-79b9
    Nothing was written: 1 already done.
    ");
    assert_eq!(blog.writes().len(), 1);

    commit_text(&blog, &["a"], "First.");
    blog.apply();
    blog.byline(SAME_PLAN).exits(0).says("already done");
    assert_eq!((blog.writes().len(), live_texts(&blog)), (2, vec!["First.".to_owned()]));
    blog.assert_settled();
}

#[test]
fn a_finished_create_is_not_repeated_once_the_article_is_deleted() {
    let blog = creates(&["a"]);
    blog.byline(SAME_PLAN).exits(0);
    blog.site.delete_in_browser(id_of(&blog, "a"));
    blog.byline(SAME_PLAN).exits(0).says("already done");
    assert_eq!(blog.writes().len(), 1);
}
