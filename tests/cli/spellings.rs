//! Articles, `byline.toml` and `.env` as people and their editors save them.

use byline::testing::sandbox::KEY;
use insta::assert_snapshot;

use crate::blog::{Blog, KNOTS, Output, article};

/// `text` as editors on Windows, and careless hands, leave it.
fn saved_forms(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        format!("\n \n{text}").into_bytes(),
        text.trim_end().into(),
    ]
}

#[test]
fn every_way_to_write_an_article_means_the_same() {
    let blog = Blog::new();
    let plain = article("title: \"Café: knot #1\"\npublished: true\ntags: rope, sea", "Tie it.");
    blog.write(KNOTS, &plain);
    blog.apply();
    let typed = [
        "Title: Café: knot #1\nPUBLISHED: Yes\nTags: #rope #sea",
        "title:Café: knot #1  \npublished : 'true'\ntags: [Rope, Sea,]",
        "title:\tCafé: knot #1\npublished: on # at last\ntags:\n\t- rope\n\t- sea",
        "title:\u{a0}Café: knot #1\npublished:\u{a0}true\ntags:\n  - #rope\n  - #sea",
        "title: Café: knot #1\npublished: true\ntags: \"rope\", \"sea\"",
    ];
    for form in saved_forms(&plain).into_iter().chain(typed.map(|lines| article(lines, "Tie it.").into())) {
        blog.write(KNOTS, &form);
        let output = blog.byline("plan --detailed-exitcode");
        assert!(
            output.stdout.contains("1 article up to date"),
            "{}\n{output}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn every_way_to_write_the_config_finds_the_same_files() {
    let blog = Blog::new();
    blog.write("posts/knots.md", article("title: Knots", "Tie it."));
    blog.write("posts/templates/post.md", article("title: Template", "Text."));
    let plain = "articles = [\"posts/**/*.md\"]\nexclude = [\"posts/templates\"]\n";
    let typed = [
        "Articles = \"posts/**/*.md\"\nEXCLUDE = \"posts/templates/\"\n[Check]\nLiquid-Tags = \"poll\"",
        "articles = ['.\\posts\\**\\*.md']\nexclude = [\"posts\\\\templates\\\\\"]",
    ];
    for form in saved_forms(plain).into_iter().chain(typed.map(Vec::from)) {
        blog.write("byline.toml", form);
        assert_eq!(blog.planned(), ["create posts/knots.md"]);
    }
}

#[test]
fn a_config_that_could_mean_something_else_is_refused() {
    let blog = Blog::new();
    let refusal = |text: &str| {
        blog.write("byline.toml", text);
        blog.byline("plan").exits(1).stderr
    };
    let texts = [r#"exclude = ["posts\templates"]"#, r#"articles = "posts\*.md""#, "\narticles = 7"];
    assert!(refusal("Exclude = 'a'\nexclude = 'b'").contains("unknown field `Exclude`"));
    assert_snapshot!(texts.map(refusal).concat(), @r#"
    error: byline.toml:1: a backslash between double quotes is an escape
    hint: Write `/` between folders, also on Windows.
    error: byline.toml:1: missing escaped value, expected `b`, `e`, `f`, `n`, `r`, `\`, `"`, `x`, `u`, `U`
    hint: Write `/` between folders, also on Windows.
    error: byline.toml:2: invalid type: integer `7`, expected a string or a list of strings
    hint: Correct it, or remove the line to get the default.
    "#);
}

#[test]
fn every_way_to_write_the_key_into_dotenv_works() {
    let blog = Blog::new();
    let plan = |text: &[u8]| {
        blog.write(".env", text);
        Output::of(blog.command("plan").env_remove("DEVTO_API_KEY"))
    };
    let typed = [
        "export DEVTO_API_KEY=KEY_HERE",
        "DEVTO_API_KEY = KEY_HERE ",
        "DEVTO_API_KEY=\"KEY_HERE\" # mine",
        "  devto_api_key='KEY_HERE'",
        "OTHER=\"never closed\nnot a setting\nDEVTO_TOKEN=KEY_HERE",
        "set DEVTO_API_KEY=KEY_HERE",
    ];
    let saved = saved_forms(&format!("# Café\nDEVTO_API_KEY={KEY}\n"));
    for form in saved.into_iter().chain(typed.map(|text| text.replace("KEY_HERE", KEY).into())) {
        plan(&form).exits(0);
    }
    let refused = plan(b"DEVTO_API_KEY=half secret").exits(1).says("DEVTO_API_KEY holds spaces");
    assert!(!refused.stderr.contains("secret"));
}
