//! `byline sandbox`.

use std::time::Duration;

use crate::sandbox::{KEY, Options, Server, Site, Uploads};

use super::{Exit, args::SandboxArgs, context::Context};
use crate::{Error, Result};

pub(crate) fn run(context: &Context, args: &SandboxArgs) -> Result<Exit> {
    let latency = Duration::from_millis(args.latency);
    let site = Site::new(Options { rate_limits: !args.no_rate_limits, latency, ..Options::default() });
    if let Some(uploads) = args.uploads.map(Uploads::AnHour).or(args.no_uploads.then_some(Uploads::Absent)) {
        site.set_uploads(uploads);
    }
    let server = start(site, args.port)?;
    context.console.print_whole(&format!("export BYLINE_URL={} DEVTO_API_KEY={KEY}\n", server.url()));
    server.wait();
    Ok(Exit::Done)
}

pub(crate) fn start(site: Site, port: u16) -> Result<Server> {
    Server::start(site, port)
        .map_err(|cause| Error::new(format!("cannot start the sandbox on port {port}: {cause}")))
}
