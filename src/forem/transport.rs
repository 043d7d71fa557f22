//! One request and its answer. The only code that sends the key.

use std::{
    error::Error as _,
    io::{self, Read},
    time::Duration,
};

use reqwest::{
    Method,
    blocking::{Client, ClientBuilder},
    header::{ACCEPT, CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};

use super::key::ApiKey;
use crate::text::Digest;
use crate::{Error, Result, content::Host};

pub(crate) const MAX_RESPONSE_BYTES: u64 = 256 * 1024 * 1024;
const USER_AGENT: &str = concat!("byline/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Only this module can make one, so holding a [`Transport`] is no way to the server.
#[derive(Debug)]
pub struct Request {
    method: Method,
    /// Path and query.
    target: String,
    body: Vec<u8>,
    content_type: String,
}

impl Request {
    pub(super) fn new(method: Method, target: String, body: Vec<u8>) -> Self {
        Self { method, target, body, content_type: "application/json".to_owned() }
    }

    /// A POST of a form with one file. The name is made up, since the writer's may say more than they want.
    pub(super) fn with_file(target: &str, field: &str, media_type: &str, bytes: &[u8]) -> Self {
        let (boundary, extension) =
            (Digest::of(bytes), media_type.trim_start_matches("image/").replace("x-icon", "ico"));
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"{field}\"; filename=\"image.{extension}\"\r\n\
             Content-Type: {media_type}\r\n\r\n"
        );
        let body = [head.as_bytes(), bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        let content_type = format!("multipart/form-data; boundary={boundary}");
        Self { method: Method::POST, target: target.to_owned(), body, content_type }
    }

    pub fn into_parts(self) -> (Method, String, Vec<u8>) {
        (self.method, self.target, self.body)
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// No connection was made, so the server has seen nothing.
    NotSent(String),
    /// The server may have acted on the request.
    Unanswered(String),
    TooLarge,
}

pub trait Transport: Send + Sync {
    fn send(&self, request: Request) -> Result<Response, Failure>;
}

#[derive(Debug)]
pub struct Http {
    client: Client,
    host: Host,
    key: HeaderValue,
    timeout: Duration,
}

impl Http {
    /// Forem fetches every embed while it saves, which can take most of this.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    pub fn new(host: &Host, key: &ApiKey, timeout: Duration) -> Result<Self> {
        let mut key =
            HeaderValue::from_str(key.expose()).map_err(|_| Error::new("the API key is malformed"))?;
        key.set_sensitive(true);
        let mut builder = Client::builder()
            // A redirect would take the key along, and only byline knows whether a write may be repeated.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT);
        if host.is_loopback() {
            builder = builder.no_proxy();
        }
        if host.to_string().starts_with("http:") {
            // Loading the system's certificates is wasted where there is no TLS.
            builder = builder.tls_certs_only([]);
        }
        Ok(Self { client: client(builder)?, host: host.clone(), key, timeout })
    }
}

impl Transport for Http {
    fn send(&self, request: Request) -> Result<Response, Failure> {
        let Request { method, target, body, content_type } = request;
        let mut builder = self
            .client
            .request(method, format!("{}{}", self.host, target))
            .timeout(self.timeout)
            .header("api-key", self.key.clone())
            .header(ACCEPT, "application/vnd.forem.api-v1+json");
        if !body.is_empty() {
            builder = builder.header(CONTENT_TYPE, content_type).body(body);
        }
        let response = builder.send().map_err(|error| match error.is_connect() {
            true => Failure::NotSent(cause(&error)),
            false => Failure::Unanswered(cause(&error)),
        })?;
        let status = response.status().as_u16();
        let retry_after =
            response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body = read_at_most(response, MAX_RESPONSE_BYTES)
            .map_err(|error| Failure::Unanswered(format!("the answer was cut off: {error}")))?
            .ok_or(Failure::TooLarge)?;
        Ok(Response { status, retry_after: retry_after.map(Duration::from_secs), body })
    }
}

pub(crate) fn client(builder: ClientBuilder) -> Result<Client> {
    builder
        .user_agent(USER_AGENT)
        .build()
        .map_err(|error| Error::new(format!("cannot set up HTTP: {}", cause(&error))))
}

/// `None` if there is more than `limit`.
pub(crate) fn read_at_most(source: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// The innermost cause; the outer ones only repeat the address.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return "the request timed out".to_owned();
    }
    let innermost = std::iter::successors(error.source(), |&error| error.source()).last();
    innermost.map_or_else(|| error.to_string(), ToString::to_string)
}
