//! `byline init`, `byline import` and `byline forget`.

use std::path::Path;

use serde_json::json;

use super::{
    Exit,
    args::{ImportArgs, InitArgs},
    context::Context,
};
use crate::{
    Result,
    github::write_workflows,
    ops::{self, Session},
    report::PlanReport,
    setup::{self, ImportOptions},
    text::shell_word,
};

pub(crate) fn init(context: &Context, args: &InitArgs) -> Result<Exit> {
    let console = &context.console;
    let (mut workspace, mut done) = setup::init(&context.dir, args.site_url.as_ref())?;
    if args.github {
        write_workflows(&workspace, &args.action.clone().unwrap_or_default(), &mut done)?;
    }
    // What was set up is shown even if the server cannot be reached.
    let connected = context.credentials(&workspace).map(|credentials| context.connect(credentials));
    let corrected = done.correct_guesses(&mut workspace, connected.iter().flatten().next());
    console.show(|terminal| terminal.initialized(&done));
    corrected?;
    let settings = workspace.uncommitted_settings()?;
    if !settings.is_empty() {
        let advice = format!("commit {}, so that every clone plans the same", settings.join(" and "));
        console.show(|terminal| terminal.note(&advice));
    }
    let reader = match connected {
        Ok(reader) => reader?,
        Err(lack) => {
            let advice =
                format!("{}, so no article was looked up. {}", lack.message, lack.hint.unwrap_or_default());
            console.report(|| json!({ "setup": done, "plan": null }), |terminal| terminal.note(&advice));
            let has_articles =
                done.adoption.as_ref().is_some_and(|found| found.articles > 0) || done.site.is_some();
            console.next(if has_articles { "byline init" } else { "byline import" });
            return Ok(Exit::Done);
        }
    };
    let plan = setup::record_bases(&Session::new(workspace, reader))?;
    let plan = console.fit_for_audience(&plan);
    let is_empty = plan.unchanged == 0 && plan.changes.is_empty() && plan.problems.is_empty();
    console.report(
        || json!({ "setup": done, "plan": PlanReport::from(&*plan) }),
        |terminal| match is_empty {
            true => terminal.heading(&format!("Connected to {} as {}.", plan.host, plan.account.username)),
            false => terminal.first_comparison(&plan),
        },
    );
    console.next(if is_empty && done.site.is_none() { "byline import" } else { "byline plan" });
    Ok(Exit::Done)
}

pub(crate) fn import(context: &Context, args: &ImportArgs) -> Result<Exit> {
    let session = context.session()?;
    let options = ImportOptions {
        articles: context.selectors(&session.workspace, &args.articles)?,
        drafts: args.drafts,
        images: args.images,
    };
    let imported = setup::import(&session, &options)?;
    context.console.report(|| &imported, |terminal| terminal.imported(&imported));
    if !imported.imported.is_empty() {
        // `git add -A` would take along a `.env` that is not ignored.
        let project = &session.workspace.project;
        let folder = project.root.join(project.config.article_folder().trim_end_matches('/'));
        let here = context.dir.canonicalize().unwrap_or_default();
        let from_here = |path: &Path| path.strip_prefix(&here).unwrap_or(path).to_string_lossy().into_owned();
        let mut added = match from_here(&folder) {
            folder if project.config.article_folder().is_empty() || folder.is_empty() => "'*.md'".to_owned(),
            folder => shell_word(&folder).to_string(),
        };
        for path in session.workspace.uncommitted_settings()? {
            added += &format!(" {}", shell_word(&from_here(&project.root.join(path))));
        }
        context.console.next(&format!("git add {added} && git commit -m 'Import articles'"));
    } else if imported.already_managed + imported.drafts_skipped == 0 && imported.notes.is_empty() {
        context.console.next("byline new 'My first article'");
    }
    Ok(Exit::Done)
}

pub(crate) fn forget(context: &Context, article: &str) -> Result<Exit> {
    let session = Session::offline(context.workspace()?, context.host()?);
    let selector = session.workspace.project.selector(&context.dir, article)?;
    let connect = || context.connect(context.credentials(&session.workspace)?);
    let forgotten = ops::forget(&session, &selector, connect)?;
    context.console.report(|| json!({ "forgotten": forgotten }), |terminal| terminal.forgotten(&forgotten));
    Ok(Exit::Done)
}
