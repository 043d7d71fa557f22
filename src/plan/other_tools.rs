//! What devto-cli and dev-to-git make of a file's images, faults included. A live article that equals the
//! result was written by that tool and edited by nobody, so a write that repairs it loses nothing.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};

use crate::{
    content::{Content, Key, Part, Value},
    forem::same,
    source::{Source, without_dots},
};

/// The start of an image's address, with room for a branch whose name has slashes.
static ROOT: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(https://raw\.githubusercontent\.com/(?:[^/\s]+/){3})([^/\s]+/)?([^/\s]+/)?"));
/// The tools' patterns are greedy: each takes everything from a line's first image to its last link.
static CLI_IMAGE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"!\[(.*)\]\(([^ ]*?) *?( (?:'.*'|".*"))? *?\)"#));
static GIT_SPAN: LazyLock<Regex> = LazyLock::new(|| compile(r"!\[.*\]\(\./.*\)"));
static GIT_IMAGE: LazyLock<Regex> = LazyLock::new(|| compile(r"!\[(.*)\]\(([^ )]*)( '.*')?\)"));
const MOST_ROOTS: usize = 32;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Whether `live` has, in each of `parts`, what one of the tools would send for `file`.
pub(crate) fn is_rewrite_of(file: &Source, live: &Content, parts: &[Part]) -> bool {
    let texts = live.text(Key::CoverImage).into_iter().chain([&*live.body]);
    let mut roots = BTreeSet::new();
    for found in texts.flat_map(|text| ROOT.captures_iter(text)) {
        let mut root = String::new();
        for name in found.iter().skip(1).flatten() {
            root += name.as_str();
            roots.insert(root.clone());
        }
    }
    let (typed, path) = (&file.typed, file.path.as_str());
    let mut roots = Vec::from_iter(roots);
    roots.sort_by_key(String::len);
    roots.iter().take(MOST_ROOTS).any(|root| {
        // dev-to-git cuts two characters off a listed path, whether or not they are `./`.
        let sent = [
            as_devto_cli(typed, path, root),
            as_dev_to_git(typed, path, root),
            as_dev_to_git(typed, cut(path), root),
        ];
        sent.iter().any(|sent| {
            parts.iter().all(|&part| {
                matches!(part, Part::Body | Part::Field(Key::CoverImage)) && same(part, sent, live)
            })
        })
    })
}

fn as_devto_cli(typed: &Content, path: &str, root: &str) -> Content {
    let address = |target: &str| {
        let joined = format!("{path}/../{target}").replace('\\', "/");
        format!("{root}{}", without_dots(&joined).unwrap_or(joined))
    };
    let body = CLI_IMAGE.replace_all(&typed.body, |image: &Captures| {
        let rest = image.get(2).and_then(|target| typed.body[target.start()..].lines().next());
        match image[2].is_empty() || rest.is_some_and(|rest| rest.contains("://")) {
            true => image[0].to_owned(),
            false => format!("![{}]({}{})", &image[1], address(&image[2]), title(image)),
        }
    });
    let mut fields = typed.fields.clone();
    let cover = typed.text(Key::CoverImage).filter(|cover| !cover.contains("://"));
    fields.extend(cover.map(|cover| (Key::CoverImage, Value::Text(address(cover)))));
    Content { fields, body: body.into() }
}

fn as_dev_to_git(typed: &Content, path: &str, root: &str) -> Content {
    let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
    let body = GIT_SPAN.replace_all(&typed.body, |span: &Captures| {
        match GIT_IMAGE.captures(&span[0]).filter(|image| !image[2].is_empty()) {
            Some(image) => format!("![{}]({root}{folder}/{}{})", &image[1], cut(&image[2]), title(&image)),
            None => span[0].to_owned(),
        }
    });
    Content { fields: typed.fields.clone(), body: body.into() }
}

fn title<'a>(image: &Captures<'a>) -> &'a str {
    image.get(3).map_or("", |title| title.as_str())
}

fn cut(text: &str) -> &str {
    text.char_indices().nth(2).map_or("", |(at, _)| &text[at..])
}
