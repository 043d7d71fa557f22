//! Stages for the tests of crashes and of several checkouts.

use std::{
    collections::HashSet,
    process::{Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use byline::testing::sandbox::{Fault, Request};

use crate::blog::{Blog, Output, article};

pub const NAMES: [&str; 3] = ["a", "b", "c"];
pub const A: &str = "articles/a.md";

/// Commits `articles/NAME.md` for each name: published, with no `id`, and with `body`.
pub fn commit_text(blog: &Blog, names: &[&str], body: &str) {
    for name in names {
        let front_matter = format!("title: {name}\npublished: true\ntags: rust");
        blog.write(&format!("articles/{name}.md"), article(&front_matter, body));
    }
    blog.commit();
}

/// A blog that has created these articles, with the text "First.", and an empty log of requests.
pub fn blog_of(names: &[&str]) -> Blog {
    let blog = Blog::new();
    commit_text(&blog, names, "First.");
    blog.byline("apply --yes").exits(0);
    blog.site.clear_requests();
    blog
}

/// The last line of each live article, in order of title.
pub fn live_texts(blog: &Blog) -> Vec<String> {
    let mut articles = blog.site.articles();
    articles.sort_by(|a, b| a.title.cmp(&b.title));
    articles.iter().map(|live| live.body_markdown.trim_end().lines().last().unwrap().to_owned()).collect()
}

pub fn id_of(blog: &Blog, title: &str) -> u64 {
    blog.site.articles().iter().find(|live| live.title == title).unwrap().id
}

/// How many writes the server has stored.
pub fn stored_writes(blog: &Blog) -> usize {
    blog.writes().iter().filter(|write| write.after.is_some()).count()
}

/// The ledger's files in `revision` whose names end in `suffix`.
pub fn records(blog: &Blog, revision: &str, suffix: &str) -> Vec<String> {
    let paths = blog.git(&format!("ls-tree -r --name-only {revision} snapshots"));
    paths.lines().filter(|path| path.ends_with(suffix)).map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_every_intent_has_an_outcome(blog: &Blog, revision: &str) {
    let rev = |path: &String| path.split(['-', '.']).nth(1).unwrap().to_owned();
    let (intents, others): (Vec<_>, Vec<_>) =
        records(blog, revision, ".json").into_iter().partition(|path| path.ends_with(".intent.json"));
    let concluded: HashSet<_> = others.iter().map(rev).collect();
    assert!(!intents.is_empty());
    assert!(intents.iter().all(|intent| concluded.contains(&rev(intent))), "{intents:?} {others:?}");
}

/// Calls `hook` once, before the server acts on the request that `counts` accepts at `index`.
pub fn at_request(
    blog: &Blog,
    index: usize,
    counts: fn(&Request) -> bool,
    hook: impl Fn(&Request) -> Option<Fault> + Send + Sync + 'static,
) {
    let seen = AtomicUsize::new(0);
    blog.site.intercept(move |request| {
        (counts(request) && seen.fetch_add(1, Ordering::SeqCst) == index).then(|| hook(request))?
    });
}

pub fn is_write(request: &Request) -> bool {
    request.method != "GET"
}

/// Runs `command`, and hands its process id to `meanwhile`.
pub fn run_while(command: &mut Command, meanwhile: impl FnOnce(u32)) -> Output {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    meanwhile(child.id());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[cfg(unix)]
pub fn signal(name: &str, process: u32) {
    Output::of(Command::new("sh").args(["-c", &format!("kill -{name} {process}")])).exits(0);
}

/// A bare repository with `blog`'s commits, which becomes its `origin`.
pub fn origin_of(blog: &Blog) -> Blog {
    let origin = blog.clone_to("origin.git", "--bare");
    blog.git(&format!("remote add origin file://{}", origin.dir.display()));
    origin
}

/// What a CI job gets: one commit of `origin`, detached.
pub fn job(origin: &Blog, name: &str, revision: &str) -> Blog {
    let (job, commit) = (origin.beside(name), origin.git(&format!("rev-parse {revision}")));
    job.git("init -q");
    job.git(&format!("remote add origin file://{}", origin.dir.display()));
    job.git(&format!("fetch -q --depth 1 origin {commit}"));
    job.git("checkout -q --detach FETCH_HEAD");
    job
}

/// Writes an executable shell script.
#[cfg(unix)]
pub fn script(blog: &Blog, path: &str, commands: &str) {
    use std::{fs, os::unix::fs::PermissionsExt};

    blog.write(path, format!("#!/bin/sh\n{commands}\n"));
    fs::set_permissions(blog.dir.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}
