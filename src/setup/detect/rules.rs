//! Counting a site's own shortcodes, includes and components, and proposing rules for the plain ones.

use std::{cmp::Reverse, collections::BTreeMap};

use schemars::JsonSchema;
use serde::Serialize;

use crate::source::{BaseUrl, Call, Document, Page, Project, Site, suggest};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Usage {
    pub name: String,
    pub count: usize,
    /// A line for `[site.convert]`.
    pub rule: String,
    /// Whether that line is in the config. Otherwise it is only an example.
    pub is_proposed: bool,
}

/// The most used first.
pub(super) fn usages(project: &Project, site: &Site, paths: &[String]) -> Vec<Usage> {
    let pages = Vec::from_iter(
        paths.iter().filter_map(|path| Some((path, Document::parse(&project.read(path).ok()?).ok()??))),
    );
    // Finding calls makes no address.
    let Ok(base) = &"https://example.com".parse::<BaseUrl>() else { return Vec::new() };
    let calls = pages.iter().flat_map(|(path, document)| {
        Page { site, project, base, path, address: None, media: None }.unknown_calls(document.body())
    });
    let (calls, mut by_name) = (Vec::from_iter(calls), BTreeMap::<&str, Vec<&Call>>::new());
    calls.iter().for_each(|call| by_name.entry(call.name).or_default().push(call));
    let mut usages = Vec::from_iter(by_name.into_iter().map(|(name, calls)| {
        let suggestion = suggest(&calls);
        Usage {
            name: name.to_owned(),
            count: calls.len(),
            rule: suggestion.line(name),
            is_proposed: suggestion.is_plain,
        }
    }));
    usages.sort_by_key(|usage| Reverse(usage.count));
    usages
}

pub(super) fn convert_table(usages: &[Usage]) -> String {
    let lines = usages.iter().filter(|usage| usage.is_proposed).map(|usage| format!("{}\n", usage.rule));
    let heading = "\n# What is sent for the site's own shortcodes and components: \"drop\", \"unwrap\" or a template.\n[site.convert]\n";
    if usages.is_empty() { String::new() } else { heading.to_owned() + &String::from_iter(lines) }
}
