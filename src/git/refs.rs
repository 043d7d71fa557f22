//! Reading refs, and moving them by compare-and-swap.
//!
//! gix's ref transactions are not used: they cannot sync a value before it becomes visible, and the
//! lock files that they leave after a kill cannot be told from those of a running git.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use gix::refs::FullName;

use super::{
    disk,
    error::{Cause, GixResult, IoResult, Result},
    oid::Oid,
    repo::Repo,
};

pub const HEAD: &str = "HEAD";

/// A change to one ref.
pub struct RefMove<'a> {
    /// A full name, or `HEAD` when it is detached.
    pub name: &'a str,
    pub from: Option<Oid>,
    pub to: Oid,
    /// Whether HEAD stands on this ref, and must still do so when it moves.
    pub is_head: bool,
    pub message: &'a str,
}

impl RefMove<'_> {
    /// The refs that are locked and logged.
    fn names(&self) -> impl Iterator<Item = &str> {
        (self.is_head && self.name != HEAD).then_some(HEAD).into_iter().chain([self.name])
    }
}

impl Repo {
    /// The current commit; `None` if there are no commits yet.
    pub fn head(&self) -> Result<Option<Oid>> {
        self.ensure_readable_refs()?;
        Ok(self.gix.head().git()?.id().map(|id| Oid(id.detach())))
    }

    /// What a ref such as `refs/heads/main` points to.
    pub fn reference(&self, full_name: &str) -> Result<Option<Oid>> {
        self.ensure_readable_refs()?;
        ensure_valid_name(full_name)?;
        match self.gix.try_find_reference(full_name).git()? {
            // gix also tries the name under `refs/heads/` and the like.
            Some(mut found) if found.name().as_bstr() == full_name => {
                Ok(Some(Oid(found.follow_to_object().git()?.detach())))
            }
            _ => Ok(None),
        }
    }

    /// The refs whose full name starts with `prefix`, sorted by name. Symbolic refs are left out.
    pub fn references(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        self.ensure_readable_refs()?;
        let mut found = Vec::new();
        for reference in self.gix.references().git()?.prefixed(prefix).git()? {
            let reference = reference.git()?;
            if let Some(id) = reference.try_id() {
                found.push((reference.name().as_bstr().to_string(), Oid(id.detach())));
            }
        }
        found.sort();
        Ok(found)
    }

    /// gix would read a reftable repository as an empty one.
    pub fn ensure_readable_refs(&self) -> Result<()> {
        match self.setting("extensions.refStorage").as_deref() {
            None | Some("files") => Ok(()),
            Some(_) => Err(Cause::Reftable.into()),
        }
    }

    /// The ref that a commit on HEAD moves.
    pub fn head_ref(&self) -> Result<String> {
        Ok(self.gix.head_name().git()?.map_or_else(|| HEAD.into(), |name| name.as_bstr().to_string()))
    }

    /// Fails if any worktree stands on the ref.
    pub fn ensure_not_checked_out(&self, full_name: &str) -> Result<()> {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten().flatten();
        let checked_out = linked.map(|dir| dir.path()).chain([self.common_dir().into()]).any(|git_dir| {
            fs::read_to_string(git_dir.join(HEAD))
                .is_ok_and(|head| head.trim_end().strip_prefix("ref: ") == Some(full_name))
        });
        if checked_out || full_name == HEAD {
            Err(Cause::CheckedOut(full_name.into()).into())
        } else {
            Ok(())
        }
    }

    /// Moves a ref that is not checked out. The caller holds the writing lock.
    pub fn move_ref(&self, name: &str, from: Option<Oid>, to: Oid, message: &str) -> Result<()> {
        let change = RefMove { name, from, to, is_head: false, message };
        self.journaled(self.ref_files(&change), Vec::new(), |files| self.swap_ref(&change, files, || Ok(())))
    }

    /// The files that must be locked for `change`.
    pub fn ref_files(&self, change: &RefMove<'_>) -> Vec<PathBuf> {
        change.names().map(|name| self.home_of(name).join(name)).collect()
    }

    /// Locks `files` and, if the ref is still where it was, runs `just_before` and moves it.
    ///
    /// Syncing happens outside the locks, so that a kill is unlikely to find them held.
    pub fn swap_ref(
        &self,
        change: &RefMove<'_>,
        files: &[PathBuf],
        just_before: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let value = self.own_file("ref.new");
        self.disk.write(&value, format!("{}\n", change.to).as_bytes())?;

        let locks = self.lock_git_files(files)?;
        if self.reference(change.name)? != change.from || (change.is_head && self.head_ref()? != change.name)
        {
            return Err(Cause::Moved(change.name.into()).into());
        }
        just_before()?;
        if change.from != Some(change.to) {
            change.names().try_for_each(|name| self.append_to_reflog(name, change))?;
            disk::rename(&value, &self.home_of(change.name).join(change.name))?;
        }
        drop(locks);

        self.disk.sync(self.common_dir(), files)
    }

    fn append_to_reflog(&self, name: &str, change: &RefMove<'_>) -> Result<()> {
        let path = self.home_of(name).join("logs").join(name);
        let wanted = self.gix.config_snapshot().boolean("core.logAllRefUpdates").unwrap_or(true);
        if !wanted && !path.exists() {
            return Ok(());
        }
        let from = change.from.unwrap_or(Oid(self.gix.object_hash().null()));
        let mut line = format!("{from} {} ", change.to).into_bytes();
        self.committer()?.write_to(&mut line).at(&path)?;
        line.extend(format!("\tbyline: {}\n", change.message.lines().next().unwrap_or_default()).bytes());
        disk::create_parent(&path)?;
        File::options()
            .append(true)
            .create(true)
            .open(&path)
            .and_then(|mut log| log.write_all(&line))
            .at(&path)
    }

    /// Each worktree has its own HEAD; they share the other refs.
    fn home_of(&self, name: &str) -> &std::path::Path {
        if name == HEAD { self.gix.git_dir() } else { self.common_dir() }
    }
}

pub fn ensure_valid_name(full_name: &str) -> Result<()> {
    let valid =
        (full_name == HEAD || full_name.starts_with("refs/")) && FullName::try_from(full_name).is_ok();
    if valid { Ok(()) } else { Err(Cause::invalid("ref name", full_name)) }
}
