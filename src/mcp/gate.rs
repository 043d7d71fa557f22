//! Whether a proposal is written. What readers can see changes only after a preview, and only as previewed.

use rmcp::model::JsonObject;
use serde_json::json;

use super::{
    Access, Limits,
    arguments::Consent,
    lock,
    outcome::{Reason, WriteResult},
    tools::{Call, Reply},
};
use crate::{
    Error, Result,
    content::{Key, Value},
    ledger::{Base, Recorder},
    ops::{Proposal, Session, Survey},
    plan::{Change, Plan},
    text::Digest,
};

/// The person behind the client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Person {
    /// The client cannot put a question to them.
    Unreachable,
    NotAskedYet,
    /// They said yes to the change with this fingerprint.
    Approved(String),
    Declined,
}

/// A call apart from its consent. Every fingerprint starts with it, so a repeat can be recognised.
pub struct Request(String);

enum Verdict {
    Write,
    Ask,
    Withhold(Reason),
}

/// Runs a writing call. `propose` may be asked twice, and writes nothing.
pub fn pass(
    call: &Call,
    consent: &Consent,
    propose: impl for<'s> Fn(Survey<'s>) -> Result<Proposal<'s>>,
) -> Result<Reply> {
    let _turn = lock(&call.engine.writing);
    let session = call.session()?;
    // The command line works beside the server, so the lock is taken only once there is something to write.
    let mut recorder = None;
    loop {
        if let Some(reply) = attempt(call, &session, &mut recorder, consent, &propose)? {
            return Ok(reply);
        }
    }
}

/// `None` if the ledger moved before the lock was taken: the attempt is to be made again, under the lock.
fn attempt<'s>(
    call: &Call,
    session: &'s Session,
    recorder: &mut Option<Recorder<'s>>,
    consent: &Consent,
    propose: &impl Fn(Survey<'s>) -> Result<Proposal<'s>>,
) -> Result<Option<Reply>> {
    let (workspace, request) = (&session.workspace, Request::new(call.tool, &call.arguments));
    let tips = workspace.ledger_tips()?;
    let survey = Survey::take(session, recorder.as_ref())?;
    let earlier = request.earlier_write(call, consent, &survey);
    // Replacing text or rolling back a second time would write again, whereas a run over several articles
    // finds what it has left to do.
    let is_about_one_article = !matches!(call.tool, "apply_plan" | "undo");
    let proposal = match &earlier {
        // The first call may have been cut off before it recorded its outcome.
        Some(earlier) if is_about_one_article => survey.propose_records(earlier)?,
        _ => propose(survey)?,
    };
    let earlier = earlier.filter(|_| proposal.plan.changes.is_empty() && proposal.plan.blocked().is_empty());
    let fingerprint = request.fingerprint(&proposal);
    let verdict = match &earlier {
        _ if proposal.only_settles() => Verdict::Write,
        None => judge(&proposal.plan, &fingerprint, consent, &call.person, call.engine.limits)?,
        Some(earlier) => return Ok(Some(WriteResult::repeated(earlier).into())),
    };
    match verdict {
        Verdict::Withhold(reason) => Ok(Some(WriteResult::withheld(&proposal, fingerprint, reason).into())),
        Verdict::Ask => {
            let message = format!(
                "{} wants to change what your readers see on DEV:\n\n{}",
                call.client,
                proposal.plan.as_diff()
            );
            Ok(Some(Reply::Question { message, fingerprint }))
        }
        Verdict::Write if (call.is_cancelled)() => {
            Err(Error::new("the call was cancelled; nothing was written"))
        }
        Verdict::Write => {
            let was_locked = recorder.is_some();
            let locked = recorder.take().map_or_else(|| workspace.recorder(false), Ok)?;
            let recorder = recorder.insert(locked);
            if !was_locked && workspace.ledger_tips()? != tips {
                return Ok(None);
            }
            let preview = WriteResult::withheld(&proposal, fingerprint.clone(), Reason::NoChanges);
            let run = proposal.for_request(fingerprint).apply(recorder)?;
            Ok(Some(earlier.as_ref().map_or_else(|| preview.after(&run), WriteResult::repeated).into()))
        }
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
            Reason::NoChanges
        } else {
            Reason::Blocked
        }));
    }
    let is_gated = plan.changes.iter().any(is_public);
    if is_gated && limits.access != Access::Full {
        return Err(Error::new(
            "this server changes drafts only: it cannot publish, or change a published article",
        )
        .hint(
            "Nothing was written. Tell the user, who can make the change with the byline command or on DEV.",
        ));
    }
    plan.ensure_not_bulk().map_err(|error| {
        error.hint("Name fewer articles, or ask the user to run byline with --allow-bulk.")
    })?;

    let is_live_fingerprint = |expected: &str| {
        !is_gated
            && matches!(&plan.changes[..], [Change { live: Some((_, live)), .. }] if live.as_str() == expected)
    };
    let expected = consent.expected_fingerprint.as_deref().filter(|expected| !expected.is_empty());
    let is_bound = expected.map(|expected| expected == fingerprint || is_live_fingerprint(expected));
    let is_confirmed = consent.confirm == Some(true);
    Ok(match (is_bound, person) {
        (Some(false), _) if is_confirmed || !is_gated => Verdict::Withhold(Reason::Stale),
        _ if !is_gated => Verdict::Write,
        _ if !is_confirmed || (is_bound.is_none() && !limits.allow_force) => {
            Verdict::Withhold(Reason::ConfirmationRequired)
        }
        (_, Person::NotAskedYet) => Verdict::Ask,
        (_, Person::Declined) => Verdict::Withhold(Reason::Declined),
        (_, Person::Approved(shown)) if shown != fingerprint => Verdict::Withhold(Reason::Stale),
        (_, Person::Approved(_) | Person::Unreachable) => Verdict::Write,
    })
}

/// Whether the change writes an article that is or becomes published. A scheduled post counts.
fn is_public(change: &Change) -> bool {
    change.write().is_some_and(|write| {
        change.live.as_ref().is_some_and(|(live, _)| live.published)
            || write.fields.get(&Key::Published) == Some(&Value::Flag(true))
    })
}

impl Request {
    pub fn new(tool: &str, arguments: &JsonObject) -> Self {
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
    pub fn fingerprint(&self, proposal: &Proposal) -> String {
        let writes = proposal.plan.writes().map(|write| {
            let state =
                write.target.as_ref().map(|target| (&target.fingerprint, proposal.last_write(target.id)));
            json!([state, write.payload]).to_string()
        });
        format!("{}{}", self.0, Digest::of_parts(writes).prefix(20))
    }

    /// The write that this very call has already made.
    fn earlier_write(&self, call: &Call, consent: &Consent, survey: &Survey) -> Option<Base> {
        let written = survey.written_for(|fingerprint| fingerprint.starts_with(&self.0));
        let is_repeat = |base: &&Base| {
            // Whatever has become of a new article since, a second one could never be deleted.
            let stands = call.tool == "create_article" || survey.is_as_recorded(base);
            base.agreement.fault.is_none() && (stands || base.origin.request == consent.expected_fingerprint)
        };
        written.into_iter().find(is_repeat).cloned()
    }
}
