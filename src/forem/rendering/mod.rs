//! How Forem reads markdown. It wraps code in Liquid's `raw` tags, and parses with Redcarpet, which is not CommonMark.

mod agreement;
mod anchor;
mod blocks;
mod definitions;
mod html_blocks;
mod lines;
mod liquid_tags;
mod page;
mod shields;

pub(crate) use self::{
    agreement::{Readings, is_plain_block},
    anchor::anchor_on_dev,
    liquid_tags::TagKind,
    page::{LINE, PageBody, escaped, link_on_dev, minutes_to_read},
    shields::shields,
};
