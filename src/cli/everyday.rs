//! `byline new` and `byline status`.

use super::{Exit, args::NewArgs, context::Context};
use crate::{Result, ops};

pub(crate) fn new(context: &Context, args: &NewArgs) -> Result<Exit> {
    let project = ops::find_project(&context.dir)?;
    let draft = ops::new_article(&project, &args.title.join(" "), args.author.as_deref())?;
    context.console.report(|| &draft, |terminal| terminal.drafted(&draft));
    context.console.next("byline plan");
    Ok(Exit::Done)
}

pub(crate) fn status(context: &Context) -> Result<Exit> {
    let overview = ops::status(&context.session()?)?;
    let overview = context.console.fit_for_audience(&overview);
    context.console.report(|| &overview, |terminal| terminal.overview(&overview));
    Ok(Exit::Done)
}
