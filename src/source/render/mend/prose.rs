//! Characters in running text that Redcarpet or Forem would take for markup.

use super::{Mend, found::Mends};
use crate::{
    content::{Element, Form},
    text::{line_end, pattern},
};

/// How far a closing mark is looked for, which keeps the scan linear.
const FURTHEST: usize = 4096;

pub(crate) fn escape(mends: &mut Mends) {
    let (tree, text) = (mends.tree, mends.text);
    // Forem pairs each backtick, and each three tildes, with the next anywhere in the article.
    let has_second = |marks: &str| text.matches(marks).nth(1).is_some();
    let (has_backticks, has_tildes) = (has_second("`"), has_second("~~~"));
    for prose in tree.prose() {
        let start = prose.span().start;
        let has_marks = prose.text().bytes().any(|byte| b"\\`~<\"".contains(&byte));
        let marks = || pattern!(r#"\\[[:punct:]]|`|~~~|<[A-Za-z0-9/]|""#).find_iter(prose.text());
        for found in has_marks.then(marks).into_iter().flatten() {
            let span = start + found.start()..start + found.end();
            let rest = || {
                let end = prose.block().map_or(span.end, |block| block.span().end);
                &text[span.end..text.floor_char_boundary(end.clamp(span.end, span.end + FURTHEST))]
            };
            match found.as_str() {
                "`" | "\\`" if has_backticks => mends.put(Mend::Character, span, "&#96;"),
                "~~~" if has_tildes => mends.put(Mend::Character, span, "&#126;&#126;&#126;"),
                "\\|" if prose.is_within(Form::Table) => mends.put(Mend::Table, span, "&#124;"),
                "\"" | "\\\"" if prose.is_within(Form::Image) => mends.put(Mend::Image, span, "&quot;"),
                // Without its backslash, this dollar could open a formula.
                "\\$" if !rest().starts_with(|c: char| c.is_ascii_digit()) && rest().contains('$') => {
                    mends.put(Mend::Character, span, "&#36;")
                }
                "\\%" if text[..span.start].ends_with(['{', '%']) => {}
                "\\$" | "\\%" | "\\@" | "\\\"" | "\\'" | "\\," | "\\/" | "\\;" | "\\?" => {
                    mends.put(Mend::Character, span, &found.as_str()[1..])
                }
                // Redcarpet takes everything up to the next `>` for a tag.
                opening if opening.starts_with('<') && rest().contains('>') => {
                    mends.put(Mend::Character, span.start..span.start + 1, "&lt;")
                }
                _ => {}
            }
        }
        line_opening(mends, prose);
    }
}

fn line_opening(mends: &mut Mends, prose: Element) {
    let (start, words) = (prose.span().start, prose.text());
    let number = words.len() - words.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let lead = || &mends.text[mends.tree.line(start).start..start];
    let continues =
        || prose.block().is_some_and(|block| block.form() == Form::Paragraph && block.span().start < start);
    // Only a list that starts at 1 can interrupt a paragraph.
    if number > 0
        && words[number..].starts_with(". ")
        && &words[..number] != "1"
        && continues()
        && lead().trim_matches([' ', '>']).is_empty()
    {
        mends.put(Mend::Character, start + number..start + number + 1, "\\.");
    } else if words.starts_with("tags:")
        && lead().is_empty()
        && mends.text[start..line_end(mends.text, start)].contains('#')
    {
        // Forem repairs the tags of front matter on any line that starts like them.
        mends.put(Mend::Character, start + 4..start + 5, "&#58;");
    }
}
