//! Code spans, emphasis, task boxes and the ends of headings.

use std::ops::Range;

use super::{Mend, found::Mends};
use crate::{
    content::{Element, Form},
    source::{anchors::custom_id, render::layer::ConversionKind},
    text::pattern,
};

/// Room for an address.
const LONGEST_WORD: usize = 512;

pub(crate) fn respell_code(mends: &mut Mends) {
    let (tree, text) = (mends.tree, mends.text);
    for table in tree.all(Form::Table).filter(|table| table.text().contains('`')) {
        let columns = table.children().next().map_or(0, |head| head.children().count());
        for row in table.children() {
            // GitHub too splits a cell at a bare pipe in code. The writer meant code if that leaves too many cells.
            let cells = pattern!(r"(?:\\.|[^|\\])+").find_iter(row.text().trim()).count();
            for code in pattern!(r"``[^`].*?``|`[^`]+`").find_iter(row.text()) {
                let span = row.span().start + code.start()..row.span().start + code.end();
                if code.as_str().contains('|') && (cells > columns || mends.is_code(span.start)) {
                    mends.put_all(Mend::Table, as_html_code(text, span, true));
                }
            }
        }
    }
    for code in tree.all(Form::Code) {
        if code.is_within(Form::Image) {
            // Forem's `raw` tags would end up in the description.
            mends.put(
                Mend::Image,
                code.span(),
                code.text().trim_matches('`').replace('`', "&#96;").replace('"', "&quot;"),
            );
        } else if follows_brace(&text[..code.span().start]) {
            mends.put_all(Mend::Code, as_html_code(text, code.span(), code.is_within(Form::Table)));
        } else if code.text().starts_with("```") && !code.text().trim_matches('`').contains('`') {
            let (Range { start, end }, marks) =
                (code.span(), code.text().len() - code.text().trim_start_matches('`').len());
            mends.put_all(
                Mend::Code,
                [start..start + marks, end - marks..end].map(|marks| (marks, "`".to_owned())),
            );
        } else if code.text().contains("```")
            || (code.text().contains("``") && !code.text().starts_with("``"))
        {
            mends.put_all(Mend::Code, as_html_code(text, code.span(), code.is_within(Form::Table)));
        }
    }
}

/// Forem puts `{% raw %}` before code, and a `{` before that makes `{{`. Liquid also sees one that is typed as an entity.
fn follows_brace(before: &str) -> bool {
    ["{", "&#123;", "&#x7b;", "&#x7B;"].iter().any(|brace| before.ends_with(brace))
}

/// Markdown and Liquid are live between `code` tags, so each of their marks becomes an entity.
fn as_html_code(text: &str, span: Range<usize>, is_in_table: bool) -> Vec<(Range<usize>, String)> {
    let marks = text[span.clone()].len() - text[span.clone()].trim_start_matches('`').len();
    let padded = &text[span.start + marks..span.end - marks];
    let padding = usize::from(padded.len() > 2 && padded.starts_with(' ') && padded.ends_with(' '));
    let inside = span.start + marks + padding..span.end - marks - padding;
    let has_liquid = padded.contains("{{") || padded.contains("{%");
    let [raw, end_raw] = if has_liquid { ["{% raw %}", "{% endraw %}"] } else { [""; 2] };

    let mut changes = vec![(span.start..inside.start, format!("<code>{raw}"))];
    for found in pattern!(r"\\\||[\\`*_~\[\]<>&|@$]|://|www\.").find_iter(&text[inside.clone()]) {
        let entity = |c: char| {
            if c.is_alphabetic() || c == '/' { c.to_string() } else { format!("&#{};", u32::from(c)) }
        };
        let shown = if is_in_table && found.as_str() == "\\|" { "|" } else { found.as_str() };
        changes.push((
            inside.start + found.start()..inside.start + found.end(),
            shown.chars().map(entity).collect(),
        ));
    }
    changes.push((inside.end..span.end, format!("{end_raw}</code>")));
    changes
}

pub(crate) fn respell_marks(mends: &mut Mends) {
    for element in mends.tree.elements() {
        match element.form() {
            Form::Emphasis => emphasis(mends, element, "em", 1),
            Form::Strong => emphasis(mends, element, "strong", 2),
            Form::Strikethrough if element.text().starts_with("~~") => emphasis(mends, element, "del", 2),
            Form::Strikethrough => {
                let Range { start, end } = element.span();
                mends.put_all(
                    Mend::Emphasis,
                    [start..start + 1, end - 1..end].map(|mark| (mark, "~~".to_owned())),
                );
            }
            Form::Item => task_box(mends, element),
            Form::Heading => heading_end(mends, element),
            _ => {}
        }
    }
}

/// Redcarpet sees no emphasis inside a word, and takes a last backslash for an escape of the closing mark.
fn emphasis(mends: &mut Mends, element: Element, tag: &str, marks: usize) {
    let (Range { start, end }, text) = (element.span(), mends.text);
    let word = text[text.ceil_char_boundary(start.saturating_sub(LONGEST_WORD))..start]
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    // Stars around anything but part of a word are likelier to multiply, and so is a single star.
    let is_in_word = marks == 2
        && word.trim_end_matches(['*', '~']).ends_with(|c: char| c.is_ascii_alphanumeric())
        && text[start + marks..end - marks].chars().all(char::is_alphabetic);
    let is_misread = is_in_word || text[..end - marks].ends_with('\\');
    if is_misread && !word.contains("://") && !mends.is_code(start) && !element.is_within(Form::Image) {
        mends.put_all(
            Mend::Emphasis,
            [(start..start + marks, format!("<{tag}>")), (end - marks..end, format!("</{tag}>"))],
        );
    }
}

fn task_box(mends: &mut Mends, item: Element) {
    let Some(first) = item.children().next().filter(|first| first.form() == Form::Paragraph) else { return };
    let boxes = [("[ ] ", "☐"), ("[x] ", "☑"), ("[X] ", "☑")];
    if let Some((_, symbol)) = boxes.into_iter().find(|(typed, _)| first.text().starts_with(typed)) {
        mends.put(Mend::Task, first.span().start..first.span().start + 3, symbol);
    }
}

/// Redcarpet takes every `#` at the end for a closing mark, and shows an `{#id}`.
fn heading_end(mends: &mut Mends, heading: Element) {
    let id = custom_id(heading).map(|(span, _)| span);
    let Some(last) = heading.children().last() else { return };
    let end = id.as_ref().map_or(last.span().end, |id| id.start);
    if heading.text().starts_with('#') && mends.text[..end].ends_with('#') && end > last.span().start {
        mends.put(Mend::Heading, end - 1 - usize::from(mends.text[..end].ends_with("\\#"))..end, "&#35;");
    }
    id.into_iter().for_each(|id| mends.put_as(Mend::Heading, ConversionKind::Attribute, id, ""));
}
