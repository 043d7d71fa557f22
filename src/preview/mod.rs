//! `preview`: the articles as web pages, laid out as DEV would show them.

mod body;
mod changes;
mod export;
mod formulas;
mod highlight;
mod html;
mod http;
mod images;
mod pages;
mod route;
mod server;
mod watch;

pub(crate) use self::{export::export, http::Listener, route::Route, server::serve};
