//! Noticing saves. Each folder is watched by itself, so that `.git` and `node_modules` cost nothing.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::mpsc::Sender,
};

use notify::{Event, PathOp, RecommendedWatcher, Watcher};

use super::server::Message;
use crate::{Error, Result};

pub(super) struct Folders {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
}

impl Folders {
    pub(super) fn new(messages: Sender<Message>) -> Result<Self> {
        let pass_on = move |event: notify::Result<Event>| {
            let message = match event {
                // The preview's own reading is reported too.
                Ok(event) if event.kind.is_access() => return,
                Ok(event) if !event.need_rescan() => Message::Saved(event.paths),
                _ => Message::Lost,
            };
            // It fails only while the process ends.
            let _ = messages.send(message);
        };
        Ok(Self {
            watcher: notify::recommended_watcher(pass_on).map_err(|cause| cannot_watch(&cause))?,
            watched: HashSet::new(),
        })
    }

    /// For a folder that is missing, it watches where that would appear.
    pub(super) fn watch<'p>(&mut self, folders: impl IntoIterator<Item = &'p Path>) -> Result<()> {
        let existing =
            folders.into_iter().filter_map(|folder| folder.ancestors().find(|folder| folder.is_dir()));
        let new = existing.filter(|&folder| self.watched.insert(folder.to_owned()));
        let new = Vec::from_iter(new.map(PathOp::watch_non_recursive));
        if new.is_empty() {
            return Ok(());
        }
        self.watcher.update_paths(new).map_err(|cause| cannot_watch(&cause))
    }

    pub(super) fn has(&self, folder: &Path) -> bool {
        self.watched.contains(folder)
    }

    /// A folder that was deleted and made again is a new one to the system.
    pub(super) fn forget(&mut self) {
        self.watched.clear();
    }
}

fn cannot_watch(cause: &dyn std::error::Error) -> Error {
    Error::new(format!("cannot watch the files: {cause}"))
        .hint("`byline preview --out DIR` needs no watching.")
}
