//! Which tool has managed a repository, and where it keeps its articles.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::Value;

use super::{NODE_MODULES, Tool, candidate::Candidate};
use crate::{
    Result,
    source::{Ids, Project},
};

pub(crate) const DEFAULT_FOLDER: &str = "articles";
const DEVPUB_MARKER: &str = ".devpub";
const DEVPUB_FOLDERS: [&str; 4] = [DEFAULT_FOLDER, "posts", "content", "drafts"];
const USUAL_FOLDERS: [&str; 5] = [DEFAULT_FOLDER, "posts", "blog-posts", "blog", "drafts"];
/// With more folders than this, each is an article's own, and the next article will be in another.
const MOST_FOLDERS: usize = 3;

#[derive(Default)]
pub(crate) struct Layout {
    pub tool: Option<Tool>,
    pub patterns: Vec<String>,
    pub excluded: Vec<String>,
    /// The config's `ids`, and what it holds.
    pub ids_file: Option<String>,
    pub ids: Ids,
    /// The patterns were inferred from where files with DEV's keys lie.
    pub is_from_keys: bool,
}

/// Whether another tool has `folder` as its root.
pub(crate) fn is_marked(folder: &Path) -> bool {
    folder.join(Ids::LIST).is_file() || folder.join(DEVPUB_MARKER).is_dir()
}

impl Layout {
    /// Also gives `files` the ids that the tool keeps elsewhere.
    pub(crate) fn recognise(project: &Project, files: &mut [Candidate]) -> Result<Self> {
        let mut layout = Self::default();
        layout.find_ids(project)?;
        for file in files.iter_mut().filter(|file| file.id.is_none()) {
            file.id = layout.ids.of(project, &file.path).unwrap_or_default();
        }
        let action = action_patterns(project).filter(|_| layout.tool.is_none());
        layout.tool =
            layout.tool.or(action.as_ref().map(|_| Tool::DevtoCli)).or_else(|| tool_of(project, files));
        for pattern in action.into_iter().flatten() {
            match pattern.strip_prefix('!') {
                Some(pattern) => layout.excluded.push(pattern.to_owned()),
                None => layout.patterns.push(pattern),
            }
        }
        if layout.patterns.is_empty() {
            layout.infer_patterns(project, files);
        }
        if layout.patterns.iter().any(|pattern| pattern.starts_with("**")) {
            layout.excluded.push(NODE_MODULES.to_owned());
        }
        Ok(layout)
    }

    fn find_ids(&mut self, project: &Project) -> Result<()> {
        let find = |name| project.find(&[format!("**/{name}")], &[NODE_MODULES.to_owned()]);
        // A workflow can have the same name as a sidecar, but those are in a hidden folder.
        let is_sidecar = |path: &String| project.read(path).is_ok_and(|text| text.contains("article_id"));
        let (tool, name) = match find(Ids::LIST)?.into_iter().min_by_key(String::len) {
            Some(list) => (Tool::DevToGit, list),
            None if find(Ids::SIDECAR)?.iter().any(is_sidecar) => (Tool::Devto, Ids::SIDECAR.to_owned()),
            None => return Ok(()),
        };
        (self.tool, self.ids, self.ids_file) = (Some(tool), Ids::read(project, &name)?, Some(name));
        Ok(())
    }

    fn infer_patterns(&mut self, project: &Project, files: &[Candidate]) {
        let select = |wanted: &dyn Fn(&Candidate) -> bool| -> Vec<&str> {
            let usable = files.iter().filter(|file| file.skipped.is_none() && !file.is_template(false));
            usable.filter(|file| wanted(file)).map(|file| file.path.as_str()).collect()
        };
        let is_titled_in = |file: &Candidate, folders: &[&str]| {
            file.title().is_some() && folders.iter().any(|folder| Path::new(&file.path).starts_with(folder))
        };
        let home: &[&str] = match self.tool {
            Some(Tool::DevtoCli) => &["posts"],
            Some(Tool::Devpub) => &DEVPUB_FOLDERS,
            Some(Tool::DevToGit | Tool::Devto) => &[],
            None => &[DEFAULT_FOLDER],
        };
        let mut paths = select(&|file| is_titled_in(file, home));
        if let Ids::Listed(listed) = &self.ids {
            paths.extend(listed.keys().map(String::as_str).filter(|path| project.root.join(path).is_file()));
        }
        if paths.is_empty() {
            paths = select(&Candidate::is_for_dev);
            self.is_from_keys = !paths.is_empty();
        }
        if paths.is_empty() {
            paths = select(&|file| is_titled_in(file, &USUAL_FOLDERS));
        }
        paths.extend(select(&|file| file.id.is_some() && (self.tool.is_some() || file.has_dev_keys())));
        self.patterns = covering(&paths);
    }
}

fn tool_of(project: &Project, files: &[Candidate]) -> Option<Tool> {
    let has_posts = files.iter().any(|file| file.id.is_some() && file.path.starts_with("posts/"));
    if project.exists(DEVPUB_MARKER) || files.iter().any(|file| file.has("devto_id") && file.has("devto_url"))
    {
        Some(Tool::Devpub)
    } else {
        let is_installed =
            project.read("package.json").is_ok_and(|text| text.contains("@sinedied/devto-cli"));
        (is_installed || (has_posts && !files.iter().any(|file| file.has("devto_id"))))
            .then_some(Tool::DevtoCli)
    }
}

/// The `files` of every workflow step that uses devto-cli's Action. `None` without such a step.
fn action_patterns(project: &Project) -> Option<Vec<String>> {
    let entries = fs::read_dir(project.work_dir.join(".github/workflows")).ok()?;
    let up = "../".repeat(project.prefix.matches('/').count());
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let workflows: Vec<Value> = BTreeSet::from_iter(names)
        .iter()
        .filter_map(|name| {
            serde_saphyr::from_str(&project.read(&format!("{up}.github/workflows/{name}")).ok()?).ok()
        })
        .collect();
    let jobs =
        workflows.iter().filter_map(|workflow| workflow["jobs"].as_object()).flat_map(|jobs| jobs.values());
    let steps: Vec<_> = (jobs.filter_map(|job| job["steps"].as_array()).flatten())
        .filter(|step| step["uses"].as_str().is_some_and(|action| action.contains("/publish-devto@")))
        .collect();
    let inputs = steps.iter().map(|step| step["with"]["files"].as_str().unwrap_or("posts/**/*.md"));
    let mut patterns =
        Vec::from_iter(inputs.flat_map(str::lines).filter_map(|line| in_project(project, line.trim())));
    patterns.dedup();
    (!steps.is_empty()).then_some(patterns)
}

/// A line of the Action's `files`, which starts at the repository's root, as a pattern of the project. It keeps its `!`.
fn in_project(project: &Project, line: &str) -> Option<String> {
    let (sign, line) = line.strip_prefix('!').map_or(("", line), |rest| ("!", rest));
    let line = line.trim_start_matches("./");
    let excludes_anywhere = !sign.is_empty() && line.starts_with("**/");
    let line = if excludes_anywhere { line } else { line.strip_prefix(&project.prefix)? };
    // Expressions and extended patterns mean nothing here, so the files themselves must tell.
    if line.is_empty() || line.contains(['$', '(']) || globset::Glob::new(line).is_err() {
        return None;
    }
    let is_folder = sign.is_empty() && project.root.join(line).is_dir();
    Some(if is_folder { pattern(line.trim_end_matches('/'), "md") } else { format!("{sign}{line}") })
}

/// Few patterns that cover `paths`, and the files that are likely to join them. The fullest folder is first.
fn covering(paths: &[&str]) -> Vec<String> {
    let mut found: Vec<(&str, &str)> =
        paths.iter().map(|path| (folder_of(path), extension_of(path))).collect();
    let folders: BTreeSet<&str> = found.iter().map(|(folder, _)| *folder).collect();
    let is_scattered = folders.iter().filter(|folder| !USUAL_FOLDERS.contains(folder)).count() > MOST_FOLDERS;
    if found.is_empty() {
        found.push((DEFAULT_FOLDER, "md"));
    }
    let all: Vec<String> = (found.iter())
        .map(
            |(folder, extension)| {
                if is_scattered { format!("**/*.{extension}") } else { pattern(folder, extension) }
            },
        )
        .collect();
    let mut patterns = Vec::from_iter(BTreeSet::from_iter(all.clone()));
    patterns.sort_by_cached_key(|pattern| {
        std::cmp::Reverse(all.iter().filter(|other| *other == pattern).count())
    });
    patterns
}

fn pattern(folder: &str, extension: &str) -> String {
    if folder.is_empty() {
        format!("*.{extension}")
    } else {
        format!("{}/**/*.{extension}", globset::escape(folder))
    }
}

/// Down to the first folder with a usual name, or else the outermost.
fn folder_of(path: &str) -> &str {
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
    let is_usual =
        |folder: &&str| folder.rsplit('/').next().is_some_and(|name| USUAL_FOLDERS.contains(&name));
    folders.clone().find(is_usual).or_else(|| folders.next()).unwrap_or_default()
}

fn extension_of(path: &str) -> &str {
    Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or("md")
}
