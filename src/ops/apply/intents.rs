//! The records that a plan's steps start with.

use super::admit::Pending;
use crate::{
    Result,
    ledger::{
        Agreement, Checkout, Event, Folder, GitStatus, Intent, LiveState, Mismatch, NewIntent, NewRecord,
        Operation, Origin, Role,
    },
    ops::{
        gather::{Refresh, State},
        session::Session,
    },
    plan::{Agreed, FileVersion, SavedPlan, Target},
    source::Workspace,
};

/// An intent for each of the `pending` writes, and a base for each of the plan's agreements.
pub(crate) fn prepare(
    state: &State,
    plan: &SavedPlan,
    pending: Vec<Pending>,
    was_planned_here: bool,
) -> Result<(Vec<NewIntent>, Vec<NewRecord>)> {
    let Refresh { ledger, listing, .. } = &state.refresh;
    let origin = |file, target, source| origin(state.session, plan, file, target, source, was_planned_here);
    // The plan may have known records that this checkout does not.
    let number = |target: &Target| ledger.next_number(Folder::Article(target.id)).max(target.next_number);

    let mut intents = Vec::new();
    for Pending { write, source, before } in pending {
        let operation = before.zip(write.target.as_ref()).map_or(Operation::Create, |(before, target)| {
            Operation::Update { before: before.into(), number: number(target) }
        });
        let intent = Intent {
            file: write.file.state.clone(),
            before: None,
            highest_id: listing.highest_id(),
            fields: write.fields.clone(),
            edits_body: write.edits_body,
            payload: write.payload.clone(),
        };
        let origin = origin(&write.file, write.target.as_ref(), source)?;
        intents.push(NewIntent::new(operation, origin, intent, write.file.text.clone()));
    }

    let mut bases = Vec::new();
    for (Agreed { file, target }, source) in &plan.steps().agreements {
        // An article or a base that has moved since the plan is left out, which does no harm.
        let Some(live) = listing.get(target.id).filter(|live| live.fingerprint() == target.fingerprint)
        else {
            continue;
        };
        if ledger.names_since(target.id, target.next_number).next().is_some() {
            continue;
        }
        let agreement = Agreement {
            file: file.state.clone(),
            live: LiveState::new(live),
            mismatch: Mismatch::default(),
            fault: None,
        };
        let origin = origin(file, Some(target), source)?;
        let record =
            NewRecord::new(Folder::Article(target.id), number(target), origin, Event::Base(agreement));
        bases.push(record.with_text(Role::File, &file.text).with_text(Role::After, &live.body_markdown));
    }
    Ok((intents, bases))
}

fn origin(
    session: &Session,
    plan: &SavedPlan,
    file: &FileVersion,
    target: Option<&Target>,
    source: &Checkout,
    was_planned_here: bool,
) -> Result<Origin> {
    let (steps, Workspace { repo, project }) = (plan.steps(), &session.workspace);
    let status = match (source.status, source.commit) {
        (GitStatus::Committed, Some(commit))
            if repo.head()? != Some(commit) && !repo.is_in_history(commit)? =>
        {
            GitStatus::CommittedElsewhere
        }
        (GitStatus::Uncommitted, _)
            if !was_planned_here && project.read(&file.path).ok().as_deref() != Some(&file.text) =>
        {
            GitStatus::UncommittedElsewhere
        }
        (status, _) => status,
    };
    Ok(Origin {
        time: session.now(),
        host: steps.host.clone(),
        account: steps.account.clone(),
        actor: session.actor.clone(),
        run: plan.id().to_owned(),
        reason: steps.reason.clone(),
        request: steps.request.clone(),
        path: file.path.clone(),
        source: Checkout { status, ..source.clone() },
        follows: target.and_then(|target| target.base.clone()),
    })
}
