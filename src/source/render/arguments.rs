//! The arguments of a shortcode, an include or a component.

use std::ops::Range;

use crate::{source::site::Syntax, text::pattern};

/// A component's tag that has not ended by then is taken for none.
const LONGEST_TAG: usize = 16 * 1024;

pub(crate) struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: Given<'a>,
    /// Of the value, with its quotes or braces.
    pub span: Range<usize>,
}

pub(crate) enum Given<'a> {
    Text(String),
    /// Only the site could work it out.
    Expression(&'a str),
}

/// With `has_variables`, a word without quotes is code.
pub(crate) fn parse(typed: &str, syntax: Syntax, has_variables: bool) -> Vec<Argument<'_>> {
    let (mut rest, mut arguments) = (typed.trim_end(), Vec::new());
    let end = rest.len();
    // A word before `=` is always a name. One before `:` is a name only if it is no value, as an address is.
    let argument = pattern!(concat!(
        r"(?s)^[\s,]*(?:(?<name>[A-Za-z_][A-Za-z0-9_-]*)\s*=\s*|(?:(?<key>[A-Za-z_][A-Za-z0-9_-]*)\s*:\s*)??)",
        r#"(?:(?<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)|(?<brace>\{)"#,
        r#"|(?<bare>[^\s"'=:,][^\s"'=,]*[^\s"'=:,]|[^\s"'=:,])(?:[\s,]|$))"#,
    ));
    while !rest.is_empty() {
        let start = end - rest.len();
        let Some(found) = argument.captures(rest) else {
            let word = rest.split_whitespace().next().unwrap_or_default();
            let start = end - rest.trim_start().len();
            let span = start..start + word.len();
            rest = &typed[span.end..end];
            arguments.push(Argument { name: None, value: Given::Text(word.to_owned()), span });
            continue;
        };
        let name = found.name("name").or(found.name("key")).map(|name| name.as_str());
        rest = &rest[found[0].len()..];
        let (value, span) = if let Some(quoted) = found.name("quoted") {
            let text = &quoted.as_str()[1..quoted.len() - 1];
            (Given::Text(text.replace("\\\"", "\"").replace("\\'", "'")), quoted.range())
        } else if let Some(bare) = found.name("bare") {
            let word = bare.as_str();
            let is_variable = syntax == Syntax::Liquid
                && (has_variables || word.starts_with("page.") || word.starts_with("site."));
            (if is_variable { Given::of_code(word) } else { Given::Text(word.to_owned()) }, bare.range())
        } else {
            let code = &rest[..length_before(rest, b'}').unwrap_or(rest.len())];
            rest = rest.get(code.len() + 1..).unwrap_or_default();
            (Given::of_code(code.trim()), found[0].len() - 1..end - rest.len() - start)
        };
        // An operator or a filter makes an expression of what stands before it.
        let is_operand = has_variables && rest.trim_start().starts_with(['+', '|', '~']);
        let value = if is_operand { Given::Expression(typed) } else { value };
        arguments.push(Argument { name, value, span: start + span.start..start + span.end });
    }
    arguments
}

/// The argument that `name` stands for in a template: a number counts those without a name.
pub(crate) fn argument<'s, 'a>(arguments: &'s [Argument<'a>], name: &str) -> Option<&'s Argument<'a>> {
    match name.parse() {
        Ok(position) => arguments.iter().filter(|argument| argument.name.is_none()).nth(position),
        Err(_) => arguments.iter().find(|argument| argument.name == Some(name)),
    }
}

impl<'a> Given<'a> {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn of_code(code: &'a str) -> Self {
        let literal = pattern!(
            r#"^(?:require\()?(?:"([^"]*)"|'([^']*)'|`([^`$]*)`|([0-9.]+|true|false))(?:\)(?:\.default)?)?$"#
        );
        let found = literal.captures(code).and_then(|found| found.iter().skip(1).flatten().next());
        found.map_or(Self::Expression(code), |text| Self::Text(text.as_str().to_owned()))
    }
}

/// How far it is to the first `end` that is neither in quotes nor in braces.
pub(crate) fn length_before(text: &str, end: u8) -> Option<usize> {
    let (mut depth, mut quote) = (0_usize, None);
    text.bytes().take(LONGEST_TAG).position(|byte| {
        match (quote, byte) {
            (None, _) if byte == end && depth == 0 => return true,
            (None, b'"' | b'\'') if depth == 0 && end == b'>' => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            _ => _ = quote.take_if(|quote| *quote == byte),
        }
        false
    })
}
