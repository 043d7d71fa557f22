//! The one layout of lists and quotes that Redcarpet and CommonMark both read alike: four spaces a level, and blank
//! lines only where Redcarpet takes them. It changes what stands between the lines' contents, and nothing of those.

use std::ops::Range;

use super::blocks::{is_break, would_merge};
use crate::{
    content::{DEEPEST, Element, Form},
    text::{line_start, lines_within, pattern},
};

/// Text that shows nothing, for where Redcarpet needs a line of text.
const FILLER: &str = "<span></span>";

pub(crate) struct Layout<'t> {
    text: &'t str,
    /// Line ends that another mend changes.
    breaks: &'t [(Range<usize>, String)],
    /// Where the last content ended.
    done: usize,
    /// What is to stand between that and the next.
    gap: String,
    changes: Vec<(Range<usize>, String)>,
}

/// Where a block stands.
#[derive(Clone, Copy)]
struct Nest<'p> {
    /// What starts each of its further lines.
    prefix: &'p str,
    /// Inside an item: whether that item's list is numbered.
    item: Option<bool>,
    depth: usize,
}

impl<'t> Layout<'t> {
    /// `None` if the block holds something that cannot be moved, such as a link's definition.
    pub(crate) fn of(
        text: &'t str,
        block: Element,
        breaks: &'t [(Range<usize>, String)],
    ) -> Option<Vec<(Range<usize>, String)>> {
        let mut layout =
            Self { text, breaks, done: block.lines().start, gap: String::new(), changes: Vec::new() };
        layout.block(block, Nest { prefix: "", item: None, depth: 0 })?;
        let end = block.lines().end.max(layout.done);
        layout.content(end..end)?;
        Some(layout.changes)
    }

    fn block(&mut self, block: Element, nest: Nest) -> Option<()> {
        let inner = Nest { depth: nest.depth + 1, ..nest };
        match block.form() {
            _ if nest.depth > DEEPEST => None,
            Form::Quote => {
                self.gap += "> ";
                self.children(block, Nest { prefix: &format!("{}> ", nest.prefix), item: None, ..inner })
            }
            Form::List(first @ (None | Some(1))) => self.list(block, first.is_some(), inner),
            Form::List(Some(first)) => self.html_list(block, first, inner),
            Form::Footnote => None,
            _ => self.leaf(block, nest.prefix),
        }
    }

    fn list(&mut self, list: Element, is_numbered: bool, nest: Nest) -> Option<()> {
        let inside = Nest { prefix: &format!("{}    ", nest.prefix), item: Some(is_numbered), ..nest };
        // After a blank line, an item of the other kind ends the outer list.
        let takes_blanks = nest.item.is_none_or(|outer| outer == is_numbered);
        // Blank lines make the items of an outermost list loose, which keeps their breaks.
        let is_loosened =
            nest.item.is_none() && list.children().nth(1).is_some() && list.children().any(has_break);
        let mut above = None;
        for item in list.children() {
            if let Some(above) = above.replace(item) {
                if !takes_blanks && ends_in_fence(above) {
                    self.line(&format!("{}{FILLER}", self.prefix_of_last_leaf(above, inside.prefix)));
                }
                self.next_line(
                    nest.prefix,
                    takes_blanks && (is_loosened || self.has_blank_between(above, item)),
                );
            }
            let marker = item.text().trim_start_matches([' ', '\t', '>', '\n']);
            let number = &marker[..marker.find(|c: char| !c.is_ascii_digit())?];
            self.gap += &if is_numbered { format!("{number}. ") } else { format!("{} ", marker.get(..1)?) };
            match item.children().next().map(Element::form) {
                Some(Form::Paragraph) => {}
                None => self.gap += FILLER,
                Some(first) => {
                    self.gap += FILLER;
                    self.next_line(inside.prefix, !matches!(first, Form::List(None | Some(1))));
                }
            }
            self.children(item, inside)?;
            if !is_loosened
                && has_break(item)
                && item.children().skip(1).all(|block| matches!(block.form(), Form::List(None | Some(1))))
            {
                self.next_line(inside.prefix, true);
                self.gap += FILLER;
            }
        }
        Some(())
    }

    /// Redcarpet starts every list at 1. The space before each tag keeps it from taking what follows for HTML.
    fn html_list(&mut self, list: Element, first: u64, nest: Nest) -> Option<()> {
        let is_one_line = |item: Element| {
            item.children().all(|block| block.form() == Form::Paragraph)
                && item.children().count() == 1
                && !item.text().contains('\n')
        };
        let is_compact = list.children().all(is_one_line);
        self.gap += &format!(" <ol start=\"{first}\">");
        for item in list.children() {
            self.gap += "<li>";
            if !is_compact {
                self.next_line(nest.prefix, true);
            }
            self.children(item, nest)?;
            if !is_compact {
                self.next_line(nest.prefix, true);
                self.gap += " ";
            }
            self.gap += "</li>";
        }
        self.gap += "</ol>";
        Some(())
    }

    fn children(&mut self, container: Element, nest: Nest) -> Option<()> {
        let mut above = None;
        for block in container.children() {
            if let Some(above) = above.replace(block) {
                self.between(above, block, nest);
            }
            self.block(block, nest)?;
        }
        Some(())
    }

    fn between(&mut self, above: Element, below: Element, nest: Nest) {
        let is_list = |block: Element| matches!(block.form(), Form::List(None | Some(1)));
        let is_other_kind =
            is_list(below) && nest.item.is_some_and(|outer| outer != (below.form() == Form::List(Some(1))));
        // Forem adds a blank line and a line at the margin after each fence, and the same before it.
        let needs_filler =
            nest.item.is_some() && ends_in_fence(above) && (is_other_kind || below.form() == Form::Fence);
        let would_merge = would_merge(above.form(), below.form())
            || (nest.item.is_some() && is_list(above) && is_list(below));
        if needs_filler || would_merge {
            self.next_line(nest.prefix, above.form() != Form::Fence);
            self.gap += FILLER;
        }
        let may_touch = (above.form() == Form::Paragraph || needs_filler)
            && (is_list(below) || below.form() == Form::Fence);
        let stays_close = may_touch && (needs_filler || !self.has_blank_between(above, below));
        self.next_line(nest.prefix, !is_other_kind && !stays_close);
    }

    fn leaf(&mut self, leaf: Element, prefix: &str) -> Option<()> {
        let is_verbatim = matches!(leaf.form(), Form::Fence | Form::IndentedCode | Form::HtmlBlock);
        let indent = if leaf.form() == Form::IndentedCode { "    " } else { "" };
        let mut verbatim = leaf
            .children()
            .filter(|_| is_verbatim)
            .flat_map(|part| lines_within(self.text, part.span()))
            .peekable();
        for (nth, line) in lines_within(self.text, leaf.span().start..leaf.lines().end).enumerate() {
            while verbatim.next_if(|known| known.end < line.start).is_some() {}
            let known = verbatim
                .next_if(|known| known.start <= line.end)
                .filter(|_| nth > 0 || leaf.form() != Form::HtmlBlock);
            let quotes = if nth == 0 { 0 } else { prefix.matches('>').count() };
            let rest = (0..quotes).fold(&self.text[line.clone()], |rest, _| {
                rest.trim_start().strip_prefix('>').unwrap_or(rest)
            });
            let content = known
                .map_or(line.end - rest.trim_start().len(), |known| known.start.max(line.start))
                ..line.end;
            // Such a line is text only for being indented too far, so what the writer meant is unclear.
            let opens_block = || {
                pattern!(r"^(?:[-*+>]|#+|1[.)]) |^```|^~~~|^[-=*_ ]+$").is_match(&self.text[content.clone()])
            };
            if nth > 0 && leaf.form() == Form::Paragraph && opens_block() {
                return None;
            }
            if nth > 0 {
                self.line(if content.is_empty() { prefix.trim_end() } else { prefix });
            }
            self.gap += if content.is_empty() { "" } else { indent };
            self.content(content)?;
        }
        Some(())
    }

    fn line(&mut self, start: &str) {
        self.gap.extend(["\n", start]);
    }

    fn next_line(&mut self, prefix: &str, after_blank: bool) {
        if after_blank {
            self.line(prefix.trim_end());
        }
        self.line(prefix);
    }

    fn has_blank_between(&self, above: Element, below: Element) -> bool {
        let end =
            above.descendants().map(Element::span).filter(|span| !span.is_empty()).map(|span| span.end).max();
        let start = below.span().end - below.text().trim_start().len();
        let gap =
            self.text.get(end.unwrap_or(above.span().end).min(above.span().end)..start).unwrap_or_default();
        gap.split('\n')
            .skip(1)
            .collect::<Vec<_>>()
            .split_last()
            .is_some_and(|(_, lines)| lines.iter().any(|line| line.trim_matches([' ', '\t', '>']).is_empty()))
    }

    /// The prefix of the lines of the last leaf in `item`, whose own lines have `prefix`.
    fn prefix_of_last_leaf(&self, item: Element, prefix: &str) -> String {
        let items =
            last_blocks(item).skip(1).filter(|block| block.form() == Form::Item).take(DEEPEST).count();
        format!("{prefix}{}", "    ".repeat(items))
    }

    /// Puts the gap before `content`, in as small changes as keep each line's indent a change of its own.
    fn content(&mut self, content: Range<usize>) -> Option<()> {
        let (start, new) = (self.done, std::mem::take(&mut self.gap));
        let old = self.text.get(start..content.start)?;
        self.done = content.end;
        if !old.bytes().all(|byte| b" \t\n>-*+.)".contains(&byte) || byte.is_ascii_digit()) {
            return None;
        }
        if old.contains('\n') && !new.contains('\n') {
            self.changes.push((start..content.start, new));
            return Some(());
        }
        let parts = |gap: &str, is_first: bool| {
            let line = gap.rfind('\n').map_or(0, |newline| newline + 1);
            let indent = if line == 0 && !is_first {
                0
            } else {
                gap[line..].len() - gap[line..].trim_start_matches([' ', '\t', '>']).len()
            };
            [0..line, line..line + indent, line + indent..gap.len()]
        };
        let is_first = start == line_start(self.text, start) && self.changes.is_empty();
        for (nth, (from, to)) in parts(old, is_first).into_iter().zip(parts(&new, is_first)).enumerate() {
            let (mut from, mut to) = (start + from.start..start + from.end, &new[to]);
            if self.text[from.clone()] == *to {
                continue;
            }
            // Of the line ends and of a marker, only what differs is changed.
            if nth != 1 {
                let same =
                    self.text[from.clone()].bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count();
                let is_break = self.breaks.binary_search_by_key(&(start + 1), |(span, _)| span.end).is_ok();
                let same = if same == to.len() && !is_break { same.saturating_sub(1) } else { same };
                (from.start, to) = (from.start + same, &to[same..]);
                if to.len() > 1
                    && to.ends_with(' ')
                    && self.text[from.clone()].ends_with(' ')
                    && from.len() > 1
                {
                    (from.end, to) = (from.end - 1, &to[..to.len() - 1]);
                }
            }
            self.changes.push((from, to.to_owned()));
        }
        Some(())
    }
}

fn has_break(item: Element) -> bool {
    item.children()
        .filter(|block| block.form() == Form::Paragraph)
        .any(|text| text.descendants().any(is_break))
}

/// `block`, the last block inside it, the last inside that, and so on.
fn last_blocks(block: Element) -> impl Iterator<Item = Element> {
    std::iter::successors(Some(block), |block| block.children().last().filter(|last| last.form().is_block()))
}

fn ends_in_fence(block: Element) -> bool {
    last_blocks(block)
        .take(DEEPEST)
        .take_while(|block| !matches!(block.form(), Form::List(Some(0 | 2..))))
        .last()
        .is_some_and(|last| last.form() == Form::Fence)
}
