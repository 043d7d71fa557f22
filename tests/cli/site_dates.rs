//! A page is never public on DEV before it is on its site.

use crate::{
    blog::{Blog, article},
    early::next_month,
    site::site,
    web::Web,
};

const PAGE: &str = "content/a.md";

fn hugo_at(url: &str, keys: &str) -> Blog {
    let page = article(&format!("title: A\n{keys}"), "Tie it.");
    let blog = site(&[("hugo.toml", "timeZone = 'Asia/Tokyo'"), (PAGE, &page)]);
    blog.byline(&format!("init --site-url {url}")).exits(0);
    blog
}

#[test]
fn a_page_with_a_date_to_come_is_scheduled_for_it_and_its_address_is_not_asked() {
    let (web, day) = (Web::answering("404 No"), &next_month()[..10]);
    let blog = hugo_at(&web.url, &format!("draft: false\ndate: {day}T18:00:00\ndevto: true"));
    let time = || blog.only_article().published_at.unwrap().to_string();
    blog.apply();
    assert_eq!(time(), format!("{day}T09:00:00Z"));
    blog.replace(PAGE, "devto: true", &format!("devto:\n  published_at: {day} 08:00 +0000"));
    blog.assert_settled();
    blog.replace(PAGE, "08:00", "10:00");
    blog.apply();
    assert_eq!(time(), format!("{day}T10:00:00Z"));
    assert!(web.requests().is_empty());
}

#[test]
fn an_expired_page_is_held_back_and_one_that_is_out_stays() {
    let blog = hugo_at("https://s.example", "draft: false\nexpiryDate: 2020-01-01\ndevto: true");
    blog.byline("apply --yes").exits(1).says("held back from DEV: it has expired");
    assert!(blog.writes().is_empty());
    blog.replace(PAGE, "2020", "2999");
    blog.apply();
    blog.replace(PAGE, "2999", "2020");
    blog.replace(PAGE, "Tie it", "Untie it");
    blog.apply();
    assert!(blog.only_article().published);
}

#[test]
fn a_first_publication_needs_its_canonical_url_to_answer() {
    let web = Web::start(|path| {
        match path {
            "a/" => "404 No",
            "b/" => "200 OK",
            _ => "403 No robots",
        }
        .to_owned()
    });
    let blog = hugo_at(&web.url, "draft: true\ndevto: true");
    blog.apply();
    assert!(web.requests().is_empty());
    blog.replace(PAGE, "draft: true", "draft: false");
    blog.byline("apply --yes").exits(1).says("the site has no page at");
    assert!(!blog.only_article().published);
    blog.replace(PAGE, "title: A", "title: A\nslug: c");
    blog.byline("plan").exits(0).says("warning[site-address]");
    blog.replace(PAGE, "slug: c", "slug: b");
    blog.apply();
    assert!(blog.only_article().published && !web.requests().concat().to_lowercase().contains("api-key"));
}

#[test]
fn a_time_is_read_whole_or_the_page_is_held_back() {
    let (blog, time) = (hugo_at("https://s.example", ""), format!("{} 23:00:00", &next_month()[..10]));
    let write = |date: &str| {
        blog.write(PAGE, article(&format!("title: A\ndraft: false\ndevto: true\ndate: {date}"), "Tie it."))
    };
    write(&format!("{time} PST"));
    blog.byline("apply --yes").exits(1).says("cannot read its time");
    write(&format!("{time} +0000 UTC"));
    blog.apply();
    assert_eq!(blog.only_article().published_at.unwrap().strftime("%F %T").to_string(), time);
}
