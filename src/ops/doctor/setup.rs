//! The checks that only read.

use std::path::Path;

use super::{Diagnosis, Verdict};
use crate::{
    Result,
    forem::{Listing, Probe, Reader, Web},
    git::{self, Repo},
    ledger::DIR,
    source::{NewUrl, Project, Workspace, is_image_file},
};

/// How many tracked files are looked at for one with a public address.
const SAMPLE_FILES: usize = 50;

impl Diagnosis {
    pub(super) fn check_server(&mut self, reader: Result<Reader>) -> Option<(Reader, Listing)> {
        let reader = self.attempt("key", "there is no usable key", reader)?;
        self.add("key", Verdict::Ok, "found");
        let account =
            self.attempt("account", "the key is refused, or the server does not answer", reader.account())?;
        self.add("account", Verdict::Ok, &account.username);

        let whole = Listing::open(&reader).and_then(|mut all| all.complete(&reader).map(|()| all));
        let listing = self.attempt("listing", "the articles cannot be listed", whole)?;
        let claim = format!("lists the account's articles, {} in all", listing.iter().count());
        self.assume("listing", &claim, [("the account", *listing.account() == account)]);
        Some((reader, listing))
    }

    pub(super) fn check_repository(&mut self, dir: &Path) -> Option<()> {
        let version = git::version().map_err(Into::into);
        let version = self.attempt("git", "git does not run", version)?;
        self.add("git", Verdict::Ok, version.trim());

        let repo = match Repo::discover(dir) {
            Err(error) if error.is_not_a_repository() => {
                self.add("repository", Verdict::Absent, "`byline init` starts one");
                return None;
            }
            repo => self.attempt("repository", "it cannot be opened", repo.map_err(Into::into))?,
        };
        let project =
            self.attempt("repository", "its config has an error", Project::discover(dir, repo.work_dir()))?;
        let can_commit = repo.ensure_can_commit(&project.repo_path(DIR)).map_err(Into::into);
        if self.attempt("repository", "a snapshot could not be committed", can_commit).is_some() {
            self.add("repository", Verdict::Ok, "a snapshot can be committed");
        }

        match repo.default_remote() {
            None => self.add("remote", Verdict::Absent, "the snapshots are in this clone only"),
            Some(remote) => {
                let answer = repo.run("ls-remote", &["--", &remote, "HEAD"]).map_err(Into::into);
                if self.attempt("remote", "it does not answer", answer).is_some() {
                    self.add("remote", Verdict::Ok, "it answers");
                }
            }
        }

        let served = self.probe_images(&Workspace::new(repo, project));
        let (verdict, detail) = self.attempt("images", "their addresses cannot be worked out", served)?;
        self.add("images", verdict, detail);
        Some(())
    }

    /// A forge serves every pushed file or none, so any file stands in for an image there.
    fn probe_images(&self, workspace: &Workspace) -> Result<(Verdict, String)> {
        let Workspace { repo, project } = workspace;
        let (server, takes_any) = match (&project.config.image_base, &project.forge) {
            (Some(_), _) => ("`image_base`", false),
            (None, Some(_)) => ("the remote", true),
            (None, None) => return Ok((Verdict::Absent, "nothing serves them, so they need uploads".into())),
        };
        let (tracked, mut images) = (repo.run("ls-files", &["-z"])?, workspace.images());
        let is_sample = |path: &&str| (takes_any || is_image_file(path)) && repo.on_disk(path).is_file();
        for path in tracked.split_terminator('\0').filter(is_sample).take(SAMPLE_FILES) {
            let blob = images.blob(path)?;
            let NewUrl::Ready(address) = images.new_url(path, blob)? else { continue };
            return Ok(match Web::beside(&self.host)?.probe(&address) {
                Probe::Usable => (Verdict::Ok, format!("{server} serves them")),
                Probe::Missing(status) => {
                    (Verdict::Absent, format!("{server} answers HTTP {status}, so they need uploads"))
                }
                Probe::Forbidden => (Verdict::Skipped, format!("byline may not ask {server} from here")),
                Probe::Unanswered(_) => (Verdict::Failed, format!("{server} does not answer")),
            });
        }
        Ok((Verdict::Skipped, format!("{server} has no file to try yet")))
    }
}
