//! The workflows that `byline init --github` writes.

use std::{fmt, str::FromStr};

use serde_json::Value;

use crate::{
    Error, Result,
    setup::Initialized,
    source::{Project, Workspace},
};

const TEMPLATES: [(&str, &str); 3] = [
    ("byline-plan.yml", include_str!("workflows/plan.yml")),
    ("byline-apply.yml", include_str!("workflows/apply.yml")),
    ("byline-pull.yml", include_str!("workflows/pull.yml")),
];

/// Where the Action lives: `OWNER/REPO@REF`.
#[derive(Clone, Debug)]
pub(crate) struct ActionRef(String);

impl ActionRef {
    /// No account can have this name, so a workflow that still holds it runs nobody's code.
    const PLACEHOLDER_OWNER: &str = "__REPLACE_WITH_OWNER__";
}

/// This version, in the repository that the package names.
impl Default for ActionRef {
    fn default() -> Self {
        let known = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/");
        let repository = known.map_or_else(
            || format!("{}/byline", Self::PLACEHOLDER_OWNER),
            |name| name.trim_end_matches('/').trim_end_matches(".git").to_owned(),
        );
        Self(format!("{repository}@v{}", env!("CARGO_PKG_VERSION")))
    }
}

impl FromStr for ActionRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
        };
        let parts = text.split_once('@').and_then(|(name, rev)| Some((name.split_once('/')?, rev)));
        match parts {
            Some(((owner, name), rev)) if [owner, name, rev].into_iter().all(is_name) => {
                Ok(Self(text.into()))
            }
            _ => Err(Error::new("expected OWNER/REPO@REF")),
        }
    }
}

impl fmt::Display for ActionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Publishes from the branch that is checked out. A workflow that exists is never replaced.
pub(crate) fn write_workflows(
    Workspace { repo, project }: &Workspace,
    action: &ActionRef,
    report: &mut Initialized,
) -> Result<()> {
    let branch = repo.branch().ok_or_else(|| {
        Error::new("no branch is checked out").hint("Switch to the branch that you publish from.")
    })?;
    let directory = quoted(project.prefix.strip_suffix('/').unwrap_or("."))?;
    // These two may stand in a branch's name, and mean something in GitHub's filter.
    let filter = quoted(&branch.replace('+', "\\+").replace('!', "\\!"))?;
    let root = Project::open(repo.work_dir(), repo.work_dir())?;
    let created_before = report.created.len();
    for (name, template) in TEMPLATES {
        let path = format!(".github/workflows/{name}");
        if root.exists(&path) {
            report.notes.push(format!("{path} exists, and was left as it is"));
            continue;
        }
        let text = template
            .replace("$ACTION", &action.0)
            .replace("$BRANCH", &filter)
            .replace("$DIRECTORY", &directory);
        root.create(&path, text.as_bytes())?;
        report.created.push(path);
    }
    if report.created.len() > created_before {
        report.notes.extend(action.0.starts_with(ActionRef::PLACEHOLDER_OWNER).then(|| {
            format!("the workflows cannot run until you replace the placeholder {action} with the Action's location; --action sets it")
        }));
        report.notes.extend([
            format!(
                "add the repository secret DEVTO_API_KEY; from then on, every push to {branch} is applied"
            ),
            "under Settings, Actions, General, allow GitHub Actions to create pull requests".to_owned(),
            format!(
                "the {} branch will hold your drafts; in a public repository, they are public",
                project.config.ledger.branch
            ),
        ]);
    }
    Ok(())
}

/// As a YAML string. A workflow has no way to quote the `$` that starts an expression.
fn quoted(text: &str) -> Result<String> {
    if text.contains('$') {
        return Err(
            Error::new(format!("`{text}` cannot stand in a workflow")).hint("Use a name without `$`.")
        );
    }
    Ok(Value::from(text).to_string())
}
