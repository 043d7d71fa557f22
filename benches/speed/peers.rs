//! byline beside `@sinedied/devto-cli`, on the same files and the same server.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use byline::testing::{count, sandbox::Options};

use crate::{
    blog::{self, Blog, Mix},
    measure::{self, heading, median, show, wall},
};

const PEER: &str = "@sinedied/devto-cli";
const PEER_VERSION: &str = "1.4.0";
const LATENCY: Duration = Duration::from_millis(150);
const BANDWIDTH: u32 = 20_000_000;

pub fn run() {
    let peer = install_peer();
    let devto_cli = |blog: &Blog| {
        let mut command = blog.program("node");
        command.arg(&peer).args(["push", "--skip-check-images", "--repo", "owner/blog", "--branch", "main"]);
        command
    };
    let tools: [&dyn Fn(&Blog) -> Command; 2] = [&|blog| blog.byline("apply --yes"), &devto_cli];
    heading(&["Work", "byline", "devto-cli", "devto-cli / byline"]);
    for articles in [100, 1000] {
        let blog = Blog::new(articles, Mix::Plain, Options::default());
        // Runs this close together would otherwise be held to DEV's rate limit.
        let [ours, theirs] =
            [blog.unpaced("apply --yes"), devto_cli(&blog)].map(|tool| unchanged(&blog, tool));
        let [time, memory] = [theirs.0.div_duration_f64(ours.0), theirs.1 / ours.1];
        println!(
            "| Nothing changed, {articles} articles | {} | {} | {time:.1}x time, {memory:.1}x memory |",
            ours.2, theirs.2
        );
    }
    let near = Options { rate_limits: true, latency: LATENCY, ..Options::default() };
    for (changed, articles, runs) in [(1, 30, 5), (10, 100, 1), (60, 60, 1)] {
        let times = tools.map(|tool| changing(tool, changed, articles, runs, &near));
        row(&format!("{changed} of {articles} changed"), times);
    }
    let far = Options { bandwidth: Some(BANDWIDTH), ..near };
    let one = |blog: &Blog| blog.byline(&format!("apply --yes {}", Blog::path(1)));
    let times = [&one, tools[1]].map(|tool| changing(tool, 1, 1000, 5, &far));
    row("`apply PATH`, 1 of 1,000, at 20 Mbit/s", times);
}

fn row(work: &str, [ours, theirs]: [(Duration, String); 2]) {
    println!("| {work} | {} | {} | {:.2}x time |", ours.1, theirs.1, theirs.0.div_duration_f64(ours.0));
}

/// Installs the peer, and makes its hard-coded address the sandbox's. Returns its script.
fn install_peer() -> PathBuf {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peer");
    let package = dir.join("node_modules").join(PEER);
    if !package.exists() {
        fs::create_dir_all(&dir).unwrap();
        let version = format!("{PEER}@{PEER_VERSION}");
        blog::run(Command::new("npm").args(["install", "--ignore-scripts", &version, "--prefix"]).arg(&dir));
    }
    let api = package.join("lib/api.js");
    let source =
        fs::read_to_string(&api).unwrap().replace("'https://dev.to/api'", "`${process.env.BYLINE_URL}/api`");
    assert!(
        source.contains("BYLINE_URL") && !source.contains("//dev.to"),
        "the peer would still talk to dev.to"
    );
    fs::write(api, source).unwrap();
    package.join("bin/devto.js")
}

fn unchanged(blog: &Blog, mut command: Command) -> (Duration, f64, String) {
    let time = median(21, |_| wall(&mut command));
    blog.site.clear_requests();
    let memory = measure::usage(&command, 1).peak_mib;
    let requests = blog.site.requests();
    assert!(requests.iter().all(|request| request.method == "GET"), "{command:?} found something to write");
    (time, memory, format!("{}, {memory:.0} MiB, {}", show(time), requests_made(requests.len())))
}

/// The changed articles are spread evenly over the list.
fn changing(
    tool: &dyn Fn(&Blog) -> Command,
    changed: usize,
    articles: usize,
    runs: usize,
    options: &Options,
) -> (Duration, String) {
    let blog = Blog::new(articles, Mix::Plain, options.clone());
    let time = median(runs, |_| {
        blog.edit((1..=articles).step_by(articles / changed));
        blog.commit();
        // Out of the previous run's rate window.
        thread::sleep(Duration::from_millis(1100));
        blog.site.clear_requests();
        // The peer gives up on some articles, which the row reports.
        measure::time(|| drop(tool(&blog).output().unwrap()))
    });
    let requests = blog.site.requests();
    let refused = requests.iter().filter(|request| request.status == Some(429)).count();
    let written = requests.iter().filter(|request| request.after.is_some()).count();
    (time, format!("{}, {}, {refused} refused, {written} written", show(time), requests_made(requests.len())))
}

fn requests_made(requests: usize) -> String {
    count(requests, "request")
}
