//! What DEV already holds. A block that is there as it stands is not mended, so a mend never causes a write by itself.

use std::{cell::OnceCell, collections::HashMap};

use crate::{
    content::{Key, Live, body_meaning, markdown, references},
    forem::Stored,
    text::{lines_within, spliced},
};

/// Texts from DEV. The first that has a block, mended or not, decides for it.
#[derive(Default)]
pub struct Held<'a> {
    texts: Vec<HeldText<'a>>,
    articles: Vec<&'a Live>,
}

struct HeldText<'a> {
    text: &'a str,
    /// It may start with front matter, which is parsed only if a block is looked for.
    is_stored: bool,
    /// One for each way of [`Comparing`].
    plain: [OnceCell<Plain>; 2],
}

#[derive(Clone, Copy)]
pub enum Comparing {
    Exactly,
    /// For a text whose paths have no addresses yet.
    WithoutAddresses,
}

/// A text without what DEV changes by itself.
struct Plain {
    text: String,
    /// Where each line stands at which a block can start.
    lines: HashMap<Box<str>, Vec<usize>>,
}

impl<'a> Held<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts =
            texts.into_iter().map(|text| HeldText { text, is_stored: false, plain: Default::default() });
        Self { texts: texts.collect(), articles: Vec::new() }
    }

    /// `articles` are states of one article.
    pub fn in_articles(articles: Vec<&'a Live>) -> Self {
        let text = |&live: &&'a Live| HeldText {
            text: &live.body_markdown,
            is_stored: true,
            plain: Default::default(),
        };
        Self { texts: articles.iter().map(text).collect(), articles }
    }

    pub fn has_field(&self, key: Key, value: &str) -> bool {
        self.articles.iter().any(|live| live.content().text(key) == Some(value))
    }

    /// Whether the first text is `body`, as on most days. Then there is nothing to look for.
    pub fn has_all(&self, body: &str, comparing: Comparing) -> bool {
        self.texts.first().is_some_and(|held| {
            // Whether or not the lines before it are valid front matter, DEV then has each of its blocks.
            body_meaning(Stored::body_unparsed(held.text)) == body_meaning(body)
                || held.plain(comparing).text == plain(body, comparing)
        })
    }

    /// Whether DEV has the whole lines `block` as they are.
    pub fn has(&self, block: &str) -> bool {
        self.texts.iter().any(|held| held.has(block, Comparing::Exactly))
    }

    /// Whether `block` is to stay as it is, rather than become `mended`.
    pub fn keeps(&self, block: &str, mended: &str, comparing: Comparing) -> bool {
        let verdict = |held: &HeldText| {
            let has_mended = !mended.trim().is_empty() && held.has(mended, comparing);
            // If a mend only shortens the block, DEV seems to have both forms, and the block stays.
            let keeps = held.has(block, comparing) && (!has_mended || block.contains(mended.trim()));
            (keeps || has_mended).then_some(keeps)
        };
        self.texts.iter().find_map(verdict).unwrap_or(false)
    }
}

impl HeldText<'_> {
    fn plain(&self, comparing: Comparing) -> &Plain {
        self.plain[comparing as usize].get_or_init(|| {
            let text =
                plain(if self.is_stored { Stored::new(self.text).body() } else { self.text }, comparing);
            let mut lines: HashMap<_, Vec<_>> = HashMap::new();
            let code = markdown::code(&text);
            let is_in_code =
                |at: usize| at > 0 && markdown::covers(&code, at - 1) && markdown::covers(&code, at);
            // Lines inside code are skipped, so that an example of a block does not count as that block.
            for line in lines_within(&text, 0..text.len()).filter(|line| !is_in_code(line.start)) {
                lines.entry(text[line.clone()].trim_end().into()).or_default().push(line.start);
            }
            Plain { text, lines }
        })
    }

    fn has(&self, block: &str, comparing: Comparing) -> bool {
        let held = self.plain(comparing);
        let block = plain(block, comparing);
        let starts =
            held.lines.get(block.lines().next().unwrap_or_default().trim_end()).into_iter().flatten();
        let mut rests = starts.filter_map(|&start| held.text[start..].strip_prefix(block.trim_end()));
        rests.any(|rest| rest.trim_start_matches([' ', '\t']).starts_with('\n'))
    }
}

fn plain(text: &str, comparing: Comparing) -> String {
    let mut text = body_meaning(text);
    if let Comparing::WithoutAddresses = comparing {
        text = spliced(
            &text,
            references(&text, |found| {
                !["%%", "<!--", "# "].iter().any(|comment| found.address.contains(comment))
            })
            .into_iter()
            .map(|found| (found.span, "")),
        )
        .into();
    }
    let mut plain = String::with_capacity(text.len() + 2);
    for line in text.split('\n') {
        // DEV labels bare fences.
        let unlabelled = line.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+#-_ ".contains(c));
        let is_fence = ["```", "~~~"]
            .iter()
            .any(|fence| unlabelled.ends_with(fence) && line.trim_start().starts_with(fence));
        let is_one_word = !line[unlabelled.len()..].trim().contains(' ');
        plain.extend([if is_fence && is_one_word { unlabelled } else { line }, "\n"]);
    }
    plain
}
