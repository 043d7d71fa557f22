//! Text algorithms for prose, where a paragraph is often one long line.
//!
//! Everything here is pure and deterministic, and expects LF line ends.

mod align;
pub mod diff;
mod merge;
mod printable;
mod revision;
mod split;

pub use diff::Diff;
pub use merge::{Labels, Merged, conflict, merge};
pub use printable::{printable, printable_lines, shell_word};
pub use revision::{has_merged, keeps_most_additions};
