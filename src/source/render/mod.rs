//! From a file to what DEV is sent, and back.
//!
//! Rendering is a list of passes over the body. Each leaves a [`Layer`], which maps what it wrote to what it read.
//! The layers place a problem on the writer's own line, and carry an edit made on DEV back into the file.

mod highlight;
mod hugo;
mod jekyll;
mod layer;
mod mdx;
mod placement;
mod rewriter;
mod shortcode;
mod site_links;
#[cfg(test)]
mod tests;
mod unrender;
mod unwrap;

use std::{collections::BTreeMap, ops::Range, sync::Arc};

pub use self::unrender::Unrendered;
use self::{
    layer::{Layer, source_span},
    rewriter::{Changes, Rewriter},
    unwrap::hard_breaks,
};
use super::{
    file::Source,
    project::Project,
    site::{Generator, Page, escaped_shortcodes},
};
use crate::{
    Problem, Result,
    content::{Content, Key, Reference, Value, is_local, markdown, references},
    ledger::{BaseRecord, FileState, Image},
    text::Digest,
};

/// For one pass. Placing a problem reads the file up to it.
const MOST_PROBLEMS: usize = 50;

#[derive(Clone, Debug)]
pub struct Rendered {
    pub source: Arc<Source>,
    /// What DEV is to hold.
    pub content: Content,
    /// By path from the repository's root.
    pub images: BTreeMap<String, Image>,
    /// Stand-in addresses for articles that get theirs during the apply, with those articles' paths.
    pub pending: BTreeMap<String, String>,
    /// By public address: the path that stands for it in the file.
    pub spellings: BTreeMap<String, String>,
    /// An error blocks a write, but not a comparison.
    pub problems: Vec<Problem>,
    layers: Vec<Layer>,
}

/// What a local image or link stands for. With both an address and a problem, it can be shown but not written.
#[derive(Debug, Default)]
pub struct Resolution {
    pub url: Option<PublicUrl>,
    pub problem: Option<Problem>,
}

#[derive(Debug)]
pub enum PublicUrl {
    Known(String),
    /// With the image's path from the repository's root.
    Image(String, Image),
    /// The article at `path` has no address until it is written.
    Pending {
        stand_in: String,
        anchor: String,
        path: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pass {
    HugoAttributes,
    HugoShortcodes,
    Jekyll,
    Mdx,
    SiteLinks,
    Unwrap,
    /// Local images and links, which only the ledger and git can answer for.
    Urls,
}

impl Project {
    /// `resolve` is asked about each local image and link.
    pub fn render(
        &self,
        source: &Arc<Source>,
        resolve: impl FnMut(&Reference) -> Result<Resolution>,
    ) -> Result<Rendered> {
        self.render_offline(source).with_urls(resolve)
    }

    /// Leaves local images and links as paths.
    pub fn render_offline(&self, source: &Arc<Source>) -> Rendered {
        let (mut file, page) = (Rendered::verbatim(source), Page::new(self, source));
        let mut passes = match page.as_ref().map(|page| page.site.generator) {
            Some(Generator::Hugo) => vec![Pass::HugoAttributes, Pass::HugoShortcodes],
            Some(Generator::Jekyll) => vec![Pass::Jekyll],
            Some(Generator::Astro) | None => Vec::new(),
        };
        passes.extend((page.is_some() && source.path.ends_with(".mdx")).then_some(Pass::Mdx));
        passes.extend(page.is_some().then_some(Pass::SiteLinks));
        passes.extend(self.config.unwrap.then_some(Pass::Unwrap));
        for pass in passes {
            let changes = pass.run(page.as_ref(), &file.content.body);
            file.push(pass, changes);
        }
        let cover = source.typed.text(Key::CoverImage).filter(|cover| is_local(cover));
        if let Some((typed, address)) = cover.and_then(|typed| Some((typed, page?.image(typed)?))) {
            file.spellings.insert(address.clone(), typed.to_owned());
            file.content.fields.insert(Key::CoverImage, Value::Text(address));
        }
        file
    }
}

impl Pass {
    fn run(self, page: Option<&Page>, text: &str) -> Changes {
        let mut body = Rewriter::new(text);
        match (self, page) {
            (Self::HugoAttributes, _) => hugo::remove_attributes(&mut body),
            (Self::HugoShortcodes, Some(page)) => hugo::convert(page, &mut body),
            (Self::Jekyll, Some(page)) => jekyll::convert(page, &mut body),
            (Self::Mdx, _) => mdx::convert(&mut body),
            (Self::SiteLinks, Some(page)) => page.make_absolute(&mut body),
            (Self::Unwrap, _) => unwrap::join_lines(&mut body),
            // Without the ledger, only the places of the addresses are known.
            (Self::Urls, _) => {
                let is_left_to_us = |found: &Reference| page.is_none_or(|page| page.on_site(found).is_none());
                for found in references(text, |found| is_local(found.address) && is_left_to_us(found)) {
                    body.put(found.span, Ok(found.address.to_owned()));
                }
            }
            (Self::HugoShortcodes | Self::Jekyll | Self::SiteLinks, None) => {}
        }
        body.finish()
    }

    /// Spellings for text that was typed on DEV, and that this pass would take for the site's syntax.
    fn escapes(self, page: Option<&Page>, text: &str) -> Vec<(Range<usize>, String)> {
        match self {
            Self::HugoShortcodes => escaped_shortcodes(text).collect(),
            Self::Unwrap => hard_breaks(text).collect(),
            Self::HugoAttributes | Self::Jekyll | Self::Mdx => {
                let (Changes { replacements, problems }, code) = (self.run(page, text), markdown::code(text));
                let removed =
                    replacements.into_iter().filter(|found| found.kind.is_unsent()).map(|found| found.span);
                let starts = removed.chain(problems.into_iter().map(|(span, _)| span));
                let starts = starts.map(|span| span.end - text[span].trim_start().len());
                let is_text = |&at: &usize| {
                    text[at..].starts_with(['{', 'i', 'e'])
                        && !text[at..].starts_with("{%")
                        && !markdown::covers(&code, at)
                };
                starts.filter(is_text).map(|at| (at..at + 1, format!("&#{};", text.as_bytes()[at]))).collect()
            }
            Self::SiteLinks | Self::Urls => Vec::new(),
        }
    }
}

impl Rendered {
    /// The file as it stands, before any pass.
    pub fn verbatim(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            content: source.typed.clone(),
            images: BTreeMap::new(),
            pending: BTreeMap::new(),
            spellings: BTreeMap::new(),
            problems: Vec::from_iter(source.conflict.clone()),
            layers: Vec::new(),
        }
    }

    pub fn path(&self) -> &str {
        &self.source.path
    }

    /// The file's whole text.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// Places `problem` on the part of the file that became the bytes `span` of `content.body`.
    pub fn problem_in_body(&self, span: Range<usize>, problem: Problem) -> Problem {
        let (span, start) = (source_span(&self.layers, span), self.source.document.body_start());
        problem.at(self.text(), start + span.start..start + span.end).in_file(self.path())
    }

    fn with_urls(mut self, mut resolve: impl FnMut(&Reference) -> Result<Resolution>) -> Result<Self> {
        let content = self.content.clone();
        let mut body = Rewriter::new(&content.body);
        for found in content.references(|found| is_local(found.address)) {
            let Resolution { url, problem } = resolve(&found)?;
            let address = url.map(|url| self.keep_track_of(url));
            if let Some(address) = &address {
                let typed =
                    self.spellings.get(found.address).map_or(found.address, String::as_str).to_owned();
                self.spellings.entry(address.clone()).or_insert(typed);
            }
            if found.is_cover() {
                let key = Key::CoverImage;
                self.problems.extend(problem.map(|problem| self.source.problem_at(key.name(), problem)));
                self.content.fields.extend(address.map(|address| (key, Value::Text(address))));
            } else {
                problem.into_iter().for_each(|problem| body.report(found.span.clone(), problem));
                address.into_iter().for_each(|address| body.put(found.span.clone(), Ok(address)));
            }
        }
        self.push(Pass::Urls, body.finish());
        Ok(self)
    }

    /// Returns the address to send.
    fn keep_track_of(&mut self, url: PublicUrl) -> String {
        match url {
            PublicUrl::Known(address) => address,
            PublicUrl::Image(path, image) => self.images.entry(path).or_insert(image).address.clone(),
            PublicUrl::Pending { stand_in, anchor, path } => {
                self.pending.insert(stand_in.clone(), path);
                stand_in + &anchor
            }
        }
    }

    fn push(&mut self, pass: Pass, Changes { replacements, problems }: Changes) {
        for (span, problem) in problems.into_iter().take(MOST_PROBLEMS) {
            self.problems.push(self.problem_in_body(span, problem));
        }
        let layer = Layer::new(pass, self.content.body.clone(), replacements);
        self.content.body = layer.output.clone();
        self.layers.push(layer);
    }
}

impl BaseRecord {
    /// Whether this records `file` as it is now, with nothing unmet or disputed.
    pub fn is_record_of(&self, file: &Rendered) -> bool {
        self.origin.path == file.path()
            && self.agreement.mismatch.is_empty()
            && self.agreement.file.asks_for(file)
    }
}

impl FileState {
    pub fn new(file: &Rendered) -> Self {
        Self {
            text_sha256: Digest::of(file.text()),
            fields: file.content.fields.clone(),
            body_sha256: file.content.body_digest(),
            images: file.images.clone(),
        }
    }

    /// Whether `file` asks for the same, however it is spelt.
    pub fn asks_for(&self, file: &Rendered) -> bool {
        self.fields == file.content.fields
            && self.images == file.images
            && self.body_sha256 == file.content.body_digest()
    }
}
