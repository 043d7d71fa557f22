use jiff::Timestamp;

use super::{Base, Changed, Changed::*, Reconciliation};
use crate::{
    content::{ArticleId, Content, Key, Live, Metadata, Part, Value},
    ledger::{FileState, Mismatch, Seen},
    source::{Rendered, Source},
};

const TITLE: Part = Part::Field(Key::Title);
const TAGS: Part = Part::Field(Key::Tags);
const DESCRIPTION: Part = Part::Field(Key::Description);
const SERIES: Part = Part::Field(Key::Series);
const PUBLISHED: Part = Part::Field(Key::Published);
const BODY: Part = Part::Body;

/// A published article called "Knots" that says "Tie it.", but for `changes` such as `title: Rope; body: Coil it.`.
fn rendered(changes: &str) -> Rendered {
    let (mut lines, mut body) = (vec!["title: Knots", "published: true"], "Tie it.");
    for change in changes.split("; ").filter(|change| !change.is_empty()) {
        match change.split_once(':') {
            Some(("body", text)) => body = text.trim(),
            Some((key, _)) => {
                lines.retain(|line| !line.starts_with(key));
                lines.push(change);
            }
            None => lines.retain(|line| !line.starts_with(&change[1..])),
        }
    }
    let text = format!("---\n{}\n---\n{body}\n", lines.join("\n"));
    Rendered::verbatim(&Source::parse("a.md", &text).unwrap().unwrap().into())
}

/// The same, as DEV's rich editor keeps it.
fn live(changes: &str) -> Live {
    let content: Content = rendered(changes).content;
    let text = |key| content.text(key).map(str::to_owned);
    let meta = Metadata {
        id: ArticleId(1),
        url: "https://dev.example/writer/knots".to_owned(),
        title: content.title().to_owned(),
        published: content.is_published(),
        published_at: Some(Timestamp::UNIX_EPOCH),
        description: text(Key::Description).unwrap_or_else(|| content.body.trim().to_owned()),
        tags: content.get(Key::Tags).map_or(&[][..], Value::as_list).to_vec(),
        cover_image: None,
        canonical_url: None,
        organization: text(Key::Organization),
    };
    Live { meta, body_markdown: content.body.clone() }
}

fn base(in_file: &str, on_dev: &str) -> Base {
    let (file, mismatch) = (rendered(in_file), Mismatch::default());
    let (source_text, sent) = (file.text().to_owned(), FileState::new(&file));
    Base { source_text, sent, live: live(on_dev), replaced: None, mismatch, seen: Seen::Yes }
}

fn reconcile(file: &str, on_dev: &str, base: Option<&Base>) -> Reconciliation {
    super::reconcile(&rendered(file).content, &live(on_dev), base, Timestamp::from_second(1_000).unwrap())
}

#[track_caller]
fn assert_answer(answer: &Reconciliation, expected: &[(Part, Changed)], written: &[Part], case: &str) {
    let changed = Part::all().map(|part| (part, answer.changed(part))).filter(|(_, by)| *by != Nobody);
    assert_eq!((&Vec::from_iter(changed)[..], &answer.patch.parts()[..]), (expected, written), "{case}");
}

#[test]
fn each_part_is_put_down_to_whoever_changed_it() {
    let (fence, labelled) = ("description: D; body: ```\nls\n```", "description: D; body: ```sh\nls\n```");
    type Row<'a> = (&'a str, &'a str, &'a str, &'a [(Part, Changed)], &'a [Part]);
    #[rustfmt::skip]
    let table: &[Row] = &[
        // The base, the file, the live article, who changed what, and what a write would change.
        ("", "", "", &[], &[]),
        ("", "body: Mine.", "", &[(BODY, File)], &[BODY]),
        ("", "", "body: Theirs.", &[(BODY, Live)], &[BODY]),
        ("", "body: Mine.", "body: Theirs.", &[(BODY, Both)], &[BODY]),
        ("", "body: Ours.", "body: Ours.", &[(BODY, Both)], &[]),
        ("", "title: Rope", "body: Theirs.", &[(TITLE, File), (BODY, Live)], &[TITLE, BODY]),
        ("", "title: Knots →", "", &[], &[]),
        ("", "", "description: Theirs", &[(DESCRIPTION, Live)], &[]),
        ("description: Old", "", "description: Old", &[(DESCRIPTION, File)], &[DESCRIPTION]),
        ("", "-published", "", &[], &[]),
        ("", "published: false", "", &[(PUBLISHED, File)], &[PUBLISHED]),
        ("", "series: S", "", &[(SERIES, File)], &[SERIES]),
        ("series: S", "series: S", "", &[], &[]),
        ("", "", "tags: rust", &[(TAGS, Server)], &[]),
        ("", "tags: go", "tags: rust", &[(TAGS, Both)], &[TAGS]),
        ("", "tags: rust", "tags: rust", &[(TAGS, File)], &[]),
        ("tags: go", "tags: go", "tags: rust", &[(TAGS, Live)], &[TAGS]),
        (fence, fence, labelled, &[], &[]),
    ];
    for &(at_base, file, on_dev, expected, written) in table {
        let case = format!("base {at_base:?}, file {file:?}, live {on_dev:?}");
        assert_answer(&reconcile(file, on_dev, Some(&base(at_base, at_base))), expected, written, &case);
    }
}

#[test]
fn without_a_base_every_difference_is_disputed() {
    assert_answer(&reconcile("series: S", "description: D", None), &[], &[], "unmentioned or hidden");
    assert_answer(&reconcile("title: Rope", "", None), &[(TITLE, Both)], &[TITLE], "a title");
}

#[test]
fn a_difference_that_the_base_has_too_is_the_servers() {
    let aliased = base("tags: js", "tags: javascript");
    let answer = reconcile("tags: js", "tags: javascript", Some(&aliased));
    assert_answer(&answer, &[(TAGS, Server)], &[], "an alias");
    assert!(!answer.has_news);
}

#[test]
fn what_a_write_left_unmet_is_the_files_and_what_it_disputed_is_live() {
    let with = |unmet, disputed| Base { mismatch: Mismatch { unmet, disputed }, ..base("title: Rope", "") };
    assert_answer(
        &reconcile("title: Rope", "", Some(&with(vec![TITLE], vec![]))),
        &[(TITLE, File)],
        &[TITLE],
        "unmet",
    );
    assert_answer(
        &reconcile("title: Rope", "", Some(&with(vec![], vec![TITLE]))),
        &[(TITLE, Live)],
        &[TITLE],
        "disputed",
    );
}

#[test]
fn a_body_that_the_labelling_job_put_back_is_still_to_be_written() {
    let [before, after] = ["Old.", "New."].map(|text| format!("description: D; body: {text}\n```\nls\n```"));
    let written = Base { replaced: Some(live(&before)), ..base(&after, &after) };
    let answer = reconcile(&after, &before.replace("```\nls", "```sh\nls"), Some(&written));
    assert_answer(&answer, &[(BODY, File)], &[BODY], "reverted");
    assert!(answer.was_reverted);
}

#[test]
fn what_the_api_cannot_do_is_named_and_not_written() {
    let answer = reconcile(
        "organization:",
        "organization: acme",
        Some(&base("organization: acme", "organization: acme")),
    );
    assert_answer(&answer, &[], &[], "leaving an organization");
    assert_eq!(answer.impossible, [Key::Organization]);
}
