//! The content model: what a file says, what the server holds, and what is sent between them.

mod addresses;
pub mod conflict;
mod content;
mod digest;
mod document;
pub mod fences;
mod field;
mod file;
mod lenient;
mod live;
pub mod markdown;
pub mod normalize;
mod page;
mod payload;
mod reader;
pub mod references;
mod shared;
pub mod stored;
mod text;
mod token;
mod toml;
mod yaml;

pub use addresses::{Addresses, Image};
pub use content::{Content, Edit, Part, body_lines, body_meaning, merge_bodies};
pub use digest::Digest;
pub use document::Document;
pub use field::{Fields, Key, Misread, Value};
pub use file::{ArticleFile, Stamp};
pub use live::{ArticleId, Live, Metadata};
pub use page::SiteKeys;
pub use payload::Payload;
pub use shared::SharedText;
pub use text::{decode, to_lf};
pub use token::Token;
pub use yaml::{Entry, Node};
