//! `byline doctor`.

use super::{Exit, args::DoctorArgs, context::Context};
use crate::{Error, Result, forem::Listing, ops, source::Credentials};

pub(crate) fn run(context: &Context, args: &DoctorArgs) -> Result<Exit> {
    let console = &context.console;
    let project = ops::find_project(&context.dir);
    let credentials = project.and_then(|project| Credentials::find(&project, |name| context.variable(name)));
    let reader = credentials.and_then(|credentials| context.connect(credentials));
    let homeless = || Error::new("there is no folder for the draft's snapshots").hint("Set HOME.");
    let scratch = args.write.then(|| dirs::data_local_dir().ok_or_else(homeless)).transpose()?;
    let scratch = scratch.map(|data| data.join("byline").join("doctor"));

    let approve = |listing: &Listing| {
        if !args.yes {
            console.say(&console.err.doctors_writes(listing));
            console.confirm("Go ahead?")?;
        }
        context.catch_interrupts();
        Ok(())
    };
    let diagnosis = ops::doctor(&context.dir, context.host()?, reader, scratch.as_deref(), approve)?;
    console.report(|| &diagnosis, |terminal| terminal.diagnosis(&diagnosis));
    for cause in &diagnosis.causes {
        console.say(&console.err.error(&console.fit_for_audience(cause)));
    }
    Ok(diagnosis.status().into())
}
