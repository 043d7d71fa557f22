//! Where each page and image stands. The server's paths and the exported files' are the same.

use crate::source::encode_path;

const INDEX: &str = "index.html";
const IMAGES: &str = "_images/";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Index,
    /// With the article's path in the project.
    Article(String),
    Changes(String),
    /// With the image's path in the repository.
    Image(String),
}

impl Route {
    /// `path` is decoded, and has no leading slash.
    pub(super) fn parse(path: &str) -> Self {
        let page = path.strip_suffix(".html").unwrap_or(path);
        match (path.strip_prefix(IMAGES), page.strip_suffix(".changes")) {
            _ if path.is_empty() || path == INDEX => Self::Index,
            (Some(image), _) if page == path => Self::Image(image.to_owned()),
            (_, Some(article)) => Self::Changes(article.to_owned()),
            (_, None) => Self::Article(page.to_owned()),
        }
    }

    pub(crate) fn file(&self) -> String {
        match self {
            Self::Index => INDEX.to_owned(),
            Self::Article(path) => format!("{path}.html"),
            Self::Changes(path) => format!("{path}.changes.html"),
            Self::Image(path) => format!("{IMAGES}{path}"),
        }
    }

    /// From the server's root, without a leading slash.
    pub(crate) fn address(&self) -> String {
        if *self == Self::Index { String::new() } else { encode_path(&self.file()) }
    }

    /// The address of `other` on this page. It is relative, so that exported pages work from any folder.
    pub(super) fn link_to(&self, other: &Self) -> String {
        "../".repeat(self.file().matches('/').count()) + &encode_path(&other.file())
    }
}
