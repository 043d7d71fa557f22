//! What a writer is told when byline cannot be sure which article a file is.

use super::evidence::{Evidence, Name, Pair};
use crate::{
    Problem,
    content::{Account, ArticleId},
    ledger::BaseRecord,
    source::Source,
    text::shell_word,
};

const RULE: &str = "identity";

pub(crate) fn not_a_revision(file: &Source, pair: &Pair) -> Problem {
    let (id, path) = (pair.article.id, shell_word(&file.path));
    let former = pair.article.path().filter(|&former| former != file.path);
    let former = former.map(|former| format!(" (last at {former})")).unwrap_or_default();
    let message =
        format!("it has {} of article {id}{former}, but too little else to replace it", pair.clue());
    let overwrite = format!("run `byline apply --overwrite {path}`");
    let with_id = Evidence { id: true, ..pair.evidence };
    let hint = match file.id {
        Some(_) => format!(
            "If it is a new article, remove its `id:` line; `byline forget {id}` lets the old one go. If it is that article, {overwrite}."
        ),
        None if with_id.is_revision() || pair.article.base.is_none() => is_it_or_not(id),
        // The id would be the only thing that names the article.
        None => format!(
            "If it is that article, add `id: {id}` to it and {overwrite}. If it is new, run `byline forget {id}`."
        ),
    };
    file.problem_at("id", Problem::error(RULE, message, hint))
}

pub(crate) fn is_it_or_not(id: ArticleId) -> String {
    format!("If it is that article, add `id: {id}` to it. If it is new, run `byline forget {id}`.")
}

pub(crate) fn several_articles(pairs: &[&Pair]) -> Problem {
    let ids = pairs.iter().map(|pair| pair.article.id.to_string()).collect::<Vec<_>>().join(", ");
    let message = format!("it has {} of several articles: {ids}", pairs[0].clue());
    let hint =
        "Add the `id` of the right one to the front matter. If it is new, run `byline forget` on each.";
    Problem::error(RULE, message, hint)
}

pub(crate) fn several_files(pair: &Pair, other: &str) -> Problem {
    let id = pair.article.id;
    let message = format!("it has {} of article {id}, but {other} may be that article too", pair.clue());
    let hint = format!("Add `id: {id}` to the one that is. If neither is, run `byline forget {id}`.");
    Problem::error(RULE, message, hint)
}

pub(crate) fn copy(file: &Source, id: ArticleId, original: &str) -> Problem {
    let message = format!("it is a copy of article {id}, whose file is {original}");
    let hint =
        "If this is a new article, give it its own title and canonical URL. Else remove one of the files.";
    file.problem_at("title", Problem::error(RULE, message, hint))
}

pub(crate) fn new_twice(file: &Source, other: &str, name: &Name) -> Problem {
    let name = match name {
        Name::CanonicalUrl(url) => format!("canonical URL {url}"),
        Name::Title(title) => format!("title \"{title}\""),
    };
    let message = format!("{other} is new too, and also has the {name}");
    let hint = "Change it in one of them, or add `byline: false` to the one that is not an article.";
    file.problem_at("title", Problem::error(RULE, message, hint))
}

/// The API lists only the articles of the subforem that is asked, and so cannot tell the two apart.
pub(crate) fn deleted_or_moved(file: &Source, base: &BaseRecord) -> Problem {
    let (id, live) = (base.id(), &base.agreement.live.article);
    // A draft gets another address when it is published, which may have happened on DEV.
    let look = match live.is_public(base.origin.time) {
        true => format!("Open {}", live.url),
        false => format!("Look for it at {}/dashboard", base.origin.host),
    };
    let message = format!("DEV no longer lists article {id}: it was deleted, or moved to another subforem");
    let remove_id = if file.id.is_some() { "remove the `id` and " } else { "" };
    let name =
        if base.origin.path == file.path { shell_word(&file.path).to_string() } else { id.to_string() };
    let hint = format!(
        "{look}. If it is there, it was moved: edit it on DEV, or move it back in DEV's editor. \
         If it is gone, delete the file, or {remove_id}run `byline forget {name}` to create it again."
    );
    file.problem_at("id", Problem::error(RULE, message, hint))
}

/// `foreign` is the article's base, if another account has recorded one.
pub(crate) fn not_listed(
    file: &Source,
    id: ArticleId,
    foreign: Option<&BaseRecord>,
    account: &Account,
) -> Problem {
    let hint = match foreign.map(|base| &base.origin.account.username) {
        Some(name) => {
            format!("It belongs to {name}. Use that account's key, or add `devto_author: {name}` to skip it.")
        }
        None => {
            "Check the `id` and the API key. If DEV has moved the post to another subforem, edit it there. \
                 To create a new article, remove the `id`."
                .to_owned()
        }
    };
    let message = format!("article {id} is not among the articles of {}", account.username);
    file.problem_at("id", Problem::error(RULE, message, hint))
}

impl Pair<'_> {
    fn clue(&self) -> &'static str {
        self.evidence.describe().unwrap_or_default()
    }
}
