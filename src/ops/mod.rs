//! The operations behind the commands: the only code that joins files, ledger and server.

pub(crate) mod apply;
mod check;
mod forget;
mod gather;
mod history;
mod new;
mod new_file;
mod proposal;
mod pull;
mod session;
mod status;

pub use self::{
    apply::{ApplyOptions, Outcome, Run, WriteReport, apply},
    check::{CheckReport, check, find_project},
    forget::{Forgotten, forget},
    gather::{PlanOptions, State},
    history::{History, Revision, Shown, WriteStatus, history, show},
    new::{Drafted, new_article},
    new_file::{clean_content, file_text},
    proposal::Proposal,
    pull::{PullOptions, PullResult, Pulled, PulledFile, pull},
    session::Session,
    status::{Listed, Overview, Standing, Visibility, status},
};

/// Passes a panic on, as if the work had been done on this thread.
pub fn join<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
