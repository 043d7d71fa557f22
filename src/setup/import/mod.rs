//! Live articles into new files.

mod images;

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use self::images::{Backup, back_up};
use crate::{
    Error, Problem, Result,
    content::{ArticleId, Live},
    forem::Downloader,
    ledger::Reason,
    ops::{ApplyOptions, Session, State, apply, clean_content, file_text},
    plan::{Agreed, FileVersion, Note, Plan},
    source::{Handle, Selection, Selector},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct ImportOptions {
    /// Empty for every article that has no file.
    pub articles: Vec<Selector>,
    /// Drafts and scheduled posts are secrets that a public repository would give away.
    pub drafts: bool,
    /// Save the articles' images too, and refer to them by path.
    pub images: bool,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Imported {
    pub imported: Vec<ImportedFile>,
    /// How many of the articles had a file already.
    pub already_managed: usize,
    /// How many drafts and scheduled posts were left out.
    pub drafts_skipped: usize,
    /// How many images were saved.
    pub images: usize,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ImportedFile {
    pub id: ArticleId,
    pub path: String,
    pub title: String,
}

pub(crate) fn import(session: &Session, options: &ImportOptions) -> Result<Imported> {
    let mut report = Imported::default();
    let propose = |state: &mut State| {
        state.complete()?;
        state.propose_plan(write_files(state, options, &mut report)?, Reason::Import)
    };
    apply(session, ApplyOptions::default(), propose, |_, _| Ok(()))?;
    Ok(report)
}

/// Returns a plan that records the base of each new file.
fn write_files(state: &State, options: &ImportOptions, report: &mut Imported) -> Result<Plan> {
    let session = state.session;
    let (project, now) = (&session.workspace.project, session.now());
    let mut plan = state.empty_plan();

    let managed = state.managed_ids();
    let downloader = options.images.then(Downloader::new).transpose()?;
    let mut renderer = state.renderer();
    let namer = project.namer()?;
    report.notes.extend(state.skipped_note(&Selection::default()));
    let mut chosen = Vec::new();
    for live in wanted(state, options, now)? {
        if managed.contains(&live.id()) {
            report.already_managed += 1;
        } else if !options.drafts && !live.meta.is_public(now) {
            report.drafts_skipped += 1;
        } else if let Some(Problem { message, hint, .. }) = session.leaked_key(live) {
            return Err(Error::new(message).hint(hint));
        } else {
            chosen.push(live);
        }
    }
    for live in chosen {
        let date = live.meta.published_at.unwrap_or(now);
        let (path, content) = (namer.free_path(&live.meta.title, date)?, clean_content(live, now));
        let Backup { content, images, notes } = match &downloader {
            Some(downloader) => back_up(&session.workspace, downloader, &path, &content)?,
            None => Backup { content, ..Backup::default() },
        };
        report.images += images.len();
        report.notes.extend(notes);
        let text = file_text(project, Some(live.id()), state.author(), &content, date)?;
        project.create(&path, text.as_bytes())?;
        if let Some(file) = renderer.render_text(&path, &text, live, &images)? {
            plan.agreements.push(Agreed { file: FileVersion::new(&file), target: state.target(live) });
        }
        report.imported.push(ImportedFile { id: live.id(), path, title: live.meta.title.clone() });
    }
    Ok(plan)
}

fn wanted<'a>(state: &'a State, options: &ImportOptions, now: Timestamp) -> Result<Vec<&'a Live>> {
    let listing = state.listing();
    if options.articles.is_empty() {
        return Ok(listing.iter().collect());
    }
    let mut by_handle = HashMap::new();
    for live in listing.iter() {
        for handle in Handle::of_live(&live.meta) {
            by_handle.entry(handle).or_insert(live);
        }
    }
    let find = |selector: &Selector| match by_handle.get(&selector.handle()).copied() {
        None => {
            Err(Error::new(format!("{selector} is not among the articles of {}", listing.account().username))
                .hint("Give the id or the address of one of your articles."))
        }
        Some(live) if !options.drafts && !live.meta.is_public(now) => {
            Err(Error::new(format!("article {} is not public yet", live.id()))
                .hint("Add --drafts to put it into git."))
        }
        Some(live) => Ok(live),
    };
    let mut articles: Vec<_> = options.articles.iter().map(find).collect::<Result<_>>()?;
    articles.sort_by_key(|live| live.id());
    articles.dedup_by_key(|live| live.id());
    Ok(articles)
}
