//! The addresses that one article has, or once had, for local images. Each source is read once, when first needed.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
};

use super::State;
use crate::{
    content::{Live, split_path},
    git::Oid,
    ledger::{BaseRecord, Folder, Image},
    source::{Source, version_of},
};

pub(super) struct Addresses<'a> {
    state: &'a State<'a>,
    file: &'a Source,
    live: &'a Live,
    base: OnceCell<Option<Recorded>>,
    /// Newest first.
    earlier: OnceCell<Vec<Recorded>>,
    in_article: OnceCell<InArticle>,
}

/// The images of one record.
struct Recorded {
    by_path: HashMap<String, Image>,
    by_blob: HashMap<String, Image>,
}

struct InArticle {
    all: HashSet<String>,
    /// In order. An address can stand only for a file of the name that it ends in.
    by_file_name: HashMap<String, Vec<String>>,
}

impl Recorded {
    fn of(base: &BaseRecord) -> Self {
        let images = &base.agreement.file.images;
        Self {
            by_path: images.clone().into_iter().collect(),
            by_blob: images.values().rev().map(|image| (image.blob.clone(), image.clone())).collect(),
        }
    }
}

impl<'a> Addresses<'a> {
    pub(super) fn new(state: &'a State<'a>, file: &'a Source, live: &'a Live) -> Self {
        Self {
            state,
            file,
            live,
            base: OnceCell::new(),
            earlier: OnceCell::new(),
            in_article: OnceCell::new(),
        }
    }

    pub(super) fn has(&self, address: &str) -> bool {
        self.in_article().all.contains(address)
    }

    /// The address for these bytes at `path`; for any, given no `blob`.
    pub(super) fn of(&self, path: &str, blob: Option<Oid>) -> Option<String> {
        let base = self.base.get_or_init(|| self.state.bases.get(&self.live.id()).map(Recorded::of));
        let earlier = std::iter::once_with(|| self.earlier()).flatten();
        let (digits, mut is_recorded) = (blob.map(|blob| blob.to_string()), false);
        for record in base.iter().chain(earlier) {
            // An image that was moved or renamed is found by its bytes.
            let image = record.by_path.get(path).or_else(|| record.by_blob.get(digits.as_ref()?));
            if let Some(image) =
                image.filter(|image| digits.as_ref().is_none_or(|digits| *digits == image.blob))
            {
                return Some(image.address.clone());
            }
            is_recorded |= image.is_some();
        }
        self.of_another_tool(path, blob, is_recorded)
    }

    /// Such an address does not say which bytes it stands for. Until the ledger does, they are these.
    fn of_another_tool(&self, path: &str, blob: Option<Oid>, is_recorded: bool) -> Option<String> {
        let (workspace, file) = (&self.state.session.workspace, self.file);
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
        let is_this_image = |address: &&String| {
            version_named(address).is_some_and(|version| {
                version.zip(blob).map_or(!is_recorded, |(version, blob)| version == version_of(blob))
            })
        };
        let found =
            Vec::from_iter(self.in_article().by_file_name.get(file_name(path))?.iter().filter(is_this_image));
        // An address that the file spells out, say for its cover, is not what the tool made of the path.
        found
            .iter()
            .min_by_key(|address| found.len() > 1 && file.text().contains(address.as_str()))
            .map(|&address| address.clone())
    }

    fn earlier(&self) -> &[Recorded] {
        self.earlier.get_or_init(|| {
            let ledger = self.state.ledger();
            let names =
                ledger.names(Folder::Article(self.live.id())).rev().filter(|name| name.kind.decides_base());
            names.filter_map(|name| Some(Recorded::of(&ledger.agreement(name).ok()??))).collect()
        })
    }

    fn in_article(&self) -> &InArticle {
        self.in_article.get_or_init(|| {
            let (mut all, mut by_file_name) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
            for found in self.live.content().references(|_| true) {
                if all.insert(found.address.to_owned()) {
                    let name = file_name(&split_path(found.address).0).to_owned();
                    by_file_name.entry(name).or_default().push(found.address.to_owned());
                }
            }
            InArticle { all, by_file_name }
        })
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
