//! The passes over a body, and what they may ask about.

use std::{cell::RefCell, ops::Range, sync::Arc};

use super::{
    BetterLinks, dialects, footer, hugo, jekyll, mdx,
    mend::{Held, Mend, mend_blocks, mend_spans, mend_syntax},
    rewriter::{Changes, Rewriter},
    rules,
    unwrap::{self, hard_breaks},
};
use crate::{
    content::{Reference, Tree, is_local, markdown, references},
    source::{
        file::Source,
        project::Project,
        site::{Page, escaped_shortcodes},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// `[site.convert]`, with how often it has run before.
    Rules(u8),
    UnknownCalls,
    Attributes,
    HugoShortcodes,
    Jekyll,
    Tera,
    Zenn,
    Mdx,
    SiteLinks,
    Footer,
    MendSyntax,
    Unwrap,
    /// Local images and links, which only the ledger and git can answer for.
    Urls,
    MendSpans,
    MendBlocks,
}

/// The surroundings of the body that is rendered.
pub(crate) struct Setting<'a> {
    pub project: &'a Project,
    pub source: &'a Source,
    pub page: Option<Page<'a>>,
    /// `None` where nothing is to be mended.
    pub held: Option<&'a Held<'a>>,
    pub better: BetterLinks,
    /// Most passes change nothing, so the next can use the same parse.
    tree: RefCell<Option<Arc<Tree>>>,
}

impl<'a> Setting<'a> {
    pub(crate) fn new(project: &'a Project, source: &'a Source, held: Option<&'a Held<'a>>) -> Self {
        Self {
            project,
            source,
            page: Page::new(project, source),
            held,
            better: BetterLinks::new(),
            tree: RefCell::default(),
        }
    }

    pub(crate) fn tree(&self, text: &str) -> Arc<Tree> {
        let known = self.tree.take().filter(|tree| *tree.text == *text);
        let tree = known.unwrap_or_else(|| Tree::new(text.to_owned().into()).into());
        Arc::clone(self.tree.borrow_mut().insert(tree))
    }

    pub(crate) fn into_tree(self) -> Option<Arc<Tree>> {
        self.tree.into_inner()
    }

    pub(crate) fn is_off(&self, mend: Mend) -> bool {
        let everywhere = self.project.config.check.allow.iter().map(String::as_str);
        everywhere.chain(self.source.allowed()).any(|rule| rule == mend.rule())
    }
}

impl Pass {
    pub(crate) fn run(self, setting: &Setting, text: &str) -> Changes {
        let (mut body, page) = (Rewriter::new(text), setting.page.as_ref());
        match (self, page) {
            (Self::Rules(round), Some(page)) => rules::apply(page, round, &mut body),
            (Self::UnknownCalls, Some(page)) => rules::report_unknown(page, &mut body),
            (Self::Tera, _) => dialects::unescape_tera(&mut body),
            (Self::Zenn, _) => dialects::convert_zenn_embeds(&mut body),
            (Self::Attributes, _) => hugo::remove_attributes(&mut body),
            (Self::HugoShortcodes, Some(page)) => hugo::convert(page, &mut body),
            (Self::Jekyll, Some(page)) => jekyll::convert(page, &mut body),
            (Self::Mdx, _) => mdx::convert(&mut body),
            (Self::SiteLinks, Some(page)) => page.make_absolute(&mut body),
            (Self::Footer, _) => footer::append(setting, &mut body),
            (Self::Unwrap, _) => unwrap::join_lines(&mut body),
            // Without the ledger, only the places of the addresses are known.
            (Self::Urls, _) => {
                let is_on_site = |found: &Reference| {
                    is_local(found.address) && page.is_some_and(|page| page.on_site(found).is_some())
                };
                for found in references(text, |found| setting.project.is_ours(found) && !is_on_site(found)) {
                    body.put(found.span, Ok(found.address.to_owned()));
                }
            }
            (Self::MendSyntax, _) => return mend_syntax(setting, text),
            (Self::MendSpans, _) => return mend_spans(setting, text),
            (Self::MendBlocks, _) => return mend_blocks(setting, text),
            (
                Self::Rules(_) | Self::UnknownCalls | Self::HugoShortcodes | Self::Jekyll | Self::SiteLinks,
                None,
            ) => {}
        }
        body.finish()
    }

    pub(crate) fn is_mend(self) -> bool {
        matches!(self, Self::MendSyntax | Self::MendSpans | Self::MendBlocks)
    }

    /// Spellings for text that was typed on DEV, and that this pass would take for the site's syntax.
    pub(crate) fn escapes(self, setting: &Setting, text: &str) -> Vec<(Range<usize>, String)> {
        match self {
            Self::HugoShortcodes => escaped_shortcodes(text).collect(),
            Self::Tera => dialects::escaped_tera(text).collect(),
            Self::Unwrap => hard_breaks(text).collect(),
            Self::Attributes | Self::Jekyll | Self::Mdx => {
                let (Changes { replacements, problems, .. }, code) =
                    (self.run(setting, text), markdown::code(text));
                let removed =
                    replacements.into_iter().filter(|found| found.kind.is_unsent()).map(|found| found.span);
                let starts = removed.chain(problems.into_iter().map(|(span, _)| span));
                let starts = starts.map(|span| span.end - text[span].trim_start().len());
                let is_text = |&at: &usize| {
                    text[at..].starts_with(['{', 'i', 'e'])
                        && !text[at..].starts_with("{%")
                        && !markdown::covers(&code, at)
                };
                starts.filter(is_text).map(|at| (at..at + 1, format!("&#{};", text.as_bytes()[at]))).collect()
            }
            // What DEV holds is not mended, and so needs no escape.
            Self::MendSyntax | Self::MendSpans | Self::MendBlocks => Vec::new(),
            Self::Rules(_)
            | Self::UnknownCalls
            | Self::Zenn
            | Self::SiteLinks
            | Self::Footer
            | Self::Urls => Vec::new(),
        }
    }
}
