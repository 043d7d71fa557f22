//! Every command on a small and a large blog, without the pauses for rate limits.

use std::{fs, hint::black_box, time::Duration};

use byline::testing::{Diff, Labels, merge, sandbox::Options};

use crate::{
    blog::{Blog, Mix, run as output},
    measure::{heading, median, show, time, wall},
    writer::Writer,
};

pub const SIZES: [usize; 2] = [30, 1000];
const RUNS: usize = 5;

/// Gets a blog ready, and returns the arguments to time.
type Case = fn(&Blog, usize) -> String;

const CASES: [(&str, Case); 18] = [
    ("check", |_, _| "check".into()),
    ("plan, nothing changed", |_, _| "plan".into()),
    ("plan --offline", |_, _| "plan --offline".into()),
    ("plan --mend", |_, _| "plan --mend".into()),
    ("doctor", |_, _| "doctor".into()),
    ("doctor --write", |_, _| "doctor --write --yes".into()),
    ("status", |_, _| "status".into()),
    ("plan, 10 changed", |blog, _| edited(blog, 1..=10, "plan")),
    ("plan --format markdown, 10 changed", |blog, _| edited(blog, 1..=10, "plan --format markdown")),
    ("apply, 10 changed", |blog, _| edited(blog, 1..=10, "apply --yes")),
    ("apply, 1 changed", |blog, _| edited(blog, 1..=1, "apply --yes")),
    ("history", |_, _| "history".into()),
    ("rollback", |_, _| format!("rollback {} --yes", Blog::path(2))),
    ("undo", |blog, _| format!("undo {} --yes", newest(blog, "rev"))),
    ("pull, 1 edited on DEV", |blog, run| {
        let id = 20 + run as u64;
        blog.site.edit_in_browser(id, |editor| editor.body += "\nFrom the browser.\n").unwrap();
        "pull".into()
    }),
    ("new", |_, run| format!("new Draft-{run}")),
    ("publish, 1 new", |_, run| format!("publish draft-{run} --yes")),
    ("forget", |blog, run| {
        fs::remove_file(blog.dir().join(Blog::path(11 + run))).unwrap();
        format!("forget {}", Blog::path(11 + run))
    }),
];

pub fn run() {
    heading(&["Command", "30 articles", "1,000 articles"]);
    let row = |name: &str, [small, large]: [Duration; 2]| {
        println!("| `{name}` | {} | {} |", show(small), show(large))
    };
    let blogs = SIZES.map(|articles| Blog::unrecorded(articles, Mix::Real, Options::default()));
    row("init", blogs.each_ref().map(|blog| wall(&mut blog.unpaced("init"))));
    blogs.iter().for_each(Blog::commit);
    for (name, case) in CASES {
        row(name, blogs.each_ref().map(|blog| median(RUNS, |run| wall(&mut blog.unpaced(&case(blog, run))))));
    }
    row(
        "import, into a new repository",
        blogs.each_ref().map(|blog| {
            fs::remove_dir_all(blog.dir()).unwrap();
            blog.write("byline.toml", "");
            blog.git("init -q");
            wall(&mut blog.unpaced("import"))
        }),
    );

    let [base, ours, theirs] = [1, 2, 3].map(|seed| Writer::new(seed).body(800_000, "rust"));
    let diff = time(|| drop(black_box(Diff::new(&base, &ours).for_terminal(100, true))));
    let merged = time(|| drop(black_box(merge(&base, &ours, &theirs, Labels { ours: "a", theirs: "b" }))));
    println!("\nUnrelated 800 KB bodies: a diff takes {}, a merge {}.", show(diff), show(merged));
}

fn edited(blog: &Blog, ids: impl IntoIterator<Item = usize>, arguments: &str) -> String {
    blog.edit(ids);
    blog.commit();
    arguments.to_owned()
}

/// A key of the last write.
pub fn newest(blog: &Blog, key: &str) -> String {
    let history: serde_json::Value =
        serde_json::from_str(&output(&mut blog.byline("history -n 1 --format json"))).unwrap();
    history["revisions"][0][key].as_str().unwrap().to_owned()
}
