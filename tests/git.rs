//! The git layer, judged by the real `git` program.

#![allow(clippy::unwrap_used)]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    rc::Rc,
    thread,
    time::{Duration, SystemTime},
};

use byline::testing::{FileChange, Oid, Pushed, Repo, git::Error};
use insta::assert_snapshot;
use tempfile::TempDir;

const RECORD: &str = "snapshots/a/1.json";
const LEDGER: &str = "byline-ledger";

/// A directory in a temporary folder that it shares with its clones and worktrees.
struct Dir {
    root: Rc<TempDir>,
    path: PathBuf,
}

impl Dir {
    fn init(options: &str) -> Self {
        let root = Rc::new(TempDir::new().unwrap());
        let dir = Self { path: root.path().into(), root };
        dir.git(&format!("init -b main {options} repo"));
        dir.sibling("repo").configured()
    }

    fn with_a_commit() -> Self {
        let dir = Self::init("");
        dir.commit("post.md", "one\n");
        dir
    }

    fn sibling(&self, name: &str) -> Self {
        Self { root: self.root.clone(), path: self.root.path().join(name) }
    }

    /// The library runs in this process and sees the developer's own config, so override it.
    fn configured(self) -> Self {
        self.git("config commit.gpgsign false");
        self.git("config core.autocrlf false");
        self
    }

    /// A bare copy of this repository, to clone from.
    fn publish(&self) -> Self {
        self.git("clone --bare . ../remote.git");
        let remote = self.sibling("remote.git");
        remote.git("config uploadpack.allowFilter true");
        remote
    }

    fn clone_as(&self, name: &str, options: &str) -> Self {
        self.git(&format!("clone --no-local {options} . ../{name}"));
        self.sibling(name).configured()
    }

    fn try_git(&self, args: &str) -> Output {
        Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(args.split_whitespace())
            .current_dir(&self.path)
            .env("GIT_CONFIG_GLOBAL", self.root.path().join("no-config"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap()
    }

    fn git(&self, args: &str) -> String {
        let output = self.try_git(args);
        assert!(output.status.success(), "git {args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    }

    fn id(&self, revision: &str) -> Oid {
        self.git(&format!("rev-parse {revision}")).parse().unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.path.join(path).exists()
    }

    fn commit(&self, path: &str, text: &str) -> Oid {
        self.write(path, text);
        self.git(&format!("add {path}"));
        self.git("commit -m edit");
        self.id("HEAD")
    }

    fn open(&self) -> Repo {
        Repo::discover(&self.path).unwrap()
    }

    fn record(&self) -> Result<Oid, Error> {
        self.add(&[(RECORD, "{}")], "Record")
    }

    fn add(&self, files: &[(&str, &str)], message: &str) -> Result<Oid, Error> {
        let repo = self.open();
        let files: Vec<_> = files.iter().map(|(path, text)| file(&repo, path, text)).collect();
        repo.commit_on_head(&files, message, None).map(|_| self.id("HEAD"))
    }

    fn status(&self) -> String {
        self.git("--no-optional-locks status --porcelain -uall")
    }

    #[track_caller]
    fn assert_sound(&self, status: &str) {
        assert_eq!(self.status(), status);
        self.git("fsck --strict");
    }

    fn refusal(&self, dir: &str) -> String {
        let before = self.open().ensure_can_commit(dir).unwrap_err();
        let during = self.add(&[(&format!("{dir}/new"), "")], "x").unwrap_err();
        assert_eq!(before.to_string(), during.to_string());
        format!("{before}; {}", before.hint().unwrap())
    }
}

fn file(repo: &Repo, path: &str, text: &str) -> FileChange {
    repo.write_blob(path.into(), text.as_bytes()).unwrap()
}

fn text_at(repo: &Repo, commit: Oid, path: &str) -> String {
    String::from_utf8(repo.blob(repo.entry_at(commit, path).unwrap().unwrap()).unwrap()).unwrap()
}

mod reading {
    use super::*;

    fn versions(repo: &Repo, path: &str, since: Option<Oid>) -> String {
        let blobs = repo.versions(path, since).unwrap().into_iter().map(|id| repo.blob(id).unwrap());
        blobs.map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_repository_needs_a_work_tree() {
        let dir = Dir::with_a_commit();
        assert!(Repo::discover(dir.root.path()).unwrap_err().is_not_a_repository());
        let bare = Repo::discover(&dir.publish().path).unwrap_err();
        assert!(bare.to_string().ends_with("is a bare git repository"), "{bare}");

        let new = dir.sibling("new");
        assert_eq!(Repo::init(&new.path).unwrap().head().unwrap(), None);
        new.write("sub/file", "");
        let found = Repo::discover(&new.path.join("sub")).unwrap();
        assert_eq!(found.work_dir(), new.path.canonicalize().unwrap());
        assert_eq!(found.branch().unwrap(), new.git("branch --show-current"));
    }

    #[test]
    fn trees_blobs_and_refs_read_as_git_reads_them() {
        let dir = Dir::with_a_commit();
        let head = dir.commit("a/b.md", "text");
        dir.git("update-ref refs/byline/x HEAD");
        dir.git("pack-refs --all");
        let repo = dir.open();
        assert_eq!(repo.entry_at(head, "a/b.md").unwrap(), Some(repo.blob_id(b"text").unwrap()));
        assert_eq!(repo.entry_at(head, "a/b.md/c").unwrap(), None);
        let root = repo.entries(repo.entry_at(head, "").unwrap().unwrap()).unwrap();
        let root: Vec<_> = root.iter().map(|entry| (entry.name.as_str(), entry.is_dir)).collect();
        assert_eq!(root, [("a", true), ("post.md", false)]);
        assert_eq!(repo.references("refs/byline/").unwrap(), [head]);
        assert_eq!(repo.references("refs/none/").unwrap(), []);
        assert_eq!(repo.reference("refs/byline/y").unwrap(), None);
        assert_eq!(head.short(), dir.git("rev-parse --short=7 HEAD"));
    }

    #[test]
    fn the_default_remote_is_the_upstream_then_origin_then_the_only_one() {
        let dir = Dir::with_a_commit();
        let default = || dir.open().default_remote();
        assert_eq!(default(), None);
        dir.git("remote add fork https://me:secret@example.com/blog.git");
        assert_eq!(default().unwrap(), "fork");
        dir.git("remote add origin ssh://git@example.com/blog.git");
        assert_eq!(default().unwrap(), "origin");
        dir.git("config branch.main.remote fork");
        assert_eq!(default().unwrap(), "fork");
        assert_eq!(dir.open().remote_url("fork").unwrap(), "https://example.com/blog.git");
        assert_eq!(dir.open().remote_url("origin").unwrap(), "ssh://git@example.com/blog.git");
    }

    #[test]
    fn history_follows_head_through_reverts_deletions_and_merges() {
        let dir = Dir::init("");
        let repo = dir.open();
        assert_eq!(versions(&repo, "a/p.md", None), "");
        let [_, second, third] = ["1", "2", "1"].map(|text| dir.commit("a/p.md", text));
        dir.git("checkout -b side");
        let side = dir.commit("a/p.md", "side");
        dir.git("checkout main");
        dir.git("rm a/p.md");
        dir.git("commit -m delete");
        dir.commit("a/p.md", "3");

        assert_eq!(versions(&repo, "a/p.md", None), "3 1 2");
        assert_eq!(versions(&repo, "a/p.md", Some(second)), "3 1");
        assert_eq!(versions(&repo, "a/p.md", Some(third)), "3");
        assert_eq!(versions(&repo, "a/p.md", Some(side)), "3");
        assert_eq!(versions(&repo, "a", None), "");
        assert!(repo.is_in_history(second).unwrap() && !repo.is_in_history(side).unwrap());

        let absent = "1".repeat(40).parse().unwrap();
        assert_eq!(versions(&repo, "a/p.md", Some(absent)), "3 1 2");
        assert!(!repo.is_in_history(absent).unwrap());

        dir.git("merge -s ours side -m merge");
        assert!(repo.is_in_history(side).unwrap());
        assert_eq!(versions(&repo, "a/p.md", Some(third)), "3 side");
    }
}

mod committing {
    use super::*;

    #[test]
    fn other_work_stays_as_it_was_and_the_next_commit_keeps_the_files() {
        for index in ["--index-version 2", "--index-version 4", "--split-index", "--untracked-cache"] {
            let dir = Dir::with_a_commit();
            dir.commit("snapshots/old", "old");
            dir.write("post.md", "staged\n");
            dir.git("add post.md");
            dir.write("post.md", "unstaged\n");
            dir.write("intended", "x");
            dir.git("add -N intended");
            dir.write("untracked", "x");
            dir.git(&format!("update-index {index}"));
            let before = dir.git("status --porcelain -uall");

            assert_eq!(dir.record().unwrap(), dir.id("HEAD"));
            dir.assert_sound(&before);
            assert_eq!(dir.git("show --name-only --format=%s"), format!("Record\n\n{RECORD}"));
            assert_eq!(dir.git("reflog -1 --format=%gs HEAD"), "byline: Record");
            assert_eq!(dir.id("main@{1}"), dir.id("HEAD^"));
            dir.git("commit -m mine");
            assert_eq!(dir.git("show --name-only --format="), "post.md", "{index}");
        }
    }

    #[test]
    fn an_edit_that_kept_size_and_time_stays_visible() {
        let dir = Dir::with_a_commit();
        dir.git("config core.trustctime false");
        let then = SystemTime::now() - Duration::from_secs(60);
        let backdate = |path| fs::File::options().write(true).open(dir.path.join(path))?.set_modified(then);
        backdate("post.md").unwrap();
        dir.git("add post.md");
        dir.write("post.md", "two\n");
        backdate("post.md").unwrap();
        backdate(".git/index").unwrap();
        dir.record().unwrap();
        dir.assert_sound(" M post.md");
    }

    #[test]
    fn works_on_an_unborn_branch_a_detached_head_and_a_linked_worktree() {
        for format in ["sha1", "sha256"] {
            let dir = Dir::init(&format!("--object-format={format}"));
            let first = dir.record().unwrap();
            dir.git("worktree add ../linked -b other");
            dir.git("checkout --detach");
            for dir in [dir.sibling("linked"), dir] {
                let commit = dir.add(&[("snapshots/a.b", "x")], "More").unwrap();
                assert_eq!([dir.id("HEAD"), dir.id("HEAD^"), dir.id("main")], [commit, first, first]);
                dir.assert_sound("");
            }
        }
    }

    #[test]
    fn needs_no_identity() {
        let dir = Dir::with_a_commit();
        dir.write(".git/config", &(dir.read(".git/config") + "[user]\nname =\nemail =\n"));
        dir.record().unwrap();
        assert_eq!(dir.git("log -1 --format=%an,%ce"), "byline,byline@localhost");
        dir.assert_sound("");
    }

    /// The signing program runs between the reading of HEAD and the swap, so it can play the rival.
    #[cfg(unix)]
    #[test]
    fn a_commit_made_meanwhile_is_not_overwritten() {
        let dir = Dir::with_a_commit();
        let rival = dir.commit("post.md", "two\n");
        dir.git("reset --soft HEAD^");
        let script = format!(
            "#!/bin/sh\ncat >/dev/null\ngit -C {} update-ref HEAD {rival}\n\
             printf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signature\n",
            dir.path.display()
        );
        dir.write("../script", &script);
        // A file that this process has written may still be open in a child, and then cannot be run.
        let mut install = Command::new("install");
        assert!(install.args(["script", "gpg"]).current_dir(dir.root.path()).status().unwrap().success());
        dir.git(&format!("config gpg.program {}/gpg", dir.root.path().display()));
        dir.git("config gpg.format openpgp");
        dir.git("config user.signingkey any");
        dir.git("config commit.gpgsign true");

        assert!(dir.record().unwrap_err().to_string().contains("but expected"));
        assert_eq!(dir.id("HEAD"), rival);
        dir.assert_sound("");
    }

    #[test]
    fn bytes_are_kept_despite_gitignore_and_autocrlf() {
        let dir = Dir::with_a_commit();
        dir.commit(".gitignore", "snapshots/\n");
        dir.git("config core.autocrlf true");
        let repo = dir.open();
        dir.commit(".gitattributes", "snapshots/** -text\n");
        let commit = dir.add(&[(RECORD, "a\r\nb\n")], "Record").unwrap();
        assert_eq!([text_at(&repo, commit, RECORD), dir.read(RECORD)], ["a\r\nb\n"; 2]);
        dir.assert_sound("");
    }

    #[test]
    fn files_already_in_head_are_repaired_without_a_commit() {
        let dir = Dir::with_a_commit();
        let first = dir.record().unwrap();
        dir.git("rm -r snapshots");
        assert_eq!(dir.record().unwrap(), first);
        dir.assert_sound("");
    }

    #[test]
    fn a_sparse_checkout_takes_records_inside_and_outside_its_cone() {
        let dir = Dir::with_a_commit();
        dir.commit("far/away/old", "x");
        dir.git("sparse-checkout set --sparse-index snapshots");
        dir.add(&[(RECORD, "{}"), ("far/away/new", "x")], "Record").unwrap();
        assert_eq!(dir.git("ls-tree -r --name-only HEAD far"), "far/away/new\nfar/away/old");
        dir.assert_sound("");
    }

    #[test]
    fn an_own_commit_is_amended_until_something_builds_on_it() {
        for (step, commits) in [
            ("status", "2"),
            ("tag mine", "3"),
            ("update-ref refs/remotes/origin/main HEAD", "3"),
            ("commit --allow-empty -m x", "4"),
        ] {
            let dir = Dir::with_a_commit();
            let repo = dir.open();
            let own = repo.commit_on_head(&[file(&repo, "s/1", "")], "First", None).unwrap();
            dir.git(step);
            repo.commit_on_head(&[file(&repo, "s/2", "")], "Second", own).unwrap();
            assert_eq!(dir.git("rev-list --count HEAD"), commits, "{step}");
            assert_eq!(dir.git("ls-tree --name-only HEAD s/"), "s/1\ns/2");
            dir.assert_sound("");
        }
    }

    #[test]
    fn many_files_go_into_one_commit() {
        let dir = Dir::with_a_commit();
        let repo = dir.open();
        let files: Vec<_> =
            (0..500).map(|n| file(&repo, &format!("s/{}/{n}", n / 2), &n.to_string())).collect();
        repo.commit_on_head(&files, "Many", None).unwrap();
        assert_eq!(dir.git("ls-tree -r HEAD s").lines().count(), 500);
        dir.assert_sound("");
    }

    #[cfg(unix)]
    #[test]
    fn signs_when_asked_and_commits_nothing_if_it_cannot() {
        let dir = Dir::with_a_commit();
        let (head, key) = (dir.id("HEAD"), dir.root.path().join("key"));
        dir.git("config commit.gpgsign true");
        dir.git("config gpg.format ssh");
        dir.git(&format!("config user.signingkey {}", key.display()));
        assert!(dir.record().unwrap_err().to_string().starts_with("could not sign the commit"));
        assert_eq!(dir.id("HEAD"), head);
        dir.assert_sound("");

        let keygen =
            Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key).status();
        assert!(keygen.unwrap().success());
        dir.record().unwrap();
        dir.write("../signers", &format!("* {}", dir.read("../key.pub")));
        dir.git("-c gpg.ssh.allowedSignersFile=../signers verify-commit HEAD");
    }

    #[test]
    fn a_private_ref_grows_without_touching_the_checkout() {
        let dir = Dir::with_a_commit();
        let repo = dir.open();
        let add =
            |name, path| repo.commit_on_ref(name, &[file(&repo, path, "x")], "Record").map(|[_, tip]| tip);
        add("refs/byline/ledger", "s/1").unwrap();
        dir.git("pack-refs --all");
        let tip = add("refs/byline/ledger", "s/2").unwrap();
        assert_eq!(add("refs/byline/ledger", "s/2").unwrap(), tip);
        assert_eq!(dir.git("ls-tree -r --name-only refs/byline/ledger"), "s/1\ns/2");
        assert_eq!(dir.git("rev-list --count refs/byline/ledger"), "2");
        assert_snapshot!(add("refs/byline/ledger", "s").unwrap_err(), @"cannot commit to s: it is a directory");
        assert_snapshot!(add("refs/../x", "s").unwrap_err(), @r#""refs/../x" is not a valid git ref name"#);
        dir.assert_sound("");
    }
}

mod refusing {
    use super::*;

    #[test]
    fn unfinished_operations_and_conflicts() {
        let dir = Dir::with_a_commit();
        dir.git("checkout -b side");
        dir.commit("post.md", "side\n");
        dir.git("checkout main");
        dir.commit("post.md", "main\n");
        for command in ["merge", "rebase", "cherry-pick", "revert"] {
            dir.try_git(&format!("{command} side"));
            let expected =
                format!("a git {command} is in progress; finish it, or run `git {command} --abort`");
            assert_eq!(dir.refusal("s"), expected);
            dir.git(&format!("{command} --abort"));
        }
        dir.try_git("merge --squash side");
        assert_snapshot!(dir.refusal("s"), @"post.md has an unresolved merge conflict; resolve the conflict and `git add` the file");
    }

    #[test]
    fn files_and_submodules_in_the_way() {
        let dir = Dir::with_a_commit();
        assert!(dir.refusal("post.md/s").starts_with("cannot commit to post.md: it is a file"));
        dir.git("rm post.md");
        assert!(dir.refusal("post.md").starts_with("cannot commit to post.md: it is a file"));
        dir.git(&format!("update-index --add --cacheinfo 160000,{},sub", dir.id("HEAD")));
        assert!(dir.refusal("sub/s").starts_with("cannot commit to sub: it is a submodule"));
    }

    #[cfg(unix)]
    #[test]
    fn symbolic_links() {
        let dir = Dir::with_a_commit();
        dir.write("../outside/file", "kept");
        std::os::unix::fs::symlink("../outside", dir.path.join("s")).unwrap();
        std::os::unix::fs::symlink("../outside/file", dir.path.join("link")).unwrap();
        assert!(dir.refusal("s/a").starts_with("cannot commit to s: it is a symbolic link"));
        dir.add(&[("link", "lost")], "x").unwrap();
        assert_eq!(dir.read("../outside/file"), "kept");
    }

    #[test]
    fn paths_that_leave_the_work_tree() {
        let repo = Dir::with_a_commit();
        for path in ["", "../x", "a//b", "a/./b", ".git/x", "a/.GIT/x", "a/", "a\0"] {
            let error = repo.add(&[(path, "")], "x").unwrap_err();
            assert_eq!(error.to_string(), format!("{path:?} is not a valid git path"));
        }
    }

    #[test]
    fn locks_of_a_running_git_which_stay_in_place() {
        for lock in [".git/index.lock", ".git/refs/heads/main.lock"] {
            let dir = Dir::with_a_commit();
            dir.write("post.md", "unsaved\n");
            dir.write(lock, "");
            let error = dir.add(&[(RECORD, "{}")], "x");
            assert!(error.unwrap_err().to_string().contains(lock));
            assert!(dir.has(lock) && !dir.has("snapshots") && !dir.has(".git/HEAD.lock"));
            assert_eq!(dir.read("post.md"), "unsaved\n");
        }
    }

    #[test]
    fn a_second_run_in_any_worktree() {
        let dir = Dir::with_a_commit();
        dir.git("worktree add ../linked");
        let other = dir.sibling("linked").open();
        let held = dir.open().lock().unwrap();
        assert_snapshot!(other.lock().unwrap_err(), @"another byline is running in this repository");
        drop(held);
        drop(other.lock().unwrap());
    }
}

mod crashing {
    use super::*;

    const VICTIM: &str = "BYLINE_TEST_VICTIM";

    fn commit_until_killed(path: &Path) {
        let repo = Repo::discover(path).unwrap().without_sync();
        let _lock = repo.lock().unwrap();
        fs::write(path.join("../started"), "").unwrap();
        for n in 0..10_000 {
            let name = format!("s/{}-{n}", std::process::id());
            let files = [file(&repo, &format!("{name}/a"), &name), file(&repo, &format!("{name}/b"), "")];
            repo.commit_on_ref("refs/byline/ledger", &files, "Record").unwrap();
            repo.commit_on_head(&files, "Record", None).unwrap();
        }
    }

    /// Runs this same test in a child process, which commits in a loop until it is killed.
    #[test]
    fn a_real_kill_at_any_moment_loses_nothing() {
        if let Some(path) = env::var_os(VICTIM) {
            return commit_until_killed(path.as_ref());
        }
        let dir = Dir::with_a_commit();
        dir.write("staged", "x");
        dir.git("add staged");
        for round in 0..40 {
            let mut child = Command::new(env::current_exe().unwrap())
                .args(["--exact", "crashing::a_real_kill_at_any_moment_loses_nothing"])
                .env(VICTIM, &dir.path)
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            while fs::remove_file(dir.path.join("../started")).is_err() {
                assert_eq!(child.try_wait().unwrap(), None, "the child failed");
                thread::sleep(Duration::from_millis(1));
            }
            thread::sleep(Duration::from_micros(round * 373));
            child.kill().unwrap();
            child.wait().unwrap();

            // The git that was running finishes by itself, and takes its lock along.
            let is_locked = || {
                ["index", "HEAD", "refs/heads/main", "refs/byline/ledger"]
                    .iter()
                    .any(|name| dir.has(&format!(".git/{name}.lock")))
            };
            thread::sleep(Duration::from_millis(20));
            assert!((0..3000).any(|_| !is_locked() || {
                thread::sleep(Duration::from_millis(10));
                false
            }));
            let status = dir.status();
            assert!(
                status.lines().all(|line| line.starts_with('A')),
                "a commit would delete a file:\n{status}"
            );
            assert!(status.contains("A  staged"));
        }
        dir.git("fsck --strict");
    }
}

mod remotes {
    use super::*;

    fn push(repo: &Repo, parent: Option<Oid>, path: &str) -> Pushed {
        repo.push_files("origin", LEDGER, parent, &[file(repo, path, path)], "Record").unwrap()
    }

    fn pushed(repo: &Repo, parent: Option<Oid>, path: &str) -> Oid {
        let Pushed::Done(commit) = push(repo, parent, path) else { panic!("{path} was outrun") };
        commit
    }

    #[test]
    fn of_two_racing_jobs_one_pushes_and_the_other_catches_up() {
        let source = Dir::with_a_commit();
        source.commit("post.md", "two\n");
        let remote = source.publish();
        let (laptop, ci) = (remote.clone_as("laptop", ""), remote.clone_as("ci", "--depth 1"));
        ci.git("checkout --detach");
        let (a, b) = (laptop.open(), ci.open());
        let tracking = format!("refs/remotes/origin/{LEDGER}");

        assert_eq!(b.fetch_branch("origin", LEDGER).unwrap(), None);
        let first = pushed(&a, None, "s/1");
        assert_eq!(push(&b, None, "s/2"), Pushed::Outrun);
        assert_eq!(push(&b, None, "s/1"), Pushed::Outrun);
        assert_eq!(b.fetch_branch("origin", LEDGER).unwrap(), Some(first));
        let second = pushed(&b, Some(first), "s/2");
        assert_eq!([ci.id(&tracking), remote.id(LEDGER)], [second; 2]);
        assert_eq!(push(&a, Some(first), "s/3"), Pushed::Outrun);
        assert_eq!(a.fetch_branch("origin", LEDGER).unwrap(), Some(second));
        assert_eq!(text_at(&a, second, "s/2"), "s/2");
        assert!(!a.is_shallow());

        remote.git(&format!("branch -f {LEDGER} {first}"));
        assert_eq!(a.fetch_branch("origin", LEDGER).unwrap(), Some(first));
        remote.git(&format!("branch -D {LEDGER}"));
        assert_eq!(a.fetch_branch("origin", LEDGER).unwrap(), None);
        assert_eq!(a.reference(&tracking).unwrap(), None);
        laptop.assert_sound("");
        ci.assert_sound("");
    }

    #[test]
    fn a_partial_clone_gets_the_files_that_it_reads() {
        for filter in ["blob:none", "tree:0"] {
            let source = Dir::with_a_commit();
            source.commit("post.md", "two\n");
            let remote = source.publish();
            let tip = pushed(&remote.clone_as("laptop", "").open(), None, "s/1");
            let repo = remote.clone_as("partial", &format!("--filter={filter}")).open();

            let versions = repo.versions("post.md", None).unwrap();
            assert_eq!(repo.blob(versions[1]).unwrap(), b"one\n");
            assert_eq!(repo.fetch_branch("origin", LEDGER).unwrap(), Some(tip));
            fs::remove_dir_all(&remote.path).unwrap();
            assert_eq!(text_at(&repo, tip, "s/1"), "s/1", "{filter}");
        }
    }

    #[test]
    fn deepening_reveals_the_history_of_a_detached_local_commit() {
        let source = Dir::with_a_commit();
        let oldest = source.id("HEAD");
        source.commit("post.md", "two\n");
        let ci = source.publish().clone_as("ci", "--depth 1");
        ci.git("checkout --detach");
        ci.record().unwrap();
        let repo = ci.open();
        assert!(repo.is_shallow() && !repo.is_in_history(oldest).unwrap());
        repo.deepen("origin").unwrap();
        assert!(!repo.is_shallow() && repo.is_in_history(oldest).unwrap());
        assert_eq!(repo.versions("post.md", None).unwrap().len(), 2);
        repo.deepen("origin").unwrap();
    }

    #[test]
    fn a_refused_push_is_an_error_with_the_reason() {
        let remote = Dir::with_a_commit().publish();
        remote.git(&format!("config receive.hideRefs refs/heads/{LEDGER}"));
        let repo = remote.clone_as("laptop", "").open();
        let error = repo.push_files("origin", LEDGER, None, &[file(&repo, "s/1", "")], "x").unwrap_err();
        assert!(error.to_string().contains("deny updating a hidden ref"), "{error}");
    }

    #[cfg(unix)]
    #[test]
    fn errors_hide_credentials() {
        let dir = Dir::with_a_commit();
        // To git this is a local path, which it quotes in full when it finds nothing there.
        dir.git(&format!("remote add origin file://{}/https://me:secret@host/blog", dir.path.display()));
        let error = dir.open().fetch_branch("origin", LEDGER).unwrap_err().to_string();
        assert!(error.contains("https://host/blog") && !error.contains("secret"), "{error}");
    }

    #[test]
    fn names_are_never_options_or_refspecs() {
        let dir = Dir::with_a_commit();
        let refusal = |remote, branch| dir.open().fetch_branch(remote, branch).unwrap_err();
        assert_snapshot!(refusal("--all", LEDGER), @r#""--all" is not a valid git remote name"#);
        assert_snapshot!(refusal("origin", "a:main"), @r#""a:main" is not a valid git branch name"#);
    }
}
