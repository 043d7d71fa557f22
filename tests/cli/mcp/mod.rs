//! `byline mcp`, driven by a real client.

mod agent;
mod files;
mod gate;
mod limits;
mod many;
mod overflow;
mod protocol;
mod retries;
mod schema;
mod tools;
mod unseen;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::blog::{Blog, Style, article};

/// A blog whose one article, "knots", is published, managed and says "Tie it.". Its log of requests is empty.
fn published(style: Style) -> (Blog, u64) {
    let blog = Blog::new();
    let id = blog.managed(style, "knots", "Tie it.\n\nPull it.");
    blog.site.clear_requests();
    (blog, id)
}

/// Makes a draft in the browser, with the text of [`published`].
fn draft_in(blog: &Blog, style: Style, title: &str) -> u64 {
    let body = "Tie it.\n\nPull it.";
    blog.live(match style {
        Style::FrontMatter => {
            json!({ "body_markdown": article(&format!("title: {title}\npublished: false"), body) })
        }
        Style::Rich => json!({ "title": title, "published": false, "body_markdown": body }),
    })
}

/// A blog whose one article, "knots", is a draft without a file.
fn draft(style: Style) -> (Blog, u64) {
    let blog = Blog::new();
    let id = draft_in(&blog, style, "knots");
    (blog, id)
}

/// An edit whose replacement holds the text to find, so that making it twice shows.
fn tighten(id: u64) -> Value {
    json!({ "article_id": id, "edits": [{ "find": "Tie it", "replace": "Tie it well" }] })
}

/// On the hour.
fn next_week() -> Timestamp {
    Timestamp::from_second((Timestamp::now().as_second() / 3600 + 7 * 24) * 3600).unwrap()
}

#[track_caller]
fn assert_holds(blog: &Blog, id: u64, text: &str) {
    let body = blog.stored(id).body_markdown;
    assert!(body.contains(text), "no {text:?} in:\n{body}");
}

/// Everything is committed, and the command line finds nothing to do.
#[track_caller]
fn assert_in_step(blog: &Blog) {
    assert_eq!(blog.git("status --porcelain"), "");
    blog.assert_settled();
}
