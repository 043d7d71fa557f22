//! Blocks and marks that DEV reads otherwise than the writer's editor, and that no mend has set right.

use std::{cell::LazyCell, ops::Range};

use regex::Captures;

use super::{Subject, findings::Findings};
use crate::{
    Problem,
    content::{Element, Form, Tree, markdown},
    forem::{Readings, is_plain_block, shields},
    source::{FencedBlock, Mend, dollars, percent_pairs, wikilinks},
    text::pattern,
};

pub(crate) fn check(subject: &Subject, tree: &Tree, findings: &mut Findings) {
    blocks(tree, findings);
    deep_spans(tree, findings);
    if !findings.is_silenced(Mend::Fence.rule()) {
        fences(tree, findings);
    }
    for prose in tree.prose().filter(|prose| prose.text().starts_with('#')) {
        let Range { start, .. } = prose.span();
        let opens_line = tree.text[tree.line(start).start..start].trim_matches([' ', '>']).is_empty();
        let marks = prose.text().len() - prose.text().trim_start_matches('#').len();
        if opens_line && prose.block().is_some_and(|block| block.form() == Form::Paragraph) {
            let message = "DEV shows this line as a heading, and your editor does not";
            let hint = r"For a heading, put a space after the `#`. For text, write `\#`.";
            findings.in_block(tree, start..start + marks, Problem::warning("heading", message, hint));
        }
    }
    if !findings.is_silenced(Mend::Comment.rule()) && tree.text.contains("%%") {
        for pair in percent_pairs(tree, &tree.verbatim()).into_iter().filter(|pair| !pair.is_comment) {
            let message = "this may be a comment or plain text, so it is sent and DEV shows it";
            let hint = "For a comment, write `<!-- … -->`. For text, put the marks between backticks.";
            findings.in_block(
                tree,
                pair.span.start..pair.span.start + 2,
                Problem::warning("comment", message, hint),
            );
        }
    }
    stars_in_words(tree, findings);
    if !findings.is_silenced(Mend::Formula.rule()) {
        formulas(tree, findings);
    }
    if !findings.is_silenced(Mend::Wikilink.rule()) && subject.file.content.body.contains("[[") {
        let is_name = |found: &Captures| {
            found["name"].contains(char::is_alphabetic) && found["name"].trim() == &found["name"]
        };
        for found in wikilinks(&tree.text, &tree.verbatim()).into_iter().filter(is_name) {
            let message = "this names no note or image, so DEV shows it with its brackets";
            let problem =
                Problem::warning("wikilink", message, "Correct the name, or write a markdown link.");
            findings.in_block(tree, found.get_match().range(), problem);
        }
    }
}

fn blocks(tree: &Tree, findings: &mut Findings) {
    for block in tree.blocks().filter(|&block| !is_plain_block(block)) {
        let differs_at = || Readings::of(tree, &[block]).first_difference();
        if let Some(at) = (!findings.is_silenced(Mend::of_block(block).rule())).then(differs_at).flatten() {
            let message = "from here, DEV nests or splits this block otherwise than your editor";
            let hint = "Indent each level by 4 spaces, and keep link definitions outside lists.";
            findings.in_block(tree, at..tree.line(at).end, Problem::warning("layout", message, hint));
        }
    }
}

/// Redcarpet leaves out whatever it would have to parse below its sixteenth level, and a list takes three.
fn deep_spans(tree: &Tree, findings: &mut Findings) {
    let is_span = |found: &Element| {
        matches!(found.form(), Form::InlineLink | Form::OtherLink | Form::Emphasis | Form::Strong)
    };
    let is_deep = |found: &Element| found.ancestors().filter(|outer| outer.form() == Form::Item).count() >= 5;
    for span in tree.elements().filter(is_span).filter(is_deep) {
        let message = "DEV drops links and emphasis from the fifth level of a list on";
        findings.in_block(tree, span.span(), Problem::warning("layout", message, "Use fewer levels."));
    }
}

/// Short names between stars are a product, which DEV shows as it is meant.
fn stars_in_words(tree: &Tree, findings: &mut Findings) {
    for emphasis in tree.all(Form::Emphasis) {
        let (span, inside) = (emphasis.span(), emphasis.text().trim_matches('*'));
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let is_in_word =
            tree.text[..span.start].ends_with(is_letter) || tree.text[span.end..].starts_with(is_letter);
        if is_in_word && inside.len() > 2 && inside.chars().all(char::is_alphabetic) {
            let message = "DEV shows these stars, and your editor shows italics";
            findings.in_block(
                tree,
                span,
                Problem::warning("layout", message, r"Write `<em>` for italics, or `\*` for a star."),
            );
        }
    }
}

fn fences(tree: &Tree, findings: &mut Findings) {
    let shields = LazyCell::new(|| shields(&tree.text));
    for fence in tree.all(Form::Fence) {
        let block = FencedBlock::new(&tree.text, fence);
        let is_shielded = shields.binary_search_by_key(&block.opening.start, |shield| shield.start).is_ok();
        if !is_shielded {
            let message = "DEV pairs this fence with a backtick above it, and shows code as text";
            let problem = Problem::warning("layout", message, "Write the stray backtick as `&#96;`.");
            return findings.in_block(tree, block.opening, problem);
        }
    }
}

fn formulas(tree: &Tree, findings: &mut Findings) {
    for dollars in dollars(tree).into_iter().filter(|found| !found.is_certain) {
        let message = "this may be a formula or plain text, so DEV shows it as it is typed";
        let hint = r"For a formula, write $`…`$. For text, write the first dollar as `\$`.";
        findings.in_block(tree, dollars.span, Problem::warning("formula", message, hint));
    }
    let text = &*tree.text;
    let code = LazyCell::new(|| tree.code());
    let tags = || pattern!(r"(?s)(\{% *katex( +inline)? *%\})(.*?)\{% *endkatex").captures_iter(text);
    for found in text.contains("katex").then(tags).into_iter().flatten() {
        let tag = found.get_match().start()..found.get_match().start() + found[1].len();
        let is_in_sentence = text[tree.line(tag.start).start..tag.start].contains(char::is_alphabetic);
        let (message, hint) = if found.get(2).is_none() && is_in_sentence {
            ("DEV sets this formula on a line of its own, in mid-sentence", "Write `{% katex inline %}`.")
        } else if pattern!(r"[^\\]<[A-Za-z]").is_match(&found[3]) {
            ("DEV may take the `<` in this formula for the start of a tag", "Put a space after it.")
        } else {
            continue;
        };
        if !markdown::covers(&code, tag.start) {
            findings.in_block(tree, tag, Problem::warning("formula", message, hint));
        }
    }
}
