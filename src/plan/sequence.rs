//! Publishing the parts of a series one after another.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::{
    Action, Effect, Note, Plan,
    series::{is_numbered, sort_parts},
};
use crate::{
    Problem,
    check::silenced,
    content::{Key, Live},
    source::{CheckConfig, Rendered},
};

const RULE: &str = "series";
const NUMBER_THEM: &str = "Give each a `series_order`, such as `series_order: 2`.";

/// The parts of one series that have never been public.
struct Coming<'a> {
    name: &'a str,
    parts: Vec<&'a Rendered>,
}

impl Plan {
    /// `files` are all of the project's, each with its article.
    pub(crate) fn order_series(
        &mut self,
        files: &[(&Rendered, Option<&Live>)],
        config: &CheckConfig,
        now: Timestamp,
    ) {
        if self.writes().next().is_none() {
            return;
        }
        let is_checked = |file: &Rendered| !silenced(&file.source, config).contains(RULE);
        self.problems.extend(self.misspelt_names(files, is_checked));
        let mut coming = BTreeMap::<&str, Vec<_>>::new();
        for &(file, live) in files {
            let was_public = live.and_then(|live| live.meta.published_at).is_some_and(|time| time <= now);
            if let Some(name) = file.content.text(Key::Series).filter(|_| !was_public && is_checked(file)) {
                coming.entry(name).or_default().push(file);
            }
        }
        let going_out = self.changes.iter().filter_map(|change| match change.effect {
            Effect::Publish => Some((change.path.clone(), now)),
            Effect::Schedule(time) => Some((change.path.clone(), time)),
            _ => None,
        });
        let times: HashMap<String, Timestamp> = going_out.collect();
        let blocked = self.blocked().into_iter().map(|blocked| blocked.path).collect();
        let (mut after, mut problems) = (HashMap::new(), Vec::new());
        for (name, parts) in coming {
            let series = Coming { name, parts };
            match series.order(&times, now) {
                Err(errors) => problems.extend(errors),
                Ok(order) => {
                    problems.extend(series.overtaken(&times, &blocked));
                    let at_once = Vec::from_iter(order.iter().filter(|path| times[**path] == now));
                    after.extend(at_once.windows(2).map(|pair| (*pair[1], *pair[0])));
                    let message =
                        format!("the series \"{name}\" goes out in this order: {}", order.join(", "));
                    self.notes.extend((order.len() > 1).then_some(Note { path: None, message }));
                }
            }
        }
        let refused: HashSet<_> =
            problems.iter().filter(|problem| problem.is_error()).map(|problem| &problem.path).collect();
        self.changes.retain(|change| !refused.contains(&change.path));
        for change in &mut self.changes {
            if let Action::Write { write, .. } = &mut change.action {
                write.after = after.get(&*change.path).map(|&path| path.to_owned());
            }
        }
        self.problems.extend(problems);
    }

    /// DEV would start a second series.
    fn misspelt_names(
        &self,
        files: &[(&Rendered, Option<&Live>)],
        is_checked: impl Fn(&Rendered) -> bool,
    ) -> Vec<Problem> {
        let folded = |name: &str| name.to_lowercase().split_whitespace().collect::<String>();
        let (joining, mut names): (HashSet<_>, _) = (
            self.writes()
                .filter(|write| write.fields.contains_key(&Key::Series))
                .map(|write| &*write.file.path)
                .collect(),
            HashMap::<String, Vec<&str>>::new(),
        );
        let named = || files.iter().filter_map(|(file, _)| Some((*file, file.content.text(Key::Series)?)));
        for (_, name) in named() {
            let spellings = names.entry(folded(name)).or_default();
            spellings.extend((!spellings.contains(&name)).then_some(name));
        }
        let warning = |(file, name): (&Rendered, &str)| {
            let other = names[&folded(name)].iter().find(|other| **other != name)?;
            let message = format!("DEV takes \"{name}\" and \"{other}\" for two series");
            let problem = Problem::warning(RULE, message, "Spell them alike, if they are one.");
            Some(file.source.problem_at(Key::Series.name(), problem))
        };
        named()
            .filter(|(file, _)| joining.contains(file.path()) && is_checked(file))
            .filter_map(warning)
            .collect()
    }
}

impl<'a> Coming<'a> {
    /// The paths of the parts that go out, which are those in `times`, in the order that DEV will show.
    fn order(
        &self,
        times: &HashMap<String, Timestamp>,
        now: Timestamp,
    ) -> Result<Vec<&'a str>, Vec<Problem>> {
        let time = |part: &&Rendered| {
            times.get(part.path()).copied().or_else(|| scheduled(part).filter(|&time| time > now))
        };
        // A part that was scheduled earlier counts where one of these would share its time.
        let taken: HashSet<_> = times.values().copied().map(Some).collect();
        let mut parts = Vec::from_iter(self.parts.iter().copied().filter(|part| taken.contains(&time(part))));
        parts.sort_by_key(time);
        for together in parts.chunk_by_mut(|a, b| time(a) == time(b)).filter(|together| {
            together.len() > 1 && together.iter().any(|part| times.contains_key(part.path()))
        }) {
            let (cause, hint) = match time(&together[0]) == Some(now) {
                true if sort_parts(together) => continue,
                true => ("nothing says in which order", NUMBER_THEM),
                false => ("DEV would show them in any order", "Schedule them at least a second apart."),
            };
            let message = format!(
                "{} parts of the series \"{}\" go out together, and {cause}",
                together.len(),
                self.name
            );
            let going = self.parts.iter().filter(|part| times.contains_key(part.path()));
            return Err(going.map(|part| at_series(part, Problem::error(RULE, &message, hint))).collect());
        }
        Ok(parts.into_iter().map(Rendered::path).filter(|path| times.contains_key(*path)).collect())
    }

    /// A problem for each part that goes out before an earlier one. It is an error where that one was to go out too.
    fn overtaken(mut self, times: &HashMap<String, Timestamp>, blocked: &HashSet<String>) -> Vec<Problem> {
        let mut problems = Vec::new();
        if !sort_parts(&mut self.parts) {
            self.parts.retain(|part| is_numbered(part));
        }
        if !sort_parts(&mut self.parts) {
            return problems;
        }
        // Of the parts so far, the one that goes out last.
        let mut latest: Option<(Timestamp, &Rendered)> = None;
        for part in self.parts {
            let is_stuck =
                blocked.contains(part.path()) && part.content.is_published() && scheduled(part).is_none();
            let time = times.get(part.path()).copied().or_else(|| scheduled(part)).unwrap_or(Timestamp::MAX);
            match latest {
                Some((before, earlier)) if before > time && times.contains_key(part.path()) => {
                    let message = format!(
                        "it would stand before {} in the series \"{}\", for good",
                        earlier.path(),
                        self.name
                    );
                    let problem = if blocked.contains(earlier.path()) && earlier.content.is_published() {
                        Problem::error
                    } else {
                        Problem::warning
                    };
                    problems.push(at_series(part, problem(RULE, message, "Publish that one first.")));
                }
                Some((before, _)) if before >= time && !is_stuck => {}
                _ => latest = Some((time, part)),
            }
        }
        problems
    }
}

fn scheduled(part: &Rendered) -> Option<Timestamp> {
    part.content.get(Key::PublishedAt)?.as_time().filter(|_| part.content.is_published())
}

fn at_series(file: &Rendered, problem: Problem) -> Problem {
    file.source.problem_at(Key::Series.name(), problem)
}
