//! The history that a seed stands for.

use crate::{
    history::{At, CHECKOUTS, Command, History, Key, Mishap, Moment, Setup, Shape, Step},
    post::Slot,
};

pub fn history(seed: u64) -> History {
    let mut dice =
        Dice { state: seed, first_articles: 0, articles: 0, checkouts: 1, at: 0, key: 0, paths: Paths::Kept };
    dice.checkouts += dice.below(CHECKOUTS);
    dice.articles = 1 + dice.below(3);
    dice.first_articles = dice.articles;
    dice.paths = dice.pick(&[Paths::Freed, Paths::PassedOn]);
    let setup = Setup {
        articles: (0..dice.articles).map(|_| dice.shape()).collect(),
        has_bases: !dice.one_in(4),
        // Rare, since each fetch and push starts several processes.
        push: dice.one_in(20),
        rate_limits: dice.one_in(3),
        manual_jobs: dice.one_in(3),
        small_pages: dice.one_in(6),
        settles_by_pull: dice.one_in(2),
    };
    let steps = (0..2 + dice.below(4)).flat_map(|_| dice.sitting()).collect();
    History { setup, steps }
}

/// A new post at the path of a draft that has no file is that draft rewritten, for all that anyone can tell. So
/// a history either deletes files, or gives one path to a new post.
#[derive(Clone, Copy, PartialEq)]
enum Paths {
    Freed,
    PassedOn,
    Kept,
}

struct Dice {
    state: u64,
    paths: Paths,
    /// How many articles every checkout starts with.
    first_articles: usize,
    articles: usize,
    checkouts: usize,
    /// The checkout and the article in play. Faults need several steps that meet on one article.
    at: At,
    key: Key,
}

impl Dice {
    /// SplitMix64, written out so that a seed means the same history after any upgrade.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn checkout(&mut self) -> At {
        self.below(self.checkouts)
    }

    fn article(&mut self) -> Key {
        if self.one_in(3) {
            self.key = self.below(self.articles);
        }
        self.key
    }

    fn shape(&mut self) -> Shape {
        Shape {
            bare: self.one_in(2),
            has_id: self.one_in(2),
            fence: self.one_in(2),
            published: self.one_in(2),
            tagged: !self.one_in(4),
            described: self.one_in(2),
            image: self.one_in(3),
            link: self.one_in(4),
        }
    }

    /// Someone sits down at a checkout, does a few things, and runs byline.
    fn sitting(&mut self) -> Vec<Step> {
        if self.one_in(2) {
            self.at = self.checkout();
        }
        match self.below(12) {
            0 => return self.lost_create(),
            1 => return self.edit_during_a_wait(),
            _ => {}
        }
        let mut steps: Vec<_> = (0..self.below(5)).map(|_| self.change()).collect();
        if self.one_in(2) {
            steps.push(Step::Commit(self.at));
        }
        let command = self.command();
        if matches!(command, Command::Rollback(_) | Command::Undo(_)) && !self.one_in(4) {
            let edit = Step::Edit(self.at, self.key, self.pick(&Slot::ALL));
            steps.extend([edit, Step::Commit(self.at), Step::Byline(self.at, Command::Apply, Vec::new())]);
        }
        let mishaps = (0..self.pick(&[0, 0, 1, 1, 1, 2, 3])).map(|_| self.mishap()).collect();
        steps.push(Step::Byline(self.at, command, mishaps));
        if matches!(command, Command::SavePlan) {
            steps.extend((0..self.below(2)).map(|_| self.change()));
            let at = if self.one_in(3) { self.checkout() } else { self.at };
            let mishaps = (0..self.below(3)).map(|_| self.mishap()).collect();
            steps.push(Step::Byline(at, Command::ApplySaved, mishaps));
        }
        steps
    }

    /// A create goes unanswered, and then its title no longer finds it. Chance alone seldom lines this up.
    fn lost_create(&mut self) -> Vec<Step> {
        let (at, new_file) = (self.at, self.new_file());
        let late = Mishap::LandsLate { requests: self.below(6) };
        let lost =
            self.pick(&[&Mishap::DropAfter, &Mishap::DieAfter, &Mishap::ErrorAfter(422), &late]).clone();
        let retitle = if self.one_in(3) {
            Step::Browser(self.key, Slot::Title)
        } else {
            Step::Edit(at, self.key, Slot::Title)
        };
        vec![new_file, Step::Byline(at, Command::Apply, vec![(Moment::Write(0), lost)]), retitle]
    }

    /// An article is edited in the browser while its write is held up.
    fn edit_during_a_wait(&mut self) -> Vec<Step> {
        let (at, key) = (self.at, self.article());
        let edit = Mishap::Meanwhile(Step::Browser(key, self.pick(&Slot::ALL)).into());
        let (moment, wait) = match self.one_in(2) {
            true => (Moment::Prompt, Mishap::Meanwhile(Step::Wait { seconds: 4 }.into())),
            false => (Moment::Write(0), Mishap::Throttled { seconds: 5 }),
        };
        let apply = Step::Byline(at, Command::Apply, vec![(moment, edit), (moment, wait)]);
        vec![Step::Edit(at, key, self.pick(&Slot::ALL)), apply]
    }

    fn new_file(&mut self) -> Step {
        Step::NewFile(self.at, self.new_shape())
    }

    fn new_shape(&mut self) -> Shape {
        self.key = self.articles;
        self.articles += 1;
        Shape { bare: false, ..self.shape() }
    }

    /// Something that makes a path or an id a poor guide to which article a file is.
    fn shuffle(&mut self) -> Step {
        let (at, key) = (self.at, self.article());
        let [one, other] = [(); 2].map(|()| self.below(self.first_articles));
        match (self.below(6), self.paths) {
            (0, _) => Step::StartFrom(at, key, self.new_shape()),
            (1, _) => Step::ApplyBesideCopy(at, key),
            (2, Paths::Freed) => Step::Delete(at, key),
            (3, Paths::Freed) => Step::MoveOnto(at, one, other),
            (2 | 3, Paths::PassedOn) => {
                self.paths = Paths::Kept;
                Step::MakeRoom(at, one, self.new_shape())
            }
            _ => Step::Swap(at, one, other),
        }
    }

    fn change(&mut self) -> Step {
        let at = self.at;
        match self.below(38) {
            0..13 => Step::Edit(at, self.article(), self.pick(&Slot::ALL)),
            13 => Step::TogglePublished(at, self.article()),
            14..17 => self.new_file(),
            17 => Step::Rename(at, self.article()),
            18 => Step::Commit(at),
            19 | 20 => Step::Switch(at),
            21 | 22 => Step::Reset(at, self.below(4)),
            23..27 => Step::Merge { at, from: self.checkout(), squash: self.one_in(4) },
            27 => Step::Job { at, from: self.checkout() },
            28..33 => self.shuffle(),
            33 => Step::CopyLedger { at, from: self.checkout() },
            _ => self.elsewhere(),
        }
    }

    fn elsewhere(&mut self) -> Step {
        match self.below(5) {
            0..3 => Step::Browser(self.article(), self.pick(&Slot::ALL)),
            3 => Step::RunJobs,
            _ => Step::Wait { seconds: self.pick(&[2, 4, 30, 600]) },
        }
    }

    fn command(&mut self) -> Command {
        match self.below(20) {
            0..9 => Command::Apply,
            9 => Command::ApplyOnly(self.article()),
            10 => Command::Overwrite(self.article()),
            11 | 12 => Command::SavePlan,
            13 => Command::ApplySaved,
            14..17 => Command::Pull { keep_file: self.one_in(4) },
            17 | 18 => Command::Rollback(self.article()),
            _ => Command::Undo(self.below(3)),
        }
    }

    fn mishap(&mut self) -> (Moment, Mishap) {
        let nth = self.pick(&[0, 0, 0, 1, 2]);
        let moment = match self.below(8) {
            0 => Moment::Read(self.below(4)),
            1 => Moment::Prompt,
            2 | 3 => Moment::AfterWrite(nth),
            _ => Moment::Write(nth),
        };
        let mishap = match self.below(if moment == Moment::Prompt { 9 } else { 24 }) {
            0..4 => Mishap::Meanwhile(self.elsewhere().into()),
            4 => Mishap::Meanwhile(Step::Wait { seconds: 4 }.into()),
            5 => Mishap::Meanwhile(Step::Byline(self.checkout(), Command::Apply, Vec::new()).into()),
            6 => Mishap::CtrlC,
            7 => Mishap::CommitFails,
            8 => Mishap::PrivateRefFails,
            9 => Mishap::Refused,
            10 => Mishap::DropBefore,
            11 | 12 => Mishap::DropAfter,
            13 => Mishap::ErrorAfter(self.pick(&[500, 502, 422])),
            14 => Mishap::Error(self.pick(&[500, 503, 422, 401])),
            15 => Mishap::Throttled { seconds: self.pick(&[1, 5, 30]) },
            16 | 17 => Mishap::LandsLate { requests: self.below(8) },
            18 => Mishap::Ignored,
            19 => Mishap::Pretended,
            20 => Mishap::Outage,
            21 => Mishap::DieBefore,
            _ => Mishap::DieAfter,
        };
        (moment, mishap)
    }
}
