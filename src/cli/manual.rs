//! `byline completions` and `byline man`, both made from the command line's own definition.

use std::{fs, path::Path};

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Exit, args::Cli, context::Context};
use crate::{Error, Result};

pub(crate) fn completions(context: &Context, shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "byline", &mut script);
    context.console.print_whole(&String::from_utf8_lossy(&script));
    Ok(Exit::Done)
}

pub(crate) fn man(context: &Context, dir: Option<&Path>) -> Result<Exit> {
    if let Some(dir) = dir {
        let folder = context.dir.join(dir);
        let written =
            fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
        written.map_err(|cause| Error::io("write to", dir, &cause))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command())
            .render(&mut page)
            .map_err(|cause| Error::new(cause.to_string()))?;
        context.console.print_whole(&String::from_utf8_lossy(&page));
    }
    Ok(Exit::Done)
}
