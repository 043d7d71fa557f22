//! The ledger: immutable records of every agreement and every write, kept in git under `snapshots/`.

mod copies;
mod index;
mod intent;
mod message;
mod name;
mod read;
mod reason;
mod record;
mod recorder;
mod remote;
mod seen;
mod settings;
mod stub;
mod uploads;

pub(crate) use self::{
    copies::Damage,
    intent::{IntentRecord, Operation},
    name::{Name, Rev, Role},
    read::BaseRecord,
    reason::{Absence, Reason},
    record::{
        Agreement, Checkout, Event, FileState, GitStatus, Image, Intent, LiveState, Mismatch, NewRecord,
        Origin,
    },
    recorder::Destination,
    remote::{LEASE, Remote},
    seen::Seen,
    uploads::Upload,
};
pub use self::{
    intent::{NewIntent, Snapshotted},
    name::{Folder, Kind},
    read::Ledger,
    record::Record,
    recorder::Recorder,
};

/// The ledger's folder, in the project's root.
pub const DIR: &str = "snapshots";

/// Holds the records that this clone made, through a reset or a deleted branch.
pub const PRIVATE_REF: &str = "refs/byline/ledger";
