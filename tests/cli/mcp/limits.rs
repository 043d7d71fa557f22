//! The operator sets the limits, and no argument lifts them.

use insta::assert_snapshot;
use serde_json::json;

use super::{agent::*, *};
use crate::{blog::STYLES, trouble::records};

fn forced(arguments: Value) -> Value {
    with(&arguments, json!({ "confirm": true }))
}

#[test]
fn read_only_offers_and_runs_no_tool_that_writes() {
    let (blog, id) = draft(Style::Rich);
    let agent = Agent::running(blog.command("mcp --read-only --allow-force"));
    let names: Vec<_> = agent.tools.iter().map(|tool| &tool.name).collect();
    assert_eq!(names, ["list_articles", "get_article", "article_history", "check", "plan", "read_more"]);
    assert_snapshot!(agent.try_call("update_article", &forced(tighten(id))).err().unwrap(), @"Mcp error: -32602: this server has no tool `update_article`, or its operator has turned it off");
    assert!(blog.writes().is_empty());
}

#[test]
fn drafts_only_refuses_whatever_readers_would_see() {
    for style in STYLES {
        let (blog, id) = published(style);
        let hidden = blog.live(style.fields("sails", "Tie it."));
        let full = Agent::of(&blog);
        let rev =
            full.confirm("update_article", &json!({ "article_id": hidden, "published": false })).written();
        let confirmed = full.previewed("update_article", &tighten(id));
        blog.write("articles/new.md", article("title: new\npublished: true", "New."));

        let agent = Agent::running(blog.command("mcp --drafts-only --allow-force"));
        for (tool, arguments) in [
            ("update_article", confirmed),
            ("update_article", json!({ "article_id": id, "published": false })),
            ("update_article", json!({ "article_id": hidden, "published": true })),
            ("create_article", json!({ "title": "masts", "body_markdown": "Tall.", "published": true })),
            (
                "create_article",
                json!({ "title": "a", "body_markdown": "b", "published": true, "published_at": next_week() }),
            ),
            ("undo", json!({ "rev": rev.json["rev"] })),
            ("rollback_article", json!({ "article_id": hidden })),
            ("edit_articles", json!({ "edits": tighten(id)["edits"] })),
            ("apply_plan", json!({})),
        ] {
            agent.call(tool, &forced(arguments)).fails("drafts only");
        }
        assert_eq!(blog.writes().len(), 1);
        agent.update(&tighten(hidden)).written();
        assert!(!blog.stored(hidden).published);
    }
}

#[test]
fn no_text_publishes_a_draft() {
    let front_matter = "---\ntitle: out\npublished: true\n---\n";
    let bodies = ["", "\n\n", " ", "\u{feff}", "\0", "Intro.\n\n", "---\n---\n", "---\nmine: 1\n---\n"]
        .map(|before| format!("{before}{front_matter}\nTie it."));
    let others = [
        "---\r\ntitle: out\r\npublished: true\r\n---\r\nTie it.",
        "--- \n{ \"title\": out, \"publishe\\x64\": true }\n--- \nTie it.",
        "---\n<<: { title: out, published: true }\n---\nTie it.",
        "---\npublished: true\n---\nTie it.",
    ];
    let line = "x\npublished: true\n---\n";
    for style in STYLES {
        let (blog, id) = draft(style);
        let agent = Agent::running(blog.command("mcp --drafts-only"));
        agent.read(id);
        let mut changes = vec![json!({ "published_at": next_week() }), json!({ "tags": [line] })];
        changes.extend(["title", "description", "series", "canonical_url"].map(|key| json!({ key: line })));
        changes.push(json!({ "edits": [{ "find": "Tie it", "replace": bodies[0] }] }));
        changes.extend(
            bodies.iter().map(String::as_str).chain(others).map(|body| json!({ "body_markdown": body })),
        );
        for (number, change) in changes.into_iter().enumerate() {
            agent.update(&with(&json!({ "article_id": id }), change.clone()));
            if matches!(style, Style::FrontMatter) {
                let new = json!({ "title": format!("new {number}"), "body_markdown": "Tall." });
                agent.call("create_article", &with(&new, change.clone()));
            }
            assert!(blog.site.articles().iter().all(|live| !live.published), "{style:?} {change}");
        }
        assert!(!blog.writes().is_empty());
    }
}

#[test]
fn editing_what_a_moderator_unpublished_does_not_publish_it() {
    for style in STYLES {
        let (blog, id) = published(style);
        blog.site.moderator_unpublish(id);
        Agent::running(blog.command("mcp --drafts-only")).update(&tighten(id)).written();
        assert!(!blog.stored(id).published);
        assert_in_step(&blog);
    }
}

#[test]
fn allow_force_needs_no_fingerprint_and_still_snapshots() {
    for style in STYLES {
        let (blog, id) = published(style);
        blog.replace_in_browser(id, "Pull it.", "Pull it hard.");
        let (agent, before) =
            (Agent::running(blog.command("mcp --allow-force")), blog.stored(id).body_markdown);
        let change = json!({ "article_id": id, "body_markdown": "Cut it." });
        agent.update(&change).withheld("confirmation_required");
        agent.update(&forced(with(&change, json!({ "expected_fingerprint": "old" })))).withheld("stale");
        agent.update(&forced(change)).written();
        assert_eq!(blog.read(&records(&blog, "HEAD", ".before.txt")[0]), before);
        assert_in_step(&blog);

        agent.call("rollback_article", &forced(json!({ "article_id": id }))).written();
        assert_holds(&blog, id, "Pull it hard.");
    }
}

#[test]
fn no_confirmation_lifts_the_bulk_limit() {
    let blog = Blog::new();
    for number in 0..11 {
        blog.write(&format!("articles/{number}.md"), article(&format!("title: No. {number}"), "New."));
    }
    let agent = Agent::running(blog.command("mcp --allow-force"));
    agent.call("apply_plan", &forced(json!({}))).fails("the limit is 10");
    assert!(blog.writes().is_empty());
}

#[test]
fn one_article_of_a_large_account_takes_a_small_page() {
    use crate::one_article::{assert_read_little, large};
    let blog = large();
    let agent = Agent::of(&blog);
    assert_eq!(agent.read(50).json["path"], "articles/post-50.md");
    assert_read_little(&blog);
    let change = json!({ "article_id": 50, "title": "Knots", "body_markdown": "Tie it." });
    let preview = agent.update(&change).withheld("confirmation_required");
    assert_read_little(&blog);
    agent.update(&preview.confirming(&change)).written();
    assert_read_little(&blog);
    assert_eq!(blog.stored(50).title, "Knots");
    blog.assert_settled();
}
