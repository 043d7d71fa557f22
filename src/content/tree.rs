//! A body as CommonMark reads it, with GitHub's tables and footnotes. Offsets only: nothing is written from it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use crate::text::SharedText;

/// The elements lie in one list, each before its descendants, so no depth of nesting can overflow the stack.
#[derive(Debug)]
pub struct Tree {
    pub text: SharedText,
    entries: Vec<Slot>,
    /// The positions of the outermost blocks.
    top: Vec<usize>,
    line_feeds: Vec<usize>,
}

#[derive(Debug)]
struct Slot {
    form: Form,
    span: Range<usize>,
    parent: Option<usize>,
    /// The position after its last descendant.
    end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Also the text of a tight item.
    Paragraph,
    Heading,
    Quote,
    Fence,
    IndentedCode,
    HtmlBlock,
    /// With its first number, if it is numbered.
    List(Option<u64>),
    Item,
    Footnote,
    Table,
    Row,
    Cell,
    Rule,
    /// With its escapes and entities as they are typed.
    Text,
    Code,
    Html,
    SoftBreak,
    HardBreak,
    Emphasis,
    Strong,
    Strikethrough,
    /// `[text](address)`.
    InlineLink,
    OtherLink,
    Image,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Element<'t> {
    tree: &'t Tree,
    index: usize,
}

impl Tree {
    pub fn new(text: SharedText) -> Self {
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
        let mut builder = Builder { text: &text, entries: Vec::new(), open: Vec::new(), tight: None };
        for (event, span) in Parser::new_ext(&text, options).into_offset_iter() {
            builder.read(event, span);
        }
        let entries = builder.entries;
        let top = (0..entries.len()).filter(|&index| entries[index].parent.is_none()).collect();
        let line_feeds = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { text, entries, top, line_feeds }
    }

    /// The line that holds the byte `at`, without its line feed. A long line costs no more than a short one.
    pub fn line(&self, at: usize) -> Range<usize> {
        let next = self.line_feeds.partition_point(|&line_feed| line_feed < at);
        let start = next.checked_sub(1).map_or(0, |above| self.line_feeds[above] + 1);
        start..self.line_feeds.get(next).copied().unwrap_or(self.text.len())
    }

    /// In the order of the text.
    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        (0..self.entries.len()).map(|index| Element { tree: self, index })
    }

    pub fn all(&self, form: Form) -> impl Iterator<Item = Element<'_>> {
        self.elements().filter(move |element| element.form() == form)
    }

    /// The outermost blocks.
    pub fn blocks(&self) -> impl Iterator<Item = Element<'_>> {
        self.top.iter().map(|&index| Element { tree: self, index })
    }

    /// The whole lines of the outermost blocks that `span` reaches into.
    pub fn lines_of_blocks(&self, span: Range<usize>) -> Range<usize> {
        let block_at = |at: usize| {
            let after =
                self.top.partition_point(|&index| self.line(self.entries[index].span.start).start <= at);
            after
                .checked_sub(1)
                .map(|nth| Element { tree: self, index: self.top[nth] }.lines())
                .filter(|lines| at <= lines.end)
        };
        let start = block_at(span.start).map_or(self.line(span.start).start, |lines| lines.start);
        start..block_at(span.end).map_or(self.line(span.end).end, |lines| lines.end)
    }

    /// The code blocks and code spans, in order.
    pub fn code(&self) -> Vec<Range<usize>> {
        let is_code =
            |element: &Element| matches!(element.form(), Form::Fence | Form::IndentedCode | Form::Code);
        self.elements().filter(is_code).map(Element::span).collect()
    }

    /// The text outside code and HTML blocks.
    pub fn prose(&self) -> impl Iterator<Item = Element<'_>> {
        let is_verbatim =
            |parent: Element| matches!(parent.form(), Form::Fence | Form::IndentedCode | Form::HtmlBlock);
        self.all(Form::Text).filter(move |text| !text.parent().is_some_and(is_verbatim))
    }
}

impl<'t> Element<'t> {
    pub fn form(self) -> Form {
        self.slot().form
    }

    /// Without the white space that ends a block.
    pub fn span(self) -> Range<usize> {
        let Slot { form, span, .. } = self.slot();
        let length = if form.is_block() { self.tree.text[span.clone()].trim_end().len() } else { span.len() };
        span.start..span.start + length
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// From the start of its first line to the end of its last.
    pub fn lines(self) -> Range<usize> {
        let span = self.span();
        self.tree.line(span.start).start..self.tree.line(span.end).end
    }

    pub fn parent(self) -> Option<Self> {
        self.slot().parent.map(|index| Self { index, ..self })
    }

    /// The nearest first. None is further than [`DEEPEST`].
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |element| element.parent()).take(DEEPEST)
    }

    pub fn is_within(self, form: Form) -> bool {
        self.ancestors().any(|ancestor| ancestor.form() == form)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.slot().end;
        let at = move |index| (index < end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.slot().end))
    }

    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index + 1..self.slot().end).map(move |index| Self { index, ..self })
    }

    /// The paragraph, heading or cell that holds it.
    pub fn block(self) -> Option<Self> {
        self.ancestors().find(|ancestor| ancestor.form().is_block())
    }

    fn slot(self) -> &'t Slot {
        &self.tree.entries[self.index]
    }
}

/// Far more levels than DEV shows. Work on a deeper element stops here.
pub(crate) const DEEPEST: usize = 32;

impl Form {
    pub fn is_block(self) -> bool {
        matches!(
            self,
            Self::Paragraph
                | Self::Heading
                | Self::Quote
                | Self::Fence
                | Self::IndentedCode
                | Self::HtmlBlock
                | Self::List(_)
                | Self::Item
                | Self::Footnote
                | Self::Table
                | Self::Row
                | Self::Cell
                | Self::Rule
        )
    }

    fn of(tag: &Tag) -> Self {
        match tag {
            Tag::Paragraph => Self::Paragraph,
            Tag::Heading { .. } => Self::Heading,
            Tag::BlockQuote(_) => Self::Quote,
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Self::Fence,
            Tag::CodeBlock(CodeBlockKind::Indented) => Self::IndentedCode,
            Tag::HtmlBlock => Self::HtmlBlock,
            Tag::List(first) => Self::List(*first),
            Tag::Item => Self::Item,
            Tag::FootnoteDefinition(_) => Self::Footnote,
            Tag::Table(_) => Self::Table,
            Tag::TableHead | Tag::TableRow => Self::Row,
            Tag::TableCell => Self::Cell,
            Tag::Emphasis => Self::Emphasis,
            Tag::Strong => Self::Strong,
            Tag::Strikethrough => Self::Strikethrough,
            Tag::Link { link_type: LinkType::Inline, .. } => Self::InlineLink,
            Tag::Link { .. } => Self::OtherLink,
            Tag::Image { .. } => Self::Image,
            _ => Self::Other,
        }
    }
}

struct Builder<'a> {
    text: &'a str,
    entries: Vec<Slot>,
    open: Vec<usize>,
    /// The open paragraph, if it stands for the text of a tight item and so has no events of its own.
    tight: Option<usize>,
}

impl Builder<'_> {
    fn read(&mut self, event: Event, span: Range<usize>) {
        let form = match &event {
            Event::Start(tag) => Form::of(tag),
            Event::End(_) => {
                self.close_tight_paragraph();
                return self.close();
            }
            Event::Text(_) | Event::Html(_) => Form::Text,
            Event::Code(_) => Form::Code,
            Event::InlineHtml(_) => Form::Html,
            Event::SoftBreak => Form::SoftBreak,
            Event::HardBreak => Form::HardBreak,
            Event::Rule => Form::Rule,
            _ => Form::Other,
        };
        let span = if form == Form::Text { self.with_backslash(span) } else { span };
        if form.is_block() {
            self.close_tight_paragraph();
        } else if self.open.last().is_some_and(|&parent| self.entries[parent].form == Form::Item) {
            self.tight = Some(self.entries.len());
            self.start(Form::Paragraph, span.clone());
        }
        if let Some(paragraph) = self.tight {
            self.entries[paragraph].span.end = self.entries[paragraph].span.end.max(span.end);
        }
        let parent = self.open.last().copied();
        let continued = self.entries.last_mut().filter(|last| {
            (form, last.form, last.parent, last.span.end) == (Form::Text, Form::Text, parent, span.start)
        });
        if let Some(text) = continued {
            text.span.end = span.end;
            return;
        }
        self.start(form, span);
        if !matches!(event, Event::Start(_)) {
            self.close();
        }
    }

    /// The parser leaves the backslash of an escape out of every span.
    fn with_backslash(&self, span: Range<usize>) -> Range<usize> {
        let is_taken =
            self.entries.last().is_some_and(|last| last.form == Form::Text && last.span.end == span.start);
        span.start - usize::from(!is_taken && self.text[..span.start].ends_with('\\'))..span.end
    }

    fn start(&mut self, form: Form, span: Range<usize>) {
        self.entries.push(Slot { form, span, parent: self.open.last().copied(), end: 0 });
        self.open.push(self.entries.len() - 1);
    }

    fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.entries[index].end = self.entries.len();
        }
    }

    fn close_tight_paragraph(&mut self) {
        if self.tight.take_if(|paragraph| self.open.last() == Some(paragraph)).is_some() {
            self.close();
        }
    }
}
