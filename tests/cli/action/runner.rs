//! Runs the steps of `action.yml` as GitHub's runner would, in the checkout that actions/checkout leaves.

use std::{
    cell::Cell,
    collections::HashMap,
    env, fs,
    sync::{Arc, OnceLock},
};

use byline::testing::sandbox::KEY;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::github::{GitHub, REPOSITORY, TOKEN};
use crate::{
    blog::{Blog, Output},
    trouble::{job, origin_of, run_while, script},
};

const ACTION_PATH: &str = env!("CARGO_MANIFEST_DIR");
const ACTION_REPOSITORY: &str = "maker/byline";

/// A blog on GitHub, with a release of byline to download.
pub struct Hosted {
    /// The writer's clone.
    pub blog: Blog,
    pub origin: Blog,
    pub github: GitHub,
    jobs: Cell<usize>,
}

pub struct Job<'h> {
    hosted: &'h Hosted,
    pub checkout: Blog,
    /// The runner's own files. Programs in its `bin` come first on the path.
    pub temp: Blog,
    /// The process of the first step that runs byline. To cancel the job, the runner signals that one alone.
    pub process: Arc<OnceLock<u32>>,
}

impl Hosted {
    pub fn new(blog: Blog) -> Self {
        let (github, release) = (GitHub::start(), blog.beside("release"));
        // A small way to the real binary, which would take seconds to compress.
        script(&release, "byline", &format!("exec '{}' \"$@\"", env!("CARGO_BIN_EXE_byline")));
        let mut package = release.program(format!("{ACTION_PATH}/action/package.sh"));
        Output::of(package.args(["x86_64-unknown-linux-musl", "byline", "dist"])).exits(0);
        for file in fs::read_dir(release.dir.join("dist")).unwrap().map(Result::unwrap) {
            let (version, name) = (env!("CARGO_PKG_VERSION"), file.file_name());
            let path = format!("/{ACTION_REPOSITORY}/releases/download/v{version}/{}", name.display());
            github.stored().downloads.insert(path, fs::read(file.path()).unwrap());
        }
        Self { origin: origin_of(&blog), blog, github, jobs: Cell::new(0) }
    }

    /// A job for a push or a schedule: one commit, on its branch.
    pub fn on_main(&self) -> Job<'_> {
        let job = self.job("main", &json!({}));
        job.checkout.git("checkout -q -B main");
        job
    }

    /// A job for pull request 1, which offers `branch` of the repository `from`: the merge commit, detached.
    pub fn on_pull_request(&self, branch: &str, from: &str) -> Job<'_> {
        let git = |args: String| self.origin.git(&args).trim().to_owned();
        let tree = git(format!("merge-tree --write-tree main {branch}"));
        let merge = git(format!("commit-tree -p main -p {branch} -m Merge {tree}"));
        git(format!("update-ref refs/pull/1/merge {merge}"));
        let side =
            |name, repo| json!({ "sha": git(format!("rev-parse {name}")), "repo": { "full_name": repo } });
        let request = json!({ "number": 1, "head": side(branch, from), "base": side("main", REPOSITORY) });
        self.job(&merge, &json!({ "pull_request": request }))
    }

    fn job(&self, revision: &str, event: &Value) -> Job<'_> {
        let number = self.jobs.replace(self.jobs.get() + 1);
        let temp = self.blog.beside(&format!("temp {number}"));
        temp.write("event.json", event.to_string());
        // No test may start a real build.
        script(&temp, "bin/cargo", "exit 1");
        Job {
            hosted: self,
            checkout: job(&self.origin, &format!("job-{number}"), revision),
            temp,
            process: Arc::default(),
        }
    }
}

impl Job<'_> {
    /// Runs the Action with the repository's secret.
    pub fn run(&self, mode: &str) -> Output {
        self.run_with(&[("mode", mode), ("api-key", KEY)])
    }

    /// Runs the Action's step of a workflow in the checkout.
    pub fn run_workflow(&self, name: &str) -> Output {
        let workflow = yaml(&self.checkout.read(&format!(".github/workflows/byline-{name}.yml")));
        let inputs = workflow["jobs"][name]["steps"][1]["with"].as_object().unwrap();
        let secrets = HashMap::from([("secrets.DEVTO_API_KEY".to_owned(), KEY.to_owned())]);
        let inputs: Vec<_> = inputs.iter().map(|(name, value)| (name, expand(value, &secrets))).collect();
        self.run_with(&inputs.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect::<Vec<_>>())
    }

    /// Returns the last step that ran. The output `changes` goes to a file of that name.
    pub fn run_with(&self, inputs: &[(&str, &str)]) -> Output {
        let action = yaml(&fs::read_to_string(format!("{ACTION_PATH}/action.yml")).unwrap());
        let github = [("github.token", TOKEN), ("github.action_repository", ACTION_REPOSITORY)];
        let mut context: HashMap<_, _> = github.map(|(name, value)| (name.into(), value.into())).into();
        for (name, input) in action["inputs"].as_object().unwrap() {
            context.insert(format!("inputs.{name}"), expand(&input["default"], &context));
        }
        for (name, value) in inputs {
            context.insert(format!("inputs.{name}"), (*value).to_owned()).expect("the Action has this input");
        }
        let mut last = None;
        for step in action["runs"]["steps"].as_array().unwrap() {
            if step["uses"].is_string() {
                self.upload(step, &context);
                continue;
            }
            if last.insert(self.step(step, &mut context)).code != Some(0) {
                return last.unwrap();
            }
        }
        // GitHub leaves an output empty if its step did not set it.
        context.entry("steps.run.outputs.changes".to_owned()).or_default();
        self.temp.write("changes", expand(&action["outputs"]["changes"]["value"], &context));
        last.unwrap()
    }

    /// Does what actions/upload-artifact would, into the folder `artifact`.
    fn upload(&self, step: &Value, context: &HashMap<String, String>) {
        let (input, wanted) = step["if"].as_str().unwrap().split_once(" == ").unwrap();
        if context[input] == wanted.trim_matches('\'') {
            let runner = HashMap::from([("runner.temp".to_owned(), self.temp.dir.display().to_string())]);
            fs::rename(expand(&step["with"]["path"], &runner), self.temp.dir.join("artifact")).unwrap();
        }
    }

    fn step(&self, step: &Value, context: &mut HashMap<String, String>) -> Output {
        let (run, url, temp) = (step["run"].as_str().unwrap(), &self.hosted.github.url, &self.temp.dir);
        assert!(step["shell"] == "bash" && !run.contains("${{"), "{step}");
        self.temp.write("output", "");
        let mut bash = self.checkout.program("bash");
        // From a file, as on the runner. With `-c`, bash would give its process to the last command unasked.
        self.temp.write("step.sh", run);
        bash.args(["--noprofile", "--norc", "-eo", "pipefail"])
            .arg(temp.join("step.sh"))
            .env_remove("DEVTO_API_KEY");
        bash.current_dir(self.checkout.dir.join(expand(&step["working-directory"], context)));
        bash.envs([
            ("CI", "true"),
            ("GITHUB_ACTIONS", "true"),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        bash.envs([("GITHUB_ACTION_PATH", ACTION_PATH), ("GITHUB_REPOSITORY", REPOSITORY)]);
        bash.env("GITHUB_SERVER_URL", url).env("GITHUB_API_URL", format!("{url}/api"));
        bash.env("RUNNER_TEMP", temp).env("GITHUB_EVENT_PATH", temp.join("event.json"));
        bash.env("GITHUB_OUTPUT", temp.join("output")).env("GITHUB_STEP_SUMMARY", temp.join("summary"));
        bash.env("PATH", format!("{}/bin:{}", temp.display(), env::var("PATH").unwrap()));
        // A runner has no git identity.
        bash.env("HOME", temp);
        bash.envs(
            step["env"].as_object().unwrap().iter().map(|(name, value)| (name, expand(value, context))),
        );
        let output = run_while(&mut bash, |process| {
            if step["id"] == "run" {
                self.process.get_or_init(|| process);
            }
        });
        for (name, value) in self.temp.read("output").lines().filter_map(|line| line.split_once('=')) {
            context
                .insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.to_owned());
        }
        output
    }
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// A YAML value as text, with its `${{ }}` filled in.
fn expand(value: &Value, context: &HashMap<String, String>) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let expression = Regex::new(r"\$\{\{ (.*?) \}\}").unwrap();
            expression.replace_all(text, |found: &Captures| context[&found[1]].clone()).into_owned()
        }
        other => other.to_string(),
    }
}
