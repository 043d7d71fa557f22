//! Taking over a repository as another tool, or none, left it. This needs no key and changes no article file.

mod candidate;
mod layout;

use std::{collections::HashMap, path::Path};

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::layout::is_marked;
use self::{candidate::Candidate, layout::Layout};
use super::config::{list, quoted};
use crate::{
    Result,
    content::ArticleId,
    plan::Note,
    source::{Ids, Project},
};

const NODE_MODULES: &str = "**/node_modules";

/// What `init` found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Adoption {
    /// The tool that has managed the articles, if it is a known one.
    pub tool: Option<Tool>,
    pub patterns: Vec<String>,
    /// How many files count as articles.
    pub articles: usize,
    pub left_out: Vec<LeftOut>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tool {
    DevtoCli,
    DevToGit,
    Devpub,
    /// shihanng/devto.
    Devto,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct LeftOut {
    pub path: String,
    pub reason: Exclusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exclusion {
    NoFrontMatter,
    OptsOut,
    /// It looks like an article, and the patterns do not cover it.
    Elsewhere,
    Template,
    NoTitle,
    NoPublishedKey,
    NoDevKeys,
    NotListed,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::DevtoCli => "devto-cli",
            Self::DevToGit => "dev-to-git",
            Self::Devpub => "devpub",
            Self::Devto => "devto",
        }
    }
}

impl Exclusion {
    /// Whether it takes a line in the config to keep the file out.
    pub(crate) fn is_excluded(self) -> bool {
        !matches!(self, Self::NoFrontMatter | Self::OptsOut | Self::Elsewhere)
    }

    /// A clause about the file.
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::NoFrontMatter => "it has no front matter",
            Self::OptsOut => "its front matter opts out",
            Self::Elsewhere => "`articles` in byline.toml does not cover it",
            Self::Template => "it looks like a template",
            Self::NoTitle => "it has no title",
            Self::NoPublishedKey => "devpub skips a file without `published`",
            Self::NoDevKeys => "it has none of DEV's keys besides a title",
            Self::NotListed => "dev-to-git.json gives no id for it",
        }
    }
}

/// The text of a config for the files that `project` holds, and what went into it, if there are any.
pub(crate) fn propose(project: &Project) -> Result<(String, Option<Adoption>)> {
    let mut files = Candidate::all(project)?;
    let layout = Layout::recognise(project, &mut files)?;
    let covered = project.find(&layout.patterns, &layout.excluded)?;
    let mut uses: HashMap<ArticleId, usize> = HashMap::new();
    files.iter().filter_map(|file| file.id).for_each(|id| *uses.entry(id).or_default() += 1);

    let (mut left_out, mut notes) = (Vec::new(), missing_files(project, &layout, &covered));
    let mut articles = covered.len();
    for file in &files {
        let reason = if covered.binary_search(&file.path).is_ok() {
            let reason = why_not(file, &layout, file.id.is_some_and(|id| uses[&id] > 1));
            match reason {
                Some(_) => articles -= 1,
                None => notes.extend(file.oddities()),
            }

            reason
        } else {
            file.is_for_dev().then_some(Exclusion::Elsewhere)
        };
        left_out.extend(reason.map(|reason| LeftOut { path: file.path.clone(), reason }));
    }
    let config = config_text(&layout, &left_out);
    let is_news = articles > 0 || !left_out.is_empty() || layout.tool.is_some();
    let adoption = Adoption { tool: layout.tool, patterns: layout.patterns, articles, left_out, notes };
    Ok((config, is_news.then_some(adoption)))
}

/// Why a file that the patterns cover is no article. Whatever the old tool would not have sent stays out.
fn why_not(file: &Candidate, layout: &Layout, shares_id: bool) -> Option<Exclusion> {
    let in_default_folder = Path::new(&file.path).starts_with(layout::DEFAULT_FOLDER);
    let is_listed = matches!(&layout.ids, Ids::Listed(listed) if listed.get(&file.path).is_some_and(|ids| !ids.is_empty()));
    match layout.tool {
        _ if file.skipped.is_some() => file.skipped,
        _ if file.is_template(shares_id) => Some(Exclusion::Template),
        _ if file.id.is_some() || is_listed => None,
        Some(Tool::DevToGit) => Some(Exclusion::NotListed),
        // The plan says what is wrong with it.
        _ if file.document.is_none() => None,
        _ if file.title().is_none() => Some(Exclusion::NoTitle),
        Some(Tool::Devpub) if !file.has("published") => Some(Exclusion::NoPublishedKey),
        None if layout.is_from_keys && !in_default_folder && !file.has_dev_keys() => {
            Some(Exclusion::NoDevKeys)
        }
        _ => None,
    }
}

fn missing_files(project: &Project, layout: &Layout, covered: &[String]) -> Vec<Note> {
    let Ids::Listed(listed) = &layout.ids else { return Vec::new() };
    let note = |path: &String| match project.exists(path) {
        true => Note::new(path, "It is listed, but left out: it is hidden, or git ignores it."),
        false => Note::new(path, "It is listed, but there is no such file. Its article is left alone."),
    };
    listed.keys().filter(|path| covered.binary_search(path).is_err()).map(note).collect()
}

fn config_text(layout: &Layout, left_out: &[LeftOut]) -> String {
    let files = left_out.iter().filter(|file| file.reason.is_excluded());
    let excluded: String =
        (layout.excluded.iter().map(|pattern| format!("\n    {},", quoted(pattern))))
            .chain(files.map(|file| {
                format!("\n    {}, # {}", quoted(&globset::escape(&file.path)), file.reason.cause())
            }))
            .collect();
    let excluded = if excluded.is_empty() { excluded } else { excluded + "\n" };
    let ids = layout.ids_file.as_deref().map(|name| {
        format!(
            "\n# Where the ids of the older articles are. A new file needs no entry.\nids = {}\n",
            quoted(name)
        )
    });
    format!(
        "# Which files are articles, relative to this folder.\narticles = {}\n\n\
         # Templates and notes that match those patterns. Remove a line to let byline manage the file.\n\
         exclude = [{excluded}]\n{}",
        list(&layout.patterns),
        ids.unwrap_or_default()
    )
}
