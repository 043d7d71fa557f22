//! The rules of ARCHITECTURE.md that the compiler does not know.
#![allow(clippy::unwrap_used)]

use std::{fs, path::Path};

use regex::Regex;

/// From the bottom up. A module imports only those before it.
const ORDER: [&str; 16] = [
    "problem", "error", "text", "content", "git", "ledger", "forem", "source", "check", "plan", "ops",
    "setup", "report", "preview", "github", "mcp",
];

/// The path and the code of each file of `module`, without comments and unit tests.
fn code_of(module: &str) -> Vec<(String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&src).map(|entry| entry.unwrap().into_path()).filter(|path| {
        let is_in_module = path.strip_prefix(&src).unwrap().with_extension("").starts_with(module);
        is_in_module
            && path.extension().is_some_and(|extension| extension == "rs")
            && !path.ends_with("tests.rs")
    });
    let code = |path: &Path| {
        let text = fs::read_to_string(path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    let files: Vec<_> = files.map(|path| (path.display().to_string(), code(&path))).collect();
    assert!(!files.is_empty(), "there is no module {module}");
    files
}

#[test]
fn imports_point_down() {
    let import = Regex::new(r"crate::(\{[^;]*|\w+)").unwrap();
    let top_level = Regex::new(r"(?m)(?:^\{?|^    |[{,] ?)([a-z]+)(?:::|$)").unwrap();
    for (rank, module) in ORDER.iter().enumerate() {
        let is_above = |name: &str| ORDER[rank + 1..].contains(&name) || ["cli", "sandbox"].contains(&name);
        for (path, code) in code_of(module) {
            for paths in import.captures_iter(&code) {
                let above = top_level.captures_iter(&paths[1]).find(|name| is_above(&name[1]));
                assert!(above.is_none(), "{path} imports {above:?}");
            }
        }
    }
}

#[test]
fn planning_holds_nothing_that_can_do_io() {
    let io = Regex::new(
        r"\b(Reader|Writer|Repo|Ledger|Recorder|Workspace|Project|fs|env|process|io|net)\b[^ ]|::now\(",
    )
    .unwrap();
    for (path, code) in ["plan", "check"].into_iter().flat_map(code_of) {
        assert_eq!(io.find(&code).map(|found| found.as_str()), None, "in {path}");
    }
}
