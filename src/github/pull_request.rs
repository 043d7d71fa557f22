//! Browser edits as one pull request, rebuilt on each run for as long as nobody else has worked on it.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scope, api::Api, marker};
use crate::{
    Error, Result,
    git::Oid,
    ops::Pulled,
    report::{Combined, Report},
    source::{Project, Workspace},
    text::Digest,
};

const TITLE: &str = "Bring in edits made on DEV";

#[derive(Deserialize)]
struct Proposal {
    number: u64,
    html_url: String,
    body: Option<String>,
}

/// Offers the pulled files to the branch that is checked out. Returns what became of them.
pub(crate) fn propose(
    api: &Api,
    workspace: &Workspace,
    scope: &Scope,
    combined: &Combined<Pulled>,
) -> Result<Option<String>> {
    let (Workspace { repo, project }, Combined { report: pulled, failures, .. }) = (workspace, combined);
    let (Some(remote), Some(base), Some(head)) = (repo.default_remote(), repo.branch(), repo.head()?) else {
        return Err(Error::new("a pull request needs a checked-out branch and a remote")
            .hint("Run actions/checkout first, on a `schedule` or `workflow_dispatch` event."));
    };
    let branch = branch_name(project, scope);
    let owner = api.repository.split('/').next().unwrap_or_default();
    let open: Option<Proposal> =
        api.find("pulls", &[("state", "open"), ("head", &format!("{owner}:{branch}"))], |_| true)?;
    let tip = repo.fetch_branch(&remote, &branch)?;
    let files: Vec<_> = pulled
        .files
        .iter()
        .map(|file| repo.write_file(&workspace.git_path(&file.path)))
        .collect::<Result<_, _>>()?;

    // The description names the commit that byline pushed, and what that was made of.
    let signature = |commit: Oid| format!("{}{commit} ", marker("pull", project));
    let parts =
        files.iter().flat_map(|file| [file.path.clone()].into_iter().chain(file.blob.map(String::from)));
    let contents = Digest::of_parts(parts.chain([head.to_string(), failures.len().to_string()])).to_string();
    if let Some(open @ Proposal { html_url: url, body, .. }) = &open {
        match tip.and_then(|tip| body.as_deref()?.strip_prefix(&signature(tip))) {
            None => {
                return Ok(Some(format!(
                    "left {url} alone, since someone has worked on it; merge or close it"
                )));
            }
            Some(rest) if rest.starts_with(&contents) => return Ok(Some(format!("{url} is up to date"))),
            Some(_) if files.is_empty() && pulled.problems.is_empty() && failures.is_empty() => {
                return open
                    .update(api, &json!({ "state": "closed" }))
                    .map(|url| Some(format!("closed {url}")));
            }
            Some(_) => {}
        }
    }
    if files.is_empty() {
        return Ok(None);
    }

    let commit = repo.replace_branch(&remote, &branch, tip, head, &files, TITLE)?;
    let body = format!("{}{contents} -->\n{}", signature(commit), combined.markdown());
    Ok(Some(match open {
        Some(open) => format!("updated {}", open.update(api, &json!({ "body": body }))?),
        None => {
            let title = match scope {
                Scope::Everyone => TITLE.to_owned(),
                Scope::One(account) => format!("{TITLE} by {}", account.username),
            };
            let request = json!({ "title": title, "head": branch, "base": base, "body": body });
            format!("opened {}", api.write::<Proposal>(Method::POST, "pulls", &request)?.html_url)
        }
    }))
}

impl Proposal {
    /// Returns the address.
    fn update(&self, api: &Api, changes: &Value) -> Result<String> {
        api.write(Method::PATCH, &format!("pulls/{}", self.number), changes)
            .map(|Self { html_url, .. }| html_url)
    }
}

/// One branch for each project in the repository, and each scope.
fn branch_name(project: &Project, scope: &Scope) -> String {
    let shared = match project.prefix.as_str() {
        "" => "byline-pull".to_owned(),
        prefix => format!("byline-pull-{}", Digest::of(prefix).prefix(8)),
    };
    match scope {
        Scope::Everyone => shared,
        Scope::One(account) => format!("{shared}-{}", account.username.to_lowercase()),
    }
}
