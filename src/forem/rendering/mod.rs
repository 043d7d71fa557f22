//! How Forem reads markdown. It wraps code in Liquid's `raw` tags, and parses with Redcarpet, which is not CommonMark.

mod agreement;
mod anchor;
mod blocks;
mod shields;

pub(crate) use self::{
    agreement::{Readings, is_plain_block},
    anchor::anchor_on_dev,
    shields::shields,
};
