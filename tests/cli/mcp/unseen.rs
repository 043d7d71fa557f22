//! An agent replaces nothing in a draft that it has not seen.

use byline::testing::sandbox::Options;
use serde_json::json;

use super::{agent::*, *};
use crate::blog::STYLES;

fn whole(id: u64, body: &str) -> Value {
    json!({ "article_id": id, "body_markdown": body })
}

#[test]
fn an_edit_since_the_read_makes_a_whole_body_stale() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let (agent, change) = (Agent::of(&blog), whole(id, "Cut it.\n\nPull it."));
        agent.read(id);
        blog.replace_in_browser(id, "Pull it.", "Pull it hard.");
        assert!(agent.update(&change).withheld("stale").text.contains("-Pull it hard."));
        agent.update(&with(&change, json!({ "confirm": true }))).withheld("stale");
        // These keep the person's edit, and do not show it.
        agent.update(&json!({ "article_id": id, "title": "hitches" })).written();
        agent.update(&tighten(id)).written();
        agent.update(&change).withheld("stale");
        assert_holds(&blog, id, "Pull it hard.");

        agent.read(id);
        agent.update(&whole(id, "Cut it.\n\nPull it hard.")).written();
        blog.replace_in_browser(id, "hard", "gently");
        agent.update(&agent.update(&change).withheld("stale").confirming(&change)).written();
        agent.update(&whole(id, "Burn it.")).written();
        assert_in_step(&blog);
    }
}

#[test]
fn a_field_that_changed_since_the_read_is_stale_and_no_other_is() {
    let (blog, id) = draft(Style::Rich);
    let agent = Agent::of(&blog);
    agent.read(id);
    blog.edit_in_browser(id, |editor| editor.cover = Some("https://example.com/rope.png".into()));
    agent.update(&json!({ "article_id": id, "clear": ["cover_image"] })).withheld("stale");
    agent.update(&with(&whole(id, "Cut it."), json!({ "description": "About rope." }))).written();
    assert!(blog.stored(id).main_image.is_some());
    assert_in_step(&blog);
}

#[test]
fn a_whole_body_for_a_draft_that_this_client_never_read_needs_the_preview() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let of_another = Agent::of(&blog).read(id);
        let (agent, change) = (Agent::running(blog.command("mcp --drafts-only")), whole(id, "Cut it."));
        agent.call("list_articles", &json!({ "search": "tie" }));
        agent.update(&of_another.confirming(&change)).withheld("confirmation_required");
        agent.update(&tighten(id)).written();
        agent.confirm("update_article", &change).written();
        agent.update(&whole(id, "Burn it.")).written();
        assert_in_step(&blog);
    }
}

#[test]
fn a_clients_own_writes_and_devs_labels_are_no_news() {
    let blog = Blog::with_options(Options { manual_jobs: true, ..Options::default() });
    let agent = Agent::of(&blog);
    let new = json!({ "title": "knots", "body_markdown": "Tie it.\n\n```\nfn main() {}\n```" });
    let id = agent.call("create_article", &new).written().json["article_id"].as_u64().unwrap();
    let bare = blog.stored(id).body_markdown;
    blog.site.run_jobs();
    assert_ne!(blog.stored(id).body_markdown, bare);
    agent.update(&whole(id, "Tie it. Again.")).written();
    let run = agent.update(&tighten(id)).written().json["run"].clone();
    agent.call("undo", &json!({ "rev": run })).written();
    agent.update(&whole(id, "Cut it.")).written();
    assert_in_step(&blog);
}

#[test]
fn a_title_or_tags_that_changed_since_they_were_listed_are_stale() {
    let (blog, id) = draft(Style::Rich);
    let (agent, tags) = (Agent::of(&blog), json!({ "article_id": id, "tags": ["rope", "sea"] }));
    agent.call("list_articles", &json!({}));
    for title in ["hitches", "bends"] {
        agent.update(&json!({ "article_id": id, "title": title })).written();
    }
    blog.edit_in_browser(id, |editor| editor.tags = vec!["boats".into()]);
    agent.update(&tags).withheld("stale");
    agent.call("list_articles", &json!({}));
    agent.update(&tags).written();
    assert_in_step(&blog);
}

#[test]
fn an_empty_text_is_an_argument_that_was_not_used() {
    let (blog, id) = draft(Style::Rich);
    let (agent, before) = (Agent::of(&blog), blog.stored(id));
    assert_eq!(agent.call("list_articles", &json!({ "sort": "", "tag": "" })).json["total"], 1);
    agent.read(id);
    let change = json!({ "article_id": id, "tags": ["sea"], "title": "", "body_markdown": "", "edits": [] });
    agent.update(&change).written();
    let after = blog.stored(id);
    assert_eq!((after.title, after.body_markdown), (before.title, before.body_markdown));
    assert_in_step(&blog);
}
