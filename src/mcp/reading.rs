//! The tools that change nothing.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{
    arguments::{Cursor, OneArticle, Paths},
    gate::Request,
    lock,
    tools::{Call, Reply},
};
use crate::{
    Error, Result,
    content::{ArticleId, Fields, Key, Live},
    forem::Stats,
    ops::{self, PlanOptions, State},
    report::PlanReport,
    source::{Project, Selector},
    text::Digest,
};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Summary {
    id: ArticleId,
    title: String,
    published: bool,
    published_at: Option<String>,
    tags: Vec<String>,
    /// Until it is public, the address of its editor.
    url: String,
    /// Its file in the project, if it has one.
    path: Option<String>,
    #[serde(flatten)]
    stats: Stats,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Article {
    #[serde(flatten)]
    summary: Summary,
    description: String,
    cover_image: Option<String>,
    canonical_url: Option<String>,
    organization: Option<String>,
    /// Null if it has none, or if DEV does not show it and byline has not set it.
    series: Option<String>,
    body_markdown: String,
    /// Of the live article. As `expected_fingerprint`, it guards a change to a draft against edits since.
    fingerprint: Digest,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct PlanResult {
    #[serde(flatten)]
    plan: PlanReport,
    /// For apply_plan with the same `paths`, as `expected_fingerprint`.
    fingerprint: String,
}

pub(crate) fn get_article(call: &Call) -> Result<Reply> {
    let OneArticle { article_id } = call.arguments()?;
    let session = call.session()?;
    let mut state = State::take_for(&session, None, Some(&Selector::Id(article_id)))?;
    let live = state.live(article_id).map_err(wrong_id)?.clone();
    let meta = live.meta.clone();
    let json = json!(Article {
        summary: summary(&state, &live),
        description: meta.description,
        cover_image: meta.cover_image,
        canonical_url: meta.canonical_url,
        organization: meta.organization,
        series: series(&state, &live),
        body_markdown: live.content().body.to_string(),
        fingerprint: live.fingerprint(),
    });
    Ok(Reply::Answer { json, is_error: false, article: Some(live.into()) })
}

pub(crate) fn read_more(call: &Call) -> Result<Reply> {
    let Cursor { cursor } = call.arguments()?;
    lock(&call.engine.overflow).next(&cursor).map(Reply::Rest)
}

pub(crate) fn article_history(call: &Call) -> Result<Reply> {
    let OneArticle { article_id } = call.arguments()?;
    let (workspace, host) = (call.workspace()?, call.engine.setup.host()?);
    let is_known = workspace.history_ledger(&host)?.articles().any(|id| id == article_id);
    let history = is_known.then(|| ops::history(&workspace, &host, Some(&Selector::Id(article_id)), None));
    Ok(Reply::of(&history.transpose()?.unwrap_or_default()))
}

pub(crate) fn check(call: &Call) -> Result<Reply> {
    let project = call.workspace()?.project;
    Ok(Reply::of(&ops::check(&project, &call.arguments::<Paths>()?.selectors(&project)?)?))
}

pub(crate) fn plan(call: &Call) -> Result<Reply> {
    let session = call.session()?;
    let only = call.arguments::<Paths>()?.selectors(&session.workspace.project)?;
    let mut state = State::take(&session, None)?;
    let plan = state.plan(&PlanOptions { only, ..PlanOptions::default() })?;
    let fingerprint = Request::new("apply_plan", &call.arguments).fingerprint(&state, &plan);
    Ok(Reply::of(&PlanResult { plan: PlanReport::from(&plan), fingerprint }))
}

impl Paths {
    pub(crate) fn selectors(&self, project: &Project) -> Result<Vec<Selector>> {
        self.paths.iter().map(|path| project.selector(&project.root, path)).collect()
    }
}

pub(crate) fn wrong_id(error: Error) -> Error {
    Error {
        hint: error
            .hint
            .or_else(|| Some("Call list_articles for the right id. Do not guess one.".to_owned())),
        ..error
    }
}

/// DEV shows a series only in front matter. Otherwise it is the one that byline last set.
pub(crate) fn series(state: &State, live: &Live) -> Option<String> {
    let name = |fields: &Fields| fields.get(&Key::Series).map(|series| series.as_text().map(str::to_owned));
    name(&live.content().fields).or_else(|| name(&state.bases.get(&live.id())?.agreement.file.fields))?
}

pub(crate) fn summary(state: &State, live: &Live) -> Summary {
    let meta = live.meta.clone();
    let tracked = state.claimant(meta.id).filter(|tracked| tracked.identity.id() == Some(meta.id));
    Summary {
        id: meta.id,
        title: meta.title,
        published: meta.published,
        published_at: meta.published_at.map(|time| time.to_string()),
        tags: meta.tags,
        url: live.meta.link(),
        path: tracked.map(|tracked| tracked.file.path().to_owned()),
        stats: state.listing().stats(meta.id),
    }
}
