//! What people do to the files of a checkout.

use std::{collections::BTreeMap, fs};

use gix::ObjectId;

use crate::{
    git::{self, Files},
    history::{At, Key, Shape},
    oracle::{Oracle, Rule},
    post::{Post, key_in},
    world::State,
};

/// Each article's path and file.
type Posts = BTreeMap<Key, (String, Post)>;

impl State {
    pub fn new_post(&mut self, shape: Shape) -> (String, Post) {
        let key = self.articles;
        self.articles += 1;
        (format!("articles/{key}.md"), Post::new(self.oracle.first_version(key), shape))
    }

    /// The articles in a checkout's work tree.
    pub fn posts(&self, at: At) -> Posts {
        by_key(self.checkouts[&at].articles())
    }

    pub fn write(&self, at: At, path: &str, post: &Post) {
        git::write(&self.checkouts[&at].dir.join(path), post.to_string());
    }

    pub fn edit(&mut self, at: At, key: Key, change: impl FnOnce(&mut Post, &mut Oracle)) {
        if let Some((path, mut post)) = self.posts(at).remove(&key) {
            change(&mut post, &mut self.oracle);
            self.write(at, &path, &post);
        }
    }

    fn unused_path(&self, key: Key) -> String {
        format!("articles/{key}-{}.md", self.oracle.trace.len())
    }

    fn move_file(&self, at: At, from: &str, to: &str) {
        let dir = &self.checkouts[&at].dir;
        fs::rename(dir.join(from), dir.join(to)).unwrap();
    }

    /// Returns the path that is free now.
    pub fn rename(&self, at: At, key: Key) -> Option<String> {
        let (path, _) = self.posts(at).remove(&key)?;
        self.move_file(at, &path, &self.unused_path(key));
        Some(path)
    }

    pub fn delete(&self, at: At, key: Key) -> Option<String> {
        let (path, _) = self.posts(at).remove(&key)?;
        fs::remove_file(self.checkouts[&at].dir.join(&path)).unwrap();
        Some(path)
    }

    pub fn swap(&self, at: At, one: Key, other: Key) {
        let mut posts = self.posts(at);
        if let (Some((one, _)), Some((other, _))) = (posts.remove(&one), posts.remove(&other)) {
            for (from, to) in [(&*one, "swapped"), (&other, &one), ("swapped", &other)] {
                self.move_file(at, from, to);
            }
        }
    }

    pub fn move_onto(&self, at: At, key: Key, deleted: Key) {
        let mut posts = self.posts(at);
        if let (Some((from, _)), Some((to, _))) = (posts.remove(&key), posts.remove(&deleted)) {
            self.move_file(at, &from, &to);
        }
    }

    /// Keeps the links to the first article pointing at its file, as an editor does.
    pub fn mend_links(&self, at: At) {
        let posts = self.posts(at);
        let address = posts.get(&0).map(|(path, _)| path.replace("articles/", "./"));
        for (path, post) in posts.values() {
            let mut mended = post.clone();
            mended.relink(address.as_deref());
            if mended != *post {
                self.write(at, path, &mended);
            }
        }
    }

    /// Commits, and fetches the HEAD of `from`, or else names the checkout's own other branch.
    fn fetch_other(&self, at: At, from: At) -> Option<ObjectId> {
        let (git, source) = (&self.checkouts[&at], &self.checkouts[&from]);
        let theirs = source.tip(if at == from { git.other_branch() } else { "HEAD" });
        let theirs = theirs.filter(|_| !git.is_shallow() && !source.is_shallow())?;
        git.commit();
        git.fetch(source, theirs);
        Some(theirs)
    }

    pub fn copy_ledger(&self, at: At, from: At) {
        let (Some(theirs), git) = (self.fetch_other(at, from), &self.checkouts[&at]) else { return };
        let mut files = git.files(git.head());
        files.extend(git.files(theirs).into_iter().filter(|(path, _)| path.starts_with("snapshots/")));
        git.force_checkout(&git.branch(), git.write_commit(files, &[git.head()]));
    }

    pub fn merge(&mut self, at: At, from: At, squash: bool) {
        let Some(theirs) = self.fetch_other(at, from) else { return };
        let unused_paths: Vec<_> = (0..self.articles).map(|key| self.unused_path(key)).collect();
        let (git, oracle) = (&self.checkouts[&at], &mut self.oracle);
        let (ours, branch) = (git.head(), git.branch());
        let base = git.merge_base(ours, theirs);
        if base == theirs {
            return;
        } else if base == ours && !squash {
            return git.force_checkout(&branch, theirs);
        }

        let split = |commit| {
            let files = git.files(commit).into_iter();
            let (articles, records): (Files, Files) =
                files.partition(|(path, _)| path.starts_with("articles/"));
            (by_key(articles.into_iter().map(|(path, blob)| (path, git.text(blob)))), records)
        };
        let [(base_posts, _), (mut posts, mut files), (mut their_posts, their_records)] =
            [base, ours, theirs].map(split);
        for (path, blob) in their_records {
            if *files.entry(path.clone()).or_insert(blob) != blob {
                oracle.fail(Rule::LedgersMerge, format!("{path} conflicts"));
            }
        }
        for key in base_posts.keys() {
            if !posts.contains_key(key) || !their_posts.contains_key(key) {
                _ = (posts.remove(key), their_posts.remove(key));
            }
        }
        for (key, their) in their_posts {
            let (base, our) = (base_posts.get(&key), posts.entry(key).or_insert(their.clone()));
            if base.is_some_and(|base| base.0 == our.0) {
                our.0 = their.0;
            }
            our.1 = Post::merge(base.map(|base| &base.1), &our.1, &their.1, |a, b| oracle.mint(&[a, b]));
        }
        for (key, (path, post)) in posts {
            let path = if files.contains_key(&path) { unused_paths[key].clone() } else { path };
            files.insert(path, git.blob(&post.to_string()));
        }
        let parents = if squash { vec![ours] } else { vec![ours, theirs] };
        git.force_checkout(&branch, git.write_commit(files, &parents));
    }
}

fn by_key(texts: impl IntoIterator<Item = (String, String)>) -> Posts {
    texts.into_iter().map(|(path, text)| (key_in(&text), (path, Post::parse(&text)))).collect()
}
