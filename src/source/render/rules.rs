//! Replacing calls by the rules of `[site.convert]`, and reporting those that have none.
//!
//! One pass replaces the innermost calls. It runs again for those around them, and for those that a rule has written.

use std::collections::HashMap;

use super::{
    arguments::{Given, argument},
    calls::{Call, calls},
    hugo, jekyll,
    layer::ConversionKind,
    mend::is_admonition,
    rewriter::Rewriter,
    suggestion::suggest,
};
use crate::{
    Problem,
    source::{
        files::MAX_FILE_BYTES,
        site::{
            Page, Syntax,
            rules::{Rule, fill, margin, push_lines},
        },
    },
    text::{line_start, pattern},
};

/// How many times the rules are applied.
pub(crate) const DEEPEST: u8 = 12;
const MOST_ADDED_BYTES: usize = MAX_FILE_BYTES as usize;

pub(crate) fn apply(page: &Page, round: u8, body: &mut Rewriter) {
    let text = body.text;
    let ruled = calls(page, text).into_iter().filter_map(|call| Some((page.rule(&call, round)?, call)));
    let (ruled, mut size) = (Vec::from_iter(ruled), text.len());
    let imports = std::cell::LazyCell::new(|| imports(text));
    for (index, (rule, call)) in ruled.iter().enumerate() {
        let is_outer = ruled.get(index + 1).is_some_and(|(_, next)| next.opening.start < call.span().end);
        let inner = call.inner().map(|inner| &text[inner]);
        let template = match (rule, &call.closing) {
            _ if body.is_done(call.opening.start) => continue,
            _ if round == DEEPEST || size > 2 * MOST_ADDED_BYTES => {
                return body.put(call.opening.clone(), Err(runaway(call)));
            }
            (Rule::Drop, _) | (Rule::Unwrap, None) => {
                body.remove(call.span());
                continue;
            }
            _ if is_outer => continue,
            // What it holds stays in its place, so that an edit there can come back.
            (Rule::Unwrap, Some(closing))
                if call.syntax != Syntax::Component || indent_of(inner.unwrap_or_default()).len() < 4 =>
            {
                [call.opening.clone(), closing.clone()].into_iter().for_each(|tag| body.remove(tag));
                continue;
            }
            (Rule::Unwrap, _) => "{inner}",
            (Rule::Template(template), _) => template,
        };
        // The marks of a quote that the call stands in come back with the result.
        let line = &text[line_start(text, call.opening.start)..call.opening.start];
        let marks = format!("\n{}", margin(line).trim_end());
        let inner = inner.map(|inner| inner.replace(&marks, "\n"));
        let filled =
            call.fill(template, inner.as_deref(), &imports).map(|filled| in_place(text, call, &filled));
        size += filled.as_ref().map_or(0, String::len);
        body.put_as(ConversionKind::Construct(None), call.span(), filled);
    }
}

pub(crate) fn report_unknown(page: &Page, body: &mut Rewriter) {
    let unknown = page.unknown_calls(body.text);
    let mut hints = HashMap::new();
    for call in &unknown {
        let what = match call.syntax {
            Syntax::Liquid if call.is_include => "include",
            Syntax::Liquid => "tag",
            Syntax::Shortcode | Syntax::Tera => "shortcode",
            Syntax::Component => "component",
            Syntax::Directive => "block",
        };
        let hint = hints.entry(call.name).or_insert_with(|| {
            format!(
                "Add a rule under [site.convert] in byline.toml, such as: {}",
                suggest(&[call]).line(call.name)
            )
        });
        let message = format!("DEV cannot show the site's {what} `{}`", call.name);
        body.report(call.opening.clone(), Problem::error("site", message, hint.as_str()));
    }
}

impl Page<'_> {
    fn rule(&self, call: &Call, round: u8) -> Option<&Rule> {
        let stem = call.name.rsplit_once('.').filter(|_| call.is_include).map_or(call.name, |(stem, _)| stem);
        let rule = self.site.convert.get(call.name).or_else(|| self.site.convert.get(stem));
        // A rule may well write DEV's tag of its own name.
        rule.filter(|_| round == 0 || !self.is_devs(call))
    }

    fn is_devs(&self, call: &Call) -> bool {
        call.syntax == Syntax::Liquid
            && !call.is_include
            && self.project.config.check.tag_kind(call.name).is_some()
    }

    /// The calls in `text` that neither a rule nor byline nor DEV can answer.
    pub(crate) fn unknown_calls<'t>(&self, text: &'t str) -> Vec<Call<'t>> {
        let is_known = |call: &Call| match call.syntax {
            Syntax::Shortcode => hugo::BUILT_IN.contains(&call.name),
            Syntax::Liquid => self.is_devs(call) || (!call.is_include && jekyll::is_built_in(call.name)),
            Syntax::Component => !self.is_mdx() || !call.name.starts_with(char::is_uppercase),
            Syntax::Directive => is_admonition(call.name) || call.closing.is_none(),
            Syntax::Tera => false,
        };
        let mut calls = calls(self, text);
        calls.retain(|call| !is_known(call) && self.rule(call, 0).is_none());
        calls
    }
}

impl Call<'_> {
    fn fill(
        &self,
        template: &str,
        inner: Option<&str>,
        imports: &HashMap<&str, &str>,
    ) -> Result<String, Problem> {
        let arguments = self.parse_arguments();
        let problem = |cause: String, hint: String| {
            Problem::error("site", format!("the rule for `{}` needs {cause}", self.name), hint)
        };
        let value = |name: &str| match argument(&arguments, name).map(|argument| &argument.value) {
            _ if name == "inner" => Ok(inner.map(dedented)),
            _ if name == "args" => Ok(Some(self.arguments.to_owned()).filter(|all| !all.is_empty())),
            None => Ok(None),
            Some(Given::Text(text)) => Ok(Some(text.clone())),
            Some(Given::Expression(code)) => {
                imports.get(code).map(|path| Some((*path).to_owned())).ok_or_else(|| {
                    problem(
                        format!("`{name}`, which only the site can work out"),
                        "Write it as text in quotes, or change the rule.".to_owned(),
                    )
                })
            }
        };
        let missing = |names: &str| {
            let mut position = 0..;
            let given = arguments.iter().filter_map(|argument| {
                argument.name.map(str::to_owned).or_else(|| Some(position.next()?.to_string()))
            });
            let given = Vec::from_iter(
                given.chain(inner.map(|_| "inner".to_owned())).map(|name| format!("{{{name}}}")),
            );
            let given = if given.is_empty() { "no arguments".to_owned() } else { given.join(", ") };
            problem(
                format!("`{{{names}}}`, and this one has {given}"),
                format!("Correct the rule in byline.toml, or write `{{{names}|}}` if it may be missing."),
            )
        };
        fill(template, value, missing)
    }
}

fn runaway(call: &Call) -> Problem {
    let message = format!(
        "the rules do not come to an end at `{}`: they nest more than {DEEPEST} deep, or write more than {} MiB",
        call.name,
        MOST_ADDED_BYTES >> 20
    );
    Problem::error("site", message, "See that no rule in [site.convert] writes a call of itself.")
}

/// The files that an MDX page imports, such as its images, by their names in it.
fn imports(text: &str) -> HashMap<&str, &str> {
    let statements = pattern!(r#"(?m)^import +([A-Za-z0-9_$]+) +from +["']([^"']+)["']"#).captures_iter(text);
    statements.map(|found| found.extract()).map(|(_, [name, path])| (name, path)).collect()
}

/// What all lines but the first, which follows the tag, start with.
fn indent_of(inner: &str) -> &str {
    let lines = inner.split('\n').skip(1).filter(|line| !line.trim().is_empty());
    lines
        .map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
        .min_by_key(|indent| indent.len())
        .unwrap_or_default()
}

fn dedented(inner: &str) -> String {
    inner.replace(&format!("\n{}", indent_of(inner)), "\n").trim().to_owned()
}

/// `filled` as it must stand in the place of `call`: within its list or quote, and as a block of its own if it is one.
fn in_place(text: &str, call: &Call, filled: &str) -> String {
    let (before, after) = (&text[..call.opening.start], &text[call.span().end..]);
    let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let is_blank = |line: &str| margin(line).len() == line.len();
    if line.trim_start().starts_with('|') {
        return pattern!(r"(?m)^> ?").replace_all(filled, "").replace('\n', "<br>");
    }
    let item =
        pattern!(r"^[ \t>]*(?:(?:[-*+]|[0-9]+[.)]) +)*").find(line).map_or("", |marker| marker.as_str());
    let (mut lead, mut tail) = ("", "");
    if filled.starts_with('>') || filled.starts_with("```") || filled.contains('\n') {
        let mut below = after.split('\n');
        lead = match is_blank(line) {
            false if item == line => "",
            true if is_blank(above.rsplit('\n').next().unwrap_or_default()) => "",
            true => "\n",
            false => "\n\n",
        };
        tail = match below.next().is_none_or(is_blank) {
            true if below.next().is_none_or(is_blank) => "",
            true => "\n",
            false => "\n\n",
        };
    }
    let mut placed = String::new();
    push_lines(&mut placed, &[lead, filled, tail].concat(), &item.replace(|c| c != '>' && c != '\t', " "));
    placed
}
