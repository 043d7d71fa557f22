//! Regular expressions that cost nothing until they are used, and searches that stay linear.

use std::{collections::HashMap, ops::Range};

use regex::Regex;

/// A pattern that is compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Finds the closing marks of a text's passages. It remembers each answer, so that many openings without a closing
/// mark cost one search.
pub(crate) struct Closings<'t> {
    text: &'t str,
    next: HashMap<&'static str, Option<Range<usize>>>,
}

impl<'t> Closings<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { text, next: HashMap::new() }
    }

    /// The first match at or after `from`, which may not decrease between calls for one `pattern`.
    pub(crate) fn find(&mut self, pattern: &'static Regex, from: usize) -> Option<Range<usize>> {
        let search = || pattern.find_at(self.text, from).map(|found| found.range());
        let next = self.next.entry(pattern.as_str()).or_insert_with(search);
        if next.as_ref().is_some_and(|next| next.start < from) {
            *next = search();
        }
        next.clone()
    }
}
