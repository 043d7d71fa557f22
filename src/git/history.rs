//! Questions about HEAD's history, all answered from one walk.

use std::collections::{BinaryHeap, HashMap, HashSet};

use gix::{bstr::ByteSlice, objs::TreeRefIter};

use super::{
    error::{Cause, GixResult, Result},
    oid::Oid,
    repo::Repo,
};
use crate::text::decode;

/// Commits that HEAD does not descend from.
pub struct Branch {
    /// The tip comes first.
    pub commits: Vec<Oid>,
    /// The newest commit that it has in common with HEAD.
    pub fork: Oid,
}

impl Repo {
    /// The start of the message of each commit that byline makes.
    pub const SUBJECT_PREFIX: &str = "byline: ";
    /// In the commit of each apply, and followed by its run.
    pub const RUN_TRAILER: &str = "Byline-Run: ";

    /// `None` if HEAD descends from `tip`, or shares no history with it.
    pub fn branch_at(&self, tip: Oid) -> Result<Option<Branch>> {
        self.with_history(|history| {
            let (mut commits, mut forks) = (Vec::new(), Vec::new());
            let (mut pending, mut reached) = (vec![tip], HashSet::new());
            while let Some(id) = pending.pop() {
                if let Some(&position) = history.positions.get(&id) {
                    forks.push((position, id));
                } else if reached.insert(id)
                    && let Some(commit) = self.read_commit(id)?
                {
                    commits.push(id);
                    pending.extend(commit.parents);
                }
            }
            let fork = forks.into_iter().min().filter(|_| !commits.is_empty());
            Ok(fork.map(|(_, fork)| Branch { commits, fork }))
        })
    }

    /// As the commit names them, even where a shallow clone lacks them.
    pub fn parents(&self, commit: Oid) -> Result<Vec<Oid>> {
        Ok(self.read_commit(commit)?.ok_or(Cause::Missing(commit))?.parents)
    }

    /// Whether `commit` is HEAD or one of its ancestors, as far as this clone can see.
    pub fn is_in_history(&self, commit: Oid) -> Result<bool> {
        self.with_history(|history| Ok(history.positions.contains_key(&commit)))
    }

    /// The distinct blobs that `path` has held in HEAD's history, newest first. With `since`, only
    /// commits other than `since` and its ancestors count.
    pub fn versions(&self, path: &str, since: Option<Oid>) -> Result<Vec<Oid>> {
        self.with_history(|history| {
            let excluded = history.ancestry(self, since)?;
            let timeline = history.timeline(self, path)?;
            let ends = timeline.iter().skip(1).map(|span| span.start).chain([excluded.len()]);
            let mut seen = HashSet::new();
            Ok(timeline
                .iter()
                .zip(ends)
                .filter(|(span, end)| excluded[span.start..*end].contains(&false))
                .filter_map(|(span, _)| if let Content::File(id) = span.content { Some(id) } else { None })
                .filter(|&id| seen.insert(id))
                .collect())
        })
    }

    /// Those blobs as a checkout shows them, with LF line ends.
    pub fn texts<'r>(
        &'r self,
        path: &str,
        since: Option<Oid>,
    ) -> Result<impl Iterator<Item = String> + use<'r>> {
        let (blobs, path) = (self.versions(path, since)?, path.to_owned());
        Ok(blobs.into_iter().filter_map(move |blob| self.text(blob, &path)))
    }

    pub fn text_at(&self, commit: Oid, path: &str) -> Result<Option<String>> {
        Ok(self.entry_at(commit, path)?.and_then(|blob| self.text(blob, path)))
    }

    /// `None` if the blob cannot be read as text.
    pub fn text(&self, blob: Oid, path: &str) -> Option<String> {
        Some(decode(&self.file_content(blob, path).ok()?)?.into_owned())
    }

    /// The trees that `dir/name` was before each commit that may have removed something from `dir`, newest first.
    /// The commit of an apply only adds.
    pub fn trees_before_edits(&self, dir: &str, name: &str) -> Result<Vec<Oid>> {
        self.with_history(|history| {
            if !history.before_edits.contains_key(dir) {
                let names = split_by_name(self, &history.parents_of_edits(self, dir)?)?;
                history.before_edits.insert(dir.into(), names);
            }
            let spans = history.before_edits[dir].get(name).into_iter().flatten();
            Ok(spans
                .filter_map(|span| if let Content::Dir(id) = span.content { Some(id) } else { None })
                .collect())
        })
    }

    pub fn has_commit(&self, commit: Oid) -> bool {
        self.gix.has_object(commit.0).unwrap_or(false)
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow_boundary(&self) -> Result<Vec<Oid>> {
        let commits = self.gix.shallow_commits().git()?;
        Ok(commits.iter().flat_map(|commits| commits.iter().copied().map(Oid)).collect())
    }

    fn with_history<T>(&self, ask: impl FnOnce(&mut History) -> Result<T>) -> Result<T> {
        let head = self.head()?;
        let mut cache = self.history.borrow_mut();
        let history = match cache.take() {
            Some(history) if history.commits.first().map(|commit| commit.id) == head => history,
            _ => History::walk(self, head)?,
        };
        ask(cache.insert(history))
    }

    fn read_commit(&self, id: Oid) -> Result<Option<Commit>> {
        let Some(Ok(object)) = self.try_object(id)?.map(gix::Object::try_into_commit) else {
            return Ok(None);
        };
        let commit = object.decode().git()?;
        Ok(Some(Commit {
            id,
            tree: Oid(commit.tree()),
            parents: commit.parents().map(Oid).collect(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            is_an_apply: commit.parents.len() == 1
                && commit.message.starts_with(Self::SUBJECT_PREFIX.as_bytes())
                && commit.message.lines().any(|line| line.starts_with(Self::RUN_TRAILER.as_bytes())),
        }))
    }
}

struct Commit {
    id: Oid,
    tree: Oid,
    parents: Vec<Oid>,
    time: i64,
    is_an_apply: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Content {
    Nothing,
    File(Oid),
    Dir(Oid),
}

/// What a path holds from position `start` in the history until the next span.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    content: Content,
}

type Timeline = Vec<Span>;

pub struct History {
    /// Newest first, and never a parent before its child.
    commits: Vec<Commit>,
    positions: HashMap<Oid, usize>,
    /// For each directory asked about so far, the timeline of every name in it.
    dirs: HashMap<String, HashMap<String, Timeline>>,
    /// The same, over only the commits that [`Self::parents_of_edits`] picks.
    before_edits: HashMap<String, HashMap<String, Timeline>>,
}

impl History {
    fn walk(repo: &Repo, head: Option<Oid>) -> Result<Self> {
        let boundary: HashSet<_> = repo.shallow_boundary()?.into_iter().collect();
        let mut found = HashMap::new();
        let mut children: HashMap<Oid, usize> = HashMap::new();
        let mut pending = Vec::from_iter(head);
        while let Some(id) = pending.pop() {
            let mut commit = repo.read_commit(id)?.ok_or(Cause::Missing(id))?;
            if boundary.contains(&id) {
                commit.parents.clear();
            }
            for &parent in &commit.parents {
                if *children.entry(parent).and_modify(|count| *count += 1).or_insert(1) == 1 {
                    pending.push(parent);
                }
            }
            found.insert(id, commit);
        }

        // Clocks lie, so time only decides among commits whose children are all placed.
        let mut commits = Vec::with_capacity(found.len());
        let mut ready: BinaryHeap<_> = head.map(|head| (0, head)).into_iter().collect();
        while let Some(commit) = ready.pop().and_then(|(_, id)| found.remove(&id)) {
            for &parent in &commit.parents {
                if *children.entry(parent).and_modify(|count| *count -= 1).or_default() == 0 {
                    ready.extend(found.get(&parent).map(|commit| (commit.time, parent)));
                }
            }
            commits.push(commit);
        }
        let positions = commits.iter().enumerate().map(|(position, commit)| (commit.id, position)).collect();
        Ok(Self { commits, positions, dirs: HashMap::new(), before_edits: HashMap::new() })
    }

    /// For each position, whether that commit is `tip` or its ancestor. `tip` may be on another branch.
    fn ancestry(&self, repo: &Repo, tip: Option<Oid>) -> Result<Vec<bool>> {
        let mut reached = vec![false; self.commits.len()];
        let mut elsewhere = HashSet::new();
        let mut pending = Vec::from_iter(tip);
        while let Some(id) = pending.pop() {
            match self.positions.get(&id) {
                Some(&position) if !reached[position] => {
                    reached[position] = true;
                    pending.extend(&self.commits[position].parents);
                }
                None if elsewhere.insert(id) => {
                    pending.extend(repo.read_commit(id)?.into_iter().flat_map(|commit| commit.parents));
                }
                _ => {}
            }
        }
        Ok(reached)
    }

    /// What `dir` held in each parent of a commit that changed it and is not an apply's.
    fn parents_of_edits(&mut self, repo: &Repo, dir: &str) -> Result<Timeline> {
        let timeline = self.timeline(repo, dir)?;
        let at = |start: usize| {
            let span = timeline[..timeline.partition_point(|span| span.start <= start)].last();
            Span { start, content: span.map_or(Content::Nothing, |span| span.content) }
        };
        let mut spans = Vec::new();
        for (position, commit) in self.commits.iter().enumerate().filter(|(_, commit)| !commit.is_an_apply) {
            let parents = commit.parents.iter().map(|parent| at(self.positions[parent]));
            spans.extend(parents.filter(|parent| parent.content != at(position).content));
        }
        spans.sort_by_key(|span| span.start);
        Ok(spans)
    }

    fn timeline(&mut self, repo: &Repo, path: &str) -> Result<Timeline> {
        if path.is_empty() {
            let roots = self.commits.iter().map(|commit| Content::Dir(commit.tree)).enumerate();
            return Ok(roots.map(|(start, content)| Span { start, content }).collect());
        }
        let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.dirs.contains_key(dir) {
            let names = split_by_name(repo, &self.timeline(repo, dir)?)?;
            self.dirs.insert(dir.into(), names);
        }
        Ok(self.dirs[dir].get(name).cloned().unwrap_or_default())
    }
}

/// Turns a directory's timeline into one for each name in it, reading one tree per change.
fn split_by_name(repo: &Repo, dir: &[Span]) -> Result<HashMap<String, Timeline>> {
    let mut timelines: HashMap<String, Timeline> = HashMap::new();
    let mut before = Vec::new();
    for &Span { start, content } in dir {
        let now = if let Content::Dir(tree) = content { repo.tree_bytes(tree)? } else { Vec::new() };
        let entries = |bytes| TreeRefIter::from_bytes(bytes, repo.gix.object_hash()).entries().git();
        let (old, new) = (entries(&before)?, entries(&now)?);
        // A commit changes few of a large directory's entries, and only those are looked up by name.
        let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let [mut old, new] = [old, new].map(|entries| {
            let entries = entries[..entries.len() - same_end].iter().filter(|entry| !entry.mode.is_commit());
            HashMap::<_, _>::from_iter(entries.map(|entry| {
                let id = Oid(entry.oid.into());
                (entry.filename, if entry.mode.is_tree() { Content::Dir(id) } else { Content::File(id) })
            }))
        });
        let changed =
            Vec::from_iter(new.into_iter().filter(|(name, content)| old.remove(name) != Some(*content)));
        for (name, content) in changed.into_iter().chain(old.into_keys().map(|gone| (gone, Content::Nothing)))
        {
            timelines.entry(name.to_string()).or_default().push(Span { start, content });
        }
        before = now;
    }
    Ok(timelines)
}
