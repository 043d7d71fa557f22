//! `byline preview`.

use std::{path::Path, thread};

use serde_json::json;

use super::{Exit, args::PreviewArgs, context::Context};
use crate::{
    Result,
    ops::{Articles, Checkout},
    preview::{self, Listener, Route},
    report::count,
    source::Selector,
    text::printable,
};

pub(crate) fn run(context: &Context, args: &PreviewArgs) -> Result<Exit> {
    if let Some(out) = &args.out {
        return export(context, args, &context.dir.join(out));
    }
    let listener = Listener::bind(args.port)?;
    let announce = |articles: &Articles| {
        let address = listener.address_of(&first_page(context, args, articles)?);
        context.console.report(|| json!({ "url": address }), |_| format!("{address}\n"));
        context.console.say("The page follows each save. Ctrl-C stops the preview.\n");
        context.console.flush()?;
        if !args.no_open {
            // Without a browser the address is still there. One for the terminal returns only when it is closed.
            thread::spawn(move || webbrowser::open(&address));
        }
        Ok(())
    };
    match preview::serve(&context.dir, &context.host()?, &listener, announce)? {}
}

/// Every page is written, so that the links between them work.
pub(super) fn export(context: &Context, args: &PreviewArgs, out: &Path) -> Result<Exit> {
    let host = context.host()?;
    let checkout = Checkout::open(&context.dir, &host)?;
    let articles = checkout.articles()?;
    let first = out.join(first_page(context, args, &articles)?.file());
    let (number, first) = (preview::export(&articles, &host, out)?, first.to_string_lossy());
    context.console.report(
        || json!({ "path": first, "articles": number }),
        |_| format!("{}\nWrote the pages of {}.\n", printable(&first), count(number, "article")),
    );
    Ok(Exit::Done)
}

fn first_page(context: &Context, args: &PreviewArgs, articles: &Articles) -> Result<Route> {
    let Some(typed) = &args.article else { return Ok(Route::Index) };
    let selector = articles.project().selector(&context.dir, typed)?;
    match (articles.find(&selector), &selector) {
        (Some(found), Selector::Path(path)) if found != path => Ok(Route::Index),
        (Some(found), _) => Ok(Route::Article(found.to_owned())),
        (None, Selector::Path(path)) if articles.loaded().has(path) => Ok(Route::Article(path.clone())),
        (None, _) => Err(articles.project().unmatched(&selector)),
    }
}
