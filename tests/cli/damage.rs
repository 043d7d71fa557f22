//! An altered record is read from an intact copy and put back. Without one, it is named and blocks its article. It
//! is never taken for "no base".

use std::fs;

use insta::assert_snapshot;

use crate::{
    blog::{Blog, Style},
    trouble::*,
};

/// A clone whose only copy of `record` is `text`.
fn spoilt(blog: &Blog, record: &str, text: &str) -> Blog {
    let _ = fs::remove_dir_all(blog.beside("spoilt").dir);
    let clone = blog.clone_to("spoilt", "");
    clone.write(record, text);
    clone.git("checkout -q --orphan afresh");
    clone.commit();
    clone
}

#[track_caller]
fn assert_blocks(blog: &Blog, record: &str, text: &str, cause: &str) {
    spoilt(blog, record, text)
        .byline("apply --yes")
        .exits(1)
        .says(&format!("{record} {cause}"))
        .says("Plan: 1 blocked");
    assert!(blog.writes().is_empty(), "{record}");
}

/// Spoils in turn each of the files that make up article a's base.
fn assert_each_file_blocks(blog: &Blog, files: &[String]) {
    blog.site.clear_requests();
    // Retitled, a file without an `id` has only the ledger to tie it to its article.
    blog.replace(A, "title: a", "title: Retitled");
    blog.commit();
    for record in files {
        let text = blog.read(record);
        assert_blocks(blog, record, &text[..text.len() / 2], "is damaged");
        if record.ends_with(".json") {
            assert_blocks(blog, record, &text.replace("articles/a.md", "articles/z.md"), "is damaged");
            let newer = text.replace("\"version\": 1", "\"version\": 2");
            assert_blocks(blog, record, &newer, "was written by a newer byline");
        }
    }
    blog.apply();
    assert_eq!(blog.site.articles().len(), 1);
}

fn files_with(blog: &Blog, part: &str) -> Vec<String> {
    records(blog, "HEAD", "").into_iter().filter(|path| path.contains(part)).collect()
}

#[test]
fn every_file_of_a_create() {
    for has_id in [false, true] {
        let blog = blog_of(&["a"]);
        if has_id {
            blog.replace(A, "tags: rust", &format!("tags: rust\nid: {}", id_of(&blog, "a")));
        }
        let files = files_with(&blog, "/0001-");
        assert_eq!(files.len(), 5);
        assert_each_file_blocks(&blog, &files);
    }
}

#[test]
fn every_file_of_an_update() {
    let blog = blog_of(&["a"]);
    commit_text(&blog, &["a"], "Second.");
    blog.apply();
    let files = files_with(&blog, "/0002-");
    assert_eq!(files.len(), 5);
    assert_each_file_blocks(&blog, &files);
}

#[test]
fn every_file_of_an_agreement() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "a", "First.");
    let files = files_with(&blog, "/0001-");
    assert_eq!(files.len(), 3);
    assert_each_file_blocks(&blog, &files);
}

#[test]
fn a_kind_of_record_that_this_version_does_not_know() {
    let blog = blog_of(&["a"]);
    commit_text(&blog, &["a"], "Second.");
    let record = format!("snapshots/{}/0002-0123456789.moved.json", id_of(&blog, "a"));
    assert_blocks(&blog, &record, "{}", "was written by a newer byline");

    let blog = Blog::new();
    commit_text(&blog, &["a"], "First.");
    assert_blocks(
        &blog,
        "snapshots/new/0001-0123456789.reserved.json",
        "{}",
        "was written by a newer byline",
    );
}

#[test]
fn damage_blocks_its_own_article_only_and_restoring_the_file_ends_it() {
    let blog = blog_of(&["a", "b"]);
    let record = files_with(&blog, &format!("/{}/", id_of(&blog, "a"))).pop().unwrap();
    let (intact, blog) = (blog.read(&record), spoilt(&blog, &record, "<<<<<<< HEAD\n"));
    commit_text(&blog, &["a", "b"], "Second.");
    assert_snapshot!(blog.byline("plan"), @"
    exit 1
    ~ update articles/b.md (id 2, published)
        body: +1 -1 words
          7 - First.
          7 + Second.

    error[ledger]: the record snapshots/1/0001-[rev].written.json is damaged
    --> articles/a.md
     = help: No intact copy is here. Run `byline apply` in a clone that has one, such as the one that made it, and pull.

    Plan: 1 to update, 1 blocked by errors.
    Next: byline apply
    ");
    blog.byline("apply --yes").exits(1);
    assert_eq!(live_texts(&blog), ["First.", "Second."]);

    blog.write(&record, intact);
    blog.commit();
    blog.apply();
}

#[test]
fn a_saved_plan_is_refused_if_its_base_was_damaged_since() {
    let blog = blog_of(&["a"]);
    commit_text(&blog, &["a"], "Second.");
    blog.byline("plan --out .git/saved.plan").exits(0);
    let record = records(&blog, "HEAD", ".written.json").remove(0);
    spoilt(&blog, &record, "").byline("apply ../blog/.git/saved.plan").exits(1).says(&record);
    assert!(blog.writes().is_empty());
}

#[test]
fn a_replace_all_that_reached_the_ledger_is_healed_by_the_next_apply() {
    for clone in [None, Some(""), Some("--depth 1")] {
        let blog = blog_of(&["a", "b"]);
        commit_text(&blog, &["b"], "Second.");
        blog.apply();
        let intact = blog.git("ls-tree -r HEAD snapshots");
        for path in blog.git("grep -l First").lines() {
            blog.replace(path, "First", "Foremost");
        }
        blog.commit();
        let blog = clone.map_or_else(|| blog.beside("blog"), |options| blog.clone_to("clone", options));
        blog.apply().says("1 updated");
        assert_eq!(live_texts(&blog), ["Foremost.", "Second."]);
        let healed = blog.git("ls-tree -r HEAD snapshots");
        assert!(intact.lines().all(|entry| healed.contains(entry)), "{clone:?}");
        assert_eq!(blog.git("status --porcelain"), "");
    }
}

#[test]
fn an_old_snapshot_alone_is_put_back_too() {
    let blog = blog_of(&["a"]);
    commit_text(&blog, &["a"], "Second.");
    blog.apply();
    let record = records(&blog, "HEAD", ".before.txt").remove(0);
    blog.replace(&record, "First", "Foremost");
    blog.commit();
    blog.apply();
    assert!(blog.read(&record).contains("First."));
    assert_eq!(blog.git("log -1 --format=%s"), "byline: Put back altered records\n");
}
