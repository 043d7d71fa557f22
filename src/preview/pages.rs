//! Which page each route has.

use maud::Html;

use super::{
    body::{Bodies, mark_problems},
    changes,
    html::{self, Body, Frame},
    route::Route,
};
use crate::{
    Result,
    ops::{Article, Articles, Target, Unsent},
};

/// How a page reaches its reader.
#[derive(Clone, Copy)]
pub(super) enum Medium {
    /// The page follows each save. `version` says how many there have been.
    Server {
        version: u64,
    },
    File,
}

pub(super) struct Pages<'a> {
    pub articles: &'a Articles<'a>,
    /// Of the Forem server.
    pub origin: &'a str,
    pub medium: Medium,
}

pub(super) struct Page {
    pub html: Html,
    /// The images that its article names, by their paths in the repository.
    pub images: Vec<String>,
    /// Whether the article has a page of changes too.
    pub has_changes: bool,
}

impl Pages<'_> {
    pub(super) fn page(&self, route: &Route) -> Page {
        let frame = Frame { route, medium: self.medium };
        let alone = |html| Page { html, images: Vec::new(), has_changes: false };
        let (Route::Article(path) | Route::Changes(path)) = route else {
            return alone(html::index(frame, &self.articles.entries(), &self.articles.project().config));
        };
        let article = match self.articles.article(path) {
            Ok(article) => article,
            Err(problems) => return alone(html::unreadable(frame, &problems)),
        };
        let bodies = Bodies::new(self.articles.project(), self.origin, &article, route, self.medium);
        let html = match body(&article, &bodies, matches!(route, Route::Changes(_))) {
            Ok(body) => html::article(frame, &article, &body, &bodies),
            Err(error) => html::unreadable(frame, &[html::as_problem(error).in_file(path)]),
        };
        let images = article.targets.values().filter_map(|target| match target {
            Target::Image(path) => Some(path.clone()),
            Target::Article { .. } => None,
        });
        Page { html, images: images.collect(), has_changes: article.entry.unsent == Unsent::Edits }
    }
}

fn body(article: &Article, bodies: &Bodies, shows_changes: bool) -> Result<Body> {
    let new = bodies.render(&article.content.body)?;
    let places = mark_problems(&new.html, &article.entry.problems, &article.file.source_lines());
    let html = match article.base.as_ref().filter(|_| shows_changes && article.entry.unsent == Unsent::Edits)
    {
        Some(base) => {
            let old = bodies.render(&base.body)?;
            mark_problems(&old.html, &[], &[]);
            changes::between(&old.html, &new.html)
        }
        None => new.html.html_root().inner_html().into(),
    };
    Ok(Body { html, error: new.error, places })
}
