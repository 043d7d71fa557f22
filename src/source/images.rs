//! Public addresses for the images in the repository.
//!
//! An address ends in `?v=` and the start of the image's blob id, so new bytes get past DEV's cache. On a
//! forge it also names a commit, so that moving or replacing the file never changes a live article.

use std::{collections::HashMap, fs::File, io::BufReader};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    Committed, Workspace,
    forge::{self, Forge},
    paths::{encode_path, has_extension, is_image_file},
    project::Project,
};
use crate::{
    Problem, Result,
    git::{GitIndex, Oid},
};

pub struct Images<'w> {
    workspace: &'w Workspace,
    /// Opened on first use: most runs of most projects need neither.
    ids: Option<GitIndex<'w>>,
    pushed: Option<Vec<(Oid, Committed<'w>)>>,
    blobs: HashMap<String, Oid>,
}

/// A new address, and why it would not work yet.
pub struct NewUrl {
    pub address: Option<String>,
    pub problem: Option<Problem>,
}

impl Workspace {
    pub fn images(&self) -> Images<'_> {
        Images { workspace: self, ids: None, pushed: None, blobs: HashMap::new() }
    }

    /// The image that `address` names on a branch of this repository's own forge. It need not exist.
    pub fn own_image(&self, address: &str) -> Option<String> {
        let url = Url::parse(address).ok().filter(|url| is_image_file(url.path()))?;
        let paths = Forge::of_repo(&self.repo)?.paths_on_branch(&url);
        let skipped = if url.path().contains("/refs/heads/") { 2 } else { 0 };
        paths.iter().find(|path| self.project.work_dir.join(path).is_file()).or(paths.get(skipped)).cloned()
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
        let ids = self.ids.take().map_or_else(|| self.workspace.repo.index(), Ok)?;
        let blob = self.ids.insert(ids).work_tree_id(path)?;
        self.blobs.insert(path.to_owned(), blob);
        Ok(blob)
    }

    pub fn new_url(&mut self, path: &str, blob: Oid) -> Result<NewUrl> {
        let Workspace { repo, project } = self.workspace;
        let versioned = |address: String| Some(format!("{address}?v={}", version_of(blob)));
        let problem = |cause: &str, hint: &str| {
            Some(Problem::error("image-address", format!("the image {path} {cause}"), hint))
        };
        if let Some(base) = &project.config.image_base {
            let address = |path| format!("{}/{}", base.as_str().trim_end_matches('/'), encode_path(path));
            return Ok(match path.strip_prefix(&project.prefix) {
                Some(path) => NewUrl { address: versioned(address(path)), problem: None },
                None => NewUrl {
                    address: None,
                    problem: problem(
                        "lies outside the folder that `image_base` serves",
                        "Move it into the project.",
                    ),
                },
            });
        }
        let Some(forge) = Forge::of_repo(repo) else {
            let hint = "Push to a public repository on GitHub, GitLab or Codeberg, or set `image_base` in byline.toml.";
            return Ok(NewUrl { address: None, problem: problem("has no public address", hint) });
        };
        let (commit, problem) = match self.pushed_commit(path, blob)? {
            Some(commit) if is_lfs_pointer(&repo.blob(blob)?) => (
                commit.to_string(),
                problem(
                    "is in Git LFS, which its address would not serve",
                    "Store it in git itself, or set `image_base`.",
                ),
            ),
            Some(commit) => (commit.to_string(), None),
            None => (
                "HEAD".to_owned(),
                problem("is not pushed yet, so DEV could not load it", "Commit it and run `git push`."),
            ),
        };
        Ok(NewUrl { address: versioned(forge.address(&commit, path)), problem })
    }

    /// A commit that the remote is known to have, and that holds these bytes at `path`.
    fn pushed_commit(&mut self, path: &str, blob: Oid) -> Result<Option<Oid>> {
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
