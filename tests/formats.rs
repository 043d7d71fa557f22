//! Files that version 1 of the formats wrote. They are never made anew: a new format gets a new folder.
#![allow(clippy::unwrap_used)]

use std::{fs, path::Path};

use byline::testing::{ArticleId, DIR, Folder, Kind, Ledger, PRIVATE_REF, Rendered, Repo, SavedPlan, Source};
use tempfile::TempDir;

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1");
const KNOTS: ArticleId = ArticleId(1);
const SAILS: ArticleId = ArticleId(2);

fn stored(path: &str) -> Vec<u8> {
    fs::read(Path::new(V1).join(path)).unwrap()
}

fn files_in(folder: Folder) -> impl Iterator<Item = String> {
    fs::read_dir(format!("{V1}/{DIR}/{folder}"))
        .unwrap()
        .map(move |entry| format!("{DIR}/{folder}/{}", entry.unwrap().file_name().display()))
}

fn with_ledger(test: impl FnOnce(&Ledger)) {
    let dir = TempDir::new().unwrap();
    let repo = Repo::init(dir.path()).unwrap().without_sync();
    let folders = [Folder::New, Folder::Article(KNOTS), Folder::Article(SAILS)];
    let files: Vec<_> = folders
        .into_iter()
        .flat_map(files_in)
        .map(|path| repo.write_blob(path.clone(), &stored(&path)).unwrap())
        .collect();
    repo.commit_on_ref(PRIVATE_REF, &files, "Add the ledger").unwrap();
    test(&Ledger::open(&repo, "", None, None).unwrap());
}

#[test]
fn every_kind_of_record_opens_and_encodes_to_the_same_bytes() {
    use Kind::*;
    let expected: [(Folder, &[Kind]); 3] = [
        (Folder::New, &[Intent, Intent]),
        (Folder::Article(KNOTS), &[Written, Intent, Failed, Intent, Missing, Intent, Written]),
        (Folder::Article(SAILS), &[Written, Forgotten, Base]),
    ];
    with_ledger(|ledger| {
        for (folder, kinds) in expected {
            assert_eq!(Vec::from_iter(ledger.names(folder).map(|name| name.kind)), kinds);
            for name in ledger.names(folder) {
                let path = format!("{DIR}/{}", name.path());
                assert!(ledger.record(name).unwrap().encode() == stored(&path), "{path} would change");
            }
        }
        for (intent, _) in ledger.attempts() {
            assert!(ledger.intent(intent).unwrap().unwrap().file_text.starts_with("---\n"));
        }
    });
}

#[test]
fn a_recorded_base_still_describes_its_file() {
    with_ledger(|ledger| {
        let base = ledger.base(SAILS).unwrap().unwrap();
        let file = Source::parse("articles/sails.md", &ledger.file_at(&base).unwrap()).unwrap().unwrap();
        assert!(base.is_record_of(&Rendered::verbatim(&file.into())));
    });
}

#[test]
fn a_plan_opens_and_its_fingerprints_still_hold() {
    let plan = SavedPlan::decode(&stored("plan.json")).unwrap();
    assert!(plan.encode() == stored("plan.json"), "the plan would change");

    let target = plan.steps().writes[0].0.target.as_ref().unwrap();
    with_ledger(|ledger| {
        let base = ledger.base(KNOTS).unwrap().unwrap();
        let live = ledger.live_at(&base).unwrap();
        assert_eq!(target.base.as_ref(), Some(&base.name.rev));
        assert_eq!(target.fingerprint, live.fingerprint());
    });
}
