//! Liquid that Forem refuses, or saves and then shows as an error text in place of the whole article.

mod tokens;
mod view;

use std::{cell::LazyCell, collections::HashSet, ops::Range};

use self::{tokens::Markup, view::seen_by_liquid};
use super::{Subject, findings::Findings};
use crate::{
    Problem, Severity,
    content::{Tree, markdown, references},
    forem::{TagKind, shields},
    source::CheckConfig,
    text::pattern,
};

const SHOW_AS_TEXT: &str = "To show it as text, put it between backticks, or `{% raw %}` and `{% endraw %}`.";
const UNSHIELDED: &str = "DEV does not see this as code: it pairs backticks from the top of the article. \
    Fence indented code, put `~~~` around code that holds a fence, and look for a stray backtick above.";

pub(crate) fn check(Subject { file, config, .. }: &Subject, tree: &Tree, findings: &mut Findings) {
    let body = &file.content.body;
    if !body.contains('{') && !body.contains("&#") && !body.contains("&lbrace;") && !body.contains("&lcub;") {
        return;
    }
    let seen = seen_by_liquid(tree);
    let code = LazyCell::new(|| tree.code());
    let shielded = LazyCell::new(|| shields(body));
    // Liquid runs on the rendered page, where comments may be gone and addresses escaped.
    let maybe_unread = LazyCell::new(|| {
        let addresses = pattern!(r"\]\([^()]*[{&][^()]*\)").find_iter(body).map(|found| found.range());
        [references::comments(body, &code), addresses.collect()]
    });
    let mut report = |span: Range<usize>, mut problem: Problem| {
        if problem.is_error() && maybe_unread.iter().any(|spans| markdown::covers(spans, span.start)) {
            problem.severity = Severity::Warning;
        }
        if markdown::covers(&code, span.start) && !markdown::covers(&shielded, span.start) {
            problem.hint = UNSHIELDED.to_owned();
        }
        findings.in_body(span, problem);
    };
    let mut blocks = Blocks { config, open: Vec::new(), doubtful: HashSet::new() };
    for (token, span) in tokens::tokens(&seen) {
        let problem = match token {
            Markup::Tag { name, argument } => blocks.tag(name, argument, span.clone()),
            // What the site's generator would fill in has been reported in its own terms.
            Markup::Variable if file.source.is_page() && !file.problems.is_empty() => None,
            Markup::Variable => {
                let message = "older Forem servers refuse `{{ }}` outside code";
                Some(Problem::warning("liquid-variable", message, SHOW_AS_TEXT))
            }
            Markup::Unclosed(closing) => {
                Some(broken(&format!("this has no closing `{closing}`"), SHOW_AS_TEXT))
            }
            Markup::HalfClosed => Some(broken("this `{{` meets a single `}`", SHOW_AS_TEXT)),
            Markup::HoldsCode => Some(broken("this tag holds code", "Remove the backticks from it.")),
            Markup::BraceBeforeCode => Some(broken(
                "this `{` touches code",
                "Put a space after it, or write the code between `<code>` tags.",
            )),
            Markup::Nameless => Some(broken("this tag has no name", SHOW_AS_TEXT)),
            Markup::UnclosedRaw => Some(never_ended("raw")),
            Markup::EndrawInCode => Some(broken(
                "this ends the `raw` block that DEV puts around code",
                "Write it with spaces, as `{% endraw %}`.",
            )),
            Markup::SpentEndraw => Some(broken(
                "the code before this `endraw` has already ended its block",
                "Code needs no `raw` on DEV. Remove the pair, or keep it around prose only.",
            )),
        };
        problem.into_iter().for_each(|problem| report(span.clone(), problem));
    }
    for (name, span) in blocks.open {
        report(span, never_ended(name));
    }
}

struct Blocks<'a> {
    config: &'a CheckConfig,
    open: Vec<(&'a str, Range<usize>)>,
    /// Unknown and disabled tags, which may be blocks and have been reported already.
    doubtful: HashSet<&'a str>,
}

impl<'a> Blocks<'a> {
    fn tag(&mut self, name: &'a str, argument: &str, span: Range<usize>) -> Option<Problem> {
        match (self.config.tag_kind(name), name.strip_prefix("end")) {
            (Some(TagKind::Block), _) => {
                self.open.push((name, span));
                None
            }
            (Some(TagKind::Embed), _) if argument.is_empty() => {
                let message = format!("the tag `{name}` does not say what to show");
                Some(Problem::error("liquid-argument", message, "Put the address or the name after it."))
            }
            (Some(TagKind::Embed), _) if name == "embed" && !argument.contains("://") => {
                let hint = "Give the whole address, from https:// on.";
                Some(Problem::warning("liquid-argument", "`embed` takes a web address", hint))
            }
            (Some(TagKind::Embed | TagKind::Inline), _) => None,
            (Some(TagKind::Disabled), _) => {
                self.doubtful.insert(name);
                Some(Problem::error("liquid-disabled", format!("DEV refuses the tag `{name}`"), SHOW_AS_TEXT))
            }
            (None, Some(block)) => self.end(block),
            (None, None) if self.is_misplaced(name) => {
                self.doubtful.insert(name);
                Some(broken(&format!("DEV has no tag `{name}`"), SHOW_AS_TEXT))
            }
            (None, None) => {
                self.doubtful.insert(name);
                let message =
                    format!("if DEV has no tag `{name}`, it shows an error in place of the article");
                let hint = format!("{SHOW_AS_TEXT} If the tag exists, add it to `[check]` in byline.toml.");
                Some(Problem::warning("liquid-unknown", message, hint))
            }
        }
    }

    /// Whether `name` is a part of a disabled tag, or a known tag in other letter case.
    fn is_misplaced(&self, name: &str) -> bool {
        ["else", "elsif", "when", "liquid"].contains(&name)
            || self.config.tag_kind(&name.to_lowercase()).is_some()
    }

    fn end(&mut self, name: &str) -> Option<Problem> {
        if self.doubtful.contains(name) {
            return None;
        }
        // Closing the innermost block whatever its name keeps one slip from being reported three times.
        let is_block = self.config.tag_kind(name) == Some(TagKind::Block) && name != "raw";
        match self.open.pop_if(|_| is_block) {
            Some((innermost, _)) if innermost == name => None,
            Some((innermost, _)) => Some(broken(
                &format!("`end{name}` comes while `{innermost}` is open"),
                &format!("End that first, with `{{% end{innermost} %}}`."),
            )),
            None => {
                Some(broken(&format!("`end{name}` ends no block"), "Remove it, or open the block before it."))
            }
        }
    }
}

fn never_ended(name: &str) -> Problem {
    broken(&format!("`{name}` is never ended"), &format!("Add `{{% end{name} %}}`."))
}

fn broken(cause: &str, hint: &str) -> Problem {
    Problem::error(
        "liquid-syntax",
        format!("{cause}, so DEV would show an error in place of the article"),
        hint,
    )
}
