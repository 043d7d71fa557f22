//! Whether this checkout has seen a base. One that has not would put older text over newer.
//!
//! Holding the record shows nothing: `snapshots/` can be copied to any branch.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashSet,
};

use super::{
    index::Places,
    name::Kind,
    read::{BaseRecord, Ledger},
    reason::Reason,
    record::GitStatus,
};
use crate::{
    Result,
    git::{Branch, Oid},
    text::{Digest, has_merged, keeps_most_additions},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    Yes,
    /// No commit here has the base's text, but the file reads as a revision of it. That is enough for a draft.
    Revised,
    /// The file is the very one that a rollback, an undo or an agent edited elsewhere. So only DEV has changed.
    Replaced,
    No,
}

/// What has been asked of the remote, so that it is asked once however many articles need it.
#[derive(Default)]
pub struct Fetched {
    sources: RefCell<HashSet<Oid>>,
    branches: OnceCell<Vec<Branch>>,
}

/// One article's file in git. It may have another path here than the base recorded.
struct FileHistory<'a> {
    ledger: &'a Ledger<'a>,
    base: &'a BaseRecord,
    paths: Vec<String>,
}

impl Ledger<'_> {
    /// `path` and `text` are those of the article's file now.
    pub fn seen(&self, base: &BaseRecord, path: &str, text: &str) -> Result<Seen> {
        let mut paths = [path, &base.origin.path]
            .map(|path| self.repo.follow_link(&format!("{}{path}", self.prefix)))
            .to_vec();
        paths.dedup();
        let trail = FileHistory { ledger: self, base, paths };
        // Without the source commit, a text that is here may yet turn out to be an older one.
        if trail.follows_source()? || (trail.absent_source().is_none() && trail.holds_text()?) {
            return Ok(Seen::Yes);
        }
        self.fetch_history(trail.absent_source());
        if trail.follows_source()? || trail.holds_text()? {
            return Ok(Seen::Yes);
        }
        if base.origin.reason.is_edit() && base.origin.source.replaces == Some(Digest::of(text)) {
            return Ok(Seen::Replaced);
        }
        let earlier = trail.earlier_texts()?;
        Ok(if trail.has_merged_a_branch(&earlier)? {
            Seen::Yes
        } else if !trail.is_revised_by(text, &earlier)? {
            Seen::No
        } else if trail.was_applied_before_a_rewrite()? {
            Seen::Yes
        } else {
            Seen::Revised
        })
    }

    /// Fetches what this clone lacks to tell. The source commit may never have been pushed, so failing is normal.
    fn fetch_history(&self, source: Option<Oid>) {
        let Some(remote) = self.repo.default_remote() else { return };
        self.repo.deepen_if_possible();
        if let Some(commit) = source.filter(|&commit| self.fetched.sources.borrow_mut().insert(commit)) {
            let _ = self.repo.fetch_commit(&remote, commit);
        }
    }

    /// The branches and pull requests that HEAD does not descend from. A squash merge leaves them so.
    fn other_branches(&self) -> Result<&[Branch]> {
        if let Some(branches) = self.fetched.branches.get() {
            return Ok(branches);
        }
        let pull_requests =
            self.repo.default_remote().and_then(|remote| self.repo.fetch_pull_requests(&remote).ok());
        let refs = [self.repo.references("refs/heads/")?, self.repo.references("refs/remotes/")?].concat();
        let tips: HashSet<Oid> = refs.into_iter().chain(pull_requests.into_iter().flatten()).collect();
        let branches: Vec<_> =
            tips.into_iter().map(|tip| self.repo.branch_at(tip)).collect::<Result<_, _>>()?;
        Ok(self.fetched.branches.get_or_init(|| branches.into_iter().flatten().collect()))
    }
}

impl FileHistory<'_> {
    fn source(&self) -> Option<Oid> {
        self.base.origin.source.commit
    }

    fn absent_source(&self) -> Option<Oid> {
        self.source().filter(|&commit| !self.ledger.repo.has_commit(commit))
    }

    fn descends_from_source(&self) -> Result<bool> {
        Ok(self.source().map_or(Ok(true), |commit| self.ledger.repo.is_in_history(commit))?)
    }

    fn is_base_text(&self, text: &str) -> bool {
        Digest::of(text) == self.base.agreement.file.text_sha256
    }

    /// Whether this checkout continues the one that the base was applied from.
    fn follows_source(&self) -> Result<bool> {
        let source = &self.base.origin.source;
        Ok(match source.status {
            GitStatus::Committed | GitStatus::CommittedElsewhere => self.descends_from_source()?,
            GitStatus::UncommittedElsewhere => false,
            GitStatus::Uncommitted if self.was_imported_here() => true,
            GitStatus::Uncommitted => {
                // Worktrees share the private ref, and detached ones have no branch to tell them apart.
                let is_this_worktree =
                    self.is_on_its_branch() && (source.branch.is_some() || self.places().in_head);
                self.is_own() && is_this_worktree && self.descends_from_source()?
            }
        })
    }

    /// Any checkout may record the outcome of a write. Only the intent was made beside the text.
    fn places(&self) -> Places {
        let (ledger, name) = (self.ledger, &self.base.name);
        let witness = if name.kind == Kind::Written { ledger.intent_of(&name.rev) } else { Some(name) };
        witness.map(|name| ledger.index.places(name)).unwrap_or_default()
    }

    /// Whether this clone made the record, from a text that it had.
    fn is_own(&self) -> bool {
        let origin = &self.base.origin;
        (matches!(origin.source.status, GitStatus::Committed | GitStatus::Uncommitted)
            || origin.reason.is_edit())
            && self.places().own
    }

    fn is_on_its_branch(&self) -> bool {
        self.base.origin.source.branch == self.ledger.repo.branch()
    }

    /// Whether this work tree applied the base, and its commits were then amended, rebased or started afresh.
    fn was_applied_before_a_rewrite(&self) -> Result<bool> {
        let fork = self.source().map(|source| self.ledger.repo.branch_at(source)).transpose()?.flatten();
        let is_afresh = fork.is_none() && !self.descends_from_source()? && self.absent_source().is_none();
        // The next apply puts such a record back into HEAD, which must not change the answer.
        let belongs_here =
            self.places().in_head || (self.is_on_its_branch() && self.descends_from_source()?);
        Ok(self.is_own() && belongs_here && (self.is_on_its_branch() || is_afresh))
    }

    /// Whether an import made the file, and nothing else is on record: then no older text exists to come back.
    fn was_imported_here(&self) -> bool {
        let BaseRecord { name, origin, .. } = self.base;
        origin.reason == Reason::Import
            && self.places().in_head
            && self.paths.len() == 1
            && origin.source.replaces.is_none()
            && self.ledger.names(name.folder).all(|other| other == name)
    }

    /// Whether HEAD holds the base's text, or a commit after its source does, as after a rebase.
    fn holds_text(&self) -> Result<bool> {
        let source = if self.descends_from_source()? { self.source() } else { None };
        for commit in [self.ledger.repo.head()?, source].into_iter().flatten() {
            if self.texts_at(commit)?.iter().any(|text| self.is_base_text(text)) {
                return Ok(true);
            }
        }
        for path in &self.paths {
            if self.was_committed_later(path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn was_committed_later(&self, path: &str) -> Result<bool> {
        let (source, text) = (&self.base.origin.source, &self.base.agreement.file.text_sha256);
        let mut newest_first = self.versions(path, source.commit)?.map(Digest::of);
        let replaced = source.replaces.as_ref().filter(|&replaced| replaced != text);
        let Some(replaced) = replaced.filter(|_| self.absent_source().is_some()) else {
            return Ok(newest_first.any(|version| version == *text));
        };
        // Without the source commit, only the order of the texts tells a later commit from an old one.
        let is_newer =
            newest_first.find(|version| version == text || version == replaced).as_ref() == Some(text);
        let has_come_back =
            || self.earlier_bases().any(|earlier| earlier.agreement.file.text_sha256 == *text);
        Ok(is_newer && (!has_come_back() || newest_first.any(|version| version == *replaced)))
    }

    fn earlier_bases(&self) -> impl Iterator<Item = BaseRecord> {
        let (ledger, name) = (self.ledger, &self.base.name);
        let earlier = ledger.names(name.folder).take_while(|earlier| earlier.number < name.number);
        earlier.filter_map(|earlier| ledger.agreement(earlier).ok()?)
    }

    fn present_source(&self) -> Option<Oid> {
        self.source().filter(|_| self.absent_source().is_none())
    }

    /// The texts that the file had before the base's, where the base was made. A file with one of them is old.
    fn earlier_texts(&self) -> Result<HashSet<Digest>> {
        let mut texts = HashSet::from_iter(self.base.origin.source.replaces.clone());
        for BaseRecord { origin, agreement, .. } in self.earlier_bases() {
            texts.extend(origin.source.replaces.into_iter().chain([agreement.file.text_sha256]));
        }
        let commits = match self.present_source() {
            None => Vec::new(),
            Some(source) => self
                .ledger
                .repo
                .branch_at(source)?
                .map_or(vec![source], |branch| branch.commits.into_iter().chain([branch.fork]).collect()),
        };
        for commit in commits {
            texts.extend(self.texts_at(commit)?.into_iter().map(Digest::of));
        }
        texts.remove(&self.base.agreement.file.text_sha256);
        Ok(texts)
    }

    /// Whether a commit here has taken in a branch that had the base's text, as a squash merge does.
    fn has_merged_a_branch(&self, earlier: &HashSet<Digest>) -> Result<bool> {
        let is_old = |text: &String| earlier.contains(&Digest::of(text));
        let repo = &self.ledger.repo;
        let at_head = repo.head()?.map(|head| self.texts_at(head)).transpose()?.unwrap_or_default();
        let source = self.present_source();
        let up_to_source = source.map(|source| repo.branch_at(source)).transpose()?.flatten();
        for branch in up_to_source.iter().chain(self.ledger.other_branches()?) {
            let [before, after] = [branch.fork, branch.commits[0]].map(|commit| self.texts_at(commit));
            let (before, Some(after)) = (before?.pop().unwrap_or_default(), after?.into_iter().next()) else {
                continue;
            };
            // A branch that took the base's change back leaves nothing to merge.
            if before == after
                && self.paths.len() == 1
                && source.is_some_and(|source| branch.commits.contains(&source))
                && self.base.origin.source.is_committed()
            {
                return Ok(true);
            }
            if before == after || at_head.iter().all(is_old) || !self.had_base_text(branch)? {
                continue;
            }
            let mut merges = Vec::new();
            for path in &self.paths {
                merges.extend(
                    self.versions(path, Some(branch.fork))?.filter(|text| has_merged(text, &before, &after)),
                );
            }
            // A branch that was merged before the base was made says nothing about it.
            if !merges.is_empty() && !merges.iter().any(is_old) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn had_base_text(&self, branch: &Branch) -> Result<bool> {
        for &commit in &branch.commits {
            if self.texts_at(commit)?.iter().any(|text| self.is_base_text(text)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `text` is new, and keeps most of what the base added to the last text that both sides have had.
    fn is_revised_by(&self, text: &str, earlier: &HashSet<Digest>) -> Result<bool> {
        if self.ledger.repo.is_shallow() || earlier.contains(&Digest::of(text)) {
            return Ok(false);
        }
        let (common, base) = (self.common_texts(earlier)?, self.ledger.file_at(self.base)?);
        Ok(!common.is_empty() && common.iter().all(|common| keeps_most_additions(text, common, &base)))
    }

    /// The file as it was when the two histories parted. Each of its paths may offer a text, since another post may
    /// have had that path then.
    fn common_texts(&self, earlier: &HashSet<Digest>) -> Result<Vec<String>> {
        let (ledger, bases) = (self.ledger, Vec::from_iter(self.earlier_bases()));
        let newest_at = |path: &String| {
            Result::<_>::Ok(self.versions(path, None)?.find(|text| earlier.contains(&Digest::of(text))))
        };
        let mut texts = Vec::new();
        for path in &self.paths {
            // After a swap, the other post's text is the newest at both paths.
            let is_new = |text: &String| earlier.contains(&Digest::of(text)) && !texts.contains(text);
            texts.extend(self.versions(path, None)?.find(is_new));
        }
        if !texts.is_empty() {
            return Ok(texts);
        }
        let mut searched = HashSet::new();
        for path in bases.iter().rev().map(|base| format!("{}{}", ledger.prefix, base.origin.path)) {
            if let Some(text) = searched.insert(path.clone()).then(|| newest_at(&path)).transpose()?.flatten()
            {
                return Ok(vec![text]);
            }
        }
        // They parted before the first record. Only a create shows that there was no text until then.
        if ledger.is_created(self.base.id()) {
            return Ok(vec![String::new()]);
        }
        Ok(Vec::from_iter(bases.first().map(|first| ledger.file_at(first)).transpose()?))
    }

    /// What `commit` has at each of the paths.
    fn texts_at(&self, commit: Oid) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for path in &self.paths {
            texts.extend(self.ledger.repo.text_at(commit, path)?);
        }
        Ok(texts)
    }

    fn versions(&self, path: &str, since: Option<Oid>) -> Result<impl Iterator<Item = String>> {
        Ok(self.ledger.repo.texts(path, since)?)
    }
}
