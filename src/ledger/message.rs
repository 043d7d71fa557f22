//! The message of a ledger commit: what happened to which title.

use std::fmt::Write;

use super::{
    name::{Kind, Rev},
    reason::Reason,
    record::{Event, Intent, NewRecord, Origin},
};
use crate::{
    content::{ArticleId, Key, Value},
    git::Repo,
};

const LONGEST_TITLE: usize = 60;
const MOST_LINES: usize = 50;

/// What the records of one command say so far.
#[derive(Default)]
pub(crate) struct Message {
    lines: Vec<Line>,
    run: Option<String>,
    /// Saying so also keeps the commit from equalling one that a reset has dropped, which would pass for seen.
    pub has_earlier_records: bool,
    pub trailer: Option<String>,
}

struct Line {
    rev: Rev,
    /// As in "publish".
    verb: &'static str,
    /// `None` where the title is private.
    title: Option<String>,
    id: Option<ArticleId>,
    /// The kind of the revision's newest record; `None` unless it is a write.
    stage: Option<Kind>,
}

impl Message {
    pub(crate) fn add(&mut self, NewRecord { name, record, .. }: &NewRecord, may_name: bool) {
        let is_outcome = !matches!(name.kind, Kind::Intent | Kind::Base | Kind::Forgotten);
        let mut intents = self.lines.iter_mut().filter(|line| is_outcome && line.stage == Some(Kind::Intent));
        if let Some(line) = intents.find(|line| line.rev == name.rev) {
            (line.stage, line.id) = (Some(name.kind), name.folder.id());
            return;
        }
        let (verb, file) = match (&record.event, &record.origin.reason) {
            (_, Reason::FillInLinks) => return,
            (Event::Intent(intent), _) => (verb_of(intent, &record.origin), Some(&intent.file)),
            (Event::Base(agreement), Reason::Import) => ("import", Some(&agreement.file)),
            (Event::Forgotten, _) => ("forget", None),
            _ => ("record", record.agreement().map(|agreement| &agreement.file)),
        };
        let title =
            file.filter(|_| may_name).and_then(|file| file.fields.get(&Key::Title)?.as_text()).map(inert);
        let stage = Some(name.kind).filter(|&kind| kind == Kind::Intent);
        if stage.is_some() {
            self.run = Some(record.origin.run.clone());
        }
        self.lines.push(Line { rev: name.rev.clone(), verb, title, id: name.folder.id(), stage });
    }

    /// `otherwise` is the subject where no record has anything to say.
    pub(crate) fn render(&self, otherwise: &str) -> String {
        // A write is the news, and whatever else is recorded beside it is not.
        let mut lines: Vec<_> =
            self.lines.iter().filter(|line| line.stage.is_some() == self.run.is_some()).collect();
        lines.sort_by_key(|line| (line.action(), line.id, line.title.is_none()));
        lines.dedup_by(|a, b| a.id.is_some() && (a.id, a.action()) == (b.id, b.action()));
        let groups = lines.chunk_by(|a, b| a.action() == b.action()).map(|group| match group.len() {
            1 => group[0].to_text(),
            count => format!("{} and {} more", group[0].to_text(), count - 1),
        });
        let subject =
            groups.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| otherwise.to_owned());
        let (first, rest) = subject.split_at(1);
        let mut message = format!("{}{}{rest}\n\n", Repo::SUBJECT_PREFIX, first.to_uppercase());
        if lines.len() > 1 {
            lines.iter().take(MOST_LINES).for_each(|line| _ = writeln!(message, "- {}", line.to_text()));
            message.push('\n');
        }
        if self.has_earlier_records {
            message += "Includes earlier records that this branch lacked.\n\n";
        }
        let run = self.run.iter().map(|run| format!("{}{run}", Repo::RUN_TRAILER));
        message + &Vec::from_iter(run.chain(self.trailer.clone())).join("\n")
    }
}

impl Line {
    fn action(&self) -> (&'static str, &'static str) {
        match self.stage {
            Some(Kind::Intent) => ("start to ", self.verb),
            Some(Kind::Missing | Kind::Failed) => ("fail to ", self.verb),
            _ => ("", self.verb),
        }
    }

    fn to_text(&self) -> String {
        let (stage, verb) = self.action();
        match (&self.title, self.id) {
            (Some(title), _) => format!("{stage}{verb} \"{title}\""),
            (None, Some(id)) => format!("{stage}{verb} article {id}"),
            (None, None) => format!("{stage}{verb} an article"),
        }
    }
}

fn verb_of(intent: &Intent, origin: &Origin) -> &'static str {
    let time = intent.file.fields.get(&Key::PublishedAt).and_then(Value::as_time);
    match (&origin.reason, intent.fields.get(&Key::Published), &intent.before) {
        (Reason::RollBack(_) | Reason::RollBackTo(_), ..) => "roll back",
        (Reason::Undo(_), ..) => "undo a change to",
        (_, Some(Value::Flag(true)), _) if time.is_some_and(|time| time > origin.time) => "schedule",
        (_, Some(Value::Flag(true)), _) => "publish",
        (_, _, None) => "draft",
        (_, Some(Value::Flag(false)), _) => "unpublish",
        _ => "update",
    }
}

/// A title without what a forge would act on: `[skip ci]`, `fixes #12`, `@someone`, an address or a new line.
fn inert(title: &str) -> String {
    let chars: Vec<char> = title.chars().chain([' ']).collect();
    let kept = chars.windows(2).map(|pair| match *pair {
        [c @ ('#' | '!' | '&' | '-' | '%'), next] if !next.is_ascii_digit() => c,
        [c, _] if c.is_alphanumeric() || ".,:;?'’()+".contains(c) => c,
        _ => ' ',
    });
    let title = kept.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    match title.char_indices().nth(LONGEST_TITLE) {
        Some((end, _)) => format!("{}...", title[..end].trim_end()),
        None => title,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_stays_text() {
        assert_eq!(inert("C# in a well-run shop: 100% (really?)"), "C# in a well-run shop: 100% (really?)");
        assert_eq!(
            inert("[skip ci] Fixes #12, GH-3 for @ann\nhttps://x.example/1"),
            "skip ci Fixes 12, GH 3 for ann https: x.example 1"
        );
        assert_eq!(inert(&"é".repeat(99)).chars().count(), LONGEST_TITLE + 3);
    }
}
