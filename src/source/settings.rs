//! TOML as people type it: keys in any letter case, one string for a list, and paths from Windows.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, SeqAccess, Visitor},
};
use toml::de::{DeTable, DeValue};

use crate::Result;

/// The tables whose keys are the user's own.
const VERBATIM: [&str; 3] = ["convert", "folders", "translations"];

pub(crate) fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, toml::de::Error> {
    let mut table = DeTable::parse(text)?;
    fold_keys(table.get_mut());
    T::deserialize(toml::de::Deserializer::from(table))
}

/// A key whose plain spelling is there too stays as it is, and is then reported as unknown.
fn fold_keys(table: &mut DeTable) {
    let fold = |key: &str| key.to_ascii_lowercase().replace('-', "_");
    let mut entries: Vec<_> = std::mem::take(table).into_iter().collect();
    entries.sort_by_key(|(key, _)| fold(key.get_ref()) != *key.get_ref());
    for (mut key, mut value) in entries {
        let folded = fold(key.get_ref());
        if let DeValue::Table(inner) = value.get_mut()
            && !VERBATIM.contains(&folded.as_str())
        {
            fold_keys(inner);
        }
        if !table.contains_key(folded.as_str()) {
            *key.get_mut() = folded.into();
        }
        table.insert(key, value);
    }
}

/// A list of strings, or one string.
pub(crate) fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    struct Strings;

    impl<'de> Visitor<'de> for Strings {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string or a list of strings")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(Vec::from_iter((!text.is_empty()).then(|| text.to_owned())))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
        }
    }

    deserializer.deserialize_any(Strings)
}

/// A [`list`] of patterns for paths, with `/` between folders.
pub(crate) fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let patterns = list(deserializer)?;
    // "articles\templates" is valid TOML with a tab in it, and would exclude nothing.
    if patterns.iter().any(|pattern| pattern.contains(char::is_control)) {
        return Err(de::Error::custom("a backslash between double quotes is an escape"));
    }
    Ok(patterns.iter().map(|pattern| pattern.trim().replace('\\', "/")).collect())
}
