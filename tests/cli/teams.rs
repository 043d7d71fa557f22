//! Organizations, and one repository for several accounts.

use byline::testing::sandbox::USERNAME;
use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, KNOTS, Output, STYLES, Style, article};

const COLLEAGUE: &str = "colleague";
const COLLEAGUES_KEY: &str = "colleagues-key";
const TIDES: &str = "articles/tides.md";

impl Blog {
    fn as_colleague(&self, args: &str) -> Output {
        Output::of(self.command(args).env("DEVTO_API_KEY", COLLEAGUES_KEY))
    }

    fn organization_of(&self, title: &str) -> Option<String> {
        self.site.articles().into_iter().find(|article| article.title == title).unwrap().organization
    }
}

/// One file by each of two accounts, neither applied yet.
fn team() -> Blog {
    let blog = Blog::new();
    blog.site.add_account(COLLEAGUE, COLLEAGUES_KEY);
    blog.write(KNOTS, article("title: Knots\npublished: true\ndevto_author: Writer", "Tie it."));
    blog.write(TIDES, article("title: Tides\npublished: true\ndevto_author: @colleague", "Wait."));
    blog
}

#[test]
fn an_article_moves_into_an_organization_and_on_but_never_out() {
    for style in STYLES {
        let blog = Blog::new();
        blog.site.add_organization("harbor", &[USERNAME]);
        blog.site.add_organization("docks", &[USERNAME]);
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace(KNOTS, "id:", "organization: Harbor\nid:");
        blog.commit();
        blog.apply().says("Cannot be undone: the API cannot take an article out of an organization");
        assert!(blog.stored(id).url.contains("/harbor/"), "{style:?}");

        blog.replace(KNOTS, "Harbor", "https://dev.to/docks/");
        blog.commit();
        blog.apply();
        assert_eq!(blog.stored(id).organization.as_deref(), Some("docks"));
        blog.byline("rollback articles/knots.md --yes").exits(0);
        blog.assert_settled();

        blog.write(KNOTS, article(&format!("title: knots\ntags: rust\norganization:\nid: {id}"), "Tie it."));
        blog.apply().says("`organization` is ignored");
        assert_eq!(blog.stored(id).organization.as_deref(), Some("harbor"));
    }
}

#[test]
fn an_organization_that_dev_silently_drops_is_an_unverified_write() {
    for style in STYLES {
        let blog = Blog::new();
        blog.site.add_organization("harbor", &[]);
        blog.managed(style, "knots", "Tie it.");
        blog.replace(KNOTS, "id:", "organization: harbor\nid:");
        blog.write(TIDES, article("title: Tides\norganization: harbor", "Wait."));
        blog.byline("apply --yes --only articles/knots.md").exits(4).says("member");
        blog.byline("apply --yes --only articles/tides.md").exits(4).says("member");
        assert_eq!(blog.planned(), ["update articles/knots.md", "update articles/tides.md"]);

        blog.replace(KNOTS, "organization: harbor\n", "");
        blog.replace(TIDES, " harbor", "");
        blog.apply();
        assert_eq!(blog.site.articles().len(), 2);
    }
}

#[test]
fn an_unknown_organization_blocks_the_write() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\norganization: harbour", "Tie it."));
    blog.byline("apply --yes").exits(1).says("there is no organization `harbour`");
    assert!(blog.writes().is_empty());
}

#[test]
fn the_default_organization_takes_new_articles_and_moves_no_other() {
    let blog = Blog::new();
    blog.site.add_organization("harbor", &[USERNAME]);
    blog.site.add_organization("docks", &[USERNAME]);
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.live(json!({ "title": "Adopted", "body_markdown": "Text." }));
    blog.write("byline.toml", "organization = \"harbor\"\n");
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    blog.write(TIDES, article("title: Tides", "Wait."));
    for (title, lines) in [("Adopted", ""), ("Own", "\norganization:"), ("Other", "\norganization: docks")] {
        blog.write(&format!("articles/{title}.md"), article(&format!("title: {title}{lines}"), "Text."));
    }
    blog.commit();
    blog.apply().says("organization: \"harbor\"");
    let homes = || ["knots", "Adopted", "Own", "Tides", "Other"].map(|title| blog.organization_of(title));
    let expected = [None, None, None, Some("harbor"), Some("docks")].map(|name| name.map(str::to_owned));
    assert_eq!(homes(), expected);

    let head = blog.git("rev-parse HEAD");
    blog.apply();
    assert_eq!(blog.git("rev-parse HEAD"), head, "a settled file needs no new record");

    blog.replace("byline.toml", "harbor", "docks");
    blog.replace(TIDES, "Wait.", "Wait longer.");
    blog.apply();
    assert_eq!(homes(), expected);
}

#[test]
fn a_default_organization_that_was_dropped_is_planned_again_until_the_file_declines_it() {
    let blog = Blog::new();
    blog.site.add_organization("harbor", &[]);
    blog.write("byline.toml", "organization = \"harbor\"\n");
    blog.write(TIDES, article("title: Tides", "Wait."));
    blog.byline("apply --yes").exits(4);
    assert_eq!(blog.planned(), ["update articles/tides.md"]);
    blog.replace(TIDES, "Tides", "Tides\norganization:");
    blog.apply();
    assert_eq!(blog.only_article().organization, None);
}

#[test]
fn each_key_applies_its_own_files_and_counts_the_others() {
    let blog = team();
    blog.apply();
    assert_eq!(blog.only_article().title, "Knots");
    blog.as_colleague("apply --yes").exits(0);
    blog.as_colleague("plan --detailed-exitcode").exits(0);
    let owners: Vec<_> =
        blog.site.articles().iter().map(|a| format!("{} by {}", a.title, a.author)).collect();
    assert_eq!(owners, ["Knots by writer", "Tides by colleague"]);

    blog.replace(TIDES, "Wait.", "Wait longer.");
    assert_snapshot!(blog.byline("plan --detailed-exitcode"), @"
    exit 0
    note: skipped 1 file by colleague; the key is writer's
    note: articles/knots.md: DEV added the tags beginners; they are kept

    No changes: 1 article up to date.
    ");
    assert_eq!(blog.byline("plan --format json").json()["skipped"], 1);
    assert_eq!(blog.byline("plan --format json articles/knots.md").json()["skipped"], 0);
    for command in ["apply --yes --only articles/tides.md", "pull", "import", "status"] {
        blog.byline(command).exits(0).says("skipped 1 file by colleague");
    }
    blog.byline("rollback articles/tides.md --yes").exits(1).says("belongs to colleague");
    blog.byline("plan --offline").exits(0).says("~ update articles/tides.md");
    assert_eq!(blog.writes().len(), 2);

    blog.remove(TIDES);
    blog.write("articles/sails.md", article("title: Sails\ndevto_author: writer", "Hoist."));
    blog.apply().says("1 created");
}

#[test]
fn a_file_that_disagrees_with_the_ledger_about_its_author_is_never_created_again() {
    let blog = team();
    blog.apply();
    blog.as_colleague("apply --yes").exits(0);
    blog.replace(KNOTS, "Writer", COLLEAGUE);
    blog.replace(TIDES, "\ndevto_author: @colleague", "");
    assert_snapshot!(blog.byline("apply --yes"), @"
    exit 1
    error[author]: the file names colleague as its author, but article 1 belongs to writer
     --> articles/knots.md:4:1
      |
    4 | devto_author: colleague
      | ^^^^^^^^^^^^^^^^^^^^^^^
      |
      = help: The API cannot hand an article over. Correct the name, or for a second article remove any `id` and run `byline forget articles/knots.md`.

    error[identity]: article 2 is not among the articles of writer
    --> articles/tides.md
     = help: It belongs to colleague. Use that account's key, or add `devto_author: colleague` to skip it.

    Plan: 2 blocked by errors.

    blocked    articles/knots.md (error)
    blocked    articles/tides.md (error)
    Nothing was written: 2 blocked.
    ");
    blog.as_colleague("apply --yes").exits(1).says("It belongs to writer");
    assert_eq!(blog.writes().len(), 2);
}

#[test]
fn a_shared_repository_asks_for_an_author_and_import_gives_one() {
    let blog = team();
    blog.live(json!({ "title": "Old", "published": true, "body_markdown": "Text." }));
    blog.byline("import").exits(0);
    assert!(blog.read("articles/old.md").contains("\ndevto_author: writer\n"));
    blog.byline("new Sails --author colleague").exits(0);
    blog.byline("new Ropes").exits(0);
    assert_eq!(blog.planned(), ["create articles/knots.md", "create articles/ropes.md"]);
    blog.apply().says("it names no author, so it is created as an article of writer");
    blog.replace(TIDES, "@colleague", "Full Name");
    blog.byline("check").exits(1).says("`devto_author` is not a username");
}

#[test]
fn a_link_to_a_colleagues_article_resolves_once_the_ledger_has_its_public_address() {
    let blog = team();
    blog.replace(KNOTS, "Tie it.", "See [tides](tides.md#low).");
    blog.replace(TIDES, "published: true", "published: false");
    for _ in ["no record", "a draft"] {
        blog.byline("apply --yes").exits(1).says("byline knows no public address for it");
        blog.as_colleague("apply --yes").exits(0);
    }
    blog.replace(TIDES, "published: false", "published: true");
    blog.as_colleague("apply --yes").exits(0);
    blog.apply();
    let [tides, knots] = blog.site.articles().try_into().unwrap();
    assert!(knots.body_markdown.contains(&format!("[tides]({}#low)", tides.url)), "{}", knots.body_markdown);
}

#[test]
fn the_ai_disclosure_is_set_changed_and_rolled_back() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        for (from, to, level) in
            [("id:", "ai_disclosure_level: No AI\nid:", "no_ai"), ("No AI", "some-ai", "some_ai")]
        {
            blog.replace(KNOTS, from, to);
            blog.commit();
            blog.apply();
            assert_eq!(blog.stored(id).ai_disclosure_level, level, "{style:?}");
        }
        blog.byline("rollback articles/knots.md --yes").exits(0);
        blog.assert_settled();
        assert_eq!(blog.stored(id).ai_disclosure_level, "no_ai", "{style:?}");
    }
}

#[test]
fn an_organization_that_starts_with_a_digit_is_not_taken_for_another() {
    let blog = Blog::new();
    blog.site.add_organization("harbor", &[USERNAME]);
    blog.site.add_organization("1crew", &[USERNAME]);
    blog.write(KNOTS, crate::blog::article("title: Knots\norganization: 1crew", "Tie it."));
    blog.byline("apply --yes").exits(1).says("takes the first digits for an id");
    assert!(blog.writes().is_empty());
}
