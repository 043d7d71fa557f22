//! Whether a file has most of an article's body: over half of the words of both.
//!
//! Any two texts share half of their vocabulary, so a word counts as shared only in a *run*: together with its
//! neighbours in the line. Runs that three articles have, such as those of a footer, say nothing and are left out.

use std::{cmp::Reverse, hash::BuildHasher, ops::Range};

use foldhash::{HashMap, HashSet, fast::FixedState};

/// How many articles are compared closely with one file, which keeps the search linear.
const CANDIDATES: usize = 4;

/// Files and articles go by their positions in the lists that [`Self::new`] was given.
pub struct Similarity {
    files: Vec<Text>,
    /// The versions of each article.
    articles: Vec<Vec<Text>>,
    holders: HashMap<Run, Holders>,
}

/// How many bytes a file and an article share, if that is most of both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    /// Leaving out what any other article has too.
    pub surely: Option<usize>,
    /// Counting what one other article has too, which may be a second copy or just the same footer.
    pub perhaps: Option<usize>,
    /// Two bodies that are all boilerplate can still be the same.
    pub is_all: bool,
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
    pub fn new<'a>(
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
    pub fn candidates(&self, file: usize) -> Vec<usize> {
        let (mut votes, mut own_runs) = (HashMap::<usize, usize>::default(), 0);
        for holders in self.files[file].runs.iter().map(|run| self.holders[run]) {
            own_runs += usize::from(holders.is_telling(1));
            for article in holders.articles.iter().filter(|_| holders.is_telling(2)) {
                *votes.entry(article).or_default() += 1;
            }
        }
        // A run vouches for three words at most, and half of the words are needed.
        let is_possible =
            |&(article, votes): &(usize, usize)| article < self.articles.len() && 6 * votes > own_runs;
        let mut ranked: Vec<_> = votes.into_iter().filter(is_possible).collect();
        ranked.sort_unstable_by_key(|&(article, votes)| (Reverse(votes), article));
        ranked.into_iter().take(CANDIDATES).map(|(article, _)| article).collect()
    }

    pub fn shared(&self, file: usize, article: usize) -> Shared {
        let file = &self.files[file];
        let with = |most_articles| {
            self.articles[article]
                .iter()
                .filter_map(|version| self.most_of(file, version, most_articles))
                .max()
        };
        let is_all =
            !file.runs.is_empty() && self.articles[article].iter().any(|version| version.runs == file.runs);
        Shared { surely: with(1), perhaps: with(2), is_all }
    }

    fn most_of(&self, file: &Text, article: &Text, most_articles: u8) -> Option<usize> {
        let is_telling = |run: &Run| self.holders[run].is_telling(most_articles);
        let shared = file.share_in(article, is_telling).zip(article.share_in(file, is_telling));
        shared.map(|(ours, theirs)| ours.min(theirs))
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

    /// The bytes of the lines that share words with `other`, if over half of the words that count are shared.
    fn share_in(&self, other: &Text, is_telling: impl Fn(&Run) -> bool) -> Option<usize> {
        let theirs: HashSet<Run> = other.runs.iter().copied().collect();
        let (mut counted, mut shared, mut bytes) = (0, 0, 0);
        for (span, length) in &self.lines {
            let runs = &self.runs[span.clone()];
            let shared_here = words_covered(runs, |run| theirs.contains(run) && is_telling(run));
            counted += words_covered(runs, &is_telling);
            shared += shared_here;
            bytes += if shared_here > 0 { *length } else { 0 };
        }
        (2 * shared > counted).then_some(bytes)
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
        let shared = similarity.shared(0, 0);
        assert!(shared.perhaps.is_none() || similarity.candidates(0) == [0]);
        shared
    }

    #[test]
    fn an_edit_a_reflow_and_a_move_keep_most_of_a_body() {
        let (first, second) = KNOTS.split_once("\n\n").unwrap();
        for edited in [
            KNOTS.replace("slip", "slide").replace("easy", "simple"),
            KNOTS.replace(" that ", "\nthat "),
            format!("{second}\n\n{first}"),
        ] {
            assert!(shared(&edited, KNOTS, &[]).surely.is_some(), "{edited}");
        }
        assert!(shared("Tie it well.", "Tie it.", &[]).surely.is_some());
        assert!(
            shared(
                "結び目を作る。強く引く。そして待つ。最後に解く。",
                "結び目を作る。強く引く。そして待つ。",
                &[]
            )
            .surely
            .is_some()
        );
    }

    #[test]
    fn it_takes_over_half_of_both() {
        let longer = [KNOTS, TIDES, FOOTER].join("\n\n");
        for (file, article) in [(KNOTS, TIDES), (KNOTS, &*longer), (&longer, KNOTS), ("", "")] {
            assert_eq!(shared(file, article, &[]), Shared::default());
        }
    }

    #[test]
    fn the_same_words_in_another_order_are_another_text() {
        let reversed: Vec<_> = FOOTER.split(' ').rev().collect();
        assert_eq!(shared(&reversed.join(" "), FOOTER, &[]), Shared::default());
    }

    #[test]
    fn a_footer_counts_for_less_the_more_articles_have_it() {
        let [file, article, second, third] = ["Knots hold.", "Tides turn.", "Sails flap.", "Oars dip."]
            .map(|own| format!("{own}\n\n{FOOTER}"));
        let bytes = Some(FOOTER.len() + 1);
        assert_eq!(shared(&file, &article, &[]), Shared { surely: bytes, perhaps: bytes, is_all: false });
        assert_eq!(
            shared(&file, &article, &[&second]),
            Shared { surely: None, perhaps: bytes, is_all: false }
        );
        assert_eq!(shared(&file, &article, &[&second, &third]), Shared::default());
    }
}
