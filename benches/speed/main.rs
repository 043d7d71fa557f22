//! Times the release binary against the sandbox, and prints the tables of `docs/speed.md`.
//!
//! `cargo bench` runs every part; `cargo bench -- peers` runs one. It needs git, GNU time and, for the
//! peer, npm.
#![allow(clippy::print_stdout, clippy::unwrap_used)]

mod blog;
mod bulk;
mod commands;
mod growth;
mod mcp;
mod measure;
mod one_article;
mod peers;
mod preview;
mod writer;

const PARTS: [(&str, fn()); 7] = [
    ("peers", peers::run),
    ("one", one_article::run),
    ("commands", commands::run),
    ("mcp", mcp::run),
    ("preview", preview::run),
    ("growth", growth::run),
    ("bulk", bulk::run),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without `--bench`.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let is_named = |name: &str| arguments.iter().any(|argument| argument == name);
    let runs_all = !PARTS.iter().any(|(name, _)| is_named(name));
    for (name, run) in PARTS.into_iter().filter(|(name, _)| runs_all || is_named(name)) {
        println!("\n## {name}\n");
        run();
    }
}
