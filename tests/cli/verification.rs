//! A write counts only once the server is seen to hold it.

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, KNOTS, STYLES, Style, article};

#[test]
fn a_success_that_stored_nothing_is_caught_and_written_again() {
    for style in STYLES {
        let (blog, id) = Blog::with_pending_edit(style);
        for fault in [Fault::IgnoreWrite, Fault::PretendWrite] {
            blog.site.queue_fault("PUT", fault);
            blog.byline("apply --yes").exits(4).says("stored nothing");
        }
        blog.apply();
        assert!(blog.stored(id).body_markdown.contains("well"));
    }
}

#[test]
fn a_change_of_tags_alone_that_was_not_stored_is_caught() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace(KNOTS, "rust", "rust, rope");
        blog.site.queue_fault("PUT", Fault::PretendWrite);
        blog.byline("apply --yes").exits(4).says("stored nothing");
        blog.apply();
        assert_eq!(blog.stored(id).tags, ["rust", "rope"]);
    }
}

#[test]
fn a_create_that_stored_nothing_is_caught_and_can_be_made_again() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.site.queue_fault("POST", Fault::PretendWrite);
    blog.byline("apply --yes").exits(4).says("not in the account's list");
    blog.byline("apply --yes").exits(1).says("byline forget articles/knots.md");
    blog.byline("forget articles/knots.md").exits(0);
    blog.apply();
    assert_eq!(blog.only_article().title, "Knots");
}

#[test]
fn a_success_that_stored_something_else_is_caught_and_can_be_repaired() {
    for (other, part) in [
        (json!({ "body_markdown": "Tie" }), "body"),
        (json!({ "title": "Other" }), "title"),
        (json!({ "published": false }), "published"),
    ] {
        let (blog, id) = Blog::with_pending_edit(Style::Rich);
        blog.site.queue_fault("PUT", Fault::StoreOther(other));
        blog.byline("apply --yes").exits(4).says(&format!("differs in {part}")).says("byline rollback");
        assert_eq!(blog.planned().len(), 1, "{part}");

        blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
        blog.assert_settled();
        let stored = blog.stored(id);
        assert_eq!(
            (&*stored.title, &*stored.body_markdown, stored.published),
            ("knots", "Tie it well.\n", true)
        );
    }
}

#[test]
fn a_liquid_error_that_replaced_the_page_is_caught() {
    let (blog, id) = Blog::with_pending_edit(Style::FrontMatter);
    blog.write("byline.toml", "[check]\nallow = [\"liquid-syntax\"]\n");
    blog.replace(KNOTS, "well.", "well. {% endraw %}");
    assert_snapshot!(blog.byline("apply --yes").exits(4), @r#"
    exit 4
    ~ update articles/knots.md (id 1, published)
        body: +2 -0 words
          8 ~ Tie it{+ well+}.{+ {% endraw %}+}

    Plan: 1 to update.

    unverified articles/knots.md (rev [rev])
               [server]/writer/knots-79b9
               the page now shows nothing but "Liquid syntax error: Unknown tag 'endraw'"
               To go back, run `byline rollback articles/knots.md`. Or correct the file and apply again.
    Applied [run]: 1 not verified.
    note: commit and push articles/knots.md, since other clones lack the text that was sent
    "#);
    blog.replace(KNOTS, " {% endraw %}", "");
    blog.apply();
    assert!(blog.stored(id).body_html.contains("Tie it well."));
}

#[test]
fn a_refusal_is_shown_in_the_servers_words_and_stops_no_other_article() {
    let blog = Blog::new();
    let ids = ["a", "b", "c"].map(|name| blog.managed(Style::Rich, name, "Old."));
    blog.site.break_link("https://dead.example/");
    for (name, body) in [("a", "New."), ("b", "{% embed https://dead.example/ %}"), ("c", "New.")] {
        blog.replace(&format!("articles/{name}.md"), "Old.", body);
    }
    blog.site.queue_fault("POST", Fault::error(422, "Title has already been used in the last five minutes"));
    blog.write("articles/d.md", article("title: d", "New."));
    blog.byline("plan --out next.plan").exits(0);
    assert_snapshot!(blog.byline("apply next.plan").exits(1), @"
    exit 1
    updated    articles/a.md (rev [rev])
               [server]/writer/a-79b9
    refused    articles/b.md
               DEV refused it: URL provided was not found; please check and try again: https://dead.example/
    updated    articles/c.md (rev [rev])
               [server]/writer/c-6d2c
    refused    articles/d.md
               DEV refused it: Title has already been used in the last five minutes
    Applied [run]: 2 updated, 2 refused.
    note: commit and push articles/a.md, articles/c.md, since other clones lack the text that was sent
    ");
    assert_eq!(ids.map(|id| blog.stored(id).body_markdown), ["New.\n", "Old.\n", "New.\n"]);
    assert_eq!(blog.planned(), ["update articles/b.md", "create articles/d.md"]);

    blog.replace("articles/b.md", "dead.example", "alive.example");
    blog.apply();
}
