//! What to do next, in a model's terms. The operations advise a person at the command line.

use crate::{Error, ErrorKind};

/// The cause, and a line that says what to do.
pub(crate) fn explain(Error { kind, message, hint, .. }: &Error) -> String {
    let hint = hint.as_deref().unwrap_or("Call again. If the answer is the same, tell the user.");
    let next = match kind {
        ErrorKind::Bulk => "Name fewer articles, or ask the user to run byline with --allow-bulk.",
        ErrorKind::Stale => "Read the article again with get_article, then call again.",
        ErrorKind::Unpulled => &format!(
            "Make the change with update_article, which keeps edits made on DEV. Or tell the user: {hint}"
        ),
        ErrorKind::Overlap => {
            "Make the change with update_article, or drop the later edits too with rollback_article and `to`."
        }
        ErrorKind::UncommittedEdits => "Unless they are yours, ask the user to commit or stash them first.",
        ErrorKind::UnappliedEdits => {
            "Apply its edits first, or bring this checkout up to date. The plan tool shows which."
        }
        ErrorKind::NotCreated => "apply_plan creates it.",
        ErrorKind::NeverWritten => "To replace a change made in the browser, call update_article.",
        ErrorKind::UnknownRevision => "article_history lists the revisions and runs.",
        ErrorKind::Unrecorded => "Fix that and call apply_plan: it records them, and writes nothing twice.",
        ErrorKind::Interrupted => "Call again to finish.",
        ErrorKind::Locked | ErrorKind::Other => hint,
    };
    format!("{message}\nNext: {next}")
}
