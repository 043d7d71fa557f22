//! Letting an article go: no file is taken for it any more, and it stands in no new article's way. Nothing changes
//! on the server, and the article's history stays.

use schemars::JsonSchema;
use serde::Serialize;

use super::{gather::State, session::Session};
use crate::{
    Result,
    content::{Account, ArticleId},
    forem::{Listing, Reader},
    ledger::{BaseRecord, Checkout, Event, Folder, GitStatus, Ledger, NewRecord, Origin, Reason},
    source::{Handle, Selector},
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Forgotten {
    /// Null for an article that never had a file here.
    pub path: Option<String>,
    pub id: ArticleId,
    /// If so, the next plan looks for its article anew.
    pub file_exists: bool,
}

/// `connect` is called only for an article that the ledger does not know, to learn whose it is.
pub fn forget(
    session: &Session,
    selector: &Selector,
    connect: impl FnOnce() -> Result<Reader>,
) -> Result<Vec<Forgotten>> {
    let (workspace, host) = (&session.workspace, &session.host);
    let mut recorder = workspace.recorder(false)?;
    let state = State::take(session, Some(&recorder))?;
    let (ledger, managed) = (workspace.ledger(host)?, state.managed_ids());
    let record = |id, account: Account, base: Option<&BaseRecord>| {
        let origin = Origin {
            time: session.now(),
            host: host.clone(),
            account,
            actor: workspace.actor(),
            run: String::new(),
            reason: Reason::Forget,
            request: None,
            path: base
                .filter(|base| ledger.is_shared(&base.name))
                .map(|base| base.origin.path.clone())
                .unwrap_or_default(),
            source: Checkout { commit: None, branch: None, status: GitStatus::Uncommitted, replaces: None },
            follows: base.map(|base| base.name.rev.clone()),
        };
        NewRecord::new(Folder::Article(id), ledger.next_number(Folder::Article(id)), origin, Event::Forgotten)
    };
    let (mut records, mut forgotten) = (Vec::new(), Vec::new());
    for base in ledger.bases().0.into_values().filter(|base| selector.names(base.handles())) {
        let (id, path) = (base.id(), base.origin.path.clone());
        let file_exists = workspace.project.exists(&path);
        // A folder stands for the articles that have lost their file, not for all that it manages.
        if !managed.contains(&id) || !matches!(selector, Selector::Path(named) if *named != path) {
            records.push(record(id, base.origin.account.clone(), Some(&base)));
            forgotten.push(Forgotten { path: Some(path), id, file_exists });
        }
    }
    if forgotten.is_empty() {
        let (id, account) = unrecorded(&ledger, selector, connect)?.ok_or_else(|| {
            workspace
                .project
                .unmatched(selector)
                .hint("byline has no record of it. `byline plan` names files that are gone.")
        })?;
        records.push(record(id, account, None));
        forgotten.push(Forgotten { path: None, id, file_exists: false });
    }
    recorder.record(&records)?;
    Ok(forgotten)
}

/// The live article that `selector` names, unless it is forgotten already.
fn unrecorded(
    ledger: &Ledger,
    selector: &Selector,
    connect: impl FnOnce() -> Result<Reader>,
) -> Result<Option<(ArticleId, Account)>> {
    if matches!(selector, Selector::Path(_)) {
        return Ok(None);
    }
    let reader = connect()?;
    let mut listing = Listing::open(&reader)?;
    listing.complete(&reader)?;
    let live = listing.iter().find(|live| selector.names(Handle::of_live(&live.meta)));
    Ok(live.map(|live| (live.id(), listing.account().clone())).filter(|(id, _)| !ledger.is_forgotten(*id)))
}
