//! Gathers what each article's decision needs from git, and binds the finished plan to its source.

use std::collections::{HashMap, HashSet};

use super::{State, Tracked, bases::BaseError, links};
use crate::{
    Error, Problem, Result,
    check::{self, Occasion, Sending, Subject, Taken},
    content::{ArticleId, Key, Live},
    git::Oid,
    ledger::{Checkout, Folder, GitStatus, Reason, Seen},
    plan::{
        Action, Agreed, Change, Drift, FileVersion, Identity, Note, Plan, SavedPlan, Situation, Steps,
        Target, Tokens, Verdict, Write, decide, has_moved_since_pull, is_it_or_not,
    },
    source::{Handle, Selection, Selector},
    text::Digest,
};

#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    /// Empty for every article.
    pub only: Vec<Selector>,
    /// Articles whose file wins over drift.
    pub overwrite: Vec<Selector>,
    /// Earlier live states that the files restore.
    pub restores: HashMap<ArticleId, Live>,
    /// Where a pull request starts. Drift in an article that is as it was there is not the pull request's fault.
    pub since: Option<Oid>,
}

impl State<'_> {
    pub fn plan(&mut self, options: &PlanOptions) -> Result<Plan> {
        self.ensure_matched(&options.only)?;
        self.ensure_matched(&options.overwrite)?;
        let (only, overwrite) = (Selection::new(&options.only), Selection::new(&options.overwrite));
        let changed = self.choose_bases(&only)?;
        let mut plan = self.initial_plan(&only);
        let mut taken = Taken::by(self.listing().iter());
        let tokens = Tokens::new(self.listing());
        for tracked in self.tracked().filter(|tracked| only.selects(tracked.handles())) {
            match tracked.identity {
                Identity::Unknown(problem) => match self.unrecorded(tracked) {
                    Some(note) => plan.notes.push(note),
                    None => plan.problems.push(Problem::clone(problem)),
                },
                Identity::Existing(id) if !changed.contains(id) && !options.restores.contains_key(id) => {
                    plan.unchanged += 1;
                }
                _ => {
                    self.plan_article(tracked, &overwrite, &options.restores, &tokens, &mut taken, &mut plan)?
                }
            }
        }
        if let Some(since) = options.since {
            self.excuse_untouched(&mut plan, since)?;
        }
        if plan.is_live {
            self.resolve_organizations(&mut plan)?;
        }
        links::drop_unfulfilled(&mut plan);
        plan.problems.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(plan)
    }

    pub fn empty_plan(&self) -> Plan {
        Plan::empty(self.session.reader.host(), self.listing().account())
    }

    /// A plan that holds only what is known without comparing any article.
    fn initial_plan(&self, only: &Selection) -> Plan {
        let is_selected = |path: &str| only.selects(Handle::of_file(path));
        let mut problems: Vec<_> =
            self.unreadable().iter().filter(|problem| is_selected(&problem.path)).cloned().collect();
        let mut notes = self.refresh.notes.clone();
        notes.extend(self.skipped_note(only));
        notes.extend(self.missing_notes(only));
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
        let (is_live, skipped) = (!self.session.is_offline, self.skipped(only).count());
        Plan { problems, notes, skipped, is_live, ..self.empty_plan() }
    }

    fn plan_article(
        &self,
        tracked: Tracked,
        overwrite: &Selection,
        restores: &HashMap<ArticleId, Live>,
        tokens: &Tokens,
        taken: &mut Taken,
        plan: &mut Plan,
    ) -> Result<()> {
        let Tracked { file, live, .. } = tracked;
        let base = live.and_then(|live| self.bases.get(&live.id()));
        let baseline = match self.baseline(tracked) {
            Ok(baseline) => baseline,
            Err(BaseError::Other(error)) => return Err(error),
            Err(BaseError::Damaged(damage)) => {
                plan.problems.push(damage.problem(Some(&file.path)));
                return Ok(());
            }
        };
        let mut situation = Situation {
            file,
            live,
            baseline: baseline.as_ref(),
            base,
            next_number: live.map_or(1, |live| self.ledger().next_number(Folder::Article(live.id()))),
            tokens,
            seen: Seen::Yes,
            // Offline, the base stands in for the server, and is older than any pull.
            has_moved_since_pull: plan.is_live
                && live.is_some_and(|live| has_moved_since_pull(file, live, base)),
            overwrite: overwrite.names(tracked.handles()),
            restores: live.and_then(|live| restores.get(&live.id())),
            now: self.session.now(),
        };
        let mut decision = decide(&situation);
        // Asking git can mean a fetch, so it waits until there is something to write.
        if let (Verdict::Differs(change), Some(base)) = (&decision.verdict, base)
            && change.drift().is_none_or(|drift| drift.blocks())
        {
            situation.seen = self.ledger().seen(base, &file.path, file.text())?;
            if situation.seen != Seen::Yes {
                decision = decide(&situation);
            }
        }
        let drift = if let Verdict::Differs(change) = &decision.verdict { change.drift() } else { None };
        // A folder speaks for drift in its files, but not for which article each one is.
        let is_vouched_for =
            overwrite.names(tracked.handles().filter(|handle| !handle.is_folder_of(&file.path)));
        if let Some(doubt) = tracked.identity.problem().filter(|_| !is_vouched_for) {
            plan.problems.push(doubt.clone());
            return Ok(());
        }
        if let (Some(Drift::NoBase), None, Some(live)) = (drift, file.id, live)
            && !self.ledger().is_forgotten(live.id())
        {
            let id = live.id();
            decision
                .notes
                .push(format!("it resembles article {id}, and no record ties the two. {}", is_it_or_not(id)));
        }
        plan.notes.extend(decision.notes.into_iter().map(|message| Note::new(&file.path, message)));
        match decision.verdict {
            Verdict::Agrees { is_news } => {
                plan.unchanged += 1;
                let target = live.filter(|_| is_news).map(|live| self.target(live));
                plan.agreements.extend(target.map(|target| Agreed { file: FileVersion::new(file), target }));
            }
            Verdict::Differs(change) => {
                let problems =
                    change.write().map(|write| self.check(&situation, write, taken)).unwrap_or_default();
                if !problems.iter().any(Problem::is_error) {
                    plan.changes.push(*change);
                }
                plan.problems.extend(problems);
                if live.is_none() {
                    plan.problems.extend(self.unattributed(file));
                }
            }
            Verdict::Refused(problem) => {
                // A rule usually knows the cause, and its line.
                let config = &self.session.workspace.project.config.check;
                let subject = Subject { file, config, occasion: Occasion::Offline, now: situation.now };
                let mut errors = check::file(&subject).into_problems();
                errors.retain(Problem::is_error);
                plan.problems.extend(if errors.is_empty() { vec![problem] } else { errors });
            }
        }
        Ok(())
    }

    /// Turns blocking drift into a note where neither the file nor its images have changed since `commit`.
    fn excuse_untouched(&self, plan: &mut Plan, commit: Oid) -> Result<()> {
        let blocks = |change: &Change| change.drift().is_some_and(Drift::blocks);
        if !plan.changes.iter().any(blocks) {
            return Ok(());
        }
        let workspace = &self.session.workspace;
        if let Some(remote) = workspace.repo.default_remote().filter(|_| !workspace.repo.has_commit(commit)) {
            workspace.repo.fetch_commit(&remote, commit)?;
        }
        let mut before = workspace.files_at(Some(commit));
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

    /// A write without errors joins `taken`.
    fn check(&self, situation: &Situation, write: &Write, taken: &mut Taken) -> Vec<Problem> {
        let Situation { file, live, now, .. } = *situation;
        let write = &Sending {
            path: &file.path,
            fields: &write.fields,
            edits_body: write.edits_body,
            payload: &write.payload,
        };
        let config = &self.session.workspace.project.config.check;
        let mut findings = check::file(&Subject { file, config, occasion: Occasion::of(write, live), now });
        taken.check(write, live, &mut findings);
        let problems = findings.into_problems();
        if !problems.iter().any(Problem::is_error) {
            taken.admit(write, live);
        }
        problems
    }

    /// Puts each organization's number into the payloads that name it.
    fn resolve_organizations(&self, plan: &mut Plan) -> Result<()> {
        let mut ids: HashMap<String, Option<u64>> = HashMap::new();
        for mut change in std::mem::take(&mut plan.changes) {
            let Change { path, action, .. } = &mut change;
            if let Action::Write { write, .. } = action
                && let Some(name) = write.fields.get(&Key::Organization).and_then(|name| name.as_text())
            {
                if !ids.contains_key(name) {
                    ids.insert(name.to_owned(), self.session.reader.organization_id(name)?);
                }
                let Some(id) = ids[name] else {
                    let hint = "Give the name that stands in the address of the organization's page.";
                    plan.problems.push(
                        Problem::error("organization", format!("there is no organization `{name}`"), hint)
                            .in_file(path),
                    );
                    continue;
                };
                write.payload.set_organization(id);
            }
            plan.changes.push(change);
        }
        Ok(())
    }

    /// The plan as a file, which any checkout may apply.
    pub fn plan_file(&self, plan: &Plan) -> Result<Vec<u8>> {
        let saved = self.save(plan, Reason::Apply)?;
        let Steps { writes, agreements, .. } = saved.steps();
        let mut sources =
            writes.iter().map(|(_, source)| source).chain(agreements.iter().map(|(_, source)| source));
        if sources.any(|source| source.status == GitStatus::Uncommitted) {
            // Failing is safe: the text then counts as unseen here too.
            let _ = self.session.workspace.repo.remember(saved.id(), &[]);
        }
        Ok(saved.encode())
    }

    /// The plan as `apply` takes it, with where each text stands in git.
    pub fn save(&self, plan: &Plan, reason: Reason) -> Result<SavedPlan> {
        if !plan.is_live {
            return Err(
                Error::new("an offline plan cannot be saved or applied").hint("Plan without --offline.")
            );
        }
        let workspace = &self.session.workspace;
        let (head, branch) = (workspace.repo.head()?, workspace.repo.branch());
        let mut committed = workspace.files_at(head);
        let mut source = |file: &FileVersion, target: Option<&Target>| -> Result<Checkout> {
            let base = target.and_then(|target| self.bases.get(&target.id));
            let (status, replaces) = match committed.text(&file.path)? {
                Some(text) if text == file.text => {
                    (GitStatus::Committed, base.map(|base| base.agreement.file.text_sha256.clone()))
                }
                text => (GitStatus::Uncommitted, text.map(Digest::of)),
            };
            Ok(Checkout { commit: head, branch: branch.clone(), status, replaces })
        };
        let writes =
            plan.writes().map(|write| Ok((write.clone(), source(&write.file, write.target.as_ref())?)));
        let writes = writes.collect::<Result<_>>()?;
        let agreements = plan
            .agreements
            .iter()
            .map(|agreed| Ok((agreed.clone(), source(&agreed.file, Some(&agreed.target))?)));
        Ok(SavedPlan::new(Steps {
            time: self.session.now(),
            host: plan.host.clone(),
            account: plan.account.clone(),
            reason,
            request: None,
            highest_id: self
                .listing()
                .highest_id()
                .filter(|_| plan.writes().any(|write| write.target.is_none())),
            writes,
            agreements: agreements.collect::<Result<_>>()?,
            blocked: plan.blocked(),
        }))
    }
}
