//! The everyday path, as a user sees it.

use insta::assert_snapshot;

use crate::blog::{Blog, STYLES, article};

#[test]
fn a_file_is_created_edited_and_published() {
    let blog = Blog::new();
    blog.write(
        "articles/knots.md",
        article("title: Knots: a start\ntags: rope, boats", "Start with a bowline."),
    );
    assert_snapshot!(blog.byline("plan"), @r#"
    exit 0
    + create articles/knots.md (draft)
        title: "Knots: a start"
        tags: rope, boats
        body: 4 words
        Cannot be undone: the API cannot delete an article; only the website can.

    Plan: 1 to create.
    Next: byline apply
    "#);
    assert_snapshot!(blog.apply(), @r#"
    exit 0
    + create articles/knots.md (draft)
        title: "Knots: a start"
        tags: rope, boats
        body: 4 words
        Cannot be undone: the API cannot delete an article; only the website can.

    Plan: 1 to create.

    created    articles/knots.md (rev [rev])
               [server]/writer/knots-a-start-79b9-temp-slug-3904242/edit
    Applied [run]: 1 created.
    note: commit and push articles/knots.md, since other clones lack the text that was sent
    "#);

    blog.replace("articles/knots.md", "tags:", "published: true\ntags:");
    blog.replace("articles/knots.md", "a bowline", "a reef knot");
    assert_snapshot!(blog.byline("plan --out next.plan"), @"
    exit 0
    ~ update articles/knots.md (id 1, to be published)
        published: false -> true
        body: +2 -1 words
          7 ~ Start with a [-bowline-]{+reef knot+}.
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    Plan: 1 to publish.
    Next: byline apply next.plan
    ");
    assert_snapshot!(blog.byline("apply next.plan"), @"
    exit 0
    updated    articles/knots.md (rev [rev])
               [server]/writer/knots-a-start-6d2c
    Applied [run]: 1 updated.
    note: commit and push articles/knots.md, since other clones lack the text that was sent
    ");
    blog.assert_settled();
    assert_eq!(blog.writes().len(), 2);
}

#[test]
fn a_browser_edit_is_shown_and_blocks_only_its_own_article() {
    for style in STYLES {
        let blog = Blog::new();
        let (knots, tides) = (blog.managed(style, "knots", "Tie it."), blog.managed(style, "tides", "Wait."));
        blog.replace_in_browser(knots, "Tie it.", "Tie it twice.");
        blog.replace("articles/knots.md", "Tie it.", "Tie it well.");
        blog.replace("articles/tides.md", "Wait.", "Wait for slack water.");
        insta::allow_duplicates! { assert_snapshot!(blog.byline("apply --yes"), @r#"
        exit 3
        ! drift articles/knots.md (id 1, published)
            "knots" changed on DEV, and the file changed too:
            body: +1 -0 words
              8 ~ Tie it{+ twice+}.
            `byline pull articles/knots.md` merges the two; `byline apply --overwrite articles/knots.md` lets the file win.

        ~ update articles/tides.md (id 2, published)
            body: +4 -1 words
              8 - Wait.
              8 + Wait for slack water.

        Plan: 1 to update, 1 blocked by drift.

        updated    articles/tides.md (rev [rev])
                   [server]/writer/tides-f372
        blocked    articles/knots.md (drift)
        Applied [run]: 1 updated, 1 blocked.
        note: commit and push articles/tides.md, since other clones lack the text that was sent
        "#); }
        assert!(blog.stored(knots).body_markdown.contains("twice"));
        assert!(blog.stored(tides).body_markdown.contains("slack water"));

        blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
        assert!(blog.stored(knots).body_markdown.contains("Tie it well."));
        blog.assert_settled();
    }
}
