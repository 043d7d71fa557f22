//! Choosing each article's base, and loading it with its texts.

use std::collections::HashSet;

use super::{State, Tracked};
use crate::{
    Error, Result,
    content::{ArticleId, Key, Live, Part, Stamp, Value},
    forem::{same_but_for_labels, was_tagged},
    ledger::{BaseRecord, Damage, FileState, Mismatch},
    plan::{Base, Comparison, is_rewrite_of, live_changes, stamp},
    source::{ArticleFile, Selection},
};

pub enum BaseError {
    /// Blocks this article and no other.
    Damaged(Damage),
    Other(Error),
}

impl From<BaseError> for Error {
    fn from(error: BaseError) -> Self {
        match error {
            BaseError::Damaged(damage) => damage.into(),
            BaseError::Other(error) => error,
        }
    }
}

impl State<'_> {
    /// Returns the articles where file or server differs from the base. If it is the server, the ledger may
    /// hold a better base: one from a merged branch, or one that a `git revert` removed.
    pub fn choose_bases(&mut self, only: &Selection) -> Result<HashSet<ArticleId>> {
        let (mut changed, mut moved) = (HashSet::new(), Vec::new());
        for Tracked { file, live, .. } in self.tracked().filter(|tracked| only.selects(tracked.handles())) {
            let Some(live) = live else { continue };
            let base = self.bases.get(&live.id());
            let has_moved = base.is_none_or(|base| base.agreement.live.fingerprint() != live.fingerprint());
            if has_moved
                || !base.is_some_and(|base| base.is_record_of(file))
                || !file.addresses.pending.is_empty()
            {
                changed.insert(live.id());
            }
            if has_moved && base.is_some_and(|base| !self.describes(base, live)) {
                moved.push(live.id());
            }
        }
        if !moved.is_empty() {
            self.session.workspace.repo.deepen_if_possible();
        }
        let mut better = Vec::new();
        for id in moved {
            self.refresh.ledger.recall(id)?;
            let Some(live) = self.listing().get(id) else { continue };
            let mut tips = self.ledger().base_tips(id).unwrap_or_default();
            let described = tips.iter().rposition(|base| self.describes(base, live));
            if let Some(base) = described.map(|index| tips.remove(index)).or_else(|| tips.pop()) {
                better.push((id, base));
            }
        }
        self.bases.extend(better);
        Ok(changed)
    }

    pub fn describes(&self, base: &BaseRecord, live: &Live) -> bool {
        self.ledger().live_at(base).is_ok_and(|recorded| live_changes(&recorded, live).is_empty())
    }

    /// The ledger's base with its texts. Without one, a committed version that equals the live article.
    pub fn baseline(&self, tracked: Tracked) -> Result<Option<Base>, BaseError> {
        let Some(live) = tracked.live else { return Ok(None) };
        match self.bases.get(&live.id()) {
            Some(base) => self.recorded_baseline(base).map(Some).map_err(BaseError::Damaged),
            None => self.committed_baseline(tracked.file, live).map_err(BaseError::Other),
        }
    }

    /// For an article that exists.
    pub fn compare(&self, tracked: Tracked) -> Result<Comparison> {
        let (baseline, now) = (self.baseline(tracked)?, self.session.now());
        Ok(Comparison::new(&tracked.file.content, tracked.existing()?, baseline.as_ref(), now))
    }

    /// The stamp of a file that has seen `live`.
    pub fn stamp(&self, live: &Live) -> Stamp {
        stamp(self.bases.get(&live.id()), live)
    }

    pub fn recorded_baseline(&self, base: &BaseRecord) -> Result<Base, Damage> {
        let ledger = self.ledger();
        let intent = ledger.intent_behind(base)?;
        Ok(Base {
            file: base.agreement.file.clone(),
            file_text: ledger.file_at(base)?,
            live: ledger.live_at(base)?,
            replaced: intent.and_then(|intent| intent.before),
            mismatch: base.agreement.mismatch.clone(),
        })
    }

    fn committed_baseline(&self, file: &ArticleFile, live: &Live) -> Result<Option<Base>> {
        if Comparison::new(&file.content, live, None, self.session.now()).edit.is_empty() {
            return Ok(None);
        }
        let workspace = &self.session.workspace;
        let search = |excused: Option<Part>| -> Result<Option<Base>> {
            if let Some(baseline) = self.as_baseline(file, live, excused) {
                return Ok(Some(baseline));
            }
            let mut resolver = self.resolver();
            for text in workspace.versions(&file.path)? {
                let Ok(Some(mut version)) = workspace.project.parse(&file.path, &text) else { continue };
                resolver.complete(&mut version, Some(live))?;
                if let Some(mut baseline) = self.as_baseline(&version, live, excused) {
                    baseline.mismatch.disputed = unvouched(&version, file, live);
                    return Ok(Some(baseline));
                }
            }
            Ok(None)
        };
        let found = match search(None)? {
            None if workspace.repo.deepen_if_possible() => search(None)?,
            found => found,
        };
        match found {
            // No commit has these tags, and DEV tags an untagged post by itself.
            None if was_tagged(&file.content, live) => search(Some(Part::Field(Key::Tags))),
            found => Ok(found),
        }
    }

    /// `version` as a base, if the live article says the same. Images and links that another tool left as
    /// paths, or mangled, are no edit by anyone, and are still to be repaired.
    fn as_baseline(&self, version: &ArticleFile, live: &Live, excused: Option<Part>) -> Option<Base> {
        let mut unmet = Comparison::new(&version.content, live, None, self.session.now()).edit.parts();
        unmet.retain(|&part| Some(part) != excused);
        let is_unrepaired = || {
            let [ours, theirs] =
                [&version.content, &live.content()].map(|content| self.with_paths(version, content).body);
            (unmet == [Part::Body] && same_but_for_labels(&ours, &theirs))
                || is_rewrite_of(version, &live.content(), &unmet)
        };
        (version.id.is_none_or(|id| id == live.id()) && (unmet.is_empty() || is_unrepaired())).then(|| Base {
            file: FileState::new(version),
            file_text: version.text().to_owned(),
            live: live.clone(),
            replaced: None,
            mismatch: Mismatch { unmet, disputed: Vec::new() },
        })
    }
}

/// The live values that `file` would replace and `version` is silent about. They may come from the browser.
fn unvouched(version: &ArticleFile, file: &ArticleFile, live: &Live) -> Vec<Part> {
    let mut fields = live.content().fields;
    fields.retain(|&key, value| {
        !matches!(value, Value::Flag(false))
            && !value.is_unset()
            && version.content.get(key).is_none()
            && file.content.get(key).is_some_and(|wanted| !key.same(wanted, value))
    });
    fields.into_keys().map(Part::Field).collect()
}
