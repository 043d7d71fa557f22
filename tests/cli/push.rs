//! `apply --push`: CI jobs that share their records through the ledger branch.
#![cfg(unix)]

use std::{
    sync::{Mutex, mpsc},
    thread,
};

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;

use crate::{
    blog::{Blog, Output},
    trouble::*,
};

const PUSH: &str = "apply --yes --push";
const LEDGER: &str = "byline-ledger";

/// A remote whose main holds "Second." for article a, and the clone that pushed it.
fn pending(blog: Blog) -> (Blog, Blog) {
    commit_text(&blog, &["a"], "Second.");
    (origin_of(&blog), blog)
}

fn create_and_update() -> [Blog; 2] {
    [Blog::new(), blog_of(&["a"])].map(|blog| pending(blog).0)
}

/// Runs `apply --push` in `first`, and in `second` from within `first`'s first write or read.
fn overtake(first: &Blog, second: Blog, at_write: bool, fault: Option<Fault>) -> (Output, Output) {
    let (sender, overtaken) = mpsc::channel();
    let counts = if at_write { is_write } else { |_: &_| true };
    at_request(first, 0, counts, move |_| {
        sender.send(second.byline(PUSH)).unwrap();
        fault.clone()
    });
    (first.byline(PUSH), overtaken.try_recv().unwrap())
}

#[track_caller]
fn assert_written_once(origin: &Blog) {
    assert_eq!((stored_writes(origin), live_texts(origin)), (1, vec!["Second.".to_owned()]));
    let next = job(origin, "next", "main");
    next.byline(PUSH).exits(0).says("Nothing to write.");
    assert_every_intent_has_an_outcome(origin, LEDGER);
    next.assert_settled();
}

#[test]
fn detached_shallow_jobs_record_on_the_ledger_branch_and_leave_main_alone() {
    let (origin, blog) = pending(Blog::new());
    script(&origin, "hooks/update", r#"test "$1" != refs/heads/main"#);
    let first = job(&origin, "first", "main");
    first.byline(PUSH).exits(0);
    assert_eq!(first.git("rev-parse HEAD"), origin.git("rev-parse main"));
    assert_eq!(first.git("status --porcelain"), "");

    blog.replace(A, "title: a", "title: Retitled");
    blog.commit();
    origin.git(&format!("fetch -q {} main:main", blog.dir.display()));
    let second = job(&origin, "second", "main");
    second.byline(PUSH).exits(0).says("1 updated");
    second.assert_settled();

    assert_eq!(origin.git("rev-parse main"), blog.git("rev-parse main"));
    assert_eq!(origin.git(&format!("ls-tree --name-only {LEDGER}")), "snapshots\n");
    let snapshot = records(&origin, LEDGER, ".before.txt").remove(0);
    assert!(origin.git(&format!("show {LEDGER}:{snapshot}")).contains("title: a\n"));
}

#[test]
fn without_a_pushed_snapshot_nothing_is_written() {
    let (origin, _) = pending(blog_of(&["a"]));
    script(&origin, "hooks/pre-receive", "exit 1");
    job(&origin, "job", "main").byline(PUSH).exits(1).says("nothing was written").says("hook declined");
    assert!(origin.writes().is_empty());
}

#[test]
fn an_outcome_that_cannot_be_pushed_fails_loudly_and_the_next_job_recovers_it() {
    for origin in create_and_update() {
        script(&origin, "hooks/pre-receive", "test ! -e closed");
        let closed = origin.dir.join("closed");
        let close = closed.clone();
        at_request(&origin, 0, is_write, move |_| std::fs::write(&close, "").map(|()| None).unwrap());
        job(&origin, "job", "main").byline(PUSH).exits(1).says("the outcomes were not stored");
        std::fs::remove_file(closed).unwrap();
        assert_written_once(&origin);
    }
}

#[test]
fn of_two_jobs_that_start_together_one_writes() {
    for origin in create_and_update() {
        // The other job announces its write between this one's fetch and its push, and is then throttled.
        let [one, two] = ["one", "two"].map(|name| job(&origin, name, "main"));
        origin.site.queue_fault("PUT", Fault::too_many_requests(3600));
        origin.site.queue_fault("POST", Fault::too_many_requests(3600));
        let (loser, winner) = overtake(&one, two, false, None);
        loser.exits(3).says("another job is writing articles/a.md");
        winner.exits(1).says("asks to wait");
        assert_eq!(origin.writes().len(), 1);

        job(&origin, "retry", "main").byline(PUSH).exits(0);
        assert_written_once(&origin);
    }
}

#[test]
fn a_stalled_job_stops_once_another_has_taken_over() {
    for origin in create_and_update() {
        let (slow, fast) = (job(&origin, "slow", "main"), job(&origin, "fast", "main"));
        let (slow, fast) = overtake(&slow, fast, true, Some(Fault::too_many_requests(30)));
        fast.exits(0);
        slow.exits(3).says("another job is writing articles/a.md");
        assert_written_once(&origin);
    }
}

#[test]
fn a_job_that_finds_an_open_intent_waits_for_its_write() {
    for origin in create_and_update() {
        let (first, second) = (job(&origin, "first", "main"), job(&origin, "second", "main"));
        // The first job's write stays on its way until the second has pushed an intent and looks again.
        let ((arrive, has_arrived), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
        let (finish, has_finished) = mpsc::channel::<()>();
        let (is_released, has_finished) = (Mutex::new(is_released), Mutex::new(has_finished));
        let remote = origin.beside("origin.git");
        origin.site.intercept(move |request| {
            if is_write(request) {
                if arrive.send(()).is_ok() {
                    _ = is_released.lock().unwrap().recv();
                }
            } else if remote.git(&format!("log --format=%s --branches={LEDGER}*")).matches("Start to").count()
                == 2
                && let Ok(has_finished) = has_finished.try_lock()
            {
                _ = release.send(());
                _ = has_finished.recv();
            }
            None
        });
        thread::scope(|scope| {
            scope.spawn(|| {
                let _finish = finish;
                first.byline(PUSH).exits(0);
            });
            has_arrived.recv().unwrap();
            drop(has_arrived);
            let output = second.byline(PUSH);
            origin.site.intercept(|_| None);
            output.exits(3).says("on DEV during the run");
        });
        assert_written_once(&origin);
    }
}

#[test]
fn jobs_for_different_articles_both_write() {
    let blog = blog_of(&["a", "b"]);
    commit_text(&blog, &["a", "b"], "Second.");
    let origin = origin_of(&blog);
    let (one, two) = (job(&origin, "one", "main"), job(&origin, "two", "main"));
    at_request(
        &origin,
        0,
        |_| true,
        move |_| {
            two.byline("apply --yes --push --only articles/b.md").exits(0);
            None
        },
    );
    one.byline("apply --yes --push --only articles/a.md").exits(0);
    assert_eq!((stored_writes(&origin), live_texts(&origin)), (2, vec!["Second.".to_owned(); 2]));
    one.assert_settled();
}

#[test]
fn push_needs_a_remote() {
    assert_snapshot!(Blog::new().byline(PUSH), @"
    exit 1
    --- stderr
    error: --push needs a remote
    hint: Add one with `git remote add origin URL`.
    ");
}

#[test]
fn a_push_that_landed_though_git_reported_an_error_is_not_taken_for_a_rivals() {
    for origin in create_and_update() {
        script(&origin, "hang-up", "git receive-pack \"$@\"; exit 1");
        let first = job(&origin, "first", "main");
        first.git(&format!("config remote.origin.receivepack {}/hang-up", origin.dir.display()));
        first.byline(PUSH).exits(0);
        assert_written_once(&origin);
    }
}
