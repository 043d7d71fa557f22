//! Whether Forem finds the same blocks as CommonMark.

use std::ops::RangeInclusive;

use super::{
    blocks::{self, Leaf},
    definitions::Definitions,
    lines::Lines,
    shields::shields,
};
use crate::{
    content::{DEEPEST, Element, Form, Tree},
    text::{lines_within, pattern, spliced},
};

/// A block as both parsers can describe it. A container lasts until its `End`.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Block {
    Quote,
    /// With its first number, if it is numbered.
    List(Option<u64>),
    Item,
    End,
    /// It equals nothing that CommonMark finds.
    Unsure,
    /// With the numbers of its first and last line.
    Leaf(Leaf, RangeInclusive<usize>),
}

/// Both readings of some neighbouring outermost blocks.
pub(crate) struct Readings {
    line_starts: Vec<usize>,
    commonmark: Vec<Block>,
    dev: Vec<Block>,
    /// The lines of the tight items in `dev`, in order.
    tight: Vec<RangeInclusive<usize>>,
}

impl Readings {
    pub(crate) fn of(tree: &Tree, blocks: &[Element]) -> Self {
        let start = blocks.first().map_or(0, |first| first.lines().start);
        let text = &tree.text[start..blocks.last().map_or(0, |last| last.lines().end)];
        let line_starts =
            [start].into_iter().chain(text.match_indices('\n').map(|(at, _)| start + at + 1)).collect();
        // What stands inside an HTML block is no markdown to either.
        let html = blocks.iter().flat_map(|&block| [block].into_iter().chain(block.descendants()));
        let html = html.filter(|element| element.form() == Form::HtmlBlock).flat_map(Element::children);
        let html_lines = html
            .flat_map(|html| lines_within(&tree.text, html.span()))
            .filter(|line| line.start - start < text.len());
        let masked = spliced(text, html_lines.map(|line| (line.start - start..line.end - start, "html")));
        let dev = blocks_on_dev(&masked);
        let tight = dev.iter().filter_map(|block| match block {
            Block::Leaf(Leaf::TightText, lines) => Some(lines.clone()),
            _ => None,
        });
        let mut readings = Self { line_starts, commonmark: Vec::new(), tight: tight.collect(), dev };
        blocks.iter().for_each(|&block| readings.add(block, 0));
        readings
    }

    pub(crate) fn agree(&self) -> bool {
        self.first_difference().is_none()
    }

    /// The start of the first line that the two read differently.
    pub(crate) fn first_difference(&self) -> Option<usize> {
        let [ours, theirs] = [&self.commonmark, &self.dev].map(|blocks| comparable(blocks));
        let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let line = ours[same..].iter().chain(&theirs[same..]).find_map(|block| match block {
            Block::Leaf(_, lines) => Some(*lines.start()),
            _ => None,
        });
        (ours != theirs).then(|| self.line_starts[line.unwrap_or(0)])
    }

    /// Whether DEV drops a line break at the byte `at`.
    pub(crate) fn is_tight(&self, at: usize) -> bool {
        let line = self.line_of(at);
        self.tight
            .get(self.tight.partition_point(|lines| *lines.end() < line))
            .is_some_and(|lines| lines.contains(&line))
    }

    fn add(&mut self, element: Element, depth: usize) {
        let leaf = match element.form() {
            Form::Paragraph | Form::HtmlBlock => Leaf::Text,
            Form::Heading => Leaf::Heading,
            Form::Fence | Form::IndentedCode => Leaf::Code,
            Form::Table => Leaf::Table,
            Form::Rule => Leaf::Rule,
            container => {
                self.commonmark.push(match container {
                    Form::List(first) => Block::List(first),
                    Form::Item => Block::Item,
                    _ => Block::Quote,
                });
                element.children().filter(|_| depth < DEEPEST).for_each(|child| self.add(child, depth + 1));
                return self.commonmark.push(Block::End);
            }
        };
        let span = element.span();
        self.commonmark.push(Block::Leaf(leaf, self.line_of(span.start)..=self.line_of(span.end)));
    }

    fn line_of(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at) - 1
    }
}

/// A heading without its space counts as text, since it has a warning of its own.
fn blocks_on_dev(text: &str) -> Vec<Block> {
    let text = pattern!(r"#+([^#\s])").replace_all(text, "x$1");
    let text = Lines::shielded(&text, shields(&text));
    let found = blocks::blocks(&Definitions::take(&text).1).into_iter().filter_map(|block| {
        Some(match block {
            blocks::Block::Quote => Block::Quote,
            blocks::Block::List { is_numbered } => Block::List(is_numbered.then_some(1)),
            blocks::Block::Item => Block::Item,
            blocks::Block::End => Block::End,
            blocks::Block::Unsure => Block::Unsure,
            blocks::Block::Leaf(leaf, lines) => {
                let mut numbers = lines.iter().filter(|line| !line.is_blank()).filter_map(|line| line.number);
                let first = numbers.next()?;
                let leaf = if leaf == Leaf::Html { Leaf::Text } else { leaf };
                Block::Leaf(leaf, first..=numbers.next_back().unwrap_or(first))
            }
        })
    });
    found.collect()
}

/// Tight text counts as text, and so does HTML that stands right below it.
fn comparable(blocks: &[Block]) -> Vec<Block> {
    let mut plain: Vec<Block> = Vec::with_capacity(blocks.len());
    for block in blocks {
        match (block, plain.last_mut()) {
            (Block::Leaf(Leaf::Text | Leaf::TightText, lines), Some(Block::Leaf(Leaf::Text, above)))
                if above.end() + 1 == *lines.start() =>
            {
                *above = *above.start()..=*lines.end();
            }
            (Block::Leaf(Leaf::TightText, lines), _) => plain.push(Block::Leaf(Leaf::Text, lines.clone())),
            _ => plain.push(block.clone()),
        }
    }
    plain
}

/// Whether `block` is of a shape that both always read alike, which spares most blocks the comparison.
pub(crate) fn is_plain_block(block: Element) -> bool {
    let is_at_margin = block.lines().start == block.span().start;
    match block.form() {
        Form::HtmlBlock | Form::Footnote | Form::Rule => true,
        Form::Paragraph | Form::Heading => is_at_margin && !block.text().contains('\n'),
        Form::Fence => {
            is_at_margin
                && block.text().starts_with("```")
                && block.text().matches("```").count() == 2
                && !block.text().lines().next().is_some_and(|line| line.trim_end().contains(' '))
        }
        _ => false,
    }
}
