//! Whose articles, on which server. Plans and records name both, and the key goes nowhere else.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub id: u64,
    pub username: String,
}

/// A server's origin, such as `https://dev.to`. Plain http is for loopback only.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Host(String);

impl Host {
    pub const VARIABLE: &str = "BYLINE_URL";

    pub fn is_loopback(&self) -> bool {
        Url::parse(&self.0).is_ok_and(|url| is_loopback(&url))
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl Default for Host {
    fn default() -> Self {
        Self("https://dev.to".to_owned())
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The text is not repeated: it could hold a password.
        let invalid = |cause: &str| {
            Error::new(format!("{} {cause}", Self::VARIABLE))
                .hint("Give the server's address, such as `https://dev.to`, or unset the variable.")
        };
        let url = Url::parse(text.trim()).map_err(|_| invalid("is not an address"))?;
        match url.scheme() {
            "https" => {}
            "http" if is_loopback(&url) => {}
            "http" => return Err(invalid("uses plain http, which would send the API key unencrypted")),
            _ => return Err(invalid("does not start with https://")),
        }
        if !matches!(url.path().trim_end_matches('/'), "" | "/api") || !url.username().is_empty() {
            return Err(invalid("holds more than a server's address"));
        }
        Ok(Self(url.origin().ascii_serialization()))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        let parse = |text: &str| text.parse::<Host>().ok().map(|host| host.0);
        assert_eq!(parse("https://DEV.to/api/").as_deref(), Some("https://dev.to"));
        assert_eq!(parse("http://127.0.0.1:80").as_deref(), Some("http://127.0.0.1"));
        assert_eq!(parse("http://[::1]:3000").as_deref(), Some("http://[::1]:3000"));
        for refused in
            ["http://forem.example", "http://localhost.example", "http://127.0.0.1@x.example", "dev.to"]
        {
            assert_eq!(parse(refused), None, "{refused}");
        }
    }
}
