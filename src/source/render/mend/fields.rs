//! Covers and canonical URLs that DEV would refuse over a character.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::Url;

/// `None` if DEV takes `address` as it is, or if it is no web address at all.
pub(crate) fn encoded_address(address: &str) -> Option<String> {
    const REFUSED: &AsciiSet = &CONTROLS
        .add(b'"')
        .add(b'|')
        .add(b'[')
        .add(b']')
        .add(b'<')
        .add(b'>')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'}');
    let (scheme, rest) = address.split_once("://")?;
    let (host, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let origin = match host.is_ascii() {
        true => format!("{scheme}://{host}"),
        false => Url::parse(address).ok()?.origin().ascii_serialization(),
    };
    Some(origin + &utf8_percent_encode(rest, REFUSED).to_string()).filter(|encoded| encoded != address)
}
