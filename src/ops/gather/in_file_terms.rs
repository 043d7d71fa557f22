//! What DEV holds, as a file would say it.

use std::collections::{HashMap, HashSet};

use super::State;
use crate::{
    content::{Content, Fields, Key, Value, is_local},
    source::{Rendered, version_of},
};

impl State<'_> {
    /// `content`, which is live, with each image as `file` renders it. An image that has other bytes by now is still
    /// the same image, and one that `file` does not have is given by its path.
    pub fn with_images_of(&self, file: &Rendered, content: &Content) -> Content {
        let workspace = &self.session.workspace;
        let exists = |path: &str| workspace.project.work_dir.join(path).is_file();
        let record = self.tracked_at(file.path()).and_then(|tracked| self.bases.get(&tracked.identity.id()?));
        let recorded = record.into_iter().flat_map(|record| &record.agreement.file.images);
        let recorded: HashMap<&str, &str> =
            recorded.map(|(path, image)| (&*image.address, &**path)).collect();
        let addresses: HashMap<&str, &String> =
            file.spellings.iter().map(|(address, typed)| (&**typed, address)).collect();
        let spelt_out = file.source.typed.references(|found| !is_local(found.address));
        let spelt_out: HashSet<&str> = spelt_out.into_iter().map(|found| found.address).collect();
        let mut images = workspace.images();
        let found = content.references(|found| match is_local(found.address) {
            // Another tool has left the path as it is.
            true => addresses.contains_key(found.address),
            false => !file.spellings.contains_key(found.address) && !spelt_out.contains(found.address),
        });
        content.readdressed(found, |found| {
            let path = match recorded.get(found.address) {
                _ if is_local(found.address) => return Some(addresses[found.address].clone()),
                Some(&path) => exists(path).then(|| path.to_owned())?,
                None => {
                    let (path, version) = workspace.image_at(found.address, exists)?;
                    (version? == version_of(images.blob(&path).ok()?)).then_some(path)?
                }
            };
            let address = file.images.get(&path).map(|image| image.address.clone());
            Some(address.unwrap_or_else(|| workspace.project.relative_address(file.path(), &path)))
        })
    }

    /// `body`, which is live, ready to be merged with the rendering of `file`.
    pub fn body_as_rendered(&self, file: &Rendered, body: &str) -> String {
        self.with_images_of(file, &Content { body: body.into(), ..Content::default() }).body.to_string()
    }

    /// Live `fields` as `file` would hold them.
    pub fn fields_in_file_terms(&self, file: &Rendered, fields: Fields) -> Fields {
        let mut fields = self.with_images_of(file, &Content { fields, ..Content::default() }).fields;
        for (&key, value) in &mut fields {
            // A time that has passed is a fact about the post, no longer a wish.
            let is_past =
                key == Key::PublishedAt && value.as_time().is_some_and(|time| time <= self.session.now());
            let cover =
                value.as_text().filter(|cover| key == Key::CoverImage && !file.text().contains(cover));
            if value.is_unset() || is_past {
                *value = Value::Empty;
            } else if let Some(typed) = cover.and_then(|cover| file.spellings.get(cover)) {
                *value = Value::text(typed);
            }
        }
        fields
    }
}
