//! A stand-in for the part of GitHub that the Action uses: comments, pull requests and release downloads.

use std::{
    collections::HashMap,
    future::IntoFuture,
    net::TcpListener,
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

pub const REPOSITORY: &str = "writer/blog";
pub const TOKEN: &str = "workflow-token";
/// Belongs to the user `editor`.
pub const PERSONAL_TOKEN: &str = "personal-token";
pub const READ_ONLY_TOKEN: &str = "read-only-token";

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<Stored>>,
}

#[derive(Default)]
pub struct Stored {
    /// All on pull request 1. A comment's id is its index, and so is a pull request's number.
    pub comments: Vec<Value>,
    pub pulls: Vec<Value>,
    /// The commit that merged pull request 1.
    pub merged: String,
    /// By path.
    pub downloads: HashMap<String, Vec<u8>>,
    pub api_requests: usize,
}

impl GitHub {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Stored>>::default());
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let app = Router::new().fallback(answer).with_state(state.clone());
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            let _entered = runtime.enter();
            runtime.block_on(
                axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).into_future(),
            )
        });
        Self { url, state }
    }

    pub fn stored(&self) -> MutexGuard<'_, Stored> {
        self.state.lock().unwrap()
    }
}

impl Stored {
    pub fn comment(&mut self, login: &str, body: &str) -> Value {
        let user = json!({ "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" } });
        let comment = json!({ "id": self.comments.len(), "user": user, "body": body });
        self.comments.push(comment.clone());
        comment
    }
}

async fn answer(
    State(state): State<Arc<Mutex<Stored>>>,
    Query(query): Query<HashMap<String, String>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let refuse = |status, message: &str| (status, Json(json!({ "message": message }))).into_response();
    let mut stored = state.lock().unwrap();
    let Some(path) = uri.path().strip_prefix("/api/") else {
        let download = stored.downloads.get(uri.path()).cloned();
        return download.ok_or(StatusCode::NOT_FOUND).into_response();
    };
    stored.api_requests += 1;
    let has = |token| headers.get("authorization").is_some_and(|given| *given == format!("Bearer {token}"));
    let login = if has(PERSONAL_TOKEN) { "editor" } else { "github-actions[bot]" };
    let is_allowed = has(TOKEN) || has(PERSONAL_TOKEN) || (has(READ_ONLY_TOKEN) && method == Method::GET);
    if (path == "user" && !has(PERSONAL_TOKEN)) || !is_allowed || !headers.contains_key("user-agent") {
        return refuse(StatusCode::FORBIDDEN, "Resource not accessible by integration");
    }
    let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let text = body["body"].as_str().unwrap_or_default();
    if text.chars().count() > 65_536 {
        return refuse(StatusCode::UNPROCESSABLE_ENTITY, "Body is too long");
    }
    let number = |name: &str, default: usize| query.get(name).map_or(default, |value| value.parse().unwrap());
    let size = number("per_page", 30).min(100);
    let page = |items: Vec<&Value>| json!(items.chunks(size).nth(number("page", 1) - 1).unwrap_or_default());
    let patch = |items: &mut [Value], index: &str, changes: &Value| {
        let item = &mut items[index.parse::<usize>().unwrap()];
        item.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        item.clone()
    };
    let route: Vec<_> = path.trim_start_matches(&format!("repos/{REPOSITORY}/")).split('/').collect();
    let answer = match (method.as_str(), &route[..]) {
        ("GET", ["user"]) => json!({ "login": login }),
        ("GET", ["issues", "1", "comments"]) => page(stored.comments.iter().collect()),
        ("POST", ["issues", "1", "comments"]) => stored.comment(login, text),
        ("PATCH", ["issues", "comments", id]) => patch(&mut stored.comments, id, &body),
        ("GET", ["commits", commit, "pulls"]) => {
            let merged_at = (*commit == stored.merged).then_some("2026-01-01T00:00:00Z");
            json!([{ "number": 1, "merged_at": merged_at }])
        }
        ("GET", ["pulls"]) => {
            let is_asked_for = |pull: &&Value| {
                pull["state"] == query["state"]
                    && query["head"] == format!("writer:{}", pull["head"].as_str().unwrap())
            };
            page(stored.pulls.iter().filter(is_asked_for).collect())
        }
        ("POST", ["pulls"]) => {
            body["number"] = stored.pulls.len().into();
            body["html_url"] = format!("/pull/{}", stored.pulls.len()).into();
            body["state"] = "open".into();
            stored.pulls.push(body.clone());
            body
        }
        ("PATCH", ["pulls", number]) => patch(&mut stored.pulls, number, &body),
        _ => return refuse(StatusCode::NOT_FOUND, "Not Found"),
    };
    Json(answer).into_response()
}
