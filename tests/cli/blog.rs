//! A checkout and its server, with nothing of the machine's own environment or git config.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, LazyLock},
};

use byline::testing::sandbox::{Article, Editor, KEY, Logged, Options, Server, Site};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Blog {
    pub site: Site,
    pub dir: PathBuf,
    server: Arc<Server>,
    /// Holds every checkout of this test, and serves as their home directory.
    scratch: Arc<TempDir>,
}

/// How a live article keeps its fields.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    FrontMatter,
    Rich,
}

pub const STYLES: [Style; 2] = [Style::FrontMatter, Style::Rich];

pub const KNOTS: &str = "articles/knots.md";

impl Style {
    /// For [`Blog::live`]: a published article in this style, tagged `rust`.
    pub fn fields(self, title: &str, body: &str) -> Value {
        match self {
            Self::FrontMatter => {
                json!({ "body_markdown": article(&format!("title: {title}\npublished: true\ntags: rust"), body) })
            }
            Self::Rich => {
                json!({ "title": title, "published": true, "tags": ["rust"], "body_markdown": format!("{body}\n") })
            }
        }
    }
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A file with these lines of front matter.
pub fn article(front_matter: &str, body: &str) -> String {
    format!("---\n{front_matter}\n---\n\n{body}\n")
}

impl Blog {
    /// A repository with one commit, and an empty account.
    pub fn new() -> Self {
        Self::with_options(Options::default())
    }

    pub fn with_options(options: Options) -> Self {
        let blog = Self::without_git(options);
        blog.git("init -q -b main");
        blog.write("README.md", "A blog.\n");
        blog.commit();
        blog
    }

    pub fn without_git(options: Options) -> Self {
        let (site, scratch) = (Site::new(options), Arc::new(TempDir::new().unwrap()));
        let config = "[user]\nname = Writer\nemail = writer@example.com\n[maintenance]\nauto = false\n";
        fs::write(scratch.path().join(".gitconfig"), config).unwrap();
        let server = Arc::new(Server::start(site.clone(), 0).unwrap());
        Self { site, dir: PathBuf::new(), server, scratch }.beside("blog")
    }

    /// Another folder, with the same server.
    pub fn beside(&self, name: &str) -> Self {
        let dir = self.scratch.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&dir).unwrap();
        Self { site: self.site.clone(), dir, server: self.server.clone(), scratch: self.scratch.clone() }
    }

    /// The same folder, with a server of its own.
    pub fn on_another_server(&self) -> Self {
        let site = Site::new(Options::default());
        let server = Arc::new(Server::start(site.clone(), 0).unwrap());
        Self { site, dir: self.dir.clone(), server, scratch: self.scratch.clone() }
    }

    /// `git clone` with `options`, into a folder beside this one.
    pub fn clone_to(&self, name: &str, options: &str) -> Self {
        let clone = self.beside(name);
        clone.git(&format!("clone -q {options} file://{} .", self.dir.display()));
        clone
    }

    /// A published article, with a committed file `articles/NAME.md` and a recorded base. Returns its id.
    pub fn managed(&self, style: Style, name: &str, body: &str) -> u64 {
        let fields = format!("title: {name}\npublished: true\ntags: rust");
        let id = self.live(style.fields(name, body));
        self.write(&format!("articles/{name}.md"), article(&format!("{fields}\nid: {id}"), body));
        self.commit();
        self.byline("apply --yes").exits(0);
        id
    }

    /// One managed article whose file, [`KNOTS`], has gone from "Tie it." to "Tie it well.".
    pub fn with_pending_edit(style: Style) -> (Self, u64) {
        let blog = Self::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.replace(KNOTS, "Tie it.", "Tie it well.");
        (blog, id)
    }

    /// The server's article, after checking that it has no other.
    #[track_caller]
    pub fn only_article(&self) -> Article {
        let [article] = self.site.articles().try_into().unwrap();
        article
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.dir.join(path)).unwrap();
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.dir.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from:?}:\n{text}");
        self.write(path, text.replace(from, to));
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m Edit");
    }

    /// Runs git with the words of `args`, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: &str) -> String {
        Output::of(self.program("git").args(args.split_whitespace())).exits(0).stdout
    }

    /// Runs byline with the words of `args`.
    pub fn byline(&self, args: &str) -> Output {
        Output::of(&mut self.command(args))
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_byline"));
        command.args(args.split_whitespace());
        command
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.dir).stdin(Stdio::null()).env_clear();
        command.envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT"));
        command.env("HOME", self.scratch.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        // A remote that names a real host must never be contacted.
        command.env("GIT_ALLOW_PROTOCOL", "file");
        command.env("BYLINE_URL", self.url()).env("DEVTO_API_KEY", KEY).env("BYLINE_SKIP_WAITS", "1");
        command
    }

    /// Applies the files as they are, and checks that the next plan is empty.
    #[track_caller]
    pub fn apply(&self) -> Output {
        let output = self.byline("apply --yes").exits(0);
        self.assert_settled();
        output
    }

    #[track_caller]
    pub fn assert_settled(&self) {
        self.byline("plan --detailed-exitcode").exits(0);
    }

    /// The plan's changes, each as "action path".
    pub fn planned(&self) -> Vec<String> {
        let plan = self.byline("plan --format json --allow-bulk").json();
        let describe = |change: &Value| {
            format!("{} {}", change["action"].as_str().unwrap(), change["path"].as_str().unwrap())
        };
        plan["changes"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Makes an article in the browser, and returns its id.
    pub fn live(&self, fields: Value) -> u64 {
        self.site.create_in_browser(fields).unwrap()
    }

    pub fn stored(&self, id: u64) -> Article {
        self.site.article(id).unwrap()
    }

    pub fn edit_in_browser(&self, id: u64, edit: impl FnOnce(&mut Editor)) {
        self.site.edit_in_browser(id, edit).unwrap();
    }

    #[track_caller]
    pub fn replace_in_browser(&self, id: u64, from: &str, to: &str) {
        assert!(self.stored(id).body_markdown.contains(from), "article {id} lacks {from:?}");
        self.edit_in_browser(id, |editor| editor.body = editor.body.replace(from, to));
    }

    /// Every POST and PUT that the server has been sent.
    pub fn writes(&self) -> Vec<Logged> {
        self.site.requests().into_iter().filter(|request| request.method != "GET").collect()
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in:\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }
}

/// For snapshots: the exit code and both streams, with what differs between runs masked.
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        static MASKS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
            let masks = [
                (r"http://127\.0\.0\.1:[0-9]+", "[server]"),
                (r"/[!-~]*/\.tmp[0-9A-Za-z]{6}", "[scratch]"),
                (r"run-[0-9a-f]{10}", "[run]"),
                (r"(?-u:\b)[0-9a-f]{64}(?-u:\b)", "[digest]"),
                (r"(?-u:\b)[0-9a-f]{10}(?-u:\b)", "[rev]"),
                (r"at commit [0-9a-f]{7}", "at commit [id]"),
                (r"fingerprint [0-9a-f]{8}", "fingerprint [digest]"),
                (r"20[0-9]{2}-[0-9]{2}-[0-9]{2}[T ][0-9:.]{5,}Z?", "[time]"),
                (r" 20[0-9]{2}-[0-9]{2}-[0-9]{2}([ ,\n])", " [day]$1"),
            ];
            masks.into_iter().map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask)).collect()
        });
        let code = self.code.map_or("killed".to_owned(), |code| code.to_string());
        let stderr =
            if self.stderr.is_empty() { String::new() } else { format!("--- stderr\n{}", self.stderr) };
        let text = format!("exit {code}\n{}{stderr}", self.stdout);
        f.write_str(
            &MASKS.iter().fold(text, |text, (pattern, mask)| pattern.replace_all(&text, *mask).into_owned()),
        )
    }
}
