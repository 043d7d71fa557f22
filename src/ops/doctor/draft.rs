//! The one draft that `doctor` writes. Like any article, it is snapshotted and checked before each write.

use std::{collections::BTreeMap, path::Path, time::Duration};

use serde_json::Value as Json;

use crate::{
    Error, Result,
    content::{ArticleId, Fields, Live, Payload},
    forem::{Delivery, Listing, Reader, Receipt, Sent, Writer},
    git::Repo,
    ledger::{
        Checkout, Destination, FileState, GitStatus, Intent, NewIntent, Operation, Origin, Reason, Recorder,
    },
    source::Project,
    text::Digest,
};

pub(super) const TITLE: &str = "Scratch draft of byline doctor";
/// The titles that the draft has for a moment, and keeps if a run is cut off.
pub(super) const TITLE_IN_FRONT_MATTER: &str = "Scratch draft of byline doctor, in front matter";
pub(super) const TITLE_WITH_SYMBOLS: &str = "Scratch draft of byline doctor → × — ✓";
/// Reads in a row that may come back too late to vouch for a write.
const SLOW_READS: usize = 4;

pub(super) struct Draft<'a> {
    pub reader: &'a Reader,
    pub writer: Writer<'a>,
    /// One with the default config.
    pub project: Project,
    recorder: Recorder<'a>,
    listing: Listing,
    /// `None` until the first write has created it.
    id: Option<ArticleId>,
}

impl Live {
    /// It goes by its title, since whether a token lasts is one of the questions. Once someone has retitled or
    /// published it, it is theirs.
    pub fn is_doctors_draft(&self) -> bool {
        // Which symbols a title keeps is another.
        let words = self.meta.title.trim_end_matches(|c: char| !c.is_ascii_graphic());
        !self.meta.published
            && self.meta.has_temporary_address()
            && [TITLE, TITLE_IN_FRONT_MATTER].contains(&words)
    }
}

/// The snapshots go to a repository of their own in `dir`, so that the project's ledger has only its articles.
pub(super) fn with(
    dir: &Path,
    reader: &Reader,
    listing: Listing,
    work: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<()> {
    let repo = Repo::scratch(dir, "byline")?;
    let id = listing.iter().find(|live| live.is_doctors_draft()).map(Live::id);
    work(&mut Draft {
        reader,
        writer: Writer::new(reader),
        project: Project::open(repo.work_dir(), repo.work_dir())?,
        recorder: Recorder::open(&repo, "", Destination::CurrentBranch)?,
        listing,
        id,
    })
}

impl Draft<'_> {
    pub(super) fn exists(&self) -> bool {
        self.id.is_some()
    }

    /// As it was last listed.
    pub(super) fn live(&self) -> Result<&Live> {
        match self.id.and_then(|id| self.listing.get(id)) {
            Some(live) if live.is_doctors_draft() => Ok(live),
            Some(live) => Err(Error::new(format!("article {} has been published or retitled", live.id()))
                .hint(format!("Look at {}. byline leaves it alone from now on.", live.meta.link()))),
            None => Err(Error::new("the draft is not among the account's articles")),
        }
    }

    fn reread(&mut self) -> Result<()> {
        match self.id {
            Some(id) => self.listing.reread(self.reader, &[id]),
            None => self.listing.recheck_newest(self.reader),
        }
    }

    /// For fields that the server should take. Returns its answer, and the draft as it is listed afterwards.
    pub(super) fn save(&mut self, fields: Json) -> Result<(Receipt, Live)> {
        match self.send(fields)? {
            Sent::Answered(receipt) => Ok((*receipt, self.live()?.clone())),
            Sent::Rejected(cause) | Sent::Lost(cause) => Err(Error::new(cause).context("a write failed")),
        }
    }

    pub(super) fn send(&mut self, fields: Json) -> Result<Sent> {
        let Json::Object(mut fields) = fields else { unreachable!("the fields of a write are an object") };
        fields.insert("published".to_owned(), false.into());
        let intent = self.intent(Payload::new(fields))?;
        let mut write = self.recorder.snapshot(vec![intent], &[])?.remove(0);
        for _ in 0..SLOW_READS {
            let changed =
                || Error::new("the draft changed on DEV during the run").hint("Run the command again.");
            match self.writer.send(self.listing.clear(write).ok_or_else(changed)?)? {
                Delivery::Sent(sent) => {
                    self.id = self.id.or(sent.receipt().map(|receipt| receipt.live.id()));
                    self.reread()?;
                    return Ok(sent);
                }
                Delivery::Expired(unsent) => write = *unsent,
            }
            self.reread()?;
        }
        Err(Error::new(format!("{} answers too slowly to be written to safely", self.reader.host())))
    }

    /// The draft once the server has changed its text by itself, if that happens within `patience`.
    pub(super) fn await_change(&mut self, sent: &str, patience: Duration) -> Result<Option<Live>> {
        const LOOKS: u32 = 5;
        for _ in 0..LOOKS {
            if *self.live()?.body_markdown == *sent {
                self.reader.wait(patience / LOOKS)?;
                self.reread()?;
            }
        }
        Ok(Some(self.live()?.clone()).filter(|live| *live.body_markdown != *sent))
    }

    fn intent(&self, payload: Payload) -> Result<NewIntent> {
        let operation = match self.id {
            Some(_) => Operation::Update { before: self.live()?.clone().into(), number: 1 },
            None => Operation::Create,
        };
        let (time, text) =
            (self.reader.clock().now(), payload.body_markdown().unwrap_or_default().to_owned());
        let origin = Origin {
            time,
            host: self.reader.host().clone(),
            account: self.listing.account().clone(),
            actor: "doctor".to_owned(),
            run: time.to_string(),
            reason: Reason::Apply,
            request: None,
            path: "doctor.md".to_owned(),
            source: Checkout { commit: None, branch: None, status: GitStatus::Uncommitted, replaces: None },
            follows: None,
        };
        let (digest, fields) = (Digest::of(&text), Fields::new());
        let file = FileState {
            text_sha256: digest.clone(),
            fields: fields.clone(),
            body_sha256: digest,
            images: BTreeMap::new(),
        };
        let highest_id = self.listing.highest_id();
        let intent = Intent { file, before: None, highest_id, fields, edits_body: true, payload };
        Ok(NewIntent::new(operation, origin, intent, text.into()))
    }
}
