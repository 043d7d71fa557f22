//! What Forem refuses in a body, Liquid aside: its size, and text that looks like an attack.

use std::ops::Range;

use super::{Subject, findings::Findings};
use crate::{
    Problem,
    content::{Payload, markdown},
    forem::{Token, shields},
};

const MOST_BYTES: usize = 800 * 1024;

pub(crate) fn check(subject: &Subject, findings: &mut Findings) {
    if let Some(problem) = too_large(subject) {
        findings.in_body(0..0, problem);
    }
    let body = &subject.file.content.body;
    let mut code = None;
    for span in forbidden(body.as_bytes()) {
        if !markdown::covers(code.get_or_insert_with(|| shields(body)), span.start) {
            let message = format!("DEV refuses `{}` outside code", &body[span.clone()]);
            let hint = "Put it between backticks. To show an image, give its file or its address.";
            findings.in_body(span, Problem::error("unsafe-markup", message, hint));
        }
    }
}

fn too_large(Subject { file, occasion, .. }: &Subject) -> Option<Problem> {
    const HINT: &str = "Split it into a series.";
    let message = |size| format!("the article has {size} bytes, and DEV takes {MOST_BYTES}");
    let size = occasion.markdown().unwrap_or(&file.content.body).len();
    if size > MOST_BYTES {
        return Some(Problem::error("body-size", message(size), HINT));
    }
    // Front matter counts only where the live article keeps it in its body.
    let is_close = occasion.markdown().is_none() && size > MOST_BYTES / 2;
    // Every first token is as long as any other.
    let token = || Token::new(Token::origin_of(0, file.path()), 1, &file.content);
    let whole = is_close.then(|| Payload::create(&file.content, &token()))?.body_markdown()?.len();
    (whole > MOST_BYTES).then(|| Problem::warning("body-size", message(whole), HINT))
}

/// `src="data`, `src="&` and `data:text/html,` with their variants, in any letter case.
fn forbidden(body: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const AROUND_MARK: [(&str, &[&str]); 2] =
        [("src", &["=\"data", "='data", "=\"&", "='&"]), ("data", &[":text/html,", ":text/html;"])];
    let holds = |at: usize, text: &str| {
        body.get(at..at + text.len()).is_some_and(|found| found.eq_ignore_ascii_case(text.as_bytes()))
    };
    memchr::memchr2_iter(b'=', b':', body).filter_map(move |mark| {
        AROUND_MARK.iter().find_map(|(before, endings)| {
            let start = mark.checked_sub(before.len()).filter(|&start| holds(start, before))?;
            endings.iter().find(|ending| holds(mark, ending)).map(|ending| start..mark + ending.len())
        })
    })
}
