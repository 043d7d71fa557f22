//! The API key, which only the transport can read.

use secrecy::{ExposeSecret, SecretString};

#[derive(Clone, Debug)]
pub struct ApiKey {
    own: SecretString,
    /// Other keys of the same run. They are never sent, and no more shown than this one.
    others: Vec<SecretString>,
}

impl ApiKey {
    /// Shorter keys are made up for tests, and occur in ordinary words.
    const SHORTEST_REAL: usize = 10;

    /// `None` if the text could not be an HTTP header's value.
    pub fn new(key: &str) -> Option<Self> {
        let key = key.trim();
        key.bytes().all(|byte| byte.is_ascii_graphic()).then(|| Self { own: key.into(), others: Vec::new() })
    }

    #[must_use]
    pub fn among<'k>(self, others: impl Iterator<Item = &'k str>) -> Self {
        Self { others: others.map(SecretString::from).collect(), ..self }
    }

    pub(super) fn expose(&self) -> &str {
        self.own.expose_secret()
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.secrets().any(|key| text.contains(key))
    }

    pub fn redact(&self, text: &str) -> String {
        self.secrets().fold(text.to_owned(), |text, key| text.replace(key, "[API key]"))
    }

    fn secrets(&self) -> impl Iterator<Item = &str> {
        let keys = [&self.own].into_iter().chain(&self.others).map(ExposeSecret::expose_secret);
        keys.filter(|key| key.len() >= Self::SHORTEST_REAL)
    }
}
