//! Work on one article of a large account reads a small page, and the whole list only when in doubt.

use serde_json::json;

use crate::blog::{Blog, Output, article};

const ARTICLES: u64 = 100;
const PATH: &str = "articles/post-50.md";

/// Post N is the article N, and has a committed file.
pub fn large() -> Blog {
    let blog = Blog::new();
    for n in 1..=ARTICLES {
        let body = format!("Text of post {n}.\n");
        blog.live(json!({ "title": format!("Post {n}"), "body_markdown": body, "published": true, "tags": ["rust"] }));
    }
    blog.byline("import").exits(0);
    blog.commit();
    blog.site.clear_requests();
    blog
}

/// The page sizes that were asked for since the last call.
pub fn pages(blog: &Blog) -> Vec<usize> {
    let requests = blog.site.requests();
    blog.site.clear_requests();
    requests.iter().filter_map(|request| request.target.split_once("per_page=")?.1.parse().ok()).collect()
}

#[track_caller]
pub fn assert_read_little(blog: &Blog) {
    let pages = pages(blog);
    assert!((1..=4).contains(&pages.len()) && pages.iter().sum::<usize>() <= 42, "{pages:?}");
}

#[track_caller]
fn assert_read_all(blog: &Blog) {
    assert!(pages(blog).contains(&1000));
}

fn apply(blog: &Blog) -> Output {
    blog.byline(&format!("apply {PATH} --yes"))
}

#[test]
fn plan_apply_and_rollback_read_a_small_page_wherever_the_article_stands() {
    let blog = large();
    for id in [1, 20, 61, ARTICLES] {
        let path = format!("articles/post-{id}.md");
        blog.replace(&path, "Text", "See [post 2](post-2.md). Text");
        blog.commit();
        blog.apply();
        blog.replace(&path, "Text", "Words");
        blog.commit();
        blog.site.clear_requests();
        for (command, word) in [("plan", "Text"), ("apply --yes", "Words"), ("rollback --yes", "Text")] {
            blog.byline(&format!("{command} post-{id}")).exits(0);
            assert_read_little(&blog);
            assert!(
                blog.stored(id).body_markdown.contains(&format!("{}). {word}", blog.stored(2).url)),
                "{command} {id}"
            );
        }
    }
    blog.assert_settled();
}

#[test]
fn articles_that_the_ledger_lacks_cost_one_more_page() {
    let blog = large();
    for n in 0..35 {
        blog.live(json!({ "title": format!("Draft {n}"), "body_markdown": "Not yet." }));
    }
    blog.replace(PATH, "Text", "Words");
    apply(&blog).exits(0).says("1 updated");
    assert_read_little(&blog);
    blog.assert_settled();
}

#[test]
fn an_edit_in_the_browser_blocks_it_all_the_same() {
    let blog = large();
    blog.replace(PATH, "Text", "Words");
    blog.replace_in_browser(50, "post", "the post");
    apply(&blog).exits(3);
    assert!(blog.writes().is_empty());
    assert_read_little(&blog);
}

#[test]
fn an_article_that_is_not_where_it_was_expected_is_looked_for_in_the_whole_list() {
    let blog = large();
    blog.replace(PATH, "Text", "Words");
    (51..=ARTICLES).for_each(|id| blog.site.delete_in_browser(id));
    blog.site.move_to_other_subforem(50, true);
    apply(&blog).exits(1).says("no longer lists article 50");
    assert_read_all(&blog);
    blog.site.move_to_other_subforem(50, false);
    apply(&blog).exits(0).says("1 updated");
    blog.assert_settled();
}

#[test]
fn a_file_without_an_id_is_paired_on_a_small_page_only_while_no_other_could_be_its_article() {
    let blog = large();
    blog.replace(PATH, "id: 50\n", "");
    blog.replace(PATH, "Text", "Words");
    apply(&blog).exits(0).says("1 updated");
    assert_read_little(&blog);

    // The article has moved to another file, and a new one has taken its path.
    blog.write("articles/moved.md", blog.read(PATH));
    blog.write(PATH, article("title: Another", "Something else."));
    apply(&blog).exits(0).says("1 created");
    assert_read_all(&blog);
    assert!(blog.stored(50).body_markdown.starts_with("Words"));
    blog.apply();
}

#[test]
fn a_canonical_url_is_still_checked_against_every_post() {
    let blog = large();
    blog.edit_in_browser(1, |editor| editor.canonical_url = Some("https://example.com/a".into()));
    blog.replace(PATH, "id: 50", "id: 50\ncanonical_url: https://example.com/a");
    apply(&blog).exits(1).says("duplicate-canonical-url");
    assert!(blog.writes().is_empty());
}

#[test]
fn a_link_to_a_draft_gets_the_address_that_it_has_now() {
    let blog = large();
    blog.write("articles/next.md", article("title: Next", "Soon."));
    blog.apply();
    blog.edit_in_browser(ARTICLES + 1, |editor| editor.body = editor.body.replace("false", "true"));
    blog.byline("pull").exits(0);
    blog.replace(PATH, "Text", "[Next](next.md). Text");
    apply(&blog).exits(0);
    assert!(blog.stored(50).body_markdown.contains(&blog.stored(ARTICLES + 1).url));
    blog.assert_settled();
}

#[test]
fn a_link_is_judged_as_it_is_with_the_whole_list() {
    let blog = large();
    blog.site.add_organization("harbor", &["writer"]);
    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48);
    blog.live(
        json!({ "title": "Later", "body_markdown": "Soon.", "published": true, "published_at": later }),
    );
    blog.write(
        "articles/later.md",
        article(&format!("title: Later\npublished: true\nid: {}", ARTICLES + 1), "Soon."),
    );
    blog.apply();
    blog.replace("articles/post-2.md", "id: 2", "id: 2\norganization: harbor");
    blog.site.delete_in_browser(3);
    let text = blog.read(PATH);
    for target in ["later", "post-2", "post-3"] {
        blog.write(PATH, text.replace("Text", &format!("[It]({target}.md). Text")));
        let [one, whole] = [PATH.to_owned(), format!("{PATH} {PATH}")]
            .map(|only| blog.byline(&format!("plan --format json {only}")).json());
        assert!(one == whole && one["problems"] != json!([]), "{one:#}\n{whole:#}");
    }
}
