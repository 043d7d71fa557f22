//! What MDX adds to markdown. DEV runs none of it.

use std::collections::HashSet;

use super::rewriter::{Rewriter, unsupported};
use crate::text::pattern;

pub(crate) fn convert(body: &mut Rewriter) {
    let text = body.text;
    let syntax = pattern!(concat!(
        // A statement runs to the next blank line.
        r#"(?m)(?<statement>^(?:import\s+(?:[{*"']|[\w$]+(?:,|\s+from\s))|export\s+(?:const|let|var|function|default|\{))"#,
        r".*(?:\n.+)*\n*)",
        r"|(?<comment>\{\s*/\*(?s:.*?)\*/\s*\})",
        r"|(?<style>\s+style=\{\{[^{}]*\}\})",
        r#"|=\{(?:(?<number>[0-9.]+)|"(?<text>[^"]*)")\}|\s[A-Za-z-]+=\{[^0-9"]"#,
        r"|\{\s*(?<variable>[A-Za-z_][A-Za-z0-9_]*)[^{}\n]*\}",
    ));
    let mut names = HashSet::from(["frontmatter", "props"]);
    for found in syntax.captures_iter(text) {
        let span = found.get_match().range();
        if body.is_code(span.start) || text[..span.start].ends_with('\\') {
            continue;
        }
        if let Some(statement) = found.name("statement") {
            names.extend(statement.as_str().split(|c: char| !c.is_alphanumeric() && c != '_'));
            body.remove(span);
        } else if found.name("comment").is_some() {
            body.remove(span);
        } else if found.name("style").is_some() {
            // DEV would remove it too.
            body.remove_attribute(span);
        } else if let Some(value) = found.name("number").or(found.name("text")) {
            body.put(span, Ok(format!("=\"{}\"", value.as_str())));
        } else if found.name("variable").is_none_or(|name| names.contains(name.as_str())) {
            // Braces around any other word are likelier to be mathematics.
            body.put(span, Err(unsupported("the value of an MDX expression")));
        }
    }
}
