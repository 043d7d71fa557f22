//! Gathers what it takes to tell which article each file is, and what a plan has to say about the rest.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use super::{State, refresh::Refresh};
use crate::{
    Problem, Result,
    content::{ArticleId, Live},
    git::Oid,
    ledger::{BaseRecord, Folder},
    plan::{Abandoned, Identity, Known, Note, identify, is_in_place, second_copies},
    source::{Document, Selection},
    text::shell_word,
};

impl State<'_> {
    /// Reads no more pages of the listing than the answer needs.
    pub fn pair(&mut self) -> Result<Vec<Identity>> {
        let files = &self.loaded.articles;
        let in_place = self.files_in_place();
        let ledger = &self.refresh.ledger;
        let forgotten =
            ledger.articles().filter(|id| !self.bases.contains_key(id) && ledger.is_forgotten(*id)).collect();
        let recorded_bodies = self.recorded_bodies(&in_place, &forgotten);
        let is_gone = |base: &&BaseRecord| !self.session.workspace.project.exists(&base.origin.path);
        let foreign_without_file = Vec::from_iter(self.foreign_bases.values().filter(is_gone));
        let pair = |Refresh { listing, damage, .. }: &Refresh| {
            let known = Known {
                bases: &self.bases,
                foreign: &self.foreign_bases,
                foreign_without_file: &foreign_without_file,
                in_place: &in_place,
                recorded_bodies: &recorded_bodies,
                forgotten: &forgotten,
                damage,
                template: self.session.workspace.project.template.as_deref(),
                unreadable: &self.loaded.problems,
            };
            identify(files, &known, listing)
        };

        if let Some(id) = self.focus {
            let identities = pair(&self.refresh).identities;
            if self.is_plainly_paired(id, &identities, &in_place) {
                return Ok(identities);
            }
            self.focus = None;
            self.rendered.clear();
        }
        let paths: HashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let recorded =
            self.bases.values().filter(|base| paths.contains(base.origin.path.as_str())).map(BaseRecord::id);
        self.refresh.find(files.iter().filter_map(|file| file.id).chain(recorded))?;
        let (identified, listed) = (pair(&self.refresh), self.refresh.listing.iter().count());
        if identified.needs_whole_listing {
            self.refresh.complete()?;
        }
        let has_grown = self.refresh.listing.iter().count() > listed;
        Ok(if has_grown { pair(&self.refresh) } else { identified }.identities)
    }

    /// Leaves out a file that two bases describe equally well.
    fn files_in_place(&self) -> HashMap<usize, ArticleId> {
        let (files, mut ids) = (&self.loaded.articles, HashMap::<usize, Vec<ArticleId>>::new());
        for base in self.bases.values() {
            let position = files.binary_search_by_key(&&base.origin.path, |file| &file.path).ok();
            if let Some(position) = position.filter(|&position| is_in_place(&files[position], base)) {
                ids.entry(position).or_default().push(base.id());
            }
        }
        ids.into_iter().filter(|(_, ids)| ids.len() == 1).map(|(position, ids)| (position, ids[0])).collect()
    }

    /// A text that is damaged is left out here, and blocks its article once that is compared.
    fn recorded_bodies(
        &self,
        in_place: &HashMap<usize, ArticleId>,
        forgotten: &HashSet<ArticleId>,
    ) -> HashMap<ArticleId, Vec<String>> {
        if in_place.len() == self.loaded.articles.len() {
            return HashMap::new();
        }
        let (ledger, settled) = (self.ledger(), HashSet::<_>::from_iter(in_place.values()));
        let body =
            |base: BaseRecord| Some(Document::parse(&ledger.file_at(&base).ok()?).ok()??.body().to_owned());
        let bodies = |base: &BaseRecord| {
            // The file at its path may be an old checkout's.
            let has_file = self.session.workspace.project.exists(&base.origin.path);
            let names = ledger.names(base.name.folder).filter(|name| has_file && **name != base.name);
            let earlier = names.filter_map(|name| ledger.agreement(name).ok()?);
            earlier.chain([base.clone()]).filter_map(body).collect()
        };
        // DEV has a body as it was rendered, so only a record shows how the file spelt it.
        let last_body = |&id: &ArticleId| {
            let last =
                ledger.names(Folder::Article(id)).rev().find_map(|name| ledger.agreement(name).ok()?)?;
            Some((id, vec![body(last)?]))
        };
        self.bases
            .iter()
            .filter(|(id, _)| !settled.contains(id))
            .map(|(&id, base)| (id, bodies(base)))
            .chain(forgotten.iter().filter_map(last_body))
            .collect()
    }

    /// The recorded articles that have lost their file. One that only another branch has ever had has not.
    pub fn find_missing(&self) -> Result<Vec<ArticleId>> {
        let (managed, mut missing) = (self.managed_ids(), Vec::new());
        for base in self.bases.values().filter(|base| !managed.contains(&base.id())) {
            if self.has_had_file(base.id())? || self.has_left_its_branch(base)? {
                missing.push(base.id());
            }
        }
        Ok(missing)
    }

    /// The published articles whose files have been deleted since `commit`. A shallow clone has no other way to know.
    pub(super) fn abandoned_since(&mut self, commit: Oid) -> Result<Vec<Abandoned>> {
        let (workspace, managed) = (&self.session.workspace, self.managed_ids());
        // Without the commit, every file that is gone counts.
        let mut before = LazyCell::new(|| workspace.fetch_files_at(commit).ok());
        let mut deleted = Vec::new();
        for base in self.bases.values().filter(|base| !managed.contains(&base.id())) {
            let path = &base.origin.path;
            let was_there =
                before.as_mut().map_or(Ok(true), |files| files.blob(path).map(|blob| blob.is_some()))?;
            if was_there && !workspace.project.exists(path) {
                deleted.push(base);
            }
        }
        self.refresh.find(deleted.iter().map(|base| base.id()))?;
        let abandoned = |base: &BaseRecord| {
            let live = &self.listing().get(base.id()).filter(|live| live.meta.published)?.meta;
            let (path, author) = (base.origin.path.clone(), base.origin.account.username.clone());
            Some(Abandoned { path, author, public: live.is_public(self.session.now()).then(|| live.clone()) })
        };
        Ok(deleted.into_iter().filter_map(abandoned).collect())
    }

    /// Whether this clone made the base, from a file that the branch it was made on does not have either.
    fn has_left_its_branch(&self, base: &BaseRecord) -> Result<bool> {
        let workspace = &self.session.workspace;
        let branch = base.origin.source.branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
        let tip = branch.and_then(|branch| workspace.repo.reference(&branch).ok()?);
        Ok(self.ledger().is_own(&base.name) && workspace.files_at(tip).blob(&base.origin.path)?.is_none())
    }

    /// Whether this branch has ever had a file at one of the article's recorded paths.
    fn has_had_file(&self, id: ArticleId) -> Result<bool> {
        let records =
            self.ledger().names(Folder::Article(id)).filter_map(|name| self.ledger().record(name).ok());
        for path in records.map(|record| record.origin.path).collect::<HashSet<_>>() {
            if self.session.workspace.has_had(&path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn missing_notes(&self, only: &Selection) -> Vec<Note> {
        let copies = second_copies(self.listing());
        let bases = self.missing.iter().filter(|id| !copies.contains_key(id)).map(|id| &self.bases[id]);
        let note = |base: &BaseRecord| {
            let (id, path) = (base.id(), &base.origin.path);
            let message = match self.session.workspace.project.exists(path) {
                true => format!(
                    "this is no longer article {id}, which stays on DEV; `byline forget {id}` ends this note"
                ),
                false => format!(
                    "the file is gone and article {id} stays on DEV; `byline forget {}` ends this note",
                    shell_word(path)
                ),
            };
            Note::new(path, message)
        };
        bases.filter(|base| only.selects(base.handles())).map(note).collect()
    }

    /// A note of the articles that have never had a file. It names none, since a draft's title is private.
    pub fn fileless_note(&self, only: &Selection) -> Option<Note> {
        let is_stranger = |live: &&Live| {
            let id = live.id();
            !self.claimants.contains_key(&id)
                && !self.bases.contains_key(&id)
                && !self.ledger().is_forgotten(id)
                && !live.is_doctors_draft()
        };
        // A file that cannot be read or paired may be any of them.
        let is_paired = self.identities.iter().all(|identity| identity.problem().is_none());
        let is_certain =
            only.is_empty() && is_paired && self.unreadable().is_empty() && self.refresh.damage.is_empty();
        let fileless = Vec::from_iter(self.listing().iter().filter(|_| is_certain).filter(is_stranger));
        let has_drafts = fileless.iter().any(|live| !live.meta.is_public(self.session.now()));
        let command = if has_drafts { "byline import --drafts" } else { "byline import" };
        let (lack, them) = match fileless.len() {
            0 => return None,
            1 => ("1 post on DEV has no file here".to_owned(), "it"),
            count => (format!("{count} posts on DEV have no file here"), "them"),
        };
        // Importing a post that another clone has a file for ends in an add/add conflict.
        let message = match fileless.iter().filter(|live| live.token().is_some()).count() {
            made @ 1.. => format!(
                "{lack}; byline made {made} from a file, so run `git pull` first, and `{command}` only for what is left"
            ),
            0 => format!("{lack}; `{command}` saves {them}"),
        };
        Some(Note { path: None, message })
    }

    /// A warning for each file whose create DEV stored twice, since one request was held up.
    pub fn duplicate_warnings(&self, only: &Selection) -> Vec<Problem> {
        let warning = |(second, first): (ArticleId, ArticleId)| {
            let (tracked, spare) = match (self.claimant(first), self.claimant(second)) {
                (Some(tracked), None) => (tracked, second),
                (None, Some(tracked)) => (tracked, first),
                _ => return None,
            };
            let message = format!("DEV has this article twice, as {first} and as {second}");
            let hint =
                format!("Delete article {spare} on the website, or keep both with `byline forget {spare}`.");
            (only.selects(tracked.handles()) && !self.ledger().is_forgotten(spare))
                .then(|| Problem::warning("duplicate-article", message, hint).in_file(tracked.file.path()))
        };
        second_copies(self.listing()).into_iter().filter_map(warning).collect()
    }
}
