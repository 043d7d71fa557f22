//! `init` in repositories that another tool, or none, has managed.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::blog::{Blog, Output, article};

const RAW: &str = "https://raw.githubusercontent.com/owner/blog/master";

/// Commits, and leaves the repository as a push to GitHub would.
fn push(blog: &Blog) {
    blog.commit();
    blog.git("config remote.origin.url https://github.com/owner/blog.git");
    blog.git("update-ref refs/remotes/origin/main HEAD");
}

/// Puts `text` live whole, as devto-cli and dev-to-git do.
fn send(blog: &Blog, text: &str) -> u64 {
    blog.live(json!({ "body_markdown": text }))
}

/// A file that is live as it stands, with no id in it.
fn sent(blog: &Blog, path: &str, title: &str) -> u64 {
    let text = article(&format!("published: true\ntitle: \"{title}\"\nseries:\ncanonical_url:"), "Text.");
    blog.write(path, &text);
    send(blog, &text)
}

fn list(blog: &Blog, entries: &[(Value, &str)]) {
    let entries = entries.iter().map(|(id, path)| json!({ "id": id, "relativePathToArticle": path }));
    blog.write("dev-to-git.json", Value::from_iter(entries).to_string());
}

/// Runs `init`, and checks that it wrote to no article, here or on the server.
#[track_caller]
fn init(blog: &Blog) -> Output {
    push(blog);
    let output = blog.byline("init").exits(0);
    assert_eq!(blog.git("status --porcelain"), "?? .gitignore\n?? byline.toml\n");
    assert!(blog.writes().is_empty());
    output
}

#[test]
fn devto_cli_is_adopted_with_its_actions_files() {
    let blog = Blog::new();
    let steps =
        "      - uses: sinedied/publish-devto@v2\n        with:\n          files: './writing/**/*.md'\n";
    blog.write(".github/workflows/publish.yml", format!("on: push\njobs:\n  publish:\n    steps:\n{steps}"));
    let fields = "title: Knots\npublished: true\ntags: 'rope, sea'\ncanonical_url: null";
    let image = format!("{RAW}/writing/knots/a.png");
    let id = send(&blog, &article(&format!("{fields}\ncover_image: '{image}'"), &format!("![A]({image})")));
    blog.write("writing/knots/a.png", "one");
    let fields = format!("{fields}\ncover_image: ./a.png\nid: {id}\ndate: '2024-01-02T03:04:05Z'");
    blog.write("writing/knots/README.md", article(&fields, "![A](./a.png)"));
    blog.write("writing/ideas.md", "Rope?\n");
    blog.write("writing/[old] notes.md", article("topic: rope", "Later."));
    blog.write("writing/private.md", article("title: Private\ndevto_sync: false", "No."));
    blog.write("writing/_template.md", article("title: Change me\npublished: false\nid:", "Text."));
    blog.write("drafts/tides.md", article("title: Tides\npublished: true", "Wait."));
    assert_snapshot!(init(&blog), @"
    exit 0
    set up byline.toml
    set up .gitignore

    Found 1 article in writing/**/*.md, in the layout of devto-cli.
    Left out writing/ideas.md, because it has no front matter.
    Left out writing/private.md, because its front matter opts out.
    Left out drafts/tides.md, because `articles` in byline.toml does not cover it.
    Left out writing/_template.md, because it looks like a template.
    Left out writing/[old] notes.md, because it has no title.
    To bring a file in, remove it from `exclude` in byline.toml. New files need no entry anywhere.

    note: commit byline.toml and .gitignore, so that every clone plans the same
    Took a snapshot of 1 article. No changes: 1 article up to date.
    Next: byline plan
    ");
    assert_snapshot!(blog.read("byline.toml"), @r#"
    # Which files are articles, relative to this folder.
    articles = ["writing/**/*.md"]

    # Templates and notes that match those patterns. Remove a line to let byline manage the file.
    exclude = [
        "writing/[[]old[]] notes.md", # it has no title
        "writing/_template.md", # it looks like a template
    ]
    "#);
    blog.assert_settled();

    blog.replace("writing/knots/README.md", "![A]", "![A knot]");
    blog.apply();
    assert!(blog.only_article().body_markdown.ends_with(&format!("![A knot]({image})\n")));
}

#[test]
fn what_devto_cli_pulled_is_no_change() {
    let blog = Blog::new();
    let body =
        "Start with a bowline, which holds under load and comes undone without, then learn all the others.";
    let cover = "https://img.example/a.png";
    let id =
        blog.live(json!({ "title": "Knots", "published": true, "main_image": cover, "body_markdown": body }));
    let proxied = "https://media2.dev.to/dynamic/image/width=1000/https%3A%2F%2Fimg.example%2Fa.png";
    let excerpt = blog.stored(id).description;
    let fields = format!(
        "title: Knots\ndescription: '{excerpt}'\ntags: ''\ncover_image: '{proxied}'\npublished: true"
    );
    blog.write("posts/knots.md", article(&format!("{fields}\nid: {id}"), body));
    init(&blog).says("layout of devto-cli").says("No changes");

    blog.replace("posts/knots.md", "all the others", "the rest");
    blog.apply();
    assert_eq!(blog.stored(id).main_image.as_deref(), Some(cover));
}

#[test]
fn dev_to_git_ids_keep_working_and_a_new_file_needs_none() {
    let blog = Blog::new();
    let knots = sent(&blog, "blog-posts/knots/knots.md", "Knots");
    let tides = sent(&blog, "blog-posts/tides/tides.md", "Tides");
    sent(&blog, "blog-posts/masts/masts.md", "Masts");
    let sample = "./blog-posts/name-of-your-blog-post/name-of-your-blog-post.md";
    blog.write(sample, article("title: Sample\npublished: false", "Text."));
    blog.write("blog-posts/sails/sails.md", article("title: Sails", "Text."));
    list(
        &blog,
        &[
            (json!(knots), "./blog-posts/knots/knots.md"),
            (json!(knots), "blog-posts/knots/knots.md"),
            (json!(tides.to_string()), "blog-posts/tides/tides.md"),
            (json!(12345), sample),
            (json!(0), "./blog-posts/sails/sails.md"),
            (json!(77), "./blog-posts/gone/gone.md"),
        ],
    );
    assert_snapshot!(init(&blog), @"
    exit 0
    set up byline.toml
    set up .gitignore

    Found 2 articles in blog-posts/**/*.md, in the layout of dev-to-git.
    Left out blog-posts/name-of-your-blog-post/name-of-your-blog-post.md, because it looks like a template.
    Left out blog-posts/masts/masts.md, because dev-to-git.json gives no id for it.
    Left out blog-posts/sails/sails.md, because dev-to-git.json gives no id for it.
    To bring a file in, remove it from `exclude` in byline.toml. New files need no entry anywhere.
    note: blog-posts/gone/gone.md: It is listed, but there is no such file. Its article is left alone.

    note: commit byline.toml and .gitignore, so that every clone plans the same
    Took a snapshot of 2 articles. No changes: 2 articles up to date.
    Next: byline plan
    ");
    blog.assert_settled();

    // With no base and another title, only the list can tell which article this is.
    blog.git("rm -rq snapshots");
    blog.git("reset -q --mixed origin/main");
    blog.replace("blog-posts/tides/tides.md", "Tides", "Currents");
    blog.write("blog-posts/oars/oars.md", article("title: Oars", "Pull."));
    blog.commit();
    let clone = blog.clone_to("clone", "");
    assert_eq!(clone.planned(), ["create blog-posts/oars/oars.md", "update blog-posts/tides/tides.md"]);
    clone.apply();
    assert_eq!(clone.stored(tides).title, "Currents");
}

#[test]
fn a_list_that_contradicts_itself_blocks_only_those_files() {
    let blog = Blog::new();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| json!(sent(&blog, &format!("posts/{name}.md"), name)));
    list(
        &blog,
        &[
            (a.clone(), "posts/a.md"),
            (a, "posts/b.md"),
            (b, "posts/c.md"),
            (c, "posts/c.md"),
            (d, "posts/d.md"),
        ],
    );
    assert_snapshot!(init(&blog), @"
    exit 0
    set up byline.toml
    set up .gitignore

    Found 4 articles in posts/**/*.md, in the layout of dev-to-git.

    note: commit byline.toml and .gitignore, so that every clone plans the same
    posts/a.md is blocked: posts/b.md is article 1 too.
    posts/b.md is blocked: posts/a.md is article 1 too.
    posts/c.md is blocked: the list of ids has this file as article 2 and as article 3.
    Took a snapshot of 1 article. Plan: 3 blocked by errors, 1 unchanged.
    Next: byline plan
    ");
    assert!(blog.planned().is_empty());
}

#[test]
fn a_list_that_cannot_be_read_stops_everything() {
    let blog = Blog::new();
    sent(&blog, "posts/a.md", "A");
    blog.write("dev-to-git.json", "[\n{\"id\": 1,}]");
    blog.byline("init").exits(1).says("cannot read dev-to-git.json").says("line 2");
    list(&blog, &[(json!(1), "./posts/a.md")]);
    init(&blog);
    blog.remove("dev-to-git.json");
    blog.byline("plan").exits(1).says("names dev-to-git.json, which does not exist");
}

#[test]
fn images_that_a_tool_mangled_are_updates_unless_someone_edited_too() {
    let mangled = [
        ("![A](./a.png) and (more) here", format!("![A]({RAW}/posts/a.png) here")),
        ("![A](./a.png) [B](https://b.example)", format!("![A](./a.png) [B]({RAW}/posts/tps://b.example)")),
        ("![A](a.png) [B](b)", format!("![A](a.png) [B]({RAW}/posts/b)")),
        ("`![A](a.png)`", format!("`![A]({RAW}/posts/a.png)`")),
    ];
    for (typed, live) in mangled {
        let blog = Blog::new();
        let id = send(&blog, &article("title: A", &format!("{live}\n\nEnd.")));
        let edited = send(&blog, &article("title: B", &format!("{live}\n\nEdited.")));
        blog.write("posts/a.png", "one");
        blog.write("posts/a.md", article(&format!("title: A\nid: {id}"), &format!("{typed}\n\nEnd.")));
        blog.write("posts/b.md", article(&format!("title: B\nid: {edited}"), &format!("{typed}\n\nEnd.")));
        init(&blog).says("posts/a.md would update article 1: body.");
        blog.replace("posts/a.md", "End.", "The end.");
        assert_eq!(blog.planned(), ["update posts/a.md", "drift posts/b.md"], "{typed}");
        blog.byline("apply --yes --overwrite posts/b.md").exits(0);
        blog.assert_settled();
    }
}

#[test]
fn a_pasted_address_is_not_taken_for_that_of_a_path() {
    let blog = Blog::new();
    let fields = "title: A\ncover_image: https://github.com/owner/blog/raw/main/posts/a.png";
    let id = send(&blog, &article(fields, &format!("![A]({RAW}/posts/a.png)")));
    blog.write("posts/a.png", "one");
    blog.write("posts/a.md", article(&format!("{fields}\nid: {id}"), "![A](./a.png)"));
    init(&blog).says("No changes");
}

#[test]
fn tags_that_dev_added_are_no_drift() {
    let blog = Blog::new();
    let fields = "title: Knots\npublished: true\ntags:";
    let id = send(&blog, &article(fields, "Tie it."));
    assert!(!blog.stored(id).tags.is_empty());
    blog.write("posts/knots.md", article(&format!("{fields}\nid: {id}"), "Tie it."));
    init(&blog).says("Took a snapshot of 1 article. No changes");
    blog.replace("posts/knots.md", "it.", "it well.");
    blog.apply();
}

#[test]
fn conflict_markers_that_are_live_block_only_the_next_write() {
    let blog = Blog::new();
    let body = "<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> main";
    let id = send(&blog, &article("title: Knots", body));
    blog.write("posts/knots.md", article(&format!("title: Knots\nid: {id}"), body));
    init(&blog).says("Took a snapshot of 1 article. No changes");
    blog.replace("posts/knots.md", "Ours", "Mine");
    for command in ["apply --yes", "pull", "check"] {
        blog.byline(command).exits(3).says("merge conflict");
    }
    assert!(blog.writes().is_empty());
    blog.write("posts/knots.md", article("title: Knots", "Ours."));
    blog.apply();
}

#[test]
fn devpub_keeps_its_series_and_its_second_block() {
    let blog = Blog::new();
    let text = article("title: Knots\npublished: true\nseries: Rope", "Tie it.");
    let id = send(&blog, &text);
    let fields =
        format!("title: Knots\npublished: true\ntags: []\nseries: 31\norganization_id: 4\ndevto_id: {id}");
    blog.write("articles/knots.md", article(&fields, &text));
    blog.write("content/about.md", article("title: About", "Me."));
    blog.write(".devpub/config.yml", "");
    assert_snapshot!(init(&blog), @"
    exit 0
    set up byline.toml
    set up .gitignore

    Found 1 article in articles/**/*.md and content/**/*.md, in the layout of devpub.
    Left out content/about.md, because devpub skips a file without `published`.
    To bring a file in, remove it from `exclude` in byline.toml. New files need no entry anywhere.
    note: articles/knots.md: Its `series` is DEV's number for the series, not a name, so the series is left as it is.
    note: articles/knots.md: It has a second block of front matter, which is ignored. Edit the first.
    note: articles/knots.md: Its `organization_id` is ignored. A live article stays where it is; a new one needs `organization: NAME`.

    note: commit byline.toml and .gitignore, so that every clone plans the same
    Took a snapshot of 1 article. No changes: 1 article up to date.
    Next: byline plan
    ");

    blog.replace("articles/knots.md", "Tie it.", "Tie it well.");
    blog.apply();
    assert_eq!(blog.stored(id).body_markdown.trim(), text.replace("it.", "it well.").trim());
    blog.replace_in_browser(id, "well", "fast");
    blog.byline("pull").exits(0);
    blog.apply();
    assert_eq!(blog.stored(id).series.as_deref(), Some("Rope"));

    blog.write("articles/new.md", article("title: New\norganization_id: 4", "Text."));
    blog.byline("plan").exits(0).says("`organization_id` is ignored");
}

#[test]
fn an_id_is_read_from_a_sidecar() {
    let blog = Blog::new();
    let id = sent(&blog, "knots/article.md", "Knots");
    blog.write("knots/devto.yml", format!("article_id: {id}\n"));
    blog.commit();
    blog.replace("knots/article.md", "Knots", "Hitches");
    init(&blog);
    blog.apply();
    assert_eq!(blog.only_article().title, "Hitches");
}

#[test]
fn articles_of_no_known_tool_are_found_without_a_key_and_recorded_by_a_second_run() {
    let blog = Blog::new();
    sent(&blog, "my writing/2024/knots.md", "Knots");
    blog.write("my writing/todo.md", article("title: To do", "Rope."));
    blog.write("docs/setup.md", article("title: Setup", "Clone it."));
    let report = Output::of(blog.command("init --format json").env_remove("DEVTO_API_KEY")).exits(0).json();
    let expected = json!({
        "tool": null, "patterns": ["my writing/**/*.md"], "articles": 1, "notes": [],
        "left_out": [{ "path": "my writing/todo.md", "reason": "no_dev_keys" }],
    });
    assert_eq!(report["setup"]["adoption"], expected);
    blog.assert_settled();

    let config = blog.read("byline.toml");
    blog.byline("init").exits(0).says("Took a snapshot of 1 article. No changes");
    blog.byline("init").exits(0).says("Already set up.\n").says("\nNo changes");
    assert_eq!(blog.read("byline.toml"), config);
}

#[test]
fn articles_in_folders_of_their_own_make_room_for_the_next() {
    let blog = Blog::new();
    for name in ["a", "b", "c", "d"] {
        sent(&blog, &format!("{name}/README.md"), name);
    }
    init(&blog).says("Found 4 articles in **/*.md");
    blog.write("e/README.md", article("title: E", "Text."));
    assert_eq!(blog.planned(), ["create e/README.md"]);
    blog.apply();
}

#[test]
fn what_the_old_action_excluded_stays_out() {
    for (folder, exclusion) in
        [("", "!./posts/secret.md"), ("blog/", "!blog/posts/secret.md"), ("blog/", "!**/secret.md")]
    {
        let blog = Blog::new();
        let step = json!({
            "uses": "sinedied/publish-devto@v2",
            "with": { "files": format!("{folder}posts/*.md\n{exclusion}") },
        });
        blog.write(
            ".github/workflows/publish.yml",
            json!({ "jobs": { "publish": { "steps": [step] } } }).to_string(),
        );
        for name in ["knots", "secret"] {
            blog.write(
                &format!("{folder}posts/{name}.md"),
                article(&format!("title: {name}\npublished: true"), "Text."),
            );
        }
        let plan = &blog.byline(&format!("-C ./{folder} init --format json")).exits(0).json()["plan"];
        let paths = Vec::from_iter(plan["changes"].as_array().unwrap().iter().map(|change| &change["path"]));
        assert_eq!(paths, ["posts/knots.md"], "{exclusion}");
    }
}
