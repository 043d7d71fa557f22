//! What to do next, in a model's terms. The operations advise a person at the command line.

use crate::Error;

/// Longer phrases come before those that they contain.
const IN_TOOL_TERMS: [(&str, &str); 12] = [
    (
        "DEV's API cannot delete. If this is what you mean, add --allow-bulk.",
        "Name fewer articles, or ask the user to run byline with --allow-bulk.",
    ),
    ("Run `byline plan` to see what changed", "Read the article again with get_article, then call again"),
    ("Edit the file by hand", "Make the change with update_article"),
    ("`byline rollback PATH --to REV`", "rollback_article and `to`"),
    ("run `byline apply --overwrite PATH`", "call update_article"),
    (
        "Run `byline pull",
        "Make the change with update_article, which keeps edits made on DEV. Or run `byline pull",
    ),
    ("Commit or stash them first", "Unless they are yours, ask the user to commit or stash them first"),
    ("Run the command again", "Call again"),
    ("run `byline apply`", "call apply_plan"),
    ("`byline apply`", "apply_plan"),
    ("`byline plan`", "The plan tool"),
    ("`byline history`", "article_history"),
];

/// The cause, and a line that says what to do.
pub fn explain(Error { message, hint, .. }: &Error) -> String {
    let hint = hint.as_deref().unwrap_or("Call again. If the answer is the same, tell the user.");
    let hint = IN_TOOL_TERMS.iter().fold(hint.to_owned(), |hint, (theirs, ours)| hint.replace(theirs, ours));
    let whose = if hint.contains("`byline ") { " Commands are for the user to run." } else { "" };
    format!("{message}\nNext: {hint}{whose}")
}
