//! Fetching the images that articles show. This client has no key, so it may go anywhere they point.

use std::time::Duration;

use reqwest::{blocking::Client, header::CONTENT_TYPE};

use super::transport::{cause, client, read_at_most};
use crate::Result;

/// DEV's own limit for uploads.
const MAX_IMAGE_BYTES: u64 = 25 * 1024 * 1024;
const TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Downloader(Client);

pub(crate) struct Download {
    pub bytes: Vec<u8>,
    /// From the type that the server named, such as `png`.
    pub extension: String,
}

impl Downloader {
    pub(crate) fn new() -> Result<Self> {
        client(Client::builder().timeout(TIMEOUT)).map(Self)
    }

    /// The error is the cause in words.
    pub(crate) fn image(&self, address: &str) -> Result<Download, String> {
        let response = self.0.get(address).send().map_err(|error| cause(&error))?;
        if !response.status().is_success() {
            return Err(format!("HTTP {}", response.status().as_u16()));
        }
        let kind =
            response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let extension = match kind.to_ascii_lowercase().split([';', '+']).next().unwrap_or_default().trim() {
            "image/jpeg" => "jpg".to_owned(),
            // Storage buckets often do not know what they hold.
            "" | "application/octet-stream" | "binary/octet-stream" => String::new(),
            other => other.strip_prefix("image/").ok_or("it is not an image")?.to_owned(),
        };
        match read_at_most(response, MAX_IMAGE_BYTES).map_err(|error| error.to_string())? {
            Some(bytes) => Ok(Download { bytes, extension }),
            None => Err(format!("it is larger than {} MiB", MAX_IMAGE_BYTES >> 20)),
        }
    }
}
