//! A stand-in for a Forem server, for the demo, the tests and the benchmarks.
//!
//! A [`Site`] is the server's state and answers the API without a socket; a [`Server`] puts it on a loopback
//! port. A site can also be edited "in the browser" and made to fail with a [`Fault`]. It is deterministic:
//! the same requests at the same times give the same answers.
//!
//! This module shares no code with the rest of the crate. If the client and the server parsed front matter with
//! the same function, a test of one against the other would prove nothing.
//!
//! It models Forem's source and has not been compared with dev.to. It has one subforem, no previews and no
//! ETags, fetches no embeds, and renders CommonMark where Forem uses Redcarpet.
//!
//! # Control routes
//!
//! A [`Server`] also answers these routes, for scripts. They need no key, are neither throttled nor logged, and
//! take `Content-Type: application/json`.
//!
//! | Route | Effect |
//! |---|---|
//! | `GET /sandbox/articles` | Lists every stored [`Article`] |
//! | `POST /sandbox/articles` | [`Site::create_in_browser`]; answers `{"id": 1}` |
//! | `PATCH /sandbox/articles/ID` | [`Site::edit_in_browser`]; the body holds the [`Editor`] fields to change |
//! | `DELETE /sandbox/articles/ID` | [`Site::delete_in_browser`] |
//! | `GET /sandbox/requests` | Counts the log: `{"total": 2, "methods": {"GET": 2}, "statuses": {"200": 2}}` |
//! | `DELETE /sandbox/requests` | Empties the log |
//! | `POST /sandbox/faults` | [`Site::queue_fault`]: `{"method": "PUT", "fault": "drop_after"}` |
//! | `POST /sandbox/jobs` | [`Site::run_jobs`] |
//!
//! A fault with data is an object, such as `{"error_after": 502}` or
//! `{"respond": {"status": 429, "headers": [["retry-after", "2"]], "body": "Retry later"}}`.

mod api;
mod article;
mod behaviour;
mod browser;
mod control;
mod fault;
mod fields;
mod front_matter;
mod jobs;
mod limits;
mod liquid;
mod memo;
mod message;
mod normalize;
mod render;
mod save;
mod schedule;
mod server;
mod site;
mod store;
mod uploads;
mod validate;
mod views;
mod yaml;

pub use article::Article;
pub use behaviour::Behaviour;
pub use browser::Editor;
pub use fault::Fault;
pub use message::{Reply, Request};
pub use server::Server;
pub use site::{Logged, Options, Site};
pub use uploads::{Image, Uploads};

/// The API key of the default account.
pub const KEY: &str = "sandbox-key";

/// The username of the default account, whose user id is 1.
pub const USERNAME: &str = "writer";

/// Declares a regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($name:ident = $source:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is a valid literal"));
    };
}
use pattern;
