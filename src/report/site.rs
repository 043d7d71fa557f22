//! What `init` found out about a site, in the terminal.

use super::{
    terminal::{PLAIN, Terminal},
    words::count,
};
use crate::setup::SiteProposal;

const MOST_LISTED: usize = 10;

impl Terminal {
    pub(crate) fn site(self, site: &SiteProposal) -> String {
        let SiteProposal { generator, pages, cross_posted, example, calls, doubts, .. } = site;
        let found = format!("Found {} of {generator}; {cross_posted} will go to DEV.", count(*pages, "page"));
        let example = example.iter().map(|(path, address)| {
            self.paint(PLAIN, format!("Check that your site serves {path} at {address}")) + "\n"
        });
        let opting_in = "To cross-post a page, add `devto: true` to its front matter.\n".to_owned();
        let doubts = doubts.iter().map(|doubt| self.note(doubt));
        let heading = "The site's own shortcodes and components each need a rule under [site.convert] in byline.toml:\n";
        let usages = calls.iter().take(MOST_LISTED).map(|usage| {
            let state = if usage.is_proposed {
                "has one".to_owned()
            } else {
                format!("has none; for example, {}", usage.rule)
            };
            self.paint(PLAIN, format!("{:>6} × {} {state}", usage.count, usage.name)) + "\n"
        });
        let rest = calls
            .len()
            .checked_sub(MOST_LISTED)
            .filter(|&rest| rest > 0)
            .map(|rest| format!("       and {rest} more\n"));
        let calls = calls.first().map(|_| heading.to_owned()).into_iter().chain(usages).chain(rest);
        [self.heading(&found), opting_in].into_iter().chain(example).chain(calls).chain(doubts).collect()
    }
}
