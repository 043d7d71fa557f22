//! Links that would lead nowhere on DEV.

use std::{cell::LazyCell, collections::HashSet};

use url::{Host as UrlHost, Url};

use super::{Occasion, Subject, findings::Findings};
use crate::{
    Problem,
    content::{Key, Reference, Tree, Value, is_local, references},
    source::{Anchors, is_always_there},
    text::pattern,
};

pub(crate) fn check(Subject { file, occasion, .. }: &Subject, tree: &Tree, findings: &mut Findings) {
    let is_published = match (file.content.get(Key::Published), occasion) {
        (Some(Value::Flag(published)), _) => *published,
        (_, Occasion::Update(_, live)) => live.meta.published,
        _ => false,
    };
    // An address that byline filled in is not the writer's slip, even if the server is on this machine.
    let typed = LazyCell::new(|| HashSet::<&str>::from_iter(loopback_addresses(file.text())));
    let is_typed = |address: &str| loopback_addresses(address).any(|found| typed.contains(found));
    let is_unfinished =
        |address: &str| is_placeholder(address) || (is_on_localhost(address) && is_typed(address));
    // Offline, a path may yet get an address. One that was refused an address has its own error.
    let are_paths_final =
        !matches!(occasion, Occasion::Offline) && !file.problems.iter().any(|problem| problem.rule == "link");
    let is_doubtful = |Reference { address, is_image, .. }: &Reference| {
        let is_relative = is_local(address) && !address.starts_with('/') && are_paths_final;
        !is_image && (address.starts_with('#') || is_relative || is_unfinished(address))
    };
    let anchors = LazyCell::new(|| Anchors::new(tree));
    for Reference { address, span, .. } in references(&tree.text, is_doubtful) {
        let (rule, cause, hint) = match address.strip_prefix('#') {
            // With a space it is a title after `#`, as in the comment `[//]: # (text)`.
            Some(anchor)
                if anchor.starts_with(' ') || is_always_there(anchor) || anchors.find(anchor).is_some() =>
            {
                continue;
            }
            Some(_) => {
                ("anchor", "names no heading of this article", "Correct it, or give the heading an `{#id}`.")
            }
            // A tutorial shows its readers the address that they are to open.
            None if is_on_localhost(address) && shows_its_address(&tree.text, span.start, address) => {
                continue;
            }
            None if is_unfinished(address) && !is_published => continue,
            None if is_unfinished(address) => {
                ("placeholder", "leads readers nowhere", "Give the real address.")
            }
            None => (
                "link",
                "is relative, so it would be dead on DEV",
                "Give the whole address, from https:// on.",
            ),
        };
        findings.in_block(tree, span, Problem::warning(rule, format!("the link `{address}` {cause}"), hint));
    }
    for prose in tree.prose().filter(|prose| prose.text().contains(']') && prose.text().contains('(')) {
        for found in pattern!(r"\] ?\((?:https?://|$)").find_iter(prose.text()) {
            let (at, message) =
                (prose.span().start + found.start(), "DEV makes a link of this, and your editor does not");
            findings.in_block(
                tree,
                at..at + found.len(),
                Problem::warning(
                    "link",
                    message,
                    "Write it as `[text](address)`, with no space or link inside.",
                ),
            );
        }
    }
}

pub(crate) fn is_placeholder(address: &str) -> bool {
    let word =
        address.trim_start_matches("https://").trim_start_matches("http://").trim_matches(['.', '/', '?']);
    !address.starts_with(['/', '.'])
        && ["", "todo", "tbd", "fixme", "xxx", "link", "url"]
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
}

fn is_on_localhost(address: &str) -> bool {
    let is_loopback = |url: Url| match url.host() {
        Some(UrlHost::Domain(name)) => name == "localhost",
        Some(UrlHost::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        _ => false,
    };
    loopback_addresses(address).next().is_some() && Url::parse(address).is_ok_and(is_loopback)
}

/// What looks like an address on this machine, from its `//` on.
fn loopback_addresses(text: &str) -> impl Iterator<Item = &str> {
    let found = || pattern!(r#"//(?:localhost|127\.|0\.0\.0\.0)[^ \t\n"'<>()\[\]|]*"#).find_iter(text);
    let may_have = ["//localhost", "//127.", "//0.0.0.0"].iter().any(|host| text.contains(host));
    may_have.then(found).into_iter().flatten().map(|found| found.as_str())
}

/// Whether the text of the link whose address starts at the byte `at` names the same host.
fn shows_its_address(text: &str, at: usize, address: &str) -> bool {
    let label = text[..at].rsplit(['[', '\n']).next().unwrap_or_default();
    address.split(['/', ':']).nth(3).is_some_and(|host| label.contains(host))
}
