//! `byline publish`.

use jiff::Timestamp;

use super::{Exit, apply::finish, args::PublishArgs, context::Context};
use crate::{
    Error, Result,
    content::{local_time, parse_local_time},
    ops::{self, Publication, PublishOptions},
};

pub(crate) fn run(context: &Context, args: &PublishArgs) -> Result<Exit> {
    let (console, session) = (&context.console, context.session()?);
    let options = PublishOptions {
        articles: context.selectors(&session.workspace, &args.articles)?,
        at: args.at.as_deref().map(|text| time_to_come(text, session.now())).transpose()?,
        no_push: args.no_push,
        allow_bulk: args.allow_bulk,
    };
    let approve = |publication @ Publication { plan, .. }: &Publication| {
        console.show(|terminal| terminal.plan(&console.fit_for_audience(plan)));
        if publication.is_needed && plan.blocked().is_empty() {
            console.show(|terminal| terminal.publication(publication));
            if !args.yes {
                console.confirm(
                    &plan.question().unwrap_or_else(|| "DEV needs no change. Do the rest?".to_owned()),
                )?;
            }
        }
        console.show(|_| "\n".to_owned());
        context.catch_interrupts();
        Ok(())
    };
    let published = ops::publish(&session, &options, approve)?;
    let exit = finish(context, &published.run);
    console.show(|terminal| terminal.pushed(&published));
    Ok(exit)
}

fn time_to_come(text: &str, now: Timestamp) -> Result<Timestamp> {
    match parse_local_time(text) {
        Some(time) if time > now => Ok(time),
        Some(time) => Err(Error::new(format!("{} has passed", local_time(time)))
            .hint("Give a time to come, or leave out --at.")),
        None => Err(Error::new(format!("`{text}` is not a date with a time"))
            .hint("Write it like --at \"2030-01-31 09:00\".")),
    }
}
