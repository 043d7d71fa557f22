//! Addresses that only work on the site, made absolute. Images in the repository and links to other
//! cross-posted files stay relative, and get their addresses as they do in any project.

use super::rewriter::Rewriter;
use crate::{
    content::{Reference, is_local, references, split_path},
    source::{
        paths::is_markdown,
        site::{Generator, Page},
    },
};

impl Page<'_> {
    pub(crate) fn make_absolute(&self, body: &mut Rewriter) {
        for found in references(body.text, |found| is_local(found.address)) {
            self.on_site(&found).into_iter().for_each(|address| body.put(found.span.clone(), Ok(address)));
        }
    }

    /// `None` for an address that stays relative.
    pub(crate) fn on_site(&self, found: &Reference) -> Option<String> {
        if found.is_image { self.image(found.address) } else { self.link(found.address) }
    }

    pub(crate) fn image(&self, typed: &str) -> Option<String> {
        if let Some(media) = self.media.filter(|_| self.site.generator == Generator::Jekyll) {
            let address = format!("{}/{}", media.trim_end_matches('/'), typed.trim_start_matches('/'));
            return Some(if is_local(&address) { self.base.absolute(&address).into() } else { address });
        }
        if typed.starts_with('/') {
            // Zenn keeps them in the repository, and serves them from elsewhere.
            return (self.site.generator != Generator::Zenn).then(|| self.base.absolute(typed).into());
        }
        if let Some(path) = typed.strip_prefix("@site/") {
            return Some(
                self.project.relative_address(self.path, &self.project.repo_path(&split_path(path).0)),
            );
        }
        if let Some(in_src) = ["@/", "~/", "@"].iter().find_map(|alias| typed.strip_prefix(alias)) {
            let path = self.project.repo_path(&format!("src/{}", split_path(in_src).0));
            return Some(self.project.relative_address(self.path, &path));
        }
        if self.project.image_file(self.path, typed).is_ok() {
            return None;
        }
        // The browser starts from the page's address, and a theme from the site's.
        let from_page = self.address.as_ref().and_then(|page| page.join(typed).ok());
        let mut addresses = from_page.into_iter().chain([self.base.join(typed)]).map(String::from);
        addresses.find(|address| self.project.served_at(address).is_some())
    }

    fn link(&self, typed: &str) -> Option<String> {
        // Zola starts from the content folder so.
        let typed = typed.strip_prefix('@').filter(|rest| rest.starts_with('/')).unwrap_or(typed);
        let (path, rest) = split_path(typed);
        let is_rooted = typed.starts_with('/');
        if is_markdown(&path)
            && let Ok(target) = self.find(&path)
        {
            let is_resolved_later =
                target.is_cross_posted && !is_rooted && self.project.image_file(self.path, typed).is_ok();
            return (!is_resolved_later).then(|| format!("{}{rest}", target.address));
        }
        match is_rooted {
            true => Some(self.base.absolute(typed).into()),
            false if path.ends_with(".md") => None,
            false => self.address.as_ref()?.join(typed).ok().map(String::from),
        }
    }
}
