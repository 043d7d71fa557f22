//! Live articles into new files.

mod images;

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use self::images::{Backup, back_up, is_on_web};
use crate::{
    Error, Problem, Result,
    content::{ArticleId, Live},
    forem::Web,
    ledger::Reason,
    ops::{ApplyOptions, Session, State, apply, file_text},
    plan::{Agreed, FileVersion, Note, Plan},
    source::{Handle, Selection, Selector},
};
use crate::{
    content::{Key, Part},
    ledger::Folder,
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
    let web = options.images.then(|| Web::beside(&session.host)).transpose()?;
    let mut renderer = state.renderer();
    let namer = project.namer()?;
    report.notes.extend(state.skipped_note(&Selection::default()));
    let mut chosen = Vec::new();
    for live in wanted(state, options, now)? {
        if managed.contains(&live.id()) {
            report.already_managed += 1;
            // A file that was written by hand keeps its addresses, unless it is named.
            if let Some(web) =
                web.as_ref().filter(|_| !options.articles.is_empty() || was_imported(state, live.id()))
            {
                plan.agreements.extend(save_images_of(state, web, live, report)?);
            }
        } else if !options.drafts && !live.meta.is_public(now) {
            report.drafts_skipped += 1;
        } else if live.meta.title.is_empty() {
            let message = format!("article {} is left out until you give it a title on DEV", live.id());
            report.notes.push(Note { path: None, message });
        } else if let Some(Problem { message, hint, .. }) = session.leaked_key(live) {
            return Err(Error::new(message).hint(hint));
        } else {
            chosen.push(live);
        }
    }
    for live in chosen {
        let date = live.meta.published_at.unwrap_or(now);
        let path = namer.free_path(&live.meta.title, date)?;
        let content = state.imported_content(live, &path, date)?;
        let Backup { content, images, notes } = match &web {
            Some(web) => back_up(&session.workspace, web, &path, &content)?,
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

fn was_imported(state: &State, id: ArticleId) -> bool {
    let ledger = state.ledger();
    ledger
        .names(Folder::Article(id))
        .any(|name| ledger.record(name).is_ok_and(|record| record.origin.reason == Reason::Import))
}

/// Saves the images of an article that has a file already, and puts their paths into that.
fn save_images_of(state: &State, web: &Web, live: &Live, report: &mut Imported) -> Result<Option<Agreed>> {
    let workspace = &state.session.workspace;
    let Some(file) = state.path_of(live.id()).and_then(|path| Some(state.tracked_at(path)?.file)) else {
        return Ok(None);
    };
    let (source, path) = (&file.source, file.path());
    if source.typed.references(|found| is_on_web(&workspace.project, found)).is_empty() {
        return Ok(None);
    }
    // Only a snapshot of the two agreeing can say which address each saved image has.
    if !state.differences(&file.content, live).is_empty() {
        report.notes.push(Note::new(
            path,
            "its images were not saved, since it differs from DEV; apply or pull first",
        ));
        return Ok(None);
    }
    let Backup { content, mut images, notes } = back_up(workspace, web, path, &source.typed)?;
    report.images += images.len();
    report.notes.extend(notes);
    if images.is_empty() {
        return Ok(None);
    }
    let cover = Part::Field(Key::CoverImage);
    let has_new_cover = content.get(Key::CoverImage) != source.typed.get(Key::CoverImage);
    let patch = content.pick(&Vec::from_iter([Part::Body].into_iter().chain(has_new_cover.then_some(cover))));
    let document = source.edit(source.document.clone(), &patch).map_err(|problem| problem.in_file(path))?;
    workspace.project.rewrite(path, source.text(), document.text())?;
    images.extend(file.images.clone());
    let file = state.renderer().render_text(path, document.text(), live, &images)?;
    Ok(file.map(|file| Agreed { file: FileVersion::new(&file), target: state.target(live) }))
}

fn wanted<'a>(state: &'a State, options: &ImportOptions, now: Timestamp) -> Result<Vec<&'a Live>> {
    let listing = state.listing();
    if options.articles.is_empty() {
        return Ok(listing.iter().filter(|live| !live.is_doctors_draft()).collect());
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
