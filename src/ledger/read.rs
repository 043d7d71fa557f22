//! Reading the ledger: the union of HEAD's tree, the private ref and the fetched ledger branch.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    DIR, PRIVATE_REF,
    index::{Index, Places},
    name::{Folder, Kind, Name, Rev, Role},
    record::{Agreement, Event, Intent, LiveState, NewRecord, Origin, Record, Unreadable},
    remote::Remote,
    seen::Fetched,
};
use crate::{
    Error, Problem, Result,
    content::{Account, ArticleId, Host, Live},
    git::{Oid, Repo},
    text::Digest,
};

pub struct Ledger<'r> {
    pub repo: &'r Repo,
    /// The project's root within the repository: empty, or ending in `/`.
    pub prefix: String,
    pub index: Index,
    /// Records for other servers and accounts share the folders, and are passed over.
    host: Option<Host>,
    account: Option<u64>,
    pub fetched: Fetched,
    /// Files of records that are taken as given without being in git.
    assumed: HashMap<String, Vec<u8>>,
}

/// The newest record of a file and a live article that agreed.
#[derive(Clone, Debug)]
pub struct Base {
    pub name: Name,
    pub origin: Origin,
    pub agreement: Agreement,
}

/// An intent with its name and its texts.
#[derive(Clone, Debug)]
pub struct IntentRecord {
    pub name: Name,
    pub origin: Origin,
    pub intent: Intent,
    pub file_text: String,
    pub before: Option<Live>,
    /// It is already recorded as missing, which only its arrival can change.
    pub was_missed: bool,
}

/// A file of the ledger that cannot be trusted.
#[derive(Clone, Debug)]
pub struct Damage {
    pub folder: Folder,
    path: String,
    cause: Unreadable,
}

impl<'r> Ledger<'r> {
    pub fn open(repo: &'r Repo, prefix: &str, host: Option<&Host>, remote: Option<&Remote>) -> Result<Self> {
        let tips = [
            (repo.head()?, Places { in_head: true, own: false }),
            (repo.reference(PRIVATE_REF)?, Places { in_head: false, own: true }),
            (remote.map(|remote| remote.tip(repo)).transpose()?.flatten(), Places::default()),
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
            assumed: HashMap::new(),
        })
    }

    /// From now on, passes over the records of the server's other accounts too.
    pub fn restrict_to(&mut self, account: &Account) {
        self.account = Some(account.id);
    }

    pub fn concerns(&self, origin: &Origin) -> bool {
        self.host.as_ref().is_none_or(|host| *host == origin.host)
            && self.account.is_none_or(|account| account == origin.account.id)
    }

    /// Reads on as if `record` had been committed.
    pub fn assume(&mut self, record: &NewRecord) {
        self.assumed.extend(record.files("").map(|file| (file.path, file.bytes)));
        self.index.add(record.name.clone());
    }

    /// Adds the article's records that HEAD's history once held, such as those that a `git revert` removed.
    pub fn recall(&mut self, id: ArticleId) -> Result<()> {
        let folder = Folder::Article(id);
        for tree in self.repo.tree_versions(&format!("{}{DIR}/{folder}", self.prefix))? {
            self.index.add_new_names(self.repo, folder, tree, Places { in_head: true, own: false })?;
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
        let newest = folder.id().and_then(|_| self.index.names(folder).next_back());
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
        writes.filter_map(|name| self.intent_of(&name.rev)).any(|intent| intent.folder == Folder::New)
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
    pub fn missing_cause(&self, rev: &Rev) -> Option<String> {
        let outcome = self.record(self.index.attempts.get(rev)?.outcome.as_ref()?).ok()?;
        if let Event::Missing { cause } = outcome.event { Some(cause) } else { None }
    }

    /// Whether this clone made the record.
    pub fn is_own(&self, name: &Name) -> bool {
        self.index.copies(name).is_some_and(|copies| copies.found.own)
    }

    /// The record of the plan `run` having written `path`.
    pub fn written_by(&self, run: &str, path: &str) -> Result<Option<Base>, Damage> {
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
    pub fn bases(&self) -> (BTreeMap<ArticleId, Base>, Vec<Damage>) {
        let (mut bases, mut damage) = (BTreeMap::new(), Vec::new());
        for id in self.articles() {
            match self.base(id) {
                Ok(base) => bases.extend(base.map(|base| (id, base))),
                Err(found) => damage.push(found),
            }
        }
        (bases, damage)
    }

    pub fn base(&self, id: ArticleId) -> Result<Option<Base>, Damage> {
        let folder = Folder::Article(id);
        if let Some(damage) = self.stranger(folder) {
            return Err(damage);
        }
        for name in self.index.names(folder).rev().filter(|name| name.kind.decides_base()) {
            let record = self.record(name)?;
            if self.concerns(&record.origin) {
                return Ok(Base::new(name, record));
            }
        }
        Ok(None)
    }

    /// A record of a kind that this version does not know.
    fn stranger(&self, folder: Folder) -> Option<Damage> {
        let name = self.index.directories.get(&folder)?.strangers.first()?;
        Some(Damage { folder, path: format!("{folder}/{name}"), cause: Unreadable::Newer })
    }

    /// The bases that no other record follows. There are several once ledgers from two branches have met.
    pub fn rival_bases(&self, id: ArticleId) -> Result<Vec<Base>, Damage> {
        let names = self.names(Folder::Article(id)).filter(|name| name.kind.decides_base());
        let records: Vec<_> = names.map(|name| Ok((name, self.record(name)?))).collect::<Result<_, _>>()?;
        let followed: HashSet<Rev> =
            records.iter().filter_map(|(_, record)| record.origin.follows.clone()).collect();
        let tips = records.into_iter().filter(|(name, _)| !followed.contains(&name.rev));
        Ok(tips.filter_map(|(name, record)| Base::new(name, record)).collect())
    }

    /// Intents without an outcome, and those that went missing and could still arrive.
    pub fn unsettled(&self) -> (Vec<IntentRecord>, Vec<Damage>) {
        let (mut unsettled, mut damage) = (Vec::new(), Vec::from_iter(self.stranger(Folder::New)));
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
    pub fn intent_behind(&self, write: &Base) -> Result<Option<IntentRecord>, Damage> {
        self.intent_of(&write.name.rev).map_or(Ok(None), |name| self.intent(name))
    }

    pub fn agreement(&self, name: &Name) -> Result<Option<Base>, Damage> {
        Ok(Base::new(name, self.record(name)?).filter(|base| self.concerns(&base.origin)))
    }

    pub fn record(&self, name: &Name) -> Result<Record, Damage> {
        let blobs = self.index.copies(name).map_or(&[][..], |copies| &copies.blobs);
        self.read(name, name.path(), blobs, |bytes| Record::decode(&bytes))
    }

    /// The live article as `base` left it.
    pub fn live_at(&self, base: &Base) -> Result<Live, Damage> {
        self.live(&base.name, Role::After, &base.agreement.live)
    }

    /// The file's text at `base`.
    pub fn file_at(&self, base: &Base) -> Result<String, Damage> {
        self.text(&base.name, Role::File, &base.agreement.file.text_sha256)
    }

    fn live(&self, name: &Name, role: Role, state: &LiveState) -> Result<Live, Damage> {
        Ok(Live { meta: state.article.clone(), body_markdown: self.text(name, role, &state.body_sha256)? })
    }

    fn text(&self, name: &Name, role: Role, digest: &Digest) -> Result<String, Damage> {
        let path = name.text_path(role);
        let file_name = path.rsplit('/').next().unwrap_or_default();
        let find = |tree: &Oid| self.repo.child(*tree, file_name).ok()?;
        let mut blobs = Vec::new();
        if let Some(directory) = self.index.directories.get(&name.folder) {
            blobs.extend(directory.trees.iter().filter_map(find));
            blobs.dedup();
            if blobs.is_empty() {
                blobs.extend(directory.former_trees.iter().find_map(find));
            }
        }
        self.read(name, path, &blobs, |bytes| {
            String::from_utf8(bytes)
                .ok()
                .filter(|text| Digest::of(text) == *digest)
                .ok_or(Unreadable::Damaged)
        })
    }

    /// Every copy must be sound: a good one under the private ref would hide what other clones will meet.
    fn read<T>(
        &self,
        name: &Name,
        path: String,
        blobs: &[Oid],
        decode: impl Fn(Vec<u8>) -> Result<T, Unreadable>,
    ) -> Result<T, Damage> {
        let stored = blobs.iter().map(|&blob| self.repo.blob(blob).map_err(|_| Unreadable::Absent));
        let copies = stored.chain(self.assumed.get(&path).cloned().map(Ok));
        let decoded = copies.map(|bytes| decode(bytes?)).reduce(Result::and);
        decoded.unwrap_or(Err(Unreadable::Absent)).map_err(|cause| Damage::new(name, path, cause))
    }
}

impl Base {
    fn new(name: &Name, record: Record) -> Option<Self> {
        let (Event::Base(agreement) | Event::Written(agreement)) = record.event else { return None };
        Some(Self { name: name.clone(), origin: record.origin, agreement })
    }

    pub fn id(&self) -> ArticleId {
        self.agreement.live.article.id
    }
}

impl Damage {
    fn new(name: &Name, path: String, cause: Unreadable) -> Self {
        Self { folder: name.folder, path, cause }
    }

    /// The problem of the article at `path`; without one, of the record itself.
    pub fn problem(&self, path: Option<&str>) -> Problem {
        let record = format!("{DIR}/{}", self.path);
        let restore =
            format!("Restore it from git and commit it: `git log -- {record}` shows what changed it.");
        let (cause, hint) = match self.cause {
            Unreadable::Damaged => ("is damaged", restore),
            Unreadable::Absent => ("is missing", restore),
            Unreadable::Newer => ("was written by a newer byline", "Upgrade byline.".to_owned()),
        };
        Problem::error("ledger", format!("the record {record} {cause}"), hint)
            .in_file(path.unwrap_or(&record))
    }
}

impl From<Damage> for Error {
    fn from(damage: Damage) -> Self {
        let Problem { message, hint, .. } = damage.problem(None);
        Self::new(message).hint(hint)
    }
}
