//! The preview: from its start to the first page, and from a save to the page that shows it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::Duration,
};

use byline::testing::sandbox::Options;
use reqwest::blocking::Client;

use crate::{
    blog::{Blog, Mix},
    commands::SIZES,
    measure::{heading, median, show, time, wall},
};

const RUNS: usize = 9;

struct Preview {
    process: Child,
    address: String,
}

impl Preview {
    fn start(blog: &Blog, arguments: &str) -> Self {
        let mut command = blog.byline(&format!("preview --no-open --port 0 {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address }
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn run() {
    heading(&["Preview", "30 articles", "1,000 articles"]);
    let client = Client::builder().no_proxy().build().unwrap();
    let get = |address: &str| client.get(address).send().unwrap().error_for_status().unwrap().text().unwrap();
    let blogs = SIZES.map(|articles| Blog::new(articles, Mix::Real, Options::default()));
    let row = |name: &str, measure: &dyn Fn(&Blog) -> Duration| {
        let [small, large] = blogs.each_ref().map(|blog| show(measure(blog)));
        println!("| {name} | {small} | {large} |");
    };
    let first_page = |blog: &Blog, arguments: &str| {
        let mut running = None;
        time(|| drop(get(&running.insert(Preview::start(blog, arguments)).address)))
    };
    row("Start, to an article's page", &|blog| median(RUNS, |run| first_page(blog, &Blog::path(run + 1))));
    row("Start, to the index", &|blog| median(RUNS, |_| first_page(blog, "")));
    for (name, id, suffix) in
        [("A save, to its page", 1, ".html"), ("A save, to its changes", 2, ".changes.html")]
    {
        row(name, &|blog| {
            let preview = Preview::start(blog, "");
            let page = format!("{}{}{suffix}", preview.address, Blog::path(id));
            median(RUNS, |_| {
                let before = get(&page);
                let version = before.split("data-version=\"").nth(1).unwrap().split('"').next().unwrap();
                time(|| {
                    blog.edit([id]);
                    get(&format!("{}_saves?version={version}", preview.address));
                    assert_ne!(get(&page).split("<article").nth(1), before.split("<article").nth(1));
                })
            })
        });
    }
    row("`--out`", &|blog| wall(&mut blog.byline("preview --out ../pages")));
}
