//! One pass over a page's body: the passages to replace, and those that DEV could not show.

use std::{cell::OnceCell, ops::Range};

use super::{layer::ConversionKind, mend::Mend};
use crate::{Problem, Result, content::markdown};

pub(crate) struct Rewriter<'a> {
    pub text: &'a str,
    code: OnceCell<Vec<Range<usize>>>,
    /// Where the last passage ended.
    done: usize,
    changes: Changes,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// In order, and without overlaps.
    pub replacements: Vec<Replacement>,
    pub problems: Vec<(Range<usize>, Problem)>,
    pub mends: Vec<Mend>,
}

#[derive(Clone)]
pub(crate) struct Replacement {
    pub span: Range<usize>,
    pub text: String,
    pub kind: ConversionKind,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, code: OnceCell::new(), done: 0, changes: Changes::default() }
    }

    pub(crate) fn finish(self) -> Changes {
        self.changes
    }

    pub(crate) fn is_code(&self, at: usize) -> bool {
        markdown::covers(self.code.get_or_init(|| markdown::code(self.text)), at)
    }

    /// Whether an earlier passage holds the byte `at`.
    pub(crate) fn is_done(&self, at: usize) -> bool {
        at < self.done
    }

    /// Replaces a passage with another spelling of it.
    pub(crate) fn put(&mut self, span: Range<usize>, conversion: Result<String, Problem>) {
        self.put_as(ConversionKind::Spelling, span, conversion);
    }

    /// Passages are given in order; one that overlaps the last is ignored.
    pub(crate) fn put_as(
        &mut self,
        kind: ConversionKind,
        span: Range<usize>,
        conversion: Result<String, Problem>,
    ) {
        if self.is_done(span.start) {
            return;
        }
        self.done = span.end;
        match conversion {
            Ok(text) => self.changes.replacements.push(Replacement { span, text, kind }),
            Err(problem) => self.report(span, problem),
        }
    }

    pub(crate) fn report(&mut self, span: Range<usize>, problem: Problem) {
        self.changes.problems.push((span, problem));
    }

    /// A passage that has lines to itself takes them along.
    pub(crate) fn remove(&mut self, mut span: Range<usize>) {
        span.end += usize::from(self.starts_line(span.start) && self.text[span.end..].starts_with('\n'));
        self.put_as(ConversionKind::Unsent, span, Ok(String::new()));
    }

    /// Removes a passage that describes the text before it, on its line or on the line above.
    pub(crate) fn remove_attribute(&mut self, mut span: Range<usize>) {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        if self.starts_line(span.start) {
            let is_below_text =
                before.len() > 1 && !before.ends_with("\n\n") && !self.is_done(span.start - 1);
            if !is_below_text || !after.starts_with('\n') {
                return self.remove(span);
            }
            span.start -= 1;
        }
        self.put_as(ConversionKind::Attribute, span, Ok(String::new()));
    }

    fn starts_line(&self, at: usize) -> bool {
        at == 0 || self.text[..at].ends_with('\n')
    }
}

pub(crate) fn unsupported(what: &str) -> Problem {
    Problem::error(
        "site",
        format!("DEV cannot show {what}"),
        "Write it as plain markdown, or keep the page off DEV with `devto: false`.",
    )
}
