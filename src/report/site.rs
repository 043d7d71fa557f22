//! What `init` found out about a site, in the terminal.

use super::{
    terminal::{PLAIN, Terminal},
    words::count,
};
use crate::setup::SiteProposal;

impl Terminal {
    pub(crate) fn site(self, site: &SiteProposal) -> String {
        let SiteProposal { generator, pages, cross_posted, example, doubts, .. } = site;
        let found = format!("Found {} of {generator}; {cross_posted} will go to DEV.", count(*pages, "page"));
        let example = example.iter().map(|(path, address)| {
            self.paint(PLAIN, format!("Check that your site serves {path} at {address}")) + "\n"
        });
        let opting_in = "To cross-post a page, add `devto: true` to its front matter.\n".to_owned();
        let doubts = doubts.iter().map(|doubt| self.note(doubt));
        [self.heading(&found), opting_in].into_iter().chain(example).chain(doubts).collect()
    }
}
