//! The map that one pass leaves, from each passage that it wrote to the passage that it read.

use std::ops::Range;

use super::{pass::Pass, rewriter::Replacement};
use crate::text::{SharedText, spliced};

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(super) pass: Pass,
    pub input: SharedText,
    pub output: SharedText,
    /// In order. Everything between them is the same in both texts.
    pub conversions: Vec<Conversion>,
}

#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    pub input: Range<usize>,
    pub output: Range<usize>,
    pub kind: ConversionKind,
}

/// What becomes of a conversion when an edit touches it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ConversionKind {
    /// Another way to write the same, such as a path for an address. The edited text can stand in the file as it is.
    Spelling,
    /// The site's own syntax, which DEV's would not replace. An edit goes through the inverse, or is a conflict.
    Construct(Option<Inverse>),
    /// Markdown's own way to say it. An edit goes through the inverse, or else stands in the file as it is.
    Notation(Inverse),
    /// A first heading that repeats the title. It is not sent, stays first, and follows the title.
    Title,
    /// Text that DEV is not sent. No edit removes it from the file.
    Unsent,
    /// Unsent too, but it describes the text before it, and goes where that goes.
    Attribute,
}

/// Given a construct as the file has it, and text that starts with its edited form: the length of that form, and the
/// construct that gives it. The answer is rendered again before it is believed.
pub(crate) type Inverse = fn(typed: &str, edited: &str) -> Option<(usize, String)>;

impl Layer {
    pub(super) fn new(pass: Pass, input: SharedText, replacements: Vec<Replacement>) -> Self {
        let mut conversions: Vec<Conversion> = Vec::with_capacity(replacements.len());
        for Replacement { span, text, kind } in &replacements {
            let start =
                conversions.last().map_or(span.start, |last| last.output.end + span.start - last.input.end);
            conversions.push(Conversion {
                input: span.clone(),
                output: start..start + text.len(),
                kind: *kind,
            });
        }
        let output = match replacements.is_empty() {
            true => input.clone(),
            false => {
                spliced(&input, replacements.into_iter().map(|change| (change.span, change.text))).into()
            }
        };
        Self { pass, input, output, conversions }
    }

    /// The bytes of the input that gave the bytes `span` of the output. A conversion counts whole.
    pub(super) fn input_span(&self, span: Range<usize>) -> Range<usize> {
        let last = |count: usize| count.checked_sub(1).map(|index| &self.conversions[index]);
        let start = match last(self.conversions.partition_point(|found| found.output.start <= span.start)) {
            Some(found) if span.start < found.output.end => found.input.start,
            Some(found) => found.input.end + span.start - found.output.end,
            None => span.start,
        };
        let end = match last(self.conversions.partition_point(|found| found.output.start < span.end)) {
            Some(found) => found.input.end + span.end.saturating_sub(found.output.end),
            None => span.end,
        };
        start..end.max(start)
    }
}

impl ConversionKind {
    pub(crate) fn is_unsent(self) -> bool {
        matches!(self, Self::Title | Self::Unsent | Self::Attribute)
    }
}

/// The bytes of the file's body that `layers` turned into the bytes `span`.
pub(crate) fn source_span(layers: &[Layer], span: Range<usize>) -> Range<usize> {
    layers.iter().rev().fold(span, |span, layer| layer.input_span(span))
}
