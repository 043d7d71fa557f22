//! Writing the ledger, under the lock.

use super::{
    DIR, PRIVATE_REF,
    name::Name,
    record::{Event, Intent, NewRecord, Origin},
    remote::{Remote, ensure_uncontested},
};
use crate::{
    Error, Result,
    content::ArticleId,
    git::{Lock, NewFile, Oid, Pushed, Repo},
};

/// Keeps the texts' bytes through every checkout, and folds the records away in pull requests.
const ATTRIBUTES: &str = "* -text -filter -ident !working-tree-encoding linguist-generated\n";
const PUSH_ATTEMPTS: usize = 10;

/// Where records go, besides the private ref.
#[derive(Clone, Debug)]
pub enum Destination {
    CurrentBranch,
    Remote(Remote),
}

pub struct Recorder<'r> {
    repo: &'r Repo,
    prefix: String,
    destination: Destination,
    /// The ledger branch as this run last saw it.
    tip: Option<Oid>,
    _lock: Lock,
}

/// Proof that an intent, and the article that it will replace, are durable in git. Only
/// [`Recorder::snapshot`] makes one, and nothing is written to the server without one.
#[derive(Debug)]
pub struct Snapshotted {
    name: Name,
    origin: Origin,
    intent: Intent,
}

impl<'r> Recorder<'r> {
    /// Takes the lock, and refuses at once if records could not be stored.
    pub fn open(repo: &'r Repo, prefix: &str, destination: Destination) -> Result<Self> {
        let lock = repo.lock()?;
        let tip = match &destination {
            Destination::CurrentBranch => repo.ensure_can_commit(&format!("{prefix}{DIR}")).map(|()| None)?,
            Destination::Remote(remote) => remote.fetch(repo)?,
        };
        Ok(Self { repo, prefix: prefix.to_owned(), destination, tip, _lock: lock })
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.destination, Destination::Remote(_))
    }

    pub fn record(&mut self, records: &[NewRecord], message: &str) -> Result<()> {
        self.store(records, &[], message)
    }

    /// Commits `records` at once, and returns the proof for each intent among them, in order.
    pub fn snapshot(&mut self, records: &[NewRecord], message: &str) -> Result<Vec<Snapshotted>> {
        let proofs = records.iter().filter_map(|NewRecord { name, record, .. }| {
            let Event::Intent(intent) = &record.event else { return None };
            Some(Snapshotted { name: name.clone(), origin: record.origin.clone(), intent: intent.clone() })
        });
        let proofs: Vec<_> = proofs.collect();
        self.store(records, &proofs, message)?;
        Ok(proofs)
    }

    /// Fails if another job has since announced a write to an article of `pending`.
    pub fn ensure_still_ours(&mut self, pending: &[Snapshotted]) -> Result<()> {
        if let Destination::Remote(remote) = &self.destination {
            let tip = remote.fetch(self.repo)?;
            ensure_uncontested(self.repo, &self.prefix, (self.tip, tip), pending)?;
            self.tip = tip;
        }
        Ok(())
    }

    fn store(&mut self, records: &[NewRecord], intents: &[Snapshotted], message: &str) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let dir = format!("{}{DIR}/", self.prefix);
        let attributes = NewFile { path: format!("{dir}.gitattributes"), bytes: ATTRIBUTES.into() };
        let files: Vec<_> =
            records.iter().flat_map(|record| record.files(&dir)).chain([attributes]).collect();
        // The private ref comes last: what only it held, no other clone would ever learn.
        match self.destination.clone() {
            Destination::CurrentBranch => _ = self.repo.commit_on_head(&files, message)?,
            Destination::Remote(remote) => self.push(&remote, &files, intents, message)?,
        }
        self.repo.commit_on_ref(PRIVATE_REF, &files, message)?;
        Ok(())
    }

    fn push(
        &mut self,
        remote: &Remote,
        files: &[NewFile],
        intents: &[Snapshotted],
        message: &str,
    ) -> Result<()> {
        for _ in 0..PUSH_ATTEMPTS {
            match self.repo.push_files(&remote.name, &remote.branch, self.tip, files, message)? {
                Pushed::Done(tip) => {
                    self.tip = Some(tip);
                    return Ok(());
                }
                Pushed::Outrun => self.ensure_still_ours(intents)?,
            }
        }
        Err(Error::new(format!("the {} branch keeps moving", remote.branch)).hint("Run one job at a time."))
    }
}

impl Snapshotted {
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn intent(&self) -> &Intent {
        &self.intent
    }

    /// `None` for a create.
    pub fn id(&self) -> Option<ArticleId> {
        self.name.folder.id()
    }
}
