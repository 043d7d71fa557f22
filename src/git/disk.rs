//! Making objects survive a power cut. gix itself never syncs.

use std::{
    collections::BTreeSet,
    fs::File,
    io, panic,
    path::{Path, PathBuf},
    thread,
};

use super::error::{IoResult, Result};

/// File systems serve concurrent syncs with one flush, so a batch costs far less than its sum.
const SYNC_THREADS: usize = 32;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Disk {
    Durable,
    Volatile,
}

impl Disk {
    /// Syncs those of `files` that exist, and every directory from them up to `root`.
    pub fn sync(self, root: &Path, files: &[PathBuf]) -> Result<()> {
        if self == Self::Volatile {
            return Ok(());
        }
        let below_root = |path: &&Path| path.starts_with(root);
        let paths: BTreeSet<_> =
            files.iter().flat_map(|file| file.ancestors().take_while(below_root)).collect();
        let paths = Vec::from_iter(paths);
        thread::scope(|scope| {
            let workers: Vec<_> = paths
                .chunks(paths.len().div_ceil(SYNC_THREADS).max(1))
                .map(|chunk| {
                    scope.spawn(|| chunk.iter().try_for_each(|path| sync(path).if_present(path).map(drop)))
                })
                .collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|e| panic::resume_unwind(e)))
        })
    }
}

fn sync(path: &Path) -> io::Result<()> {
    // Windows syncs only what is open for writing, which rules out directories and git's own objects.
    if cfg!(windows) && (path.is_dir() || path.metadata()?.permissions().readonly()) {
        return Ok(());
    }
    match File::options().read(true).write(cfg!(windows)).open(path)?.sync_all() {
        // Some network file systems cannot sync a directory.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput && path.is_dir() => Ok(()),
        result => result,
    }
}
