//! Asking whether the addresses answer that a plan's writes would bring.

use std::{collections::BTreeSet, thread};

use super::{
    State,
    images::{Consent, shows},
};
use crate::{
    Problem, Result,
    check::silenced,
    content::Key,
    forem::{Probe, Web},
    ledger::Image,
    ops::join,
    plan::{Change, Effect, Plan, Write},
};

const ORIGINAL: &str = "site-address";
const AT_ONCE: usize = 8;

impl State<'_> {
    /// Returns whether any address has not answered, which makes `plan` out of date.
    pub(super) fn probe(&mut self, plan: &Plan) -> Result<bool> {
        let mut unasked = BTreeSet::new();
        for (path, image) in plan.writes().flat_map(|write| self.new_images(write)) {
            if !self.probes.contains_key(&image.address) && !self.will_push(path, image)? {
                unasked.insert(image.address.clone());
            }
        }
        let originals = plan.changes.iter().filter_map(|change| self.original(change));
        unasked.extend(originals.filter(|address| !self.probes.contains_key(*address)).map(str::to_owned));
        if unasked.is_empty() || !self.session.is_online() {
            return Ok(false);
        }
        let (web, unasked) = (&Web::beside(&self.session.host)?, Vec::from_iter(unasked));
        self.probes.extend(thread::scope(|scope| {
            let ask = |some: &[String]| {
                Vec::from_iter(some.iter().map(|address| (address.clone(), web.probe(address))))
            };
            let shares = unasked.chunks(unasked.len().div_ceil(AT_ONCE));
            Vec::from_iter(shares.map(|share| scope.spawn(move || ask(share))))
                .into_iter()
                .flat_map(join)
                .collect::<Vec<_>>()
        }));
        if unasked.iter().all(|address| matches!(self.probes[address], Probe::Usable)) {
            return Ok(false);
        }
        let rendered = std::mem::take(&mut self.rendered).into_iter();
        self.rendered = rendered
            .filter(|file| !file.images.values().any(|image| self.is_missing(&image.address)))
            .collect();
        self.rendered = self.render_all()?;
        Ok(true)
    }

    /// The canonical URL of a site's page that `change` makes public at once.
    fn original(&self, change: &Change) -> Option<&str> {
        let file = self.tracked_at(&change.path).filter(|_| change.effect == Effect::Publish)?.file;
        let config = &self.session.workspace.project.config.check;
        let is_asked = file.source.is_page() && !silenced(&file.source, config).contains(ORIGINAL);
        file.content.text(Key::CanonicalUrl).filter(|_| is_asked)
    }

    /// Holds back each page that its site does not serve.
    pub(super) fn require_originals(&self, plan: &mut Plan) {
        plan.changes.retain(|change| {
            let Some((address, probe)) = self.original(change).and_then(|address| self.probes.get_key_value(address)) else { return true };
            let unknown = |cause: &str| {
                let message = format!("byline could not check that the site serves {address}: {cause}");
                Problem::warning(ORIGINAL, message, "Open it yourself.")
            };
            let problem = match probe {
                Probe::Usable | Probe::Forbidden => return true,
                Probe::Missing(404 | 410) => {
                    let hint = "Deploy the site first. If the page is at another address, correct `canonical` in byline.toml.";
                    Problem::error(ORIGINAL, format!("the site has no page at {address}, its canonical URL"), hint)
                }
                // Many sites turn away all but browsers.
                Probe::Missing(status) => unknown(&format!("HTTP {status}")),
                Probe::Unanswered(cause) => unknown(cause),
            };
            let stays = !problem.is_error();
            plan.problems.push(problem.in_file(&change.path));
            stays
        });
    }

    pub(super) fn is_missing(&self, address: &str) -> bool {
        matches!(self.probes.get(address), Some(Probe::Missing(_)))
    }

    /// One for each write with an address that gave no answer.
    pub(super) fn unanswered(&self, plan: &Plan) -> Vec<Problem> {
        let warning = |write: &Write| {
            let (path, cause) = self.new_images(write).find_map(|(path, image)| {
                match self.probes.get(&image.address)? {
                    Probe::Unanswered(cause) => Some((path, cause)),
                    _ => None,
                }
            })?;
            let message = format!("byline could not check that DEV can load {path}: {cause}");
            Some(
                Problem::warning("image-address", message, "Look at the page afterwards.")
                    .in_file(&write.file.path),
            )
        };
        plan.writes().filter_map(warning).collect()
    }

    /// The images whose public addresses `write` brings, with their paths.
    pub fn new_images<'w>(&'w self, write: &'w Write) -> impl Iterator<Item = (&'w String, &'w Image)> {
        let live = write.target.as_ref().and_then(|target| self.listing().get(target.id));
        write.file.state.images.iter().filter(move |(_, image)| {
            !image.awaits_upload()
                && self.ledger().uploaded(&image.blob) != Some(&image.address)
                && !live.is_some_and(|live| shows(live, &image.address))
        })
    }

    /// Whether `publish` is yet to push the image, so that its address cannot be expected to answer.
    pub fn will_push(&self, path: &str, image: &Image) -> Result<bool> {
        let workspace = &self.session.workspace;
        Ok(matches!(self.consent, Consent::Asking)
            && !self.is_embargoed
            && workspace.repo.default_remote().is_some()
            && workspace.images().pushed_commit(path, image.blob.parse()?)?.is_none()
            && !workspace.repo.ignores(path))
    }
}
