//! The ledger branch on a remote, which also decides between jobs that race for one article.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    time::Duration,
};

use super::{
    DIR,
    index::{Index, Object, Places},
    intent::IntentRecord,
    name::{Folder, Kind},
    record::Record,
    stub::Stub,
};
use crate::{
    Error, Result,
    git::{Oid, Repo},
    text::Digest,
};

/// How long a job may go on writing without looking whether another has taken over its articles.
/// A job that takes over waits this out first.
pub(crate) const LEASE: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub struct Remote {
    pub name: String,
    pub branch: String,
}

impl Remote {
    /// As last fetched.
    pub fn tip(&self, repo: &Repo) -> Result<Option<Oid>> {
        Ok(repo.reference(&format!("refs/remotes/{}/{}", self.name, self.branch))?)
    }

    pub fn fetch(&self, repo: &Repo) -> Result<Option<Oid>> {
        let fetched = repo.fetch_branch(&self.name, &self.branch);
        fetched
            .map_err(|error| Error::from(error).context(&format!("cannot fetch the {} branch", self.branch)))
    }
}

/// Fails if, between the tips `old` and `new`, another job has announced a write to an article of `ours`.
pub(crate) fn ensure_uncontested(
    repo: &Repo,
    prefix: &str,
    (old, new): (Option<Oid>, Option<Oid>),
    ours: &[&IntentRecord],
) -> Result<()> {
    let mut announced = HashMap::new();
    for IntentRecord { name, origin, .. } in ours.iter().filter(|_| old != new) {
        if let Entry::Vacant(unread) = announced.entry(name.folder) {
            let known: HashSet<Oid> =
                intents(repo, prefix, old, name.folder)?.iter().map(|blob| blob.id).collect();
            let added =
                intents(repo, prefix, new, name.folder)?.into_iter().filter(|blob| !known.contains(&blob.id));
            let stubs = added.map(|blob| {
                let bytes = repo.smudged_blob(blob.id, blob.filter.as_deref(), DIR).ok()?;
                Record::decode(&bytes).map_or_else(|_| Stub::decode(&bytes), |record| Some(Stub::of(&record)))
            });
            unread.insert(stubs.collect::<Vec<_>>());
        }
        // One that cannot be read may be about anything.
        let is_contest = |theirs: &Option<Stub>| {
            theirs.as_ref().is_none_or(|theirs| {
                theirs.host == origin.host
                    && (name.folder != Folder::New || theirs.path_sha256 == Digest::of(&origin.path))
            })
        };
        if announced[&name.folder].iter().any(is_contest) {
            return Err(Error::drift(format!("another job is writing {}", origin.path))
                .hint("Let it finish, then plan again."));
        }
    }
    Ok(())
}

/// The blobs of the folder's intents, whole or as stubs.
fn intents(repo: &Repo, prefix: &str, tip: Option<Oid>, folder: Folder) -> Result<Vec<Object>> {
    let tree = tip.map(|tip| repo.entry_at(tip, &format!("{prefix}{DIR}/{folder}"))).transpose()?.flatten();
    let (mut index, object) = (Index::default(), |id| Object { id, places: Places::default(), filter: None });
    tree.map(|tree| index.add_tree(repo, folder, object(tree), false)).transpose()?;
    let records = index.directories.into_values().flat_map(|directory| directory.records);
    let stubs = index.stubs.into_iter().map(|(name, blob)| (name, vec![object(blob)]));
    Ok(records
        .chain(stubs)
        .filter(|(name, _)| name.kind == Kind::Intent)
        .flat_map(|(_, blobs)| blobs)
        .collect())
}
