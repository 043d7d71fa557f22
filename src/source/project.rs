//! The folder that holds the config, the articles and the ledger.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

use super::{config::Config, files::read_bytes, forge::Forge, ids::Ids, paths::has_extension, site::Pages};
use crate::{Error, Result, text::decode};

#[derive(Clone, Debug)]
pub struct Project {
    /// Canonical.
    pub root: PathBuf,
    /// The root of the repository's work tree, which `root` lies in. Nothing outside it is read or written.
    pub work_dir: PathBuf,
    /// `root` relative to `work_dir`: empty, or ending in `/`.
    pub prefix: String,
    pub config: Config,
    pub ids: Ids,
    /// The text of the config's footer.
    pub footer: Option<String>,
    /// The text of the config's template.
    pub template: Option<String>,
    /// The host that serves the repository's files, once the repository is known.
    pub(crate) forge: Option<Forge>,
    pub(crate) pages: Pages,
    /// The paths that the config's patterns match. Only a short name asks.
    pub(crate) article_paths: OnceLock<Vec<String>>,
    /// Every file's path, by its name in lower case. Only a wikilink asks.
    pub(crate) files_by_name: OnceLock<HashMap<String, Vec<String>>>,
}

impl Project {
    /// The nearest folder from `dir` up with a config; else with an `articles` folder; else `work_dir`.
    pub fn discover(dir: &Path, work_dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().map_err(|cause| Error::io("open", dir, &cause))?;
        let candidates = || dir.ancestors().take_while(|dir| dir.starts_with(work_dir));
        let configured = candidates().find(|dir| dir.join(Config::FILE).is_file());
        let root = configured.or_else(|| candidates().filter(|dir| dir.join("articles").is_dir()).last());
        Self::open(root.unwrap_or(work_dir), work_dir)
    }

    pub fn open(root: &Path, work_dir: &Path) -> Result<Self> {
        let prefix = slash_path(root.strip_prefix(work_dir).unwrap_or(root))
            .ok_or_else(|| Error::new(format!("the name of {} is not valid Unicode", root.display())))?;
        let prefix = if prefix.is_empty() { prefix } else { prefix + "/" };
        let mut project = Self {
            root: root.into(),
            work_dir: work_dir.into(),
            prefix,
            config: Config::default(),
            ids: Ids::default(),
            footer: None,
            template: None,
            forge: None,
            pages: Pages::default(),
            article_paths: OnceLock::new(),
            files_by_name: OnceLock::new(),
        };
        if let Some(text) = project.read_settings(Config::FILE)? {
            project.config = Config::parse(&text)?;
        }
        if let Some(name) = &project.config.ids {
            project.ids = Ids::read(&project, name)?;
        }
        project.footer =
            project.config.footer.as_ref().map(|path| project.read_named("footer", path)).transpose()?;
        project.template =
            project.config.template.as_ref().map(|path| project.read_named("template", path)).transpose()?;
        Ok(project)
    }

    /// The text of the file that the config's `key` names.
    fn read_named(&self, key: &str, path: &str) -> Result<String> {
        // A pull request can edit the config, and must not get `.env` published that way.
        if !has_extension(&self.contained(path)?.to_string_lossy(), &["md", "mdx", "markdown", "txt"]) {
            return Err(Error::new(format!("{}: the {key} {path} is not a markdown file", Config::FILE))
                .hint("Name a file that ends in .md, and is no link to another kind."));
        }
        self.read_settings(path)?.ok_or_else(|| {
            Error::new(format!("{}: the {key} {path} does not exist", Config::FILE))
                .hint("Correct the path, which starts from that file's folder.")
        })
    }

    /// `path` relative to the repository's root.
    pub fn repo_path(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// A settings file's text, with LF line ends; `None` if there is no such file.
    pub fn read_settings(&self, path: &str) -> Result<Option<String>> {
        let file = self.root.join(path);
        if !file.is_file() {
            return Ok(None);
        }
        let bytes = read_bytes(&file).map_err(|cause| Error::io("read", Path::new(path), &cause))?;
        let text = decode(&bytes)
            .ok_or_else(|| Error::new(format!("{path} is not text")).hint("Save it as UTF-8."))?;
        Ok(Some(text.into_owned()))
    }

    /// Writes a file that must not exist yet.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let file = self.contained(path)?;
        let create = || {
            fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
            fs::File::create_new(&file)?.write_all(bytes)
        };
        create().map_err(|cause| Error::io("create", Path::new(path), &cause))
    }

    /// Appends those of `lines` that the file lacks. Returns whether there were any.
    pub fn add_lines(&self, path: &str, lines: &[&str]) -> Result<bool> {
        let text = self.read_settings(path)?.unwrap_or_default();
        let lacking = lines
            .iter()
            .filter(|&&wanted| !text.lines().any(|line| line.trim().trim_start_matches('/') == wanted));
        let lacking: String = lacking.map(|line| format!("{line}\n")).collect();
        if lacking.is_empty() {
            return Ok(false);
        }
        let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let file = fs::OpenOptions::new().create(true).append(true).open(self.contained(path)?);
        let appended = file.and_then(|mut file| write!(file, "{newline}{lacking}"));
        appended.map(|()| true).map_err(|cause| Error::io("write", Path::new(path), &cause))
    }

    /// Where `path` really is, once it is known not to lead out of the repository.
    pub fn contained(&self, path: &str) -> Result<PathBuf> {
        let file = self.root.join(path);
        let real = file.ancestors().find_map(|known| {
            let rest = file.strip_prefix(known).ok().filter(|rest| slash_path(rest).is_some())?;
            known
                .canonicalize()
                .ok()
                .map(|real| real.components().chain(rest.components()).collect::<PathBuf>())
        });
        let is_inside = |real: &PathBuf| {
            real.strip_prefix(&self.work_dir)
                .is_ok_and(|inside| !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")))
        };
        real.filter(is_inside).ok_or_else(|| {
            Error::new(format!("{path} leads out of the repository"))
                .hint("Move the file itself into the repository.")
        })
    }
}

/// Replaces the file at `path` in one step, so that a crash leaves the old text or the new.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// A relative path with `/` between its names; `None` if it has `..` or a name that is not Unicode.
pub(crate) fn slash_path(path: &Path) -> Option<String> {
    let names =
        path.components().map(|part| if let Component::Normal(name) = part { name.to_str() } else { None });
    Some(names.collect::<Option<Vec<_>>>()?.join("/"))
}
