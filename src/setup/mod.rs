//! Bringing a repository and an account under management.

mod adopt;
mod config;
mod detect;
mod import;
mod init;

pub use self::import::Imported;
pub(crate) use self::{
    adopt::{Adoption, LeftOut},
    detect::SiteProposal,
    import::{ImportOptions, import},
    init::{Initialized, init, record_bases},
};
