//! The command line. Scripts depend on it: add to it, and never rename.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

use crate::{github::ActionRef, source::BaseUrl};

const AFTER_HELP: &str = "\
Environment:
  DEVTO_API_KEY  Your API key; also read from .env
  BYLINE_URL     The Forem server [default: https://dev.to]

Exit codes:
  0  Done
  1  An error
  2  Changes to write (--detailed-exitcode)
  3  Drift, a stale plan or a conflict
  4  A write that could not be verified

New here? `byline demo` shows the whole workflow, and needs no account.";

/// Plan, apply and undo changes to your DEV articles, from markdown files in git.
#[derive(Debug, Parser)]
#[command(version, after_help = AFTER_HELP, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How to report; markdown and github are for plan, check, apply and pull
    #[arg(long, global = true, help_heading = "Global options", value_enum, default_value_t)]
    pub format: Format,

    /// Run as if started in DIR
    #[arg(short = 'C', global = true, help_heading = "Global options", value_name = "DIR")]
    pub directory: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Github,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Set up this folder, and record the articles that are already live
    Init(InitArgs),
    /// Watch the whole workflow against a built-in stand-in server; needs no account
    Demo,
    /// Start a draft in a new file; needs no key and no network
    New(NewArgs),
    /// Find what DEV would reject or show wrongly; needs no key and no network
    Check(CheckArgs),
    /// See the articles in a browser as DEV would show them; needs no key and no network
    Preview(PreviewArgs),
    /// Compare the files with the live articles, and show what would change
    Plan(PlanArgs),
    /// Snapshot, write and verify the changes
    Apply(ApplyArgs),
    /// Publish finished files: commit them and their images, apply, and push
    Publish(PublishArgs),
    /// List the articles with their state, date, address, views, reactions and comments
    Status(StatusArgs),
    /// Save live articles as new files
    Import(ImportArgs),
    /// Merge edits made on DEV into the files
    Pull(PullArgs),
    /// List what byline has written; needs no key and no network
    History(HistoryArgs),
    /// Put an article back as it was before its last write, or as a revision left it
    Rollback(RollbackArgs),
    /// Take back one write or one whole run, and keep later edits
    Undo(UndoArgs),
    /// Untie an article from a path, such as a file that you deleted
    Forget {
        /// The article: its path, id or address. One that never had a file takes a key
        #[arg(value_name = "PATH")]
        article: String,
    },
    /// Check the key, the server and the repository; writes nothing unless asked to
    Doctor(DoctorArgs),
    /// Serve AI agents over MCP, on stdin and stdout
    Mcp(McpArgs),
    /// Print a script that completes byline's commands in a shell
    Completions {
        /// The shell to write the script for
        shell: Shell,
    },
    /// Print the main man page, or write all of them into a folder
    Man {
        /// The folder for the pages, such as ~/.local/share/man/man1
        dir: Option<PathBuf>,
    },
    /// Run the stand-in Forem server
    #[command(hide = true)]
    Sandbox(SandboxArgs),
    /// Run one mode of the GitHub Action
    #[command(hide = true)]
    Github { mode: Mode },
}

impl Command {
    pub(crate) fn supports(&self, format: Format) -> bool {
        matches!(format, Format::Text | Format::Json)
            || matches!(
                self,
                Self::Check(_) | Self::Plan(_) | Self::Apply(_) | Self::Pull(_) | Self::Github { .. }
            )
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Mode {
    Check,
    Preview,
    Plan,
    Apply,
    Pull,
}

#[derive(Debug, Args)]
pub(crate) struct NewArgs {
    /// The article's title, which also names the file
    #[arg(required = true)]
    pub title: Vec<String>,

    /// Whose article it is, in a repository that several DEV accounts share
    #[arg(long, value_name = "USERNAME")]
    pub author: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct CheckArgs {
    /// Check only these articles: paths, folders or ids
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,
}

#[derive(Debug, Default, Args)]
pub(crate) struct PreviewArgs {
    /// The article to open: its path, id or address. Without one, the list of all
    #[arg(value_name = "PATH")]
    pub article: Option<String>,

    /// The port on 127.0.0.1; 0 takes any free one [default: 4848, or the next that is free]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,

    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,

    /// Write the pages into DIR as static files, and exit
    #[arg(long, value_name = "DIR", conflicts_with = "port")]
    pub out: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// Also write workflows that plan pull requests, apply merges and bring back edits made on DEV
    #[arg(long)]
    pub github: bool,

    /// Where the workflows find byline's GitHub Action
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "github")]
    pub action: Option<ActionRef>,

    /// Where your site is served, if its config does not say
    #[arg(long, value_name = "URL")]
    pub site_url: Option<BaseUrl>,
}

#[derive(Debug, Default, Args)]
pub(crate) struct PlanArgs {
    /// Plan only these articles: paths, folders, ids or addresses
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,

    /// Save the plan, for `byline apply FILE`
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    #[command(flatten)]
    pub permissions: Permissions,

    /// Exit with 2 if there are changes to write, and with 3 on any drift
    #[arg(long)]
    pub detailed_exitcode: bool,

    /// Compare with the records in snapshots/ instead of DEV; needs no key, and cannot be saved
    #[arg(long, conflicts_with = "out")]
    pub offline: bool,

    /// For a pull request that starts at COMMIT: only note drift in articles that it does not touch
    #[arg(long, value_name = "COMMIT")]
    pub since: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct ApplyArgs {
    /// A saved plan, applied without asking. Or the articles to plan first: paths, names, folders, ids or addresses
    #[arg(value_name = "PLAN_FILE | PATH")]
    pub targets: Vec<String>,

    /// Apply only this article: a path, folder, id or address. Can be repeated
    #[arg(long, value_name = "PATH")]
    pub only: Vec<String>,

    #[command(flatten)]
    pub permissions: Permissions,

    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Args)]
pub(crate) struct PublishArgs {
    /// The articles: paths, names, folders, ids or addresses
    #[arg(value_name = "PATH", required = true)]
    pub articles: Vec<String>,

    /// Schedule them for this time, such as "2030-01-31 09:00". Without a zone, it is yours
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,

    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,

    /// Commit, and leave the push to you
    #[arg(long)]
    pub no_push: bool,

    /// Allow publishing more than 10 articles
    #[arg(long)]
    pub allow_bulk: bool,
}

#[derive(Debug, Args)]
pub(crate) struct DoctorArgs {
    /// Also try what byline assumes of the server, on one draft of its own that is never published
    #[arg(long)]
    pub write: bool,

    /// Do not ask
    #[arg(short, long, requires = "write")]
    pub yes: bool,
}

#[derive(Debug, Args)]
pub(crate) struct StatusArgs {
    /// List only these articles: paths, names, folders, ids or addresses
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,

    /// What comes first: scheduled posts and then the newest, or the most read
    #[arg(long, value_enum, default_value_t)]
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Sort {
    #[default]
    Date,
    Views,
}

#[derive(Debug, Default, Args)]
pub(crate) struct Permissions {
    /// Let this article's file replace changes made on DEV. Can be repeated
    #[arg(long, value_name = "PATH")]
    pub overwrite: Vec<String>,

    /// Also mend the paragraphs, lists and other blocks that are already live
    #[arg(long)]
    pub mend: bool,

    /// Allow creating, publishing or unpublishing more than 10 articles
    #[arg(long)]
    pub allow_bulk: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Writing {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,

    /// Push the snapshots to a branch of their own, instead of committing them here
    #[arg(long)]
    pub push: bool,
}

#[derive(Debug, Args)]
pub(crate) struct ImportArgs {
    /// Import only these articles: ids or addresses
    #[arg(value_name = "ID")]
    pub articles: Vec<String>,

    /// Take drafts and scheduled posts too
    #[arg(long)]
    pub drafts: bool,

    /// Download the articles' images too, so that the repository is a full backup
    #[arg(long)]
    pub images: bool,
}

#[derive(Debug, Args)]
pub(crate) struct PullArgs {
    /// Pull only these articles: paths, folders, ids or addresses
    #[arg(value_name = "PATH")]
    pub only: Vec<String>,

    /// Take nothing from DEV, and let the next apply replace the edits made there
    #[arg(long)]
    pub keep_file: bool,
}

#[derive(Debug, Args)]
pub(crate) struct HistoryArgs {
    /// Only this article: its path, id or address
    #[arg(value_name = "PATH")]
    pub article: Option<String>,

    /// Only the newest N writes
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<usize>,

    /// Show what a revision or a run changed
    #[arg(long, value_name = "REV")]
    pub show: Option<String>,

    /// Print the exact text that a revision left on DEV
    #[arg(long, value_name = "REV", conflicts_with = "show")]
    pub text: Option<String>,

    /// With --text: the text that the revision replaced
    #[arg(long, requires = "text")]
    pub before: bool,
}

#[derive(Debug, Args)]
pub(crate) struct RollbackArgs {
    /// The article: its path, id or address
    #[arg(value_name = "PATH")]
    pub article: String,

    /// Go back to what this revision left live; `byline history PATH` lists them
    #[arg(long, value_name = "REV")]
    pub to: Option<String>,

    #[command(flatten)]
    pub reversal: Reversal,
}

#[derive(Debug, Args)]
pub(crate) struct UndoArgs {
    /// A revision or a run, as `byline history` names it
    pub rev: String,

    #[command(flatten)]
    pub reversal: Reversal,
}

#[derive(Debug, Args)]
pub(crate) struct Reversal {
    #[command(flatten)]
    pub writing: Writing,

    /// Allow publishing or unpublishing more than 10 articles
    #[arg(long)]
    pub allow_bulk: bool,
}

#[derive(Debug, Args)]
pub(crate) struct McpArgs {
    /// Offer no tool that writes
    #[arg(long)]
    pub read_only: bool,

    /// Refuse to publish, or to change a published article
    #[arg(long)]
    pub drafts_only: bool,

    /// Let `confirm: true` change a published article without a preview's fingerprint
    #[arg(long)]
    pub allow_force: bool,
}

#[derive(Debug, Args)]
pub(crate) struct SandboxArgs {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 0)]
    pub port: u16,

    /// Answer every request, however fast they come
    #[arg(long)]
    pub no_rate_limits: bool,

    /// Wait this long before each answer
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub latency: u64,

    /// How many images an account may upload in an hour [default: 10, or any with --no-rate-limits]
    #[arg(long, value_name = "N")]
    pub uploads: Option<usize>,

    /// Answer uploads with 404, as an older Forem does
    #[arg(long, conflicts_with = "uploads")]
    pub no_uploads: bool,
}
