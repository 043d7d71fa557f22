//! Ordinary review works: apply from a branch, edit again, squash, and publish from main.

use insta::assert_snapshot;

use crate::{blog::Blog, essays::*, trouble::*};

const PUSH: &str = "apply --yes --push";

/// Squashes `topic` into main and deletes it, as a forge does. The pull request's head stays only if `kept`.
fn squash(blog: &Blog, origin: &Blog, kept_as: Option<&str>) {
    if let Some(name) = kept_as {
        blog.git(&format!("push -q origin topic:{name}"));
    }
    for step in ["switch -q main", "merge -q --squash topic", "commit -qm Squash", "branch -qD topic"] {
        blog.git(step);
    }
    blog.git("push -q origin main");
    origin.git("gc -q --prune=now");
}

#[test]
fn a_draft_that_was_applied_from_a_branch_is_published_from_main() {
    for (is_committed, apply) in [(true, "apply --yes"), (true, PUSH), (false, "apply --yes"), (false, PUSH)]
    {
        for is_new in [true, false] {
            let blog = if is_new { Blog::new() } else { essays(&["a"], false) };
            let origin = origin_of(&blog);
            blog.git("switch -qc topic");
            blog.write(A, post("a", false, "a") + "\nA first thought about the ending.\n");
            if is_committed {
                blog.commit();
            }
            blog.byline(apply).exits(0);
            blog.replace(A, "first thought", "second thought");
            blog.replace(A, "published: false", "published: true");
            blog.commit();
            squash(&blog, &origin, None);

            let job = job(&origin, "job", "main");
            // The record of an untracked file names no branch.
            let whence = if is_new && !is_committed { ";" } else { " from the branch topic" };
            job.byline(PUSH).exits(0).says(&format!("replaces the draft that Writer applied{whence}"));
            job.assert_settled();
            let live = blog.only_article();
            assert!(live.published && live.body_markdown.contains("second thought"));
        }
    }
}

#[test]
fn a_draft_gives_way_to_a_revision_only() {
    let stage = || {
        let blog = essays(&["a"], false);
        blog.git("switch -qc topic");
        blog.replace(A, "The end of a.", "The end of a.\n\nA new paragraph from the branch.");
        blog.commit();
        blog.apply();
        blog.git("switch -q main");
        blog
    };
    let blog = stage();
    blog.byline("apply --yes").exits(3);
    blog.replace(A, "title: a", "title: Retitled");
    blog.byline("apply --yes").exits(3);

    let blog = stage();
    blog.replace(A, "The end of a.", "The end of a.\n\nA new paragraph from the other branch.");
    assert_eq!(blog.planned(), ["update articles/a.md"]);
    blog.replace_in_browser(1, "title: a", "title: From the browser");
    blog.byline("apply --yes").exits(3);
}

#[test]
fn an_earlier_state_of_a_branch_is_no_revision_of_its_later_draft() {
    let blog = Blog::new();
    let origin = origin_of(&blog);
    blog.git("switch -qc topic");
    blog.write(A, post("a", false, "a"));
    blog.commit();
    blog.byline(PUSH).exits(0);
    blog.git("branch later");
    squash(&blog, &origin, None);
    blog.git("switch -q later");
    blog.replace(A, "The end", "The very end");
    blog.commit();
    blog.byline(PUSH).exits(0);
    job(&origin, "job", "main").byline(PUSH).exits(3);
}

#[test]
fn a_published_article_that_was_green_on_its_pull_request_applies_after_the_squash() {
    let variants = [("apply --yes", "refs/pull/7/head"), (PUSH, "refs/merge-requests/7/head")];
    for (apply, head) in variants {
        for has_main_moved in [false, true] {
            let blog = essays(&["a"], true);
            let origin = origin_of(&blog);
            blog.git("branch topic");
            if has_main_moved {
                blog.replace(A, "title: a", "title: Retitled");
                blog.commit();
            }
            blog.git("switch -q topic");
            blog.replace(A, "The end", "The first end");
            blog.commit();
            blog.byline(apply).exits(0);
            blog.replace(A, "first end", "second end");
            blog.commit();
            squash(&blog, &origin, Some(head));

            let job = job(&origin, "job", "main");
            job.byline(PUSH).exits(0).says("1 updated");
            job.assert_settled();
            assert!(blog.only_article().body_markdown.contains("second end"));
        }
    }
}

#[test]
fn a_change_that_a_pull_request_applied_and_took_back_is_taken_back_on_dev() {
    let blog = essays(&["a", "b"], true);
    let origin = origin_of(&blog);
    blog.git("switch -qc topic");
    blog.replace(A, "The end", "The rejected end");
    blog.commit();
    blog.byline(PUSH).exits(0);
    blog.replace(A, "The rejected end", "The end");
    blog.replace("articles/b.md", "The end", "The very end");
    blog.commit();
    squash(&blog, &origin, Some("refs/pull/7/head"));
    let job = job(&origin, "job", "main");
    job.byline(PUSH).exits(0).says("2 updated");
    job.assert_settled();
    assert!(!blog.stored(1).body_markdown.contains("rejected"));
}

#[test]
fn a_pull_request_that_is_still_open_vouches_for_nothing() {
    let blog = essays(&["a"], true);
    let origin = origin_of(&blog);
    blog.git("switch -qc topic");
    blog.replace(A, "The end", "The first end");
    blog.commit();
    blog.byline(PUSH).exits(0);
    blog.git("push -q origin topic:refs/pull/7/head");
    blog.git("switch -q main");
    blog.replace(A, "title: a", "title: Retitled");
    blog.commit();
    blog.git("push -q origin main");
    job(&origin, "job", "main").byline(PUSH).exits(3);
}

#[test]
fn amending_what_was_applied_is_no_drift() {
    let blog = essays(&["a"], true);
    blog.replace(A, "The end", "The long awaited end");
    blog.commit();
    blog.apply();
    blog.replace(A, "title: a", "title: Retitled");
    blog.git("reset -q --soft HEAD~2");
    blog.git("reset -q --soft HEAD~1");
    blog.commit();
    blog.apply().says("1 updated");
}

#[test]
fn records_that_were_copied_to_an_old_branch_do_not_make_it_new() {
    for published in [true, false] {
        let blog = essays(&["a"], published);
        blog.git("branch old");
        blog.replace(A, "The end", "The newer end");
        blog.commit();
        blog.apply();
        blog.git("switch -q old");
        blog.git("checkout -q main -- snapshots");
        blog.commit();
        for checkout in [&blog, &blog.clone_to("clone", "")] {
            checkout.byline("apply --yes").exits(3).says("this checkout has never had");
        }
        assert!(blog.only_article().body_markdown.contains("The newer end"));
    }
}

#[test]
fn drift_fails_only_a_pull_request_that_touches_the_article() {
    let blog = essays(&["a", "b"], true);
    blog.replace(A, "The end", "The merged end");
    blog.commit();
    blog.replace_in_browser(1, "The end", "The browser's end");
    blog.git("switch -qc topic");
    blog.replace("articles/b.md", "The end of b", "The close of b");
    blog.commit();
    blog.byline("plan").exits(3);
    assert_snapshot!(blog.byline("plan --since main"), @"
    exit 0
    ~ update articles/b.md (id 2, published)
        body: +1 -1 words
          17 ~ The [-end-]{+close+} of b.

    note: articles/a.md: the article changed on DEV, and the file changed too; nothing here has touched it

    Plan: 1 to update.
    Next: byline apply
    ");

    blog.replace(A, "title: a", "title: Retitled");
    blog.byline("plan --since main").exits(3);
    blog.byline("plan --since nowhere").exits(1).says("\"nowhere\" is not a valid git commit");
}
