//! Public addresses for the images in the repository.
//!
//! An address ends in `?v=` and the start of the image's blob id, so new bytes get past DEV's cache. On a
//! forge it also names a commit, so that moving or replacing the file never changes a live article.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{BufReader, Read},
};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    Committed, Workspace, forge,
    paths::{encode_path, has_extension, image_type},
    project::Project,
};
use crate::{
    Problem, Result,
    forem::why_no_upload,
    git::{GitIndex, Oid},
};

pub struct Images<'w> {
    workspace: &'w Workspace,
    /// Opened on first use: most runs of most projects need neither.
    ids: Option<GitIndex<'w>>,
    pushed: Option<Vec<(Oid, Committed<'w>)>>,
    blobs: HashMap<String, Oid>,
}

/// Where readers could load some bytes from.
pub enum NewUrl {
    Ready(String),
    /// The forge has no commit with them yet. This is what the address will be like.
    Unpushed(String),
    /// No remote serves them, and `image_base` does not.
    None,
}

impl Workspace {
    pub fn images(&self) -> Images<'_> {
        Images { workspace: self, ids: None, pushed: None, blobs: HashMap::new() }
    }

    /// The file in the repository that a stored `address` stands for, and the version that it names.
    /// `is_candidate` picks among the paths that it could mean.
    pub fn image_at(
        &self,
        address: &str,
        is_candidate: impl Fn(&str) -> bool,
    ) -> Option<(String, Option<String>)> {
        let url = Url::parse(address).ok()?;
        let base = self
            .project
            .config
            .image_base
            .as_ref()
            .map(|base| format!("{}/", base.as_str().trim_end_matches('/')));
        let below_base = base.and_then(|base| url[..url::Position::AfterPath].strip_prefix(&base));
        let below_base =
            below_base.map(|path| self.project.repo_path(&percent_decode_str(path).decode_utf8_lossy()));
        let path = below_base.into_iter().chain(forge::paths_in(&url)).find(|path| is_candidate(path))?;
        let version = url
            .query()
            .and_then(|query| query.strip_prefix("v="))
            .filter(|version| version.len() == VERSION_DIGITS);
        Some((path, version.map(str::to_owned)))
    }
}

const VERSION_DIGITS: usize = 12;

pub(crate) fn version_of(blob: Oid) -> String {
    blob.to_string()[..VERSION_DIGITS].to_owned()
}

impl<'w> Images<'w> {
    /// The id of the bytes that the image at `path` has now. Paths start at the repository's root.
    pub fn blob(&mut self, path: &str) -> Result<Oid> {
        if let Some(&blob) = self.blobs.get(path) {
            return Ok(blob);
        }
        let blob = self.index()?.work_tree_id(path)?;
        self.blobs.insert(path.to_owned(), blob);
        Ok(blob)
    }

    pub fn is_tracked(&mut self, path: &str) -> Result<bool> {
        Ok(self.index()?.staged(path).is_some())
    }

    fn index(&mut self) -> Result<&GitIndex<'w>> {
        let index = self.ids.take().map_or_else(|| self.workspace.repo.index(), Ok)?;
        Ok(self.ids.insert(index))
    }

    pub fn new_url(&mut self, path: &str, blob: Oid) -> Result<NewUrl> {
        let Workspace { repo, project } = self.workspace;
        let versioned = |address: String| format!("{address}?v={}", version_of(blob));
        if let Some(base) = &project.config.image_base {
            let address = |path| format!("{}/{}", base.as_str().trim_end_matches('/'), encode_path(path));
            return Ok(path
                .strip_prefix(&project.prefix)
                .map_or(NewUrl::None, |path| NewUrl::Ready(versioned(address(path)))));
        }
        let Some(forge) = &project.forge else { return Ok(NewUrl::None) };
        Ok(match self.pushed_commit(path, blob)? {
            Some(_) if is_lfs_pointer(&repo.blob(blob)?) => NewUrl::None,
            Some(commit) => NewUrl::Ready(versioned(forge.address(&commit.to_string(), path))),
            // No push would help a file that git ignores, or keeps through a filter.
            None if repo.filter_of(path)?.is_some() || (!self.is_tracked(path)? && repo.ignores(path)) => {
                NewUrl::None
            }
            None => NewUrl::Unpushed(versioned(forge.address("HEAD", path))),
        })
    }

    /// The bytes that `blob` stands for at `path`; `None` if neither the work tree nor git has them.
    pub fn bytes(&mut self, path: &str, blob: Oid) -> Result<Option<Vec<u8>>> {
        let repo = &self.workspace.repo;
        let (on_disk, has_filter) = (fs::read(repo.on_disk(path)).ok(), repo.filter_of(path)?.is_some());
        Ok(match on_disk {
            Some(bytes) if repo.blob_id(&bytes)? == blob || (has_filter && self.blob(path)? == blob) => {
                Some(bytes)
            }
            _ => repo.blob(blob).ok().filter(|_| !has_filter),
        })
    }

    /// A commit that the remote is known to have, and that holds these bytes at `path`.
    pub fn pushed_commit(&mut self, path: &str, blob: Oid) -> Result<Option<Oid>> {
        let pushed = self.pushed.take().map_or_else(|| self.pushed_commits(), Ok)?;
        for (commit, files) in self.pushed.insert(pushed) {
            if files.blob_in_repo(path)? == Some(blob) {
                return Ok(Some(*commit));
            }
        }
        Ok(None)
    }

    /// The longest-lived first: the default branch, then this branch, then what CI checked out.
    fn pushed_commits(&self) -> Result<Vec<(Oid, Committed<'w>)>> {
        let repo = &self.workspace.repo;
        let remote = repo.default_remote().unwrap_or_default();
        let branches = ["HEAD", "main", "master"]
            .map(str::to_owned)
            .into_iter()
            .chain(repo.upstream())
            .chain(repo.branch());
        let mut commits = Vec::new();
        for branch in branches {
            commits.extend(repo.reference(&format!("refs/remotes/{remote}/{branch}")).ok().flatten());
        }
        let head = repo.head()?;
        commits.extend(repo.references("refs/remotes/")?.into_iter().find(|&tip| Some(tip) == head));
        commits.dedup();
        Ok(commits.into_iter().map(|commit| (commit, self.workspace.files_at(Some(commit)))).collect())
    }
}

impl Project {
    /// Why DEV would refuse the file at `path`, which starts at the repository's root.
    pub fn why_no_upload(&self, path: &str) -> Option<&'static str> {
        let (file, mut start) = (self.work_dir.join(path), Vec::new());
        if File::open(&file).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
            && is_lfs_pointer(&start)
        {
            return Some("is only a pointer of Git LFS in this checkout");
        }
        let sides = imagesize::size(&file).ok().map(|size| [size.width, size.height]);
        why_no_upload(image_type(path), file.metadata().map_or(0, |found| found.len()), sides)
    }

    /// A warning if DEV is known not to show the image at `path`, which starts at the repository's root.
    pub fn image_format(&self, path: &str) -> Option<Problem> {
        const MOST_PIXELS: u64 = 200_000_000;
        let warning = |cause: &str, hint: &str| {
            Problem::warning("image-format", format!("DEV may not show {path}, {cause}"), hint)
        };
        if has_extension(path, &["svg"]) {
            return Some(warning("which is an SVG", "Export it as a PNG."));
        }
        let file = File::open(self.work_dir.join(has_extension(path, &["gif"]).then_some(path)?)).ok()?;
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let gif = options.read_info(BufReader::new(file)).ok()?;
        let area = u64::from(gif.width()) * u64::from(gif.height());
        let pixels = area * gif.into_iter().map_while(Result::ok).count() as u64;
        let cause = format!("whose frames have {} megapixels in all", pixels / 1_000_000);
        (pixels > MOST_PIXELS).then(|| warning(&cause, "Make it smaller or shorter, to get below 200."))
    }
}

fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.")
}
