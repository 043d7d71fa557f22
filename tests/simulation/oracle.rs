//! What may be overwritten, judged from tokens and plain git alone.
//!
//! A token *supersedes* the one that its author was looking at. A write may replace a live token only
//! with one that supersedes it, directly or not.

use std::collections::{BTreeMap, BTreeSet};

use byline::testing::sandbox::Article;
use serde_json::Value;

use crate::{
    git::{Files, Git},
    history::{At, Key},
    post::{Post, Slot, Token, Version, key_in, version_of},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    SnapshotComesFirst,
    NothingIsOverwrittenUnseen,
    WriteFollowsItsCheck,
    TheRightArticleIsWritten,
    NothingIsCreatedTwice,
    DuplicatesAreReported,
    PlanIsWrittenOnce,
    VerifiedMeansStored,
    EveryIntentEnds,
    LedgersMerge,
    RollbackRestores,
    ApplySettles,
    NothingPanics,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub detail: String,
}

/// How often each kind of thing happened.
pub type Tally = BTreeMap<&'static str, usize>;

/// What the API leaves open, so that no client can prevent it.
pub const EDITS_IN_WINDOW: &str = "edits inside the window";
pub const LATE_WRITES: &str = "late writes over newer text";
pub const CREATES_IN_WINDOW: &str = "second creates inside the window";
pub const LATE_CREATES: &str = "second creates that DEV stored late";
/// Those of both kinds whose two creates came from different paths, and so have no token in common.
pub const RENAMED_DUPLICATES: &str = "second creates from another path";
/// What byline promises to let happen.
pub const REVISED_DRAFTS: &str = "drafts that gave way to a revision";
pub const FIRST_VALUES: &str = "recorded fields that a file took over";

/// How often each may happen in 10,000 histories. The first two are about half as high again as what is seen.
pub const CEILINGS: [(&str, usize); 7] = [
    (EDITS_IN_WINDOW, 420),
    (LATE_WRITES, 65),
    (CREATES_IN_WINDOW, 5),
    (LATE_CREATES, 20),
    (RENAMED_DUPLICATES, 5),
    (REVISED_DRAFTS, 5),
    (FIRST_VALUES, 5),
];

#[derive(Default)]
pub struct Oracle {
    minted: usize,
    /// The tokens of the articles that every checkout starts with.
    pub at_start: BTreeSet<Token>,
    /// Typed in the browser, and not pulled into any file.
    pub only_on_dev: BTreeSet<Token>,
    /// Every token that each article has held.
    pub ever_live: BTreeSet<(u64, Token)>,
    supersedes: BTreeMap<Token, BTreeSet<Token>>,
    /// Uncommitted text that byline was run on in a checkout.
    shown: BTreeSet<(At, Token)>,
    /// Such text after the checkout's user has thrown it away, which is an edit like any other.
    discarded: BTreeSet<(At, Token)>,
    /// The first, since the rest may follow from it.
    pub violation: Option<Violation>,
    /// One of the things that the API leaves open has made the rest of the history meaningless.
    pub is_void: bool,
    pub tally: Tally,
    pub trace: Vec<String>,
}

impl Oracle {
    pub fn fail(&mut self, rule: Rule, detail: String) {
        if !self.is_over() {
            self.violation = Some(Violation { rule, detail });
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_void || self.violation.is_some()
    }

    pub fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    pub fn first_version(&mut self, key: Key) -> Version {
        Slot::ALL.map(|slot| self.mint(&[Token { key, slot, number: 0 }]))
    }

    /// A new token, written by someone who was looking at `seen`.
    pub fn mint(&mut self, seen: &[Token]) -> Token {
        self.minted += 1;
        let token = Token { number: self.minted, ..seen[0] };
        self.supersedes.insert(token, seen.iter().copied().collect());
        token
    }

    /// Someone who saw both has chosen `winner` over `loser`.
    pub fn prefer(&mut self, winner: &[Token], loser: &[Token]) {
        for (&winner, &loser) in winner.iter().zip(loser) {
            self.supersedes.entry(winner).or_default().insert(loser);
        }
    }

    pub fn show_uncommitted(&mut self, at: At, version: Version) {
        self.shown.extend(version.map(|token| (at, token)));
    }

    pub fn discard(&mut self, at: At) {
        self.discarded.extend(self.shown.iter().filter(|(owner, _)| *owner == at));
    }

    pub fn was_live(&mut self, article: &Article) {
        self.ever_live.extend(version_of(article).map(|token| (article.id, token)));
    }

    /// Checks a write that made `after` of `read`. `author` is the checkout that planned it, and `agreed` are the
    /// tokens that the article had in some record whose file left their field out.
    pub fn check_overwrite(&mut self, author: At, read: &Article, after: Version, agreed: &[Token]) {
        let before = version_of(read);
        let discarded = self.discarded.iter().filter(|(at, _)| *at == author).map(|&(_, token)| token);
        let discarded: Vec<_> = discarded.collect();
        let (kept, lost): (Vec<_>, Vec<_>) = before
            .into_iter()
            .zip(after)
            .filter(|(old, _)| old.number != 0)
            .partition(|&(old, new)| self.reaches([&discarded[..], &[new]].concat(), old));
        let revises_draft = !read.published && kept.iter().any(|(old, _)| !self.at_start.contains(old));
        for (old, new) in lost {
            if agreed.contains(&old) {
                self.count(FIRST_VALUES);
            } else if revises_draft && !self.only_on_dev.contains(&old) {
                self.count(REVISED_DRAFTS);
            } else {
                self.fail(
                    Rule::NothingIsOverwrittenUnseen,
                    format!("{new} replaced {old}, which its author never saw"),
                );
            }
            self.prefer(&[new], &[old]);
        }
    }

    fn reaches(&self, mut pending: Vec<Token>, wanted: Token) -> bool {
        let mut seen = BTreeSet::new();
        while let Some(token) = pending.pop() {
            if seen.insert(token) {
                pending.extend(self.supersedes.get(&token).into_iter().flatten());
            }
        }
        seen.contains(&wanted)
    }
}

/// The file of the newest intent among `records` that holds the article's fields, with its exact body beside it.
pub fn snapshot_of(git: &Git, records: &Files, live: &Article) -> Option<Post> {
    let folder = format!("snapshots/{}/", live.id);
    let stems = records.keys().filter(|path| path.starts_with(&folder));
    stems.filter_map(|path| path.strip_suffix(".before.txt")).rev().find_map(|stem| {
        let text = |suffix| records.get(&format!("{stem}.{suffix}")).map(|&blob| git.text(blob));
        let intent = serde_json::from_str::<Value>(&text("intent.json")?).unwrap();
        let fields = &intent["event"]["intent"]["before"]["article"];
        // A series stands in the body, or nowhere.
        let is_field = |token: &Token| token.slot < Slot::Series && token.number != 0;
        let has_fields = fields["published"] == live.published
            && version_of(live)
                .into_iter()
                .filter(is_field)
                .all(|token| fields.to_string().contains(&token.to_string()));
        (has_fields && text("before.txt")? == live.body_markdown)
            .then(|| Post::parse(&text("file.txt").unwrap()))
    })
}

/// The article's fields that a record shows beside a file that lacks them. That file left them as they were, and a
/// later one that sets them makes an ordinary update.
pub fn agreed_fields(git: &Git, records: &Files, live: &Article) -> Vec<Token> {
    let (folder, key) = (format!("snapshots/{}/", live.id), key_in(&live.body_markdown));
    let mut agreed = Vec::new();
    for stem in records
        .keys()
        .filter(|path| path.starts_with(&folder))
        .filter_map(|path| path.strip_suffix(".after.txt"))
    {
        let text = |suffix| records.get(&format!("{stem}.{suffix}")).map(|&blob| git.text(blob));
        let recorded = [text("written.json"), text("base.json"), text("after.txt")]
            .into_iter()
            .flatten()
            .collect::<String>();
        let file = Post::parse(&text("file.txt").unwrap()).version();
        let left_out = file.into_iter().filter(|token| token.number == 0).map(|token| token.slot);
        agreed.extend(left_out.map(|slot| slot.find(key, &recorded)));
    }
    agreed
}

/// An intent among `records` that has no outcome there.
pub fn open_intent(records: &Files) -> Option<&String> {
    let rev = |path: &'_ String| path.rsplit('/').next()?.split(['-', '.']).nth(1).map(str::to_owned);
    let is_outcome = |path: &&String| {
        [".written.json", ".missing.json", ".failed.json"].iter().any(|end| path.ends_with(end))
    };
    let ended: BTreeSet<_> = records.keys().filter(is_outcome).map(rev).collect();
    records.keys().find(|path| path.ends_with(".intent.json") && !ended.contains(&rev(path)))
}
