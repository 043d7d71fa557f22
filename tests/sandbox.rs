//! The sandbox behaves as Forem's source says that Forem does.
#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use byline::testing::sandbox::{Article, Fault, KEY, Options, Reply, Request, Server, Site};
use jiff::Timestamp;
use serde_json::{Value, json};

/// 2030-01-01T00:00:00Z, the start of a minute.
const START: i64 = 1_893_456_000;
const AGENT: &str = "byline/1.0";

/// A site on a clock that only the test moves.
struct Forem {
    site: Site,
    clock: Arc<AtomicI64>,
}

impl Forem {
    fn new() -> Self {
        Self::with(Options::default())
    }

    fn with(options: Options) -> Self {
        let clock = Arc::new(AtomicI64::new(START));
        let shared = Arc::clone(&clock);
        let now = move || Timestamp::from_second(shared.load(Ordering::Relaxed)).unwrap();
        Self { site: Site::new(Options { clock: Some(Arc::new(now)), ..options }), clock }
    }

    fn wait(&self, seconds: i64) {
        self.clock.fetch_add(seconds, Ordering::Relaxed);
    }

    fn send(&self, method: &str, path: &str, article: Value) -> (u16, Value) {
        match self.site.handle(request(method, path, &article)) {
            Reply::Response { status, body, .. } => {
                (status, serde_json::from_slice(&body).unwrap_or_default())
            }
            Reply::Dropped | Reply::Hang => (0, Value::Null),
        }
    }

    fn get(&self, path: &str) -> (u16, Value) {
        self.send("GET", path, Value::Null)
    }

    /// Creates an article with a title and a body, unless `fields` has its own.
    fn post(&self, fields: Value) -> (u16, Value) {
        let mut article =
            json!({ "title": format!("Post {}", self.site.articles().len()), "body_markdown": "Text" });
        article.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.send("POST", "articles", article)
    }

    fn put(&self, fields: Value) -> (u16, Value) {
        self.send("PUT", "articles/1", fields)
    }

    fn ids(&self, path: &str) -> Vec<u64> {
        self.get(path).1.as_array().unwrap().iter().map(|item| item["id"].as_u64().unwrap()).collect()
    }

    fn first(&self) -> Article {
        self.site.article(1).unwrap()
    }
}

fn request(method: &str, path: &str, article: &Value) -> Request {
    let headers = [("User-Agent", AGENT), ("api-key", KEY), ("Content-Type", "application/json")];
    Request {
        method: method.into(),
        target: format!("/api/{path}"),
        headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
        body: json!({ "article": article }).to_string().into(),
    }
}

fn with_front_matter(lines: &str) -> Value {
    json!({ "body_markdown": format!("---\n{lines}\n---\n\nText\n") })
}

/// What a new site stores for one POST, or the message of its 422.
fn stored(fields: Value) -> Result<Value, String> {
    let forem = Forem::new();
    match forem.post(fields) {
        (201, _) => Ok(json!(forem.first())),
        (422, body) if forem.site.articles().is_empty() => Err(body["error"].as_str().unwrap().into()),
        other => panic!("unexpected answer: {other:?}"),
    }
}

#[track_caller]
fn assert_refused(fields: Value, message: &str) {
    let outcome = stored(fields);
    assert!(
        outcome.as_ref().is_err_and(|error| error.contains(message)),
        "wanted {message}, got {outcome:?}"
    );
}

#[test]
fn front_matter_lines_mean_what_they_mean_to_forem() {
    for (line, field, expected) in [
        ("title: Foo: bar", "title", json!("Foo: bar")),
        ("title: C# is #1", "title", json!("C# is #1")),
        (r#"title: Say "hi""#, "title", json!(r#"Say "hi""#)),
        ("title: 123", "title", json!("123")),
        ("title:Foo", "title", json!("Foo")),
        (r#"title: "Foo" "#, "title", json!(r#""Foo""#)),
        (r#"title: "Foo" # note"#, "title", json!(r#""Foo" # note"#)),
        (r"title: C:\new", "title", json!("C: ew")),
        ("title: foo ---", "title", json!("foo")),
        ("title: a\r\ntitle: b\r", "title", json!("b")),
        ("title: Hi @_mo_", "title", json!("Hi @\u{a0}mo\u{a0}")),
        ("Title: Other", "title", json!("Post 0")),
        ("description: the title: y", "description", json!(r#"the title: "y""#)),
        ("tags: #a #b", "tags", json!(["a", "b"])),
        ("tags: #a, #b", "tags", json!(["a", "b"])),
        ("tags: A, b, a", "tags", json!(["a", "b"])),
        ("tags: [a, b]", "tags", json!(["a", "b"])),
        ("tags:\n- a\n- b", "tags", json!(["a", "b"])),
        ("tags: c#, f#", "tags", json!(["c", "f"])),
        ("tags: a # note", "tags", json!(["a", "note"])),
        ("series: no", "series", json!(null)),
        ("series: 'no'", "series", json!("no")),
        ("series: y", "series", json!("y")),
        ("series: 1.10", "series", json!("1.1")),
        ("series: 010", "series", json!("8")),
        ("published: yes", "published", json!(true)),
        ("Published: true", "published", json!(true)),
        ("published: 'true'", "published", json!(true)),
        ("published: 1", "published", json!(false)),
        (r#"published: "True""#, "published", json!(false)),
        ("published_at: 2030-01-02 10:00 +0100", "published_at", json!("2030-01-02T09:00:00Z")),
        ("published_at: '2030-01-02T10:00:00Z'", "published_at", json!("2030-01-02T10:00:00Z")),
        ("ai_disclosure_level: no_ai", "ai_disclosure_level", json!("no_ai")),
    ] {
        assert_eq!(
            stored(with_front_matter(line)).map(|article| article[field].clone()),
            Ok(expected),
            "{line}"
        );
    }
}

#[test]
fn front_matter_that_forem_cannot_load_is_refused() {
    let yaml = "problem parsing the front-matter YAML";
    for (line, message) in [
        (r#"title: "a" and "b""#, yaml),
        ("title: 'It's'", yaml),
        (r"title: C:\dir", yaml),
        ("description: >-\n  folded", yaml),
        ("title: one\n  two", yaml),
        ("title: a description: b", yaml),
        ("tags: [#a, #b]", yaml),
        ("series: Foo: bar", yaml),
        ("tags: a b", r#"Tag "a b" contains"#),
        ("date: 2024-01-02", "unspecified class: Date"),
        ("published_at: 2030-01-02T10:00:00Z", "unspecified class: Time"),
        ("other: [:name]", "unspecified class: Symbol"),
        ("a: &x 1\nb: *x", "Alias"),
    ] {
        assert_refused(with_front_matter(line), message);
    }
}

#[test]
fn front_matter_counts_only_at_the_start_and_before_a_line_break() {
    for (body, title) in [
        ("\n  ---\ntitle: Found\n---\n", "Found"),
        ("\u{feff}---\ntitle: Found\n---\n", "Post 0"),
        ("Text\n---\ntitle: Found\n---\n", "Post 0"),
        ("---\ntitle: Found\n---", "Post 0"),
    ] {
        let article = stored(json!({ "body_markdown": body })).unwrap();
        assert_eq!((&article["title"], &article["body_markdown"]), (&json!(title), &json!(body)));
    }
}

#[test]
fn front_matter_beats_json_on_every_save() {
    let forem = Forem::new();
    forem.post(with_front_matter("title: Kept\ntags: a\npublished: false"));
    forem.put(
        json!({ "title": "Lost", "tags": ["b"], "published": true, "description": "Lost", "series": "Lost" }),
    );
    let article = forem.first();
    assert_eq!((article.title.as_str(), article.description.as_str()), ("Kept", "Text"));
    assert_eq!((article.tags, article.published, article.series), (vec!["a".into()], false, None));
}

#[test]
fn blank_front_matter_keeps_tags_and_canonical_but_a_flagged_cover_goes() {
    let forem = Forem::new();
    forem.post(with_front_matter(
        "tags: a\ncanonical_url: https://a.example\ncover_image: https://a.example/c.png",
    ));
    forem.put(with_front_matter("tags:\ncanonical_url:"));
    forem.put(json!({ "main_image": "https://a.example/other.png" }));
    let article = forem.first();
    assert_eq!((article.tags.len(), article.canonical_url.is_some(), article.main_image), (1, true, None));
}

#[test]
fn values_are_normalised_and_wrong_types_dropped() {
    let long = "word ".repeat(30);
    for (fields, field, expected) in [
        (json!({ "title": " A → B  ≠ C — ✅ " }), "title", json!("A B C — ✅")),
        (json!({ "tags": ["Rust, CLI", " rust ", ""] }), "tags", json!(["rust", "cli"])),
        (json!({ "tags": "rust" }), "tags", json!([])),
        (json!({ "body_markdown": "" }), "description", json!("A post by writer")),
        (json!({ "body_markdown": "*a*\nb" }), "description", json!("a b")),
        (json!({ "body_markdown": long }), "description", json!(format!("{}...", &long[..99]))),
        (json!({ "published_at": "2040-01-01T00:00:00Z" }), "published_at", json!(null)),
        (json!({ "published": true, "published_at": "soon" }), "published_at", json!("2030-01-01T00:00:00Z")),
    ] {
        assert_eq!(stored(fields).unwrap()[field], expected);
    }
}

#[test]
fn invalid_articles_are_refused_with_forems_messages() {
    for (fields, message) in [
        (json!({ "title": "→" }), "Title can't be blank"),
        (json!({ "title": "x".repeat(129) }), "Title is too long"),
        (json!({ "body_markdown": "x".repeat(819_201) }), "Body markdown is too long."),
        (json!({ "body_markdown": null }), "Body markdown"),
        (json!({ "title": "", "tags": ["a,b,c,d,e"] }), "blank and Tag list exceed the maximum of 4 tags"),
        (json!({ "tags": ["a-b"] }), "non-alphanumeric"),
        (json!({ "tags": ["x".repeat(31)] }), "maximum is 30 characters"),
        (json!({ "canonical_url": "https://a.example/a b" }), "must not have spaces"),
        (json!({ "canonical_url": "http://localhost/a" }), "Canonical url is not a valid URL"),
        (json!({ "main_image": "./cover.png" }), "Main image is not a valid URL"),
        (json!({ "published": true, "published_at": "2029-12-31T23:44:00Z" }), "only future or current"),
        (json!({ "ai_disclosure_level": "maybe" }), "Ai disclosure level"),
        (json!({ "body_markdown": "<img SRC='data:x'>" }), "Invalid markdown detected!"),
        (json!({ "body_markdown": "{% if a %}" }), "Liquid#if tag is disabled"),
        (json!({ "body_markdown": "{% embed nothing %}" }), "embed"),
    ] {
        assert_refused(fields, message);
    }
}

#[test]
fn titles_repeat_after_five_minutes_and_canonicals_only_on_drafts() {
    let forem = Forem::new();
    let article = json!({ "title": "Twin", "canonical_url": "https://a.example/", "published": true });
    forem.post(article.clone());
    assert_eq!(forem.post(json!({ "title": "Twin" })).0, 422);
    forem.wait(300);
    assert_eq!(forem.post(article).0, 422);
    assert_eq!(forem.post(json!({ "title": "Twin", "canonical_url": "https://a.example/" })).0, 201);
}

#[test]
fn an_eighth_mention_outside_code_is_refused() {
    let forem = Forem::new();
    (1..=8).for_each(|n| forem.site.add_account(&format!("u{n}"), &format!("key{n}")));
    let post = |last| forem.post(json!({ "body_markdown": format!("@u1 @u2 @u3 @u4 @u5 @u6 @u7 {last}") })).0;
    assert_eq!([post("@u8"), post("`@u8`"), post("@nobody")], [422, 201, 201]);
}

#[test]
fn a_liquid_syntax_error_saves_and_replaces_the_rendered_article() {
    for (body, broken) in [
        ("{% nope %}", true),
        ("{{ open", true),
        ("{{ {a} }}", true),
        ("{% details Title %} text", true),
        ("{% raw %}\n```js\nx\n```\n{% endraw %}", true),
        ("    {% indented %}", true),
        ("`{% if %}` and {{ x }}", false),
        ("{% raw %}{% nope %}{% endraw %}", false),
        ("{% details Title %} {% embed https://a.example %} {% enddetails %}", false),
    ] {
        let article = stored(json!({ "body_markdown": body })).unwrap();
        assert_eq!(
            article["body_html"].as_str().unwrap().starts_with("Liquid syntax error"),
            broken,
            "{body}"
        );
    }
}

#[test]
fn list_items_and_single_articles_have_different_shapes() {
    let forem = Forem::new();
    let (_, single) =
        forem.post(json!({ "tags": ["a", "b"], "published": true, "main_image": "https://a.example/c.png" }));
    let item = &forem.get("articles/me").1[0];
    assert_eq!((&single["tag_list"], &item["tag_list"]), (&json!("a, b"), &json!(["a", "b"])));
    assert_eq!(single["published_at"], "2030-01-01T00:00:00Z");
    assert_eq!(item["published_at"], "2030-01-01T00:00:00.000Z");
    assert_eq!(
        (single.get("published"), item.get("body_html"), item.get("organization")),
        (None, None, None)
    );
    assert_eq!(item["canonical_url"], item["url"]);
    assert!(item["cover_image"].as_str().unwrap().ends_with("format=auto/https%3A%2F%2Fa.example%2Fc.png"));
    assert_eq!(forem.put(json!({ "main_image": item["cover_image"] })).1["cover_image"], item["cover_image"]);
}

#[test]
fn lists_put_drafts_first_and_only_one_shows_scheduled_posts() {
    let forem = Forem::with(Options { page_cap: Some(2), ..Options::default() });
    forem.post(json!({}));
    forem.post(json!({ "published": true, "published_at": "2030-02-01T00:00:00Z" }));
    forem.post(json!({ "published": true }));
    assert_eq!(forem.ids("articles/me/all?per_page=1000"), [1, 2]);
    assert_eq!(forem.ids("articles/me/all?per_page=1000&page=2"), [3]);
    assert_eq!(
        (forem.ids("articles/me/unpublished"), forem.ids("articles/me/published")),
        (vec![1], vec![3])
    );
    assert_eq!([1, 2, 3].map(|id| forem.get(&format!("articles/{id}")).0), [404, 404, 200]);
}

#[test]
fn publishing_settles_the_slug_and_freezes_the_time() {
    let forem = Forem::new();
    forem.post(json!({ "title": "Tide tables" }));
    assert!(forem.first().slug.starts_with("tide-tables-") && forem.first().slug.contains("-temp-slug-"));
    assert_eq!(forem.put(json!({ "published_at": "soon" })).0, 500);
    forem.put(json!({ "published": true }));
    let live = forem.first();
    assert!(!live.slug.contains("temp") && live.edited_at.is_none());
    forem.put(json!({ "title": "Other", "published": false, "published_at": "2030-02-01T00:00:00Z" }));
    let later = forem.first();
    assert_eq!(
        (later.slug, later.published_at, later.edited_at.is_some()),
        (live.slug, live.published_at, true)
    );
    assert_eq!(forem.put(with_front_matter("published_at: '2030-02-01T00:00:00Z'")).0, 422);
}

#[test]
fn an_emptied_series_comes_back_with_a_new_id() {
    let forem = Forem::new();
    forem.post(json!({}));
    let ids = [json!("Knots"), json!("Knots"), json!(null), json!("Knots")]
        .map(|series| forem.put(json!({ "series": series })).1["collection_id"].as_u64());
    assert_eq!(ids, [Some(1), Some(1), None, Some(2)]);
}

#[test]
fn an_article_moves_only_into_its_authors_organization_and_never_out() {
    let forem = Forem::new();
    let (harbor, other) =
        (forem.site.add_organization("harbor", &["writer"]), forem.site.add_organization("other", &[]));
    assert_eq!(forem.get("organizations/harbor").1["id"], harbor);
    forem.post(json!({ "organization_id": harbor }));
    for id in [json!(other), json!(null)] {
        let (_, article) = forem.put(json!({ "organization_id": id }));
        assert!(article["url"].as_str().unwrap().starts_with("http://sandbox.test/harbor/"));
    }
}

#[test]
fn other_accounts_wrong_keys_and_bots_are_turned_away() {
    let forem = Forem::new();
    forem.site.add_account("mo", "mo-key");
    forem.site.create_in_browser(json!({ "title": "Not yours", "author": "mo" })).unwrap();
    assert_eq!((forem.put(json!({ "title": "Mine" })).0, forem.ids("articles/me/all")), (404, vec![]));
    for (name, value, status) in [
        ("api-key", "wrong", 401),
        ("user-agent", "", 403),
        ("user-agent", "Terraform style tool", 403),
        ("user-agent", "tool/1.0", 200),
    ] {
        let mut request = request("GET", "users/me", &Value::Null);
        request.headers.insert(0, (name.into(), value.into()));
        assert_eq!(forem.site.handle(request).status(), Some(status), "{name}: {value}");
    }
    assert_eq!(forem.post(json!({ "title": "a\0b" })).0, 400);
}

#[test]
fn aliases_and_moderators_change_tags_on_every_save() {
    let forem = Forem::new();
    forem.site.alias_tag("js", "javascript");
    forem.post(with_front_matter("title: A\npublished: true\ntags: js, spam"));
    forem.site.moderate_tags(1, &["meta"], &["spam"]);
    assert_eq!(forem.put(json!({ "title": "A" })).1["tags"], json!(["javascript", "meta"]));
    forem.site.moderator_unpublish(1);
    assert!(!forem.first().published && forem.first().body_markdown.contains("published: false"));
}

#[test]
fn only_bare_closed_fences_get_a_label() {
    for (body, labelled) in [
        ("```\nx\n```", true),
        ("  ~~~~ \nx\n  ~~~~\n", true),
        ("```sh\nx\n```\ntext\n```sh\ny\n```\n", false),
        ("```\n```\n", false),
        ("```\r\nx\r\n```\r\n", false),
        ("    ```\n    x\n    ```\n", false),
        ("````md\n```\nx\n```\n````\n", false),
    ] {
        assert_eq!(
            stored(json!({ "body_markdown": body })).unwrap()["body_markdown"] != body,
            labelled,
            "{body}"
        );
    }
}

#[test]
fn background_jobs_add_tags_and_overwrite_a_later_body() {
    let forem = Forem::with(Options { manual_jobs: true, ..Options::default() });
    forem.post(json!({ "body_markdown": "```\nold\n```\n", "published": true }));
    assert_eq!(forem.put(json!({ "body_markdown": "New" })).1["tags"], json!([]));
    forem.site.run_jobs();
    assert!(forem.first().body_markdown.ends_with("\nold\n```\n"));
    assert_eq!(forem.first().tags.len(), 1);
}

#[test]
fn public_reads_can_be_stale_for_a_day_while_lists_are_fresh() {
    let forem = Forem::new();
    forem.post(json!({ "title": "Old", "published": true }));
    forem.site.stale_public_reads(true);
    forem.get("articles/1");
    forem.put(json!({ "title": "New" }));
    assert_eq!(forem.get("articles/1?fresh=1").1["title"], "Old");
    assert_eq!(forem.get("articles/me/all").1[0]["title"], "New");
    forem.wait(24 * 3600);
    assert_eq!(forem.get("articles/1").1["title"], "New");
}

#[test]
fn reads_are_limited_to_three_a_second_and_thirty_a_minute() {
    let forem = Forem::with(Options { rate_limits: true, ..Options::default() });
    for _ in 0..10 {
        assert_eq!([(); 4].map(|()| forem.get("users/me").0), [200, 200, 200, 429]);
        forem.wait(1);
    }
    let reply = forem.site.handle(request("GET", "users/me", &Value::Null));
    assert!(
        matches!(reply, Reply::Response { status: 429, headers, .. } if headers.contains(&("retry-after".into(), "50".into())))
    );
    forem.wait(50);
    assert_eq!(forem.get("users/me").0, 200);
}

#[test]
fn writes_are_limited_to_one_a_second_and_ten_live_posts() {
    let forem = Forem::with(Options { rate_limits: true, ..Options::default() });
    for _ in 0..10 {
        assert_eq!([(); 2].map(|()| forem.post(json!({ "published": true })).0), [201, 429]);
        forem.wait(1);
    }
    assert_eq!(forem.post(json!({})).1["error"], "Rate limit reached, try again in 30 seconds");
    forem.wait(30);
    assert_eq!(forem.post(json!({})).0, 201);
}

#[test]
fn a_new_account_may_publish_twice_in_five_minutes() {
    let forem = Forem::with(Options { rate_limits: true, ..Options::default() });
    forem.site.add_new_account("newcomer", "new-key");
    let publish = |seconds| {
        forem.wait(seconds);
        let fields =
            json!({ "title": format!("After {seconds}"), "body_markdown": "Text", "published": true });
        let mut post = request("POST", "articles", &fields);
        post.headers
            .iter_mut()
            .filter(|(name, _)| name == "api-key")
            .for_each(|(_, key)| *key = "new-key".into());
        forem.site.handle(post).status()
    };
    assert_eq!([1, 2, 3, 300].map(publish), [201, 201, 429, 201].map(Some));
}

#[test]
fn the_rich_editor_replaces_a_custom_description() {
    let forem = Forem::new();
    forem.post(json!({ "description": "Custom", "series": "Knots", "published_at": "2030-02-01T00:00:59Z" }));
    forem.site.edit_in_browser(1, |editor| editor.title = "New".into()).unwrap();
    let article = forem.first();
    assert_eq!([article.title, article.description, article.series.unwrap()], ["New", "Text", "Knots"]);
    assert_eq!(json!(article.published_at), "2030-02-01T00:00:00Z");
}

#[test]
fn the_front_matter_editor_changes_fields_through_the_body() {
    let forem = Forem::new();
    forem.post(with_front_matter("title: Old\ntags:\n- a\ndescription: Custom"));
    forem
        .site
        .edit_in_browser(1, |editor| (editor.published, editor.tags) = (true, vec!["b".into()]))
        .unwrap();
    let article = forem.first();
    assert_eq!(
        article.body_markdown,
        "---\ntitle: Old\ntags: \"b\"\ndescription: Custom\npublished: true\n---\n\nText\n"
    );
    assert!(article.published && article.description == "Custom");
}

#[test]
fn each_fault_answers_and_stores_as_its_name_says() {
    for (fault, status, shown, stored) in [
        (Fault::too_many_requests(2), 429, None, "Old"),
        (Fault::DropBefore, 0, None, "Old"),
        (Fault::DropAfter, 0, None, "New"),
        (Fault::HangAfter, 0, None, "New"),
        (Fault::ErrorAfter(422), 422, None, "New"),
        (Fault::IgnoreWrite, 200, Some("Old"), "Old"),
        (Fault::PretendWrite, 200, Some("New"), "Old"),
        (Fault::StoreOther(json!({ "title": "Other" })), 200, Some("Other"), "Other"),
    ] {
        let forem = Forem::new();
        forem.post(json!({ "title": "Old" }));
        forem.site.queue_fault("PUT", fault.clone());
        let (answered, body) = forem.put(json!({ "title": "New" }));
        assert_eq!(
            (answered, body["title"].as_str(), &*forem.first().title),
            (status, shown, stored),
            "{fault:?}"
        );
        assert_eq!(forem.site.requests()[1].after.is_some(), stored != "Old", "{fault:?}");
    }
}

#[test]
fn a_hook_can_edit_in_the_browser_just_before_a_write() {
    let forem = Forem::new();
    forem.post(json!({}));
    let site = forem.site.clone();
    forem.site.intercept(move |_| {
        site.edit_in_browser(1, |editor| editor.title = "Raced".into()).unwrap();
        None
    });
    forem.put(json!({ "title": "Mine" }));
    let logged = forem.site.requests().pop().unwrap();
    assert_eq!([&logged.before.unwrap().title, &logged.after.unwrap().title], ["Raced", "Mine"]);
}

fn http() -> reqwest::blocking::ClientBuilder {
    reqwest::blocking::Client::builder().no_proxy().user_agent(AGENT).retry(reqwest::retry::never())
}

#[test]
fn over_http_answers_are_escaped_and_gzipped_on_request() {
    let site = Site::new(Options::default());
    site.create_in_browser(json!({ "title": "<a> & b" })).unwrap();
    let server = Server::start(site.clone(), 0).unwrap();
    let list = |client: reqwest::blocking::ClientBuilder| {
        let request = client.build().unwrap().get(format!("{}/api/articles/me/all", server.url()));
        request.header("api-key", KEY).header("accept-encoding", "gzip").send().unwrap()
    };
    assert_eq!(list(http().no_gzip()).headers()["content-encoding"], "gzip");
    let text = list(http()).text().unwrap();
    assert!(text.contains(r"\u003ca\u003e \u0026 b") && text.contains(&server.url()), "{text}");
}

#[test]
fn over_http_connections_drop_hang_and_close_with_the_server() {
    let site = Site::new(Options::default());
    let server = Server::start(site.clone(), 0).unwrap();
    let (client, url) = (http().build().unwrap(), format!("{}/api/users/me", server.url()));
    site.queue_fault("GET", Fault::DropAfter);
    site.queue_fault("GET", Fault::HangAfter);
    assert!(!client.get(&url).send().unwrap_err().is_timeout());
    assert!(client.get(&url).timeout(Duration::from_millis(200)).send().unwrap_err().is_timeout());
    drop(server);
    assert!(client.get(&url).send().unwrap_err().is_connect());
}

#[test]
fn scripts_control_the_server_over_http() {
    let server = Server::start(Site::new(Options::default()), 0).unwrap();
    let client = http().build().unwrap();
    let call = |method: &str, path: &str, body: Value| {
        let request = client.request(method.parse().unwrap(), format!("{}{path}", server.url()));
        let response = request.header("api-key", KEY).json(&body).send().unwrap();
        (response.status().as_u16(), response.json::<Value>().unwrap_or_default())
    };
    assert_eq!(call("POST", "/sandbox/articles", json!({ "id": 7, "title": "Old" })).1, json!({ "id": 7 }));
    assert_eq!(
        call("PATCH", "/sandbox/articles/7", json!({ "body": "Edited" })).1["body_markdown"],
        "Edited"
    );
    assert_eq!(call("PATCH", "/sandbox/articles/7", json!({ "typo": 1 })).0, 422);
    call("POST", "/sandbox/faults", json!({ "method": "PUT", "fault": { "error_after": 502 } }));
    assert_eq!(call("PUT", "/api/articles/7", json!({ "title": "Not wrapped" })).0, 502);
    assert_eq!(call("GET", "/sandbox/articles", Value::Null).1[0]["title"], "Not wrapped");
    let counts = json!({ "total": 1, "methods": { "PUT": 1 }, "statuses": { "502": 1 } });
    assert_eq!(call("GET", "/sandbox/requests", Value::Null).1, counts);
}
