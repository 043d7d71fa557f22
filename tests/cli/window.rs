//! Every write follows the read that checked its article by at most 3 seconds, on a clock that only waits move.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use byline::testing::{
    ApiKey, ApplyOptions, Clock, Connection, Credentials, Http, PlanOptions, Reader, Run, Session, State,
    Status, Watch, Workspace, ops,
    sandbox::{Fault, KEY, Logged, Options},
};
use insta::assert_snapshot;
use jiff::{SignedDuration, Timestamp};

use crate::{blog::Blog, trouble::*};

struct VirtualClock(Mutex<Timestamp>);

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap()
    }

    fn sleep(&self, duration: Duration) {
        *self.0.lock().unwrap() += duration;
    }
}

/// A rate-limited server that shares its clock with byline.
struct Timed {
    blog: Blog,
    clock: Arc<VirtualClock>,
}

impl Timed {
    /// `count` articles, each with an update pending.
    fn new(count: usize) -> Self {
        let clock = Arc::new(VirtualClock(Mutex::new(Timestamp::from_second(1_800_000_000).unwrap())));
        let shared = Arc::clone(&clock);
        let options =
            Options { rate_limits: true, clock: Some(Arc::new(move || shared.now())), ..Options::default() };
        let timed = Self { blog: Blog::with_options(options), clock };
        let names: Vec<_> = (0..count).map(|number| format!("n{number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        commit_text(&timed.blog, &names, "First.");
        assert_eq!(timed.apply().status(), Status::Done);
        commit_text(&timed.blog, &names, "Second.");
        timed.blog.site.clear_requests();
        timed
    }

    fn apply(&self) -> Run {
        self.apply_after(|| ()).unwrap()
    }

    /// `meanwhile` runs while the question is open.
    fn apply_after(&self, meanwhile: impl Fn()) -> byline::testing::Result<Run> {
        self.clock.sleep(Duration::from_secs(600));
        let (host, key) = (Credentials::host(|_| Some(self.blog.url())).unwrap(), ApiKey::new(KEY).unwrap());
        let transport = Box::new(Http::new(&host, &key, Http::DEFAULT_TIMEOUT).unwrap());
        let connection =
            Connection { host, key, transport, clock: self.clock.clone(), watch: Watch::default() };
        let session = Session::new(Workspace::discover(&self.blog.dir).unwrap(), Reader::new(connection));
        let options = ApplyOptions { allow_bulk: true, ..ApplyOptions::default() };
        let propose = |state: &mut State| state.propose_files(&PlanOptions::default());
        ops::apply(&session, options, propose, |_, _| {
            meanwhile();
            Ok(())
        })
    }

    /// Makes the write at `index` meet a 429, and gives `meanwhile` the id of its article.
    fn throttle(&self, index: usize, meanwhile: impl Fn(u64) + Send + Sync + 'static) {
        at_request(&self.blog, index, is_write, move |request| {
            meanwhile(request.target.rsplit('/').next().unwrap().parse().unwrap());
            Some(Fault::too_many_requests(30))
        });
    }

    /// Checks each write against the last answered read whose page held its article.
    fn assert_within_window(&self) {
        let mut articles = self.blog.site.articles();
        articles.sort_by_key(|live| std::cmp::Reverse((live.published_at, live.id)));
        let requests = self.blog.site.requests();
        for (index, write) in requests.iter().enumerate().filter(|(_, request)| request.method == "PUT") {
            let row =
                articles.iter().position(|live| write.target.ends_with(&format!("/{}", live.id))).unwrap();
            let read = requests[..index].iter().rfind(|read| lists(read, row)).unwrap();
            let gap = write.time.duration_since(read.time);
            assert!(gap <= SignedDuration::from_secs(3), "{} came {gap:#} after its check", write.target);
        }
    }
}

fn lists(read: &Logged, row: usize) -> bool {
    let query = read.target.strip_prefix("/api/articles/me/all?page=").filter(|_| read.status == Some(200));
    query.and_then(|query| query.split_once("&per_page=")).is_some_and(|(page, size)| {
        row / size.parse::<usize>().unwrap() + 1 == page.parse::<usize>().unwrap()
    })
}

#[test]
fn the_window_holds_deep_into_a_long_run_and_after_a_429() {
    let timed = Timed::new(70);
    timed.throttle(50, |_| {});
    assert_eq!(timed.apply().status(), Status::Done);
    assert_eq!((stored_writes(&timed.blog), timed.blog.writes().len()), (70, 71));
    timed.assert_within_window();
    assert!(timed.apply().writes.is_empty());
}

#[test]
fn an_edit_made_during_a_429_wait_is_kept() {
    let timed = Timed::new(3);
    let site = timed.blog.site.clone();
    timed.throttle(1, move |id| site.edit_in_browser(id, |editor| editor.body += "\nMine.\n").unwrap());
    assert_eq!(timed.apply().status(), Status::Drift);
    assert_eq!(live_texts(&timed.blog), ["Second.", "Mine.", "First."]);
}

#[test]
fn nothing_is_written_when_every_read_takes_longer_than_the_window() {
    let timed = Timed::new(1);
    let clock = Arc::clone(&timed.clock);
    timed.blog.site.intercept(move |_| {
        clock.sleep(Duration::from_secs(4));
        None
    });
    assert!(timed.apply().stopped.unwrap().message.contains("answers too slowly"));
    assert!(timed.blog.writes().is_empty());
}

#[test]
fn drift_found_midway_stops_the_run_and_says_what_was_written() {
    let blog = blog_of(&NAMES);
    commit_text(&blog, &NAMES, "Second.");
    let (site, id) = (blog.site.clone(), id_of(&blog, "b"));
    at_request(&blog, 1, is_write, move |_| {
        site.edit_in_browser(id, |editor| editor.body += "\nMine.\n").unwrap();
        Some(Fault::too_many_requests(5))
    });
    blog.byline("plan --out .git/saved.plan").exits(0);
    assert_snapshot!(blog.byline("apply .git/saved.plan"), @"
    exit 3
    updated    articles/a.md (rev [rev])
               [server]/writer/a-79b9
    not sent   articles/b.md
    not sent   articles/c.md
    Applied [run]: 1 updated, 2 not sent.
    --- stderr
    note: waiting 5 s for the server's rate limit
    error: articles/b.md changed on DEV during the run, which stopped there
    hint: Run `byline plan` to see what changed.
    ");
    assert_eq!(live_texts(&blog), ["Second.", "Mine.", "First."]);
    assert_every_intent_has_an_outcome(&blog, "HEAD");
    assert_eq!(blog.planned(), ["drift articles/b.md", "update articles/c.md"]);
}

#[test]
fn an_article_that_is_deleted_during_the_question_refuses_a_plan_with_a_create_whole() {
    let timed = Timed::new(2);
    commit_text(&timed.blog, &["new"], "First.");
    let refusal = timed.apply_after(|| {
        timed.blog.site.delete_in_browser(1);
        timed.clock.sleep(Duration::from_secs(30));
    });
    assert!(refusal.unwrap_err().message.contains("is no longer listed"));
    assert!(timed.blog.writes().is_empty());
}
