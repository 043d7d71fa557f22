//! `byline apply`.

use std::{fs, path::Path};

use super::args::Permissions;
use super::{
    Exit,
    args::{ApplyArgs, Writing},
    context::Context,
    plan,
};
use crate::{
    Error, Result,
    ops::{self, ApplyOptions, Proposal, Run, Session, State},
    plan::SavedPlan,
    source::{Selector, Workspace, is_markdown},
    text::printable,
};

pub(crate) fn run(context: &Context, args: &ApplyArgs) -> Result<Exit> {
    match &args.targets[..] {
        [file] if is_plan_file(context, file) => run_with(context, Some(Path::new(file)), &args.only, args),
        paths => run_with(context, None, &[paths, &args.only].concat(), args),
    }
}

/// Any file but markdown is taken for a plan, and so is a name like `next.plan` that no file has.
fn is_plan_file(context: &Context, name: &str) -> bool {
    let is_named_so = || [".plan", ".json"].iter().any(|extension| name.ends_with(extension));
    !is_markdown(name)
        && context.dir.join(name).metadata().map_or_else(|_| is_named_so(), |found| !found.is_dir())
}

fn run_with(context: &Context, plan_file: Option<&Path>, only: &[String], args: &ApplyArgs) -> Result<Exit> {
    let Permissions { overwrite, mend, .. } = &args.permissions;
    if plan_file.is_some() && (!only.is_empty() || !overwrite.is_empty() || *mend) {
        return Err(Error::new("a saved plan cannot be used with --only, --overwrite or --mend")
            .hint("Give those to `byline plan`, which makes the plan."));
    }
    let saved = plan_file.map(|file| read_plan(context, file, SavedPlan::decode)).transpose()?;
    let session = context.session()?;
    let options = plan::options(context, &session, only, &args.permissions)?;
    saved.iter().try_for_each(|saved| saved.ensure_host(&session.host))?;
    let propose = |state: &mut State| match &saved {
        Some(saved) => state.propose_saved(saved),
        None => state.propose_files(&options).inspect(|proposal| show(context, proposal)),
    };
    carry_out(context, &session, &args.writing, args.permissions.allow_bulk, options.focus(), propose)
}

pub(crate) fn show(context: &Context, proposal: &Proposal) {
    context.console.show(|terminal| terminal.plan(&context.console.fit_for_audience(&proposal.plan)));
}

/// Applies what `propose` gives, unless the user declines.
pub(crate) fn carry_out<'s>(
    context: &Context,
    session: &'s Session,
    writing: &Writing,
    allow_bulk: bool,
    focus: Option<&Selector>,
    propose: impl FnMut(&mut State<'s>) -> Result<Proposal>,
) -> Result<Exit> {
    let (console, mut edited, mut uncommitted) = (&context.console, Vec::new(), Vec::new());
    let approve = |_: &State, proposal @ Proposal { plan, edits, .. }: &Proposal| {
        let rewrite =
            || Some(format!("DEV needs no change. Rewrite {} to match?", printable(&edits.first()?.path)));
        if let Some(question) = plan.question().or_else(rewrite).filter(|_| !writing.yes) {
            console.confirm(&question)?;
        }
        if plan.writes().next().is_some() || !plan.blocked().is_empty() {
            console.show(|_| "\n".to_owned());
        }
        edited = edits.iter().map(|edit| (edit.path.clone(), edit.is_committed)).collect();
        uncommitted = uncommitted_texts(&session.workspace, proposal)?;
        context.catch_interrupts();
        Ok(())
    };
    let run = ops::apply(
        session,
        ApplyOptions { focus: focus.cloned(), push: writing.push, allow_bulk, locks_late: false },
        propose,
        approve,
    )?;
    let exit = finish(context, &run);
    edited.retain(|(path, _)| !run.has_refused(path));
    for (path, is_committed) in edited {
        let note = if is_committed {
            format!("committed {path}")
        } else {
            format!("changed {path}, and left it uncommitted")
        };
        console.show(|terminal| terminal.note(&note));
    }
    uncommitted.retain(|path| !run.has_refused(path));
    if !uncommitted.is_empty() {
        let files = if uncommitted.len() > 3 {
            format!("{} files", uncommitted.len())
        } else {
            uncommitted.join(", ")
        };
        let note = format!("commit and push {files}, since other clones lack the text that was sent");
        console.show(|terminal| terminal.note(&note));
    }
    Ok(exit)
}

/// The files whose text `proposal` sends and no commit holds, other than those that it edits itself.
fn uncommitted_texts(workspace: &Workspace, Proposal { steps, edits, .. }: &Proposal) -> Result<Vec<String>> {
    let (project, writes) = (&workspace.project, &steps.steps().writes);
    let files = writes.iter().filter(|(_, source)| !source.is_committed());
    let files = files.map(|(write, _)| (write.file.path.clone(), &*write.file.text));
    let footer = project.footer_path().zip(project.footer.as_deref()).filter(|_| !writes.is_empty());
    let (mut head, mut paths) = (workspace.files_at_head()?, Vec::new());
    for (path, text) in files.chain(footer) {
        if head.text(&path)?.as_deref() != Some(text) && edits.iter().all(|edit| edit.path != path) {
            paths.push(path);
        }
    }
    Ok(paths)
}

pub(crate) fn finish(context: &Context, run: &Run) -> Exit {
    context.publish(run);
    if let Some(error) = &run.stopped {
        context.console.fail(error);
    }
    run.status().into()
}

pub(super) fn read_plan<T>(context: &Context, file: &Path, decode: fn(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = fs::read(context.dir.join(file)).map_err(|cause| {
        Error::io("read", file, &cause).hint("Make a plan with `byline plan --out FILE`.")
    })?;
    decode(&bytes).map_err(|error| error.context(&format!("cannot apply {}", file.display())))
}
