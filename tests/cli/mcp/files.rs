//! Git stays the truth: every write goes through the article's file.

use byline::testing::sandbox::{Fault, Options};
use insta::assert_snapshot;
use serde_json::json;

use super::{agent::*, *};
use crate::{
    blog::{KNOTS, STYLES},
    trouble::records,
};

#[test]
fn a_draft_is_imported_snapshotted_and_changed_at_once() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let before = blog.stored(id).body_markdown;
        assert_eq!(Agent::of(&blog).update(&tighten(id)).written().json["path"], KNOTS);
        assert_holds(&blog, id, "Tie it well.");
        assert!(blog.read(KNOTS).contains("Tie it well."));
        assert_eq!(blog.read(&records(&blog, "HEAD", ".before.txt")[0]), before);
        blog.byline("history").exits(0).says("quill (MCP)");
        assert_in_step(&blog);
    }
}

#[test]
fn a_refused_write_leaves_the_file_as_it_was() {
    for style in STYLES {
        let (blog, id) = published(style);
        let (agent, before) = (Agent::of(&blog), blog.read(KNOTS));
        let refuse = |method| blog.site.queue_fault(method, Fault::error(422, "Body is not allowed"));
        refuse("PUT");
        agent.confirm("update_article", &tighten(id)).withheld("failed").fails("Body is not allowed");
        assert_eq!(blog.read(KNOTS), before);
        refuse("PUT");
        agent.update(&tighten(draft_in(&blog, style, "oars"))).withheld("failed");
        refuse("POST");
        agent
            .call("create_article", &json!({ "title": "masts", "body_markdown": "Tall." }))
            .withheld("failed");
        assert_in_step(&blog);

        agent.confirm("update_article", &tighten(id)).written();
        assert_in_step(&blog);
    }
}

#[test]
fn pending_edits_are_neither_lost_nor_published() {
    for style in STYLES {
        let (blog, id) = published(style);
        let agent = Agent::of(&blog);
        let rev = agent.confirm("update_article", &json!({ "article_id": id, "tags": ["go"] })).written();
        let confirmed = agent.previewed("update_article", &tighten(id));
        blog.replace(KNOTS, "Pull it.", "Not ready.");
        let pending = blog.read(KNOTS);
        agent.call("rollback_article", &json!({ "article_id": id })).fails("ask the user");
        for _uncommitted_then_committed in 0..2 {
            agent.update(&confirmed).fails("has edits that are not on DEV");
            agent.call("undo", &json!({ "rev": rev.json["rev"] })).fails(KNOTS);
            assert_eq!(blog.read(KNOTS), pending);
            blog.commit();
        }
        assert_eq!(blog.writes().len(), 1);
    }
}

#[test]
fn work_in_other_files_stays_as_it_was() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.write("README.md", "Staged.\n");
    blog.git("add README.md");
    let status = blog.git("status --porcelain");
    Agent::of(&blog).update(&tighten(draft_in(&blog, Style::Rich, "oars"))).written();
    assert_eq!(blog.git("status --porcelain"), status);
    assert_holds(&blog, id, "Tie it.");
}

#[test]
fn the_command_line_works_beside_an_idle_server() {
    let (blog, id) = published(Style::Rich);
    let agent = Agent::of(&blog);
    agent.confirm("update_article", &json!({ "article_id": id, "tags": ["go"] })).written();
    let confirmed = agent.previewed("update_article", &tighten(id));
    blog.replace(KNOTS, "Pull it.", "Haul it.");
    blog.commit();
    blog.apply();
    agent.update(&agent.update(&confirmed).withheld("stale").confirming(&tighten(id))).written();
    assert_holds(&blog, id, "Tie it well.\n\nHaul it.");
    assert_in_step(&blog);
}

#[test]
#[cfg(unix)]
fn outside_a_repository_the_server_keeps_its_own() {
    let blog = Blog::without_git(Options::default());
    std::fs::remove_file(blog.dir.with_file_name(".gitconfig")).unwrap();
    let id = draft_in(&blog, Style::Rich, "knots");
    let rev = Agent::of(&blog).update(&tighten(id)).written().json["rev"].clone();

    let agent = Agent::of(&blog.beside("elsewhere"));
    agent.call("undo", &json!({ "rev": rev })).written();
    assert_holds(&blog, id, "Tie it.");
    assert_eq!(blog.dir.read_dir().unwrap().count(), 0);
    let own = blog.beside(agent.call("list_articles", &json!({})).json["project"].as_str().unwrap());
    assert!(own.dir.starts_with(blog.dir.parent().unwrap()) && own.dir.parent().unwrap().ends_with("byline"));
    assert_in_step(&own);
}

#[test]
fn a_mistyped_folder_is_not_replaced_by_another_repository() {
    let blog = Blog::without_git(Options::default());
    assert_snapshot!(Agent::running(blog.command("-C blgo mcp")).call("list_articles", &json!({})), @"
    could not access [scratch]/blog/blgo: No such file or directory (os error 2)
    Next: Call again. If the answer is the same, tell the user.
    ");
}

#[test]
fn a_create_never_updates_the_article_of_a_deleted_file() {
    use crate::essays::{assert_live, essay, essays};

    let blog = essays(&["notes"], false);
    blog.git("rm -q articles/notes.md");
    blog.commit();
    let agent = Agent::of(&blog);
    let create = |title: &str, name| {
        agent.call("create_article", &json!({ "title": title, "body_markdown": essay(name) }))
    };
    create("notes", "new").fails("already has this title");
    create("Other", "notes").fails("second copy of article 1");
    create("Notes!", "new").written();
    assert!(blog.read("articles/notes-2.md").contains("Notes!"));
    assert_live(&blog, &[("notes", "notes"), ("Notes!", "new")]);
    assert_in_step(&blog);
}

#[test]
fn an_article_that_is_named_by_its_id_may_be_rewritten_whole_and_rolled_back() {
    use crate::essays::{assert_live, essay, essays};

    let blog = essays(&["notes"], true);
    let agent = Agent::of(&blog);
    agent
        .confirm("update_article", &json!({ "article_id": 1, "title": "New", "body_markdown": essay("new") }))
        .written();
    assert_live(&blog, &[("New", "new")]);
    agent.confirm("rollback_article", &json!({ "article_id": 1 })).written();
    assert_live(&blog, &[("notes", "notes")]);
    assert_in_step(&blog);
}

#[test]
fn a_staged_version_and_an_untracked_draft_stay_out_of_an_agents_commit() {
    let (blog, id) = published(Style::Rich);
    let committed = blog.read(KNOTS);
    blog.replace(KNOTS, "Pull it.", "Staged only.");
    blog.git("add articles");
    blog.write(KNOTS, &committed);
    let agent = Agent::of(&blog);
    agent.confirm("update_article", &tighten(id)).written();
    assert!(blog.git(&format!("show :{KNOTS}")).contains("Staged only."));

    blog.write("articles/secret.md", crate::blog::article("title: Secret", "Tie it."));
    blog.apply();
    agent.update(&tighten(id + 1)).written();
    assert!(blog.read("articles/secret.md").contains("Tie it well."));
    assert!(!blog.git("log -p HEAD").to_lowercase().contains("secret"));
    blog.assert_settled();
}
