//! Reading the ledger: the union of HEAD's tree, the private ref and the fetched ledger branch.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, HashMap, HashSet},
};

use super::{
    DIR, PRIVATE_REF,
    copies::Damage,
    index::{Index, Object, Places},
    intent::IntentRecord,
    name::{Folder, Kind, Name, Rev, Role},
    reason::Absence,
    record::{Agreement, Event, LiveState, NewRecord, Origin, Record, Unreadable},
    remote::Remote,
    seen::Fetched,
    uploads::Found,
};
use crate::{
    Result,
    content::{Account, ArticleId, Host, Live},
    git::{Oid, Repo},
};

pub struct Ledger<'r> {
    pub repo: &'r Repo,
    /// The project's root within the repository: empty, or ending in `/`.
    pub prefix: String,
    pub index: Index,
    /// Records for other servers and accounts share the folders, and are passed over.
    pub(super) host: Option<Host>,
    account: Option<u64>,
    pub fetched: Fetched,
    /// The ledger's folder, in each of the places that have one.
    pub(super) roots: Vec<(Oid, Places)>,
    /// By blob id. Only an image without a live address asks.
    pub(super) uploads: OnceCell<HashMap<String, Found>>,
    /// Records that are taken as given without being in git.
    pub assumed: BTreeMap<Name, NewRecord>,
    /// The intact blob for each altered file in HEAD that has been read.
    pub repairs: RefCell<BTreeMap<String, Oid>>,
}

/// The newest record of a file and a live article that agreed.
#[derive(Clone, Debug)]
pub struct BaseRecord {
    pub name: Name,
    pub origin: Origin,
    pub agreement: Agreement,
}

impl<'r> Ledger<'r> {
    pub fn open(repo: &'r Repo, prefix: &str, host: Option<&Host>, remote: Option<&Remote>) -> Result<Self> {
        let tips = [
            (repo.head()?, Places { in_head: true, ..Places::default() }),
            (repo.reference(PRIVATE_REF)?, Places { own: true, ..Places::default() }),
            (
                remote.map(|remote| remote.tip(repo)).transpose()?.flatten(),
                Places { in_remote: true, ..Places::default() },
            ),
        ];
        let mut roots = Vec::new();
        for (commit, found) in tips.into_iter().filter_map(|(tip, found)| Some((tip?, found))) {
            roots.extend(repo.entry_at(commit, &format!("{prefix}{DIR}"))?.map(|tree| (tree, found)));
        }
        let index = Index::read(repo, &roots)?;
        Ok(Self {
            repo,
            prefix: prefix.to_owned(),
            index,
            host: host.cloned(),
            account: None,
            fetched: Fetched::default(),
            roots,
            uploads: OnceCell::new(),
            assumed: BTreeMap::new(),
            repairs: RefCell::default(),
        })
    }

    /// From now on, passes over the records of the server's other accounts too.
    pub fn restrict_to(&mut self, account: &Account) {
        self.account = Some(account.id);
    }

    pub fn concerns(&self, origin: &Origin) -> bool {
        self.is_for(&origin.host, &origin.account)
    }

    pub fn is_for(&self, host: &Host, account: &Account) -> bool {
        self.host.as_ref().is_none_or(|ours| ours == host)
            && self.account.is_none_or(|ours| ours == account.id)
    }

    /// Reads on as if `record` had been committed.
    pub fn assume(&mut self, record: &NewRecord) {
        self.assumed.insert(record.name.clone(), record.clone());
        self.index.add(record.name.clone());
    }

    /// Adds the article's records that HEAD's history once held, such as those that a `git revert` removed.
    pub fn recall(&mut self, id: ArticleId) -> Result<()> {
        let folder = Folder::Article(id);
        for tree in self.repo.trees_before_edits(&format!("{}{DIR}", self.prefix), &folder.to_string())? {
            let tree =
                Object { id: tree, places: Places { in_head: true, ..Places::default() }, filter: None };
            self.index.add_tree(self.repo, folder, tree, true)?;
        }
        Ok(())
    }

    pub fn articles(&self) -> impl Iterator<Item = ArticleId> {
        self.index.directories.keys().filter_map(|folder| folder.id())
    }

    /// The folder's records, oldest first. One that cannot be read may be ours, and is among them.
    pub fn names(&self, folder: Folder) -> impl DoubleEndedIterator<Item = &Name> {
        self.index
            .names(folder)
            .filter(|name| self.record(name).map_or(true, |record| self.concerns(&record.origin)))
    }

    /// The article's records from `number` on, newest first.
    pub fn names_since(&self, id: ArticleId, number: u32) -> impl Iterator<Item = &Name> {
        self.names(Folder::Article(id)).rev().take_while(move |name| name.number >= number)
    }

    /// Above every record in the folder, whichever server it is for.
    pub fn next_number(&self, folder: Folder) -> u32 {
        let newest = [self.index.names(folder).next_back(), self.index.stubs_in(folder).next_back()];
        let newest = newest.into_iter().flatten().max().filter(|_| folder != Folder::New);
        newest.map_or(1, |name| name.number.saturating_add(1))
    }

    /// Every write that was attempted, on any server: its intent, and its outcome if it has one.
    pub fn attempts(&self) -> impl Iterator<Item = (&Name, Option<&Name>)> {
        self.index
            .attempts
            .values()
            .filter_map(|attempt| Some((attempt.intent.as_ref()?, attempt.outcome.as_ref())))
    }

    pub fn intent_of(&self, rev: &Rev) -> Option<&Name> {
        self.index.attempts.get(rev)?.intent.as_ref()
    }

    /// Whether a write numbered `number` or higher was stored.
    pub fn has_written_since(&self, id: ArticleId, number: u32) -> bool {
        self.names_since(id, number).any(|name| name.kind == Kind::Written)
    }

    /// Whether some record accounts for the article's creation.
    pub fn is_created(&self, id: ArticleId) -> bool {
        let writes = self.names(Folder::Article(id)).filter(|name| name.kind == Kind::Written);
        let is_create = |rev: &Rev| match self.intent_of(rev) {
            Some(intent) => intent.folder == Folder::New,
            None => self.index.stubs_in(Folder::New).any(|intent| intent.rev == *rev),
        };
        writes.map(|name| &name.rev).any(is_create)
    }

    pub fn is_forgotten(&self, id: ArticleId) -> bool {
        self.names(Folder::Article(id))
            .rfind(|name| name.kind.decides_base())
            .is_some_and(|name| name.kind == Kind::Forgotten)
    }

    /// Whether the intent is recorded as not having arrived so far.
    pub fn is_missing(&self, rev: &Rev) -> bool {
        let outcome = self.index.attempts.get(rev).and_then(|attempt| attempt.outcome.as_ref());
        outcome.is_some_and(|outcome| outcome.kind == Kind::Missing)
    }

    /// Why the intent is recorded as missing.
    pub fn missing_cause(&self, rev: &Rev) -> Option<Absence> {
        let outcome = self.record(self.index.attempts.get(rev)?.outcome.as_ref()?).ok()?;
        if let Event::Missing { cause } = outcome.event { Some(cause) } else { None }
    }

    /// Whether this clone made the record.
    pub fn is_own(&self, name: &Name) -> bool {
        self.index.places(name).own
    }

    /// Whether other clones get the whole record.
    pub fn is_shared(&self, name: &Name) -> bool {
        self.index.places(name).is_shared()
    }

    /// The records that only this clone has and that belong on this branch: those that are there as a stub, and
    /// those whose commit failed or was undone. Each comes with its article, if it has one.
    pub fn unshared(&self) -> Result<Vec<(NewRecord, Option<ArticleId>)>> {
        let (branch, mut found) = (self.repo.branch(), Vec::new());
        let names = self.index.directories.values().flat_map(|directory| directory.records.keys());
        for name in names.filter(|name| self.is_own(name) && !self.is_shared(name)) {
            let Ok(Record { origin: Origin { source, .. }, .. }) = self.record(name) else { continue };
            let is_in_history = || source.commit.map_or(Ok(true), |commit| self.repo.is_in_history(commit));
            if self.has_stub(name) || (source.branch == branch && is_in_history()?) {
                let outcome = self.index.attempts.get(&name.rev).and_then(|attempt| attempt.outcome.as_ref());
                found.extend(
                    self.whole(name).ok().map(|record| (record, outcome.unwrap_or(name).folder.id())),
                );
            }
        }
        Ok(found)
    }

    /// The record of the plan `run` having written `path`.
    pub fn written_by(&self, run: &str, path: &str) -> Result<Option<BaseRecord>, Damage> {
        let prefix = Rev::prefix(run, path);
        let attempts = self.index.attempts.range(&prefix..);
        let outcomes = attempts.take_while(|(rev, _)| rev.as_str().starts_with(prefix.as_str()));
        for name in outcomes.filter_map(|(_, attempt)| attempt.outcome.as_ref()) {
            match self.agreement(name)? {
                Some(base) if base.origin.run == run && base.origin.path == path => return Ok(Some(base)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The base of every article, and the damage that hides some.
    pub fn bases(&self) -> (BTreeMap<ArticleId, BaseRecord>, Vec<Damage>) {
        let (mut bases, mut damage) = (BTreeMap::new(), Vec::new());
        for id in self.articles() {
            match self.base(id) {
                Ok(base) => bases.extend(base.map(|base| (id, base))),
                Err(found) => damage.push(found),
            }
        }
        (bases, damage)
    }

    pub fn base(&self, id: ArticleId) -> Result<Option<BaseRecord>, Damage> {
        let folder = Folder::Article(id);
        if let Some(damage) = self.unknown_record(folder) {
            return Err(damage);
        }
        for name in self.index.names(folder).rev().filter(|name| name.kind.decides_base()) {
            let record = self.record(name)?;
            if self.concerns(&record.origin) {
                return Ok(BaseRecord::new(name, record));
            }
        }
        Ok(None)
    }

    /// A record of a kind that this version does not know.
    fn unknown_record(&self, folder: Folder) -> Option<Damage> {
        let name = self.index.directories.get(&folder)?.unknown.first()?;
        Some(Damage { folder, path: format!("{folder}/{name}"), cause: Unreadable::Newer })
    }

    /// The bases that no other record follows. There are several once ledgers from two branches have met.
    pub fn base_tips(&self, id: ArticleId) -> Result<Vec<BaseRecord>, Damage> {
        let names = self.names(Folder::Article(id)).filter(|name| name.kind.decides_base());
        let records: Vec<_> = names.map(|name| Ok((name, self.record(name)?))).collect::<Result<_, _>>()?;
        let followed: HashSet<Rev> =
            records.iter().filter_map(|(_, record)| record.origin.follows.clone()).collect();
        let tips = records.into_iter().filter(|(name, _)| !followed.contains(&name.rev));
        Ok(tips.filter_map(|(name, record)| BaseRecord::new(name, record)).collect())
    }

    /// Intents without an outcome, and those that went missing and could still arrive.
    pub fn unsettled(&self) -> (Vec<IntentRecord>, Vec<Damage>) {
        let (mut unsettled, mut damage) = (Vec::new(), Vec::from_iter(self.unknown_record(Folder::New)));
        for (name, outcome) in self.attempts() {
            let could_arrive = |outcome: &Name| {
                let is_followed = |id| self.names_since(id, name.number.saturating_add(1)).next().is_some();
                outcome.kind == Kind::Missing && !name.folder.id().is_some_and(is_followed)
            };
            if outcome.is_none_or(could_arrive) {
                match self.intent(name) {
                    Ok(intent) => unsettled
                        .extend(intent.map(|open| IntentRecord { was_missed: outcome.is_some(), ..open })),
                    Err(found) => damage.push(found),
                }
            }
        }
        // The latest attempt at a write is the likeliest to be the one that arrived.
        unsettled.sort_by_key(|open| std::cmp::Reverse((open.name.number, open.origin.time)));
        (unsettled, damage)
    }

    /// An intent with its texts; `None` if it was for another server.
    pub fn intent(&self, name: &Name) -> Result<Option<IntentRecord>, Damage> {
        let Record { origin, event: Event::Intent(intent), .. } = self.record(name)? else {
            return Err(Damage::new(name, name.path(), Unreadable::Damaged));
        };
        if !self.concerns(&origin) {
            return Ok(None);
        }
        let file_text = self.text(name, Role::File, &intent.file.text_sha256)?;
        let before =
            intent.before.as_ref().map(|before| self.live(name, Role::Before, before)).transpose()?;
        Ok(Some(IntentRecord { name: name.clone(), origin, intent, file_text, before, was_missed: false }))
    }

    /// The intent that `write` carried out; `None` if there is none for this server.
    pub fn intent_behind(&self, write: &BaseRecord) -> Result<Option<IntentRecord>, Damage> {
        self.intent_of(&write.name.rev).map_or(Ok(None), |name| self.intent(name))
    }

    pub fn agreement(&self, name: &Name) -> Result<Option<BaseRecord>, Damage> {
        Ok(BaseRecord::new(name, self.record(name)?).filter(|base| self.concerns(&base.origin)))
    }

    /// The live article as `base` left it.
    pub fn live_at(&self, base: &BaseRecord) -> Result<Live, Damage> {
        self.live(&base.name, Role::After, &base.agreement.live)
    }

    /// The file's text at `base`.
    pub fn file_at(&self, base: &BaseRecord) -> Result<String, Damage> {
        Ok(self.text(&base.name, Role::File, &base.agreement.file.text_sha256)?.to_string())
    }

    fn live(&self, name: &Name, role: Role, state: &LiveState) -> Result<Live, Damage> {
        Ok(Live { meta: state.article.clone(), body_markdown: self.text(name, role, &state.body_sha256)? })
    }
}

impl BaseRecord {
    fn new(name: &Name, record: Record) -> Option<Self> {
        let (Event::Base(agreement) | Event::Written(agreement)) = record.event else { return None };
        Some(Self { name: name.clone(), origin: record.origin, agreement })
    }

    pub fn id(&self) -> ArticleId {
        self.agreement.live.article.id
    }
}
