//! Plan, apply and undo changes to DEV (Forem) articles, from markdown files in git.
//!
//! This is a program, and its one entry is [`run`]. `ARCHITECTURE.md` describes its layers.

#![warn(unreachable_pub)]

mod check;
mod cli;
mod content;
mod error;
mod forem;
mod git;
mod github;
mod ledger;
mod mcp;
mod ops;
mod plan;
mod preview;
mod problem;
mod report;
mod sandbox;
mod setup;
mod source;
#[doc(hidden)]
pub mod testing;
mod text;

use self::{
    error::{Error, ErrorKind, Result},
    problem::{Problem, Severity, Status},
};
pub use cli::run;
