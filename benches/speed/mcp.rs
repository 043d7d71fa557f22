//! The MCP server's start, and each of its tools, without the pauses for rate limits.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
    time::Duration,
};

use byline::testing::sandbox::Options;
use serde_json::{Value, json};

use crate::{
    blog::{Blog, Mix},
    commands::SIZES,
    measure::{heading, median, show, time},
};

const RUNS: usize = 5;

/// Gets a blog ready, and returns the tool's arguments.
type Case = fn(&Blog, &mut Client, usize) -> Value;

const CASES: [(&str, Case); 11] = [
    ("list_articles", |_, _, _| json!({ "search": "edition" })),
    ("get_article", |_, _, _| json!({ "article_id": 1 })),
    ("check", |_, _, _| json!({})),
    ("plan", |_, _, _| json!({})),
    ("create_article", |_, _, run| json!({ "title": format!("Draft {run}"), "body_markdown": "Text." })),
    ("update_article", |_, client, run| {
        client.confirmed("update_article", json!({ "article_id": 1, "title": format!("Title {run}") }))
    }),
    ("article_history", |_, _, _| json!({ "article_id": 1 })),
    ("undo", |_, client, _| {
        let rev = client.call("article_history", &json!({ "article_id": 1 }))["revisions"][0]["rev"].clone();
        client.confirmed("undo", json!({ "rev": rev }))
    }),
    ("apply_plan", |blog, client, run| {
        blog.edit([2 + run]);
        blog.commit();
        client.confirmed("apply_plan", json!({}))
    }),
    ("rollback_article", |_, client, run| {
        client.confirmed("rollback_article", json!({ "article_id": 2 + run }))
    }),
    // Every article has this word.
    ("edit_articles", |_, client, run| {
        let [find, replace] = [run, run + 1].map(|marks| format!("Edition{} ", "!".repeat(marks)));
        client.confirmed(
            "edit_articles",
            json!({ "edits": [{ "find": find, "replace": replace, "all": true }] }),
        )
    }),
];

pub fn run() {
    heading(&["Tool", "30 articles", "1,000 articles"]);
    let row = |name: &str, [small, large]: [Duration; 2]| {
        println!("| {name} | {} | {} |", show(small), show(large))
    };
    let blogs = SIZES.map(|articles| Blog::new(articles, Mix::Real, Options::default()));
    let start = |blog: &Blog| {
        let mut client = None;
        time(|| _ = client.insert(Client::start(blog)).request("tools/list", &json!({})))
    };
    row("Start, to the first list of tools", blogs.each_ref().map(|blog| median(21, |_| start(blog))));
    let mut clients = blogs.each_ref().map(|blog| (blog, Client::start(blog)));
    for (tool, case) in CASES {
        let times = clients.each_mut().map(|(blog, client)| {
            median(RUNS, |run| {
                let arguments = case(blog, client, run);
                time(|| assert_ne!(client.call(tool, &arguments)["applied"], false, "{tool} wrote nothing"))
            })
        });
        row(&format!("`{tool}`"), times);
    }
}

/// Just enough JSON-RPC that the client's own cost is not measured.
pub struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Client {
    pub fn start(blog: &Blog) -> Self {
        let mut server = blog.unpaced("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { answers: BufReader::new(server.stdout.take().unwrap()), server };
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
        client.request("initialize", &hello);
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: &Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn request(&mut self, method: &str, parameters: &Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters }));
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let result = serde_json::from_str::<Value>(&line).unwrap()["result"].take();
        assert!(result.is_object() && result["isError"] != true, "{line}");
        result
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Value {
        self.request("tools/call", &json!({ "name": tool, "arguments": arguments }))["structuredContent"]
            .take()
    }

    /// `arguments` with the consent that their preview asks for.
    pub fn confirmed(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["expected_fingerprint"] = self.call(tool, &arguments)["fingerprint"].take();
        arguments["confirm"] = true.into();
        arguments
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}
