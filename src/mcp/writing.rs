//! The tools that write. Each only says what it proposes; the gate decides whether that happens.

use std::collections::{BTreeMap, HashSet};

use super::{
    arguments::{ApplyPlan, CreateArticle, EditArticles, RollbackArticle, Undo, UpdateArticle, checked_body},
    gate::{self, Scope},
    reading::wrong_id,
    tools::{Call, Reply},
};
use crate::{
    Error, Result,
    content::{Content, Key, Live, Part, Patch, Value},
    ops::PlanOptions,
    source::Selector,
};

pub(crate) fn update_article(call: &Call) -> Result<Reply> {
    let update: UpdateArticle = call.arguments()?;
    let fields = update.fields()?;
    let whole_body = update.body_markdown.is_some().then_some(Part::Body);
    let replaced = Vec::from_iter(fields.keys().copied().map(Part::Field).chain(whole_body));
    gate::pass(call, &update.consent, Scope::One(Some(update.article_id), &replaced), |state| {
        let body = update.body(&state.live(update.article_id).map_err(wrong_id)?.content().body)?;
        state.revise(&[(update.article_id, Patch { fields: fields.clone(), body })].into())
    })
}

pub(crate) fn edit_articles(call: &Call) -> Result<Reply> {
    let edit: EditArticles = call.arguments()?;
    let named: HashSet<_> = edit.article_ids.iter().copied().collect();
    gate::pass(call, &edit.consent, Scope::Search, |state| {
        if named.is_empty() {
            state.complete()?;
        }
        for &id in &edit.article_ids {
            state.live(id).map_err(wrong_id)?;
        }
        // A replacement may hold the text to find, so a repeat leaves out what the first call got to.
        let done: HashSet<_> =
            gate::earlier_writes(call, &edit.consent, state).map(|base| base.id()).collect();
        let is_due =
            |live: &&Live| (named.is_empty() || named.contains(&live.id())) && !done.contains(&live.id());
        let mut patches = BTreeMap::new();
        for live in state.listing().iter().filter(is_due) {
            let body = edit.body(&live.content().body);
            let body = body.map_err(|error| error.context(&format!("article {}", live.id())))?;
            patches.extend(body.map(|body| (live.id(), Patch { body: Some(body), ..Patch::default() })));
        }
        state.revise(&patches)
    })
}

pub(crate) fn create_article(call: &Call) -> Result<Reply> {
    let create: CreateArticle = call.arguments()?;
    let mut content = Content {
        fields: create.fields.with_title(Some(&create.title))?,
        body: checked_body(&create.body_markdown)?.into(),
    };
    content.fields.entry(Key::Published).or_insert(Value::Flag(false));
    gate::pass(call, &create.consent, Scope::One(None, &[]), |state| state.compose(&content))
}

pub(crate) fn undo(call: &Call) -> Result<Reply> {
    let Undo { rev, consent } = call.arguments()?;
    gate::pass(call, &consent, Scope::Run, |state| state.undo(&rev))
}

pub(crate) fn rollback_article(call: &Call) -> Result<Reply> {
    let RollbackArticle { article_id, to, consent } = call.arguments()?;
    gate::pass(call, &consent, Scope::One(Some(article_id), &[]), |state| {
        state.live(article_id).map_err(wrong_id)?;
        if !state.ledger().articles().any(|id| id == article_id) {
            return Err(Error::new(format!("byline has no earlier version of article {article_id}"))
                .hint("Make the change with update_article."));
        }
        state.rollback(&Selector::Id(article_id), to.as_deref())
    })
}

pub(crate) fn apply_plan(call: &Call) -> Result<Reply> {
    let ApplyPlan { paths, consent } = call.arguments()?;
    let options =
        PlanOptions { only: paths.selectors(&call.workspace()?.project)?, ..PlanOptions::default() };
    gate::pass(call, &consent, Scope::Run, |state| state.propose_files(&options))
}
