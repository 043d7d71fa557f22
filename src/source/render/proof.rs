//! Whether a pass turns the file's spellings back into the edited text that they stand for.

use std::{cell::LazyCell, ops::Range};

use super::{
    layer::Layer,
    pass::{Pass, Setting},
    placement::Placement,
    rewriter::Replacement,
};
use crate::{content::markdown, text::EditMap};

impl Layer {
    /// One answer for each of `placements`, which have made `text` of `edited`.
    pub(crate) fn proofs(
        &self,
        setting: &Setting,
        text: &str,
        edited: &str,
        placements: &[Placement],
    ) -> Vec<bool> {
        let redone = self.pass.run(setting, text).replacements;
        let astray = self.pass.is_mend().then(|| self.blocks_astray(setting, text, edited, redone.clone()));
        let (mut added, mut removed) = (0, 0);
        let holds = |placed: &Placement| {
            let start = placed.span.start + added - removed;
            (added, removed) = (added + placed.text.len(), removed + placed.span.len());
            let is_same = |found: &Replacement| {
                found.span.start <= start
                    && found.span.end >= start + placed.text.len()
                    && text[found.span.clone()].trim() == placed.text.trim()
                    && (self.pass == Pass::Urls || found.text == edited[placed.span.clone()])
            };
            match &astray {
                _ if !placed.needs_proof => true,
                // A mend may change a block in many places, and only all of them together give the edited text.
                Some(astray) if placed.at_stake.is_none() => !markdown::covers(astray, start),
                _ => redone
                    .get(redone.partition_point(|found| found.span.start < start && found.span.end <= start))
                    .is_some_and(is_same),
            }
        };
        placements.iter().map(holds).collect()
    }

    /// The blocks of `text` that `redone` turns into lines that `edited` lacks, each with its last line feed.
    fn blocks_astray(
        &self,
        setting: &Setting,
        text: &str,
        edited: &str,
        redone: Vec<Replacement>,
    ) -> Vec<Range<usize>> {
        let (layer, tree) = (Self::new(self.pass, text.to_owned().into(), redone), setting.tree(text));
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut astray = Vec::from_iter(
            lines_astray(&layer.output, edited).into_iter().map(|span| layer.input_span(span)),
        );
        // A block that is respelt is no longer held, so an earlier pass would mend what was typed into it on DEV.
        for earlier in [Pass::MendSyntax, Pass::MendSpans].into_iter().take_while(|&pass| pass != self.pass) {
            astray.extend(earlier.run(setting, text).replacements.into_iter().map(|found| found.span));
        }
        astray.sort_by_key(|span| span.start);
        for lines in astray.into_iter().map(|span| tree.lines_of_blocks(span)) {
            match blocks.last_mut().filter(|last| last.end > lines.start) {
                Some(last) => last.end = last.end.max(lines.end + 1),
                None => blocks.push(lines.start..lines.end + 1),
            }
        }
        blocks
    }
}

/// Each line of `output` that `edited` does not have in its place, with the line above, since one may be missing there.
fn lines_astray(output: &str, edited: &str) -> Vec<Range<usize>> {
    let map = LazyCell::new(|| EditMap::new(output, edited));
    let (mut astray, mut above, mut start, mut expected) = (Vec::new(), 0, 0, Some(0));
    for line in output.split_inclusive('\n') {
        let end = start + line.len();
        let place = expected.or_else(|| Some(map.untouched(start..end)?.start));
        let after = place.filter(|&at| edited[at..].starts_with(line)).map(|at| at + line.len());
        let is_stray_blank = expected.is_some_and(|at| line == "\n" || edited[at..].starts_with('\n'));
        expected = after.filter(|&after| end < output.len() || after == edited.len());
        if expected.is_none() {
            // A blank line belongs to neither of its neighbours, so both are in doubt.
            let around =
                || output[..start].trim_end().len()..output.len() - output[start..].trim_start().len();
            astray.push(if is_stray_blank { around() } else { above..end });
        }
        (above, start) = (start, end);
    }
    astray
}
