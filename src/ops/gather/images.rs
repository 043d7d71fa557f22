//! The address of each local image: the one that is live, else a public one, else that of an upload.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{addresses::Addresses, urls::Renderer};
use crate::{
    Problem, Result,
    content::{Live, is_local},
    git::Oid,
    ledger::Image,
    source::{NewUrl, PublicUrl, Resolution, Source, version_of},
};

const RULE: &str = "image-address";

/// What `publish` has undertaken for the images.
#[derive(Clone, Debug, Default)]
pub enum Consent {
    /// Nothing: only what git tracks is uploaded, and only what is pushed has an address on the forge.
    #[default]
    Ordinary,
    /// For its question. It will commit and push the images, and list those that it may upload.
    Asking,
    /// The blobs that it has listed.
    Listed(HashSet<String>),
}

/// Why DEV could not load some of one article's images: their paths, by the cause and a hint.
#[derive(Default)]
pub(super) struct Obstacles(BTreeMap<(&'static str, &'static str), BTreeSet<String>>);

impl Obstacles {
    /// Returns a problem for the first one, which [`Self::explain`] later makes speak for all.
    fn add(&mut self, path: &str, cause: &'static str, hint: &'static str) -> Option<Problem> {
        let first = self.0.is_empty().then(|| Problem::error(RULE, "", ""));
        self.0.entry((cause, hint)).or_default().insert(path.to_owned());
        first
    }

    fn add_unpushed(&mut self, path: &str) -> Option<Problem> {
        let hint = "Commit it and run `git push`, or let `byline publish` do both.";
        self.add(path, "is not pushed yet, so DEV could not load it", hint)
    }

    pub(super) fn explain(self, problems: &mut [Problem]) {
        let Some(problem) = problems.iter_mut().find(|problem| problem.rule == RULE) else { return };
        let causes =
            self.0.iter().map(|((cause, _), paths)| match Vec::from_iter(paths.iter().map(String::as_str)) {
                paths if paths.len() == 1 => format!("the image {} {cause}", paths[0]),
                paths => format!("each of the images {} {cause}", paths.join(", ")),
            });
        problem.message = Vec::from_iter(causes).join("; ");
        let hints = BTreeSet::from_iter(self.0.keys().map(|(_, hint)| *hint));
        problem.hint = Vec::from_iter(hints).join(" ");
    }
}

impl Renderer<'_> {
    pub(super) fn image(
        &mut self,
        file: &Source,
        addresses: Option<&Addresses>,
        typed: &str,
        known: &BTreeMap<String, Image>,
        obstacles: &mut Obstacles,
    ) -> Result<Resolution> {
        let project = &self.state.session.workspace.project;
        let is_live_as_typed = !is_local(typed) && addresses.is_some_and(|addresses| addresses.has(typed));
        let path = match project.image_file(&file.path, typed) {
            Ok(path) => path,
            Err(_) if is_live_as_typed => return Ok(Resolution::default()),
            // It keeps the address that it had, so that losing the file is no change to the article.
            Err(problem) => {
                let had =
                    project.target_of(&file.path, typed).zip(addresses).and_then(|(path, addresses)| {
                        let given = known.get(&path).map(|image| image.address.clone());
                        given.or_else(|| addresses.of(&path, None))
                    });
                return Ok(Resolution {
                    url: had.map(PublicUrl::Known),
                    problem: Some(problem),
                    better: None,
                });
            }
        };
        let (image, problem) = match known.get(&path) {
            Some(image) => (Some(image.clone()), None),
            None => {
                let blob = self.images.blob(&path)?;
                match addresses.and_then(|addresses| addresses.of(&path, Some(blob))) {
                    Some(address) => (Some(Image { blob: blob.to_string(), address }), None),
                    None => self.new_image(file, &path, blob, obstacles)?,
                }
            }
        };
        // The article may have these bytes at two addresses, one of which the file spells out.
        let is_other = |image: &Image| {
            image.address != typed && addresses.is_some_and(|addresses| addresses.has(&image.address))
        };
        if is_live_as_typed && image.as_ref().is_some_and(is_other) {
            return Ok(Resolution::default());
        }
        Ok(Resolution { url: image.map(|image| PublicUrl::Image(path, image)), problem, better: None })
    }

    /// For bytes that the article has never had. With a problem too, the image can be compared but not written.
    fn new_image(
        &mut self,
        file: &Source,
        path: &str,
        blob: Oid,
        obstacles: &mut Obstacles,
    ) -> Result<(Option<Image>, Option<Problem>)> {
        let (state, project) = (self.state, &self.state.session.workspace.project);
        let at = |address: String| Some(Image { blob: blob.to_string(), address });
        if let Some(address) = state.ledger().uploaded(&blob.to_string()) {
            return Ok((at(address.to_owned()), None));
        }
        let on_site =
            || project.address_on_site(file, path).map(|page| format!("{page}?v={}", version_of(blob)));
        let public = match self.images.new_url(path, blob)? {
            NewUrl::Ready(address) => Some(address),
            NewUrl::Unpushed(_) if state.is_embargoed => None,
            NewUrl::Unpushed(address) if matches!(state.consent, Consent::Asking) => Some(address),
            NewUrl::Unpushed(address) => return Ok((at(address), obstacles.add_unpushed(path))),
            NewUrl::None => on_site(),
        };
        if let Some(address) = public.filter(|address| !state.is_missing(address)) {
            return Ok((at(address), project.image_format(path)));
        }
        let is_allowed = match &state.consent {
            Consent::Asking => true,
            Consent::Listed(blobs) => blobs.contains(&blob.to_string()),
            Consent::Ordinary => self.images.is_tracked(path)?,
        };
        Ok(match project.why_no_upload(path) {
            Some(cause) => {
                let hint = "Convert what DEV does not take, or serve it yourself and set `image_base` in byline.toml.";
                (None, obstacles.add(path, cause, hint))
            }
            None if is_allowed => (Some(Image::to_upload(blob)), project.image_format(path)),
            None if self.images.is_tracked(path)? => (None, obstacles.add_unpushed(path)),
            None => {
                let hint = "Run `git add` on what git does not track, and byline uploads it. `byline publish` does both.";
                (None, obstacles.add(path, "has no public address, and git does not track it", hint))
            }
        })
    }
}

/// Whether the article has `address` already.
pub(super) fn shows(live: &Live, address: &str) -> bool {
    live.body_markdown.contains(address) || live.meta.cover_image.as_deref() == Some(address)
}
