//! What a plan says of one article: a write, or drift.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    caution::{Caution, cautions},
    compare::Comparison,
    difference::Difference,
    saved::{FileVersion, PendingLinks, Target, Write},
};
use crate::content::Value;
use crate::ledger::Image;
use crate::{
    content::{ArticleId, Content, Key, Live, Metadata, Patch, Payload, body_lines},
    source::{Mend, Mended, Rendered},
    text::{Diff, Digest},
};

#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    pub title: String,
    /// As the file names them.
    pub author: Option<String>,
    /// The live article and its fingerprint; `None` for a create.
    pub live: Option<(Metadata, Digest)>,
    /// For a write, from live to file. For drift, what changed on the server, or else how the file differs.
    pub difference: Difference,
    pub action: Action,
    pub effect: Effect,
    /// The mends in what the write sends.
    pub mended: Mended,
    /// Whether the difference may show text of a draft or a scheduled post that the file never had.
    pub quotes_draft: bool,
}

/// What a write means to readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Draft,
    Update,
    Publish,
    Schedule(Timestamp),
    Unpublish,
}

impl Effect {
    fn of(current: &Content, patch: &Patch, is_new: bool, now: Timestamp) -> Self {
        let mut next = current.clone();
        next.fields.extend(patch.fields.clone());
        let waits = |content: &Content| {
            content.get(Key::PublishedAt).and_then(Value::as_time).filter(|&time| time > now)
        };
        let [before, after] = [current, &next].map(|content| content.is_published().then(|| waits(content)));
        match after {
            _ if is_new && after.is_none() => Self::Draft,
            _ if before == after => Self::Update,
            None => Self::Unpublish,
            Some(None) => Self::Publish,
            Some(Some(time)) => Self::Schedule(time),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Write { write: Box<Write>, cautions: Vec<Caution>, overwrites_drift: bool },
    Drift(Drift),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Drift {
    /// Only the live article changed. Nothing is blocked.
    LiveChanged,
    BothChanged,
    /// The two differ, and no record says which is newer.
    NoBase,
    /// The base comes from text that this checkout has never had.
    UnseenBase,
}

impl Change {
    /// `existing` is `None` for a create.
    pub(super) fn writing(
        file: &Rendered,
        existing: Option<(&Live, Target)>,
        patch: &Patch,
        payload: Payload,
        now: Timestamp,
    ) -> Self {
        let ((live, target), pending) = (existing.unzip(), &file.pending);
        let current = live.map_or_else(Content::default, Live::content);
        let links = (!pending.is_empty())
            .then(|| PendingLinks { pending: pending.clone(), body: file.content.body.clone() });
        let announce =
            |value: &Value| value.as_text().map_or(value.clone(), |text| Value::Text(announced(text, file)));
        let shown = Patch {
            fields: patch.fields.iter().map(|(&key, value)| (key, announce(value))).collect(),
            body: patch.body.as_ref().map(|body| announced(body, file)),
        };
        let (fields, edits_body) = (patch.fields.clone(), patch.body.is_some());
        let body_before_uploads =
            file.images.values().any(Image::awaits_upload).then(|| file.content.body.to_string());
        let version = FileVersion::new(file);
        let write = Write {
            file: version,
            target,
            fields,
            edits_body,
            payload,
            links,
            body_before_uploads,
            after: None,
        };
        let mut cautions = cautions(live, &current, patch, now);
        let images = Vec::from_iter(write.uploads().map(|(path, _)| path.clone()));
        cautions.extend((!images.is_empty()).then_some(Caution::Upload { images }));
        let action = Action::Write { write: write.into(), cautions, overwrites_drift: false };
        let mut mended = file.mended.clone();
        mended.retain(|&mend, _| {
            edits_body && mend != Mend::Address
                || mend == Mend::Address
                    && [Key::CoverImage, Key::CanonicalUrl].iter().any(|key| patch.fields.contains_key(key))
        });
        Self {
            mended,
            effect: Effect::of(&current, patch, live.is_none(), now),
            ..Self::new(file, live, Difference::of_patch(&current, &shown), action)
        }
    }

    /// Shows the step from `before` to the body of `after`, in place of the bodies that the write compares.
    pub fn show_bodies(&mut self, before: &str, after: &Rendered) {
        let diff = Diff::new(&body_lines(before), &body_lines(&announced(&after.content.body, after)));
        self.difference.body =
            Difference { body: Some(diff), ..Difference::default() }.in_source_of(after).body;
    }

    pub(super) fn drifted(
        Comparison { file, live, base, parts, .. }: &Comparison,
        patch: &Patch,
        drift: Drift,
    ) -> Self {
        let (current, edited) = (live.content(), parts.live_changes());
        let difference = match base {
            Some(base)
                if drift != Drift::UnseenBase && !edited.is_empty() && base.mismatch.disputed.is_empty() =>
            {
                Difference::between(&base.live.content(), &current, &edited)
            }
            _ => Difference::between(&file.content, &current, &patch.parts()),
        };
        Self::new(file, Some(live), difference, Action::Drift(drift))
    }

    fn new(file: &Rendered, live: Option<&Live>, difference: Difference, action: Action) -> Self {
        Self {
            path: file.path().to_owned(),
            title: file.content.title().to_owned(),
            author: file.source.author.clone(),
            live: live.map(|live| (live.meta.clone(), live.fingerprint())),
            difference: difference.in_source_of(file),
            action,
            effect: Effect::Update,
            mended: Mended::new(),
            quotes_draft: false,
        }
    }

    /// `None` for a create, and where the audience may not see the address.
    pub fn link(&self) -> Option<String> {
        self.live.as_ref().filter(|(live, _)| !live.url.is_empty()).map(|(live, _)| live.link())
    }

    pub fn id(&self) -> Option<ArticleId> {
        self.live.as_ref().map(|(live, _)| live.id)
    }

    pub fn write(&self) -> Option<&Write> {
        if let Action::Write { write, .. } = &self.action { Some(write) } else { None }
    }

    pub fn drift(&self) -> Option<Drift> {
        if let Action::Drift(drift) = self.action { Some(drift) } else { None }
    }
}

/// `body` without the stand-in addresses of `file`.
fn announced(body: &str, file: &Rendered) -> String {
    let uploads = file.images.values().filter(|image| image.awaits_upload()).map(|image| &image.address);
    file.pending
        .keys()
        .chain(uploads)
        .fold(body.to_owned(), |body, stand_in| body.replace(stand_in, "<known after apply>"))
}

impl Drift {
    /// Completes a sentence that starts with the article.
    pub fn cause(self) -> &'static str {
        match self {
            Self::LiveChanged => "changed on DEV, while the file did not",
            Self::BothChanged => "changed on DEV, and the file changed too",
            Self::NoBase => "differs on DEV, and no record says which side is newer",
            Self::UnseenBase => "was last written from text that this checkout has never had",
        }
    }

    pub fn blocks(self) -> bool {
        self != Self::LiveChanged
    }
}
