//! Whether a proposal is written. What readers can see changes only after a preview, and only as previewed.

use std::time::Duration;

use rmcp::model::JsonObject;
use serde_json::json;

use super::{
    Access,
    arguments::Consent,
    known::{Known, Unseen},
    lock,
    outcome::{Refusal, WriteResult},
    tools::{Call, Reply},
};
use crate::{
    Error, ErrorKind, Result,
    content::{ArticleId, Key, Part, Value},
    ledger::{BaseRecord, Folder, Kind, Reason},
    ops::{self, ApplyOptions, Proposal, Session, State},
    plan::{Action, Caution, Change, Plan},
    source::Selector,
    text::Digest,
};

/// A call waits for another byline for 45 seconds in all, since many hosts give up after 60.
const PAUSE: Duration = Duration::from_millis(250);
const PAUSES: usize = 180;

/// Which articles a call writes.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// One, unless it is new, of which it replaces these parts, whatever they hold.
    One(Option<ArticleId>, &'a [Part]),
    /// Those of a plan, or of an earlier run.
    Run,
    /// Those that hold some text. Only a preview tells the client which.
    Search,
}

/// The person behind the client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Person {
    /// The client cannot put a question to them.
    Unreachable,
    NotAskedYet,
    /// They said yes to the change with this fingerprint.
    Approved(String),
    Declined,
}

/// A call apart from its consent. Every fingerprint starts with it, so a repeat can be recognised.
pub(crate) struct Request(String);

enum Verdict {
    Write,
    Ask,
    Withhold(Refusal),
}

/// Why an apply did not go ahead.
enum Stop {
    Answered(Box<Reply>),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs a writing call. `propose` may be asked again, and writes nothing.
pub(crate) fn pass(
    call: &Call,
    consent: &Consent,
    scope: Scope,
    propose: impl Fn(&mut State) -> Result<Proposal>,
) -> Result<Reply> {
    let _turn = lock(&call.engine.writing);
    for _ in 0..PAUSES {
        let session = call.session()?;
        if !session.workspace.repo.is_locked()
            && let Some(reply) = attempt(call, &session, consent, scope, &propose)?
        {
            return Ok(reply);
        }
        call.ensure_not_cancelled()?;
        session.online()?.wait(PAUSE)?;
    }
    Err(Error::new("another byline is still running in this repository, so nothing was written")
        .hint("Call again later. If the answer is the same, tell the user: it may be waiting for their yes."))
}

/// `None` if another byline got in the way.
fn attempt(
    call: &Call,
    session: &Session,
    consent: &Consent,
    scope: Scope,
    propose: impl Fn(&mut State) -> Result<Proposal>,
) -> Result<Option<Reply>> {
    let (workspace, request) = (&session.workspace, Request::new(call.tool, &call.arguments));
    let tips = workspace.ledger_tips()?;
    let propose = |state: &mut State| {
        // Replacing text or rolling back a second time would write again, whereas a run over several articles
        // finds what it has left to do.
        let is_repeat =
            matches!(scope, Scope::One(..)) && earlier_writes(call, consent, state).next().is_some();
        let proposal = match is_repeat {
            // The first call may have been cut off before it recorded its outcome.
            true => state.propose_plan(state.empty_plan(), Reason::Apply)?,
            false => propose(state)?,
        };
        let fingerprint = request.fingerprint(state, &proposal.plan);
        Ok(proposal.for_request(fingerprint))
    };
    let mut answer = None;
    let approve = |state: &State, proposal: &Proposal| {
        let (plan, fingerprint) = (&proposal.plan, request.fingerprint(state, &proposal.plan));
        let is_done = plan.changes.is_empty() && plan.blocked().is_empty();
        let earlier = if is_done { earlier_writes(call, consent, state).collect() } else { Vec::new() };
        let result = |refusal| {
            WriteResult::repeated(&earlier)
                .unwrap_or_else(|| WriteResult::withheld(state, proposal, fingerprint.clone(), refusal))
        };
        let unseen = scope.unseen(&lock(&call.engine.known), state, plan);
        let verdict = match state.only_settles(proposal) {
            true => Verdict::Write,
            false => judge(call, plan, &fingerprint, consent, unseen)?,
        };
        Err(Stop::Answered(Box::new(match verdict {
            Verdict::Withhold(refusal) => result(refusal).into(),
            Verdict::Ask => {
                let message =
                    format!("{} wants to make this change on DEV:\n\n{}", call.client, plan.as_diff());
                Reply::Question { message, fingerprint }
            }
            Verdict::Write => {
                call.ensure_not_cancelled()?;
                answer = Some(result(Refusal::NoChanges));
                return Ok(());
            }
        })))
    };
    // The command line works beside the server, so the lock is taken only once there is something to write.
    let focus = if let Scope::One(id, _) = scope { id.map(Selector::Id) } else { None };
    let options = ApplyOptions { focus, locks_late: true, ..ApplyOptions::default() };
    match (ops::apply(session, options, propose, approve), answer) {
        (Ok(run), answer) => {
            // Failing is safe: the client's next whole body then needs a preview.
            let ledger = workspace.ledger(&session.host);
            let _ = ledger.and_then(|ledger| lock(&call.engine.known).wrote(&ledger, &run, scope.replaced()));
            Ok(Some(answer.unwrap_or_default().after(&run).into()))
        }
        (Err(Stop::Failed(error)), _) if error.kind == ErrorKind::Locked => Ok(None),
        // What was read in the middle of another's write is no ground for an answer.
        (Err(_), None) if workspace.repo.is_locked() || workspace.ledger_tips()? != tips => Ok(None),
        (Err(Stop::Answered(reply)), _) => Ok(Some(*reply)),
        (Err(Stop::Failed(error)), _) => Err(error),
    }
}

impl<'a> Scope<'a> {
    fn replaced(self) -> &'a [Part] {
        if let Self::One(_, parts) = self { parts } else { &[] }
    }

    fn unseen(self, known: &Known, state: &State, plan: &Plan) -> Option<Unseen> {
        match (self, &plan.changes[..]) {
            (Self::Search, _) => Some(Unseen::Unread),
            (Self::One(_, replaced), [change]) => {
                let mut parts = change.difference.parts();
                parts.retain(|part| replaced.contains(part));
                known.unseen(state.listing().get(change.id()?)?, &parts)
            }
            _ => None,
        }
    }
}

fn judge(
    call: &Call,
    plan: &Plan,
    fingerprint: &str,
    consent: &Consent,
    unseen: Option<Unseen>,
) -> Result<Verdict> {
    let limits = call.engine.limits;
    if plan.writes().next().is_none() {
        return Ok(Verdict::Withhold(if plan.blocked().is_empty() {
            Refusal::NoChanges
        } else {
            Refusal::Blocked
        }));
    }
    let is_public = plan.changes.iter().any(is_public);
    if is_public && limits.access != Access::Full {
        return Err(Error::new(
            "this server changes drafts only: it cannot publish, upload an image, or change a published article",
        )
        .hint(
            "Nothing was written. Tell the user, who can make the change with the byline command or on DEV.",
        ));
    }
    let is_gated = is_public || unseen.is_some() || plan.changes.iter().any(joins_organization);

    // A read's fingerprint says that a draft has not changed since, and stands for no preview.
    let is_live_fingerprint = |expected: &str| {
        !is_public
            && matches!(&plan.changes[..], [Change { live: Some((_, live)), .. }] if live.as_str() == expected)
    };
    let expected = consent.expected_fingerprint.as_deref();
    let expected = expected.filter(|expected| !expected.is_empty() && !is_live_fingerprint(expected));
    let is_bound = expected.map(|expected| expected == fingerprint);
    let is_confirmed = consent.confirm == Some(true);
    Ok(match (is_bound, &call.person) {
        (Some(false), _) if is_confirmed || !is_gated => Verdict::Withhold(Refusal::Stale),
        _ if !is_gated => Verdict::Write,
        _ if !is_confirmed || (is_bound.is_none() && !limits.allow_force) => {
            Verdict::Withhold(match unseen {
                Some(Unseen::Changed) if is_bound != Some(true) => Refusal::Stale,
                _ => Refusal::ConfirmationRequired,
            })
        }
        (_, Person::NotAskedYet) => Verdict::Ask,
        (_, Person::Declined) => Verdict::Withhold(Refusal::Declined),
        (_, Person::Approved(shown)) if shown != fingerprint => Verdict::Withhold(Refusal::Stale),
        (_, Person::Approved(_) | Person::Unreachable) => Verdict::Write,
    })
}

/// Whether the change writes an article that is or becomes published. A scheduled post counts, and so does an upload.
fn is_public(change: &Change) -> bool {
    change.write().is_some_and(|write| {
        change.live.as_ref().is_some_and(|(live, _)| live.published)
            || write.uploads().next().is_some()
            || write.fields.get(&Key::Published) == Some(&Value::Flag(true))
    })
}

fn joins_organization(change: &Change) -> bool {
    matches!(&change.action, Action::Write { cautions, .. } if cautions.contains(&Caution::Organization))
}

impl Request {
    pub(crate) fn new(tool: &str, arguments: &JsonObject) -> Self {
        let mut arguments = arguments.clone();
        arguments.retain(|name, value| match name.as_str() {
            "confirm" | "expected_fingerprint" => false,
            _ => !value.is_null() && *value != json!([]),
        });
        let mut arguments = json!(arguments);
        arguments.sort_all_objects();
        Self(Digest::of_parts([tool, &arguments.to_string()]).prefix(12).to_owned())
    }

    /// Binds the live state, the last write to it, and the exact payloads.
    pub(crate) fn fingerprint(&self, state: &State, plan: &Plan) -> String {
        let last_write = |id| {
            state
                .ledger()
                .names(Folder::Article(id))
                .rfind(|name| name.kind == Kind::Written)
                .map(|name| &name.rev)
        };
        let writes = plan.writes().map(|write| {
            let state = write.target.as_ref().map(|target| (&target.fingerprint, last_write(target.id)));
            json!([state, write.payload]).to_string()
        });
        format!("{}{}", self.0, Digest::of_parts(writes).prefix(20))
    }
}

/// The writes that this very call has already made.
pub(crate) fn earlier_writes<'a>(
    call: &'a Call,
    consent: &'a Consent,
    state: &'a State,
) -> impl Iterator<Item = &'a BaseRecord> {
    let Request(request) = Request::new(call.tool, &call.arguments);
    state.written_for(|fingerprint| fingerprint.starts_with(&request)).into_iter().filter(|base| {
        // Whatever has become of a new article since, a second one could never be deleted.
        let stands = call.tool == "create_article" || state.is_as_recorded(base);
        base.agreement.fault.is_none() && (stands || base.origin.request == consent.expected_fingerprint)
    })
}
