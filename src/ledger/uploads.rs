//! The records of uploaded images, in `snapshots/uploads`. They go by the bytes, whichever file or article has those.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    DIR,
    read::Ledger,
    record::{Image, VERSION, intact, sealed},
};
use crate::{
    content::Host,
    git::{FileChange, Oid},
    text::Digest,
};

const FOLDER: &str = "uploads";
/// Stands in a payload for the address of the blob whose id follows.
const STAND_IN: &str = "https://upload.invalid/";

/// It names no path and no article, which may be private.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    version: u32,
    time: Timestamp,
    host: Host,
    image: Image,
}

impl Upload {
    pub fn new(time: Timestamp, host: Host, image: Image) -> Self {
        Self { version: VERSION, time, host, image }
    }

    /// Its path within the ledger, and its bytes. Two clones that upload the same image make two files.
    pub(super) fn file(&self) -> (String, Vec<u8>) {
        let name = Digest::of_parts([&self.image.blob, &self.image.address]);
        (format!("{FOLDER}/0001-{}.upload.json", name.prefix(16)), sealed(self))
    }
}

impl Image {
    /// One that gets its address from an upload during the apply.
    pub fn to_upload(blob: Oid) -> Self {
        Self { blob: blob.to_string(), address: format!("{STAND_IN}{blob}") }
    }

    pub fn awaits_upload(&self) -> bool {
        self.address.strip_prefix(STAND_IN) == Some(&self.blob)
    }
}

/// An upload, and its record.
pub(super) struct Found {
    address: String,
    /// `None` once other clones get the record too.
    unshared: Option<FileChange>,
}

impl Ledger<'_> {
    /// The address that the server gave these bytes.
    pub fn uploaded(&self, blob: &str) -> Option<&str> {
        Some(&self.upload(blob)?.address)
    }

    /// The record of the upload of these bytes, if only this clone has it.
    pub(super) fn unshared_upload(&self, blob: &str) -> Option<&FileChange> {
        self.upload(blob)?.unshared.as_ref()
    }

    fn upload(&self, blob: &str) -> Option<&Found> {
        self.uploads.get_or_init(|| self.read_uploads()).get(blob)
    }

    /// A copy that was altered is passed over.
    fn read_uploads(&self) -> HashMap<String, Found> {
        let (entries, mut uploads) = (|tree| self.repo.entries(tree).unwrap_or_default(), Vec::new());
        let read = |id| serde_json::from_str::<Upload>(intact(&self.repo.blob(id).ok()?)?).ok();
        for &(root, places) in &self.roots {
            let folder = entries(root).into_iter().filter(|entry| entry.name == FOLDER);
            for file in folder.flat_map(|folder| entries(folder.id)) {
                let upload =
                    read(file.id).filter(|upload| self.host.as_ref().is_none_or(|host| *host == upload.host));
                let path = format!("{}{DIR}/{FOLDER}/{}", self.prefix, file.name);
                let unshared = (!places.is_shared()).then_some(FileChange { path, blob: Some(file.id) });
                uploads.extend(upload.map(|upload| (upload, unshared)));
            }
        }
        // The earliest wins in every clone.
        uploads.sort_by_key(|(upload, unshared)| Reverse((upload.time, unshared.is_some())));
        let found =
            |(Upload { image, .. }, unshared)| (image.blob, Found { address: image.address, unshared });
        uploads.into_iter().map(found).collect()
    }
}
