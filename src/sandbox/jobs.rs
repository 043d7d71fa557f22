//! The changes that Forem makes by itself after a save. None of them sets `edited_at`.

use super::{Article, Behaviour, front_matter::Document, render, store::Store};

pub(super) enum Job {
    /// Writes back `body` with its bare fences labelled, whatever has been saved since it was read.
    LabelFences {
        id: u64,
        body: String,
    },
    SuggestTags {
        id: u64,
    },
}

/// A model picks these on a real site, and not the same ones each time.
const LABELS: [&str; 3] = ["plaintext", "shell", "javascript"];
const SUGGESTED_TAGS: [&str; 3] = ["programming", "webdev", "beginners"];

pub(super) fn enqueue(before: Option<&Article>, after: &Article, store: &mut Store) {
    let body_changed = before.is_none_or(|before| before.body_markdown != after.body_markdown);
    if body_changed && label_fences(&after.body_markdown, || LABELS[0]).is_some() {
        store.jobs.push(Job::LabelFences { id: after.id, body: after.body_markdown.clone() });
    }
    if wants_tags(after) && (body_changed || before.is_none_or(|before| !before.published)) {
        store.jobs.push(Job::SuggestTags { id: after.id });
    }
}

pub(super) fn run(store: &mut Store) {
    for job in std::mem::take(&mut store.jobs) {
        match job {
            Job::LabelFences { id, body } => {
                let body = if store.has(Behaviour::OnlyLabelsChange) { body } else { body.replace('"', "'") };
                if let Some(body) = label_fences(&body, || pick(&LABELS, store))
                    && let Ok(document) = Document::parse(&body)
                    && let Ok(rendered) = render::render(&document.content, store)
                {
                    store.update(id, |article| {
                        (article.body_markdown, article.body_html) = (body, rendered.html)
                    });
                }
            }
            Job::SuggestTags { id } => {
                if store.get(id).is_some_and(|article| wants_tags(&article)) {
                    let tag = pick(&SUGGESTED_TAGS, store);
                    store.update(id, |article| article.tags.push(tag.into()));
                }
            }
        }
    }
}

fn wants_tags(article: &Article) -> bool {
    article.published && article.tags.is_empty()
}

fn pick(choices: &[&'static str], store: &mut Store) -> &'static str {
    choices[store.draw() as usize % choices.len()]
}

/// The body with a label on each bare fence, or `None` if it has no such fence.
fn label_fences(body: &str, mut label: impl FnMut() -> &'static str) -> Option<String> {
    fn trim(text: &str) -> &str {
        // A carriage return is not trimmed, so fences in a CRLF body are never matched.
        text.trim_end_matches([' ', '\t', '\n'])
    }
    let mut labelled = String::with_capacity(body.len());
    let mut changed = false;
    let mut lines = body.split_inclusive('\n');
    while let Some(line) = lines.next() {
        let block = opening_fence(line)
            .and_then(|fence| Some((fence, lines.clone().position(|later| trim(later) == fence)?)));
        match block {
            Some((fence, 1..)) if trim(line) == fence => {
                labelled.extend([fence, label(), "\n"]);
                changed = true;
            }
            _ => labelled.push_str(line),
        }
        if let Some((_, content_lines)) = block {
            labelled.extend(lines.by_ref().take(content_lines + 1));
        }
    }
    changed.then_some(labelled)
}

/// The indent and the run of backticks or tildes, if the line opens a fence.
fn opening_fence(line: &str) -> Option<&str> {
    let unindented = line.trim_start_matches(' ');
    let mark = unindented.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let indent = line.len() - unindented.len();
    let run = unindented.len() - unindented.trim_start_matches(mark).len();
    (indent <= 3 && run >= 3).then(|| &line[..indent + run])
}
