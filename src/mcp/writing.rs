//! The tools that write. Each only says what it proposes; the gate decides whether that happens.

use super::{
    arguments::{ApplyPlan, CreateArticle, RollbackArticle, Undo, UpdateArticle, checked_body},
    gate,
    reading::wrong_id,
    tools::{Call, Reply},
};
use crate::{
    Error, Result,
    content::{Content, Key, Patch, Value},
    ops::PlanOptions,
    source::Selector,
};

pub(crate) fn update_article(call: &Call) -> Result<Reply> {
    let update: UpdateArticle = call.arguments()?;
    let fields = update.fields()?;
    gate::pass(call, &update.consent, |state| {
        let body = update.body(&state.live(update.article_id).map_err(wrong_id)?.content().body)?;
        state.revise(update.article_id, &Patch { fields: fields.clone(), body })
    })
}

pub(crate) fn create_article(call: &Call) -> Result<Reply> {
    let create: CreateArticle = call.arguments()?;
    let mut content = Content {
        fields: create.fields.with_title(Some(&create.title))?,
        body: checked_body(&create.body_markdown)?.into(),
    };
    content.fields.entry(Key::Published).or_insert(Value::Flag(false));
    gate::pass(call, &create.consent, |state| state.compose(&content))
}

pub(crate) fn undo(call: &Call) -> Result<Reply> {
    let Undo { rev, consent } = call.arguments()?;
    gate::pass(call, &consent, |state| state.undo(&rev))
}

pub(crate) fn rollback_article(call: &Call) -> Result<Reply> {
    let RollbackArticle { article_id, to, consent } = call.arguments()?;
    gate::pass(call, &consent, |state| {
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
    gate::pass(call, &consent, |state| state.propose_files(&options))
}
