//! The JSON fields of a write.

use serde_json::Value;

/// What a write says about one field. A value of the wrong type counts as no mention.
#[derive(Clone, Debug, Default)]
pub(super) enum Field<T> {
    #[default]
    Omitted,
    Null,
    Set(T),
}

impl<T> Field<T> {
    fn read(value: Option<&Value>, convert: impl FnOnce(&Value) -> Option<T>) -> Self {
        match value {
            None => Self::Omitted,
            Some(Value::Null) => Self::Null,
            Some(value) => convert(value).map_or(Self::Omitted, Self::Set),
        }
    }
}

impl Field<String> {
    /// The new value if the field is mentioned, where null and blank text both mean none.
    pub(crate) fn mentioned(&self) -> Option<Option<String>> {
        match self {
            Self::Omitted => None,
            Self::Null => Some(None),
            Self::Set(text) => Some((!text.trim().is_empty()).then(|| text.clone())),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Fields {
    pub title: Field<String>,
    pub body_markdown: Field<String>,
    pub published: Field<bool>,
    pub tags: Option<Vec<String>>,
    pub description: Field<String>,
    pub main_image: Field<String>,
    pub canonical_url: Field<String>,
    pub series: Field<String>,
    pub organization_id: Option<u64>,
    pub published_at: Field<String>,
    pub ai_disclosure_level: Field<String>,
}

impl Fields {
    pub(crate) fn read(article: &Value) -> Self {
        let string = |value: &Value| value.as_str().map(String::from);
        let text = |key| Field::read(article.get(key), string);
        Self {
            title: text("title"),
            body_markdown: text("body_markdown"),
            published: Field::read(article.get("published"), Value::as_bool),
            tags: article["tags"].as_array().and_then(|tags| tags.iter().map(string).collect()),
            description: text("description"),
            main_image: text("main_image"),
            canonical_url: text("canonical_url"),
            series: text("series"),
            organization_id: article["organization_id"].as_u64(),
            published_at: text("published_at"),
            ai_disclosure_level: text("ai_disclosure_level"),
        }
    }
}

/// Sets each key of the object `changes` in the object `target`.
pub(super) fn overlay(target: &mut Value, changes: &Value) {
    if let (Some(target), Some(changes)) = (target.as_object_mut(), changes.as_object()) {
        target.extend(changes.clone());
    }
}
