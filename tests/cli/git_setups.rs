//! Git as people have it. Each setup works, or is refused before any write.

use std::fs;

use byline::testing::sandbox::Options;

use crate::{
    blog::{Blog, Output, article},
    trouble::*,
};

/// Creates and updates an article, and checks that its snapshot is committed and the work tree clean.
#[track_caller]
fn assert_works(blog: &Blog) {
    for text in ["First.", "Second."] {
        commit_text(blog, &["a"], text);
        blog.apply();
        assert_eq!(blog.git("status --porcelain"), "");
    }
    assert_eq!(live_texts(blog), ["Second."]);
    let snapshot = records(blog, "HEAD", ".before.txt").remove(0);
    let replaced = blog.writes().pop().unwrap().before.unwrap();
    assert_eq!(blog.git(&format!("show HEAD:./{snapshot}")), replaced.body_markdown);
}

#[test]
fn a_linked_worktree_records_on_its_own_branch_and_shares_the_ledger() {
    let blog = Blog::new();
    commit_text(&blog, &["a"], "Older.");
    let linked = blog.beside("linked");
    blog.git("worktree add -q -b topic ../linked");
    assert_works(&linked);
    assert!(records(&blog, "main", "").is_empty());
    assert_eq!(blog.planned(), ["drift articles/a.md"]);
}

#[test]
fn text_applied_uncommitted_in_one_detached_worktree_is_unseen_in_another() {
    let blog = blog_of(&["a"]);
    let [one, two] = ["one", "two"].map(|name| {
        blog.git(&format!("worktree add -q --detach ../{name}"));
        blog.beside(name)
    });
    one.replace(A, "First.", "Second.");
    one.apply();
    two.byline("apply --yes").exits(3);
    one.replace(A, "Second.", "Third.");
    one.apply();
}

#[test]
fn a_project_in_a_subfolder_keeps_its_ledger_there() {
    let root = Blog::new();
    let project = root.beside("blog/site/writing");
    project.write("byline.toml", "");
    assert_works(&project);
    assert!(!root.dir.join("snapshots").exists());

    let origin = origin_of(&root);
    commit_text(&project, &["a"], "Third.");
    project.byline("apply --yes --push").exits(0);
    assert_eq!(origin.git("ls-tree --name-only byline-ledger:site/writing"), "snapshots\n");
    project.assert_settled();
}

#[test]
fn autocrlf_changes_neither_articles_nor_records() {
    let blog = blog_of(&["a"]);
    let windows = blog.clone_to("windows", "-c core.autocrlf=true");
    assert!(windows.read(A).contains("\r\n"));
    windows.assert_settled();
    windows.replace(A, "First.", "Second.");
    windows.commit();
    windows.apply();
    assert!(!blog.stored(id_of(&blog, "a")).body_markdown.contains('\r'));

    fs::remove_dir_all(windows.dir.join("snapshots")).unwrap();
    windows.git("restore snapshots");
    windows.commit();
    blog.git("pull -q --ff-only ../windows");
    commit_text(&blog, &["a"], "Third.");
    blog.apply();
}

#[test]
fn an_ignored_ledger_is_committed_all_the_same() {
    let blog = Blog::new();
    blog.write(".gitignore", "snapshots/\n*.txt\n");
    assert_works(&blog);
}

#[cfg(unix)]
#[test]
fn commits_are_signed_when_git_asks_and_a_failing_signer_stops_the_write() {
    let blog = Blog::new();
    let signature = "-----BEGIN PGP SIGNATURE-----\n\nsigned\n-----END PGP SIGNATURE-----";
    script(
        &blog,
        ".git/signer",
        &format!("cat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho '{signature}'"),
    );
    blog.git(&format!("config gpg.program {}/.git/signer", blog.dir.display()));
    blog.git("config commit.gpgsign true");
    assert_works(&blog);
    assert!(blog.git("cat-file commit HEAD").contains("gpgsig -----BEGIN PGP SIGNATURE-----"));

    script(&blog, ".git/signer", "exit 1");
    blog.replace(A, "Second.", "Third.");
    blog.byline("apply --yes").exits(1).says("could not sign the commit");
    assert_eq!(live_texts(&blog), ["Second."]);
}

#[test]
fn a_merge_or_rebase_in_progress_is_refused_before_any_write() {
    let blog = blog_of(&["a"]);
    commit_text(&blog, &["a"], "Second.");
    blog.git("branch topic");
    for branch in ["topic", "main"] {
        blog.git(&format!("switch -q {branch}"));
        blog.write("README.md", branch);
        blog.commit();
    }
    for operation in ["merge", "rebase", "cherry-pick"] {
        Output::of(blog.program("git").args([operation, "topic"])).exits(1);
        blog.byline("apply --yes").exits(1).says(&format!("git {operation} --abort"));
        assert_eq!(blog.planned(), ["update articles/a.md"]);
        blog.git(&format!("{operation} --abort"));
    }
    assert!(blog.writes().is_empty());
    blog.apply();
}

#[test]
fn a_reftable_repository_works() {
    let blog = Blog::without_git(Options::default());
    // Only git 2.45 and later can make one.
    if Output::of(blog.program("git").args(["init", "-q", "-b", "main", "--ref-format=reftable"])).code
        != Some(0)
    {
        return;
    }
    assert_works(&blog);
    blog.byline("rollback articles/a.md --yes").exits(0);
    origin_of(&blog);
    commit_text(&blog, &["a"], "Third.");
    blog.byline("apply --yes --push").exits(0);
    blog.assert_settled();
}

#[cfg(unix)]
#[test]
fn a_shared_repository_stays_writable_for_the_group() {
    let blog = Blog::without_git(Options::default());
    blog.git("init -q -b main --shared=group");
    assert_works(&blog);
    let unshared = [
        "(", "-type", "d", "-o", "-path", "*/refs/*", "-o", "-name", "lock", "-o", "-name", "index", ")",
        "!", "-perm", "-g+w",
    ];
    assert_eq!(Output::of(blog.program("find").arg(".git").args(unshared)).exits(0).stdout, "");
}

/// A stand-in for git-crypt, over the files that `pattern` matches.
#[cfg(unix)]
fn encrypted(pattern: &str) -> Blog {
    let blog = Blog::new();
    let rot13 = "tr A-Za-z N-ZA-Mn-za-m";
    let config = format!(
        "{}[filter \"crypt\"]\nclean = {rot13}\nsmudge = {rot13}\nrequired\n",
        blog.read("../.gitconfig")
    );
    blog.write("../.gitconfig", config);
    blog.write(
        ".gitattributes",
        format!("{pattern} filter=crypt\n/.gitattributes !filter\nREADME.md !filter\n"),
    );
    blog
}

#[cfg(unix)]
#[test]
fn what_a_filter_hides_is_hidden_in_snapshots_too() {
    for (pattern, push) in [("*", ""), ("articles/**", ""), ("*.md", "--push")] {
        let blog = encrypted(pattern);
        let origin = origin_of(&blog);
        for text in ["Hush.", "Hush, hush."] {
            blog.write(A, article("title: Hushed", text));
            blog.commit();
            blog.byline(&format!("apply --yes {push}")).exits(0);
        }
        blog.byline(&format!("rollback articles/a.md --yes {push}")).exits(0).says("committed");
        assert_eq!(
            (live_texts(&blog), blog.git("status --porcelain")),
            (vec!["Hush.".to_owned()], String::new())
        );
        assert!(!blog.git("log -p --all --text").to_lowercase().contains("hush"), "{pattern}");

        blog.git("push -q origin main");
        let clone = origin.clone_to("clone", "");
        assert_eq!(clone.git("status --porcelain"), "");
        clone.byline("rollback articles/a.md --yes").exits(0);
        assert_eq!(live_texts(&blog), ["Hush, hush."]);
        clone.assert_settled();
    }
}

#[cfg(unix)]
#[test]
fn an_article_behind_a_symbolic_link_is_rolled_back_where_it_lies() {
    let blog = Blog::new();
    fs::create_dir(blog.dir.join("articles")).unwrap();
    std::os::unix::fs::symlink("../notes/a.md", blog.dir.join(A)).unwrap();
    for text in ["First.", "Second."] {
        blog.write("notes/a.md", article("title: a", text));
        blog.commit();
        blog.apply();
    }
    blog.byline("rollback articles/a.md --yes").exits(0);
    assert!(blog.dir.join(A).is_symlink() && blog.git("show HEAD:notes/a.md").contains("First."));
    assert_eq!(blog.git("status --porcelain"), "");
    blog.assert_settled();
}

#[cfg(unix)]
#[test]
fn an_apply_in_a_commit_hook_keeps_its_records() {
    let hooks = [("pre-commit", ""), ("pre-commit", "-a"), ("pre-commit", A), ("post-commit", "")];
    for (hook, what) in hooks {
        let blog = blog_of(&["a"]);
        script(
            &blog,
            &format!(".git/hooks/{hook}"),
            &format!("exec {} apply --yes", env!("CARGO_BIN_EXE_byline")),
        );
        blog.replace(A, "First.", "Second.");
        if what.is_empty() {
            blog.git("add articles");
        }
        blog.git(&format!("commit -qm Edit {what}"));
        assert_eq!(live_texts(&blog), ["Second."]);
        assert_eq!(records(&blog, "HEAD", ".written.json").len(), 2, "{hook} {what}");
        assert_eq!(blog.git("status --porcelain"), "", "{hook} {what}");
        blog.clone_to("clone", "").assert_settled();
    }
}

#[test]
fn a_rollback_leaves_a_staged_version_and_uncommitted_text_to_the_writer() {
    let blog = blog_of(&["a"]);
    blog.replace(A, "First.", "A mistake.");
    blog.apply();
    blog.byline("rollback articles/a.md --yes").exits(0).says("left it uncommitted");
    assert_eq!(
        (live_texts(&blog), blog.git("status --porcelain")),
        (vec!["First.".to_owned()], String::new())
    );
    blog.assert_settled();

    commit_text(&blog, &["a"], "Second.");
    blog.apply();
    blog.replace(A, "Second.", "Staged only.");
    blog.git("add articles");
    blog.replace(A, "Staged only.", "Second.");
    blog.byline("rollback articles/a.md --yes").exits(0);
    assert!(blog.read(A).contains("First.") && blog.git(&format!("show :{A}")).contains("Staged only."));
    blog.assert_settled();
}

#[test]
fn a_rollback_in_a_job_that_pushes_no_commit_blocks_nobody() {
    let blog = blog_of(&["a", "b"]);
    commit_text(&blog, &["a"], "A mistake.");
    blog.apply();
    let origin = origin_of(&blog);
    job(&origin, "rollback", "main").byline("rollback articles/a.md --yes --push").exits(0);

    commit_text(&blog, &["b"], "Second.");
    blog.git("push -q origin main");
    let next = job(&origin, "next", "main");
    next.byline("apply --yes --push").exits(0).says("changed on DEV, while the file did not");
    assert_eq!(live_texts(&blog), ["First.", "Second."]);
    next.byline("pull").exits(0);
    assert!(next.read(A).contains("First."));
    next.assert_settled();
}
