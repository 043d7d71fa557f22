//! The HTML that Forem makes of a body: markdown, the sanitizer, Liquid, markdown once more, and last some touches.

mod autolinks;
mod emphasis;
mod entities;
mod fixers;
mod inline;
mod links;
mod liquid;
mod markdown;
mod sanitizer;
mod touches;

use dom_query::Document;

pub(crate) use self::links::link_on_dev;
use self::sanitizer::Allowed;
use super::{
    lines::{DISARMED, Lines},
    liquid_tags::TagKind,
    shields::newest_shields,
};
use crate::Result;

/// The attribute that gives a block's first line in the body, counted from 0.
pub(crate) const LINE: &str = "data-line";

pub(crate) struct PageBody {
    /// Code is not highlighted. A formula is an empty `.formula`, with its TeX percent-encoded in `data-tex`.
    pub html: Document,
    /// What DEV shows in place of all that, if Liquid gives up.
    pub error: Option<String>,
}

impl PageBody {
    /// `origin` is the server's, and `kind_of` knows its Liquid tags.
    pub(crate) fn new(body: &str, origin: &str, kind_of: &dyn Fn(&str) -> Option<TagKind>) -> Result<Self> {
        let body = fixers::apply(body);
        let html = markdown::to_html(&Lines::shielded(&body, newest_shields(&body)), origin);
        let (html, error) = liquid::run(&sanitizer::clean(&html, Allowed::Writers)?, kind_of);
        let html = markdown::to_html(&Lines::unnumbered(&html), origin);
        // The second pass can make new links of text, so its result is not trusted either.
        let html = sanitizer::clean(&html, Allowed::Liquids)?;
        let html = Document::fragment(
            DISARMED.iter().fold(html, |html, (tag, disarmed)| html.replace(disarmed, tag)),
        );
        touches::apply(&html);
        Ok(Self { html, error })
    }
}

/// Forem counts runs of ASCII letters and digits, in code and addresses too.
pub(crate) fn minutes_to_read(body: &str) -> usize {
    const WORDS_A_MINUTE: usize = 275;
    let words = body.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.count().div_ceil(WORDS_A_MINUTE).max(1)
}

/// `text` for an element or a quoted attribute.
pub(crate) fn escaped(text: &str) -> String {
    maud::html! { (text) }.into_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_html_code_may_follow_a_brace() {
        let breaks = |body| PageBody::new(body, "", &TagKind::of).unwrap().error.is_some();
        assert_eq!(["{`a`}", "&#123;`a`}", "{<code>a</code>}"].map(breaks), [true, true, false]);
    }
}
