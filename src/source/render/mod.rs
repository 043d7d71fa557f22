//! From a file to what DEV is sent, and back.
//!
//! Rendering is a list of passes over the body. Each leaves a [`Layer`], which maps what it wrote to what it read.
//! The layers place a problem on the writer's own line, and carry an edit made on DEV back into the file.

mod arguments;
mod calls;
mod dialects;
mod footer;
mod highlight;
mod hugo;
mod jekyll;
mod layer;
mod mdx;
mod mend;
mod pass;
mod placement;
mod proof;
mod rewriter;
mod rules;
mod shortcode;
mod site_links;
mod suggestion;
#[cfg(test)]
mod tests;
mod unrender;
mod unwrap;

use std::{collections::BTreeMap, ops::Range, sync::Arc};

pub(crate) use self::{
    calls::Call,
    mend::{FencedBlock, Held, Mend, Mended, dollars, percent_pairs, wikilinks},
    suggestion::suggest,
    unrender::Unrendered,
};
use self::{
    layer::{Layer, source_span},
    mend::encoded_address,
    pass::{Pass, Setting},
    rewriter::{Changes, Rewriter},
};
use super::{
    file::Source,
    project::Project,
    site::{Generator, Page, Syntax},
};
use crate::{
    Problem, Result,
    content::{Content, Key, Reference, Tree, Value, is_local},
    ledger::{BaseRecord, FileState, Image},
    text::{Digest, lines_within},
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
    pub mended: Mended,
    /// By address: what a link to it is mended into.
    better: BetterLinks,
    layers: Vec<Layer>,
    /// The last text that a mend has parsed. Only an offline rendering keeps it, for the checks.
    tree: Option<Arc<Tree>>,
}

pub(crate) type BetterLinks = BTreeMap<String, (Mend, String)>;

/// What a local image or link stands for. With both an address and a problem, it can be shown but not written.
#[derive(Debug, Default)]
pub struct Resolution {
    pub url: Option<PublicUrl>,
    pub problem: Option<Problem>,
    /// What a link should say in place of its address, unless DEV holds it so already.
    pub better: Option<(Mend, String)>,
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

impl Project {
    /// `resolve` is asked about each local image and link. Without `held`, nothing is mended.
    pub fn render(
        &self,
        source: &Arc<Source>,
        held: Option<&Held>,
        resolve: impl FnMut(&Reference) -> Result<Resolution>,
    ) -> Result<Rendered> {
        let mut setting = Setting::new(self, source, held);
        let mut file = Rendered::with_paths(source, &setting).with_urls(self, resolve)?;
        setting.better.clone_from(&file.better);
        file.mend(&setting);
        Ok(file)
    }

    /// Leaves local images and links as paths, and mends every block.
    pub fn render_offline(&self, source: &Arc<Source>) -> Rendered {
        let held = Held::default();
        let setting = Setting::new(self, source, Some(&held));
        let mut file = Rendered::with_paths(source, &setting);
        file.mend(&setting);
        Rendered { tree: setting.into_tree(), ..file }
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
            mended: Mended::new(),
            better: BetterLinks::new(),
            layers: Vec::new(),
            tree: None,
        }
    }

    fn with_paths(source: &Arc<Source>, setting: &Setting) -> Self {
        let (mut file, page) = (Self::verbatim(source), setting.page.as_ref());
        // Rules run until they change nothing.
        for round in (0..=rules::DEEPEST).filter(|_| page.is_some_and(|page| !page.site.convert.is_empty())) {
            file.run(&[Pass::Rules(round)], setting);
            if file.layers.last().is_some_and(|layer| layer.conversions.is_empty())
                || !file.problems.is_empty()
            {
                break;
            }
        }
        let mut passes = page.map(site_passes).unwrap_or_default();
        passes.extend((source.takes_footer && setting.project.footer.is_some()).then_some(Pass::Footer));
        passes.push(Pass::MendSyntax);
        passes.extend(setting.project.config.unwrap.then_some(Pass::Unwrap));
        file.run(&passes, setting);
        let cover = source.typed.text(Key::CoverImage).filter(|cover| is_local(cover));
        if let Some((typed, address)) = cover.and_then(|typed| Some((typed, page?.image(typed)?))) {
            file.spellings.insert(address.clone(), typed.to_owned());
            file.content.fields.insert(Key::CoverImage, Value::Text(address));
        }
        file
    }

    fn mend(&mut self, setting: &Setting) {
        self.run(&[Pass::MendSpans, Pass::MendBlocks], setting);
        let Some(held) = setting.held.filter(|_| !setting.is_off(Mend::Address)) else { return };
        for key in [Key::CoverImage, Key::CanonicalUrl] {
            let encoded = |typed| encoded_address(typed).filter(|_| !held.has_field(key, typed));
            if let Some(address) = self.content.text(key).and_then(encoded) {
                self.content.fields.insert(key, Value::Text(address));
                *self.mended.entry(Mend::Address).or_default() += 1;
            }
        }
    }

    fn run(&mut self, passes: &[Pass], setting: &Setting) {
        for &pass in passes {
            self.push(pass, pass.run(setting, &self.content.body));
        }
    }

    /// The structure of `content.body`.
    pub fn tree(&self) -> Arc<Tree> {
        let body = &self.content.body;
        self.tree.clone().filter(|tree| tree.text == *body).unwrap_or_else(|| Tree::new(body.clone()).into())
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

    /// For each line of `content.body`, the line of the file that it comes from, counted from 1.
    pub fn source_lines(&self) -> Vec<usize> {
        let starts = |text| Vec::from_iter(lines_within(text, 0..text.len()).map(|line| line.start));
        let (in_file, body_start) = (starts(self.text()), self.source.document.body_start());
        let sources = starts(&self.content.body)
            .into_iter()
            .map(|at| body_start + source_span(&self.layers, at..at).start);
        sources.map(|at| in_file.partition_point(|&start| start <= at)).collect()
    }

    fn with_urls(
        mut self,
        project: &Project,
        mut resolve: impl FnMut(&Reference) -> Result<Resolution>,
    ) -> Result<Self> {
        let content = self.content.clone();
        let mut body = Rewriter::new(&content.body);
        for found in content.references(|found| project.is_ours(found)) {
            let Resolution { url, problem, better } = resolve(&found)?;
            let address = url.map(|url| self.keep_track_of(url));
            self.better.extend(
                better.map(|better| (address.as_deref().unwrap_or(found.address).to_owned(), better)),
            );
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

    fn push(&mut self, pass: Pass, Changes { replacements, problems, mends }: Changes) {
        mends.into_iter().for_each(|mend| *self.mended.entry(mend).or_default() += 1);
        for (span, problem) in problems.into_iter().take(MOST_PROBLEMS) {
            self.problems.push(self.problem_in_body(span, problem));
        }
        let layer = Layer::new(pass, self.content.body.clone(), replacements);
        self.content.body = layer.output.clone();
        self.layers.push(layer);
    }
}

fn site_passes(page: &Page) -> Vec<Pass> {
    let generator = page.site.generator;
    let passes = [
        (Pass::UnknownCalls, true),
        (Pass::Attributes, !matches!(generator, Generator::Jekyll | Generator::Astro)),
        (Pass::HugoShortcodes, page.has(Syntax::Shortcode)),
        (Pass::Jekyll, matches!(generator, Generator::Jekyll | Generator::Eleventy)),
        (Pass::Tera, page.has(Syntax::Tera)),
        (Pass::Zenn, generator == Generator::Zenn),
        (Pass::Mdx, page.is_mdx()),
        (Pass::SiteLinks, true),
    ];
    passes.into_iter().filter_map(|(pass, is_needed)| is_needed.then_some(pass)).collect()
}

impl BaseRecord {
    pub fn has_text_of(&self, file: &Source) -> bool {
        Digest::of(file.text()) == self.agreement.file.text_sha256
    }

    /// Whether DEV was seen to store all of the text that `file` has now.
    pub fn has_delivered(&self, file: &Source) -> bool {
        self.has_text_of(file) && self.agreement.mismatch.is_empty() && self.agreement.fault.is_none()
    }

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
