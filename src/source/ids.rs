//! Article ids that another tool keeps outside the front matter.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::{config::Config, paths::without_dots, project::Project};
use crate::{Error, Problem, Result, content::ArticleId};

/// What the config's `ids` names.
#[derive(Clone, Debug, Default)]
pub enum Ids {
    #[default]
    InFrontMatter,
    /// By path. A path can be listed twice, or with a stand-in for its id.
    Listed(BTreeMap<String, BTreeSet<ArticleId>>),
    Sidecars,
}

#[derive(Deserialize)]
struct ListEntry {
    #[serde(default)]
    id: Value,
    #[serde(rename = "relativePathToArticle")]
    path: String,
}

#[derive(Deserialize)]
struct Sidecar {
    #[serde(default)]
    article_id: Value,
}

impl Ids {
    pub const LIST: &str = "dev-to-git.json";
    pub const SIDECAR: &str = "devto.yml";

    /// A list that cannot be read is an error, since its articles would otherwise pass for new ones.
    pub fn read(project: &Project, name: &str) -> Result<Self> {
        if name == Self::SIDECAR {
            return Ok(Self::Sidecars);
        }
        project.contained(name)?;
        let text = project.read_settings(name)?.ok_or_else(|| {
            Error::new(format!("`ids` in {} names {name}, which does not exist", Config::FILE))
                .hint("Restore the file. Once `byline init` has found every article, you can remove the line instead.")
        })?;
        let entries: Vec<ListEntry> = serde_json::from_str(&text).map_err(|cause| {
            Error::new(format!("cannot read {name}: {cause}"))
                .hint(r#"It must be a list like [{"id": 1, "relativePathToArticle": "./posts/a.md"}]."#)
        })?;
        let mut listed: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for ListEntry { id, path } in entries {
            let path = path.trim().replace('\\', "/");
            // Paths start where the tool was run, which may be the list's own folder.
            let beside = without_dots(&format!("{name}/../{path}")).filter(|path| project.exists(path));
            let path = beside.or_else(|| without_dots(&path)).unwrap_or(path);
            listed.entry(path).or_default().extend(as_id(&id));
        }
        Ok(Self::Listed(listed))
    }

    /// The id of the article at `path`.
    pub fn of(&self, project: &Project, path: &str) -> Result<Option<ArticleId>, Problem> {
        let problem = |message: String| {
            Problem::error("identity", message, "Correct that, or add the right `id` to the front matter.")
                .in_file(path)
        };
        match self {
            Self::InFrontMatter => Ok(None),
            Self::Listed(listed) => match Vec::from_iter(listed.get(path).into_iter().flatten())[..] {
                [] => Ok(None),
                [id] => Ok(Some(*id)),
                [first, second, ..] => Err(problem(format!(
                    "the list of ids has this file as article {first} and as article {second}"
                ))),
            },
            Self::Sidecars => {
                let sidecar = without_dots(&format!("{path}/../{}", Self::SIDECAR)).unwrap_or_default();
                if !project.exists(&sidecar) {
                    return Ok(None);
                }
                let found: Option<Sidecar> = serde_saphyr::from_str(&project.read(&sidecar)?)
                    .map_err(|_| problem(format!("{sidecar} is not YAML with an `article_id`")))?;
                Ok(found.and_then(|sidecar| as_id(&sidecar.article_id)))
            }
        }
    }
}

/// Zero, `null` and words all mean that there is no article yet.
fn as_id(value: &Value) -> Option<ArticleId> {
    value.as_u64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|&id| id > 0).map(ArticleId)
}
