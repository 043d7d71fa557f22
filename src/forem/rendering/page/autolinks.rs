//! The addresses that Redcarpet links without being asked, and those in angle brackets.

use super::{escaped, inline::Span, links::unescaped};
use crate::text::pattern;

/// The address around the byte `at`, which is the `:` of a scheme, the `@` of a mailbox or the start of `www.`.
pub(super) fn bare(text: &str, at: usize) -> Option<Span> {
    let (before, rest) = text.split_at(at);
    let starts_host = |host: &str| host.starts_with(|c: char| c.is_ascii_alphanumeric());
    let word = || rest.split(|c: char| c.is_ascii_whitespace() || c == '<').next().unwrap_or(rest);
    let (start, tail, scheme) = if let Some(host) = rest.strip_prefix("://") {
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        let is_known =
            ["http", "https", "ftp"].iter().any(|scheme| scheme.eq_ignore_ascii_case(&before[start..]));
        (start, (is_known && starts_host(host)).then(word)?, "")
    } else if rest.starts_with("www.") {
        let starts_word =
            before.bytes().next_back().is_none_or(|b| b.is_ascii_punctuation() || b.is_ascii_whitespace());
        (at, starts_word.then(word)?, "http://")
    } else {
        let host = rest.strip_prefix('@')?;
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || ".+-_".contains(c)).len();
        let after = host.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-_".contains(c));
        let tail = &rest[..rest.len() - after.len()];
        let has_dot = tail.find('.').is_some_and(|dot| dot + 1 < rest.len());
        (start, (start < at && has_dot && !after.starts_with('@')).then_some(tail)?, "mailto:")
    };
    let end = at + without_punctuation(tail).len();
    Some(Span { start, end, html: link(scheme, &text[start..end]) })
}

/// `inside` stands between `<` and `>`.
pub(super) fn bracketed(inside: &str) -> Option<String> {
    if pattern!(r"^[A-Za-z0-9.+-]+@[A-Za-z0-9._-]*$").is_match(inside) {
        return Some(link("mailto:", inside));
    }
    pattern!(r#"^[A-Za-z0-9][A-Za-z0-9.+-]+:[^'" \n]+$"#)
        .is_match(inside)
        .then(|| link("", &unescaped(inside)))
}

fn link(scheme: &str, address: &str) -> String {
    let address = escaped(address);
    format!("<a href=\"{scheme}{address}\">{}</a>", address.strip_prefix("mailto:").unwrap_or(&address))
}

/// Without what ends the sentence, and without one closing mark that has no partner.
fn without_punctuation(mut address: &str) -> &str {
    loop {
        address = address.trim_end_matches(['?', '!', '.', ',']);
        let Some(rest) = address.strip_suffix(';') else { break };
        address = rest.trim_end_matches(|c: char| c.is_ascii_alphabetic()).strip_suffix('&').unwrap_or(rest);
    }
    let is_alone = |&(opening, closing): &(char, char)| {
        address.ends_with(closing)
            && (opening == closing || address.matches(opening).count() != address.matches(closing).count())
    };
    match [('(', ')'), ('[', ']'), ('{', '}'), ('"', '"'), ('\'', '\'')].iter().find(|pair| is_alone(pair)) {
        Some(_) => address[..address.len() - 1].strip_suffix('.').unwrap_or(&address[..address.len() - 1]),
        None => address,
    }
}
