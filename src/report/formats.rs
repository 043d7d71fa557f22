//! The reports that have every format.

use super::{
    github::Annotation,
    json::{self, PlanReport, PullReport, RunReport},
    markdown,
    page::Markdown,
    redact::Redact,
    terminal::Terminal,
};
use crate::{
    ops::{CheckReport, Pulled, Run},
    plan::Plan,
};

pub(crate) trait Report: Redact {
    fn text(&self, terminal: Terminal) -> String;
    fn json(&self) -> String;
    fn page(&self) -> Markdown;
    fn annotations(&self) -> Vec<Annotation>;

    /// Always redacted, since markdown is made to be posted.
    fn markdown(&self) -> String {
        self.redacted().page().render()
    }
}

impl Report for Plan {
    fn text(&self, terminal: Terminal) -> String {
        terminal.plan(self)
    }

    fn json(&self) -> String {
        json::render(&PlanReport::from(self))
    }

    fn page(&self) -> Markdown {
        markdown::plan(self)
    }

    fn annotations(&self) -> Vec<Annotation> {
        let drifts = self.changes.iter().filter_map(Annotation::of_drift);
        Annotation::of_problems(&self.problems).into_iter().chain(drifts).collect()
    }
}

impl Report for CheckReport {
    fn text(&self, terminal: Terminal) -> String {
        terminal.checked(self)
    }

    fn json(&self) -> String {
        json::render(self)
    }

    fn page(&self) -> Markdown {
        markdown::check(&self.summary(), &self.problems)
    }

    fn annotations(&self) -> Vec<Annotation> {
        Annotation::of_problems(&self.problems)
    }
}

impl Report for Run {
    fn text(&self, terminal: Terminal) -> String {
        terminal.run(self)
    }

    fn json(&self) -> String {
        json::render(&RunReport::from(self))
    }

    fn page(&self) -> Markdown {
        markdown::run(self)
    }

    fn annotations(&self) -> Vec<Annotation> {
        self.writes.iter().filter_map(Annotation::of_failure).collect()
    }
}

impl Report for Pulled {
    fn text(&self, terminal: Terminal) -> String {
        terminal.pulled(self)
    }

    fn json(&self) -> String {
        json::render(&PullReport::from(self))
    }

    fn page(&self) -> Markdown {
        markdown::pulled(self)
    }

    fn annotations(&self) -> Vec<Annotation> {
        Annotation::of_problems(&self.problems)
    }
}
