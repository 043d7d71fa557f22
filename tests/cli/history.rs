//! `byline history`: what was written, from the ledger alone.

use byline::testing::sandbox::Fault;
use insta::assert_snapshot;

use crate::blog::{Blog, Output, STYLES, Style, article};

pub const KNOTS: &str = "articles/knots.md";

impl Blog {
    /// Replaces text in a file, commits and applies. Returns the write's revision.
    #[track_caller]
    pub fn revise(&self, path: &str, from: &str, to: &str) -> String {
        self.replace(path, from, to);
        self.commit();
        self.apply();
        self.newest("rev")
    }

    /// A field of the newest revision.
    pub fn newest(&self, field: &str) -> String {
        self.byline("history -n 1 --format json").json()["revisions"][0][field].as_str().unwrap().to_owned()
    }
}

#[test]
fn each_write_is_listed_under_its_run_with_its_outcome() {
    let blog = Blog::new();
    assert_snapshot!(blog.byline("history"), @"
    exit 0
    byline has written nothing here yet.
    ");
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    blog.revise(KNOTS, "title: knots", "title: Knots");
    let source = blog.git("rev-parse HEAD");
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    blog.site.queue_fault(
        "PUT",
        serde_json::from_str::<Fault>(
            r#"{"respond": {"status": 422, "headers": [], "body": "{\"error\": \"No\"}"}}"#,
        )
        .unwrap(),
    );
    blog.byline("apply --yes").exits(1);
    assert_eq!(blog.newest("source_commit"), source.trim());
    assert_snapshot!(blog.byline("history articles/knots.md"), @"
    exit 0
    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/knots.md  body, from uncommitted text  not written: DEV refused it: No

    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/knots.md  title  verified
    ");
    assert_snapshot!(blog.byline("history articles/tides.md"), @"
    exit 0
    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/tides.md  created  verified
    ");
    blog.byline(&format!("undo {} --yes", blog.newest("rev")))
        .exits(1)
        .says("not known to have stored anything");
}

#[test]
fn a_shallow_clone_shows_diffs_and_exact_texts_with_no_key_and_no_request() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        let before = blog.stored(id);
        let first = blog.revise(KNOTS, "Tie it.", "Tie it\twell.  \nTwice.");
        let after = blog.stored(id).body_markdown;
        let second = blog.revise(KNOTS, "title: knots", "title: Knots");

        let clone = blog.clone_to("shallow", "--depth 1");
        clone.git("remote remove origin");
        blog.site.clear_requests();
        let history = |args: &str| {
            Output::of(clone.command(&format!("history {args}")).env_remove("DEVTO_API_KEY")).exits(0)
        };
        for name in [KNOTS, &id.to_string(), &before.url] {
            let listed = history(&format!("{name} --format json")).json();
            let revs: Vec<_> =
                listed["revisions"].as_array().unwrap().iter().map(|write| &write["rev"]).collect();
            assert_eq!(revs, [&second, &first], "{name}");
        }
        assert_eq!(history(&format!("--text {first}")).stdout, after);
        assert_eq!(history(&format!("--text {} --before", &first[..6])).stdout, before.body_markdown);
        insta::allow_duplicates! { assert_snapshot!(history(&format!("--show {first}")), @"
        exit 0
        [run]  [time]  apply by Writer, at commit [id]
          [rev]  articles/knots.md  body  verified
            body: +2 -0 words
              1 ~ Tie it{+→well+}.
              2 + Twice.
        "); }
        history(&format!("--show {second}")).says(r#""Knots""#);
        assert!(blog.site.requests().is_empty());
    }
}

#[test]
fn a_name_that_fits_nothing_is_an_error() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.write("articles/tides.md", article("title: Tides", "Wait."));
    blog.apply();
    for (args, cause) in [
        ("articles/none.md".to_owned(), "articles/none.md"),
        ("--show abc".to_owned(), "too short"),
        ("--show zzzzzz".to_owned(), "not a revision or a run"),
        (format!("--text {}", blog.newest("run")), "wrote several articles"),
        (format!("--text {} --before", blog.newest("rev")), "nothing came before it"),
    ] {
        blog.byline(&format!("history {args}")).exits(1).says(cause);
    }
}
