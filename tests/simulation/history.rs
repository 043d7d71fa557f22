//! A history as plain data. Every step is valid in every state (at worst it does nothing), so any
//! part of a history is a history too.

use crate::post::Slot;

/// One of the checkouts.
pub type At = usize;
/// One of the articles, whatever its path, title or id.
pub type Key = usize;

pub const CHECKOUTS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct History {
    pub setup: Setup,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// The articles that are both in the first commit and on the server.
    pub articles: Vec<Shape>,
    /// Whether their bases are recorded before the repository is cloned.
    pub has_bases: bool,
    /// Whether every apply uses `--push`.
    pub push: bool,
    pub rate_limits: bool,
    pub manual_jobs: bool,
    pub small_pages: bool,
    /// Whether the last drift is settled by `pull` rather than `--overwrite`.
    pub settles_by_pull: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shape {
    /// The live article has JSON fields and no front matter.
    pub bare: bool,
    pub has_id: bool,
    /// A bare fence, which the server labels.
    pub fence: bool,
    pub published: bool,
    /// Without tags, the server adds its own.
    pub tagged: bool,
    /// It has a description and a series.
    pub described: bool,
    /// A local image.
    pub image: bool,
    /// A relative link to the first article.
    pub link: bool,
}

#[derive(Clone, Debug)]
pub enum Step {
    Edit(At, Key, Slot),
    TogglePublished(At, Key),
    NewFile(At, Shape),
    Rename(At, Key),
    /// The two files take each other's paths.
    Swap(At, Key, Key),
    Delete(At, Key),
    /// The first file takes the path of the second, which is deleted.
    MoveOnto(At, Key, Key),
    /// The file is renamed, and a new post takes its path.
    MakeRoom(At, Key, Shape),
    /// A new post that starts as a copy of the file, and keeps its article's `id`.
    StartFrom(At, Key, Shape),
    /// An apply while an exact copy of the file lies beside it.
    ApplyBesideCopy(At, Key),
    Commit(At),
    /// Commits, then changes between `main` and `topic`.
    Switch(At),
    /// `git reset --hard HEAD~n`.
    Reset(At, usize),
    /// Commits, then merges the HEAD of `from`, or the checkout's own other branch.
    Merge {
        at: At,
        from: At,
        squash: bool,
    },
    /// Commits `snapshots/` as the HEAD of `from`, or the checkout's own other branch, has it.
    CopyLedger {
        at: At,
        from: At,
    },
    /// Throws the checkout away for a detached clone of `from`, as a CI job does. Shallow if there is a remote.
    Job {
        at: At,
        from: At,
    },
    Browser(Key, Slot),
    /// The server's background jobs.
    RunJobs,
    Wait {
        seconds: u64,
    },
    Byline(At, Command, Vec<(Moment, Mishap)>),
}

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Apply,
    ApplyOnly(Key),
    Overwrite(Key),
    SavePlan,
    /// The newest plan that any checkout saved.
    ApplySaved,
    Pull {
        keep_file: bool,
    },
    Rollback(Key),
    /// Takes back the write that is this far from the newest.
    Undo(usize),
}

/// A point in a command. Requests count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Read(usize),
    /// While the plan is on the screen.
    Prompt,
    Write(usize),
    /// The request after a write.
    AfterWrite(usize),
}

#[derive(Clone, Debug)]
pub enum Mishap {
    Refused,
    DropBefore,
    DropAfter,
    /// The request is carried out and answered with this status.
    ErrorAfter(u16),
    /// The request is answered with this status instead.
    Error(u16),
    Throttled {
        seconds: u64,
    },
    /// The write times out, and is carried out after this many further requests from anyone.
    LandsLate {
        requests: usize,
    },
    /// A 200 that stores nothing and shows the old article.
    Ignored,
    /// A 200 that stores nothing and shows the new article.
    Pretended,
    /// No request is answered for the rest of the command.
    Outage,
    DieBefore,
    DieAfter,
    CtrlC,
    /// The next commit on the branch, or push to the ledger branch, fails.
    CommitFails,
    /// The next commit fails at its first step, on the private ref.
    PrivateRefFails,
    Meanwhile(Box<Step>),
}
