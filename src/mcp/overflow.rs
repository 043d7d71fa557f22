//! Keeps every answer small enough for a model's context. What does not fit waits here for `read_more`.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::{Error, Result, content::Live};

/// In bytes. The promise is 25,000 characters; the rest is for [`More`] and the envelope.
const ROOM: usize = 23_000;
/// How many cursors stay valid.
const CURSORS: usize = 64;

/// The answer `T`, as a client gets it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Page<T> {
    #[serde(flatten)]
    answer: T,
    /// Present if the answer was too long, and is cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<More>,
}

#[derive(Serialize, JsonSchema)]
struct More {
    message: String,
    /// For read_more.
    cursor: String,
    /// What is missing, in the order in which read_more gives it.
    left: Vec<Left>,
}

#[derive(Serialize, JsonSchema)]
struct Left {
    field: String,
    /// Characters of a text, or items of a list.
    count: usize,
}

/// The next part of a text or a list.
#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct Tail {
    /// The field that this continues, in the answer or in the last item of one of its lists.
    field: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("items" = { "anyOf": [{ "type": "object" }, { "type": "string" }] }))]
    items: Vec<Json>,
}

#[derive(Clone, Default)]
struct Rest {
    tails: Vec<Tail>,
    article: Option<Box<Live>>,
}

#[derive(Default)]
pub(crate) struct Overflow {
    rests: VecDeque<(String, Rest)>,
    issued: usize,
}

/// What is sent, and the article that the client will then have read to its end.
pub(crate) type Fitted = (Json, Option<Box<Live>>);

impl Overflow {
    /// `article` is the one that `answer` shows, if any.
    pub(crate) fn first(&mut self, mut answer: Json, article: Option<Box<Live>>) -> Fitted {
        let tails = cut(&mut answer, "", ROOM);
        self.page(answer, Rest { tails, article })
    }

    pub(crate) fn next(&mut self, cursor: &str) -> Result<Fitted> {
        let kept = self.rests.iter().find(|(name, _)| name == cursor);
        let (_, mut rest) = kept.cloned().ok_or_else(|| {
            Error::new("this cursor is unknown, or too old").hint("Repeat the call that gave it.")
        })?;
        let Tail { field, text, items } = rest.tails.remove(0);
        let (name, mut part) = if items.is_empty() { ("text", json!(text)) } else { ("items", json!(items)) };
        rest.tails.splice(..0, cut(&mut part, &field, ROOM));
        Ok(self.page(json!({ "field": field, name: part }), rest))
    }

    /// For an error, which is text alone.
    pub(crate) fn shortened(&mut self, message: String) -> String {
        let mut start = json!(message);
        let tails = cut(&mut start, "error", ROOM);
        match self.keep(Rest { tails, article: None }) {
            Ok(more) => format!("{}\n{}", start.as_str().unwrap_or_default(), more.message),
            Err(_) => message,
        }
    }

    fn page(&mut self, answer: Json, rest: Rest) -> Fitted {
        match self.keep(rest) {
            Ok(more) => (json!(Page { answer, more: Some(more) }), None),
            Err(nothing) => (answer, nothing.article),
        }
    }

    /// Gives `rest` back if it is empty.
    fn keep(&mut self, rest: Rest) -> Result<More, Rest> {
        if rest.tails.is_empty() {
            return Err(rest);
        }
        self.issued += 1;
        // A cursor from before a restart must not name another answer.
        let cursor = format!("{}-{}", std::process::id(), self.issued);
        let left = rest.tails.iter().map(|Tail { field, text, items }| Left {
            field: field.clone(),
            count: text.chars().count() + items.len(),
        });
        let message = format!("This is cut short. For the rest, call read_more with the cursor {cursor}.");
        let more = More { message, cursor: cursor.clone(), left: left.collect() };
        self.rests.truncate(CURSORS - 1);
        self.rests.push_front((cursor, rest));
        Ok(more)
    }
}

/// An answer goes out twice, as data and as text that holds the same JSON, and some hosts give the model both.
fn size(value: &Json) -> usize {
    let text = value.to_string();
    text.len() + Json::String(text).to_string().len()
}

/// Shortens `value` to `room`, and returns what it has lost, in reading order.
fn cut(value: &mut Json, field: &str, room: usize) -> Vec<Tail> {
    if size(value) <= room {
        return Vec::new();
    }
    let tail = |text, items| Tail { field: field.to_owned(), text, items };
    match value {
        Json::String(text) => vec![tail(text.split_off(fitting_length(text, room)), Vec::new())],
        Json::Array(items) if !items.is_empty() => {
            let totals = items.iter().scan(0, |total, item| {
                *total += size(item);
                Some(*total)
            });
            let later = items.split_off(totals.take_while(|&total| total <= room).count().max(1));
            let mut tails = cut(&mut items[0], field, room);
            tails.extend((!later.is_empty()).then(|| tail(String::new(), later)));
            tails
        }
        Json::Object(members) => {
            let mut room = room.saturating_sub(members.keys().map(|name| size(&json!(name))).sum());
            // The small members stay whole, and the large ones share what those leave.
            let mut members = Vec::from_iter(members.iter_mut());
            members.sort_by_cached_key(|(_, member)| size(member));
            let (mut tails, count) = (Vec::new(), members.len());
            for (done, (name, member)) in members.into_iter().enumerate() {
                tails.extend(cut(member, name, room / (count - done)));
                room = room.saturating_sub(size(member));
            }
            tails
        }
        _ => Vec::new(),
    }
}

/// Ends at a line break, unless that wastes more than half.
fn fitting_length(text: &str, room: usize) -> usize {
    let ends = Vec::from_iter(text.char_indices().map(|(end, _)| end).take_while(|&end| end <= room));
    let fitting = ends.partition_point(|&end| size(&json!(text[..end])) <= room);
    let end = ends[..fitting].last().copied().unwrap_or_default();
    text[..end].rfind('\n').map(|newline| newline + 1).filter(|&line| line > end / 2).unwrap_or(end)
}
