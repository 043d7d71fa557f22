//! What byline has written, from the ledger alone: no key and no network.

use std::{cmp::Reverse, collections::HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Error, ErrorKind, Problem, Result,
    content::{ArticleId, Content, Host, Live, Part},
    forem::same,
    ledger::{BaseRecord, Damage, Event, Folder, IntentRecord, Kind, Ledger, Name, Reason, Record, Rev},
    plan::Difference,
    source::{Handle, Selector, Workspace},
};

/// Fewer digits would too easily name something by accident.
const SHORTEST_NAME: usize = 4;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct History {
    /// One for each write, newest first.
    pub revisions: Vec<Revision>,
    /// Records that could not be read.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Revision {
    pub rev: Rev,
    /// The name of the apply that it was part of.
    pub run: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub actor: String,
    /// The command, such as `apply` or `undo REV`.
    pub reason: String,
    pub path: String,
    /// Null for a create that stored nothing.
    pub id: Option<ArticleId>,
    /// `create` or `update`.
    pub action: &'static str,
    /// HEAD when the write was planned.
    pub source_commit: Option<String>,
    /// Whether git holds the text that was sent: in that commit, or in the one that byline made on it.
    pub committed: bool,
    pub changed: Vec<Part>,
    pub outcome: WriteStatus,
    /// Why the outcome is not `verified`.
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteStatus {
    Verified,
    /// Stored, but not as it was meant.
    Unverified,
    NotWritten,
    /// The run was cut off. The next apply finds out.
    Unknown,
}

/// One write in full.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub revision: Revision,
    pub difference: Difference,
    /// `None` for a create.
    pub before: Option<Live>,
    pub after: Live,
}

/// The stored writes that a revision's or a run's name stands for.
pub(crate) struct Named {
    /// In full.
    pub name: String,
    pub writes: Vec<BaseRecord>,
}

/// At most the newest `limit` writes: of one article, or of all.
pub fn history(
    workspace: &Workspace,
    host: &Host,
    article: Option<&Selector>,
    limit: Option<usize>,
) -> Result<History> {
    let ledger = workspace.history_ledger(host)?;
    let ids = article.map(|selector| ids_named(workspace, &ledger, selector));
    let (mut history, mut found) = (History::default(), Vec::new());
    // An outcome is small and has the time, so intents are read only for the writes that are shown.
    for (intent, outcome) in ledger.attempts() {
        let id = outcome.unwrap_or(intent).folder.id();
        if id.zip(ids.as_ref()).is_some_and(|(id, ids)| !ids.contains(&id)) {
            continue;
        }
        match ledger.record(outcome.unwrap_or(intent)) {
            Ok(record) if !ledger.concerns(&record.origin) => {}
            Ok(record)
                if id.is_none()
                    && article.is_some_and(|named| !named.names(Handle::of_file(&record.origin.path))) => {}
            Ok(record) => found.push((intent, id, record)),
            Err(damage) => history.problems.push(damage.problem(None)),
        }
    }
    if let Some(selector) =
        article.filter(|_| found.is_empty() && ids.as_ref().is_some_and(HashSet::is_empty))
        && !matches!(selector, Selector::Path(path) if workspace.project.exists(path))
    {
        return Err(workspace.project.unmatched(selector));
    }
    // Within one article the numbers give the order, whatever the clocks said.
    let is_single = ids.is_some_and(|ids| ids.len() == 1);
    found.sort_by_key(|(intent, _, record)| {
        Reverse((if is_single { intent.number } else { 0 }, record.origin.time, intent.number))
    });
    for (intent, id, record) in found.into_iter().take(limit.unwrap_or(usize::MAX)) {
        match revision(&ledger, intent, id, record) {
            Ok(revision) => history.revisions.push(revision),
            Err(damage) => history.problems.push(damage.problem(None)),
        }
    }
    Ok(history)
}

/// The writes of the revision or run `name`, with their texts.
pub(crate) fn show(workspace: &Workspace, host: &Host, name: &str) -> Result<Vec<Shown>> {
    let ledger = workspace.history_ledger(host)?;
    let shown = |write: &BaseRecord| -> Result<Shown> {
        let (intent, after) = (intent_of(&ledger, write)?, ledger.live_at(write)?);
        let (from, mut to) =
            (intent.before.as_ref().map_or_else(Content::default, Live::content), after.content());
        for (key, value) in &intent.intent.fields {
            to.fields.entry(*key).or_insert_with(|| value.clone());
        }
        let parts: Vec<_> = Part::all()
            .filter(|&part| !same(part, &from, &to) || intent.intent.parts().contains(&part))
            .collect();
        let revision = revision(&ledger, &intent.name, Some(write.id()), ledger.record(&write.name)?)?;
        Ok(Shown {
            revision,
            difference: Difference::between(&from, &to, &parts),
            before: intent.before,
            after,
        })
    };
    writes_named(&ledger, name)?.writes.iter().map(shown).collect()
}

fn revision(
    ledger: &Ledger,
    name: &Name,
    id: Option<ArticleId>,
    Record { origin, event, .. }: Record,
) -> Result<Revision, Damage> {
    let changed =
        if let Event::Intent(intent) = ledger.record(name)?.event { intent.parts() } else { Vec::new() };
    let (outcome, cause) = match event {
        Event::Written(agreement) if agreement.fault.is_some() => (WriteStatus::Unverified, agreement.fault),
        Event::Written(agreement) if !agreement.mismatch.is_empty() => {
            let parts = [agreement.mismatch.unmet, agreement.mismatch.disputed].concat();
            (WriteStatus::Unverified, Some(format!("what DEV held differed in {}", Part::list(&parts))))
        }
        Event::Written(_) => (WriteStatus::Verified, None),
        Event::Missing { cause } => (WriteStatus::NotWritten, Some(cause.to_string())),
        Event::Failed { cause } => (WriteStatus::NotWritten, Some(cause)),
        _ => (WriteStatus::Unknown, None),
    };
    // Filling in links sends the text of the write before it once more.
    let follows = origin.follows.as_ref().filter(|_| origin.reason == Reason::FillInLinks);
    let first =
        follows.and_then(|rev| ledger.record(ledger.names(name.folder).rfind(|name| name.rev == *rev)?).ok());
    Ok(Revision {
        rev: name.rev.clone(),
        committed: first.as_ref().map_or(&origin, |first| &first.origin).is_committed(),
        run: origin.run,
        time: origin.time,
        actor: origin.actor,
        reason: origin.reason.to_string(),
        path: origin.path,
        id,
        action: if name.folder.id().is_some() { "update" } else { "create" },
        source_commit: origin.source.commit.map(|commit| commit.to_string()),
        changed,
        outcome,
        cause,
    })
}

/// By the file's `id`, or by the newest record of each article, which may be one that forgets it.
fn ids_named(workspace: &Workspace, ledger: &Ledger, selector: &Selector) -> HashSet<ArticleId> {
    let project = &workspace.project;
    let own_id = |path: &String| project.parse(path, &project.read(path).ok()?).ok()??.id;
    match selector {
        Selector::Id(id) => return ledger.articles().filter(|known| known == id).collect(),
        Selector::Path(path) if let Some(id) = own_id(path) => return [id].into(),
        _ => {}
    }
    let is_named = |name: &Name| {
        ledger.record(name).is_ok_and(|record| {
            let live = record.agreement().map(|agreement| &agreement.live.article);
            selector.names(Handle::of_article(&record.origin.path, live))
        })
    };
    let newest = |id| ledger.names(Folder::Article(id)).next_back();
    ledger.articles().filter(|&id| newest(id).is_some_and(is_named)).collect()
}

/// `name` may be cut short, as long as it is unambiguous.
pub(crate) fn writes_named(ledger: &Ledger, name: &str) -> Result<Named> {
    let name = name.trim().to_ascii_lowercase();
    let unknown = |cause: &str| {
        Error::new(format!("{name} {cause}"))
            .of_kind(ErrorKind::UnknownRevision)
            .hint("`byline history` lists the revisions and runs.")
    };
    let is_run = name.starts_with("run-");
    if name.trim_start_matches("run-").len() < SHORTEST_NAME {
        return Err(unknown("is too short to name a revision"));
    }
    let (mut names, mut writes) = (HashSet::new(), Vec::new());
    for (intent, outcome) in
        ledger.attempts().filter(|(intent, _)| is_run || intent.rev.as_str().starts_with(&name))
    {
        let record = ledger.record(outcome.unwrap_or(intent))?;
        let full_name = if is_run { &record.origin.run } else { intent.rev.as_str() };
        if full_name.starts_with(&name) && ledger.concerns(&record.origin) {
            names.insert(full_name.to_owned());
            let written = outcome.filter(|outcome| outcome.kind == Kind::Written);
            writes.extend(written.map(|outcome| ledger.agreement(outcome)).transpose()?.flatten());
        }
    }
    writes.sort_by(|a, b| a.origin.path.cmp(&b.origin.path));
    let mut names = names.into_iter();
    match (names.next(), names.next()) {
        (None, _) => Err(unknown("is not a revision or a run")),
        (Some(_), Some(_)) => Err(unknown("is the start of several names")),
        (Some(_), None) if writes.is_empty() => Err(unknown("is not known to have stored anything")),
        (Some(name), None) => Ok(Named { name, writes }),
    }
}

pub(crate) fn intent_of(ledger: &Ledger, write: &BaseRecord) -> Result<IntentRecord> {
    ledger.intent_behind(write)?.ok_or_else(|| {
        Error::new(format!(
            "the snapshot of {} is not in this clone, or is for another server",
            write.name.rev
        ))
        .hint("Check BYLINE_URL, and that no file under snapshots/ was deleted.")
    })
}
