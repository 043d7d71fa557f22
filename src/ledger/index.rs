//! Which records exist, from the names in several git trees. No record is opened here.

use std::collections::BTreeMap;

use super::name::{FILTERED, Folder, Kind, Name, RECORD, Rev, STUB};
use crate::{
    Result,
    git::{Oid, Repo},
};

/// Where a record was found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Places {
    pub in_head: bool,
    /// On the remote's ledger branch.
    pub in_remote: bool,
    /// Under the private ref: this clone made it.
    pub own: bool,
}

/// A blob or a tree of the ledger.
#[derive(Clone, Debug)]
pub struct Object {
    pub id: Oid,
    pub places: Places,
    pub filter: Option<String>,
}

#[derive(Debug, Default)]
pub struct Directory {
    pub trees: Vec<Object>,
    /// Trees from history, for the texts of records that only they hold.
    pub former_trees: Vec<Object>,
    /// A record has more than one blob only if a copy has been altered.
    pub records: BTreeMap<Name, Vec<Object>>,
    /// Records of a kind that this version does not know.
    pub unknown: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Index {
    pub directories: BTreeMap<Folder, Directory>,
    /// Each intent, and how far it has got.
    pub attempts: BTreeMap<Rev, Attempt>,
    pub stubs: BTreeMap<Name, Oid>,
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
        self.in_remote |= other.in_remote;
        self.own |= other.own;
    }

    /// Whether other clones get it.
    pub fn is_shared(self) -> bool {
        self.in_head || self.in_remote
    }
}

impl Index {
    /// The union of several versions of the ledger's folder. A tree that they share is read once.
    pub fn read(repo: &Repo, roots: &[(Oid, Places)]) -> Result<Self> {
        let mut trees: BTreeMap<(Folder, Oid), Places> = BTreeMap::new();
        for &(root, places) in roots {
            for entry in repo.entries(root)?.into_iter().filter(|entry| entry.is_dir) {
                if let Some(folder) = Folder::parse(&entry.name) {
                    trees.entry((folder, entry.id)).or_default().add(places);
                }
            }
        }
        let mut index = Self::default();
        for ((folder, id), places) in trees {
            index.add_tree(repo, folder, Object { id, places, filter: None }, false)?;
        }
        // The user may keep a folder of their own here, such as `2024`.
        index
            .directories
            .retain(|_, directory| !directory.records.is_empty() || !directory.unknown.is_empty());
        Ok(index)
    }

    /// From a tree that `is_former`, adds only the records that are gone now.
    pub fn add_tree(&mut self, repo: &Repo, folder: Folder, tree: Object, is_former: bool) -> Result<()> {
        let mut is_used = !is_former;
        for entry in repo.entries_where(tree.id, |name| !name.ends_with(b".txt"))? {
            let object = Object { id: entry.id, ..tree.clone() };
            if let Some(filter) =
                entry.name.strip_prefix(FILTERED).filter(|_| entry.is_dir && tree.filter.is_none())
            {
                self.add_tree(repo, folder, Object { filter: Some(filter.to_owned()), ..object }, is_former)?;
                continue;
            }
            match (Name::parse(folder, &entry.name, RECORD), Name::parse(folder, &entry.name, STUB)) {
                (Some(Ok(name)), _) if !is_former || self.copies(&name).is_none() => {
                    is_used = true;
                    add_copy(self.add(name), object);
                }
                (Some(Err(_)), _) if !is_former => {
                    self.directories.entry(folder).or_default().unknown.push(entry.name)
                }
                (_, Some(Ok(name))) if !is_former => _ = self.stubs.insert(name, entry.id),
                _ => {}
            }
        }
        if is_used {
            let directory = self.directories.entry(folder).or_default();
            if is_former { &mut directory.former_trees } else { &mut directory.trees }.push(tree);
        }
        Ok(())
    }

    /// Returns the record's copies.
    pub fn add(&mut self, name: Name) -> &mut Vec<Object> {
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

    pub fn copies(&self, name: &Name) -> Option<&[Object]> {
        self.directories.get(&name.folder)?.records.get(name).map(Vec::as_slice)
    }

    pub fn places(&self, name: &Name) -> Places {
        let mut places = Places::default();
        self.copies(name).into_iter().flatten().for_each(|copy| places.add(copy.places));
        places
    }

    /// Oldest first.
    pub fn stubs_in(&self, folder: Folder) -> impl DoubleEndedIterator<Item = &Name> {
        let first = |number| Name { folder, number, rev: Rev::default(), kind: Kind::Intent, recovery: None };
        self.stubs.range(first(0)..first(u32::MAX)).map(|(name, _)| name)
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

pub(crate) fn add_copy(copies: &mut Vec<Object>, copy: Object) {
    match copies.iter_mut().find(|known| known.id == copy.id) {
        Some(known) => known.places.add(copy.places),
        None => copies.push(copy),
    }
}
