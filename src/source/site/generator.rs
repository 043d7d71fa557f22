//! The site generators, and what is particular to each as far as it is data.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Generator {
    Hugo,
    Jekyll,
    Astro,
    Eleventy,
    Docusaurus,
    Zola,
    Next,
    Zenn,
    #[default]
    Other,
}

/// A way to call a site's own shortcode, include or component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    /// `{{< name a >}}`
    Shortcode,
    /// `{% name a %}`, as in Liquid and Nunjucks.
    Liquid,
    /// `{{ name(a=1) }}`
    Tera,
    /// `<Name a="1">`
    Component,
    /// `:::name a`
    Directive,
}

pub(crate) struct Traits {
    /// The usual folder of pages.
    pub content: &'static str,
    pub canonical: &'static str,
    /// The folders whose files are served as they are.
    pub served: &'static [&'static str],
    /// Beside components, which any `.mdx` file may have.
    pub syntaxes: &'static [Syntax],
    /// Whether `.md` files are MDX too.
    pub is_mdx: bool,
    /// Whether a line break in a paragraph is shown as a space.
    pub joins_lines: bool,
    /// The key by which a page chooses its own address.
    pub address_key: Option<&'static str>,
    /// The keys for when a page comes out. The first that has a value counts.
    pub time_keys: &'static [&'static str],
    /// For times that name no zone, unless the site's config does.
    pub zone: &'static str,
    /// Whether a new page says `draft`, rather than `published`.
    pub has_drafts: bool,
}

const USUAL: Traits = Traits {
    content: "",
    canonical: "/:folders/:slugorfilename/",
    served: &["public", "static"],
    syntaxes: &[Syntax::Directive],
    is_mdx: false,
    joins_lines: true,
    address_key: None,
    time_keys: &["publishDate", "pubDate", "pubDatetime", "publishedAt", "date"],
    zone: "UTC",
    has_drafts: true,
};

impl Generator {
    pub(crate) fn traits(self) -> Traits {
        use Syntax::{Directive, Liquid, Shortcode, Tera};
        match self {
            Self::Hugo => Traits {
                content: "content",
                served: &["static"],
                syntaxes: &[Shortcode],
                address_key: Some("url"),
                ..USUAL
            },
            Self::Jekyll => Traits {
                canonical: "/:categories/:year/:month/:day/:title.html",
                served: &[".", "docs"],
                syntaxes: &[Liquid],
                address_key: Some("permalink"),
                time_keys: &["date"],
                has_drafts: false,
                ..USUAL
            },
            Self::Astro => Traits { content: "src/content", canonical: "/:slug/", ..USUAL },
            Self::Eleventy => Traits {
                canonical: "/:folders/:filename/",
                syntaxes: &[Liquid, Directive],
                address_key: Some("permalink"),
                ..USUAL
            },
            Self::Docusaurus => Traits { content: "blog", canonical: "/blog/:slug", is_mdx: true, ..USUAL },
            Self::Zola => Traits {
                content: "content",
                canonical: "/:lang/:folders/:slug/",
                syntaxes: &[Tera],
                address_key: Some("path"),
                ..USUAL
            },
            Self::Next => Traits { canonical: "/blog/:folders/:filename", is_mdx: true, ..USUAL },
            Self::Zenn => Traits {
                content: "articles",
                canonical: "/articles/:filename",
                joins_lines: false,
                time_keys: &["published_at"],
                zone: "Asia/Tokyo",
                has_drafts: false,
                ..USUAL
            },
            Self::Other => Traits { syntaxes: &[Shortcode, Liquid, Tera, Directive], ..USUAL },
        }
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
