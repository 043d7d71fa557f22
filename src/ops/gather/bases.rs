//! Choosing each article's base, and loading it with its texts.

use std::collections::{BTreeMap, HashSet};

use super::{State, Tracked};
use crate::{
    Error, Problem, Result,
    content::{ArticleId, Content, Key, Live, Part, Value},
    forem::{live_changes, same_but_for_labels, was_tagged},
    ledger::{BaseRecord, Damage, FileState, Mismatch, Seen},
    plan::{Base, Comparison, is_rewrite_of, reconcile},
    source::{Rendered, Selection},
};

pub enum BaseError {
    /// Blocks this article and no other.
    Damaged(Damage),
    Other(Error),
}

impl BaseError {
    /// The problem that blocks `file`, or the error that stops the command.
    pub fn in_file(self, file: &Rendered) -> Result<Problem> {
        match self {
            Self::Damaged(damage) => Ok(damage.problem(Some(file.path()))),
            Self::Other(error) => Err(error),
        }
    }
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
            let has_moved =
                base.is_none_or(|base| base.agreement.live.fingerprint() != self.listing().fingerprint(live));
            if has_moved || !base.is_some_and(|base| base.is_record_of(file)) || !file.pending.is_empty() {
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

    /// The file against its live article and their base: the ledger's, or else a commit that equals the article.
    pub fn compare<'a>(&'a self, file: &'a Rendered, live: &'a Live) -> Result<Comparison<'a>, BaseError> {
        let record = self.bases.get(&live.id());
        let mut base = match record {
            Some(record) => Some(self.recorded_base(record).map_err(BaseError::Damaged)?),
            None => self.committed_base(file, live).map_err(BaseError::Other)?,
        };
        let parts = reconcile(&file.content, live, base.as_ref(), self.session.now());
        // Asking git can mean a fetch, so it waits until there is something to write.
        if let (Some(base), Some(record)) = (&mut base, record)
            && parts.has_file_changed()
            && !parts.patch.is_empty()
        {
            base.seen = self.ledger().seen(record, file.path(), file.text()).map_err(BaseError::Other)?;
        }
        Ok(Comparison { file, live, record, base, parts, is_live: self.session.is_online() })
    }

    pub fn recorded_base(&self, record: &BaseRecord) -> Result<Base, Damage> {
        let ledger = self.ledger();
        let intent = ledger.intent_behind(record)?;
        Ok(Base {
            sent: record.agreement.file.clone(),
            source_text: ledger.file_at(record)?,
            live: ledger.live_at(record)?,
            replaced: intent.and_then(|intent| intent.before),
            mismatch: record.agreement.mismatch.clone(),
            seen: Seen::Yes,
        })
    }

    /// The parts that a write would change for `live` to say what `content` says.
    pub fn differences(&self, content: &Content, live: &Live) -> Vec<Part> {
        reconcile(content, live, None, self.session.now()).patch.parts()
    }

    fn committed_base(&self, file: &Rendered, live: &Live) -> Result<Option<Base>> {
        if self.differences(&file.content, live).is_empty() {
            return Ok(None);
        }
        let workspace = &self.session.workspace;
        let search = |excused: Option<Part>| -> Result<Option<Base>> {
            if let Some(base) = self.as_base(file, live, excused) {
                return Ok(Some(base));
            }
            let mut renderer = self.renderer();
            for text in workspace.versions(file.path())? {
                let Some(version) = renderer.render_text(file.path(), &text, live, &BTreeMap::new())? else {
                    continue;
                };
                if let Some(mut base) = self.as_base(&version, live, excused) {
                    base.mismatch.disputed = unvouched(&version, file, live);
                    return Ok(Some(base));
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
    fn as_base(&self, version: &Rendered, live: &Live, excused: Option<Part>) -> Option<Base> {
        let mut unmet = self.differences(&version.content, live);
        unmet.retain(|&part| Some(part) != excused);
        let is_unrepaired = || {
            let theirs = self.body_as_rendered(version, &live.content().body);
            (unmet == [Part::Body] && same_but_for_labels(&version.content.body, &theirs))
                || is_rewrite_of(&version.source, &live.content(), &unmet)
        };
        (version.source.id.is_none_or(|id| id == live.id()) && (unmet.is_empty() || is_unrepaired())).then(
            || Base {
                sent: FileState::new(version),
                source_text: version.text().to_owned(),
                live: live.clone(),
                replaced: None,
                mismatch: Mismatch { unmet, disputed: Vec::new() },
                seen: Seen::Yes,
            },
        )
    }
}

/// The live values that `file` would replace and `version` is silent about. They may come from the browser.
fn unvouched(version: &Rendered, file: &Rendered, live: &Live) -> Vec<Part> {
    let mut fields = live.content().fields;
    fields.retain(|&key, value| {
        !matches!(value, Value::Flag(false))
            && !value.is_unset()
            && version.content.get(key).is_none()
            && file.content.get(key).is_some_and(|wanted| !key.same(wanted, value))
    });
    fields.into_keys().map(Part::Field).collect()
}
