//! Reading refs, and having git move them by compare-and-swap.

use std::{cell::Ref, collections::BTreeMap};

use gix::refs::FullName;

use super::{
    command::run,
    error::{Cause, GixResult, Result},
    oid::Oid,
    repo::Repo,
};

pub(crate) const HEAD: &str = "HEAD";

/// The refs of a repository that keeps them in a reftable, which only git can read.
pub struct Reftable {
    /// The full name of the current branch.
    branch: Option<String>,
    targets: BTreeMap<String, Oid>,
}

impl Repo {
    /// The current commit; `None` if there are no commits yet.
    pub fn head(&self) -> Result<Option<Oid>> {
        match self.reftable()? {
            Some(table) => Ok(table.targets.get(HEAD).copied()),
            None => Ok(self.gix.head().git()?.id().map(|id| Oid(id.detach()))),
        }
    }

    /// The short name of the current branch; `None` when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let name = match self.reftable().ok()? {
            Some(table) => table.branch.clone()?,
            None => self.gix.head_name().ok()??.to_string(),
        };
        Some(name.strip_prefix("refs/heads/")?.to_owned())
    }

    /// What a ref such as `refs/heads/main` points to.
    pub fn reference(&self, full_name: &str) -> Result<Option<Oid>> {
        ensure_valid_name(full_name)?;
        if let Some(table) = self.reftable()? {
            return Ok(table.targets.get(full_name).copied());
        }
        match self.gix.try_find_reference(full_name).git()? {
            // gix also tries the name under `refs/heads/` and the like.
            Some(mut found) if found.name().as_bstr() == full_name => {
                Ok(Some(Oid(found.follow_to_object().git()?.detach())))
            }
            _ => Ok(None),
        }
    }

    /// What the refs point to whose full name starts with `prefix`.
    pub fn references(&self, prefix: &str) -> Result<Vec<Oid>> {
        if let Some(table) = self.reftable()? {
            return Ok(table
                .targets
                .iter()
                .filter(|(name, _)| name.starts_with(prefix))
                .map(|(_, &id)| id)
                .collect());
        }
        let mut found = Vec::new();
        for reference in self.gix.references().git()?.prefixed(prefix).git()? {
            found.extend(reference.git()?.try_id().map(|id| Oid(id.detach())));
        }
        Ok(found)
    }

    /// Fails unless the ref is at `from`. `None` stands for a ref that does not exist.
    pub fn move_ref(&self, name: &str, from: Option<Oid>, to: Option<Oid>, message: &str) -> Result<()> {
        ensure_valid_name(name)?;
        if from == to {
            return Ok(());
        }
        let [old, new] = [from, to].map(|id| id.unwrap_or(Oid(self.gix.object_hash().null())).to_string());
        let subject = message.lines().next().unwrap_or_default();
        let reason = [Self::SUBJECT_PREFIX, subject.trim_start_matches(Self::SUBJECT_PREFIX)].concat();
        run(self.git_to_completion(), "update-ref", &["-m", &reason, name, &new, &old], "").map(drop)
    }

    /// The next question about a ref is answered afresh.
    pub fn forget_refs(&self) {
        self.reftable.take();
    }

    fn reftable(&self) -> Result<Option<Ref<'_, Reftable>>> {
        if self.has_reftable && self.reftable.borrow().is_none() {
            // Each of these two fails where it has no answer: on a detached HEAD, and before the first commit.
            let branch = self.run("symbolic-ref", &["--quiet", HEAD]).ok().map(|name| name.trim().to_owned());
            let head = self.run("rev-parse", &["--quiet", "--verify", HEAD]).ok();
            let listing = self.run("for-each-ref", &["--format=%(refname) %(objectname)"])?;
            let rows = listing
                .lines()
                .filter_map(|line| line.split_once(' '))
                .chain(head.iter().map(|id| (HEAD, id.trim())));
            let targets = rows.map(|(name, id)| Ok((name.to_owned(), id.parse()?))).collect::<Result<_>>()?;
            self.reftable.replace(Some(Reftable { branch, targets }));
        }
        Ok(Ref::filter_map(self.reftable.borrow(), Option::as_ref).ok())
    }
}

pub(crate) fn ensure_valid_name(full_name: &str) -> Result<()> {
    let valid =
        (full_name == HEAD || full_name.starts_with("refs/")) && FullName::try_from(full_name).is_ok();
    if valid { Ok(()) } else { Err(Cause::invalid("ref name", full_name)) }
}
