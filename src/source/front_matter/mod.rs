//! Front matter as people write it: read leniently, and edited one key at a time.

mod document;
mod lenient;
pub(crate) mod page;
mod reader;

pub use self::document::Document;
pub(crate) use self::reader::ID_KEYS;
pub(crate) use self::{
    page::{PageFields, SiteKeys},
    reader::KeyReader,
};
