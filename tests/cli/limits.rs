//! Past a limit, a clear refusal; just below it, an answer. Quadratic work at these sizes would never end.

use byline::testing::{MAX_FILE_BYTES, sandbox::Fault};
use flate2::{Compress, Compression, FlushCompress};
use insta::assert_snapshot;

use crate::blog::{Blog, KNOTS, article};

const LIMIT: usize = MAX_FILE_BYTES as usize;

#[test]
fn a_file_past_a_limit_is_refused_and_blocks_only_itself() {
    let blog = Blog::new();
    let doubling: String = (1..30).map(|n| format!("\na{n}: &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    for (name, lines) in [
        ("aliases", format!("a0: &a0 x{doubling}")),
        ("blank", "\n".repeat(LIMIT - 100)),
        ("keys", "a: *b\n".repeat(LIMIT / 7)),
        ("large", "#".repeat(LIMIT)),
        ("nested", format!("a: {}", "[".repeat(40) + &"]".repeat(40))),
    ] {
        blog.write(&format!("articles/{name}.md"), article(&format!("title: {name}\n{lines}"), "Text."));
    }
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    let plan = blog.byline("plan --format json").exits(1).json();
    let problems = plan["problems"].as_array().unwrap().iter();
    let lines: Vec<_> = problems.map(|p| format!("{} {} {}", p["path"], p["message"], p["hint"])).collect();
    assert_snapshot!(lines.join("\n"), @r#"
    "articles/aliases.md" "the front matter is past a limit: its values and aliases expand to more than 1 MiB" "Check that it ends where it should, and move what DEV does not need out of it."
    "articles/blank.md" "the front matter is past a limit: it is larger than 64 KiB" "Check that it ends where it should, and move what DEV does not need out of it."
    "articles/keys.md" "the front matter is past a limit: it is larger than 64 KiB" "Check that it ends where it should, and move what DEV does not need out of it."
    "articles/large.md" "cannot read the file: it is larger than 2 MiB" "Shorten it, or exclude it in byline.toml."
    "articles/nested.md" "the front matter is past a limit: it is nested more than 32 levels deep" "Check that it ends where it should, and move what DEV does not need out of it."
    "#);
    assert_eq!(plan["changes"][0]["path"], KNOTS);
}

#[test]
fn settings_past_the_size_limit_are_refused() {
    for file in ["byline.toml", ".env"] {
        let blog = Blog::new();
        blog.write(file, "#".repeat(LIMIT + 1));
        blog.byline("plan").exits(1).says(&format!("cannot read {file}: it is larger than 2 MiB"));
    }
}

#[test]
fn a_body_of_nothing_but_syntax_gets_an_answer() {
    let blog = Blog::new();
    for (index, unit) in ["[", "---\n", "<img ", "`", "```\n", "\n"].into_iter().enumerate() {
        let body = unit.repeat((LIMIT - 100) / unit.len()) + "End.";
        blog.write(&format!("articles/{index}.md"), article(&format!("title: T{index}"), &body));
    }
    blog.byline("plan").exits(1).says("Plan: 1 to create, 5 blocked by errors.");
}

#[test]
fn a_page_of_openings_that_nothing_closes_gets_an_answer() {
    let units =
        [")", "{{</* a >}} ", "{{< highlight go >}} ", "{% raw %} ", "{% {{ a }} ", "<!-- {% comment %} "];
    for generator in ["hugo", "jekyll"] {
        let blog = Blog::new();
        blog.write("byline.toml", format!("[site]\ngenerator = '{generator}'\nurl = 'https://s.example'"));
        for (index, unit) in units.into_iter().enumerate() {
            let body = format!("https://a.example/{}", unit.repeat(400_000 / unit.len()));
            blog.write(
                &format!("articles/{index}.md"),
                article(&format!("title: T{index}\ndevto: true"), &body),
            );
        }
        blog.byline("check").exits(1).says("articles/2.md");
    }
}

/// A gzip stream of 300 MiB of spaces that never ends: one block, repeated.
fn gzip_bomb() -> Vec<u8> {
    let mut block = Vec::with_capacity(1 << 16);
    let mut deflate = Compress::new(Compression::default(), false);
    deflate.compress_vec(&vec![b' '; 1 << 20], &mut block, FlushCompress::Full).unwrap();
    [&b"\x1f\x8b\x08\0\0\0\0\0\0\xff"[..], &block.repeat(300)].concat()
}

#[test]
fn an_answer_that_inflates_past_the_limit_is_refused_and_not_asked_for_again() {
    let blog = Blog::new();
    let headers = vec![("content-encoding".to_owned(), "gzip".to_owned())];
    blog.site.queue_fault("GET", Fault::Respond { status: 200, headers, body: gzip_bomb() });
    blog.byline("plan").exits(1).says("sent more than 256 MiB in one answer");
    assert_eq!(blog.site.requests().len(), 1);
}

#[test]
fn a_body_of_footnotes_or_of_links_to_localhost_gets_an_answer() {
    let blog = Blog::new();
    let notes: String = (0..40_000).map(|n| format!("[^{n}]: {{% a\n\n")).collect();
    let links: String = (0..25_000).map(|n| format!("[a](http://localhost/{n}) ")).collect();
    blog.write("articles/notes.md", article("title: Notes", &notes));
    blog.write("articles/links.md", article("title: Links\npublished: true", &links));
    blog.byline("check")
        .exits(0)
        .says("(and 24980 more of this kind)")
        .says("Checked 2 articles: 20 warnings.");
}
