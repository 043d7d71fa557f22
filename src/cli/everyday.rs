//! `byline new` and `byline status`.

use super::{Exit, args::NewArgs, context::Context};
use crate::{Result, ops, report::Redact};

pub fn new(context: &Context, args: &NewArgs) -> Result<Exit> {
    let project = ops::find_project(&context.dir)?;
    let draft = ops::new_article(&project, &args.title.join(" "), args.author.as_deref())?;
    context.console.report(|| &draft, |terminal| terminal.drafted(&draft));
    context.console.next("byline plan");
    Ok(Exit::Done)
}

pub fn status(context: &Context) -> Result<Exit> {
    let mut overview = ops::status(&context.session()?)?;
    if context.console.is_public() {
        overview.redact();
    }
    context.console.report(|| &overview, |terminal| terminal.overview(&overview));
    Ok(Exit::Done)
}
