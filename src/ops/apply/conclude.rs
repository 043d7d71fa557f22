//! Reading back what a run wrote, and turning each write into an outcome and its record.

use std::{collections::HashSet, time::Duration};

use super::run::{Outcome, Run, WriteReport};
use crate::{
    Result,
    content::{ArticleId, Key, Live, Part, Value},
    forem::{Listing, Reader, Receipt, Sent, live_changes, lost_from_title},
    ledger::{Absence, Event, IntentRecord, Mismatch, NewRecord},
    ops::gather::Refresh,
    plan::{Lookup, look_up, mismatch, receipt_faults, written},
};

/// How long an unanswered write is given to land before the second look.
const GRACE: Duration = Duration::from_secs(2);

/// `answers` belong to the first of `writes`; the rest were never sent.
pub(crate) fn conclude(
    reader: &Reader,
    refresh: &mut Refresh,
    writes: &[IntentRecord],
    answers: Vec<Sent>,
    run: &mut Run,
) -> Vec<NewRecord> {
    let sent: Vec<_> = writes.iter().zip(answers).collect();
    let mut taken: HashSet<ArticleId> =
        sent.iter().filter_map(|(_, answer)| Some(answer.receipt()?.live.id())).collect();
    let read_back = read_back(reader, &mut refresh.listing, &sent);

    let mut records = Vec::new();
    for (write, answer) in &sent {
        let (record, report) = match (answer, &read_back) {
            (Sent::Rejected(cause), _) if write.before.is_some() => {
                failed(write, Outcome::Rejected { cause: cause.clone() })
            }
            // Left without an outcome, so that the next run looks it up.
            (_, Err(error)) => {
                let cause = format!("it was sent, but could not be read back: {error}");
                let cause = if let Sent::Rejected(said) = answer {
                    format!("{cause} (DEV said: {said})")
                } else {
                    cause
                };
                (None, report(write, Outcome::Unverified { cause }))
            }
            (Sent::Answered(receipt), Ok(())) => answered(write, receipt, refresh),
            (Sent::Rejected(cause) | Sent::Lost(cause), Ok(())) => {
                let lookup = look_up(write, &refresh.listing, |id| {
                    taken.contains(&id) || refresh.ledger.is_created(id)
                });
                unanswered(write, lookup, cause, matches!(answer, Sent::Rejected(_)))
            }
        };
        taken.extend(report.id);
        records.extend(record);
        run.writes.push(report);
    }
    for write in &writes[sent.len()..] {
        let (record, report) = failed(write, Outcome::NotSent);
        records.extend(record);
        run.writes.push(report);
    }
    records
}

type Conclusion = (Option<NewRecord>, WriteReport);

fn read_back(reader: &Reader, listing: &mut Listing, sent: &[(&IntentRecord, Sent)]) -> Result<()> {
    let sent: Vec<_> = sent
        .iter()
        .filter(|(write, answer)| write.before.is_none() || !matches!(answer, Sent::Rejected(_)))
        .collect();
    let id = |(write, answer): &&(&IntentRecord, Sent)| {
        write.name.folder.id().or_else(|| Some(answer.receipt()?.live.id()))
    };
    let look = |listing: &mut Listing| match sent.iter().map(id).collect::<Option<Vec<_>>>() {
        Some(ids) => listing.reread(reader, &ids),
        None => listing.reread_all(reader),
    };
    look(listing)?;
    let is_overdue = |(write, answer): &&(&IntentRecord, Sent)| {
        matches!(answer, Sent::Lost(_)) && matches!(look_up(write, listing, |_| false), Lookup::Absent)
    };
    if sent.iter().any(is_overdue) && reader.wait(GRACE).is_ok() {
        look(listing)?;
    }
    Ok(())
}

fn answered(write: &IntentRecord, receipt: &Receipt, refresh: &Refresh) -> Conclusion {
    let listed = refresh.listing.get(receipt.live.id());
    let (intent, before, live) = (&write.intent, write.before.as_ref(), &receipt.live);
    let is_untouched = |listed: &Live| {
        before.is_some_and(|before| live_changes(before, listed).is_empty())
            && !(mismatch(intent, before, listed).is_empty() && live_changes(live, listed).is_empty())
    };
    if listed.is_some_and(is_untouched) {
        let cause =
            format!("DEV answered that it was saved, but stored nothing{}", likely_reason(&intent.parts()));
        return missing(write, Outcome::Unverified { cause });
    }

    if left_no_trace(write, live) && !repeats_traceless_write(write, refresh) {
        let cause = Absence::TagsUnchanged;
        return absent(write, cause.clone(), Outcome::Unverified { cause: cause.to_string() });
    }

    let mut found = mismatch(intent, before, live);
    if found.unmet.is_empty() {
        // Every save applies aliases and moderators' changes to the tags anew.
        found.disputed.retain(|&part| part != Part::Field(Key::Tags));
    }
    let (hidden, broken_page) = receipt_faults(intent, receipt);
    found.unmet.extend(hidden.into_iter().filter(|part| !found.unmet.contains(part)).collect::<Vec<_>>());
    let moved = listed.map(|listed| live_changes(live, listed));
    let faults = [
        broken_page.map(|text| format!("the page now shows nothing but \"{text}\"")),
        describe(&found),
        moved.is_none().then(|| "the article is not in the account's list".to_owned()),
        moved
            .filter(|parts| !parts.is_empty())
            .map(|parts| format!("read back, it differs in {}", Part::list(&parts))),
    ];
    let fault = faults.into_iter().flatten().reduce(|all, next| format!("{all}; {next}"));
    if live.meta.tags.is_empty() {
        // The write was saved and its tags were thrown out. That is reported, but sending them again is futile.
        found.unmet.retain(|&part| part != Part::Field(Key::Tags));
    }
    stored(write, live, found, fault)
}

/// A change of tags alone that changed nothing. An alias or a moderator does that, and so does a lost write.
fn left_no_trace(write: &IntentRecord, live: &Live) -> bool {
    write.intent.parts() == [Part::Field(Key::Tags)]
        && write.intent.payload.body_markdown().is_none()
        && write.before.as_ref().is_some_and(|before| before.meta.tags == live.meta.tags)
}

/// The same answer twice is taken for the server's decision.
fn repeats_traceless_write(write: &IntentRecord, refresh: &Refresh) -> bool {
    let is_same = |earlier: &&IntentRecord| {
        earlier.name.folder == write.name.folder && earlier.intent.fields == write.intent.fields
    };
    refresh
        .in_flight
        .iter()
        .filter(is_same)
        .any(|earlier| refresh.ledger.missing_cause(&earlier.name.rev) == Some(Absence::TagsUnchanged))
}

fn unanswered(write: &IntentRecord, lookup: Lookup, cause: &str, was_rejected: bool) -> Conclusion {
    let cause = cause.to_owned();
    match lookup {
        Lookup::Found(live, found) => {
            let fault = describe(&found).filter(|_| !was_rejected);
            // A refused create that still left an article is ours, and what it lacks is still to be written.
            // Other text than was sent may be someone's edit, though.
            let is_unmet = |part: &Part| {
                was_rejected && (write.intent.is_text_of(live) || *part == Part::Field(Key::Published))
            };
            let (unmet, disputed) = found.disputed.into_iter().partition(is_unmet);
            let found = Mismatch { unmet, disputed };
            let (record, mut report) = stored(write, live, found, fault);
            if was_rejected {
                report.outcome = Outcome::Rejected { cause };
                report.notes.push(format!(
                    "DEV made article {} all the same; the next apply carries on with it",
                    live.id()
                ));
            } else {
                report.notes.push(format!("the answer was lost ({cause}), but the write was found on DEV"));
            }
            (record, report)
        }
        Lookup::Absent if was_rejected => missing(write, Outcome::Rejected { cause }),
        Lookup::Absent => missing(
            write,
            Outcome::Unverified { cause: format!("{cause}, and the write has not shown up on DEV") },
        ),
        Lookup::Unknown => failed(
            write,
            Outcome::Unverified { cause: format!("{cause}, and the article has changed in other ways") },
        ),
    }
}

fn stored(write: &IntentRecord, live: &Live, found: Mismatch, fault: Option<String>) -> Conclusion {
    let outcome = fault.clone().map_or(Outcome::Verified, |cause| Outcome::Unverified { cause });
    let mut report = report(write, outcome).stored(&write.name.rev, &live.meta);
    if fault.is_none() {
        report.notes = servers_changes(write, live);
    }
    (Some(written(write, live, found, fault)), report)
}

fn missing(write: &IntentRecord, outcome: Outcome) -> Conclusion {
    absent(write, Absence::Other(outcome.to_string()), outcome)
}

fn absent(write: &IntentRecord, cause: Absence, outcome: Outcome) -> Conclusion {
    let event = Event::Missing { cause };
    (Some(NewRecord::outcome(&write.name, &write.origin, event)), report(write, outcome))
}

fn failed(write: &IntentRecord, outcome: Outcome) -> Conclusion {
    let event = Event::Failed { cause: outcome.to_string() };
    (Some(NewRecord::outcome(&write.name, &write.origin, event)), report(write, outcome))
}

fn report(write: &IntentRecord, outcome: Outcome) -> WriteReport {
    WriteReport {
        id: write.name.folder.id(),
        ..WriteReport::new(&write.origin.path, write.before.is_none(), outcome)
    }
}

fn describe(Mismatch { unmet, disputed }: &Mismatch) -> Option<String> {
    let parts = [&unmet[..], disputed].concat();
    let reason = likely_reason(&parts);
    (!parts.is_empty()).then(|| format!("what DEV holds differs in {}{reason}", Part::list(&parts)))
}

fn likely_reason(parts: &[Part]) -> &'static str {
    match parts {
        [Part::Field(Key::Organization)] => " (it drops an organization that you are not a member of)",
        [Part::Field(Key::Tags)] => " (it drops tags that a moderator has removed)",
        _ => "",
    }
}

/// What the server is known to do to a write, and did.
fn servers_changes(write: &IntentRecord, live: &Live) -> Vec<String> {
    let sent = |key| write.intent.fields.get(&key);
    let title = sent(Key::Title).and_then(Value::as_text).filter(|title| !lost_from_title(title).is_empty());
    let tags = sent(Key::Tags).filter(|tags| tags.as_list() != live.meta.tags);
    let title = title.map(|_| format!("DEV stored the title as \"{}\"", live.meta.title));
    let tags = tags.map(|_| format!("DEV stored the tags as {}", Value::list(live.meta.tags.clone())));
    title.into_iter().chain(tags).collect()
}
