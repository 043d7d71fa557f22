//! The pages' markup. Every text is escaped, but for a body that has been through the sanitizer.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::tz::TimeZone;
use maud::{DOCTYPE, Html, html};
use sha2::{Digest, Sha256};

use super::{body::Bodies, changes::between_texts, pages::Medium, route::Route};
use crate::{
    Error, Problem,
    content::{Content, Key, Value},
    forem::{minutes_to_read, stored_title},
    ops::{Article, Entry, Unsent, Visibility},
    report::count,
    source::Config,
};

pub(super) const GENERATOR: &str = "byline preview";
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("live.js");

/// What surrounds any page.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub route: &'a Route,
    pub medium: Medium,
}

pub(super) struct Body {
    pub html: String,
    /// What DEV shows in its place.
    pub error: Option<String>,
    /// For each of the article's problems, the id of its block.
    pub places: Vec<Option<String>>,
}

impl Medium {
    /// No script runs but ours, and a page loads nothing but images and videos.
    pub(super) fn security_policy(self) -> String {
        let own = match self {
            Self::Server { .. } => {
                format!(
                    "; connect-src 'self'; script-src 'sha256-{}'",
                    STANDARD.encode(Sha256::digest(SCRIPT))
                )
            }
            Self::File => String::new(),
        };
        let sources = "http: https: file: data:";
        format!(
            "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; \
             img-src {sources}; media-src {sources}{own}"
        )
    }
}

impl Frame<'_> {
    fn around(self, title: &str, bar: Html, main: Html) -> Html {
        let version = if let Medium::Server { version } = self.medium { Some(version) } else { None };
        html! {
            (DOCTYPE)
            html lang="en" data-version=[version] {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(self.medium.security_policy());
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="referrer" content="no-referrer";
                    meta name="generator" content=(GENERATOR);
                    link rel="icon" href="data:,";
                    title { (title) }
                    style { (Html::from_already_escaped_const(STYLE)) }
                    @if version.is_some() { script type="module" { (Html::from_already_escaped_const(SCRIPT)) } }
                }
                body {
                    nav .bar { a .home href=(self.route.link_to(&Route::Index)) { "All articles" } (bar) }
                    main { (main) }
                }
            }
        }
    }
}

pub(super) fn article(frame: Frame, article: &Article, body: &Body, bodies: &Bodies) -> Html {
    let (Article { entry, content, series, .. }, link) = (article, |route| frame.route.link_to(&route));
    let shows_changes = matches!(frame.route, Route::Changes(_));
    let base = article.base.as_ref().filter(|_| shows_changes && entry.unsent == Unsent::Edits);
    let (title, cover) = (stored_title(content.title()), content.text(Key::CoverImage));
    let bar = html! {
        span .path { (entry.path) }
        (state(entry))
        @if entry.unsent == Unsent::Edits || shows_changes {
            span .switch {
                a href=(link(Route::Article(entry.path.clone()))) aria-current=[(!shows_changes).then_some("page")] { "Page" }
                a href=(link(Route::Changes(entry.path.clone()))) aria-current=[shows_changes.then_some("page")] { "Changes" }
            }
        }
    };
    let main = html! {
        (problems(&entry.problems, &body.places))
        (base.map(|base| field_changes(base, content)).unwrap_or_default())
        article .sheet {
            @if let Some(cover) = cover { img .cover src=(bodies.address(cover).unwrap_or(cover)) alt="Cover image"; }
            header #article-head .head {
                h1 {
                    @if let Some(base) = base { (Html::from_already_escaped(between_texts(&stored_title(base.title()), &title))) }
                    @else { (title) }
                }
                ul .tags { @for tag in content.get(Key::Tags).map_or(&[][..], Value::as_list) { li { (tag) } } }
                p .facts { (date(content)) (minutes_to_read(&content.body)) " min read" }
            }
            // DEV shows no box for a series of one.
            @if let Some(name) = content.text(Key::Series).filter(|_| series.len() > 1) {
                nav .series {
                    b { (name) " (" (series.len()) " Part Series)" }
                    ol {
                        @for part in series {
                            @let current = (part.path() == entry.path).then_some("page");
                            li { a href=(link(Route::Article(part.path().to_owned()))) aria-current=[current] {
                                (stored_title(part.content.title()))
                            } }
                        }
                    }
                }
            }
            @if let Some(error) = &body.error {
                div #article-body .body { p { (error) } }
                p .aside { "DEV shows only that error. This is the text that it stands for:" }
                div .body.stale { (Html::from_already_escaped(body.html.clone())) }
            } @else {
                div #article-body .body { (Html::from_already_escaped(body.html.clone())) }
            }
        }
    };
    frame.around(&title, bar, main)
}

pub(super) fn index(frame: Frame, entries: &[Entry], config: &Config) -> Html {
    let is_settled =
        |entry: &&Entry| entry.unsent == Unsent::Nothing && !entry.problems.iter().any(Problem::is_error);
    let (settled, open): (Vec<_>, Vec<_>) = entries.iter().partition(is_settled);
    let main = html! {
        section .sheet.index {
            h1 { (count(entries.len(), "article")) }
            @if entries.is_empty() { p { (config.why_no_articles()) } }
            ul {
                @for entry in open.into_iter().chain(settled) {
                    @let errors = entry.problems.iter().filter(|problem| problem.is_error()).count();
                    li {
                        a href=(frame.route.link_to(&Route::Article(entry.path.clone()))) {
                            b { @if entry.title.is_empty() { (entry.path) } @else { (stored_title(&entry.title)) } }
                            span .path { (entry.path) }
                        }
                        @for (number, kind) in [(errors, "error"), (entry.problems.len() - errors, "warning")] {
                            @if number > 0 { span .badge.(kind) { (count(number, kind)) } }
                        }
                        (state(entry))
                    }
                }
            }
        }
    };
    frame.around("All articles", html! {}, main)
}

/// For a file that cannot be shown at all.
pub(super) fn unreadable(frame: Frame, found: &[Problem]) -> Html {
    let path = found.first().map_or("", |problem| &problem.path);
    frame.around(
        if path.is_empty() { "byline" } else { path },
        html! { span .path { (path) } },
        problems(found, &[]),
    )
}

pub(super) fn as_problem(error: Error) -> Problem {
    Problem::error("preview", error.message, error.hint.unwrap_or_default())
}

fn problems(found: &[Problem], places: &[Option<String>]) -> Html {
    html! {
        @if !found.is_empty() {
            ul #problems .problems {
                @for (nth, problem) in found.iter().enumerate() {
                    @let kind = if problem.is_error() { "error" } else { "warning" };
                    li .(kind) {
                        span .badge.(kind) { (kind) } " "
                        @if let Some(at) = &problem.location {
                            @let place = places.get(nth).map(|id| format!("#{}", id.as_deref().unwrap_or("article-head")));
                            a href=[place] { "line " (at.line) } " "
                        }
                        (with_code(&problem.message))
                        p { (with_code(&problem.hint)) }
                        @if let Some(at) = problem.location.as_ref().filter(|_| places.is_empty()) { pre { (at.excerpt) } }
                    }
                }
            }
        }
    }
}

/// The title's changes stand in the title.
fn field_changes(base: &Content, content: &Content) -> Html {
    let shown = |value: &Value| value.as_text().map_or_else(|| value.to_string(), str::to_owned);
    let changes = content.fields.iter().filter(|(key, _)| **key != Key::Title);
    let changes =
        changes.filter_map(|(key, new)| Some((key, base.get(*key).filter(|old| !key.same(old, new))?, new)));
    let changes = Vec::from_iter(changes);
    html! {
        @if !changes.is_empty() {
            dl .sheet.fields {
                @for (key, old, new) in changes { dt { (key) } dd { (Html::from_already_escaped(between_texts(&shown(old), &shown(new)))) } }
            }
        }
    }
}

fn state(entry: &Entry) -> Html {
    let state = match entry.state {
        Visibility::Published if !entry.is_out => Some("to be published"),
        Visibility::Published => Some("published"),
        Visibility::Scheduled => Some("scheduled"),
        Visibility::Draft => Some("draft"),
        Visibility::Local => None,
    };
    let unsent = match entry.unsent {
        Unsent::Everything => Some("new"),
        Unsent::Edits => Some("changed"),
        Unsent::Nothing | Unsent::Unknown => None,
    };
    html! { @for word in [unsent, state].into_iter().flatten() { span .badge data-state=(word) { (word) } } }
}

fn date(content: &Content) -> Html {
    let time = content.get(Key::PublishedAt).and_then(Value::as_time).filter(|_| content.is_published());
    html! { @if let Some(time) = time { (time.to_zoned_datetime(TimeZone::system()).strftime("%b %-d, %Y")) " · " } }
}

/// Messages put names between backticks.
fn with_code(message: &str) -> Html {
    let is_paired = message.matches('`').count().is_multiple_of(2) && !message.contains("``");
    html! {
        @if is_paired {
            @for (nth, part) in message.split('`').enumerate() { @if nth % 2 == 1 { code { (part) } } @else { (part) } }
        } @else { (message) }
    }
}
