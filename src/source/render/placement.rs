//! Where the conversions of a layer stand in an edited version of its output.

use std::{collections::HashMap, ops::Range};

use super::{
    Pass,
    layer::{Conversion, ConversionKind, Inverse, Layer},
};
use crate::{
    content::references,
    source::site::Page,
    text::{EditMap, resembles},
};

/// How many new lines are tried as the new place of a construct, which keeps the search linear.
const MOST_TRIES: usize = 32;

/// The file's spelling for the bytes `span` of the edited text.
pub struct Placement {
    pub span: Range<usize>,
    pub text: String,
    /// What the file must not lose without a conflict, should `text` not render as the edited text.
    pub at_stake: Option<String>,
    pub needs_proof: bool,
}

impl Layer {
    /// Those that are to win an overlap come first.
    pub fn placements(&self, page: Option<&Page>, edited: &str) -> Vec<Placement> {
        let map = &EditMap::new(&self.output, edited);
        // An edit elsewhere can make an old line break one that would be joined.
        let is_new = |span: &Range<usize>| self.pass == Pass::Unwrap || map.is_edited(span);
        let escapes = self.pass.escapes(page, edited).into_iter().filter(|(span, _)| is_new(span));
        let mut found: Vec<_> = escapes.map(|(span, text)| Placement::unproven(span, text)).collect();
        for conversion in &self.conversions {
            match conversion.kind.is_unsent() {
                true => found.extend(self.place_unsent(conversion, edited, map)),
                false => found.extend(self.place(conversion, edited, map)),
            }
        }
        found.extend(self.place_addresses(edited, map));
        found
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
                let in_place = self.place_edited(conversion, inverse, edited, map);
                Vec::from_iter(in_place.or_else(|| place_moved(typed, output, inverse?, edited, map)))
            }
            _ => found,
        }
    }

    /// `None` if the construct is gone from its place.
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
    fn place_unsent(&self, conversion: &Conversion, edited: &str, map: &EditMap) -> Option<Placement> {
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
            _ if at == self.output.len() => edited.len(),
            _ if typed.ends_with('\n') => {
                // A line that opens a paragraph stays with it. Any other stays with what is above.
                let opens = !typed.ends_with("\n\n") && (at == 0 || self.output[..at].ends_with("\n\n"));
                let below = map.remaining_text(line).next().filter(|_| opens);
                let position = below.map_or(map.position(at), |run| run.new.start);
                edited[..position].rfind('\n').map_or(0, |newline| newline + 1)
            }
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

/// A construct that the edit has both moved and changed.
fn place_moved(
    typed: &str,
    output: &str,
    inverse: Inverse,
    edited: &str,
    map: &EditMap,
) -> Option<Placement> {
    let opening = &output[..output.floor_char_boundary(2)];
    let starts = map.new_lines().filter(|&start| edited[start..].starts_with(opening));
    starts.take(MOST_TRIES).find_map(|start| {
        let (length, text) = inverse(typed, &edited[start..])?;
        resembles(output, &edited[start..start + length])
            .then(|| Placement::new(start..start + length, &text))
    })
}

impl Placement {
    fn new(span: Range<usize>, text: &str) -> Self {
        Self { span, text: text.to_owned(), at_stake: None, needs_proof: true }
    }

    pub fn unproven(span: Range<usize>, text: String) -> Self {
        Self { span, text, at_stake: None, needs_proof: false }
    }
}
