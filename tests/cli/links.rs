//! Relative links between articles.

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;

use crate::blog::{Blog, Style, article};

fn series(published: bool) -> Blog {
    let blog = Blog::new();
    let fields = |title| format!("title: {title}\npublished: {published}\ntags: rust");
    blog.write("articles/one.md", article(&fields("One"), "On to [two](./two/index.md#start)."));
    blog.write("articles/two/index.md", article(&fields("Two"), "Back to [one](../one.md)."));
    blog.commit();
    blog
}

#[track_caller]
fn assert_linked(blog: &Blog) {
    let (one, two) = (blog.stored(1), blog.stored(2));
    assert!(one.body_markdown.ends_with(&format!("[two]({}#start).\n", two.url)), "{}", one.body_markdown);
    assert!(two.body_markdown.ends_with(&format!("[one]({}).\n", one.url)), "{}", two.body_markdown);
}

#[test]
fn a_link_becomes_the_live_address_and_other_links_stay() {
    let blog = Blog::new();
    let knots = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.write("articles/a.md", article("title: A", "[k](knots.md#end) [r](../README.md) `[c](knots.md)`"));
    blog.apply();
    let expected = format!("[k]({}#end) [r](../README.md) `[c](knots.md)`\n", blog.stored(knots).url);
    assert!(blog.stored(2).body_markdown.ends_with(&expected));
    assert_eq!(blog.writes().len(), 1);
}

#[test]
fn parts_that_are_published_together_come_out_right_in_one_apply() {
    let blog = series(true);
    blog.byline("plan --out next.plan").exits(0);
    blog.byline("apply next.plan").exits(0);
    assert_linked(&blog);
    blog.assert_settled();

    blog.byline("apply next.plan").exits(0);
    assert_eq!(blog.writes().len(), 4);
}

#[test]
fn publishing_drafts_replaces_their_temporary_addresses_in_the_same_write() {
    let blog = series(false);
    blog.apply();
    assert_linked(&blog);
    for path in ["articles/one.md", "articles/two/index.md"] {
        blog.replace(path, "published: false", "published: true");
    }
    assert_snapshot!(blog.byline("plan articles"), @"
    exit 0
    ~ update articles/one.md (id 1, to be published)
        published: false -> true
        body: +7 -16 words
          7 - On to [two]([server]/writer/two-6d2c-temp-slug-7808485#start).
          7 + On to [two](<known after apply>#start).
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    ~ update articles/two/index.md (id 2, to be published)
        published: false -> true
        body: +6 -15 words
          7 - Back to [one]([server]/writer/one-79b9-temp-slug-3904242).
          7 + Back to [one](<known after apply>).
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    Plan: 2 to publish.
    Next: byline apply articles
    ");
    blog.apply();
    assert_linked(&blog);
    let published =
        blog.writes().into_iter().filter_map(|write| write.after).filter(|article| article.published);
    assert_eq!(published.filter(|article| article.body_markdown.contains("temp-slug")).count(), 0);
}

#[test]
fn a_published_article_cannot_link_to_a_draft() {
    let blog = series(false);
    blog.apply();
    blog.replace("articles/one.md", "published: false", "published: true");
    blog.byline("apply --yes").exits(1).says("leads from a published article to a draft");
    assert!(!blog.stored(1).published);
    blog.git("checkout articles");
    blog.assert_settled();
}

#[test]
fn a_part_cannot_go_out_without_the_one_it_waits_for() {
    let blog = series(true);
    blog.byline("apply --yes --only articles/one.md").exits(1).says("Apply the two together");
    assert!(blog.writes().is_empty());
    blog.apply();
}

#[test]
fn links_that_a_failure_left_unfilled_are_planned_again() {
    let blog = series(true);
    blog.site.queue_fault("PUT", Fault::error(422, "Try again"));
    blog.byline("apply --yes").exits(1);
    assert_eq!(blog.planned().len(), 1);
    blog.apply();
    assert_linked(&blog);
}

#[test]
fn check_warns_of_a_link_to_a_file_that_is_gone() {
    let blog = series(true);
    blog.remove("articles/two/index.md");
    blog.byline("check").exits(0).says("warning[link]: the link `./two/index.md#start` leads to no file");
    blog.replace("articles/one.md", "tags:", "byline_allow: link\ntags:");
    assert!(!blog.byline("check").exits(0).stdout.contains("warning"));
}

#[test]
fn a_link_to_a_repeated_heading_of_another_article_says_how_to_reach_it() {
    let blog = Blog::new();
    blog.write("articles/a.md", article("title: A", "## Setup\n\nOne.\n\n## Setup\n\nTwo."));
    blog.write("articles/b.md", article("title: B", "[One](a.md#setup), [two](a.md#setup-1)."));
    let plan = blog
        .byline("plan")
        .exits(0)
        .says("`a.md#setup-1` names a repeated heading")
        .says("<a name=\"setup-1\"></a>");
    assert_eq!(plan.stdout.matches("repeated heading").count(), 1);

    blog.replace("articles/a.md", "Setup\n\nTwo", "Setup <a name=\"setup-1\"></a>\n\nTwo");
    assert!(!blog.apply().stdout.contains("warning"));
    assert!(blog.stored(2).body_markdown.contains(&format!("[two]({}#setup-1)", blog.stored(1).url)));
}

#[test]
fn the_history_knows_whether_filled_in_links_come_from_committed_text() {
    for (command, uncommitted) in [("publish a b --yes", 0), ("apply --yes", 4)] {
        let blog = Blog::new();
        blog.write("articles/a.md", article("title: A\npublished: true", "[B](b.md)"));
        blog.write("articles/b.md", article("title: B\npublished: true", "[A](a.md)"));
        blog.byline(command).exits(0);
        let history = blog.byline("history").says("fill in links");
        assert_eq!(history.stdout.matches("from uncommitted text").count(), uncommitted, "{history}");
        blog.assert_settled();
    }
}
