//! Blocks that DEV would nest, merge or number otherwise than CommonMark, and the line breaks inside them.

use std::ops::Range;

use super::{Mend, found::Mends, layout::Layout};
use crate::{
    content::{Element, Form, Tree},
    forem::{Readings, is_plain_block},
    source::render::{layer::ConversionKind, rewriter::Replacement},
    text::{line_end, line_start, pattern, spliced},
};

pub(crate) fn lay_out(mends: &mut Mends) {
    let tree = mends.tree;
    // The block above, and whether DEV reads it rightly as it is typed.
    let mut above: Option<(Element, bool)> = None;
    for block in tree.blocks().filter(|block| block.form() != Form::Footnote) {
        let readings = (!is_plain_block(block)).then(|| Readings::of(tree, &[block]));
        let loses_break = |readings: &Readings| {
            block.descendants().any(|found| is_break(found) && readings.is_tight(found.span().start))
        };
        let is_right = readings.as_ref().is_none_or(|readings| readings.agree() && !loses_break(readings));
        let breaks = block.descendants().filter_map(|found| plain_line_end(mends.text, found));
        let breaks: Vec<_> = breaks.filter(|(span, _)| !mends.is_liquid(span.start)).collect();

        if let Some((above, was_right)) = above {
            separate(mends, above, block, was_right && is_right);
        }
        match (!is_right).then(|| laid_out(tree, block, &breaks)).flatten() {
            Some(changes) => mends.put_all(Mend::of_block(block), changes.into_iter().chain(breaks)),
            None => breaks.into_iter().for_each(|(span, text)| mends.put(Mend::Break, span, text)),
        }
        above = Some((block, is_right));
    }
}

/// A break that the writer asked for, rather than one that wraps a line.
pub(crate) fn is_break(element: Element) -> bool {
    let is_tag = || element.form() == Form::Html && pattern!(r"(?i-u)^<br */?>$").is_match(element.text());
    (element.form() == Form::HardBreak || is_tag()) && !element.is_within(Form::Table)
}

/// DEV breaks at every line end, so a second break there would leave an empty line.
fn plain_line_end(text: &str, element: Element) -> Option<(Range<usize>, String)> {
    let Range { start, end } = element.span();
    if !is_break(element) {
        return None;
    }
    let end = if element.form() == Form::HardBreak { line_end(text, start) } else { line_end(text, end) };
    let is_last = element.block().is_some_and(|block| block.span().end <= end);
    let is_at_end = element.form() == Form::HardBreak || &text[start..end] == element.text();
    let is_alone = text[line_start(text, start)..start].trim_matches([' ', '>']).is_empty();
    (is_at_end && !is_last && !is_alone).then(|| (start..end + 1, "\n".to_owned()))
}

/// The changes that make DEV read `block` as CommonMark does; `None` if no layout does.
fn laid_out(
    tree: &Tree,
    block: Element,
    breaks: &[(Range<usize>, String)],
) -> Option<Vec<(Range<usize>, String)>> {
    let (changes, lines) = (Layout::of(&tree.text, block, breaks)?, block.lines());
    let inside = changes.iter().map(|(span, text)| (span.start - lines.start..span.end - lines.start, text));
    let result = Tree::new(spliced(&tree.text[lines.clone()], inside).into());
    Readings::of(&result, &Vec::from_iter(result.blocks())).agree().then_some(changes)
}

/// Puts between two blocks what keeps DEV from taking them for one. `are_right` if each is read rightly alone.
fn separate(mends: &mut Mends, above: Element, below: Element, are_right: bool) {
    let (end, start) = (above.lines().end, below.lines().start);
    let has_blank = mends.text.get(end..start).is_none_or(|gap| gap.matches('\n').count() > 1);
    let between = if would_merge(above.form(), below.form()) {
        if has_blank { "<!-- -->\n\n" } else { "\n<!-- -->\n\n" }
    } else if has_blank || (are_right && Readings::of(mends.tree, &[above, below]).agree()) {
        return;
    } else {
        "\n"
    };
    let is_container = |block: &Element| matches!(block.form(), Form::List(_) | Form::Quote | Form::Table);
    let mend = Mend::of_block([below, above].into_iter().find(is_container).unwrap_or(below));
    let change = Replacement { span: start..start, text: between.to_owned(), kind: ConversionKind::Spelling };
    mends.add_within(mend, above.span().start..below.span().start, vec![change]);
}

/// Whether Redcarpet goes on with the upper block even after a blank line. A list that starts above 1 becomes HTML.
pub(crate) fn would_merge(above: Form, below: Form) -> bool {
    match (above, below) {
        (Form::List(upper @ (None | Some(1))), Form::List(lower)) => upper == lower,
        (Form::List(None | Some(1)), Form::IndentedCode) | (Form::Quote, Form::Quote) => true,
        _ => false,
    }
}
