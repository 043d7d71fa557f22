//! Rate limits, redirects and paging.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use byline::testing::{
    ApiKey, ApplyOptions, Clock, Connection, Host, Http, PlanOptions, Reader, Session, SkippingClock, State,
    Status, Watch, Workspace, ops,
    sandbox::{Fault, KEY, Options},
};
use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, Output, Style, article};

#[test]
fn throttled_and_failed_reads_and_throttled_writes_are_retried() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    for fault in [Fault::too_many_requests(40), Fault::server_error(), Fault::DropBefore] {
        blog.site.queue_fault("GET", fault);
    }
    blog.site.queue_fault("PUT", Fault::too_many_requests(1));
    blog.site.queue_fault("POST", Fault::error(429, "Rate limit reached, try again in 30 seconds"));
    blog.apply();
    let statuses: Vec<_> = blog.writes().iter().filter_map(|write| write.status).collect();
    assert_eq!(statuses, [429, 200, 429, 201]);
}

#[test]
fn an_edit_made_while_waiting_out_a_429_stops_the_run() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    let site = blog.site.clone();
    blog.site.intercept(move |request| {
        request.is_write().then(|| {
            site.edit_in_browser(id, |editor| editor.body = "Typed meanwhile.".into()).unwrap();
            Fault::too_many_requests(30)
        })
    });
    blog.byline("apply --yes").exits(3).says("changed on DEV during the run");
    assert_eq!(blog.writes().len(), 1);
    assert_eq!(blog.stored(id).body_markdown, "Typed meanwhile.");
}

#[test]
fn a_redirect_is_not_followed() {
    let ((blog, _), elsewhere) =
        (Blog::with_pending_edit(Style::Rich), Blog::without_git(Options::default()));
    for (method, code) in [("GET", 1), ("PUT", 4)] {
        blog.site.queue_fault(method, Fault::redirect(&format!("{}/api/articles/me/all", elsewhere.url())));
        blog.byline("apply --yes").exits(code).says("redirect");
    }
    assert!(elsewhere.site.requests().is_empty());
    blog.apply();
}

#[test]
fn every_article_is_found_when_the_server_silently_caps_its_pages() {
    let blog = Blog::with_options(Options { page_cap: Some(3), ..Options::default() });
    for n in 0..8 {
        blog.live(json!({ "title": format!("Part {n}"), "body_markdown": "Old.", "published": n % 2 == 0 }));
        blog.write(&format!("articles/{n}.md"), article(&format!("title: Part {n}"), "Old."));
    }
    blog.apply().says("Took a snapshot of 8 unchanged articles");
    for n in 0..9 {
        blog.write(
            &format!("articles/{n}.md"),
            article(&format!("title: Part {n}\npublished: true"), "New."),
        );
    }
    blog.apply().says("1 created, 8 updated");
    assert!(
        blog.site
            .articles()
            .iter()
            .all(|stored| stored.published && stored.body_markdown.ends_with("New.\n"))
    );
}

#[test]
fn a_page_that_is_too_large_for_the_server_is_asked_for_in_smaller_ones() {
    let blog = Blog::new();
    for n in 0..120 {
        blog.live(json!({ "title": format!("Part {n}"), "body_markdown": "Old.", "published": true }));
    }
    blog.site.intercept(|request| {
        let size: usize = request.target.split_once("per_page=")?.1.parse().unwrap();
        (size > 100).then(|| Fault::html(503))
    });
    blog.byline("import").exits(0).says("120");
    blog.replace("articles/part-0.md", "Old.", "New.");
    blog.apply().says("1 updated");
}

#[test]
fn a_later_page_that_fails_leaves_no_article_out() {
    let blog = Blog::with_options(Options { page_cap: Some(300), ..Options::default() });
    for n in 0..450 {
        blog.live(json!({ "title": format!("Part {n}"), "body_markdown": "Old." }));
    }
    blog.site.intercept(|request| request.target.ends_with("page=2&per_page=1000").then(|| Fault::html(503)));
    assert_eq!(blog.byline("status --format json").json()["articles"].as_array().unwrap().len(), 450);
}

#[test]
fn a_row_without_a_title_spoils_nothing() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.site.remove_title(blog.live(json!({ "title": "Old", "body_markdown": "Old.", "published": true })));
    blog.apply().says("1 updated");
    blog.byline("status").exits(0);
    assert_snapshot!(blog.byline("import"), @"
    exit 0
    note: article 2 is left out until you give it a title on DEV
    Imported 0 articles. 1 had a file already.
    ");
    blog.assert_settled();
}

/// Client and server in this process, where they share a clock that skips the waits.
fn with_shared_clock(options: Options) -> (Blog, Session, Arc<SkippingClock>) {
    let clock = Arc::new(SkippingClock::default());
    let shared = clock.clone();
    let blog = Blog::with_options(Options { clock: Some(Arc::new(move || shared.now())), ..options });
    let (host, key): (Host, _) = (blog.url().parse().unwrap(), ApiKey::new(KEY).unwrap());
    let transport = Box::new(Http::new(&host, &key, Http::DEFAULT_TIMEOUT).unwrap());
    let connection = Connection { host, key, transport, clock: clock.clone(), watch: Watch::default() };
    let session = Session::new(Workspace::discover(&blog.dir).unwrap(), Reader::new(connection));
    (blog, session, clock)
}

#[test]
fn a_refusal_that_the_cdn_replays_is_waited_out() {
    let unsaid = Fault::respond(429, &[], "Retry later");
    for (fault, seconds) in [(unsaid, 60), (Fault::error(401, "unauthorized"), 30)] {
        let (blog, session, clock) = with_shared_clock(Options::default());
        let (until, was_refused) =
            (clock.now() + Duration::from_secs(seconds), Arc::new(AtomicBool::new(false)));
        let refuses = was_refused.clone();
        blog.site.intercept(move |request| {
            let is_cached = request.target.contains("?page=1&") && clock.now() < until;
            refuses.fetch_or(is_cached, Ordering::SeqCst);
            is_cached.then(|| fault.clone())
        });
        State::take(&session, None).unwrap();
        assert!(was_refused.load(Ordering::SeqCst));
    }
}

#[test]
fn a_wrong_key_is_reported_without_a_wait() {
    let blog = Blog::new();
    Output::of(blog.command("plan").env("DEVTO_API_KEY", "wrong")).exits(1).says("refused the API key");
    assert_eq!(blog.site.requests().len(), 2);
}

#[test]
fn a_long_run_stays_under_every_rate_limit() {
    const ARTICLES: usize = 40;
    let (blog, session, _) = with_shared_clock(Options { rate_limits: true, ..Options::default() });
    for (body, writes) in [("Created.", ARTICLES), ("Updated.", ARTICLES), ("Updated.", 0)] {
        for n in 0..ARTICLES {
            blog.write(
                &format!("articles/{n}.md"),
                article(&format!("title: Part {n}\npublished: true"), body),
            );
        }
        let options = ApplyOptions { allow_bulk: true, ..ApplyOptions::default() };
        let propose = |state: &mut State| state.propose_files(&PlanOptions::default());
        let run = ops::apply(&session, options, propose, |_, _| Ok(())).unwrap();
        assert_eq!(run.writes.len(), writes);
        assert_eq!(run.status(), Status::Done, "{run:?}");
    }
    assert_eq!(blog.writes().len(), 2 * ARTICLES);
    assert!(blog.site.requests().iter().all(|request| request.status != Some(429)));
}

#[test]
fn commands_in_a_row_share_one_rate_budget() {
    let blog = Blog::with_options(Options { rate_limits: true, ..Options::default() });
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    for command in ["plan", "plan", "plan", "apply --yes", "plan --detailed-exitcode"] {
        Output::of(blog.command(command).env_remove("BYLINE_SKIP_WAITS")).exits(0);
    }
    assert!(blog.site.requests().iter().all(|request| request.status != Some(429)));
}

#[test]
fn a_stopped_process_that_holds_the_rate_budget_holds_up_no_other() {
    let blog = Blog::new();
    let paced = |args| {
        Output::of(blog.command(args).env_remove("BYLINE_SKIP_WAITS").env("XDG_CACHE_HOME", &blog.dir))
    };
    paced("plan").exits(0);
    // Other systems have their own place for caches.
    if cfg!(target_os = "linux") {
        let path = std::fs::read_dir(blog.dir.join("byline")).unwrap().next().unwrap().unwrap().path();
        let file = std::fs::File::open(path).unwrap();
        file.lock().unwrap();
        blog.write("articles/tides.md", article("title: Tides", "Wait."));
        paced("apply --yes").exits(0).says("1 created");
        blog.assert_settled();
    }
}
