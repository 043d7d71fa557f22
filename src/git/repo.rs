//! Opening a repository, and reading its configuration and objects.

use std::{
    cell::{Cell, RefCell},
    env, fmt, fs,
    path::{Path, PathBuf},
};

use gix::{bstr::ByteSlice, objs, remote::Direction};

use super::{
    TreeEntry,
    command::without_credentials,
    disk::Disk,
    error::{Cause, GixResult, IoResult, Result},
    filters::Filters,
    history::History,
    index, loose,
    oid::Oid,
    refs::Reftable,
};

const OBJECT_CACHE_BYTES: usize = 1 << 20;

/// A git repository with a work tree.
pub struct Repo {
    pub(super) gix: gix::Repository,
    pub disk: Disk,
    /// Nothing is fetched or pushed.
    pub is_offline: bool,
    pub history: RefCell<Option<History>>,
    pub parsed_index: Cell<Option<index::CachedIndex>>,
    pub loose: loose::Buffers,
    pub has_reftable: bool,
    pub reftable: RefCell<Option<Reftable>>,
    pub filters: RefCell<Option<Filters>>,
    /// Set while byline runs in a hook of `git commit`.
    pub hook_index: Option<PathBuf>,
    work_dir: PathBuf,
    common_dir: PathBuf,
}

impl fmt::Debug for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Repo").field(&self.work_dir).finish()
    }
}

impl Repo {
    /// Opens the repository that `dir` lies in.
    pub fn discover(dir: &Path) -> Result<Self> {
        let dir = canonical(dir)?;
        match gix::discover(&dir) {
            Err(error) if error.is_not_found() => Err(Cause::NotARepository(dir).into()),
            opened => Self::new(opened.git()?),
        }
    }

    /// Starts a repository in `dir`, on `main` unless `init.defaultBranch` names another branch.
    pub fn init(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).at(dir)?;
        Self::new(gix::init(canonical(dir)?).git()?)
    }

    /// Opens or starts a repository that is byline's own, and so needs neither the user's name nor their signature.
    pub fn scratch(dir: &Path, user: &str) -> Result<Self> {
        if !dir.join(".git").is_dir() {
            let repo = Self::init(dir)?;
            let email = format!("{}@example.com", user.to_lowercase());
            for (key, value) in [("user.name", user), ("user.email", &email), ("commit.gpgsign", "false")] {
                repo.run("config", &[key, value])?;
            }
        }
        Self::discover(dir)
    }

    fn new(mut gix: gix::Repository) -> Result<Self> {
        let work_dir = canonical(gix.workdir().ok_or_else(|| Cause::Bare(gix.git_dir().into()))?)?;
        let common_dir = canonical(gix.common_dir())?;
        gix.object_cache_size_if_unset(OBJECT_CACHE_BYTES);
        // By default gix lets some time pass before it looks again, and so misses a pack that git has just fetched.
        gix.objects.refresh = gix::odb::store::RefreshMode::AfterAllIndicesLoaded;
        let git_dir = canonical(gix.git_dir())?;
        let is_ours =
            |index: &PathBuf| index.parent().and_then(|dir| canonical(dir).ok()).as_ref() == Some(&git_dir);
        Ok(Self {
            has_reftable: gix
                .config_snapshot()
                .string("extensions.refStorage")
                .is_some_and(|name| *name != b"files"),
            reftable: RefCell::default(),
            filters: RefCell::default(),
            hook_index: env::var_os("GIT_INDEX_FILE").map(|index| work_dir.join(index)).filter(is_ours),
            gix,
            disk: Disk::Durable,
            is_offline: false,
            history: RefCell::default(),
            parsed_index: Cell::default(),
            loose: loose::Buffers::default(),
            work_dir,
            common_dir,
        })
    }

    /// Skips every `fsync`. Commits still survive a kill, but not a power cut.
    #[must_use]
    pub fn without_sync(self) -> Self {
        Self { disk: Disk::Volatile, ..self }
    }

    /// The canonical root of the work tree.
    pub fn work_dir(&self) -> &Path {
        &self.work_dir
    }

    pub fn on_disk(&self, path: &str) -> PathBuf {
        path.split('/').fold(self.work_dir.clone(), |dir, name| dir.join(name))
    }

    /// Where git keeps the content of the file at `path`, which may be a symbolic link within the work tree.
    pub fn follow_link(&self, path: &str) -> String {
        let file = self.on_disk(path);
        let target = file.is_symlink().then(|| file.canonicalize().ok()).flatten();
        let inside = target.as_ref().and_then(|target| target.strip_prefix(&self.work_dir).ok()?.to_str());
        inside.map_or_else(|| path.to_owned(), |inside| inside.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// The git directory that all linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The configured address of a remote, less any credentials in it.
    pub fn remote_url(&self, name: &str) -> Option<String> {
        self.setting(&format!("remote.{name}.url")).map(|url| without_credentials(&url))
    }

    /// The current branch's upstream remote, else `origin`, else the only remote.
    pub fn default_remote(&self) -> Option<String> {
        self.branch()
            .and_then(|branch| self.setting(&format!("branch.{branch}.remote")))
            .filter(|remote| self.remote_url(remote).is_some())
            .or_else(|| Some(self.gix.remote_default_name(Direction::Fetch)?.to_string()))
    }

    /// The remote's name for the current branch.
    pub fn upstream(&self) -> Option<String> {
        Some(
            self.setting(&format!("branch.{}.merge", self.branch()?))?
                .strip_prefix("refs/heads/")?
                .to_owned(),
        )
    }

    pub fn user_name(&self) -> Option<String> {
        self.setting("user.name")
    }

    pub fn is_shallow(&self) -> bool {
        self.gix.is_shallow().unwrap_or(false)
    }

    /// The blob or tree at `path` in a commit. `""` is the root tree.
    pub fn entry_at(&self, commit: Oid, path: &str) -> Result<Option<Oid>> {
        let commit = self.object(commit)?.try_into_commit().git()?;
        let mut id = Oid(commit.tree_id().git()?.detach());
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let Ok(tree) = self.object(id)?.try_into_tree() else { return Ok(None) };
            match tree.find_entry(name) {
                Some(entry) if !entry.mode().is_commit() => id = Oid(entry.object_id()),
                _ => return Ok(None),
            }
        }
        Ok(Some(id))
    }

    /// The files and directories of a tree, in git's order. Submodules are left out.
    pub fn entries(&self, tree: Oid) -> Result<Vec<TreeEntry>> {
        self.entries_where(tree, |_| true)
    }

    /// Those of [`Self::entries`] whose name is `wanted`.
    pub fn entries_where(&self, tree: Oid, wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<TreeEntry>> {
        let mut entries = Vec::new();
        for entry in objs::TreeRefIter::from_bytes(&self.tree_bytes(tree)?, self.gix.object_hash()) {
            let entry = entry.git()?;
            if !entry.mode.is_commit() && wanted(entry.filename) {
                let name = entry.filename.to_str_lossy().into_owned();
                entries.push(TreeEntry { name, id: Oid(entry.oid.into()), is_dir: entry.mode.is_tree() });
            }
        }
        Ok(entries)
    }

    pub(super) fn tree_bytes(&self, tree: Oid) -> Result<Vec<u8>> {
        let read = || Ok(self.object(tree)?.try_into_tree().git()?.detach().data);
        self.small_loose(tree, objs::Kind::Tree).map_or_else(read, Ok)
    }

    /// The blob or tree called `name` in a tree.
    pub fn child(&self, tree: Oid, name: &str) -> Result<Option<Oid>> {
        Ok(self.entries_where(tree, |found| found == name.as_bytes())?.first().map(|entry| entry.id))
    }

    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        let read = || Ok(self.object(id)?.try_into_blob().git()?.take_data());
        self.small_loose(id, objs::Kind::Blob).map_or_else(read, Ok)
    }

    /// The id that `bytes` have as a blob. Writes nothing.
    pub fn blob_id(&self, bytes: &[u8]) -> Result<Oid> {
        objs::compute_hash(self.gix.object_hash(), objs::Kind::Blob, bytes).map(Oid).git()
    }

    pub fn tree(&self, id: Oid) -> Result<objs::Tree> {
        Ok(self.object(id)?.try_into_tree().git()?.decode().git()?.into())
    }

    /// Reads an object. What a partial clone has left on its remote is fetched first.
    fn object(&self, id: Oid) -> Result<gix::Object<'_>> {
        if let Some(object) = self.try_object(id)? {
            return Ok(object);
        }
        if self.is_partial() {
            self.fetch_promised(id)?;
        }
        Ok(self.try_object(id)?.ok_or(Cause::Missing(id))?)
    }

    pub fn try_object(&self, id: Oid) -> Result<Option<gix::Object<'_>>> {
        if id.0.kind() != self.gix.object_hash() {
            return Ok(None);
        }
        self.gix.try_find_object(id.0).git()
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        self.gix
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string())
            .filter(|value| !value.is_empty())
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().at(path)
}
