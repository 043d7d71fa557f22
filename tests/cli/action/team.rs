//! Three authors in one repository, with their keys in one job or in a job each.

use std::sync::Arc;

use byline::testing::sandbox::KEY;
use insta::assert_snapshot;

use super::{
    body,
    github::{READ_ONLY_TOKEN, REPOSITORY},
    runner::{Hosted, Job},
};
use crate::{
    blog::{Blog, Output, article},
    trouble::{assert_every_intent_has_an_outcome, at_request, id_of, is_write, live_texts, signal},
};

const AUTHORS: [&str; 3] = ["writer", "second", "third"];
const KEYS: [&str; 3] = [KEY, "key-of-the-second", "key-of-the-third"];
const FILES: [&str; 3] = ["articles/a.md", "articles/b.md", "articles/c.md"];
const ONE_REFUSED: [&str; 3] = [KEYS[0], "a-key-that-was-revoked", KEYS[2]];

/// Each author has published one article, with the text "First.", through the Action.
fn team() -> Hosted {
    let blog = Blog::new();
    for (author, key) in AUTHORS.into_iter().zip(KEYS).skip(1) {
        blog.site.add_account(author, key);
    }
    for ((file, title), author) in FILES.into_iter().zip(["A", "B", "C"]).zip(AUTHORS) {
        blog.write(file, published(title, author));
    }
    blog.commit();
    let hosted = Hosted::new(blog);
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("3 created");
    hosted.blog.site.clear_requests();
    hosted
}

fn published(title: &str, author: &str) -> String {
    article(&format!("title: {title}\npublished: true\ntags: rust\ndevto_author: {author}"), "First.")
}

impl Job<'_> {
    fn run_as(&self, keys: &[&str], mode: &str) -> Output {
        self.run_with(&[("mode", mode), ("api-key", &(keys.join("\n") + "\n"))])
    }
}

impl Hosted {
    fn push(&self, branch: &str) {
        self.blog.commit();
        self.blog.git(&format!("push -q origin HEAD:refs/heads/{branch}"));
    }

    fn edit_all(&self) {
        FILES.iter().for_each(|file| self.blog.replace(file, "First.", "Second."));
    }

    fn plan_topic(&self, keys: &[&str]) -> Output {
        self.on_pull_request("topic", REPOSITORY).run_as(keys, "plan")
    }

    fn merge_topic(&self) {
        self.origin.git("update-ref refs/heads/main topic");
        self.github.stored().merged = self.origin.git("rev-parse main").trim().to_owned();
    }

    /// Masked as a snapshot needs it.
    #[track_caller]
    fn only_comment(&self) -> String {
        let [comment] = self.github.stored().comments.clone().try_into().unwrap();
        let stdout = body(&comment).replace(self.origin.git("rev-parse topic").trim(), "[commit]");
        Output { code: Some(0), stdout, stderr: String::new() }.to_string().replacen("exit 0\n", "", 1)
    }

    #[track_caller]
    fn assert_settled(&self) {
        let job = self.on_main();
        job.run_as(&KEYS, "plan").exits(0).says("No changes");
        assert_eq!(job.temp.read("changes"), "false");
    }
}

#[test]
fn three_keys_give_one_comment_one_apply_and_one_pull_request() {
    let hosted = team();
    let Hosted { blog, origin, github, .. } = &hosted;
    let paragraph =
        |word| format!("{0}Mind {word} tide. {0}", "The rope runs through the block. ".repeat(21));
    blog.replace(FILES[0], "First.", paragraph("teh").trim());
    hosted.push("main");
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("1 updated");

    blog.replace(FILES[0], "teh", "the");
    blog.replace(FILES[1], "published: true", "published: false");
    blog.remove(FILES[2]);
    blog.write("articles/d.md", published("D for @all", "Third"));
    blog.write("articles/e.md", published("E", "thrid"));
    hosted.push("topic");
    let job = hosted.on_pull_request("topic", REPOSITORY);
    job.run_as(&KEYS, "plan").exits(0).says("::warning file=articles/e.md,line=5");
    assert_eq!(job.temp.read("changes"), "true");
    let plan = hosted.only_comment();
    assert_snapshot!(plan, @r#"
    <!-- byline plan / -->
    ### Plan: 1 to update, 1 to publish, 1 to unpublish, 1 left on DEV without a file

    | Article | Author | Action | State | Take note |
    |---|---|---|---|---|
    | <a href="[server]/third/c-6d2c">C</a><br><code>articles/c.md</code> | third | file deleted | stays public | To take it down, keep the file and set published: false. |
    | <a href="[server]/writer/a-79b9">A</a><br><code>articles/a.md</code> | writer | update | published |  |
    | <a href="[server]/second/b-f372">B</a><br><code>articles/b.md</code> | second | update | to be unpublished | Cannot be undone: unpublishing deletes the notifications about the post. |
    | D for &#64;&#8203;all<br><code>articles/d.md</code> | Third | create | to be published | Cannot be undone: the API cannot delete an article; only the website can. Cannot be undone: publishing notifies followers and fixes the address and the date. |

    <details open><summary>Skipped</summary>

    ```text
    warning[author]: no working key belongs to thrid, so this file is skipped
     --> articles/e.md:5:1
      |
    5 | devto_author: thrid
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: Correct the name, or add that account's key to `api-key`.
    ```

    </details>

    <details open><summary>Notes</summary>

    ```text
    note: articles/c.md: the file is gone and article 3 stays on DEV; `byline forget articles/c.md` ends this note
    ```

    </details>

    <details><summary><code>articles/a.md</code></summary>

    ```diff
    ! … The rope runs through the block. Mind [-teh-]{+the+} tide. The rope runs through the block. …
    ```

    </details>

    <details><summary><code>articles/b.md</code></summary>

    ```diff
    - published: true
    + published: false
    ```

    </details>

    <details><summary><code>articles/d.md</code></summary>

    ```diff
    + title: "D for @all"
    + published: true
    + tags: rust
    + First.
    ```

    </details>

    Planned by byline for [commit].
    "#);

    hosted.merge_topic();
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("no working key belongs to thrid");
    let comment = hosted.only_comment();
    assert_snapshot!(comment.strip_prefix(&plan).unwrap().replace(&blog.url().replace("http://", ""), "[host]"), @r#"

    ### Applied [run], [run], [run]: 1 created, 2 updated.

    | Article | Action | Outcome | Address | Revision |
    |---|---|---|---|---|
    | <code>articles/a.md</code> | update | verified | <a href="[server]/writer/a-79b9">[host]/writer/a-79b9</a> | <code>[rev]</code> |
    | <code>articles/b.md</code> | update | verified | <a href="[server]/second/b-f372/edit">[host]/second/b-f372/edit</a> | <code>[rev]</code> |
    | <code>articles/d.md</code> | create | verified | <a href="[server]/third/d-for-all-e6e5">[host]/third/d-for-all-e6e5</a> | <code>[rev]</code> |

    <details open><summary>Skipped</summary>

    ```text
    warning[author]: no working key belongs to thrid, so this file is skipped
     --> articles/e.md:5:1
      |
    5 | devto_author: thrid
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: Correct the name, or add that account's key to `api-key`.
    ```

    </details>

    <details><summary>Details</summary>

    ```text
    updated    articles/a.md (rev [rev])
               [server]/writer/a-79b9
    updated    articles/b.md (rev [rev])
               [server]/second/b-f372/edit
    created    articles/d.md (rev [rev])
               [server]/third/d-for-all-e6e5
    Applied [run], [run], [run]: 1 created, 2 updated.
    ```

    </details>
    "#);
    let owners = blog.site.articles().into_iter().map(|live| format!("{} {}", live.title, live.author));
    assert_eq!(Vec::from_iter(owners), ["A writer", "B second", "C third", "D for @all third"]);
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("Nothing to write");
    assert_eq!(hosted.only_comment(), comment);
    hosted.assert_settled();

    blog.replace_in_browser(id_of(blog, "A"), "Mind", "Watch");
    blog.replace_in_browser(id_of(blog, "D for @all"), "First.", "Edited.");
    hosted.on_main().run_as(&KEYS, "pull").exits(0).says("opened /pull/0");
    hosted.on_main().run_as(&KEYS, "pull").exits(0).says("is up to date");
    assert_eq!(github.stored().pulls.len(), 1);
    assert_eq!(origin.git("diff --name-only main byline-pull"), "articles/a.md\narticles/d.md\n");
    origin.git("update-ref refs/heads/main byline-pull");
    hosted.assert_settled();
}

#[test]
fn a_pull_request_that_leaves_the_articles_alone_hears_of_no_old_deletion_or_keyless_author() {
    let hosted = team();
    hosted.blog.remove(FILES[2]);
    hosted.blog.write("articles/e.md", published("E", "guest"));
    hosted.push("main");
    hosted.blog.write("README.md", "Changed.\n");
    hosted.push("topic");
    hosted.plan_topic(&KEYS).exits(0);
    assert!(hosted.github.stored().comments.is_empty());

    hosted.blog.remove(FILES[1]);
    hosted.push("topic");
    hosted.plan_topic(&KEYS).exits(0).says("articles/b.md is deleted, and its article stays on DEV");
    assert!(hosted.only_comment().contains("Plan: 1 left on DEV without a file"));
}

#[test]
fn a_refused_key_fails_the_job_and_hides_nothing_of_the_others() {
    let hosted = team();
    hosted.edit_all();
    hosted.push("topic");
    hosted.plan_topic(&ONE_REFUSED).exits(1).says("::error title=byline::line 2 of `api-key`");
    let comment = hosted.only_comment();
    for text in
        ["### Incomplete. Plan: 2 to update", "refused the API key", "no working key belongs to second"]
    {
        assert!(comment.contains(text), "{comment}");
    }

    hosted.merge_topic();
    hosted.on_main().run_as(&ONE_REFUSED, "apply").exits(1).says("2 updated");
    assert_eq!(live_texts(&hosted.blog), ["Second.", "First.", "Second."]);
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("1 updated");
    assert_eq!(hosted.only_comment().matches("| verified |").count(), 3);
    hosted.assert_settled();

    hosted.blog.replace_in_browser(id_of(&hosted.blog, "B"), "Second.", "Edited.");
    hosted.on_main().run_as(&KEYS, "pull").exits(0).says("opened /pull/0");
    hosted.on_main().run_as(&ONE_REFUSED, "pull").exits(1);
    assert_eq!(hosted.github.stored().pulls[0]["state"], "open");
    hosted.on_main().run_as(&["refused-key-1", "not a key"], "plan").exits(1).says("line 1").says("line 2");
}

#[test]
fn the_worst_outcome_of_any_key_is_the_exit_code() {
    let hosted = team();
    hosted.edit_all();
    hosted.push("main");
    hosted.blog.replace_in_browser(id_of(&hosted.blog, "A"), "First.", "Edited.");
    hosted.on_main().run_as(&KEYS, "apply").exits(3).says("2 updated, 1 blocked");
    hosted.on_main().run_as(&ONE_REFUSED, "apply").exits(1);
    hosted.blog.replace_in_browser(id_of(&hosted.blog, "A"), "Edited.", "Second.");
    hosted.assert_settled();
}

#[test]
fn a_colleagues_key_in_an_article_is_neither_shown_nor_sent() {
    let hosted = team();
    hosted.blog.replace(FILES[0], "First.", KEYS[2]);
    hosted.blog.replace_in_browser(id_of(&hosted.blog, "B"), "First.", KEYS[0]);
    hosted.push("topic");
    let mut shown = hosted.plan_topic(&KEYS).exits(1).says("2 blocked by errors").to_string();
    hosted.merge_topic();
    for mode in ["apply", "pull"] {
        let job = hosted.on_main();
        shown += &job.run_as(&KEYS, mode).exits(1).says("holds your API key").to_string();
        shown += &job.temp.read("summary");
    }
    shown += &hosted.only_comment();
    assert!(!KEYS.iter().any(|key| shown.contains(key)), "{shown}");
    assert!(hosted.blog.writes().is_empty() && hosted.github.stored().pulls.is_empty());
}

#[test]
fn a_drafts_title_and_text_on_dev_stay_out_of_the_comment() {
    let hosted = team();
    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48);
    hosted.blog.write("articles/d.md", published("D", "second").replace("true", "false"));
    hosted.blog.write("articles/e.md", published("E", &format!("third\npublished_at: {later:.0}")));
    hosted.push("main");
    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("2 created");
    hosted.assert_settled();
    hosted.blog.replace("articles/d.md", "First.", "Second.");
    hosted.push("topic");
    hosted.plan_topic(&KEYS).exits(0);
    assert!(hosted.only_comment().contains("/edit\">D</a>"));

    hosted.blog.replace("articles/d.md", "Second.", "First.");
    for title in ["D", "E"] {
        hosted.blog.edit_in_browser(id_of(&hosted.blog, title), |editor| {
            editor.title = "Embargoed".to_owned();
            editor.body = editor.body.replace("First.", "Embargoed.");
        });
    }
    hosted.blog.remove("articles/e.md");
    hosted.push("topic");
    let log = hosted.plan_topic(&KEYS).exits(0).to_string();
    let comment = hosted.only_comment();
    assert!(comment.contains(">D</a><br>") && comment.contains("stays scheduled"), "{comment}");
    assert!(!(log + &comment).to_lowercase().contains("embargoed"), "{comment}");
}

#[test]
fn one_plan_file_holds_every_keys_plan_and_the_first_key_takes_a_file_without_an_author() {
    let hosted = team();
    hosted.edit_all();
    hosted.blog.write("articles/d.md", article("title: D", "Nobody's."));
    hosted.push("main");
    let run = |job: &Job, mode, keys: &[&str]| {
        job.run_with(&[("mode", mode), ("api-key", &keys.join("\n")), ("plan-file", "next.plan")])
    };
    let planning = hosted.on_main();
    run(&planning, "plan", &[KEYS[0], KEYS[1], KEYS[1], KEYS[2]]).exits(0).says("1 to create, 3 to update");
    let file = planning.checkout.read("next.plan");
    assert!(!KEYS.iter().any(|key| file.contains(key)));
    let apply = |keys: &[&str]| {
        let job = hosted.on_main();
        job.checkout.write("next.plan", &file);
        run(&job, "apply", keys)
    };
    apply(&[KEYS[2], KEYS[0]])
        .exits(1)
        .says("the plan for second was not applied")
        .says("1 created, 2 updated");
    apply(&KEYS).exits(0).says("1 updated, 3 already done");
    assert_eq!(live_texts(&hosted.blog), ["Second.", "Second.", "Second.", "Nobody's."]);
    assert_eq!(hosted.blog.stored(id_of(&hosted.blog, "D")).author, "writer");
    hosted.assert_settled();
}

#[test]
fn a_secret_that_is_not_set_gives_its_files_to_no_other_key() {
    let hosted = team();
    hosted.blog.write("articles/d.md", article("title: D", "Nobody's."));
    hosted.push("topic");
    hosted.plan_topic(&["", "", ""]).exits(0).says("not live");
    hosted.merge_topic();
    hosted
        .on_main()
        .run_as(&["", KEYS[1]], "apply")
        .exits(0)
        .says("no working key belongs to writer")
        .says("no working key for files without an author");
    assert!(hosted.blog.writes().is_empty());
}

#[test]
fn a_file_that_is_renamed_and_given_to_another_author_is_not_created_again() {
    let hosted = team();
    hosted.blog.git("mv articles/b.md articles/moved.md");
    hosted.blog.replace("articles/moved.md", "devto_author: second\n", "");
    hosted.push("main");
    hosted.on_main().run_as(&KEYS, "apply").exits(1).says("It belongs to second");
    assert!(hosted.blog.writes().is_empty());
}

#[test]
fn a_deleted_file_is_reported_without_its_authors_key_and_so_is_a_key_that_fails_after_the_merge() {
    let hosted = team();
    hosted.blog.remove(FILES[2]);
    hosted.blog.replace(FILES[1], "First.", "Second.");
    hosted.push("topic");
    hosted.plan_topic(&KEYS[..2]).exits(0).says("third's article stays on DEV");
    hosted.merge_topic();
    hosted.on_main().run_as(&ONE_REFUSED, "apply").exits(1);
    assert!(hosted.only_comment().contains("Incomplete"), "{}", hosted.only_comment());
}

#[test]
fn jobs_with_one_key_each_keep_their_own_comment_and_pull_request() {
    let hosted = team();
    let Hosted { blog, origin, github, .. } = &hosted;
    let each = |mode| KEYS.map(|key| hosted.on_main().run_as(&[key], mode).exits(0));
    blog.replace(FILES[0], "published: true", "published: false");
    blog.replace(FILES[1], "First.", "Second.");
    hosted.push("topic");
    for key in KEYS.into_iter().cycle().take(6) {
        hosted.plan_topic(&[key]).exits(0);
    }
    hosted.merge_topic();
    each("apply");
    let [first, second] = github.stored().comments.iter().map(body).collect::<Vec<_>>().try_into().unwrap();
    assert!(first.contains("1 to unpublish") && first.contains("a.md</code> | update | verified"), "{first}");
    assert!(second.contains("1 to update") && second.contains("b.md</code> | update | verified"), "{second}");
    hosted.assert_settled();

    blog.replace_in_browser(id_of(blog, "B"), "Second.", "Edited.");
    blog.replace_in_browser(id_of(blog, "C"), "First.", "Edited.");
    each("pull");
    each("pull");
    let states = Vec::from_iter(github.stored().pulls.iter().map(|pull| pull["state"].clone()));
    assert_eq!(states, ["open", "open"]);
    for (author, file) in AUTHORS.into_iter().zip(FILES).skip(1) {
        assert_eq!(origin.git(&format!("diff --name-only main byline-pull-{author}")).trim(), file);
    }
}

#[test]
fn cancelling_the_job_stops_the_writes_and_records_those_that_were_made() {
    let hosted = team();
    hosted.blog.write("articles/d.md", published("D", "second"));
    hosted.edit_all();
    hosted.push("main");
    let job = hosted.on_main();
    let process = Arc::clone(&job.process);
    // During the second key's first write.
    at_request(&hosted.blog, 1, is_write, move |_| {
        signal("INT", *process.wait());
        None
    });
    job.run_as(&KEYS, "apply").exits(1).says("2 updated, 1 not sent").says("third: interrupted");
    assert_eq!(live_texts(&hosted.blog), ["Second.", "Second.", "First."]);
    assert_every_intent_has_an_outcome(&hosted.origin, "byline-ledger");

    hosted.on_main().run_as(&KEYS, "apply").exits(0).says("1 created, 1 updated");
    hosted.assert_settled();
}

#[test]
fn the_addresses_replace_a_plan_that_fills_the_comment_and_a_token_that_cannot_post_them_fails_nothing() {
    let hosted = team();
    hosted.edit_all();
    hosted.push("topic");
    hosted.merge_topic();
    let full = format!("<!-- byline plan / -->\n{}", "é".repeat(65_400));
    hosted.github.stored().comment("github-actions[bot]", &full);
    let inputs = [("mode", "apply"), ("api-key", KEYS[0]), ("github-token", READ_ONLY_TOKEN)];
    hosted
        .on_main()
        .run_with(&inputs)
        .exits(0)
        .says("the addresses were not posted")
        .says("pull-requests: write");
    hosted.on_main().run_as(&KEYS, "apply").exits(0);
    assert!(hosted.only_comment().starts_with("<!-- byline plan / -->\n### Applied [run], [run]: 2 updated"));
    hosted.assert_settled();
}
