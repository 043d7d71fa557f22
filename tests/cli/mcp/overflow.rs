//! Long answers come in parts that add up to the whole. [`Agent`] checks the size of each.

use byline::testing::sandbox::KEY;
use serde_json::json;

use super::{agent::*, *};

/// With characters that JSON escapes, and that take several bytes.
fn long(word: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("{word} \"{line}\" \\ 結び目 🪢 and so on.\n\n")).collect()
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_long_body_counts_as_read_at_its_last_part() {
    for body in [long("Tie", 1500), "\"🪢".repeat(20_000)] {
        let blog = Blog::new();
        let id = blog.live(json!({ "title": "knots", "body_markdown": body }));
        let agent = Agent::of(&blog);
        let first = agent.read(id);
        let (start, more) = (first.json["body_markdown"].as_str().unwrap(), &first.json["more"]);
        let left = body.chars().count() - start.chars().count();
        assert_eq!(more["left"], json!([{ "field": "body_markdown", "count": left }]));
        let [second, again] = [(); 2].map(|()| agent.call("read_more", &json!({ "cursor": more["cursor"] })));
        assert_eq!(second.json["text"], again.json["text"]);

        let cut_short = json!({ "article_id": id, "body_markdown": start });
        agent.update(&first.confirming(&cut_short)).withheld("confirmation_required");
        assert_eq!(agent.whole(&first)["body_markdown"], body);
        agent.update(&cut_short).written();
        assert_in_step(&blog);
    }
}

#[test]
fn a_long_diff_starts_with_what_cannot_be_undone() {
    let (blog, id) = published(Style::Rich);
    let agent = Agent::of(&blog);
    let change = json!({ "article_id": id, "body_markdown": long("Cut", 1500) + "Ask @writer." });
    let preview = agent.update(&change).withheld("confirmation_required");
    assert!(preview.text.contains("mentioned users are notified"));
    let diff = agent.whole(&preview)["diff"].clone();
    assert_eq!(diff.as_str().unwrap().matches("\n+Cut ").count(), 1500);
    assert_eq!(agent.whole(&agent.update(&preview.confirming(&change)).written())["diff"], diff);
    assert_in_step(&blog);
}

#[test]
fn long_lists_plans_and_checks_add_up() {
    let blog = Blog::new();
    for number in 0..300 {
        blog.live(Style::Rich.fields(&format!("Post {number}"), &long(&format!("Rope{number}"), 5)));
    }
    let agent = Agent::of(&blog);
    let first = agent.call("list_articles", &json!({ "search": "rope", "per_page": 200 }));
    assert_eq!(first.json["more"]["left"][0]["count"], 200 - count(&first.json["articles"]));
    let list = agent.whole(&first);
    let ids = list["articles"].as_array().unwrap().iter().map(|row| row["id"].as_u64().unwrap());
    assert!(ids.eq((101..=300).rev()) && list["total"] == 300 && list["next_page"] == 2);

    for name in ["a", "b"] {
        blog.write(&format!("articles/{name}.md"), article(&format!("title: {name}"), &long(name, 1000)));
    }
    for number in 0..150 {
        blog.write(&format!("articles/bad-{number}.md"), article("title: bad\npublished: maybe", "Text."));
    }
    for tool in ["plan", "check"] {
        let (first, expected) =
            (agent.call(tool, &json!({})), blog.byline(&format!("{tool} --format json")).json());
        assert!(first.json["more"].is_object());
        let whole = agent.whole(&first);
        assert!(expected.as_object().unwrap().iter().all(|(name, value)| whole[name] == *value), "{tool}");
    }
}

#[test]
fn a_long_history_adds_up() {
    let (blog, id) = draft(Style::Rich);
    let agent = Agent::of(&blog);
    let write =
        |number| agent.update(&json!({ "article_id": id, "title": format!("No. {number}") })).written();
    let revs = Vec::from_iter((0..45).map(|number| write(number).json["rev"].clone()));
    let first = agent.call("article_history", &json!({ "article_id": id }));
    assert!(count(&first.json["revisions"]) < revs.len());
    let history = agent.whole(&first);
    assert!(history["revisions"].as_array().unwrap().iter().map(|write| &write["rev"]).eq(revs.iter().rev()));
    assert_in_step(&blog);
}

#[test]
fn a_long_error_keeps_its_advice_and_names_a_cursor() {
    let blog = Blog::new();
    let agent = Agent::of(&blog);
    let error = agent.call("undo", &json!({ "rev": "x".repeat(20_000) })).fails("Next: article_history");
    let cursor = error.text.split("the cursor ").nth(1).unwrap().split(".\n").next().unwrap();
    assert!(agent.call("read_more", &json!({ "cursor": cursor })).text.contains("x is not a revision"));
    agent.call("read_more", &json!({ "cursor": "0-0" })).fails("Repeat the call");
}

#[test]
fn no_cut_leaves_a_part_of_the_key() {
    let blog = Blog::new();
    let id = blog.live(Style::Rich.fields("knots", &format!("rope{}", KEY.repeat(3000))));
    let agent = Agent::of(&blog);
    let body = agent.whole(&agent.read(id))["body_markdown"].clone();
    assert_eq!(body, format!("rope{}\n", "[API key]".repeat(3000)));
    let found = agent.call("list_articles", &json!({ "search": "rope" }));
    assert!(found.text.contains("rope[API key]") && !found.text.contains(&KEY[..4]), "{found}");
}
