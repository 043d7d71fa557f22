//! Running byline's operations the way its command line does.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use byline::testing::{
    ApiKey, ApplyOptions, Connection, Error, History, Outcome, Plan, PlanOptions, Proposal, PullOptions,
    Reader, Result, Run, SavedPlan, Selector, Session, State, Workspace, ops, sandbox,
};

use crate::{
    history::{At, Command, Key, Mishap, Moment},
    oracle::{Rule, open_intent},
    post::{Post, Slot, conflict_sides, key_in, version_of},
    wire::{Death, Planned, Wire},
    world::World,
};

/// One start of the program.
pub struct Process {
    world: Arc<World>,
    at: At,
    wire: Wire,
    session: Session,
    /// Whether nothing will get in its way.
    is_undisturbed: bool,
}

impl World {
    pub fn run(self: &Arc<Self>, at: At, command: Command, mishaps: &[(Moment, Mishap)]) {
        let process = Process::start(self, at, mishaps);
        self.state().oracle.count("commands");
        let ended = panic::catch_unwind(AssertUnwindSafe(|| process.execute(command)));
        process.wire.clear_obstacles();
        let mut state = self.state();
        let ending = match ended {
            Ok(Ok(Some(run))) => {
                let outcomes: Vec<_> = run.writes.iter().map(|write| write.outcome.to_string()).collect();
                format!("{outcomes:?} {}", run.stopped.map(|error| error.message).unwrap_or_default())
            }
            Ok(Ok(None)) => "done".into(),
            Ok(Err(error)) => error.message,
            Err(payload) if payload.is::<Death>() => {
                state.oracle.count("deaths");
                "killed".into()
            }
            Err(payload) => panic::resume_unwind(payload),
        };
        state.oracle.trace.push(format!("    {command:?}: {ending}"));
    }
}

impl Process {
    pub fn start(world: &Arc<World>, at: At, mishaps: &[(Moment, Mishap)]) -> Self {
        let mut state = world.state();
        let git = &state.checkouts[&at];
        let Workspace { repo, project } = Workspace::discover(&git.dir).unwrap();
        let committed = git.files(git.head());
        let mut texts = git.articles();
        texts.retain(|path, text| committed.get(path).is_none_or(|&blob| git.text(blob) != *text));
        texts.values().for_each(|text| state.oracle.show_uncommitted(at, Post::parse(text).version()));

        let wire = Wire::new(world.clone(), at, mishaps);
        let reader = Reader::new(Connection {
            host: "http://localhost".parse().unwrap(),
            key: ApiKey::new(sandbox::KEY).unwrap(),
            transport: Box::new(wire.clone()),
            clock: world.clock.clone(),
            watch: wire.watch.clone(),
        });
        let session = Session::new(Workspace::new(repo.without_sync(), project), reader);
        let is_undisturbed = mishaps.is_empty() && state.traffic.is_quiet();
        Self { world: world.clone(), at, wire, session, is_undisturbed }
    }

    fn execute(&self, command: Command) -> Result<Option<Run>> {
        let stored_before = self.world.state().traffic.stored.len();
        let run = match command {
            // Both take the user's word for which article a file is.
            Command::Overwrite(_) | Command::Pull { .. } if self.world.has_a_wrong_id(self.at) => {
                return Ok(None);
            }
            Command::Apply => self.apply(&PlanOptions::default())?,
            Command::ApplyOnly(key) => {
                self.apply(&PlanOptions { only: vec![self.selector(key)?], ..PlanOptions::default() })?
            }
            Command::Overwrite(key) => {
                self.apply(&PlanOptions { overwrite: vec![self.selector(key)?], ..PlanOptions::default() })?
            }
            Command::SavePlan => return self.save_plan().map(|()| None),
            Command::ApplySaved => self.apply_saved()?,
            Command::Pull { keep_file } => return self.pull(keep_file).map(|()| None),
            Command::Rollback(key) => self.rollback(key)?,
            Command::Undo(age) => self.undo(age)?,
        };
        self.check_report(&run, stored_before);
        Ok(Some(run))
    }

    fn selector(&self, key: Key) -> Result<Selector> {
        let file = self.world.state().posts(self.at).remove(&key);
        file.map(|(path, _)| Selector::Path(path)).ok_or_else(|| Error::new("no such file"))
    }

    pub fn plan(&self) -> Result<Plan> {
        State::take(&self.session, None)?.plan(&PlanOptions::default())
    }

    /// A create that was answered and never stored leaves a record of an article that does not exist.
    pub fn forget_unlisted(&self) {
        let Session { workspace, host, .. } = &self.session;
        let (bases, _) = workspace.ledger(host).unwrap().bases();
        for id in bases.into_keys().filter(|id| self.world.site.article(id.0).is_none()) {
            ops::forget(&self.session, &Selector::Id(id), || self.session.online().cloned()).unwrap();
        }
    }

    pub fn history(&self) -> Result<History> {
        ops::history(&self.session.workspace, &self.session.host, None, None)
    }

    fn apply(&self, options: &PlanOptions) -> Result<Run> {
        let propose = |state: &mut State| state.propose_files(options);
        ops::apply(&self.session, self.options(options.focus()), propose, |_, proposal| {
            let planned = Planned { id: proposal.steps.id().into(), ..self.planned() };
            self.wire.run().plan = planned;
            self.prefer_files(|path| options.overwrite.contains(&Selector::Path(path.into())));
            self.show(&proposal.plan);
            Ok(())
        })
    }

    fn options(&self, focus: Option<&Selector>) -> ApplyOptions {
        ApplyOptions { focus: focus.cloned(), push: self.world.setup.push, ..ApplyOptions::default() }
    }

    /// A plan that this checkout makes now, without its id.
    fn planned(&self) -> Planned {
        let paths =
            self.world.state().posts(self.at).into_iter().map(|(key, (path, _))| (key, path)).collect();
        Planned { id: String::new(), author: self.at, paths }
    }

    fn show(&self, plan: &Plan) {
        let drifts = plan.drifts().map(|(change, drift)| format!("    {}: {drift:?}", change.path));
        let problems =
            plan.problems.iter().map(|problem| format!("    {}: {}", problem.path, problem.message));
        let mut state = self.world.state();
        plan.drifts().for_each(|_| state.oracle.count("drifts shown"));
        state.oracle.trace.extend(drifts.chain(problems));
        drop(state);
        self.wire.strike(Moment::Prompt);
    }

    fn save_plan(&self) -> Result<()> {
        let mut state = State::take(&self.session, None)?;
        let plan = state.plan(&PlanOptions::default())?;
        let saved = (self.planned(), state.plan_file(&plan)?);
        self.world.state().saved_plan = Some(saved);
        Ok(())
    }

    fn apply_saved(&self) -> Result<Run> {
        let (planned, bytes) = self.world.state().saved_plan.clone().ok_or_else(|| Error::new("no plan"))?;
        let saved = SavedPlan::decode(&bytes).unwrap();
        self.wire.run().plan = Planned { id: saved.id().into(), ..planned };
        ops::apply(&self.session, self.options(None), |state| state.propose_saved(&saved), |_, _| Ok(()))
    }

    /// The user has chosen these files over the live articles that this run has read.
    fn prefer_files(&self, is_chosen: impl Fn(&str) -> bool) {
        let (run, mut state) = (self.wire.run(), self.world.state());
        let posts = state.posts(self.at);
        for (_, live) in run.seen.values() {
            if let Some((_, post)) =
                posts.get(&key_in(&live.body_markdown)).filter(|(path, _)| is_chosen(path))
            {
                state.oracle.prefer(&post.version(), &version_of(live));
            }
        }
    }

    fn pull(&self, keep_file: bool) -> Result<()> {
        let before = self.world.state().checkouts[&self.at].articles();
        let pulled = ops::pull(&self.session, &PullOptions { keep_file, ..PullOptions::default() })?;
        if keep_file {
            self.prefer_files(|path| pulled.files.iter().any(|file| file.path == path));
        }
        let mut state = self.world.state();
        for file in &pulled.files {
            state.oracle.count("files pulled");
            let text = state.checkouts[&self.at].articles().remove(&file.path).unwrap();
            let live = self.world.site.article(file.id.0).unwrap();
            if key_in(&live.body_markdown) != key_in(&before[&file.path]) {
                state.oracle.fail(
                    Rule::TheRightArticleIsWritten,
                    format!("another post was pulled into {}", file.path),
                );
                return Ok(());
            }
            version_of(&live).iter().for_each(|token| _ = state.oracle.only_on_dev.remove(token));
            let post = conflict_sides(&text).map_or_else(
                || Post::parse(&text),
                |[ours, theirs]| {
                    let post = Post::merge(None, &ours, &theirs, |a, b| state.oracle.mint(&[a, b]));
                    state.write(self.at, &file.path, &post);
                    post
                },
            );
            let tokens = post.version().map(|token| token.to_string()).join(" ");
            state.oracle.trace.push(format!("    {}: {:?}, now {tokens}", file.path, file.result));
        }
        Ok(())
    }

    fn rollback(&self, key: Key) -> Result<Run> {
        let last = self.world.state().traffic.stored.iter().rfind(|write| write.key == key).cloned();
        let article = self.selector(key)?;
        let run = self.take_back(Some(&article), |state| state.rollback(&article, None))?;

        let mut state = self.world.state();
        let is_verified = run.writes.iter().any(|write| write.outcome == Outcome::Verified);
        // Only of its own verified write is the checkout sure to know that it was the last.
        let last = last.filter(|write| write.is_verified && write.sender == state.checkouts[&self.at].dir);
        if let Some(expected) =
            last.and_then(|write| write.read).filter(|_| is_verified && self.is_undisturbed)
        {
            state.oracle.count("rollbacks compared");
            let [expected, found] = [&expected, &self.world.live(key).unwrap()].map(version_of);
            let body = Slot::Opening as usize..;
            if expected[body.clone()] != found[body] {
                state.oracle.fail(Rule::RollbackRestores, format!("expected {expected:?}, found {found:?}"));
            }
        }
        Ok(run)
    }

    fn undo(&self, age: usize) -> Result<Run> {
        let revisions = self.history()?.revisions;
        let rev = &revisions.get(age).or(revisions.last()).ok_or_else(|| Error::new("no history"))?.rev;
        self.take_back(None, |state| state.undo(rev.as_str()))
    }

    fn take_back(
        &self,
        focus: Option<&Selector>,
        propose: impl FnMut(&mut State) -> Result<Proposal>,
    ) -> Result<Run> {
        let posts = self.world.state().posts(self.at);
        let run = ops::apply(&self.session, self.options(focus), propose, |_, proposal| {
            let mut state = self.world.state();
            // The user gives up what the files say. That is no leave to replace anything else.
            for restored in proposal.plan.writes().map(|write| Post::parse(&write.file.text)) {
                state.oracle.prefer(&restored.version(), &posts[&restored.key].1.version());
            }
            let id = format!("proposal {}", state.oracle.trace.len());
            drop(state);
            let planned = Planned { id, ..self.planned() };
            self.wire.run().plan = planned;
            self.show(&proposal.plan);
            Ok(())
        });
        let mut state = self.world.state();
        for (key, (_, restored)) in state.posts(self.at) {
            state.oracle.prefer(&restored.version(), &posts[&key].1.version());
        }
        run
    }

    /// Checks what a run said and left in the ledger.
    fn check_report(&self, run: &Run, stored_before: usize) {
        let state = &mut *self.world.state();
        for write in run.writes.iter().filter(|write| write.outcome == Outcome::Verified) {
            let key = key_in(&self.world.site.article(write.id.unwrap().0).unwrap().body_markdown);
            let sender = &state.checkouts[&self.at].dir;
            let mut stored =
                state.traffic.stored[stored_before..].iter_mut().filter(|write| write.key == key).peekable();
            if stored.peek().is_none() {
                state
                    .oracle
                    .fail(Rule::VerifiedMeansStored, format!("nothing was stored for {}", write.path));
            }
            stored.filter(|write| write.sender == *sender).for_each(|write| write.is_verified = true);
        }
        if let Some(intent) = open_intent(&state.known_records(self.at)).filter(|_| self.is_undisturbed) {
            state.oracle.fail(Rule::EveryIntentEnds, format!("{intent} has no outcome"));
        }
    }
}
