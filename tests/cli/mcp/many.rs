//! `edit_articles`: one preview, one confirmation and one run.

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;
use serde_json::json;

use super::{agent::*, *};
use crate::{
    blog::{KNOTS, STYLES},
    trouble::{at_request, is_write, stored_writes},
};

const TOOL: &str = "edit_articles";

fn everywhere() -> Value {
    json!({ "edits": tighten(0)["edits"] })
}

fn bodies(blog: &Blog) -> Vec<String> {
    blog.site.articles().into_iter().map(|live| live.body_markdown).collect()
}

/// Articles 1 to 3 say "Tie it.": one that is managed, one that is not, and a draft. Article 4 does not.
fn four(style: Style) -> Blog {
    let (blog, _) = published(style);
    blog.live(style.fields("Knots!", "Tie it. Hoist them."));
    draft_in(&blog, style, "Knots?");
    blog.live(style.fields("oars", "Row."));
    blog
}

#[test]
fn the_preview_shows_each_article() {
    assert_snapshot!(Agent::of(&four(Style::Rich)).call(TOOL, &everywhere()).json["diff"].as_str().unwrap(), @r#"
    Plan: 3 to update.
    update "Knots!" (id 2, published, articles/knots-2.md)
    @@ -1 +1 @@
    -Tie it. Hoist them.
    +Tie it well. Hoist them.
    update "Knots?" (id 3, draft, articles/knots-3.md)
    @@ -1,3 +1,3 @@
    -Tie it.
    +Tie it well.
     
     Pull it.
    update "knots" (id 1, published, articles/knots.md)
    @@ -1,3 +1,3 @@
    -Tie it.
    +Tie it well.
     
     Pull it.
    "#);
}

#[test]
fn one_yes_writes_them_all_and_one_undo_takes_them_back() {
    for style in STYLES {
        let blog = four(style);
        let (asked, questions) = std::sync::mpsc::channel();
        let person = Box::new(move |question: &str| asked.send(question.to_owned()).map(|()| yes()).unwrap());
        let agent = Agent::new(blog.command("mcp"), Protocol::Handshake, Some(person));
        let (before, confirmed) = (bodies(&blog), agent.previewed(TOOL, &everywhere()));
        let run = agent.call(TOOL, &confirmed).written().json["run"].clone();
        for (before, after) in before.iter().zip(bodies(&blog)) {
            assert_eq!(after.trim_end(), before.replace("Tie it", "Tie it well").trim_end());
        }
        assert_in_step(&blog);
        let again = agent.call(TOOL, &confirmed).repeated().json;
        assert_eq!((&again["run"], &again["rev"], blog.writes().len()), (&run, &Value::Null, 3));
        assert_eq!(
            Vec::from_iter(questions.try_iter().map(|question| question.matches("+Tie it well").count())),
            [3]
        );

        agent.confirm("undo", &json!({ "rev": run })).written();
        agent.call(TOOL, &confirmed).withheld("stale");
        assert_eq!(bodies(&blog), before);
        assert_in_step(&blog);
    }
}

#[test]
fn only_the_named_articles_change_and_even_drafts_get_a_preview() {
    let blog = four(Style::Rich);
    blog.replace(KNOTS, "Pull it.", "Not ready.");
    let agent = Agent::running(blog.command("mcp --drafts-only"));
    agent.call(TOOL, &with(&everywhere(), json!({ "article_ids": [4] }))).withheld("no_changes");
    let edits =
        json!([{ "find": "Row", "replace": "Tow" }, { "find": " it", "replace": " that", "all": true }]);
    agent.confirm(TOOL, &json!({ "edits": edits, "article_ids": [3, 3] })).written();
    assert_holds(&blog, 3, "Tie that.\n\nPull that.");
    assert_eq!((blog.writes().len(), blog.planned()), (1, vec![format!("update {KNOTS}")]));
}

#[test]
fn a_change_to_any_article_makes_the_preview_stale() {
    let blog = four(Style::Rich);
    let agent = Agent::of(&blog);
    let mut confirmed = agent.previewed(TOOL, &everywhere());
    for (id, from, to) in [(1, "Pull it.", "Pull it hard."), (4, "Row.", "Tie it.")] {
        blog.replace_in_browser(id, from, to);
        confirmed = agent.call(TOOL, &confirmed).withheld("stale").confirming(&everywhere());
    }
    assert!(blog.writes().is_empty());
    agent.call(TOOL, &confirmed).written();
    assert_holds(&blog, 1, "Tie it well.\n\nPull it hard.");
    assert_holds(&blog, 4, "Tie it well.");
    assert_in_step(&blog);
}

#[test]
fn one_article_that_cannot_be_edited_stops_them_all() {
    let blog = four(Style::Rich);
    let agent = Agent::running(blog.command("mcp --allow-force"));
    let edit = |find: &str, replace: &str| {
        agent.call(TOOL, &json!({ "edits": [{ "find": find, "replace": replace }], "confirm": true }))
    };
    let mut answers = vec![
        edit(" it", " that"),
        edit("", "x"),
        edit("Tie", "---\ntitle: x\npublished: true\n---\n"),
        edit("Hoist", "![Sails](gone.png)"),
        agent.call(TOOL, &with(&everywhere(), json!({ "article_ids": [1, 99] }))),
    ];
    blog.replace(KNOTS, "Pull it.", "Not ready.");
    answers.push(edit("Tie", "Cut"));
    assert!(blog.writes().is_empty());
    assert_snapshot!(Vec::from_iter(answers.into_iter().map(|answer| answer.fails("").to_string())).join("\n\n"), @"
    article 1: the text to find in edit 1 occurs 2 times
    Next: Quote more of it, or set `all`.

    article 1: the text to find in edit 1 is empty
    Next: Quote the text to replace.

    article 1: the body would start with front matter
    Next: Leave it out, and pass the fields as arguments.

    nothing was changed: articles/knots-2.md:8: the image `gone.png` does not exist
    Next: Correct the path, which starts from the article's folder. Letter case matters.

    article 99 is not among the articles of writer
    Next: Call list_articles for the right id. Do not guess one.

    articles/knots.md has edits that are not on DEV, which would go out with this change
    Next: Nothing was changed. If they are yours, send them with apply_plan. Otherwise ask the user to apply or discard them.
    ");
}

#[test]
fn a_repeat_after_a_refusal_edits_only_the_rest() {
    let blog = four(Style::Rich);
    let agent = Agent::of(&blog);
    at_request(&blog, 1, is_write, |_| Some(Fault::error(422, "Body is not allowed")));
    agent.confirm(TOOL, &everywhere()).withheld("failed");
    assert_in_step(&blog);
    agent.confirm(TOOL, &everywhere()).written();
    (1..=3).for_each(|id| assert_holds(&blog, id, "Tie it well."));
    assert_eq!(stored_writes(&blog), 3);
    assert_in_step(&blog);
}

#[test]
#[cfg(unix)]
fn a_repeat_after_a_crash_edits_only_the_rest() {
    for style in STYLES {
        let blog = four(style);
        let agent = Agent::of(&blog);
        let (confirmed, kill) =
            (agent.previewed(TOOL, &everywhere()), format!("kill -KILL {}", agent.process));
        at_request(&blog, 1, is_write, move |_| {
            assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            Some(Fault::DropBefore)
        });
        assert!(agent.try_call(TOOL, &confirmed).is_err());

        let agent = Agent::of(&blog);
        agent.call(TOOL, &agent.call(TOOL, &confirmed).withheld("stale").confirming(&everywhere())).written();
        (1..=3).for_each(|id| assert_holds(&blog, id, "Tie it well."));
        assert_eq!(stored_writes(&blog), 3);
        assert_in_step(&blog);
    }
}

/// The bulk limit is for creating, publishing and unpublishing, and no edit does those.
#[test]
fn a_hundred_edits_are_one_run_with_answers_in_parts() {
    let blog = Blog::new();
    for number in 0..100 {
        blog.live(Style::Rich.fields(&format!("Post {number}"), &format!("Tie it {number} times.")));
    }
    let agent = Agent::of(&blog);
    let preview = agent.call(TOOL, &everywhere()).withheld("confirmation_required");
    assert!(preview.json["diff"].as_str().unwrap().starts_with("Plan: 100 to update.\n"));
    let written = agent.whole(&agent.call(TOOL, &preview.confirming(&everywhere())).written());
    assert_eq!(written["changes"].as_array().unwrap().len(), 100);
    assert_eq!(written["diff"].as_str().unwrap().matches("+Tie it well").count(), 100);
    assert_eq!(blog.git("rev-list --count HEAD").trim(), "2");
    assert_in_step(&blog);
}
