//! What the server changes by itself is neither a change nor drift.

use byline::testing::sandbox::Options;
use serde_json::json;

use crate::blog::{Blog, KNOTS, STYLES, Style, article};

const FENCE: &str = "Run:\n\n```\nls\n```";

#[test]
fn the_plan_after_an_apply_is_empty_whatever_the_server_normalized() {
    let long = "Many words. ".repeat(20);
    let cases = [
        ("title: A →  B ≠ C²", "Text."),
        ("title: Tags\ntags: Rust, rust, JS", "Text."),
        ("title: Untagged\npublished: true\ntags:", "Text."),
        ("title: Excerpt", &long),
        ("title: No body", ""),
        ("title: Cover\ncover_image: https://img.example/cafe\u{301}%20a.png?v=1&w=2", "Text."),
        (
            "title: Proxy\ncover_image: https://media2.dev.to/dynamic/image/width=800/https%3A%2F%2Fimg.example%2Fa.png",
            "Text.",
        ),
        ("title: Fences", "```\nls\n```\n\n~~~  \npwd\n~~~"),
        ("title: Line ends\r", "\r\n\r\n    code  \r\n\r\n"),
    ];
    // `None` creates the articles; a style updates articles of that style.
    for style in [None, Some(Style::FrontMatter), Some(Style::Rich)] {
        let blog = Blog::new();
        blog.site.alias_tag("js", "javascript");
        if let Some(style) = style {
            for n in 0..cases.len() {
                blog.live(style.fields(&format!("Case {n}"), "Before."));
            }
            blog.byline("import").exits(0);
        }
        for (n, (fields, body)) in cases.iter().enumerate() {
            let id = style.map(|_| format!("id: {}\n", n + 1)).unwrap_or_default();
            blog.write(&format!("articles/case-{n}.md"), article(&format!("{id}{fields}"), body));
        }
        blog.apply();
        assert_eq!(blog.writes().len(), cases.len(), "{style:?}");
        let stored = blog.site.articles();
        assert_eq!(stored[0].title, "A B C");
        assert_eq!(stored[1].tags, ["rust", "javascript"]);
        assert_eq!(stored[2].tags.len(), 1);
        assert!(stored.iter().all(|article| article.canonical_url.is_none()));
    }
}

#[test]
fn labels_on_bare_fences_are_carried_into_the_next_write() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        blog.replace(KNOTS, "Tie it well.", FENCE);
        blog.byline("apply --yes").exits(0);
        let labelled = blog.stored(id).body_markdown;
        assert!(!labelled.contains(FENCE));

        blog.replace(KNOTS, "Run:", "Type:");
        blog.apply();
        let sent = blog.writes().pop().unwrap().after.unwrap();
        assert_eq!(sent.body_markdown, labelled.replace("Run:", "Type:"));
    }
}

#[test]
fn labels_that_arrive_between_plan_and_apply_are_not_lost() {
    let blog = Blog::with_options(Options { manual_jobs: true, ..Options::default() });
    let id = blog.managed(Style::Rich, "knots", FENCE);
    blog.replace(KNOTS, "Run:", "Type:");
    blog.byline("plan --out next.plan").exits(0);
    blog.site.run_jobs();
    let labelled = blog.stored(id).body_markdown;
    blog.byline("apply next.plan").exits(3);
    blog.apply();
    assert_eq!(blog.stored(id).body_markdown, labelled.replace("Run:", "Type:"));
}

#[test]
fn a_write_that_the_labelling_job_reverted_is_planned_again() {
    for style in STYLES {
        let blog = Blog::with_options(Options { manual_jobs: true, ..Options::default() });
        let id = blog.managed(style, "knots", FENCE);
        blog.replace(KNOTS, FENCE, "No code after all.");
        blog.replace(KNOTS, "tags: rust", "tags: rope\ndescription: New.");
        blog.apply();
        blog.site.run_jobs();
        assert!(blog.stored(id).body_markdown.contains("Run:"));

        blog.apply().says("put the previous text back");
        let stored = blog.stored(id);
        assert!(stored.body_markdown.ends_with("No code after all.\n"));
        assert_eq!((&*stored.description, stored.tags), ("New.", vec!["rope".to_owned()]));
    }
}

#[test]
fn tags_that_the_server_added_or_swapped_survive_later_writes() {
    for (line, count) in [("", 1), ("\ntags: js, rust", 2)] {
        for style in STYLES {
            let blog = Blog::new();
            blog.site.alias_tag("js", "javascript");
            let id = blog.managed(style, "knots", "Tie it.");
            blog.write(KNOTS, article(&format!("title: knots{line}"), "Tie it well."));
            blog.apply();
            let tags = blog.stored(id).tags;
            assert_eq!(tags.len(), count);

            blog.replace(KNOTS, "well", "tight");
            blog.apply();
            assert_eq!(blog.writes()[1].after.as_ref().unwrap().tags, tags, "{style:?}{line}");
        }
    }
}

#[test]
fn a_moderators_tags_do_not_keep_the_plan_from_settling() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        blog.site.moderate_tags(id, &["discuss"], &["rust"]);
        blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
        blog.assert_settled();
        assert_eq!(blog.stored(id).tags, ["discuss"], "{style:?}");
    }
}

#[test]
fn losing_every_tag_to_a_moderator_is_reported_once() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.site.moderate_tags(id, &[], &["rust"]);
    blog.byline("apply --yes --overwrite articles/knots.md").exits(4).says("a moderator has removed");
    blog.assert_settled();
    blog.replace(KNOTS, "rust", "rope");
    blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
    blog.assert_settled();
    assert_eq!(blog.stored(id).tags, ["rope"]);
}

#[test]
fn a_description_that_equals_the_generated_one_survives_a_new_body() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.live(style.fields("Knots", "Tie it."));
        for body in ["Tie it.", "All new."] {
            blog.write(KNOTS, article("title: Knots\ndescription: Tie it.", body));
            blog.apply();
        }
        assert_eq!(blog.stored(id).description, "Tie it.", "{style:?}");
    }
}

#[test]
fn an_article_that_a_moderator_took_down_is_not_published_again() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        blog.site.moderator_unpublish(id);
        blog.byline("apply --yes").exits(3).says("published");
        assert!(blog.writes().is_empty());
    }
}

#[test]
fn an_articles_own_address_is_never_pinned_as_its_canonical_url() {
    let blog = Blog::new();
    let id = blog.live(json!({ "title": "Knots", "tags": ["rope"], "body_markdown": "Tie it." }));
    let fields = format!("title: Knots\npublished: false\ncanonical_url: {}", blog.stored(id).url);
    blog.write(KNOTS, article(&fields, "Tie it."));
    blog.apply();
    for (from, to) in [("false", "true"), ("Tie it.", "Tie it well.")] {
        blog.replace(KNOTS, from, to);
        blog.apply();
        assert_eq!(blog.stored(id).canonical_url, None);
    }
}
