//! What other clones get in place of a record that must stay private: the article's id and digests.
//!
//! Where DEV still holds what a stub describes, the live article fills in the rest, and the stub is a base.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    intent::IntentRecord,
    name::{Folder, Kind, Name, Rev, Role},
    read::Ledger,
    reason::Reason,
    record::{Agreement, Checkout, Event, FileState, LiveState, Mismatch, NewRecord, Origin, Record},
};
use crate::{
    content::{Account, ArticleId, Fields, Host, Key, Live},
    text::Digest,
};

/// Stands for the path of a file that is not in this checkout.
const UNKNOWN_PATH: &str = "an untracked file";

/// Everything in it is public. It names no path, branch, title, address or text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stub {
    time: Timestamp,
    pub host: Host,
    account: Account,
    actor: String,
    run: String,
    source: Checkout,
    follows: Option<Rev>,
    pub path_sha256: Digest,
    /// Only where a file and its article agreed in every part.
    agreement: Option<Digests>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Digests {
    text_sha256: Digest,
    body_sha256: Digest,
    /// The keys that the file had.
    keys: Vec<Key>,
    fingerprint: Digest,
}

impl Stub {
    pub fn of(record: &Record) -> Self {
        let Origin { time, host, account, actor, run, source, follows, path, .. } = record.origin.clone();
        let agreement = record.agreement().filter(|agreement| agreement.mismatch.is_empty());
        let agreement = agreement.map(|Agreement { file, live, .. }| Digests {
            text_sha256: file.text_sha256.clone(),
            body_sha256: file.body_sha256.clone(),
            keys: file.fields.keys().copied().collect(),
            fingerprint: live.fingerprint(),
        });
        let (source, path_sha256) = (Checkout { branch: None, ..source }, Digest::of(path));
        Self { time, host, account, actor, run, source, follows, path_sha256, agreement }
    }

    pub fn encode(&self) -> Vec<u8> {
        (serde_json::to_string_pretty(self).expect("stubs have only string keys") + "\n").into_bytes()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok()
    }

    /// The record that it stands for, with the live text in place of the file's; `None` if `live` has changed since.
    pub fn fill_in(
        self,
        name: Name,
        live: &Live,
        mut fields: Fields,
        path: Option<&str>,
    ) -> Option<NewRecord> {
        let Self { time, host, account, actor, run, source, follows, agreement, .. } = self;
        let Digests { text_sha256, body_sha256, keys, .. } =
            agreement.filter(|agreement| agreement.fingerprint == live.fingerprint())?;
        fields.retain(|key, value| keys.contains(key) && !value.is_unset());
        let (path, reason) = (path.unwrap_or(UNKNOWN_PATH).to_owned(), Reason::Apply);
        let origin = Origin { time, host, account, actor, run, reason, request: None, path, source, follows };
        let file = FileState { text_sha256, fields, body_sha256, images: Default::default() };
        let agreement =
            Agreement { file, live: LiveState::new(live), mismatch: Mismatch::default(), fault: None };
        let event = if name.kind == Kind::Base { Event::Base(agreement) } else { Event::Written(agreement) };
        let texts = [Role::File, Role::After].map(|role| (role, live.body_markdown.clone())).into();
        Some(NewRecord { name, record: Record::new(origin, event), texts })
    }
}

impl Ledger<'_> {
    pub fn has_stub(&self, name: &Name) -> bool {
        self.index.stubs.contains_key(name)
    }

    /// The stubs of bases that are newer than any whole record of their article.
    pub fn stubbed_bases(&self) -> Vec<(ArticleId, Name, Stub)> {
        let mut newest: Vec<_> =
            self.index.stubs.keys().rev().filter(|name| name.kind.decides_base()).collect();
        newest.dedup_by_key(|name| name.folder);
        newest.retain(|name| {
            let mut later =
                self.index.names(name.folder).rev().take_while(|whole| whole.number >= name.number);
            !later.any(|whole| whole.kind.decides_base())
        });
        newest
            .into_iter()
            .filter_map(|name| Some((name.folder.id()?, name.clone(), self.stub(name)?)))
            .collect()
    }

    /// Whether another clone has announced a private write to the same article, which may still be on its way.
    pub fn has_open_stub(&self, ours: &IntentRecord) -> bool {
        let is_ended = |intent: &Name| {
            self.index
                .stubs
                .keys()
                .any(|name| name.rev == intent.rev && matches!(name.kind, Kind::Written | Kind::Failed))
        };
        let is_same = |intent: &Name| match ours.name.folder {
            Folder::New => {
                self.stub(intent).is_some_and(|stub| stub.path_sha256 == Digest::of(&ours.origin.path))
            }
            Folder::Article(_) => intent.number + 1 == ours.name.number,
        };
        let mut intents = self.index.stubs_in(ours.name.folder).filter(|name| name.kind == Kind::Intent);
        intents.any(|intent| self.index.copies(intent).is_none() && is_same(intent) && !is_ended(intent))
    }

    fn stub(&self, name: &Name) -> Option<Stub> {
        let stub = Stub::decode(&self.repo.blob(*self.index.stubs.get(name)?).ok()?)?;
        self.is_for(&stub.host, &stub.account).then_some(stub)
    }
}
