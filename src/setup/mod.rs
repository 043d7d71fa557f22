//! Bringing a repository and an account under management.

mod adopt;
mod detect;
mod import;
mod init;

pub use self::{
    adopt::{Adoption, LeftOut},
    detect::SiteProposal,
    import::{ImportOptions, Imported, import},
    init::{Initialized, init, record_bases},
};
