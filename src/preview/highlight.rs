//! Colours for code. The grammars are loaded when the first block asks for one.

use std::sync::LazyLock;

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use crate::forem::escaped;

/// Grammars take a line's length squared, and the lines past these limits are no prose of the writer's.
const LONGEST_LINE: usize = 500;
const MOST_LINES: usize = 1000;

/// Names that DEV knows and the grammars do not.
const ALIASES: [(&str, &str); 12] = [
    ("shell", "sh"),
    ("console", "sh"),
    ("terminal", "sh"),
    ("shell-session", "sh"),
    ("jsx", "js"),
    ("csharp", "cs"),
    ("golang", "go"),
    ("docker", "dockerfile"),
    ("jsonc", "json"),
    ("json5", "json"),
    ("objc", "m"),
    ("viml", "vim"),
];

/// The class in `style.css` for a token in each scope. The first that fits its innermost scope wins.
const CLASSES: [(&str, &str); 15] = [
    ("comment", "comment"),
    ("string", "string"),
    ("constant", "constant"),
    ("keyword.operator", ""),
    ("keyword", "keyword"),
    ("storage", "keyword"),
    ("entity.name.tag", "keyword"),
    ("entity", "name"),
    ("support", "name"),
    ("variable.function", "name"),
    ("variable.language", "keyword"),
    ("markup.heading", "keyword"),
    ("markup.inserted", "string"),
    ("markup.deleted", "keyword"),
    ("meta.diff", "comment"),
];

/// `code` as HTML; `None` in a language that has no grammar.
pub(super) fn highlight(code: &str, language: &str) -> Option<String> {
    static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
    static SCOPES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
        CLASSES.iter().filter_map(|&(scope, class)| Some((Scope::new(scope).ok()?, class))).collect()
    });
    if ["", "text", "txt", "plaintext"].contains(&language) {
        return None;
    }
    let language = ALIASES.iter().find(|(alias, _)| *alias == language).map_or(language, |(_, known)| known);
    let (mut parser, mut stack) =
        (ParseState::new(GRAMMARS.find_syntax_by_token(language)?), ScopeStack::new());
    let class_of =
        |scope: &Scope| SCOPES.iter().find(|(known, _)| known.is_prefix_of(*scope)).map(|(_, class)| *class);
    let mut runs: Vec<(&str, String)> = Vec::new();
    for (nth, line) in code.split_inclusive('\n').enumerate() {
        let is_read = nth < MOST_LINES && line.len() <= LONGEST_LINE;
        let steps = if is_read { parser.parse_line(line, &GRAMMARS).ok()? } else { Vec::new() };
        for (text, step) in ScopeRegionIterator::new(&steps, line) {
            stack.apply(step).ok()?;
            let class = stack.scopes.iter().rev().find_map(class_of).filter(|_| is_read).unwrap_or_default();
            match runs.last_mut() {
                Some((last, run)) if *last == class => *run += text,
                _ => runs.extend((!text.is_empty()).then(|| (class, text.to_owned()))),
            }
        }
    }
    let html = runs.iter().map(|(class, text)| match *class {
        "" => escaped(text),
        _ => format!("<span class=\"{class}\">{}</span>", escaped(text)),
    });
    Some(html.collect())
}
