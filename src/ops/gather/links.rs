//! Relative links between articles, into the addresses that those articles have or will have.

use std::collections::{BTreeMap, HashSet};

use super::{State, resolve::Resolution, team::Foreign};
use crate::{
    Problem,
    content::{Key, Live, Value, split_path},
    plan::{Change, Plan},
    source::ArticleFile,
    text::Digest,
};

/// What a link to a folder may mean.
const FOLDER_FILES: [&str; 5] = ["", "/index.md", "/readme.md", "/README.md", "/index.mdx"];

impl State<'_> {
    /// A link to anything but an article is left as it is.
    pub fn resolve_link(
        &self,
        file: &ArticleFile,
        live: Option<&Live>,
        typed: &str,
        pending: &mut BTreeMap<String, String>,
    ) -> Resolution {
        let project = &self.session.workspace.project;
        let path = project
            .target_of(&file.path, typed)
            .and_then(|path| Some(path.strip_prefix(&project.prefix)?.to_owned()));
        let Some(path) = path else { return (None, None) };
        let refuse = |cause: &str, hint: &str| {
            (None, Some(Problem::error("link", format!("the link `{typed}` {cause}"), hint)))
        };
        let anchor = split_path(typed).1;
        let anchor = &anchor[anchor.find('#').unwrap_or(anchor.len())..];
        if let Some(Foreign { author, base, .. }) = meanings(&path).find_map(|path| self.foreign_at(&path)) {
            let recorded = base.as_ref().map(|base| &base.agreement.live.article);
            return match recorded.filter(|to| !to.has_secret_address() || !will_be_published(file, live)) {
                Some(target) => (Some(target.url.clone() + anchor), None),
                None => refuse(
                    &format!("leads to an article by {author}, and the ledger has no public address for it"),
                    "Wait until they have published it with byline, or paste its address.",
                ),
            };
        }
        let Some(target) = meanings(&path).find_map(|path| self.tracked_at(&path)) else {
            return match self.unreadable().iter().any(|problem| problem.path == path) {
                true => refuse("leads to an article that has an error", "Correct that article first."),
                false => (None, None),
            };
        };
        let is_public = will_be_published(target.file, target.live);
        if target.identity.problem().is_some() {
            return refuse("leads to an article that has an error", "Correct that article first.");
        }
        let address = match target.live {
            Some(live) if !will_move(target.file, live) && !live.meta.has_secret_address() => {
                live.meta.url.clone()
            }
            // Whoever has a draft's address can read the draft.
            _ if !is_public && will_be_published(file, live) => {
                return refuse(
                    "leads from a published article to a draft",
                    "Publish both together, or remove the link for now.",
                );
            }
            Some(live) if !will_move(target.file, live) && !is_public => live.meta.url.clone(),
            _ => {
                let stand_in = self.stand_in(&target.file.path);
                pending.insert(stand_in.clone(), target.file.path.clone());
                stand_in
            }
        };
        (Some(address + anchor), None)
    }

    /// The author's page, so that readers meet nothing broken in the seconds until the address is known.
    fn stand_in(&self, path: &str) -> String {
        let (host, account) = (self.session.reader.host(), self.listing().account());
        format!("{host}/{}?soon={}", account.username, Digest::of(path).prefix(8))
    }
}

/// The files that a link to `path` may mean, likeliest first.
fn meanings(path: &str) -> impl Iterator<Item = String> {
    FOLDER_FILES.iter().map(move |name| format!("{path}{name}"))
}

fn will_be_published(file: &ArticleFile, live: Option<&Live>) -> bool {
    match file.content.get(Key::Published) {
        Some(Value::Flag(published)) => *published,
        _ => live.is_some_and(|live| live.meta.published),
    }
}

fn will_move(file: &ArticleFile, live: &Live) -> bool {
    let is_there = |name: &str| {
        live.meta.organization.as_ref().is_some_and(|current| current.eq_ignore_ascii_case(name))
    };
    file.content.text(Key::Organization).is_some_and(|name| !is_there(name))
}

/// Takes out the writes that wait for the address of an article that the plan does not write.
pub fn drop_unfulfilled(plan: &mut Plan) {
    loop {
        let written: HashSet<String> = plan.writes().map(|write| write.file.path.clone()).collect();
        let awaited = |change: &Change| {
            change.write()?.links.as_ref()?.pending.values().find(|path| !written.contains(*path)).cloned()
        };
        let problems: Vec<_> = plan
            .changes
            .iter()
            .filter_map(|change| {
                let message = format!(
                    "it links to {}, whose address is not known until that is applied",
                    awaited(change)?
                );
                Some(Problem::error("link", message, "Apply the two together.").in_file(&change.path))
            })
            .collect();
        if problems.is_empty() {
            return;
        }
        plan.changes.retain(|change| awaited(change).is_none());
        plan.problems.extend(problems);
    }
}
