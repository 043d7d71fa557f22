//! What people do to a repository between runs. Done with gix, since starting `git` costs more than a run.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use gix::{
    ObjectId,
    objs::{self, Write, tree::EntryKind},
};

/// Every file of a commit.
pub type Files = BTreeMap<String, ObjectId>;

pub const PRIVATE_REF: &str = "refs/byline/ledger";
pub const LEDGER_BRANCH: &str = "refs/heads/byline-ledger";
pub const FETCHED_LEDGER: &str = "refs/remotes/origin/byline-ledger";

/// Fixed dates make commit ids, and so plan ids and the order of records, the same on every run.
const CONFIG: &str = r#"[user]
name = Writer
email = writer@example.com
[commit]
gpgSign = false
[gitoxide "commit"]
authorDate = 1700000000 +0000
committerDate = 1700000000 +0000
[receive]
autogc = false
[core]
logAllRefUpdates = false
autocrlf = false
filesRefLockTimeout = 0
"#;

/// In the first commit, and never changed.
const FIXED_FILES: [(&str, &str); 2] =
    [("byline.toml", "image_base = \"https://cdn.example\"\n"), ("picture.png", "A picture.")];

pub struct Git {
    pub dir: PathBuf,
    pub git_dir: PathBuf,
    gix: gix::Repository,
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

impl Git {
    pub fn bare(dir: PathBuf) -> Self {
        Self::create(dir.clone(), dir, "bare = true\n")
    }

    pub fn init(dir: PathBuf, origin: Option<&Path>) -> Self {
        let remote =
            origin.map(|origin| format!("[remote \"origin\"]\nurl = {origin:?}\n")).unwrap_or_default();
        Self::create(dir.clone(), dir.join(".git"), &format!("bare = false\n{remote}"))
    }

    fn create(dir: PathBuf, git_dir: PathBuf, settings: &str) -> Self {
        write(&git_dir.join("config"), format!("{CONFIG}{settings}"));
        write(&git_dir.join("HEAD"), "ref: refs/heads/main\n");
        ["objects", "refs"].iter().for_each(|name| fs::create_dir(git_dir.join(name)).unwrap());
        let mut gix = gix::open_opts(&git_dir, gix::open::Options::isolated()).unwrap();
        gix.object_cache_size(1 << 20);
        Self { dir, git_dir, gix }
    }

    pub fn tip(&self, name: &str) -> Option<ObjectId> {
        let value = fs::read_to_string(self.git_dir.join(name)).ok()?;
        match value.trim().strip_prefix("ref: ") {
            Some(target) => self.tip(target),
            None => value.trim().parse().ok(),
        }
    }

    pub fn head(&self) -> ObjectId {
        self.tip("HEAD").unwrap()
    }

    /// The current branch's full name, or `HEAD` when detached.
    pub fn branch(&self) -> String {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).unwrap();
        head.trim().strip_prefix("ref: ").unwrap_or("HEAD").into()
    }

    pub fn other_branch(&self) -> &'static str {
        if self.branch() == "refs/heads/main" { "refs/heads/topic" } else { "refs/heads/main" }
    }

    pub fn set(&self, name: &str, value: impl std::fmt::Display) {
        write(&self.git_dir.join(name), format!("{value}\n"));
    }

    pub fn is_shallow(&self) -> bool {
        self.git_dir.join("shallow").exists()
    }

    pub fn text(&self, blob: ObjectId) -> String {
        String::from_utf8(self.gix.find_blob(blob).unwrap().take_data()).unwrap()
    }

    pub fn blob(&self, text: &str) -> ObjectId {
        self.gix.write_blob(text).unwrap().detach()
    }

    /// Those that the repository has.
    pub fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let commit = self.gix.find_commit(commit).unwrap();
        commit.parent_ids().map(|id| id.detach()).filter(|&id| self.gix.has_object(id).unwrap()).collect()
    }

    pub fn ancestors(&self, tip: ObjectId) -> BTreeSet<ObjectId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![tip]);
        while let Some(commit) = pending.pop() {
            if found.insert(commit) {
                pending.extend(self.parents(commit));
            }
        }
        found
    }

    pub fn merge_base(&self, ours: ObjectId, theirs: ObjectId) -> ObjectId {
        let common = &self.ancestors(ours) & &self.ancestors(theirs);
        let older: BTreeSet<_> = common.iter().flat_map(|&commit| self.parents(commit)).collect();
        *common.difference(&older).next().expect("all checkouts share the first commit")
    }

    fn tree_of(&self, commit: ObjectId) -> ObjectId {
        self.gix.find_commit(commit).unwrap().tree_id().unwrap().detach()
    }

    fn entries(&self, tree: ObjectId) -> Vec<objs::tree::Entry> {
        objs::Tree::from(self.gix.find_tree(tree).unwrap().decode().unwrap()).entries
    }

    pub fn files(&self, commit: ObjectId) -> Files {
        let (mut files, mut pending) = (Files::new(), vec![(String::new(), self.tree_of(commit))]);
        while let Some((dir, tree)) = pending.pop() {
            for entry in self.entries(tree) {
                match format!("{dir}{}", entry.filename) {
                    path if entry.mode.is_tree() => pending.push((path + "/", entry.oid)),
                    path => _ = files.insert(path, entry.oid),
                }
            }
        }
        files
    }

    /// The files under `snapshots/` at any of the refs `names`.
    pub fn records(&self, names: &[&str]) -> Files {
        let files = names.iter().filter_map(|name| self.tip(name)).flat_map(|tip| self.files(tip));
        files.filter(|(path, _)| path.starts_with("snapshots/")).collect()
    }

    fn write_tree(&self, files: Files) -> ObjectId {
        let entry = |kind: EntryKind, name: String, oid| objs::tree::Entry {
            mode: kind.into(),
            filename: name.into(),
            oid,
        };
        let (mut entries, mut dirs) = (Vec::new(), BTreeMap::<String, Files>::new());
        for (path, blob) in files {
            match path.split_once('/') {
                Some((dir, rest)) => _ = dirs.entry(dir.into()).or_default().insert(rest.into(), blob),
                None => entries.push(entry(EntryKind::Blob, path, blob)),
            }
        }
        entries.extend(
            dirs.into_iter().map(|(name, files)| entry(EntryKind::Tree, name, self.write_tree(files))),
        );
        entries.sort();
        self.gix.write_object(objs::Tree { entries }).unwrap().detach()
    }

    /// Moves no ref.
    pub fn write_commit(&self, files: Files, parents: &[ObjectId]) -> ObjectId {
        let author = gix::actor::Signature {
            // Two people who make the same change still make two commits.
            name: self.dir.file_name().unwrap().to_str().unwrap().into(),
            email: "writer@example.com".into(),
            time: gix::date::Time::new(1_700_000_000, 0),
        };
        let commit = objs::Commit {
            tree: self.write_tree(files),
            parents: parents.iter().copied().collect(),
            committer: author.clone(),
            author,
            encoding: None,
            message: "Write\n".into(),
            extra_headers: Vec::new(),
        };
        self.gix.write_object(commit).unwrap().detach()
    }

    /// The paths and texts of the articles in the work tree.
    pub fn articles(&self) -> BTreeMap<String, String> {
        let entries = fs::read_dir(self.dir.join("articles")).into_iter().flatten().map(Result::unwrap);
        let path = |entry: &fs::DirEntry| format!("articles/{}", entry.file_name().display());
        entries.map(|entry| (path(&entry), fs::read_to_string(entry.path()).unwrap())).collect()
    }

    /// `git add articles && git commit`.
    pub fn commit(&self) {
        let head = self.tip("HEAD");
        let committed = head.map(|head| self.files(head)).unwrap_or_default();
        let mut files = committed.clone();
        files.retain(|path, _| !path.starts_with("articles/"));
        files.extend(self.articles().into_iter().map(|(path, text)| (path, self.blob(&text))));
        if head.is_none() {
            for (path, text) in FIXED_FILES {
                write(&self.dir.join(path), text);
                files.insert(path.into(), self.blob(text));
            }
        }
        if files != committed {
            self.set(&self.branch(), self.write_commit(files, head.as_slice()));
            self.write_index();
        }
    }

    /// Puts HEAD on `branch`, which moves to `commit`, and makes the index and the work tree match.
    pub fn force_checkout(&self, branch: &str, commit: ObjectId) {
        let (old, new) = (self.records(&["HEAD"]), self.files(commit));
        for path in old.keys().chain(self.articles().keys()).filter(|path| !new.contains_key(*path)) {
            fs::remove_file(self.dir.join(path)).unwrap();
        }
        for (path, &blob) in new.iter().filter(|(path, blob)| old.get(*path) != Some(blob)) {
            write(&self.dir.join(path), self.text(blob));
        }
        self.set("HEAD", format!("ref: {branch}"));
        self.set(branch, commit);
        self.write_index();
    }

    fn write_index(&self) {
        let (index, mut bytes) = (self.gix.index_from_tree(&self.tree_of(self.head())).unwrap(), Vec::new());
        index.write_to(&mut bytes, gix::index::write::Options::default()).unwrap();
        write(&self.git_dir.join("index"), bytes);
    }

    /// Copies `tip` and its history from another repository.
    pub fn fetch(&self, from: &Self, tip: ObjectId) {
        from.ancestors(tip).into_iter().for_each(|commit| self.fetch_one(from, commit));
    }

    /// Copies a commit or a tree with all its files.
    pub fn fetch_one(&self, from: &Self, id: ObjectId) {
        if self.gix.has_object(id).unwrap() {
            return;
        }
        let object = from.gix.find_object(id).unwrap().detach();
        match object.kind {
            objs::Kind::Commit => self.fetch_one(from, from.tree_of(id)),
            objs::Kind::Tree => from.entries(id).iter().for_each(|entry| self.fetch_one(from, entry.oid)),
            _ => {}
        }
        let hex = id.to_string();
        let loose = |git: &Self| git.git_dir.join("objects").join(&hex[..2]).join(&hex[2..]);
        fs::create_dir_all(loose(self).parent().unwrap()).unwrap();
        if fs::hard_link(loose(from), loose(self)).is_err() {
            self.gix.objects.write_buf(object.kind, &object.data).unwrap();
        }
    }
}
