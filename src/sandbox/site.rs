//! The handle through which requests, tests and scripts reach the server's state.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

use super::api::Call;
use super::limits::Limits;
use super::memo::Memo;
use super::store::{Account, Organization, Store};
use super::{Article, Fault, KEY, Reply, Request, USERNAME, front_matter, jobs};
use super::{Behaviour, Image, Uploads};

/// How a [`Site`] behaves. The default is fast: no rate limits and no latency.
#[derive(Clone, Default)]
pub struct Options {
    pub rate_limits: bool,
    /// How long each request takes, in real time whatever the clock.
    pub latency: Duration,
    /// In bits a second. An answer then also takes the time that its bytes need.
    pub bandwidth: Option<u32>,
    /// Silently caps `per_page`, in place of the usual 1000.
    pub page_cap: Option<usize>,
    /// Fence labelling and auto-tagging wait for [`Site::run_jobs`]. Otherwise they follow each save at once.
    pub manual_jobs: bool,
    /// The system clock if `None`.
    pub clock: Option<Arc<dyn Fn() -> Timestamp + Send + Sync>>,
}

/// A request that the site received.
#[derive(Clone, Debug)]
pub struct Logged {
    pub method: String,
    pub target: String,
    /// `None` if the connection was dropped or left hanging.
    pub status: Option<u16>,
    pub time: Timestamp,
    pub body: String,
    /// The length of the answer's body, before compression.
    pub answered_bytes: usize,
    /// For a stored update, the article that it replaced.
    pub before: Option<Arc<Article>>,
    /// For a stored write, its result before any background job.
    pub after: Option<Arc<Article>>,
}

type Hook = Arc<dyn Fn(&Request) -> Option<Fault> + Send + Sync>;

#[derive(Default)]
struct State {
    store: Store,
    limits: Limits,
    memo: Memo,
    log: Vec<Logged>,
    hook: Option<Hook>,
    /// Each fault with the method of the request that it waits for.
    queued_faults: Vec<(String, Fault)>,
}

/// A Forem site without a socket. Clones share their state.
#[derive(Clone)]
pub struct Site {
    options: Options,
    state: Arc<Mutex<State>>,
}

impl Site {
    /// A site with one account, [`USERNAME`], and no articles.
    pub fn new(options: Options) -> Self {
        let mut state = State::default();
        state.limits.enforced = options.rate_limits;
        state.store.gallery.uploads =
            if options.rate_limits { Uploads::AnHour(10) } else { Uploads::Unlimited };
        state.store.set_origin("http://sandbox.test");
        let site = Self { options, state: Arc::new(Mutex::new(state)) };
        site.add_account(USERNAME, KEY);
        site
    }

    /// Answers one request to the API.
    pub fn handle(&self, request: Request) -> Reply {
        std::thread::sleep(self.options.latency);
        let fault = self.fault_for(&request);
        let reply = self.answer_and_log(&request, fault.as_ref());
        let is_gzipped = request.header_contains("accept-encoding", "gzip");
        let reply = if is_gzipped { reply.gzipped(&mut self.lock().memo) } else { reply };
        if let Some(bandwidth) = self.options.bandwidth {
            std::thread::sleep(Duration::from_secs(8 * reply.length() as u64) / bandwidth);
        }
        reply
    }

    fn fault_for(&self, request: &Request) -> Option<Fault> {
        let hook = self.lock().hook.clone();
        hook.and_then(|hook| hook(request)).or_else(|| {
            let queue = &mut self.lock().queued_faults;
            let position =
                queue.iter().position(|(method, _)| method.eq_ignore_ascii_case(&request.method))?;
            Some(queue.remove(position).1)
        })
    }

    fn answer_and_log(&self, request: &Request, fault: Option<&Fault>) -> Reply {
        let now = self.now();
        let State { store, limits, memo, log, .. } = &mut *self.lock();
        let mut call =
            Call { request, fault, now, page_cap: self.options.page_cap, store, limits, memo, stored: None };
        let reply = match fault.cloned() {
            Some(Fault::Respond { status, headers, body }) => Reply::Response { status, headers, body },
            Some(Fault::DropBefore) => Reply::Dropped,
            later => match (call.answer(), later) {
                (_, Some(Fault::DropAfter)) => Reply::Dropped,
                (_, Some(Fault::HangAfter)) => Reply::Hang,
                (_, Some(Fault::ErrorAfter(status @ 500..))) => Reply::error_page(status),
                (_, Some(Fault::ErrorAfter(status))) => Reply::error(status, "Something went wrong"),
                (reply, _) => reply,
            },
        };
        let (before, after) = call.stored.unzip();
        log.push(Logged {
            method: request.method.clone(),
            target: request.target.clone(),
            status: reply.status(),
            time: now,
            body: String::from_utf8_lossy(&request.body).into_owned(),
            answered_bytes: reply.length(),
            before: before.flatten(),
            after,
        });
        self.run_automatic_jobs(store);
        reply
    }

    /// Calls `hook` before each request, in place of any earlier hook. No lock is held, so it may use the site.
    pub fn intercept(&self, hook: impl Fn(&Request) -> Option<Fault> + Send + Sync + 'static) {
        self.lock().hook = Some(Arc::new(hook));
    }

    /// Makes the next request with this method go wrong, once.
    pub fn queue_fault(&self, method: &str, fault: Fault) {
        self.lock().queued_faults.push((method.into(), fault));
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Logged> {
        self.lock().log.clone()
    }

    /// Empties the log of requests.
    pub fn clear_requests(&self) {
        self.lock().log.clear();
    }

    /// The article with this id, whoever wrote it.
    pub fn article(&self, id: u64) -> Option<Article> {
        self.lock().store.get(id).map(Arc::unwrap_or_clone)
    }

    /// The articles of every account, by ascending id.
    pub fn articles(&self) -> Vec<Article> {
        self.lock().store.articles().map(|article| Article::clone(article)).collect()
    }

    /// Every image that was uploaded, oldest first.
    pub fn images(&self) -> Vec<Image> {
        self.lock().store.gallery.images.clone()
    }

    /// Makes the site differ from Forem.
    pub fn switch_off(&self, behaviour: Behaviour) {
        self.lock().store.switched_off.insert(behaviour);
    }

    /// Changes how the site takes uploads.
    pub fn set_uploads(&self, uploads: Uploads) {
        self.lock().store.gallery.uploads = uploads;
    }

    /// Runs the waiting background jobs.
    pub fn run_jobs(&self) {
        jobs::run(&mut self.lock().store);
    }

    /// Adds a long-standing account.
    pub fn add_account(&self, username: &str, key: &str) {
        self.add_account_since(username, key, Timestamp::UNIX_EPOCH);
    }

    /// Adds an account that joined just now, and so has a stricter limit on creating articles.
    pub fn add_new_account(&self, username: &str, key: &str) {
        self.add_account_since(username, key, self.now());
    }

    fn add_account_since(&self, username: &str, key: &str, joined_at: Timestamp) {
        let accounts = &mut self.lock().store.accounts;
        let id = accounts.len() as u64 + 1;
        accounts.push(Account { id, username: username.into(), key: key.into(), joined_at });
    }

    /// Adds an organization and returns its id.
    pub fn add_organization(&self, username: &str, members: &[&str]) -> u64 {
        let organizations = &mut self.lock().store.organizations;
        let id = organizations.len() as u64 + 1;
        organizations.push(Organization { id, username: username.into(), members: owned(members).collect() });
        id
    }

    /// Makes later saves swap one tag for another.
    pub fn alias_tag(&self, from: &str, to: &str) {
        self.lock().store.tag_aliases.insert(from.into(), to.into());
    }

    /// Adds and removes tags as a moderator: now, and again on every save.
    pub fn moderate_tags(&self, id: u64, add: &[&str], remove: &[&str]) {
        let store = &mut self.lock().store;
        let mut adjustment = store.tag_adjustments.remove(&id).unwrap_or_default();
        adjustment.added.retain(|tag| !remove.contains(&tag.as_str()));
        adjustment.added.extend(owned(add));
        adjustment.removed.extend(owned(remove));
        store.update(id, |article| adjustment.apply(&mut article.tags));
        store.tag_adjustments.insert(id, adjustment);
    }

    /// Unpublishes as a moderator, which rewrites a body that has front matter with a title.
    pub fn moderator_unpublish(&self, id: u64) {
        self.lock().store.update(id, |article| {
            article.published = false;
            if front_matter::has_title(&article.body_markdown) {
                article.body_markdown =
                    article.body_markdown.replacen("published: true", "published: false", 1);
            }
        });
    }

    /// Moves a post to another subforem, as Forem does with one that it judges off topic, or back.
    pub fn move_to_other_subforem(&self, id: u64, away: bool) {
        self.lock().store.update(id, |article| article.is_in_other_subforem = away);
    }

    /// Makes an article's title null, which no save would allow.
    pub fn remove_title(&self, id: u64) {
        self.lock().store.update(id, |article| article.title.clear());
    }

    /// Adds to an article's counters, as readers do.
    pub fn add_readers(&self, id: u64, views: u64, reactions: u64) {
        self.lock().store.update(id, |article| {
            article.page_views_count += views;
            article.reactions_count += reactions;
        });
    }

    /// Makes every later save that embeds `url` fail with a 422.
    pub fn break_link(&self, url: &str) {
        self.lock().store.dead_links.insert(url.into());
    }

    /// While on, saves do not purge the CDN, so a public read repeats its first answer for 24 hours.
    pub fn stale_public_reads(&self, on: bool) {
        self.lock().store.purges_are_lost = on;
    }

    pub(super) fn now(&self) -> Timestamp {
        self.options.clock.as_ref().map_or_else(Timestamp::now, |clock| clock())
    }

    /// Works on the store, then runs the jobs that this queued.
    pub(super) fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> T) -> T {
        let store = &mut self.lock().store;
        let result = work(store);
        self.run_automatic_jobs(store);
        result
    }

    fn run_automatic_jobs(&self, store: &mut Store) {
        if !self.options.manual_jobs {
            jobs::run(store);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn owned(names: &[&str]) -> impl Iterator<Item = String> {
    names.iter().map(|&name| name.into())
}
