//! `byline doctor`.

use byline::testing::sandbox::{Behaviour, Fault, KEY, Options, Uploads};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    blog::{Blog, Output, Style},
    web::Web,
};

const WRITE: &str = "doctor --write --yes --format json";

/// The names of the checks with this verdict.
fn checks(output: &Output, verdict: &str) -> Vec<String> {
    let report = output.json();
    let name = |check: &Value| check["name"].as_str().unwrap().to_owned();
    report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["verdict"] == verdict)
        .map(name)
        .collect()
}

/// Without the lines that differ between machines.
fn table(output: &Output) -> String {
    let text = output.to_string();
    let is_stable = |line: &&str| !line.starts_with("byline ") && !line.contains("git version");
    Vec::from_iter(text.lines().filter(is_stable)).join("\n")
}

#[test]
fn without_flags_it_only_reads() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    let head = blog.git("rev-parse HEAD");
    assert_snapshot!(table(&blog.byline("doctor")), @"
    exit 0

    | Check         | Result  | Detail
    |---------------|---------|-------
    | key           | ok      | found
    | account       | ok      | writer
    | listing       | ok      | lists the account's articles, 1 in all
    | repository    | ok      | a snapshot can be committed
    | remote        | absent  | the snapshots are in this clone only
    | images        | absent  | nothing serves them, so they need uploads
    ");
    assert!(blog.writes().is_empty());
    assert_eq!(blog.git("rev-parse HEAD"), head);
}

#[test]
fn what_is_wrong_with_the_setup_is_named_and_its_private_cause_stays_out_of_the_table() {
    let blog = Blog::new();
    blog.git("remote add origin ../private-name");
    let output = Output::of(blog.command("doctor").env("DEVTO_API_KEY", "wrong")).exits(1);
    assert!(!output.stdout.contains("private-name") && output.stderr.contains("private-name"), "{output}");
    assert!(output.stderr.contains("refused the API key"), "{output}");
    let output = Output::of(blog.command(WRITE).env_remove("DEVTO_API_KEY")).exits(1);
    assert_eq!(checks(&output, "failed"), ["key", "remote"]);

    blog.git("remote set-url origin .");
    blog.write(".git/MERGE_HEAD", blog.git("rev-parse HEAD"));
    assert_eq!(checks(&blog.byline("doctor --format json").exits(1), "failed"), ["repository"]);
    assert!(blog.writes().is_empty());
}

#[test]
fn it_asks_for_an_image_to_see_whether_they_are_served() {
    for (status, verdict) in [("200 OK", "ok"), ("404 Not Found", "absent"), ("502 Bad Gateway", "failed")] {
        let (blog, web) = (Blog::new(), Web::answering(status));
        blog.write("byline.toml", format!("image_base = \"{}\"\n", web.url));
        let has = |verdict| checks(&blog.byline("doctor --format json"), verdict).contains(&"images".into());
        assert!(has("skipped"));
        blog.write("articles/a.png", "png");
        blog.commit();
        assert!(has(verdict), "{status}");
        assert!(web.requests()[0].contains("/articles/a.png") && !web.requests()[0].contains(KEY));
    }
}

#[test]
fn it_writes_one_draft_of_its_own_and_nothing_else() {
    let blog = Blog::new();
    let own = blog.managed(Style::Rich, "knots", "Tie it.");
    let private = blog.live(json!({ "title": "Embargoed", "body_markdown": "Embargoed." }));
    blog.byline("import --drafts").exits(0);
    let (before, head) = (blog.site.articles(), blog.git("rev-parse HEAD"));
    blog.byline("doctor --write").exits(1).says("creates a draft of its own").says("Add --yes");
    assert!(blog.writes().is_empty());

    let output = blog.byline("doctor --write --yes").exits(0);
    assert_snapshot!(table(&output), @"
    exit 0

    | Check         | Result  | Detail
    |---------------|---------|-------
    | key           | ok      | found
    | account       | ok      | writer
    | listing       | ok      | lists the account's articles, 2 in all
    | repository    | ok      | a snapshot can be committed
    | remote        | absent  | the snapshots are in this clone only
    | images        | absent  | nothing serves them, so they need uploads
    | read-back     | ok      | a write is listed at once, as it was answered
    | front-matter  | ok      | front matter beats JSON
    | token         | ok      | unknown front matter is kept
    | resets        | ok      | front matter resets what it stops naming
    | fields        | ok      | JSON sets the fields
    | body          | ok      | text is stored byte for byte
    | title         | ok      | a title loses some symbols
    | cover         | ok      | the proxy's address holds the original
    | ai-disclosure | ok      | the level is stored
    | omitted       | ok      | a field that is left out is kept
    | mends         | ok      | mended markdown shows as it was meant
    | clearing      | ok      | null clears a field
    | refusal       | ok      | an invalid write is refused whole
    | liquid        | ok      | a Liquid error becomes the page
    | fence-labels  | ok      | a bare fence gets a label, and nothing else changes
    | uploads       | ok      | an uploaded image is served
    ");
    assert!(![KEY, "Embargoed"].iter().any(|private| output.to_string().contains(private)));
    blog.byline("doctor --write").exits(1).says("overwrites its own draft, article 3");
    blog.byline("doctor --write --yes").exits(0);

    assert_eq!(blog.site.articles().len(), 3);
    assert_eq!([blog.stored(own), blog.stored(private)], before[..]);
    assert!(blog.writes().iter().filter_map(|write| write.after.as_ref()).all(|draft| !draft.published));
    assert_eq!(blog.git("rev-parse HEAD"), head);
    assert!(!blog.byline("plan --detailed-exitcode").exits(0).stdout.contains("no file"));
    assert_eq!(blog.byline("import --drafts --format json").json()["imported"], json!([]));
}

#[test]
fn what_is_typed_into_its_draft_is_in_a_snapshot_and_a_retitled_one_is_left_alone() {
    let blog = Blog::without_git(Options::default());
    let doctor = || Output::of(blog.command(WRITE).env("XDG_DATA_HOME", &blog.dir)).exits(0);
    doctor();
    blog.edit_in_browser(1, |editor| editor.body = "A thought of my own.".into());
    doctor();
    if cfg!(target_os = "linux") {
        assert!(blog.git("-C byline/doctor log -p --all").contains("A thought of my own."));
    }

    blog.edit_in_browser(1, |editor| editor.title += ": what it taught me");
    let mine = blog.stored(1);
    doctor();
    assert_eq!((blog.stored(1), blog.site.articles().len()), (mine, 2));
}

#[test]
fn each_behaviour_that_the_server_lacks_fails_its_own_assumption() {
    for (behaviour, failed) in [
        (Behaviour::FrontMatterWins, "front-matter"),
        (Behaviour::UnknownKeysStay, "token"),
        (Behaviour::TitleResets, "resets"),
        (Behaviour::BodyStays, "body"),
        (Behaviour::TitleLosesSymbols, "title"),
        (Behaviour::ProxyNamesCover, "cover"),
        (Behaviour::OmittedFieldsStay, "omitted"),
        (Behaviour::NullClears, "clearing"),
        (Behaviour::Validation, "refusal"),
        (Behaviour::LiquidErrorPage, "liquid"),
        (Behaviour::Markdown, "mends"),
        (Behaviour::OnlyLabelsChange, "fence-labels"),
    ] {
        let blog = Blog::new();
        blog.site.switch_off(behaviour);
        assert_eq!(checks(&blog.byline(WRITE).exits(1), "failed"), [failed], "{behaviour:?}");
    }
}

#[test]
fn a_feature_that_byline_can_do_without_is_absent_and_no_failure() {
    let blog = Blog::with_options(Options { manual_jobs: true, ..Options::default() });
    blog.site.switch_off(Behaviour::AiDisclosure);
    blog.site.set_uploads(Uploads::Absent);
    let absent = checks(&blog.byline(WRITE).exits(0), "absent");
    assert_eq!(absent, ["remote", "images", "ai-disclosure", "fence-labels", "uploads"]);
}

#[test]
fn a_write_that_is_not_stored_is_noticed_and_one_that_publishes_ends_the_run() {
    let blog = Blog::new();
    blog.site.queue_fault("PUT", Fault::PretendWrite);
    assert_eq!(checks(&blog.byline(WRITE).exits(1), "failed")[0], "read-back");

    let blog = Blog::new();
    blog.site.queue_fault("POST", Fault::StoreOther(json!({ "published": true })));
    blog.byline(WRITE).exits(1).says("has been published");
    assert_eq!(blog.writes().len(), 1);
}
