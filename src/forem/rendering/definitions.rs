//! Link definitions and footnotes, which Redcarpet takes out of a text before it looks for blocks.

use std::collections::HashMap;

use super::lines::{Line, Lines};
use crate::text::pattern;

/// Each goes by its label in lower case.
#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// The address and the title.
    pub links: HashMap<String, (&'a str, &'a str)>,
    pub footnotes: HashMap<String, Vec<Line<'a>>>,
}

impl<'a> Definitions<'a> {
    /// With the lines that are left.
    pub(super) fn take(text: &'a Lines) -> (Self, Vec<Line<'a>>) {
        let (all, mut found, mut left) = (Vec::from_iter(text.iter()), Self::default(), Vec::new());
        let (mut lines, mut fence) = (all.as_slice(), None);
        while let [line, below @ ..] = lines {
            fence = line.fence_below(fence);
            let labelled = line
                .unindented()
                .filter(|_| fence.is_none())
                .and_then(|line| line.text.strip_prefix('[')?.split_once(']'));
            let labelled = labelled
                .and_then(|(label, rest)| Some((label, Line { text: rest.strip_prefix(':')?, ..*line })));
            let taken = labelled.and_then(|(label, rest)| match label.strip_prefix('^') {
                Some(label) => Some(found.take_footnote(label, rest, below)),
                None => {
                    found.take_link(label, rest, below).inspect(|_| left.push(Line { text: "", ..*line }))
                }
            });
            left.extend(taken.is_none().then_some(*line));
            lines = &below[taken.unwrap_or(0)..];
        }
        (found, left)
    }

    /// Returns how many of the lines `below` belong to it.
    fn take_footnote(&mut self, label: &str, rest: Line<'a>, below: &[Line<'a>]) -> usize {
        let length = below.iter().take_while(|line| line.is_blank() || line.indent() > 0).count();
        let lines = [&rest].into_iter().chain(&below[..length]).map(|line| line.after(line.indent().min(4)));
        self.footnotes.entry(label.to_lowercase()).or_insert_with(|| lines.collect());
        length
    }

    /// The address and the title may each stand on the next line.
    fn take_link(&mut self, label: &str, rest: Line<'a>, below: &[Line<'a>]) -> Option<usize> {
        let mut taken = usize::from(rest.is_blank());
        let target = if rest.is_blank() { below.first()?.text } else { rest.text }.trim();
        let (address, mut title) = target.split_once(' ').unwrap_or((target, ""));
        let quoted =
            |text: &'a str| Some(pattern!(r#"^ *["'(](.+)["')] *$"#).captures(text)?.get(1)?.as_str());
        if title.is_empty() {
            title = below
                .get(taken)
                .and_then(|line| quoted(line.text))
                .inspect(|_| taken += 1)
                .unwrap_or_default();
        } else {
            title = quoted(title)?;
        }
        let address =
            Some(address.trim_start_matches('<').trim_end_matches('>')).filter(|text| !text.is_empty())?;
        self.links.insert(label.to_lowercase(), (address, title));
        Some(taken)
    }
}
