//! One repository for several accounts: whose file is whose, and the organization that new articles join.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::State;
use crate::{
    Problem, Result,
    content::{Account, ArticleId, Key, Part, Value},
    git::Oid,
    ledger::BaseRecord,
    ops::{Seat, Session},
    plan::{Abandoned, Identity, Note},
    source::{Handle, Selection, Source, Workspace},
    text::shell_word,
};

/// A file that `devto_author` gives to another account. No operation looks further into it.
pub struct Foreign {
    pub path: String,
    pub author: String,
    /// All that is known of its article, since a key lists only its own.
    pub base: Option<BaseRecord>,
}

impl Foreign {
    pub fn handles(&self) -> impl Iterator<Item = Handle<'_>> {
        Handle::of_article(&self.path, self.base.as_ref().map(|base| &base.agreement.live.article))
    }
}

impl State<'_> {
    /// Moves other authors' files out of the articles. An offline plan has no key, and shows everyone's.
    pub fn set_aside_foreign(&mut self) {
        if !self.session.is_online() {
            return;
        }
        let account = self.listing().account().clone();
        let is_foreign = |file: &mut Arc<Source>| match file.author {
            Some(_) => other_author(file, &[&account]).is_some(),
            None => self.session.seat == Seat::Later,
        };
        let files: Vec<_> = self.loaded.articles.extract_if(.., is_foreign).collect();
        let bases = self.foreign_bases.values().chain(self.bases.values()).filter(|_| !files.is_empty());
        let by_path: HashMap<&str, &BaseRecord> = bases.map(|base| (&*base.origin.path, base)).collect();
        for file in files {
            let base = match file.id {
                Some(id) => self.bases.get(&id).or(self.foreign_bases.get(&id)),
                None => by_path.get(&*file.path).copied(),
            };
            let author = file.author.clone().unwrap_or_else(|| "the owner of the first key".to_owned());
            let listed = file.id.filter(|&id| self.listing().get(id).is_some());
            match listed.or(base.filter(|base| base.origin.account.id == account.id).map(BaseRecord::id)) {
                // Skipped here and refused under the other key, the file would never be applied again.
                Some(id) if file.author.is_some() => {
                    self.loaded.problems.push(misattributed(&file, id, &author, &account.username))
                }
                _ => self.foreign.push(Foreign { path: file.path.clone(), author, base: base.cloned() }),
            }
        }
        self.foreign.sort_by(|a, b| a.path.cmp(&b.path));
        self.names_authors = self.session.seat != Seat::Alone
            || !self.foreign.is_empty()
            || self.loaded.articles.iter().any(|file| file.author.is_some());
    }

    pub fn foreign_at(&self, path: &str) -> Option<&Foreign> {
        let position = self.foreign.binary_search_by_key(&path, |file| &file.path).ok()?;
        Some(&self.foreign[position])
    }

    pub fn skipped(&self, only: &Selection) -> impl Iterator<Item = &Foreign> {
        self.foreign.iter().filter(|file| only.selects(file.handles()))
    }

    pub fn skipped_note(&self, only: &Selection) -> Option<Note> {
        let authors: BTreeSet<_> = self.skipped(only).map(|file| file.author.to_lowercase()).collect();
        let files = match self.skipped(only).count() {
            0 => return None,
            // The other keys take them, and `keyless_authors` reports what is left.
            _ if self.session.seat != Seat::Alone => return None,
            1 => "1 file".to_owned(),
            files => format!("{files} files"),
        };
        let (authors, account) = (Vec::from_iter(authors).join(", "), &self.listing().account().username);
        Some(Note { path: None, message: format!("skipped {files} by {authors}; the key is {account}'s") })
    }

    /// What a new file of this account should give as its author; `None` unless files say whose they are.
    pub fn author(&self) -> Option<&str> {
        self.names_authors.then_some(&self.listing().account().username)
    }

    /// For a file that is about to be created.
    pub fn unattributed(&self, file: &Source) -> Option<Problem> {
        if file.author.is_some() {
            return None;
        }
        self.author().map(|account| {
            let message = format!("it names no author, so it is created as an article of {account}");
            let hint = "Add `devto_author`, or whoever applies first gets the article.";
            Problem::warning("author", message, hint).in_file(&file.path)
        })
    }

    /// The organization that the file at `position` asks for. Without the key, that is the config's for an article
    /// that is new or was created with it. Any other stays where it is, since the API cannot take it out again.
    pub(super) fn organization_nth(&self, position: usize) -> Option<Value> {
        if let Some(own) = self.loaded.articles[position].typed.get(Key::Organization) {
            return Some(own.clone());
        }
        let default = self.session.workspace.project.config.organization.as_deref()?;
        let default @ Value::Text(_) = Value::text(default.trim().trim_start_matches('@')) else {
            return None;
        };
        // A file whose key was removed after its article left the organization must not send it back.
        let has_joined = |BaseRecord { agreement, .. }: &BaseRecord| {
            agreement
                .file
                .fields
                .get(&Key::Organization)
                .is_some_and(|name| Key::Organization.same(name, &default))
                && (agreement.mismatch.unmet.contains(&Part::Field(Key::Organization))
                    || agreement.live.article.organization.is_some())
        };
        let identity = &self.identities[position];
        let base = identity.id().and_then(|id| self.bases.get(&id));
        (matches!(identity, Identity::New) || base.is_some_and(has_joined)).then_some(default)
    }
}

fn other_author<'f>(file: &'f Source, accounts: &[&Account]) -> Option<&'f str> {
    let is_among =
        |author: &str| accounts.iter().any(|account| author.eq_ignore_ascii_case(&account.username));
    file.author.as_deref().filter(|author| !is_among(author))
}

pub(crate) fn has_other_authors(workspace: &Workspace, account: &Account) -> Result<bool> {
    Ok(workspace.project.load()?.articles.iter().any(|file| other_author(file, &[account]).is_some()))
}

/// A warning for each author who has files and none of `accounts`, and for each of their posts whose file was
/// deleted `since`. Files that are as they were then do not count. Without `has_first`, the key on the first line,
/// nobody takes the files that name no author.
pub(crate) fn keyless_authors(
    Session { workspace, host, .. }: &Session,
    accounts: &[&Account],
    has_first: bool,
    since: Option<Oid>,
) -> Result<Vec<Problem>> {
    let (loaded, mut by_author) = (workspace.project.load()?, BTreeMap::<_, Vec<_>>::new());
    let mut before = LazyCell::new(|| workspace.fetch_files_at(since?).ok());
    let mut earlier = |path: &str| before.as_mut().map_or(Ok(None), |before| before.text(path));
    for file in &loaded.articles {
        let is_keyless = other_author(file, accounts).is_some() || (file.author.is_none() && !has_first);
        if is_keyless && earlier(&file.path)?.as_deref() != Some(file.text()) {
            by_author.entry(file.author.as_deref().map(str::to_lowercase)).or_default().push(file);
        }
    }
    let warning = |(author, files): (Option<String>, Vec<&Arc<Source>>)| {
        let skipped = match files.len() - 1 {
            0 => "this file is".to_owned(),
            more => format!("this file and {more} more are"),
        };
        let (cause, hint) = match author {
            Some(author) => (
                format!("no working key belongs to {author}"),
                "Correct the name, or add that account's key to `api-key`.",
            ),
            None => (
                "the first line of `api-key` has no working key for files without an author".to_owned(),
                "Set that secret, or add `devto_author`.",
            ),
        };
        let message = format!("{cause}, so {skipped} skipped");
        files[0].problem_at(Source::AUTHOR_KEY, Problem::warning("author", message, hint))
    };
    let mut warnings = Vec::from_iter(by_author.into_iter().map(warning));

    let bases = since.map(|_| workspace.history_ledger(host)).transpose()?.map(|ledger| ledger.bases().0);
    for BaseRecord { origin, agreement, .. } in bases.iter().flat_map(BTreeMap::values) {
        let is_keyless = accounts.iter().all(|account| account.id != origin.account.id);
        if is_keyless
            && agreement.live.article.published
            && !loaded.has(&origin.path)
            && earlier(&origin.path)?.is_some()
        {
            let message = format!("the file is gone, and {}'s article stays on DEV", origin.account.username);
            warnings.push(Problem::warning("author", message, Abandoned::REMEDY).in_file(&origin.path));
        }
    }
    Ok(warnings)
}

fn misattributed(file: &Source, id: ArticleId, author: &str, owner: &str) -> Problem {
    let message = format!("the file names {author} as its author, but article {id} belongs to {owner}");
    let hint = format!(
        "The API cannot hand an article over. Correct the name, or for a second article remove any `id` and run `byline forget {}`.",
        shell_word(&file.path)
    );
    file.problem_at(Source::AUTHOR_KEY, Problem::error("author", message, hint))
}
