//! From the addresses that an article is sent with, back to the files that they stand for.

use std::collections::HashMap;

use super::Articles;
use crate::{
    content::{Reference, is_local},
    ops::gather::meanings,
    source::{Rendered, is_image_file},
};

#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// From the repository's root. The file need not exist, and may be a link to anywhere.
    Image(String),
    /// With DEV's anchor for the heading that the link names, after a `#`.
    Article { path: String, anchor: String },
}

impl Articles<'_> {
    pub(super) fn targets(&self, file: &Rendered) -> HashMap<String, Target> {
        // A mend may have changed an anchor since the address was noted.
        let spellings: HashMap<_, _> = file
            .spellings
            .iter()
            .map(|(address, typed)| (without_anchor(address), without_anchor(typed)))
            .collect();
        let images: HashMap<_, _> =
            file.images.iter().map(|(path, image)| (image.address.as_str(), path)).collect();
        let target = |Reference { address, is_image, .. }: &Reference| {
            if let Some(&path) = images.get(address) {
                return Some(Target::Image(path.clone()));
            }
            let page = without_anchor(address);
            let typed = spellings.get(page).copied().unwrap_or(page);
            let local = Some(typed).filter(|typed| !typed.is_empty() && is_local(typed));
            let path = self.served_at(address).or_else(|| self.project().target_of(file.path(), local?))?;
            match *is_image || is_image_file(&path) {
                true => Some(Target::Image(path)),
                false => self.article_at(&path, &address[page.len()..]),
            }
        };
        let found = file.content.references(|_| true);
        found.iter().filter_map(|found| Some((found.address.to_owned(), target(found)?))).collect()
    }

    /// The image that the project's site or forge serves at `address`, or will once it is pushed.
    fn served_at(&self, address: &str) -> Option<String> {
        self.project()
            .served_at(address)
            .filter(|path| is_image_file(path))
            .or_else(|| self.project().own_image(address))
    }

    fn article_at(&self, path: &str, anchor: &str) -> Option<Target> {
        let file = meanings(path.strip_prefix(&self.project().prefix)?).find_map(|path| self.file(&path))?;
        let place = anchor.strip_prefix('#').and_then(|name| file.source.anchors().find(name));
        let anchor = place.map_or_else(|| anchor.to_owned(), |place| format!("#{}", place.on_dev));
        Some(Target::Article { path: file.path().to_owned(), anchor })
    }
}

fn without_anchor(address: &str) -> &str {
    address.split('#').next().unwrap_or(address)
}
