//! Edits made on DEV come back into a file in its own syntax, and what was never sent stays in it.

use byline::testing::sandbox::{KEY, Request};
use insta::assert_snapshot;
use serde_json::json;

use crate::{
    blog::{Blog, Output, Style, article},
    site::{KNOTS as PAGE, hugo},
};

const KEYS: &str = "title: Knots\ndate: 2020-01-02\ndraft: false\ntags: [rust]\ndevto: true";
const FIGURE: &str = r#"{{< figure src="/knot.png" alt="Rope" caption="A knot" >}}"#;

fn live_page(body: &str) -> Blog {
    let blog = hugo(&article(KEYS, body));
    blog.apply();
    blog
}

fn body_of(blog: &Blog) -> String {
    blog.read(PAGE).split_once("\n---\n\n").unwrap().1.trim_end().to_owned()
}

#[test]
fn an_example_that_was_added_in_the_browser_is_not_taken_for_the_embed() {
    let blog = live_page("Watch.\n\n{{< youtube abcdefghijk >}}");
    let example = "```liquid\n{% youtube abcdefghijk %}\n```";
    blog.replace_in_browser(1, "Watch.", &format!("Watch.\n\n{example}"));
    blog.byline("pull").exits(0);
    assert_eq!(body_of(&blog), format!("Watch.\n\n{example}\n\n{{{{< youtube abcdefghijk >}}}}"));
    blog.assert_settled();
}

#[test]
fn a_caption_and_a_word_change_and_nothing_else_does() {
    let body = format!("Take the rope\nin one hand and\npull it.\n\n{FIGURE}");
    let blog = live_page(&body);
    blog.replace_in_browser(1, "A knot", "A bowline");
    blog.replace_in_browser(1, "one hand", "each hand");
    blog.byline("pull").exits(0);
    assert_eq!(body_of(&blog), body.replace("A knot", "A bowline").replace("one hand", "each hand"));
    blog.assert_settled();
}

#[test]
fn an_edit_that_a_shortcode_cannot_say_is_a_conflict() {
    let blog = live_page(&format!("Look.\n\n{FIGURE}"));
    blog.replace_in_browser(1, "A knot</figcaption>", "A knot\n\nand more</figcaption>");
    blog.byline("pull").exits(3);
    let body = body_of(&blog);
    assert_snapshot!(body.lines().map(|line| line.split(" r1-").next().unwrap()).collect::<Vec<_>>().join("\n"), @r#"
    Look.

    <<<<<<< file
    {{< figure src="/knot.png" alt="Rope" caption="A knot" >}}
    =======
    ![Rope](/knot.png)
    <figcaption>A knot

    and more</figcaption>
    >>>>>>> DEV
    "#);
}

#[test]
fn rolling_back_an_overwrite_keeps_the_attributes() {
    let body =
        format!("## Start {{#start}}\n\nTie it\nwell.\n\n```go {{linenos=true}}\ntie()\n```\n\n{FIGURE}");
    let blog = live_page(&body);
    blog.replace_in_browser(1, "Tie it", "Lash it");
    let in_browser = blog.stored(1).body_markdown;
    blog.replace(PAGE, &format!("\n\n{FIGURE}"), "");
    blog.commit();
    blog.byline(&format!("apply --yes --overwrite {PAGE}")).exits(0);

    blog.byline(&format!("rollback {PAGE} --yes")).exits(0);
    assert_eq!(blog.stored(1).body_markdown, in_browser);
    assert_eq!(body_of(&blog), body.replace("Tie it", "Lash it"));
    blog.assert_settled();
}

#[test]
fn a_rollback_keeps_an_anchor_that_came_with_the_write() {
    let blog = live_page("## Start\n\nTie it.");
    blog.replace(PAGE, "Start\n\nTie it.", "Start {#start}\n\nCut it.");
    blog.commit();
    blog.apply();
    blog.byline(&format!("rollback {PAGE} --yes")).exits(0);
    assert_eq!(body_of(&blog), "## Start {#start}\n\nTie it.");
    blog.assert_settled();
}

/// `articles/a0.md` links to `articles/a1.md`, and both are live. Returns the link as DEV has it.
fn linked() -> (Blog, String) {
    let blog = Blog::new();
    let target = blog.managed(Style::Rich, "a1", "The target.");
    blog.write(
        "articles/a0.md",
        article("title: First\npublished: true\ntags: rust", "See [it](./a1.md#top)."),
    );
    blog.commit();
    blog.apply();
    let link = format!("[it]({}#top)", blog.stored(target).url);
    (blog, link)
}

#[test]
fn a_link_outlives_the_name_of_its_target() {
    let (blog, link) = linked();
    blog.git("mv articles/a1.md articles/b1.md");
    for words in ["See", "Do see"] {
        blog.replace("articles/a0.md", words, &format!("Do {}", words.to_lowercase()));
        blog.commit();
        blog.apply().says("1 updated");
        assert!(blog.stored(2).body_markdown.contains(&link));
    }
}

#[test]
fn a_rollback_keeps_a_link_that_was_repaired() {
    let (blog, _) = linked();
    blog.git("mv articles/a1.md articles/b1.md");
    blog.replace("articles/a0.md", "See [it](./a1.md", "Read [it](./b1.md");
    blog.commit();
    blog.apply();
    blog.byline("rollback articles/a0.md --yes").exits(0);
    assert!(blog.read("articles/a0.md").ends_with("See [it](./b1.md#top).\n"));
    blog.assert_settled();
}

#[test]
fn a_link_needs_no_file_in_a_sparse_checkout() {
    let (blog, link) = linked();
    blog.git("sparse-checkout set --no-cone /* !/articles/a1.md");
    blog.assert_settled();
    blog.replace("articles/a0.md", "See", "Read");
    blog.apply().says("1 updated");
    assert!(blog.stored(2).body_markdown.contains(&link));
}

#[test]
fn a_link_that_nothing_explains_does_not_replace_a_live_address() {
    let blog = Blog::new();
    let id = blog.live(Style::Rich.fields("First", "See [it](https://dev.example/it)."));
    blog.write("articles/a0.md", article(&format!("id: {id}\ntitle: First"), "See [it](./a1.md)."));
    blog.byline("apply --yes --overwrite articles/a0.md").exits(1).says("would replace the address");
    assert!(blog.writes().is_empty());
}

const TEASER: &str =
    "Everything that I wish I had known about rope before I sailed across the bay for the first time...";

#[test]
fn a_description_that_only_looks_generated_is_the_writers() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    let generated = blog.stored(id).description;
    blog.replace("articles/knots.md", "title:", &format!("description: {TEASER}\ntitle:"));
    blog.commit();
    blog.apply();
    blog.byline("rollback articles/knots.md --yes").exits(0);
    assert_eq!(blog.stored(id).description, generated);
    blog.assert_settled();

    let headers = [("User-Agent", "other/1.0"), ("api-key", KEY), ("Content-Type", "application/json")];
    blog.site.handle(Request {
        method: "PUT".into(),
        target: format!("/api/articles/{id}"),
        headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
        body: json!({ "article": { "description": TEASER } }).to_string().into(),
    });
    blog.replace("articles/knots.md", "title:", "description: Mine\ntitle:");
    blog.byline("apply --yes").exits(3);
    assert_eq!(blog.stored(id).description, TEASER);
}

#[test]
fn undo_keeps_the_lines_that_were_added_to_the_front_matter_in_the_browser() {
    let (blog, id) = Blog::with_pending_edit(Style::FrontMatter);
    let run = blog.byline("apply --yes --format json").exits(0).json();
    blog.replace_in_browser(id, "tags: rust\n", "tags: rust\n# Ask Legal.\nreviewed: yes\n");
    blog.byline(&format!("undo {} --yes", run["run"].as_str().unwrap())).exits(0);
    let stored = blog.stored(id).body_markdown;
    assert!(stored.contains("# Ask Legal.\nreviewed: yes\n") && stored.ends_with("Tie it.\n"), "{stored}");
    blog.assert_settled();
}

#[test]
fn a_paragraph_that_dev_deletes_and_the_file_joins_is_a_conflict() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Take the rope in one hand\n\nand pull\n\nThe end.");
    blog.replace_in_browser(id, "and pull\n\n", "");
    blog.replace("articles/knots.md", "hand\n\nand", "hand and");
    blog.byline("pull").exits(3);
    assert!(blog.read("articles/knots.md").contains("<<<<<<<"));
}

#[test]
fn taking_back_a_write_shows_no_text_of_a_draft_in_a_public_log() {
    let blog = Blog::new();
    let in_ci = |args: &str| Output::of(blog.command(args).env("CI", "true"));
    blog.write("articles/a.md", article("title: A", "Tie it."));
    blog.commit();
    blog.apply();
    blog.replace_in_browser(1, "Tie it.", "Embargoed.");
    let run = blog.byline("apply --yes --overwrite articles/a.md --format json").exits(0).json();
    let undo = format!("undo {}", run["run"].as_str().unwrap());
    let assert_withheld = |args: &str| {
        blog.byline(args).says("Embargoed");
        let shown =
            in_ci(args).says("not shown").to_string() + &in_ci(&format!("{args} --format json")).to_string();
        assert!(!shown.contains("Embargoed"), "{shown}");
    };
    assert_withheld("rollback articles/a.md");
    assert_withheld(&undo);

    blog.replace("articles/a.md", "Tie it.", "Cut it.");
    blog.commit();
    blog.apply();
    assert_withheld(&undo);
}
