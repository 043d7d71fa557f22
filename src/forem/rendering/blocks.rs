//! The blocks that Forem finds in a text: which lines are code, and which belong to which item or quote.

use super::{html_blocks::HtmlBlocks, lines::Line};
use crate::text::pattern;

/// Redcarpet drops whatever is nested deeper. A list costs three of these, and a quote one.
pub(super) const NESTING: usize = 16;

/// A text's blocks, in order. A container lasts until its `End`.
#[derive(Clone, Debug)]
pub(super) enum Block<'a> {
    Quote,
    List {
        is_numbered: bool,
    },
    Item,
    End,
    /// Versions of Redcarpet read what follows differently.
    Unsure,
    /// With its lines, which have lost the marks of the containers.
    Leaf(Leaf, Vec<Line<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    Text,
    /// The text of a tight item, where Forem drops every line break.
    TightText,
    Heading,
    Code,
    Table,
    Rule,
    Html,
}

pub(super) fn blocks<'a>(lines: &[Line<'a>]) -> Vec<Block<'a>> {
    let mut found = Vec::new();
    read_blocks(lines, 0, &mut found);
    found
}

fn read_blocks<'a>(mut lines: &[Line<'a>], nesting: usize, found: &mut Vec<Block<'a>>) {
    let mut html = HtmlBlocks::default();
    while let Some(line) = lines.first().filter(|_| nesting <= NESTING) {
        let length = if line.is_blank() {
            1
        } else if line.is_heading() {
            leaf(Leaf::Heading, &lines[..1], found)
        } else if let Some(length) = html.length(lines) {
            leaf(Leaf::Html, &lines[..length], found)
        } else if line.is_rule() {
            leaf(Leaf::Rule, &lines[..1], found)
        } else if let Some(fence) = line.opens_fence() {
            let inside = lines[1..].iter().take_while(|line| !line.closes_fence(fence)).count();
            leaf(Leaf::Code, &lines[..lines.len().min(inside + 2)], found)
        } else if starts_table(lines) {
            let rows = lines[2..].iter().take_while(|line| line.text.contains('|')).count();
            leaf(Leaf::Table, &lines[..2 + rows], found)
        } else if line.quoted().is_some() {
            read_quote(lines, nesting, found)
        } else if line.indent() >= 4 {
            let length = lines.iter().take_while(|line| line.is_blank() || line.indent() >= 4).count();
            leaf(Leaf::Code, &lines[..length], found)
        } else if let Some((is_numbered, _)) = item_at(lines) {
            read_list(lines, is_numbered, nesting, found)
        } else {
            read_paragraph(lines, &mut html, found)
        };
        lines = &lines[length..];
    }
}

/// Returns how many lines it takes.
fn leaf<'a>(leaf: Leaf, lines: &[Line<'a>], found: &mut Vec<Block<'a>>) -> usize {
    found.extend((!lines.is_empty()).then(|| Block::Leaf(leaf, lines.to_vec())));
    lines.len()
}

fn read_paragraph<'a>(lines: &[Line<'a>], html: &mut HtmlBlocks, found: &mut Vec<Block<'a>>) -> usize {
    for (at, line) in lines.iter().enumerate().skip(1) {
        if line.is_underline() {
            leaf(Leaf::Text, &lines[..at - 1], found);
            return at - 1 + leaf(Leaf::Heading, &lines[at - 1..=at], found);
        }
        let starts_block = line.is_heading()
            || line.is_rule()
            || html.length(&lines[at..]).is_some()
            || line.quoted().or(line.opens_fence().map(|_| *line)).is_some();
        if line.is_blank() || starts_block || item_at(&lines[at..]).is_some() {
            return leaf(Leaf::Text, &lines[..at], found);
        }
    }
    leaf(Leaf::Text, lines, found)
}

/// Only a blank line above a line without `>` ends a quote.
fn read_quote<'a>(lines: &[Line<'a>], nesting: usize, found: &mut Vec<Block<'a>>) -> usize {
    let ends_at = |at: usize| {
        lines[at].is_blank()
            && lines.get(at + 1).is_none_or(|next| next.quoted().is_none() && !next.is_blank())
    };
    let inside: Vec<_> = (0..lines.len())
        .take_while(|&at| !ends_at(at))
        .map(|at| lines[at].quoted().unwrap_or(lines[at]))
        .collect();
    found.push(Block::Quote);
    read_blocks(&inside, nesting + 1, found);
    found.push(Block::End);
    inside.len()
}

fn read_list<'a>(lines: &[Line<'a>], is_numbered: bool, nesting: usize, found: &mut Vec<Block<'a>>) -> usize {
    found.push(Block::List { is_numbered });
    let (mut length, mut is_loose) = (0, false);
    while let Some((_, first)) = item_at(&lines[length..]) {
        let item = ListItem::read(&lines[length..], first, is_numbered);
        // Once an item is loose, so are all that follow it.
        is_loose |= item.is_loose;
        let (own, sublist) = item.lines.split_at(item.sublist.unwrap_or(item.lines.len()));
        found.push(Block::Item);
        found.extend(item.is_unsure.then_some(Block::Unsure));
        match is_loose {
            true => read_blocks(own, nesting + 3, found),
            false => _ = leaf(Leaf::TightText, own, found),
        }
        read_blocks(sublist, nesting + 3, found);
        found.push(Block::End);
        length += item.length;
        if item.ends_list {
            break;
        }
    }
    found.push(Block::End);
    length
}

struct ListItem<'a> {
    /// Without the marker, and without up to four spaces of each further line.
    lines: Vec<Line<'a>>,
    /// The first of `lines` that starts an item.
    sublist: Option<usize>,
    length: usize,
    is_loose: bool,
    ends_list: bool,
    /// A fence opens while a like one is open, as after a fence in a quote, whose end an item does not see.
    is_unsure: bool,
}

impl<'a> ListItem<'a> {
    fn read(lines: &[Line<'a>], first: Line<'a>, is_numbered: bool) -> Self {
        let mut item = Self {
            lines: vec![first],
            sublist: None,
            length: 1,
            is_loose: false,
            ends_list: false,
            is_unsure: false,
        };
        let (mut follows_blank, mut fence) = (false, None);
        for line in &lines[1..] {
            if !line.is_blank() {
                let indent = line.indent().min(4);
                let inner = line.after(indent);
                item.is_unsure |=
                    fence.is_some_and(|open| inner.opens_fence() == fence && !inner.closes_fence(open));
                fence = inner.fence_below(fence);
                let marker =
                    item_at(&[inner]).filter(|_| fence.is_none()).map(|(is_numbered, _)| is_numbered);
                let starts_item = marker.is_some() && !inner.is_rule();
                item.ends_list =
                    follows_blank && (marker == Some(!is_numbered) || (!starts_item && indent < 4));
                item.is_loose |= follows_blank && !item.ends_list;
                if item.ends_list || (starts_item && indent == lines[0].indent()) {
                    break;
                }
                if starts_item {
                    item.sublist.get_or_insert(item.lines.len());
                } else if follows_blank {
                    item.lines.push(Line { number: None, text: "" });
                }
                item.lines.push(inner);
            }
            follows_blank = line.is_blank();
            item.length += 1;
        }
        item
    }
}

/// Whether the first line starts a numbered item, and what follows its marker. One that is underlined does not.
fn item_at<'a>(lines: &[Line<'a>]) -> Option<(bool, Line<'a>)> {
    let line = lines.first()?.unindented()?;
    let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[&str] = if digits > 0 { &[". "] } else { &["- ", "* ", "+ "] };
    let has_marker = markers.iter().any(|marker| line.text[digits..].starts_with(marker));
    (has_marker && !lines.get(1).is_some_and(|next| next.is_underline()))
        .then(|| (digits > 0, line.after(digits + 2)))
}

fn starts_table(lines: &[Line]) -> bool {
    let [head, rule, ..] = lines else { return false };
    let cells = head.text.trim_end();
    let cells = cells.strip_prefix('|').unwrap_or(cells);
    let columns = cells.strip_suffix('|').unwrap_or(cells).split('|').count();
    let is_dashes = |cell: &&str| pattern!(r"^ *(?::-*:?|-+:?) *$").is_match(cell);
    let rule = rule.text.strip_prefix('|').unwrap_or(rule.text);
    head.text.contains('|') && rule.split(['|', '+']).take_while(is_dashes).count() >= columns
}
