//! Rate limits, redirects and paging.

use std::sync::Arc;

use byline::testing::{
    ApiKey, ApplyOptions, Clock, Connection, Host, Http, PlanOptions, Reader, Session, SkippingClock, State,
    Status, Watch, Workspace, ops,
    sandbox::{Fault, KEY, Options},
};
use serde_json::json;

use crate::blog::{Blog, Style, article};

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

/// In this process, so that client and server can share a clock that skips the waits.
#[test]
fn a_long_run_stays_under_every_rate_limit() {
    const ARTICLES: usize = 40;
    let clock = Arc::new(SkippingClock::default());
    let shared = clock.clone();
    let options =
        Options { rate_limits: true, clock: Some(Arc::new(move || shared.now())), ..Options::default() };
    let blog = Blog::with_options(options);
    let (host, key): (Host, _) = (blog.url().parse().unwrap(), ApiKey::new(KEY).unwrap());
    let transport = Box::new(Http::new(&host, &key, Http::DEFAULT_TIMEOUT).unwrap());
    let reader = Reader::new(Connection { host, key, transport, clock, watch: Watch::default() });
    let session = Session::new(Workspace::discover(&blog.dir).unwrap(), reader);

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
