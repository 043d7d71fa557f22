//! The GitHub Action from end to end: its real steps, a bare remote, the sandbox and a stand-in for GitHub.
#![cfg(unix)]

mod github;
mod runner;
mod team;

use byline::testing::sandbox::KEY;
use insta::assert_snapshot;

use self::{
    github::{PERSONAL_TOKEN, READ_ONLY_TOKEN, REPOSITORY},
    runner::{Hosted, yaml},
};
use crate::{
    blog::{Blog, KNOTS, Style, article},
    trouble::script,
};

/// A blog with the generated workflows and one published article, whose id is returned.
fn hosted() -> (Hosted, u64) {
    let blog = Blog::new();
    let id = blog.managed(Style::Rich, "knots", "Tie it.");
    blog.byline("init --github --action maker/byline@v1").exits(0);
    blog.commit();
    (Hosted::new(blog), id)
}

fn push_edit(blog: &Blog, branch: &str, from: &str, to: &str) {
    blog.replace(KNOTS, from, to);
    blog.commit();
    blog.git(&format!("push -q origin HEAD:refs/heads/{branch}"));
}

fn body(item: &serde_json::Value) -> String {
    item["body"].as_str().unwrap().to_owned()
}

#[test]
fn an_article_goes_from_a_pull_request_to_dev_and_a_browser_edit_comes_back() {
    let (hosted, id) = hosted();
    let Hosted { blog, origin, github, .. } = &hosted;
    for _ in 0..130 {
        github.stored().comment("reader", "<!-- byline plan / -->\nPasted.");
    }
    github.stored().comment("coverage[bot]", "> <!-- byline plan / -->\nQuoted.");
    let theirs = github.stored().comments.clone();

    push_edit(blog, "topic", "Tie it.", "Tie it fast.");
    hosted.on_pull_request("topic", REPOSITORY).run_workflow("plan").exits(0);
    assert!(body(&github.stored().comments[131]).contains("! Tie it{+ fast+}."));
    push_edit(blog, "topic", "fast", "well");
    let job = hosted.on_pull_request("topic", REPOSITORY);
    job.run_workflow("plan").exits(0);
    let comments = github.stored().comments.clone();
    assert_eq!((comments.len(), &comments[..131]), (132, &theirs[..]));
    assert_snapshot!(body(&comments[131]).replace(origin.git("rev-parse topic").trim(), "[commit]").replace(&blog.url(), "[server]"), @r#"
    <!-- byline plan / -->
    ### Plan: 1 to update

    | Article | Author | Action | State | Take note |
    |---|---|---|---|---|
    | <a href="[server]/writer/knots-79b9">knots</a><br><code>articles/knots.md</code> | writer | update | published |  |

    <details><summary><code>articles/knots.md</code></summary>

    ```diff
    ! Tie it{+ well+}.
    ```

    </details>

    Planned by byline for [commit].
    "#);
    assert_eq!(job.temp.read("changes"), "true");
    job.run("apply").exits(1).says("does not run for a pull request");
    assert!(blog.writes().is_empty());

    blog.git("push -q origin main");
    let job = hosted.on_main();
    job.run_workflow("apply").exits(0);
    assert!(job.temp.read("summary").contains("1 updated"));
    assert_eq!(blog.stored(id).body_markdown.trim(), "Tie it well.");
    assert_eq!(origin.git("rev-parse main"), blog.git("rev-parse main"));
    hosted.on_main().run_workflow("pull").exits(0).says("Nothing to pull");
    assert!(github.stored().pulls.is_empty());

    blog.replace_in_browser(id, "well", "tight");
    hosted.on_main().run_workflow("pull").exits(0).says("opened /pull/0");
    hosted.on_main().run_workflow("pull").exits(0).says("is up to date");
    blog.replace_in_browser(id, "tight", "twice");
    hosted.on_main().run_workflow("pull").exits(0).says("updated /pull/0");
    let [pull] = github.stored().pulls.clone().try_into().unwrap();
    assert!(pull["base"] == "main" && body(&pull).contains("! Tie it [-well-]{+twice+}."), "{pull}");
    assert_eq!(origin.git("diff --name-only main byline-pull").trim(), KNOTS);

    origin.git("update-ref refs/heads/main byline-pull");
    let job = hosted.on_main();
    job.run_workflow("apply").exits(0).says("Nothing to write");
    assert!(job.checkout.read(KNOTS).contains("Tie it twice."));
    job.checkout.assert_settled();
}

#[test]
fn a_fork_is_planned_offline_against_the_ledger_branch_and_posts_nothing() {
    let (hosted, _) = hosted();
    push_edit(&hosted.blog, "main", "Tie it.", "Tie it well.");
    hosted.on_main().run("apply").exits(0);
    push_edit(&hosted.blog, "topic", "well", "twice");
    let requests = || (hosted.blog.site.requests().len(), hosted.github.stored().api_requests);
    let asked = requests();

    let job = hosted.on_pull_request("topic", "stranger/blog");
    job.run_with(&[("mode", "check"), ("github-token", READ_ONLY_TOKEN)]).exits(0);
    job.run_with(&[("mode", "plan"), ("github-token", READ_ONLY_TOKEN)]).exits(0);
    let summary = job.temp.read("summary");
    assert!(summary.contains("Not live") && summary.contains("! Tie it [-well-]{+twice+}."), "{summary}");
    assert_eq!(requests(), asked);
}

#[test]
fn a_token_that_cannot_comment_fails_only_a_job_that_has_the_key() {
    let (hosted, _) = hosted();
    push_edit(&hosted.blog, "topic", "Tie it.", "Tie it well.");
    let job = hosted.on_pull_request("topic", REPOSITORY);
    let inputs = [("mode", "plan"), ("github-token", READ_ONLY_TOKEN), ("api-key", KEY)];
    job.run_with(&inputs).exits(1).says("pull-requests: write");
    job.run_with(&inputs[..2]).exits(0).says("the plan was not posted");
}

#[test]
fn a_personal_token_keeps_its_own_comment_and_comments_only_once_an_article_changes() {
    let (hosted, _) = hosted();
    let pasted = hosted.github.stored().comment("reader", "<!-- byline plan / -->");
    let comments_after = |from, to| {
        push_edit(&hosted.blog, "topic", from, to);
        let inputs = [("mode", "plan"), ("api-key", KEY), ("github-token", PERSONAL_TOKEN)];
        hosted.on_pull_request("topic", REPOSITORY).run_with(&inputs).exits(0);
        hosted.github.stored().comments.clone()
    };
    assert_eq!(comments_after("Tie", "Tie").len(), 1);
    assert_eq!(comments_after("Tie", "Bend").len(), 2);
    let [theirs, ours] = comments_after("Bend", "Tie").try_into().unwrap();
    assert!(theirs == pasted && body(&ours).contains("No changes"), "{ours}");
}

#[test]
fn a_conflict_is_offered_with_its_markers_and_fails_the_job() {
    let (hosted, id) = hosted();
    push_edit(&hosted.blog, "main", "Tie", "Bend");
    hosted.blog.replace_in_browser(id, "Tie", "Loop");
    hosted.on_main().run("pull").exits(3).says("opened /pull/0");
    assert!(body(&hosted.github.stored().pulls[0]).contains("settle the marked lines"));
    assert!(hosted.origin.git(&format!("show byline-pull:{KNOTS}")).contains("<<<<<<<"));
}

#[test]
fn an_earlier_jobs_plan_is_applied_unless_it_has_gone_stale() {
    let (hosted, id) = hosted();
    // As a shell command, this name would make a file.
    let file = "$(touch ran) next.plan";
    let inputs = |mode| [("mode", mode), ("api-key", KEY), ("plan-file", file)];
    let plan_then_apply = |meanwhile: &dyn Fn()| {
        let (planning, applying) = (hosted.on_main(), hosted.on_main());
        planning.run_with(&inputs("plan")).exits(0);
        assert!(!planning.checkout.dir.join("ran").exists());
        applying.checkout.write(file, planning.checkout.read(file));
        meanwhile();
        applying.run_with(&inputs("apply"))
    };
    push_edit(&hosted.blog, "main", "Tie it.", "Tie it well.");
    plan_then_apply(&|| ()).exits(0).says("1 updated");
    hosted.on_main().checkout.assert_settled();

    push_edit(&hosted.blog, "main", "well", "twice");
    plan_then_apply(&|| hosted.blog.replace_in_browser(id, "well", "tight"))
        .exits(3)
        .says("::error title=byline::");
    assert_eq!(hosted.blog.stored(id).body_markdown.trim(), "Tie it tight.");
}

#[test]
fn pull_leaves_drafts_out_unless_it_is_told_otherwise() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.commit();
    blog.apply();
    blog.replace_in_browser(blog.only_article().id, "Tie it.", "Embargoed.");
    let hosted = Hosted::new(blog);
    hosted.on_main().run("pull").exits(0).says("left out, since it is not public");
    assert_eq!(hosted.origin.git("branch --list byline-pull"), "");

    let inputs = |drafts| [("mode", "pull"), ("api-key", KEY), ("drafts", drafts)];
    hosted.on_main().run_with(&inputs("yes")).exits(1).says("Give `true` or `false`");
    let log = hosted.on_main().run_with(&inputs("true")).exits(0).to_string();
    assert!(hosted.origin.git(&format!("show byline-pull:{KNOTS}")).contains("Embargoed"));
    assert!(!(log + &body(&hosted.github.stored().pulls[0])).contains("Embargoed"));
}

#[test]
fn pull_closes_its_request_once_the_edit_is_gone_and_keeps_a_persons_commits() {
    let (hosted, id) = hosted();
    let Hosted { blog, origin, github, .. } = &hosted;
    blog.replace_in_browser(id, "Tie", "Bend");
    hosted.on_main().run("pull").exits(0);
    blog.replace_in_browser(id, "Bend", "Tie");
    hosted.on_main().run("pull").exits(0).says("closed /pull/0");
    assert_eq!(github.stored().pulls[0]["state"], "closed");

    blog.replace_in_browser(id, "Tie", "Loop");
    hosted.on_main().run("pull").exits(0).says("opened /pull/1");
    blog.git("pull -q origin byline-pull");
    push_edit(blog, "byline-pull", "Loop", "Coil");
    blog.replace_in_browser(id, "Loop", "Hitch");
    hosted.on_main().run("pull").exits(0).says("left /pull/1 alone");
    assert_eq!(origin.git("rev-parse byline-pull"), blog.git("rev-parse HEAD"));
}

#[test]
fn a_damaged_release_is_refused_and_a_missing_one_is_built() {
    let hosted = Hosted::new(Blog::new());
    let job = hosted.on_main();
    hosted.github.stored().downloads.iter_mut().find(|(path, _)| path.ends_with(".gz")).unwrap().1.push(0);
    job.run("check").exits(1).says("does not match its checksum");

    hosted.github.stored().downloads.clear();
    let build = format!("echo \"$@\" >../built; ln -s '{}' bin/byline", env!("CARGO_BIN_EXE_byline"));
    script(&job.temp, "bin/cargo", &build);
    job.run("check").exits(0);
    assert!(
        job.temp
            .read("built")
            .starts_with(&format!("install --locked --path {}", env!("CARGO_MANIFEST_DIR")))
    );
}

#[test]
fn init_writes_workflows_for_this_branch_and_folder_and_replaces_none() {
    let blog = Blog::new();
    blog.git("switch -q -c trunk");
    blog.write("site/byline.toml", "");
    blog.write(".github/workflows/byline-pull.yml", "mine");
    blog.byline("init --github --action nowhere").exits(1).says("OWNER/REPO@REF");
    assert_snapshot!(blog.byline("-C site init --github"), @"
    exit 0
    set up articles/
    set up .gitignore
    set up .github/workflows/byline-plan.yml
    set up .github/workflows/byline-apply.yml
    note: .github/workflows/byline-pull.yml exists, and was left as it is
    note: the workflows cannot run until you replace the placeholder __REPLACE_WITH_OWNER__/byline@v0.2.0 with the Action's location; --action sets it
    note: add the repository secret DEVTO_API_KEY; from then on, every push to trunk is applied
    note: under Settings, Actions, General, allow GitHub Actions to create pull requests
    note: the byline-ledger branch will hold your drafts; in a public repository, they are public
    note: commit byline.toml and .gitignore, so that every clone plans the same
    Connected to [server] as writer.
    Next: byline import
    ");
    let apply = yaml(&blog.read(".github/workflows/byline-apply.yml"));
    assert_eq!(apply["on"]["push"]["branches"][0], "trunk");
    assert_eq!(apply["jobs"]["apply"]["steps"][1]["with"]["working-directory"], "site");
    assert_eq!(blog.read(".github/workflows/byline-pull.yml"), "mine");
}

#[test]
fn drift_in_an_article_that_a_pull_request_leaves_alone_does_not_fail_it() {
    let (hosted, id) = hosted();
    let blog = &hosted.blog;
    push_edit(blog, "main", "Tie it.", "Tie it well.");
    blog.replace_in_browser(id, "Tie it.", "Tie it twice.");
    blog.write("README.md", "Changed.\n");
    blog.commit();
    blog.git("push -q origin HEAD:refs/heads/topic");
    hosted.on_pull_request("topic", REPOSITORY).run("plan").exits(0).says("nothing here has touched it");
    assert!(hosted.github.stored().comments.is_empty());

    push_edit(blog, "topic", "well", "fast");
    hosted.on_pull_request("topic", REPOSITORY).run("plan").exits(3);
}

#[test]
fn a_pull_request_gets_its_pages_with_the_changes_since_the_last_merge() {
    let (hosted, _) = hosted();
    push_edit(&hosted.blog, "main", "Tie it.", "Tie it fast.");
    hosted.on_main().run_workflow("apply").exits(0);
    push_edit(&hosted.blog, "topic", "fast", "well");
    let job = hosted.on_pull_request("topic", REPOSITORY);
    job.run_with(&[("mode", "preview")]).exits(0);
    let changes = job.temp.read("artifact/articles/knots.md.changes.html");
    assert!(changes.contains(r#"<del class="removed">fast</del><ins class="added">well</ins>"#), "{changes}");
}
