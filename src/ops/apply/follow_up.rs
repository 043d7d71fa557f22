//! The second write of an article that links to one whose address the first round has just fixed.

use std::collections::HashMap;

use super::run::{Outcome, Run};
use crate::{
    Result,
    content::{Content, Live, Patch, Payload},
    forem::live_changes,
    ledger::{Checkout, FileState, Folder, Reason},
    ops::gather::Refresh,
    plan::{FileVersion, SavedPlan, Steps, Target, Write},
};

/// A plan that swaps the stand-in addresses for the real ones, and changes nothing else.
pub(crate) fn plan(first: &SavedPlan, run: &Run, refresh: &Refresh) -> Result<Option<SavedPlan>> {
    if run.stopped.is_some() {
        return Ok(None);
    }
    let stored =
        run.writes.iter().filter_map(|report| Some((report.path.as_str(), refresh.listing.get(report.id?)?)));
    let stored: HashMap<&str, &Live> = stored.collect();
    let mut writes = Vec::new();
    for (write, source) in first.steps().writes.iter().filter(|(write, _)| write.links.is_some()) {
        writes.extend(
            second_write(first.id(), write, &stored, refresh)?.map(|write| (write, Checkout::clone(source))),
        );
    }
    let Steps { time, host, account, .. } = first.steps();
    let (host, account, reason) = (host.clone(), account.clone(), Reason::FillInLinks);
    let steps = Steps {
        request: first.steps().request.clone(),
        highest_id: None,
        time: *time,
        host,
        account,
        reason,
        writes,
        agreements: Vec::new(),
        blocked: Vec::new(),
    };
    Ok((!steps.writes.is_empty()).then(|| SavedPlan::new(steps)))
}

/// `None` unless the article is just as the first write left it. The next plan sees to any other.
fn second_write(
    run: &str,
    write: &Write,
    stored: &HashMap<&str, &Live>,
    refresh: &Refresh,
) -> Result<Option<Write>> {
    let ledger = &refresh.ledger;
    let (Some(links), Some(&live)) = (&write.links, stored.get(write.file.path.as_str())) else {
        return Ok(None);
    };
    let Some(base) =
        ledger.base(live.id())?.filter(|base| base.origin.run == run && base.agreement.fault.is_none())
    else {
        return Ok(None);
    };
    let fill_in = |body: &str| {
        let known = links
            .pending
            .iter()
            .filter_map(|(stand_in, path)| Some((stand_in, &stored.get(path.as_str())?.meta)));
        let safe = known.filter(|(_, target)| !(live.meta.published && target.has_temporary_address()));
        safe.fold(body.to_owned(), |body, (stand_in, target)| body.replace(stand_in, &target.url))
    };
    let current = live.content().body;
    let edit = Patch { body: Some(fill_in(&current)).filter(|body| *body != *current), ..Patch::default() };
    if edit.is_empty() || !live_changes(&ledger.live_at(&base)?, live).is_empty() {
        return Ok(None);
    }
    let body_sha256 = Content { body: fill_in(&links.body).into(), ..Content::default() }.body_digest();
    Ok(Some(Write {
        file: FileVersion {
            state: FileState { body_sha256, ..write.file.state.clone() },
            ..write.file.clone()
        },
        target: Some(Target::new(live, Some(&base), ledger.next_number(Folder::Article(live.id())))),
        payload: Payload::update(live, &edit)?,
        fields: edit.fields,
        edits_body: true,
        links: None,
        body_before_uploads: None,
        after: None,
    }))
}

impl Run {
    pub fn absorb(&mut self, follow_up: Result<Option<Self>>) {
        let second = match follow_up {
            Ok(Some(second)) => second,
            Ok(None) => return,
            Err(error) => return self.stop(error.context("the links were not filled in")),
        };
        let mut by_path: HashMap<_, _> =
            self.writes.iter_mut().map(|report| (report.path.clone(), report)).collect();
        for later in second.writes {
            let Some(report) = by_path.get_mut(&later.path) else { continue };
            match (later.outcome, later.rev) {
                (Outcome::Verified, Some(rev)) => {
                    report.notes.push(format!("its links were filled in by rev {rev}"))
                }
                (Outcome::NotSent, _) => {
                    report.notes.push("its links are not filled in yet; apply again".to_owned())
                }
                (outcome, _) => report.outcome = outcome,
            }
        }
        if let Some(error) = second.stopped {
            self.stop(error);
        }
    }
}
