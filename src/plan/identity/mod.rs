//! Which live article each file is. All files are paired with all articles at once, the strongest evidence
//! first, as git detects renames. A wrong answer overwrites one article or duplicates another, so whatever is in
//! doubt is an error.

mod duplicates;
mod evidence;
mod refusals;
mod similarity;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use self::evidence::{Article, Evidence, Name, Pair};
pub(crate) use self::{
    duplicates::{Newcomers, Tokens, has_name_of, second_copies},
    refusals::is_it_or_not,
};
use crate::{
    Problem,
    check::duplicate_id,
    content::ArticleId,
    forem::Listing,
    ledger::{BaseRecord, Damage, Folder},
    source::Source,
    text::Digest,
};

#[derive(Clone, Debug)]
pub enum Identity {
    Existing(ArticleId),
    /// The file is this article or none, but is not recognisably a revision of it. `--overwrite` settles that.
    Doubtful(ArticleId, Box<Problem>),
    New,
    /// The file is this recorded article, which DEV has deleted or moved to another subforem.
    Unlisted(ArticleId, Box<Problem>),
    Unknown(Box<Problem>),
}

pub(crate) struct Identified {
    /// One for each file.
    pub identities: Vec<Identity>,
    /// Whether any of them depends on what the listing does *not* hold.
    pub needs_whole_listing: bool,
}

/// What the ledger and the work tree say, besides the files themselves.
pub(crate) struct Known<'a> {
    pub bases: &'a BTreeMap<ArticleId, BaseRecord>,
    /// The bases of the server's other accounts.
    pub foreign: &'a BTreeMap<ArticleId, BaseRecord>,
    /// Those of them whose file is gone, and may have been renamed.
    pub foreign_without_file: &'a [&'a BaseRecord],
    /// The files that are plainly the article recorded at their path, by position: see [`is_in_place`].
    pub in_place: &'a HashMap<usize, ArticleId>,
    /// For every other base, the bodies that its file has had. For a forgotten article, the last of them.
    pub recorded_bodies: &'a HashMap<ArticleId, Vec<String>>,
    pub forgotten: &'a HashSet<ArticleId>,
    /// The text that new files start from, which therefore tells no two apart.
    pub template: Option<&'a str>,
    pub damage: &'a [Damage],
    /// Files that cannot be read, and so may still be the articles recorded at their paths.
    pub unreadable: &'a [Problem],
}

impl Identity {
    pub fn id(&self) -> Option<ArticleId> {
        if let Self::Existing(id) | Self::Doubtful(id, _) = self { Some(*id) } else { None }
    }

    /// Whether the file is neither a listed article nor a new one.
    pub fn is_unresolved(&self) -> bool {
        matches!(self, Self::Unlisted(..) | Self::Unknown(_))
    }

    /// Why the file must not be written.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Doubtful(_, problem) | Self::Unlisted(_, problem) | Self::Unknown(problem) => Some(problem),
            Self::Existing(_) | Self::New => None,
        }
    }
}

pub(crate) fn identify(files: &[Arc<Source>], known: &Known, listing: &Listing) -> Identified {
    let mut pairing = Pairing::new(files, known, listing);
    pairing.settle_ids();
    let open: Vec<usize> = (0..files.len()).filter(|&file| pairing.identities[file].is_none()).collect();
    if !open.is_empty() {
        let mut pairs = evidence::pairs(files, &open, |id| pairing.is_settled(id), known, listing);
        // A forgotten article is free for no file but the very one that it is.
        pairs.retain(|Pair { article, evidence, .. }| {
            evidence.id
                || (evidence.same_body && evidence.has_name())
                || !known.forgotten.contains(&article.id)
        });
        pairs.sort_by_key(|pair| (Reverse(pair.evidence), pair.file, pair.article.id));
        pairs.chunk_by(|a, b| a.evidence == b.evidence).for_each(|equals| pairing.settle(equals));
        pairing.settle_new(&pairs);
    }
    let Pairing { identities, certain, .. } = pairing;
    let identities = identities.into_iter().map(|identity| identity.unwrap_or(Identity::New)).collect();
    Identified { identities, needs_whole_listing: certain < files.len() }
}

struct Pairing<'a> {
    files: &'a [Arc<Source>],
    known: &'a Known<'a>,
    listing: &'a Listing,
    identities: Vec<Option<Identity>>,
    claims: HashMap<ArticleId, Claim<'a>>,
    /// How many files have an article that no further page of the listing could displace.
    certain: usize,
}

#[derive(Clone, Copy)]
enum Claim<'a> {
    /// The article is this file, so other files look elsewhere.
    Settled(&'a Source),
    /// It may be the file at this path, so any other file that may be the article has to wait too.
    Open(&'a str),
}

impl<'a> Pairing<'a> {
    fn new(files: &'a [Arc<Source>], known: &'a Known<'a>, listing: &'a Listing) -> Self {
        Self {
            files,
            known,
            listing,
            identities: vec![None; files.len()],
            claims: HashMap::new(),
            certain: 0,
        }
    }

    /// Settles what takes no comparison of texts, which on most days is every file.
    fn settle_ids(&mut self) {
        let Self { files, known, listing, .. } = *self;
        let mut holders: HashMap<ArticleId, Vec<&str>> = HashMap::new();
        files
            .iter()
            .for_each(|file| file.id.iter().for_each(|&id| holders.entry(id).or_default().push(&file.path)));
        for (position, file) in files.iter().enumerate() {
            let Some(id) = file.id.or(known.in_place.get(&position).copied()) else { continue };
            let article = Article::new(id, known, listing);
            let other = holders.get(&id).and_then(|paths| paths.iter().find(|&&path| path != file.path));
            match (file.id, other) {
                (Some(_), Some(other)) => {
                    self.claims.insert(id, Claim::Open(&file.path));
                    self.refuse(position, file.problem_at("id", duplicate_id(other, id)));
                }
                (None, Some(_)) => {}
                _ if known.in_place.contains_key(&position)
                    || article.live.is_none_or(|live| has_name_of(&file.typed.fields, live)) =>
                {
                    // The id and one more thing name the article. Which thing makes no difference from here on.
                    let evidence = Evidence { id: true, path: true, ..Evidence::default() };
                    self.accept(&Pair { file: position, article, evidence });
                }
                _ => {}
            }
        }
        let unreadable: HashSet<&str> =
            known.unreadable.iter().map(|problem| problem.path.as_str()).collect();
        for (&id, base) in known.bases.iter().filter(|(id, _)| !holders.contains_key(id)) {
            if let Some(path) = unreadable.get(base.origin.path.as_str()) {
                self.claims.insert(id, Claim::Open(path));
            }
        }
    }

    /// Settles pairs whose evidence is equally strong, once all stronger ones are settled.
    fn settle(&mut self, equals: &[Pair<'a>]) {
        let is_open =
            |pair: &&Pair| self.identities[pair.file].is_none() && !self.is_settled(pair.article.id);
        let open: Vec<&Pair> = equals.iter().filter(is_open).collect();
        let mut suitors: HashMap<ArticleId, Vec<usize>> = HashMap::new();
        open.iter().for_each(|pair| suitors.entry(pair.article.id).or_default().push(pair.file));

        for choices in open.chunk_by(|a, b| a.file == b.file) {
            let (pair, files) = (choices[0], self.files);
            let equal = suitors[&pair.article.id].iter().find(|&&other| other != pair.file);
            let other = match self.claims.get(&pair.article.id) {
                Some(Claim::Open(path)) => Some(*path),
                _ => equal.map(|&other| files[other].path.as_str()),
            };
            match (choices, other) {
                ([_], None) => self.accept(pair),
                ([_], Some(other)) => self.refuse(pair.file, refusals::several_files(pair, other)),
                _ => self.refuse(pair.file, refusals::several_articles(choices)),
            }
            for choice in choices {
                self.claims.entry(choice.article.id).or_insert(Claim::Open(&files[pair.file].path));
            }
        }
    }

    fn accept(&mut self, pair: &Pair<'a>) {
        let Pair { article, evidence, .. } = *pair;
        let (file, id) = (&self.files[pair.file], article.id);
        let damage = self.known.damage.iter().find(|damage| damage.folder == Folder::Article(id));
        let is_own_draft = evidence.path && article.live.is_some_and(|live| !live.meta.published);
        let is_settled = evidence.is_revision() || is_own_draft;
        let identity = match (damage, article.live) {
            (Some(damage), _) => Identity::Unknown(damage.problem(Some(&file.path)).into()),
            (None, None) => match article.base {
                Some(base) => Identity::Unlisted(id, refusals::deleted_or_moved(file, base).into()),
                None => {
                    let foreign = self.known.foreign.get(&id);
                    Identity::Unknown(refusals::not_listed(file, id, foreign, self.listing.account()).into())
                }
            },
            (None, Some(_)) => {
                // Without a base, any difference is drift until git or the writer vouches for the pair.
                let is_adopted = article.base.is_none() && (evidence.id || evidence.has_name());
                match is_settled || is_adopted {
                    true => Identity::Existing(id),
                    false => Identity::Doubtful(id, refusals::not_a_revision(file, pair).into()),
                }
            }
        };
        let is_certain = evidence.id || (article.base.is_some() && evidence.is_revision());
        self.certain += usize::from(article.live.is_some() && is_certain);
        self.claims.insert(id, if is_settled { Claim::Settled(file) } else { Claim::Open(&file.path) });
        self.identities[pair.file] = Some(identity);
    }

    /// Refuses those of the remaining files that cannot safely be created.
    fn settle_new(&mut self, pairs: &[Pair]) {
        let Self { files, known, listing, .. } = *self;
        let names = |file: &Source| Name::in_fields(&file.typed.fields);
        for &Pair { file, article, evidence } in pairs {
            let (None, Some(&Claim::Settled(original))) =
                (&self.identities[file], self.claims.get(&article.id))
            else {
                continue;
            };
            // Both files may have been given a new title before the copy was made.
            let is_namesake = || names(&files[file]).any(|name| names(original).any(|theirs| theirs == name));
            if evidence.is_copy() || (evidence.most_of_body && is_namesake()) {
                self.refuse(file, refusals::copy(&files[file], article.id, &original.path));
            }
        }
        let new: Vec<usize> = (0..files.len()).filter(|&file| self.identities[file].is_none()).collect();
        let mut named: HashMap<Name, Vec<&str>> = HashMap::new();
        for file in new.iter().map(|&file| &files[file]) {
            names(file).for_each(|name| named.entry(name).or_default().push(&file.path));
        }
        let foreign: HashMap<&str, &BaseRecord> =
            known.foreign.values().map(|base| (&*base.origin.path, base)).collect();
        let (mut foreign_by_name, mut foreign_by_text) = (HashMap::new(), HashMap::new());
        for &base in known.foreign_without_file {
            foreign_by_name.extend(Name::of_live(&base.agreement.live.article).map(|name| (name, base)));
            foreign_by_text.insert(&base.agreement.file.text_sha256, base);
        }
        // A record that cannot be read may be the only thing that ties a file to its article.
        let is_unclaimed =
            |damage: &&Damage| damage.folder.id().is_none_or(|id| !self.claims.contains_key(&id));
        let damage = known.damage.iter().find(is_unclaimed);

        for (position, file) in new.into_iter().map(|position| (position, &files[position])) {
            let of_another_account = foreign
                .get(file.path.as_str())
                .or_else(|| foreign_by_text.get(&Digest::of(file.text())))
                .or_else(|| names(file).find_map(|name| foreign_by_name.get(&name)))
                .map(|&base| refusals::not_listed(file, base.id(), Some(base), listing.account()));
            let new_twice = names(file).find_map(|name| {
                let other = named[&name].iter().find(|&&path| path != file.path)?;
                Some(refusals::new_twice(file, other, &name))
            });
            if let Some(problem) =
                of_another_account.or(new_twice).or(damage.map(|damage| damage.problem(None)))
            {
                self.refuse(position, problem);
            }
        }
    }

    fn is_settled(&self, id: ArticleId) -> bool {
        matches!(self.claims.get(&id), Some(Claim::Settled(_)))
    }

    fn refuse(&mut self, file: usize, problem: Problem) {
        self.identities[file] = Some(Identity::Unknown(problem.in_file(&self.files[file].path).into()));
    }
}

/// Whether `file`, which lies at the path of `base`, has its id or is unchanged.
pub(crate) fn is_in_place(file: &Source, base: &BaseRecord) -> bool {
    match file.id {
        Some(id) => id == base.id(),
        None => base.has_text_of(file),
    }
}
