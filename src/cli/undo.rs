//! `byline history`, `byline pull`, `byline rollback` and `byline undo`.

use serde_json::json;

use super::{
    Exit, apply,
    args::{HistoryArgs, PullArgs, Reversal, RollbackArgs, UndoArgs},
    context::Context,
};
use crate::{
    Error, Result,
    ops::{self, Proposal, PullOptions, PullResult, Session, Shown, State},
    report::ShownReport,
    source::Selector,
};

pub(crate) fn history(context: &Context, args: &HistoryArgs) -> Result<Exit> {
    let (workspace, host, console) = (context.workspace()?, context.host()?, &context.console);
    if let Some(name) = &args.show {
        let writes = ops::show(&workspace, &host, name)?;
        let writes = console.fit_for_audience(&writes);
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
    live.map(|live| live.body_markdown.to_string())
        .ok_or_else(|| Error::new(format!("{name} created the article, so nothing came before it")))
}

pub(crate) fn pull(context: &Context, args: &PullArgs) -> Result<Exit> {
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

pub(crate) fn rollback(context: &Context, args: &RollbackArgs) -> Result<Exit> {
    let session = context.session()?;
    let article = session.workspace.project.selector(&context.dir, &args.article)?;
    take_back(context, &session, &args.reversal, Some(&article), |state| {
        state.rollback(&article, args.to.as_deref())
    })
}

pub(crate) fn undo(context: &Context, args: &UndoArgs) -> Result<Exit> {
    take_back(context, &context.session()?, &args.reversal, None, |state| state.undo(&args.rev))
}

fn take_back(
    context: &Context,
    session: &Session,
    args: &Reversal,
    focus: Option<&Selector>,
    propose: impl Fn(&mut State) -> Result<Proposal>,
) -> Result<Exit> {
    let propose = |state: &mut State| propose(state).inspect(|proposal| apply::show(context, proposal));
    apply::carry_out(context, session, &args.writing, args.allow_bulk, focus, propose)
}
