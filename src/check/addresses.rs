//! The cover, the canonical URL, and addresses that will stop working.

use memchr::memmem;
use url::Url;

use super::{Occasion, Subject, findings::Findings};
use crate::{
    Problem,
    content::{Key, TEMPORARY_SLUG, is_local, markdown},
};

pub(crate) fn check(Subject { file, occasion, .. }: &Subject, findings: &mut Findings) {
    // A local cover gets its address on the way to a write, or else an error that says why not.
    let may_be_local = matches!(occasion, Occasion::Offline)
        || file.problems.iter().any(|problem| {
            matches!(problem.rule, "image" | "image-address") && !findings.is_silenced(problem.rule)
        });
    let cover = file.content.text(Key::CoverImage).filter(|cover| !(may_be_local && is_local(cover)));
    if let Some(problem) = cover.and_then(in_cover) {
        findings.in_field(Key::CoverImage, problem);
    }
    if let Some(problem) = file.content.text(Key::CanonicalUrl).and_then(in_canonical_url) {
        findings.in_field(Key::CanonicalUrl, problem);
    }
    draft_addresses(&file.content.body, findings);
}

fn in_cover(cover: &str) -> Option<Problem> {
    if web_address(cover).is_none() {
        let message = format!("the cover `{cover}` is not a web address");
        Some(Problem::error("cover", message, "Give its https:// address."))
    } else {
        let spaced = || Problem::warning("cover", "the cover's address holds a space", "Write it as `%20`.");
        cover.contains(char::is_whitespace).then(spaced)
    }
}

fn in_canonical_url(address: &str) -> Option<Problem> {
    let error = |cause: &str, hint: &str| {
        Some(Problem::error("canonical-url", format!("the canonical URL {cause}"), hint))
    };
    let Some(url) = web_address(address) else {
        return error("is not a web address", "Give the whole address, from https:// on.");
    };
    if address.contains(|c: char| c.is_ascii_whitespace()) {
        error("holds a space", "Write it as `%20`.")
    } else if url.domain().is_some_and(|domain| !domain.contains('.')) {
        error("names a local host", "Give the address at which readers find the original.")
    } else {
        address.contains(TEMPORARY_SLUG).then(draft_address)
    }
}

fn web_address(address: &str) -> Option<Url> {
    // The parser would also make an address of `https:example.com`.
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https") && address.contains("://"))
}

fn draft_addresses(body: &str, findings: &mut Findings) {
    let mut code = None;
    for at in memmem::find_iter(body.as_bytes(), TEMPORARY_SLUG) {
        let digits = body[at + TEMPORARY_SLUG.len()..].bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 && !markdown::covers(code.get_or_insert_with(|| markdown::code(body)), at) {
            findings.in_body(at..at + TEMPORARY_SLUG.len() + digits, draft_address());
        }
    }
}

fn draft_address() -> Problem {
    let message = "this is a draft's temporary address, which changes when the draft is published";
    Problem::warning("draft-address", message, "Use the article's final address.")
}
