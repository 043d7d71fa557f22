//! The files that tell git and editors how to treat the records.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use super::name::FILTERED;
use crate::{
    Result,
    git::{FileChange, Oid, Repo},
};

/// Matches the ledger's files, and none that the user keeps beside them.
const RECORDS: &str = "[0-9][0-9][0-9][0-9]*-*.*";
/// Keeps the texts' bytes through every checkout, and folds the records away in pull requests.
const ATTRIBUTES: &str = "-text -filter -ident !working-tree-encoding linguist-generated";

fn attributes(filter: Option<&str>) -> String {
    let filter = filter.map(|filter| format!(" filter={filter}")).unwrap_or_default();
    format!("{RECORDS} {ATTRIBUTES}{filter}\n/.gitattributes {ATTRIBUTES}\n/.ignore {ATTRIBUTES}\n")
}

/// Those that `commit` lacks for `records`, which lie in `dir`. A file of the user's is never replaced: where they
/// have one of that name, each record's own folder gets ours.
pub(crate) fn setting_files(
    repo: &Repo,
    commit: Option<Oid>,
    dir: &str,
    records: &[FileChange],
) -> Result<Vec<FileChange>> {
    let committed = |path: &str| commit.map_or(Ok(None), |commit| repo.entry_at(commit, path));
    let folders: BTreeSet<_> =
        records.iter().filter_map(|record| Some(record.path.rsplit_once('/')?.0)).collect();
    let mut wanted = BTreeMap::new();
    // Editors' search and replace skip what `.ignore` names.
    for (name, text, mark) in
        [(".gitattributes", attributes(None), ATTRIBUTES), (".ignore", format!("{RECORDS}\n"), RECORDS)]
    {
        let path = format!("{dir}/{name}");
        let present = match committed(&path)? {
            Some(blob) => repo.blob(blob).ok(),
            None => fs::read(repo.on_disk(&path)).ok(),
        };
        match present {
            Some(bytes) if !String::from_utf8_lossy(&bytes).contains(mark) => {
                wanted.extend(
                    folders.iter().map(|folder| (format!("{folder}/{name}"), text.clone().into_bytes())),
                );
            }
            _ => _ = wanted.insert(path, present.unwrap_or(text.into_bytes())),
        }
    }
    for folder in folders {
        if let Some(filter) = folder.rsplit('/').next().and_then(|name| name.strip_prefix(FILTERED)) {
            wanted.insert(format!("{folder}/.gitattributes"), attributes(Some(filter)).into_bytes());
        }
    }
    let mut changes = Vec::new();
    for (path, bytes) in wanted {
        if committed(&path)?.is_none() {
            changes.push(repo.write_blob(path, &bytes)?);
        }
    }
    Ok(changes)
}
