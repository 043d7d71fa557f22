//! A repository whose ledger release 0.1.0 wrote keeps working.

use std::{fs, sync::Arc};

use byline::testing::sandbox::Options;
use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    blog::{Blog, KNOTS},
    essays::titles,
};

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1/snapshots");
const RECORDED_HOST: &str = "http://127.0.0.1:34909";
const SAILS: &str = "articles/sails.md";

fn stored(path: &str) -> String {
    fs::read_to_string(format!("{V1}/{path}")).unwrap()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The record with the address of this test's server, and the checksum that `docs/ledger.md` describes.
fn readdressed(record: &str, host: &str) -> String {
    let open = record.rsplit_once(",\n  \"checksum\"").unwrap().0.replace(RECORDED_HOST, host);
    let digest = Sha256::digest(String::from_iter(open.split_ascii_whitespace()));
    let checksum = hex(&digest[..8]);
    format!("{open},\n  \"checksum\": \"{checksum}\"\n}}\n")
}

/// The files, the live articles and the records in `folders`, as they were at the newest record.
fn released(folders: &[&str]) -> Blog {
    released_without(folders, "none")
}

/// The same, but for the files of the ledger whose names hold `lost`.
fn released_without(folders: &[&str], lost: &str) -> Blog {
    let then = Arc::new(|| "2027-01-02T15:18:48Z".parse().unwrap());
    let blog = Blog::with_options(Options { clock: Some(then), ..Options::default() });
    blog.write("byline.toml", "image_base = \"https://example.com/blog\"\n");
    for folder in folders {
        for entry in fs::read_dir(format!("{V1}/{folder}")).unwrap() {
            let path = format!("{folder}/{}", entry.unwrap().file_name().display());
            let text = stored(&path);
            let text = if path.ends_with(".json") { readdressed(&text, &blog.url()) } else { text };
            if !path.contains(lost) {
                blog.write(&format!("snapshots/{path}"), text);
            }
        }
    }
    blog.write("articles/knot.svg", "<svg/>\n");
    for (path, stem) in [(KNOTS, "1/0004-bc914748c0-f5fcd9"), (SAILS, "2/0003-3d13fcc298")] {
        blog.write(path, stored(&format!("{stem}.file.txt")));
        blog.live(json!({ "body_markdown": stored(&format!("{stem}.after.txt")) }));
    }
    blog.commit();
    blog
}

#[test]
fn the_history_is_whole_and_each_revision_can_be_restored() {
    let blog = released(&["new", "1", "2"]);
    let history = blog.byline("history --format json").exits(0).json();
    let revisions = history["revisions"].as_array().unwrap();
    let outcomes = revisions.iter().map(|revision| format!("{} {}", revision["rev"], revision["outcome"]));
    assert_snapshot!(outcomes.collect::<Vec<_>>().join("\n"), @r#"
    "bc914748c0" "verified"
    "bd1d03cd58" "not_written"
    "907b30e804" "not_written"
    "fbbabc7854" "verified"
    "ffede3fbd4" "verified"
    "#);

    for (id, rev, stem) in [
        (1, "ffede3fbd4", "1/0001-ffede3fbd4"),
        (1, "bc914748c0", "1/0004-bc914748c0-f5fcd9"),
        (2, "fbbabc7854", "2/0001-fbbabc7854"),
    ] {
        blog.byline(&format!("rollback {id} --to {rev} --yes")).exits(0);
        assert_eq!(blog.stored(id).body_markdown, stored(&format!("{stem}.after.txt")));
        assert_eq!(blog.read([KNOTS, SAILS][id as usize - 1]), stored(&format!("{stem}.file.txt")));
        blog.assert_settled();
    }
}

#[test]
fn an_update_that_was_cut_off_is_recorded_and_can_be_rolled_back() {
    let blog = released_without(&["new", "1", "2"], "-f5fcd9");
    blog.apply().says("did reach DEV");
    assert!(blog.writes().is_empty());
    blog.byline("rollback 1 --yes").exits(0);
    assert_eq!(blog.stored(1).body_markdown, stored("1/0004-bc914748c0.before.txt"));
    blog.assert_settled();
}

#[test]
fn a_plan_file_is_applied() {
    let blog = released(&["new", "1", "2"]);
    let text = stored("../plan.json").replace(RECORDED_HOST, &blog.url());
    let plan: Value = serde_json::from_str(&text).unwrap();
    // The id is a digest of the steps as compact JSON, and those name the server.
    let steps = text.split_once("\"steps\":").unwrap().1.trim_end().strip_suffix('}').unwrap();
    let compact = Regex::new(r#"("(?:[^"\\]|\\.)*")|\s+"#).unwrap().replace_all(steps, "$1");
    let id = format!("run-{}", hex(&Sha256::digest(&*compact)[..5]));
    blog.write("old.plan", text.replace(plan["id"].as_str().unwrap(), &id));
    for write in plan["steps"]["writes"].as_array().unwrap() {
        blog.write(write[0]["file"]["path"].as_str().unwrap(), write[0]["file"]["text"].as_str().unwrap());
    }
    blog.commit();

    // The plan left out a file that had an error.
    blog.byline("apply old.plan --yes").exits(1).says("1 created, 1 updated, 1 blocked");
    assert!(blog.stored(1).body_markdown.contains(&format!("[rope]({})", blog.stored(3).url)));
    blog.assert_settled();
}

#[test]
fn files_without_ids_or_tokens_keep_their_articles() {
    let blog = released(&["new", "1", "2"]);
    blog.assert_settled();
    blog.git("mv articles/knots.md articles/hitches.md");
    blog.replace("articles/hitches.md", "Tie it well.", "Tie it well, twice.");
    blog.replace(SAILS, "Sails", "Canvas");
    blog.commit();
    blog.apply().says("2 updated");
    assert_eq!(titles(&blog), ["Knots", "Canvas"]);
    assert!(blog.stored(1).body_markdown.ends_with("twice.\n"));
}

#[test]
fn a_create_that_was_cut_off_is_found_without_a_token() {
    let blog = released(&["new", "1"]);
    blog.replace(SAILS, "title: Sails", "title: Canvas");
    blog.replace(SAILS, "Hoist it.", "All new.");
    blog.commit();
    blog.apply().says("1 updated");
    assert_eq!(titles(&blog), ["Knots", "Canvas"]);
}
