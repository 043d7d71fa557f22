//! A problem as a compiler would show it.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{terminal::Terminal, words::count};
use crate::{Problem, ops::CheckReport, text::printable};

impl Terminal {
    pub(crate) fn checked(self, checked: &CheckReport) -> String {
        let problems: String = checked.problems.iter().map(|problem| self.problem(problem) + "\n").collect();
        problems + &self.heading(&format!("{}.", checked.summary()))
    }

    pub(crate) fn problem(self, problem: &Problem) -> String {
        let level = if problem.is_error() { Level::ERROR } else { Level::WARNING };
        let path = printable(&problem.path);
        let group = Group::with_title(level.primary_title(printable(&problem.message)).id(problem.rule));
        let render = |group: Group| {
            let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
            let report = [group.element(Level::HELP.message(printable(&problem.hint)))];
            renderer.term_width(self.width).render(&report) + "\n"
        };
        let Some(location) = &problem.location else { return render(group.element(Origin::path(path))) };

        // Escapes change lengths, so the mark is measured on the text as it is shown.
        let shown = |end: usize| printable(&location.excerpt[..end]);
        let before = shown(location.marked.start);
        let mark = AnnotationKind::Primary.span(before.len()..shown(location.marked.end).len());
        let excerpt = Snippet::source(printable(&location.excerpt)).path(&*path).line_start(location.line);
        // The renderer counts the column in the excerpt, which may be escaped or cut from a longer line.
        let origin = |column: usize| format!("{path}:{}:{column}\n", location.line);
        render(group.element(excerpt.annotation(mark))).replacen(
            &origin(before.chars().count() + 1),
            &origin(location.column),
            1,
        )
    }
}

impl CheckReport {
    /// One line, without a full stop.
    pub fn summary(&self) -> String {
        let errors = self.problems.iter().filter(|problem| problem.is_error()).count();
        let found = match (errors, self.problems.len() - errors) {
            (0, 0) => "no problems".to_owned(),
            (errors, 0) => count(errors, "error"),
            (0, warnings) => count(warnings, "warning"),
            (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
        };
        format!("Checked {}: {found}", count(self.files, "article"))
    }
}
