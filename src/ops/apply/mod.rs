//! The protocol. Every write of every front end goes through [`apply`], from top to bottom.

mod admit;
mod conclude;
mod files;
mod follow_up;
mod intents;
mod run;
mod send;
mod uploads;

pub use self::run::{Outcome, Run};
use self::{
    admit::{Admitted, admit},
    conclude::conclude,
    send::Sender,
};
pub(crate) use self::{files::FileEdit, run::WriteReport};
use super::{gather::State, proposal::Proposal, session::Session};
use crate::{
    Error, ErrorKind, Result, Status,
    forem::Progress,
    ledger::{IntentRecord, Reason, Recorder},
    plan::SavedPlan,
    source::Selector,
};

#[derive(Clone, Debug, Default)]
pub struct ApplyOptions {
    /// The one article that the proposal is about, if that is known beforehand.
    pub focus: Option<Selector>,
    /// Records go to the remote's ledger branch instead of the current one.
    pub push: bool,
    pub allow_bulk: bool,
    /// Take the lock only once a proposal is approved, for a caller that mostly previews.
    pub locks_late: bool,
}

/// `propose` says what to write and `approve` may refuse it; neither writes anything. An error means that nothing
/// was sent. Once anything was, the [`Run`] tells what.
pub fn apply<'s, E: From<Error>>(
    session: &'s Session,
    options: ApplyOptions,
    mut propose: impl FnMut(&mut State<'s>) -> Result<Proposal, E>,
    mut approve: impl FnMut(&State, &Proposal) -> Result<(), E>,
) -> Result<Run, E> {
    let workspace = &session.workspace;
    let mut lock = (!options.locks_late).then(|| workspace.recorder(options.push)).transpose()?;
    let (mut recorder, mut state, mut proposal) = loop {
        let tips = workspace.ledger_tips()?;
        let mut state = State::take_for(session, lock.as_ref(), options.focus.as_ref())?;
        let proposal = propose(&mut state)?;
        if !options.allow_bulk {
            proposal.plan.ensure_not_bulk()?;
        }
        approve(&state, &proposal)?;
        if let Some(recorder) = lock.take() {
            break (recorder, state, proposal);
        }
        let recorder = workspace.recorder(options.push)?;
        if workspace.ledger_tips()? == tips {
            break (recorder, state, proposal);
        }
        // Another run came before the lock, so what was approved may be out of date.
        lock = Some(recorder);
    };

    // The diffs and the renderings have done their work, and take more memory than the writes.
    proposal.plan = state.empty_plan();
    state.drop_renderings();
    proposal.trailer.iter().for_each(|trailer| recorder.mark(trailer));

    // A plan that has gone stale changes no file and uploads nothing. A file whose write is refused is put back.
    let admitted = admit(&mut state, &proposal.steps)?;
    files::edit(workspace, &mut recorder, &proposal.edits)?;
    let run = upload_and_write(&mut state, &mut recorder, &proposal, admitted);
    Ok(files::put_back_refused(workspace, &mut recorder, &proposal.edits, run)?)
}

fn upload_and_write(
    state: &mut State,
    recorder: &mut Recorder,
    proposal: &Proposal,
    admitted: Admitted,
) -> Result<Run> {
    let filled_in;
    let (mut steps, mut admitted) = (&proposal.steps, admitted);
    if admitted.pending.iter().any(|pending| pending.write.uploads().next().is_some()) {
        let stopped;
        (filled_in, stopped) = uploads::upload(state, recorder, steps, &admitted)?;
        // Uploads take time, so the articles are compared once more.
        steps = &filled_in;
        admitted = admit(state, steps)?;
        admitted.done.extend(stopped);
    }
    let mut run = write(state, recorder, proposal, steps, admitted)?;

    // Links to articles that have only now got their address take a second write.
    let second = follow_up::plan(steps, &run, &state.refresh).and_then(|steps| {
        let Some(steps) = steps else { return Ok(None) };
        let admitted = admit(state, &steps)?;
        write(state, recorder, proposal, &steps, admitted).map(Some)
    });
    run.absorb(second);
    Ok(run)
}

fn write(
    state: &mut State,
    recorder: &mut Recorder,
    proposal: &Proposal,
    steps: &SavedPlan,
    admitted: Admitted,
) -> Result<Run> {
    let (session, reader) = (state.session, state.session.online()?);
    let (intents, agreements) = intents::prepare(state, steps, admitted.pending, proposal.was_planned_here)?;
    let recovered = std::mem::take(&mut state.refresh.recovered);
    let mut run = Run::new(steps, admitted.done, agreements.len(), recovered.len());
    let writes: Vec<_> = intents.iter().map(|intent| intent.record().clone()).collect();

    // Snapshot.
    if steps.steps().reason != Reason::FillInLinks {
        // What `publish` commits is pushed, so it holds nothing of other files.
        let is_wanted =
            |path: &str| proposal.trailer.is_none() || proposal.edits.iter().any(|edit| edit.path == path);
        recorder.catch_up(state.ledger(), |id| state.path_of(id), is_wanted)?;
        recorder.catch_up_uploads(
            state.ledger(),
            writes.iter().flat_map(|write| write.intent.file.images.values()),
        );
    }
    let leased_at = session.now();
    let snapshots = recorder
        .snapshot(intents, &[recovered, agreements].concat())
        .map_err(|error| error.context("nothing was written, since the snapshot was not stored"))?;
    if let Some(footer) = state.project().footer.as_ref().filter(|_| writes.len() + run.agreements > 0) {
        session.workspace.remember_footer(&run.id, footer);
    }
    if writes.is_empty() {
        return Ok(run);
    }

    // Check and send, one write after another.
    let sender = Sender::new(reader, recorder, &mut state.refresh, steps.steps(), leased_at);
    let (answers, stopped) = sender.send_all(snapshots, &writes);
    run.stopped = stopped;

    // Read back, and record.
    reader.watch().tell(Progress::Verifying);
    let outcomes = conclude(reader, &mut state.refresh, &writes, answers, &mut run);
    if let Err(error) = recorder.record(&outcomes) {
        run.stop(outcomes_not_stored(error));
    }
    if steps.steps().writes.iter().any(|(write, _)| write.links.is_some()) {
        let records = writes.iter().map(IntentRecord::with_texts).chain(outcomes);
        records.for_each(|record| state.refresh.ledger.assume(&record));
    }
    run.writes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(run)
}

fn outcomes_not_stored(error: Error) -> Error {
    let hint = "Fix that and run `byline apply` again: it records them, and writes nothing twice.";
    Error { kind: ErrorKind::Unrecorded, status: Status::Failed, ..error }
        .context("the outcomes were not stored")
        .hint(hint)
}
