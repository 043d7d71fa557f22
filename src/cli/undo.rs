//! `byline history`, `byline pull`, `byline rollback` and `byline undo`.

use serde_json::json;

use super::{
    Exit, apply,
    args::{HistoryArgs, PullArgs, Reversal, RollbackArgs, UndoArgs},
    context::Context,
};
use crate::{
    Error, Result,
    ledger::Recorder,
    ops::{self, Proposal, PullOptions, PullResult, Shown, Survey},
    report::{Redact, ShownReport},
    text::printable,
};

pub fn history(context: &Context, args: &HistoryArgs) -> Result<Exit> {
    let (workspace, host, console) = (context.workspace()?, context.host()?, &context.console);
    if let Some(name) = &args.show {
        let mut writes = ops::show(&workspace, &host, name)?;
        if console.is_public() {
            writes.redact();
        }
        let revisions = || json!({ "revisions": writes.iter().map(ShownReport::from).collect::<Vec<_>>() });
        console.report(revisions, |terminal| terminal.shown(&writes));
        return Ok(Exit::Done);
    }
    if let Some(name) = &args.text {
        let writes = ops::show(&workspace, &host, name)?;
        let is_draft = writes.iter().any(Shown::involves_draft);
        let text = exact_text(name, writes, args.before)?;
        console.report_exactly(json!({ "body_markdown": text }), &text, is_draft)?;
        return Ok(Exit::Done);
    }
    let article =
        args.article.as_ref().map(|text| workspace.project.selector(&context.dir, text)).transpose()?;
    let history = ops::history(&workspace, &host, article.as_ref(), args.limit)?;
    console.report(|| &history, |terminal| terminal.history(&history));
    Ok(if history.problems.is_empty() { Exit::Done } else { Exit::Failed })
}

fn exact_text(name: &str, writes: Vec<Shown>, before: bool) -> Result<String> {
    let Ok([write]) = <[Shown; 1]>::try_from(writes) else {
        return Err(Error::new(format!("{name} wrote several articles")).hint("Name one of its revisions."));
    };
    let live = if before { write.before } else { Some(write.after) };
    live.map(|live| live.body_markdown)
        .ok_or_else(|| Error::new(format!("{name} created the article, so nothing came before it")))
}

pub fn pull(context: &Context, args: &PullArgs) -> Result<Exit> {
    let session = context.session()?;
    let options = PullOptions {
        only: context.selectors(&session.workspace, &args.only)?,
        keep_file: args.keep_file,
        skip_drafts: false,
    };
    let pulled = ops::pull(&session, &options)?;
    context.publish(&pulled);
    if !pulled.files.is_empty() && pulled.files.iter().all(|file| file.result != PullResult::Conflict) {
        context.console.next("git diff");
    }
    Ok(pulled.status().into())
}

pub fn rollback(context: &Context, args: &RollbackArgs) -> Result<Exit> {
    let session = context.session()?;
    let article = session.workspace.project.selector(&context.dir, &args.article)?;
    let mut recorder = session.workspace.recorder(args.reversal.writing.push)?;
    let proposal = Survey::take(&session, Some(&recorder))?.rollback(&article, args.to.as_deref())?;
    carry_out(context, proposal, &mut recorder, &args.reversal)
}

pub fn undo(context: &Context, args: &UndoArgs) -> Result<Exit> {
    let session = context.session()?;
    let mut recorder = session.workspace.recorder(args.reversal.writing.push)?;
    let proposal = Survey::take(&session, Some(&recorder))?.undo(&args.rev)?;
    carry_out(context, proposal, &mut recorder, &args.reversal)
}

fn carry_out(
    context: &Context,
    proposal: Proposal,
    recorder: &mut Recorder,
    args: &Reversal,
) -> Result<Exit> {
    apply::approve(context, &proposal.plan, args.allow_bulk, args.writing.yes)?;
    let paths: Vec<_> = proposal.paths().map(str::to_owned).collect();
    if let ([path, ..], 0, false) = (&paths[..], proposal.plan.writes().count(), args.writing.yes) {
        context.console.confirm(&format!("DEV needs no change. Rewrite {} to match?", printable(path)))?;
    }
    let exit = apply::finish(context, &proposal.apply(recorder)?);
    for path in paths {
        context.console.show(|terminal| terminal.note(&format!("committed {path}")));
    }
    Ok(exit)
}
