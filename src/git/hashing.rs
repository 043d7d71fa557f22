//! The blob ids of files in the work tree, without reading those that the index vouches for.

use gix::index::{self, entry::stat};

use super::{
    error::{IoResult, Result},
    oid::Oid,
    repo::Repo,
};

pub struct WorkTreeIds<'r> {
    repo: &'r Repo,
    index: index::File,
}

impl Repo {
    pub fn work_tree_ids(&self) -> Result<WorkTreeIds<'_>> {
        Ok(WorkTreeIds { repo: self, index: self.read_index()? })
    }
}

impl WorkTreeIds<'_> {
    pub fn id(&self, path: &str) -> Result<Oid> {
        let options = stat::Options { use_nsec: true, ..stat::Options::default() };
        let is_current = |entry: &&index::Entry| {
            entry.stat.matches(&self.repo.stat(path), options)
                && !entry.stat.is_racy(self.index.timestamp(), options)
        };
        if let Some(entry) = self.index.entry_by_path(path.into()).filter(is_current) {
            return Ok(Oid(entry.id));
        }
        let file = self.repo.on_disk(path);
        self.repo.blob_id(&std::fs::read(&file).at(&file)?)
    }
}
