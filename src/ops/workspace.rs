//! A workspace's ledger: opening, fetching and locking it.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::{
    Error, Result,
    content::Host,
    git::Oid,
    ledger::{Destination, Folder, Ledger, PRIVATE_REF, Recorder, Remote},
    plan::Note,
    source::Workspace,
};

impl Workspace {
    pub fn actor(&self) -> String {
        self.repo.user_name().unwrap_or_else(|| "unknown".to_owned())
    }

    /// The ledger as it is here, without asking the remote.
    pub fn ledger(&self, host: &Host) -> Result<Ledger<'_>> {
        Ledger::open(&self.repo, &self.project.prefix, Some(host), self.ledger_remote().as_ref())
    }

    /// The ledger for reading the history. A clone that has none tries the remote's ledger branch.
    pub fn history_ledger(&self, host: &Host) -> Result<Ledger<'_>> {
        let mut ledger = self.ledger(host)?;
        if ledger.articles().next().is_none() {
            self.fetch_ledger()?;
            ledger = self.ledger(host)?;
        }
        let folders = || ledger.articles().map(Folder::Article).chain([Folder::New]);
        // Nobody who asks for the history wants to hear that it is for another address.
        if folders().any(|folder| ledger.names(folder).next().is_some()) {
            Ok(ledger)
        } else {
            self.ledger_of_all()
        }
    }

    fn ledger_of_all(&self) -> Result<Ledger<'_>> {
        Ledger::open(&self.repo, &self.project.prefix, None, self.ledger_remote().as_ref())
    }

    /// A path for a new article. One that the ledger or git has known would pass for the article that it had.
    pub fn unused_path(&self, title: &str, date: Timestamp) -> Result<String> {
        let ledger = self.ledger_of_all()?;
        let newest = ledger.articles().filter_map(|id| ledger.names(Folder::Article(id)).next_back());
        let recorded = newest.filter_map(|name| Some(ledger.record(name).ok()?.origin.path));
        let in_flight =
            ledger.unsettled().0.into_iter().filter(|open| !open.was_missed).map(|open| open.origin.path);
        let held: HashSet<String> = recorded.chain(in_flight).collect();
        self.project
            .namer()?
            .free_path_except(title, date, |path| Ok(held.contains(path) || self.has_had(path)?))
    }

    /// Differs whenever this clone has recorded anything.
    pub fn ledger_tips(&self) -> Result<[Option<Oid>; 2]> {
        Ok([self.repo.head()?, self.repo.reference(PRIVATE_REF)?])
    }

    /// Takes the lock. With `push`, records go to the remote's ledger branch instead of the current one.
    pub fn recorder(&self, push: bool) -> Result<Recorder<'_>> {
        let destination = match self.ledger_remote() {
            _ if !push => Destination::CurrentBranch,
            Some(remote) if self.repo.branch().as_ref() == Some(&remote.branch) => {
                let message = format!(
                    "{} is the branch that --push keeps the snapshots on, and it is checked out",
                    remote.branch
                );
                return Err(Error::new(message)
                    .hint("Give them a branch of their own, with `[ledger] branch` in byline.toml."));
            }
            Some(remote) => Destination::Remote(remote),
            None => {
                return Err(
                    Error::new("--push needs a remote").hint("Add one with `git remote add origin URL`.")
                );
            }
        };
        Recorder::open(&self.repo, &self.project.prefix, destination)
    }

    /// Fetches the ledger branch if there is one, or if this clone is the kind that would not know.
    /// Failing is safe, since unknown writes show up as drift, so it is only noted.
    pub fn fetch_ledger(&self) -> Result<Option<Note>> {
        let Some(remote) = self.ledger_remote().filter(|_| !self.repo.is_offline) else { return Ok(None) };
        let would_know = !self.repo.is_shallow()
            && self.repo.branch().is_some()
            && self.repo.fetches_all_branches(&remote.name);
        if would_know && remote.tip(&self.repo)?.is_none() {
            return Ok(None);
        }
        Ok(remote.fetch(&self.repo).err().map(|error| Note { path: None, message: error.message }))
    }

    fn ledger_remote(&self) -> Option<Remote> {
        Some(Remote { name: self.repo.default_remote()?, branch: self.project.config.ledger.branch.clone() })
    }
}
