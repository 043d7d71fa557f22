//! The ledger: immutable records of every agreement and every write, kept in git under `snapshots/`.

mod index;
mod name;
mod read;
mod record;
mod recorder;
mod remote;
mod seen;

pub use self::{
    name::{Folder, Kind, Name, Rev, Role},
    read::{Base, Damage, IntentRecord, Ledger},
    record::{
        Agreement, Checkout, Event, FileState, GitStatus, Image, Intent, LiveState, Mismatch, NewRecord,
        Origin, Record,
    },
    recorder::{Destination, Recorder, Snapshotted},
    remote::{LEASE, Remote},
    seen::{IMPORT, Seen},
};

/// The ledger's folder, in the project's root.
pub const DIR: &str = "snapshots";

/// Holds the records that this clone made, through a reset or a deleted branch.
pub const PRIVATE_REF: &str = "refs/byline/ledger";
