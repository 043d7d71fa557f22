//! The JSON shapes of the API's answers.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::fields::overlay;
use super::store::{Account, Organization, Store};
use super::{Article, Behaviour, normalize};

const PROFILE_IMAGE: &str = "https://images.sandbox.test/profile.png";

/// An item of the author's own lists.
pub(super) fn list_item(article: &Article, store: &Store) -> Value {
    let mut view = common(article, store);
    view["published"] = json!((!article.published_is_null).then_some(article.published));
    view["published_at"] = json!(article.published_at.map(|time| format!("{time:.3}")));
    view["page_views_count"] = json!(article.page_views_count);
    view["tag_list"] = json!(article.tags);
    view
}

/// A single read, and the answer to a write.
pub(super) fn single(article: &Article, store: &Store) -> Value {
    let mut view = common(article, store);
    let publish_date = article.published_at.map(|time| time.strftime("%b %-d").to_string());
    let details = json!({
        "readable_publish_date": publish_date,
        "collection_id": article.collection_id,
        "language": "en",
        "subforem_id": 1,
        "ai_disclosure_level": article.ai_disclosure_level,
        "ai_disclosure_label": article.ai_disclosure_level.replace('_', " "),
        "social_image": "https://images.sandbox.test/social.png",
        "created_at": seconds(article.created_at),
        "edited_at": article.edited_at.map(seconds),
        "crossposted_at": null,
        "published_at": article.published_at.map(seconds),
        "last_comment_at": "2017-01-01T05:00:00Z",
        "tag_list": article.tags.join(", "),
        "tags": article.tags,
        "body_html": article.body_html,
    });
    overlay(&mut view, &details);
    view
}

fn common(article: &Article, store: &Store) -> Value {
    let published_timestamp = article.published_at.filter(|_| article.published).map(seconds);
    let mut view = json!({
        "type_of": "article",
        "id": article.id,
        "title": Some(&article.title).filter(|title| !title.is_empty()),
        "description": article.description,
        "slug": article.slug,
        "path": article.path(),
        "url": article.url,
        "comments_count": 0,
        "public_reactions_count": article.reactions_count,
        "positive_reactions_count": article.reactions_count,
        "published_timestamp": published_timestamp.unwrap_or_default(),
        "body_markdown": article.body_markdown,
        "cover_image": article.main_image.as_deref().map(|cover| match store.has(Behaviour::ProxyNamesCover) {
            true => normalize::proxied_cover(cover),
            false => format!("https://images.sandbox.test/{}", article.id),
        }),
        "canonical_url": article.canonical_url.as_ref().unwrap_or(&article.url),
        "reading_time_minutes": reading_time_minutes(&article.body_markdown),
        "user": {
            "name": article.author,
            "username": article.author,
            "twitter_username": null,
            "github_username": null,
            "user_id": store.account(&article.author).map(|account| account.id),
            "website_url": null,
            "profile_image": PROFILE_IMAGE,
            "profile_image_90": PROFILE_IMAGE,
        },
    });
    if let Some(name) = &article.organization {
        view["organization"] = json!({
            "name": name,
            "username": name,
            "slug": name,
            "profile_image": PROFILE_IMAGE,
            "profile_image_90": PROFILE_IMAGE,
        });
    }
    if article.tags.iter().any(|tag| tag == "discuss") {
        view["flare_tag"] =
            json!({ "name": "discuss", "bg_color_hex": "#000000", "text_color_hex": "#ffffff" });
    }
    view
}

pub(super) fn user(account: &Account) -> Value {
    json!({
        "type_of": "user",
        "id": account.id,
        "username": account.username,
        "name": account.username,
        "twitter_username": null,
        "github_username": null,
        "email": format!("{}@example.com", account.username),
        "summary": null,
        "location": null,
        "website_url": null,
        "joined_at": account.joined_at.strftime("%b %e, %Y").to_string(),
        "profile_image": PROFILE_IMAGE,
        "badge_ids": [],
        "followers_count": 0,
    })
}

pub(super) fn organization(organization: &Organization) -> Value {
    json!({
        "type_of": "organization",
        "id": organization.id,
        "username": organization.username,
        "name": organization.username,
        "summary": "",
        "twitter_username": null,
        "github_username": null,
        "url": null,
        "location": null,
        "tech_stack": null,
        "tag_line": null,
        "story": null,
        "joined_at": "2021-02-03T04:05:06Z",
        "profile_image": PROFILE_IMAGE,
    })
}

fn seconds(time: Timestamp) -> String {
    format!("{time:.0}")
}

/// Estimated from the length, so that a listing need not count words.
fn reading_time_minutes(body: &str) -> usize {
    const BYTES_PER_MINUTE: usize = 1650;
    body.len().div_ceil(BYTES_PER_MINUTE).max(1)
}
