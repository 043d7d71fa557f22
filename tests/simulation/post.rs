//! Articles as the simulation writes and reads them, without byline's parser.
//!
//! An article is a few slots, and every edit puts a token that has never been used into one of them.

use std::{collections::BTreeMap, fmt, ops::Range};

use byline::testing::sandbox::Article;

use crate::history::{Key, Shape};

/// Every post ends so, as on a real blog.
const FOOTER: &str = "Thanks for reading, and do come back next week for more of the same.";
const LINK: &str = "See [the first](";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Title,
    Tag,
    Cover,
    Description,
    Series,
    Opening,
    Middle,
    Ending,
}

/// What a slot holds, spelt like `middle2x17`. Number 0 is an empty slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token {
    pub key: Key,
    pub slot: Slot,
    pub number: usize,
}

/// One token for each of [`Slot::ALL`].
pub type Version = [Token; 8];

/// An article's file.
#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    pub key: Key,
    /// Each front matter key, and everything between its colon and the next key.
    head: BTreeMap<String, String>,
    pub body: String,
}

impl Slot {
    pub const ALL: [Self; 8] = [
        Self::Title,
        Self::Tag,
        Self::Cover,
        Self::Description,
        Self::Series,
        Self::Opening,
        Self::Middle,
        Self::Ending,
    ];

    fn name(self) -> &'static str {
        ["title", "tag", "cover", "description", "series", "opening", "middle", "ending"][self as usize]
    }

    pub fn field(self) -> Option<&'static str> {
        ["title", "tags", "cover_image", "description", "series"].get(self as usize).copied()
    }

    pub fn find(self, key: Key, text: &str) -> Token {
        let found = text.split_once(&format!("{}{key}x", self.name()));
        Token { key, slot: self, number: found.and_then(|(_, rest)| leading_number(rest)).unwrap_or(0) }
    }
}

impl Token {
    /// The token as the value of its field, or as its paragraph.
    pub fn value(self) -> String {
        match self.slot {
            Slot::Title => format!("About {self}"),
            Slot::Tag | Slot::Description | Slot::Series => self.to_string(),
            Slot::Cover => format!("https://example.com/{self}.png"),
            _ => format!("Here stands {self}."),
        }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}x{}", self.slot.name(), self.key, self.number)
    }
}

fn leading_number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The article that a file, a live body or a create's payload belongs to.
pub fn key_in(text: &str) -> Key {
    leading_number(text.split_once("Here stands opening").expect("every body has an opening").1).unwrap()
}

pub fn version_of(live: &Article) -> Version {
    let (key, tags) = (key_in(&live.body_markdown), live.tags.join(" "));
    Slot::ALL.map(|slot| match slot {
        Slot::Title => slot.find(key, &live.title),
        Slot::Tag => slot.find(key, &tags),
        Slot::Cover => slot.find(key, live.main_image.as_deref().unwrap_or_default()),
        Slot::Description => slot.find(key, &live.description),
        Slot::Series => slot.find(key, live.series.as_deref().unwrap_or_default()),
        // A description in the front matter may quote an older paragraph.
        _ => slot.find(key, live.body_markdown.rsplit("\n---\n").next().unwrap()),
    })
}

impl Post {
    pub fn new(version: Version, shape: Shape) -> Self {
        let [title, tag, cover, description, series, opening, middle, ending] = version;
        let (key, only_if) =
            (title.key, |is_wanted: bool, text: &'static str| if is_wanted { text } else { "" });
        let prose =
            |words: Range<usize>| Vec::from_iter(words.map(|word| format!("w{key}n{word}"))).join(" ");
        let body = format!(
            "{}\n\n## One\n\n{}\n\n{}{}\n\n## Two\n\n{}\n\n{}{}\n\n{}{FOOTER}\n",
            opening.value(),
            prose(0..25),
            only_if(shape.image, "![A picture](../picture.png)\n\n"),
            middle.value(),
            prose(25..50),
            only_if(shape.fence, "```\nmake all\n```\n\n"),
            ending.value(),
            only_if(shape.link && key > 0, "See [the first](./0.md).\n\n"),
        );
        let mut post = Self { key, head: BTreeMap::new(), body };
        // DEV shows a series only where the article has front matter.
        let optional =
            [(tag, shape.tagged), (description, shape.described), (series, shape.described && !shape.bare)];
        let optional = optional.into_iter().filter_map(|(token, is_wanted)| is_wanted.then_some(token));
        [title, cover].into_iter().chain(optional).for_each(|token| post.put(token));
        post.set("published", shape.published);
        post
    }

    pub fn parse(text: &str) -> Self {
        let (head, body) = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).unwrap();
        let mut entries: Vec<(String, String)> = Vec::new();
        for line in head.lines() {
            match line.split_once(':').filter(|_| !line.starts_with([' ', '-'])) {
                Some((name, value)) => entries.push((name.into(), value.into())),
                None => entries.last_mut().unwrap().1 += &format!("\n{line}"),
            }
        }
        Self { key: key_in(body), head: entries.into_iter().collect(), body: body.trim_start().into() }
    }

    pub fn version(&self) -> Version {
        Slot::ALL.map(|slot| {
            let text = slot.field().map_or(Some(&self.body), |name| self.head.get(name));
            slot.find(self.key, text.map_or("", String::as_str))
        })
    }

    pub fn put(&mut self, token: Token) {
        match token.slot.field() {
            Some(name) if token.number == 0 => _ = self.head.remove(name),
            Some(name) => self.set(name, token.value()),
            None => {
                self.body = self.body.replace(&self.version()[token.slot as usize].value(), &token.value())
            }
        }
    }

    pub fn set(&mut self, name: &str, value: impl fmt::Display) {
        self.head.insert(name.into(), format!(" {value}"));
    }

    pub fn id(&self) -> Option<u64> {
        self.head.get("id")?.trim().parse().ok()
    }

    pub fn set_id(&mut self, id: Option<u64>) {
        self.head.remove("id");
        id.into_iter().for_each(|id| self.set("id", id));
    }

    /// Points the link at `address`, or takes it out.
    pub fn relink(&mut self, address: Option<&str>) {
        let Some(line) = self.body.lines().find(|line| line.starts_with(LINK)) else { return };
        let new = address.map(|address| format!("{LINK}{address}).\n\n")).unwrap_or_default();
        self.body = self.body.replace(&format!("{line}\n\n"), &new);
    }

    pub fn is_published(&self) -> bool {
        self.head.get("published").is_some_and(|value| value.trim() == "true")
    }

    /// Merges line by line, as git would. `resolve` writes a new token where both sides changed a slot.
    pub fn merge(
        base: Option<&Self>,
        ours: &Self,
        theirs: &Self,
        mut resolve: impl FnMut(Token, Token) -> Token,
    ) -> Self {
        let mut merged = ours.clone();
        for name in ours.head.keys().chain(theirs.head.keys()) {
            if ours.head.get(name) == base.and_then(|base| base.head.get(name)) {
                merged.head.remove(name);
                merged.head.extend(theirs.head.get(name).map(|value| (name.clone(), value.clone())));
            }
        }
        for (ours, theirs) in ours.version().into_iter().zip(theirs.version()).filter(|(a, b)| a != b) {
            merged.put(match base.map(|base| base.version()[ours.slot as usize]) {
                Some(base) if base == ours => theirs,
                Some(base) if base == theirs => ours,
                _ => resolve(ours, theirs),
            });
        }
        merged
    }
}

impl fmt::Display for Post {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "---")?;
        self.head.iter().try_for_each(|(name, value)| writeln!(f, "{name}:{value}"))?;
        write!(f, "---\n\n{}", self.body)
    }
}

/// The two sides of a text with conflict markers.
pub fn conflict_sides(text: &str) -> Option<[Post; 2]> {
    let side = |wanted: char| {
        let mut section = '>';
        let lines = text.split_inclusive('\n').filter(|line| {
            let marker = "<|=>".chars().find(|&mark| line.starts_with(&mark.to_string().repeat(7)));
            section = marker.unwrap_or(section);
            marker.is_none() && (section == '>' || section == wanted)
        });
        Post::parse(&lines.collect::<String>())
    };
    text.contains("<<<<<<<").then(|| ['<', '='].map(side))
}
