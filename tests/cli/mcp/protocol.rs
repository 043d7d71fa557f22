//! The server as a host sees it: its tools, its questions to the person, and its end.

use std::{fmt::Write, sync::mpsc};

use byline::testing::sandbox::{Fault, KEY};
use insta::assert_snapshot;
use rmcp::model::ElicitationAction::{Accept, Cancel, Decline};
use serde_json::json;

use super::{agent::*, *};
use crate::blog::STYLES;

#[test]
fn the_tools_carry_schemas_and_annotations() {
    let names = |schema: &Value| {
        let is_required =
            |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        assert_eq!(schema["type"], "object");
        let names = schema["properties"].as_object().unwrap().keys();
        let mut names: Vec<_> =
            names.map(|name| format!("{name}{}", if is_required(name) { "" } else { "?" })).collect();
        names.sort();
        names.join(" ")
    };
    let mut list = String::new();
    for tool in Agent::of(&Blog::new()).tools.iter().map(|tool| json!(tool)) {
        let hints = ["readOnly", "destructive", "idempotent", "openWorld"];
        let hints: Vec<_> =
            hints.into_iter().filter(|hint| tool["annotations"][format!("{hint}Hint")] != false).collect();
        let (input, output) = (names(&tool["inputSchema"]), names(&tool["outputSchema"]));
        writeln!(
            list,
            "{} {hints:?}\n  {}\n  in: {input}\n  out: {output}",
            tool["name"], tool["description"]
        )
        .unwrap();
    }
    assert_snapshot!(list, @r#"
    "list_articles" ["readOnly", "idempotent", "openWorld"]
      "List the user's articles, drafts first and then the newest, without their bodies. A search also returns the passages that match."
      in: page? per_page? published? search? series? sort? tag?
      out: articles more? next_page project total
    "get_article" ["readOnly", "idempotent", "openWorld"]
      "Read one article as it is on DEV now: its fields, and its markdown without front matter."
      in: article_id
      out: body_markdown canonical_url comments cover_image description fingerprint id more? organization path published published_at reactions series tags title url views
    "article_history" ["readOnly", "idempotent"]
      "List the writes that byline has made to an article, newest first. Pass a `rev` to undo."
      in: article_id
      out: more? problems revisions
    "check" ["readOnly", "idempotent"]
      "Find what DEV would reject or garble in the article files, each with its line and a fix."
      in: paths?
      out: files more? problems
    "plan" ["readOnly", "idempotent", "openWorld"]
      "Compare the article files with DEV, and show what apply_plan would write."
      in: paths?
      out: account changes deleted fingerprint host live more? notes problems skipped summary unchanged
    "read_more" ["readOnly", "idempotent"]
      "Read the next part of an answer that was cut short, and so has `more`."
      in: cursor
      out: field items? more? text?
    "update_article" ["destructive", "idempotent", "openWorld"]
      "Change an article. An omitted, null or empty field is kept; only `clear` removes one. Prefer `edits` to `body_markdown` for small changes. A draft changes at once, but read it before you replace its body. A published article, publishing, or a move into an organization returns a preview first."
      in: ai_disclosure_level? article_id body_markdown? canonical_url? clear? confirm? cover_image? description? edits? expected_fingerprint? organization? published? published_at? series? tags? title?
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "edit_articles" ["destructive", "idempotent", "openWorld"]
      "Make the same replacements in the bodies of many articles. Always returns a preview first. One confirmation writes them all, and undo takes back the `run`."
      in: article_ids? confirm? edits expected_fingerprint?
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "create_article" ["idempotent", "openWorld"]
      "Create a draft at once or, with `published: true`, preview a publication. DEV's API cannot delete articles. Repeating the call makes no duplicate."
      in: ai_disclosure_level? body_markdown canonical_url? confirm? cover_image? description? expected_fingerprint? organization? published? published_at? series? tags? title
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "undo" ["destructive", "idempotent", "openWorld"]
      "Take back one write, or one whole run, and keep later edits. Returns a preview first if a published article is affected."
      in: confirm? expected_fingerprint? rev
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "rollback_article" ["destructive", "idempotent", "openWorld"]
      "Put an article back as it was before its last write, or as the revision `to` left it. Returns a preview first if it is or was published."
      in: article_id confirm? expected_fingerprint? to?
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "apply_plan" ["destructive", "idempotent", "openWorld"]
      "Write changes made to the article files to DEV. Name the files that you edited in `paths`: without it, the user's own pending edits go out too. Returns a preview first if a published article is affected."
      in: confirm? expected_fingerprint? paths?
      out: applied article_id changes? diff fingerprint message more? path reason? rev? run? url
    "#);
}

#[test]
fn a_gated_write_asks_the_person() {
    for (protocol, style) in PROTOCOLS.into_iter().flat_map(|protocol| STYLES.map(|style| (protocol, style)))
    {
        let (blog, id) = published(style);
        let (asked, questions) = mpsc::channel();
        let mut answers = [
            (Decline, yes().1),
            (Cancel, Value::Null),
            (Accept, Value::Null),
            (Accept, json!({})),
            (Accept, json!({ "approve": false })),
            yes(),
        ]
        .into_iter();
        let person = Box::new(move |question: &str| {
            asked.send(question.to_owned()).unwrap();
            answers.next().unwrap()
        });
        let agent = Agent::new(blog.command("mcp --allow-force"), protocol, Some(person));
        let confirmed = agent.previewed("update_article", &tighten(id));
        for _ in 0..4 {
            agent.update(&confirmed).withheld("declined");
        }
        agent.update(&with(&tighten(id), json!({ "confirm": true }))).withheld("declined");
        assert!(blog.writes().is_empty());

        agent.update(&confirmed).written();
        agent.update(&confirmed).repeated();
        agent.update(&tighten(draft_in(&blog, style, "oars"))).written();
        let shows_diff =
            |question: String| question.starts_with("quill ") && question.contains("+Tie it well.");
        assert_eq!(questions.try_iter().map(shows_diff).collect::<Vec<_>>(), [true; 6]);
        assert_in_step(&blog);
    }
}

#[test]
fn an_edit_while_the_person_decides_makes_their_yes_stale() {
    for protocol in PROTOCOLS {
        let (blog, id) = published(Style::Rich);
        let browser = blog.beside("blog");
        let person = Box::new(move |_: &str| {
            // The lock is free meanwhile.
            browser.apply();
            browser.replace_in_browser(id, "Pull it.", "Pull it hard.");
            yes()
        });
        let agent = Agent::new(blog.command("mcp --allow-force"), protocol, Some(person));
        agent.update(&with(&tighten(id), json!({ "confirm": true }))).withheld("stale");
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn the_server_ends_quietly_when_its_input_closes() {
    let blog = Blog::new();
    let output = blog.byline("mcp").exits(0);
    assert_eq!(output.stdout + &output.stderr, "");

    let client = json!({ "name": "quill", "version": "1" });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    blog.write(
        "in",
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params })),
    );
    let input = std::fs::File::open(blog.dir.join("in")).unwrap();
    let output = crate::blog::Output::of(blog.command("mcp").stdin(input)).exits(0);
    assert_eq!(output.json()["result"]["serverInfo"]["name"], "byline");
}

/// [`Agent`] looks for the key in every answer.
#[test]
fn the_key_is_in_no_answer() {
    let blog = Blog::new();
    blog.write("articles/oops.md", article(&format!("title: oops\npublished: {KEY}"), "Oops."));
    let id = blog.live(Style::Rich.fields("knots", &format!("Tie it with {KEY}.")));
    let agent = Agent::of(&blog);
    agent.call("check", &json!({ "paths": [KEY] })).fails("");
    assert!(agent.call("check", &json!({})).text.contains("oops.md"));
    assert!(agent.call("get_article", &json!({ "article_id": id })).text.contains("Tie it with"));
    blog.site.intercept(|_| Some(Fault::error(403, &format!("bad key {KEY}"))));
    assert_snapshot!(agent.call("list_articles", &json!({})), @"
    [server] answered HTTP 403: bad key [API key]
    Next: Check that BYLINE_URL names a Forem server and that nothing in between blocks it.
    ");
}

#[test]
fn a_missing_key_is_an_error_for_the_model_to_relay() {
    let blog = Blog::new();
    let mut command = blog.command("mcp");
    command.env_remove("DEVTO_API_KEY");
    let agent = Agent::running(command);
    assert!(!agent.call("check", &json!({})).is_error);
    assert_snapshot!(agent.call("list_articles", &json!({})), @"
    no API key was found
    Next: Make one at [server]/settings/extensions and set DEVTO_API_KEY, in the environment or in `.env`.
    ");
}
