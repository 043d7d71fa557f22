//! Gathers what the planner needs for each article from git and the server.

use std::collections::{HashMap, HashSet};

use super::{State, Tracked};
use crate::{
    Problem, Result,
    content::{Key, Live},
    forem::{Reader, stored_title},
    git::Oid,
    ledger::Folder,
    plan::{Action, Change, Drift, Identity, Note, Plan, Planner, Target, Wishes, is_it_or_not},
    source::{Handle, Rendered, Selection, Selector},
};

#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    /// Empty for every article.
    pub only: Vec<Selector>,
    /// Articles whose file wins over drift.
    pub overwrite: Vec<Selector>,
    /// Also mend the blocks that DEV already holds.
    pub mend: bool,
    /// Where a pull request starts. Drift in an article that is as it was there is not the pull request's fault.
    pub since: Option<Oid>,
}

impl PlanOptions {
    /// The selector, if there is just one.
    pub fn focus(&self) -> Option<&Selector> {
        self.only.first().filter(|_| self.only.len() == 1)
    }
}

impl State<'_> {
    pub fn plan(&mut self, options: &PlanOptions) -> Result<Plan> {
        let mut plan = self.plan_unprobed(options)?;
        while self.probe(&plan)? {
            plan = self.plan_unprobed(options)?;
        }
        plan.problems.extend(self.unanswered(&plan));
        plan.problems.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(plan)
    }

    /// Takes every image's public address on trust.
    pub fn plan_unprobed(&mut self, options: &PlanOptions) -> Result<Plan> {
        if options.mend || options.since.is_some() {
            self.widen()?;
        }
        self.ensure_matched(&options.only)?;
        self.ensure_matched(&options.overwrite)?;
        if options.mend {
            self.mend_all()?;
        }
        let (only, overwrite) = (Selection::new(&options.only), Selection::new(&options.overwrite));
        let abandoned =
            options.since.map(|since| self.abandoned_since(since)).transpose()?.unwrap_or_default();
        let mut changed = self.choose_bases(&only)?;
        changed.extend(&self.clears_series);
        let config = &self.session.workspace.project.config.check;
        let now = self.session.now();
        let is_forgotten =
            |live: &&Live| !self.bases.contains_key(&live.id()) && self.ledger().is_forgotten(live.id());
        let forgotten: HashMap<_, _> = self
            .listing()
            .iter()
            .filter(is_forgotten)
            .map(|live| (stored_title(&live.meta.title), live.id()))
            .collect();
        let mut planner = Planner::new(self.initial_plan(&only), self.listing(), config, now);
        for tracked in self.tracked().filter(|tracked| only.selects(tracked.handles())) {
            let Tracked { file, identity, live } = tracked;
            // A folder speaks for drift in its files, but not for which article each one is.
            let is_vouched_for =
                || overwrite.names(tracked.handles().filter(|handle| !handle.is_folder_of(file.path())));
            match (identity, live) {
                (Identity::Unknown(_), _) if let Some(note) = self.unrecorded(tracked) => {
                    planner.plan.notes.push(note)
                }
                (Identity::Unlisted(id, problem), _) if self.bases[id].has_delivered(&file.source) => {
                    planner.plan.problems.push(problem.clone().into_warning())
                }
                (Identity::Unknown(problem) | Identity::Unlisted(_, problem), _) => {
                    planner.plan.problems.push(Problem::clone(problem))
                }
                (Identity::Doubtful(_, doubt), _) if !is_vouched_for() => {
                    planner.plan.problems.push(Problem::clone(doubt))
                }
                (Identity::Existing(id), _) if !changed.contains(id) && !self.restores.contains_key(id) => {
                    planner.plan.unchanged += 1;
                }
                (_, Some(live)) => {
                    let restores = self.restores.get(&live.id());
                    let clears_series = self.clears_series.contains(&live.id());
                    self.plan_update(
                        &mut planner,
                        file,
                        live,
                        Wishes { overwrite: overwrite.names(tracked.handles()), restores, clears_series },
                    )?;
                }
                (_, None) => {
                    planner.create(file);
                    let note = |id| {
                        format!(
                            "this is a second article like the forgotten {id}; to keep to that one, add `id: {id}`"
                        )
                    };
                    planner.note(file, forgotten.get(&stored_title(file.content.title())).map(note));
                    planner.plan.problems.extend(self.unattributed(&file.source));
                }
            }
        }
        let mut plan = Plan { abandoned, ..planner.plan };
        if self.focus.is_some_and(|id| self.needs_other_articles(id, &only, &plan)) {
            self.widen()?;
            return self.plan_unprobed(options);
        }
        if let Some(since) = options.since {
            self.excuse_untouched(&mut plan, since)?;
        }
        if let Some(reader) = &self.session.reader {
            resolve_organizations(reader, &mut plan)?;
        }
        self.require_originals(&mut plan);
        plan.drop_unfulfilled();
        plan.order_series(
            &Vec::from_iter(self.tracked().map(|tracked| (tracked.file, tracked.live))),
            config,
            now,
        );
        plan.drop_unfulfilled();
        self.find_mistyped_addresses(&mut plan)?;
        Ok(plan)
    }

    pub fn empty_plan(&self) -> Plan {
        Plan::empty(&self.session.host, self.listing().account())
    }

    /// A plan that holds only what is known without comparing any article.
    fn initial_plan(&self, only: &Selection) -> Plan {
        let is_selected = |path: &str| only.selects(Handle::of_file(path));
        let mut problems: Vec<_> =
            self.unreadable().iter().filter(|problem| is_selected(&problem.path)).cloned().collect();
        let mut notes = self.refresh.notes.clone();
        notes.extend(self.skipped_note(only));
        notes.extend(self.missing_notes(only));
        notes.extend(self.fileless_note(only));
        problems.extend(self.duplicate_warnings(only));
        for base in
            self.bases.values().filter(|base| self.loaded.skipped.binary_search(&base.origin.path).is_ok())
        {
            notes.push(Note::new(
                &base.origin.path,
                "left alone, since it opts out or has lost its front matter",
            ));
        }
        if only.is_empty() {
            let reported: HashSet<&str> = self
                .identities
                .iter()
                .filter_map(|identity| match identity {
                    Identity::Unknown(problem) => Some(problem.message.as_str()),
                    _ => None,
                })
                .collect();
            let damage = self.refresh.damage.iter().map(|damage| damage.problem(None));
            problems.extend(damage.filter(|problem| !reported.contains(problem.message.as_str())));
        }
        if self.loaded.articles.is_empty() && self.foreign.is_empty() && problems.is_empty() {
            let message = self.session.workspace.project.config.why_no_articles();
            notes.push(Note { path: None, message });
        }
        let (is_live, skipped) = (self.session.is_online(), self.skipped(only).count());
        Plan { problems, notes, skipped, is_live, ..self.empty_plan() }
    }

    fn plan_update(&self, planner: &mut Planner, file: &Rendered, live: &Live, wishes: Wishes) -> Result<()> {
        let (comparison, id) = (self.compare(file, live), live.id());
        let comparison = match comparison {
            Ok(comparison) => comparison,
            Err(error) => return error.in_file(file).map(|problem| planner.plan.problems.push(problem)),
        };
        planner.update(&comparison, self.target(live), wishes);
        if let Some(change) = planner.plan.changes.last_mut().filter(|change| change.path == file.path()) {
            self.show_own_edit(change, &comparison)?;
        }
        if comparison.drift() == Some(Drift::NoBase)
            && !(wishes.overwrite || comparison.is_pulled())
            && file.source.id.is_none()
            && !self.ledger().is_forgotten(id)
        {
            planner.note(
                file,
                [format!("it resembles article {id}, and no record ties the two. {}", is_it_or_not(id))],
            );
        }
        Ok(())
    }

    /// Turns blocking drift into a note where neither the file nor its images have changed since `commit`.
    fn excuse_untouched(&self, plan: &mut Plan, commit: Oid) -> Result<()> {
        let blocks = |change: &Change| change.drift().is_some_and(Drift::blocks);
        if !plan.changes.iter().any(blocks) {
            return Ok(());
        }
        let mut before = self.session.workspace.fetch_files_at(commit)?;
        for change in std::mem::take(&mut plan.changes) {
            match (change.drift().filter(|drift| drift.blocks()), self.tracked_at(&change.path)) {
                (Some(drift), Some(Tracked { file, .. })) if before.has_unchanged(file)? => {
                    let message = format!("the article {}; nothing here has touched it", drift.cause());
                    plan.notes.push(Note::new(&change.path, message));
                }
                _ => plan.changes.push(change),
            }
        }
        Ok(())
    }

    pub fn target(&self, live: &Live) -> Target {
        Target::new(live, self.bases.get(&live.id()), self.ledger().next_number(Folder::Article(live.id())))
    }
}

/// Puts each organization's number into the payloads that name it.
fn resolve_organizations(reader: &Reader, plan: &mut Plan) -> Result<()> {
    let mut ids: HashMap<String, Option<u64>> = HashMap::new();
    for mut change in std::mem::take(&mut plan.changes) {
        let Change { path, action, .. } = &mut change;
        if let Action::Write { write, .. } = action
            && let Some(name) = write.fields.get(&Key::Organization).and_then(|name| name.as_text())
        {
            if !ids.contains_key(name) {
                ids.insert(name.to_owned(), reader.organization_id(name)?);
            }
            let Some(id) = ids[name] else {
                let (message, hint) = match name.starts_with(|c: char| c.is_ascii_digit()) {
                    true => (
                        format!(
                            "DEV's API cannot find the organization `{name}`, since it takes the first digits for an id"
                        ),
                        "Remove `organization`, and choose it in DEV's editor.",
                    ),
                    false => (
                        format!("there is no organization `{name}`"),
                        "Give the name that stands in the address of the organization's page.",
                    ),
                };
                plan.problems.push(Problem::error("organization", message, hint).in_file(path));
                continue;
            };
            write.payload.set_organization(id);
        }
        plan.changes.push(change);
    }
    Ok(())
}
