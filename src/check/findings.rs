//! One file's problems, as the rules report them: silenced, capped and placed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::Range,
};

use super::{Occasion, Subject, rules};
use crate::{
    Problem, Severity,
    content::{Key, Tree},
    source::Held,
};

/// Placing a problem reads the file up to it, so without a cap the work would be quadratic.
const MOST_OF_A_KIND: usize = 20;

pub struct Findings<'a> {
    subject: Subject<'a>,
    silenced: HashSet<&'a str>,
    held: Held<'a>,
    /// The answers of `held`, by a block's lines.
    held_blocks: HashMap<Range<usize>, bool>,
    problems: Vec<Problem>,
    counts: BTreeMap<(&'static str, Severity), usize>,
}

impl<'a> Findings<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let silenced = rules::silenced(&subject.file.source, subject.config);
        let live = if let Occasion::Update(_, live) = subject.occasion { vec![live] } else { Vec::new() };
        Self {
            subject: *subject,
            silenced,
            held: Held::in_articles(live),
            held_blocks: HashMap::new(),
            problems: Vec::new(),
            counts: BTreeMap::new(),
        }
    }

    /// A problem with a field's value.
    pub fn in_field(&mut self, key: Key, problem: Problem) {
        if let Some(problem) = weighed(problem, self.subject.occasion.keeps(key)) {
            self.at_key(key.name(), problem);
        }
    }

    /// A problem on the line of the front matter key `name`.
    pub fn at_key(&mut self, name: &str, problem: Problem) {
        if self.admits(&problem) {
            self.problems.push(self.subject.file.source.problem_at(name, problem));
        }
    }

    /// A problem at the bytes `span` of the body.
    pub fn in_body(&mut self, span: Range<usize>, problem: Problem) {
        let is_kept = matches!(self.subject.occasion, Occasion::Update(write, _) if !write.edits_body);
        if let Some(problem) = weighed(problem, is_kept).filter(|problem| self.admits(problem)) {
            self.problems.push(self.subject.file.problem_in_body(span, problem));
        }
    }

    /// A problem that matters only in a block that DEV does not hold yet. `tree` is the body's.
    pub fn in_block(&mut self, tree: &Tree, span: Range<usize>, problem: Problem) {
        let lines = tree.lines_of_blocks(span.clone());
        let is_kept =
            *self.held_blocks.entry(lines.clone()).or_insert_with(|| self.held.has(&tree.text[lines]));
        weighed(problem, is_kept).into_iter().for_each(|problem| self.in_body(span.clone(), problem));
    }

    /// Lets a costly rule skip its work.
    pub fn is_silenced(&self, rule: &str) -> bool {
        self.silenced.contains(rule)
    }

    fn admits(&mut self, problem: &Problem) -> bool {
        if self.is_silenced(problem.rule) {
            return false;
        }
        let count = self.counts.entry((problem.rule, problem.severity)).or_default();
        *count += 1;
        *count <= MOST_OF_A_KIND
    }

    /// With those that came up while the file was read, in the order of the file.
    pub fn into_problems(mut self) -> Vec<Problem> {
        let place = |problem: &Problem| problem.location.as_ref().map(|at| (at.line, at.column));
        for problem in &self.subject.file.problems {
            let is_known = |known: &Problem| {
                (known.rule, known.severity) == (problem.rule, problem.severity)
                    && place(known) == place(problem)
            };
            if !self.problems.iter().any(is_known) && self.admits(problem) {
                self.problems.push(problem.clone());
            }
        }
        self.problems.sort_by_key(place);
        for problem in self.problems.iter_mut().rev() {
            let count = self.counts.remove(&(problem.rule, problem.severity)).unwrap_or_default();
            if count > MOST_OF_A_KIND {
                problem.message += &format!(" (and {} more of this kind)", count - MOST_OF_A_KIND);
            }
        }
        self.problems
    }
}

/// Where the write keeps what DEV already holds, an error becomes a warning and a warning is dropped.
fn weighed(problem: Problem, is_kept: bool) -> Option<Problem> {
    match is_kept {
        false => Some(problem),
        true => problem.is_error().then(|| problem.into_warning()),
    }
}
