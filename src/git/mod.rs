//! Git, as far as byline needs it. gix reads and writes objects, and walks history. The user's own `git` moves refs,
//! updates the index and the work tree, and talks to remotes, so every feature that it has is honoured.
//!
//! This module knows nothing of articles, and no `gix` type leaves it. Paths are `/`-separated
//! and relative to the root of the work tree.

mod checks;
mod command;
mod commit;
mod disk;
mod error;
mod filters;
mod history;
mod index;
mod lock;
mod loose;
mod objects;
mod oid;
mod own_files;
mod refs;
mod remote;
mod repo;
mod upstream;

pub(crate) use self::{command::version, history::Branch, index::GitIndex, lock::Lock, upstream::Upstream};
pub use self::{error::Error, oid::Oid, remote::Pushed, repo::Repo};

/// One name in a tree.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct TreeEntry {
    pub name: String,
    pub id: Oid,
    pub is_dir: bool,
}

/// What a commit is to hold at a path.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// `None` removes the file.
    pub blob: Option<Oid>,
}
