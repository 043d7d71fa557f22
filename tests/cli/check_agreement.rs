//! `check` and the sandbox were written apart, so each is a test of the other.

use byline::testing::{
    CheckConfig, Occasion, Payload, Problem, Rendered, Source, Subject, Token, check,
    sandbox::{KEY, Options, Request, Site},
};
use jiff::Timestamp;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use crate::blog::article;

const HARMLESS: &[&str] = &[
    "Tie it well.",
    "`{% if %}`",
    "``a ` {{``",
    "\n```js\n{{ a } {% endraw %} src=\"data\n```\n",
    "\n~~~\n{% for %}\n~~~\n",
    "{% embed https://knots.example/a %}",
    "{%- youtube abc -%}",
    "{% details More %} a {% enddetails %}",
    "{% raw %} {% if {{ {% endraw %}",
    "{{ a }}",
    "{ a } 5% }}",
    "src=\"a.png\" data:text/plain,",
];
const RISKY: &[&str] = &[
    "`",
    "``",
    "\n```\n",
    "\n~~~\n",
    "\n````\n```\n{% endcard %}\n```\n````\n",
    "\n\n    {% if a %}\n\n",
    "{% raw %}",
    "{% endraw %}",
    "{% details More %}",
    "{% enddetails %}",
    "{% katex %}",
    "{% endkatex %}",
    "{% details `a` %}",
    "{% endyoutube %}",
    "{% assign a = 1 %}",
    "{% embed %}",
    "{% %}",
    "{% chart %}",
    "{% ",
    "{{ a",
    "{{ a }",
    "{{ {a} }}",
    "SRC='data:a'",
    "src=\"&#100;",
    "Data:Text/HTML;",
];

/// Mostly values that pass, so that one fault at a time decides.
fn mostly(good: &'static [&str], risky: &'static [&str]) -> impl Strategy<Value = &'static str> {
    prop_oneof![9 => select(good), 1 => select(risky)]
}

fn front_matter() -> impl Strategy<Value = String> {
    let title = prop_oneof![
        8 => mostly(&["Knots", "C# is #1: \"yes\"", "A → B", "結び 🚀"], &["→", "² ½"]).prop_map(str::to_owned),
        1 => (125..132usize, select(&["a", "é ", "a→"][..])).prop_map(|(count, unit)| unit.repeat(count)),
    ];
    let tag = prop_oneof![
        12 => mostly(&["rust", "Rust", "cli", "web3", "日本語", "café", "c#", "c", "٣"], &["a-b", "a b", "a_b", "x²", "🚀"])
            .prop_map(str::to_owned),
        1 => (29..33usize).prop_map(|count| "é".repeat(count)),
    ];
    let canonical_url = mostly(
        &["", "https://knots.example/a?b=c", "http://knots.example"],
        &["knots.example/a", "ftp://knots.example", "http://localhost:3000/a", "https://knots.example/a b"],
    );
    let cover =
        mostly(&["", "https://knots.example/a.png"], &["ftp://knots.example/a.png", "//knots.example/a.png"]);
    (title, vec(tag, 0..7), canonical_url, cover, any::<bool>()).prop_map(|(title, tags, url, cover, published)| {
        let (title, tags) = (json!(title), json!(tags));
        format!("title: {title}\ntags: {tags}\ncanonical_url: {url}\ncover_image: {cover}\npublished: {published}")
    })
}

fn body() -> impl Strategy<Value = String> {
    vec(prop_oneof![3 => select(HARMLESS), 1 => select(RISKY)], 0..7).prop_map(|pieces| pieces.join(" "))
}

/// Whether a new site saves the article and shows it.
fn is_accepted(file: &Rendered) -> bool {
    let site = Site::new(Options::default());
    let headers = [("User-Agent", "byline/1.0"), ("api-key", KEY), ("Content-Type", "application/json")];
    site.handle(Request {
        method: "POST".into(),
        target: "/api/articles".into(),
        headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
        body: json!({ "article": Payload::create(&file.content, &Token::new(Token::origin_of(1, file.path()), 1, &file.content)) }).to_string().into(),
    });
    site.articles().first().is_some_and(|saved| !saved.body_html.contains("Liquid syntax error"))
}

fn assert_agreement(front_matter: &str, body: &str) -> Result<(), TestCaseError> {
    let file =
        Rendered::verbatim(&Source::parse("a.md", &article(front_matter, body)).unwrap().unwrap().into());
    let config = &CheckConfig::default();
    let subject = Subject { file: &file, config, occasion: Occasion::Offline, now: Timestamp::UNIX_EPOCH };
    let problems = check::file(&subject).into_problems();
    // An unknown tag is a warning because a real server may have it. The sandbox has none but the known.
    let is_fatal = |problem: &Problem| problem.is_error() || problem.rule == "liquid-unknown";
    prop_assert_eq!(!problems.iter().any(is_fatal), is_accepted(&file), "{:?}", problems);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn check_passes_the_fields_that_the_server_takes(front_matter in front_matter()) {
        assert_agreement(&front_matter, "Text.")?;
    }

    #[test]
    fn check_passes_the_bodies_that_the_server_takes_and_can_show(body in body()) {
        assert_agreement("title: Knots", &body)?;
    }
}
