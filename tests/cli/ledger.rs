//! The ledger is there when it is needed, and otherwise out of the way.

use insta::assert_snapshot;

use crate::{
    blog::{Blog, Output, Style, article},
    trouble::*,
};

#[test]
fn an_apply_leaves_one_commit_that_says_what_happened_to_which_title() {
    let blog = Blog::new();
    blog.write(A, article("title: Knots [skip ci], fixes #1", "First."));
    blog.commit();
    blog.apply();
    blog.write(A, article("title: Knots\npublished: true", "See [sails](./b.md)."));
    commit_text(&blog, &["b", "c"], "First.");
    blog.apply();
    commit_text(&blog, &["b"], "Second.");
    blog.site.queue_fault("PUT", byline::testing::sandbox::Fault::error(422, "No"));
    blog.byline("apply --yes").exits(1);
    blog.apply();
    blog.byline("rollback articles/b.md --yes").exits(0);
    blog.apply();
    assert_snapshot!(blog.git("log --reverse --format=%s"), @r#"
    Edit
    Edit
    byline: Draft "Knots skip ci , fixes 1"
    Edit
    byline: Publish "Knots" and 2 more
    Edit
    byline: Fail to update "b"
    byline: Update "b"
    byline: Roll back "b"
    "#);
}

#[test]
fn the_records_of_an_untracked_file_stay_private_until_git_has_it() {
    for push in ["", "--push"] {
        let (blog, apply) = (Blog::new(), format!("apply --yes {push}"));
        let origin = origin_of(&blog);
        for text in ["Hush.", "Hush, hush."] {
            blog.write("articles/hushed.md", article("title: Hushed\nmy_note: hush money", text));
            blog.byline(&apply).exits(0);
        }
        blog.byline("rollback articles/hushed.md --yes").exits(0);
        blog.git("push -q origin main");
        assert!(!origin.git("log -p --all").to_lowercase().contains("hush"));
        assert!(blog.git("log -p refs/byline/ledger").contains("Hush, hush."));

        blog.commit();
        blog.byline(&apply).exits(0);
        blog.git("push -q origin main");
        let clone = origin.clone_to("clone", "");
        clone.byline("rollback articles/hushed.md --yes").exits(0);
        assert_eq!(live_texts(&blog), ["Hush, hush."]);
        clone.assert_settled();
    }
}

#[test]
fn a_text_that_git_never_had_stays_private_once_the_file_is_tracked() {
    let blog = Blog::new();
    blog.write("articles/a.md", article("title: Plain\nmy_note: hush money", "Hush."));
    blog.git("add -N articles/a.md");
    blog.apply();
    for text in ["Clean.", "Clean and done."] {
        blog.write("articles/a.md", article("title: Plain", text));
        blog.apply();
    }
    blog.commit();
    blog.apply();
    let history = blog.git("log -p HEAD");
    assert!(history.contains(".after.txt") && !history.to_lowercase().contains("hush"), "{history}");
}

#[test]
fn a_sparse_index_may_fold_the_ledger_away() {
    let (blog, id) = Blog::with_pending_edit(Style::Rich);
    blog.git("sparse-checkout set --sparse-index articles");
    blog.apply().says("1 updated");
    assert_eq!(blog.stored(id).body_markdown, "Tie it well.\n");
    assert_eq!(blog.git("status --porcelain"), " M articles/knots.md\n");
}

#[test]
fn the_users_own_files_in_the_ledgers_folder_are_left_alone() {
    let blog = Blog::new();
    let own = [("snapshots/.gitattributes", "*.png binary\n"), ("snapshots/2024/home.json", "{}")];
    own.iter().for_each(|(path, text)| blog.write(path, text));
    commit_text(&blog, &["a"], "First.");
    blog.apply();
    own.iter().for_each(|(path, text)| assert_eq!(blog.read(path), *text));
    let record = records(&blog, "HEAD", ".after.txt").remove(0);
    let folded = |path: &str| blog.git(&format!("check-attr linguist-generated {path}")).ends_with(": set\n");
    assert!(folded(&record) && !folded(own[1].0));
}

#[test]
fn an_editors_search_skips_the_records() {
    let blog = blog_of(&["a"]);
    let files = ignore::Walk::new(blog.dir.join("snapshots")).map(Result::unwrap);
    assert_eq!(files.filter(|entry| entry.path().is_file()).count(), 0);
    assert_eq!(records(&blog, "HEAD", ".txt").len(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let blog = blog_of(&["a"]);
    for command in ["plan", "history --format json", "completions bash"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        Output::of(blog.command(command).stdout(full)).exits(1).says("cannot write the output");
    }
}
