//! Local images into public addresses, and public addresses back into what the file says.

use std::collections::BTreeMap;

use super::State;
use crate::{
    Problem, Result,
    content::{Content, Key, Live, Reference, is_local, split_path},
    git::Oid,
    ledger::{BaseRecord, Folder, Image},
    source::{Addresses, ArticleFile, Images, NewUrl, version_of},
};

const IMAGE_EXTENSIONS: [&str; 7] = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif"];
/// For one file. Placing a problem takes a pass over the text.
const MOST_PROBLEMS: usize = 50;

/// An address, a problem, or both: a change that is shown but cannot be written yet.
pub type Resolution = (Option<String>, Option<Problem>);

pub struct Resolver<'a> {
    state: &'a State<'a>,
    images: Images<'a>,
}

impl State<'_> {
    pub fn resolver(&self) -> Resolver<'_> {
        Resolver { state: self, images: self.session.workspace.images() }
    }

    /// Gives the `wanted` files the content that DEV is to hold.
    pub fn resolve(&mut self, wanted: impl Fn(&ArticleFile) -> bool) -> Result<()> {
        let (mut resolver, mut resolved) = (self.resolver(), Vec::new());
        for (index, tracked) in self.tracked().enumerate().filter(|(_, tracked)| wanted(tracked.file)) {
            resolved.extend(resolver.resolve(tracked.file, tracked.live)?.map(|result| (index, result)));
        }
        for (index, result) in resolved {
            result.apply_to(&mut self.loaded.articles[index]);
        }
        Ok(())
    }

    /// `content`, which is live, with the addresses that `file` gives as paths turned back into paths.
    pub fn with_paths(&self, file: &ArticleFile, content: &Content) -> Content {
        let workspace = &self.session.workspace;
        let exists = |path: &str| workspace.project.work_dir.join(path).is_file();
        let base = self.tracked_at(&file.path).and_then(|tracked| self.bases.get(&tracked.identity.id()?));
        let recorded = base.into_iter().flat_map(|base| &base.agreement.file.images);
        let recorded: BTreeMap<&str, &str> =
            recorded.map(|(path, image)| (&*image.address, &**path)).collect();
        let mut images = workspace.images();
        let found =
            content.references(|found| !is_local(found.address) && !file.text().contains(found.address));
        content.readdressed(found, |found| {
            if let Some(typed) = file.addresses.typed.get(found.address) {
                return Some(typed.clone());
            }
            let path = match recorded.get(found.address) {
                Some(&path) => exists(path).then(|| path.to_owned())?,
                None => {
                    let (path, version) = workspace.image_at(found.address, exists)?;
                    (version? == version_of(images.blob(&path).ok()?)).then_some(path)?
                }
            };
            let typed =
                file.addresses.images.get(&path).and_then(|image| file.addresses.typed.get(&image.address));
            Some(typed.cloned().unwrap_or_else(|| workspace.project.relative_address(&file.path, &path)))
        })
    }

    /// `content`, as `base`'s file had it, with the address in place of the path for each image that has been
    /// replaced or removed since. The path would no longer bring back what was live.
    pub fn with_earlier_images(&self, file: &ArticleFile, content: &Content, base: &BaseRecord) -> Content {
        let workspace = &self.session.workspace;
        let mut images = workspace.images();
        content.readdressed(content.references(|found| is_local(found.address)), |found| {
            let path = workspace.project.target_of(&base.origin.path, found.address)?;
            let image = base.agreement.file.images.get(&path)?;
            if !images.blob(&path).is_ok_and(|blob| blob.to_string() == image.blob) {
                return Some(image.address.clone());
            }
            let has_moved = workspace.project.target_of(&file.path, found.address).as_ref() != Some(&path);
            has_moved.then(|| workspace.project.relative_address(&file.path, &path))
        })
    }
}

struct Resolved {
    content: Content,
    addresses: Addresses,
    problems: Vec<Problem>,
}

impl Resolved {
    fn apply_to(self, file: &mut ArticleFile) {
        (file.content, file.addresses) = (self.content, self.addresses);
        file.problems.extend(self.problems);
    }
}

impl Resolver<'_> {
    /// Resolves a file that is not the state's own. Images already in `file.addresses` keep what it says.
    pub fn complete(&mut self, file: &mut ArticleFile, live: Option<&Live>) -> Result<()> {
        if let Some(resolved) = self.resolve(file, live)? {
            resolved.apply_to(file);
        }
        Ok(())
    }

    /// `None` if the file has no local address.
    fn resolve(&mut self, file: &ArticleFile, live: Option<&Live>) -> Result<Option<Resolved>> {
        let found = file.content.references(|found| is_local(found.address));
        if found.is_empty() {
            return Ok(None);
        }
        let (mut addresses, mut problems, mut answers) = (file.addresses.clone(), Vec::new(), Vec::new());
        for reference in &found {
            let (address, problem) = match reference.is_image || self.links_to_image(file, reference) {
                true => self.image(file, live, reference.address, &mut addresses.images)?,
                false => self.state.resolve_link(file, live, reference.address, &mut addresses.pending),
            };
            let problem = problem.filter(|_| problems.len() < MOST_PROBLEMS);
            problems.extend(problem.map(|problem| match reference.is_cover() {
                true => file.problem_at(Key::CoverImage.name(), problem),
                false => file.problem_in_body(reference.span.clone(), problem),
            }));
            if let Some(address) = &address {
                addresses.typed.entry(address.clone()).or_insert_with(|| reference.address.to_owned());
            }
            answers.push(address);
        }
        let mut answers = answers.into_iter();
        Ok(Some(Resolved {
            content: file.content.readdressed(found, |_| answers.next()?),
            addresses,
            problems,
        }))
    }

    fn links_to_image(&self, file: &ArticleFile, link: &Reference) -> bool {
        let path = split_path(link.address).0.to_ascii_lowercase();
        IMAGE_EXTENSIONS.iter().any(|extension| path.ends_with(extension))
            && self.state.session.workspace.project.image_file(&file.path, link.address).is_ok()
    }

    fn image(
        &mut self,
        file: &ArticleFile,
        live: Option<&Live>,
        typed: &str,
        images: &mut BTreeMap<String, Image>,
    ) -> Result<Resolution> {
        let project = &self.state.session.workspace.project;
        let path = match project.image_file(&file.path, typed) {
            Ok(path) => path,
            // It keeps the address that it had, so that losing the file is no change to the article.
            Err(problem) => {
                let path = project.target_of(&file.path, typed);
                return Ok((
                    path.zip(live).and_then(|(path, live)| self.known_address(file, live, &path, None)),
                    Some(problem),
                ));
            }
        };
        if let Some(image) = images.get(&path) {
            return Ok((Some(image.address.clone()), None));
        }
        let blob = self.images.blob(&path)?;
        let known = live.and_then(|live| self.known_address(file, live, &path, Some(blob)));
        let NewUrl { address, problem } = match known {
            Some(address) => NewUrl { address: Some(address), problem: None },
            None => match (self.images.new_url(&path, blob)?, project.address_on_site(file, &path)) {
                (NewUrl { address: None, .. }, Some(address)) => {
                    NewUrl { address: Some(format!("{address}?v={}", version_of(blob))), problem: None }
                }
                (url, _) => url,
            },
        };
        images.extend(address.clone().map(|address| (path, Image { blob: blob.to_string(), address })));
        Ok((address, problem))
    }

    /// The address that the article has, or once had, for these bytes at `path`; for any, given no `blob`.
    fn known_address(
        &self,
        file: &ArticleFile,
        live: &Live,
        path: &str,
        blob: Option<Oid>,
    ) -> Option<String> {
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
