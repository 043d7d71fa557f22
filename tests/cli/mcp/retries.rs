//! Lost answers, crashes and repeated calls: each change is written once.

use byline::testing::sandbox::Fault;
use serde_json::json;

use super::{agent::*, *};
use crate::{blog::STYLES, trouble::*};

fn new_draft() -> Value {
    json!({ "title": "masts", "body_markdown": "Tall.", "tags": ["rust"] })
}

#[test]
fn a_timeout_after_a_stored_write_is_looked_up() {
    for style in STYLES {
        let (blog, id) = published(style);
        let mut command = blog.command("mcp");
        command.env("BYLINE_TIMEOUT", "2");
        let agent = Agent::running(command);
        let confirmed = agent.previewed("update_article", &tighten(id));
        blog.site.queue_fault("PUT", Fault::HangAfter);
        agent.update(&confirmed).written();
        agent.update(&confirmed).repeated();
        assert_eq!(blog.writes().len(), 1);
        assert_in_step(&blog);
    }
}

#[test]
fn a_repeated_confirm_writes_once() {
    for style in STYLES {
        let (blog, id) = published(style);
        let agent = Agent::of(&blog);
        let twice = |tool: &str, arguments: Value| {
            let (confirmed, writes) = (agent.previewed(tool, &arguments), blog.writes().len());
            let rev = agent.call(tool, &confirmed).written().json["rev"].clone();
            assert_eq!(Agent::of(&blog).call(tool, &confirmed).repeated().json["rev"], rev);
            assert_eq!(blog.writes().len(), writes + 1);
            rev
        };
        twice("update_article", tighten(id));
        let rollback = twice("rollback_article", json!({ "article_id": id }));
        assert_holds(&blog, id, "Tie it.");
        twice("undo", json!({ "rev": rollback }));
        assert_holds(&blog, id, "Tie it well.");
        twice("create_article", with(&new_draft(), json!({ "published": true })));
        assert_in_step(&blog);
    }
}

#[test]
fn an_old_confirm_does_not_bring_back_what_was_undone() {
    let (blog, id) = published(Style::Rich);
    let agent = Agent::of(&blog);
    let confirmed = agent.previewed("update_article", &tighten(id));
    agent.confirm("undo", &json!({ "rev": agent.update(&confirmed).written().json["rev"] })).written();
    agent.update(&confirmed).withheld("stale");
    assert_holds(&blog, id, "Tie it.");
}

#[test]
fn a_repeated_change_to_a_draft_writes_once() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let agent = Agent::of(&blog);
        let twice = |tool: &str, arguments: Value| {
            let rev = agent.call(tool, &arguments).written().json["rev"].clone();
            agent.call(tool, &arguments).repeated();
            rev
        };
        twice("update_article", tighten(id));
        let rollback = twice("rollback_article", json!({ "article_id": id }));
        twice("undo", json!({ "rev": rollback }));
        assert_holds(&blog, id, "Tie it well.");
        assert_eq!(blog.writes().len(), 3);
        assert_in_step(&blog);
    }
}

#[test]
fn a_repeated_create_makes_no_duplicate() {
    let blog = Blog::new();
    let agent = Agent::of(&blog);
    blog.site.queue_fault("POST", Fault::DropAfter);
    let id = agent.call("create_article", &new_draft()).written().json["article_id"].as_u64().unwrap();
    agent.call("create_article", &new_draft()).repeated();
    let respelt = agent.call("create_article", &with(&new_draft(), json!({ "published": false })));
    assert_eq!(respelt.withheld("no_changes").json["article_id"], id);
    agent
        .call("create_article", &with(&new_draft(), json!({ "body_markdown": "Short." })))
        .fails("update_article");
    assert_in_step(&blog);

    blog.replace_in_browser(id, "masts", "spars");
    agent.call("create_article", &new_draft()).repeated();
    assert!(!blog.only_article().published);
}

/// Kills the server when its write arrives, and then repeats the call with a new server.
#[cfg(unix)]
fn retried_after_crash(blog: &Blog, tool: &str, arguments: &Value, is_stored: bool) {
    let (agent, site, writes) = (Agent::of(blog), blog.site.clone(), stored_writes(blog));
    let kill = format!("kill -KILL {}", agent.process);
    at_request(blog, 0, is_write, move |request| {
        if is_stored {
            site.handle(request.clone());
        }
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        Some(Fault::DropBefore)
    });
    assert!(agent.try_call(tool, arguments).is_err());

    let retry = Agent::of(blog).call(tool, arguments);
    _ = if is_stored { retry.repeated() } else { retry.written() };
    assert_eq!(stored_writes(blog), writes + 1);
    assert_every_intent_has_an_outcome(blog, "HEAD");
    assert_in_step(blog);
}

#[cfg(unix)]
fn every_tool_survives_a_crash(is_stored: bool) {
    for style in STYLES {
        let (blog, id) = published(style);
        let crash = |tool: &str, arguments: Value| {
            retried_after_crash(&blog, tool, &Agent::of(&blog).previewed(tool, &arguments), is_stored);
        };
        crash("update_article", tighten(id));
        crash("rollback_article", json!({ "article_id": id }));
        assert_holds(&blog, id, "Tie it.");
        let history = Agent::of(&blog).call("article_history", &json!({ "article_id": id }));
        crash("undo", json!({ "rev": history.json["revisions"][0]["rev"] }));
        assert_holds(&blog, id, "Tie it well.");

        let draft = draft_in(&blog, style, "oars");
        retried_after_crash(&blog, "update_article", &tighten(draft), is_stored);
        assert_holds(&blog, draft, "Tie it well.");
        retried_after_crash(&blog, "create_article", &new_draft(), is_stored);
    }
}

#[test]
#[cfg(unix)]
fn a_crash_after_the_write_is_recorded_by_the_retry() {
    every_tool_survives_a_crash(true);
}

#[test]
#[cfg(unix)]
fn a_crash_between_the_commit_and_the_write_is_finished_by_the_retry() {
    every_tool_survives_a_crash(false);
}

#[test]
fn concurrent_calls_take_turns_and_share_the_rate_budget() {
    let blog = Blog::new();
    let id = draft_in(&blog, Style::Rich, "knots");
    let agent = Agent::of(&blog);
    let calls = [
        json!({ "article_id": id, "edits": [{ "find": "Pull it", "replace": "Haul it" }] }),
        json!({ "article_id": id, "title": "hitches" }),
        tighten(id),
    ];
    for answer in agent.at_once("update_article", &calls) {
        answer.unwrap().written();
    }
    assert_holds(&blog, id, "Tie it well.\n\nHaul it.");
    assert_eq!(blog.stored(id).title, "hitches");

    for answer in agent.at_once("create_article", &[new_draft(), new_draft(), new_draft()]) {
        assert_eq!(answer.unwrap().json["applied"], true);
    }
    assert_eq!(blog.writes().len(), 4);
    assert_in_step(&blog);

    let paced =
        Blog::with_options(byline::testing::sandbox::Options { rate_limits: true, ..Default::default() });
    let mut command = paced.command("mcp");
    command.env_remove("BYLINE_SKIP_WAITS");
    for answer in Agent::running(command).at_once("list_articles", &vec![json!({}); 4]) {
        assert!(!answer.unwrap().is_error);
    }
    assert!(paced.site.requests().iter().all(|request| request.status == Some(200)));
}

#[test]
fn a_second_client_waits_for_the_first() {
    let (blog, id) = draft(Style::Rich);
    let (sending, has_the_lock) = std::sync::mpsc::channel();
    at_request(&blog, 0, is_write, move |_| {
        sending.send(()).unwrap();
        std::thread::sleep(std::time::Duration::from_secs(1));
        None
    });
    let mut patient = blog.command("mcp");
    patient.env_remove("BYLINE_SKIP_WAITS");
    let (first, second) = (Agent::of(&blog), Agent::running(patient));
    std::thread::scope(|scope| {
        scope.spawn(|| first.update(&tighten(id)).written());
        has_the_lock.recv().unwrap();
        second
            .update(&json!({ "article_id": id, "edits": [{ "find": "well", "replace": "twice" }] }))
            .written();
    });
    assert_holds(&blog, id, "Tie it twice.");
    assert_in_step(&blog);
}

#[test]
fn a_lock_that_is_taken_during_a_call_is_waited_for_but_not_for_ever() {
    let (blog, id) = published(Style::Rich);
    let agent = Agent::of(&blog);
    let confirmed = agent.previewed("update_article", &tighten(id));
    let lock = std::sync::Arc::new(std::fs::File::open(blog.dir.join(".git/byline/lock")).unwrap());
    let other = lock.clone();
    at_request(&blog, 0, |_| true, move |_| other.lock().map(|()| None).unwrap());
    agent.update(&confirmed).fails("another byline is still running");
    assert!(!agent.read(id).is_error && blog.writes().is_empty());
    lock.unlock().unwrap();
    agent.update(&confirmed).written();
    assert_in_step(&blog);
}
