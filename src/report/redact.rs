//! What a public audience must not see: text and titles that only a draft on DEV holds.

use jiff::Timestamp;

use crate::{
    Error,
    content::{Metadata, Part, Value},
    ops::{CheckReport, Pulled, Run, Shown},
    plan::{Difference, Plan},
};

/// A report that can be made fit for a log or a comment that anyone may read.
pub(crate) trait Redact: Clone {
    /// The default is for a report that quotes only files.
    fn redact(&mut self) {}

    #[must_use]
    fn redacted(&self) -> Self {
        let mut copy = self.clone();
        copy.redact();
        copy
    }
}

impl Redact for Plan {
    fn redact(&mut self) {
        for change in &mut self.changes {
            if change.quotes_draft {
                withhold(&mut change.difference);
            }
            if let Some((live, _)) = change.live.as_mut().filter(|(live, _)| !is_public(live)) {
                if !live.has_address_from(&change.title) {
                    live.url.clear();
                }
                live.title.clone_from(&change.title);
            }
        }
    }
}

impl Redact for Error {
    fn redact(&mut self) {
        if let Some(message) = self.public_message.take() {
            self.message = message.into();
        }
    }
}

impl Redact for CheckReport {}

impl Redact for Run {
    fn redact(&mut self) {
        // After a write, the title is the file's.
        for write in &mut self.writes {
            write.live.take_if(|live| !is_public(live) && !live.has_address_from(&live.title));
        }
    }
}

impl Redact for Pulled {
    fn redact(&mut self) {
        for file in self.files.iter_mut().filter(|file| !file.is_public) {
            withhold(&mut file.difference);
        }
    }
}

impl Redact for Shown {
    fn redact(&mut self) {
        if self.involves_draft() {
            withhold(&mut self.difference);
        }
    }
}

impl Shown {
    pub(crate) fn involves_draft(&self) -> bool {
        self.before.iter().chain([&self.after]).any(|live| !is_public(&live.meta))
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
    let body = difference.body.take().map(|_| Part::Body);
    difference.withheld.extend(fields.into_iter().chain(body));
}

fn is_public(live: &Metadata) -> bool {
    live.is_public(Timestamp::now())
}
