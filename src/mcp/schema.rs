//! The tools' schemas, in the part of JSON Schema that every major host accepts.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value as Json, json};

use super::overflow::Page;

/// Hosts hand this to the model's API, and Gemini's refuses all tools over one keyword that it does not know.
pub(crate) fn input<T: JsonSchema>() -> JsonObject {
    let plain = RecursiveTransform(|schema: &mut Schema| {
        // An optional argument can be left out, and needs no null.
        if let Some(kind) = types(schema).first() {
            schema.insert("type".to_owned(), kind.clone());
        }
        if let Some(values) = schema.get_mut("enum").and_then(Json::as_array_mut) {
            values.retain(|value| !value.is_null());
        }
        schema.remove("additionalProperties");
        schema.remove("default");
    });
    schema::<T>(SchemaSettings::draft2020_12().with_transform(plain))
}

/// Clients check answers against this, so it has to allow their nulls.
pub(crate) fn output<T: JsonSchema>() -> JsonObject {
    let single_types = RecursiveTransform(|schema: &mut Schema| {
        let options = Vec::from_iter(types(schema).iter().map(|kind| json!({ "type": kind })));
        if !options.is_empty() {
            schema.remove("type");
            schema.insert("anyOf".to_owned(), options.into());
        }
    });
    schema::<Page<T>>(SchemaSettings::draft2020_12().for_serialize().with_transform(single_types))
}

/// Empty unless `type` is a list.
fn types(schema: &Schema) -> Vec<Json> {
    schema.get("type").and_then(Json::as_array).cloned().unwrap_or_default()
}

/// Without references or Rust's own number formats, which many hosts do not understand.
fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    settings.inline_subschemas = true;
    let plain = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"));
    let mut schema = settings.with_transform(plain).into_generator().into_root_schema_for::<T>();
    for noise in ["$schema", "title", "description"] {
        schema.remove(noise);
    }
    std::mem::take(schema.ensure_object())
}
