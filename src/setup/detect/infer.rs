//! Correcting a guessed template by the addresses at which the site's pages are known to be served.

use std::collections::{BTreeSet, HashSet};

use super::{SiteProposal, example, propose, sample};
use crate::{
    Result,
    content::{is_local, references},
    setup::config::with_site_value,
    source::{BaseUrl, Config, Document, Generator, Project, Site, below},
};

const MIDDLES: [&str; 8] = [
    "",
    "/:folders",
    "/:section",
    "/:year",
    "/:year/:month",
    "/:year/:month/:day",
    "/:categories",
    "/:categories/:year/:month/:day",
];
const ENDINGS: [&str; 3] = ["/", "", ".html"];
const MOST_PREFIXES: usize = 20;

/// A template that the generator's own files did not give.
#[derive(Clone, Debug)]
pub(crate) struct Guess {
    /// Its key in `[site.folders]`; `None` for `canonical`.
    pub folder: Option<String>,
    pub doubt: String,
}

type Pages = [(String, Document)];

impl Guess {
    /// Those that the project's config still holds. A template that the user has changed is no guess.
    pub(crate) fn remaining(project: &Project) -> Result<Vec<Self>> {
        let Some(site) = project.config.site.as_ref().filter(|site| site.url.is_some()) else {
            return Ok(Vec::new());
        };
        let Some(SiteProposal { config, mut guesses, .. }) = propose(project, site.url.as_ref())? else {
            return Ok(Vec::new());
        };
        let proposed = Config::parse(&config)?.site;
        guesses
            .retain(|guess| proposed.as_ref().and_then(|site| guess.template(site)) == guess.template(site));
        Ok(guesses)
    }

    /// Puts a better template into the config, if the `live` canonical URLs or else the pages' links to each
    /// other show one. Returns what to tell the user.
    pub(crate) fn correct(&self, project: &Project, live: &[String]) -> Result<Option<String>> {
        let Some((site, base)) =
            project.config.site.as_ref().and_then(|site| Some((site, site.url.as_ref()?)))
        else {
            return Ok(None);
        };
        let mut paths = project.find(&project.config.articles, &[])?;
        paths.retain(|path| self.folder.as_ref().is_none_or(|folder| below(folder, path).is_some()));
        let pages = sample(project, &paths);
        // One link could lead to a tag that has a page's name.
        let sources = [
            ("the canonical URLs on DEV", live, 1),
            ("the pages' links to each other", &links(base, &pages), 2),
        ];
        let found = sources.into_iter().find_map(|(source, known, enough)| {
            let (template, matches) = self.best_template(project, site, base, &pages, known)?;
            (matches >= enough).then_some((source, template))
        });
        let Some((source, template)) = found.filter(|(_, template)| Some(template) != self.template(site))
        else {
            return Ok(None);
        };
        self.save(project, &template)?;
        Ok(Some(format!(
            "Going by {source}, pages are served at \"{template}\". {} now says so.",
            Config::FILE
        )))
    }

    /// The template that gives the most pages a `known` address, and how many. A tie keeps the present one.
    fn best_template(
        &self,
        project: &Project,
        site: &Site,
        base: &BaseUrl,
        pages: &Pages,
        known: &[String],
    ) -> Option<(String, usize)> {
        let base = base.to_string();
        let folders = known
            .iter()
            .filter_map(|address| address.strip_prefix(&base)?.trim_end_matches('/').rsplit_once('/'));
        let firsts: BTreeSet<_> = folders.filter_map(|(folders, _)| folders.split('/').next()).collect();
        let prefixes =
            firsts.into_iter().filter(|name| name.starts_with(char::is_alphabetic)).take(MOST_PREFIXES);
        // The generator's own habit comes first, and wins a tie.
        let names: &[&str] = match site.generator {
            Generator::Hugo => &[":slugorfilename", ":slug", ":title"],
            Generator::Jekyll => &[":title", ":slug"],
            _ => &[":slug", ":filename"],
        };
        let mut templates = vec![self.template(site)?.clone()];
        for prefix in [String::new()].into_iter().chain(prefixes.map(|name| format!("/{name}"))) {
            for (middle, name) in
                MIDDLES.iter().flat_map(|middle| names.iter().map(move |name| (middle, name)))
            {
                templates.extend(ENDINGS.map(|ending| format!("{prefix}{middle}/{name}{ending}")));
            }
        }
        let exact: HashSet<_> = known.iter().map(String::as_str).collect();
        let loose: HashSet<_> = known.iter().map(|address| address.trim_end_matches('/')).collect();
        let scored = templates.into_iter().map(|template| {
            let site = self.tried(site, &template);
            let addresses =
                pages.iter().filter_map(|(path, page)| site.address(project, path, Some(page)).ok());
            let mut matches: Vec<_> =
                addresses.filter(|address| loose.contains(address.as_str().trim_end_matches('/'))).collect();
            matches.sort();
            matches.dedup();
            let exactly = matches.iter().filter(|address| exact.contains(address.as_str())).count();
            (template, (matches.len(), exactly))
        });
        scored.rev().max_by_key(|(_, score)| *score).map(|(template, (matches, _))| (template, matches))
    }

    fn template<'s>(&self, site: &'s Site) -> Option<&'s String> {
        self.folder.as_ref().map_or(site.canonical.as_ref(), |folder| site.folders.get(folder))
    }

    fn tried(&self, site: &Site, template: &str) -> Site {
        let mut site = site.clone();
        match &self.folder {
            Some(folder) => _ = site.folders.insert(folder.clone(), template.to_owned()),
            None => site.canonical = Some(template.to_owned()),
        }
        site
    }

    fn save(&self, project: &Project, template: &str) -> Result<()> {
        let old = project.read_settings(Config::FILE)?.unwrap_or_default();
        let new = match &self.folder {
            Some(folder) => with_site_value(&old, &["folders", folder], template)?,
            None => with_site_value(&old, &["canonical"], template)?,
        };
        Ok(project.rewrite(Config::FILE, &old, &new)?)
    }
}

impl SiteProposal {
    /// Catches up with a `guess` that was corrected in the config of `project`.
    pub(crate) fn corrected(&mut self, guess: &Guess, project: &Project) {
        self.doubts.retain(|doubt| *doubt != guess.doubt);
        self.example =
            self.example.take().and_then(|(path, _)| example(project, project.config.site.as_ref()?, &path));
    }
}

/// Where the pages' site-relative and absolute links lead, without anchors.
fn links(base: &BaseUrl, pages: &Pages) -> Vec<String> {
    let found = pages.iter().flat_map(|(_, page)| references(page.text(), |found| !found.is_image));
    let addresses = found.filter_map(|found| found.address.split(['#', '?']).next());
    addresses
        .map(|typed| {
            if is_local(typed) && typed.starts_with('/') {
                base.absolute(typed).into()
            } else {
                typed.to_owned()
            }
        })
        .collect()
}
