//! Requests to hosts other than the server. They carry no key, and a file or a server chooses where they go, so they
//! never go to a private address. While the server is on loopback, they go to loopback only.

use std::{
    collections::HashSet,
    net::IpAddr,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use reqwest::{
    blocking::{Client, Response},
    header::{CONTENT_TYPE, LOCATION},
    redirect::Policy,
};
use url::Url;

use super::{
    transport::{cause, client, read_at_most},
    upload::MAX_IMAGE_BYTES,
};
use crate::{
    Result,
    content::{Host, is_loopback},
};

const MOST_REDIRECTS: usize = 10;
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Web {
    client: Client,
    is_loopback: bool,
    /// The origins that gave no answer, and are not waited for again.
    silent: Mutex<HashSet<url::Origin>>,
}

/// Whether an address serves anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Probe {
    Usable,
    /// It may not be asked, and is taken on trust.
    Forbidden,
    /// With the status: 401, 403, 404 or 410.
    Missing(u16),
    /// With the cause.
    Unanswered(String),
}

pub(crate) struct Download {
    pub bytes: Vec<u8>,
    /// From the type that the server named, such as `png`.
    pub extension: String,
}

enum Unasked {
    Forbidden,
    Failed(String),
}

impl Web {
    pub(crate) fn beside(server: &Host) -> Result<Self> {
        let builder = Client::builder().redirect(Policy::none());
        let builder = if server.is_loopback() { builder.no_proxy().tls_certs_only([]) } else { builder };
        Ok(Self { client: client(builder)?, is_loopback: server.is_loopback(), silent: Mutex::default() })
    }

    pub(crate) fn probe(&self, address: &str) -> Probe {
        let silent = || self.silent.lock().unwrap_or_else(PoisonError::into_inner);
        let origin = Url::parse(address).ok().map(|url| url.origin());
        if origin.as_ref().is_some_and(|origin| silent().contains(origin)) {
            return Probe::Unanswered("its host does not answer".to_owned());
        }
        // Some hosts refuse HEAD. The body is never read.
        match self.get(address, PROBE_TIMEOUT).map(|response| response.status().as_u16()) {
            Ok(200..300) => Probe::Usable,
            Err(Unasked::Forbidden) => Probe::Forbidden,
            Ok(status @ (401 | 403 | 404 | 410)) => Probe::Missing(status),
            Ok(status) => Probe::Unanswered(format!("HTTP {status}")),
            Err(Unasked::Failed(cause)) => {
                silent().extend(origin);
                Probe::Unanswered(cause)
            }
        }
    }

    /// The error is the cause in words.
    pub(crate) fn image(&self, address: &str) -> Result<Download, String> {
        let response = self.get(address, DOWNLOAD_TIMEOUT).map_err(|unasked| match unasked {
            Unasked::Forbidden if self.is_loopback => {
                "the server is on this machine, and this is not".to_owned()
            }
            Unasked::Forbidden => "it is a private address".to_owned(),
            Unasked::Failed(cause) => cause,
        })?;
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

    /// Follows redirects by hand, so that each of them is judged.
    fn get(&self, address: &str, timeout: Duration) -> Result<Response, Unasked> {
        let mut url = Url::parse(address).map_err(|cause| Unasked::Failed(cause.to_string()))?;
        for _ in 0..=MOST_REDIRECTS {
            if !self.may_ask(&url) {
                return Err(Unasked::Forbidden);
            }
            let response = self.client.get(url.clone()).timeout(timeout).send();
            let response = response.map_err(|error| Unasked::Failed(cause(&error)))?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Unasked::Failed("too many redirects".to_owned()))
    }

    /// A name that does not resolve here may still be known to a proxy.
    fn may_ask(&self, url: &Url) -> bool {
        match self.is_loopback {
            true => is_loopback(url),
            false => url.socket_addrs(|| None).unwrap_or_default().iter().all(|found| is_public(found.ip())),
        }
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            let is_shared = ip.octets()[0] == 100 && (64..128).contains(&ip.octets()[1]);
            !(ip.is_private()
                || ip.is_loopback()
                || ip.is_link_local()
                || is_shared
                || matches!(ip.octets()[0], 0 | 224..))
        }
        // Only 2000::/3 is given out on the internet.
        IpAddr::V6(ip) => ip.segments()[0] & 0xe000 == 0x2000,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_of_the_internet_are_public() {
        let private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 ::1 fd00::1 fe80::1 ::ffff:10.0.0.1";
        assert!(private.split(' ').all(|address| !is_public(address.parse().unwrap())));
        assert!(
            ["203.0.113.7", "2001:db8::1"].into_iter().all(|address| is_public(address.parse().unwrap()))
        );
    }

    #[test]
    fn the_server_decides_between_loopback_and_the_internet() {
        let may_ask = |server: &str| {
            let web = Web::beside(&server.parse().unwrap()).unwrap();
            ["http://127.0.0.1/", "http://10.0.0.1/", "http://203.0.113.7/"]
                .map(|url| web.may_ask(&url.parse().unwrap()))
        };
        assert_eq!(may_ask("http://127.0.0.1:1"), [true, false, false]);
        assert_eq!(may_ask("https://forem.example"), [false, false, true]);
    }
}
