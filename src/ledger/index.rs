//! Which records exist, from the names in several git trees. No record is opened here.

use std::collections::BTreeMap;

use super::name::{Folder, Kind, Name, Rev};
use crate::{
    Result,
    git::{Oid, Repo},
};

/// Where a record was found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Places {
    pub in_head: bool,
    /// Under the private ref: this clone made it.
    pub own: bool,
}

#[derive(Debug, Default)]
pub struct Copies {
    pub found: Places,
    /// More than one only if a copy has been altered.
    pub blobs: Vec<Oid>,
}

#[derive(Debug, Default)]
pub struct Directory {
    pub trees: Vec<Oid>,
    /// Trees from history, for the texts of records that only they hold.
    pub former_trees: Vec<Oid>,
    pub records: BTreeMap<Name, Copies>,
    /// JSON files whose names this version does not know.
    pub strangers: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Index {
    pub directories: BTreeMap<Folder, Directory>,
    /// Each intent, and how far it has got.
    pub attempts: BTreeMap<Rev, Attempt>,
}

#[derive(Debug, Default)]
pub struct Attempt {
    pub intent: Option<Name>,
    /// The most telling of its outcomes.
    pub outcome: Option<Name>,
}

impl Places {
    fn add(&mut self, other: Self) {
        self.in_head |= other.in_head;
        self.own |= other.own;
    }
}

impl Index {
    /// The union of several versions of the ledger's folder. A tree that they share is read once.
    pub fn read(repo: &Repo, roots: &[(Oid, Places)]) -> Result<Self> {
        let mut trees: BTreeMap<(Folder, Oid), Places> = BTreeMap::new();
        for &(root, found) in roots {
            for entry in repo.entries(root)?.into_iter().filter(|entry| entry.is_dir) {
                if let Some(folder) = Folder::parse(&entry.name) {
                    trees.entry((folder, entry.id)).or_default().add(found);
                }
            }
        }
        let mut index = Self::default();
        for ((folder, tree), found) in trees {
            index.add_tree(repo, folder, tree, found)?;
        }
        Ok(index)
    }

    /// Adds from an older tree only what is gone now, so that damage which was repaired stays repaired.
    pub fn add_new_names(&mut self, repo: &Repo, folder: Folder, tree: Oid, found: Places) -> Result<()> {
        for entry in repo.entries(tree)? {
            match Name::parse(folder, &entry.name) {
                Some(name) if self.copies(&name).is_none() => {
                    *self.add(name) = Copies { found, blobs: vec![entry.id] };
                    self.directories.entry(folder).or_default().former_trees.push(tree);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_tree(&mut self, repo: &Repo, folder: Folder, tree: Oid, found: Places) -> Result<()> {
        self.directories.entry(folder).or_default().trees.push(tree);
        for entry in repo.entries_where(tree, |name| name.ends_with(b".json"))? {
            let Some(name) = Name::parse(folder, &entry.name) else {
                self.directories.entry(folder).or_default().strangers.push(entry.name);
                continue;
            };
            let copies = self.add(name);
            copies.found.add(found);
            if !copies.blobs.contains(&entry.id) {
                copies.blobs.push(entry.id);
            }
        }
        Ok(())
    }

    pub fn add(&mut self, name: Name) -> &mut Copies {
        if !matches!(name.kind, Kind::Base | Kind::Forgotten) {
            let attempt = self.attempts.entry(name.rev.clone()).or_default();
            // The run that sent a write knows more about it than one that came later.
            let rank = |name: &Name| (name.kind, name.recovery.is_none());
            if name.kind == Kind::Intent {
                attempt.intent = Some(name.clone());
            } else if attempt.outcome.as_ref().is_none_or(|known| rank(known) < rank(&name)) {
                attempt.outcome = Some(name.clone());
            }
        }
        self.directories.entry(name.folder).or_default().records.entry(name).or_default()
    }

    pub fn copies(&self, name: &Name) -> Option<&Copies> {
        self.directories.get(&name.folder)?.records.get(name)
    }

    /// Oldest first, without outcomes that a more telling one has replaced.
    pub fn names(&self, folder: Folder) -> impl DoubleEndedIterator<Item = &Name> {
        let names = self.directories.get(&folder).into_iter().flat_map(|directory| directory.records.keys());
        names.filter(|&name| {
            let outcome = self.attempts.get(&name.rev).and_then(|attempt| attempt.outcome.as_ref());
            name.kind == Kind::Intent || outcome.is_none_or(|outcome| outcome == name)
        })
    }
}
