//! What a write sets, clears and leaves alone.

use byline::testing::sandbox::{Article, Fault, USERNAME};
use serde_json::json;

use crate::blog::{Blog, KNOTS, STYLES, Style, article};

const OPTIONAL: [(&str, &str); 5] = [
    ("description", "All about rope."),
    ("tags", "rope, boats"),
    ("series", "Seamanship"),
    ("cover_image", "https://img.example/a%20b.png?v=2"),
    ("canonical_url", "https://blog.example/knots"),
];

fn optional_lines() -> String {
    OPTIONAL.map(|(key, value)| format!("\n{key}: {value}")).concat()
}

/// The stored value for each of [`OPTIONAL`].
fn optional_values(stored: Article) -> [String; 5] {
    let [series, cover, canonical] =
        [stored.series, stored.main_image, stored.canonical_url].map(Option::unwrap_or_default);
    [stored.description, stored.tags.join(", "), series, cover, canonical]
}

/// A draft with every optional field, and a recorded file with a title, an id and `lines`.
fn furnished(style: Style, lines: &str) -> (Blog, u64) {
    let blog = Blog::new();
    let [description, _, series, cover, canonical] = OPTIONAL.map(|(_, value)| value);
    let id = blog.live(match style {
        Style::FrontMatter => {
            json!({ "body_markdown": article(&format!("title: Knots\nmine: kept{}", optional_lines()), "Tie it.") })
        }
        Style::Rich => json!({
            "title": "Knots", "body_markdown": "Tie it.\n", "description": description, "tags": ["rope", "boats"],
            "series": series, "main_image": cover, "canonical_url": canonical,
        }),
    });
    blog.write(KNOTS, article(&format!("title: Knots\nid: {id}{lines}"), "Tie it."));
    blog.apply();
    (blog, id)
}

#[test]
fn an_update_keeps_the_style_and_every_field_that_the_file_leaves_out() {
    for style in STYLES {
        let (blog, id) = furnished(style, "\nprivate: unsent");
        let before = blog.stored(id);
        blog.replace(KNOTS, "Knots", "Hitches");
        blog.replace(KNOTS, "Tie it.", "Tie it well.");
        blog.apply();
        let after = blog.stored(id);
        assert_eq!(after.title, "Hitches");
        assert_eq!(
            after.body_markdown,
            before.body_markdown.replace("Knots", "Hitches").replace("it.", "it well.")
        );
        assert_eq!(after.collection_id, before.collection_id);
        assert_eq!(optional_values(after), OPTIONAL.map(|(_, value)| value), "{style:?}");
    }
}

#[test]
fn a_key_that_is_dropped_empty_or_null_is_cleared_and_can_be_set_again() {
    let with = |none: &str| OPTIONAL.map(|(key, _)| format!("\n{key}:{none}")).concat();
    for style in STYLES {
        let (blog, id) = furnished(style, &optional_lines());
        let apply = |lines: &str| {
            blog.write(KNOTS, article(&format!("title: Knots\nid: {id}{lines}"), "Tie it."));
            blog.apply();
            optional_values(blog.stored(id))
        };
        for lines in [String::new(), with(""), with(" null")] {
            assert_eq!(apply(&lines), ["Tie it.", "", "", "", ""], "{style:?} {lines}");
            assert_eq!(apply(&optional_lines()), OPTIONAL.map(|(_, value)| value), "{style:?} {lines}");
        }
    }
}

#[test]
fn an_empty_key_clears_a_field_that_the_file_never_had() {
    for style in STYLES {
        let (blog, id) = furnished(style, "");
        blog.replace(KNOTS, "id:", "series:\ncover_image:\nid:");
        blog.apply();
        assert_eq!(optional_values(blog.stored(id))[1..4], ["rope, boats", "", ""], "{style:?}");
    }
}

#[test]
fn only_an_explicit_false_unpublishes() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        for (line, published) in [("", true), ("published:", true), ("published: false", false)] {
            blog.write(KNOTS, article(&format!("title: knots\ntags: rust\n{line}"), &format!("Says {line}")));
            blog.apply();
            assert_eq!(blog.stored(id).published, published, "{style:?} {line}");
        }
    }
}

#[test]
fn a_create_sets_every_field_and_a_schedule_can_move() {
    let blog = Blog::new();
    blog.site.add_organization("harbor", &[USERNAME]);
    let in_days =
        |days: i64| jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + days * 86_400);
    let (first, second) = (in_days(30).unwrap(), in_days(60).unwrap());
    let rest = "title: Knots\npublished: true\norganization: harbor\nai_disclosure_level: no_ai";
    blog.write(KNOTS, article(&format!("{rest}\npublished_at: {first}{}", optional_lines()), "Tie it."));
    blog.apply();
    let stored = blog.only_article();
    assert_eq!((stored.published, stored.published_at), (true, Some(first)));
    assert_eq!((stored.organization.as_deref(), &*stored.ai_disclosure_level), (Some("harbor"), "no_ai"));
    assert_eq!(optional_values(stored), OPTIONAL.map(|(_, value)| value));

    blog.replace(KNOTS, &first.to_string(), &second.to_string());
    blog.apply();
    assert_eq!(blog.only_article().published_at, Some(second));
}

#[test]
fn a_bare_body_that_would_pass_for_front_matter_is_refused() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.replace(KNOTS, "Tie it well.", "---\npublished: false\n---\nText.");
    blog.byline("apply --yes").exits(1).says("Write the first rule as `***`");
    assert!(blog.writes().is_empty());
}

#[test]
fn a_synonym_of_an_ai_disclosure_level_is_stored_as_that_level() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        let file = blog.read(KNOTS);
        for (word, level) in
            [("ai_assisted", "some_ai"), ("Human", "no_ai"), ("undisclosed", "not_disclosed")]
        {
            blog.write(KNOTS, file.replace("tags:", &format!("ai_disclosure_level: {word}\ntags:")));
            blog.apply();
            assert_eq!(blog.stored(id).ai_disclosure_level, level);
        }
    }
}

#[test]
fn a_synonym_that_the_server_ignores_is_not_called_verified() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.replace(KNOTS, "tags:", "ai_disclosure_level: ai_assisted\ntags:");
    blog.site.queue_fault("PUT", Fault::StoreOther(json!({ "ai_disclosure_level": null })));
    blog.byline("apply --yes").exits(4);
    blog.apply();
    assert_eq!(blog.stored(id).ai_disclosure_level, "some_ai");
}
