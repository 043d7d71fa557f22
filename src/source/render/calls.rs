//! Finding a page's calls of shortcodes, includes and components, in each generator's syntax.

use std::{collections::HashMap, ops::Range};

use regex::Regex;

use crate::{
    content::markdown,
    source::site::{Generator, Page, Syntax},
    text::pattern,
};

/// A component's tag that has not ended by then is taken for none.
const LONGEST_TAG: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub syntax: Syntax,
    /// For an include, the name of its file.
    pub name: &'a str,
    /// As they are typed.
    pub arguments: &'a str,
    pub opening: Range<usize>,
    pub closing: Option<Range<usize>>,
    pub is_include: bool,
    /// Whether a word without quotes is code.
    has_variables: bool,
}

pub(crate) struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: Given<'a>,
}

pub(crate) enum Given<'a> {
    Text(String),
    /// Only the site could work it out.
    Expression(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Opens,
    Closes,
    Alone,
}

/// The calls outside code and comments, in order of their starts.
pub(crate) fn calls<'a>(page: &Page, text: &'a str) -> Vec<Call<'a>> {
    let syntaxes = page.site.generator.traits().syntaxes.iter().copied();
    let syntaxes =
        syntaxes.chain((page.is_mdx() || !page.site.convert.is_empty()).then_some(Syntax::Component));
    let mut tags = Vec::from_iter(syntaxes.flat_map(|syntax| tags(syntax, text)));
    if tags.is_empty() {
        return Vec::new();
    }
    tags.sort_by_key(|(call, _)| call.opening.start);
    let mut code = markdown::code(text);
    // In MDX, indented text is no code.
    code.retain(|span| {
        !page.is_mdx() || text[span.clone()].trim_start_matches([' ', '\n', '>']).starts_with(['`', '~'])
    });
    let hidden = [code, hidden(page, text)];
    let (mut calls, mut open, mut end) = (Vec::<Call>::new(), HashMap::<_, Vec<usize>>::new(), 0);
    for (mut call, role) in tags {
        if call.opening.start < end || hidden.iter().any(|spans| markdown::covers(spans, call.opening.start))
        {
            continue;
        }
        end = call.opening.end;
        call.has_variables =
            call.is_include || (call.syntax == Syntax::Liquid && page.site.generator == Generator::Eleventy);
        // The ends of these have no name.
        let name = if matches!(call.syntax, Syntax::Tera | Syntax::Directive) { "" } else { call.name };
        let waiting = open.entry((call.syntax, name)).or_default();
        match role {
            Role::Closes => {
                waiting.pop().into_iter().for_each(|at| calls[at].closing = Some(call.opening.clone()))
            }
            Role::Opens | Role::Alone => {
                waiting.extend((role == Role::Opens).then_some(calls.len()));
                calls.push(call);
            }
        }
    }
    calls
}

/// What the generator does not run, or byline does not send. In order.
fn hidden(page: &Page, text: &str) -> Vec<Range<usize>> {
    let blocks = match page.is_mdx() {
        true => pattern!(r"(?m)^(?:import|export) .*(?:\n.+)*|\{\s*/\*(?s:.*?)\*/\s*\}|<!--(?s:.*?)-->"),
        false => pattern!(concat!(
            r"(?s)\{%-?\s*(?:raw|comment|highlight)\s.*?\{%-?\s*end(?:raw|comment|highlight)\s*-?%\}",
            r"|\{\{[<%]\s*highlight\s.*?\{\{[<%]\s*/\s*highlight|<!--.*?-->",
        )),
    };
    let (mut spans, mut from, code) = (Vec::new(), 0, std::cell::LazyCell::new(|| markdown::code(text)));
    while let Some(found) = blocks.find_at(text, from) {
        let is_code = markdown::covers(&code, found.start());
        from = if is_code { found.start() + 1 } else { found.end() };
        spans.extend((!is_code).then(|| found.range()));
    }
    spans
}

fn tags(syntax: Syntax, text: &str) -> Vec<(Call<'_>, Role)> {
    let (start, tag): (_, fn() -> &'static Regex) = match syntax {
        Syntax::Shortcode => ("{{", || {
            pattern!(
                r"(?s)\{\{[<%]\s*(?<end>/\s*)?(?<name>[A-Za-z0-9_][A-Za-z0-9_./-]*?)(?<args>\s.*?)??(?<alone>/\s*)?[>%]\}\}"
            )
        }),
        Syntax::Liquid => ("{%", || {
            pattern!(r"(?s)\{%-?\s*(?<end>end)?(?<name>[A-Za-z_][A-Za-z0-9_-]*?)(?<args>\s.*?)??-?%\}")
        }),
        Syntax::Tera => ("{", || {
            pattern!(
                r"(?s)\{(?:(?<alone>\{)|%)-?\s*(?:(?<end>end)|(?<name>[A-Za-z_][A-Za-z0-9_]*)\((?<args>.*?)\))\s*-?[%}]\}"
            )
        }),
        Syntax::Component => ("<", || {
            pattern!(r"<(?<end>/)?(?<name>[A-Z][A-Za-z0-9_.]*|[a-z][a-z0-9]*-[a-z0-9-]+)(?<args>)[\s/>]")
        }),
        Syntax::Directive => (":::", || {
            pattern!(r"(?m)(?:^ *):{3,} *(?:(?<name>[A-Za-z][A-Za-z0-9_-]*)(?<args>.*)|(?<end>))$")
        }),
    };
    if !text.contains(start) {
        return Vec::new();
    }
    let found = tag().captures_iter(text).filter_map(|found| {
        let (whole, part) = (found.get_match(), |name| found.name(name).map_or("", |part| part.as_str()));
        let opening = whole.end() - whole.as_str().trim_start().len()..whole.end();
        let mut call = Call {
            syntax,
            name: part("name"),
            arguments: part("args").trim(),
            opening,
            closing: None,
            is_include: false,
            has_variables: false,
        };
        let mut is_alone = found.name("alone").is_some();
        if syntax == Syntax::Component {
            let start = whole.end() - 1;
            let inside = &text[start..start + length_before(&text[start..], b'>')?];
            (call.opening.end, is_alone) = (start + inside.len() + 1, inside.ends_with('/'));
            call.arguments = inside.trim_end_matches('/').trim();
        } else if syntax == Syntax::Liquid && call.name.starts_with("include") {
            let (file, rest) = call.arguments.split_once(char::is_whitespace).unwrap_or((call.arguments, ""));
            (call.name, call.arguments, call.is_include) = (file.trim_matches(['"', '\'', ',']), rest, true);
        }
        let role = if is_alone { Role::Alone } else { Role::Opens };
        Some((call, if found.name("end").is_some() { Role::Closes } else { role }))
    });
    found.collect()
}

/// How far it is to the first `end` that is neither in quotes nor in braces.
fn length_before(text: &str, end: u8) -> Option<usize> {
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

impl<'a> Call<'a> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.opening.start..self.closing.as_ref().unwrap_or(&self.opening).end
    }

    pub(crate) fn inner(&self) -> Option<Range<usize>> {
        Some(self.opening.end..self.closing.as_ref()?.start)
    }

    pub(crate) fn parse_arguments(&self) -> Vec<Argument<'a>> {
        let (mut rest, mut arguments) = (self.arguments, Vec::new());
        let argument = pattern!(concat!(
            r#"(?s)^[\s,]*(?:(?<name>[A-Za-z_][A-Za-z0-9_-]*)\s*[=:]\s*)??"#,
            r#"(?:"(?<a>(?:[^"\\]|\\.)*)"|'(?<b>(?:[^'\\]|\\.)*)'|`(?<c>[^`]*)`|(?<brace>\{)|(?<bare>[^\s"'=:,][^\s"'=,]*[^\s"'=:,]|[^\s"'=:,])(?:[\s,]|$))"#,
        ));
        while !rest.is_empty() {
            let Some(found) = argument.captures(rest) else {
                let (word, after) =
                    rest.trim_start().split_once(char::is_whitespace).unwrap_or((rest.trim_start(), ""));
                arguments.push(Argument { name: None, value: Given::Text(word.to_owned()) });
                rest = after;
                continue;
            };
            let (name, part) = (found.name("name").map(|name| name.as_str()), |name| {
                found.name(name).map(|part| part.as_str())
            });
            rest = &rest[found[0].len()..];
            let value = if let Some(quoted) = part("a").or(part("b")).or(part("c")) {
                Given::Text(quoted.replace("\\\"", "\"").replace("\\'", "'"))
            } else if let Some(bare) = part("bare") {
                let is_variable = self.syntax == Syntax::Liquid
                    && (self.has_variables || bare.starts_with("page.") || bare.starts_with("site."));
                if is_variable { Given::of_code(bare) } else { Given::Text(bare.to_owned()) }
            } else {
                let code = &rest[..length_before(rest, b'}').unwrap_or(rest.len())];
                rest = rest.get(code.len() + 1..).unwrap_or_default();
                Given::of_code(code.trim())
            };
            // An operator or a filter makes an expression of what stands before it.
            let is_operand = self.has_variables && rest.trim_start().starts_with(['+', '|', '~']);
            arguments.push(Argument {
                name,
                value: if is_operand { Given::Expression(self.arguments) } else { value },
            });
        }
        arguments
    }
}

/// The argument that `name` stands for in a template: a number counts those without a name.
pub(crate) fn argument<'s, 'a>(arguments: &'s [Argument<'a>], name: &str) -> Option<&'s Argument<'a>> {
    match name.parse() {
        Ok(position) => arguments.iter().filter(|argument| argument.name.is_none()).nth(position),
        Err(_) => arguments.iter().find(|argument| argument.name == Some(name)),
    }
}

impl<'a> Given<'a> {
    fn of_code(code: &'a str) -> Self {
        let literal = pattern!(
            r#"^(?:require\()?(?:"([^"]*)"|'([^']*)'|`([^`$]*)`|([0-9.]+|true|false))(?:\)(?:\.default)?)?$"#
        );
        let found = literal.captures(code).and_then(|found| found.iter().skip(1).flatten().next());
        found.map_or(Self::Expression(code), |text| Self::Text(text.as_str().to_owned()))
    }
}
