//! Rendering the files, with a public address for each local image and link.

use std::{collections::BTreeMap, sync::Arc};

use super::State;
use crate::{
    Result,
    content::{Key, Live, Reference, split_path},
    git::Oid,
    ledger::{BaseRecord, Folder, Image},
    source::{Held, Images, NewUrl, PublicUrl, Rendered, Resolution, Source, is_image_file, version_of},
};

pub struct Renderer<'a> {
    state: &'a State<'a>,
    images: Images<'a>,
    pub mending: Mending,
}

/// Which blocks are mended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mending {
    /// Those that DEV does not hold as they stand.
    #[default]
    New,
    All,
    Nothing,
}

impl State<'_> {
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer { state: self, images: self.session.workspace.images(), mending: self.mending }
    }

    /// Renders the files that are not rendered yet.
    pub(super) fn render_all(&mut self) -> Result<Vec<Rendered>> {
        let mut earlier = std::mem::take(&mut self.rendered).into_iter().peekable();
        let (mut renderer, mut rendered) = (self.renderer(), Vec::with_capacity(self.identities.len()));
        for (position, source) in self.loaded.articles.iter().enumerate() {
            while earlier.next_if(|file| file.source.path < source.path).is_some() {}
            let mut file = match earlier.next_if(|file| Arc::ptr_eq(&file.source, source)) {
                Some(file) => file,
                None => renderer.render(source, self.live_nth(position), &BTreeMap::new())?,
            };
            file.content.fields.extend(self.organization_nth(position).map(|name| (Key::Organization, name)));
            rendered.push(file);
        }
        Ok(rendered)
    }
}

impl Renderer<'_> {
    /// `text` as it would be rendered at `path`; `None` if it is no article there.
    pub fn render_text(
        &mut self,
        path: &str,
        text: &str,
        live: &Live,
        known: &BTreeMap<String, Image>,
    ) -> Result<Option<Rendered>> {
        let source = self.state.session.workspace.project.parse(path, text).ok().flatten();
        source.map(|source| self.render(&source.into(), Some(live), known)).transpose()
    }

    /// The images in `known`, which go by their paths, keep what it says of them.
    pub fn render(
        &mut self,
        file: &Arc<Source>,
        live: Option<&Live>,
        known: &BTreeMap<String, Image>,
    ) -> Result<Rendered> {
        let state = self.state;
        let holder = live.filter(|_| self.mending == Mending::New);
        // After an edit in the browser, only the base shows how a block of the file was sent.
        let base = holder.and_then(|live| {
            let base = state.bases.get(&live.id())?;
            (base.agreement.live.fingerprint() != live.fingerprint())
                .then(|| state.ledger().live_at(base).ok())?
        });
        let restored = holder.and_then(|live| state.restores.get(&live.id()));
        let held = Held::in_articles([restored, holder, base.as_ref()].into_iter().flatten().collect());
        state.session.workspace.project.render(
            file,
            (self.mending != Mending::Nothing).then_some(&held),
            |found| match found.is_image || self.links_to_image(file, found) {
                true => self.image(file, live, found.address, known),
                false => Ok(state.resolve_link(file, live, found.address)),
            },
        )
    }

    fn links_to_image(&self, file: &Source, link: &Reference) -> bool {
        is_image_file(&split_path(link.address).0)
            && self.state.session.workspace.project.image_file(&file.path, link.address).is_ok()
    }

    fn image(
        &mut self,
        file: &Source,
        live: Option<&Live>,
        typed: &str,
        known: &BTreeMap<String, Image>,
    ) -> Result<Resolution> {
        let project = &self.state.session.workspace.project;
        let path = match project.image_file(&file.path, typed) {
            Ok(path) => path,
            // It keeps the address that it had, so that losing the file is no change to the article.
            Err(problem) => {
                let had = project.target_of(&file.path, typed).zip(live).and_then(|(path, live)| {
                    known
                        .get(&path)
                        .map(|image| image.address.clone())
                        .or_else(|| self.known_address(file, live, &path, None))
                });
                return Ok(Resolution {
                    url: had.map(PublicUrl::Known),
                    problem: Some(problem),
                    better: None,
                });
            }
        };
        if let Some(image) = known.get(&path) {
            return Ok(Resolution {
                url: Some(PublicUrl::Image(path, image.clone())),
                ..Resolution::default()
            });
        }
        let blob = self.images.blob(&path)?;
        let NewUrl { address, problem } =
            match live.and_then(|live| self.known_address(file, live, &path, Some(blob))) {
                Some(address) => NewUrl { address: Some(address), problem: None },
                None => match (self.images.new_url(&path, blob)?, project.address_on_site(file, &path)) {
                    (NewUrl { address: None, .. }, Some(address)) => {
                        NewUrl { address: Some(format!("{address}?v={}", version_of(blob))), problem: None }
                    }
                    (NewUrl { address, problem }, _) => {
                        NewUrl { address, problem: problem.or_else(|| project.image_format(&path)) }
                    }
                },
            };
        let url = address.map(|address| PublicUrl::Image(path, Image { blob: blob.to_string(), address }));
        Ok(Resolution { url, problem, better: None })
    }

    /// The address that the article has, or once had, for these bytes at `path`; for any, given no `blob`.
    fn known_address(&self, file: &Source, live: &Live, path: &str, blob: Option<Oid>) -> Option<String> {
        let (ledger, workspace) = (self.state.ledger(), &self.state.session.workspace);
        let image = |base: &BaseRecord| base.agreement.file.images.get(path).cloned();
        let earlier = ledger.names(Folder::Article(live.id())).rev().filter(|name| name.kind.decides_base());
        let earlier = earlier.filter_map(|name| image(&ledger.agreement(name).ok()??));
        let mut is_recorded = false;
        for image in self.state.bases.get(&live.id()).and_then(image).into_iter().chain(earlier) {
            if blob.is_none_or(|blob| blob.to_string() == image.blob) {
                return Some(image.address);
            }
            is_recorded = true;
        }
        // Another tool's address does not say which bytes it stands for. Until the ledger does, they are these.
        let is_candidate =
            |candidate: &str| candidate == path || workspace.project.work_dir.join(candidate).is_file();
        let on_site = workspace.project.address_on_site(file, path);
        let version_named = |address: &str| {
            let (page, query) = split_path(address);
            let is_on_site =
                on_site.as_ref().is_some_and(|served| split_path(served).0 == page.replace("/./", "/"));
            match workspace.image_at(address, is_candidate) {
                _ if is_on_site => Some(query.strip_prefix("?v=").map(str::to_owned)),
                found => found.filter(|(named, _)| named == path).map(|(_, version)| version),
            }
        };
        let is_this_image = |found: &Reference| {
            version_named(found.address).is_some_and(|version| {
                version.zip(blob).map_or(!is_recorded, |(version, blob)| version == version_of(blob))
            })
        };
        // An address that the file spells out, say for its cover, is not what the tool made of the path.
        let content = live.content();
        let addresses = content.references(is_this_image).into_iter().map(|found| found.address);
        addresses.min_by_key(|address| file.text().contains(address)).map(str::to_owned)
    }
}
