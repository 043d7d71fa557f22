//! What a command runs in: a folder, variables, a console, and the way to the server.

use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use signal_hook::{consts::TERM_SIGNALS, flag};

use super::{
    args::{Cli, Format},
    console::{Audience, Console},
    progress::Meter,
};
use crate::{
    Error, Result,
    content::Host,
    forem::{Clock, Connection, Http, Reader, SkippingClock, SystemClock, Watch},
    github,
    ops::{self, Session},
    report::Report,
    source::{Credentials, Selector, Workspace},
};

#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub dir: PathBuf,
    pub variables: HashMap<String, String>,
}

#[derive(Clone)]
pub(crate) struct Context {
    pub dir: PathBuf,
    pub console: Console,
    variables: HashMap<String, String>,
    interrupted: Arc<AtomicBool>,
}

impl Environment {
    pub(crate) fn of_process() -> Self {
        let variables = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self { dir: env::current_dir().unwrap_or_else(|_| ".".into()), variables: variables.collect() }
    }
}

impl Context {
    pub(crate) fn new(cli: &Cli, Environment { dir, variables }: Environment) -> Self {
        let columns = variables.get("COLUMNS").and_then(|columns| columns.parse().ok());
        let is_on =
            |name: &str| variables.get(name).is_some_and(|value| !["", "0", "false"].contains(&&**value));
        Self {
            dir: cli.directory.as_ref().map_or(dir.clone(), |given| dir.join(given)),
            console: Console::new(cli.format, Audience::of(cli.format, is_on), columns),
            variables,
            interrupted: Arc::default(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().filter(|value| !value.is_empty())
    }

    /// Prints the command's result. For GitHub, it is the job's summary too.
    pub(crate) fn publish(&self, report: &impl Report) {
        let prefix = || ops::find_project(&self.dir).map(|project| project.prefix).unwrap_or_default();
        self.console.publish(report, prefix);
        if self.console.format == Format::Github
            && let Some(file) = self.variable("GITHUB_STEP_SUMMARY")
            && let Err(error) = github::append(Path::new(&file), &report.markdown())
        {
            // The exit code is about the articles.
            self.console.show(|terminal| terminal.note(&error.message));
        }
    }

    pub(crate) fn workspace(&self) -> Result<Workspace> {
        Workspace::discover(&self.dir)
    }

    pub(crate) fn host(&self) -> Result<Host> {
        Credentials::host(|name| self.variable(name))
    }

    pub(crate) fn credentials(&self, workspace: &Workspace) -> Result<Credentials> {
        Credentials::find(&workspace.project, |name| self.variable(name))
    }

    pub(crate) fn session(&self) -> Result<Session> {
        let workspace = self.workspace()?;
        let reader = self.connect(self.credentials(&workspace)?)?;
        Ok(Session::new(workspace, reader))
    }

    pub(crate) fn connect(&self, Credentials { host, key }: Credentials) -> Result<Reader> {
        let transport = Box::new(Http::new(&host, &key, self.timeout()?)?);
        // For tests against a server on this machine. A real server is always paced.
        let skips_waits = host.is_loopback() && self.variable("BYLINE_SKIP_WAITS").is_some();
        let clock: Arc<dyn Clock> =
            if skips_waits { Arc::new(SkippingClock::default()) } else { Arc::new(SystemClock) };
        let progress = Meter::new(self.console.err);
        let watch = Watch {
            interrupted: self.interrupted.clone(),
            on_event: Arc::new(move |event| progress.show(event)),
        };
        let connection = Connection { host, key, transport, clock, watch };
        Ok(match dirs::cache_dir().filter(|_| !skips_waits) {
            Some(cache) => Reader::pacing_in(&cache.join("byline"), connection),
            None => Reader::new(connection),
        })
    }

    fn timeout(&self) -> Result<Duration> {
        let Some(seconds) = self.variable("BYLINE_TIMEOUT") else { return Ok(Http::DEFAULT_TIMEOUT) };
        let seconds = seconds.parse::<f64>().ok().filter(|seconds| (0.001..=3600.0).contains(seconds));
        seconds.map(Duration::from_secs_f64).ok_or_else(|| {
            Error::new("BYLINE_TIMEOUT is not a number of seconds").hint("Give one up to 3600, or unset it.")
        })
    }

    pub(crate) fn selectors(&self, workspace: &Workspace, texts: &[String]) -> Result<Vec<Selector>> {
        texts.iter().map(|text| workspace.project.selector(&self.dir, text)).collect()
    }

    pub(crate) fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub(crate) fn ensure_not_interrupted(&self) -> Result<()> {
        let error = || Error::new("interrupted before its first write").hint("Run the job again to finish.");
        if self.was_interrupted() { Err(error()) } else { Ok(()) }
    }

    /// From here on, a first Ctrl-C lets the run record what it has done. A second ends it at once.
    pub(crate) fn catch_interrupts(&self) {
        for &signal in TERM_SIGNALS {
            // Without a handler the process dies, which the next run recovers from.
            let _ = flag::register_conditional_default(signal, self.interrupted.clone());
            let _ = flag::register(signal, self.interrupted.clone());
        }
    }
}
