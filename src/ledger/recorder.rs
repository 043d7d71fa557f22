//! Writing the ledger, under the lock. A record goes to the private ref first, and from there to the branch in no
//! plainer a form than git has its file in.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
};

use super::{
    DIR, Image, PRIVATE_REF, Upload,
    intent::IntentRecord,
    message::Message,
    name::{Kind, Role, filtered_path},
    read::Ledger,
    reason::Reason,
    record::NewRecord,
    remote::{Remote, ensure_uncontested},
    settings::setting_files,
    stub::Stub,
};
use crate::{
    Error, Result,
    content::ArticleId,
    git::{FileChange, GitIndex, Lock, Oid, Pushed, Repo},
};

const PUSH_ATTEMPTS: usize = 10;

/// Where records go, besides the private ref.
#[derive(Clone, Debug)]
pub enum Destination {
    CurrentBranch,
    Remote(Remote),
}

pub struct Recorder<'r> {
    repo: &'r Repo,
    prefix: String,
    destination: Destination,
    /// The ledger branch as this run last saw it.
    tip: Option<Oid>,
    /// The one commit that this run keeps on the current branch.
    own_commit: Option<Oid>,
    message: Message,
    /// What goes to the destination with the next records.
    backlog: Vec<FileChange>,
    /// By the path of a file that has a filter.
    filtered: HashMap<String, Visibility>,
    _lock: Lock,
}

#[derive(Clone, PartialEq, Eq)]
enum Visibility {
    Plain,
    /// Through the filter of this name, such as git-crypt.
    Filtered(String),
    /// Other clones get a stub.
    Private,
}

impl<'r> Recorder<'r> {
    /// Takes the lock, and refuses at once if records could not be stored.
    pub fn open(repo: &'r Repo, prefix: &str, destination: Destination) -> Result<Self> {
        let lock = repo.lock()?;
        let tip = match &destination {
            Destination::CurrentBranch => repo.ensure_can_commit(&format!("{prefix}{DIR}")).map(|()| None)?,
            Destination::Remote(remote) => remote.fetch(repo)?,
        };
        Ok(Self {
            repo,
            prefix: prefix.to_owned(),
            destination,
            tip,
            own_commit: None,
            message: Message::default(),
            backlog: Vec::new(),
            filtered: HashMap::new(),
            _lock: lock,
        })
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.destination, Destination::Remote(_))
    }

    pub fn record(&mut self, records: &[NewRecord]) -> Result<()> {
        self.store(records.iter().cloned(), &[])
    }

    /// Puts the files at `paths`, as the work tree has them, into this run's commit.
    pub fn commit_files(&mut self, paths: &[String]) -> Result<()> {
        if !paths.is_empty() {
            let (changes, message) = (self.repo.stage(paths)?, self.message.render("edit articles"));
            self.own_commit = self.repo.commit_on_head(&changes, &message, self.own_commit)?;
        }
        Ok(())
    }

    /// Adds to the next records what the branch lacks or holds altered. `file_of` gives an article's file. A private
    /// record is added once git has held its text in that file. Only files that `is_wanted` takes have theirs added.
    pub fn catch_up<'p>(
        &mut self,
        ledger: &Ledger,
        file_of: impl Fn(ArticleId) -> Option<&'p str>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let unshared = ledger.unshared()?;
        let index = (!unshared.is_empty()).then(|| self.repo.index()).transpose()?;
        for (record, id) in unshared {
            let has_stub = ledger.has_stub(&record.name);
            let path = if has_stub { id.and_then(&file_of) } else { Some(&*record.record.origin.path) };
            let (Some(path), Some(index)) = (path.filter(|path| is_wanted(path)), &index) else { continue };
            if has_stub && !self.has_held(&record, path, index)? {
                continue;
            }
            let visibility = self.visibility(&record, path, index)?;
            if visibility != Visibility::Private || !has_stub {
                let files = self.write(&record, &visibility)?;
                self.share(&record, &visibility, files)?;
                self.message.has_earlier_records = true;
                if record.name.kind != Kind::Intent {
                    self.message.add(&record, visibility == Visibility::Plain);
                }
            }
        }
        if !self.is_shared() {
            self.backlog.extend(ledger.repairs()?);
        }
        Ok(())
    }

    /// Whether the index or a commit has the file at `path` with the text that `record` holds.
    fn has_held(&self, record: &NewRecord, path: &str, index: &GitIndex) -> Result<bool> {
        let Some((_, text)) = record.texts.iter().find(|(role, _)| *role == Role::File) else {
            return Ok(false);
        };
        let path = self.repo.follow_link(&format!("{}{path}", self.prefix));
        let Some(staged) = index.staged(&path) else { return Ok(false) };
        Ok(self.repo.text(staged, &path).as_deref() == Some(text)
            || self.repo.texts(&path, None)?.any(|held| held == **text))
    }

    /// Fails if another job has since announced a write to an article of `pending`.
    pub fn ensure_still_ours(&mut self, pending: &[&IntentRecord]) -> Result<()> {
        if let Destination::Remote(remote) = &self.destination {
            let tip = remote.fetch(self.repo)?;
            ensure_uncontested(self.repo, &self.prefix, (self.tip, tip), pending)?;
            self.tip = tip;
        }
        Ok(())
    }

    pub fn store(
        &mut self,
        records: impl Iterator<Item = NewRecord>,
        intents: &[&IntentRecord],
    ) -> Result<()> {
        let (mut records, mut private) = (records.peekable(), Vec::new());
        if records.peek().is_some() {
            let index = self.repo.index()?;
            for record in records {
                let visibility = self.visibility(&record, &record.record.origin.path, &index)?;
                let files = self.write(&record, &visibility)?;
                private.extend(files.iter().cloned());
                self.share(&record, &visibility, files)?;
                self.message.add(&record, visibility == Visibility::Plain);
            }
        }
        if self.backlog.is_empty() {
            return Ok(());
        }
        self.commit(&private, intents, "put back altered records")
    }

    pub fn record_upload(&mut self, upload: &Upload) -> Result<()> {
        let (path, bytes) = upload.file();
        let file = self.repo.write_blob(format!("{}{DIR}/{path}", self.prefix), &bytes)?;
        self.backlog.push(file.clone());
        self.commit(&[file], &[], "upload images")
    }

    /// Adds to the next records those of the uploads of `images` that the branch lacks.
    pub fn catch_up_uploads<'i>(&mut self, ledger: &Ledger, images: impl Iterator<Item = &'i Image>) {
        let blobs = BTreeSet::from_iter(images.map(|image| &image.blob));
        self.backlog.extend(blobs.into_iter().filter_map(|blob| ledger.unshared_upload(blob)).cloned());
    }

    /// Ends the message of this run's commit with `trailer`.
    pub fn mark(&mut self, trailer: &str) {
        self.message.trailer = Some(trailer.to_owned());
    }

    /// Commits `private` to the private ref, and then the backlog to the destination.
    fn commit(&mut self, private: &[FileChange], intents: &[&IntentRecord], subject: &str) -> Result<()> {
        let message = self.message.render(subject);
        let [old, new] = self.repo.commit_on_ref(PRIVATE_REF, private, &message)?;
        let shared = self.publish(intents, &message);
        if shared.is_err() && !intents.is_empty() {
            // Nothing will be sent. If this fails too, the next run finds that out.
            let _ = self.repo.move_ref(PRIVATE_REF, new, old, "take back a snapshot");
        }
        shared
    }

    fn visibility(&mut self, record: &NewRecord, path: &str, index: &GitIndex) -> Result<Visibility> {
        let (origin, path) =
            (&record.record.origin, self.repo.follow_link(&format!("{}{path}", self.prefix)));
        let is_public_import = origin.reason == Reason::Import
            && record
                .record
                .agreement()
                .is_some_and(|agreement| agreement.live.article.is_public(origin.time));
        if record.name.kind == Kind::Forgotten {
            return Ok(Visibility::Plain);
        }
        if !origin.source.is_committed() && index.staged(&path).is_none() && !is_public_import {
            return Ok(Visibility::Private);
        }
        let Some(filter) = self.repo.filter_of(&path)? else { return Ok(Visibility::Plain) };
        if let Some(known) = self.filtered.get(&path) {
            return Ok(known.clone());
        }
        let text = fs::read(self.repo.on_disk(&path)).unwrap_or_else(|_| record.record.encode());
        let is_folder_name = filter.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let visibility = match self.repo.clean(&filter, &path, &text)? {
            Some(stored) if stored == text => Visibility::Plain,
            Some(_) if is_folder_name => Visibility::Filtered(filter),
            // The filter keeps something out of git for good, and a snapshot has to hold everything.
            _ => Visibility::Private,
        };
        Ok(self.filtered.entry(path).or_insert(visibility).clone())
    }

    /// Stores the record's files as blobs.
    fn write(&self, record: &NewRecord, visibility: &Visibility) -> Result<Vec<FileChange>> {
        let filter = if let Visibility::Filtered(filter) = visibility { Some(filter.as_str()) } else { None };
        let write = |(path, mut bytes): (String, Vec<u8>)| {
            let path = format!("{}{DIR}/{}", self.prefix, filtered_path(&path, filter));
            if let Some(filter) = filter {
                bytes = self.repo.clean(filter, &path, &bytes)?.ok_or_else(|| {
                    Error::new(format!("git's filter `{filter}` would alter {path}"))
                        .hint("Its smudge command must give back what its clean command was given.")
                })?;
            }
            Ok(self.repo.write_blob(path, &bytes)?)
        };
        record.files().map(write).collect()
    }

    fn share(&mut self, record: &NewRecord, visibility: &Visibility, files: Vec<FileChange>) -> Result<()> {
        if *visibility == Visibility::Private {
            let path = format!("{}{DIR}/{}", self.prefix, record.name.stub_path());
            self.backlog.push(self.repo.write_blob(path, &Stub::of(&record.record).encode())?);
        } else {
            self.backlog.extend(files);
        }
        Ok(())
    }

    fn publish(&mut self, intents: &[&IntentRecord], message: &str) -> Result<()> {
        let (repo, dir, files) =
            (self.repo, format!("{}{DIR}", self.prefix), std::mem::take(&mut self.backlog));
        let with_settings =
            |commit| Ok::<_, Error>([setting_files(repo, commit, &dir, &files)?, files.clone()].concat());
        let Destination::Remote(remote) = self.destination.clone() else {
            self.own_commit = repo.commit_on_head(&with_settings(repo.head()?)?, message, self.own_commit)?;
            return Ok(());
        };
        for _ in 0..PUSH_ATTEMPTS {
            match repo.push_files(
                &remote.name,
                &remote.branch,
                self.tip,
                &with_settings(self.tip)?,
                message,
            )? {
                Pushed::Done(tip) => {
                    self.tip = Some(tip);
                    return Ok(());
                }
                Pushed::Outrun => self.ensure_still_ours(intents)?,
            }
        }
        Err(Error::new(format!("the {} branch keeps moving", remote.branch)).hint("Run one job at a time."))
    }
}
