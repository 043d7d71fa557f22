//! Carrying an edit of the rendered body back into the file, through one layer after another.
//!
//! Each conversion is looked for in the edited text, and the file's spelling is put in its place. Then the pass runs
//! over the result, and whatever does not give the edited text again is taken out. So an embed that an edit has moved
//! into a code block stays the example that it has become.

use std::{collections::HashMap, ops::Range};

use super::{
    Pass, Rendered,
    layer::{Conversion, ConversionKind, Inverse, Layer},
    unwrap::hard_breaks,
};
use crate::{
    content::{body_meaning, merge_bodies, references, skip_blank_lines},
    source::{
        project::Project,
        site::{Page, escaped_shortcodes},
    },
    text::{EditMap, Labels, Merged, spliced},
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

/// The file's spelling for the bytes `span` of the edited text.
pub struct Placement {
    pub span: Range<usize>,
    pub text: String,
    /// What the file must not lose without a conflict, should `text` not render as the edited text.
    at_stake: Option<String>,
    needs_proof: bool,
}

impl Project {
    /// The body of `file` that would render as `edited`. What the edit has not touched keeps its bytes.
    pub fn unrender(&self, file: &Rendered, edited: &str) -> Unrendered {
        let page = Page::new(self, &file.source);
        let edited = with_margins_of(&file.content.body, edited);
        let [ours, theirs] = [Winner::File, Winner::Edit].map(|winner| {
            let layers = file.layers.iter().rev();
            layers.fold(edited.clone(), |edited, layer| layer.unrender(page.as_ref(), &edited, winner))
        });
        if ours == theirs { Unrendered::Clean(ours) } else { Unrendered::Conflict { ours, theirs } }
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
    fn unrender(&self, page: Option<&Page>, edited: &str, winner: Winner) -> String {
        if *self.output == *edited {
            return self.input.to_string();
        }
        let mut placements = self.placements(edited, &EditMap::new(&self.output, edited));
        loop {
            let text = spliced(edited, placements.iter().map(|placed| (placed.span.clone(), &placed.text)));
            let proofs = self.proofs(page, &text, edited, &placements);
            if proofs.iter().all(|&holds| holds) {
                return text;
            }
            let reviewed = placements.into_iter().zip(proofs).filter_map(|(placed, holds)| match holds {
                true => Some(placed),
                false => {
                    let text = placed.at_stake.filter(|_| winner == Winner::File)?;
                    Some(Placement::unproven(placed.span, text))
                }
            });
            placements = reviewed.collect();
        }
    }

    /// For each placement, whether the pass turns it back into the text that it stands for.
    fn proofs(&self, page: Option<&Page>, text: &str, edited: &str, placements: &[Placement]) -> Vec<bool> {
        let redone = self.pass.run(page, text).replacements;
        let (mut added, mut removed) = (0, 0);
        let holds = |placed: &Placement| {
            let start = placed.span.start + added - removed;
            (added, removed) = (added + placed.text.len(), removed + placed.span.len());
            let found = redone.get(redone.partition_point(|found| found.span.end <= start));
            !placed.needs_proof
                || found.is_some_and(|found| {
                    found.span.start <= start
                        && found.span.end >= start + placed.text.len()
                        && text[found.span.clone()].trim() == placed.text.trim()
                        && (self.pass == Pass::Urls || found.text == edited[placed.span.clone()])
                })
        };
        placements.iter().map(holds).collect()
    }

    fn placements(&self, edited: &str, map: &EditMap) -> Vec<Placement> {
        // New text that the pass would convert is spelt so that it is left alone.
        let escapes: Vec<_> = match self.pass {
            Pass::HugoShortcodes => {
                escaped_shortcodes(edited).filter(|(span, _)| map.is_edited(span)).collect()
            }
            Pass::Unwrap => hard_breaks(edited).collect(),
            _ => Vec::new(),
        };
        let mut found: Vec<_> =
            escapes.into_iter().map(|(span, text)| Placement::unproven(span, text)).collect();
        for conversion in &self.conversions {
            match conversion.kind.is_unsent() {
                true => found.extend(self.place_unsent(conversion, edited, map)),
                false => found.extend(self.place(conversion, edited, map)),
            }
        }
        found.extend(self.place_addresses(edited, map));
        without_overlaps(found)
    }

    /// Where the conversion's output stands untouched, moved or copied; or else where it was edited.
    fn place(&self, conversion: &Conversion, edited: &str, map: &EditMap) -> Vec<Placement> {
        let (typed, span) = (&self.input[conversion.input.clone()], &conversion.output);
        let output = &self.output[span.clone()];
        let copies = map
            .copies(span.start)
            .filter(|&at| edited.get(at..).is_some_and(|rest| rest.starts_with(output)));
        let mut found: Vec<_> = copies.map(|at| Placement::new(at..at + output.len(), typed)).collect();
        // What still stands in the old place of a line that has moved is there by chance.
        if found.is_empty() || !map.has_moved(span.start) {
            found.extend(map.untouched(span.clone()).map(|span| Placement::new(span, typed)));
        }
        match conversion.kind {
            ConversionKind::Construct(inverse) if found.is_empty() => {
                Vec::from_iter(self.place_edited(conversion, inverse, edited, map))
            }
            _ => found,
        }
    }

    /// `None` if the edit has deleted the construct.
    fn place_edited(
        &self,
        conversion: &Conversion,
        inverse: Option<Inverse>,
        edited: &str,
        map: &EditMap,
    ) -> Option<Placement> {
        let (typed, span) = (&self.input[conversion.input.clone()], &conversion.output);
        let remains: Vec<_> = map.remaining_text(span.clone()).collect();
        let (first, end) = (remains.first()?, edited[..remains.last()?.new.end].trim_end().len());
        let start = if first.old.start == span.start { first.new.start } else { map.position(span.start) };
        let is_mostly_kept = 2 * remains.iter().map(|run| run.old.len()).sum::<usize>() > span.len();

        let inverted = inverse.and_then(|inverse| inverse(typed, &edited[start..]));
        let (span, text) = match inverted.filter(|(length, _)| start + length >= end) {
            Some((length, text)) => (start..start + length, text),
            None if is_mostly_kept => (start..end, typed.to_owned()),
            None => return None,
        };
        Some(Placement { span, text, at_stake: Some(typed.to_owned()), needs_proof: true })
    }

    /// `None` for an attribute of text that the edit has deleted.
    pub(super) fn place_unsent(
        &self,
        conversion: &Conversion,
        edited: &str,
        map: &EditMap,
    ) -> Option<Placement> {
        let (typed, at) = (&self.input[conversion.input.clone()], conversion.output.start);
        let line = map.line(at);
        let moved = map.copies(at).next().filter(|_| map.has_moved(at) && !typed.ends_with('\n'));
        let position = match (moved, conversion.kind) {
            (Some(moved), _) => moved,
            (None, ConversionKind::Attribute) => {
                let owner = map.remaining_text(line.start..at).next_back()?;
                match at == line.end {
                    true => {
                        edited[owner.new.end..].find('\n').map_or(edited.len(), |end| owner.new.end + end)
                    }
                    false => (owner.old.end == at).then_some(owner.new.end)?,
                }
            }
            _ if typed.ends_with('\n') => {
                // A line that opens a paragraph stays with it. Any other stays with what is above.
                let opens = !typed.ends_with("\n\n") && (at == 0 || self.output[..at].ends_with("\n\n"));
                let below = map.remaining_text(line).next().filter(|_| opens);
                let position = below.map_or(map.position(at), |run| run.new.start);
                edited[..position].rfind('\n').map_or(0, |newline| newline + 1)
            }
            _ if at == self.output.len() => edited.len(),
            _ => map.position(at),
        };
        // A passage that is now alone on its line would take that line along.
        let (before, after) = edited.split_at(position);
        let is_alone = (before.is_empty() || before.ends_with('\n')) && after.starts_with('\n');
        let text = if is_alone && !typed.ends_with('\n') { format!("{typed}\n") } else { typed.to_owned() };
        let at_stake = matches!(conversion.kind, ConversionKind::Unsent).then(|| text.clone());
        Some(Placement { at_stake, ..Placement::new(position..position, &text) })
    }

    /// The links and images that the edit has added or moved, where the file has a spelling for the address.
    fn place_addresses(&self, edited: &str, map: &EditMap) -> Vec<Placement> {
        let spellings: HashMap<&str, &str> = (self.conversions.iter().rev())
            .map(|found| (&self.output[found.output.clone()], &self.input[found.input.clone()]))
            .collect();
        let found =
            references(edited, |found| spellings.contains_key(found.address) && map.is_edited(&found.span));
        found.into_iter().map(|found| Placement::new(found.span, spellings[found.address])).collect()
    }
}

impl Placement {
    fn new(span: Range<usize>, text: &str) -> Self {
        Self { span, text: text.to_owned(), at_stake: None, needs_proof: true }
    }

    fn unproven(span: Range<usize>, text: String) -> Self {
        Self { span, text, at_stake: None, needs_proof: false }
    }
}

/// In order, with whole lines first. Of two that overlap the earlier wins, but unsent text only steps aside.
pub fn without_overlaps(mut placements: Vec<Placement>) -> Vec<Placement> {
    placements
        .sort_by_key(|placed| (placed.span.start, !placed.span.is_empty(), !placed.text.ends_with('\n')));
    let mut end = 0;
    placements.retain_mut(|placed| {
        if placed.span.is_empty() {
            placed.span = placed.span.start.max(end)..placed.span.start.max(end);
        }
        let is_free = placed.span.start >= end;
        end = if is_free { placed.span.end } else { end };
        is_free
    });
    placements
}
