//! Runs over thousands of articles, images or commits, beside a tenth of them.

use byline::testing::sandbox::Options;
use serde_json::json;

use crate::{
    blog::{BYLINE, Blog, Mix, run as output},
    commands::newest,
    growth::row,
    measure::{Usage, heading, usage, usage_if_it_exits},
    writer::Writer,
};

const SIZES: [usize; 2] = [300, 3000];
const BYTES: usize = 3000;

pub fn run() {
    heading(&["Work", "A tenth", "The whole", "Growth"]);
    let live = |articles| Blog::of_size(articles, BYTES, Mix::Real, Options::default());
    row("`init`, 3,000 articles", SIZES.map(|articles| once(&live(articles), "init")));
    row(
        "`import`, 3,000 articles",
        SIZES.map(live).map(|blog| {
            blog.git("rm -rq posts");
            blog.commit();
            once(&blog, "import")
        }),
    );

    let blogs = SIZES.map(|articles| (new_files(articles), articles));
    let each = |measure: fn(&Blog, usize) -> Usage| {
        blogs.each_ref().map(|(blog, articles)| measure(blog, *articles))
    };
    row(
        "`apply` of 3,000 creates, each with an image and a link",
        each(|blog, _| once(blog, "apply --yes --allow-bulk")),
    );
    row("`history` of those", each(|blog, _| usage(&blog.byline("history"), 10)));
    row(
        "`apply` of 3,000 updates",
        each(|blog, articles| {
            blog.edit(1..=articles);
            blog.commit();
            once(blog, "apply --yes")
        }),
    );
    row("`undo` of those", each(|blog, _| once(blog, &format!("undo {} --yes", newest(blog, "run")))));

    let blogs = [500, 5000].map(missing_images);
    row(
        "`plan`, 5,000 missing images in one article",
        blogs.each_ref().map(|blog| usage_if_it_exits(1, &blog.unpaced("plan"), 10)),
    );
    row(
        "`pull` of an edit to that article",
        blogs.each_ref().map(|blog| {
            blog.site.edit_in_browser(1, |editor| editor.body += "\nFrom the browser.\n").unwrap();
            let mut pull = blog.program("sh");
            pull.args(["-c", "git checkout -q posts/1.md && \"$0\" pull", BYLINE]);
            usage(pull.env("BYLINE_SKIP_WAITS", "1"), 10)
        }),
    );

    let blogs = [100, 1000].map(|articles| (live(articles), articles));
    let each = |measure: fn(&Blog, usize) -> Usage| {
        blogs.each_ref().map(|(blog, articles)| measure(blog, *articles))
    };
    row(
        "`plan` with no ledger, 1,000 articles, each edited in a commit",
        each(|blog, articles| {
            for id in 1..=articles {
                blog.edit([id]);
                blog.git("commit -qam Edit");
            }
            usage(&blog.unpaced("plan"), 10)
        }),
    );
    row(
        "`plan` with one drift, after 1,000 applies more",
        each(|blog, articles| {
            output(&mut blog.unpaced("apply --yes"));
            for id in 1..=articles {
                blog.edit([id]);
                blog.git("commit -qam Edit");
                output(&mut blog.unpaced(&format!("apply --yes {}", Blog::path(id))));
            }
            blog.site.edit_in_browser(5, |editor| editor.body += "\nFrom the browser.\n").unwrap();
            usage_if_it_exits(3, &blog.unpaced("plan --detailed-exitcode"), 10)
        }),
    );
}

fn once(blog: &Blog, arguments: &str) -> Usage {
    let usage = usage(&blog.unpaced(arguments), 1);
    blog.site.clear_requests();
    usage
}

fn new_files(articles: usize) -> Blog {
    let blog = Blog::new(0, Mix::Plain, Options::default());
    for id in 1..=articles {
        let (body, next) = (Writer::new(id as u64).body(BYTES, "rust"), id % articles + 1);
        let head = format!("---\ntitle: Article {id}\npublished: true\ntags: rust\n---\n");
        blog.write(
            &Blog::path(id),
            &format!("{head}{body}![A picture]({id}.png) [Next]({next}.md)\n\nEdition 0.\n"),
        );
        blog.write(&format!("posts/{id}.png"), &id.to_string());
    }
    blog.commit();
    blog
}

/// One live article whose images have been deleted, and whose file has an edit to send.
fn missing_images(images: usize) -> Blog {
    let blog = Blog::new(0, Mix::Plain, Options::default());
    let text = |folder: &str| {
        let images = String::from_iter((0..images).map(|n| format!("![Figure {n}]({folder}{n}.png)\n\n")));
        format!("---\ntitle: Figures\npublished: true\ntags: rust\nid: 1\n---\nEdition 0.\n\n{images}")
    };
    blog.site.create_in_browser(json!({ "body_markdown": text("https://cdn.example/posts/") })).unwrap();
    blog.write(&Blog::path(1), &text("./"));
    (0..images).for_each(|n| blog.write(&format!("posts/{n}.png"), &n.to_string()));
    blog.commit();
    output(&mut blog.unpaced("apply --yes"));
    blog.git("rm -q posts/*.png");
    blog.write(&Blog::path(1), &text("./").replace("Edition 0", "Edition 1"));
    blog.commit();
    blog
}
