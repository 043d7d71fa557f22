//! The ledger: immutable records of every agreement and every write, kept in git under `snapshots/`.

mod index;
mod name;
mod read;
mod record;
mod recorder;
mod remote;
mod seen;

pub use name::{Folder, Kind, Name, Rev, Role};
pub use read::{Base, Damage, IntentRecord, Ledger};
pub use record::{
    Agreement, Custody, Event, FileState, Intent, LiveState, Mismatch, NewRecord, Origin, Record, Source,
    Unreadable,
};
pub use recorder::{Destination, Recorder, Snapshotted};
pub use remote::{LEASE, Remote};
pub use seen::{IMPORT, Seen};

/// The ledger's folder, in the project's root.
pub const DIR: &str = "snapshots";

/// Holds the records that this clone made, through a reset or a deleted branch.
pub const PRIVATE_REF: &str = "refs/byline/ledger";
