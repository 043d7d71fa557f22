//! From an address in an article to the file that it names.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::project::{Project, slash_path};
use crate::{
    Problem, Result,
    content::{Reference, is_local, split_path},
};

impl Project {
    /// Whether `found` names a file of the repository: by a path, or as an image by the repository's own raw address.
    pub fn is_ours(&self, found: &Reference) -> bool {
        is_local(found.address) || (found.is_image && self.own_image(found.address).is_some())
    }

    /// The image that `address` names on the repository's own forge. It need not exist.
    pub fn own_image(&self, address: &str) -> Option<String> {
        self.forge.as_ref()?.path_at(address).filter(|path| is_image_file(path))
    }

    /// The file that `address` names in the article at `article`, relative to the repository's root.
    /// It need not exist. `None` if it lies outside the repository.
    pub fn target_of(&self, article: &str, address: &str) -> Option<String> {
        if let Some(path) = self.own_image(address) {
            return Some(path);
        }
        let (path, _) = split_path(address);
        let beside = format!("{}/../{path}", self.repo_path(article));
        if !path.starts_with('/') {
            return without_dots(&beside);
        }
        // GitHub reads a leading slash from the repository's root, and devto-cli from the article's folder.
        let candidates: Vec<_> = [&path, &self.repo_path(&path), &beside]
            .into_iter()
            .filter_map(|path| without_dots(path))
            .collect();
        candidates.iter().find(|path| self.work_dir.join(path).is_file()).or(candidates.first()).cloned()
    }

    /// Like [`Self::target_of`], for an image that must be a file in the repository.
    pub fn image_file(&self, article: &str, address: &str) -> Result<String, Problem> {
        let problem =
            |cause: &str, hint: &str| Problem::error("image", format!("the image `{address}` {cause}"), hint);
        let outside = || {
            problem(
                "lies outside the repository",
                "Copy it into the repository, or give its https:// address.",
            )
        };
        let path = self.target_of(article, address).ok_or_else(outside)?;
        let Some(real) = self.work_dir.join(&path).canonicalize().ok().filter(|real| real.is_file()) else {
            return Err(problem(
                "does not exist",
                "Correct the path, which starts from the article's folder. Letter case matters.",
            ));
        };
        real.strip_prefix(&self.work_dir).ok().and_then(slash_path).ok_or_else(outside)
    }

    /// The file that a wikilink in the article at `article` names. As in Obsidian, letter case and `.md` do not matter,
    /// the name may start at any folder, and the article's own folder comes first.
    pub fn file_named(&self, article: &str, name: &str) -> Option<&str> {
        let last_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let files = self.files_by_name.get_or_init(|| {
            let mut files: HashMap<_, Vec<_>> = HashMap::new();
            for path in self.find(&["**".to_owned()], &[]).unwrap_or_default() {
                files.entry(last_name(&path)).or_default().push(path);
            }
            files
        });
        [format!("{name}.md"), name.to_owned()].iter().find_map(|name| {
            let beside = without_dots(&format!("{article}/../{name}")).unwrap_or_default().to_lowercase();
            let is_named = |path: &&String| {
                path.to_lowercase() == beside
                    || format!("/{path}").to_lowercase().ends_with(&format!("/{}", name.to_lowercase()))
            };
            let named = files.get(&last_name(name))?.iter().filter(is_named);
            named
                .min_by_key(|path| (path.to_lowercase() != beside, path.matches('/').count()))
                .map(String::as_str)
        })
    }

    /// How the article at `article` would name `target`, which is relative to the repository's root.
    pub fn relative_address(&self, article: &str, target: &str) -> String {
        let article = self.repo_path(article);
        let (mut from, to): (Vec<_>, Vec<_>) = (article.split('/').collect(), target.split('/').collect());
        from.pop();
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = if shared == from.len() { "./".to_owned() } else { "../".repeat(from.len() - shared) };
        up + &encode_path(&to[shared..].join("/"))
    }
}

pub(crate) fn is_markdown(path: &str) -> bool {
    has_extension(path, &["md", "mdx", "markdown"])
}

pub(crate) fn is_image_file(path: &str) -> bool {
    image_type(path).is_some()
}

/// The media type of an image, by its name.
pub(crate) fn image_type(path: &str) -> Option<&'static str> {
    Some(match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "bmp" => "image/bmp",
        "ico" => "image/x-icon",
        "avif" => "image/avif",
        _ => return None,
    })
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// `None` if the path leads above its start.
pub(crate) fn without_dots(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// A path as it stands in an address, where markdown, HTML and Liquid all leave it alone.
pub(crate) fn encode_path(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}
