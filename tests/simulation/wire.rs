//! The line between one run of byline and the server: where mishaps strike, and where writes are judged.

use std::{
    array,
    collections::{BTreeMap, BTreeSet},
    fs, panic,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::Ordering},
    time::Duration,
};

use byline::testing::{
    Clock, Failure, Request, Response, Transport, Watch,
    sandbox::{self, Article, Fault, Reply},
};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    git::{FETCHED_LEDGER, LEDGER_BRANCH, PRIVATE_REF},
    history::{At, Key, Mishap, Moment},
    oracle::{self, Rule, agreed_fields, snapshot_of},
    post::{Token, key_in, version_of},
    world::{State, World},
};

const LATENCY: Duration = Duration::from_millis(80);
const WINDOW: Duration = Duration::from_secs(3);

/// The payload of the panic that stands for `kill -9`.
pub struct Death;

/// What all runs have sent.
#[derive(Default)]
pub struct Traffic {
    /// Writes that are still on their way, and how many requests will overtake each.
    late: Vec<(usize, Write)>,
    /// The writes that were stored, oldest first.
    pub stored: Vec<Write>,
}

#[derive(Clone)]
pub struct Write {
    request: sandbox::Request,
    pub key: Key,
    /// The checkout's folder, since a job replaces a checkout with a new one.
    pub sender: PathBuf,
    pub plan: Planned,
    /// The article as the run last read it; `None` for a create.
    pub read: Option<Article>,
    /// For an update: see [`agreed_fields`].
    agreed: Vec<Token>,
    /// For a create: whether the article was there when the run last looked.
    existed: bool,
    is_late: bool,
    /// Whether the run said so.
    pub is_verified: bool,
}

/// The plan that a run applies, and the checkout that made it.
#[derive(Clone, Default, PartialEq)]
pub struct Planned {
    pub id: String,
    pub author: At,
    /// Where each post's file was when the plan was made.
    pub paths: BTreeMap<Key, String>,
}

#[derive(Clone)]
pub struct Wire {
    world: Arc<World>,
    at: At,
    pub watch: Watch,
    run: Arc<Mutex<Run>>,
}

#[derive(Default)]
pub struct Run {
    pub plan: Planned,
    mishaps: Vec<(Moment, Mishap)>,
    reads: usize,
    writes: usize,
    follows_write: bool,
    is_cut_off: bool,
    /// Each article as it was last delivered, and when that was asked for.
    pub seen: BTreeMap<u64, (Timestamp, Article)>,
    /// When the first page was last asked for, and the articles that existed then.
    top: Option<(Timestamp, BTreeSet<u64>)>,
    /// Folders that stand where git wants a file.
    obstacles: Vec<PathBuf>,
}

impl Transport for Wire {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let headers =
            [("api-key", sandbox::KEY), ("user-agent", "byline"), ("content-type", "application/json")];
        let (method, target, body) = request.into_parts();
        let request = sandbox::Request {
            method: method.to_string(),
            target,
            headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
            body,
        };
        let asked_at = self.world.clock.now();
        let write = request.is_write().then(|| self.judge_departure(&request));
        let moments = self.run().count(write.is_some());
        let mishap = moments.into_iter().fold(None, |earlier, moment| self.strike(moment).or(earlier));
        self.world.land_late_writes(1);
        self.world.clock.sleep(LATENCY);

        let fault = match (&mishap, &write) {
            _ if self.run().is_cut_off => return Err(Failure::Unanswered("timed out".into())),
            (Some(Mishap::Refused), _) => return Err(Failure::NotSent("connection refused".into())),
            (Some(Mishap::DieBefore), _) => panic::resume_unwind(Box::new(Death)),
            (Some(Mishap::LandsLate { requests }), Some(write)) => {
                self.world.state().traffic.late.push((*requests, Write { is_late: true, ..write.clone() }));
                return Err(Failure::Unanswered("timed out".into()));
            }
            (mishap, _) => mishap.as_ref().and_then(fault),
        };
        let reply = self.world.serve(request.clone(), fault, write);
        if matches!(mishap, Some(Mishap::DieAfter)) {
            panic::resume_unwind(Box::new(Death));
        }
        let Reply::Response { status, headers, body } = reply else {
            return Err(Failure::Unanswered("connection closed".into()));
        };
        if status == 200 && request.path() == "/api/articles/me/all" {
            self.note_page(&request, &body, asked_at);
        }
        let retry_after = headers.iter().find(|(name, _)| name == "retry-after");
        let retry_after = retry_after.map(|(_, seconds)| Duration::from_secs(seconds.parse().unwrap()));
        Ok(Response { status, retry_after, body })
    }
}

fn fault(mishap: &Mishap) -> Option<Fault> {
    Some(match *mishap {
        Mishap::DropBefore => Fault::DropBefore,
        Mishap::DropAfter => Fault::DropAfter,
        Mishap::ErrorAfter(status) => Fault::ErrorAfter(status),
        Mishap::Error(status) => Fault::error(status, "No"),
        Mishap::Throttled { seconds } => Fault::too_many_requests(seconds),
        Mishap::Ignored => Fault::IgnoreWrite,
        Mishap::Pretended => Fault::PretendWrite,
        _ => return None,
    })
}

impl Traffic {
    pub fn is_quiet(&self) -> bool {
        self.late.is_empty()
    }
}

impl Run {
    /// Counts a request, and returns the moments that it is.
    fn count(&mut self, is_write: bool) -> Vec<Moment> {
        let mut moments = Vec::from_iter(self.follows_write.then(|| Moment::AfterWrite(self.writes - 1)));
        moments.push(if is_write { Moment::Write(self.writes) } else { Moment::Read(self.reads) });
        *(if is_write { &mut self.writes } else { &mut self.reads }) += 1;
        self.follows_write = is_write;
        moments
    }
}

impl Wire {
    pub fn new(world: Arc<World>, at: At, mishaps: &[(Moment, Mishap)]) -> Self {
        let run = Run { mishaps: mishaps.into(), ..Run::default() };
        Self { world, at, watch: Watch::default(), run: Arc::new(Mutex::new(run)) }
    }

    pub fn run(&self) -> MutexGuard<'_, Run> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets the mishaps of `moment` happen. Returns the one that befalls the request itself.
    pub fn strike(&self, moment: Moment) -> Option<Mishap> {
        let due: Vec<_> = self.run().mishaps.extract_if(.., |(when, _)| *when == moment).collect();
        let mut befalls = None;
        for (_, mishap) in due {
            self.world.state().oracle.count("mishaps");
            match mishap {
                Mishap::Meanwhile(step) => self.world.take(&step),
                Mishap::CtrlC => self.watch.interrupted.store(true, Ordering::SeqCst),
                Mishap::Outage => self.run().is_cut_off = true,
                Mishap::CommitFails | Mishap::PrivateRefFails => self.obstruct(&mishap),
                _ => befalls = Some(mishap),
            }
        }
        befalls
    }

    /// A ref cannot move while something lies where its lock goes.
    fn obstruct(&self, mishap: &Mishap) {
        let state = self.world.state();
        let git = &state.checkouts[&self.at];
        let path = match (mishap, &state.origin) {
            (Mishap::PrivateRefFails, _) => git.git_dir.join(format!("{PRIVATE_REF}.lock")),
            (_, Some(origin)) => origin.git_dir.join(format!("{LEDGER_BRANCH}.lock")),
            (_, None) => git.git_dir.join(format!("{}.lock", git.branch())),
        };
        fs::create_dir_all(&path).unwrap();
        self.run().obstacles.push(path);
    }

    pub fn clear_obstacles(&self) {
        self.run().obstacles.drain(..).for_each(|path| _ = fs::remove_dir(path));
    }

    fn note_page(&self, request: &sandbox::Request, body: &[u8], asked_at: Timestamp) {
        let (mut run, site) = (self.run(), &self.world.site);
        for row in serde_json::from_slice::<Vec<Value>>(body).unwrap() {
            let id = row["id"].as_u64().unwrap();
            run.seen.insert(id, (asked_at, site.article(id).unwrap()));
        }
        if request.target.contains("?page=1&") {
            run.top = Some((asked_at, site.articles().iter().map(|article| article.id).collect()));
        }
    }

    /// Checks what must hold at the moment when a write leaves.
    fn judge_departure(&self, request: &sandbox::Request) -> Write {
        let (run, state) = (self.run(), &mut *self.world.state());
        let id: Option<u64> = request.path().rsplit('/').next().and_then(|id| id.parse().ok());
        let (read_at, read) = id.and_then(|id| run.seen.get(&id).cloned()).unzip();
        let checked_at = if id.is_some() { read_at } else { run.top.as_ref().map(|(time, _)| *time) };
        let age = checked_at.map(|time| self.world.clock.since(time));
        if age.is_none_or(|age| age > WINDOW) {
            state.oracle.fail(Rule::WriteFollowsItsCheck, format!("{} left {age:?} after", request.target));
        }

        let git = &state.checkouts[&self.at];
        let (ledger, name) = state.origin.as_ref().map_or((git, "HEAD"), |origin| (origin, LEDGER_BRANCH));
        let payload = String::from_utf8_lossy(&request.body);
        let key = key_in(read.as_ref().map_or(&payload, |read| &read.body_markdown));
        let mut agreed = Vec::new();
        if let Some(read) = &read {
            agreed = agreed_fields(git, &state.known_records(self.at), read);
            // The snapshot of a file that no commit has had stays in its clone.
            let is_private =
                !git.files(git.head()).contains_key(&run.plan.paths.get(&key).cloned().unwrap_or_default());
            let private = || snapshot_of(git, &git.records(&[PRIVATE_REF]), read).filter(|_| is_private);
            match snapshot_of(ledger, &ledger.records(&[name]), read).or_else(private).map(|file| file.key) {
                None => state.oracle.fail(
                    Rule::SnapshotComesFirst,
                    format!("no commit holds what {} replaces", request.target),
                ),
                Some(file) if file != key => state
                    .oracle
                    .fail(Rule::TheRightArticleIsWritten, format!("post {file} is sent over post {key}")),
                Some(_) => {}
            }
        }
        let existed =
            self.world.live(key).zip(run.top.as_ref()).is_some_and(|(twin, (_, ids))| ids.contains(&twin.id));
        let sender = state.checkouts[&self.at].dir.clone();
        Write {
            request: request.clone(),
            key,
            sender,
            plan: run.plan.clone(),
            read,
            agreed,
            existed,
            is_late: false,
            is_verified: false,
        }
    }
}

impl World {
    /// Moves the late writes on by so many requests.
    pub fn land_late_writes(&self, requests: usize) {
        let has_arrived =
            |(left, _): &mut (usize, Write)| left.checked_sub(requests).map(|rest| *left = rest).is_none();
        let arrived: Vec<_> = self.state().traffic.late.extract_if(.., has_arrived).collect();
        for (_, write) in arrived {
            self.serve(write.request.clone(), None, Some(write));
        }
    }

    fn serve(&self, request: sandbox::Request, fault: Option<Fault>, write: Option<Write>) -> Reply {
        let twin = write.as_ref().and_then(|write| self.live(write.key));
        fault.into_iter().for_each(|fault| self.site.queue_fault(&request.method, fault));
        self.site.clear_requests();
        let reply = self.site.handle(request);
        let (logged, state) = (self.site.requests().remove(0), &mut *self.state());
        let Some(write) = write else { return reply };
        let show = |live: &Option<Arc<Article>>| {
            live.as_deref()
                .map_or("nothing".into(), |live| version_of(live).map(|token| token.to_string()).join(" "))
        };
        let (method, status, before, after) =
            (&logged.method, logged.status, show(&logged.before), show(&logged.after));
        state.oracle.trace.push(format!("    {method} {status:?} stored {after} over {before}"));
        if let Some(after) = logged.after {
            state.oracle.was_live(&after);
            state.judge_arrival(&write, twin.as_ref(), &after);
            state.traffic.stored.push(write);
        } else if let (Some(200), Some(read), Some(live)) = (status, &write.read, &twin) {
            // An answer that shows an edit from inside the window looks like the server's own doing.
            state.oracle.prefer(&version_of(read), &version_of(live));
            let payload: serde_json::Value = serde_json::from_slice(&write.request.body).unwrap();
            if read.tags != live.tags && payload["article"].as_object().unwrap().len() == 1 {
                // To a write of tags alone it looks like an alias, so the write cannot be seen to have failed.
                state.oracle.count(oracle::EDITS_IN_WINDOW);
                state.oracle.is_void = true;
            }
        } else if status == Some(201) {
            // The id that the answer gave out must not go to another article.
            let filler = self.site.create_in_browser(json!({ "title": "Filler", "body_markdown": "" }));
            self.site.delete_in_browser(filler.unwrap());
        }
        reply
    }
}

impl State {
    /// Everything in the ledger that a checkout can read.
    pub fn known_records(&self, at: At) -> crate::git::Files {
        self.checkouts[&at].records(&["HEAD", PRIVATE_REF, FETCHED_LEDGER])
    }

    /// Checks a write that the server stored. `before` is what its article was until then.
    fn judge_arrival(&mut self, write: &Write, before: Option<&Article>, after: &Article) {
        let oracle = &mut self.oracle;
        oracle.count(if write.read.is_some() { "updates" } else { "creates" });
        let Some(before) = before else { return };
        let Some(read) = &write.read else {
            if write.existed {
                oracle.fail(Rule::NothingIsCreatedTwice, format!("{} is a copy of {}", after.id, before.id));
            } else {
                let was_late =
                    self.traffic.stored.iter().any(|first| first.key == write.key && first.is_late);
                oracle.count(if write.is_late || was_late {
                    oracle::LATE_CREATES
                } else {
                    oracle::CREATES_IN_WINDOW
                });
                oracle.is_void = true;
            }
            return;
        };
        if key_in(&after.body_markdown) != write.key {
            oracle.fail(Rule::TheRightArticleIsWritten, format!("article {} became another post", after.id));
        }
        let (seen, old, new) = (version_of(read), version_of(before), version_of(after));
        // What changed since the read and was left alone is not this write's doing.
        let sent = array::from_fn(|slot| if new[slot] == old[slot] { seen[slot] } else { new[slot] });
        oracle.check_overwrite(write.plan.author, read, sent, &write.agreed);
        if seen != old {
            oracle.count(if write.is_late { oracle::LATE_WRITES } else { oracle::EDITS_IN_WINDOW });
            oracle.prefer(&new, &old);
        }
        let is_repeat = |earlier: &Write| {
            (&earlier.plan, earlier.key, &earlier.sender) == (&write.plan, write.key, &write.sender)
        };
        let fills_in_a_link = new == old && before.body_markdown.contains("?soon=");
        if read == before && !write.is_late && !fills_in_a_link && self.traffic.stored.iter().any(is_repeat) {
            oracle
                .fail(Rule::PlanIsWrittenOnce, format!("{} wrote article {} again", write.plan.id, after.id));
        }
    }
}
