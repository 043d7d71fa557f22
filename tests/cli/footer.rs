//! The footer stays the project's: no command copies it into an article's file unasked.

use byline::testing::sandbox::Fault;

use crate::{
    blog::{Blog, KNOTS, Style, article},
    trouble::origin_of,
};

const TIDES: &str = "articles/tides.md";
const OLD: &str = "That was {title}, at $x^2$.\n\nFollow me.\n";

/// Two published articles, which DEV has with the footer `OLD`.
fn applied(commits: bool) -> Blog {
    let blog = Blog::new();
    blog.write("byline.toml", "footer = \"./footer.md\"\n");
    blog.write(KNOTS, article("title: Knots\npublished: true\ntags: rope", "Tie it."));
    blog.write(TIDES, article("title: Tides\npublished: true\ntags: sea", "Wait."));
    set_footer(&blog, OLD, commits);
    blog
}

fn set_footer(blog: &Blog, text: &str, commits: bool) {
    blog.write("footer.md", text);
    if commits {
        blog.commit();
    }
    blog.apply();
}

fn bodies(blog: &Blog) -> Vec<String> {
    blog.site.articles().into_iter().map(|article| article.body_markdown).collect()
}

fn undo(blog: &Blog) -> String {
    format!("undo {} --yes", blog.newest("run"))
}

#[test]
fn undoing_a_change_of_the_footer_puts_its_text_back() {
    // The second is part of the old one.
    for (new, commits) in [
        ("Buy.\n\n<!-- -->\n\nNow.\n", true),
        ("Follow me.\n", true),
        ("Buy my book.\n", true),
        ("Buy my book.\n", false),
    ] {
        let blog = applied(commits);
        let (files, before) = ([KNOTS, TIDES].map(|path| blog.read(path)), bodies(&blog));
        blog.replace(KNOTS, "Tie it.", "Tie it badly.");
        set_footer(&blog, new, commits);
        let after = bodies(&blog);

        let blog = if commits { blog.clone_to("clone", "") } else { blog };
        blog.byline(&undo(&blog))
            .exits(0)
            .says("footer.md: it gets its earlier text back")
            .says(if commits { "committed footer.md" } else { "changed footer.md, and left it" });
        assert_eq!((&*blog.read("footer.md"), bodies(&blog)), (OLD, before));
        assert_eq!([KNOTS, TIDES].map(|path| blog.read(path)), files);
        assert_eq!(blog.git("status --porcelain").is_empty(), commits);
        blog.assert_settled();

        blog.byline(&undo(&blog)).exits(0);
        assert_eq!((&*blog.read("footer.md"), bodies(&blog)), (new, after));
        blog.assert_settled();
    }
}

#[test]
fn undoing_the_first_footer_empties_it() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.apply();
    let (file, before) = (blog.read(KNOTS), bodies(&blog));
    blog.write("byline.toml", "footer = \"footer.md\"\n");
    set_footer(&blog, OLD, true);
    blog.take_back(&undo(&blog)).says("footer.md: it is emptied");
    assert_eq!((blog.read(KNOTS), &*blog.read("footer.md"), bodies(&blog)), (file, "", before));
}

#[test]
fn the_footer_stays_if_dev_refuses_the_whole_undo() {
    let blog = applied(true);
    set_footer(&blog, "Buy my book.\n", true);
    let refusal = r#"{"respond": {"status": 422, "headers": [], "body": "{\"error\": \"No\"}"}}"#;
    (0..2).for_each(|_| blog.site.queue_fault("PUT", serde_json::from_str::<Fault>(refusal).unwrap()));
    blog.byline(&undo(&blog)).exits(1);
    assert_eq!((&*blog.read("footer.md"), &*blog.git("status --porcelain")), ("Buy my book.\n", ""));
    blog.assert_settled();
}

#[test]
fn the_plan_names_a_file_that_is_to_leave_the_footer() {
    let blog = applied(true);
    set_footer(&blog, "Buy my book.\n", true);
    let history = blog.byline("history knots -n 1 --format json").json();
    let command = format!("undo {}", history["revisions"][0]["rev"].as_str().unwrap());
    blog.refuses(&command, 1).says("articles/knots.md: it gets `footer: false`");
    blog.take_back(&format!("{command} --yes"));
    assert!(blog.read(KNOTS).contains("footer: false") && !blog.read(TIDES).contains("footer"));
    assert_eq!(blog.read("footer.md"), "Buy my book.\n");
}

#[test]
fn a_forgotten_file_is_tied_to_its_article_again_however_it_is_rendered() {
    for (body, config) in
        [("Tie it.", "footer = \"footer.md\""), ("It holds $x^2$.", ""), ("![A](a.png)", "")]
    {
        let blog = Blog::new();
        blog.write("byline.toml", config);
        blog.write("footer.md", OLD);
        blog.write("articles/a.png", "image");
        blog.write(KNOTS, article("title: Knots", body));
        blog.commit();
        blog.apply();
        blog.byline("forget knots").exits(0);
        assert_eq!(blog.planned(), [""; 0], "{body}");
        blog.write(KNOTS, article("title: Knots", "Another post."));
        assert_eq!(blog.planned(), ["create articles/knots.md"]);
    }
}

#[test]
fn import_leaves_the_footer_out_of_the_file() {
    let blog = applied(true);
    blog.live(Style::Rich.fields("Sails", "Hoist them.\n\nAll of\n\nthem."));
    let other = blog.beside("other");
    other.git("init -q -b main");
    other.write("byline.toml", blog.read("byline.toml"));
    other.write("footer.md", OLD);
    other.byline("import").exits(0).says("git add articles byline.toml footer.md &&");
    assert!(other.read(KNOTS).ends_with("\nTie it.\n"), "{}", other.read(KNOTS));
    assert!(other.read("articles/sails.md").ends_with("\nHoist them.\n\nAll of\n\nthem.\n"));
    other.assert_settled();
    set_footer(&other, "Buy my book.\n", true);
    assert!(other.stored(1).body_markdown.trim_end().ends_with("\nTie it.\n\nBuy my book."));
}

#[test]
fn publish_commits_the_settings_so_that_a_clone_plans_the_same() {
    let blog = Blog::new();
    let origin = origin_of(&blog);
    blog.git("push -q origin main");
    blog.byline("init").exits(0).says("commit byline.toml and .gitignore");
    blog.write("byline.toml", "footer = \"footer.md\"\ntemplate = \"template.md\"\n");
    blog.write("footer.md", OLD);
    blog.write("template.md", article("tags: rope", "Start."));
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.byline("publish knots --yes --no-push")
        .exits(0)
        .says("To commit: articles/knots.md, byline.toml, footer.md, .gitignore, template.md.");
    assert_eq!(blog.git("status --porcelain"), "");
    blog.byline("publish knots --yes").exits(0).says("pushed to origin/main");

    // These edits shape nothing that is sent.
    blog.write(".gitignore", blog.read(".gitignore") + "secret-plans/\n");
    blog.write("template.md", article("tags: rope", "Begin."));
    blog.byline("publish knots --yes").exits(0);
    assert_eq!(blog.git("status --porcelain"), " M .gitignore\n M template.md\n");
    origin.clone_to("clone", "").assert_settled();
}

#[test]
fn an_undo_keeps_a_footer_that_has_been_edited_again() {
    let blog = applied(true);
    set_footer(&blog, "Buy my book.\n", true);
    let command = format!("undo {}", blog.newest("run"));
    blog.write("footer.md", "<!-- Soon. -->\nBuy my book.\n");
    blog.refuses(&command, 1)
        .says("knots.md: it gets `footer: false`")
        .says("tides.md: it gets `footer: false`");
    blog.write("footer.md", "Buy both books.\n");
    blog.refuses(&format!("{command} --yes"), 3).says("later edits overlap");
}

#[test]
fn a_comment_in_the_footer_stands_in_no_undos_way() {
    let blog = applied(true);
    set_footer(&blog, "<!-- Ask first. -->\n\nFollow me.\n", true);
    let file = blog.read(KNOTS);
    blog.revise(KNOTS, "Tie it.", "Tie it badly.");
    blog.take_back(&undo(&blog));
    assert_eq!(blog.read(KNOTS), file);
}

#[test]
fn an_undo_keeps_the_footers_comments_and_commits_none_that_git_never_had() {
    let blog = applied(true);
    set_footer(&blog, "<!-- PRIVATE -->\n\nWrite to me.\n", false);
    blog.write("footer.md", "Write to me.\n");
    blog.git("add footer.md");
    set_footer(&blog, "Buy my book.\n\n<!-- Keep me. -->\n", true);
    blog.byline(&undo(&blog)).exits(0).says("changed footer.md, and left it uncommitted");
    assert!(["Write to me.", "Keep me."].iter().all(|text| blog.read("footer.md").contains(text)));
    assert!(!blog.git("log -p --all").contains("PRIVATE"));
    blog.assert_settled();
}

#[test]
fn undoing_a_footer_detaches_no_article_that_had_been_edited_on_dev() {
    let blog = applied(true);
    blog.replace_in_browser(1, "Tie it.", "Tie it well.");
    blog.byline("pull").exits(0);
    let before = bodies(&blog);
    set_footer(&blog, "Buy my book.\n", true);
    blog.byline(&undo(&blog)).exits(0);
    assert_eq!((&*blog.read("footer.md"), bodies(&blog)), (OLD, before));
    assert!(!blog.read(KNOTS).contains("footer"), "{}", blog.read(KNOTS));
    blog.assert_settled();
}
