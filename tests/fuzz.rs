//! The parsers, fed with texts that are assembled from their own syntax. None may panic, and whatever
//! byline writes must read back as it was meant.
//!
//! For a longer search: `PROPTEST_CASES=20000 PROPTEST_RNG_SEED=2 cargo test --test fuzz`.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "cli/blog.rs"]
mod blog;

use std::{env, path::Path, sync::LazyLock};

use byline::testing::{
    Content, Document, Fields, Key, Payload, Project, Record, SavedPlan, Selector, Source, Stored, Token,
    Value, body_meaning, labels, markdown, original_cover, parse_time, references, spliced, split_path,
    stored_title, yaml,
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

#[rustfmt::skip]
const YAML: &[&str] = &[
    "a", "Knots", "é", "🚀", " ", "  ", "\t", ":", ": ", "#", " # ", "\"", "'", "\\", "[", "]", "{", "}", ",", "- ", "---",
    "...", "&a ", "*a", "!", "|", ">-", "?", "@_", "%", "~", "null", "yes", "1", "title:", "\u{a0}", "\u{85}",
    "\u{2028}", "\u{feff}", "\u{1b}",
];
#[rustfmt::skip]
const LINE_STARTS: &[&str] = &[
    "title: ", "Title:", "description: ", "tags: ", "tags:\n  - ", "series: ", "published: ", "published_at: ", "id: ",
    "devto_author: ", "x: ", "y:\n  z: ", "\"series\": ", "  ", "- ", "# ", "", "<<<<<<< ",
];
#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "a", "é", "🚀", " ", "    ", "\n", "\n\n", "\r\n", "[", "]", "(", ")", "![a](", "](", "]: ", "<", ">", "<img src=",
    "<a href=\"", "\"", "'", "\\", "`", "\n```\n", "\n```sh\n", "\n~~~\n", "<!--", "-->", "\n---\n", "\n<<<<<<< a\n",
    "\n>>>>>>>", "x.png", "%C3", "#", "@", "\u{a0}",
];
#[rustfmt::skip]
const ADDRESSES: &[&str] = &[
    "https://", "http", "media2.dev.to/", "dynamic/image/w/", "res.cloudinary.com/a/image/fetch/w_1000/", "%3A%2F%2F",
    "%", "/", "..", ".", "\\", "articles", "é", "7", "99999999999999999999", " ", "?",
];
#[rustfmt::skip]
const TIMES: &[&str] = &[
    "2030-01-02 ", "9999-12-31T", "0000/01/01 ", "8:00", "23:59:60", "12:30", ".5", " ", "Z", "UTC", "+", "-", "2", "05:30",
    "PM", "am", "é",
];
const JSON: &[&str] =
    &["\"", "{", "}", "[", "]", ",", "null", "-1", "1e999", "\\ud800", "\"checksum\"", "é", "0"];

fn text(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}

fn file() -> impl Strategy<Value = String> {
    let line = (select(LINE_STARTS), text(YAML, 3)).prop_map(|(start, rest)| format!("{start}{rest}\n"));
    (vec(line, 0..4), text(MARKDOWN, 8))
        .prop_map(|(lines, body)| format!("---\n{}---\n{body}", lines.concat()))
}

fn field() -> impl Strategy<Value = (Key, Value)> {
    let key = select(&[Key::Title, Key::Description, Key::Series][..]);
    (key, text(YAML, 5)).prop_map(|(key, text)| (key, Value::text(text.trim())))
}

fn read(document: &Document, key: Key) -> Option<Value> {
    key.read(&document.entry(key.name()).ok()??.value).ok()
}

/// A plan file, and the records that applying it leaves.
static SAMPLES: LazyLock<(String, Vec<String>)> = LazyLock::new(|| {
    let (blog, _) = blog::Blog::with_pending_edit(blog::Style::FrontMatter);
    blog.byline("plan --out next.plan").exits(0);
    blog.apply();
    let records = blog.git("ls-files snapshots/*.json").lines().map(|path| blog.read(path)).collect();
    (blog.read("next.plan"), records)
});

fn damaged(text: &str, at: Index, removed: usize, inserted: &str) -> Vec<u8> {
    let (before, after) = text.as_bytes().split_at(at.index(text.len()));
    [before, inserted.as_bytes(), after.get(removed..).unwrap_or_default()].concat()
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed =
        if env::var_os("PROPTEST_RNG_SEED").is_some() { config.rng_seed } else { RngSeed::Fixed(1) };
    ProptestConfig { rng_seed, ..config }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_file_is_read_or_its_problems_have_a_place(text in file()) {
        for problem in Source::parse("a.md", &text).err().unwrap_or_default() {
            let location = problem.location.unwrap();
            prop_assert!(location.excerpt.get(location.marked).is_some());
        }
    }

    #[test]
    fn an_edit_of_a_file_sets_its_key_and_nothing_else(text in file(), (key, value) in field()) {
        let Ok(Some(before)) = Document::parse(&text) else { return Ok(()) };
        let Ok(after) = before.with(key.name(), Some(&value)) else { return Ok(()) };
        prop_assert_eq!(read(&after, key), Some(value), "{}", after.text());
        prop_assert_eq!(after.body(), before.body());
        // Whether `&a` starts an anchor or a text depends on a `*a` on another line, which the edit may change.
        let has_anchor = text.contains("&a");
        for other in Key::ALL.into_iter().filter(|&other| other != key && !has_anchor) {
            prop_assert_eq!(read(&after, other), read(&before, other), "{}", after.text());
        }
    }

    #[test]
    fn written_fields_read_back_in_a_file_and_on_the_server(fields in vec(field(), 1..4), body in text(MARKDOWN, 8)) {
        let fields = Fields::from_iter(fields.into_iter().filter(|(_, value)| !value.is_unset()));
        let document = Document::parse(&yaml::compose(&fields, &[], &body)).unwrap().unwrap();
        let content = Content { fields: fields.clone(), body: body.as_str().into() };
        let payload = Payload::create(&content, &Token::new(Token::origin_of(1, "a.md"), 1, &content));
        let stored = Stored::new(payload.body_markdown().unwrap());
        for (&key, value) in &fields {
            prop_assert_eq!([read(&document, key), stored.get(key)], [Some(value.clone()), Some(value.clone())]);
        }
        prop_assert_eq!([document.body(), stored.body()].map(body_meaning), [&*body; 2].map(body_meaning));
    }

    #[test]
    fn a_stored_text_is_split_and_edited_without_loss(text in file(), (key, value) in field()) {
        let stored = Stored::new(&text);
        prop_assert_eq!(&[stored.head(), stored.body()].concat(), &text);
        prop_assert!(!stored.has_front_matter() || stored.with(key, &value).ends_with(stored.body()));
    }

    #[test]
    fn references_and_mentions_are_where_they_are_said_to_be(body in text(MARKDOWN, 24)) {
        let found = references(&body, |_| true);
        for reference in &found {
            prop_assert_eq!(&body[reference.span.clone()], reference.address);
            prop_assert!(reference.address.ends_with(split_path(reference.address).1));
        }
        let same = found.into_iter().map(|reference| (reference.span, reference.address));
        prop_assert_eq!(&spliced(&body, same), &body);
        for (name, span) in markdown::mentions(&body) {
            prop_assert_eq!(body[span].to_lowercase(), format!("@{name}"));
        }
    }

    #[test]
    fn carrying_and_dropping_labels_changes_only_labels(ours in text(MARKDOWN, 24), theirs in text(MARKDOWN, 24)) {
        let [ours, theirs] = [ours, theirs].map(|body| body_meaning(&format!("A\n{body}\nZ")).into_owned());
        let carried = labels::carry_labels(&ours, &theirs, "");
        prop_assert!(labels::same_but_for_labels(&ours, &carried));
        prop_assert_eq!(&labels::drop_labels(&carried, &ours), &ours);
        prop_assert!(labels::same_but_for_labels(&labels::drop_labels(&theirs, &ours), &theirs));
    }

    #[test]
    fn normalizing_twice_is_normalizing_once(title in text(YAML, 8), cover in text(ADDRESSES, 8), time in text(TIMES, 6)) {
        let (title, cover) = (stored_title(&title), original_cover(&cover));
        prop_assert_eq!((&stored_title(&title), &original_cover(&cover)), (&title, &cover));
        if let Some(time) = parse_time(&time) {
            prop_assert_eq!(Value::time(time).as_time(), Some(time));
        }
    }

    #[test]
    fn a_selected_path_stays_inside_the_project(typed in text(ADDRESSES, 6)) {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).canonicalize().unwrap();
        let project = Project::open(&root, &root).unwrap();
        if let Ok(Selector::Path(path)) = project.selector(&root, &typed) {
            prop_assert!(!path.starts_with('/') && path.split('/').all(|name| name != ".."), "{}", path);
        }
    }

    #[test]
    fn an_altered_plan_or_record_is_refused_or_means_the_same(at: Index, removed in 0..9usize, inserted in text(JSON, 2)) {
        let (plan, records) = &*SAMPLES;
        if let Ok(decoded) = SavedPlan::decode(&damaged(plan, at, removed, &inserted)) {
            prop_assert_eq!(decoded.encode(), plan.as_bytes());
        }
        prop_assert_eq!(records.len(), 3);
        for record in records {
            if let Ok(decoded) = Record::decode(&damaged(record, at, removed, &inserted)) {
                // The checksum leaves white space out, also that within a value.
                let [decoded, record] = [&String::from_utf8(decoded.encode()).unwrap(), record].map(|json| json.replace(' ', ""));
                prop_assert_eq!(decoded, record);
            }
        }
    }
}
