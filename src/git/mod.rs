//! Git, as far as byline needs it: reading trees and history, committing files safely, and
//! exchanging one branch with a remote.
//!
//! This module knows nothing of articles, and no `gix` type leaves it. Paths are `/`-separated
//! and relative to the root of the work tree.

mod checks;
mod commit;
mod disk;
mod error;
mod hashing;
mod history;
mod index;
mod journal;
mod lock;
mod loose;
mod objects;
mod oid;
mod refs;
mod remote;
mod repo;
mod work_tree;

pub use self::{
    error::Error, hashing::WorkTreeIds, history::Branch, lock::Lock, oid::Oid, remote::Pushed, repo::Repo,
};

/// One name in a tree.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct TreeEntry {
    pub name: String,
    pub id: Oid,
    pub is_dir: bool,
}

/// A file to commit, byte for byte.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct NewFile {
    pub path: String,
    pub bytes: Vec<u8>,
}
