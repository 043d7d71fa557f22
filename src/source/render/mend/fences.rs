//! Fences that Forem would pair wrongly, since it looks for three marks anywhere and does not parse.

use std::ops::Range;

use super::{Mend, found::Mends};
use crate::{
    content::{Element, Form},
    source::render::{layer::ConversionKind, rewriter::Replacement},
    text::{line_end, lines_within},
};

/// The parts of a fenced block.
pub(crate) struct FencedBlock<'t> {
    pub opening: Range<usize>,
    /// What follows the opening fence on its line.
    pub info: &'t str,
    /// `None` if the block is never closed.
    pub closing: Option<Range<usize>>,
    /// From the line after the opening fence.
    pub code: Range<usize>,
}

impl<'t> FencedBlock<'t> {
    pub(crate) fn new(text: &'t str, fence: Element) -> Self {
        let span = fence.span();
        let start = span.start + fence.text().find(['`', '~']).unwrap_or_default();
        let mark = if text[start..].starts_with('`') { '`' } else { '~' };
        let line = start..line_end(text, start);
        let info = text[line.clone()].trim_start_matches(mark);
        let opening = start..line.end - info.len();
        let code_end =
            fence.children().last().map_or(line.end, |code| code.span().end).min(span.end).max(line.end);
        let closing =
            text.get(code_end..span.end).and_then(|rest| Some(code_end + rest.find(mark)?..span.end));
        Self { opening, info, closing, code: (line.end + 1).min(code_end)..code_end }
    }

    pub(crate) fn language(&self) -> &'t str {
        self.info.split_whitespace().next().unwrap_or_default()
    }
}

pub(crate) fn respell(mends: &mut Mends) {
    let text = mends.text;
    for fence in mends.tree.all(Form::Fence) {
        let block = FencedBlock::new(text, fence);
        let (code, wanted) = (&text[block.code.clone()], marks_around(&text[block.code.clone()]));
        let spelling = |span, text| Replacement { span, text, kind: ConversionKind::Spelling };
        let mut changes = Vec::new();
        for marks in [Some(block.opening.clone()), block.closing.clone()].into_iter().flatten() {
            changes.extend((text[marks.clone()] != wanted).then(|| spelling(marks, wanted.clone())));
        }
        if block.closing.is_none() {
            let (end, lead) = (fence.lines().end, &text[fence.lines().start..block.opening.start]);
            let prefix: String =
                lead.chars().map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect();
            changes.push(spelling(end..end, format!("\n{prefix}{wanted}")));
        }
        // With a second word, Redcarpet does not take the line for a fence.
        let (info, language) = (block.info.trim_end(), block.language());
        let is_in_braces = language.starts_with('{') && info.ends_with('}');
        if !info.trim_start().eq(language) && !is_in_braces {
            let kept =
                if language.contains(['=', '{']) { language.find('{').unwrap_or(0) } else { language.len() };
            let start =
                block.opening.end + if kept == 0 { 0 } else { info.len() - info.trim_start().len() + kept };
            let span = start..block.opening.end + block.info.len();
            changes.push(Replacement { span, text: String::new(), kind: ConversionKind::Attribute });
        }
        // Forem repairs the tags of front matter on any line that starts like them, even in code.
        if code.lines().any(|line| line.starts_with("tags:") && line.contains('#')) {
            let lines = lines_within(text, block.code.clone()).filter(|line| !line.is_empty());
            changes.extend(lines.map(|line| spelling(line.start..line.start, " ".to_owned())));
        }
        mends.add(Mend::Fence, changes);
    }
}

/// Only code that holds three backticks is safe between tildes, and a longer fence only on the newest Forem.
fn marks_around(code: &str) -> String {
    match (code.contains("```"), code.contains("~~~")) {
        (false, _) => "```".to_owned(),
        (true, false) => "~~~".to_owned(),
        (true, true) => "`".repeat(1 + code.split(|c| c != '`').map(str::len).max().unwrap_or(3)),
    }
}
