//! Text: decoding, digests, and the diff and merge of prose, where a paragraph is often one long line.
//!
//! Everything here is pure and deterministic, and expects LF line ends.

mod align;
mod decode;
mod diff;
mod digest;
mod edit_map;
mod merge;
mod pattern;
mod printable;
mod revision;
mod shared;
mod splice;
mod split;

pub(crate) use self::{
    align::{Aligner, Hunk, join_across_blanks, resembles},
    decode::{lines_from, to_lf},
    digest::Digest,
    edit_map::EditMap,
    merge::{Merged, conflict},
    pattern::{Closings, pattern},
    printable::{printable, printable_lines, shell_word},
    revision::{has_merged, keeps_most_additions},
    shared::SharedText,
    split::{line_end, line_start, lines_within, words},
};
pub use self::{
    decode::decode,
    diff::Diff,
    merge::{Labels, merge},
    splice::spliced,
};
