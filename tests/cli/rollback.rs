//! `byline rollback`, and the same with git alone.

use byline::testing::sandbox::Article;
use insta::assert_snapshot;
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::{
    blog::{Blog, Output, STYLES, Style, article},
    history::KNOTS,
};

const ROLLBACK: &str = "rollback articles/knots.md --yes";

impl Blog {
    /// Runs a rollback or an undo, and checks that it leaves nothing to commit and nothing to apply.
    #[track_caller]
    pub fn take_back(&self, args: &str) -> Output {
        let output = self.byline(args).exits(0);
        assert_eq!(self.git("status --porcelain"), "");
        self.assert_settled();
        output
    }

    /// Runs a command that must fail with `code`, and checks that it touched neither git nor the server.
    #[track_caller]
    pub fn refuses(&self, args: &str, code: i32) -> Output {
        let state = || (self.git("rev-parse HEAD"), self.git("diff HEAD"), self.writes().len());
        let (before, output) = (state(), self.byline(args).exits(code));
        assert_eq!(state(), before, "{output}");
        output
    }

    /// The stored article without what no write can put back.
    pub fn restorable(&self, id: u64) -> Article {
        let Article {
            title,
            body_markdown,
            published,
            description,
            tags,
            main_image,
            canonical_url,
            series,
            ..
        } = self.stored(id);
        Article {
            title,
            body_markdown,
            published,
            description,
            tags,
            main_image,
            canonical_url,
            series,
            ..Article::default()
        }
    }
}

#[test]
fn the_last_write_is_shown_confirmed_committed_and_can_itself_be_rolled_back() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.refuses(ROLLBACK, 1).says("nothing to roll back");
        let (file, live) = (blog.read(KNOTS), blog.restorable(id));
        blog.replace(KNOTS, "tags: rust", "tags: rope\ncanonical_url: https://example.com/knots");
        blog.revise(KNOTS, "Tie it.", "Cut it.");
        let edited = blog.restorable(id);

        blog.refuses("rollback articles/knots.md", 1).says("Tie").says("--yes");
        insta::allow_duplicates! { assert_snapshot!(blog.take_back(ROLLBACK), @r#"
        exit 0
        ~ update articles/knots.md (id 1, published)
            tags: rope -> rust
            canonical_url: "https://example.com/knots" -> (none)
            body: +1 -1 words
              8 ~ [-Cut-]{+Tie+} it.

        Plan: 1 to update.

        updated    articles/knots.md (rev [rev])
                   [server]/writer/knots-79b9
        Applied [run]: 1 updated.
        note: committed articles/knots.md
        "#); }
        assert_eq!((blog.read(KNOTS), blog.restorable(id)), (file, live));
        blog.take_back(ROLLBACK);
        assert_eq!(blog.restorable(id), edited);
    }
}

#[test]
fn uncommitted_edits_and_browser_edits_are_never_rolled_over() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        let rev = blog.revise(KNOTS, "Tie it.", "Cut it.");
        let commands = [ROLLBACK, &format!("undo {rev} --yes")];
        blog.replace(KNOTS, "Cut it.", "Unsaved.");
        for command in commands {
            blog.refuses(command, 1).says("uncommitted edits");
        }
        blog.git("restore .");
        blog.replace_in_browser(id, "Cut it.", "Cut it.\n\nFrom the train.");
        for command in commands {
            blog.refuses(command, 3).says("byline pull articles/knots.md");
        }

        blog.byline("pull").exits(0);
        blog.commit();
        blog.take_back(commands[1]);
        assert!(blog.stored(id).body_markdown.contains("Tie it.\n\nFrom the train."));
    }
}

#[test]
fn an_overwritten_browser_edit_comes_back_though_no_file_held_it() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.edit_in_browser(id, |editor| {
            editor.body =
                editor.body.replace("Tie it.\n", "From the train.\n\n\n").replace("tags:", "# Mine\ntags:");
            editor.title = "On knots".into();
            editor.cover = Some("https://example.com/rope.png".into());
        });
        let edited = blog.restorable(id);
        blog.replace(KNOTS, "Tie it.", "Cut it.");
        blog.commit();
        blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
        blog.take_back(ROLLBACK);
        assert_eq!(blog.restorable(id), edited);
        assert!(
            blog.read(KNOTS).contains("title: On knots\n") && blog.read(KNOTS).contains("From the train.")
        );
    }
}

#[test]
fn a_page_broken_by_liquid_is_rolled_back() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        let (file, live) = (blog.read(KNOTS), blog.stored(id));
        blog.replace(KNOTS, "Tie it.", "Tie {% knot %} it.");
        blog.commit();
        blog.byline("apply --yes").exits(4);
        assert_eq!(blog.newest("outcome"), "unverified");
        blog.take_back(ROLLBACK);
        assert_eq!((blog.read(KNOTS), blog.stored(id).body_html), (file, live.body_html));
    }
}

#[test]
fn rolling_back_a_creation_unpublishes() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\npublished: true", "Tie it."));
    blog.commit();
    blog.apply();
    assert_snapshot!(blog.take_back(ROLLBACK), @"
    exit 0
    ~ update articles/knots.md (id 1, to be unpublished)
        published: true -> false
        Cannot be undone: unpublishing deletes the notifications about the post.

    note: articles/knots.md: DEV added the tags beginners; they are kept
    note: articles/knots.md: DEV's API cannot delete an article, so it stays as a draft; only the website can delete it

    Plan: 1 to unpublish.

    updated    articles/knots.md (rev [rev])
               [server]/writer/knots-79b9/edit
    Applied [run]: 1 updated.
    note: committed articles/knots.md
    ");
    assert!(!blog.site.articles()[0].published);
}

#[test]
fn what_the_api_cannot_restore_is_said_and_the_rest_comes_back() {
    let blog = Blog::new();
    blog.site.add_organization("crew", &["writer"]);
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.revise(KNOTS, "tags: rust", "tags: rope\norganization: crew\nseries: Sailing");
    assert_snapshot!(blog.take_back(ROLLBACK), @"
    exit 0
    ~ update articles/knots.md (id 1, published)
        tags: rope -> rust

    note: articles/knots.md: `series` stays as it is, since DEV never showed what it was before
    note: articles/knots.md: `organization` stays as it is, since the API cannot remove it

    Plan: 1 to update.

    updated    articles/knots.md (rev [rev])
               [server]/crew/knots-79b9
    Applied [run]: 1 updated.
    note: committed articles/knots.md
    ");
    assert_eq!(blog.stored(id).tags, ["rust"]);
}

#[test]
fn labels_that_dev_added_come_back_live_and_stay_out_of_the_file() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "```\nfn main() {}\n```");
        blog.site.run_jobs();
        let (file, live) = (blog.read(KNOTS), blog.restorable(id));
        assert!(!live.body_markdown.contains("```\nfn"));
        blog.revise(KNOTS, "```\nfn main() {}\n```", "No code.");
        blog.take_back(ROLLBACK);
        assert_eq!((blog.read(KNOTS), blog.restorable(id)), (file, live));
    }
}

#[test]
fn a_git_revert_that_also_removes_ledger_files_is_a_rollback_from_any_clone() {
    for style in STYLES {
        for clone in [None, Some(""), Some("--depth 1")] {
            let blog = Blog::new();
            let id = blog.managed(style, "knots", "Tie it.");
            let (start, live) = (blog.git("rev-parse HEAD"), blog.restorable(id));
            blog.replace(KNOTS, "tags: rust", "tags: rope");
            blog.revise(KNOTS, "Tie it.", "Cut it.");
            blog.git(&format!("reset -q --soft {start}"));
            blog.commit();
            blog.git("revert --no-edit HEAD");
            if clone == Some("") {
                // A writer's own subject may start as byline's do.
                Output::of(blog.program("git").args(["commit", "--amend", "-m", "byline: take it back"]))
                    .exits(0);
            }
            assert_eq!(blog.git(&format!("diff {start}")), "");

            let blog = clone.map(|options| blog.clone_to("fresh", options)).unwrap_or(blog);
            blog.apply();
            assert_eq!(blog.restorable(id), live);
            blog.take_back(ROLLBACK);
            assert!(blog.stored(id).body_markdown.contains("Cut it."));
        }
    }
}

/// A file's front matter and body. Few values, so that versions often share some.
fn version() -> impl Strategy<Value = (String, String)> {
    let line = |lines: &'static [&str]| option::of(select(lines)).prop_map(Option::unwrap_or_default);
    let fields = [
        line(&["description: Short\n", "description: 'A \"long\": one'\n"]),
        line(&["series: Sailing\n", "series: Climbing\n"]),
        line(&["cover_image: https://example.com/a.png\n", "cover_image: https://example.com/b.png\n"]),
        line(&["canonical_url: https://example.com/knots\n"]),
    ];
    let paragraph = select(&["Tie it.", "Pull.  \nHard.", "```\nls\n```", "    indented", "Ünï 🪢", ""][..]);
    // Never public without tags: DEV would add its own, and replacing those takes a pull.
    let states =
        ["tags: rust", "published: true\ntags: [rope, boats]", "published: false\ntags:", "published: false"];
    (select(&["Knots", "Knots: a → b"][..]), select(states.to_vec()), fields, vec(paragraph, 1..4)).prop_map(
        |(title, state, fields, body)| {
            (format!("{}{state}\ntitle: {title}", fields.concat()), body.join("\n\n"))
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_revision_comes_back_byte_for_byte(
        style in select(&STYLES[..]),
        versions in vec(version(), 2..5),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
    ) {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Start.");
        let mut revisions = Vec::new();
        for (fields, body) in &versions {
            blog.write(KNOTS, article(&format!("{fields}\nid: {id}"), body));
            blog.commit();
            blog.byline("apply --yes").exits(0);
            // Without front matter DEV shows no series, so only the file can say what it was.
            let knows_series = matches!(style, Style::FrontMatter) || fields.contains("series");
            revisions.push((blog.newest("rev"), blog.restorable(id), knows_series));
        }
        for (rev, live, knows_series) in order.iter().filter_map(|&index: &usize| revisions.get(index)) {
            let output = blog.take_back(&format!("{ROLLBACK} --to {rev}"));
            let restored = blog.restorable(id);
            let series = if *knows_series { &restored.series } else { &live.series }.clone();
            prop_assert_eq!(&Article { series, ..restored }, live, "{}", output);
        }
    }
}

#[test]
fn a_body_stored_with_crlf_comes_back_with_it() {
    for body in ["Tie it.\r\nTwice.", "---\r\ntitle: Knots\r\npublished: true\r\n---\r\nTie it.\r\nTwice."] {
        let blog = Blog::new();
        let id = blog.live(json!({ "title": "Knots", "published": true, "body_markdown": body }));
        blog.write(KNOTS, article("title: Knots", "Tie it.\nTwice."));
        blog.commit();
        blog.apply();
        blog.revise(KNOTS, "Tie it.", "Cut it.");
        blog.take_back(ROLLBACK);
        assert_eq!(blog.stored(id).body_markdown, body);
    }
}

#[test]
fn a_rollback_to_text_that_would_break_the_page_is_blocked() {
    for style in STYLES {
        let blog = Blog::new();
        blog.managed(style, "knots", "Tie it. {% endraw %}");
        blog.replace("articles/knots.md", " {% endraw %}", "");
        blog.commit();
        blog.apply();
        blog.refuses(ROLLBACK, 1).says("`endraw` ends no block");
    }
}
