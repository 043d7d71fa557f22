//! The end of every history: the faults stop, a user does what byline asks, and nothing is left to do.

use std::sync::Arc;

use byline::testing::{Plan, Problem, WriteStatus, sandbox::Article};

use crate::{
    command::Process,
    history::{At, Command, Step},
    oracle::{RENAMED_DUPLICATES, Rule, Violation},
    post::{Post, Token, key_in, version_of},
    world::World,
};

impl World {
    pub fn settle(self: &Arc<Self>, at: At) {
        self.land_late_writes(usize::MAX);
        self.take(&Step::RunJobs);
        let run = |command| self.take(&Step::Byline(at, command, Vec::new()));
        run(Command::Apply);
        self.take(&Step::RunJobs);
        let Some(plan) = self.plan(at) else { return };
        if plan.problems.is_empty() && plan.drifts().next().is_none() {
            return self.check_settled(at, &plan);
        }
        self.correct_files(at);
        Process::start(self, at, &[]).forget_unlisted();
        let Some(plan) = self.plan(at) else { return };
        let files = self.state().checkouts[&at].articles();
        let drifted: Vec<_> = plan.drifts().map(|(change, _)| key_in(&files[&change.path])).collect();
        if drifted.is_empty() {
            run(Command::Apply);
        } else if self.setup.settles_by_pull {
            run(Command::Pull { keep_file: false });
            self.correct_files(at);
            run(Command::Apply);
        } else {
            drifted.into_iter().for_each(|key| run(Command::Overwrite(key)));
        }
        self.take(&Step::RunJobs);
        if let Some(plan) = self.plan(at) {
            self.check_settled(at, &plan);
        }
    }

    fn plan(self: &Arc<Self>, at: At) -> Option<Plan> {
        if self.state().oracle.is_over() {
            return None;
        }
        let plan = Process::start(self, at, &[]).plan();
        plan.map_err(|error| self.state().oracle.fail(Rule::ApplySettles, error.message)).ok()
    }

    /// Whether some file has the `id` of another post.
    pub fn has_a_wrong_id(&self, at: At) -> bool {
        let posts = self.state().posts(at);
        posts
            .values()
            .any(|(_, post)| post.id().is_some_and(|id| self.live(post.key).is_none_or(|live| live.id != id)))
    }

    /// Takes out the ids that were copied, and the links, which may lead to a draft. Nothing else is the writer's
    /// mistake, so byline must work the rest out by itself.
    fn correct_files(&self, at: At) {
        let mut state = self.state();
        for key in state.posts(at).into_keys() {
            let id = self.live(key).map(|live| live.id);
            state.edit(at, key, |post, _| {
                post.set_id(post.id().filter(|&typed| Some(typed) == id));
                post.relink(None);
            });
        }
    }

    /// Every write that the history calls verified was stored, and a plan reports an article that DEV stored twice.
    pub fn check_history(self: &Arc<Self>, at: At) {
        if self.state().oracle.violation.is_some() {
            return;
        }
        if self.state().oracle.is_void {
            return self.check_duplicates();
        }
        let revisions = Process::start(self, at, &[]).history().unwrap().revisions;
        let state = &mut *self.state();
        let records = state.known_records(at);
        for revision in revisions.iter().filter(|revision| revision.outcome == WriteStatus::Verified) {
            let is_its_file =
                |path: &&String| path.contains(revision.rev.as_str()) && path.ends_with(".file.txt");
            let file =
                Post::parse(&state.checkouts[&at].text(records[records.keys().find(is_its_file).unwrap()]));
            let changed: Vec<_> = revision.changed.iter().map(ToString::to_string).collect();
            let was_sent = |token: &Token| {
                token.number != 0 && changed.iter().any(|part| part == token.slot.field().unwrap_or("body"))
            };
            let was_live = |token: Token| state.oracle.ever_live.contains(&(revision.id.unwrap().0, token));
            let is_stored = state.traffic.stored.iter().any(|write| write.key == file.key)
                && file.version().into_iter().filter(was_sent).all(was_live);
            if !is_stored {
                state
                    .oracle
                    .fail(Rule::VerifiedMeansStored, format!("the history vouches for {}", revision.rev));
            }
        }
    }

    /// A post that was created twice from one path is reported in every checkout that has its file.
    fn check_duplicates(self: &Arc<Self>) {
        let key = |live: &Article| key_in(&live.body_markdown);
        let Some(second) = &self.site.articles().pop() else { return };
        let stored = self.state().traffic.stored.clone();
        let creates = stored.iter().filter(|write| write.read.is_none() && write.key == key(second));
        match Vec::from_iter(creates.map(|write| &write.plan.paths[&write.key]))[..] {
            [first, again] if first == again => {}
            [_, _] => return self.state().oracle.count(RENAMED_DUPLICATES),
            _ => return,
        }
        let checkouts = Vec::from_iter(self.state().checkouts.keys().copied());
        for at in checkouts {
            let Some((path, _)) = self.state().posts(at).remove(&key(second)) else { continue };
            let plan = Process::start(self, at, &[]).plan().unwrap();
            let oracle = &mut self.state().oracle;
            let is_about_it =
                |problem: &Problem| problem.path == path && problem.message.contains(&second.id.to_string());
            oracle.count("duplicates reported");
            if !plan.problems.iter().any(is_about_it) {
                let detail = format!("checkout {at} says nothing of article {}", second.id);
                oracle.violation = Some(Violation { rule: Rule::DuplicatesAreReported, detail });
            }
        }
    }

    fn check_settled(&self, at: At, plan: &Plan) {
        let mut state = self.state();
        let changes = plan.changes.iter().map(|change| format!("{}: {:?}", change.path, change.drift()));
        let problems = plan.problems.iter().map(|problem| format!("{}: {}", problem.path, problem.message));
        let mut left: Vec<_> = changes.chain(problems).collect();
        for (key, (path, post)) in state.posts(at) {
            let live = self.live(key).as_ref().map(version_of);
            let unmet = post.version().into_iter().filter(|token| token.number != 0);
            let unmet = unmet.filter(|token| live.is_none_or(|live| !live.contains(token)));
            left.extend(unmet.map(|token| format!("{path}: {token} is not live")));
        }
        if !left.is_empty() {
            state.oracle.fail(Rule::ApplySettles, left.join("; "));
        }
    }
}
