//! Whether a proposal is written. What readers can see changes only after a preview, and only as previewed.

use rmcp::model::JsonObject;
use serde_json::json;

use super::{
    Access, Limits,
    arguments::Consent,
    lock,
    outcome::{Refusal, WriteResult},
    tools::{Call, Reply},
};
use crate::{
    Error, Result,
    content::{Key, Value},
    ledger::{BaseRecord, Folder, Kind, Reason},
    ops::{self, ApplyOptions, Proposal, State},
    plan::{Change, Plan},
    text::Digest,
};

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

/// Runs a writing call. `propose` may be asked twice, and writes nothing.
pub(crate) fn pass(
    call: &Call,
    consent: &Consent,
    propose: impl Fn(&mut State) -> Result<Proposal>,
) -> Result<Reply> {
    let _turn = lock(&call.engine.writing);
    let (session, request) = (call.session()?, Request::new(call.tool, &call.arguments));
    let propose = |state: &mut State| {
        // Replacing text or rolling back a second time would write again, whereas a run over several articles
        // finds what it has left to do.
        let is_about_one_article = !matches!(call.tool, "apply_plan" | "undo");
        let proposal = match request.earlier_write(call, consent, state) {
            // The first call may have been cut off before it recorded its outcome.
            Some(_) if is_about_one_article => state.propose_plan(state.empty_plan(), Reason::Apply)?,
            _ => propose(state)?,
        };
        let fingerprint = request.fingerprint(state, &proposal.plan);
        Ok(proposal.for_request(fingerprint))
    };
    let mut answer = None;
    let approve = |state: &State, proposal: &Proposal| {
        let (plan, fingerprint) = (&proposal.plan, request.fingerprint(state, &proposal.plan));
        let earlier = request
            .earlier_write(call, consent, state)
            .filter(|_| plan.changes.is_empty() && plan.blocked().is_empty());
        let result = |refusal| match &earlier {
            Some(earlier) => WriteResult::repeated(earlier),
            None => WriteResult::withheld(state, proposal, fingerprint.clone(), refusal),
        };
        let verdict = match state.only_settles(proposal) {
            true => Verdict::Write,
            false => judge(plan, &fingerprint, consent, &call.person, call.engine.limits)?,
        };
        Err(Stop::Answered(Box::new(match verdict {
            Verdict::Withhold(refusal) => result(refusal).into(),
            Verdict::Ask => {
                let message = format!(
                    "{} wants to change what your readers see on DEV:\n\n{}",
                    call.client,
                    plan.as_diff()
                );
                Reply::Question { message, fingerprint }
            }
            Verdict::Write if (call.is_cancelled)() => {
                return Err(Error::new("the call was cancelled; nothing was written").into());
            }
            Verdict::Write => {
                answer = Some(result(Refusal::NoChanges));
                return Ok(());
            }
        })))
    };
    // The command line works beside the server, so the lock is taken only once there is something to write.
    match ops::apply(&session, ApplyOptions { locks_late: true, ..ApplyOptions::default() }, propose, approve)
    {
        Ok(run) => Ok(answer.unwrap_or_default().after(&run).into()),
        Err(Stop::Answered(reply)) => Ok(*reply),
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn judge(
    plan: &Plan,
    fingerprint: &str,
    consent: &Consent,
    person: &Person,
    limits: Limits,
) -> Result<Verdict> {
    if plan.writes().next().is_none() {
        return Ok(Verdict::Withhold(if plan.blocked().is_empty() {
            Refusal::NoChanges
        } else {
            Refusal::Blocked
        }));
    }
    let is_gated = plan.changes.iter().any(is_public);
    if is_gated && limits.access != Access::Full {
        return Err(Error::new(
            "this server changes drafts only: it cannot publish, upload an image, or change a published article",
        )
        .hint(
            "Nothing was written. Tell the user, who can make the change with the byline command or on DEV.",
        ));
    }

    let is_live_fingerprint = |expected: &str| {
        !is_gated
            && matches!(&plan.changes[..], [Change { live: Some((_, live)), .. }] if live.as_str() == expected)
    };
    let expected = consent.expected_fingerprint.as_deref().filter(|expected| !expected.is_empty());
    let is_bound = expected.map(|expected| expected == fingerprint || is_live_fingerprint(expected));
    let is_confirmed = consent.confirm == Some(true);
    Ok(match (is_bound, person) {
        (Some(false), _) if is_confirmed || !is_gated => Verdict::Withhold(Refusal::Stale),
        _ if !is_gated => Verdict::Write,
        _ if !is_confirmed || (is_bound.is_none() && !limits.allow_force) => {
            Verdict::Withhold(Refusal::ConfirmationRequired)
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

impl Request {
    pub(crate) fn new(tool: &str, arguments: &JsonObject) -> Self {
        let mut arguments = arguments.clone();
        arguments.retain(|name, value| match name.as_str() {
            "confirm" | "expected_fingerprint" => false,
            "paths" => *value != json!([]),
            _ => true,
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

    /// The write that this very call has already made.
    fn earlier_write(&self, call: &Call, consent: &Consent, state: &State) -> Option<BaseRecord> {
        let written = state.written_for(|fingerprint| fingerprint.starts_with(&self.0));
        let is_repeat = |base: &&BaseRecord| {
            // Whatever has become of a new article since, a second one could never be deleted.
            let stands = call.tool == "create_article" || state.is_as_recorded(base);
            base.agreement.fault.is_none() && (stands || base.origin.request == consent.expected_fingerprint)
        };
        written.into_iter().find(is_repeat).cloned()
    }
}
