//! Links and images whose address or text DEV would get wrong.

use std::{cell::LazyCell, collections::HashSet};

use super::{Mend, found::Mends};
use crate::{
    content::{Element, Form, Reference, is_local, references},
    source::anchors::{Anchors, Place, github_anchor},
    text::{pattern, spliced},
};

/// How far back the start of an HTML link is looked for, which keeps the scan linear.
const LONGEST_LINK: usize = 1024;

pub(crate) fn repair(mends: &mut Mends) {
    let (tree, setting) = (mends.tree, mends.setting);
    let is_wanted = |found: &Reference| match found.is_image {
        true => !is_local(found.address) && image_address(found.address) != found.address,
        false => found.address.starts_with('#') || setting.better.contains_key(found.address),
    };
    let (anchors, mut named) = (LazyCell::new(|| Anchors::new(tree)), HashSet::new());
    for Reference { address, span, is_image } in references(mends.text, is_wanted) {
        match address.strip_prefix('#') {
            _ if is_image => mends.put(Mend::Image, span, image_address(address)),
            None => {
                let (mend, better) = &setting.better[address];
                mends.put(*mend, span, better);
            }
            Some(anchor) if anchors.works_on_dev(anchor) => {}
            Some(anchor) => {
                // The site's `{#id}` and a repeated title are gone by now, and only the file knows them.
                let is_id = || {
                    setting.page.is_some() && setting.source.typed.body.contains(&format!("{{#{anchor}}}"))
                };
                let in_file =
                    || anchors.find(&setting.source.anchors().find(anchor).filter(|_| is_id())?.on_dev);
                let is_title = || anchor == github_anchor(setting.source.typed.title());
                let name = match anchors.find(anchor).or_else(in_file) {
                    Some(Place { own: Some((at, name)), .. }) => {
                        if named.insert(name) {
                            mends.put(Mend::Heading, *at..*at, format!(" <a name=\"{name}\"></a>"));
                        }
                        name
                    }
                    Some(place) => &place.on_dev,
                    None if is_title() => "",
                    None => anchor,
                };
                if name != anchor {
                    mends.put(Mend::Anchor, span, format!("#{name}"));
                }
            }
        }
    }
    tree.all(Form::InlineLink).for_each(|link| split_image_from_text(mends, link));
    tree.prose()
        .filter(|prose| prose.text().contains("://"))
        .for_each(|prose| enclose_bare_addresses(mends, prose));
}

/// Forem refuses the article over a bare `%` or a second `#`.
fn image_address(address: &str) -> String {
    let first_hash = address.find('#');
    let is_escape = |at: usize| {
        address.get(at + 1..at + 3).is_some_and(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let refused = address.match_indices(['%', '#']).filter_map(|(at, mark)| match mark {
        "%" => (!is_escape(at) && !address.contains("{%")).then_some((at..at + 1, "%25")),
        _ => (Some(at) != first_hash).then_some((at..at + 1, "%23")),
    });
    spliced(address, refused)
}

/// Of a link that holds an image, DEV keeps nothing but the first image.
fn split_image_from_text(mends: &mut Mends, link: Element) {
    let is_image = |part: &Element| part.form() == Form::Image || part.text().starts_with("<img");
    if !link.children().any(|part| is_image(&part)) {
        return;
    }
    let parts: Vec<_> = link.children().filter(|part| !part.text().trim().is_empty()).collect();
    let Some(ending) = link.children().last().map(|last| &mends.text[last.span().end..link.span().end])
    else {
        return;
    };
    let cuts = parts.windows(2).filter(|pair| pair.iter().any(is_image)).map(|pair| {
        let (before, after) = (pair[0], pair[1]);
        let start = before.span().start + before.text().trim_end().len();
        let end = after.span().end - after.text().trim_start().len();
        (start..end, format!("{ending}{}[", &mends.text[start..end]))
    });
    mends.put_all(Mend::Link, Vec::from_iter(cuts));
}

/// GitHub leaves more punctuation out of a bare address than Redcarpet does.
fn enclose_bare_addresses(mends: &mut Mends, prose: Element) {
    if prose.ancestors().any(|outer| matches!(outer.form(), Form::InlineLink | Form::OtherLink | Form::Image))
    {
        return;
    }
    let is_in_html_link = |at: usize| {
        let before = &mends.text[mends.text.ceil_char_boundary(at.saturating_sub(LONGEST_LINK))..at];
        before.rfind("<a ") > before.rfind("</a>")
    };
    let mut changes = Vec::new();
    for found in pattern!(r"(?-u:\b)https?://[^\s<>\\]+").find_iter(prose.text()) {
        let (start, typed) = (prose.span().start + found.start(), found.as_str());
        // Only the end is trimmed, and never a `(`, so one count serves both readings.
        let mut unopened = typed.matches(')').count().saturating_sub(typed.matches('(').count());
        let on_dev = typed.trim_end_matches(['?', '!', '.', ',', ';']);
        let has_closer = on_dev.ends_with(['"', '\'']) || (on_dev.ends_with(')') && unopened > 0);
        let on_github = typed.trim_end_matches(|c| match c {
            ')' if unopened > 0 => {
                unopened -= 1;
                true
            }
            _ => "?!.,:;'\"".contains(c),
        });
        if on_dev.len() - usize::from(has_closer) > on_github.len() && !is_in_html_link(start) {
            changes.push((start..start + on_github.len(), format!("<{on_github}>")));
        }
    }
    changes.into_iter().for_each(|(span, enclosed)| mends.put(Mend::Link, span, enclosed));
}
