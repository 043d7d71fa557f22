//! Running the user's `git`.

use std::{
    io::Write,
    process::{Command, Stdio},
    thread,
};

use super::{
    disk::Disk,
    error::{Cause, Result},
    repo::Repo,
};
use crate::text::pattern;

impl Repo {
    pub fn run(&self, command: &str, args: &[&str]) -> Result<String> {
        run(self.git(), command, args, "")
    }

    /// No hook runs. It may ask for credentials on the terminal.
    pub fn git(&self) -> Command {
        let mut git = self.git_with_hooks();
        git.arg("-c").arg(format!("core.hooksPath={}", self.common_dir().join("byline/no-hooks").display()));
        git
    }

    pub fn git_with_hooks(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.work_dir());
        // A hook that runs byline sets these, perhaps for another repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            git.env_remove(variable);
        }
        if self.is_offline {
            git.env("GIT_ALLOW_PROTOCOL", "none");
        }
        self.forget_refs();
        self.parsed_index.take();
        git
    }

    /// For a command that changes this repository. It outlives a signal to byline, so it leaves no lock behind.
    pub fn git_to_completion(&self) -> Command {
        let mut git = self.git();
        git.args([
            "-c",
            if self.disk == Disk::Durable { "core.fsync=reference,index" } else { "core.fsync=none" },
        ]);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        git
    }
}

pub(crate) fn version() -> Result<String> {
    run(Command::new("git"), "version", &[], "")
}

/// Returns what git printed.
pub(crate) fn run(mut git: Command, command: &str, args: &[&str], input: &str) -> Result<String> {
    git.arg(command).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = git.spawn().map_err(Cause::NoGit)?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        // If git stops reading, its exit status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })
    .map_err(Cause::NoGit)?;

    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    // A push gives the reason for a rejection on stdout.
    let rejections =
        stdout.lines().filter(|line| line.starts_with("!\t")).filter_map(|l| l.rsplit('\t').next());
    let lines: Vec<_> =
        stderr.lines().chain(rejections).map(str::trim_end).filter(|l| !l.is_empty()).collect();
    let message = if lines.is_empty() { output.status.to_string() } else { lines.join("\n") };
    let message = without_credentials(&message).replace(|c: char| c.is_control() && c != '\n', " ");
    Err(Cause::Command { command: command.into(), message }.into())
}

/// Removes passwords from the URLs in `text`, and over HTTP user names too, which are often tokens.
pub(crate) fn without_credentials(text: &str) -> String {
    let credentials = || pattern!(r"(?i-u:(https?://))[^/ \n]*@|(://)[^/ \n:]*:[^/ \n]*@");
    if text.contains('@') { credentials().replace_all(text, "$1$2").into_owned() } else { text.into() }
}
