//! Whether the server stored what a write meant.

use crate::{
    content::{Content, Key, Live, Part, Value},
    forem::{Receipt, Stored, is_level_stored, live_changes, same},
    ledger::{Intent, Mismatch},
    text::to_lf,
};

/// How `after` differs from `before` with the intent carried out.
pub(crate) fn mismatch(intent: &Intent, before: Option<&Live>, after: &Live) -> Mismatch {
    let (sent, stored) = (sent_parts(intent), after.content());
    let body =
        intent.payload.body_markdown().map(|markdown| to_lf(Stored::new(markdown).body()).into_owned());
    let meant = Content { fields: intent.fields.clone(), body: body.unwrap_or_default().into() };
    let is_met = |part| match part {
        // Aliases and moderators decide what becomes of tags, and nobody can predict either.
        Part::Field(Key::Tags) if !after.declares(Key::Tags) => {
            meant.get(Key::Tags).is_some_and(Value::is_unset) || !after.meta.tags.is_empty()
        }
        Part::Field(Key::PublishedAt) if meant.text(Key::PublishedAt).is_none() => true,
        Part::Field(Key::Description) if meant.text(Key::Description).is_none() => {
            before.is_none_or(|before| before.meta.description != after.meta.description)
                || same(part, &meant, &stored)
        }
        _ => same(part, &meant, &stored),
    };
    let mut disputed = before.map(|before| live_changes(before, after)).unwrap_or_default();
    disputed.retain(|part| !sent.contains(part));
    Mismatch { unmet: sent.into_iter().filter(|&part| !is_met(part)).collect(), disputed }
}

pub(crate) fn sent_parts(intent: &Intent) -> Vec<Part> {
    let fields = intent.fields.keys().copied().map(Part::Field);
    intent.payload.body_markdown().map(|_| Part::Body).into_iter().chain(fields).collect()
}

/// What only the answer to a write can show: hidden fields that were not stored, and a page that is broken.
pub(crate) fn receipt_faults(intent: &Intent, receipt: &Receipt) -> (Vec<Part>, Option<String>) {
    let is_unmet = |key: Key, value: &Value| match key {
        Key::Series => receipt.in_series == value.is_unset(),
        Key::AiDisclosureLevel => match (value.as_text(), &receipt.ai_disclosure_level) {
            (Some(sent), Some(stored)) => !is_level_stored(sent, stored),
            (sent, stored) => sent != stored.as_deref(),
        },
        _ => false,
    };
    let unmet =
        intent.fields.iter().filter(|(key, value)| is_unmet(**key, value)).map(|(key, _)| Part::Field(*key));
    (unmet.collect(), liquid_error(receipt))
}

/// A Liquid error saves with a 200 and an intact `body_markdown`, and replaces the whole page.
pub(crate) fn liquid_error(receipt: &Receipt) -> Option<String> {
    const MARKS: [&str; 2] = ["Liquid syntax error", "Liquid error"];
    let page = receipt.body_html.trim().trim_start_matches("<p>").trim_end_matches("</p>");
    let body = Stored::new(&receipt.live.body_markdown).body().trim_start();
    let is_error = MARKS.iter().any(|mark| page.starts_with(mark) && !body.starts_with(mark));
    is_error.then(|| page.replace("&#39;", "'").chars().take(300).collect())
}
