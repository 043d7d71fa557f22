//! Nothing goes out before the writer meant it to.

use jiff::{SignedDuration, Timestamp};

use crate::blog::{Blog, KNOTS, Style, article};

fn in_days(days: i64) -> String {
    (Timestamp::now() + SignedDuration::from_hours(24 * days)).strftime("%F %H:%M +0000").to_string()
}

pub(crate) fn next_month() -> String {
    format!("{}T09:00Z", &in_days(30)[..10])
}

#[test]
fn a_key_that_says_not_yet_blocks_the_first_publication_only() {
    let (blog, later) = (Blog::new(), in_days(30));
    let id = blog.managed(Style::Rich, "out", "Long since out.");
    for key in ["publish_at", "publishedAt", "Publish-Date", "scheduled_for", "date", "draft"] {
        let line = format!(
            "{key}: {}",
            match key {
                "draft" => "true",
                "date" => &later[..10],
                _ => &later,
            }
        );
        blog.write(KNOTS, article(&format!("title: Knots\npublished: true\n{line}"), "Tie it."));
        blog.byline("apply knots --yes").exits(1).says("error[early]").says(&format!("`{key}`"));
        blog.write(
            "articles/out.md",
            article(&format!("title: out\npublished: true\nid: {id}\n{line}"), key),
        );
        blog.byline("apply out --yes").exits(0);
    }
    assert_eq!(blog.site.articles().len(), 1);
    for lines in [
        "published: false\ndraft: true".to_owned(),
        format!("published: true\ndraft: false\ndate: {later}\npublished_at: {later}"),
    ] {
        blog.write(KNOTS, article(&format!("title: Knots\n{lines}"), "Tie it."));
        blog.apply();
    }
    blog.replace(KNOTS, "published_at", "publish_at");
    blog.byline("plan").exits(1).says("error[early]");
}

#[test]
fn a_date_that_has_passed_blocks_nothing() {
    let blog = Blog::new();
    blog.write(
        KNOTS,
        article(&format!("title: Knots\npublished: true\ndate: {}", &in_days(0)[..10]), "Tie it."),
    );
    blog.apply();
}

#[test]
fn a_link_must_not_be_public_before_its_target() {
    let blog = Blog::new();
    let write = |name: &str, days: i64, body: &str| {
        let time = if days > 0 { format!("\npublished_at: {}", in_days(days)) } else { String::new() };
        blog.write(
            &format!("articles/{name}.md"),
            article(&format!("title: {name}\npublished: true{time}"), body),
        );
    };
    write("target", 10, "Later.");
    blog.apply();
    for days in [0, 5] {
        write("source", days, "See [that](target.md).");
        blog.byline("plan").exits(1).says("leads to an article that is not public until");
    }
    write("source", 11, "See [that](target.md).");
    blog.apply();
}

#[test]
fn a_time_in_words_is_judged_by_what_it_says() {
    let blog = Blog::new();
    for (line, code) in [
        ("pubDate: 'Jul 08 2999'", 1),
        ("date: 08/07/2999", 1),
        ("publish_at: tomorrow", 1),
        ("publish_date: 3 March 2020", 2),
        ("release_date: Spring 1999", 2),
        ("published_on: Medium", 2),
    ] {
        blog.write(KNOTS, article(&format!("title: Knots\npublished: true\n{line}"), "Tie it."));
        blog.byline("plan --detailed-exitcode").exits(code);
    }
}
