//! Taking writes back, by working out what each file must say. Undoing is itself a write, and can be undone.

use super::{Proposal, earlier::Earlier};
use crate::{
    Error, ErrorKind, Result,
    content::{ArticleId, Content, Key, Live, Part, Patch, Value, merge_bodies},
    forem::{same, same_but_for_labels},
    ledger::{BaseRecord, Folder, Kind, Reason},
    ops::{
        gather::State,
        history::{self, Named},
    },
    plan::{Base, Comparison, Note},
    source::{Project, Rendered, Selection, Selector},
    text::{Labels, Merged},
};

impl State<'_> {
    /// Back to before the article's last write, or to what the revision `to` left live.
    pub fn rollback(&mut self, article: &Selector, to: Option<&str>) -> Result<Proposal> {
        let id = self.only_match(article)?;
        self.choose_bases(&Selection::new(&[Selector::Id(id)]))?;
        let comparison = self.rewritable(id)?;
        let Comparison { file, live, .. } = comparison;
        let mut notes = Vec::new();
        if !is_applied(&comparison) {
            notes.push(Note::new(
                file.path(),
                "its edits that were never applied are dropped too; git keeps them",
            ));
        }

        let (target, reason) = if let Some(to) = to {
            let base = self.revision_of(id, to)?;
            let earlier = self.earlier(file, self.left_by(&base)?, Some(&base), None)?;
            (Some(earlier), Reason::RollBackTo(base.name.rev.to_string()))
        } else {
            let last = self.last_write(id, file.path())?;
            (self.before(file, &last, None)?, Reason::RollBack(last.name.rev.to_string()))
        };
        let edit = match &target {
            Some(target) => target.content.to_patch(),
            None => unpublish(file, &mut notes),
        };
        let hidden = file.content.fields.iter().filter(|(key, value)| {
            !value.is_unset() && target.as_ref().is_some_and(|target| target.content.get(**key).is_none())
        });
        notes.extend(hidden.map(|(key, _)| unknown_before(file, *key)));
        let rewrite = self.rewrite(file, live, edit, target, &mut notes)?;
        self.propose(vec![rewrite], notes, reason)
    }

    /// Takes back the write or the run called `name`, and keeps what later writes changed.
    pub fn undo(&mut self, name: &str) -> Result<Proposal> {
        let Named { name, writes } = history::writes_named(self.ledger(), name)?;
        let written: Vec<_> = writes.iter().map(|write| Selector::Id(write.id())).collect();
        self.choose_bases(&Selection::new(&written))?;
        let earlier_project = self.before_the_footer_of(&writes)?;
        let (mut rewrites, mut notes, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
        for write in &writes {
            let comparison = self.rewritable(write.id())?;
            let (present, live, applied) =
                (comparison.file, comparison.live, self.last_applied(&comparison)?);
            let file = applied.as_ref().unwrap_or(present);
            let mut before = self.before(file, write, earlier_project.as_ref())?;
            let edit = match &mut before {
                None => unpublish(file, &mut notes),
                Some(before) => {
                    let after = self.earlier(file, self.ledger().live_at(write)?, Some(write), None)?;
                    before.has_footer.take_if(|had| Some(*had) == after.has_footer);
                    self.reversal(file, live, before, after, &mut notes).unwrap_or_else(|conflict| {
                        let is_public = |live: &Live| live.meta.is_public(self.session.now());
                        let quotes_draft = !is_public(live) || !is_public(&before.live);
                        conflicts.push((file.path().to_owned(), conflict, quotes_draft));
                        Patch::default()
                    })
                }
            };
            let rewrite = self.rewrite(file, live, edit, before, &mut notes)?;
            // Edits that are committed but not live would go out with the undo, unreviewed. Unless they are
            // this very undo, which was cut off.
            if applied.is_some() && rewrite.text != present.text() {
                self.ensure_nothing_is_lost(present, Some(live))?;
                return Err(has_other_edits(present));
            }
            rewrites.push(rewrite);
        }
        if !conflicts.is_empty() {
            return Err(overlap(&name, &conflicts));
        }
        earlier_project.into_iter().try_for_each(|project| self.assume_project(project))?;
        self.propose(rewrites, notes, Reason::Undo(name))
    }

    /// The edit that takes the step from `before` to `after` out of `file`; or the conflict in words.
    fn reversal(
        &self,
        file: &Rendered,
        live: &Live,
        before: &Earlier,
        mut after: Earlier,
        notes: &mut Vec<Note>,
    ) -> Result<Patch, String> {
        // A generated description outlives its body, and then passes for one that the write set.
        if after.live.meta.description == before.live.meta.description {
            after.content.apply(before.content.pick(&[Part::Field(Key::Description)]));
        }
        let mut now =
            Content { fields: self.fields_in_file_terms(file, live.content().fields), ..Content::default() };
        now.apply(file.source.typed.to_patch());
        let hidden = after.content.fields.keys().filter(|&&key| before.content.get(key).is_none());
        notes.extend(hidden.map(|&key| unknown_before(file, key)));
        reverse(&before.content, &after.content, &now)
    }
}

/// The edit that takes `before` -> `after` out of `now`, or the conflict in words.
fn reverse(before: &Content, after: &Content, now: &Content) -> Result<Patch, String> {
    let (mut edit, mut conflicts) = (Patch::default(), Vec::new());
    for (&key, old) in before.fields.iter().filter(|(key, _)| !same(Part::Field(**key), before, after)) {
        match now.get(key) {
            Some(current) if !same(Part::Field(key), after, now) && !key.same(current, old) => {
                conflicts
                    .push(format!("{key} went from {old} to {}, and is now {current}", after.fields[&key]));
            }
            _ => _ = edit.fields.insert(key, old.clone()),
        }
    }
    match merge_bodies(Some(&after.body), &now.body, &before.body, Labels { ours: "now", theirs: "before" }) {
        Merged::Clean(body) => edit.body = Some(body),
        Merged::Conflicted(body) => conflicts.push(format!("the body\n{}", conflicting_lines(&body))),
    }
    if conflicts.is_empty() { Ok(edit) } else { Err(conflicts.join("; ")) }
}

/// Each conflict is a path, the conflict in words, and whether those quote a draft.
fn overlap(name: &str, conflicts: &[(String, String, bool)]) -> Error {
    let message = |shows_drafts: bool| {
        let lines =
            conflicts.iter().map(|(path, conflict, quotes_draft)| match shows_drafts || !quotes_draft {
                true => format!("\n{path}: {conflict}"),
                false => format!("\n{path}: its text is not shown, since it is not public"),
            });
        format!("later edits overlap {name}, so nothing was written:{}", String::from_iter(lines))
    };
    Error {
        kind: ErrorKind::Overlap,
        public_message: Some(message(false).into()),
        ..Error::drift(message(true))
    }
    .hint("Edit the file by hand, or drop the later edits too with `byline rollback PATH --to REV`.")
}

fn conflicting_lines(merged: &str) -> String {
    let mut is_inside = false;
    let is_shown = |line: &&str| {
        let is_shown = is_inside || *line == "<<<<<<< now";
        is_inside = is_shown && *line != ">>>>>>> before";
        is_shown
    };
    merged.lines().filter(is_shown).collect::<Vec<_>>().join("\n")
}

fn unpublish(file: &Rendered, notes: &mut Vec<Note>) -> Patch {
    notes.push(Note::new(
        file.path(),
        "DEV's API cannot delete an article, so it stays as a draft; only the website can delete it",
    ));
    Patch { fields: [(Key::Published, Value::Flag(false))].into(), body: None }
}

fn has_other_edits(file: &Rendered) -> Error {
    Error::new(format!("{} differs from what byline last wrote", file.path()))
        .of_kind(ErrorKind::UnappliedEdits)
        .hint("Apply its edits first, or bring this checkout up to date. `byline plan` shows which.")
}

fn unknown_before(file: &Rendered, key: Key) -> Note {
    Note::new(file.path(), format!("`{key}` stays as it is, since DEV never showed what it was before"))
}

impl State<'_> {
    fn last_write(&self, id: ArticleId, path: &str) -> Result<BaseRecord> {
        let names = self.ledger().names(Folder::Article(id)).rev().filter(|name| name.kind == Kind::Written);
        let mut writes = names.filter_map(|name| self.ledger().agreement(name).transpose());
        // Filling in links finishes the write before it.
        let last = writes
            .find(|write| !write.as_ref().is_ok_and(|write| write.origin.reason == Reason::FillInLinks));
        last.transpose()?.ok_or_else(|| {
            Error::new(format!("byline has not written {path}, so there is nothing to roll back"))
                .of_kind(ErrorKind::NeverWritten)
                .hint("To replace a change made in the browser, run `byline apply --overwrite PATH`.")
        })
    }

    fn revision_of(&self, id: ArticleId, name: &str) -> Result<BaseRecord> {
        let mut writes = history::writes_named(self.ledger(), name)?.writes.into_iter();
        writes.find(|write| write.id() == id).ok_or_else(|| {
            Error::new(format!("{name} did not write article {id}"))
                .of_kind(ErrorKind::UnknownRevision)
                .hint("`byline history` lists the revisions of each article.")
        })
    }

    /// What `write` left live. Only the next write's snapshot has the labels that DEV added afterwards, and
    /// DEV may choose others if the fences are sent bare again.
    fn left_by(&self, write: &BaseRecord) -> Result<Live> {
        let (ledger, mut left) = (self.ledger(), self.ledger().live_at(write)?);
        let next = ledger
            .names(write.name.folder)
            .find(|name| name.kind == Kind::Intent && name.number > write.name.number);
        let later = next.and_then(|name| ledger.intent(name).ok()??.before);
        if let Some(later) =
            later.filter(|later| same_but_for_labels(&left.body_markdown, &later.body_markdown))
        {
            left.body_markdown = later.body_markdown;
        }
        Ok(left)
    }

    /// What `write` replaced; `None` if it created the article.
    fn before(
        &self,
        file: &Rendered,
        write: &BaseRecord,
        restored: Option<&Project>,
    ) -> Result<Option<Earlier>> {
        let Some(live) = history::intent_of(self.ledger(), write)?.before else { return Ok(None) };
        self.earlier(file, live, self.followed_by(write)?.as_ref(), restored).map(Some)
    }

    /// The base that `write` replaced.
    pub(super) fn followed_by(&self, write: &BaseRecord) -> Result<Option<BaseRecord>> {
        let ledger = self.ledger();
        let followed =
            ledger.names(write.name.folder).rfind(|name| Some(&name.rev) == write.origin.follows.as_ref());
        Ok(followed.map(|name| ledger.agreement(name)).transpose()?.flatten())
    }

    /// The version of the file that byline last wrote; `None` if that is the file itself.
    fn last_applied(&self, comparison: &Comparison) -> Result<Option<Rendered>> {
        let Comparison { file, live, base, .. } = comparison;
        if is_applied(comparison) {
            return Ok(None);
        }
        let render = |base: &Base| {
            self.renderer().render_text(file.path(), &base.source_text, live, &base.sent.images)
        };
        base.as_ref().map(render).transpose()?.flatten().map(Some).ok_or_else(|| has_other_edits(file))
    }
}

fn is_applied(Comparison { file, record, parts, .. }: &Comparison) -> bool {
    parts.patch.is_empty() || record.is_some_and(|record| record.agreement.file.asks_for(file))
}
