//! As much of JSON Schema as the tools use. Any other keyword fails the test, so none is ignored.

use regex::Regex;
use serde_json::{Value, json};

use super::agent::Agent;
use crate::blog::Blog;

pub fn allows(schema: &Value, value: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return *schema == true };
    keywords.iter().all(|(keyword, rule)| {
        let listed = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice);
        let mut members = value.as_object().into_iter().flatten();
        match keyword.as_str() {
            "description" | "default" => true,
            "type" => listed.iter().any(|kind| is_of(kind, value)),
            "const" | "enum" => listed.contains(value),
            "minimum" => value.as_f64().is_none_or(|number| Some(number) >= rule.as_f64()),
            "items" => value.as_array().into_iter().flatten().all(|item| allows(rule, item)),
            "required" => {
                !value.is_object() || listed.iter().all(|name| value.get(name.as_str().unwrap()).is_some())
            }
            "properties" => {
                members.all(|(name, member)| rule.get(name).is_none_or(|rule| allows(rule, member)))
            }
            "additionalProperties" => {
                members.all(|(name, member)| schema["properties"].get(name).is_some() || allows(rule, member))
            }
            "anyOf" => listed.iter().any(|option| allows(option, value)),
            "oneOf" => listed.iter().filter(|option| allows(option, value)).count() == 1,
            other => panic!("unknown keyword {other}"),
        }
    })
}

fn is_of(kind: &Value, value: &Value) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

#[test]
fn missing_and_mistyped_members_are_found() {
    let schema = json!({ "required": ["ids"], "properties": { "ids": { "items": { "type": "integer" } } } });
    let values = [json!({ "ids": [1] }), json!({ "ids": ["1"] }), json!({})];
    assert_eq!(values.map(|value| allows(&schema, &value)), [true, false, false]);
}

/// Gemini's function declarations know these keywords, and refuse others. Codex keeps all but `minimum`, and
/// Anthropic's API refuses only a root that is not a plain object, or an odd name.
fn assert_every_host_takes(schema: &Value) {
    let known = ["type", "description", "properties", "required", "items", "enum", "minimum"];
    assert!(schema.as_object().unwrap().keys().all(|keyword| known.contains(&&**keyword)), "{schema}");
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap();
            assert!(!properties.is_empty() && properties.keys().all(|name| is_name(name)), "{schema}");
            properties.values().for_each(assert_every_host_takes);
        }
        Some("array") => assert_every_host_takes(&schema["items"]),
        Some("string") => assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string)),
        kind => assert!(matches!(kind, Some("integer" | "boolean")) && schema["enum"].is_null(), "{schema}"),
    }
}

fn is_name(name: &str) -> bool {
    Regex::new("^[a-z][a-z_]{0,63}$").unwrap().is_match(name)
}

#[test]
fn the_schemas_keep_to_what_the_major_hosts_accept() {
    for tool in &Agent::of(&Blog::new()).tools {
        let (input, output) = (json!(tool.input_schema), json!(tool.output_schema));
        assert!(is_name(&tool.name) && input["type"] == "object" && output["type"] == "object");
        assert_every_host_takes(&input);
        // Codex drops the descriptions from a larger one.
        assert!(input.to_string().len() <= 5000, "{input}");
        for keyword in ["\"type\":[", "\"$", "\"format\":", "\"items\":true"] {
            assert!(!output.to_string().contains(keyword), "{keyword} in {output}");
        }
    }
}
