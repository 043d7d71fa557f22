//! An MCP client with the server as its child. Every answer is checked against its tool's output schema,
//! and against the limit on its size.

use std::{
    fmt,
    process::Command,
    sync::{Arc, Mutex},
};

use byline::testing::sandbox::KEY;
use rmcp::{
    ClientHandler, ErrorData, RoleClient, ServiceError,
    model::{
        CallToolRequestParams, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction,
        Implementation, ProtocolVersion, Tool,
    },
    service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService},
    transport::TokioChildProcess,
};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::schema;
use crate::blog::{Blog, Output};

#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    /// A session that starts with `initialize`, in which the server sends requests of its own.
    Handshake,
    /// 2026-07-28, in which a question comes as a result and the call is repeated.
    Stateless,
}

pub const PROTOCOLS: [Protocol; 2] = [Protocol::Handshake, Protocol::Stateless];

/// Reads a question and answers it, with the form as they filled it in.
pub type Person = Box<dyn FnMut(&str) -> (ElicitationAction, Value) + Send>;

pub fn yes() -> (ElicitationAction, Value) {
    (ElicitationAction::Accept, json!({ "approve": true }))
}

struct Host(Option<Mutex<Person>>);

impl ClientHandler for Host {
    fn get_info(&self) -> ClientConfig {
        let capabilities = if self.0.is_some() { json!({ "elicitation": {} }) } else { json!({}) };
        ClientConfig::new(serde_json::from_value(capabilities).unwrap(), Implementation::new("quill", "1"))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let mut person = self.0.as_ref().unwrap().lock().unwrap();
        let request = json!(request);
        let form = &request["requestedSchema"];
        assert_eq!(form["required"], json!(["approve"]));
        assert_eq!(
            form["properties"],
            json!({ "approve": { "type": "boolean", "title": "Make this change" } })
        );
        let (action, content) = person(request["message"].as_str().unwrap());
        Ok(serde_json::from_value(json!({ "action": action, "content": content })).unwrap())
    }
}

pub struct Agent {
    pub tools: Vec<Tool>,
    pub process: u32,
    client: Arc<RunningService<RoleClient, Host>>,
    runtime: Runtime,
}

pub struct Answer {
    /// Null for a plain error.
    pub json: Value,
    pub text: String,
    pub is_error: bool,
}

impl Agent {
    pub fn of(blog: &Blog) -> Self {
        Self::running(blog.command("mcp"))
    }

    pub fn running(command: Command) -> Self {
        Self::new(command, Protocol::Handshake, None)
    }

    pub fn new(command: Command, protocol: Protocol, person: Option<Person>) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let lifecycle = match protocol {
            Protocol::Handshake => ClientLifecycleMode::Initialize,
            Protocol::Stateless => {
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
            }
        };
        let (process, client) = runtime.block_on(async {
            let mut command = tokio::process::Command::from(command);
            command.kill_on_drop(true);
            let child = TokioChildProcess::new(command).unwrap();
            let (process, host) = (child.id().unwrap(), Host(person.map(Mutex::new)));
            (process, host.serve_with_lifecycle(child, lifecycle).await.unwrap())
        });
        let tools = runtime.block_on(client.list_all_tools()).unwrap();
        Self { tools, process, client: Arc::new(client), runtime }
    }

    /// Sends all the calls before it waits for any.
    pub fn at_once(&self, tool: &str, calls: &[Value]) -> Vec<Result<Answer, ServiceError>> {
        let send = |arguments: &Value| {
            let client = self.client.clone();
            let call = CallToolRequestParams::new(tool.to_owned())
                .with_arguments(arguments.as_object().unwrap().clone());
            self.runtime.spawn(async move { client.call_tool(call).await })
        };
        let receive = |sent| {
            let result: Result<_, _> = self.runtime.block_on(sent);
            let result: Result<_, ServiceError> = Result::<_, tokio::task::JoinError>::unwrap(result);
            result.map(|result| self.checked(tool, json!(result)))
        };
        calls.iter().map(send).collect::<Vec<_>>().into_iter().map(receive).collect()
    }

    fn checked(&self, tool: &str, result: Value) -> Answer {
        assert!(!result.to_string().contains(KEY), "{result}");
        assert!(result.to_string().chars().count() < 25_000, "{tool} answers at too great a length");
        let answer = Answer {
            json: result["structuredContent"].clone(),
            text: result["content"][0]["text"].as_str().unwrap().to_owned(),
            is_error: result["isError"] == true,
        };
        if answer.json.is_null() {
            assert!(answer.is_error && answer.text.contains("\nNext: "), "{result}");
        } else {
            let tool = self.tools.iter().find(|offered| offered.name == tool).unwrap();
            assert!(schema::allows(&json!(tool.output_schema), &answer.json), "{result}");
        }
        answer
    }

    pub fn try_call(&self, tool: &str, arguments: &Value) -> Result<Answer, ServiceError> {
        self.at_once(tool, std::slice::from_ref(arguments)).remove(0)
    }

    pub fn call(&self, tool: &str, arguments: &Value) -> Answer {
        self.try_call(tool, arguments).unwrap()
    }

    pub fn update(&self, arguments: &Value) -> Answer {
        self.call("update_article", arguments)
    }

    pub fn read(&self, id: u64) -> Answer {
        self.call("get_article", &json!({ "article_id": id }))
    }

    /// The JSON of `answer`, with all that read_more has to add.
    pub fn whole(&self, answer: &Answer) -> Value {
        let mut whole = answer.json.clone();
        let mut more = whole.as_object_mut().unwrap().remove("more").unwrap_or_default();
        while !more.is_null() {
            let part = self.call("read_more", &json!({ "cursor": more["cursor"] })).json;
            assert_eq!(part["field"], more["left"][0]["field"]);
            match continued(&mut whole, part["field"].as_str().unwrap()).unwrap() {
                Value::String(text) => *text += part["text"].as_str().unwrap(),
                items => items.as_array_mut().unwrap().extend(part["items"].as_array().unwrap().clone()),
            }
            more = part["more"].clone();
        }
        whole
    }

    /// Previews the call, and returns the arguments that confirm it.
    #[track_caller]
    pub fn previewed(&self, tool: &str, arguments: &Value) -> Value {
        self.call(tool, arguments).withheld("confirmation_required").confirming(arguments)
    }

    #[track_caller]
    pub fn confirm(&self, tool: &str, arguments: &Value) -> Answer {
        self.call(tool, &self.previewed(tool, arguments))
    }
}

/// `field` of `value`, or of the last item in one of its lists.
fn continued<'a>(value: &'a mut Value, field: &str) -> Option<&'a mut Value> {
    match value.get(field) {
        Some(_) => value.get_mut(field),
        None => value
            .as_object_mut()?
            .values_mut()
            .find_map(|list| continued(list.as_array_mut()?.last_mut()?, field)),
    }
}

/// `arguments` with `more` added.
pub fn with(arguments: &Value, more: Value) -> Value {
    let mut arguments = arguments.clone();
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

impl Answer {
    pub fn confirming(&self, arguments: &Value) -> Value {
        with(arguments, json!({ "confirm": true, "expected_fingerprint": self.json["fingerprint"] }))
    }

    #[track_caller]
    pub fn written(self) -> Self {
        assert!(self.json["rev"].is_string() || self.json["changes"].is_array(), "{self}");
        self.ends(true, Value::Null)
    }

    #[track_caller]
    pub fn repeated(self) -> Self {
        self.ends(true, json!("already_applied"))
    }

    #[track_caller]
    pub fn withheld(self, reason: &str) -> Self {
        self.ends(false, json!(reason))
    }

    #[track_caller]
    fn ends(self, applied: bool, reason: Value) -> Self {
        assert_eq!((&self.json["applied"], &self.json["reason"]), (&json!(applied), &reason), "{self}");
        self
    }

    #[track_caller]
    pub fn fails(self, text: &str) -> Self {
        assert!(self.is_error && self.text.contains(text), "no error with {text:?} in:\n{self}");
        self
    }
}

/// For snapshots, with what differs between runs masked.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = self.json.clone();
        json.sort_all_objects();
        if let Some(fingerprint) = json.get_mut("fingerprint") {
            *fingerprint = json!("[fingerprint]");
        }
        let stdout = if json.is_null() { self.text.clone() } else { format!("{json:#}") };
        let masked = Output { code: None, stdout, stderr: String::new() }.to_string();
        f.write_str(masked.split_once('\n').unwrap().1)
    }
}
