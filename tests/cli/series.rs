//! The order in which the parts of a series go out.

use byline::testing::sandbox::Fault;

use crate::blog::{Blog, article};

/// Each part is its file's name and more front matter.
fn write_parts(blog: &Blog, published: bool, parts: &[(&str, &str)]) {
    for (name, keys) in parts {
        let keys = format!("{keys}\nseries: Rope\npublished: {published}");
        blog.write(&format!("articles/{name}.md"), article(&keys, &format!("All about {name}.")));
    }
}

/// The titles, in the order of the writes that published them.
fn published(blog: &Blog) -> Vec<String> {
    let stored = blog.writes().into_iter().filter_map(|write| write.after);
    stored.filter(|article| article.published).map(|article| article.title.clone()).collect()
}

const PARTS: [(&str, &str); 3] = [("a", "title: Part 10"), ("b", "title: Part 2"), ("c", "title: Part 1")];

#[test]
fn parts_go_out_in_their_order_whether_they_are_new_or_drafts() {
    for drafts in [&PARTS[..0], &PARTS[..1], &PARTS[..]] {
        let blog = Blog::new();
        write_parts(&blog, false, drafts);
        blog.apply();
        write_parts(&blog, true, &PARTS);
        blog.byline("plan --out ../a.plan")
            .says("goes out in this order: articles/c.md, articles/b.md, articles/a.md");
        blog.byline("apply ../a.plan").exits(0);
        assert_eq!(published(&blog), ["Part 1", "Part 2", "Part 10"]);
        blog.assert_settled();
    }
}

#[test]
fn parts_that_nothing_orders_are_an_error() {
    let blog = Blog::new();
    write_parts(&blog, true, &[("a", "title: Knots"), ("b", "title: Hitches")]);
    blog.byline("apply --yes").exits(1).says("nothing says in which order").says("2 blocked by errors");
    write_parts(
        &blog,
        true,
        &[("a", "title: Knots\nseries_order: 2"), ("b", "title: Hitches\nseries_order: 1")],
    );
    blog.apply();
    assert_eq!(published(&blog), ["Hitches", "Knots"]);
}

#[test]
fn no_part_overtakes_one_that_failed() {
    let blog = Blog::new();
    write_parts(&blog, true, &PARTS);
    blog.replace("articles/c.md", "All about", "![](gone.png)");
    blog.byline("apply --yes").exits(1).says("it would stand before articles/c.md");
    write_parts(&blog, true, &PARTS);
    blog.site.queue_fault("POST", Fault::error(422, "No"));
    blog.byline("apply --yes").exits(1).says("2 not sent");
    assert!(published(&blog).is_empty());
    blog.apply();
    assert_eq!(published(&blog), ["Part 1", "Part 2", "Part 10"]);
}

#[test]
fn a_part_that_goes_out_before_an_earlier_draft_is_warned_of() {
    let blog = Blog::new();
    write_parts(&blog, false, &PARTS);
    write_parts(&blog, false, &[("outro", "title: Outro")]);
    blog.byline("publish b --yes").exits(0).says("warning[series]: it would stand before articles/c.md");
    blog.apply();
}

#[test]
fn parts_that_are_scheduled_together_keep_their_order() {
    let (blog, time) = (Blog::new(), jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48));
    let at = time.strftime("%FT%H:00Z");
    write_parts(
        &blog,
        true,
        &[
            ("a", &format!("title: Part 2\npublished_at: {at}")),
            ("b", &format!("title: Part 1\npublished_at: {at}")),
        ],
    );
    blog.byline("plan").exits(1).says("DEV would show them in any order");
    write_parts(&blog, false, &PARTS);
    blog.byline(&format!("publish articles --yes --at {at}")).exits(0);
    let mut articles = blog.site.articles();
    articles.sort_by_key(|article| article.published_at);
    articles.dedup_by_key(|article| article.published_at);
    assert_eq!(
        Vec::from_iter(articles.iter().map(|article| &article.title)),
        ["Part 1", "Part 2", "Part 10"]
    );
    blog.assert_settled();
}

#[test]
fn a_name_that_differs_in_case_or_spacing_is_warned_of() {
    let blog = Blog::new();
    blog.write("articles/a.md", article("title: A\nseries: Rope work", "One."));
    blog.apply();
    blog.write("articles/b.md", article("title: B\nseries: rope  Work", "Two."));
    blog.byline("plan").exits(0).says("DEV takes \"rope  Work\" and \"Rope work\" for two series");
}

#[test]
fn parts_that_link_to_each_other_can_be_scheduled_together_and_no_later_one_shares_their_time() {
    let blog = Blog::new();
    write_parts(&blog, false, &PARTS);
    let at = crate::early::next_month();
    blog.replace("articles/c.md", "All about", "[Next](b.md), all about");
    blog.byline(&format!("publish b c --yes --at {at}")).exits(0);
    blog.byline(&format!("publish a --yes --at {at}")).exits(1).says("DEV would show them in any order");
    blog.apply();
}
