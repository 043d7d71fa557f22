//! Text stays text, in Forem's front matter and in the terminal.

use byline::testing::sandbox::Fault;
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::blog::{Blog, Output, STYLES, Style, article};

/// None of these loses a character to Forem's clean-up of titles.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    ":", ": ", "\"", "'", "\\", "\\n", "\\\"", "#", " # ", "---", " --- ", "-", "- ", "...", "title:", "title: ",
    "description: ", "tags: #a", "Published: ", "@_x_", "@", "_", "é", "日本語", "🚀", "—", "no", "Yes", "null", "~",
    "true", "off", "1.10", "0x1F", "2024-01-02", "12:30", ":sym", "*a", "&a", "!t", "|", ">", "[", "]", "{", "}",
    ",", "%", "`", "<<", "=", "?", " ", "word",
];

/// A title, a description and a series.
fn fields() -> impl Strategy<Value = [String; 3]> {
    let text = || {
        vec(select(PIECES), 1..5)
            .prop_map(|pieces| pieces.concat().split_whitespace().collect::<Vec<_>>().join(" "))
            .prop_filter("blank", |text| !text.is_empty())
    };
    [text(), text(), text()]
}

/// Enough articles to make the most of each run of the binary, with different titles.
fn batch() -> impl Strategy<Value = Vec<[String; 3]>> {
    let is_distinct = |batch: &Vec<[String; 3]>| {
        batch.iter().enumerate().all(|(n, fields)| batch[..n].iter().all(|other| other[0] != fields[0]))
    };
    vec(fields(), 20).prop_filter("repeated title", is_distinct)
}

fn assert_stored_as_written(blog: &Blog, batch: &[[String; 3]]) {
    for (n, fields) in batch.iter().enumerate() {
        // A JSON string is a YAML string too.
        let [title, description, series] = fields.each_ref().map(|text| json!(text));
        let lines = format!("title: {title}\ndescription: {description}\nseries: {series}");
        blog.write(&format!("articles/case-{n:02}.md"), article(&lines, "Text."));
    }
    blog.byline("apply --yes --allow-bulk").exits(0);
    blog.assert_settled();
    let stored =
        blog.site.articles().into_iter().map(|a| [a.title, a.description, a.series.unwrap_or_default()]);
    assert_eq!(stored.collect::<Vec<_>>(), batch);
}

proptest! {
    #![proptest_config(Config {
        cases: 2,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn awkward_fields_keep_their_meaning_when_created_and_updated(first in batch(), second in batch()) {
        let blog = Blog::new();
        assert_stored_as_written(&blog, &first);
        assert_stored_as_written(&blog, &second);

        let other = blog.beside("other");
        other.git("init -q");
        other.byline("import --drafts").exits(0);
        other.assert_settled();
    }

    #[test]
    fn awkward_fields_keep_their_meaning_in_articles_made_in_the_browser(batch in batch()) {
        let blog = Blog::new();
        for (n, style) in STYLES.iter().cycle().take(batch.len()).enumerate() {
            blog.live(style.fields(&format!("Case {n:02}"), "Text."));
        }
        blog.byline("import").exits(0);
        assert_stored_as_written(&blog, &batch);
    }
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    const ESCAPES: &str = "\x1b]0;x\x07\x1b[2J\u{9b}2J\u{202e}";
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.edit_in_browser(id, |editor| (editor.title, editor.body) = (format!("A{ESCAPES}"), ESCAPES.into()));
    blog.live(json!({ "title": format!("Live{ESCAPES}"), "published": true }));
    let title = r#"title: "New\e]0;x\a\e[2J\u009B2J\u202E""#;
    blog.write("articles/new.md", article(title, ESCAPES));
    blog.write("articles/broken.md", article(&format!("title: T\npublished: {ESCAPES}"), ""));
    blog.site.queue_fault("POST", Fault::error(422, ESCAPES));
    for command in ["plan", "plan --format json", "apply --yes", "apply --yes", "import"] {
        // With colours off, escape sequences would be stripped anyway.
        let output = Output::of(blog.command(command).env("CLICOLOR_FORCE", "1")).to_string();
        let found = ["\x1b]", "\x07", "\x1b[2J", "\u{9b}", "\u{202e}"].map(|escape| output.contains(escape));
        assert_eq!(found, [false; 5], "{command}: {output:?}");
    }
    assert_eq!(blog.writes().len(), 2);
}
