//! Setting a project up. Running it again changes nothing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    adopt::{self, Adoption},
    config::save_url,
    detect::{self, Guess, SiteProposal},
};
use crate::{
    Error, Result,
    forem::{Listing, Reader},
    git::Repo,
    ledger::Reason,
    ops::{ApplyOptions, PlanOptions, Session, State, apply},
    plan::Plan,
    source::{BaseUrl, Config, Generator, Project, Workspace},
};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Initialized {
    pub started_repository: bool,
    /// The files and folders that were made or added to.
    pub created: Vec<String>,
    /// The articles that were there before the config.
    pub adoption: Option<Adoption>,
    /// The site whose pages are to be cross-posted.
    pub site: Option<SiteProposal>,
    /// What is left for the user to do.
    pub notes: Vec<String>,
}

pub(crate) fn init(dir: &Path, site_url: Option<&BaseUrl>) -> Result<(Workspace, Initialized)> {
    let mut report = Initialized::default();
    let repo = match Repo::discover(dir) {
        Err(error) if error.is_not_a_repository() => {
            report.started_repository = true;
            Repo::init(dir)?
        }
        found => found?,
    };
    let mut project = Project::discover(dir, repo.work_dir())?;
    if !project.exists(Config::FILE) {
        project = Project::open(&root_for(dir, &project)?, repo.work_dir())?;
        let config = report.propose(&project, site_url)?;
        project.create(Config::FILE, config.as_bytes())?;
        project = Project::open(&project.root, repo.work_dir())?;
        report.created.push(Config::FILE.to_owned());
    }
    if let Some(url) = site_url
        && save_url(&project, url)?
    {
        report.created.push(Config::FILE.to_owned());
        project = Project::open(&project.root, repo.work_dir())?;
    }
    let folder = project.config.article_folder();
    if !project.exists(folder) {
        fs::create_dir_all(project.contained(folder)?)
            .map_err(|cause| Error::io("create", Path::new(folder), &cause))?;
        report.created.push(folder.to_owned());
    }
    if project.add_lines(Project::GITIGNORE, &Project::IGNORED)? {
        report.created.push(Project::GITIGNORE.to_owned());
    }
    Ok((Workspace::new(repo, project), report))
}

impl Initialized {
    /// Corrects a site's guessed templates by its pages' links and, given a `reader`, by the live articles.
    pub(crate) fn correct_guesses(
        &mut self,
        workspace: &mut Workspace,
        reader: Option<&Reader>,
    ) -> Result<()> {
        let guesses = Guess::remaining(&workspace.project)?;
        let mut live = Vec::new();
        if let Some(reader) = reader.filter(|_| !guesses.is_empty()) {
            let mut listing = Listing::open(reader)?;
            listing.complete(reader)?;
            live.extend(listing.iter().filter_map(|article| article.meta.canonical_url.clone()));
        }
        for guess in guesses {
            let Some(note) = guess.correct(&workspace.project, &live)? else { continue };
            workspace.project = Project::open(&workspace.project.root, workspace.repo.work_dir())?;
            if let Some(site) = &mut self.site {
                site.corrected(&guess, &workspace.project);
            }
            self.notes.push(note);
            if !self.created.iter().any(|name| name == Config::FILE) {
                self.created.push(Config::FILE.to_owned());
            }
        }
        Ok(())
    }

    /// The text of a first config. Articles that are written for DEV come before a site that lies beside them.
    fn propose(&mut self, project: &Project, site_url: Option<&BaseUrl>) -> Result<String> {
        let (config, adoption) = adopt::propose(project)?;
        let has_articles = project.exists(project.config.article_folder())
            || adoption.as_ref().is_some_and(|found| found.tool.is_some());
        let is_meant = |site: &SiteProposal| {
            // These have their own pages where articles are looked for.
            let is_own = matches!(site.generator, Generator::Zenn | Generator::Docusaurus);
            site_url.is_some()
                || !has_articles
                || ((site.cross_posted > 0 || is_own) && !adopt::is_marked(&project.root))
        };
        self.site = detect::propose(project, site_url)?.filter(is_meant);
        self.adoption = adoption.filter(|_| self.site.is_none());
        Ok(self.site.as_ref().map_or(config, |site| site.config.clone()))
    }
}

/// Another tool's root; else the folder that has `articles`; else `dir`.
fn root_for(dir: &Path, found: &Project) -> Result<PathBuf> {
    let dir = dir.canonicalize().map_err(|cause| Error::io("open", dir, &cause))?;
    let mut folders = dir.ancestors().take_while(|folder| folder.starts_with(&found.work_dir));
    let with_articles = found.exists(found.config.article_folder()).then_some(found.root.as_path());
    Ok(folders.find(|folder| adopt::is_marked(folder)).or(with_articles).unwrap_or(&dir).to_owned())
}

/// Records a base, which is also a backup, for each file that agrees with its live article.
/// Returns the plan for the rest.
pub(crate) fn record_bases(session: &Session) -> Result<Plan> {
    let mut rest = None;
    let propose = |state: &mut State| {
        let plan = rest.insert(state.plan(&PlanOptions::default())?);
        state.propose_plan(Plan { agreements: plan.agreements.clone(), ..state.empty_plan() }, Reason::Init)
    };
    apply(session, ApplyOptions::default(), propose, |_, _| Ok(()))?;
    Ok(rest.expect("every apply proposes"))
}
