//! What a plan costs at ten times the articles, and at ten times the records.

use byline::testing::sandbox::Options;

use crate::{
    blog::{ARTICLE_BYTES, Blog, Mix, run as output},
    measure::{Usage, heading, show, usage},
    writer::Writer,
};

/// Each is an intent and an outcome.
const WRITES_PER_ARTICLE: usize = 10;

pub fn run() {
    heading(&["`plan`, nothing changed", "A tenth", "The whole", "Growth"]);
    row(
        "10,000 articles",
        [1000, 10_000].map(|articles| plan(&Blog::new(articles, Mix::Real, Options::default()))),
    );
    row(
        "1,000 articles with 20,000 records",
        [100, 1000].map(|articles| {
            let blog = Blog::new(articles, Mix::Real, Options::default());
            for _ in 0..WRITES_PER_ARTICLE {
                blog.edit(1..=articles);
                blog.commit();
                output(&mut blog.unpaced("apply --yes"));
                blog.site.clear_requests();
            }
            plan(&blog)
        }),
    );
    println!();
    heading(&["`plan`, files without `id`", "A tenth", "The whole", "Growth"]);
    row(
        "1,000 new files beside 1,000 articles that have lost theirs",
        [100, 1000].map(|articles| strangers(&Blog::new(articles, Mix::Plain, Options::default()), articles)),
    );
    row(
        "The same, with no records",
        [100, 1000]
            .map(|articles| strangers(&Blog::unrecorded(articles, Mix::Plain, Options::default()), articles)),
    );
}

/// Replaces every file with one that is none of the articles, so that all pairs are open.
fn strangers(blog: &Blog, articles: usize) -> Usage {
    blog.git("rm -rq posts");
    for id in articles + 1..=2 * articles {
        let body = Writer::new(id as u64).body(ARTICLE_BYTES, "rust");
        blog.write(&Blog::path(id), &format!("---\ntitle: Article {id}\n---\n{body}"));
    }
    blog.commit();
    let mut plan = blog.unpaced("plan --allow-bulk");
    assert!(output(&mut plan).contains(&format!("{articles} to create")));
    usage(&plan, 5)
}

fn plan(blog: &Blog) -> Usage {
    usage(&blog.unpaced("plan --detailed-exitcode"), 10)
}

pub fn row(work: &str, [tenth, whole]: [Usage; 2]) {
    let cell = |usage: &Usage| format!("{}, {:.0} MiB", show(usage.processor), usage.peak_mib);
    let (time, memory) = (whole.processor.div_duration_f64(tenth.processor), whole.peak_mib / tenth.peak_mib);
    println!("| {work} | {} | {} | {time:.1}x time, {memory:.1}x memory |", cell(&tenth), cell(&whole));
}
