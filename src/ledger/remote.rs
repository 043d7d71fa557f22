//! The ledger branch on a remote, which also decides between jobs that race for one article.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    time::Duration,
};

use super::{
    DIR,
    name::{Folder, Kind, Name},
    record::Record,
    recorder::Snapshotted,
};
use crate::{
    Error, Result,
    git::{Oid, Repo},
};

/// How long a job may go on writing without looking whether another has taken over its articles.
/// A job that takes over waits this out first.
pub const LEASE: Duration = Duration::from_secs(8);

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
pub fn ensure_uncontested(
    repo: &Repo,
    prefix: &str,
    (old, new): (Option<Oid>, Option<Oid>),
    ours: &[Snapshotted],
) -> Result<()> {
    let mut newcomers = HashMap::new();
    for write in ours.iter().filter(|_| old != new) {
        let folder = write.name().folder;
        if let Entry::Vacant(unread) = newcomers.entry(folder) {
            let known: HashSet<Oid> = intents(repo, prefix, old, folder)?.into_iter().collect();
            let added = intents(repo, prefix, new, folder)?.into_iter().filter(|blob| !known.contains(blob));
            let records = added.map(|blob| Ok(Record::decode(&repo.blob(blob)?).ok()));
            unread.insert(records.collect::<Result<Vec<_>>>()?);
        }
        let is_rival = |theirs: &Option<Record>| {
            // One that cannot be read may be about anything.
            theirs.as_ref().is_none_or(|Record { origin, .. }| {
                origin.host == write.origin().host
                    && (folder != Folder::New || origin.path == write.origin().path)
            })
        };
        if newcomers[&folder].iter().any(is_rival) {
            return Err(Error::drift(format!("another job is writing {}", write.origin().path))
                .hint("Let it finish, then plan again."));
        }
    }
    Ok(())
}

fn intents(repo: &Repo, prefix: &str, tip: Option<Oid>, folder: Folder) -> Result<Vec<Oid>> {
    let tree = tip.map(|tip| repo.entry_at(tip, &format!("{prefix}{DIR}/{folder}"))).transpose()?.flatten();
    let entries = tree.map(|tree| repo.entries(tree)).transpose()?.unwrap_or_default();
    let is_intent = |name: &str| Name::parse(folder, name).is_some_and(|name| name.kind == Kind::Intent);
    Ok(entries.into_iter().filter(|entry| is_intent(&entry.name)).map(|entry| entry.id).collect())
}
