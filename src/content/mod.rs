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

pub(crate) use self::time::{
    DATE_KEYS, day_of, local_time, parse_date, parse_date_in, parse_local_time, parse_site_time,
};
pub use self::{
    account::Host,
    field::{Fields, Key, Value},
    live::ArticleId,
    markdown::mentions,
    parts::{Content, body_meaning},
    payload::Payload,
    references::{references, split_path},
    time::parse_time,
    yaml::compose,
};
pub(crate) use self::{
    account::{Account, is_loopback},
    field::{Misread, read_username},
    html::HtmlTag,
    live::TEMPORARY_SLUG,
    live::{Live, Metadata},
    parts::{Part, Patch, body_lines, merge_bodies, skip_blank_lines},
    references::comments,
    references::{Reference, is_local},
    stamp::Stamp,
    tree::{DEEPEST, Element, Form, Tree},
    yaml::{Entry, Node},
};
