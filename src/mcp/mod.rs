//! The MCP server: a second front end over the same plan and apply as the command line.

mod advice;
mod arguments;
mod gate;
mod known;
mod listing;
mod outcome;
mod overflow;
mod protocol;
mod reading;
mod schema;
mod tools;
mod writing;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::{ServiceExt, service::ServerInitializeError};

use self::{known::Known, overflow::Overflow};
use crate::{Error, Result, content::Host, forem::Reader, ops::Session, source::Workspace};

/// What the operator allows. No tool can change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub access: Access,
    /// A gated write may go ahead on `confirm` alone, without a preview's fingerprint.
    pub allow_force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    ReadOnly,
    DraftsOnly,
    Full,
}

/// How the server finds its project and reaches Forem. Both are asked only once a tool needs them, so that
/// the server starts at once and a missing key is an error that the model can relay.
pub(crate) trait Setup: Send + Sync + 'static {
    fn workspace(&self) -> Result<Workspace>;

    fn host(&self) -> Result<Host>;

    fn connect(&self, workspace: &Workspace) -> Result<Reader>;
}

struct Engine {
    setup: Box<dyn Setup>,
    limits: Limits,
    /// One for all calls, so that they share a rate budget.
    reader: Mutex<Option<Reader>>,
    /// Held from a writing call's first read to its last record.
    writing: Mutex<()>,
    /// A server on stdio has one client.
    known: Mutex<Known>,
    overflow: Mutex<Overflow>,
}

/// Speaks MCP on stdin and stdout until the client hangs up.
pub(crate) fn serve(setup: impl Setup, limits: Limits) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| Error::new(format!("the MCP session failed: {cause}"));
    let engine = Arc::new(Engine {
        setup: Box::new(setup),
        limits,
        reader: Mutex::default(),
        writing: Mutex::default(),
        known: Mutex::default(),
        overflow: Mutex::default(),
    });
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|cause| failed(&cause))?;
    let served = runtime.block_on(async {
        match protocol::Server(engine.clone()).serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    // A write that is under way is verified and recorded, even though nobody is listening any more.
    drop(lock(&engine.writing));
    runtime.shutdown_background();
    served
}

impl Engine {
    /// The project is opened anew for each call, since the user works in it too. Tools that need no server
    /// still look for the key, so that it can be taken out of their answers.
    fn open(&self) -> Result<(Workspace, Result<Reader>)> {
        let mut shared = lock(&self.reader);
        let workspace = self.setup.workspace()?;
        let reader = shared.clone().map_or_else(|| self.setup.connect(&workspace), Ok);
        *shared = reader.as_ref().ok().cloned();
        Ok((workspace, reader))
    }

    fn session(&self, client: &str) -> Result<Session> {
        let (workspace, reader) = self.open()?;
        let mut session = Session::new(workspace, reader?);
        session.actor = format!("{client} (MCP)");
        Ok(session)
    }

    fn redact(&self, text: &str) -> String {
        lock(&self.reader).as_ref().map_or_else(|| text.to_owned(), |reader| reader.redact_key(text))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
