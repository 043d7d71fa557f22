//! `plan --offline`: the files against the ledger, with no key and no request.

use insta::assert_snapshot;

use crate::blog::{Blog, KNOTS, Output, STYLES, Style, article};

fn offline(blog: &Blog, args: &str) -> Output {
    let asked = blog.site.requests().len();
    let output = Output::of(blog.command(&format!("plan --offline {args}")).env_remove("DEVTO_API_KEY"));
    assert_eq!(blog.site.requests().len(), asked);
    output
}

#[test]
fn it_shows_the_diff_and_says_that_it_is_not_live() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.replace_in_browser(id, "Tie", "Bend");
    blog.write("articles/new.md", article("title: New\norganization: acme", "Fresh."));
    blog.write("articles/unrecorded.md", article("title: Old\nid: 99", "From another tool."));
    assert_snapshot!(offline(&blog, "--detailed-exitcode"), @r#"
    exit 2
    ~ update articles/knots.md (id 1, published)
        body: +1 -0 words
          8 ~ Tie it{+ well+}.

    + create articles/new.md (draft)
        title: "New"
        organization: "acme"
        body: 1 word
        Cannot be undone: the API cannot delete an article; only the website can.
        Cannot be undone: the API cannot take an article out of an organization.

    note: this plan is not live and cannot be applied: it compares the files with the snapshots, which know nothing of later edits on DEV
    note: articles/unrecorded.md: not compared, since there is no snapshot of article 99

    Plan: 1 to create, 1 to update.
    "#);
    assert_eq!(offline(&blog, "--format json").json()["live"], false);
}

#[test]
fn it_finds_the_changes_that_a_live_plan_finds_when_nobody_used_the_browser() {
    for style in STYLES {
        let (blog, _) = Blog::with_pending_edit(style);
        blog.replace(KNOTS, "tags: rust", "tags: rope");
        let live = blog.byline("plan --format json").json();
        assert_eq!(live["changes"][0]["action"], "update");
        assert_eq!(offline(&blog, "--format json").json()["changes"], live["changes"]);
        blog.apply();
        offline(&blog, "--detailed-exitcode").exits(0);
    }
}

#[test]
fn it_works_with_an_empty_ledger_and_cannot_be_saved() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    offline(&blog, "").exits(0).says("1 to create");
    offline(&blog, "--out next.plan").exits(1).says("cannot be used with");
    assert!(!blog.dir.join("next.plan").exists());
}
