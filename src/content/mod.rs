//! An article by meaning, whichever side it comes from: its fields, its body, and changes to them.

mod account;
mod field;
mod html;
mod live;
pub(crate) mod markdown;
mod parts;
mod payload;
pub(crate) mod references;
mod stamp;
mod time;
pub(crate) mod toml;
mod tree;
pub(crate) mod yaml;

pub use self::{
    account::{Account, Host},
    field::{Fields, Key, Misread, Value, read_username},
    html::HtmlTag,
    live::{ArticleId, Live, Metadata},
    markdown::mentions,
    parts::{Content, Part, Patch, body_lines, body_meaning, merge_bodies, skip_blank_lines},
    payload::Payload,
    references::{Reference, is_local, references, split_path},
    stamp::Stamp,
    time::parse_time,
    tree::{DEEPEST, Element, Form, Tree},
    yaml::{Entry, Node, compose},
};
