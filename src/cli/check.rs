//! `byline check`.

use super::{Exit, args::CheckArgs, context::Context};
use crate::{Result, ops};

pub(crate) fn run(context: &Context, args: &CheckArgs) -> Result<Exit> {
    let project = ops::find_project(&context.dir)?;
    let only =
        args.only.iter().map(|text| project.selector(&context.dir, text)).collect::<Result<Vec<_>>>()?;
    let checked = ops::check(&project, &only)?;
    context.publish(&checked);
    if checked.files == 0 && only.is_empty() {
        let note = project.config.why_no_articles();
        context.console.show(|terminal| terminal.note(&note));
    }
    Ok(checked.status().into())
}
