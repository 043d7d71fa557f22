//! `byline mcp`.

use std::{fs, path::PathBuf};

use super::{Exit, args::McpArgs, context::Context};
use crate::{
    Error, Result,
    content::Host,
    forem::Reader,
    git::Repo,
    mcp::{self, Access, Limits, Setup},
    source::{Workspace, slug},
};

pub(crate) fn run(context: Context, args: &McpArgs) -> Result<Exit> {
    let access = match args {
        McpArgs { read_only: true, .. } => Access::ReadOnly,
        McpArgs { drafts_only: true, .. } => Access::DraftsOnly,
        _ => Access::Full,
    };
    mcp::serve(context, Limits { access, allow_force: args.allow_force }).map(|()| Exit::Done)
}

impl Setup for Context {
    /// Hosts start their servers anywhere, and a write still needs a repository for its snapshot.
    fn workspace(&self) -> Result<Workspace> {
        if !Repo::discover(&self.dir).is_err_and(|error| error.is_not_a_repository()) {
            return Workspace::discover(&self.dir);
        }
        let dir = own_repository(self)?;
        if !dir.join(".git").exists() {
            fs::create_dir_all(&dir).map_err(|cause| Error::io("create", &dir, &cause))?;
            Repo::init(&dir)?;
        }
        Workspace::discover(&dir)
    }

    fn host(&self) -> Result<Host> {
        Context::host(self)
    }

    fn connect(&self, workspace: &Workspace) -> Result<Reader> {
        Context::connect(self, self.credentials(workspace)?)
    }
}

/// One for each server, since ids mean nothing on another.
fn own_repository(context: &Context) -> Result<PathBuf> {
    let data = dirs::data_dir().ok_or_else(|| {
        Error::new("this is not a git repository, and there is no data directory to keep one in")
            .hint("Start the server with `byline -C REPOSITORY mcp`.")
    })?;
    let host = context.host()?.to_string();
    Ok(data.join("byline").join(slug(host.split_once("://").map_or(&host, |(_, name)| name))))
}
