//! The writer's side: the repository, its config, its article files, and what is rendered from them.

mod anchors;
mod config;
pub(crate) mod conflict;
mod credentials;
mod file;
mod files;
mod forge;
mod front_matter;
mod ids;
mod images;
mod naming;
mod paths;
mod project;
mod pulled;
mod render;
mod rewrite;
mod selector;
mod settings;
mod shared_settings;
mod site;
mod spelling;

use std::{collections::HashMap, path::Path};

use self::forge::Forge;
pub(crate) use self::{
    anchors::{Anchors, is_always_there},
    config::Config,
    files::Loaded,
    front_matter::ID_KEYS,
    ids::Ids,
    images::{Images, NewUrl, version_of},
    naming::slug,
    paths::{encode_path, image_type, is_image_file, is_markdown, without_dots},
    project::{slash_path, write_atomically},
    render::{
        Call, FencedBlock, Held, Mend, Mended, PublicUrl, Resolution, Unrendered, dollars, percent_pairs,
        suggest, wikilinks,
    },
    selector::{Handle, Selection},
    shared_settings::SharedSetting,
    site::{BaseUrl, Generator, Page, Site, below, folder},
};
pub use self::{
    config::CheckConfig, credentials::Credentials, file::Source, files::MAX_FILE_BYTES,
    front_matter::Document, project::Project, render::Rendered, selector::Selector,
};
use crate::{
    Error, Result,
    git::{Oid, Repo},
};

pub struct Workspace {
    pub repo: Repo,
    pub project: Project,
}

impl Workspace {
    pub fn new(repo: Repo, project: Project) -> Self {
        Self { project: Project { forge: Forge::of_repo(&repo), ..project }, repo }
    }

    /// Opens the project that `dir` lies in.
    pub fn discover(dir: &Path) -> Result<Self> {
        let repo = Repo::discover(dir).map_err(|error| match error.is_not_a_repository() {
            true => Error::new("this folder is not in a git repository, where byline keeps its snapshots")
                .hint("Run `byline init` to start one."),
            false => error.into(),
        })?;
        let project = Project::discover(dir, repo.work_dir())?;
        Ok(Self::new(repo, project))
    }

    /// The texts that the file at `path` has had in HEAD's history, newest first.
    pub fn versions(&self, path: &str) -> Result<impl Iterator<Item = String>> {
        Ok(self.repo.texts(&self.git_path(path), None)?)
    }

    /// Where git keeps the text of the file at `path`, from the repository's root.
    pub fn git_path(&self, path: &str) -> String {
        self.repo.follow_link(&self.project.repo_path(path))
    }

    /// Whether a commit in HEAD's history has a file at `path`.
    pub fn has_had(&self, path: &str) -> Result<bool> {
        Ok(!self.repo.versions(&self.project.repo_path(path), None)?.is_empty())
    }

    /// The project's files as `commit` has them.
    pub fn files_at(&self, commit: Option<Oid>) -> Committed<'_> {
        Committed { workspace: self, commit, folders: HashMap::new() }
    }

    /// Fetches `commit` first, if this clone lacks it.
    pub fn fetch_files_at(&self, commit: Oid) -> Result<Committed<'_>> {
        if let Some(remote) = self.repo.default_remote().filter(|_| !self.repo.has_commit(commit)) {
            self.repo.fetch_commit(&remote, commit)?;
        }
        Ok(self.files_at(Some(commit)))
    }

    pub fn files_at_head(&self) -> Result<Committed<'_>> {
        Ok(self.files_at(self.repo.head()?))
    }
}

/// Looks up files in one commit, reading each folder once.
pub struct Committed<'w> {
    workspace: &'w Workspace,
    commit: Option<Oid>,
    folders: HashMap<String, HashMap<String, Oid>>,
}

impl Committed<'_> {
    pub fn blob(&mut self, path: &str) -> Result<Option<Oid>> {
        self.blob_in_repo(&self.workspace.project.repo_path(path))
    }

    /// `path` starts at the repository's root, not the project's.
    pub fn blob_in_repo(&mut self, path: &str) -> Result<Option<Oid>> {
        let repo = &self.workspace.repo;
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.folders.contains_key(folder) {
            let tree = self.commit.map(|commit| repo.entry_at(commit, folder)).transpose()?.flatten();
            // A symbolic link where the folder is expected has no entries.
            let entries = tree.and_then(|tree| repo.entries(tree).ok()).unwrap_or_default();
            self.folders
                .insert(folder.to_owned(), entries.into_iter().map(|entry| (entry.name, entry.id)).collect());
        }
        Ok(self.folders[folder].get(name).copied())
    }

    /// Whether the commit has `file` as it is now, and each of its images.
    pub fn has_unchanged(&mut self, file: &Rendered) -> Result<bool> {
        for (path, image) in &file.images {
            if self.blob_in_repo(path)?.is_none_or(|blob| blob.to_string() != image.blob) {
                return Ok(false);
            }
        }
        Ok(self.text(file.path())?.as_deref() == Some(file.text()))
    }

    /// With LF line ends.
    pub fn text(&mut self, path: &str) -> Result<Option<String>> {
        let path = self.workspace.git_path(path);
        Ok(self.blob_in_repo(&path)?.and_then(|blob| self.workspace.repo.text(blob, &path)))
    }
}
