//! The API key, which only the transport can read.

use secrecy::{ExposeSecret, SecretString};

#[derive(Clone, Debug)]
pub struct ApiKey(SecretString);

impl ApiKey {
    /// Shorter keys are made up for tests, and occur in ordinary words.
    const SHORTEST_REAL: usize = 10;

    /// `None` if the text could not be an HTTP header's value.
    pub fn new(key: &str) -> Option<Self> {
        let key = key.trim();
        key.bytes().all(|byte| byte.is_ascii_graphic()).then(|| Self(key.into()))
    }

    pub(super) fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.expose().len() >= Self::SHORTEST_REAL && text.contains(self.expose())
    }

    pub fn redact(&self, text: &str) -> String {
        if self.occurs_in(text) { text.replace(self.expose(), "[API key]") } else { text.to_owned() }
    }
}
