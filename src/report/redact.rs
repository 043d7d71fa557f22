//! What a public audience must not see: a draft's secret address, and text that only a draft on DEV holds.
//!
//! Reports are redacted before they are laid out, since a word diff or a wrapped line would cut an address
//! into pieces that no pattern finds. [`mask_addresses`] then goes over everything that is printed.

use std::{borrow::Cow, sync::LazyLock};

use jiff::Timestamp;
use regex::{Captures, Regex};

use crate::{
    Error, Problem,
    content::{Metadata, Part, Value},
    ops::{CheckReport, Pulled, Run, Shown},
    plan::{Difference, Plan},
};

/// A report that can be made fit for a log or a comment that anyone may read.
pub(crate) trait Redact: Clone {
    fn redact(&mut self);

    #[must_use]
    fn redacted(&self) -> Self {
        let mut copy = self.clone();
        copy.redact();
        copy
    }
}

/// Stars out temporary slugs and preview tokens. Every byte keeps its offset.
pub(crate) fn mask_addresses(text: &str) -> Cow<'_, str> {
    // An escape of JSON is matched too, so that its letters are not taken for the start of a slug.
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let secret = "[a-z0-9_-]*-temp-slug-[0-9]+|preview=[0-9a-f]{16,}";
        Regex::new(&format!(r"(?i-u)\\(?:u[0-9a-f]{{4}}|[bfnrt\\])|({secret})"))
            .expect("the pattern is valid")
    });
    SECRET.replace_all(text, |found: &Captures| match found.get(1) {
        Some(secret) => "*".repeat(secret.len()),
        None => found[0].to_owned(),
    })
}

impl Redact for Plan {
    fn redact(&mut self) {
        for change in &mut self.changes {
            if change.quotes_draft {
                withhold(&mut change.difference);
            }
            change.difference.redact();
            if let Some((live, _)) = change.live.as_mut().filter(|(live, _)| !is_public(live)) {
                live.url.clear();
                live.title.clone_from(&change.title);
            }
        }
        self.problems.redact();
    }
}

impl Redact for Error {
    fn redact(&mut self) {
        if let Some(message) = self.public_message.take() {
            self.message = message.into();
        }
    }
}

impl Redact for CheckReport {
    fn redact(&mut self) {
        self.problems.redact();
    }
}

impl Redact for Run {
    fn redact(&mut self) {
        for outcome in &mut self.writes {
            outcome.live.take_if(|live| !is_public(live));
        }
    }
}

impl Redact for Pulled {
    fn redact(&mut self) {
        for file in &mut self.files {
            if !file.is_public {
                withhold(&mut file.difference);
            }
            file.difference.redact();
        }
        self.problems.redact();
    }
}

impl Redact for Shown {
    fn redact(&mut self) {
        if self.involves_draft() {
            withhold(&mut self.difference);
        }
        self.difference.redact();
    }
}

impl Shown {
    pub(crate) fn involves_draft(&self) -> bool {
        self.before.iter().chain([&self.after]).any(|live| !is_public(&live.meta))
    }
}

impl Redact for Problem {
    fn redact(&mut self) {
        if let Some(location) = &mut self.location {
            let masked = mask_addresses(&location.excerpt).into_owned();
            location.excerpt = masked;
        }
    }
}

impl Redact for Difference {
    fn redact(&mut self) {
        self.rewrite_bodies(mask_addresses);
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self) {
        self.iter_mut().for_each(T::redact);
    }
}

/// Leaves the names of the parts that differ, and whether the article is published.
fn withhold(difference: &mut Difference) {
    let hidden = difference.fields.extract_if(.., |change| !matches!(change.to, Value::Flag(_)));
    let fields: Vec<_> = hidden.map(|change| Part::Field(change.field)).collect();
    let body = difference.take_body().map(|_| Part::Body);
    difference.withheld.extend(fields.into_iter().chain(body));
}

fn is_public(live: &Metadata) -> bool {
    live.is_public(Timestamp::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masked_json_is_still_json() {
        assert_eq!(
            mask_addresses(r#""\ta-temp-slug-1 \u001bb?preview=0123456789abcdef""#),
            r#""\t************* \u001bb?************************""#
        );
    }
}
