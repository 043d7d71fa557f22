//! Whether a plan may still run. Each of its writes is done, pending or stale, and one stale refuses all.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::run::{Outcome, WriteReport};
use crate::{
    Error, ErrorKind, Result,
    content::{ArticleId, Live},
    forem::{Listing, Reader, WINDOW},
    ledger::{Checkout, Folder},
    ops::gather::{Refresh, State},
    plan::{SavedPlan, Write},
};

pub(crate) struct Pending<'p> {
    pub write: &'p Write,
    pub source: &'p Checkout,
    /// `None` for a create.
    pub before: Option<Live>,
}

pub(crate) struct Admitted<'p> {
    /// By an earlier run of the same plan, or stopped by an upload.
    pub done: Vec<WriteReport>,
    /// In the order in which they are sent.
    pub pending: Vec<Pending<'p>>,
}

enum WriteState {
    Done(Box<WriteReport>),
    Pending(Option<Box<Live>>),
    Stale(&'static str),
}

/// Reads the plan's articles again if someone took their time over the question.
fn reread_if_old(reader: &Reader, listing: &mut Listing, plan: &SavedPlan) -> Result<()> {
    let writes = &plan.steps().writes;
    if writes.is_empty() || reader.clock().since(listing.last_answered_at()) <= WINDOW {
        return Ok(());
    }
    match writes.iter().map(|(write, _)| Some(write.target.as_ref()?.id)).collect::<Option<Vec<ArticleId>>>()
    {
        Some(ids) => listing.reread(reader, &ids),
        None => listing.reread_all(reader),
    }
}

pub(crate) fn admit<'p>(state: &mut State, plan: &'p SavedPlan) -> Result<Admitted<'p>> {
    reread_if_old(state.session.online()?, &mut state.refresh.listing, plan)?;
    let refresh = &state.refresh;
    let writes = &plan.steps().writes;
    let created = already_created(refresh, plan);
    let exists = |create: &Write| created.contains(create.file.path.as_str());

    let (mut done, mut pending, mut stale) = (Vec::new(), Vec::new(), Vec::new());
    for (write, source) in writes {
        match write_state(refresh, plan, write, exists)? {
            WriteState::Done(outcome) => done.push(*outcome),
            WriteState::Pending(before) => {
                pending.push(Pending { write, source, before: before.map(|live| *live) })
            }
            WriteState::Stale(cause) => stale.push(format!("\n  {} {cause}", write.file.path)),
        }
    }
    if stale.is_empty() {
        // From the end of the server's list, since publishing a draft shifts only the rows after it.
        // Creates shift every row, and so come last.
        pending.sort_by_key(|next| {
            Reverse(next.before.as_ref().and_then(|live| refresh.listing.position(live.id())))
        });
        return Ok(Admitted { done, pending: in_order_of_series(pending) });
    }
    Err(Error::drift(format!("the plan is stale, so nothing was written:{}", stale.concat()))
        .of_kind(ErrorKind::Stale)
        .hint("Run `byline plan` to see what changed."))
}

/// Moves each part of a series right behind the part that it follows.
fn in_order_of_series(pending: Vec<Pending>) -> Vec<Pending> {
    let paths: HashSet<&String> = pending.iter().map(|next| &next.write.file.path).collect();
    let (mut followers, mut firsts) = (HashMap::new(), Vec::new());
    for next in pending {
        match next.write.after.as_ref().filter(|earlier| paths.contains(earlier)) {
            Some(earlier) => _ = followers.insert(earlier, next),
            None => firsts.push(next),
        }
    }
    let mut ordered = Vec::new();
    for first in firsts {
        ordered.extend(std::iter::successors(Some(first), |part| followers.remove(&part.write.file.path)));
    }
    ordered
}

/// The paths of the plan's creates that someone has made since.
fn already_created(refresh: &Refresh, plan: &SavedPlan) -> HashSet<String> {
    let (steps, Refresh { ledger, listing, .. }) = (plan.steps(), refresh);
    let creates: Vec<_> = steps.creates().map(|create| (&create.fields, &create.payload)).collect();
    if creates.is_empty() {
        return HashSet::new();
    }
    let listed = steps.creates().zip(steps.newcomers().have(&creates, listing));
    let listed = listed.filter(|(_, is_listed)| *is_listed).map(|(create, _)| create.file.path.clone());
    let newer = ledger.articles().filter(|&id| Some(id) > steps.highest_id && listing.get(id).is_some());
    listed.chain(newer.filter_map(|id| Some(ledger.base(id).ok()??.origin.path))).collect()
}

fn write_state(
    refresh: &Refresh,
    plan: &SavedPlan,
    write: &Write,
    exists: impl Fn(&Write) -> bool,
) -> Result<WriteState> {
    let Refresh { ledger, listing, damage, .. } = refresh;
    let (path, folder) =
        (&write.file.path, write.target.as_ref().map_or(Folder::New, |target| Folder::Article(target.id)));
    if let Some(damage) = damage.iter().find(|damage| damage.folder == folder) {
        return Err(damage.clone().into());
    }
    if let Some(base) = ledger.written_by(plan.id(), path)? {
        let outcome = base
            .agreement
            .fault
            .clone()
            .map_or(Outcome::AlreadyDone, |fault| Outcome::Unverified { cause: fault });
        let report = WriteReport::new(path, write.target.is_none(), outcome)
            .stored(&base.name.rev, &base.agreement.live.article);
        return Ok(WriteState::Done(report.into()));
    }
    let Some(target) = &write.target else {
        return Ok(if exists(write) {
            WriteState::Stale("has been created on DEV since")
        } else {
            WriteState::Pending(None)
        });
    };
    // Also finds damage that would otherwise show only after the write.
    let intent = ledger.base(target.id)?.and_then(|base| ledger.intent_of(&base.name.rev));
    intent.map(|name| ledger.record(name)).transpose()?;
    Ok(match listing.get(target.id) {
        None => WriteState::Stale("is no longer listed on DEV"),
        Some(live) if live.fingerprint() != target.fingerprint => WriteState::Stale("has changed on DEV"),
        // Written and then put back: the same fingerprint, but no longer the situation that was reviewed.
        Some(_) if ledger.has_written_since(target.id, target.next_number) => {
            WriteState::Stale("has been written by another plan")
        }
        Some(live) => WriteState::Pending(Some(live.clone().into())),
    })
}
