//! The API's routes.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::fields::{Fields, overlay};
use super::limits::Limits;
use super::memo::Memo;
use super::save::{self, Refusal, Save, Source};
use super::store::{Account, Store};
use super::{Article, Behaviour, Fault, Reply, Request, pattern, views};

const DEFAULT_PAGE_SIZE: usize = 30;
const MAX_PAGE_SIZE: usize = 1000;
const EDGE_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

/// One request on its way through the server.
pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub fault: Option<&'a Fault>,
    pub now: Timestamp,
    pub page_cap: Option<usize>,
    pub store: &'a mut Store,
    pub limits: &'a mut Limits,
    pub memo: &'a mut Memo,
    /// The article before and after, once a write has been stored.
    pub stored: Option<(Option<Arc<Article>>, Arc<Article>)>,
}

/// Both sides are replies; the split lets `?` end a request early.
type Outcome = Result<Reply, Reply>;

impl Call<'_> {
    pub(crate) fn answer(&mut self) -> Reply {
        if is_bad_bot(self.request.header("user-agent").unwrap_or_default()) {
            return Reply::empty(403);
        }
        let (Ok(reply) | Err(reply)) = self.route();
        if self.request.header_contains("accept", "application/vnd.forem.api-v1+json") {
            reply
        } else {
            reply.with_header("warning", "299 - This endpoint is part of the V0 (beta) API.")
        }
    }

    fn route(&mut self) -> Outcome {
        let (request, now) = (self.request, self.now);
        if request.path().starts_with(super::uploads::FOLDER) {
            return self.store.gallery.get(request.path());
        }
        self.limits.throttle(request, now)?;
        let segments: Vec<&str> = request.path().split('/').filter(|segment| !segment.is_empty()).collect();
        let ["api", route @ ..] = segments.as_slice() else { return Err(Reply::error_page(404)) };
        match (request.method.as_str(), route) {
            ("GET", ["articles", "me"] | ["articles", "me", "published"]) => self.list(|a| a.is_live(now)),
            ("GET", ["articles", "me", "unpublished"]) => self.list(|a| !a.published && !a.published_is_null),
            ("GET", ["articles", "me", "all"]) => self.list(|_| true),
            ("GET", ["articles", id]) => self.show(id.parse().map_err(|_| not_found())?),
            ("GET", ["articles", owner, slug]) => {
                let found = self.store.articles().find(|a| a.owner() == *owner && a.slug == *slug);
                self.show(found.ok_or_else(not_found)?.id)
            }
            ("POST", ["images"]) => {
                let (account, origin) = (self.account()?.id, self.store.origin().to_owned());
                self.store.gallery.add(request, account, &origin, now)
            }
            ("POST", ["articles"]) => self.create(),
            ("PUT" | "PATCH", ["articles", id]) => self.update(id),
            // Only admins may use this route, and the sandbox has none.
            ("PUT", ["articles", _, "unpublish"]) => Err(unauthorized()),
            ("GET", ["users", "me"]) => Ok(Reply::json(200, &views::user(&self.account()?))),
            ("GET", ["organizations", name]) => Ok(Reply::json(
                200,
                &views::organization(self.store.organization(name).ok_or_else(not_found)?),
            )),
            _ => Err(not_found()),
        }
    }

    fn account(&self) -> Result<Account, Reply> {
        let key = self.request.header("api-key");
        self.store
            .accounts
            .iter()
            .find(|account| Some(account.key.as_str()) == key)
            .cloned()
            .ok_or_else(unauthorized)
    }

    fn list(&mut self, include: impl Fn(&Article) -> bool) -> Outcome {
        let author = self.account()?.username;
        let asked = self.request.positive_parameter("per_page").unwrap_or(DEFAULT_PAGE_SIZE);
        let size = asked.min(self.page_cap.unwrap_or(MAX_PAGE_SIZE));
        let offset = (self.request.positive_parameter("page").unwrap_or(1) - 1).saturating_mul(size);
        let mut articles: Vec<_> = self
            .store
            .articles()
            .rev()
            .filter(|a| a.author == author && !a.is_in_other_subforem && include(a))
            .collect();
        articles.sort_by_key(|a| Reverse((a.published_at.unwrap_or(Timestamp::MAX), a.created_at)));
        let page = articles.into_iter().skip(offset).take(size).cloned().collect();
        Ok(self.memo.page(page, |page| {
            Reply::json(200, &page.iter().map(|a| views::list_item(a, self.store)).collect())
        }))
    }

    /// A public read, which goes through the CDN.
    fn show(&mut self, id: u64) -> Outcome {
        let article = match self.store.edge_cache.get(&id) {
            Some((since, cached)) if self.now.duration_since(*since) < EDGE_LIFETIME => Arc::clone(cached),
            _ => {
                let live = self
                    .store
                    .get(id)
                    .filter(|a| a.is_live(self.now) && !a.is_in_other_subforem)
                    .ok_or_else(not_found)?;
                self.store.edge_cache.insert(id, (self.now, Arc::clone(&live)));
                live
            }
        };
        Ok(Reply::json(200, &views::single(&article, self.store))
            .with_header("cache-control", "public, no-cache"))
    }

    fn create(&mut self) -> Outcome {
        let account = self.account()?;
        self.limits.allow_creation(&account, self.now)?;
        let article =
            self.write(None, save::blank(self.store.next_article_id(), &account.username, self.now))?;
        if article.is_live(self.now) {
            self.limits.history(&account).live_creations.push(self.now);
        }
        Ok(Reply::json(201, &views::single(&article, self.store)).with_header("location", &article.url))
    }

    fn update(&mut self, id: &str) -> Outcome {
        let account = self.account()?;
        let before = id.parse().ok().and_then(|id| self.store.get(id));
        let before = before.filter(|article| article.author == account.username).ok_or_else(not_found)?;
        self.limits.allow_update(&account, self.now)?;
        let article = self.write(Some(Arc::clone(&before)), Arc::unwrap_or_clone(before))?;
        self.limits.history(&account).updates.push(self.now);
        let mut view = views::single(&article, self.store);
        if article.ai_disclosure_level == "not_disclosed" {
            view["warnings"] = ["Set ai_disclosure_level to say how AI was used in this post."].into();
        }
        Ok(Reply::json(200, &view))
    }

    /// Saves the request's fields over `base` and returns the article that the answer shows.
    fn write(&mut self, before: Option<Arc<Article>>, base: Article) -> Result<Arc<Article>, Reply> {
        let mut object = article_object(self.request)?;
        if let Some(Fault::StoreOther(other)) = self.fault {
            overlay(&mut object, other);
        }
        if let Some(fields) = object.as_object_mut().filter(|_| !self.store.has(Behaviour::NullClears)) {
            fields.retain(|_, value| !value.is_null());
        }
        let fields = Fields::read(&object);
        let save = Save { before: before.as_deref(), fields: &fields, source: Source::Api, now: self.now };
        let article = save.prepare(base, self.store).map_err(|refusal| match refusal {
            Refusal::Invalid(message) => Reply::error(422, &message),
            Refusal::Crash => Reply::error_page(500),
        })?;
        Ok(match self.fault {
            Some(Fault::IgnoreWrite) => before.unwrap_or_else(|| Arc::new(article)),
            Some(Fault::PretendWrite) => Arc::new(article),
            _ => {
                let after = save.commit(article, self.store);
                self.stored = Some((before, Arc::clone(&after)));
                after
            }
        })
    }
}

/// The fields of a write. Like Rails, this wraps a body that lacks the `article` key.
fn article_object(request: &Request) -> Result<Value, Reply> {
    let missing = || Reply::error(422, "param is missing or the value is empty: article");
    if !request.header_contains("content-type", "json") {
        return Err(missing());
    }
    let body = serde_json::from_slice::<Value>(&request.body).ok().filter(|body| !holds_nul(body));
    let mut body = body.ok_or_else(|| Reply::error(400, "Bad Request"))?;
    let article = body.get_mut("article").map(Value::take).unwrap_or(body);
    if article.as_object().is_some_and(|fields| !fields.is_empty()) { Ok(article) } else { Err(missing()) }
}

fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(entries) => entries.values().any(holds_nul),
        _ => false,
    }
}

fn is_bad_bot(user_agent: &str) -> bool {
    pattern!(BAD_BOT = r"^ *$|urllib|libwww|http client|User-Agent|[A-Z][a-z]{3,} [a-z]{4,} [a-z]{4,}");
    BAD_BOT.is_match(user_agent)
}

fn not_found() -> Reply {
    Reply::error(404, "not found")
}

fn unauthorized() -> Reply {
    Reply::error(401, "unauthorized")
}
