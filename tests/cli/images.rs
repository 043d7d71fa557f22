//! Local images and covers, and the addresses that DEV is given for them.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    blog::{Blog, KNOTS, Output, STYLES, Style, article},
    web::Web,
};

const RAW: &str = "https://raw.githubusercontent.com/owner/blog";

fn on_github() -> Blog {
    let blog = Blog::new();
    blog.git("remote add origin git@github.com:owner/blog.git");
    blog
}

/// Commits, and leaves the repository as a push would.
fn push(blog: &Blog) {
    blog.commit();
    blog.git("update-ref refs/remotes/origin/main HEAD");
}

/// The address that the image at `path` gets if it is first used now.
fn address(blog: &Blog, path: &str, encoded: &str) -> String {
    let commit = blog.git("rev-parse origin/main");
    let blob = Output::of(blog.program("git").args(["rev-parse", &format!("origin/main:{path}")])).stdout;
    format!("{RAW}/{}/{encoded}?v={}", commit.trim(), &blob[..12])
}

/// A managed article that shows `articles/a.png`.
fn illustrated(style: Style) -> (Blog, u64) {
    let blog = on_github();
    let id = blog.managed(style, "knots", "Before.\n\nAfter.");
    blog.write("articles/a.png", "one");
    blog.replace("articles/knots.md", "Before.", "Before.\n\n![A knot](./a.png)");
    push(&blog);
    blog.apply();
    (blog, id)
}

#[test]
fn every_form_of_local_image_gets_an_address_and_code_does_not() {
    let blog = on_github();
    blog.write("articles/knots/my knot.png", "one");
    blog.write("shared/logo.png", "two");
    let body = "![a](my knot.png \"T\") ![b](<./my knot.png>) ![c](my%20knot.png)\n\n<img src=\"/shared/logo.png\">\n\n\
                ![d][logo] `![e](my knot.png)`\n\n[logo]: ../../shared/logo.png";
    blog.write("articles/knots/index.md", article("title: Knots\ncover_image: ../../shared/logo.png", body));
    push(&blog);
    let knot = address(&blog, "articles/knots/my knot.png", "articles/knots/my%20knot.png");
    let logo = address(&blog, "shared/logo.png", "shared/logo.png");
    blog.apply();

    let expected = format!(
        "![a]({knot} \"T\") ![b](<{knot}>) ![c]({knot})\n\n<img src=\"{logo}\">\n\n![d][logo] `![e](my knot.png)`\n\n[logo]: {logo}\n"
    );
    assert!(blog.stored(1).body_markdown.ends_with(&expected), "{}", blog.stored(1).body_markdown);
    assert_eq!(blog.stored(1).main_image, Some(logo));
}

#[test]
fn an_address_lasts_as_long_as_the_bytes() {
    for style in STYLES {
        let (blog, id) = illustrated(style);
        let first = address(&blog, "articles/a.png", "articles/a.png");

        blog.git("checkout -q --orphan squashed");
        blog.replace("articles/knots.md", "After.", "Afterwards.");
        push(&blog);
        blog.apply();
        assert!(blog.stored(id).body_markdown.contains(&first));

        blog.write("articles/a.png", "two");
        push(&blog);
        assert_eq!(blog.planned(), ["update articles/knots.md"]);
        blog.apply();
        assert!(blog.stored(id).body_markdown.contains(&address(&blog, "articles/a.png", "articles/a.png")));
        assert!(!blog.stored(id).body_markdown.contains(&first));
    }
}

#[test]
fn an_image_that_dev_could_not_load_blocks_only_its_article() {
    let blog = on_github();
    blog.write("articles/pushed.png", "old");
    push(&blog);
    blog.write("articles/pushed.png", "new");
    blog.write(
        "articles/a.md",
        article("title: A", "![x](gone.png)\n\n![y](pushed.png)\n\n![z](../../outside.png)"),
    );
    blog.write("articles/b.md", article("title: B", "Text."));
    assert_snapshot!(blog.byline("plan"), @r#"
    exit 1
    + create articles/b.md (draft)
        title: "B"
        body: 1 word
        Cannot be undone: the API cannot delete an article; only the website can.

    error[image]: the image `gone.png` does not exist
     --> articles/a.md:5:6
      |
    5 | ![x](gone.png)
      |      ^^^^^^^^
      |
      = help: Correct the path, which starts from the article's folder. Letter case matters.

    error[image-address]: the image articles/pushed.png is not pushed yet, so DEV could not load it
     --> articles/a.md:7:6
      |
    7 | ![y](pushed.png)
      |      ^^^^^^^^^^
      |
      = help: Commit it and run `git push`, or let `byline publish` do both.

    error[image]: the image `../../outside.png` lies outside the repository
     --> articles/a.md:9:6
      |
    9 | ![z](../../outside.png)
      |      ^^^^^^^^^^^^^^^^^
      |
      = help: Copy it into the repository, or give its https:// address.

    Plan: 1 to create, 1 blocked by errors.
    Next: byline apply
    "#);

    blog.byline("apply --yes").exits(1);
    assert_eq!(blog.site.articles().len(), 1);
    blog.write("articles/a.md", article("title: A", "![y](pushed.png)"));
    push(&blog);
    blog.apply();
}

#[test]
fn an_untracked_image_needs_a_base_address_or_git_add() {
    let blog = Blog::new();
    blog.write("articles/a.png", "one");
    blog.write("articles/a.md", article("title: A", "![x](a.png)"));
    blog.byline("apply --yes").exits(1).says("Run `git add`");

    blog.write("byline.toml", "image_base = \"https://cdn.example/blog/\"\n");
    blog.apply();
    assert!(
        blog.stored(1)
            .body_markdown
            .ends_with("![x](https://cdn.example/blog/articles/a.png?v=43dd47ea691c)\n")
    );
}

#[test]
fn another_tools_address_is_the_same_image_until_the_bytes_change() {
    let blog = on_github();
    let old = "https://raw.githubusercontent.com/owner/old-name/master/articles/a.png";
    let id = blog.live(json!({ "body_markdown": article(&format!("title: A\ncover_image: {old}"), &format!("![x]({old})")) }));
    blog.write("articles/a.png", "one");
    blog.write("articles/a.md", article(&format!("title: A\ncover_image: a.png\nid: {id}"), "![x](./a.png)"));
    push(&blog);
    blog.assert_settled();
    blog.apply();
    assert!(blog.writes().is_empty());

    blog.write("articles/a.png", "two");
    push(&blog);
    blog.apply();
    assert!(!blog.stored(id).body_markdown.contains("old-name"));
}

#[test]
fn an_image_that_another_tool_left_as_a_path_is_repaired() {
    let blog = on_github();
    let id = blog.live(json!({ "body_markdown": article("title: A", "<img src=\"a.png\">") }));
    blog.write("articles/a.png", "one");
    blog.write("articles/a.md", article(&format!("title: A\nid: {id}"), "<img src=\"a.png\">"));
    push(&blog);
    assert_eq!(blog.planned(), ["update articles/a.md"]);
    blog.apply();
    assert!(blog.stored(id).body_markdown.contains(RAW));
}

#[test]
fn pull_turns_a_moved_image_back_into_its_path() {
    for style in STYLES {
        let (blog, id) = illustrated(style);
        let image = format!("![A knot]({})", address(&blog, "articles/a.png", "articles/a.png"));
        blog.replace_in_browser(id, &format!("{image}\n\nAfter."), &format!("After.\n\nSee: {image}"));
        blog.byline("pull").exits(0);
        assert!(blog.read("articles/knots.md").ends_with("Before.\n\nAfter.\n\nSee: ![A knot](./a.png)\n"));
        blog.apply();
    }
}

#[test]
fn rollback_restores_a_removed_image_by_path_and_a_replaced_one_by_address() {
    for style in STYLES {
        let (blog, id) = illustrated(style);
        let (file, live) = (blog.read("articles/knots.md"), blog.stored(id).body_markdown);
        blog.replace("articles/knots.md", "![A knot](./a.png)", "Gone.");
        push(&blog);
        blog.apply();
        blog.byline("rollback articles/knots.md --yes").exits(0);
        assert_eq!((blog.read("articles/knots.md"), blog.stored(id).body_markdown), (file, live.clone()));

        blog.write("articles/a.png", "two");
        push(&blog);
        blog.apply();
        blog.byline("rollback articles/knots.md --yes").exits(0);
        assert_eq!(blog.stored(id).body_markdown, live);
        blog.assert_settled();
    }
}

#[test]
fn import_saves_images_without_sending_the_key() {
    let web = Web::start(|path| if path.contains("gone") { "404 Not Found" } else { "200 OK" }.to_owned());
    let images = &web.url;
    let blog = Blog::new();
    let body = format!("![a]({images}/up/..%2FKnot.md) ![b]({images}/gone.png)\n");
    let id =
        blog.live(json!({ "title": "Knots", "published": true, "tags": ["rope"], "body_markdown": body }));
    blog.byline("import --images")
        .exits(0)
        .says("gone.png was not saved: HTTP 404")
        .says("1 article and 1 image");

    assert!(!web.requests().concat().contains(byline::testing::sandbox::KEY));
    assert_eq!(blog.read("articles/images/knots/knot.png"), "PNG");
    assert!(
        blog.read("articles/knots.md")
            .ends_with(&format!("![a](./images/knots/knot.png) ![b]({images}/gone.png)\n"))
    );
    blog.assert_settled();

    blog.replace("articles/knots.md", "![b]", "![c]");
    blog.apply();
    assert_eq!(blog.stored(id).body_markdown, body.replace("![b]", "![c]"));
}

#[test]
fn allowing_missing_images_does_not_allow_unpushed_ones() {
    let blog = on_github();
    blog.write("articles/new.png", "new");
    blog.write("articles/a.md", article("title: A\nbyline_allow: image", "![x](gone.png) ![y](new.png)"));
    blog.byline("apply --yes").exits(1).says("is not pushed yet");
    assert!(blog.writes().is_empty());
    push(&blog);
    blog.apply();
}

#[test]
fn import_saves_the_images_of_a_file_that_was_imported_earlier() {
    let (blog, web) = (Blog::new(), Web::answering("200 OK"));
    let body = format!("Text. ![a]({}/a.png)\n", web.url);
    blog.live(json!({ "title": "Knots", "published": true, "body_markdown": body, "main_image": format!("{}/c.png", web.url) }));
    blog.managed(Style::Rich, "mine", &format!("By hand. ![b]({}/b.png)", web.url));
    blog.byline("import").exits(0);
    blog.byline("import --images").exits(0).says("and 2 images");
    let text = blog.read(KNOTS);
    assert!(
        text.contains("./images/knots/c.png") && text.ends_with("![a](./images/knots/a.png)\n"),
        "{text}"
    );
    assert!(blog.read("articles/mine.md").contains(&web.url) && blog.writes().is_empty());
    blog.assert_settled();
}

#[test]
fn the_repositorys_own_raw_address_counts_as_a_path() {
    let (blog, typed) = (on_github(), format!("{RAW}/main/articles/a.png"));
    let text = article(
        &format!("title: Knots\ncover_image: {typed}"),
        &format!("Tie it. ![x]({typed}) ![y]({RAW}/main/gone.png)"),
    );
    let id = blog.live(json!({ "body_markdown": text }));
    blog.write("articles/a.png", "one");
    blog.write(KNOTS, &text);
    push(&blog);
    blog.apply();
    assert!(blog.writes().is_empty());

    blog.write("articles/a.png", "two");
    blog.byline("plan").exits(1).says("is not pushed yet");
    push(&blog);
    let fresh = address(&blog, "articles/a.png", "articles/a.png");
    blog.apply();
    assert!(blog.stored(id).body_markdown.contains(&format!("![x]({fresh}) ![y]({RAW}/main/gone.png)")));
    assert_eq!(blog.stored(id).main_image, Some(fresh));

    blog.replace_in_browser(id, "Tie it.", "Tie it well.");
    blog.byline("pull").exits(0);
    assert!(blog.read(KNOTS).contains(&format!("Tie it well. ![x]({typed})")), "{}", blog.read(KNOTS));
    blog.apply();
    blog.replace(KNOTS, "gone.png", "never.png");
    blog.byline("plan").exits(1).says("never.png` does not exist");
}

#[test]
fn a_videos_own_files_and_srcset_are_reported() {
    let blog = Blog::new();
    let body = "<video src=\"a.mp4\"></video>\n\n<img src=\"https://a.example/a.png\" srcset=\"b.png 2x\">";
    blog.write(KNOTS, article("title: Knots", body));
    blog.byline("plan").exits(1).says("DEV could not load `a.mp4`").says("DEV removes `srcset`");
}
