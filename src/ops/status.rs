//! `status`: every article of the account and every file, side by side.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    gather::{PlanOptions, State},
    session::Session,
};
use crate::{
    Result,
    content::{ArticleId, Host, Live, Metadata},
    forem::Stats,
    plan::{Note, Plan},
    source::{Handle, Selection, Selector},
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub host: Host,
    /// The username of the key's account.
    pub account: String,
    /// Scheduled posts from the next to the last, files without an article, drafts, and then posts from the newest.
    pub articles: Vec<Listed>,
    /// How many files belong to other authors.
    pub skipped: usize,
    /// How many articles `--mend` would change.
    pub unmended: usize,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub id: Option<ArticleId>,
    pub path: Option<String>,
    /// As DEV has it. Null without an article, and where it may not be shown.
    pub title: Option<String>,
    pub state: Visibility,
    pub sync: Standing,
    pub url: Option<String>,
    #[serde(skip)]
    pub has_address_from_title: bool,
    #[schemars(with = "Option<String>")]
    pub published_at: Option<Timestamp>,
    #[serde(flatten)]
    pub stats: Stats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Published,
    Scheduled,
    Draft,
    /// A file for which no article was found.
    Local,
}

/// How a file and its article stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Unchanged,
    Create,
    Update,
    Drift,
    Error,
    /// The article has no file, or one that opts out.
    Unmanaged,
}

/// No `selectors` list every article.
pub(crate) fn status(session: &Session, selectors: &[Selector]) -> Result<Overview> {
    let mut state = State::take(session, None)?;
    state.complete()?;
    let plan = state.plan_unprobed(&PlanOptions::default())?;
    let mut standings = standings(&plan);
    let unresolved = state.tracked().filter(|tracked| tracked.identity.is_unresolved());
    standings.extend(unresolved.map(|tracked| (tracked.file.path(), Standing::Error)));
    let listed = |path: Option<&str>, live| {
        let standing = |path| standings.get(path).copied().unwrap_or(Standing::Unchanged);
        state.listed(path, live, path.map_or(Standing::Unmanaged, standing))
    };

    let (mut articles, mut paths) = (Vec::new(), HashMap::new());
    for (path, id) in state.claims() {
        match id.filter(|id| state.listing().get(*id).is_some() && !paths.contains_key(id)) {
            Some(id) => _ = paths.insert(id, path),
            None => articles.push(listed(Some(path), None)),
        }
    }
    let live = state.listing().iter().rev();
    articles.extend(live.map(|live| listed(paths.get(&live.id()).copied(), Some(live))));
    let is_named = |article: &Listed, selector: &Selector| {
        let live = article.id.and_then(|id| state.listing().get(id));
        let handles = live.into_iter().flat_map(|live| Handle::of_live(&live.meta));
        selector.names(handles.chain(article.path.iter().flat_map(|path| Handle::of_file(path))))
    };
    if let Some(selector) =
        selectors.iter().find(|selector| !articles.iter().any(|article| is_named(article, selector)))
    {
        return Err(state.project().unmatched(selector));
    }
    articles.retain(|article| {
        selectors.is_empty() || selectors.iter().any(|selector| is_named(article, selector))
    });
    articles.sort_by_key(Listed::place);
    Ok(Overview {
        host: plan.host.clone(),
        account: plan.account.username.clone(),
        articles,
        skipped: plan.skipped,
        unmended: state.count_unmended()?,
        notes: Vec::from_iter(state.skipped_note(&Selection::default())),
    })
}

impl Listed {
    fn place(&self) -> (u8, i64) {
        let second = self.published_at.map_or(0, Timestamp::as_second);
        match self.state {
            Visibility::Scheduled => (0, second),
            Visibility::Local => (1, 0),
            Visibility::Draft => (2, 0),
            Visibility::Published => (3, -second),
        }
    }
}

/// By path, for the files that the plan has something to say about.
fn standings(plan: &Plan) -> HashMap<&str, Standing> {
    let changes = plan.changes.iter().map(|change| match (change.write(), change.id()) {
        (None, _) => (&*change.path, Standing::Drift),
        (Some(_), None) => (&*change.path, Standing::Create),
        (Some(_), Some(_)) => (&*change.path, Standing::Update),
    });
    let errors = plan.problems.iter().filter(|problem| problem.is_error());
    changes.chain(errors.map(|problem| (&*problem.path, Standing::Error))).collect()
}

impl State<'_> {
    /// Each file, with its article. One that has an error keeps the article that it names or last had.
    fn claims(&self) -> BTreeMap<&str, Option<ArticleId>> {
        let recorded: HashMap<&str, _> =
            self.bases.iter().map(|(&id, base)| (&*base.origin.path, id)).collect();
        let last_had = |path: &str| recorded.get(path).copied();
        let readable = self.tracked().map(|tracked| match tracked.identity {
            identity if identity.is_unresolved() => {
                (tracked.file.path(), tracked.file.source.id.or(last_had(tracked.file.path())))
            }
            identity => (tracked.file.path(), identity.id()),
        });
        readable.chain(self.unreadable().iter().map(|file| (&*file.path, last_had(&file.path)))).collect()
    }

    fn listed(&self, path: Option<&str>, live: Option<&Live>, sync: Standing) -> Listed {
        let meta = live.map(|live| &live.meta);
        let shown = live.filter(|live| self.session.leaked_key(live).is_none()).map(|live| &live.meta);
        let state = match meta {
            None => Visibility::Local,
            Some(meta) if meta.is_public(self.session.now()) => Visibility::Published,
            Some(meta) if meta.published => Visibility::Scheduled,
            Some(_) => Visibility::Draft,
        };
        Listed {
            id: meta.map(|meta| meta.id),
            path: path.map(str::to_owned),
            title: shown.map(|meta| meta.title.clone()),
            state,
            sync,
            url: shown.map(Metadata::link),
            has_address_from_title: meta.is_some_and(|meta| meta.has_address_from(&meta.title)),
            published_at: meta.and_then(|meta| meta.published_at),
            stats: meta.map(|meta| self.listing().stats(meta.id)).unwrap_or_default(),
        }
    }
}
