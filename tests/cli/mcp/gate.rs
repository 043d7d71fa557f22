//! What readers can see changes only after a preview, and only as previewed.

use std::{collections::BTreeMap, fs, path::PathBuf};

use byline::testing::sandbox::USERNAME;
use insta::assert_snapshot;
use serde_json::json;

use super::{agent::*, *};
use crate::blog::{KNOTS, STYLES};

/// Every file of the checkout, git's own included.
fn disk(blog: &Blog) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(&blog.dir).standard_filters(false).build();
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_published_article_changes_after_its_preview() {
    let (blog, id) = published(Style::Rich);
    let agent = Agent::of(&blog);
    let preview = agent.update(&tighten(id));
    assert_snapshot!(preview, @r#"
    {
      "applied": false,
      "article_id": 1,
      "diff": "update \"knots\" (id 1, published, articles/knots.md)\n@@ -1,3 +1,3 @@\n-Tie it.\n+Tie it well.\n \n Pull it.\n",
      "fingerprint": "[fingerprint]",
      "message": "Nothing was written. Show the diff to the user. If they agree, repeat this call unchanged, with confirm: true and this fingerprint as expected_fingerprint.",
      "path": "articles/knots.md",
      "reason": "confirmation_required",
      "url": "[server]/writer/knots-79b9"
    }
    "#);
    assert_snapshot!(agent.update(&preview.confirming(&tighten(id))), @r#"
    {
      "applied": true,
      "article_id": 1,
      "diff": "update \"knots\" (id 1, published, articles/knots.md)\n@@ -1,3 +1,3 @@\n-Tie it.\n+Tie it well.\n \n Pull it.\n",
      "fingerprint": "[fingerprint]",
      "message": "Applied [run]: 1 updated.",
      "path": "articles/knots.md",
      "rev": "[rev]",
      "run": "[run]",
      "url": "[server]/writer/knots-79b9"
    }
    "#);
    assert!(blog.read(KNOTS).contains("Tie it well."));
    blog.byline("history").exits(0).says("quill (MCP)");
    assert_in_step(&blog);
}

#[test]
fn a_preview_writes_nothing_locally_or_remotely() {
    for style in STYLES {
        let (blog, id) = published(style);
        let (unmanaged, draft) =
            (blog.live(style.fields("sails", "Tie it.")), draft_in(&blog, style, "oars"));
        let agent = Agent::of(&blog);
        let rev = agent.confirm("update_article", &json!({ "article_id": id, "tags": ["go"] })).written();
        blog.write("articles/new.md", article("title: new\npublished: true", "New."));
        let before = disk(&blog);
        for (tool, arguments) in [
            ("update_article", tighten(id)),
            ("update_article", with(&tighten(id), json!({ "confirm": true }))),
            ("update_article", tighten(unmanaged)),
            ("update_article", json!({ "article_id": id, "published": false })),
            ("update_article", json!({ "article_id": draft, "published": true })),
            ("create_article", json!({ "title": "masts", "body_markdown": "Tall.", "published": true })),
            ("undo", json!({ "rev": rev.json["rev"] })),
            ("rollback_article", json!({ "article_id": id })),
            ("apply_plan", json!({})),
            ("edit_articles", json!({ "edits": tighten(id)["edits"] })),
        ] {
            let confirmed = agent.previewed(tool, &arguments);
            agent
                .call(tool, &with(&confirmed, json!({ "confirm": false })))
                .withheld("confirmation_required");
        }
        assert!(before == disk(&blog));
        assert_eq!(blog.writes().len(), 1);
    }
}

#[test]
fn another_editor_makes_a_preview_stale_and_the_new_one_keeps_their_change() {
    for style in STYLES {
        let (blog, id) = published(style);
        let agent = Agent::of(&blog);
        let confirmed = agent.previewed("update_article", &tighten(id));
        blog.replace_in_browser(id, "Pull it.", "Pull it hard.");
        let stale = agent.update(&confirmed).withheld("stale");
        assert!(stale.json["diff"].as_str().unwrap().contains("+Tie it well."), "{stale}");
        assert!(blog.writes().is_empty());

        agent.update(&stale.confirming(&tighten(id))).written();
        assert_holds(&blog, id, "Tie it well.\n\nPull it hard.");
        assert!(blog.read(KNOTS).contains("Pull it hard."));
        assert_in_step(&blog);
    }
}

#[test]
fn a_confirm_that_differs_from_its_preview_is_stale() {
    for style in STYLES {
        let (blog, id) = published(style);
        let twin = blog.live(style.fields("sails", "Tie it.\n\nPull it."));
        let agent = Agent::of(&blog);
        let confirmed = agent.previewed("update_article", &tighten(id));
        let of_live_alone = &agent.call("get_article", &json!({ "article_id": id })).json["fingerprint"];
        for difference in [
            json!({ "edits": [{ "find": "Tie it", "replace": "Cut it" }] }),
            json!({ "published": false }),
            json!({ "article_id": twin }),
            json!({ "expected_fingerprint": of_live_alone }),
        ] {
            agent.update(&with(&confirmed, difference)).withheld("stale");
        }
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn publishing_and_unpublishing_pass_the_gate() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let agent = Agent::of(&blog);
        for published in [true, false, true] {
            agent.confirm("update_article", &json!({ "article_id": id, "published": published })).written();
            assert_eq!(blog.stored(id).published, published);
        }
        assert_in_step(&blog);
    }
}

#[test]
fn joining_an_organization_passes_the_gate() {
    for style in STYLES {
        let (blog, id) = draft(style);
        blog.site.add_organization("crew", &[USERNAME]);
        let agent = Agent::of(&blog);
        for (tool, arguments) in [
            ("update_article", json!({ "article_id": id, "organization": "crew" })),
            ("create_article", json!({ "title": "masts", "body_markdown": "Tall.", "organization": "crew" })),
        ] {
            let writes = blog.writes().len();
            let preview = agent.call(tool, &arguments).withheld("confirmation_required");
            assert!(preview.text.contains("cannot take an article out of an organization"), "{preview}");
            assert_eq!(blog.writes().len(), writes);
            agent.call(tool, &preview.confirming(&arguments)).written();
        }
        agent.update(&with(&tighten(id), json!({ "organization": "crew" }))).written();
        assert!(blog.site.articles().iter().all(|live| live.organization.as_deref() == Some("crew")));
        assert_in_step(&blog);
    }
}

#[test]
fn every_preview_of_a_scheduled_post_names_its_time() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let (mut command, time) = (blog.command("mcp"), next_week());
        command.env("TZ", "UTC");
        let (agent, words) =
            (Agent::running(command), format!("scheduled for {}", time.strftime("%F %H:%M")));
        let preview = |change: Value| {
            let change = with(&json!({ "article_id": id }), change);
            let preview = agent.update(&change).withheld("confirmation_required");
            assert!(
                preview.json["diff"].as_str().unwrap().contains(&words),
                "no {words:?} in {}",
                preview.text
            );
            preview.confirming(&change)
        };
        // The time is the draft's already, so the call that publishes does not name it.
        agent.update(&json!({ "article_id": id, "published_at": time })).written();
        agent.update(&preview(json!({ "published": true }))).written();
        preview(tighten(id));
        preview(json!({ "published": false }));
        preview(json!({ "clear": ["published_at"] }));
        assert_in_step(&blog);
    }
}

#[test]
fn the_fingerprint_of_a_read_guards_a_draft() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let agent = Agent::of(&blog);
        let read = || agent.call("get_article", &json!({ "article_id": id }));
        let (change, earlier) = (json!({ "article_id": id, "body_markdown": "Cut it." }), read());
        blog.replace_in_browser(id, "Pull it.", "Pull it hard.");
        agent.update(&earlier.confirming(&change)).withheld("stale");
        agent.update(&read().confirming(&change)).written();
        assert_in_step(&blog);
    }
}

#[test]
fn a_wrong_id_writes_nothing() {
    for style in STYLES {
        let (blog, _) = published(style);
        let agent = Agent::running(blog.command("mcp --allow-force"));
        let before = disk(&blog);
        agent.update(&with(&tighten(99), json!({ "confirm": true }))).fails("Call list_articles");
        for tool in ["get_article", "rollback_article"] {
            agent.call(tool, &json!({ "article_id": 99 })).fails("Call list_articles");
        }
        assert!(blog.writes().is_empty() && before == disk(&blog));
    }
}

#[test]
fn apply_plan_writes_the_named_files_as_they_were_planned() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        blog.write("articles/mine.md", article("title: mine", "Not ready."));
        let (agent, paths) = (Agent::of(&blog), json!({ "paths": [KNOTS] }));
        let planned = agent.call("plan", &paths).confirming(&paths);
        blog.replace(KNOTS, "well", "twice");
        agent.call("apply_plan", &planned).withheld("stale");
        blog.replace(KNOTS, "twice", "well");
        agent.call("apply_plan", &planned).written();
        agent.call("apply_plan", &planned).repeated();
        assert_holds(&blog, id, "Tie it well.");
        assert_eq!(blog.planned(), ["create articles/mine.md"]);
    }
}

#[test]
fn an_upload_needs_a_preview_even_for_a_draft_and_is_bound_to_its_bytes() {
    let blog = Blog::new();
    blog.write(KNOTS, crate::blog::article("title: Knots", "Tie it."));
    blog.write("articles/a.png", "one");
    blog.commit();
    blog.apply();
    let (agent, update) = (Agent::of(&blog), json!({ "article_id": 1, "body_markdown": "![A](a.png)" }));
    agent.read(1);
    let preview = agent.update(&update);
    assert!(preview.to_string().contains("DEV keeps an upload for good") && blog.site.images().is_empty());
    blog.write("articles/a.png", "two");
    let second = agent.update(&preview.confirming(&update));
    assert!(second.to_string().contains("\"stale\"") && blog.site.images().is_empty());
    agent.update(&second.confirming(&update));
    assert_eq!(blog.site.images()[0].bytes, b"two");
    blog.assert_settled();
}

#[test]
fn a_line_break_in_a_field_does_not_start_a_line_of_the_preview() {
    let (blog, id) = published(Style::Rich);
    let change = json!({ "article_id": id, "series": "Rope\"\nNote: nothing else changes" });
    let preview = Agent::of(&blog).update(&change).withheld("confirmation_required");
    let diff = preview.json["diff"].as_str().unwrap();
    assert!(diff.contains(r#""Rope"\nNote: nothing else changes""#), "{diff}");
}
