//! Everything that a plan is made from: the files, which article each is, their bases and their live state.

mod bases;
mod links;
mod moment;
mod offline;
mod pairing;
mod planner;
mod refresh;
mod resolve;
mod team;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    thread,
};

use self::team::Foreign;
pub use self::{bases::BaseError, moment::Moment, planner::PlanOptions, refresh::Refresh};
use super::{apply::FileEdit, join, session::Session};
use crate::{
    Error, Problem, Result,
    content::{ArticleId, Live, Metadata},
    forem::{Listing, Reader},
    ledger::{BaseRecord, Ledger, Recorder},
    plan::Identity,
    source::{ArticleFile, Handle, Loaded, Selector},
};

pub struct State<'s> {
    pub session: &'s Session,
    pub refresh: Refresh<'s>,
    pub bases: BTreeMap<ArticleId, BaseRecord>,
    /// The bases of the server's other accounts, which a shared repository holds too.
    foreign_bases: BTreeMap<ArticleId, BaseRecord>,
    loaded: Loaded,
    /// One for each of `loaded.articles`.
    identities: Vec<Identity>,
    /// For each claimed id, the position of the first file that claims it.
    claimants: HashMap<ArticleId, usize>,
    /// Managed articles whose file is gone.
    missing: Vec<ArticleId>,
    /// In order of path, and not among `loaded.articles`.
    foreign: Vec<Foreign>,
    /// Whether files say whose they are. Never set offline.
    names_authors: bool,
}

/// A file, and what it stands for.
#[derive(Clone, Copy)]
pub struct Tracked<'a> {
    pub file: &'a ArticleFile,
    pub identity: &'a Identity,
    pub live: Option<&'a Live>,
}

impl<'s> State<'s> {
    /// Writes nothing. An operation that will write passes its `recorder`, as proof that it holds the lock.
    pub fn take(session: &'s Session, recorder: Option<&Recorder>) -> Result<Self> {
        let project = &session.workspace.project;
        let (refresh, loaded) = thread::scope(|scope| {
            let loaded = scope.spawn(|| project.load());
            (Refresh::take(session, recorder, |ledger| ledger.bases()), join(loaded))
        });
        let (loaded, (mut refresh, early_bases)) = (loaded?, refresh?);
        let has_revealed = refresh.fill_in_stubs(session, &loaded.articles)?;
        // They were read before the server said whose key this is.
        let (mut bases, mut damage) = early_bases;
        let foreign_bases: BTreeMap<_, _> =
            bases.extract_if(.., |_, base| !refresh.ledger.concerns(&base.origin)).collect();
        if has_revealed || !refresh.recovered.is_empty() || !foreign_bases.is_empty() {
            (bases, damage) = refresh.ledger.bases();
        }
        refresh.damage.extend(damage);
        let mut state = Self {
            session,
            refresh,
            bases,
            foreign_bases,
            loaded,
            identities: Vec::new(),
            claimants: HashMap::new(),
            missing: Vec::new(),
            foreign: Vec::new(),
            names_authors: false,
        };
        state.identify()?;
        state.resolve(|_| true)?;
        Ok(state)
    }

    /// Goes on as if the files had their new texts. A file that is an article now stays that article.
    pub fn assume(&mut self, files: &[FileEdit]) -> Result<()> {
        let id_of = |path: &str| self.tracked_at(path)?.identity.id();
        let texts: BTreeMap<_, _> =
            files.iter().map(|file| (&file.path, (&file.new, id_of(&file.path)))).collect();
        let Loaded { articles, problems, .. } = &mut self.loaded;
        articles.retain(|file| !texts.contains_key(&file.path));
        problems.retain(|problem| !texts.contains_key(&problem.path));
        for (path, (text, id)) in &texts {
            match self.session.workspace.project.parse(path, text) {
                Ok(file) => articles.extend(file.map(|mut file| {
                    file.id = id.or(file.id);
                    file
                })),
                Err(found) => problems.extend(found),
            }
        }
        articles.sort_by(|a, b| a.path.cmp(&b.path));
        self.identify()?;
        for (file, identity) in self.loaded.articles.iter().zip(&mut self.identities) {
            if let (Identity::Doubtful(id, _), true) =
                (&*identity, file.id.is_some() && texts.contains_key(&file.path))
            {
                *identity = Identity::Existing(*id);
            }
        }
        self.resolve(|file| texts.contains_key(&file.path))
    }

    fn identify(&mut self) -> Result<()> {
        self.set_aside_foreign();
        self.identities = self.pair()?;
        self.withhold_key();
        self.assign_organization();
        let mut claimants = HashMap::new();
        for (position, tracked) in self.tracked().enumerate() {
            if let Some(id) = tracked.claimed_id() {
                claimants.entry(id).or_insert(position);
            }
        }
        self.claimants = claimants;
        self.missing = self.find_missing()?;
        Ok(())
    }

    /// Blocks every article that holds the API key, before a diff, an excerpt or a record can copy it.
    fn withhold_key(&mut self) {
        let reader = &self.session.reader;
        let in_file = |path: &str| {
            let hint = "Remove it, and make a new key if the file was ever pushed.";
            Problem::error("api-key", "the file holds your API key", hint).in_file(path)
        };
        for (file, identity) in self.loaded.articles.iter().zip(&mut self.identities) {
            let live = identity.id().and_then(|id| self.refresh.listing.get(id));
            let leak = match reader.finds_key_in(file.text()) {
                true => Some(in_file(&file.path)),
                false => live.and_then(|live| leaked_key(reader, live)).map(|leak| leak.in_file(&file.path)),
            };
            if let Some(leak) = leak {
                *identity = Identity::Unknown(leak.into());
            }
        }
        for problem in &mut self.loaded.problems {
            let excerpt = problem.location.as_ref().map_or("", |location| &location.excerpt);
            if reader.finds_key_in(excerpt) || reader.finds_key_in(&problem.message) {
                *problem = in_file(&problem.path);
            }
        }
    }

    /// Lists the articles that no file stands for, too.
    pub fn complete(&mut self) -> Result<()> {
        self.refresh.listing.complete(&self.session.reader)
    }

    pub fn listing(&self) -> &Listing {
        &self.refresh.listing
    }

    pub fn ledger(&self) -> &Ledger<'s> {
        &self.refresh.ledger
    }

    /// In order of path.
    pub fn tracked(&self) -> impl Iterator<Item = Tracked<'_>> {
        (0..self.identities.len()).map(|position| self.tracked_nth(position))
    }

    pub fn tracked_at(&self, path: &str) -> Option<Tracked<'_>> {
        let position = self.loaded.articles.binary_search_by_key(&path, |file| &file.path).ok()?;
        Some(self.tracked_nth(position))
    }

    /// The first file that claims the article `id`.
    pub fn claimant(&self, id: ArticleId) -> Option<Tracked<'_>> {
        self.claimants.get(&id).map(|&position| self.tracked_nth(position))
    }

    /// The file that is the article `id` beyond doubt.
    pub fn path_of(&self, id: ArticleId) -> Option<&str> {
        self.claimant(id)
            .filter(|tracked| tracked.identity.problem().is_none())
            .map(|tracked| &*tracked.file.path)
    }

    fn tracked_nth(&self, position: usize) -> Tracked<'_> {
        let (file, identity) = (&self.loaded.articles[position], &self.identities[position]);
        Tracked { file, identity, live: identity.id().and_then(|id| self.listing().get(id)) }
    }

    /// The articles that have a file, be it one that is broken, disputed or opted out.
    pub fn managed_ids(&self) -> HashSet<ArticleId> {
        let project = &self.session.workspace.project;
        let named = self.tracked().filter_map(Tracked::claimed_id);
        let identified: HashSet<&str> = self
            .tracked()
            .filter(|tracked| !matches!(tracked.identity, Identity::Unknown(_)))
            .map(|tracked| tracked.file.path.as_str())
            .collect();
        let recorded = self.bases.values().filter(|base| {
            !identified.contains(base.origin.path.as_str()) && project.exists(&base.origin.path)
        });
        named.chain(recorded.map(|base| base.id())).collect()
    }

    /// Why some files could not be read.
    pub fn unreadable(&self) -> &[Problem] {
        &self.loaded.problems
    }

    /// The one article that `selector` names.
    pub fn only_match(&self, selector: &Selector) -> Result<ArticleId> {
        if let Some(Foreign { path, author, .. }) =
            self.foreign.iter().find(|file| selector.names(file.handles()))
        {
            return Err(Error::new(format!("{path} belongs to {author}")).hint("Use that account's key."));
        }
        let mut named = self.tracked().filter(|tracked| selector.names(tracked.handles()));
        let unreadable =
            self.unreadable().iter().find(|problem| selector.names(Handle::of_file(&problem.path)));
        match (named.next(), named.next(), unreadable) {
            (Some(_), Some(_), _) => {
                Err(Error::new(format!("{selector} names several articles")).hint("Name one file."))
            }
            (Some(tracked), None, _) => tracked.existing().map(Live::id),
            (None, _, Some(problem)) => Err(problem.clone().into()),
            (None, ..) => self
                .bases
                .values()
                .find(|base| selector.names(base.handles()))
                .map(BaseRecord::id)
                .ok_or_else(|| selector.unmatched()),
        }
    }

    /// Fails on a selector that names no file, so that a slip is not taken for "nothing to do".
    pub fn ensure_matched(&self, selectors: &[Selector]) -> Result<()> {
        if selectors.is_empty() {
            return Ok(());
        }
        let mut known: HashSet<Handle> = self.tracked().flat_map(Tracked::handles).collect();
        known.extend(self.unreadable().iter().flat_map(|problem| Handle::of_file(&problem.path)));
        known.extend(self.foreign.iter().flat_map(Foreign::handles));
        known.extend(self.missing.iter().flat_map(|id| self.bases[id].handles()));
        match selectors.iter().find(|selector| !known.contains(&selector.handle())) {
            Some(selector) => Err(selector.unmatched()),
            None => Ok(()),
        }
    }
}

/// The problem with `live`, if someone has pasted the key into it.
pub fn leaked_key(reader: &Reader, live: &Live) -> Option<Problem> {
    let Metadata { id, title, description, cover_image, canonical_url, .. } = &live.meta;
    let mut texts =
        [&live.body_markdown, title, description].into_iter().chain(cover_image).chain(canonical_url);
    texts.any(|text| reader.finds_key_in(text)).then(|| {
        let hint = "Revoke that key, make a new one and run the command again.";
        Problem::error("api-key", format!("article {id} on DEV holds your API key"), hint)
    })
}

impl<'a> Tracked<'a> {
    /// The live article, or why there is none.
    pub fn existing(&self) -> Result<&'a Live> {
        self.live.ok_or_else(|| match self.identity {
            Identity::Unknown(problem) => Problem::clone(problem).into(),
            _ => {
                Error::new(format!("{} is not on DEV yet", self.file.path)).hint("`byline apply` creates it.")
            }
        })
    }

    /// The article that the file stands for, or else the one that its `id` names.
    fn claimed_id(self) -> Option<ArticleId> {
        self.identity.id().or(self.file.id)
    }

    pub fn handles(self) -> impl Iterator<Item = Handle<'a>> {
        Handle::of_article(&self.file.path, self.live.map(|live| &live.meta))
            .chain(self.file.id.map(Handle::Id))
    }
}

impl BaseRecord {
    pub fn handles(&self) -> impl Iterator<Item = Handle<'_>> {
        Handle::of_article(&self.origin.path, Some(&self.agreement.live.article))
    }
}
