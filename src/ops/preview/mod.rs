//! What a preview shows of the articles. It needs no key and no network, and knows more with a repository.

mod targets;

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use jiff::Timestamp;
use rayon::prelude::*;

pub(crate) use self::targets::Target;
use super::{
    check::{find_project, lacks_front_matter, problems_of},
    gather::State,
    session::Session,
    status::Visibility,
};
use crate::{
    Problem, Result,
    check::Duplicates,
    content::{Content, Host, Key, Live},
    git::{Oid, Repo},
    plan::sort_parts,
    source::{Handle, Loaded, Project, Rendered, Selector, Workspace},
};

pub(crate) enum Checkout {
    Repository(Box<Session>),
    Folder(Box<Project>),
}

pub(crate) enum Articles<'c> {
    /// With their bases from the ledger.
    Recorded(Box<State<'c>>),
    Unrecorded {
        project: &'c Project,
        loaded: Loaded,
        rendered: Vec<Rendered>,
    },
}

/// An article in a list.
pub(crate) struct Entry {
    pub path: String,
    /// Empty for a file that cannot be read.
    pub title: String,
    /// What the file asks for.
    pub state: Visibility,
    /// False where the ledger knows that it is not published yet.
    pub is_out: bool,
    pub unsent: Unsent,
    /// What `check` finds.
    pub problems: Vec<Problem>,
}

/// How much of a file DEV lacks, as far as the ledger knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unsent {
    Nothing,
    Edits,
    Everything,
    Unknown,
}

pub(crate) struct Article<'a> {
    pub entry: Entry,
    pub file: &'a Rendered,
    /// What DEV would hold: the file's content, and the base's value for each field that the file leaves out.
    pub content: Content,
    pub base: Option<Content>,
    /// Every part of its series, in order.
    pub series: Vec<&'a Rendered>,
    /// By each address that stands for something in the project.
    pub targets: HashMap<String, Target>,
}

impl Checkout {
    /// `host` says whose records to read.
    pub(crate) fn open(dir: &Path, host: &Host) -> Result<Self> {
        let project = find_project(dir)?;
        match Repo::discover(dir) {
            Ok(mut repo) => {
                repo.is_offline = true;
                Ok(Self::Repository(Session::offline(Workspace::new(repo, project), host.clone()).into()))
            }
            Err(error) if error.is_not_a_repository() => Ok(Self::Folder(project.into())),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn project(&self) -> &Project {
        match self {
            Self::Repository(session) => &session.workspace.project,
            Self::Folder(project) => project,
        }
    }

    /// Differs whenever a base may have changed.
    pub(crate) fn ledger_tips(&self) -> Option<[Option<Oid>; 2]> {
        let Self::Repository(session) = self else { return None };
        session.workspace.repo.forget_refs();
        session.workspace.ledger_tips().ok()
    }

    pub(crate) fn articles(&self) -> Result<Articles<'_>> {
        Ok(match self {
            Self::Repository(session) => Articles::Recorded(State::take(session, None)?.into()),
            Self::Folder(project) => {
                let loaded = project.load()?;
                let rendered =
                    loaded.articles.par_iter().map(|source| project.render_offline(source)).collect();
                Articles::Unrecorded { project, loaded, rendered }
            }
        })
    }
}

impl Articles<'_> {
    pub(crate) fn project(&self) -> &Project {
        match self {
            Self::Recorded(state) => &state.session.workspace.project,
            Self::Unrecorded { project, .. } => project,
        }
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        match self {
            Self::Recorded(state) => &state.loaded,
            Self::Unrecorded { loaded, .. } => loaded,
        }
    }

    /// Reads the files at `paths` again, which were loaded before.
    pub(crate) fn reload(&mut self, paths: &BTreeSet<String>) -> Result<()> {
        match self {
            Self::Recorded(state) => state.reload(paths)?,
            Self::Unrecorded { project, loaded, rendered } => {
                project.reload(loaded, paths);
                rendered.retain(|file| !paths.contains(file.path()));
                let changed = loaded.articles.iter().filter(|source| paths.contains(&source.path));
                rendered.extend(changed.map(|source| project.render_offline(source)));
                rendered.sort_by(|a, b| a.path().cmp(b.path()));
            }
        }
        Ok(())
    }

    /// Every article, and every file that cannot be read, in order of path.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let checked = problems_among(self.project(), self.files(), self.files());
        let mut entries =
            Vec::from_iter(self.files().iter().zip(checked).map(|(file, found)| self.entry(file, found)));
        entries.extend(self.loaded().problems.chunk_by(|a, b| a.path == b.path).map(|problems| Entry {
            path: problems[0].path.clone(),
            title: String::new(),
            state: Visibility::Local,
            is_out: false,
            unsent: Unsent::Unknown,
            problems: problems.to_vec(),
        }));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries
    }

    /// The article at `path`, or why that is none.
    pub(crate) fn article(&self, path: &str) -> Result<Article<'_>, Vec<Problem>> {
        let file = self.file(path).ok_or_else(|| self.why_no_article(path))?;
        let problems = problems_among(self.project(), self.files(), std::slice::from_ref(file)).concat();
        let (content, base) = (self.content(file), self.base(file).map(Live::content));
        let series = content.text(Key::Series).map(|name| self.series(name, file)).unwrap_or_default();
        Ok(Article {
            entry: self.entry(file, problems),
            targets: self.targets(file),
            file,
            content,
            base,
            series,
        })
    }

    /// The first article that `selector` names, be it one that cannot be read.
    pub(crate) fn find(&self, selector: &Selector) -> Option<&str> {
        let is_named = |file: &&Rendered| {
            let handles = Handle::of_article(file.path(), self.base(file).map(|base| &base.meta));
            selector.names(handles.chain(file.source.id.map(Handle::Id)))
        };
        let unreadable = self.loaded().problems.iter().map(|problem| problem.path.as_str());
        let unreadable = unreadable.filter(|path| selector.names(Handle::of_file(path)));
        self.files().iter().filter(is_named).map(Rendered::path).chain(unreadable).next()
    }

    pub(crate) fn why_no_article(&self, path: &str) -> Vec<Problem> {
        let found =
            Vec::from_iter(self.loaded().problems.iter().filter(|problem| problem.path == path).cloned());
        if !found.is_empty() {
            return found;
        }
        let is_found = self.loaded().has(path);
        let (message, hint) = match is_found {
            true => {
                ("the file opts out of DEV, or has not opted in", "See the `devto` key of its front matter.")
            }
            false => ("no article is at this path", "`articles` in byline.toml says which files count."),
        };
        let bare =
            is_found.then(|| lacks_front_matter(self.project(), &Selector::Path(path.to_owned()))).flatten();
        vec![bare.unwrap_or_else(|| Problem::error("file", message, hint).in_file(path))]
    }

    /// In order of path, as `apply` would send them.
    fn files(&self) -> &[Rendered] {
        match self {
            Self::Recorded(state) => &state.rendered,
            Self::Unrecorded { rendered, .. } => rendered,
        }
    }

    fn file(&self, path: &str) -> Option<&Rendered> {
        self.files().binary_search_by_key(&path, Rendered::path).ok().map(|position| &self.files()[position])
    }

    fn base(&self, file: &Rendered) -> Option<&Live> {
        let Self::Recorded(state) = self else { return None };
        state.tracked_at(file.path())?.live
    }

    fn content(&self, file: &Rendered) -> Content {
        let mut content = self.base(file).map(Live::content).unwrap_or_default();
        content.fields.extend(file.content.fields.clone());
        Content { body: file.content.body.clone(), ..content }
    }

    fn entry(&self, file: &Rendered, problems: Vec<Problem>) -> Entry {
        let content = self.content(file);
        let state = match content.get(Key::PublishedAt).and_then(|time| time.as_time()) {
            _ if !content.is_published() => Visibility::Draft,
            Some(time) if time > Timestamp::now() => Visibility::Scheduled,
            _ => Visibility::Published,
        };
        let unsent = self.unsent(file);
        let is_out = self.base(file).map_or(unsent == Unsent::Unknown, |base| base.meta.published);
        Entry {
            path: file.path().to_owned(),
            title: content.title().to_owned(),
            state,
            is_out,
            unsent,
            problems,
        }
    }

    fn unsent(&self, file: &Rendered) -> Unsent {
        let Self::Recorded(state) = self else { return Unsent::Unknown };
        let Some(tracked) = state.tracked_at(file.path()) else { return Unsent::Unknown };
        match tracked.live {
            None if tracked.identity.is_unresolved() => Unsent::Unknown,
            None => Unsent::Everything,
            Some(live) if state.bases.get(&live.id()).is_some_and(|base| base.is_record_of(file)) => {
                Unsent::Nothing
            }
            Some(live) => match state.compare(file, live) {
                Ok(comparison) if comparison.parts.patch.is_empty() => Unsent::Nothing,
                Ok(_) => Unsent::Edits,
                Err(_) => Unsent::Unknown,
            },
        }
    }

    /// The parts that are out, as DEV has them. Then the others, in the order in which they would go out.
    fn series<'a>(&'a self, name: &str, shown: &'a Rendered) -> Vec<&'a Rendered> {
        let is_part =
            |file: &&Rendered| file.content.text(Key::Series) == Some(name) || file.path() == shown.path();
        let published_at =
            |file: &&Rendered| self.base(file).filter(|base| base.meta.published)?.meta.published_at;
        let (mut out, mut coming): (Vec<_>, Vec<_>) =
            self.files().iter().filter(is_part).partition(|file| published_at(file).is_some());
        out.sort_by_key(published_at);
        sort_parts(&mut coming);
        [out, coming].concat()
    }
}

/// What `check` says of each of `checked`, which are among `all`.
fn problems_among(project: &Project, all: &[Rendered], checked: &[Rendered]) -> Vec<Vec<Problem>> {
    let duplicates = Duplicates::among(all);
    let offline: Vec<_> = checked.par_iter().map(|file| project.render_offline(&file.source)).collect();
    offline.par_iter().map(|file| problems_of(project, file, &duplicates)).collect()
}
