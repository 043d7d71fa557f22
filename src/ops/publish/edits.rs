//! What `publish` changes in the files: `published`, `published_at` and `id`.

use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};

use crate::{
    Error, Result,
    content::{Key, Patch, Value, local_time},
    ops::{
        State,
        apply::{FileEdit, WriteReport},
        gather::Tracked,
    },
    plan::sort_parts,
    source::{Handle, Rendered, Selector, SharedSetting, Workspace},
};

impl State<'_> {
    /// In order of path.
    pub(super) fn paths_to_publish(&self, selectors: &[Selector]) -> Result<Vec<String>> {
        self.ensure_matched(selectors)?;
        let mut paths = BTreeSet::new();
        for selector in selectors {
            let unreadable =
                self.unreadable().iter().find(|problem| selector.names(Handle::of_file(&problem.path)));
            unreadable.map_or(Ok(()), |problem| Err(problem.clone()))?;
            let named = Vec::from_iter(self.tracked().filter(|tracked| selector.names(tracked.handles())));
            if named.is_empty() {
                // It is another author's, or its file is gone.
                return Err(self
                    .only_match(selector)
                    .err()
                    .unwrap_or_else(|| self.project().unmatched(selector)));
            }
            paths.extend(named.iter().map(|tracked| tracked.file.path().to_owned()));
        }
        Ok(Vec::from_iter(paths))
    }

    /// One for each of `paths`, even where its text stays, since each is committed.
    pub(super) fn publishing_edits(&self, paths: &[String], at: Option<Timestamp>) -> Result<Vec<FileEdit>> {
        let gone = |path| Error::new(format!("{path} is no longer an article")).hint("Run `byline check`.");
        let files: Vec<_> = paths
            .iter()
            .map(|path| self.tracked_at(path).ok_or_else(|| gone(path)))
            .collect::<Result<_>>()?;
        let (delays, now) = (seconds_behind(files.iter().map(|tracked| tracked.file)), self.session.now());
        let edit = |tracked: &Tracked| {
            let (source, path) = (&tracked.file.source, tracked.file.path());
            // `assume` would take the file for its article, which only the writer can vouch for.
            if let Some(doubt) = tracked.identity.problem() {
                return Err(Error::from(doubt.clone()));
            }
            let out_since = tracked.live.and_then(|live| live.meta.published_at).filter(|&time| time <= now);
            if let Some(since) = out_since.filter(|_| at.is_some()) {
                let message =
                    format!("{path} was first published at {}, and DEV keeps that time", local_time(since));
                return Err(Error::new(message).hint("Leave out --at."));
            }
            let time = at.and_then(|at| {
                at.checked_add(SignedDuration::from_secs(*delays.get(path).unwrap_or(&0))).ok()
            });
            let time = time
                .filter(|&time| source.typed.get(Key::PublishedAt).and_then(Value::as_time) != Some(time));
            let mut patch = Patch::default();
            patch
                .fields
                .extend((!source.typed.is_published()).then_some((Key::Published, Value::Flag(true))));
            patch.fields.extend(time.map(|time| (Key::PublishedAt, Value::Text(local_time(time)))));
            let new =
                source.edit(source.document.clone(), &patch).map_err(|problem| problem.in_file(path))?;
            let old = Some(source.text().to_owned());
            Ok(FileEdit {
                path: path.to_owned(),
                if_refused: old.clone(),
                old,
                new: new.text().to_owned(),
                is_committed: true,
            })
        };
        files.iter().map(edit).collect()
    }
}

/// By path. DEV orders a series by time, so parts that are scheduled together get a second each.
fn seconds_behind<'f>(files: impl Iterator<Item = &'f Rendered>) -> HashMap<&'f str, i64> {
    let mut series = HashMap::<&str, Vec<_>>::new();
    for (name, file) in files.filter_map(|file| Some((file.content.text(Key::Series)?, file))) {
        series.entry(name).or_default().push(file);
    }
    series.retain(|_, parts| sort_parts(parts));
    series.into_values().flat_map(|parts| parts.into_iter().map(Rendered::path).zip(0..)).collect()
}

impl Workspace {
    /// The config and the footer shape what is sent, so they are committed with it, as they are.
    pub(super) fn settings_edits(&self) -> Result<Vec<FileEdit>> {
        let edit = |SharedSetting { path, text, needs_commit }| FileEdit {
            path,
            old: Some(text.clone()),
            if_refused: Some(text.clone()),
            new: text,
            is_committed: needs_commit,
        };
        Ok(self.shared_settings()?.into_iter().map(edit).collect())
    }

    pub(super) fn lacks_id(&self, path: &str, text: &str) -> bool {
        self.project.parse(path, text).ok().flatten().is_some_and(|source| source.id.is_none())
    }
}

/// Gives each file the id of its article. Returns where git keeps those that it changed.
pub(super) fn write_ids(workspace: &Workspace, reports: &[WriteReport]) -> Result<Vec<String>> {
    let (project, mut head, mut changed) = (&workspace.project, workspace.files_at_head()?, Vec::new());
    for (path, id) in reports.iter().filter_map(|report| Some((&report.path, report.live.as_ref()?.id))) {
        let text = project.read(path)?;
        if let Some(source) = project.parse(path, &text).ok().flatten().filter(|source| source.id.is_none()) {
            project.rewrite(path, &text, &source.with_id(id).map_err(|problem| problem.in_file(path))?)?;
            // What the writer has typed since the question is not for byline to commit and push.
            changed.extend((head.text(path)? == Some(text)).then(|| workspace.git_path(path)));
        }
    }
    Ok(changed)
}
