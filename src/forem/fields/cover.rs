//! Covers, which Forem shows behind an image proxy.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

/// The address that a cover had before Forem put it behind its image proxy.
pub fn original_cover(address: &str) -> String {
    let mut address = address.trim().to_owned();
    while let Some(original) = unproxied(&address) {
        address = original;
    }
    address.nfc().collect()
}

fn unproxied(address: &str) -> Option<String> {
    let path = &address[address.find("://")? + 3..];
    let (host, path) = path.split_once('/')?;
    let is_dev = host.ends_with(".dev.to");
    let wrapped = if let Some(rest) = path.strip_prefix("dynamic/image/") {
        rest.split_once('/')?.1
    } else if let Some(rest) = path.strip_prefix("cdn-cgi/image/").filter(|_| is_dev) {
        rest.split_once('/')?.1
    } else if host == "res.cloudinary.com" && path.contains("/image/fetch/") {
        path.split_once("w_1000/")?.1
    } else {
        return behind_imgproxy(path);
    };
    // Cloudinary leaves the scheme and the slashes plain, and may escape the rest.
    let is_escaped = !wrapped.contains('?') && ["%3F", "%25"].iter().any(|escape| wrapped.contains(escape));
    let is_plain = (wrapped.starts_with("http://") || wrapped.starts_with("https://")) && !is_escaped;
    let original = if is_plain { wrapped.into() } else { percent_decode_str(wrapped).decode_utf8().ok()? };
    original.starts_with("http").then(|| original.into_owned())
}

/// A self-hosted Forem's proxy: options that ask for the cover's width, then the original in base64, which
/// may be cut up by slashes and followed by an extension.
fn behind_imgproxy(path: &str) -> Option<String> {
    const ENCODED_HTTP: &str = "/aHR0c";
    let (options, encoded) = path.split_at(path.find(ENCODED_HTTP)?);
    if !options.split('/').any(|option| option.split(':').skip(1).any(|value| value == "1000")) {
        return None;
    }
    let encoded = encoded.split(['.', '=']).next()?.replace('/', "");
    String::from_utf8(URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covers_come_out_of_every_proxy() {
        let original = "https://img.example/a%20b.png?v=2";
        for proxied in [
            "https://media2.dev.to/dynamic/image/width=1000,height=420/https%3A%2F%2Fimg.example%2Fa%2520b.png%3Fv%3D2",
            "https://media.dev.to/cdn-cgi/image/width=1000/https%3A%2F%2Fimg.example%2Fa%2520b.png%3Fv%3D2",
            "https://res.cloudinary.com/practicaldev/image/fetch/s--x--/c_scale,w_1000/https://img.example/a%20b.png?v=2",
            "https://res.cloudinary.com/practicaldev/image/fetch/s--x--/c_scale,w_1000/https://img.example/a%2520b.png%3Fv%3D2",
            "https://forem.example/images/sig/w:1000/aHR0cHM6Ly9pbWcuZXhhbXBsZS9hJTIwYi5wbmc_dj0y",
            "https://forem.example/images/sig/rs:fill:1000:420/ar:1/aHR0cHM6Ly9pbWcu/ZXhhbXBsZS9hJTIw/Yi5wbmc_dj0y.webp",
            original,
        ] {
            assert_eq!(original_cover(proxied), original);
        }
        let authors_own = "https://blog.example/sig/w:640/aHR0cHM6Ly9pbWcuZXhhbXBsZS9hJTIwYi5wbmc_dj0y";
        assert_eq!(original_cover(authors_own), authors_own);
    }
}
