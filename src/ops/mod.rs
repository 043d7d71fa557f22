//! The operations behind the commands: the only code that joins files, ledger and server.

pub(crate) mod apply;
mod check;
mod doctor;
mod forget;
mod gather;
mod history;
mod new;
mod new_file;
mod preview;
mod proposal;
mod publish;
mod pull;
mod session;
mod status;
mod workspace;

pub(crate) use self::{
    apply::WriteReport,
    check::{check, find_project},
    doctor::{Check, Verdict, doctor},
    forget::Forgotten,
    gather::{has_other_authors, keyless_authors},
    history::{Revision, Shown, show},
    new::new_article,
    new_file::file_text,
    preview::{Article, Articles, Checkout, Entry, Target, Unsent},
    publish::{Publication, PublishOptions, Published, publish},
    pull::{PullResult, Pulled, PulledFile},
    session::Seat,
    status::{Listed, Standing, Visibility, status},
};
pub use self::{
    apply::{ApplyOptions, Outcome, Run, apply},
    check::CheckReport,
    doctor::Diagnosis,
    forget::forget,
    gather::{PlanOptions, State},
    history::{History, WriteStatus, history},
    new::Drafted,
    proposal::Proposal,
    pull::{PullOptions, pull},
    session::Session,
    status::Overview,
};

/// Passes a panic on, as if the work had been done on this thread.
pub(crate) fn join<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
