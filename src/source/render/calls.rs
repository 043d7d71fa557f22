//! Finding a page's calls of shortcodes, includes and components, in each generator's syntax.

use std::{collections::HashMap, ops::Range};

use regex::Regex;

use super::arguments::{self, Argument, length_before};
use crate::{
    content::markdown,
    source::site::{Generator, Page, Syntax},
    text::{Closings, pattern},
};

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
    let hidden = [hidden(page, text, &code), code];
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
fn hidden(page: &Page, text: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let openings = match page.is_mdx() {
        true => pattern!(r"(?m)^(?:import|export) |\{\s*/\*|<!--"),
        false => pattern!(r"\{%-?\s*(?:raw|comment|highlight)\s|\{\{[<%]\s*highlight\s|<!--"),
    };
    let (mut spans, mut from, mut closings) = (Vec::new(), 0, Closings::new(text));
    while let Some(opening) = openings.find_at(text, from) {
        let closing = match opening.as_str().as_bytes() {
            [b'<', ..] => pattern!("-->"),
            [b'{', b'%', ..] => pattern!(r"\{%-?\s*end(?:raw|comment|highlight)\s*-?%\}"),
            [b'{', b'{', ..] => pattern!(r"\{\{[<%]\s*/\s*highlight"),
            [b'{', ..] => pattern!(r"\*/\s*\}"),
            _ => pattern!(r"\n\n|\z"),
        };
        let end = closings.find(closing, opening.end()).filter(|_| !markdown::covers(code, opening.start()));
        from = end.as_ref().map_or(opening.end(), |end| end.end);
        spans.extend(end.map(|end| opening.start()..end.end));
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

impl<'a> Call<'a> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.opening.start..self.closing.as_ref().unwrap_or(&self.opening).end
    }

    pub(crate) fn inner(&self) -> Option<Range<usize>> {
        Some(self.opening.end..self.closing.as_ref()?.start)
    }

    pub(crate) fn parse_arguments(&self) -> Vec<Argument<'a>> {
        arguments::parse(self.arguments, self.syntax, self.has_variables)
    }
}
