//! What the tools take and answer.

use byline::testing::sandbox::{Article, Fault, USERNAME};
use insta::assert_snapshot;
use serde_json::json;

use super::{agent::*, *};
use crate::blog::{KNOTS, STYLES};

#[test]
fn articles_are_listed_searched_paged_and_read() {
    let (blog, id) = published(Style::FrontMatter);
    draft_in(&blog, Style::Rich, "oars");
    blog.live(Style::Rich.fields("sails", "Hoist them."));
    let agent = Agent::of(&blog);
    let titles = |arguments: Value| {
        let list = agent.call("list_articles", &arguments);
        let articles = list.json["articles"].as_array().unwrap();
        assert_eq!(list.text.contains("Tie it"), arguments.get("search").is_some());
        json!([articles.iter().map(|article| &article["title"]).collect::<Vec<_>>(), list.json["next_page"]])
    };
    assert_eq!(titles(json!({ "per_page": 2 })), json!([["oars", "sails"], 2]));
    assert_eq!(titles(json!({ "per_page": 2, "page": 2 })), json!([["knots"], null]));
    assert_eq!(titles(json!({ "page": u64::MAX })), json!([[], null]));
    assert_eq!(titles(json!({ "search": "PULL tie", "published": true })), json!([["knots"], null]));
    let article = agent.call("get_article", &json!({ "article_id": id })).json;
    assert_eq!(article["body_markdown"].as_str().unwrap().trim(), "Tie it.\n\nPull it.");
    assert_eq!(article["path"], KNOTS);
}

#[test]
fn lists_filter_by_tag_and_series_and_sort_by_views() {
    let blog = Blog::new();
    let rows =
        [("knots", "tags: rust\nseries: Rope", 5), ("oars", "tags: go", 9), ("sails", "tags: go, rust", 1)];
    for (title, fields, views) in rows {
        let text = article(&format!("title: {title}\npublished: true\n{fields}"), "Text.");
        blog.site.add_readers(blog.live(json!({ "body_markdown": text })), views, 0);
    }
    let agent = Agent::of(&blog);
    agent.update(&json!({ "article_id": draft_in(&blog, Style::Rich, "masts"), "series": "Rope" })).written();
    let titles = |arguments: Value| {
        let list = agent.call("list_articles", &arguments).json;
        Vec::from_iter(list["articles"].as_array().unwrap().iter().map(|row| row["title"].clone()))
    };
    assert_eq!(titles(json!({ "tag": "#Rust" })), ["sails", "knots"]);
    assert_eq!(titles(json!({ "series": "rope" })), ["masts", "knots"]);
    assert_eq!(
        titles(json!({ "sort": "views", "tag": "", "series": null })),
        ["oars", "knots", "sails", "masts"]
    );
    assert_eq!(titles(json!({ "sort": "views", "tag": "rust", "per_page": 1, "page": 2 })), ["sails"]);
}

#[test]
fn a_search_quotes_the_passages_that_match() {
    let blog = Blog::new();
    let (words, signs) = ("and so on ".repeat(20), "結".repeat(40));
    let body =
        format!("A rope.\n\n{words}a ROPE (C++) {words}\n\nRope, rope.\n\nMore rope.\n\n{signs}étai{signs}");
    blog.live(Style::FrontMatter.fields("knots", &body));
    let agent = Agent::of(&blog);
    let found = ["rope", "(c++", "rope ÉTAI", "knots"].map(|search| {
        let row = &agent.call("list_articles", &json!({ "search": search })).json["articles"][0];
        format!("{search}: {} {} {}", row["title"], row["matches"], row["passages"])
    });
    assert_snapshot!(found.join("\n"), @r#"
    rope: "knots" 5 ["A rope.","so on and so on and so on and so on and so on and so on a ROPE (C++) and so on and so on and so on and so on and so on","Rope, rope."]
    (c++: "knots" 1 ["and so on and so on and so on and so on and so on a ROPE (C++) and so on and so on and so on and so on and so on and so"]
    rope ÉTAI: "knots" 6 ["A rope.","so on and so on and so on and so on and so on and so on a ROPE (C++) and so on and so on and so on and so on and so on","結結結結結結結結結結結結結結結結結結結結étai結結結結結結結結結結結結結結結結結結結結"]
    knots: "knots" 0 null
    "#);
}

fn fields(live: &Article) -> Value {
    json!({
        "description": (live.description == "About rope.").then_some(&live.description),
        "tags": (!live.tags.is_empty()).then_some(&live.tags),
        "series": live.series,
        "cover_image": live.main_image,
        "canonical_url": live.canonical_url,
    })
}

#[test]
fn an_omitted_or_null_field_is_kept_and_only_clear_removes_it() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let agent = Agent::of(&blog);
        let update = |fields: Value| agent.update(&with(&json!({ "article_id": id }), fields));
        let mut expected = json!({
            "description": "About rope.",
            "tags": ["rust", "go"],
            "series": "Seamanship",
            "cover_image": "https://example.com/rope.png",
            "canonical_url": "https://example.com/knots",
        });
        update(expected.clone()).written();
        update(json!({ "title": "hitches" })).written();
        let tool = agent.tools.iter().find(|tool| tool.name == "update_article").unwrap();
        let unused = tool.input_schema["properties"]
            .as_object()
            .unwrap()
            .keys()
            .map(|name| (name.clone(), Value::Null));
        agent
            .update(&with(&Value::from_iter(unused), json!({ "article_id": id, "title": "bends" })))
            .written();
        update(json!({ "description": "", "tags": [], "series": " " })).withheld("no_changes");
        update(json!({ "series": "Sails", "clear": ["series"] })).fails("both given and in `clear`");
        assert_eq!(fields(&blog.stored(id)), expected);
        for key in ["description", "series", "cover_image", "canonical_url", "tags"] {
            update(json!({ "clear": [key] })).written();
            expected[key] = Value::Null;
            assert_eq!(fields(&blog.stored(id)), expected, "{style:?} {key}");
        }
        assert_eq!(update(json!({ "published": null })).withheld("no_changes").json["article_id"], id);
        update(json!({ "title": "" })).withheld("no_changes");
        assert_holds(&blog, id, "Tie it.\n\nPull it.");
        assert_in_step(&blog);
    }
}

#[test]
fn clear_removes_what_was_set_in_the_browser() {
    let (blog, id) = published(Style::Rich);
    blog.edit_in_browser(id, |editor| {
        editor.series = Some("Seamanship".into());
        editor.cover = Some("https://example.com/rope.png".into());
        editor.canonical_url = Some("https://example.com/knots".into());
    });
    let nulls = json!({ "description": null, "tags": null, "series": null, "cover_image": null, "canonical_url": null });
    let keys = Vec::from_iter(nulls.as_object().unwrap().keys());
    Agent::of(&blog).confirm("update_article", &json!({ "article_id": id, "clear": keys })).written();
    assert_eq!(fields(&blog.stored(id)), nulls);
    assert_in_step(&blog);
}

#[test]
fn clear_removes_a_series_that_dev_hides() {
    let (blog, id) = draft(Style::Rich);
    let agent = Agent::of(&blog);
    // First the article has no file, and then its file and its base both say that it has no series.
    for change in [json!({}), json!({ "title": "hitches" }), json!({ "clear": ["series", "tags"] })] {
        blog.edit_in_browser(id, |editor| editor.series = Some("Seamanship".into()));
        assert!(!agent.read(id).text.contains("Seamanship"));
        agent.update(&with(&json!({ "article_id": id, "clear": ["series"] }), change)).written();
        assert_eq!(blog.stored(id).series, None);
        assert_in_step(&blog);
    }
    agent.update(&json!({ "article_id": id, "clear": ["series", "tags"] })).repeated();
}

#[test]
fn what_the_api_cannot_clear_is_refused() {
    for style in STYLES {
        let (blog, id) = draft(style);
        blog.site.add_organization("crew", &[USERNAME]);
        let agent = Agent::of(&blog);
        let update = |fields: Value| agent.update(&with(&json!({ "article_id": id }), fields));
        let join = json!({ "article_id": id, "organization": "crew", "ai_disclosure_level": "some_ai" });
        agent.confirm("update_article", &join).written();
        agent.update(&tighten(id)).written();
        for key in ["organization", "ai_disclosure_level"] {
            update(json!({ "clear": [key] })).fails("expected one of `description`");
        }
        let live = blog.stored(id);
        assert_eq!((live.organization.as_deref(), &*live.ai_disclosure_level), (Some("crew"), "some_ai"));
        assert_in_step(&blog);
    }
}

#[test]
fn a_schedule_is_kept_until_it_is_cleared() {
    for style in STYLES {
        let (blog, id) = draft(style);
        let (agent, time) = (Agent::of(&blog), Some(next_week()));
        let schedule = json!({ "article_id": id, "published": true, "published_at": time });
        agent.confirm("update_article", &schedule).written();
        agent.confirm("update_article", &tighten(id)).written();
        assert_eq!(blog.stored(id).published_at, time);
        agent.confirm("update_article", &json!({ "article_id": id, "clear": ["published_at"] })).written();
        assert_ne!(blog.stored(id).published_at, time);
        assert_in_step(&blog);
    }
}

#[test]
fn errors_say_what_to_do_next() {
    let (blog, id) = draft(Style::Rich);
    let (agent, this) = (Agent::of(&blog), json!({ "article_id": id }));
    let update = |fields: Value| agent.update(&with(&this, fields));
    let edit = |find: &str, replace: &str| update(json!({ "edits": [{ "find": find, "replace": replace }] }));
    let mut answers = vec![
        agent.update(&json!({})),
        agent.update(&tighten(99)),
        update(json!({ "body": "Cut it." })),
        update(json!({ "tags": "rust" })),
        update(json!({ "tags": ["a", "b", "c", "d", "e"] })),
        update(json!({ "published_at": "soon" })),
        update(json!({ "organization": "nobody" })),
        update(with(&tighten(id), json!({ "body_markdown": "Cut it." }))),
        edit("Cut", "Tie"),
        edit(" it", " that"),
        edit("Tie", "---\ntitle: x\n---\n"),
        agent.call("undo", &json!({ "rev": "0000000" })),
        agent.call("rollback_article", &this),
        agent.call("plan", &json!({ "paths": ["../outside.md"] })),
    ];
    let first = agent.update(&tighten(id)).written();
    edit("well", "badly").written();
    answers.push(agent.call("undo", &json!({ "rev": first.json["rev"] })));
    blog.replace_in_browser(id, "Pull it.", "Pull it hard.");
    answers.push(agent.call("rollback_article", &this));
    blog.replace(KNOTS, "badly", "twice");
    answers.push(update(json!({ "title": "hitches" })));
    blog.site.intercept(|_| Some(Fault::server_error()));
    answers.push(agent.call("get_article", &this));
    let answers: Vec<_> = answers.into_iter().map(|answer| answer.fails("").to_string()).collect();
    assert_snapshot!(answers.join("\n\n"), @r#"
    the arguments do not fit: missing field `article_id`
    Next: update_article takes: ai_disclosure_level, article_id, body_markdown, canonical_url, clear, confirm, cover_image, description, edits, expected_fingerprint, organization, published, published_at, series, tags, title.

    article 99 is not among the articles of writer
    Next: Call list_articles for the right id. Do not guess one.

    there is no argument `body`
    Next: update_article takes: ai_disclosure_level, article_id, body_markdown, canonical_url, clear, confirm, cover_image, description, edits, expected_fingerprint, organization, published, published_at, series, tags, title.

    the arguments do not fit: invalid type: string "rust", expected a sequence
    Next: update_article takes: ai_disclosure_level, article_id, body_markdown, canonical_url, clear, confirm, cover_image, description, edits, expected_fingerprint, organization, published, published_at, series, tags, title.

    nothing was changed: articles/knots.md:5: there are 5 tags, and DEV takes 4
    Next: Remove 1.

    `published_at` is not a date with a time and a time zone
    Next: Write it like `[time] +0100` or `[time]`.

    nothing was changed: articles/knots.md: there is no organization `nobody`
    Next: Give the name that stands in the address of the organization's page.

    both `body_markdown` and `edits` were given
    Next: Give one of them.

    the text to find in edit 1 is not in the body
    Next: Read the article with get_article, and quote it exactly.

    the text to find in edit 1 occurs 2 times
    Next: Quote more of it, or set `all`.

    the body would start with front matter
    Next: Leave it out, and pass the fields as arguments.

    0000000 is not a revision or a run
    Next: article_history lists the revisions and runs.

    byline has no earlier version of article 1
    Next: Make the change with update_article.

    ../outside.md is outside the project at [scratch]/blog
    Next: Name an article by its path, its id or its address.

    later edits overlap [rev], so nothing was written:
    articles/knots.md: the body
    <<<<<<< now
    Tie it badly.
    =======
    Tie it.
    >>>>>>> before
    Next: Make the change with update_article, or drop the later edits too with rollback_article and `to`.

    articles/knots.md has changed on DEV since byline's last record of it
    Next: Make the change with update_article, which keeps edits made on DEV. Or tell the user: Run `byline pull articles/knots.md` and commit the result, so that nothing is lost.

    articles/knots.md has edits that are not on DEV, which would go out with this change
    Next: Nothing was changed. If they are yours, send them with apply_plan. Otherwise ask the user to apply or discard them.

    [server] answered HTTP 500
    Next: Try again later.
    "#);
}
