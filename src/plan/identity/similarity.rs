//! How much of an article's body a file has.
//!
//! Any two texts share half of their vocabulary, so a word counts as shared only in a *run*: together with its
//! neighbours in the line. Runs that three articles have, such as those of a footer, say nothing and are left out.

use std::{cmp::Reverse, hash::BuildHasher, ops::Range};

use foldhash::{HashMap, HashSet, fast::FixedState};

/// Short texts repeat by chance, so this much must be shared where nothing but the text speaks for a pair.
const LEAST_BYTES: usize = 200;
/// The same, for two bodies that are word for word alike.
const LEAST_IDENTICAL_BYTES: usize = 60;

/// How many articles are compared closely with one file, which keeps the search linear.
const CANDIDATES: usize = 4;

/// Files and articles go by their positions in the lists that [`Self::new`] was given.
pub(crate) struct Similarity {
    files: Vec<Text>,
    /// The versions of each article.
    articles: Vec<Vec<Text>>,
    holders: HashMap<Run, Holders>,
}

/// What a file and an article share, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shared {
    #[default]
    Little,
    /// Most, but a second article has that too. It may be a second copy, or just have the same footer.
    WithAnother,
    /// Over half of the words of both, or nearly all of the article's. The rest may be what makes it another post.
    Most,
    /// Over half of the words of both, and nearly all of the article's.
    NearlyAll,
}

/// How one text fares in another.
#[derive(Default)]
struct Overlap {
    counted: usize,
    shared: usize,
    /// Of the lines that share words.
    bytes: usize,
    /// The words of the lines that are gone, in all and in the longest passage.
    lost: usize,
    longest_loss: usize,
}

/// The hash of a word and its two neighbours.
type Run = u64;

struct Text {
    /// One for each word.
    runs: Vec<Run>,
    /// The runs of each line, and its length in bytes.
    lines: Vec<(Range<usize>, usize)>,
}

/// Who has a run. Counting stops at three, where the run is left out.
#[derive(Clone, Copy, Default)]
struct Holders {
    articles: Few,
    files: Few,
}

#[derive(Clone, Copy, Default)]
struct Few {
    count: u8,
    first: [u32; 2],
}

impl Similarity {
    /// `others` are the remaining articles of the account, which only tell what is common.
    pub(crate) fn new<'a>(
        files: impl Iterator<Item = &'a str>,
        articles: impl Iterator<Item = Vec<&'a str>>,
        others: impl Iterator<Item = &'a str>,
    ) -> Self {
        let files: Vec<_> = files.map(Text::new).collect();
        let articles: Vec<_> =
            articles.map(|versions| Vec::from_iter(versions.into_iter().map(Text::new))).collect();
        let mut holders: HashMap<Run, Holders> = HashMap::default();
        for (position, text) in files.iter().enumerate() {
            text.runs.iter().for_each(|&run| holders.entry(run).or_default().files.add(position));
        }
        for (position, versions) in articles.iter().enumerate() {
            let runs = versions.iter().flat_map(|text| &text.runs);
            runs.for_each(|&run| holders.entry(run).or_default().articles.add(position));
        }
        for (position, body) in (articles.len()..).zip(others) {
            for run in Text::new(body).runs {
                holders.entry(run).and_modify(|holders| holders.articles.add(position));
            }
        }
        Self { files, articles, holders }
    }

    /// The articles that have enough of the file's runs to be worth comparing.
    pub(crate) fn candidates(&self, file: usize) -> Vec<usize> {
        let (mut votes, mut own_runs) = (HashMap::<usize, usize>::default(), 0);
        for holders in self.files[file].runs.iter().map(|run| self.holders[run]) {
            own_runs += usize::from(holders.is_telling(1));
            for article in holders.articles.iter().filter(|_| holders.articles.count < 3) {
                *votes.entry(article).or_default() += 1;
            }
        }
        // A run vouches for three words at most, and half of the words of one text are needed.
        let is_possible = |&(article, votes): &(usize, usize)| {
            let mut versions = self.articles.get(article).into_iter().flatten();
            versions.any(|version| 6 * votes > own_runs.min(version.runs.len()))
        };
        let mut ranked: Vec<_> = votes.into_iter().filter(is_possible).collect();
        ranked.sort_unstable_by_key(|&(article, votes)| (Reverse(votes), article));
        ranked.into_iter().take(CANDIDATES).map(|(article, _)| article).collect()
    }

    /// `is_alone` if nothing but the text speaks for the pair.
    pub(crate) fn shared(&self, file: usize, article: usize, is_alone: bool) -> Shared {
        let (file, least) = (&self.files[file], if is_alone { LEAST_BYTES } else { 0 });
        let compare = |version: &Text, most_articles| {
            let is_telling = |run: &Run| self.holders[run].is_telling(most_articles);
            let (ours, theirs) = (file.overlap(version, is_telling), version.overlap(file, is_telling));
            match (ours.is_most() && theirs.is_most(), theirs.is_nearly_all()) {
                _ if ours.bytes.min(theirs.bytes) < least => Shared::Little,
                (true, true) => Shared::NearlyAll,
                (true, false) => Shared::Most,
                (false, true) if theirs.bytes >= LEAST_BYTES => Shared::Most,
                (false, _) => Shared::Little,
            }
        };
        // New files that repeat a body do not make it boilerplate.
        let is_only_holder = |run: &Run| self.holders[run].articles.count == 1;
        let versions = self.articles[article].iter().map(|version| match compare(version, 1) {
            Shared::Little
                if version.runs == file.runs
                    && file.overlap(file, is_only_holder).bytes >= LEAST_IDENTICAL_BYTES =>
            {
                Shared::Most
            }
            Shared::Little => compare(version, 2).min(Shared::WithAnother),
            shared => shared,
        });
        versions.max().unwrap_or_default()
    }

    /// Whether the two are word for word alike, be it all boilerplate.
    pub(crate) fn is_identical(&self, file: usize, article: usize) -> bool {
        let file = &self.files[file];
        !file.runs.is_empty() && self.articles[article].iter().any(|version| version.runs == file.runs)
    }
}

impl Overlap {
    fn is_most(&self) -> bool {
        2 * self.shared > self.counted
    }

    /// Edits are scattered, whereas another post with the same footer lacks a whole passage.
    fn is_nearly_all(&self) -> bool {
        4 * self.lost < self.counted && 10 * self.longest_loss < self.counted
    }
}

impl Text {
    fn new(body: &str) -> Self {
        let hasher = FixedState::default();
        let (mut runs, mut lines, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        for line in body.lines() {
            hashes.clear();
            hashes.extend([0].into_iter().chain(words(line).map(|word| hasher.hash_one(word))).chain([0]));
            let start = runs.len();
            runs.extend(hashes.windows(3).map(|run| hasher.hash_one(run)));
            lines.extend((runs.len() > start).then_some((start..runs.len(), line.len() + 1)));
        }
        Self { runs, lines }
    }

    fn overlap(&self, other: &Text, is_telling: impl Fn(&Run) -> bool) -> Overlap {
        let theirs: HashSet<Run> = other.runs.iter().copied().collect();
        let (mut overlap, mut loss) = (Overlap::default(), 0);
        for (span, length) in &self.lines {
            let runs = &self.runs[span.clone()];
            let counted = words_covered(runs, &is_telling);
            let shared = words_covered(runs, |run| theirs.contains(run) && is_telling(run));
            let is_kept = 2 * shared > counted;
            loss = if is_kept { 0 } else { loss + counted };
            overlap.counted += counted;
            overlap.shared += shared;
            overlap.bytes += if shared > 0 { *length } else { 0 };
            overlap.lost += if is_kept { 0 } else { counted };
            overlap.longest_loss = overlap.longest_loss.max(loss);
        }
        overlap
    }
}

/// How many words of a line stand in one of its `chosen` runs.
fn words_covered(runs: &[Run], chosen: impl Fn(&Run) -> bool) -> usize {
    let (mut covered, mut end) = (0, 0);
    for (middle, _) in runs.iter().enumerate().filter(|(_, run)| chosen(run)) {
        let start = middle.saturating_sub(1).max(end);
        end = (middle + 2).min(runs.len());
        covered += end - start;
    }
    covered
}

/// An address is one word, so that an image weighs the same as a path and as a URL. In a script without
/// spaces, a clause is one.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| if c.is_ascii() { c.is_ascii_whitespace() } else { !c.is_alphanumeric() };
    line.split(is_gap)
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()))
        .filter(|word| !word.is_empty())
}

impl Holders {
    /// One of the files may be the article itself, so it is no further holder.
    fn is_telling(self, most_articles: u8) -> bool {
        self.articles.count <= most_articles && self.articles.count + self.files.count.saturating_sub(1) < 3
    }
}

impl Few {
    /// Holders come in order, each with all its runs.
    fn add(&mut self, holder: usize) {
        if self.count < 3 && self.iter().last() != Some(holder) {
            if let Some(free) = self.first.get_mut(usize::from(self.count)) {
                *free = holder as u32;
            }
            self.count += 1;
        }
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        self.first.into_iter().take(self.count.into()).map(|holder| holder as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KNOTS: &str =
        "A bowline makes a loop that will not slip under load.\n\nIt is easy to untie afterwards.";
    const TIDES: &str = "The tide turns twice a day, and it is easy to miss.\n\nA table tells the hour.";
    const FOOTER: &str = "Thanks for reading this far. If you liked it, follow me for one more post every week, tell \
                          your friends about it, and leave a comment with what you want to read next.";

    fn shared(file: &str, article: &str, others: &[&str]) -> Shared {
        let similarity =
            Similarity::new([file].into_iter(), [vec![article]].into_iter(), others.iter().copied());
        let shared = similarity.shared(0, 0, false);
        assert!(shared == Shared::Little || similarity.candidates(0) == [0]);
        shared
    }

    #[test]
    fn an_edit_a_reflow_and_a_move_keep_nearly_all_of_a_body() {
        let (first, second) = KNOTS.split_once("\n\n").unwrap();
        for edited in [
            KNOTS.replace("slip", "slide").replace("easy", "simple"),
            KNOTS.replace(" that ", "\nthat "),
            format!("{second}\n\n{first}"),
        ] {
            assert_eq!(shared(&edited, KNOTS, &[]), Shared::NearlyAll, "{edited}");
        }
        assert_eq!(shared("Tie it well.", "Tie it.", &[]), Shared::NearlyAll);
        let japanese = "結び目を作る。強く引く。そして待つ。";
        assert_eq!(shared(&format!("{japanese}最後に解く。"), japanese, &[]), Shared::NearlyAll);
    }

    #[test]
    fn it_takes_over_half_of_both_or_all_of_a_long_article() {
        let longer = [KNOTS, TIDES, FOOTER].join("\n\n");
        for (file, article) in [(KNOTS, TIDES), (KNOTS, &*longer), (&longer, KNOTS), ("", "")] {
            assert_eq!(shared(file, article, &[]), Shared::Little);
        }
        let grown = format!("{longer}\n\n{}", Vec::from_iter((0..99).map(|n| n.to_string())).join(" "));
        assert_eq!(shared(&grown, &longer, &[]), Shared::Most);
    }

    #[test]
    fn the_same_words_in_another_order_are_another_text() {
        let reversed: Vec<_> = FOOTER.split(' ').rev().collect();
        assert_eq!(shared(&reversed.join(" "), FOOTER, &[]), Shared::Little);
    }

    #[test]
    fn a_footer_counts_for_less_the_more_articles_have_it() {
        let [file, article, second, third] =
            [KNOTS, TIDES, "Sails flap.", "Oars dip."].map(|own| format!("{own}\n\n{FOOTER}"));
        assert_eq!(shared(&file, &article, &[]), Shared::Most);
        assert_eq!(shared(&file, &article, &[&second]), Shared::WithAnother);
        assert_eq!(shared(&file, &article, &[&second, &third]), Shared::Little);
    }
}
