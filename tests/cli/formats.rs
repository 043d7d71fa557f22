//! Markdown, GitHub's format and JSON, and what public output leaves out.

use std::{env, fs, path::Path};

use byline::testing::{
    CheckReport, Diagnosis, Drafted, FailureReport, History, Imported, Overview, PlanReport, PullReport,
    RunReport, json,
};
use insta::assert_snapshot;
use schemars::{JsonSchema, generate::SchemaSettings};

use crate::blog::{Blog, KNOTS, Output, Style, article};

fn with(variable: &str, blog: &Blog, args: &str) -> Output {
    Output::of(blog.command(args).env(variable, "true"))
}

/// A draft whose file says "Tie it.", and which says "Embargoed" in its title and body on DEV.
fn draft_edited_in_browser() -> Blog {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it.\n\nA\n\nB\n\nPull it."));
    blog.commit();
    blog.apply();
    let id = blog.only_article().id;
    blog.replace_in_browser(id, "Tie it.", "Embargoed.");
    blog.replace_in_browser(id, "Knots", "Embargoed");
    blog
}

#[track_caller]
fn assert_discreet(output: &Output) {
    let text = output.to_string();
    assert!(!text.to_lowercase().contains("embargoed"), "{text}");
}

/// Checks that the owner sees the draft's text, and that no public format shows it.
#[track_caller]
fn assert_only_the_owner_sees(blog: &Blog, args: &str) {
    blog.byline(args).says("Embargoed");
    for format in ["markdown", "github"] {
        assert_discreet(&blog.byline(&format!("{args} --format {format}")).says("not shown"));
    }
    assert_discreet(&with("CI", blog, args).says("not shown"));
    assert_discreet(&with("CI", blog, &format!("{args} --format json")).says("withheld"));
}

#[test]
fn markdown_has_a_table_and_folded_diffs() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.write("articles/new.md", article("title: New\npublished: true", "Fresh."));
    blog.write("articles/bad.md", article("title: Bad\ntags: a, b, c, d, e", "Too many."));
    assert_snapshot!(blog.byline("plan --format markdown"), @r#"
    exit 1
    ### Plan: 1 to update, 1 to publish, 1 blocked by errors

    | Article | Author | Action | State | Take note |
    |---|---|---|---|---|
    | <a href="[server]/writer/knots-79b9">knots</a><br><code>articles/knots.md</code> | writer | update | published |  |
    | New<br><code>articles/new.md</code> | writer | create | to be published | Cannot be undone: the API cannot delete an article; only the website can. Cannot be undone: publishing notifies followers and fixes the address and the date. |

    <details open><summary>Problems</summary>

    ```text
    error[tags]: there are 5 tags, and DEV takes 4
     --> articles/bad.md:3:1
      |
    3 | tags: a, b, c, d, e
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: Remove 1.
    ```

    </details>

    <details><summary><code>articles/knots.md</code></summary>

    ```diff
    ! Tie it{+ well+}.
    ```

    </details>

    <details><summary><code>articles/new.md</code></summary>

    ```diff
    + title: "New"
    + published: true
    + Fresh.
    ```

    </details>
    "#);
    assert_snapshot!(blog.byline("check --format markdown"), @"
    exit 1
    ### Checked 3 articles: 1 error

    | Where | Severity | Rule |
    |---|---|---|
    | <code>articles/bad.md:3</code> | error | <code>tags</code> |

    <details open><summary>Problems</summary>

    ```text
    error[tags]: there are 5 tags, and DEV takes 4
     --> articles/bad.md:3:1
      |
    3 | tags: a, b, c, d, e
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: Remove 1.
    ```

    </details>
    ");
}

#[test]
fn annotations_name_files_from_the_repositorys_root_and_a_summary_is_added() {
    let blog = Blog::new();
    blog.write("site/byline.toml", "");
    blog.write("site/articles/50%, really.md", article("title: Bad\ntags: a, b, c, d, e", "Too many."));
    blog.write("summary", "Earlier step.\n");
    let mut check = blog.command("-C site check --format github");
    assert_snapshot!(Output::of(check.env("GITHUB_STEP_SUMMARY", "summary")), @"
    exit 1
    error[tags]: there are 5 tags, and DEV takes 4
     --> articles/50%, really.md:3:1
      |
    3 | tags: a, b, c, d, e
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: Remove 1.

    Checked 1 article: 1 error.
    ::error file=site/articles/50%25%2C really.md,line=3,col=1,title=tags::there are 5 tags, and DEV takes 4%0ARemove 1.
    ");
    let markdown = blog.byline("-C site check --format markdown").stdout;
    assert_eq!(blog.read("summary"), format!("Earlier step.\n{markdown}"));
}

#[test]
fn other_commands_refuse_these_formats_before_they_act() {
    let blog = Blog::new();
    assert_snapshot!(blog.byline("init --format markdown"), @"
    exit 1
    --- stderr
    error: only plan, check, apply and pull have this format
    hint: Use --format text or --format json.
    ");
    assert!(!blog.dir.join("byline.toml").exists());
}

#[test]
fn a_browser_edit_of_a_draft_stays_private_as_drift_and_when_it_is_replaced() {
    let blog = draft_edited_in_browser();
    assert_only_the_owner_sees(&blog, "plan");
    assert_snapshot!(with("CI", &blog, "plan"), @r#"
    exit 0
    ! drift articles/knots.md (id 1, draft)
        "Knots" changed on DEV, while the file did not:
        title, body: not shown, since the article is not public and this output may be
        Nothing is blocked. `byline pull articles/knots.md` brings the change into the file.

    Plan: 1 changed on DEV.
    "#);
    assert_only_the_owner_sees(&blog, &format!("plan --overwrite {KNOTS}"));
    blog.byline("pull --keep-file").exits(0);
    assert_only_the_owner_sees(&blog, "plan");

    assert_discreet(&with("CI", &blog, "apply --yes").exits(0));
    blog.assert_settled();
    let rev = blog.byline("history --format json").json()["revisions"][0]["rev"].as_str().unwrap().to_owned();
    for args in [format!("history --show {rev}"), format!("history --text {rev} --before")] {
        blog.byline(&args).says("Embargoed");
        assert_discreet(&with("CI", &blog, &args));
    }
}

#[test]
fn a_drafts_field_that_only_the_browser_set_stays_private_when_the_file_takes_it_over() {
    let blog = Blog::new();
    let id = blog.live(
        serde_json::json!({ "title": "Knots", "description": "Embargoed", "body_markdown": "Tie it.\n" }),
    );
    blog.write(KNOTS, article(&format!("title: Knots\nid: {id}"), "Tie it."));
    blog.commit();
    blog.apply();
    blog.replace(KNOTS, "title:", "description: Open\ntitle:");
    assert_only_the_owner_sees(&blog, "plan");
}

#[test]
fn a_pull_does_not_report_a_drafts_text() {
    let blog = draft_edited_in_browser();
    assert_discreet(&with("CI", &blog, "pull").exits(0).says("not shown"));
    assert!(blog.read(KNOTS).contains("Embargoed"));
}

#[test]
fn a_scheduled_post_counts_as_a_draft_and_a_published_one_does_not() {
    let blog = Blog::new();
    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48);
    blog.write(
        KNOTS,
        article(&format!("title: Knots\npublished: true\npublished_at: {later:.0}"), "Tie it."),
    );
    blog.commit();
    blog.apply();
    blog.replace_in_browser(blog.only_article().id, "Tie it.", "Embargoed.");
    let id = blog.managed(Style::Rich, "open", "Old.");
    blog.replace_in_browser(id, "Old.", "Public.");
    assert_only_the_owner_sees(&blog, "plan");
    with("CI", &blog, "plan").says("Public");
}

#[test]
fn a_title_that_only_dev_had_does_not_get_out_by_way_of_the_address() {
    let blog = Blog::new();
    let id = blog.live(serde_json::json!({ "title": "Embargoed launch", "body_markdown": "Tie it." }));
    blog.write(KNOTS, article(&format!("title: Knots\nid: {id}"), "Tie it."));
    blog.commit();
    assert_discreet(&with("CI", &blog, &format!("apply --yes --overwrite {KNOTS}")).exits(0));
    blog.byline("status").says("embargoed");
    blog.replace(KNOTS, "Tie it.", "Tie it well.");
    for args in ["status", "plan --format json", "plan --format markdown", "apply --yes --format markdown"] {
        assert_discreet(&with("CI", &blog, args).exits(0));
    }
    blog.site.delete_in_browser(id);
    assert_discreet(&with("CI", &blog, "plan --detailed-exitcode").exits(0).says("/dashboard"));
}

#[test]
fn no_text_is_a_workflow_command() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.replace(KNOTS, "Tie it well.", "::error::one\n  ::stop-commands::two\nand ##[error]three");
    blog.apply();
    blog.replace(KNOTS, "three", "four");
    blog.write("articles/##[error].md", article("title: A\ntags: a, b, c, d, \"##[error]\"", "B."));
    for format in ["text", "json", "markdown", "github"] {
        let output =
            with("GITHUB_ACTIONS", &blog, &format!("plan --format {format}")).says("four").to_string();
        let is_ours =
            |line: &str| format == "github" && line.starts_with("::") && line.contains(" file=articles/");
        let mut commands = output.lines().filter(|line| line.trim_start().starts_with("::"));
        assert!(commands.all(is_ours) && !output.contains("##["), "{output}");
    }
    let json = "plan --format json";
    assert_eq!(with("GITHUB_ACTIONS", &blog, json).json(), blog.byline(json).json());
}

#[test]
fn markdown_pings_nobody_and_holds_no_html_of_an_article() {
    let blog = Blog::new();
    blog.write(
        "articles/@octocat #1 <b>|.md",
        article("title: A\npublished: true", "Hi @octocat.\n\n```\n<b>\n```"),
    );
    let markdown = blog.byline("plan --format markdown").exits(0).stdout;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&markdown));
    let prose = regex::Regex::new("(?s)<code.*?</code>").unwrap().replace_all(&html, "");
    assert!(html.contains("@octocat") && !html.contains("<b>"), "{html}");
    assert!(!prose.contains("@octocat") && !prose.contains("#1"), "{prose}");
}

fn schema<T: JsonSchema>() -> String {
    json::render(&SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>())
}

#[test]
fn the_published_schemas_are_those_of_the_code() {
    let schemas = [
        ("plan", schema::<PlanReport>()),
        ("check", schema::<CheckReport>()),
        ("apply", schema::<RunReport>()),
        ("pull", schema::<PullReport>()),
        ("import", schema::<Imported>()),
        ("history", schema::<History>()),
        ("status", schema::<Overview>()),
        ("new", schema::<Drafted>()),
        ("doctor", schema::<Diagnosis>()),
        ("error", schema::<FailureReport>()),
    ];
    for (name, schema) in schemas {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/schema/{name}.json"));
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&file, &schema).unwrap();
        }
        let published = fs::read_to_string(file).unwrap();
        assert!(
            published.lines().eq(schema.lines()),
            "{name}.json is stale: run this test with UPDATE_SCHEMAS=1"
        );
    }
}

#[test]
fn init_does_not_report_a_drafts_text() {
    let blog = draft_edited_in_browser();
    blog.byline("init --format json").says("Embargoed");
    assert_discreet(&with("CI", &blog, "init --format json").exits(0).says("withheld"));
}

#[test]
fn a_scheduled_post_that_holds_a_canonical_url_is_named_by_its_id_alone() {
    let (blog, url) = (Blog::new(), "https://blog.example/knots");
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.live(serde_json::json!({
        "title": "Embargoed",
        "body_markdown": "Later.",
        "published": true,
        "published_at": jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48),
        "canonical_url": url,
    }));
    blog.replace(KNOTS, "id:", &format!("canonical_url: {url}\nid:"));
    assert_discreet(
        &with("CI", &blog, "plan").exits(1).says("article 2 is published with this canonical URL"),
    );
}
