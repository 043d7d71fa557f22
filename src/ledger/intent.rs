//! A write on its way into the ledger: [`NewIntent`], then [`Snapshotted`] once it is durable.

use super::{
    name::{Folder, Kind, Name, Role},
    record::{Event, Intent, LiveState, NewRecord, Origin, Record},
    recorder::Recorder,
};
use crate::{Result, content::Live, text::SharedText};

/// An intent with its name and its texts.
#[derive(Clone, Debug)]
pub struct IntentRecord {
    pub name: Name,
    pub origin: Origin,
    pub intent: Intent,
    pub file_text: SharedText,
    pub before: Option<Live>,
    /// It is already recorded as missing, which only its arrival can change.
    pub was_missed: bool,
}

/// What a write does.
pub enum Operation {
    Create,
    /// With the whole article that it replaces.
    Update {
        before: Box<Live>,
        number: u32,
    },
}

/// A write that is not recorded yet. The article that it goes to is the one whose snapshot it holds.
pub struct NewIntent(IntentRecord);

/// Proof that an intent, and the article that it will replace, are durable in git. Only
/// [`Recorder::snapshot`] makes one, and sending the write uses it up.
#[derive(Debug)]
pub struct Snapshotted(IntentRecord);

impl NewIntent {
    pub fn new(operation: Operation, origin: Origin, intent: Intent, file_text: SharedText) -> Self {
        let (folder, number, before) = match operation {
            Operation::Create => (Folder::New, 1, None),
            Operation::Update { before, number } => (Folder::Article(before.id()), number, Some(*before)),
        };
        let name = Name::new(folder, number, &origin, Kind::Intent);
        let intent = Intent { before: before.as_ref().map(LiveState::new), ..intent };
        Self(IntentRecord { name, origin, intent, file_text, before, was_missed: false })
    }

    pub fn record(&self) -> &IntentRecord {
        &self.0
    }
}

impl IntentRecord {
    pub fn with_texts(&self) -> NewRecord {
        let before = self.before.iter().map(|before| (Role::Before, before.body_markdown.clone()));
        NewRecord {
            name: self.name.clone(),
            record: Record::new(self.origin.clone(), Event::Intent(self.intent.clone())),
            texts: [(Role::File, self.file_text.clone())].into_iter().chain(before).collect(),
        }
    }
}

impl Snapshotted {
    pub fn record(&self) -> &IntentRecord {
        &self.0
    }
}

impl Recorder<'_> {
    /// Commits `intents` and `others` at once, and returns the proof for each intent, in order.
    pub fn snapshot(&mut self, intents: Vec<NewIntent>, others: &[NewRecord]) -> Result<Vec<Snapshotted>> {
        let records = intents.iter().map(|intent| intent.0.with_texts()).chain(others.iter().cloned());
        self.store(records, &Vec::from_iter(intents.iter().map(NewIntent::record)))?;
        Ok(intents.into_iter().map(|intent| Snapshotted(intent.0)).collect())
    }
}
