//! A plan as `apply` runs it: the exact payloads, each bound to the live state that it was made for.
//! It stands alone, so files that are edited afterwards change nothing.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::identity::Newcomers;
use crate::content::{Content, Value};
use crate::ledger::Image;
use crate::{
    Error, Result, Status,
    content::{Account, ArticleId, Fields, Host, Live, Payload},
    ledger::{BaseRecord, Checkout, FileState, Reason, Rev},
    source::Rendered,
    text::{Digest, SharedText, decode},
};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedPlan {
    version: u64,
    /// A digest of the steps, and the name of the run that applies them.
    id: String,
    steps: Steps,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Steps {
    pub time: Timestamp,
    pub host: Host,
    pub account: Account,
    pub reason: Reason,
    /// The fingerprint of the MCP call that asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// In a plan that creates, the newest article that it saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub highest_id: Option<ArticleId>,
    pub writes: Vec<(Write, Checkout)>,
    pub agreements: Vec<(Agreed, Checkout)>,
    pub blocked: Vec<Blocked>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub file: FileVersion,
    /// `None` for a create.
    pub target: Option<Target>,
    /// The fields that the payload changes.
    pub fields: Fields,
    /// Front matter aside.
    pub edits_body: bool,
    pub payload: Payload,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub links: Option<PendingLinks>,
    /// The body that the file asks for, if any of `file.state.images` awaits an upload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body_before_uploads: Option<String>,
    /// The path of the part of its series that must be published just before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

/// Links whose addresses are known only after the apply's first round of writes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingLinks {
    /// The stand-in addresses in the payload, with the paths of the articles that they stand for.
    pub pending: BTreeMap<String, String>,
    /// The body that the file asks for, with those stand-ins.
    pub body: SharedText,
}

/// A file and a live article that agree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreed {
    pub file: FileVersion,
    pub target: Target,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileVersion {
    pub path: String,
    pub text: SharedText,
    pub state: FileState,
}

/// A live article, and the ledger's view of it, as the plan saw them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub id: ArticleId,
    pub fingerprint: Digest,
    pub base: Option<Rev>,
    /// The number of the article's next record. Any from there on were made after the plan.
    pub next_number: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Blocked {
    pub path: String,
    pub by: Blocker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Blocker {
    Drift,
    /// The file holds conflict markers.
    Conflict,
    Error,
}

impl SavedPlan {
    pub fn new(steps: Steps) -> Self {
        Self { version: VERSION, id: steps.id(), steps }
    }

    #[must_use]
    pub fn edited(mut self, edit: impl FnOnce(&mut Steps)) -> Self {
        edit(&mut self.steps);
        Self::new(self.steps)
    }

    /// The same run, with only these of its writes, once what was unknown in them has been filled in.
    #[must_use]
    pub fn with_writes(&self, writes: Vec<(Write, Checkout)>) -> Self {
        Self { version: self.version, id: self.id.clone(), steps: Steps { writes, ..self.steps.clone() } }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn steps(&self) -> &Steps {
        &self.steps
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec_pretty(self).expect("plans have only string keys");
        json.push(b'\n');
        json
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let invalid = |cause: &str| Error::new(cause).hint("Make a new one with `byline plan --out FILE`.");
        let text = decode(bytes).unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(Versioned { version: VERSION }) => {}
            Ok(_) => return Err(invalid("it was made by another version of byline")),
            Err(cause) if cause.is_eof() => return Err(invalid("it is empty or cut short")),
            Err(_) => return Err(invalid("it is not a plan file")),
        }
        match serde_json::from_str::<Self>(&text) {
            Ok(plan) if plan.id == plan.steps.id() => Ok(plan),
            Ok(_) => Err(invalid("it was changed after it was made")),
            Err(_) => Err(invalid("it is not a plan file")),
        }
    }

    /// Whether `bytes` are a plan file, even one that is cut short or of another version.
    pub fn is_file(bytes: &[u8]) -> bool {
        decode(bytes).is_some_and(|text| text.starts_with(['{', '[']) && text.contains("\"steps\":"))
    }

    /// The plans of several accounts share a file as a JSON list. One alone stays as it is.
    pub fn bundle(mut files: Vec<Vec<u8>>) -> Vec<u8> {
        match files.len() {
            1 => files.remove(0),
            _ => [b"[\n", &*files.join(&b','), b"]\n"].concat(),
        }
    }

    pub fn decode_bundle(bytes: &[u8]) -> Result<Vec<Self>> {
        match serde_json::from_slice::<Vec<serde_json::Value>>(bytes) {
            Ok(plans) => plans.iter().map(|plan| Self::decode(plan.to_string().as_bytes())).collect(),
            Err(_) => Ok(vec![Self::decode(bytes)?]),
        }
    }

    pub fn ensure_host(&self, host: &Host) -> Result<()> {
        if self.steps.host == *host {
            return Ok(());
        }
        Err(Error::new(format!("the plan was made for {}, not for {host}", self.steps.host))
            .hint("Check BYLINE_URL, or plan again."))
    }

    pub fn ensure_account(&self, account: &Account) -> Result<()> {
        if self.steps.account.id == account.id {
            return Ok(());
        }
        let (planned, found) = (&self.steps.account.username, &account.username);
        Err(Error::new(format!(
            "the plan was made for the account {planned}, and this key belongs to {found}"
        ))
        .hint("Use the key that made the plan, or plan again."))
    }
}

impl Steps {
    pub fn creates(&self) -> impl Iterator<Item = &Write> {
        self.writes.iter().map(|(write, _)| write).filter(|write| write.target.is_none())
    }

    pub fn newcomers(&self) -> Newcomers {
        Newcomers::new(self.highest_id, self.creates().map(|create| &create.payload))
    }

    fn id(&self) -> String {
        format!("run-{}", Digest::of_json(self).prefix(10))
    }
}

impl Write {
    /// The images that go up before it, by path from the repository's root.
    pub fn uploads(&self) -> impl Iterator<Item = (&String, &Image)> {
        self.file.state.images.iter().filter(|(_, image)| image.awaits_upload())
    }

    /// With `addresses` in place of their stand-ins.
    #[must_use]
    pub fn after_uploads(mut self, addresses: &HashMap<String, String>) -> Self {
        let stand_ins = Vec::from_iter(self.uploads().map(|(_, image)| image.address.clone()));
        let known = stand_ins.iter().filter_map(|stand_in| Some((stand_in, addresses.get(stand_in)?)));
        let fill_in = |text: &mut String| {
            known.clone().for_each(|(stand_in, address)| *text = text.replace(stand_in, address))
        };
        let FileState { fields, images, body_sha256, .. } = &mut self.file.state;
        if let Some(mut body) = self.body_before_uploads.take() {
            fill_in(&mut body);
            *body_sha256 = Content { body: body.into(), ..Content::default() }.body_digest();
        }
        for value in fields.values_mut().chain(self.fields.values_mut()) {
            if let Value::Text(text) = value {
                fill_in(text);
            }
        }
        for value in self.payload.fields_mut().values_mut() {
            if let serde_json::Value::String(text) = value {
                fill_in(text);
            }
        }
        images.values_mut().for_each(|image| fill_in(&mut image.address));
        if let Some(links) = &mut self.links {
            let mut body = links.body.to_string();
            fill_in(&mut body);
            links.body = body.into();
        }
        self
    }
}

impl FileVersion {
    pub fn new(file: &Rendered) -> Self {
        Self {
            path: file.path().to_owned(),
            text: file.source.document.shared_text(),
            state: FileState::new(file),
        }
    }
}

impl Target {
    pub fn new(live: &Live, base: Option<&BaseRecord>, next_number: u32) -> Self {
        Self {
            id: live.id(),
            fingerprint: live.fingerprint(),
            base: base.map(|base| base.name.rev.clone()),
            next_number,
        }
    }
}

impl Blocked {
    pub fn status(&self) -> Status {
        match self.by {
            Blocker::Drift | Blocker::Conflict => Status::Drift,
            Blocker::Error => Status::Failed,
        }
    }
}
