//! A generated repository whose articles are live on a sandbox of its own.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use byline::testing::sandbox::{KEY, Options, Server, Site};
use serde_json::json;
use tempfile::TempDir;

use crate::writer::Writer;

pub const ARTICLE_BYTES: usize = 6000;
pub const BYLINE: &str = env!("CARGO_BIN_EXE_byline");

pub struct Blog {
    pub site: Site,
    server: Server,
    scratch: TempDir,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mix {
    /// What devto-cli, too, finds unchanged.
    Plain,
    /// As real articles are: three in five have a local image, and one in five has fences that DEV has labelled.
    Real,
}

impl Blog {
    /// Every article has a file, a commit and a base.
    pub fn new(articles: usize, mix: Mix, options: Options) -> Self {
        let blog = Self::unrecorded(articles, mix, options);
        run(&mut blog.byline("init"));
        blog.commit();
        blog.site.clear_requests();
        blog
    }

    pub fn unrecorded(articles: usize, mix: Mix, options: Options) -> Self {
        Self::of_size(articles, ARTICLE_BYTES, mix, options)
    }

    /// No article has a base.
    pub fn of_size(articles: usize, bytes: usize, mix: Mix, options: Options) -> Self {
        let site = Site::new(options);
        let blog =
            Self { server: Server::start(site.clone(), 0).unwrap(), site, scratch: TempDir::new().unwrap() };
        let identity = "[user]\nname = Writer\nemail = writer@example.com\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";
        fs::write(blog.scratch.path().join(".gitconfig"), identity).unwrap();
        blog.write("byline.toml", "articles = [\"posts/**/*.md\"]\nimage_base = \"https://cdn.example\"\n");
        for id in 1..=articles {
            let is_real = mix == Mix::Real;
            let body = Writer::new(id as u64).body(bytes, if is_real && id % 5 == 0 { "" } else { "rust" });
            let head = format!(
                "---\ntitle: Article {id}\npublished: true\ndescription: About {id}\ntags: rust\nid: {id}\n---\n"
            );
            let text = |address: &str| match is_real && id % 5 < 3 {
                true => format!("{head}{body}![A picture]({address}{id}.png)\n\nEdition 0.\n"),
                false => format!("{head}{body}Edition 0.\n"),
            };
            if text("") != text("./") {
                blog.write(&format!("posts/{id}.png"), &id.to_string().repeat(5000));
            }
            blog.write(&Self::path(id), &text("./"));
            blog.site
                .create_in_browser(json!({ "body_markdown": text("https://cdn.example/posts/") }))
                .unwrap();
        }
        blog.git("init -q -b main");
        blog.commit();
        blog
    }

    pub fn path(id: usize) -> String {
        format!("posts/{id}.md")
    }

    pub fn dir(&self) -> PathBuf {
        self.scratch.path().join("blog")
    }

    pub fn write(&self, path: &str, text: &str) {
        let file = self.dir().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir().join(path)).unwrap()
    }

    /// Gives each of `ids` a last line that it has never had.
    pub fn edit(&self, ids: impl IntoIterator<Item = usize>) {
        for path in ids.into_iter().map(Self::path) {
            let text = self.read(&path);
            let (start, edition) = text.rsplit_once("Edition ").unwrap();
            let edition: u32 = edition.trim_end().trim_end_matches('.').parse().unwrap();
            self.write(&path, &format!("{start}Edition {}.\n", edition + 1));
        }
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m Edit");
    }

    pub fn git(&self, arguments: &str) {
        run(self.program("git").args(arguments.split_whitespace()));
    }

    pub fn byline(&self, arguments: &str) -> Command {
        let mut command = self.program(BYLINE);
        command.args(arguments.split_whitespace());
        command
    }

    /// Like [`Self::byline`], without the pauses that keep it under DEV's rate limits.
    pub fn unpaced(&self, arguments: &str) -> Command {
        let mut command = self.byline(arguments);
        command.env("BYLINE_SKIP_WAITS", "1");
        command
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.dir()).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap()).env("HOME", self.scratch.path());
        command.env("BYLINE_URL", self.server.url()).env("DEVTO_API_KEY", KEY).env("DEVTO_TOKEN", KEY);
        command
    }
}

/// Returns what the command printed. A command that fails has measured nothing.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    stdout
}
