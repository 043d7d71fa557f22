//! Rendering the files, with a public address for each local image and link.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{State, addresses::Addresses, images::Obstacles};
use crate::{
    Result,
    content::{Key, Live, Reference, split_path},
    ledger::Image,
    source::{Held, Images, Project, Rendered, Source, is_image_file},
};

pub struct Renderer<'a> {
    pub(super) state: &'a State<'a>,
    pub(super) images: Images<'a>,
    pub mending: Mending,
    pub project: &'a Project,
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
        Renderer {
            state: self,
            images: self.session.workspace.images(),
            mending: self.mending,
            project: self.project(),
        }
    }

    /// The project that files are rendered in.
    pub fn project(&self) -> &Project {
        self.assumed_project.as_ref().unwrap_or(&self.session.workspace.project)
    }

    /// Goes on as if the footer were that of `project`.
    pub fn assume_project(&mut self, project: Project) -> Result<()> {
        (self.assumed_project, self.rendered) = (Some(project), Vec::new());
        self.rendered = self.render_all()?;
        Ok(())
    }

    /// Keeps of each file only its own text and its article. Nothing can be planned afterwards.
    pub fn drop_renderings(&mut self) {
        self.rendered = self.loaded.articles.iter().map(Rendered::verbatim).collect();
        self.restores = HashMap::new();
    }

    /// Renders the files that are not rendered yet.
    pub(super) fn render_all(&mut self) -> Result<Vec<Rendered>> {
        let mut earlier = std::mem::take(&mut self.rendered).into_iter().peekable();
        let (mut renderer, mut rendered) = (self.renderer(), Vec::with_capacity(self.identities.len()));
        for (position, source) in self.loaded.articles.iter().enumerate() {
            while earlier.next_if(|file| file.source.path < source.path).is_some() {}
            let mut file = match earlier.next_if(|file| Arc::ptr_eq(&file.source, source)) {
                Some(file) => file,
                // Nothing is planned for it, and without its article every block would be mended.
                None if self.focus.is_some() && self.identities[position].id() != self.focus => {
                    Rendered::verbatim(source)
                }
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
            (base.agreement.live.fingerprint() != state.listing().fingerprint(live))
                .then(|| state.ledger().live_at(base).ok())?
        });
        let restored = holder.and_then(|live| state.restores.get(&live.id()));
        let held = Held::in_articles([restored, holder, base.as_ref()].into_iter().flatten().collect());
        let (addresses, mut obstacles) =
            (live.map(|live| Addresses::new(state, file, live)), Obstacles::default());
        let mut rendered =
            self.project.render(file, (self.mending != Mending::Nothing).then_some(&held), |found| {
                match found.is_image || self.links_to_image(file, found) {
                    true => self.image(file, addresses.as_ref(), found.address, known, &mut obstacles),
                    false => Ok(state.resolve_link(file, live, found.address)),
                }
            })?;
        obstacles.explain(&mut rendered.problems);
        Ok(rendered)
    }

    fn links_to_image(&self, file: &Source, link: &Reference) -> bool {
        is_image_file(&split_path(link.address).0)
            && self.state.session.workspace.project.image_file(&file.path, link.address).is_ok()
    }
}
