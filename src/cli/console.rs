//! The process's streams. Reports go to stdout; questions, progress and errors to stderr.

use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::args::Format;
use crate::{
    Error, Result,
    report::{Redact, Report, Terminal, defuse, defuse_json, error_command, json},
    text::{printable_lines, to_lf},
};

const DEFAULT_WIDTH: usize = 100;
const NARROWEST: usize = 40;

/// Who may read what is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Audience {
    Owner,
    /// Anyone: a CI log, or text that is made to be posted.
    Public,
    /// Anyone, and GitHub's runner, which takes commands from the log.
    Runner,
}

impl Audience {
    pub(crate) fn of(format: Format, is_on: impl Fn(&str) -> bool) -> Self {
        match format {
            _ if format == Format::Github || is_on("GITHUB_ACTIONS") => Self::Runner,
            _ if format == Format::Markdown || is_on("CI") => Self::Public,
            _ => Self::Owner,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Console {
    pub format: Format,
    audience: Audience,
    pub out: Terminal,
    pub err: Terminal,
    /// JSON output is one value, so an error after the report goes to stderr alone.
    has_reported: Arc<AtomicBool>,
    /// The first failure to write to stdout.
    failure: Arc<OnceLock<io::Error>>,
}

impl Console {
    pub(crate) fn new(format: Format, audience: Audience, columns: Option<usize>) -> Self {
        let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        let width = columns.or_else(measured).unwrap_or(DEFAULT_WIDTH).max(NARROWEST);
        let terminal = |choice| Terminal { colour: choice != ColorChoice::Never, width };
        let (out, err) = (AutoStream::choice(&io::stdout()), AutoStream::choice(&io::stderr()));
        Self {
            format,
            audience,
            out: terminal(out),
            err: terminal(err),
            has_reported: Arc::default(),
            failure: Arc::default(),
        }
    }

    /// Every report passes through here on its way out.
    pub(crate) fn fit_for_audience<'r, R: Redact>(&self, report: &'r R) -> Cow<'r, R> {
        if self.is_public() { Cow::Owned(report.redacted()) } else { Cow::Borrowed(report) }
    }

    /// Whether everything that was printed arrived. A reader that has closed its pipe wanted no more.
    pub(crate) fn flush(&self) -> Result<()> {
        self.note_failure(io::stdout().flush());
        self.failure
            .get()
            .map_or(Ok(()), |cause| Err(Error::new(format!("cannot write the output: {cause}"))))
    }

    /// A run that is writing must not stop for its output, so the failure is kept until the end.
    fn note_failure(&self, written: io::Result<()>) {
        if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
            self.failure.get_or_init(|| cause);
        }
    }

    fn write_out(&self, text: &str) {
        self.note_failure(anstream::stdout().write_all(text.as_bytes()));
    }

    fn is_public(&self) -> bool {
        self.audience >= Audience::Public
    }

    /// `text` as the audience may have it.
    fn screened<'t>(&self, text: &'t str, defuse: fn(&str) -> String) -> Cow<'t, str> {
        if self.audience == Audience::Runner { defuse(text).into() } else { text.into() }
    }

    /// A screen gets its lines wrapped. A pipe gets them whole, for grep.
    pub(crate) fn print(&self, text: &str) {
        let is_screen = self.format == Format::Text && io::stdout().is_terminal();
        self.print_whole(&if is_screen { Cow::Owned(self.out.wrapped(text)) } else { text.into() });
    }

    /// For what may be pasted into a shell.
    pub(crate) fn print_whole(&self, text: &str) {
        self.write_out(&self.screened(text, if self.format == Format::Json { defuse_json } else { defuse }));
    }

    pub(crate) fn say(&self, text: &str) {
        let text = if io::stderr().is_terminal() { Cow::Owned(self.err.wrapped(text)) } else { text.into() };
        let _ = anstream::stderr().write_all(self.screened(&text, defuse).as_bytes());
    }

    /// The command's result, in the format that was asked for.
    pub(crate) fn report<T: Serialize>(
        &self,
        json: impl FnOnce() -> T,
        text: impl FnOnce(Terminal) -> String,
    ) {
        self.has_reported.store(true, Ordering::Relaxed);
        self.print(&if self.format == Format::Json { json::render(&json()) } else { text(self.out) });
    }

    /// A result that has every format. `prefix` gives the project's folder within the repository.
    pub(crate) fn publish(&self, report: &impl Report, prefix: impl FnOnce() -> String) {
        let report = self.fit_for_audience(report);
        self.has_reported.store(true, Ordering::Relaxed);
        self.print(&match self.format {
            Format::Text | Format::Github => report.text(self.out),
            Format::Json => report.json(),
            Format::Markdown => report.markdown(),
        });
        if self.format == Format::Github {
            let prefix = prefix();
            report.annotations().iter().for_each(|annotation| self.write_out(&annotation.command(&prefix)));
        }
    }

    /// `text` byte for byte into a file or a pipe, and made harmless for a terminal.
    pub(crate) fn report_exactly(&self, json: impl Serialize, text: &str, is_draft: bool) -> Result<()> {
        if (is_draft && self.is_public()) || self.screened(text, defuse) != text {
            return Err(Error::new("this text is not fit for a CI log, which may be public")
                .hint("To print it all the same, unset CI and GITHUB_ACTIONS."));
        }
        match self.format {
            Format::Text if !io::stdout().is_terminal() => {
                self.note_failure(io::stdout().write_all(text.as_bytes()))
            }
            _ => self.report(|| json, |_| printable_lines(&to_lf(text)).into_owned()),
        }
        Ok(())
    }

    /// Text for a person on the way to the result. It stays out of stdout when a program reads that.
    pub(crate) fn show(&self, text: impl FnOnce(Terminal) -> String) {
        match self.format {
            Format::Text | Format::Github => self.print(&text(self.out)),
            Format::Json | Format::Markdown => self.say(&text(self.err)),
        }
    }

    pub(crate) fn next(&self, command: &str) {
        if self.format == Format::Text {
            self.print_whole(&self.out.next(command));
        }
    }

    pub(crate) fn fail(&self, error: &Error) {
        let error = &*self.fit_for_audience(error);
        if self.format == Format::Json && !self.has_reported.load(Ordering::Relaxed) {
            self.print(&json::render(&json::FailureReport { error: error.into() }));
        }
        self.say(&self.err.error(error));
        if self.format == Format::Github {
            self.write_out(&error_command(error));
        }
    }

    /// Fails unless a person says yes.
    pub(crate) fn confirm(&self, question: &str) -> Result<()> {
        if !io::stdin().is_terminal() {
            return Err(Error::new("nothing was written, since there is no terminal to ask on")
                .hint("Add --yes to go ahead."));
        }
        self.say(&format!("\n{question} [y/N] "));
        let mut answer = String::new();
        match io::stdin().read_line(&mut answer).map(|_| answer.trim().to_lowercase()).as_deref() {
            Ok("y" | "yes") => Ok(()),
            _ => Err(Error::new("cancelled; nothing was written")),
        }
    }
}
