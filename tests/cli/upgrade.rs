//! A repository whose ledger release 0.1.0 wrote keeps working.

use std::{fs, sync::Arc};

use byline::testing::sandbox::Options;
use serde_json::json;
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

/// The record with the address of this test's server, and the checksum that `docs/ledger.md` describes.
fn readdressed(record: &str, host: &str) -> String {
    let open = record.rsplit_once(",\n  \"checksum\"").unwrap().0.replace(RECORDED_HOST, host);
    let digest = Sha256::digest(String::from_iter(open.split_ascii_whitespace()));
    let checksum: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{open},\n  \"checksum\": \"{checksum}\"\n}}\n")
}

/// The files, the live articles and the records in `folders`, as they were at the newest record.
fn released(folders: &[&str]) -> Blog {
    let then = Arc::new(|| "2027-01-02T15:18:48Z".parse().unwrap());
    let blog = Blog::with_options(Options { clock: Some(then), ..Options::default() });
    blog.write("byline.toml", "image_base = \"https://example.com/blog\"\n");
    for folder in folders {
        for entry in fs::read_dir(format!("{V1}/{folder}")).unwrap() {
            let path = format!("{folder}/{}", entry.unwrap().file_name().display());
            let text = stored(&path);
            let text = if path.ends_with(".json") { readdressed(&text, &blog.url()) } else { text };
            blog.write(&format!("snapshots/{path}"), text);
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
