//! Finding and reading the article files.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::WalkBuilder;

use super::{
    config::Config,
    file::Source,
    paths::without_dots,
    project::{Project, slash_path},
};
use crate::{Error, Problem, Result, ledger, text::decode};

/// Room for the largest body that DEV takes, even in UTF-16.
pub const MAX_FILE_BYTES: u64 = 2 * 1024 * 1024;

/// Every file that the config's patterns match, each list in order of path.
#[derive(Debug, Default)]
pub struct Loaded {
    pub articles: Vec<Arc<Source>>,
    /// Why the others could not be read.
    pub problems: Vec<Problem>,
    /// Files without front matter, and those that opt out.
    pub skipped: Vec<String>,
}

impl Project {
    pub fn load(&self) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for path in self.find_articles()? {
            self.load_one(path, &mut loaded);
        }
        Ok(loaded)
    }

    /// The files that the config's patterns match, but for its template.
    pub fn find_articles(&self) -> Result<Vec<String>> {
        let mut paths = self.find(&self.config.articles, &self.config.exclude)?;
        let template = self.config.template.as_deref().and_then(without_dots);
        paths.retain(|path| Some(path) != template.as_ref());
        Ok(paths)
    }

    /// Reads the files at `paths` again, and keeps the others as they are.
    pub fn reload(&self, loaded: &mut Loaded, paths: &BTreeSet<String>) {
        loaded.articles.retain(|file| !paths.contains(&file.path));
        loaded.problems.retain(|problem| !paths.contains(&problem.path));
        loaded.skipped.retain(|path| !paths.contains(path));
        paths.iter().for_each(|path| self.load_one(path.clone(), loaded));
        loaded.articles.sort_by(|a, b| a.path.cmp(&b.path));
        loaded.problems.sort_by(|a, b| a.path.cmp(&b.path));
        loaded.skipped.sort();
    }

    fn load_one(&self, path: String, loaded: &mut Loaded) {
        match self.read(&path).map_err(|problem| vec![problem]).and_then(|text| self.parse(&path, &text)) {
            Ok(Some(file)) => loaded.articles.push(file.into()),
            Ok(None) => loaded.skipped.push(path),
            Err(_) if self.config.site.as_ref().is_some_and(|site| site.leaves_out(self, &path)) => {
                loaded.skipped.push(path)
            }
            Err(problems) => loaded.problems.extend(problems),
        }
    }

    /// Reads `text` as the article at `path`; `Ok(None)` if it is not one.
    pub fn parse(&self, path: &str, text: &str) -> Result<Option<Source>, Vec<Problem>> {
        let source = match &self.config.site {
            Some(site) => site.parse(self, path, text)?,
            None => Source::parse(path, text)?,
        };
        let Some(mut source) = source else { return Ok(None) };
        if source.id.is_none() {
            source.id = self.ids.of(self, path).map_err(|problem| vec![problem])?;
        }
        Ok(Some(source))
    }

    /// A file's text, with LF line ends.
    pub fn read(&self, path: &str) -> Result<String, Problem> {
        let problem = |message: String, hint: &str| Problem::error("file", message, hint).in_file(path);
        let mut file = self.root.join(path);
        // The search does not follow links to folders, so only the file itself can be one.
        if file.is_symlink() {
            let hint = "Move the file itself into the repository, or exclude the link in byline.toml.";
            let outside = |_| problem("the symbolic link leads out of the repository".to_owned(), hint);
            file = self.contained(path).map_err(outside)?;
        }
        let bytes = read_bytes(&file).map_err(|cause| {
            let remedy = if cause.kind() == io::ErrorKind::FileTooLarge { "Shorten" } else { "Repair" };
            problem(
                format!("cannot read the file: {cause}"),
                &format!("{remedy} it, or exclude it in byline.toml."),
            )
        })?;
        let not_text = || {
            problem(
                "the file is not UTF-8 text".to_owned(),
                "Save it as UTF-8, or exclude it in byline.toml.",
            )
        };
        Ok(decode(&bytes).ok_or_else(not_text)?.into_owned())
    }

    /// The files that match `patterns`, sorted. Hidden files and those that git ignores are left out.
    pub fn find(&self, patterns: &[String], excluded: &[String]) -> Result<Vec<String>> {
        let (included, excluded) = (globs(patterns)?, globs(excluded)?);
        let mut paths = Vec::new();
        for entry in self.walk(patterns) {
            let entry = entry.map_err(|cause| Error::new(format!("cannot search for articles: {cause}")))?;
            let relative = entry.path().strip_prefix(&self.root).unwrap_or(entry.path());
            if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink())
                && included.is_match(relative)
            {
                let not_unicode = || {
                    Error::new(format!("the name of {} is not valid Unicode", relative.display()))
                        .hint("Rename it.")
                };
                paths.push(slash_path(relative).ok_or_else(not_unicode)?);
            }
        }
        paths.retain(|path| !is_excluded(&excluded, path));
        paths.sort();
        Ok(paths)
    }

    /// The folders that hold articles, or could.
    pub fn article_folders(&self) -> Vec<PathBuf> {
        let entries = self.walk(&self.config.articles).flatten();
        entries
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
            .map(|entry| entry.into_path())
            .collect()
    }

    /// Goes through the folders that `patterns` may reach into.
    fn walk(&self, patterns: &[String]) -> ignore::Walk {
        let folders: Vec<String> =
            patterns.iter().map(|pattern| fixed_folder(pattern).to_lowercase()).collect();
        let root = self.root.clone();
        let may_match = move |entry: &ignore::DirEntry| {
            if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
                return true;
            }
            let folder = entry.path().strip_prefix(&root).ok().and_then(slash_path).unwrap_or_default();
            let folder = folder.to_lowercase() + "/";
            folder.strip_suffix('/') != Some(ledger::DIR)
                && folders.iter().any(|fixed| fixed.starts_with(&folder) || folder.starts_with(fixed))
        };
        // Only the repository's own rules count, so that every clone finds the same articles.
        WalkBuilder::new(&self.root).ignore(false).git_global(false).filter_entry(may_match).build()
    }
}

impl Loaded {
    /// Whether the config's patterns matched `path`.
    pub fn has(&self, path: &str) -> bool {
        self.articles.binary_search_by_key(&path, |file| &file.path).is_ok()
            || self.problems.iter().any(|problem| problem.path == path)
            || self.skipped.iter().any(|skipped| skipped == path)
    }
}

impl Config {
    /// Where new article files go: the folder that the first pattern starts in.
    pub fn article_folder(&self) -> &str {
        self.articles.first().map_or("", |pattern| fixed_folder(pattern))
    }
}

/// The folders that a pattern starts with, before any wildcard: empty, or ending in `/`.
fn fixed_folder(pattern: &str) -> &str {
    let pattern = relative(pattern);
    let fixed = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
    &fixed[..fixed.rfind('/').map_or(0, |slash| slash + 1)]
}

fn relative(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_matches('/')
}

/// Excluding a folder excludes what is in it.
fn is_excluded(excluded: &GlobSet, path: &str) -> bool {
    !excluded.is_empty() && Path::new(path).ancestors().any(|path| excluded.is_match(path))
}

pub(crate) fn globs(patterns: &[String]) -> Result<GlobSet> {
    let invalid =
        |cause| Error::new(format!("{}: {cause}", Config::FILE)).hint("Write it like `articles/**/*.md`.");
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(relative(pattern)).literal_separator(true).case_insensitive(true).build();
        set.add(glob.map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.by_ref().take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
