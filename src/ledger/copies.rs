//! Reading a file of the ledger from whichever copy is intact, and putting the altered ones back.

use std::collections::HashMap;

use super::{
    DIR,
    index::{Object, add_copy},
    name::{Folder, Name, Role, filtered_path},
    read::Ledger,
    record::{NewRecord, Record, Unreadable},
};
use crate::{
    Error, Problem, Result,
    git::{FileChange, Oid},
    text::{Digest, SharedText},
};

/// A file of the ledger that cannot be trusted.
#[derive(Clone, Debug)]
pub struct Damage {
    pub folder: Folder,
    pub path: String,
    pub cause: Unreadable,
}

impl Damage {
    pub fn new(name: &Name, path: String, cause: Unreadable) -> Self {
        Self { folder: name.folder, path, cause }
    }

    /// The problem of the article at `path`; without one, of the record itself.
    pub fn problem(&self, path: Option<&str>) -> Problem {
        let record = format!("{DIR}/{}", self.path);
        let restore = String::from(
            "No intact copy is here. Run `byline apply` in a clone that has one, such as the one that made it, and pull.",
        );
        let (cause, hint) = match self.cause {
            Unreadable::Damaged => ("is damaged", restore),
            Unreadable::Absent => ("is missing", restore),
            Unreadable::Filtered => (
                "cannot be read through its git filter",
                "Set the filter up, as with `git-crypt unlock`.".to_owned(),
            ),
            Unreadable::Newer => ("was written by a newer byline", "Upgrade byline.".to_owned()),
        };
        Problem::error("ledger", format!("the record {record} {cause}"), hint)
            .in_file(path.unwrap_or(&record))
    }
}

impl From<Damage> for Error {
    fn from(damage: Damage) -> Self {
        let Problem { message, hint, .. } = damage.problem(None);
        Self::new(message).hint(hint)
    }
}

impl Ledger<'_> {
    pub fn record(&self, name: &Name) -> Result<Record, Damage> {
        if let Some(assumed) = self.assumed.get(name) {
            return Ok(assumed.record.clone());
        }
        self.read(name, name.path(), self.index.copies(name).unwrap_or_default(), |bytes| {
            Record::decode(&bytes)
        })
    }

    pub fn text(&self, name: &Name, role: Role, digest: &Digest) -> Result<SharedText, Damage> {
        let mut assumed = self.assumed.get(name).into_iter().flat_map(|record| &record.texts);
        if let Some((_, text)) = assumed.find(|(its_role, _)| *its_role == role) {
            return Ok(text.clone());
        }
        let (path, mut copies) = (name.text_path(role), Vec::new());
        let file_name = path.rsplit('/').next().unwrap_or_default();
        let find =
            |tree: &Object| Some(Object { id: self.repo.child(tree.id, file_name).ok()??, ..tree.clone() });
        if let Some(directory) = self.index.directories.get(&name.folder) {
            directory.trees.iter().filter_map(find).for_each(|copy| add_copy(&mut copies, copy));
            if copies.is_empty() {
                copies.extend(directory.former_trees.iter().find_map(find));
            }
        }
        self.read(name, path, &copies, |bytes| {
            String::from_utf8(bytes)
                .ok()
                .filter(|text| Digest::of(text) == *digest)
                .map(SharedText::from)
                .ok_or(Unreadable::Damaged)
        })
    }

    /// A record with its texts, as it was first committed.
    pub fn whole(&self, name: &Name) -> Result<NewRecord, Damage> {
        let record = self.record(name)?;
        let texts =
            record.texts().into_iter().map(|(role, digest)| Ok((role, self.text(name, role, digest)?)));
        Ok(NewRecord { name: name.clone(), texts: texts.collect::<Result<_, _>>()?, record })
    }

    /// What puts back the files that HEAD holds altered. Whatever altered one, such as an editor's Replace All, has
    /// likely altered more, so all are read once any is known.
    pub fn repairs(&self) -> Result<Vec<FileChange>> {
        let mut is_altered = !self.repairs.borrow().is_empty();
        for directory in self.index.directories.values().filter(|directory| directory.trees.len() > 1) {
            let mut blobs = HashMap::new();
            for tree in &directory.trees {
                for entry in self.repo.entries(tree.id)?.into_iter().filter(|entry| !entry.is_dir) {
                    is_altered |= *blobs.entry((entry.name, &tree.filter)).or_insert(entry.id) != entry.id;
                }
            }
        }
        let names = self.index.directories.values().flat_map(|directory| directory.records.keys());
        names.take_while(|_| is_altered).for_each(|name| _ = self.whole(name));
        Ok(self
            .repairs
            .take()
            .into_iter()
            .map(|(path, blob)| FileChange { path, blob: Some(blob) })
            .collect())
    }

    fn read<T>(
        &self,
        name: &Name,
        path: String,
        copies: &[Object],
        decode: impl Fn(Vec<u8>) -> Result<T, Unreadable>,
    ) -> Result<T, Damage> {
        let in_repo = |filter| format!("{}{DIR}/{}", self.prefix, filtered_path(&path, filter));
        let open = |blob: Oid, filter: Option<&str>| {
            let bytes = match filter {
                None => self.repo.blob(blob).map_err(|_| Unreadable::Absent),
                Some(_) => self.repo.smudged_blob(blob, filter, &path).map_err(|_| Unreadable::Filtered),
            };
            Ok((decode(bytes?)?, blob))
        };
        let (mut intact, mut altered, mut cause) = (None, None, Unreadable::Absent);
        for copy in copies {
            match open(copy.id, copy.filter.as_deref()) {
                Ok(found) => intact = Some((found, copy.filter.as_deref())),
                Err(found) => {
                    (altered, cause) = (Some(copy).filter(|copy| copy.places.in_head).or(altered), found)
                }
            }
        }
        if intact.is_none() && cause != Unreadable::Filtered {
            self.repo.deepen_if_possible();
            let filter = copies.first().and_then(|copy| copy.filter.as_deref());
            let versions = self.repo.versions(&in_repo(filter), None).unwrap_or_default();
            intact = versions.into_iter().rev().find_map(|blob| Some((open(blob, filter).ok()?, filter)));
        }
        let Some(((value, blob), filter)) = intact else {
            let filter = copies.first().and_then(|copy| copy.filter.as_deref());
            return Err(Damage::new(name, filtered_path(&path, filter).to_string(), cause));
        };
        if altered.is_some_and(|copy| copy.filter.as_deref() == filter) {
            self.repairs.borrow_mut().insert(in_repo(filter), blob);
        }
        Ok(value)
    }
}
