//! `init`, `import` and `forget`.

use byline::testing::sandbox::Options;
use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, KNOTS, Output, Style, article};

#[test]
fn init_sets_up_an_empty_folder_once_and_needs_no_key() {
    let blog = Blog::without_git(Options::default());
    blog.write(".gitignore", "target");
    assert_snapshot!(Output::of(blog.command("init").env_remove("DEVTO_API_KEY")).exits(0), @"
    exit 0
    set up a git repository
    set up byline.toml
    set up articles/
    set up .gitignore
    note: commit byline.toml and .gitignore, so that every clone plans the same
    note: no API key was found, so no article was looked up. Make one at [server]/settings/extensions and set DEVTO_API_KEY, in the environment or in `.env`.
    Next: byline import
    ");
    assert_eq!(blog.read(".gitignore"), "target\n.env\n*.plan\n");
    blog.commit();
    blog.byline("init").exits(0).says("as writer");
    assert_eq!(blog.git("status --porcelain"), "");
    blog.assert_settled();
}

#[test]
fn init_records_bases_and_writes_nothing() {
    let blog = Blog::new();
    blog.live(json!({ "title": "Knots", "body_markdown": "Tie it." }));
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    blog.byline("init").exits(0).says("Took a snapshot of 1 ");
    assert!(blog.writes().is_empty());
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    assert_eq!(blog.planned(), ["update articles/knots.md", "create articles/tides.md"]);
}

#[test]
fn import_writes_clean_files_and_leaves_an_empty_plan() {
    let blog = Blog::new();
    blog.live(json!({
        "title": "Knots: a start", "published": true, "tags": ["rope"], "body_markdown": "Tie **it**.\r\n",
        "main_image": "https://img.example/a.png",
    }));
    let fields = "title: Tides\npublished: true\ndescription: When to go.\ntags: #sea #moon\nseries: Sea";
    blog.live(json!({ "body_markdown": article(fields, "Wait.") }));
    blog.live(json!({ "title": "../Secret", "body_markdown": "Not yet." }));
    assert_snapshot!(blog.byline("import").exits(0), @"
    exit 0
    imported articles/knots-a-start.md (id 1)
    imported articles/tides.md (id 2)
    Imported 2 articles. Left out 1 draft; --drafts takes those too.
    Next: git add articles && git commit -m 'Import articles'
    ");
    assert_snapshot!(blog.read("articles/knots-a-start.md") + &blog.read("articles/tides.md"), @r#"
    ---
    title: "Knots: a start"
    published: true
    tags: rope
    cover_image: https://img.example/a.png
    id: 1
    ---

    Tie **it**.
    ---
    title: Tides
    published: true
    description: When to go.
    tags: sea, moon
    series: Sea
    id: 2
    ---

    Wait.
    "#);
    assert!(!blog.git("log --all -p").contains("Secret"));
    blog.assert_settled();

    blog.byline("import 3").exits(1).says("--drafts");
    blog.byline("import 99").exits(1).says("not among the articles");
    blog.byline("import --drafts").exits(0).says("articles/secret.md");
    blog.assert_settled();
    blog.commit();
    blog.clone_to("clone", "").assert_settled();
    assert!(blog.writes().is_empty());
}

#[test]
fn import_never_overwrites_a_file() {
    let blog = Blog::new();
    blog.write(KNOTS, "My notes.\n");
    for (id, title) in [(1, "Knots"), (2, "Knots"), (3, "knots!"), (4, "🚀")] {
        blog.live(json!({ "id": id, "title": title, "published": true, "body_markdown": "Text." }));
    }
    let count = |args| blog.byline(args).exits(0).json()["imported"].as_array().unwrap().len();
    assert_eq!(count("import 2 --format json"), 1);
    assert_eq!(count("import --format json"), 3);
    assert_eq!(count("import --format json"), 0);
    assert_eq!(blog.read(KNOTS), "My notes.\n");
    blog.assert_settled();
}

#[test]
fn a_deleted_file_is_mentioned_until_it_is_forgotten() {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.remove(KNOTS);
    blog.commit();
    blog.apply().says("byline forget articles/knots.md");
    let records = blog.git("ls-files snapshots");

    assert_snapshot!(blog.byline("forget articles/knots.md").exits(0), @"
    exit 0
    Forgot articles/knots.md. Nothing changed on DEV, and the records of article 1 stay.
    ");
    assert!(!blog.byline("plan").exits(0).stdout.contains("knots"));
    assert!(blog.git("ls-files snapshots").starts_with(&records));
    assert!(blog.writes().is_empty() && blog.stored(id).published);
    blog.byline("forget articles/knots.md").exits(1).says("has no record of it");

    blog.byline("import").exits(0).says(KNOTS);
    blog.assert_settled();
}
