//! The changes that a proposal makes to files. They join the run's one commit.

use super::run::Run;
use crate::{Error, Result, ledger::Recorder, source::Workspace};

/// A file's text before and after, with LF line ends. `None` stands for no file.
#[derive(Clone, Debug)]
pub struct FileEdit {
    pub path: String,
    pub old: Option<String>,
    pub new: String,
    /// What it goes back to, so that a change that DEV refused does not go out with some later apply.
    pub if_refused: Option<String>,
    /// Not so where the writer has work of their own in the file that git does not hold.
    pub is_committed: bool,
}

pub(crate) fn edit(workspace: &Workspace, recorder: &mut Recorder, edits: &[FileEdit]) -> Result<()> {
    let project = &workspace.project;
    for FileEdit { path, old, .. } in edits {
        project.ensure_unchanged(path, old.as_deref().unwrap_or_default())?;
    }
    for (done, FileEdit { path, old, new, .. }) in edits.iter().enumerate() {
        if let Err(error) = project.replace(path, old.as_deref(), Some(new)) {
            return put_back_refused(workspace, recorder, &edits[..done], Err(error)).map(drop);
        }
    }
    let committed = recorder.commit_files(&committed_paths(workspace, edits));
    committed.or_else(|error| put_back_refused(workspace, recorder, edits, Err(error)).map(drop))
}

/// Passes `run` on, once the files that it is known not to have written are as they were.
pub(crate) fn put_back_refused(
    workspace: &Workspace,
    recorder: &mut Recorder,
    edits: &[FileEdit],
    run: Result<Run>,
) -> Result<Run> {
    let is_refused = |edit: &&FileEdit| run.as_ref().map_or(true, |run| run.has_refused(&edit.path));
    let refused: Vec<_> = edits.iter().filter(is_refused).cloned().collect();
    // Under `--push` no record has amended the commit, so it still needs its subject.
    let paths = committed_paths(workspace, if recorder.is_shared() { edits } else { &refused });
    // Each is tried, since a file that keeps its refused edit would be sent by the next apply.
    let put_back =
        |edit: &FileEdit| workspace.project.replace(&edit.path, Some(&edit.new), edit.if_refused.as_deref());
    let restored =
        refused.iter().map(put_back).fold(Ok(()), Result::and).and_then(|()| recorder.commit_files(&paths));
    match (run, restored.map_err(|error| error.context("the files were not brought in step"))) {
        (run, Ok(())) => run,
        (Err(error), Err(also)) => Err(Error { message: format!("{error}\n{also}"), ..error }),
        (Ok(mut run), Err(error)) => {
            run.stop(error);
            Ok(run)
        }
    }
}

fn committed_paths(workspace: &Workspace, edits: &[FileEdit]) -> Vec<String> {
    edits.iter().filter(|edit| edit.is_committed).map(|edit| workspace.git_path(&edit.path)).collect()
}
