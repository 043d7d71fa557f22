//! One pass over a page's body: the passages to replace, and those that DEV could not show.

use std::{cell::OnceCell, ops::Range};

use crate::{Problem, Result, content::markdown, source::file::ArticleFile};

/// For one pass. Placing a problem takes a pass over the text.
const MOST_PROBLEMS: usize = 50;

pub struct Rewriter<'a> {
    pub text: &'a str,
    code: OnceCell<Vec<Range<usize>>>,
    /// Where the last passage ended.
    done: usize,
    changes: Vec<(Range<usize>, String)>,
    problems: Vec<(Range<usize>, Problem)>,
}

impl Rewriter<'_> {
    pub fn run(file: &mut ArticleFile, pass: impl FnOnce(&mut Rewriter)) {
        let text = &file.content.body;
        let mut body =
            Rewriter { text, code: OnceCell::new(), done: 0, changes: Vec::new(), problems: Vec::new() };
        pass(&mut body);
        let Rewriter { changes, problems, .. } = body;
        for (span, problem) in problems.into_iter().take(MOST_PROBLEMS) {
            file.problems.push(file.problem_in_body(span, problem));
        }
        file.convert(changes);
    }

    pub fn is_code(&self, at: usize) -> bool {
        markdown::covers(self.code.get_or_init(|| markdown::code(self.text)), at)
    }

    /// Whether an earlier passage holds the byte `at`.
    pub fn is_done(&self, at: usize) -> bool {
        at < self.done
    }

    /// Passages are given in order; one that overlaps the last is ignored.
    pub fn put(&mut self, span: Range<usize>, conversion: Result<String, Problem>) {
        if self.is_done(span.start) {
            return;
        }
        self.done = span.end;
        match conversion {
            Ok(text) => self.changes.push((span, text)),
            Err(problem) => self.problems.push((span, problem)),
        }
    }

    /// A passage that has lines to itself takes them along.
    pub fn remove(&mut self, mut span: Range<usize>) {
        let starts_line = span.start == 0 || self.text[..span.start].ends_with('\n');
        span.end += usize::from(starts_line && self.text[span.end..].starts_with('\n'));
        self.put(span, Ok(String::new()));
    }
}

pub fn unsupported(what: &str) -> Problem {
    Problem::error(
        "site",
        format!("DEV cannot show {what}"),
        "Write it as plain markdown, or keep the page off DEV with `devto: false`.",
    )
}

/// `code` between fences that are longer than any inside it.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_start_matches('\n').trim_end())
}
