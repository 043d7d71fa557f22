//! What the tools take. The comments are the descriptions that a model reads.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Error, Result,
    content::{ArticleId, Fields, Key, Node, Value},
    forem::Stored,
    source::MAX_FILE_BYTES,
    text::to_lf,
};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// Only articles whose title, description, tags or body hold all of these words.
    pub search: Option<String>,
    /// Only published articles, or only drafts.
    pub published: Option<bool>,
    /// Only articles with this tag.
    pub tag: Option<String>,
    /// Only articles in the series of this name. DEV hides a series that was chosen in its rich editor.
    pub series: Option<String>,
    /// `newest` unless given. `views` puts the most viewed first.
    pub sort: Option<Order>,
    /// Counted from 1.
    pub page: Option<usize>,
    /// 30 unless given; at most 200.
    pub per_page: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    Newest,
    Views,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Cursor {
    /// From `more` in the answer before.
    pub cursor: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct OneArticle {
    /// From list_articles.
    pub article_id: ArticleId,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Paths {
    /// Files or folders, relative to the project. All articles if omitted.
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Consent {
    /// True once the user has agreed to the preview.
    pub confirm: Option<bool>,
    /// The `fingerprint` of that preview.
    pub expected_fingerprint: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct UpdateArticle {
    /// From list_articles.
    pub article_id: ArticleId,
    pub title: Option<String>,
    /// The whole new body, without front matter.
    pub body_markdown: Option<String>,
    /// Exact replacements in the body, made in order, instead of body_markdown.
    pub edits: Option<Vec<Replace>>,
    /// The fields to remove. Nothing else removes one. Without a description, DEV generates one.
    #[serde(default)]
    clear: Vec<Clearable>,
    #[serde(flatten)]
    pub fields: OtherFields,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct EditArticles {
    /// Exact replacements, made in order in each body that holds the text to find.
    edits: Vec<Replace>,
    /// From list_articles. All articles if omitted, drafts included.
    #[serde(default)]
    pub article_ids: Vec<ArticleId>,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Replace {
    /// Text that occurs exactly once in the body, unless `all` is true.
    pub find: String,
    pub replace: String,
    /// Replace every occurrence.
    pub all: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct CreateArticle {
    pub title: String,
    /// Markdown without front matter.
    pub body_markdown: String,
    #[serde(flatten)]
    pub fields: OtherFields,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct OtherFields {
    /// True publishes and false unpublishes, each after a preview.
    pub published: Option<bool>,
    description: Option<String>,
    /// At most four, of letters and digits.
    tags: Option<Vec<String>>,
    /// The name of a series.
    series: Option<String>,
    /// An image's address.
    cover_image: Option<String>,
    canonical_url: Option<String>,
    /// When to go live, such as 2030-01-31T09:00:00Z. Takes effect with `published: true`.
    published_at: Option<String>,
    /// An organization's username. An article can never leave it again.
    organization: Option<String>,
    /// no_ai, some_ai, fully_autonomous or not_disclosed.
    ai_disclosure_level: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Undo {
    /// A `rev` or a `run`, from article_history or from a write's answer.
    pub rev: String,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RollbackArticle {
    /// From list_articles.
    pub article_id: ArticleId,
    /// A `rev` from article_history.
    pub to: Option<String>,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ApplyPlan {
    #[serde(flatten)]
    pub paths: Paths,
    #[serde(flatten)]
    pub consent: Consent,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Clearable {
    Description,
    Tags,
    Series,
    CoverImage,
    CanonicalUrl,
    PublishedAt,
}

impl Clearable {
    fn key(self) -> Key {
        match self {
            Self::Description => Key::Description,
            Self::Tags => Key::Tags,
            Self::Series => Key::Series,
            Self::CoverImage => Key::CoverImage,
            Self::CanonicalUrl => Key::CanonicalUrl,
            Self::PublishedAt => Key::PublishedAt,
        }
    }
}

impl OtherFields {
    /// The fields that were given, read as a file's would be.
    pub(crate) fn with_title(&self, title: Option<&str>) -> Result<Fields> {
        let scalar = |text: &str| Node::Scalar { text: text.to_owned(), quoted: true };
        let text = |given: &Option<String>| given.as_deref().map(scalar);
        let tags = self.tags.as_ref().map(|tags| Node::List(tags.iter().map(|tag| scalar(tag)).collect()));
        let given = [
            (Key::Title, title.map(scalar)),
            (Key::Published, self.published.map(|published| scalar(&published.to_string()))),
            (Key::Description, text(&self.description)),
            (Key::Tags, tags),
            (Key::Series, text(&self.series)),
            (Key::CoverImage, text(&self.cover_image)),
            (Key::CanonicalUrl, text(&self.canonical_url)),
            (Key::PublishedAt, text(&self.published_at)),
            (Key::Organization, text(&self.organization)),
            (Key::AiDisclosureLevel, text(&self.ai_disclosure_level)),
        ];
        let read = |(key, node): (Key, Node)| match key.read(&node) {
            Ok(Value::Empty) if key == Key::Title => {
                Err(Error::new("an article needs a title").hint("Give one in `title`."))
            }
            Ok(value) => Ok((key, value)),
            Err(misread) => Err(Error::new(format!("`{key}` {}", misread.0)).hint(misread.1)),
        };
        let mut fields: Fields = given
            .into_iter()
            .filter_map(|(key, node)| Some((key, node?)))
            .map(read)
            .collect::<Result<_>>()?;
        // Some hosts fill in each argument that the model has not used.
        fields.retain(|_, value| !value.is_unset());
        Ok(fields)
    }
}

impl UpdateArticle {
    /// The fields that the call sets or clears.
    pub(crate) fn fields(&self) -> Result<Fields> {
        let given = self.fields.with_title(self.title.as_deref())?;
        let cleared = Fields::from_iter(self.clear.iter().map(|field| (field.key(), Value::Empty)));
        match cleared.keys().find(|key| given.contains_key(key)) {
            Some(key) => {
                Err(Error::new(format!("`{key}` is both given and in `clear`")).hint("Do one of them."))
            }
            None => Ok(given.into_iter().chain(cleared).collect()),
        }
    }

    /// The body that the call asks for, given the `current` one; `None` to keep it.
    pub(crate) fn body(&self, current: &str) -> Result<Option<String>> {
        match (&self.body_markdown, self.edits.as_deref().unwrap_or_default()) {
            (None, []) => Ok(None),
            (Some(body), []) => checked_body(body).map(Some),
            (Some(_), _) => {
                Err(Error::new("both `body_markdown` and `edits` were given").hint("Give one of them."))
            }
            (None, edits) => edits
                .iter()
                .zip(1..)
                .try_fold(current.to_owned(), |body, (edit, number)| edit.made_in(&body, number))
                .and_then(|body| checked_body(&body))
                .map(Some),
        }
    }
}

impl EditArticles {
    /// `current` with those edits whose text it holds; `None` if that changes nothing.
    pub(crate) fn body(&self, current: &str) -> Result<Option<String>> {
        let mut body = current.to_owned();
        for (edit, number) in self.edits.iter().zip(1..) {
            if body.contains(&*to_lf(&edit.find)) {
                body = edit.made_in(&body, number)?;
            }
        }
        (body != current).then(|| checked_body(&body)).transpose()
    }
}

impl Replace {
    fn made_in(&self, body: &str, number: usize) -> Result<String> {
        let (find, replace) = (to_lf(&self.find), to_lf(&self.replace));
        let failed = |cause: &str, hint: &str| {
            Err(Error::new(format!("the text to find in edit {number} {cause}")).hint(hint))
        };
        match body.matches(&*find).count() {
            _ if find.is_empty() => failed("is empty", "Quote the text to replace."),
            0 => failed("is not in the body", "Read the article with get_article, and quote it exactly."),
            count @ 2.. if self.all != Some(true) => {
                failed(&format!("occurs {count} times"), "Quote more of it, or set `all`.")
            }
            count if (body.len() + count.saturating_mul(replace.len())) as u64 > MAX_FILE_BYTES => {
                Err(too_large())
            }
            _ => Ok(body.replace(&*find, &replace)),
        }
    }
}

pub(crate) fn checked_body(body: &str) -> Result<String> {
    let stored = Stored::new(body);
    if body.len() as u64 > MAX_FILE_BYTES {
        Err(too_large())
    } else if Key::ALL.into_iter().any(|key| stored.get(key).is_some()) {
        Err(Error::new("the body would start with front matter")
            .hint("Leave it out, and pass the fields as arguments."))
    } else {
        Ok(to_lf(body).into_owned())
    }
}

fn too_large() -> Error {
    Error::new("the body would be far larger than DEV's limit of 800 KiB").hint("Split the article.")
}
