//! `$x$`, `$$x$$` and `math` fences, as DEV's `katex` tag.

use std::ops::Range;

use super::{
    Mend,
    fences::FencedBlock,
    found::{Mends, meant_liquid},
};
use crate::{
    content::{Element, Form, Tree, markdown},
    source::render::layer::ConversionKind,
    text::pattern,
};

/// Words that stand in a formula without a backslash.
const FUNCTIONS: &str = "log sin cos tan exp max min lim mod gcd det abs";
/// What a backslash escapes for Redcarpet.
const ESCAPABLE: &str = "\\`*_{}[]()#+-.!:|&<>^~=";
/// No closing dollar is looked for further than this, which keeps the scan linear.
const LONGEST: usize = 4096;

/// Text between dollars.
pub(crate) struct Dollars {
    pub span: Range<usize>,
    inside: Range<usize>,
    /// Otherwise it may as well be two prices or two variables.
    pub is_certain: bool,
}

pub(crate) fn convert(mends: &mut Mends) {
    let (tree, text) = (mends.tree, mends.text);
    let mut put = |span, inside: Range<usize>, is_block: bool, is_in_table| {
        let tag = if is_block { "{% katex %}" } else { "{% katex inline %}" };
        let formula = format!("{tag}{}{{% endkatex %}}", escaped(&text[inside], is_in_table));
        mends.put_as(Mend::Formula, ConversionKind::Notation(edited_formula), span, formula);
    };
    for block in tree
        .all(Form::Fence)
        .map(|fence| FencedBlock::new(text, fence))
        .filter(|block| block.language() == "math")
    {
        if let Some(closing) = block.closing.filter(|_| !block.code.is_empty()) {
            put(
                block.opening.start..closing.end,
                block.opening.end + block.info.len()..closing.start,
                true,
                false,
            );
        }
    }
    let tables: Vec<_> = tree.all(Form::Table).map(Element::span).collect();
    for Dollars { span, inside, .. } in dollars(tree).into_iter().filter(|found| found.is_certain) {
        let (before, after) =
            (&text[tree.line(span.start).start..span.start], &text[span.end..tree.line(span.end).end]);
        let is_alone = before.trim_matches([' ', '\t', '>', '-', '*']).is_empty() && after.trim().is_empty();
        put(
            span.clone(),
            inside,
            is_alone && text[span.clone()].starts_with("$$"),
            markdown::covers(&tables, span.start),
        );
    }
}

/// What GitHub would take for a formula, outside code, addresses and Liquid.
pub(crate) fn dollars(tree: &Tree) -> Vec<Dollars> {
    let text = &*tree.text;
    if memchr::memchr_iter(b'$', text.as_bytes()).nth(1).is_none() {
        return Vec::new();
    }
    let (code, prose) = (tree.code(), Vec::from_iter(tree.prose().map(Element::span)));
    let (liquid, verbatim) = (meant_liquid(text, &code), tree.verbatim());
    let is_mark = |at: usize| {
        markdown::covers(&prose, at)
            && !markdown::covers(&verbatim, at)
            && !markdown::covers(&liquid, at)
            && !text[..at].ends_with('\\')
    };
    let (mut found, mut done) = (Vec::<Dollars>::new(), 0);
    for start in memchr::memchr_iter(b'$', text.as_bytes()).filter(|&at| is_mark(at)) {
        let is_in_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "$/=".contains(c));
        if let Some(formula) = formula_at(text, start, is_mark).filter(|_| start >= done && !is_in_word) {
            done = formula.span.end;
            found.push(formula);
        }
    }
    found
}

fn formula_at(text: &str, start: usize, is_mark: impl Fn(usize) -> bool) -> Option<Dollars> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let [opening, closing] = [["$$", "$$"], ["$`", "`$"], ["$", "$"]]
        .into_iter()
        .find(|[opening, _]| rest.starts_with(opening))?;
    let mut ends = rest[opening.len()..].match_indices(closing).map(|(at, _)| start + opening.len() + at);
    let end = ends.find(|&at| !text[..at].ends_with('\\') || text[..at].ends_with("\\\\"))?;
    let (inside, span) = (start + opening.len()..end, start..end + closing.len());
    let tex = &text[inside.clone()];
    let is_well_formed = match opening {
        "$$" => !tex.contains("\n\n"),
        _ => !tex.contains('\n') && tex.trim() == tex,
    };
    let is_formula = is_well_formed
        && !tex.trim().is_empty()
        && !tex.contains(['`'])
        && is_mark(span.end - 1)
        && !text[span.end..].starts_with(|c: char| c.is_ascii_alphanumeric() || "${_(".contains(c));
    let is_certain =
        opening == "$`" || (opening == "$$" && tex.starts_with('\n')) || reads_as_tex(tex.trim());
    is_formula.then_some(Dollars { span, inside, is_certain })
}

fn reads_as_tex(tex: &str) -> bool {
    let is_word = |word: &str| word.len() >= 3 && !FUNCTIONS.split(' ').any(|function| function == word);
    let has_commands = tex.contains(['\\', '^']) || tex.contains("_{");
    let is_price = tex.starts_with(|c: char| c.is_ascii_digit())
        && tex.contains(' ')
        && !tex.contains(['=', '+', '<', '>']);
    let is_cut_off = pattern!(r#"(?:^|[^\\^_])[-/:(,=+;–—_"&<]$|^[,.)/]"#).is_match(tex);
    (!is_cut_off || (has_commands && tex.ends_with(',')))
        && (has_commands || !(is_price || tex.split(|c: char| !c.is_alphabetic()).any(is_word)))
}

/// `tex`, spelt so that it is left of it once Redcarpet and Liquid have had their turn.
fn escaped(tex: &str, is_in_table: bool) -> String {
    let (mut text, mut starts_line) = (String::with_capacity(tex.len()), false);
    let mut chars = tex.chars().peekable();
    let mut previous = ' ';
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        match (c, next) {
            ('\\', '\\' | '|') => {
                chars.next();
                text += if next == '\\' {
                    r"\\\\"
                } else if is_in_table {
                    r"\vert "
                } else {
                    r"\Vert "
                };
            }
            ('\\', _) if ESCAPABLE.contains(next) => text += r"\\",
            ('|', _) if is_in_table => text += r"\vert ",
            ('{', '{' | '%') | ('%', '}') => text.extend([c, ' ']),
            ('_', _) if previous.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() => text.push(c),
            ('_' | '*' | '<', _) | ('~', '~') | (']', '(' | '[') => text.extend(['\\', c]),
            ('-' | '+' | '=' | '#', _) if starts_line => text.extend(['\\', c]),
            _ => text.push(c),
        }
        starts_line = c == '\n' || (starts_line && " \t>".contains(c));
        previous = c;
    }
    // A brace at the very end would meet the one that opens the end tag.
    if text.ends_with(['{', '\\']) { text + " " } else { text }
}

fn edited_formula(typed: &str, edited: &str) -> Option<(usize, String)> {
    let found = pattern!(r"(?s)^\{% katex(?: inline)? %\}(.*?)\{% endkatex %\}").captures(edited)?;
    let marks = pattern!(r"(?s)^(\$[$`]?|[`~]{3,}[^\n]*).*?([$`]?\$|[`~]{3,})$").captures(typed)?;
    let tex = pattern!(r"\\([\\`*_{}\[\]()#+.!:|&<>^~=-])").replace_all(&found[1], "$1");
    Some((found[0].len(), [&marks[1], &tex, &marks[2]].concat()))
}
