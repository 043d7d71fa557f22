//! TOML front matter, read into the same nodes as YAML, and edited without losing a comment.

use toml_edit::{Document, DocumentMut, InlineTable, Item, TableLike, TomlError};

use super::{
    field::Value,
    yaml::{Entry, Node, SyntaxError},
};
use crate::Result;

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_of = |offset: usize| newlines.partition_point(|&newline| newline < offset);
    let document = Document::parse(text).map_err(|error: TomlError| SyntaxError {
        line: error.span().map_or(0, |span| line_of(span.start)),
        message: error.message().to_owned(),
        is_limit: false,
    })?;
    Ok(map(document.as_table(), &line_of))
}

fn map(table: &dyn TableLike, line_of: &dyn Fn(usize) -> usize) -> Node {
    let entries = table.iter().map(|(key, item)| Entry {
        key: key.to_owned(),
        line: table.key(key).and_then(|key| key.span()).map_or(0, |span| line_of(span.start)),
        value: match item {
            Item::Value(value) => node(value, line_of),
            Item::Table(table) => map(table, line_of),
            Item::ArrayOfTables(tables) => Node::List(tables.iter().map(|t| map(t, line_of)).collect()),
            Item::None => Node::List(Vec::new()),
        },
    });
    Node::Map(entries.collect())
}

fn node(value: &toml_edit::Value, line_of: &dyn Fn(usize) -> usize) -> Node {
    use toml_edit::Value::{Array, Boolean, Datetime, Float, InlineTable, Integer, String};
    let text = match value {
        Array(items) => return Node::List(items.iter().map(|item| node(item, line_of)).collect()),
        InlineTable(table) => return map(table, line_of),
        String(text) => text.value().clone(),
        Integer(number) => number.value().to_string(),
        Float(number) => number.value().to_string(),
        Boolean(flag) => flag.value().to_string(),
        Datetime(time) => time.value().to_string(),
    };
    Node::Scalar { text, quoted: value.is_str() }
}

/// `block` with the key `name`, which may be `table.key`, set or removed. `None` if it is not TOML.
pub(crate) fn with(block: &str, name: &str, value: Option<&Value>) -> Option<String> {
    let mut document: DocumentMut = block.parse().ok()?;
    let (mut table, mut key): (&mut dyn TableLike, _) = (document.as_table_mut(), name);
    while let Some((outer, rest)) = key.split_once('.') {
        let outer = spelling(table, outer);
        if !table.get(&outer).is_some_and(Item::is_table_like) {
            set(table, &outer, InlineTable::new().into());
        }
        (table, key) = (table.get_mut(&outer)?.as_table_like_mut()?, rest);
    }
    let key = spelling(table, key);
    match value {
        None => _ = table.remove(&key),
        Some(Value::Empty | Value::Generated(_)) => set(table, &key, "".into()),
        Some(Value::Flag(flag)) => set(table, &key, (*flag).into()),
        Some(Value::Text(text)) => set(table, &key, text.into()),
        Some(Value::List(items)) => set(table, &key, items.iter().collect()),
    }
    // An inline table has no comments to lose, and its spacing does not follow an edit by itself.
    if let Some(table) =
        name.split_once('.').and_then(|(outer, _)| document.get_mut(outer)?.as_inline_table_mut())
    {
        table.fmt();
    }
    Some(document.to_string())
}

fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(key, _)| key).find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

fn set(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => {
            table.remove(key);
            table.insert(key, Item::Value(value));
        }
    }
}
