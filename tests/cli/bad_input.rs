//! Bad input either just works or gets a clear error, and loses nothing.

use std::fs;

use byline::testing::sandbox::{Fault, KEY, Options};
use insta::assert_snapshot;

use crate::blog::{Blog, KNOTS, Output, Style, article};

fn with_new_file(blog: Blog) -> Blog {
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog
}

#[test]
fn a_broken_file_is_pointed_out_and_blocks_only_itself() {
    let blog = with_new_file(Blog::new());
    blog.write("articles/binary.md", b"\x89PNG\r\n\x1a\n\0\0");
    blog.write("articles/cover.md", article("title: Cover\ncover_image: ./a.png", "Text."));
    blog.write("articles/unclosed.md", "---\ntitle: Unclosed\n\nText.\n");
    blog.write("articles/untitled.md", article("tags: rope", "Text."));
    blog.write("articles/yaml.md", article("title: Broken\ntags: [a, b\nseries: S", "Text."));
    blog.write("articles/notes.md", "No front matter.\n");
    blog.write("articles/template.md", article("title: Template\nbyline: false", "Text."));
    assert_snapshot!(blog.byline("apply --yes").exits(1), @r#"
    exit 1
    + create articles/knots.md (draft)
        title: "Knots"
        body: 2 words
        Cannot be undone: the API cannot delete an article; only the website can.

    error[file]: the file is not UTF-8 text
    --> articles/binary.md
     = help: Save it as UTF-8, or exclude it in byline.toml.

    error[image]: the image `./a.png` does not exist
     --> articles/cover.md:3:1
      |
    3 | cover_image: ./a.png
      | ^^^^^^^^^^^^^^^^^^^^
      |
      = help: Correct the path, which starts from the article's folder. Letter case matters.

    error[front-matter]: the front matter is never closed
     --> articles/unclosed.md:1:1
      |
    1 | ---
      | ^^^
      |
      = help: End it with a line that holds only `---`.

    error[title]: the article has no title
     --> articles/untitled.md:1:1
      |
    1 | ---
      | ^^^
      |
      = help: Add a `title`. If this file is not an article, add `byline: false`.

    error[front-matter]: the front matter is not valid YAML: illegal placement of ':' indicator
     --> articles/yaml.md:4:1
      |
    4 | series: S
      | ^^^^^^^^^
      |
      = help: Write one `key: value` a line, and put double quotes around a value with punctuation.

    Plan: 1 to create, 5 blocked by errors.

    created    articles/knots.md (rev [rev])
               [server]/writer/knots-79b9-temp-slug-3904242/edit
    blocked    articles/binary.md (error)
    blocked    articles/cover.md (error)
    blocked    articles/unclosed.md (error)
    blocked    articles/untitled.md (error)
    blocked    articles/yaml.md (error)
    Applied [run]: 1 created, 5 blocked.
    note: commit and push articles/knots.md, since other clones lack the text that was sent
    "#);
    assert_eq!(blog.only_article().title, "Knots");
}

#[test]
fn a_byte_order_mark_and_utf_16_just_work() {
    let blog = Blog::new();
    let text = format!("\u{feff}{}", article("title: Café", "Text.").replace('\n', "\r\n"));
    blog.write(KNOTS, &text);
    blog.apply();
    blog.write(KNOTS, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    blog.assert_settled();
    assert_eq!(blog.only_article().title, "Café");
}

#[cfg(unix)]
#[test]
fn a_symlink_that_leads_out_of_the_repository_is_never_published() {
    let blog = with_new_file(Blog::new());
    let outside = blog.beside("outside");
    outside.write("secret.md", article("title: Secret", "Private."));
    let link = |to, from| std::os::unix::fs::symlink(outside.dir.join(to), blog.dir.join(from)).unwrap();
    link("secret.md", "articles/file.md");
    link("", "articles/folder");
    blog.byline("apply --yes").exits(1).says("leads out of the repository");

    fs::rename(blog.dir.join("articles"), blog.dir.join("moved")).unwrap();
    link("", "articles");
    blog.byline("apply --yes").says("Nothing");
    assert_eq!(blog.only_article().title, "Knots");
}

#[test]
fn a_repository_is_needed_but_a_commit_and_an_identity_are_not() {
    let blog = with_new_file(Blog::without_git(Options::default()));
    assert_snapshot!(blog.byline("apply --yes").exits(1), @"
    exit 1
    --- stderr
    error: this folder is not in a git repository, where byline keeps its snapshots
    hint: Run `byline init` to start one.
    ");
    assert!(blog.writes().is_empty());

    blog.git("init -q -b main");
    blog.remove("../.gitconfig");
    blog.apply();
    assert_eq!(blog.only_article().title, "Knots");
    blog.git("fsck --strict");
}

#[test]
fn a_missing_or_wrong_key_is_explained() {
    let blog = with_new_file(Blog::new());
    let apply_with = |key| Output::of(blog.command("apply --yes").env("DEVTO_API_KEY", key));
    assert_snapshot!(apply_with("").exits(1), @"
    exit 1
    --- stderr
    error: no API key was found
    hint: Make one at [server]/settings/extensions and set DEVTO_API_KEY, in the environment or in `.env`.
    ");
    assert_snapshot!(apply_with("wrong").exits(1), @"
    exit 1
    --- stderr
    error: [server] refused the API key (HTTP 401)
    hint: Check DEVTO_API_KEY. Keys are made at [server]/settings/extensions.
    ");
    assert!(blog.writes().is_empty());

    blog.write(".env", format!("DEVTO_API_KEY={KEY}\n"));
    apply_with("").exits(0);
    blog.assert_settled();
}

#[test]
fn a_server_that_is_down_or_answers_html_is_explained() {
    let blog = with_new_file(Blog::new());
    let head = blog.git("rev-parse HEAD");
    for (fault, message) in [
        (Fault::DropBefore, "cannot reach"),
        (Fault::html(200), "a web page instead of JSON"),
        (Fault::html(503), "HTTP 503"),
        (Fault::respond(200, &[], "{}"), "JSON that byline cannot read"),
        (Fault::too_many_requests(86_400), "asks to wait 86400 seconds"),
    ] {
        blog.site.intercept(move |_| Some(fault.clone()));
        blog.byline("apply --yes").exits(1).says(message);
    }
    assert!(blog.writes().is_empty());
    assert_eq!(blog.git("rev-parse HEAD"), head);
}

#[test]
fn a_plan_file_that_is_damaged_or_meant_for_elsewhere_is_refused() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.byline("plan --out next.plan").exits(0);
    let plan = blog.read("next.plan");
    for (text, message) in [
        ("", "empty or cut short"),
        (&plan[..plan.len() / 2], "empty or cut short"),
        (&plan.replace("well", "badly"), "changed after it was made"),
        (&plan.replace("\"version\": 1", "\"version\": 99"), "another version"),
        ("Some text.", "not a plan file"),
    ] {
        blog.write("bad.plan", text);
        blog.byline("apply bad.plan").exits(1).says(message);
    }
    blog.byline("apply missing.plan").exits(1).says("byline plan --out");
    blog.byline("apply articles/knots.md").exits(1).says("~ update articles/knots.md");
    blog.write(".env", "OTHER=1\n");
    blog.write("empty.json", "");
    for (file, code) in [("articles/knots.md", 1), (".env", 1), ("empty.json", 0), ("empty.json", 0)] {
        let output = blog.byline(&format!("plan --out {file}")).exits(code);
        assert_eq!(output.stderr.contains("would replace"), code == 1, "{output}");
    }

    let elsewhere = Blog::without_git(Options::default());
    blog.site.add_account("other", "other-key");
    for (variable, value) in [("DEVTO_API_KEY", "other-key"), ("BYLINE_URL", &elsewhere.url())] {
        Output::of(blog.command("apply next.plan").env(variable, value))
            .exits(1)
            .says("the plan was made for");
    }
    assert!(blog.writes().is_empty() && elsewhere.site.requests().is_empty());
}
