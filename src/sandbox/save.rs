//! One save: the JSON fields, then the front matter over them, then normalisation and validation.

use std::sync::Arc;

use jiff::Timestamp;

use super::fields::{Field, Fields};
use super::front_matter::Document;
use super::store::Store;
use super::{Article, Behaviour, jobs, normalize, pattern, render, schedule, validate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Api,
    Browser,
}

pub(super) enum Refusal {
    /// A 422 with this message.
    Invalid(String),
    /// A 500.
    Crash,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

pub(super) struct Save<'a> {
    /// The stored article, unless this save creates it.
    pub before: Option<&'a Article>,
    pub fields: &'a Fields,
    pub source: Source,
    pub now: Timestamp,
}

const TEMPORARY_SLUG: &str = "-temp-slug-";

/// The starting point of an article that is being created.
pub(super) fn blank(id: u64, author: &str, now: Timestamp) -> Article {
    let ai_disclosure_level = "not_disclosed".into();
    Article { id, author: author.into(), created_at: now, ai_disclosure_level, ..Article::default() }
}

impl Save<'_> {
    /// What `article` becomes. Nothing is stored until [`Save::commit`].
    pub(crate) fn prepare(&self, mut article: Article, store: &mut Store) -> Result<Article, Refusal> {
        self.apply_fields(&mut article, store)?;
        let document = Document::parse(&article.body_markdown)?;
        apply_front_matter(&mut article, &document, store);
        if !store.has(Behaviour::FrontMatterWins) {
            self.apply_fields(&mut article, store)?;
        }
        self.settle_series(&mut article, &document, store);
        if store.has(Behaviour::AiDisclosure) {
            self.settle_ai_disclosure(&mut article, &document)?;
        }
        settle_tags(&mut article, &document, store);
        article.published_at = schedule::published_at(self, &document, article.published)?;
        if store.has(Behaviour::TitleLosesSymbols) {
            article.title = normalize::title(&article.title);
        }

        let rendered = render::render(&document.content, store)?;
        if store.has(Behaviour::Validation) {
            validate::article(&article, &rendered.mentions, self, store)?;
        }
        if article.description.is_empty() {
            article.description = normalize::description(&rendered.plain_text, &article.author);
        }
        article.body_html = rendered.html;
        settle_slug(&mut article, store);
        if self.before.is_some_and(|before| before.published) {
            article.edited_at = Some(self.now);
        }
        Ok(article)
    }

    pub(crate) fn commit(&self, article: Article, store: &mut Store) -> Arc<Article> {
        jobs::enqueue(self.before, &article, store);
        store.put(article)
    }

    fn apply_fields(&self, article: &mut Article, store: &Store) -> Result<(), String> {
        let fields = self.fields;
        match &fields.body_markdown {
            Field::Set(body) => article.body_markdown = stored_body(body, store),
            Field::Omitted if self.before.is_some() || self.source == Source::Browser => {}
            Field::Omitted | Field::Null => return Err("Body markdown can't be blank".into()),
        }
        match fields.published {
            Field::Set(published) => (article.published, article.published_is_null) = (published, false),
            Field::Null => (article.published, article.published_is_null) = (false, true),
            Field::Omitted => {}
        }
        assign(&mut article.title, fields.title.mentioned().map(Option::unwrap_or_default));
        assign(&mut article.description, fields.description.mentioned().map(Option::unwrap_or_default));
        assign(&mut article.tags, fields.tags.clone());
        assign(&mut article.main_image, fields.main_image.mentioned());
        let if_omitted = (!store.has(Behaviour::OmittedFieldsStay)).then_some(None);
        assign(&mut article.canonical_url, fields.canonical_url.mentioned().or(if_omitted));
        let organization = store.organizations.iter().find(|organization| {
            Some(organization.id) == fields.organization_id && organization.members.contains(&article.author)
        });
        assign(
            &mut article.organization,
            organization.map(|organization| Some(organization.username.clone())),
        );
        Ok(())
    }

    fn settle_series(&self, article: &mut Article, document: &Document, store: &Store) {
        let from_json = self.fields.series.mentioned();
        let from_front_matter = match document.text("series") {
            None => document.text("title").map(|_| None),
            name => Some(name),
        };
        let mentioned = match from_json {
            Some(Some(_)) if self.before.is_none() => from_json,
            _ => from_front_matter.or(from_json),
        };
        if let Some(name) = mentioned {
            article.collection_id = name.as_ref().map(|name| store.collection_id(article.owner(), name));
            article.series = name;
        }
    }

    fn settle_ai_disclosure(&self, article: &mut Article, document: &Document) -> Result<(), String> {
        let named = ["ai_disclosure_level", "ai_disclosure"].into_iter().find_map(|key| document.text(key));
        let flagged = ["ai_generated", "ai_assisted"]
            .into_iter()
            .find(|key| document.text(key).as_deref() == Some("true"));
        let from_json = self.fields.ai_disclosure_level.mentioned().flatten();
        if let Some(name) = named.or(flagged.map(String::from)).or(from_json) {
            let level = normalize::ai_disclosure_level(&name)
                .ok_or("Ai disclosure level is not included in the list")?;
            article.ai_disclosure_level = level.into();
        }
        Ok(())
    }
}

fn assign<T>(target: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *target = value;
    }
}

fn stored_body(body: &str, store: &Store) -> String {
    pattern!(UNKNOWN_KEY = r"(?m)^byline_\w+:.*\n");
    let body =
        if store.has(Behaviour::UnknownKeysStay) { body.into() } else { UNKNOWN_KEY.replace_all(body, "") };
    if store.has(Behaviour::BodyStays) { body.into_owned() } else { body.replace("\r\n", "\n") }
}

fn apply_front_matter(article: &mut Article, document: &Document, store: &Store) {
    if !document.has_front_matter() {
        return;
    }
    if let Some(title) = document.text("title") {
        article.title = title;
        if store.has(Behaviour::TitleResets) {
            article.description.clear();
        }
    }
    if let Some(published) = document.published() {
        (article.published, article.published_is_null) = (published, false);
    }
    assign(&mut article.description, document.text("description"));
    assign(&mut article.tags, document.text("tags").map(|list| vec![list]));
    assign(&mut article.canonical_url, document.text("canonical_url").map(Some));
    article.cover_from_front_matter |= document.front_matter.contains_key("cover_image");
    if article.cover_from_front_matter {
        article.main_image = document.text("cover_image");
    }
}

fn settle_tags(article: &mut Article, document: &Document, store: &Store) {
    article.tags = normalize::tags(&article.tags);
    if !document.has_front_matter() || document.text("tags").is_some() {
        article.tags =
            normalize::tags(article.tags.iter().map(|tag| store.tag_aliases.get(tag).unwrap_or(tag)));
    }
    if let Some(adjustment) = store.tag_adjustments.get(&article.id) {
        adjustment.apply(&mut article.tags);
    }
}

fn settle_slug(article: &mut Article, store: &mut Store) {
    if article.slug.is_empty() || (article.published && article.slug.contains(TEMPORARY_SLUG)) {
        article.slug = format!("{}-{:04x}", normalize::slug_words(&article.title), store.draw() % 0x1_0000);
        if !article.published {
            article.slug += &format!("{TEMPORARY_SLUG}{}", store.draw() % 10_000_000);
        }
    }
    article.url = format!("{}{}", store.origin(), article.path());
}
