//! Which times Forem takes for `published_at`.

use jiff::SignedDuration;

use super::{Occasion, Subject, findings::Findings};
use crate::{
    Problem,
    content::{Key, Value},
};

const GRACE: SignedDuration = SignedDuration::from_mins(15);
const FIVE_YEARS: SignedDuration = SignedDuration::from_hours((5 * 365 + 1) * 24);

pub(crate) fn check(subject: &Subject, findings: &mut Findings) {
    let Some(time) = subject.file.content.get(Key::PublishedAt).and_then(Value::as_time) else { return };
    let ahead = time.duration_since(subject.now);
    let problem = if ahead > FIVE_YEARS {
        let message = "DEV ignores a time more than five years ahead, and publishes without waiting";
        let problem = if subject.file.content.is_published() { Problem::error } else { Problem::warning };
        problem("published-at", message, "Give an earlier time, or keep the article a draft.")
    } else if ahead < -GRACE && refuses_the_past(subject) {
        let hint = "Give a time to come, or remove the key and DEV takes the moment of publication.";
        Problem::error("published-at", "DEV refuses a time more than 15 minutes in the past", hint)
    } else {
        return;
    };
    findings.in_field(Key::PublishedAt, problem);
}

fn refuses_the_past(&Subject { file, occasion, now, .. }: &Subject) -> bool {
    match occasion {
        // Every article that has been published has such a time.
        Occasion::Offline => false,
        Occasion::Create(_) => file.content.is_published(),
        Occasion::Update(_, live) => {
            !occasion.keeps(Key::PublishedAt) && live.meta.published_at.is_none_or(|time| time > now)
        }
    }
}
