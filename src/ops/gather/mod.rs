//! Everything that a plan is made from: the files, which article each is, their bases and their live state.

mod addresses;
mod bases;
mod focus;
mod images;
mod in_file_terms;
mod links;
mod mends;
mod offline;
mod pairing;
mod plan;
mod probes;
mod refresh;
mod team;
mod urls;

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    thread,
};

pub use self::plan::PlanOptions;
pub(crate) use self::{
    images::Consent,
    links::{meanings, public_from},
    refresh::Refresh,
    team::{has_other_authors, keyless_authors},
};
use self::{team::Foreign, urls::Mending};
use super::{apply::FileEdit, join, session::Session};
use crate::{
    Error, ErrorKind, Problem, Result,
    content::{ArticleId, Live},
    forem::{Listing, Probe},
    ledger::{BaseRecord, Ledger, Recorder},
    plan::Identity,
    source::{Handle, Loaded, Project, Rendered, Selector},
};

pub struct State<'s> {
    pub session: &'s Session,
    pub refresh: Refresh<'s>,
    pub bases: BTreeMap<ArticleId, BaseRecord>,
    /// The bases of the server's other accounts, which a shared repository holds too.
    foreign_bases: BTreeMap<ArticleId, BaseRecord>,
    pub(super) loaded: Loaded,
    /// The one article that was looked for. The others are not listed, and their files are not rendered.
    focus: Option<ArticleId>,
    /// One for each of `loaded.articles`.
    identities: Vec<Identity>,
    /// One for each of `loaded.articles`.
    pub(super) rendered: Vec<Rendered>,
    /// The article that was last at each recorded path. Only a link to a missing file asks.
    former_paths: OnceCell<HashMap<String, ArticleId>>,
    /// For each claimed id, the position of the first file that claims it.
    claimants: HashMap<ArticleId, usize>,
    /// Managed articles whose file is gone.
    missing: Vec<ArticleId>,
    /// In order of path, and not among `loaded.articles`.
    foreign: Vec<Foreign>,
    /// Whether files say whose they are. Never set offline.
    names_authors: bool,
    mending: Mending,
    /// The project as a proposal will leave it.
    assumed_project: Option<Project>,
    pub consent: Consent,
    /// A push could show a scheduled post, so an image that is not pushed has no public address.
    pub is_embargoed: bool,
    /// What each address answered that was asked.
    probes: HashMap<String, Probe>,
    /// Earlier live states that the files are to restore.
    pub restores: HashMap<ArticleId, Live>,
    /// Articles that are to leave a series that the server hides, so that no comparison would ask for it.
    pub clears_series: HashSet<ArticleId>,
}

/// A file, and what it stands for.
#[derive(Clone, Copy)]
pub struct Tracked<'a> {
    pub file: &'a Rendered,
    pub identity: &'a Identity,
    pub live: Option<&'a Live>,
}

impl<'s> State<'s> {
    /// Writes nothing. An operation that will write passes its `recorder`, as proof that it holds the lock.
    pub fn take(session: &'s Session, recorder: Option<&Recorder>) -> Result<Self> {
        Self::take_for(session, recorder, None)
    }

    /// For work on the one article that `only` names. The rest of the account is read only if it matters.
    pub fn take_for(
        session: &'s Session,
        recorder: Option<&Recorder>,
        only: Option<&Selector>,
    ) -> Result<Self> {
        let project = &session.workspace.project;
        let (refresh, loaded) = thread::scope(|scope| {
            let loaded = scope.spawn(|| project.load());
            (Refresh::take(session, recorder, only), join(loaded))
        });
        let (loaded, (mut refresh, early_bases, focus)) = (loaded?, refresh?);
        let has_revealed = refresh.fill_in_stubs(&loaded.articles)?;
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
            focus,
            identities: Vec::new(),
            rendered: Vec::new(),
            former_paths: OnceCell::new(),
            claimants: HashMap::new(),
            missing: Vec::new(),
            foreign: Vec::new(),
            names_authors: false,
            mending: Mending::New,
            assumed_project: None,
            consent: Consent::default(),
            is_embargoed: false,
            probes: HashMap::new(),
            restores: HashMap::new(),
            clears_series: HashSet::new(),
        };
        state.identify()?;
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
                    Arc::new(file)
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
        Ok(())
    }

    /// Reads the files at `paths` again.
    pub fn reload(&mut self, paths: &BTreeSet<String>) -> Result<()> {
        self.session.workspace.project.reload(&mut self.loaded, paths);
        self.identify()
    }

    fn identify(&mut self) -> Result<()> {
        self.set_aside_foreign();
        self.identities = self.pair()?;
        self.withhold_key();
        let mut claimants = HashMap::new();
        for (position, (file, identity)) in self.loaded.articles.iter().zip(&self.identities).enumerate() {
            if let Some(id) = identity.id().or(file.id) {
                claimants.entry(id).or_insert(position);
            }
        }
        self.claimants = claimants;
        self.rendered = self.render_all()?;
        if self.focus.is_some_and(|id| self.needs_other_addresses(id)) {
            return self.widen();
        }
        self.missing = self.find_missing()?;
        Ok(())
    }

    /// Blocks every article that holds the API key, before a diff, an excerpt or a record can copy it.
    fn withhold_key(&mut self) {
        let session = self.session;
        let in_file = |path: &str| {
            let hint = "Remove it, and make a new key if the file was ever pushed.";
            Problem::error("api-key", "the file holds your API key", hint).in_file(path)
        };
        for (file, identity) in self.loaded.articles.iter().zip(&mut self.identities) {
            let live = identity.id().and_then(|id| self.refresh.listing.get(id));
            let leak = match session.finds_key_in(file.text()) {
                true => Some(in_file(&file.path)),
                false => live.and_then(|live| session.leaked_key(live)).map(|leak| leak.in_file(&file.path)),
            };
            if let Some(leak) = leak {
                *identity = Identity::Unknown(leak.into());
            }
        }
        for problem in &mut self.loaded.problems {
            let excerpt = problem.location.as_ref().map_or("", |location| &location.excerpt);
            if session.finds_key_in(excerpt) || session.finds_key_in(&problem.message) {
                *problem = in_file(&problem.path);
            }
        }
    }

    /// Lists the articles that no file stands for, too.
    pub fn complete(&mut self) -> Result<()> {
        self.widen()?;
        self.refresh.complete()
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
        self.position_of(path).map(|position| self.tracked_nth(position))
    }

    fn position_of(&self, path: &str) -> Option<usize> {
        self.loaded.articles.binary_search_by_key(&path, |file| &file.path).ok()
    }

    fn live_nth(&self, position: usize) -> Option<&Live> {
        self.listing().get(self.identities[position].id()?)
    }

    /// The first file that claims the article `id`.
    pub fn claimant(&self, id: ArticleId) -> Option<Tracked<'_>> {
        self.claimants.get(&id).map(|&position| self.tracked_nth(position))
    }

    /// The file that is the article `id` beyond doubt.
    pub fn path_of(&self, id: ArticleId) -> Option<&str> {
        self.claimant(id)
            .filter(|tracked| tracked.identity.problem().is_none())
            .map(|tracked| tracked.file.path())
    }

    fn tracked_nth(&self, position: usize) -> Tracked<'_> {
        Tracked {
            file: &self.rendered[position],
            identity: &self.identities[position],
            live: self.live_nth(position),
        }
    }

    /// The articles that have a file, be it one that is broken, disputed or opted out.
    pub fn managed_ids(&self) -> HashSet<ArticleId> {
        let project = &self.session.workspace.project;
        let named = self.claimants.keys().copied();
        let identified: HashSet<&str> = self
            .tracked()
            .filter(|tracked| !tracked.identity.is_unresolved())
            .map(|tracked| tracked.file.path())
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
                .ok_or_else(|| self.project().unmatched(selector)),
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
            Some(selector) => Err(self.project().unmatched(selector)),
            None => Ok(()),
        }
    }
}

impl<'a> Tracked<'a> {
    /// The live article, or why there is none.
    pub fn existing(&self) -> Result<&'a Live> {
        self.live.ok_or_else(|| match self.identity {
            Identity::Unknown(problem) | Identity::Unlisted(_, problem) => Problem::clone(problem).into(),
            _ => Error::new(format!("{} is not on DEV yet", self.file.path()))
                .of_kind(ErrorKind::NotCreated)
                .hint("`byline apply` creates it."),
        })
    }

    pub fn handles(self) -> impl Iterator<Item = Handle<'a>> {
        Handle::of_article(self.file.path(), self.live.map(|live| &live.meta))
            .chain(self.file.source.id.map(Handle::Id))
    }
}

impl BaseRecord {
    pub fn handles(&self) -> impl Iterator<Item = Handle<'_>> {
        Handle::of_article(&self.origin.path, Some(&self.agreement.live.article))
    }
}
