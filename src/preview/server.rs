//! The live preview. One thread holds the articles, takes in each save, and makes the pages that are asked for.

use std::{
    collections::{BTreeSet, HashMap},
    convert::Infallible,
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use jiff::Timestamp;
use tokio::sync::{oneshot, watch};

use super::{
    html::{self, Frame},
    http::Listener,
    images::ImageFile,
    pages::{Medium, Pages},
    route::Route,
    watch::Folders,
};
use crate::{
    Error, Result,
    content::Host,
    ops::{Articles, Checkout},
    source::{Config, Project, is_image_file, is_markdown, slash_path},
};

/// An editor saves in several steps, which come closer together than this.
const QUIET: Duration = Duration::from_millis(10);
/// How often the preview looks at what it cannot watch: git's refs, and a project that does not open.
const POLL: Duration = Duration::from_millis(500);

pub(super) enum Message {
    Get(Route, oneshot::Sender<Response>),
    Saved(Vec<PathBuf>),
    /// Saves may have gone unreported.
    Lost,
}

struct Server {
    origin: String,
    messages: Receiver<Message>,
    versions: watch::Sender<u64>,
    folders: Folders,
    /// By article, as its page was last made.
    sources: HashMap<String, Sources>,
}

struct Sources {
    /// The images that it names. No other file is served.
    images: Vec<String>,
    /// Its file and its images, both as they are named and where any symbolic link leads.
    files: Vec<PathBuf>,
}

/// What has come in since the last look.
#[derive(Default)]
struct Inbox {
    requests: Vec<(Route, oneshot::Sender<Response>)>,
    saved: BTreeSet<PathBuf>,
    has_lost: bool,
}

/// Serves until the process ends. `announce` is called once the articles are read, and may refuse to go on.
pub(crate) fn serve(
    dir: &Path,
    host: &Host,
    listener: &Listener,
    announce: impl FnOnce(&Articles) -> Result<()>,
) -> Result<Infallible> {
    let (sender, messages) = mpsc::channel();
    let first = Timestamp::now().as_millisecond().unsigned_abs();
    // A page that an earlier process has made must not pass for current.
    let (versions, shown) = watch::channel(first);
    listener
        .start(sender.clone(), shown)
        .map_err(|cause| Error::new(format!("cannot start the server: {cause}")))?;
    let folders = Folders::new(sender)?;
    let mut server =
        Server { origin: host.to_string(), messages, versions, folders, sources: HashMap::new() };
    let (mut announce, mut inbox, mut failure) = (Some(announce), Inbox::default(), None);
    loop {
        let followed = Checkout::open(dir, host).and_then(|checkout| {
            let tips = checkout.ledger_tips();
            server.watch_project(checkout.project())?;
            let mut articles = checkout.articles()?;
            if let Some(announce) = announce.take() {
                announce(&articles)?;
            }
            failure = None;
            server.count_save();
            server.follow(&mut articles, &mut inbox, || checkout.ledger_tips() != tips)
        });
        if let Err(error) = followed {
            if *server.versions.borrow() == first {
                return Err(error);
            }
            if failure.replace(error.message.clone()).as_ref() != Some(&error.message) {
                server.count_save();
            }
            server.show_failure(&error, &mut inbox);
        }
    }
}

impl Server {
    /// Returns when the project must be opened again. Requests that are still in `inbox` wait for that.
    fn follow(
        &mut self,
        articles: &mut Articles,
        inbox: &mut Inbox,
        has_new_records: impl Fn() -> bool,
    ) -> Result<()> {
        loop {
            for (route, reply) in std::mem::take(&mut inbox.requests) {
                // The browser may have gone on to another page.
                let _ = reply.send(self.answer(articles, &route)?);
            }
            *inbox = self.receive();
            let Some(paths) = self.to_read_again(articles, inbox).filter(|_| !has_new_records()) else {
                return Ok(());
            };
            if !paths.is_empty() {
                articles.reload(&paths)?;
                self.count_save();
            }
        }
    }

    /// Waits for a message, or for [`POLL`].
    fn receive(&self) -> Inbox {
        let (mut inbox, mut patience) = (Inbox::default(), POLL);
        let deadline = Instant::now() + POLL;
        while let Ok(message) = self.messages.recv_timeout(patience) {
            match message {
                Message::Get(route, reply) => inbox.requests.push((route, reply)),
                Message::Saved(paths) => inbox.saved.extend(paths),
                Message::Lost => inbox.has_lost = true,
            }
            // A log that is written without a pause must not keep the pages waiting.
            if Instant::now() > deadline {
                break;
            }
            patience = if inbox.saved.is_empty() { Duration::ZERO } else { QUIET };
        }
        inbox
    }

    /// The articles that the saves concern. `None` where they may have changed which articles there are, or all of them.
    fn to_read_again(&self, articles: &Articles, inbox: &Inbox) -> Option<BTreeSet<String>> {
        let (project, mut paths) = (articles.project(), BTreeSet::new());
        for file in &inbox.saved {
            let path = file.strip_prefix(&project.root).ok().and_then(slash_path);
            let showing = self.sources.iter().filter(|(_, sources)| sources.files.contains(file));
            let showing = Vec::from_iter(showing.map(|(article, _)| article.clone()));
            let name = file.to_string_lossy();
            match path.filter(|path| articles.loaded().has(path)) {
                _ if file.ends_with(".gitignore") || settings(project).any(|setting| setting == *file) => {
                    return None;
                }
                Some(path) if file.exists() => paths.extend([path]),
                Some(_) => return None,
                _ if !showing.is_empty() => {
                    paths.extend(showing.into_iter().filter(|path| articles.loaded().has(path)))
                }
                _ if is_markdown(&name)
                    || is_image_file(&name)
                    || file.is_dir()
                    || self.folders.has(file) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        (!inbox.has_lost).then_some(paths)
    }

    fn watch_project(&mut self, project: &Project) -> Result<()> {
        let mut folders = project.article_folders();
        folders.extend(settings(project).filter_map(|file| Some(file.parent()?.to_owned())));
        self.folders.forget();
        self.folders.watch(folders.iter().map(PathBuf::as_path))
    }

    fn answer(&mut self, articles: &Articles, route: &Route) -> Result<Response> {
        let project = articles.project();
        if let Route::Image(path) = route {
            let image = self
                .sources
                .values()
                .flat_map(|sources| &sources.images)
                .any(|named| named == path)
                .then(|| ImageFile::find(project, path));
            let image = image.flatten().filter(|image| !image.is_svg());
            let found = image.and_then(|image| {
                Some(([(header::CONTENT_TYPE, image.media_type)], fs::read(&image.file).ok()?))
            });
            return Ok(found.ok_or(StatusCode::NOT_FOUND).into_response());
        }
        let page = Pages { articles, origin: &self.origin, medium: self.medium() }.page(route);
        let mut status = StatusCode::OK;
        if let Route::Article(path) | Route::Changes(path) = route {
            if articles.loaded().has(path) {
                let named = page
                    .images
                    .iter()
                    .map(|image| project.work_dir.join(image))
                    .chain([project.root.join(path)]);
                let files =
                    Vec::from_iter(named.flat_map(|file| file.canonicalize().into_iter().chain([file])));
                let inside = files.iter().filter(|file| file.starts_with(&project.work_dir));
                self.folders.watch(inside.filter_map(|file| file.parent()))?;
                self.sources.insert(path.clone(), Sources { images: page.images, files });
            } else {
                status = StatusCode::NOT_FOUND;
            }
        }
        Ok((status, Html(page.html.into_string())).into_response())
    }

    /// Answers with `error` for as long as one look takes.
    fn show_failure(&self, error: &Error, inbox: &mut Inbox) {
        for (route, reply) in std::mem::take(&mut inbox.requests) {
            let page = html::unreadable(
                Frame { route: &route, medium: self.medium() },
                &[html::as_problem(error.clone())],
            );
            let _ = reply.send(Html(page.into_string()).into_response());
        }
        *inbox = self.receive();
    }

    fn medium(&self) -> Medium {
        Medium::Server { version: *self.versions.borrow() }
    }

    fn count_save(&self) {
        self.versions.send_modify(|version| *version += 1);
    }
}

/// The files that bear on every article.
fn settings(project: &Project) -> impl Iterator<Item = PathBuf> {
    let named = [&project.config.footer, &project.config.ids].into_iter().flatten().map(String::as_str);
    named.chain([Config::FILE]).filter_map(|path| project.contained(path).ok())
}
