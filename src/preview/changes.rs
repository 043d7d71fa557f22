//! One body that shows two: the new one, with what was added marked, and what was removed put back in its place.

use std::rc::Rc;

use dom_query::{Document, NodeRef};

use crate::{
    forem::escaped,
    text::{Aligner, Digest, Hunk, join_across_blanks, resembles, words},
};

const BLOCKS: &str = "blockquote center dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p pre \
    summary table tbody td tfoot th thead tr ul";
/// How far ahead the edited form of a block is looked for.
const MOST_TRIES: usize = 16;
/// Below this depth an element counts as one word.
const DEEPEST: usize = 32;

/// A block, or the text and spans between two blocks.
struct Piece<'d> {
    nodes: Vec<NodeRef<'d>>,
    html: String,
}

/// A word, a gap or an image, and the spans that it stands in.
struct Token {
    spans: Rc<[Tags]>,
    html: String,
    /// Equal for two tokens that a reader could not tell apart.
    key: String,
    /// What a reader does not see of it: the address of its link, or the description of an image.
    detail: Option<Rc<str>>,
}

#[derive(Clone, PartialEq)]
struct Tags {
    opening: String,
    closing: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Added,
    Removed,
}

struct Marker {
    aligner: Aligner,
    html: String,
}

pub(super) fn between(old: &Document, new: &Document) -> String {
    let mut marker = Marker { aligner: Aligner::new(), html: String::new() };
    marker.blocks(old.html_root().children(), new.html_root().children(), 0);
    marker.html
}

pub(super) fn between_texts(old: &str, new: &str) -> String {
    between(&Document::fragment(escaped(old)), &Document::fragment(escaped(new)))
}

impl Marker {
    fn blocks(&mut self, old: Vec<NodeRef>, new: Vec<NodeRef>, depth: usize) {
        let (old, new, mut done) = (pieces(old, depth), pieces(new, depth), 0);
        let [old_html, new_html] =
            [&old, &new].map(|pieces| Vec::from_iter(pieces.iter().map(|piece| &*piece.html)));
        for hunk in self.aligner.changes(&old_html, &new_html) {
            self.html += &new_html[done..hunk.new.start].concat();
            done = hunk.new.end;
            self.changed_blocks(&old[hunk.old], &new[hunk.new], depth);
        }
        self.html += &new_html[done..].concat();
    }

    fn changed_blocks(&mut self, old: &[Piece], mut new: &[Piece], depth: usize) {
        let is_one_for_one = old.len() == new.len();
        for before in old {
            // A cell that has lost all its words is still that cell, and its row must keep its length.
            let is_edit = |after: &Piece| {
                before.name() == after.name()
                    && (resembles(&before.text(), &after.text())
                        || (is_one_for_one && !before.is_paragraph()))
            };
            let Some(at) = new.iter().take(MOST_TRIES).position(is_edit) else {
                self.piece(Some(before), None, depth);
                continue;
            };
            new[..at].iter().for_each(|added| self.piece(None, Some(added), depth));
            self.piece(Some(before), Some(&new[at]), depth);
            new = &new[at + 1..];
        }
        new.iter().for_each(|added| self.piece(None, Some(added), depth));
    }

    fn piece(&mut self, old: Option<&Piece>, new: Option<&Piece>, depth: usize) {
        let Some(block) = new.or(old).and_then(Piece::block) else {
            let [old, new] = [old, new].map(|piece| {
                piece.map(|piece| tokens(&piece.nodes, &Rc::default(), None)).unwrap_or_default()
            });
            return self.words(&old, &new);
        };
        match (old, new) {
            (None, _) => block.add_class(Mark::Added.class()),
            (_, None) => block.add_class(Mark::Removed.class()),
            (Some(old), Some(_)) => {
                let [before, after] = [&old.nodes[0], block].map(|block| block.attr_or("data-lang", ""));
                if before != after {
                    self.html +=
                        &format!("<p><small>Language: {}</small></p>", between_texts(&before, &after));
                }
            }
        }
        // A change is never folded away.
        if block.has_name("details") {
            block.set_attr("open", "");
        }
        let [old, new] =
            [old, new].map(|piece| piece.map(|piece| piece.nodes[0].children()).unwrap_or_default());
        let tags = Tags::of(block);
        self.html += &tags.opening;
        self.blocks(old, new, depth + 1);
        self.html += &tags.closing;
    }

    fn words(&mut self, old: &[Token], new: &[Token]) {
        let [old_keys, new_keys] =
            [old, new].map(|tokens| Vec::from_iter(tokens.iter().map(|token| &*token.key)));
        let (mut marked, mut done) = (Vec::new(), 0);
        for Hunk { old: gone, new: come } in
            join_across_blanks(self.aligner.changes(&old_keys, &new_keys), &old_keys)
        {
            marked.extend(new[done..come.start].iter().map(|token| (None, token)));
            done = come.end;
            let (gone, come) = (&old[gone], &new[come]);
            let looks_alike = gone.iter().map(Token::look).eq(come.iter().map(Token::look));
            marked.extend(gone.iter().map(|token| (Some((Mark::Removed, looks_alike)), token)));
            marked.extend(come.iter().map(|token| (Some((Mark::Added, looks_alike)), token)));
        }
        marked.extend(new[done..].iter().map(|token| (None, token)));
        let mut open: &[Tags] = &[];
        for run in marked.chunk_by(|a, b| a.0 == b.0 && Rc::ptr_eq(&a.1.spans, &b.1.spans)) {
            let (mark, Token { spans, detail, .. }) = run[0];
            let kept = open.iter().zip(&**spans).take_while(|(a, b)| a == b).count();
            self.html.extend(open[kept..].iter().rev().map(|tags| &*tags.closing));
            self.html.extend(spans[kept..].iter().map(|tags| &*tags.opening));
            let text: String = run.iter().map(|(_, token)| &*token.html).collect();
            // White space matters in code, and nowhere else.
            let matters = !text.trim().is_empty() || spans.iter().any(|tags| tags.closing == "</code>");
            self.html += &match mark {
                Some((mark, looks_alike)) if matters => {
                    mark.around(&text, detail.as_deref().filter(|_| looks_alike))
                }
                Some((Mark::Removed, _)) => String::new(),
                _ => text,
            };
            open = spans;
        }
        self.html.extend(open.iter().rev().map(|tags| &*tags.closing));
    }
}

fn pieces(nodes: Vec<NodeRef<'_>>, depth: usize) -> Vec<Piece<'_>> {
    let runs = nodes.chunk_by(|a, b| depth >= DEEPEST || !(is_block(a) || is_block(b)));
    let runs = runs.map(|run| Piece {
        nodes: run.to_vec(),
        html: run.iter().map(|node| node.html().to_string()).collect(),
    });
    runs.filter(|piece| !piece.html.trim_ascii().is_empty()).collect()
}

fn tokens(nodes: &[NodeRef], spans: &Rc<[Tags]>, link: Option<&Rc<str>>) -> Vec<Token> {
    // Colours in code are no part of the text, and a heading's anchor follows its words.
    let context =
        Digest::of_parts(spans.iter().filter(|tags| tags.closing != "</span>").map(|tags| &tags.opening));
    let token = |html: String| {
        let key = if html.trim().is_empty() { html.clone() } else { format!("{}{html}", context.prefix(16)) };
        Token { spans: Rc::clone(spans), html, key, detail: link.cloned() }
    };
    let of_node = |node: &NodeRef| match node {
        _ if node.is_text() => words(&node.text()).map(|word| token(escaped(word))).collect(),
        _ if node.has_name("a") && node.has_attr("name") && node.text().trim().is_empty() => {
            vec![Token { key: "<a name>".to_owned(), ..token(node.html().into()) }]
        }
        _ if node.first_child().is_none() || spans.len() >= DEEPEST || node.is("math, svg, video") => {
            vec![Token { detail: node.attr("alt").map(|alt| (*alt).into()), ..token(node.html().into()) }]
        }
        _ => {
            let own = node.attr("href").map(|address| Rc::from(&*address));
            tokens(&node.children(), &[spans, &[Tags::of(node)][..]].concat().into(), own.as_ref().or(link))
        }
    };
    nodes.iter().flat_map(of_node).collect()
}

impl Token {
    /// Two images count as alike, since what tells them apart may be only their descriptions.
    fn look(&self) -> &str {
        if self.html.starts_with("<img") { "<img>" } else { &self.html }
    }
}

fn is_block(node: &NodeRef) -> bool {
    node.is_element() && BLOCKS.split(' ').any(|name| node.has_name(name))
}

impl<'d> Piece<'d> {
    fn block(&self) -> Option<&NodeRef<'d>> {
        self.nodes.first().filter(|first| self.nodes.len() == 1 && is_block(first))
    }

    fn name(&self) -> Option<String> {
        Some(self.block()?.node_name()?.into())
    }

    fn is_paragraph(&self) -> bool {
        self.block().is_some_and(|block| block.has_name("p"))
    }

    fn text(&self) -> String {
        self.nodes.iter().map(|node| node.text().to_string()).collect()
    }
}

impl Tags {
    fn of(element: &NodeRef) -> Self {
        let name = element.node_name().unwrap_or_default();
        let attributes = element
            .attrs()
            .into_iter()
            .map(|found| format!(" {}=\"{}\"", found.name.local, escaped(&found.value)));
        let closing = if &*name == "hr" { String::new() } else { format!("</{name}>") };
        Self { opening: format!("<{name}{}>", attributes.collect::<String>()), closing }
    }
}

impl Mark {
    fn around(self, html: &str, detail: Option<&str>) -> String {
        let (tag, line_break) = match self {
            Self::Added => ("ins", "↵<br>"),
            Self::Removed => ("del", "↵"),
        };
        let detail =
            detail.map(|detail| format!(" <small>({})</small>", escaped(detail))).unwrap_or_default();
        format!("<{tag} class=\"{}\">{}{detail}</{tag}>", self.class(), html.replace("<br>", line_break))
    }

    fn class(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}
