//! What the tests and the benchmark reach into. It is no interface, and changes with every release.

pub use crate::{
    check::{Occasion, Subject},
    content::{
        ArticleId, Content, Fields, Host, Key, Payload, Value, body_meaning, parse_time, references,
        split_path,
    },
    error::{Error, Result},
    forem::{
        ApiKey, Cleared, Clock, Connection, Failure, Http, Listing, Reader, Request, Response, SkippingClock,
        Stored, Token, Transport, Watch, Writer, original_cover, stored_title,
    },
    git::{FileChange, Oid, Pushed, Repo},
    ledger::{DIR, Folder, Kind, Ledger, NewIntent, PRIVATE_REF, Record, Recorder, Snapshotted},
    ops::{
        ApplyOptions, CheckReport, Diagnosis, Drafted, History, Outcome, Overview, PlanOptions, Proposal,
        PullOptions, Run, Session, State, WriteStatus,
    },
    plan::{Plan, SavedPlan},
    problem::{Problem, Status},
    report::{FailureReport, PlanReport, PullReport, RunReport, count},
    setup::Imported,
    source::{
        CheckConfig, Credentials, Document, MAX_FILE_BYTES, Project, Rendered, Selector, Source, Workspace,
    },
    text::{Diff, Labels, decode, merge, spliced},
};

pub mod check {
    pub use crate::check::file;
}

pub mod git {
    pub use crate::git::Error;
}

pub mod json {
    pub use crate::report::render;
}

pub mod labels {
    pub use crate::forem::{carry_labels, drop_labels, same_but_for_labels};
}

pub mod markdown {
    pub use crate::content::mentions;
}

pub mod ops {
    pub use crate::ops::{apply, forget, history, pull};
}

pub mod yaml {
    pub use crate::content::compose;
}

/// The stand-in server.
pub mod sandbox {
    pub use crate::sandbox::*;
}
