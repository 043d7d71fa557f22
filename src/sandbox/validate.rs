//! The validations that every save runs on the whole article.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use url::Url;

use super::save::{Save, Source};
use super::{Article, store::Store};

const MAX_TAGS: usize = 4;
const MAX_TAG_LENGTH: usize = 30;
const MAX_BODY_BYTES: usize = 819_200;
const MAX_MENTIONS: usize = 7;
/// 2021-04-07. Older posts may mention any number of users.
const MENTION_LIMIT_SINCE: Timestamp = Timestamp::constant(1_617_753_600, 0);

/// The error is every failed rule's message, joined into one sentence.
pub(super) fn article(
    article: &Article,
    mentions: &BTreeSet<String>,
    save: &Save,
    store: &Store,
) -> Result<(), String> {
    let mut errors = Vec::new();
    title(article, save, store, &mut errors);
    body(article, save, &mut errors);
    tags(&article.tags, &mut errors);
    addresses(article, store, &mut errors);
    let mentioned_users = mentions.iter().filter(|name| store.account(name).is_some()).count();
    if mentioned_users > MAX_MENTIONS && article.created_at >= MENTION_LIMIT_SINCE {
        errors.push(format!("You cannot mention more than {MAX_MENTIONS} users in a post!"));
    }
    match errors.as_slice() {
        [] => Ok(()),
        [only] => Err(only.clone()),
        [first, second] => Err(format!("{first} and {second}")),
        [others @ .., last] => Err(format!("{}, and {last}", others.join(", "))),
    }
}

fn title(article: &Article, save: &Save, store: &Store, errors: &mut Vec<String>) {
    let (limit, kind) = if article.is_status { (256, "status") } else { (128, "full_post") };
    match article.title.chars().filter(|c| !c.is_whitespace()).count() {
        0 => errors.push("Title can't be blank".into()),
        length if length > limit => {
            errors.push(format!("Title is too long (maximum is {limit} characters for {kind})"));
        }
        _ => {}
    }
    let is_recent_duplicate = |other: &Article| {
        other.author == article.author
            && save.now.duration_since(other.created_at) < SignedDuration::from_mins(5)
    };
    if save.before.is_none()
        && save.source == Source::Api
        && store.titled(&article.title).any(is_recent_duplicate)
    {
        errors.push("Title has already been used in the last five minutes".into());
    }
}

fn body(article: &Article, save: &Save, errors: &mut Vec<String>) {
    if article.body_markdown.len() > MAX_BODY_BYTES {
        errors.push("Body markdown is too long.".into());
    }
    if article.is_status && save.before.is_some_and(|before| before.body_markdown != article.body_markdown) {
        errors.push("Body markdown cannot be modified for status type posts.".into());
    }
}

fn tags(tags: &[String], errors: &mut Vec<String>) {
    super::pattern!(LETTERS_AND_DIGITS = r"^[\p{Alphabetic}\p{Nd}]+$");
    if tags.len() > MAX_TAGS {
        errors.push(format!("Tag list exceed the maximum of {MAX_TAGS} tags"));
    }
    for tag in tags {
        if tag.chars().count() > MAX_TAG_LENGTH {
            errors.push(format!("Tag \"{tag}\" is too long (maximum is {MAX_TAG_LENGTH} characters)"));
        }
        if !LETTERS_AND_DIGITS.is_match(tag) {
            errors.push(format!("Tag \"{tag}\" contains non-alphanumeric or prohibited unicode characters"));
        }
    }
}

fn addresses(article: &Article, store: &Store, errors: &mut Vec<String>) {
    if let Some(canonical) = &article.canonical_url {
        if canonical.contains(char::is_whitespace) {
            errors.push("Canonical url must not have spaces".into());
        }
        if web_address(canonical).is_none_or(|url| is_local(&url)) {
            errors.push("Canonical url is not a valid URL".into());
        }
        let is_duplicate = |other: &Article| other.published && other.id != article.id;
        if article.published && store.with_canonical_url(canonical).any(is_duplicate) {
            errors.push("Canonical url has already been taken. Another published post uses it.".into());
        }
    }
    if article.main_image.as_deref().is_some_and(|cover| web_address(cover).is_none()) {
        errors.push("Main image is not a valid URL".into());
    }
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && text.contains("://"))
}

/// To Forem's validator, that is any host without a dot.
fn is_local(url: &Url) -> bool {
    !url.host_str().is_some_and(|host| host.contains('.'))
}
