//! Applying a plan: compare, snapshot, write, verify, record.

mod admit;
mod conclude;
mod deliver;
pub mod follow_up;
mod run;

use std::cmp::Reverse;

pub use self::run::{Outcome, Run, WriteReport};
use self::{admit::Pending, deliver::Sender};
use super::{
    session::Session,
    survey::{Observed, Survey},
};
use crate::{
    Error, Result, Status,
    forem::{Progress, WINDOW},
    ledger::{
        Agreement, Checkout, Event, Folder, GitStatus, Intent, IntentRecord, LEASE, LiveState, Mismatch,
        NewRecord, Origin, Recorder, Role,
    },
    plan::{Agreed, FileVersion, SavedPlan, Target},
};

/// Applies a plan that was just made from `survey`, under the same lock.
pub fn apply(recorder: &mut Recorder, survey: Survey, plan: &SavedPlan) -> Result<Run> {
    Applier { session: survey.session, recorder, observed: survey.observed, plan, was_planned_here: true }
        .run()
}

/// Applies a plan from a file.
pub fn apply_saved(session: &Session, recorder: &mut Recorder, plan: &SavedPlan) -> Result<Run> {
    plan.ensure_host(session.reader.host())?;
    let (mut observed, ()) = Observed::take(session, Some(recorder), |_| ())?;
    plan.ensure_account(observed.listing.account())?;
    let steps = plan.steps();
    let targets = steps.writes.iter().flat_map(|(write, _)| &write.target);
    let targets = targets.chain(steps.agreements.iter().map(|(agreed, _)| &agreed.target));
    observed.listing.find(&session.reader, targets.map(|target| target.id))?;
    if steps.creates().next().is_some() {
        observed.listing.complete(&session.reader)?;
    }
    let was_planned_here = session.workspace.repo.remembers(plan.id());
    Applier { session, recorder, observed, plan, was_planned_here }.run()
}

/// Fails if `plan` has gone stale since `survey` was taken.
pub fn ensure_fresh(survey: &mut Survey, plan: &SavedPlan) -> Result<()> {
    admit::refresh(&survey.session.reader, &mut survey.observed.listing, plan)?;
    admit::sort_out(&survey.observed, plan).map(drop)
}

struct Applier<'a, 's, 'r> {
    session: &'s Session,
    recorder: &'a mut Recorder<'r>,
    observed: Observed<'s>,
    plan: &'a SavedPlan,
    /// Known only of plans that hold uncommitted text.
    was_planned_here: bool,
}

impl Applier<'_, '_, '_> {
    /// An error means that nothing was sent. Once anything was, the [`Run`] tells what.
    fn run(mut self) -> Result<Run> {
        let mut run = self.round()?;
        if run.stopped.is_none() {
            match follow_up::plan(self.plan, &run, &self.observed) {
                Ok(None) => {}
                Ok(Some(plan)) => run.absorb(Applier { plan: &plan, ..self }.round()),
                Err(error) => run.absorb(Err(error)),
            }
        }
        Ok(run)
    }

    fn round(&mut self) -> Result<Run> {
        let reader = &self.session.reader;
        admit::refresh(reader, &mut self.observed.listing, self.plan)?;
        let (done, mut pending) = admit::sort_out(&self.observed, self.plan)?;
        // From the end of the server's list, since publishing a draft shifts only the rows after it.
        // Creates shift every row, and so come last.
        let position =
            |next: &Pending| next.before.as_ref().and_then(|live| self.observed.listing.position(live.id()));
        pending.sort_by_key(|next| Reverse(position(next)));

        let mut records = std::mem::take(&mut self.observed.recovered);
        let recovered = records.len();
        for (agreed, source) in &self.plan.steps().agreements {
            records.extend(self.agreement(agreed, source)?);
        }
        let mut run = Run::new(self.plan, done, records.len() - recovered, recovered);
        let mut writes = Vec::new();
        for next in pending {
            let (record, write) = self.intent(next)?;
            records.push(record);
            writes.push(write);
        }

        let leased_at = reader.clock().now();
        let message = run.commit_message(if writes.is_empty() { "Record" } else { "Snapshot" }, &records);
        let snapshots = self.recorder.snapshot(&records, &message);
        let snapshots = snapshots
            .map_err(|error| error.context("nothing was written, since the snapshot was not stored"))?;
        if writes.is_empty() {
            return Ok(run);
        }

        let snapshot = records;
        let takeover = self.wait_for_other_jobs(&writes);
        let mut sender = Sender::new(
            reader,
            self.recorder,
            &mut self.observed.listing,
            self.plan.steps().newcomers(),
            leased_at,
        );
        let (answers, stopped) = match takeover {
            Ok(()) => sender.deliver_all(&snapshots),
            Err(interrupted) => (Vec::new(), Some(interrupted)),
        };
        run.stopped = stopped;

        reader.watch().tell(Progress::Verifying);
        let records = conclude::conclude(reader, &mut self.observed, &writes, answers, &mut run);
        if let Err(error) = self.recorder.record(&records, &run.commit_message("Record", &records)) {
            let hint =
                "Fix that and run `byline apply` again: it works the outcomes out from the stored intents.";
            run.stop(
                Error { status: Status::Failed, ..error }.context("the outcomes were not stored").hint(hint),
            );
        }
        if self.plan.steps().writes.iter().any(|(write, _)| write.links.is_some()) {
            snapshot.iter().chain(&records).for_each(|record| self.observed.ledger.assume(record));
        }
        run.outcomes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(run)
    }

    /// A job that announced the same write may be slow rather than dead. It looks at the ledger again within
    /// its lease, and then finds this run's intent and stops.
    fn wait_for_other_jobs(&self, writes: &[IntentRecord]) -> Result<()> {
        let is_same = |theirs: &IntentRecord, ours: &IntentRecord| match ours.name.folder {
            Folder::New => theirs.origin.path == ours.origin.path,
            folder => theirs.name.folder == folder,
        };
        // The lock shows that this clone's own earlier runs are over.
        let is_contested = |theirs: &IntentRecord| {
            !self.observed.ledger.is_own(&theirs.name) && writes.iter().any(|ours| is_same(theirs, ours))
        };
        if !self.recorder.is_shared() || !self.observed.in_flight.iter().any(is_contested) {
            return Ok(());
        }
        let duration = LEASE + WINDOW;
        self.session
            .reader
            .watch()
            .tell(Progress::Waiting { duration, reason: "a job that may still be running" });
        self.session.reader.wait(duration)
    }

    /// `None` if the article or its base has moved since the plan, which does no harm.
    fn agreement(&self, Agreed { file, target }: &Agreed, source: &Checkout) -> Result<Option<NewRecord>> {
        let Observed { ledger, listing, .. } = &self.observed;
        let Some(live) = listing.get(target.id).filter(|live| live.fingerprint() == target.fingerprint)
        else {
            return Ok(None);
        };
        if ledger.names_since(target.id, target.next_number).next().is_some() {
            return Ok(None);
        }
        let agreement = Agreement {
            file: file.state.clone(),
            live: LiveState::new(live),
            mismatch: Mismatch::default(),
            fault: None,
        };
        let record = self.record(file, Some(target), source, Event::Base(agreement))?;
        Ok(Some(record.with_text(Role::After, &live.body_markdown)))
    }

    fn intent(&self, Pending { write, source, before }: Pending) -> Result<(NewRecord, IntentRecord)> {
        let intent = Intent {
            file: write.file.state.clone(),
            before: before.as_ref().map(LiveState::new),
            highest_id: self.observed.listing.highest_id(),
            fields: write.fields.clone(),
            edits_body: write.edits_body,
            payload: write.payload.clone(),
        };
        let mut record =
            self.record(&write.file, write.target.as_ref(), source, Event::Intent(intent.clone()))?;
        if let Some(before) = &before {
            record = record.with_text(Role::Before, &before.body_markdown);
        }
        let (name, origin) = (record.name.clone(), record.record.origin.clone());
        Ok((
            record,
            IntentRecord {
                name,
                origin,
                intent,
                file_text: write.file.text.clone(),
                before,
                was_missed: false,
            },
        ))
    }

    fn record(
        &self,
        file: &FileVersion,
        target: Option<&Target>,
        source: &Checkout,
        event: Event,
    ) -> Result<NewRecord> {
        let (steps, repo) = (self.plan.steps(), &self.session.workspace.repo);
        let mut source = source.clone();
        if let (GitStatus::Committed, Some(commit)) = (source.status, source.commit)
            && repo.head()? != Some(commit)
            && !repo.is_in_history(commit)?
        {
            source.status = GitStatus::CommittedElsewhere;
        }
        if source.status == GitStatus::Uncommitted
            && !self.was_planned_here
            && self.session.workspace.project.read(&file.path).ok().as_ref() != Some(&file.text)
        {
            source.status = GitStatus::UncommittedElsewhere;
        }
        let origin = Origin {
            time: self.session.now(),
            host: steps.host.clone(),
            account: steps.account.clone(),
            actor: self.session.actor.clone(),
            run: self.plan.id().to_owned(),
            reason: steps.reason.clone(),
            request: steps.request.clone(),
            path: file.path.clone(),
            source,
            follows: target.and_then(|target| target.base.clone()),
        };
        let folder = target.map_or(Folder::New, |target| Folder::Article(target.id));
        // The plan may have known records that this checkout does not.
        let number =
            self.observed.ledger.next_number(folder).max(target.map_or(0, |target| target.next_number));
        Ok(NewRecord::new(folder, number, origin, event).with_text(Role::File, &file.text))
    }
}
