//! Carrying an edit of the rendered body back into the file, through one layer after another.
//!
//! Each conversion is looked for in the edited text, and the file's spelling is put in its place. Then the pass runs
//! over the result, and whatever does not give the edited text again is taken out. So an embed that an edit has moved
//! into a code block stays the example that it has become.

use std::collections::HashSet;

use super::{
    Rendered, footer,
    jekyll::{is_raw_tag, with_raw_tags},
    layer::{ConversionKind, Layer},
    mend::Held,
    pass::{Pass, Setting},
    placement::Placement,
};
use crate::{
    content::{body_meaning, merge_bodies, skip_blank_lines},
    source::project::Project,
    text::{Labels, Merged, spliced},
};

/// The file's next body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unrendered {
    Clean(String),
    /// The edit has changed something that the file's syntax cannot follow.
    Conflict {
        /// Keeps that syntax, and lacks that part of the edit.
        ours: String,
        /// Has the whole edit, in DEV's syntax where it must.
        theirs: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Winner {
    File,
    Edit,
}

impl Project {
    /// The body of `file` that would render as `edited`. What the edit has not touched keeps its bytes.
    pub fn unrender(&self, file: &Rendered, edited: &str) -> Unrendered {
        let edited = with_margins_of(&file.content.body, edited);
        let [ours, theirs] = [Winner::File, Winner::Edit]
            .map(|winner| self.carry_back(&file.layers, file, None, &edited, winner));
        if ours == theirs { Unrendered::Clean(ours) } else { Unrendered::Conflict { ours, theirs } }
    }

    /// The body of `file` that would render as `earlier`, which is another version of it. What both have is spelt as
    /// `file` spells it, since that may say more than is sent. `None` if a comment of `file` has no place in it.
    pub fn revert(&self, file: &Rendered, earlier: &Rendered) -> Option<String> {
        let body = self.carry_back(&file.layers, file, Some(earlier), &earlier.content.body, Winner::Edit);
        let mut unsent = file.layers.iter().flat_map(|layer| {
            let unsent =
                layer.conversions.iter().filter(|found| matches!(found.kind, ConversionKind::Unsent));
            unsent.map(|found| layer.input[found.input.clone()].trim())
        });
        let kept: HashSet<&str> = body.lines().map(str::trim).collect();
        let is_the_footers = |text: &str| {
            self.footer.as_ref().is_some_and(|footer| footer.contains(text)) && !file.text().contains(text)
        };
        unsent
            .all(|text| {
                kept.contains(text) || body.contains(text) || is_raw_tag(text) || is_the_footers(text)
            })
            .then(|| body.clone())
    }

    fn carry_back(
        &self,
        layers: &[Layer],
        file: &Rendered,
        earlier: Option<&Rendered>,
        edited: &str,
        winner: Winner,
    ) -> String {
        let held = Held::new([edited]);
        let mut setting = Setting::new(self, &file.source, Some(&held));
        setting.better = earlier.into_iter().chain([file]).flat_map(|file| file.better.clone()).collect();
        layers.iter().rev().fold(edited.to_owned(), |edited, layer| {
            let earlier =
                earlier.and_then(|earlier| earlier.layers.iter().find(|other| other.pass == layer.pass));
            layer.unrender(&setting, earlier, &edited, winner)
        })
    }

    /// Whether `edited` still has the footer that `file` was given; `None` if it was given none.
    pub fn keeps_footer(&self, file: &Rendered, edited: &str) -> Option<bool> {
        let position = file.layers.iter().position(|layer| layer.pass == Pass::Footer)?;
        let (layer, later) = (&file.layers[position], &file.layers[position + 1..]);
        let footer = &layer.output[layer.conversions.first()?.output.clone()];
        let edited = with_margins_of(&file.content.body, edited);
        Some(footer::is_in(&self.carry_back(later, file, None, &edited, Winner::Edit), footer))
    }
}

impl Unrendered {
    pub fn with_markers(self, labels: Labels) -> Merged {
        match self {
            Self::Clean(body) => Merged::Clean(body),
            Self::Conflict { ours, theirs } => merge_bodies(None, &ours, &theirs, labels),
        }
    }
}

/// `edited` with the blank lines that stand around `body`. DEV keeps none, so they are never part of an edit.
fn with_margins_of(body: &str, edited: &str) -> String {
    let text = skip_blank_lines(body);
    let ending = if text.is_empty() {
        &edited[edited.trim_ascii_end().len()..]
    } else {
        &text[text.trim_ascii_end().len()..]
    };
    [&body[..body.len() - text.len()], &body_meaning(edited), ending].concat()
}

impl Layer {
    fn unrender(&self, setting: &Setting, earlier: Option<&Self>, edited: &str, winner: Winner) -> String {
        let mut candidates = match earlier {
            _ if *self.output == *edited => return self.input.to_string(),
            None if self.pass.is_mend() && self.conversions.is_empty() => return edited.to_owned(),
            // Two ways to wrap one paragraph do not mix.
            Some(earlier) if self.pass == Pass::Unwrap => {
                return earlier.unrender(setting, None, edited, winner);
            }
            Some(earlier) => {
                with_fallback(self.placements(setting, edited), earlier.placements(setting, edited))
            }
            None => self.placements(setting, edited),
        };
        candidates
            .sort_by_key(|placed| (placed.span.start, !placed.span.is_empty(), !placed.text.ends_with('\n')));
        loop {
            let (chosen, spare) = without_overlaps(candidates);
            let text = spliced(edited, chosen.iter().map(|placed| (placed.span.clone(), &placed.text)));
            let proofs = self.proofs(setting, &text, edited, &chosen);
            if proofs.iter().all(|&holds| holds) {
                return if self.pass == Pass::Jekyll { with_raw_tags(&text, &self.input) } else { text };
            }
            let reviewed = chosen.into_iter().zip(proofs).filter_map(|(placed, holds)| match holds {
                true => Some(placed),
                false => Some(Placement::unproven(
                    placed.span,
                    placed.at_stake.filter(|_| winner == Winner::File)?,
                )),
            });
            candidates = reviewed.chain(spare).collect();
            candidates.sort_by_key(|placed| (placed.span.start, !placed.span.is_empty()));
        }
    }
}

/// `ours`, then those of `theirs` that add something. Unsent text gives way to the same text, or to any in its place.
fn with_fallback(mut ours: Vec<Placement>, mut theirs: Vec<Placement>) -> Vec<Placement> {
    let unsent = || ours.iter().filter(|placed| placed.span.is_empty());
    let places: HashSet<usize> = unsent().map(|placed| placed.span.start).collect();
    let texts: HashSet<&str> =
        unsent().filter_map(|placed| placed.at_stake.as_deref()).map(str::trim).collect();
    theirs.retain(|placed| {
        let is_there = texts.contains(placed.text.trim()) && !is_raw_tag(&placed.text);
        !placed.span.is_empty() || !(places.contains(&placed.span.start) || is_there)
    });
    ours.append(&mut theirs);
    ours
}

/// Those of `sorted` that no earlier one overlaps, and the others. Unsent text only steps aside.
fn without_overlaps(sorted: Vec<Placement>) -> (Vec<Placement>, Vec<Placement>) {
    let (mut chosen, mut spare, mut end) = (Vec::new(), Vec::new(), 0);
    for mut placed in sorted {
        if placed.span.is_empty() {
            placed.span = placed.span.start.max(end)..placed.span.start.max(end);
        }
        if placed.span.start < end {
            spare.push(placed);
        } else {
            end = placed.span.end;
            chosen.push(placed);
        }
    }
    (chosen, spare)
}
