//! `byline new` and `byline status`.

use super::{
    Exit,
    args::{NewArgs, Sort, StatusArgs},
    context::Context,
};
use crate::text::shell_word;
use crate::{Result, ops};

pub(crate) fn new(context: &Context, args: &NewArgs) -> Result<Exit> {
    let project = ops::find_project(&context.dir)?;
    let draft = ops::new_article(&project, &args.title.join(" "), args.author.as_deref())?;
    context.console.report(|| &draft, |terminal| terminal.drafted(&draft));
    context.console.next(&format!("byline preview {}", shell_word(&draft.path)));
    Ok(Exit::Done)
}

pub(crate) fn status(context: &Context, args: &StatusArgs) -> Result<Exit> {
    let session = context.session()?;
    let mut overview = ops::status(&session, &context.selectors(&session.workspace, &args.only)?)?;
    if args.sort == Sort::Views {
        overview.articles.sort_by_key(|article| std::cmp::Reverse(article.stats.views));
    }
    let overview = context.console.fit_for_audience(&overview);
    context.console.report(|| &overview, |terminal| terminal.overview(&overview));
    Ok(Exit::Done)
}
