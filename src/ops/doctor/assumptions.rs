//! What byline assumes of the server, tried on one draft. Each step builds on the one before.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{
    Diagnosis, Verdict,
    draft::{Draft, TITLE, TITLE_IN_FRONT_MATTER, TITLE_WITH_SYMBOLS},
    mends,
};
use crate::{
    Result,
    content::{Content, Key, Live, Value},
    forem::{Receipt, Sent, Token, Uploaded, Web, is_level_stored, same_but_for_labels, stored_title},
    plan::liquid_error,
};

const NOTICE: &str =
    "`byline doctor --write` overwrites this draft, and never publishes it. You may delete it.\n";
const COVER: &str = "https://example.com/byline/a%20cover.png?v=1";
const CANONICAL_URL: &str = "https://example.com/byline/doctor";
const DESCRIPTION: &str = "A description of its own.";
const SERIES: &str = "byline doctor";
const TAGS: [&str; 2] = ["testing", "markdown"];
/// How long the server gets to label a code fence.
const LABEL_WAIT: Duration = Duration::from_secs(10);
/// A transparent GIF of one pixel.
const PIXEL: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff!\xf9\x04\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

impl Diagnosis {
    pub(super) fn check_assumptions(&mut self, draft: &mut Draft) -> Result<()> {
        if !draft.exists() {
            draft.save(json!({ "title": TITLE, "body_markdown": NOTICE }))?;
        }
        self.check_front_matter(draft)?;
        self.check_fields(draft)?;
        self.check_errors(draft)?;
        // The job that labels fences could overwrite a later write.
        self.check_labels(draft)?;
        self.check_uploads(draft)
    }

    fn check_front_matter(&mut self, draft: &mut Draft) -> Result<()> {
        let token = Token::new(Token::origin_of(0, TITLE), 1, &Content::default());
        let (title, tags) = (TITLE_IN_FRONT_MATTER, TAGS.join(", "));
        let body = format!(
            "---\ntitle: {title}\npublished: false\ndescription: {DESCRIPTION}\ntags: {tags}\nseries: {SERIES}\n\
             canonical_url: {CANONICAL_URL}\ncover_image: {COVER}\n{}: {token}\n---\n\n{NOTICE}",
            Token::KEY
        );
        let (receipt, live) = draft.save(json!({
            "body_markdown": body, "title": TITLE, "description": "Another.", "tags": ["git"], "series": null,
            "canonical_url": "https://example.com/byline/another", "main_image": null,
        }))?;
        let agrees = receipt.live.fingerprint() == live.fingerprint();
        self.assume("read-back", "a write is listed at once, as it was answered", [("a draft", agrees)]);
        let parts = [("title", live.meta.title == title)].into_iter().chain(are_set(&receipt, &live));
        self.assume("front-matter", "front matter beats JSON", parts);
        self.assume("token", "unknown front matter is kept", [(Token::KEY, live.token() == Some(token))]);

        let body = format!("---\ntitle: {TITLE}\npublished: false\n---\n\n{NOTICE}");
        let (receipt, live) = draft.save(json!({ "body_markdown": body, "tags": TAGS }))?;
        let parts = [
            ("description", live.meta.description != DESCRIPTION),
            ("series", !receipt.in_series),
            ("cover_image", live.meta.cover_image.is_none()),
        ];
        self.assume("resets", "front matter resets what it stops naming", parts);
        Ok(())
    }

    fn check_fields(&mut self, draft: &mut Draft) -> Result<()> {
        let (title, body) = (TITLE_WITH_SYMBOLS, format!("{NOTICE}\r\n\tSpaces and tabs.  \r\n\n"));
        let later = draft.reader.clock().now() + SignedDuration::from_hours(24 * 365);
        let later = Timestamp::from_second(later.as_second()).ok();
        let (receipt, live) = draft.save(json!({
            "body_markdown": body, "title": title, "description": DESCRIPTION, "tags": TAGS, "series": SERIES,
            "canonical_url": CANONICAL_URL, "main_image": COVER, "published_at": later,
            "ai_disclosure_level": "no_ai",
        }))?;
        let with_time = |receipt: &Receipt, live: &Live| {
            are_set(receipt, live).into_iter().chain([("published_at", live.meta.published_at == later)])
        };
        self.assume("fields", "JSON sets the fields", with_time(&receipt, &live));
        self.assume("body", "text is stored byte for byte", [("white space", *live.body_markdown == body)]);
        let is_predicted = live.meta.title == stored_title(title);
        self.assume("title", "a title loses some symbols", [("`→ × — ✓`", is_predicted)]);
        let is_readable = live.meta.cover_image.as_deref() == Some(COVER);
        self.assume("cover", "the proxy's address holds the original", [("cover_image", is_readable)]);
        match receipt.ai_disclosure_level.is_some_and(|stored| is_level_stored("no_ai", &stored)) {
            true => self.add("ai-disclosure", Verdict::Ok, "the level is stored"),
            false => self.add("ai-disclosure", Verdict::Absent, "the level is ignored"),
        }

        let body = mends::mended_samples(&draft.project);
        let (receipt, live) = draft.save(json!({ "body_markdown": body, "tags": TAGS }))?;
        self.assume("omitted", "a field that is left out is kept", with_time(&receipt, &live));
        self.assume("mends", "mended markdown shows as it was meant", mends::judge(&receipt.body_html));

        let (receipt, live) = draft.save(json!({
            "body_markdown": NOTICE, "title": TITLE, "description": null, "tags": [], "series": null,
            "canonical_url": null, "main_image": null, "published_at": null,
        }))?;
        let content = live.content();
        let cleared = [Key::Description, Key::Tags, Key::CanonicalUrl, Key::CoverImage, Key::PublishedAt]
            .map(|key| (key.name(), content.get(key).is_some_and(Value::is_unset)));
        self.assume(
            "clearing",
            "null clears a field",
            cleared.into_iter().chain([("series", !receipt.in_series)]),
        );
        Ok(())
    }

    fn check_errors(&mut self, draft: &mut Draft) -> Result<()> {
        let before = draft.live()?.fingerprint();
        let tags = ["testing", "markdown", "git", "rust", "cli"];
        let sent = draft.send(json!({ "body_markdown": "Refused.", "tags": tags }))?;
        let parts = [
            ("five tags", matches!(sent, Sent::Rejected(_))),
            ("the draft", draft.live()?.fingerprint() == before),
        ];
        self.assume("refusal", "an invalid write is refused whole", parts);

        let sent =
            draft.send(json!({ "body_markdown": format!("{NOTICE}\n{{% endraw %}}\n"), "tags": [] }))?;
        let shows = sent.receipt().and_then(liquid_error).is_some();
        self.assume("liquid", "a Liquid error becomes the page", [("a stray end tag", shows)]);
        Ok(())
    }

    fn check_labels(&mut self, draft: &mut Draft) -> Result<()> {
        let body = format!("{NOTICE}\n```\nconsole.log(\"A fence without a language.\");\n```\n");
        draft.save(json!({ "body_markdown": body, "tags": [] }))?;
        match draft.await_change(&body, LABEL_WAIT)? {
            Some(live) => {
                let parts = [("the text", same_but_for_labels(&body, &live.body_markdown))];
                self.assume("fence-labels", "a bare fence gets a label, and nothing else changes", parts);
            }
            None => {
                self.add("fence-labels", Verdict::Absent, format!("none within {} s", LABEL_WAIT.as_secs()))
            }
        }
        Ok(())
    }

    fn check_uploads(&mut self, draft: &mut Draft) -> Result<()> {
        match draft.writer.upload("image/gif", PIXEL)? {
            Uploaded::Done(address) => {
                let is_served = Web::beside(&self.host)?.image(&address).is_ok();
                self.assume("uploads", "an uploaded image is served", [("a GIF", is_served)]);
            }
            Uploaded::Refused(cause) => self.add("uploads", Verdict::Failed, cause),
            Uploaded::Unavailable => self.add("uploads", Verdict::Absent, "the server takes none"),
            Uploaded::OutOfQuota(_) => {
                self.add("uploads", Verdict::Skipped, "the quota is spent, or they are off")
            }
        }
        Ok(())
    }
}

/// Whether each field has its constant above. The server's own fields are asked, and not the front matter.
fn are_set(receipt: &Receipt, Live { meta, .. }: &Live) -> [(&'static str, bool); 5] {
    [
        ("description", meta.description == DESCRIPTION),
        ("tags", meta.tags == TAGS),
        ("series", receipt.in_series),
        ("canonical_url", meta.canonical_url.as_deref() == Some(CANONICAL_URL)),
        ("cover_image", meta.cover_image.is_some()),
    ]
}
