//! Callouts and `:::` blocks as quotes, and a first heading that only repeats the title.

use super::{Mend, comments::with_its_room, found::Mends};
use crate::{
    Problem, Result,
    content::{Content, DEEPEST, Element, Form, Key, Patch, Tree, Value},
    source::{
        anchors::plain_text,
        front_matter::Document,
        render::{Rendered, layer::ConversionKind},
    },
    text::{lines_within, pattern, spliced},
};

const ADMONITIONS: &str =
    "note tip hint info important warning caution danger success question example message";

pub(crate) fn is_admonition(name: &str) -> bool {
    ADMONITIONS.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

pub(crate) fn leave_out_title(mends: &mut Mends) {
    if let Some(heading) = repeated_title(mends.tree, &mends.setting.source.typed) {
        mends.put_as(Mend::Title, ConversionKind::Title, with_its_room(mends.tree, heading.span()), "");
    }
}

fn repeated_title<'t>(tree: &'t Tree, content: &Content) -> Option<Element<'t>> {
    let is_comment = |block: &Element| block.text().starts_with("<!--") && block.text().ends_with("-->");
    tree.blocks().find(|block| !is_comment(block)).filter(|&first| repeats_title(first, content))
}

impl Rendered {
    /// `document`, a version of this file, with `edit` made in it. A heading that is left out for repeating the title
    /// gets the new title too, since it would be sent otherwise.
    pub fn edit(&self, document: Document, edit: &Patch) -> Result<Document, Problem> {
        let document = self.source.edit(document, edit)?;
        let title = edit.fields.get(&Key::Title).and_then(Value::as_text);
        let Some(title) = title.filter(|_| self.mended.contains_key(&Mend::Title)) else {
            return Ok(document);
        };
        let tree = Tree::new(document.shared_body());
        let words = repeated_title(&tree, &self.source.typed).and_then(|heading| {
            Some(heading.children().next()?.span().start..heading.children().last()?.span().end)
        });
        document.with_body(&spliced(&tree.text, words.map(|words| (words, as_markdown(title)))))
    }
}

/// `text`, spelt so that none of it is taken for markup.
pub(crate) fn as_markdown(text: &str) -> String {
    pattern!(r"[\\*\[\]<$]|\b_|_\b").replace_all(text, r"\$0").into_owned()
}

fn repeats_title(block: Element, content: &Content) -> bool {
    let words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
    let is_only_text =
        |inner: Element| !matches!(inner.form(), Form::InlineLink | Form::OtherLink | Form::Image);
    let heading = || words(&plain_text(block.text()));
    block.form() == Form::Heading
        && block.descendants().all(is_only_text)
        && [content.title(), &content.title().replace('`', "")].iter().any(|title| words(title) == heading())
}

/// `> [!NOTE]`, which only the newest Forem knows.
pub(crate) fn label_callouts(mends: &mut Mends) {
    for quote in mends.tree.all(Form::Quote) {
        let Some(first) = quote.children().next().filter(|first| first.form() == Form::Paragraph) else {
            continue;
        };
        if let Some(found) = pattern!(r"^\[!([A-Za-z]+)\][+-]?( +\S)?").captures(first.text()) {
            let end = found.get(2).map_or(found[0].len(), |title| title.start());
            let label =
                format!("**{}{}**", capitalized(&found[1]), if found.get(2).is_some() { ":" } else { "" });
            mends.put(Mend::Callout, first.span().start..first.span().start + end, label);
        }
    }
}

/// `:::note`, as Docusaurus, Astro and VitePress have it.
pub(crate) fn quote_admonitions(mends: &mut Mends) {
    let text = mends.text;
    let (mut changes, mut depth, mut indent) = (Vec::new(), 0, 0);
    for line in lines_within(text, 0..text.len()) {
        let marks = pattern!(r"^( *):{3,} *(?:([A-Za-z]+)(?:\[(.*)\]| +([^{].*?))? *(?:\{.*\} *)?)?$")
            .captures(&text[line.clone()]);
        let marks = marks.filter(|_| !mends.is_code(line.end.saturating_sub(1)));
        match marks.as_ref().map(|marks| (marks, marks.get(2))) {
            _ if depth > DEEPEST => return,
            Some((marks, Some(name))) if is_admonition(name.as_str()) => {
                indent = if depth == 0 { marks[1].len() } else { indent.min(marks[1].len()) };
                depth += 1;
                let title = marks
                    .get(3)
                    .or(marks.get(4))
                    .map(|title| title.as_str().to_owned())
                    .filter(|title| !title.is_empty());
                let label = title.unwrap_or_else(|| capitalized(name.as_str()));
                changes.push((line.start + indent..line.end, format!("{}**{label}**", "> ".repeat(depth))));
            }
            Some((marks, None)) if depth > 0 => {
                changes.push((
                    line.start + indent.min(marks[1].len())..line.end,
                    "> ".repeat(depth).trim_end().to_owned(),
                ));
                depth -= 1;
                if depth == 0 {
                    mends.put_all(Mend::Callout, changes.drain(..));
                }
            }
            // Another kind of block would take this one's end.
            Some(_) => (changes, depth) = (Vec::new(), 0),
            None if depth > 0 => {
                let spaces = text[line.clone()].bytes().take(indent).take_while(|&byte| byte == b' ').count();
                let prefix = " ".repeat(indent - spaces) + &"> ".repeat(depth);
                let prefix = if line.len() == spaces { prefix.trim_end().to_owned() } else { prefix };
                changes.push((line.start + spaces..line.start + spaces, prefix));
            }
            None => {}
        }
    }
}

/// `word` is ASCII.
fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..].to_lowercase()
}
