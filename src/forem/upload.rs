//! Uploading an image. It replaces nothing and so needs no snapshot, but it cannot be taken back.

use std::time::Duration;

use serde::Deserialize;
use url::Url;

use super::{pace::Quota, reader::THROTTLED_RETRIES, transport::Request, writer::Writer};
use crate::Result;

pub(crate) const MAX_IMAGE_BYTES: u64 = 25 * 1024 * 1024;
const LONGEST_SIDE: usize = 4096;
const MEDIA_TYPES: [&str; 6] =
    ["image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/x-icon"];
/// A longer wait is the hourly quota's, and not the throttle's.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(crate) enum Uploaded {
    /// With its address.
    Done(String),
    /// This image did not go up, for this reason. Another may.
    Refused(String),
    /// The server has no uploads.
    Unavailable,
    /// The server takes no more for this long.
    OutOfQuota(Duration),
}

/// Why the server is known to refuse an image, as in "is an SVG".
pub(crate) fn why_no_upload(
    media_type: Option<&str>,
    bytes: u64,
    sides: Option<[usize; 2]>,
) -> Option<&'static str> {
    match media_type {
        _ if bytes > MAX_IMAGE_BYTES => Some("is too large to upload, at over 25 MB"),
        _ if sides.is_some_and(|sides| sides.iter().any(|&side| side > LONGEST_SIDE)) => {
            Some("is too large to upload, at over 4,096 pixels")
        }
        Some(known) if MEDIA_TYPES.contains(&known) => None,
        _ => Some("cannot be uploaded, since DEV takes PNG, JPEG, GIF and WebP"),
    }
}

impl Writer<'_> {
    /// An error means that further requests would fail too.
    pub(crate) fn upload(&mut self, media_type: &str, bytes: &[u8]) -> Result<Uploaded> {
        let (reader, mut throttled) = (self.reader, 0);
        let connection = &reader.connection;
        loop {
            reader.wait(reader.delay(Quota::Write))?;
            if reader.try_turn(Quota::Write).is_err() {
                continue;
            }
            let response =
                connection.transport.send(Request::with_file("/api/images", "image", media_type, bytes));
            let response = response.map_err(|failure| connection.failure(&failure))?;
            let wait = response.retry_after.unwrap_or(LONGEST_WAIT);
            return Ok(match response.status {
                200..300 => address_in(&response.body, &connection.host.to_string())
                    .filter(|address| !reader.finds_key_in(address))
                    .map_or_else(
                        || Uploaded::Refused("DEV answered without an address".to_owned()),
                        Uploaded::Done,
                    ),
                429 if wait <= LONGEST_WAIT && throttled < THROTTLED_RETRIES => {
                    throttled += 1;
                    reader.back_off(&response, throttled)?;
                    continue;
                }
                429 => Uploaded::OutOfQuota(wait),
                404 | 405 => Uploaded::Unavailable,
                401 => return Err(connection.refusal(&response)),
                _ => Uploaded::Refused(connection.refusal(&response).message),
            });
        }
    }
}

/// It goes into markdown, HTML and front matter, so it must mean nothing to any of them.
fn address_in(answer: &[u8], origin: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Answer {
        url: String,
    }
    let url = Url::parse(origin).ok()?.join(&serde_json::from_slice::<Answer>(answer).ok()?.url).ok()?;
    let is_inert = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?&=%+,@".contains(&byte);
    (url.scheme().starts_with("http") && url.path() != "/" && url.as_str().bytes().all(is_inert))
        .then(|| url.into())
}
