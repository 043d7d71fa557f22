//! What a file's local images and links to other articles have become.

use std::collections::BTreeMap;

use crate::{
    content::{Content, Key, Reference, Value, readdressed, references},
    ledger::Image,
};

#[derive(Clone, Debug, Default)]
pub struct Addresses {
    /// By path from the repository's root.
    pub images: BTreeMap<String, Image>,
    /// How the file spells each public address.
    pub typed: BTreeMap<String, String>,
    /// Stand-in addresses for articles that get theirs during the apply, with those articles' paths.
    pub pending: BTreeMap<String, String>,
}

impl Content {
    /// The cover, which has no span, then the `wanted` references of the body.
    pub fn references(&self, wanted: impl Fn(&Reference) -> bool) -> Vec<Reference<'_>> {
        let cover =
            self.text(Key::CoverImage).map(|address| Reference { is_image: true, address, span: 0..0 });
        cover.filter(&wanted).into_iter().chain(references(&self.body, wanted)).collect()
    }

    /// A copy in which each of `found` that `readdress` answers for has its new address.
    pub fn readdressed(
        &self,
        found: Vec<Reference>,
        mut readdress: impl FnMut(&Reference) -> Option<String>,
    ) -> Self {
        let (mut fields, mut in_body) = (self.fields.clone(), Vec::new());
        for reference in found {
            match readdress(&reference) {
                Some(address) if reference.is_cover() => {
                    _ = fields.insert(Key::CoverImage, Value::Text(address))
                }
                Some(address) => in_body.push((reference, address)),
                None => {}
            }
        }
        Self { fields, body: readdressed(&self.body, in_body).into() }
    }
}

impl Reference<'_> {
    pub fn is_cover(&self) -> bool {
        self.span.is_empty()
    }
}
