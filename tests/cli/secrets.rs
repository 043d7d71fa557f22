//! The key stays out of everything that byline shows or stores.

use byline::testing::sandbox::{Fault, KEY};
use serde_json::json;

use crate::blog::{Blog, KNOTS, Style, article};

/// Plans and applies, and checks every output, the plan file and all of git's history.
#[track_caller]
fn assert_key_is_kept(blog: &Blog, options: &str) {
    for command in ["plan --format json", "plan --out next.plan", "apply --yes"] {
        let output = blog.byline(&format!("{command} {options}")).to_string();
        assert!(!output.contains(KEY), "{command}: {output}");
    }
    assert!(!blog.read("next.plan").contains(KEY));
    assert!(!blog.git("log --all -p").contains(KEY));
}

#[test]
fn a_key_that_the_server_echoes_is_not_repeated() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    for status in [422, 400, 500] {
        blog.site.queue_fault("PUT", Fault::error(status, &format!("Bad request from {KEY}")));
        assert_key_is_kept(&blog, "");
    }
    assert_key_is_kept(&blog, "");
    assert_eq!(blog.writes().len(), 4);
    blog.assert_settled();
}

#[test]
fn a_file_that_holds_the_key_is_neither_sent_nor_quoted() {
    let blog = Blog::new();
    let id = blog.live(json!({ "title": "Live", "body_markdown": "Text." }));
    for (fields, body) in [
        ("title: New".to_owned(), KEY),
        (format!("title: Drifted\nid: {id}"), KEY),
        (format!("title: Broken\npublished: {KEY}"), "Text."),
    ] {
        blog.write(KNOTS, article(&fields, body));
        assert_key_is_kept(&blog, "");
        blog.byline("plan").exits(1).says("holds your API key");
    }
    assert!(blog.writes().is_empty());
}

#[test]
fn a_key_pasted_into_a_live_article_is_not_copied() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.replace_in_browser(id, "Tie it.", KEY);
    assert_key_is_kept(&blog, "");
    assert_key_is_kept(&blog, "--overwrite articles/knots.md");
    blog.byline("plan").exits(1).says("holds your API key");

    blog.live(json!({ "title": "Other", "published": true, "body_markdown": KEY }));
    blog.byline("import").exits(1).says("holds your API key");
    assert!(!blog.dir.join("articles/other.md").exists());
    assert_key_is_kept(&blog, "");
}
