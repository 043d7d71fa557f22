//! Writing the blobs, trees and commit object of a commit. Nothing here moves a ref.

use std::{collections::BTreeMap, path::PathBuf};

use gix::{
    actor::{Signature, SignatureRef},
    bstr::BString,
    objs::{self, tree::EntryKind},
    validate::path::component,
};

use super::{
    FileChange,
    error::{Cause, GixResult, Result, describe},
    oid::Oid,
    repo::Repo,
};

impl Repo {
    /// Writes and syncs a commit on `parent` that has the files of `from`, with `changes`. Returns `parent` if
    /// that has the same files.
    pub fn write_commit(
        &self,
        from: Option<Oid>,
        parent: Option<Oid>,
        changes: &[FileChange],
        message: &str,
    ) -> Result<Oid> {
        let tree_of = |commit: Option<Oid>| commit.map_or(Ok(None), |commit| self.entry_at(commit, ""));
        changes.iter().try_for_each(|change| ensure_valid_path(&change.path))?;
        let mut written = Vec::from_iter(changes.iter().filter_map(|change| change.blob));
        let additions = changes
            .iter()
            .map(|change| Addition { path: &change.path, start: 0, blob: change.blob })
            .collect();
        let tree = self.write_tree(tree_of(from)?, additions, &mut written)?;
        let commit = match parent {
            Some(parent) if tree_of(Some(parent))? == Some(tree) => parent,
            _ => self.write_commit_object(tree, parent, message)?,
        };
        written.push(commit);
        self.sync_objects(written)?;
        Ok(commit)
    }

    /// Stores `bytes` as they are, for a commit to hold at `path`.
    pub fn write_blob(&self, path: String, bytes: &[u8]) -> Result<FileChange> {
        Ok(FileChange { path, blob: Some(Oid(self.gix.write_blob(bytes).git()?.detach())) })
    }

    fn sync_objects(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let root = self.common_dir().join("objects");
        self.disk.sync(&root, &ids.into_iter().map(|id| self.loose_file(id)).collect::<Vec<PathBuf>>())
    }

    /// Unlike gix's tree editor, this refuses to replace a directory with a file or the reverse.
    fn write_tree(
        &self,
        base: Option<Oid>,
        additions: Vec<Addition<'_>>,
        written: &mut Vec<Oid>,
    ) -> Result<Oid> {
        let old_entries = base.map(|base| self.tree(base)).transpose()?.map(|tree| tree.entries);
        let mut entries: BTreeMap<BString, _> = old_entries
            .into_iter()
            .flatten()
            .map(|entry| (entry.filename, (entry.mode, entry.oid)))
            .collect();

        let mut subdirs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for addition in additions {
            let rest = &addition.path[addition.start..];
            if let Some((name, _)) = rest.split_once('/') {
                let end = addition.start + name.len();
                let below = Addition { start: end + 1, ..addition };
                subdirs.entry((name, &addition.path[..end])).or_default().push(below);
                continue;
            }
            let Some(blob) = addition.blob else {
                entries.remove(rest.as_bytes());
                continue;
            };
            let (mode, id) = entries.entry(rest.into()).or_insert((EntryKind::Blob.into(), blob.0));
            if !mode.is_blob() {
                return Err(Cause::in_the_way(addition.path, noun(mode.kind())));
            }
            *id = blob.0;
        }
        for ((name, path), additions) in subdirs {
            let base = match entries.get(name.as_bytes()) {
                Some((mode, _)) if !mode.is_tree() => return Err(Cause::in_the_way(path, noun(mode.kind()))),
                entry => entry.map(|&(_, id)| Oid(id)),
            };
            entries
                .insert(name.into(), (EntryKind::Tree.into(), self.write_tree(base, additions, written)?.0));
        }

        let mut entries: Vec<_> = entries
            .into_iter()
            .filter(|(_, (_, oid))| !oid.is_empty_tree())
            .map(|(filename, (mode, oid))| objs::tree::Entry { mode, filename, oid })
            .collect();
        entries.sort();
        let tree = Oid(self.gix.write_object(objs::Tree { entries }).git()?.detach());
        written.push(tree);
        Ok(tree)
    }

    fn write_commit_object(&self, tree: Oid, parent: Option<Oid>, message: &str) -> Result<Oid> {
        let mut commit = objs::Commit {
            tree: tree.0,
            parents: parent.map(|parent| parent.0).into_iter().collect(),
            author: self.identity(self.gix.author())?,
            committer: self.committer()?,
            encoding: None,
            // `git fsck` rejects a NUL in a message.
            message: format!("{}\n", message.trim_end().replace('\0', "")).into(),
            extra_headers: Vec::new(),
        };
        let not_signed = |error| Cause::Signing(describe(&error));
        if let Some(options) = self.gix.commit_signing_options_if_enabled().map_err(not_signed)? {
            commit = commit.sign(options).map_err(not_signed)?;
        }
        Ok(Oid(self.gix.write_object(commit).git()?.detach()))
    }

    fn committer(&self) -> Result<Signature> {
        self.identity(self.gix.committer())
    }

    /// A CI checkout rarely has an identity, and that must not stop a snapshot.
    fn identity(&self, configured: Option<gix::Result<SignatureRef<'_>>>) -> Result<Signature> {
        Ok(match configured.transpose().git()? {
            Some(signature) if !signature.name.is_empty() => signature.into(),
            _ => Signature {
                name: self.user_name().unwrap_or_else(|| "byline".into()).into(),
                email: "byline@localhost".into(),
                time: gix::date::Time::now_local_or_utc(),
            },
        })
    }
}

/// A blob on its way down the trees: `path[start..]` is relative to the tree being written.
#[derive(Clone, Copy)]
struct Addition<'a> {
    path: &'a str,
    start: usize,
    blob: Option<Oid>,
}

pub(crate) fn noun(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Tree => "a directory",
        EntryKind::Blob | EntryKind::BlobExecutable => "a file",
        EntryKind::Link => "a symbolic link",
        EntryKind::Commit => "a submodule",
    }
}

/// Refuses what git would refuse to check out, such as `..` and any spelling of `.git`.
pub(crate) fn ensure_valid_path(path: &str) -> Result<()> {
    let options =
        component::Options { protect_windows: cfg!(windows), protect_hfs: true, protect_ntfs: true };
    let is_valid = |name: &str| {
        !matches!(name, "." | "..") && !name.contains('\0') && component(name.into(), None, options).is_ok()
    };
    if path.split('/').all(is_valid) { Ok(()) } else { Err(Cause::invalid("path", path)) }
}
