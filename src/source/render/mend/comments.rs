//! Comments, which DEV would show, or serve to anyone who asks for the markdown.

use std::ops::Range;

use super::{Mend, found::Mends};
use crate::{
    content::{Form, Tree, markdown},
    source::render::layer::ConversionKind,
    text::pattern,
};

pub(crate) fn leave_out(mends: &mut Mends) {
    let (tree, text) = (mends.tree, mends.text);
    let blocks: Vec<_> = tree.blocks().collect();
    for (span, html) in tree.html_comments().filter(|(span, _)| !inside_of(text, span).trim().is_empty()) {
        let position = blocks.binary_search_by_key(&span.start, |block| block.span().start).ok();
        let is_container = |at: usize| {
            blocks.get(at).is_some_and(|block| matches!(block.form(), Form::List(_) | Form::Quote))
        };
        let is_apart = |before: &str, after: &str| {
            before.is_empty() || before.ends_with("\n\n") || after.is_empty() || after.starts_with("\n\n")
        };
        // Without the comment, its neighbours would be one paragraph, one list or one quote.
        let separates = position.filter(|_| html.span() == span).is_some_and(|at| {
            (at > 0
                && is_container(at - 1)
                && (is_container(at + 1)
                    || blocks.get(at + 1).is_some_and(|next| next.lines().start < next.span().start)))
                || !is_apart(&text[..span.start], text[span.end..].trim_end())
        });
        let span = if separates { span.start + 4..span.end - 3 } else { with_its_room(tree, span) };
        mends.put_as(Mend::Comment, ConversionKind::Unsent, span, "");
    }
    let definitions = || {
        pattern!(r#"(?m)^\[(?://|comment)\]: *(?:#|<>) +[("'].*$"#).find_iter(text).map(|found| found.range())
    };
    let definitions =
        text.contains("]:").then(definitions).into_iter().flatten().filter(|span| !mends.is_code(span.start));
    let certain =
        percent_pairs(tree, &mends.code).into_iter().filter(|pair| pair.is_comment).map(|pair| pair.span);
    for span in Vec::from_iter(certain.chain(definitions)) {
        mends.put_as(Mend::Comment, ConversionKind::Unsent, with_its_room(tree, span), "");
    }
}

fn inside_of<'t>(text: &'t str, comment: &Range<usize>) -> &'t str {
    text.get(comment.start + 4..comment.end - 3).unwrap_or_default()
}

/// A passage with the lines that it has to itself, and the blank line below if one is above. Within a line, with
/// the space before it if another follows.
pub(crate) fn with_its_room(tree: &Tree, span: Range<usize>) -> Range<usize> {
    let (text, start, end) = (&*tree.text, tree.line(span.start).start, tree.line(span.end).end);
    let (before, after) = (&text[start..span.start], &text[span.end..end]);
    if before.trim_matches([' ', '\t', '>']).is_empty() && after.trim().is_empty() {
        let is_below_blank = start == 0 || text[..start].ends_with("\n\n");
        let line_feeds =
            text[end..].bytes().take(1 + usize::from(is_below_blank)).take_while(|&byte| byte == b'\n');
        start..end + line_feeds.count()
    } else if before.trim().is_empty() {
        span.start..end - after.trim_start().len()
    } else if after.is_empty() || after.starts_with([' ', '.', ',']) {
        start + before.trim_end().len()..span.end
    } else {
        span
    }
}

/// Text between two `%%`.
pub(crate) struct PercentPair {
    pub span: Range<usize>,
    /// As Obsidian has them. Otherwise the text may as well speak of R, SQL or `printf`.
    pub is_comment: bool,
}

/// Words after which `%%` is likelier to be named than used.
const NAMING: &str = "a an and as is of operator or sign the type use using with write";

/// The pairs outside `code` that may be comments.
pub(crate) fn percent_pairs(tree: &Tree, code: &[Range<usize>]) -> Vec<PercentPair> {
    let marks: Vec<_> =
        tree.text.match_indices("%%").map(|(at, _)| at).filter(|&at| !markdown::covers(code, at)).collect();
    let (mut found, mut rest) = (Vec::new(), &marks[..]);
    while let [start, end, ..] = *rest {
        let pair =
            is_comment(tree, start, end).map(|is_comment| PercentPair { span: start..end + 2, is_comment });
        rest = &rest[1 + usize::from(pair.is_some())..];
        found.extend(pair);
    }
    found
}

/// `None` if the marks at `start` and `end` are certainly no pair.
fn is_comment(tree: &Tree, start: usize, end: usize) -> Option<bool> {
    let text = &*tree.text;
    let (before, after) = (&text[tree.line(start).start..start], &text[end + 2..tree.line(end).end]);
    let inside = &text[start + 2..end];
    let is_glued = [before.ends_with(char::is_alphanumeric), after.starts_with(char::is_alphanumeric)];
    let is_tight = inside.trim() == inside;
    if inside.trim().is_empty()
        || before.ends_with(|c: char| c.is_ascii_digit() || "{%\"'".contains(c))
        || after.starts_with(['}', '%'])
        || is_glued == [true; 2]
        || (is_glued != [false; 2] && !is_tight)
        || [start, end].iter().any(|&at| is_operator(tree, at))
    {
        return None;
    }
    let (starts_line, ends_line) = (before.trim_end_matches([' ', '>']).is_empty(), after.trim().is_empty());
    let spans_blocks = pattern!(r"\n[ >]*(?:\n|[-*+#] |[0-9]+[.)] )").is_match(inside);
    let last_word = before.split_whitespace().next_back().unwrap_or_default();
    let is_named = NAMING.split(' ').any(|word| word.eq_ignore_ascii_case(last_word));
    let follows_sentence = last_word.ends_with(['.', '!', '?']);
    let holds_sentence_end = || pattern!(r"[.!?]\s+[A-Z]").is_match(inside);
    Some(match spans_blocks {
        true => (starts_line || follows_sentence) && ends_line,
        false => {
            is_tight || (starts_line && ends_line) || follows_sentence || !(is_named || holds_sentence_end())
        }
    })
}

/// As in R's `a %% b`.
fn is_operator(tree: &Tree, at: usize) -> bool {
    let is_operand = |word: Option<&str>| {
        word.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()))
            .is_some_and(|word| word.len() == 1 || word.parse::<f64>().is_ok())
    };
    let line = tree.line(at);
    is_operand(tree.text[line.start..at].split_whitespace().next_back())
        && is_operand(tree.text[at + 2..line.end].split_whitespace().next())
}
