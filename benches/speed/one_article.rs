//! How much of a large account is read for one article, and whether commands in a row are refused.

use byline::testing::sandbox::Options;
use serde_json::json;

use crate::{
    blog::{Blog, Mix, run as output},
    mcp::Client,
    measure::{heading, show, time},
};

const ARTICLES: usize = 1000;
/// The oldest, the newest, and some between.
const IDS: [usize; 5] = [1, 234, 500, 777, ARTICLES];
/// Drafts made on DEV, which shift the list without the ledger knowing.
const STRANGERS: usize = 25;

pub fn run() {
    let blog = Blog::new(ARTICLES, Mix::Real, Options::default());
    output(&mut blog.unpaced("plan"));
    let whole = reads(&blog).1;
    for n in 0..STRANGERS {
        blog.site
            .create_in_browser(json!({ "title": format!("Idea {n}"), "body_markdown": "Soon." }))
            .unwrap();
    }
    heading(&["One article of 1,000, at worst", "Reads", "Of the listing's bytes", "Time"]);
    let row = |name: &str, prepare: &mut dyn FnMut(usize) -> Box<dyn FnOnce()>| {
        let runs = IDS.map(|id| {
            let work = prepare(id);
            blog.site.clear_requests();
            (time(work), reads(&blog))
        });
        let (time, reads, bytes) =
            runs.into_iter().fold(Default::default(), |(a, b, c), (time, (reads, bytes))| {
                (time.max(a), reads.max(b), bytes.max(c))
            });
        println!("| {name} | {reads} | {:.1}% | {} |", 100.0 * bytes as f64 / whole as f64, show(time));
    };
    let command = |arguments: String| -> Box<dyn FnOnce()> {
        let mut command = blog.unpaced(&arguments);
        Box::new(move || drop(output(&mut command)))
    };
    row("`apply PATH`", &mut |id| {
        blog.edit([id]);
        blog.commit();
        command(format!("apply --yes {}", Blog::path(id)))
    });
    row("`rollback`", &mut |id| command(format!("rollback --yes {}", Blog::path(id))));
    row("`get_article`", &mut |id| {
        let mut client = Client::start(&blog);
        Box::new(move || drop(client.call("get_article", &json!({ "article_id": id }))))
    });
    row("`update_article`, confirmed", &mut |id| {
        let mut client = Client::start(&blog);
        let change =
            client.confirmed("update_article", json!({ "article_id": id, "title": format!("No. {id}") }));
        Box::new(move || assert_eq!(client.call("update_article", &change)["applied"], true))
    });

    let blog = Blog::new(30, Mix::Plain, Options { rate_limits: true, ..Options::default() });
    blog.edit([1]);
    ["plan", "plan", "apply --yes", "plan"]
        .iter()
        .for_each(|command| drop(output(&mut blog.byline(command))));
    let refused = blog.site.requests().iter().filter(|request| request.status == Some(429)).count();
    println!("\n`plan`, `plan`, `apply` and `plan` at once: {refused} requests refused.");
}

/// How many there were, and the bytes of their answers.
fn reads(blog: &Blog) -> (usize, usize) {
    let reads = Vec::from_iter(blog.site.requests().into_iter().filter(|request| request.method == "GET"));
    (reads.len(), reads.iter().map(|read| read.answered_bytes).sum())
}
