//! Relative links between articles, into the addresses that those articles have or will have.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use jiff::Timestamp;

use super::{State, Tracked, team::Foreign};
use crate::{
    Problem, Result, check,
    content::{ArticleId, Key, Live, Metadata, Reference, Value, local_time, references, split_path},
    ledger::Folder,
    plan::Identity,
    plan::Plan,
    source::{Mend, PublicUrl, Resolution, Source, is_markdown},
    text::Digest,
};

/// For one article. Placing a problem reads the file up to it.
const MOST_MISTYPED: usize = 20;

/// What a link to a folder may mean.
const FOLDER_FILES: [&str; 5] = ["", "/index.md", "/readme.md", "/README.md", "/index.mdx"];

impl State<'_> {
    /// A link to anything but an article keeps its address, which a mend may still improve.
    pub fn resolve_link(&self, file: &Source, live: Option<&Live>, typed: &str) -> Resolution {
        match self.link_url(file, live, typed) {
            Ok(url) => {
                let problem = url.as_ref().and_then(|_| {
                    self.link_to_the_future(file, live, typed).or_else(|| self.link_to_a_repeat(file, typed))
                });
                Resolution { better: self.better_link(file, typed, url.as_ref()), url, problem }
            }
            Err((cause, hint)) => Resolution {
                url: None,
                better: None,
                problem: Some(Problem::error("link", format!("the link `{typed}` {cause}"), hint)),
            },
        }
    }

    fn position_linked(&self, file: &Source, typed: &str) -> Option<usize> {
        let project = &self.session.workspace.project;
        let path = project.target_of(&file.path, typed)?;
        meanings(path.strip_prefix(&project.prefix)?).find_map(|path| self.position_of(&path))
    }

    /// DEV gives equal headings one anchor. Only a write of the other article can add one, and a link causes none.
    fn link_to_a_repeat(&self, file: &Source, typed: &str) -> Option<Problem> {
        let (_, anchor) = typed.split_once('#')?;
        let target = &self.loaded.articles[self.position_linked(file, typed)?];
        let (_, name) = target.anchors().find(anchor).filter(|place| place.is_repeat)?.own.as_ref()?;
        let message =
            format!("the link `{typed}` names a repeated heading, and on DEV leads to the first of them");
        let hint = format!(
            "End that heading in {} with `<a name=\"{name}\"></a>`, and link to `#{name}`.",
            target.path
        );
        Some(Problem::warning("anchor", message, hint))
    }

    /// An error if readers would meet the link before its article is out.
    fn link_to_the_future(&self, file: &Source, live: Option<&Live>, typed: &str) -> Option<Problem> {
        let (position, now) = (self.position_linked(file, typed)?, self.session.now());
        let ours = public_from(file, live, now)?;
        let cause = match public_from(&self.loaded.articles[position], self.live_nth(position), now) {
            // The parts of a series that are scheduled together go out a second apart.
            Some(theirs) if theirs.duration_since(ours).as_mins() < 1 => return None,
            Some(theirs) => format!("that is not public until {}", local_time(theirs)),
            None => "that is not public".to_owned(),
        };
        let message = format!("the link `{typed}` leads to an article {cause}");
        Some(Problem::error(
            "link",
            message,
            "Publish that one no later than this one, or add the link once it is out.",
        ))
    }

    /// DEV's own anchor for a heading of another article, or the forge's page for any other file.
    fn better_link(&self, file: &Source, typed: &str, url: Option<&PublicUrl>) -> Option<(Mend, String)> {
        let project = &self.session.workspace.project;
        let path = project.target_of(&file.path, typed).filter(|path| !path.is_empty())?;
        let address = match url {
            Some(PublicUrl::Known(address) | PublicUrl::Pending { stand_in: address, .. }) => {
                address.split('#').next()?
            }
            _ => {
                let forge = project.forge.as_ref().filter(|_| project.work_dir.join(&path).exists())?;
                return Some((Mend::Link, forge.page(&path) + split_path(typed).1));
            }
        };
        let (_, anchor) = typed.split_once('#')?;
        let on_dev = &self.loaded.articles[self.position_linked(file, typed)?].anchors().find(anchor)?.on_dev;
        (on_dev != anchor).then(|| (Mend::Anchor, format!("{address}#{on_dev}")))
    }

    /// Fails with the cause and a hint.
    fn link_url(
        &self,
        file: &Source,
        live: Option<&Live>,
        typed: &str,
    ) -> Result<Option<PublicUrl>, (String, &'static str)> {
        let project = &self.session.workspace.project;
        let path = project.target_of(&file.path, typed);
        let Some(path) = path.as_ref().and_then(|path| path.strip_prefix(&project.prefix)) else {
            return Ok(None);
        };
        let anchor = split_path(typed).1;
        let anchor = anchor[anchor.find('#').unwrap_or(anchor.len())..].to_owned();
        let known = |article: &Metadata| Ok(Some(PublicUrl::Known(article.url.clone() + &anchor)));
        // A draft's address is a 404, and changes when the draft is published.
        let may_show =
            |article: &&Metadata| !article.has_temporary_address() || !will_be_published(file, live);
        let has_error =
            || Err(("leads to an article that has an error".to_owned(), "Correct that article first."));
        let is_draft = || {
            let cause = "leads from a published article to a draft".to_owned();
            Err((cause, "Publish both together, or remove the link for now."))
        };

        if let Some(Foreign { author, base, .. }) = meanings(path).find_map(|path| self.foreign_at(&path)) {
            let cause = format!("leads to an article by {author}, and byline knows no public address for it");
            let hint = "Wait until they have published it with byline, or paste its address.";
            return base
                .as_ref()
                .map(|base| &base.agreement.live.article)
                .filter(may_show)
                .map_or(Err((cause, hint)), known);
        }
        let position = match meanings(path).find_map(|path| self.position_of(&path)) {
            Some(position) => position,
            None if self.unreadable().iter().any(|problem| problem.path == path) => return has_error(),
            // The file was renamed or deleted, or a sparse checkout leaves it out. Its article is still there.
            None => match meanings(path).find_map(|path| self.formerly_at(&path)) {
                Some(id) if let Some(&position) = self.claimants.get(&id) => position,
                Some(id) if let Some(article) = self.last_known(id) => {
                    return Some(article).filter(may_show).map_or_else(is_draft, known);
                }
                _ if live.is_some_and(|live| self.would_break(live, path, typed)) => {
                    let cause =
                        "leads to no file, and would replace the address that DEV has for it".to_owned();
                    return Err((cause, "Correct the path, or paste the address."));
                }
                _ => return Ok(None),
            },
        };

        if let Identity::Unlisted(id, _) = self.identities[position] {
            let base = &self.bases[&id];
            let is_settled = base.has_text_of(&self.loaded.articles[position])
                && base.agreement.live.article.is_public(self.session.now());
            // The error makes work on one article read the whole listing, which knows better.
            if self.focus.is_some() && !is_settled {
                return has_error();
            }
            return self.last_known(id).filter(may_show).map_or_else(is_draft, known);
        }
        let (target, target_live) = (&self.loaded.articles[position], self.live_nth(position));
        let is_public = will_be_published(target, target_live);
        let staying = target_live
            .filter(|live| !will_move(self.organization_nth(position), live))
            .map(|live| &live.meta);
        match staying {
            _ if self.identities[position].problem().is_some() => has_error(),
            Some(article) if !article.has_temporary_address() => known(article),
            _ if !is_public && will_be_published(file, live) => is_draft(),
            Some(article) if !is_public => known(article),
            _ => Ok(Some(PublicUrl::Pending {
                stand_in: self.stand_in(&target.path),
                anchor,
                path: target.path.clone(),
            })),
        }
    }

    /// Warns of each new link to an article of the account that does not exist.
    pub(super) fn find_mistyped_addresses(&mut self, plan: &mut Plan) -> Result<()> {
        if !self.session.is_online() || self.mistyped_addresses(plan).is_empty() {
            return Ok(());
        }
        self.complete()?;
        plan.problems.extend(self.mistyped_addresses(plan));
        Ok(())
    }

    fn mistyped_addresses(&self, plan: &Plan) -> Vec<Problem> {
        let own = format!("{}/{}/", self.session.host, self.listing().account().username);
        let slugs = LazyCell::new(|| {
            HashSet::<&str>::from_iter(
                self.listing().iter().filter_map(|live| live.meta.url.rsplit('/').next()),
            )
        });
        let mut problems = Vec::new();
        for Tracked { file, live, .. } in plan.writes().filter_map(|write| self.tracked_at(&write.file.path))
        {
            let slug = |address: &str| {
                Some(split_path(address.strip_prefix(&own)?).0.trim_end_matches('/').to_owned())
            };
            let is_mistyped = |found: &Reference| {
                slug(found.address)
                    .is_some_and(|slug| slug.contains('-') && !slug.contains('/') && !slugs.contains(&*slug))
                    && !live.is_some_and(|live| live.body_markdown.contains(found.address))
            };
            let is_silenced = || {
                check::silenced(&file.source, &self.session.workspace.project.config.check).contains("link")
            };
            for found in references(&file.content.body, is_mistyped)
                .into_iter()
                .filter(|_| !is_silenced())
                .take(MOST_MISTYPED)
            {
                let message = format!("you have no article at `{}`", found.address);
                let hint =
                    "`byline status` lists the addresses. A link to the article's file never goes stale.";
                problems.push(file.problem_in_body(found.span, Problem::warning("link", message, hint)));
            }
        }
        problems
    }

    /// The article that the ledger last had at `path`.
    fn formerly_at(&self, path: &str) -> Option<ArticleId> {
        let read = || {
            let ledger = self.ledger();
            let names = ledger.articles().flat_map(|id| ledger.names(Folder::Article(id)));
            let mut records: Vec<_> = names
                .filter_map(|name| ledger.agreement(name).ok()?)
                .map(|record| (record.origin.time, record.id(), record.origin.path))
                .collect();
            records.sort();
            records.into_iter().map(|(_, id, path)| (path, id)).collect::<HashMap<_, _>>()
        };
        is_markdown(path).then(|| self.former_paths.get_or_init(read).get(path).copied())?
    }

    fn last_known(&self, id: ArticleId) -> Option<&Metadata> {
        let recorded = || self.bases.get(&id).map(|record| &record.agreement.live.article);
        self.listing().get(id).map(|live| &live.meta).or_else(recorded)
    }

    /// Whether the link to the missing file at `path` is no new one, and DEV has something better for it.
    fn would_break(&self, live: &Live, path: &str, typed: &str) -> bool {
        let had_link = |record| self.ledger().file_at(record).map_or(true, |text| text.contains(typed));
        is_markdown(path)
            && !self.session.workspace.project.exists(path)
            && !live.body_markdown.contains(typed)
            && self.bases.get(&live.id()).is_none_or(had_link)
    }

    /// The author's page, so that readers meet nothing broken in the seconds until the address is known.
    fn stand_in(&self, path: &str) -> String {
        let (host, account) = (&self.session.host, self.listing().account());
        format!("{host}/{}?soon={}", account.username, Digest::of(path).prefix(8))
    }
}

/// The files that a link to `path` may mean, likeliest first.
pub(crate) fn meanings(path: &str) -> impl Iterator<Item = String> {
    FOLDER_FILES.iter().map(move |name| format!("{path}{name}"))
}

fn will_be_published(file: &Source, live: Option<&Live>) -> bool {
    match file.typed.get(Key::Published) {
        Some(Value::Flag(published)) => *published,
        _ => live.is_some_and(|live| live.meta.published),
    }
}

/// When readers can first see the article, once its file is applied; `None` for a draft.
pub(crate) fn public_from(file: &Source, live: Option<&Live>, now: Timestamp) -> Option<Timestamp> {
    let on_dev = live.and_then(|live| live.meta.published_at);
    let wanted = file.typed.get(Key::PublishedAt).map_or(on_dev, Value::as_time);
    // A time that has passed can no longer be changed.
    let time = on_dev.filter(|&time| time <= now).or(wanted);
    will_be_published(file, live).then(|| time.map_or(now, |time| time.max(now)))
}

fn will_move(organization: Option<Value>, live: &Live) -> bool {
    let current = live.meta.organization.as_deref().map_or(Value::Empty, Value::text);
    organization.is_some_and(|wanted| !wanted.is_unset() && !Key::Organization.same(&wanted, &current))
}
