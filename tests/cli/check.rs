//! `byline check`, and the same rules in `plan`.

use byline::testing::sandbox::Options;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::blog::{Blog, Output, Style, article};

const FILE: &str = "articles/a.md";

/// No repository, and one article.
fn folder(front_matter: &str, body: &str) -> Blog {
    let blog = Blog::without_git(Options::default());
    blog.write(FILE, article(front_matter, body));
    blog
}

/// The command's problems, each as "severity rule line".
fn found(blog: &Blog, command: &str) -> Vec<String> {
    let describe =
        |found: &Value| format!("{} {} {}", found["severity"], found["rule"], found["line"]).replace('"', "");
    let report = blog.byline(&format!("{command} --format json")).json();
    report["problems"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn every_problem_is_shown_at_once_without_a_key_or_a_repository() {
    let blog = folder(
        "title: Rope → knot\ntags: sea-faring\ndescripton: How to tie it",
        "![A knot](knot.png)\n\n{% details More %}\n\n    {% if wet %}",
    );
    assert_snapshot!(Output::of(blog.command("check").env_remove("DEVTO_API_KEY")), @r#"
    exit 1
    warning[title-characters]: DEV drops `→` (U+2192) from the title
     --> articles/a.md:2:1
      |
    2 | title: Rope → knot
      | ^^^^^^^^^^^^^^^^^^
      |
      = help: Reword it, or it will read "Rope knot".

    error[tags]: the tag `sea-faring` holds more than letters and digits
     --> articles/a.md:3:1
      |
    3 | tags: sea-faring
      | ^^^^^^^^^^^^^^^^
      |
      = help: Write it like `seafaring`.

    warning[misspelt-key]: `descripton` is not a key that byline reads
     --> articles/a.md:4:1
      |
    4 | descripton: How to tie it
      | ^^^^^^^^^^^^^^^^^^^^^^^^^
      |
      = help: Write `description` if that is what you mean.

    error[image]: the image `knot.png` does not exist
     --> articles/a.md:7:11
      |
    7 | ![A knot](knot.png)
      |           ^^^^^^^^
      |
      = help: Correct the path, which starts from the article's folder. Letter case matters.

    error[liquid-syntax]: `details` is never ended, so DEV would show an error in place of the article
     --> articles/a.md:9:1
      |
    9 | {% details More %}
      | ^^^^^^^^^^^^^^^^^^
      |
      = help: Add `{% enddetails %}`.

    error[liquid-disabled]: DEV refuses the tag `if`
      --> articles/a.md:11:5
       |
    11 |     {% if wet %}
       |     ^^^^^^^^^^^^
       |
       = help: DEV does not see this as code: it pairs backticks from the top of the article. Fence indented code, put `~~~` around code that holds a fence, and look for a stray backtick above.

    Checked 1 article: 4 errors, 2 warnings.
    "#);
    assert!(blog.site.requests().is_empty());
}

#[test]
fn warnings_alone_pass_and_json_places_them() {
    assert_snapshot!(folder("title: A", "Né {{ a }}").byline("check --format json"), @r#"
    exit 0
    {
      "files": 1,
      "problems": [
        {
          "rule": "liquid-variable",
          "severity": "warning",
          "path": "articles/a.md",
          "line": 5,
          "column": 4,
          "excerpt": "Né {{ a }}",
          "message": "older Forem servers refuse `{{ }}` outside code",
          "hint": "To show it as text, put it between backticks, or `{% raw %}` and `{% endraw %}`."
        }
      ]
    }
    "#);
}

#[test]
fn what_is_uncertain_is_a_warning() {
    let wrapped = "This line was wrapped by an editor when it came to the end of\n".to_lowercase().repeat(3);
    for (fields, body, expected) in [
        ("tags: c#", "", "tags 3"),
        ("main_image: https://a.example/a.png", "", "misspelt-key 3"),
        ("ai_disclosure_level: plenty", "", "ai-disclosure 3"),
        ("published_at: 2999-01-01 10:00 UTC", "", "published-at 3"),
        ("byline_allow: tag", "", "allow 3"),
        ("", "@a @b @c @d @e @f @g @h", "mentions 6"),
        ("", "[Next](https://dev.to/mo/next-1a-temp-slug-123)", "draft-address 6"),
        ("", "{% chart %} {% endchart %}", "liquid-unknown 6"),
        ("", "{% embed knots %}", "liquid-argument 6"),
        ("", "[A](https://a.example/{%endraw%})", "liquid-syntax 6"),
        ("", "---\ntitle: B\n---\nText", "leading-rule 6"),
        ("", &wrapped, "hard-wrap 6"),
    ] {
        let blog = folder(&format!("title: A\n{fields}"), body);
        assert_eq!(found(&blog, "check"), [format!("warning {expected}")], "{fields} {body}");
    }
}

#[test]
fn what_only_looks_wrong_passes() {
    let code = "a line of code that is long enough to pass for wrapped prose\n".repeat(3);
    let blog = folder(
        "title: A\npublished: true\npublished_at: 2020-01-01 10:00 UTC\ncover_image: ./a b.png\npublisher: Me\nmain_image:",
        &format!("![](a%20b.png) `![](gone.png)`\n\n~~~\n{code}{{% if %}} -temp-slug-1\n~~~"),
    );
    blog.write("articles/a b.png", "image");
    blog.write("articles/status.md", article(&format!("title: {}\nid: 1", "a".repeat(200)), ""));
    assert_snapshot!(blog.byline("check"), @"
    exit 0
    Checked 2 articles: no problems.
    ");
}

#[test]
fn rules_are_silenced_by_the_config_or_the_file_unless_they_guard_against_loss() {
    let blog = folder(
        "title: A →\nid: 1\nbyline_allow: [title-characters]",
        "{% chart %}{% endchart %} {% map %} {{ a }}",
    );
    let config = "[check]\nallow = ['liquid-variable']\nliquid_tags = ['map']\nliquid_blocks = ['chart']\n";
    blog.write("byline.toml", config);
    assert_eq!(found(&blog, "check"), [""; 0]);

    blog.write("articles/b.md", article("title: B →\nid: 1\nbyline_allow: duplicate-id", "{% chart %}"));
    assert_eq!(
        found(&blog, "check articles/b.md"),
        ["warning title-characters 2", "error duplicate-id 3", "warning allow 4", "error liquid-syntax 7"]
    );
}

#[test]
fn a_hook_may_name_files_that_are_no_articles_but_not_files_that_are_not_there() {
    let blog = folder("title: A\nid: 7", "Text.");
    blog.write("articles/broken.md", "---\ntitle: B\n");
    blog.write("README.md", "A blog.");
    blog.byline("check README.md articles/a.md").exits(0).says("Checked 1 article: no problems");
    blog.byline("check 7").exits(0).says("Checked 1 article");
    blog.byline("-C articles check .").exits(1).says("Checked 2 articles: 1 error");
    blog.byline("check articles/b.md").exits(1).says("no article matches articles/b.md");
}

#[test]
fn a_flood_of_problems_is_counted_and_keeps_its_columns() {
    let blog = folder("title: A", &format!("{}{}", "é".repeat(300), "{% if %}".repeat(110_000)));
    assert_eq!(found(&blog, "check").len(), 21);
    blog.byline("check")
        .exits(1)
        .says("articles/a.md:5:301\n")
        .says("(and 109980 more of this kind)")
        .says("error[body-size]");
}

#[test]
fn plan_blocks_only_the_articles_that_it_would_write() {
    let blog = Blog::new();
    let broken = "Text {% endraw %}";
    let id = blog.managed(Style::Rich, "old", broken);
    blog.write(FILE, article("title: A", broken));
    blog.write("articles/b.md", article("title: B", "Text."));
    assert_eq!(found(&blog, "check").len(), 2);
    assert_eq!(found(&blog, "plan"), ["error liquid-syntax 5"]);
    assert_eq!(blog.planned(), ["create articles/b.md"]);

    blog.replace(FILE, broken, "Text.");
    blog.replace("articles/old.md", "title: old", "title: Older");
    assert_eq!(found(&blog, "plan"), ["warning liquid-syntax 8"]);
    blog.replace("articles/old.md", broken, "Mended.");
    blog.apply();
    assert_eq!(blog.stored(id).title, "Older");
}

#[test]
fn plan_knows_when_the_server_refuses_a_past_time() {
    let blog = Blog::new();
    blog.write(FILE, article("title: A\npublished: true\npublished_at: 2020-01-01 10:00 UTC", "Text."));
    assert_eq!(found(&blog, "plan"), ["error published-at 4"]);
    blog.replace(FILE, "true", "false");
    blog.apply();
    blog.replace(FILE, "false", "true");
    blog.apply();
}

#[test]
fn plan_knows_that_only_front_matter_takes_a_hash_in_a_tag() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "a", "Text.");
    blog.replace(FILE, "tags: rust", "tags: c#");
    blog.write("articles/b.md", article("title: B\ntags: c#", "Text."));
    assert_eq!(found(&blog, "plan"), ["error tags 4", "warning tags 3"]);
}

#[test]
fn liquid_that_is_closed_in_the_wrong_place_is_explained() {
    for (body, cause) in [
        ("x^{{a}+{b}}", "this `{{` meets a single `}`"),
        ("{% raw %}\n```\na\n```\n{% endraw %}", "the code before this `endraw` has already ended its block"),
        ("{% details Use `a` %}", "this tag holds code"),
        ("{% card %}{% katex %}{% endcard %}", "`endcard` comes while `katex` is open"),
        ("Text.\n\n    {% endcard %}", "DEV does not see this as code"),
    ] {
        folder("title: A", body).byline("check").exits(1).says(cause);
    }
}

#[test]
fn a_brace_before_code_is_an_error_only_without_its_mend() {
    let body = "One of {`a`, `b`}.";
    folder("title: A", body).byline("check").exits(0);
    folder("title: A\nbyline_allow: mend-code", body).byline("check").exits(1).says("this `{` touches code");
}

#[test]
fn a_canonical_url_collides_only_among_published_posts() {
    let blog = Blog::new();
    let url = "https://knots.example/a";
    blog.live(json!({ "title": "First", "published": true, "canonical_url": url, "body_markdown": "Text." }));
    let id = blog.live(json!({ "title": "A", "canonical_url": url, "body_markdown": "Text." }));
    blog.write(
        FILE,
        article(&format!("title: A\nid: {id}\ncanonical_url: {url}\npublished: false"), "Text."),
    );
    blog.apply();
    blog.replace(FILE, "false", "true");
    assert_eq!(found(&blog, "plan"), ["error duplicate-canonical-url 4"]);

    assert_eq!(found(&blog, "check"), [""; 0]);
    blog.write(
        "articles/b.md",
        article(&format!("title: B\npublished: true\ncanonical_url: {url}"), "Text."),
    );
    assert_eq!(found(&blog, "check"), ["error duplicate-canonical-url 4"; 2]);
}

#[test]
fn two_files_with_one_title_and_no_id_get_a_warning() {
    let blog = Blog::new();
    blog.write(FILE, article("title: Same", "One."));
    blog.write("articles/b.md", article("title: Same", "Two."));
    assert_eq!(found(&blog, "check"), ["warning duplicate-title 2"; 2]);
}

#[test]
fn a_status_post_is_told_its_own_limit() {
    let blog = folder(&format!("title: {}\nid: 1", "a".repeat(257)), "");
    blog.byline("check").exits(1).says("257 characters besides spaces, and DEV takes 256");
}

#[test]
fn liquid_in_a_footnote_counts_only_if_the_note_is_cited() {
    let blog = folder("title: A", "Text.[^used]\n\n[^used]: {% if a %}\n\n[^unused]: {% if b %}");
    assert_eq!(found(&blog, "check"), ["error liquid-disabled 7"]);
}
