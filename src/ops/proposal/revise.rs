//! Changes that are asked for in the live article's terms, as an agent asks. They go through the article's
//! file, so that git stays the truth.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use super::{Proposal, rewrite::Rewrite};
use crate::{
    Error, Result,
    content::{ArticleId, Content, Key, Live, Part, Patch, Value, body_meaning, merge_bodies},
    forem::{carry_labels, drop_labels, same_but_for_labels},
    ledger::{BaseRecord, Reason},
    ops::{
        gather::{State, Tracked},
        new_file::file_text,
    },
    plan::{Note, has_name_of},
    source::{Rendered, Selection, Selector, Unrendered},
    text::{Labels, Merged},
};

impl State<'_> {
    /// The live article `id`, looked for in the whole account.
    pub fn live(&mut self, id: ArticleId) -> Result<&Live> {
        self.refresh.find([id])?;
        self.listing().get(id).ok_or_else(|| {
            Error::new(format!(
                "article {id} is not among the articles of {}",
                self.listing().account().username
            ))
        })
    }

    /// Proposes each edit to its live article, and nothing besides. An article without a file gets one, and
    /// edits made in the browser are kept and come into the file.
    pub fn revise(&mut self, edits: &BTreeMap<ArticleId, Patch>) -> Result<Proposal> {
        // Further down, naming no article would select them all.
        if edits.is_empty() {
            return self.propose_plan(self.empty_plan(), Reason::Update);
        }
        for (&id, edit) in edits {
            let is_cleared = edit.fields.get(&Key::Series).is_some_and(Value::is_unset);
            let live = self.live(id)?;
            if is_cleared && live.content().get(Key::Series).is_none() {
                self.clears_series.insert(id);
            }
        }
        self.choose_bases(&Selection::new(&Vec::from_iter(edits.keys().copied().map(Selector::Id))))?;
        let (managed, mut namer, mut new_paths) = (self.managed_ids(), None, HashSet::new());
        let (mut rewrites, mut notes) = (Vec::new(), Vec::new());
        for (&id, edit) in edits {
            rewrites.push(match (self.claimant(id), self.listing().get(id)) {
                (Some(tracked), _) => self.revised_file(tracked, edit, &mut notes)?,
                (None, Some(live)) if !managed.contains(&id) => {
                    let namer = match &namer {
                        Some(namer) => namer,
                        None => namer.insert(self.session.workspace.project.namer()?),
                    };
                    let date = live.meta.published_at.unwrap_or(self.session.now());
                    let path = namer
                        .free_path_except(&live.meta.title, date, |path| Ok(new_paths.contains(path)))?;
                    new_paths.insert(path.clone());
                    self.imported_file(live, &path, date, edit, &mut notes)?
                }
                (None, _) => return Err(self.lacks_file(id)),
            });
        }
        self.propose(rewrites, notes, Reason::Update)
    }

    /// Proposes a new article.
    pub fn compose(&mut self, content: &Content) -> Result<Proposal> {
        self.complete()?;
        let now = self.session.now();
        let namesake = self.listing().iter().find(|live| has_name_of(&content.fields, live));
        let namesake = namesake.map(|live| (live.id(), self.differences(content, live).is_empty()));
        if let Some((id, is_the_same)) = namesake {
            if is_the_same {
                return self.revise(&[(id, Patch::default())].into());
            }
            return Err(Error::new(format!("article {id} already has this title or canonical URL"))
                .hint("Change that article with update_article, or give the new one a title and canonical URL of its own."));
        }
        // An earlier attempt that was cut off has left its file.
        let project = &self.session.workspace.project;
        let text = file_text(project, None, self.author(), content, now)?;
        let path = match self.tracked().find(|tracked| tracked.live.is_none() && tracked.file.text() == text)
        {
            Some(tracked) => tracked.file.path().to_owned(),
            None => self.session.workspace.unused_path(content.title(), now)?,
        };
        self.propose(
            vec![Rewrite { is_create: true, ..Rewrite::new(path, text) }],
            Vec::new(),
            Reason::Create,
        )
    }

    /// The writes that `is_match` says were made for a request, and that nothing has followed since.
    pub fn written_for(&self, is_match: impl Fn(&str) -> bool) -> Vec<&BaseRecord> {
        self.bases.values().filter(|base| base.origin.request.as_deref().is_some_and(&is_match)).collect()
    }

    /// Whether nobody has changed the article since `base`.
    pub fn is_as_recorded(&self, base: &BaseRecord) -> bool {
        self.listing().get(base.id()).is_some_and(|live| self.describes(base, live))
    }

    fn revised_file(&self, tracked: Tracked, edit: &Patch, notes: &mut Vec<Note>) -> Result<Rewrite> {
        let (file, live) = (tracked.file, tracked.existing()?);
        let comparison = self.compare(file, live)?;
        let is_files_turn =
            comparison.base.is_none() || comparison.parts.has_file_changed() || comparison.is_pulled();
        if is_files_turn && !is_part_of(&comparison.parts.patch, edit) {
            return Err(Error::new(format!(
                "{} has edits that are not on DEV, which would go out with this change",
                file.path()
            ))
            .hint("Nothing was changed. If they are yours, send them with apply_plan. Otherwise ask the user to apply or \
                   discard them."));
        }
        let ancestor = comparison.base.as_ref().filter(|_| !is_files_turn).map_or(live, |base| &base.live);
        let mut wanted = live.content().pick(&comparison.parts.live_changes());
        wanted.fields.extend(edit.fields.clone());
        wanted.body = edit.body.clone().or(wanted.body);
        self.carried_out(file, live, ancestor, wanted, notes)
    }

    fn imported_file(
        &self,
        live: &Live,
        path: &str,
        date: Timestamp,
        edit: &Patch,
        notes: &mut Vec<Note>,
    ) -> Result<Rewrite> {
        let project = &self.session.workspace.project;
        let mut content = self.imported_content(live, path, date)?;
        // What only an earlier file knew, such as a hidden series, would be cleared if this one lacked it.
        for (key, value) in
            self.bases.get(&live.id()).into_iter().flat_map(|base| &base.agreement.file.fields)
        {
            content.fields.entry(*key).or_insert_with(|| value.clone());
        }
        let text = file_text(project, Some(live.id()), self.author(), &content, date)?;
        project.parse(path, &text).map_err(|mut problems| problems.remove(0))?;
        let file = self.renderer().render_text(path, &text, live, &BTreeMap::new())?;
        let file = file.ok_or_else(|| Error::new(format!("{path} would not count as an article")))?;
        Ok(Rewrite { unwritten: Some(text), ..self.carried_out(&file, live, live, edit.clone(), notes)? })
    }

    /// `file`, which agreed with `ancestor`, with the live-side `edit` made in its own terms.
    fn carried_out(
        &self,
        file: &Rendered,
        live: &Live,
        ancestor: &Live,
        edit: Patch,
        notes: &mut Vec<Note>,
    ) -> Result<Rewrite> {
        let current = live.content();
        let body = edit
            .body
            .map(|body| self.body_in_file_terms(file, &current.body, ancestor, &body))
            .transpose()?;
        let mut fields = self.fields_in_file_terms(file, edit.fields.clone());
        // A requested time in the past is for the checks to refuse, not for this to drop.
        let time =
            edit.fields.get(&Key::PublishedAt).filter(|&time| current.get(Key::PublishedAt) != Some(time));
        fields.extend(time.map(|time| (Key::PublishedAt, time.clone())));
        Ok(Rewrite { has_seen_live: true, ..self.rewrite(file, live, Patch { fields, body }, None, notes)? })
    }

    /// The file's next body, for `wanted` in place of the `current` live one.
    fn body_in_file_terms(
        &self,
        file: &Rendered,
        current: &str,
        ancestor: &Live,
        wanted: &str,
    ) -> Result<String> {
        let ours = &file.content.body;
        let keeps_labels = carry_labels(&drop_labels(wanted, ours), current, file.text()) == wanted;
        let as_rendered = |body: &str| match keeps_labels {
            true => self.body_as_rendered(file, &drop_labels(body, ours)),
            false => self.body_as_rendered(file, body),
        };
        let (base, theirs) = (as_rendered(&ancestor.content().body), as_rendered(wanted));
        let edited = match merge_bodies(Some(&base), ours, &theirs, Labels { ours: "", theirs: "" }) {
            Merged::Clean(merged) if body_meaning(&base) != body_meaning(ours) => merged,
            // The two sides differ in spelling alone, and where that collides the requested one wins.
            _ => theirs,
        };
        match self.session.workspace.project.unrender(file, &edited) {
            Unrendered::Clean(body) => Ok(body),
            Unrendered::Conflict { .. } => Err(Error::drift(format!(
                "{} has the site's own syntax there, which cannot say this change",
                file.path()
            ))
            .hint("Nothing was changed. Edit that passage in the file, and send it with apply_plan.")),
        }
    }
}

/// Whether `pending` asks for nothing that `edit` does not, as when a call that was cut off is repeated.
fn is_part_of(pending: &Patch, edit: &Patch) -> bool {
    let asks = |key: &Key, value: &Value| edit.fields.get(key).is_some_and(|asked| key.same(asked, value));
    pending.parts().iter().all(|part| match part {
        Part::Field(key) => asks(key, &pending.fields[key]),
        Part::Body => edit
            .body
            .as_ref()
            .zip(pending.body.as_ref())
            .is_some_and(|(asked, body)| same_but_for_labels(asked, body)),
    })
}
