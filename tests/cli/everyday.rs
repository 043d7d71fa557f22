//! `new`, `status` and `apply --only`, and the mishaps of an ordinary week.

use byline::testing::sandbox::{Fault, KEY, Options};
use insta::assert_snapshot;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::blog::{Blog, KNOTS, Output, STYLES, Style, article};

#[test]
fn new_starts_a_draft_offline_that_checks_and_applies_cleanly() {
    let blog = Blog::new();
    let title = "C# is #1: \"yes\" --- ../really";
    let output = Output::of(blog.command("new").arg(title).env_remove("DEVTO_API_KEY"));
    assert_snapshot!(format!("{output}{}", blog.read("articles/c-is-1-yes-really.md")), @r#"
    exit 0
    new draft articles/c-is-1-yes-really.md
    Next: byline preview articles/c-is-1-yes-really.md
    ---
    title: "C# is #1: \"yes\" -\u002D- ../really"
    published: false
    description:
    tags:
    ---
    "#);
    assert!(blog.site.requests().is_empty());
    assert_eq!(blog.byline("check --format json").json()["problems"], json!([]));
    blog.apply();
    assert_eq!((&*blog.only_article().title, blog.only_article().published), (title, false));
}

#[test]
fn new_follows_the_layout_and_replaces_nothing() {
    let blog = Blog::without_git(Options::default());
    blog.write("byline.toml", "articles = [\"posts/*/index.md\"]");
    assert_eq!(blog.byline("new Tying knots --format json").json()["path"], "posts/tying-knots/index.md");
    blog.byline("new Tying knots!").exits(0).says("posts/tying-knots-2/index.md");
    blog.byline("new Tying knots").exits(1).says("posts/tying-knots/index.md has this title already");
    Output::of(blog.command("new").arg(" ")).exits(1).says("the title is empty");
}

#[test]
fn new_starts_a_draft_page_in_a_site() {
    let blog = Blog::new();
    let site = "[Site]\ngenerator = 'hugo'\nurl = 'https://blog.example/'\nfolders = { 'content/My-Posts' = '/:filename/' }";
    blog.write("byline.toml", format!("articles = 'content/My-Posts/**/*.md'\n{site}"));
    blog.byline("new Knots").exits(0);
    blog.apply();
    let stored = blog.only_article();
    assert_eq!(
        (stored.published, stored.canonical_url.as_deref()),
        (false, Some("https://blog.example/knots/"))
    );
}

/// An article in every state, and a file in every standing.
fn varied() -> Blog {
    let blog = Blog::new();
    let [knots, tides, ..] =
        ["knots", "tides", "sails", "ropes"].map(|name| blog.managed(Style::Rich, name, "Text."));
    blog.site.add_readers(knots, 12_345, 67);
    blog.replace_in_browser(tides, "Text.", "Edited.");
    blog.replace("articles/sails.md", "Text.", "Edited.");
    blog.replace("articles/ropes.md", "true", "maybe");
    blog.write("articles/idea.md", article("title: Idea", "Text."));
    blog.live(json!({ "title": "秘密\u{202e} plans", "body_markdown": "Text." }));
    let later = (Timestamp::now() + SignedDuration::from_hours(48)).to_string();
    blog.live(json!({ "title": "Soon", "body_markdown": "Text.", "published": true, "published_at": later }));
    blog
}

#[test]
fn status_lists_every_article_and_file_in_the_room_that_it_has() {
    let blog = varied();
    let status = |columns| Output::of(blog.command("status").env("COLUMNS", columns)).exits(0);
    assert_snapshot!(status("160"), @r#"
    exit 0
    ID  STATE      DATE              SYNC       VIEWS  REACTIONS  COMMENTS  ARTICLE               ADDRESS
    6   scheduled  [time]  unmanaged      0          0         0  "Soon"                [server]/writer/soon-5412/edit
    -   local      -                 create         -          -         -  articles/idea.md
    5   draft      -                 unmanaged      0          0         0  "秘密\u{202e} plans"  [server]/writer/plans-609f-temp-slug-1712728/edit
    4   published  [day]        error          0          0         0  articles/ropes.md     [server]/writer/ropes-e6e5
    3   published  [day]        update         0          0         0  articles/sails.md     [server]/writer/sails-6d2c
    2   published  [day]        drift          0          0         0  articles/tides.md     [server]/writer/tides-f372
    1   published  [day]        unchanged  12345         67         0  articles/knots.md     [server]/writer/knots-79b9

    writer: 4 published, 1 scheduled, 1 draft, 1 local.
    "#);
    assert_snapshot!(status("80"), @r#"
    exit 0
    ID  STATE      DATE              SYNC       VIEWS  REACTIONS  COMMENTS
    6   scheduled  [time]  unmanaged      0          0         0
      "Soon"
      [server]/writer/soon-5412/edit
    -   local      -                 create         -          -         -
      articles/idea.md
    5   draft      -                 unmanaged      0          0         0
      "秘密\u{202e} plans"
      [server]/writer/plans-609f-temp-slug-1712728/edit
    4   published  [day]        error          0          0         0
      articles/ropes.md
      [server]/writer/ropes-e6e5
    3   published  [day]        update         0          0         0
      articles/sails.md
      [server]/writer/sails-6d2c
    2   published  [day]        drift          0          0         0
      articles/tides.md
      [server]/writer/tides-f372
    1   published  [day]        unchanged  12345         67         0
      articles/knots.md
      [server]/writer/knots-79b9

    writer: 4 published, 1 scheduled, 1 draft, 1 local.
    "#);
    assert_snapshot!(status("40"), @r#"
    exit 0
    "Soon"
      scheduled, unmanaged, id 6
      0 views, 0 reactions, 0 comments
      [time]
      [server]/writer/soon-5412/edit

    articles/idea.md
      local, create

    "秘密\u{202e} plans"
      draft, unmanaged, id 5
      0 views, 0 reactions, 0 comments
      [server]/writer/plans-609f-temp-slug-1712728/edit

    articles/ropes.md
      published, error, id 4
      0 views, 0 reactions, 0 comments
      [day]
      [server]/writer/ropes-e6e5

    articles/sails.md
      published, update, id 3
      0 views, 0 reactions, 0 comments
      [day]
      [server]/writer/sails-6d2c

    articles/tides.md
      published, drift, id 2
      0 views, 0 reactions, 0 comments
      [day]
      [server]/writer/tides-f372

    articles/knots.md
      published, unchanged, id 1
      12345 views, 67 reactions, 0 comments
      [day]
      [server]/writer/knots-79b9

    writer: 4 published, 1 scheduled, 1 draft, 1 local.
    "#);
    for columns in ["40", "56", "60", "80"] {
        let text = status(columns).stdout;
        let mut wide = text.lines().filter(|line| line.chars().count() > columns.parse().unwrap());
        assert!(wide.all(|line| line.starts_with("  http") || line.starts_with("writer:")), "{text}");
    }
    let listed = &blog.byline("status --format json").json()["articles"][6];
    let shown =
        ["id", "path", "title", "state", "sync", "views", "reactions", "comments"].map(|key| &listed[key]);
    assert_eq!(json!(shown), json!([1, KNOTS, "knots", "published", "unchanged", 12_345, 67, 0]));
    assert_eq!(listed["url"], blog.stored(1).url);
    assert!(blog.writes().is_empty());
}

#[test]
fn status_keeps_what_is_not_public_out_of_a_ci_log() {
    let blog = varied();
    blog.live(json!({ "title": format!("Key {KEY}"), "body_markdown": "Text.", "published": true }));
    for command in ["status", "status --format json"] {
        let text =
            Output::of(blog.command(command).env("CI", "true")).exits(0).says(&blog.stored(1).url).stdout;
        for secret in ["temp-slug", "plans", "Soon", &blog.stored(6).slug, KEY] {
            assert!(!text.contains(secret), "{secret} in:\n{text}");
        }
    }
    Blog::new().byline("status").exits(0).says("writer has no articles yet.");
}

#[test]
fn a_drafts_address_opens_its_editor_and_names_it() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.commit();
    let applied = Output::of(blog.command("apply --yes").env("CI", "true")).exits(0);
    let editor = format!("{}/edit", blog.only_article().url);
    applied.says(&editor);
    assert_eq!(blog.byline("status --format json").json()["articles"][0]["url"], editor);
    let on_own_domain = format!("https://blog.example/{}/edit", blog.only_article().slug);
    for address in [&editor, &on_own_domain] {
        Output::of(blog.command(&format!("status {address}")).env("CI", "true")).exits(0).says(&editor);
    }
    blog.assert_settled();
}

#[test]
fn apply_only_writes_what_it_names_whatever_is_wrong_elsewhere() {
    let blog = varied();
    blog.byline("apply --yes --only articles/nothing.md").exits(1).says("no article matches");
    blog.replace(KNOTS, "Text.", "Edited.");
    blog.byline("apply --yes --only articles/idea.md --only 3").exits(0).says("1 created, 1 updated");
    assert_eq!(blog.writes().len(), 2);
    assert_eq!(blog.planned(), ["update articles/knots.md", "drift articles/tides.md"]);
}

#[test]
fn a_canonical_url_that_a_forgotten_article_holds_is_offered_for_adoption() {
    let (blog, url) = (Blog::new(), "https://blog.example/knots");
    let own = blog.managed(Style::Rich, "knots", "Tie it.");
    let holder = blog.live(
        json!({ "title": "From the feed", "published": true, "canonical_url": url, "body_markdown": "Old." }),
    );
    blog.replace(KNOTS, "id:", &format!("canonical_url: {url}\nid:"));
    assert_snapshot!(blog.byline("plan"), @r#"
    exit 1
    error[duplicate-canonical-url]: article 2, "From the feed", is published with this canonical URL too
     --> articles/knots.md:5:1
      |
    5 | canonical_url: https://blog.example/knots
      | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      |
      = help: DEV allows one published post for each. Correct the address, or make one of them a draft. If it is this file's article, adopt it with `id: 2`.

    note: 1 post on DEV has no file here; `byline import` saves it

    Plan: 1 blocked by errors.
    "#);
    blog.replace(KNOTS, &format!("id: {own}"), &format!("id: {holder}"));
    blog.byline("apply --yes").exits(3).says("Check that this is the right article");
    blog.byline("apply --yes --overwrite articles/knots.md").exits(0);
    blog.assert_settled();
    assert_eq!(blog.stored(holder).body_markdown, "Tie it.\n");
}

#[test]
fn an_article_published_in_the_browser_is_not_unpublished_by_the_next_edit() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace(KNOTS, "published: true", "published: false");
        blog.apply();
        blog.edit_in_browser(id, |editor| editor.published = true);
        blog.replace(KNOTS, "Tie it.", "Tie it well.");
        blog.byline("apply --yes").exits(3).says("byline pull");
        blog.byline("pull").exits(0);
        blog.apply();
        assert!(blog.stored(id).published && blog.stored(id).body_markdown.contains("well"), "{style:?}");
    }
}

#[test]
fn stale_public_reads_and_a_cached_401_mislead_nobody() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.site.stale_public_reads(true);
    blog.site.queue_fault("GET", Fault::error(401, "unauthorized"));
    blog.apply();
    blog.replace_in_browser(id, "well", "fast");
    assert_eq!(blog.planned(), ["drift articles/knots.md"]);
    assert!(
        !blog
            .site
            .requests()
            .iter()
            .any(|read| read.method == "GET" && read.target == format!("/api/articles/{id}"))
    );
}

#[test]
fn an_account_that_must_wait_five_minutes_between_creates_gets_both() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\npublished: true", "Tie it."));
    blog.write("articles/tides.md", article("title: Tides\npublished: true", "Wait."));
    let message = r#"{"error":"Rate limit reached, try again in 300 seconds","status":429}"#;
    blog.site.queue_fault("POST", Fault::respond(429, &[("retry-after", "300")], message));
    blog.apply().says("2 created");
    assert_eq!(blog.site.articles().len(), 2);
}

#[test]
fn an_article_goes_by_a_short_name() {
    let blog = Blog::new();
    for (path, title) in
        [("knots.md", "Knots"), ("sails/index.md", "Sails"), ("old/notes.md", "Old"), ("new/notes.md", "New")]
    {
        blog.write(&format!("articles/{path}"), article(&format!("title: {title}"), title));
    }
    blog.byline("apply notes --yes")
        .exits(1)
        .says("names both articles/new/notes.md and articles/old/notes.md");
    blog.byline("apply Knots.md sails old/notes --yes").exits(0).says("3 created");
    let listed = blog.byline("status knots new/notes --format json").json();
    let paths = Vec::from_iter(listed["articles"].as_array().unwrap().iter().map(|article| &article["path"]));
    assert_eq!(paths, ["articles/new/notes.md", "articles/knots.md"]);
    blog.byline("status nothing").exits(1).says("no article matches");
    blog.byline("apply articles/new/notes.md --yes").exits(0);
    blog.assert_settled();
}

#[test]
fn status_puts_what_is_scheduled_first_or_sorts_by_views_and_fits_80_columns() {
    let blog = Blog::new();
    let ids = ["old", "new"].map(|name| blog.managed(Style::Rich, name, name));
    blog.site.add_readers(ids[0], 1_234_567, 12_345);
    let later = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48)).strftime("%F %H:%M");
    blog.write(
        "articles/later.md",
        article(&format!("title: Later\npublished: true\npublished_at: {later} +0000"), "Soon."),
    );
    blog.apply();
    blog.write("articles/local.md", article("title: Local", "Here."));
    let order = |args: &str| {
        let listed = blog.byline(&format!("status --format json {args}")).json();
        Vec::from_iter(listed["articles"].as_array().unwrap().iter().map(|article| article["id"].as_u64()))
    };
    assert_eq!(order(""), [Some(3), None, Some(ids[1]), Some(ids[0])]);
    assert_eq!(order("--sort views")[0], Some(ids[0]));
    let output = Output::of(blog.command("status").env("COLUMNS", "80")).says(&later.to_string());
    assert!(output.stdout.lines().all(|line| line.len() <= 80), "{output}");
}

#[test]
fn new_follows_the_layout_and_the_template() {
    let blog = Blog::new();
    blog.write("byline.toml", "template = \"articles/template.md\"\n");
    let outline = "## Why it matters\n\nEvery post of this blog starts with the reason for it, in a paragraph that a reader in a hurry can take in at once.\n\n\
                   ## What to do next\n\nEvery post of this blog ends with one thing to try, and with thanks to everyone who has read this far down the page.";
    blog.write(
        "articles/template.md",
        article(
            "title: x\npublished: true\nid: 9\ntags: rope # usual",
            &format!("About {{title}}.\n\n{outline}"),
        ),
    );
    blog.write("articles/first/index.md", article("title: First", outline));
    blog.apply();
    blog.remove("articles/first/index.md");
    blog.write("articles/second/index.md", article("title: Second", "Text."));
    blog.byline("new Knots: a guide").exits(0);
    let text = blog.read("articles/knots-a-guide/index.md");
    assert!(text.starts_with("---\ntitle: \"Knots: a guide\"\npublished: false\ntags: rope # usual\n---\n\nAbout Knots: a guide.\n"), "{text}");
    blog.apply();
    assert_eq!(blog.site.articles().len(), 3);
}

#[test]
fn plan_and_pull_mention_posts_that_have_no_file() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", "Tie it.");
    let id = blog.live(Style::Rich.fields("From the browser", "Typed there."));
    for command in ["plan", "pull"] {
        blog.byline(command).exits(0).says("1 post on DEV has no file here; `byline import` saves it");
    }
    blog.byline(&format!("forget {id}")).exits(0);
    assert!(!blog.byline("plan").stdout.contains("no file"));
}

#[test]
fn the_same_change_to_many_articles_is_shown_once() {
    let blog = Blog::new();
    blog.write("byline.toml", "footer = \"footer.md\"\n");
    blog.write("footer.md", "Thanks for reading.\n");
    for name in ["a", "b", "c", "d"] {
        blog.write(
            &format!("articles/{name}.md"),
            article(&format!("title: {name}"), &format!("About {name}.")),
        );
    }
    blog.apply();
    blog.write("footer.md", "Thanks for sharing.\n");
    blog.replace("articles/b.md", "title: b", "title: b\npublished: true");
    assert_snapshot!(blog.byline("plan"), @"
    exit 0
    ~ update articles/a.md (id 1, draft)
    ~ update articles/c.md (id 3, draft)
    ~ update articles/d.md (id 4, draft)
        The same change in all 3, as it stands in the first:
        body: +1 -1 words
          7 ~ Thanks for [-reading-]{+sharing+}.

    ~ update articles/b.md (id 2, to be published)
        published: false -> true
        body: +1 -1 words
          8 ~ Thanks for [-reading-]{+sharing+}.
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    Plan: 3 to update, 1 to publish.
    Next: byline apply
    ");
    assert_eq!(
        blog.byline("plan --format markdown").stdout.matches("! Thanks for [-reading-]{+sharing+}.").count(),
        2
    );
    blog.apply();
}

#[test]
fn a_mistyped_name_is_answered_with_the_nearest() {
    let blog = Blog::new();
    blog.write("articles/my-trip-with-pictures/index.md", article("title: Trip", "Go."));
    blog.write("articles/knots.md", article("title: Knots", "Tie it."));
    for command in ["publish", "plan", "status", "history", "check", "forget"] {
        blog.byline(&format!("{command} my-trip-with-pictuers"))
            .exits(1)
            .says("did you mean `my-trip-with-pictures`?");
    }
    blog.byline("plan articles/knost.md").exits(1).says("did you mean `knots`?").says("Give its name, path");
    blog.byline("plan tides").exits(1).says("no article matches tides\n");
}

#[test]
fn a_plan_since_a_commit_names_the_deleted_files_whose_posts_stay_public() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.remove(KNOTS);
    assert_eq!(blog.byline("plan --since HEAD --format json").json()["deleted"], json!([KNOTS]));
}

#[test]
fn a_template_that_was_copied_from_a_post_gives_no_file_its_identity() {
    let blog = Blog::new();
    blog.write("byline.toml", "template = \"template.md\"\n");
    let head =
        "title: Old\ntags: rope\ncanonical_url: https://example.com/old\ndevto:\n  id: 7\n  series: Sea";
    blog.write("template.md", article(head, "Text."));
    blog.byline("new Knots").exits(0);
    let file = blog.read(KNOTS);
    assert!(!file.contains("id:") && !file.contains("example.com") && file.contains("series: Sea"), "{file}");
}
