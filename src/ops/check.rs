//! `check`: the files' problems, found without a key, a server or a repository.

use std::{collections::HashSet, path::Path, sync::Arc};

use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Error, Problem, Result, Status,
    check::{self, Duplicates, Findings, Occasion, Subject},
    content::{Key, is_local, references, split_path},
    git::Repo,
    source::{Config, Document, Handle, Project, Rendered, Selection, Selector, Source, is_markdown},
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckReport {
    /// How many article files were checked.
    pub files: usize,
    /// In order of path and line.
    pub problems: Vec<Problem>,
}

impl CheckReport {
    pub fn status(&self) -> Status {
        self.problems.iter().map(Problem::status).max().unwrap_or(Status::Done)
    }
}

/// Checks the selected articles, or all. A selected file that is no article is passed over, since a
/// pre-commit hook names whatever was changed.
pub(crate) fn check(project: &Project, selectors: &[Selector]) -> Result<CheckReport> {
    // Every file is read, since one that is not selected may have the same id as one that is.
    let loaded = project.load()?;
    ensure_matched(project, &loaded.articles, selectors)?;
    let only = Selection::new(selectors);
    let articles: Vec<_> = loaded.articles.par_iter().map(|source| project.render_offline(source)).collect();
    let (config, duplicates) = (&project.config.check, Duplicates::among(&articles));

    let mut problems = loaded.problems.clone();
    problems.retain(|problem| only.selects(Handle::of_file(&problem.path)));
    let is_selected =
        |file: &&Rendered| only.selects(Handle::of_file(file.path()).chain(file.source.id.map(Handle::Id)));
    let found: Vec<_> =
        articles.par_iter().filter(is_selected).map(|file| problems_of(project, file, &duplicates)).collect();
    let files = problems.chunk_by(|a, b| a.path == b.path).count() + found.len();
    problems.extend(found.into_iter().flatten());
    // Among several names, one outside the articles' folders is likelier to come from a hook.
    let is_meant = |selector: &&Selector| {
        selectors.len() == 1
            || matches!(selector, Selector::Path(path) if loaded.skipped.binary_search(path).is_ok())
    };
    problems.extend(
        selectors.iter().filter(is_meant).filter_map(|selector| lacks_front_matter(project, selector)),
    );
    let in_config = config.allow.iter().filter_map(|name| check::unknown_rule(name));
    problems.extend(in_config.map(|problem| problem.in_file(Config::FILE)));
    problems.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(CheckReport { files, problems })
}

/// `file` is rendered offline.
pub(super) fn problems_of<'a>(
    project: &Project,
    file: &'a Rendered,
    duplicates: &Duplicates<'a>,
) -> Vec<Problem> {
    let (config, now) = (&project.config.check, Timestamp::now());
    let mut findings = check::file(&Subject { file, config, occasion: Occasion::Offline, now });
    duplicates.check(file, &mut findings);
    check_images(project, file, &mut findings);
    find_dead_links(project, file, &mut findings);
    findings.into_problems()
}

/// The project that `dir` lies in, whether or not it is in a git repository.
pub(crate) fn find_project(dir: &Path) -> Result<Project> {
    match Repo::discover(dir) {
        Ok(repo) => Project::discover(dir, repo.work_dir()),
        Err(error) if error.is_not_a_repository() => {
            let dir = dir.canonicalize().map_err(|cause| Error::io("open", dir, &cause))?;
            let configured = dir.ancestors().find(|dir| dir.join(Config::FILE).is_file());
            let above_articles = || dir.ancestors().find(|dir| dir.ends_with("articles"))?.parent();
            let root = configured.or(dir.join("articles").is_dir().then_some(&dir)).or_else(above_articles);
            Project::discover(&dir, root.unwrap_or(&dir))
        }
        Err(error) => Err(error.into()),
    }
}

/// A warning for a markdown file that is named.
pub(super) fn lacks_front_matter(project: &Project, selector: &Selector) -> Option<Problem> {
    let Selector::Path(path) = selector else { return None };
    let hint = "Start it with a line `---`, a line `title: …` and another line `---`.";
    let problem = Problem::warning("front-matter", "the file has no front matter, so it is no article", hint);
    matches!(Document::parse(&project.read(is_markdown(path).then_some(path)?).ok()?), Ok(None))
        .then(|| problem.in_file(path))
}

fn check_images(project: &Project, file: &Rendered, findings: &mut Findings) {
    let problem = |address: &str| {
        let found = is_local(address).then(|| project.image_file(file.path(), address))?;
        found.map_or_else(Some, |path| project.image_format(&path))
    };
    if let Some(problem) = file.content.text(Key::CoverImage).and_then(problem) {
        findings.in_field(Key::CoverImage, problem);
    }
    // Finding references may take a parse, which an image that is in its place does not need.
    for image in references(&file.content.body, |found| found.is_image && problem(found.address).is_some()) {
        problem(image.address).into_iter().for_each(|problem| findings.in_body(image.span.clone(), problem));
    }
}

/// A warning, since the link is sent as it is and DEV accepts it.
fn find_dead_links(project: &Project, file: &Rendered, findings: &mut Findings) {
    let body = &file.content.body;
    let is_dead = |address: &str| {
        let exists = |path: String| project.work_dir.join(path).exists();
        // Any other path that starts with a slash may be one of DEV's own.
        is_local(address)
            && (!address.starts_with('/') || is_markdown(&split_path(address).0))
            && !check::is_placeholder(address)
            && !project.target_of(file.path(), address).is_some_and(exists)
    };
    for link in references(body, |found| !found.is_image && is_dead(found.address)) {
        let message = format!("the link `{}` leads to no file, so it would be dead on DEV", link.address);
        let hint = "Correct the path, which starts from the article's folder.";
        findings.in_body(link.span, Problem::warning("link", message, hint));
    }
}

fn ensure_matched(project: &Project, files: &[Arc<Source>], selectors: &[Selector]) -> Result<()> {
    let ids: HashSet<_> = files.iter().filter_map(|file| file.id).collect();
    let is_matched = |selector: &Selector| match selector {
        Selector::Path(path) => project.exists(path),
        Selector::Id(id) => ids.contains(id),
        Selector::Slug(_) => false,
    };
    let Some(selector) = selectors.iter().find(|selector| !is_matched(selector)) else { return Ok(()) };
    Err(project
        .unmatched(selector)
        .hint("`check` works offline, so name a path, or an `id` that stands in a file."))
}
