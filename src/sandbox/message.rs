//! HTTP requests and replies as plain data.

use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};
use serde::Serialize;
use serde_json::{Value, json, ser::Formatter};

use super::memo::Memo;

/// A request to the API.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// The value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The target without its query.
    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    /// Whether the method is one that changes something.
    pub fn is_write(&self) -> bool {
        matches!(self.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE")
    }

    pub(super) fn header_contains(&self, name: &str, text: &str) -> bool {
        self.header(name).is_some_and(|value| value.contains(text))
    }

    pub(super) fn positive_parameter(&self, name: &str) -> Option<usize> {
        let (_, query) = self.target.split_once('?')?;
        let (_, value) = url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name)?;
        value.parse().ok().filter(|&number| number > 0)
    }
}

/// What a client gets for its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Header names are in lower case. The body is gzipped if the request accepted that.
    Response { status: u16, headers: Vec<(String, String)>, body: Vec<u8> },
    /// The connection closes without an answer.
    Dropped,
    /// The connection stays open and no answer comes.
    Hang,
}

impl Reply {
    pub(super) fn length(&self) -> usize {
        if let Self::Response { body, .. } = self { body.len() } else { 0 }
    }

    /// The status, if there is an answer.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Response { status, .. } => Some(*status),
            Self::Dropped | Self::Hang => None,
        }
    }

    pub(super) fn empty(status: u16) -> Self {
        Self::Response { status, headers: Vec::new(), body: Vec::new() }
    }

    fn typed(status: u16, content_type: &str, body: Vec<u8>) -> Self {
        Self::Response { status, headers: Vec::new(), body }.with_header("content-type", content_type)
    }

    pub(super) fn json(status: u16, value: &Value) -> Self {
        let mut body = Vec::new();
        match value.serialize(&mut serde_json::Serializer::with_formatter(&mut body, RailsEscapes)) {
            Ok(()) => Self::typed(status, "application/json; charset=utf-8", body),
            Err(_) => Self::error_page(500),
        }
    }

    pub(super) fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({ "error": message, "status": status }))
    }

    pub(super) fn error_page(status: u16) -> Self {
        Self::typed(status, "text/html", HTML_PAGE.into())
    }

    pub(super) fn throttled(seconds: i64) -> Self {
        Self::typed(429, "text/plain", THROTTLED.into()).with_header("retry-after", &seconds.to_string())
    }

    pub(super) fn with_header(mut self, name: &str, value: &str) -> Self {
        if let Self::Response { headers, .. } = &mut self {
            headers.push((name.into(), value.into()));
        }
        self
    }

    pub(super) fn gzipped(mut self, memo: &mut Memo) -> Self {
        if let Self::Response { headers, body, .. } = &mut self
            && !body.is_empty()
            && !headers.iter().any(|(name, _)| name == "content-encoding")
            && let Some(compressed) = memo.compressed(body, |body| gzip(body).ok())
        {
            *body = compressed;
            return self.with_header("content-encoding", "gzip");
        }
        self
    }
}

pub(super) const HTML_PAGE: &str =
    "<!DOCTYPE html>\n<html><body><h1>Something went wrong</h1></body></html>\n";
pub(super) const THROTTLED: &str = "Retry later\n";

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// Writes `<`, `>` and `&` as `\u` escapes, as Rails does.
struct RailsEscapes;

impl Formatter for RailsEscapes {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        for piece in fragment.as_bytes().split_inclusive(|byte| matches!(byte, b'<' | b'>' | b'&')) {
            match piece {
                [text @ .., last @ (b'<' | b'>' | b'&')] => {
                    writer.write_all(text)?;
                    write!(writer, "\\u{last:04x}")?;
                }
                text => writer.write_all(text)?,
            }
        }
        Ok(())
    }
}
