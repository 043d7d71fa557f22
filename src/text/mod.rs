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

pub(crate) use self::pattern::pattern;
pub use self::{
    align::resembles,
    decode::{decode, lines_from, to_lf},
    diff::Diff,
    digest::Digest,
    edit_map::EditMap,
    merge::{Labels, Merged, conflict, merge},
    printable::{printable, printable_lines, shell_word},
    revision::{has_merged, keeps_most_additions},
    shared::SharedText,
    splice::spliced,
    split::{line_end, line_start, lines_within},
};
