//! The mends that one pass finds, and which of them are made.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{Mend, held::Comparing};
use crate::{
    content::{Tree, markdown},
    source::render::{
        layer::ConversionKind,
        pass::Setting,
        rewriter::{Changes, Replacement},
    },
    text::{pattern, spliced},
};

/// DEV would refuse a longer body, mended or not.
const MOST_BYTES: usize = 1024 * 1024;

/// The passages of one mend are replaced together or not at all.
type Found = (Mend, Vec<Replacement>);

pub(crate) struct Mends<'a> {
    pub setting: &'a Setting<'a>,
    pub tree: &'a Tree,
    pub text: &'a str,
    /// The code, in order.
    pub code: Vec<Range<usize>>,
    /// The Liquid that the writer meant, in order. No mend starts inside it.
    liquid: Vec<Range<usize>>,
    /// By the lines of the blocks that they change.
    found: BTreeMap<(usize, usize), Vec<Found>>,
    /// The end of each passage that a mend replaces, by its start.
    taken: BTreeMap<usize, usize>,
    insertions: BTreeSet<usize>,
}

impl Mends<'_> {
    pub(crate) fn run(
        setting: &Setting,
        text: &str,
        comparing: Comparing,
        find: impl FnOnce(&mut Mends),
    ) -> Changes {
        let Some(held) =
            setting.held.filter(|held| text.len() <= MOST_BYTES && !held.has_all(text, comparing))
        else {
            return Changes::default();
        };
        let tree = &*setting.tree(text);
        let code = tree.verbatim();
        let liquid = meant_liquid(text, &tree.code());
        let mut mends = Mends {
            setting,
            tree,
            text,
            code,
            liquid,
            found: BTreeMap::new(),
            taken: BTreeMap::new(),
            insertions: BTreeSet::new(),
        };
        find(&mut mends);

        let mut changes = Changes::default();
        for ((start, end), found) in mends.found {
            let (names, replacements): (Vec<_>, Vec<_>) = found.into_iter().unzip();
            let mut replacements: Vec<_> = replacements.into_iter().flatten().collect();
            replacements.sort_by_key(|change| (change.span.start, change.span.end));
            // Two mends that reach for the same bytes have read the block differently, so its meaning is unclear.
            if replacements.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
                continue;
            }
            let within = |at: usize| at.clamp(start, end) - start;
            let inside = replacements
                .iter()
                .map(|change| (within(change.span.start)..within(change.span.end), &change.text));
            if !held.keeps(&text[start..end], &spliced(&text[start..end], inside), comparing) {
                changes.replacements.extend(replacements);
                changes.mends.extend(names);
            }
        }
        changes.replacements.sort_by_key(|change| (change.span.start, change.span.end));
        changes
    }

    /// Another spelling for one passage.
    pub(crate) fn put(&mut self, mend: Mend, span: Range<usize>, text: impl Into<String>) {
        self.put_all(mend, [(span, text.into())]);
    }

    /// Other spellings for several passages, which are made together or not at all.
    pub(crate) fn put_all(&mut self, mend: Mend, changes: impl IntoIterator<Item = (Range<usize>, String)>) {
        let kind = ConversionKind::Spelling;
        self.add(mend, changes.into_iter().map(|(span, text)| Replacement { span, text, kind }).collect());
    }

    pub(crate) fn put_as(
        &mut self,
        mend: Mend,
        kind: ConversionKind,
        span: Range<usize>,
        text: impl Into<String>,
    ) {
        self.add(mend, vec![Replacement { span, text: text.into(), kind }]);
    }

    pub(crate) fn add(&mut self, mend: Mend, replacements: Vec<Replacement>) {
        let starts = replacements.iter().map(|change| change.span.start);
        // A passage that takes its line feed along does not reach into the next line.
        let ends = replacements
            .iter()
            .map(|Replacement { span, .. }| span.start + self.text[span.clone()].trim_end().len());
        if let Some((start, end)) = starts.min().zip(ends.max()) {
            self.add_within(mend, start..end, replacements);
        }
    }

    /// `scope` reaches into each block that the mend is about. A mend that overlaps an earlier one is dropped.
    pub(crate) fn add_within(&mut self, mend: Mend, scope: Range<usize>, replacements: Vec<Replacement>) {
        let is_taken = |Replacement { span, .. }: &Replacement| {
            self.taken.range(..span.end).next_back().is_some_and(|(_, &end)| end > span.start)
                || self.insertions.range(span.start + 1..).next().is_some_and(|&at| at < span.end)
        };
        if self.setting.is_off(mend) || self.is_liquid(scope.start) || replacements.iter().any(is_taken) {
            return;
        }
        let passages = replacements.iter().map(|change| &change.span).filter(|span| !span.is_empty());
        self.taken.extend(passages.map(|span| (span.start, span.end)));
        self.insertions.extend(
            replacements.iter().filter(|change| change.span.is_empty()).map(|change| change.span.start),
        );
        let lines = self.tree.lines_of_blocks(scope);
        self.found.entry((lines.start, lines.end)).or_default().push((mend, replacements));
    }

    pub(crate) fn is_code(&self, at: usize) -> bool {
        markdown::covers(&self.code, at)
    }

    pub(crate) fn is_liquid(&self, at: usize) -> bool {
        markdown::covers(&self.liquid, at)
    }
}

/// What stands inside each tag, and inside each block whose content is not markdown.
pub(crate) fn meant_liquid(text: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    if !text.contains("{%") {
        return Vec::new();
    }
    let ends: Vec<_> =
        pattern!(r"\{%-? *end(?:katex|raw|runkit) *-?%\}").find_iter(text).map(|end| end.range()).collect();
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(tag) =
        pattern!(r"\{%-? *(?:(katex|raw|runkit)(?-u:\b))?(?:[^{\n]|\{[^%\n])*?%\}").captures_at(text, from)
    {
        let span = tag.get_match().range();
        if markdown::covers(code, span.start) {
            from = span.start + 2;
            continue;
        }
        let end = ends.get(ends.partition_point(|end| end.start < span.end)).filter(|_| tag.get(1).is_some());
        from = end.unwrap_or(&span).end;
        found.push(span.start + 1..from);
    }
    found
}
