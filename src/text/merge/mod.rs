//! A three-way merge that looks inside paragraphs.

mod regions;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;

use self::regions::{Region, Unit, regions};
use super::{
    align::{Aligner, Hunk},
    printable::printable,
    split,
};

/// The names that conflict markers give to the two sides.
#[derive(Debug, Clone, Copy)]
pub struct Labels<'a> {
    pub ours: &'a str,
    pub theirs: &'a str,
}

/// The text that a merge produced.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merged {
    /// Holds the changes of both sides.
    Clean(String),
    /// Holds git-style conflict markers around whole lines.
    Conflicted(String),
}

impl Merged {
    pub fn text(&self) -> &str {
        let (Self::Clean(text) | Self::Conflicted(text)) = self;
        text
    }
}

/// Combines what `ours` and `theirs` changed in `base`: by line, and by sentence where lines collide.
///
/// Different edits to one sentence conflict, as do different insertions at one place and an edit
/// inside text that the other side deleted.
pub fn merge(base: &str, ours: &str, theirs: &str, labels: Labels<'_>) -> Merged {
    // The last line feed is merged on its own, so that a line without one is never glued to another.
    let open_ended =
        if is_open_ended(ours) == is_open_ended(base) { is_open_ended(theirs) } else { is_open_ended(ours) };
    let [base, ours, theirs] = [base, ours, theirs].map(terminated);

    let mut aligner = Aligner::new();
    let mut text = String::new();
    let mut clean = true;
    for region in regions(&mut Aligner::new(), Unit::Line, &base, &ours, &theirs) {
        match region {
            Region::Settled(lines) => text += &lines,
            Region::Disputed { base, ours, theirs } => {
                let sentences = regions(&mut aligner, Unit::Sentence, &base, &ours, &theirs);
                match sentences.into_iter().map(Region::settled).collect::<Option<String>>() {
                    Some(lines) => text += &lines,
                    None => {
                        text += &conflict(&ours, &theirs, labels);
                        clean = false;
                    }
                }
            }
        }
    }

    if !clean {
        return Merged::Conflicted(text);
    }
    if miscounts_a_sentence([&base, &ours, &theirs, &text]) {
        return Merged::Conflicted(conflict(&ours, &theirs, labels));
    }
    if open_ended {
        text.pop();
    }
    Merged::Clean(text)
}

fn is_open_ended(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

fn terminated(text: &str) -> Cow<'_, str> {
    if is_open_ended(text) { format!("{text}\n").into() } else { text.into() }
}

/// Whether the merge lost, repeated or revived a sentence that no version has twice. Alignment
/// knows nothing of moves, so that can happen when a side reorders.
fn miscounts_a_sentence(base_ours_theirs_merged: [&str; 4]) -> bool {
    let mut counts: HashMap<&str, [usize; 4]> = HashMap::new();
    for (version, text) in base_ours_theirs_merged.into_iter().enumerate() {
        for sentence in split::sentences(text).into_iter().filter(|token| !split::is_blank(token)) {
            counts.entry(sentence).or_default()[version] += 1;
        }
    }
    counts.into_iter().any(|(sentence, count)| match count {
        [1, 1, 1, merged] => merged != 1,
        [1, 1, 0, merged] | [1, 0, 1, merged] => merged != 0,
        // Markup such as a code fence may well be added in two places.
        [0, 1, 1, merged] => merged != 1 && sentence.ends_with(['.', '!', '?', '。', '！', '？']),
        _ => false,
    })
}

/// Both versions, with markers around the lines in which they differ.
pub(crate) fn conflict(ours: &str, theirs: &str, labels: Labels<'_>) -> String {
    let (ours, theirs) = (split::lines(ours), split::lines(theirs));
    let Hunk { old, new } = Hunk::trimmed(&ours, &theirs);
    format!(
        "{}<<<<<<< {}\n{}=======\n{}>>>>>>> {}\n{}",
        ours[..old.start].concat(),
        printable(labels.ours),
        ours[old.clone()].concat(),
        theirs[new].concat(),
        printable(labels.theirs),
        ours[old.end..].concat(),
    )
}
