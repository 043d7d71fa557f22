//! The server, the checkouts and the clock, and every step but running byline.

use std::{
    collections::BTreeMap,
    fs,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use byline::testing::{
    Clock,
    sandbox::{Article, Options, Site},
};
use gix::ObjectId;
use jiff::Timestamp;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    git::{self, Git},
    history::{At, Command, History, Key, Setup, Step},
    oracle::{Oracle, Rule},
    post::{Slot, key_in, version_of},
    wire::{Planned, Traffic},
};

pub struct World {
    pub setup: Setup,
    pub site: Site,
    pub clock: Arc<VirtualClock>,
    dir: TempDir,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub oracle: Oracle,
    pub traffic: Traffic,
    /// The plan file, and where it was made.
    pub saved_plan: Option<(Planned, Vec<u8>)>,
    pub origin: Option<Git>,
    pub checkouts: BTreeMap<At, Git>,
    /// What a checkout starts from when it is first used.
    start: Option<ObjectId>,
    pub articles: usize,
    clones: usize,
}

/// Stands still except when slept on.
#[derive(Default)]
pub struct VirtualClock(AtomicU64);

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        Timestamp::constant(1_800_000_000, 0) + Duration::from_nanos(self.0.load(Ordering::SeqCst))
    }

    fn sleep(&self, duration: Duration) {
        self.0.fetch_add(duration.as_nanos() as u64, Ordering::SeqCst);
    }
}

/// Plays a history, lets it settle, and returns the verdict.
pub fn play(history: &History) -> Oracle {
    let world = World::new(history.setup.clone());
    let played = panic::catch_unwind(AssertUnwindSafe(|| {
        world.begin();
        history.steps.iter().for_each(|step| world.take(step));
        let last_run = history.steps.iter().rev().find_map(|step| match step {
            Step::Byline(at, ..) => Some(*at),
            _ => None,
        });
        world.settle(last_run.unwrap_or(0));
        world.check_history(last_run.unwrap_or(0));
    }));
    let mut oracle = std::mem::take(&mut world.state().oracle);
    if played.is_err() {
        oracle.fail(Rule::NothingPanics, "see the message above".into());
    }
    oracle
}

impl World {
    fn new(setup: Setup) -> Arc<Self> {
        let clock = Arc::<VirtualClock>::default();
        let servers_clock = clock.clone();
        let site = Site::new(Options {
            rate_limits: setup.rate_limits,
            manual_jobs: setup.manual_jobs,
            page_cap: setup.small_pages.then_some(2),
            clock: Some(Arc::new(move || servers_clock.now())),
            ..Options::default()
        });
        let dir = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        Arc::new(Self { setup, site, clock, dir, state: Mutex::default() })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn live(&self, key: Key) -> Option<Article> {
        self.site.articles().into_iter().find(|article| key_in(&article.body_markdown) == key)
    }

    fn begin(self: &Arc<Self>) {
        let mut state = self.state();
        state.origin = self.setup.push.then(|| Git::bare(self.dir.path().join("origin")));
        state.init(self.dir.path(), 0);
        for &shape in &self.setup.articles {
            let (path, mut post) = state.new_post(shape);
            let [title, tag, cover, description, ..] = post.version();
            let mut live = post.clone();
            live.body = live.body.replace("../picture.png", "https://cdn.example/picture.png");
            // No published post links to a draft.
            let first = self.live(0).filter(|first| first.published || !shape.published);
            live.relink(first.as_ref().map(|first| &*first.url));
            post.relink(first.map(|_| "./0.md"));
            let fields = match shape.bare {
                false => json!({ "body_markdown": live.to_string() }),
                true => json!({
                    "body_markdown": live.body,
                    "description": shape.described.then(|| description.value()),
                    "title": title.value(),
                    "tags": Vec::from_iter(shape.tagged.then(|| tag.value())),
                    "main_image": cover.value(),
                    "published": shape.published,
                }),
            };
            let id = self.site.create_in_browser(fields).unwrap();
            post.set_id(shape.has_id.then_some(id));
            state.oracle.was_live(&self.site.article(id).unwrap());
            state.oracle.at_start.extend(post.version());
            state.write(0, &path, &post);
        }
        state.checkouts[&0].commit();
        drop(state);
        if self.setup.has_bases {
            self.run(0, Command::Apply, &[]);
        }
        let mut state = self.state();
        state.start = Some(state.checkouts[&0].head());
    }

    pub fn take(self: &Arc<Self>, step: &Step) {
        let mut state = self.state();
        if state.oracle.is_over() {
            return;
        }
        state.oracle.trace.push(format!("{step:?}"));
        checkouts_of(step).into_iter().for_each(|at| state.ensure_cloned(self.dir.path(), at));
        match *step {
            Step::Edit(_, key, Slot::Series) | Step::Browser(key, Slot::Series) if self.hides_series(key) => {
            }
            Step::Edit(at, key, slot) => {
                state.edit(at, key, |post, oracle| post.put(oracle.mint(&[post.version()[slot as usize]])));
            }
            Step::TogglePublished(at, key) => {
                state.edit(at, key, |post, _| post.set("published", !post.is_published()));
            }
            Step::NewFile(at, shape) => {
                let (path, post) = state.new_post(shape);
                state.write(at, &path, &post);
            }
            Step::Rename(at, key) => _ = state.rename(at, key),
            Step::Swap(at, one, other) => state.swap(at, one, other),
            Step::Delete(at, key) => _ = state.delete(at, key),
            Step::MoveOnto(at, key, deleted) => state.move_onto(at, key, deleted),
            Step::MakeRoom(at, key, shape) => {
                let (path, post) = state.new_post(shape);
                state.write(at, &state.rename(at, key).unwrap_or(path), &post);
            }
            Step::StartFrom(at, key, shape) => {
                let (path, mut post) = state.new_post(shape);
                post.set_id(self.live(key).map(|live| live.id));
                state.write(at, &path, &post);
            }
            Step::ApplyBesideCopy(at, key) => {
                let Some((_, post)) = state.posts(at).remove(&key) else { return };
                let copy = state.checkouts[&at].dir.join("articles/-copy.md");
                git::write(&copy, post.to_string());
                drop(state);
                self.run(at, Command::Apply, &[]);
                return fs::remove_file(copy).unwrap();
            }
            Step::CopyLedger { at, from } => state.copy_ledger(at, from),
            Step::Commit(at) => state.checkouts[&at].commit(),
            Step::Switch(at) => {
                let git = &state.checkouts[&at];
                git.commit();
                git.force_checkout(git.other_branch(), git.tip(git.other_branch()).unwrap_or(git.head()));
            }
            Step::Reset(at, count) => {
                let git = &state.checkouts[&at];
                let first_parent = |commit, _| git.parents(commit).first().copied().unwrap_or(commit);
                git.force_checkout(&git.branch(), (0..count).fold(git.head(), first_parent));
                state.oracle.discard(at);
            }
            Step::Merge { at, from, squash } => state.merge(at, from, squash),
            Step::Job { at, from } => state.start_job(self.dir.path(), at, from),
            Step::Browser(key, slot) => self.edit_in_browser(&mut state.oracle, key, slot),
            Step::RunJobs => self.site.run_jobs(),
            Step::Wait { seconds } => self.clock.sleep(Duration::from_secs(seconds)),
            Step::Byline(at, command, ref mishaps) => {
                drop(state);
                return self.run(at, command, mishaps);
            }
        }
        checkouts_of(step).into_iter().take(1).for_each(|at| state.mend_links(at));
    }

    /// The API shows no series for an article without front matter, so no client can guard it.
    fn hides_series(&self, key: Key) -> bool {
        self.setup.articles.get(key).is_some_and(|shape| shape.bare)
    }

    fn edit_in_browser(&self, oracle: &mut Oracle, key: Key, slot: Slot) {
        let Some(live) = self.live(key) else { return };
        let old = version_of(&live)[slot as usize];
        // The editors have no box for a description, which can only be changed where it stands in the text.
        if slot == Slot::Description && !live.body_markdown.contains(&old.value()) {
            return;
        }
        let new = oracle.mint(&[old]);
        oracle.only_on_dev.insert(new);
        let saved = self.site.edit_in_browser(live.id, |editor| match slot {
            Slot::Title => editor.title = new.value(),
            Slot::Tag => editor.tags = vec![new.value()],
            Slot::Cover => editor.cover = Some(new.value()),
            Slot::Series => editor.series = Some(new.value()),
            _ => editor.body = editor.body.replace(&old.value(), &new.value()),
        });
        saved.unwrap();
        oracle.was_live(&self.site.article(live.id).unwrap());
    }
}

fn checkouts_of(step: &Step) -> Vec<At> {
    use Step::*;
    match *step {
        Edit(at, ..) | TogglePublished(at, _) | NewFile(at, _) | Rename(at, _) | Byline(at, ..) => vec![at],
        Commit(at) | Switch(at) | Reset(at, _) | Swap(at, ..) | Delete(at, _) | MoveOnto(at, ..) => vec![at],
        MakeRoom(at, ..) | StartFrom(at, ..) | ApplyBesideCopy(at, _) => vec![at],
        Merge { at, from, .. } | Job { at, from } | CopyLedger { at, from } => vec![at, from],
        Browser(..) | RunJobs | Wait { .. } => vec![],
    }
}

impl State {
    fn init(&mut self, root: &Path, at: At) {
        self.clones += 1;
        let dir = root.join(format!("clone-{}", self.clones));
        self.checkouts.insert(at, Git::init(dir, self.origin.as_ref().map(|origin| origin.dir.as_path())));
    }

    fn ensure_cloned(&mut self, root: &Path, at: At) {
        if !self.checkouts.contains_key(&at) {
            self.init(root, at);
            let (git, start) = (&self.checkouts[&at], self.start.unwrap());
            git.fetch(&self.checkouts[&0], start);
            git.force_checkout("refs/heads/main", start);
        }
    }

    fn start_job(&mut self, root: &Path, at: At, from: At) {
        // The first checkout stays, for the others to be cloned from.
        if at == from || at == 0 || self.checkouts[&from].is_shallow() {
            return;
        }
        self.init(root, at);
        let (git, source) = (&self.checkouts[&at], &self.checkouts[&from]);
        let head = source.head();
        if let Some(origin) = &self.origin {
            origin.fetch(source, head);
            origin.set(&format!("refs/heads/job-{head}"), head);
            git.fetch_one(origin, head);
            git.set("shallow", head);
        } else {
            git.fetch(source, head);
        }
        git.force_checkout("HEAD", head);
    }
}
